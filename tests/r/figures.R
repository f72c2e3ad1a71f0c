# Each run in this folder has the command line's figures.
for (run in list.files()) {
  means <- leap_means(run)
  summary <- printed("report", run, "--summary", "--format", "tsv")
  for (name in c("mean_j", "ci_low_j", "ci_high_j", "err_j", "net_j", "mean_w"))
    stopifnot(same_digits(means[[name]], summary[[name]]))
  stopifnot(same_digits(read_leap(run)$energy_j,
                        printed("report", run, "--format", "tsv")$energy_j))
  expect_summary(run)

  rate <- if (run == "two-devices") 5
  samples <- suppressWarnings(leap_samples(run, rate = rate))
  export <- printed("export", run, if (!is.null(rate)) c("--rate", rate), sep = ",")
  columns <- split(samples, samples$rail)
  stopifnot(length(columns) == sum(endsWith(names(export), "(W)")))
  for (rail in names(columns))
    stopifnot(same_digits(columns[[rail]]$value, export[[paste(rail, "(W)")]]),
              identical(sprintf("%.9f", columns[[rail]]$time_s), export[["time (s)"]]))
}
stopifnot(length(list.files()) > 10)
