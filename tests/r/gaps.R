# The run has no samples from 1.5 s to 1.7 s, nor from 4 s to 4.4 s.
library(ggplot2)

# Returns the start and the end of each segment that ggplot2 draws, in seconds.
segments_of <- function(plot) {
  line <- layer_grob(plot)[[1]]
  limits <- ggplot_build(plot)$layout$panel_params[[1]]$x.range
  time_s <- limits[1] + as.numeric(line$x) * diff(limits)
  time_s[is.na(as.numeric(line$y))] <- NA
  joined <- diff(line$id) == 0
  stats::na.omit(data.frame(from = time_s[-length(time_s)], to = time_s[-1])[joined, ])
}

crosses <- function(plot, times_s) {
  drawn <- segments_of(plot)
  vapply(times_s, function(at) any(drawn$from < at & drawn$to > at), TRUE)
}

grDevices::pdf(NULL)
for (rate in list(NULL, 20, 2)) {
  samples <- suppressWarnings(leap_samples("wire-gaps", rate = rate))
  plot <- ggplot(samples, aes(time_s, value, group = trace))
  for (geom in list(geom_line(na.rm = TRUE), geom_step(na.rm = TRUE)))
    stopifnot(identical(crosses(plot + geom, c(0.301, 1.601, 4.201, 6.001)),
                        c(TRUE, FALSE, FALSE, TRUE)))
}
samples <- suppressWarnings(leap_samples("wire-gaps"))
stopifnot(!any(crosses(ggplot(samples, aes(time_s, value)) + geom_line(), c(1.601, 4.201))))

samples <- suppressWarnings(leap_samples("wire-gaps", tag = "step"))
plot <- ggplot(samples, aes(time_s, value, group = trace)) + geom_line()
stopifnot(identical(crosses(plot, c(2.301, 2.601, 3.001)), c(TRUE, FALSE, TRUE)))
