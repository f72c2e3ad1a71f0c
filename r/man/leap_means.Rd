\name{leap_means}
\alias{leap_means}
\title{Means with Their Ranges}
\description{
Gives leap's summary, with a range around each mean for \code{geom_pointrange}.
}
\usage{
leap_means(paths, tag = NULL, rail = NULL, numeric = NULL)
}
\arguments{
  \item{paths}{Run folders, or files from \code{leap report --summary --format tsv}.}
  \item{tag, rail}{The names of the tags and rails to keep. By default, all are kept.}
  \item{numeric}{The names of parameters to give as numbers. The others are factors.}
}
\value{
A data frame with the columns of \file{summary.tsv}, and \code{low_j} and \code{high_j}. These
are the ends of the 95 percent interval, each moved outwards by \code{err_j}, the bound on
the measurement's error. A single value has only that bound. Runs, commands, tags and
rails are factors in the summary's order.
}
\seealso{
\code{\link{leap_values}}, \code{\link{leap_caption}}
}
\examples{
# The tables of a simulated study.
run <- system.file("extdata", "naps", package = "leap")
means <- leap_means(run, tag = "@command")
means[c("command", "n", "mean_j", "low_j", "high_j", "flags")]
if (requireNamespace("ggplot2", quietly = TRUE)) {
  library(ggplot2)
  ggplot(means, aes(command, mean_j, ymin = low_j, ymax = high_j)) +
    geom_pointrange() +
    labs(caption = leap_caption(means))
}
}
