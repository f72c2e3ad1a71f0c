\name{leap_values}
\alias{leap_values}
\title{The Values That Count}
\description{
Gives the values behind leap's summary, so that their mean for a command, tag and
rail is that summary's \code{mean_j}.
}
\usage{
leap_values(paths, tag = NULL, rail = NULL, numeric = NULL)
}
\arguments{
  \item{paths}{Run folders, or files that leap wrote with \code{--format tsv}.}
  \item{tag, rail}{The names of the tags and rails to keep. By default, all are kept.}
  \item{numeric}{The names of parameters to give as numbers. The others are factors.}
}
\details{
A caliper flagged \code{failed}, \code{warmup}, \code{outside} or \code{unclosed} does not count.
If the run has several iterations, a value is the sum of a tag's calipers in one
iteration, and counts only if they all do. A caliper outside any iteration then
counts only if its command and tag have no such sums.
}
\value{
A data frame with the columns of \file{regions.tsv}, and \code{calipers}, the number of
calipers in the value. Runs, commands, tags and rails are factors in the summary's
order. A sum of calipers that overlap is flagged \code{overlap}. The flags \code{timed-out}
and \code{correlated}, and an \code{overlap} between values, are only in the summary.
}
\seealso{
\code{\link{leap_means}}, \code{\link{read_leap}}
}
\examples{
# The tables of a simulated study.
run <- system.file("extdata", "naps", package = "leap")
values <- leap_values(run, tag = "@command", numeric = "seconds")
aggregate(energy_j ~ command, values, mean)
coef(lm(energy_j ~ parameter_seconds, values))
}
