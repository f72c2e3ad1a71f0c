# Each session's watts are known. The table numbers only those with a round.
watts_of <- function(...) {
  samples <- suppressWarnings(leap_samples("study", ...))
  c(tapply(samples$value, samples$session, min))
}
expected <- as.numeric(commandArgs(trailingOnly = TRUE))
stopifnot(near(watts_of(), expected, 0.1), near(watts_of(session = 2), expected[2], 0.1),
          near(watts_of(from = 0.1, to = 0.2, session = 2), expected[2], 0.1),
          !grepl("first alone|several commands", warnings_of(leap_samples("study", "@command"))))
refuses(suppressWarnings(leap_samples("study", to = 1)), "give one `session`")
refuses(suppressWarnings(leap_samples("study", session = 3)), "the sessions are 1, 2")

samples <- suppressWarnings(leap_samples("study", tag = "@command"))
values <- leap_values("study", tag = "@command")
firsts <- samples[!duplicated(samples$trace), ]
stopifnot(near(rowsum(samples$value * samples$duration_s, samples$rep), values$energy_j),
          near(firsts$time_s, leap_calipers("study", "@command")$start_s))
for (name in c("rep", "session", "iteration", "command"))
  stopifnot(identical(firsts[[name]], values[[name]]))
expect_summary("study")
