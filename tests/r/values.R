# The run "blocks" draws 2 W throughout.
parts <- leap_values("blocks", tag = "part")
stopifnot(near(parts$energy_j, c(0.6, 0.4)), identical(parts$calipers, 2:1),
          identical(parts$iteration, 1:2), near(parts$mean_w, c(2, 2)))
wholes <- leap_values("blocks", tag = "@command")
stopifnot(near(tapply(wholes$energy_j, wholes$command, mean), c(1, 1.4)))
expect_summary("blocks")
stopifnot(nrow(read_leap("blocks")) == 14, nrow(leap_values("blocks", "never")) == 0)

# One iteration gives no sums, even when it is read with a run of several.
both <- leap_values(c("blocks", "once"), tag = "part")
stopifnot(near(both$energy_j[both$run == "once"], c(2, 4)),
          near(leap_values("both.tsv", tag = "part")$energy_j, both$energy_j))
expect_summary("once")

calipers <- leap_calipers("blocks", tag = "part")
stopifnot(near(calipers$start_s, c(2, 2.2, 4, 6, 6.3, 9)),
          near(calipers$end_s[-5], c(2.1, 2.4, 4.2, 6.2, 9.2)), calipers$end_s[5] == Inf,
          identical(calipers$counts, rep(c(TRUE, FALSE), each = 3)),
          !"@capture" %in% leap_calipers("blocks")$tag)

samples <- suppressWarnings(leap_samples("blocks", tag = "part"))
stopifnot(identical(unique(samples$rep), 1:3), near(sum(samples$value * samples$duration_s), 1),
          identical(samples$trace, samples$rep), near(max(samples$elapsed_s), 0.19))
samples <- suppressWarnings(leap_samples("blocks", tag = "part", all = TRUE))
stopifnot(identical(unique(samples$rep[!samples$counts]), c(4L, 6L)))

refuses(suppressWarnings(leap_samples("blocks", tag = "never")), "`all = TRUE` gives the others")
refuses(leap_values("blocks", tag = "prat"), "no tag \"prat\"; the tags are ")
refuses(leap_values("blocks", rail = "GPU"), "no rail \"GPU\"")
refuses(leap_values("blocks/summary.tsv"), "not a table like regions.tsv")
refuses(leap_means("blocks/regions.tsv"), "not a table like summary.tsv")

# The first sum has one second twice, and the second's calipers only touch.
sums <- leap_values("threads", tag = "part")
stopifnot(near(sums$energy_j, c(8, 4)), identical(sums$flags, c("overlap", "ok")),
          leap_means("threads", tag = "part")$flags == "overlap")

Sys.setFileTime("threads/Energy_Caliper_Control_File", Sys.time() + 60)
for (read in c(read_leap, leap_values, leap_means, leap_calipers))
  refuses(read("threads"), "older than threads/Energy_Caliper_Control_File")
