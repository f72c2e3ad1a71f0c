\name{read_leap}
\alias{read_leap}
\title{Read Every Row of leap's Tables}
\description{
Reads any of leap's tidy tables, with the right type for each column. The rows
include warm-ups and failures, so take means of \code{\link{leap_values}} instead.
}
\usage{
read_leap(paths, table = c("regions", "summary"))
}
\arguments{
  \item{paths}{Run folders, or files that leap wrote with \code{--format tsv}.}
  \item{table}{Which table to read from a run folder.}
}
\details{
It stops with an error on a row with too few cells, on a malformed number, and on
tables of different kinds. It warns if two runs have the same name, and if a run's
table is older than its control file or its \file{run.json}.
}
\value{
One data frame with the rows of all the paths. Names, flags and parameters are
character, counts are integer, and measurements are double. A column that only
some of the tables have is \code{NA} in the others.
}
\seealso{
\code{\link{leap_values}}, \code{\link{leap_means}}
}
\examples{
# The tables of a simulated study.
run <- system.file("extdata", "naps", package = "leap")
read_leap(run)[1:4, c("command", "iteration", "energy_j", "flags")]
read_leap(run, "summary")[c("command", "tag", "n", "mean_j")]
}
