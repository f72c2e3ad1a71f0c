# A worked analysis: redoes the plain t interval and test from regions.tsv, and plots
# the values behind them. Base R only. Copy it, with leap.R, and change it.

usage <- paste("usage: Rscript analysis.R [--tag TAG] [--rail RAIL]",
               "[--plot FILE.pdf|FILE.png] RUN...")

fail <- function(...) stop(..., call. = FALSE)

read_options <- function(words) {
  chosen <- list(tag = "@command", rail = NA, plot = "analysis.pdf")
  paths <- character()
  while (length(words)) {
    if (startsWith(words[1], "--")) {
      name <- substring(words[1], 3)
      if (!name %in% names(chosen) || length(words) < 2) fail(usage)
      chosen[[name]] <- words[2]
      words <- words[-(1:2)]
    } else {
      paths <- c(paths, words[1])
      words <- words[-1]
    }
  }
  if (!length(paths) || !grepl("[.](pdf|png)$", chosen$plot)) fail(usage)
  c(chosen, list(paths = paths))
}

# Returns the observations for the statistics, by the summary's rule in leap.R.
units_of <- function(rows, by_iteration) {
  values <- leap_sum_values(rows, by_iteration)
  at <- ifelse(by_iteration & !is.na(values$iteration), values$iteration, values$rep)
  data.frame(at = at, energy_j = values$energy_j,
             err_j = values$energy_err_j)[order(at), ]
}

# Returns the command that was typed first, which is the baseline. It comes from
# run.json, since a bench executes its commands in random order.
first_typed <- function(path) {
  file <- file.path(if (dir.exists(path)) path else dirname(path), "run.json")
  if (!file.exists(file)) return(character())
  json <- paste(readLines(file, warn = FALSE, encoding = "UTF-8"), collapse = "")
  pattern <- '"commands":\\s*\\[\\s*("(?:[^"\\\\]|\\\\.)*")'
  found <- regmatches(json, regexec(pattern, json, perl = TRUE))[[1]]
  if (length(found)) str2lang(found[2]) else character()
}

# Returns a list with one statistical sample for each of the run's commands.
samples_of <- function(regions, path, tag, rail) {
  rows <- regions[regions$tag == tag & regions$rail == rail, ]
  if (!nrow(rows))
    fail(path, ": no tag \"", tag, "\" on rail \"", rail, "\"; the tags are ",
         toString(unique(regions$tag)), " and the rails ",
         toString(unique(regions$rail)))
  if (length(unique(rows$run)) > 1)
    fail(path, ": holds several runs; give each one's folder")
  if (all(is.na(regions$energy_j[regions$rail == rail])))
    fail(path, ": rail \"", rail, "\" has no joules; if it has only a current, ",
         "import it with --volts")
  by_iteration <- length(unique(na.omit(regions$iteration))) > 1
  commands <- unique(rows$command)
  commands <- commands[order(!commands %in% first_typed(path))]
  lapply(commands, function(command) {
    own <- rows[rows$command %in% command, ]
    list(label = if (is.na(command)) path else command, path = path,
         source = own$source[1], units = units_of(own, by_iteration),
         in_blocks = !is.na(command) && !all(is.na(own$iteration)),
         blocks = units_of(own, TRUE), by_iteration = by_iteration,
         sums = by_iteration && anyDuplicated(na.omit(own$iteration)) > 0,
         rails = unique(regions$rail))
  })
}

interval_of <- function(sample) {
  x <- sample$units$energy_j
  n <- length(x)
  mean_j <- if (n) mean(x) else NA
  half <- if (n > 1) qt(0.975, n - 1) * sd(x) / sqrt(n) else NA
  data.frame(sample = sample$label, source = sample$source, n = n,
             mean_j = mean_j, ci_low_j = mean_j - half, ci_high_j = mean_j + half,
             err_j = if (n) mean(sample$units$err_j) else NA)
}

refuse_unlike <- function(b, a, rail) {
  if (a$by_iteration != b$by_iteration && (a$sums || b$sums))
    fail("of ", a$path, " and ", b$path, ", one sums the tag's calipers in each ",
         "iteration and one does not; make both with --runs")
  if (rail == "total" && !setequal(a$rails, b$rails))
    fail(a$path, " and ", b$path, " have different rails, so their totals may ",
         "not compare; give a --rail that both have")
}

# Tests B against A. Within one bench, iterations with the same number are paired.
test_of <- function(b, a) {
  paired <- a$path == b$path && a$in_blocks && b$in_blocks
  x <- a$units$energy_j
  y <- b$units$energy_j
  if (paired) {
    pairs <- merge(a$blocks, b$blocks, by = "at")
    x <- pairs$energy_j.x
    y <- pairs$energy_j.y
  }
  # t.test refuses a single value, and values that do not vary.
  test <- tryCatch(t.test(y, x, paired = paired), error = function(problem) {
    message("no test of ", b$label, ": ", conditionMessage(problem))
    list(statistic = NA, parameter = NA, p.value = NA)
  })
  data.frame(a = a$label, b = b$label, source = b$source,
             test = if (paired) "paired" else "Welch",
             ratio = mean(y) / mean(x), t = unname(test$statistic),
             df = unname(test$parameter), p_value = test$p.value)
}

# Plots the values in order on the left, which shows drift and outliers, and the
# means with their intervals on the right.
draw <- function(samples, intervals, title, file) {
  device_file <- gsub("%", "%%", file, fixed = TRUE)
  if (endsWith(file, ".png")) png(device_file, 9, 4.5, units = "in", res = 120)
  else pdf(device_file, 9, 4.5)
  on.exit(dev.off())
  places <- seq_along(samples)
  colours <- rep_len(c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
                     length(samples))
  names <- if (length(samples) <= 26) LETTERS[places] else places
  units <- do.call(rbind, lapply(samples, `[[`, "units"))
  limits <- range(units$energy_j, intervals$ci_low_j, intervals$ci_high_j,
                  na.rm = TRUE)
  layout(rbind(1:2, 3), widths = c(2, 1),
         heights = c(1, lcm(0.5 + 0.5 * ceiling(length(samples) / 2))))
  par(mar = c(4, 5, 1, 1), oma = c(0, 0, 2, 0), cex = 0.9)
  plot(NULL, xlim = range(units$at), ylim = limits, bty = "l", xaxt = "n",
       xlab = "Repetition", ylab = "Energy (J)")
  axis(1, unique(round(pretty(units$at))))
  for (i in places)
    lines(samples[[i]]$units, type = "o", col = colours[i], pch = 15 + i %% 4)
  plot(places, intervals$mean_j, xlim = range(places) + c(-0.5, 0.5),
       ylim = limits, col = colours, pch = 15 + places %% 4, bty = "l",
       xaxt = "n", xlab = "Mean and 95 % interval", ylab = "Energy (J)")
  axis(1, places, names)
  segments(places, intervals$ci_low_j, places, intervals$ci_high_j,
           col = colours, lwd = 2)
  mtext(title, outer = TRUE, font = 2)
  par(mar = c(0, 0, 0, 0))
  plot.new()
  legend("center", paste0(names, ": ", strtrim(intervals$sample, 45)),
         col = colours, pch = 15 + places %% 4, ncol = min(2, length(samples)),
         bty = "n")
}

show <- function(rows) {
  print(rows, digits = 9, row.names = FALSE, width = 10000)
  cat("\n")
}

main <- function(chosen) {
  runs <- lapply(chosen$paths, read_leap)
  rail <- chosen$rail
  if (is.na(rail))
    rail <- if ("total" %in% runs[[1]]$rail) "total" else runs[[1]]$rail[1]
  samples <- do.call(c, unname(Map(samples_of, runs, chosen$paths, chosen$tag,
                                   rail)))
  intervals <- do.call(rbind, lapply(samples, interval_of))
  simulated <- intervals$source == "simulated"
  if (any(simulated) && !all(simulated))
    fail("some runs are simulated and some real; give runs of one kind")
  for (sample in samples[-1]) refuse_unlike(sample, samples[[1]], rail)
  if (!any(intervals$n))
    fail("no caliper of \"", chosen$tag, "\" counts; see the flags in regions.tsv")
  title <- paste0(if (any(simulated)) "SIMULATED: ", chosen$tag, " on ", rail)
  cat(title, "\n\n", sep = "")
  show(intervals)
  if (length(samples) > 1)
    show(do.call(rbind, lapply(samples[-1], test_of, samples[[1]])))
  message("These plain t intervals and tests allow for neither err_j, flags nor ",
          "correlation; `leap compare` does.")
  if (length(runs) > 1)
    message("A shift between captures counts as a difference; ",
            "`leap bench` interleaves commands in one.")
  draw(samples, intervals, title, chosen$plot)
  message("The plot is in ", chosen$plot, ".")
}

# Rscript passes a space in the script's path as ~+~.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "leap.R"))
main(read_options(commandArgs(trailingOnly = TRUE)))
