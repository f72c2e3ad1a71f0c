\name{leap_samples}
\alias{leap_samples}
\title{A Run's Samples in Long Form}
\description{
Runs \code{leap export}, and gives its watts, amps or volts for a whole run, a tag or a
stretch of time. It covers every session of a resumed study.
}
\usage{
leap_samples(run, tag = NULL, from = NULL, to = NULL, rate = NULL,
             rail = NULL, quantity = NULL, session = NULL, all = FALSE)
}
\arguments{
  \item{run}{A run folder.}
  \item{tag}{Gives only the time within this tag's calipers.}
  \item{from, to}{Give only this stretch, in seconds on the capture's clock. Either may
    be left out. In a study of several sessions, they need a \code{session}.}
  \item{rate}{Averages the samples down to this many values a second. It is required if
    the rails come from several devices.}
  \item{rail}{The rails to keep. Samples have no \code{total}.}
  \item{quantity}{Any of \code{"power"}, \code{"current"} and \code{"voltage"}. The default is
    power, or current for a rail that has no power.}
  \item{session}{The sessions to keep, by their numbers in \file{regions.tsv}.}
  \item{all}{With \code{tag}, whether to keep the calipers that do not count, such as
    warm-ups and failures.}
}
\details{
The program is \code{leap} on the \code{PATH}, unless \code{options(leap.program = )} names
another. Its warnings and errors become conditions of the classes \code{leap_warning}
and \code{leap_error}.
}
\value{
A data frame with a row for each time, rail and quantity:
\item{time_s, session}{The time, on that session's own clock.}
\item{rail, quantity}{Factors.}
\item{value, unit}{The value in W, A or V. It is \code{NA} in a gap.}
\item{trace}{Numbers the rows that one line may join. Use it as \code{group}.}
\item{duration_s}{How long the row lasts. It is present only if rows are means.}
\item{flags, source}{As in leap's tables.}
\item{tag, rep, command, iteration, counts, elapsed_s}{With \code{tag}, the row's
  caliper, whether it counts, and the time since its start.}
}
\seealso{
\code{\link{leap_calipers}}, \code{\link{leap_caption}}
}
\examples{
if (nzchar(Sys.which("leap"))) {
  run <- tempfile("run")
  system2("leap", c("acquire -d sim,unpaced --duration 2 -o", shQuote(run)),
          stdout = FALSE, stderr = FALSE)
  print(leap_samples(run, from = 0.5, to = 1, rate = 10, rail = "CPU"))
  unlink(run, recursive = TRUE)
}
}
