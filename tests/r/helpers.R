# The profile of each script that tests/cli/r_package.bats runs.
options(warn = 2)
library(leap)

refuses <- function(code, why) {
  said <- tryCatch({
    code
    "no error"
  }, error = conditionMessage)
  if (!grepl(why, said, fixed = TRUE))
    stop("expected \"", why, "\", but got: ", said)
}

warnings_of <- function(code) {
  said <- character()
  withCallingHandlers(code, warning = function(condition) {
    said <<- c(said, conditionMessage(condition))
    invokeRestart("muffleWarning")
  })
  said
}

near <- function(actual, expected, tolerance = 1e-7) {
  length(actual) == length(expected) && all(abs(actual - expected) <= tolerance)
}

# Returns a table as the command line prints it, with every cell as text.
printed <- function(..., sep = "\t") {
  lines <- system2("leap", shQuote(c(...)), stdout = TRUE, stderr = FALSE)
  utils::read.delim(text = lines, sep = sep, colClasses = "character", check.names = FALSE,
                    na.strings = character())
}

# Whether the numbers, written with leap's nine digits, are the cells.
same_digits <- function(numbers, cells) {
  identical(sprintf("%.9g", numbers), cells)
}

# Whether the values' means and numbers are those of the command line's summary.
expect_summary <- function(run) {
  summary <- read_leap(run, "summary")
  values <- leap_values(run)
  stopifnot(nrow(values) == sum(summary$n))
  for (i in which(summary$n > 0)) {
    row <- summary[i, ]
    own <- values[values$command %in% row$command & values$tag == row$tag &
                    values$rail == row$rail, ]
    ours <- c(mean(own$energy_j), mean(own$energy_err_j), mean(own$duration_s),
              stats::weighted.mean(own$mean_w, own$duration_s), mean(own$charge_c))
    theirs <- unlist(row[c("mean_j", "err_j", "mean_s", "mean_w", "mean_c")])
    # Both tables are rounded to nine digits, and their times to the nanosecond.
    stopifnot(nrow(own) == row$n, is.na(ours) == is.na(theirs),
              all(abs(ours - theirs) <= 1e-8 * abs(theirs) + c(0, 0, 1e-8, 1e-5, 0),
                  na.rm = TRUE))
  }
}
