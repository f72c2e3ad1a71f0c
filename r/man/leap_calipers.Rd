\name{leap_calipers}
\alias{leap_calipers}
\title{Calipers as Spans of Time}
\description{
Gives each caliper's start and end on the time axis of the samples, for \code{geom_rect}.
}
\usage{
leap_calipers(paths, tag = NULL, numeric = NULL)
}
\arguments{
  \item{paths}{Run folders, or files that leap wrote with \code{--format tsv}.}
  \item{tag}{The tags to keep. By default, all but \code{@capture} are kept.}
  \item{numeric}{The names of parameters to give as numbers. The others are factors.}
}
\value{
A data frame with a row for each caliper, warm-ups and failures included. It has
\code{run}, \code{source}, \code{session}, \code{tag}, \code{rep}, \code{description}, \code{command}, \code{iteration},
any parameters, \code{start_s}, \code{end_s}, the \code{flags} of all rails, and \code{counts}, which says
whether the summary counts the caliper. An unclosed caliper ends at \code{Inf}.
}
\seealso{
\code{\link{leap_samples}}
}
\examples{
# The tables of a simulated study.
run <- system.file("extdata", "naps", package = "leap")
leap_calipers(run)[c("command", "start_s", "end_s", "counts")]
}
