\name{leap_caption}
\alias{leap_caption}
\title{The Label of Simulated Data}
\description{
Gives the caption that a figure needs if any of its data is simulated.
}
\usage{
leap_caption(...)
}
\arguments{
  \item{\dots}{The data frames in the figure, each with its column \code{source}.}
}
\value{
A string, or \code{NULL} if nothing is simulated. Either can be given to \code{labs(caption = )}.
}
\seealso{
\code{\link{leap_means}}, \code{\link{leap_samples}}
}
\examples{
# The tables of a simulated study.
run <- system.file("extdata", "naps", package = "leap")
leap_caption(leap_means(run), leap_values(run))
}
