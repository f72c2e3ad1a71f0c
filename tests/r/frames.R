typed <- c("z -10", "a -9", "m -1")
for (frame in list(leap_values, leap_means, leap_calipers)) {
  rows <- frame("study", tag = "@command")
  stopifnot(identical(levels(rows$command), typed), identical(levels(rows$tag), "@command"),
            identical(levels(rows$parameter_level), c("10", "9", "1")))
  rows <- frame("study", tag = "@command", numeric = "level")
  stopifnot(identical(rows$parameter_level, c(10, 9, 1)[rows$command]))
  refuses(frame("study", numeric = "tool"), "which is no number")
  refuses(frame("study", numeric = "size"), "the parameters are level, tool")
}
executed <- read_leap("study")
stopifnot(!identical(unique(stats::na.omit(executed$command)), typed),
          identical(unique(executed$label), "1.10"))

means <- leap_means("study")
row <- means[means$command %in% "a -9", ]
values <- leap_values("study")
interval <- t.test(values$energy_j[values$command %in% "a -9"])$conf.int
stopifnot(near(c(row$low_j, row$high_j), interval + c(-1, 1) * row$err_j))
single <- leap_means("virtual", tag = "@capture", rail = "total")
stopifnot(single$err_j > 0,
          near(c(single$low_j, single$high_j), single$mean_j + c(-1, 1) * single$err_j))
stopifnot(grepl("`leap report` makes it again", warnings_of(old <- leap_means("old.tsv"))),
          is.na(old$low_j))

stopifnot(is.null(leap_caption(means)), leap_caption(single) == "SIMULATED, not measured",
          startsWith(leap_caption(means, single), "Partly SIMULATED"),
          grepl("simulated", tryCatch(leap_samples("virtual"), message = conditionMessage)))
refuses(leap_caption(means["mean_j"]), "column `source`")

samples <- leap_samples("virtual", rate = 1, rail = "HDD", quantity = c("voltage", "power"))
stopifnot(identical(levels(samples$rail), "HDD"), identical(samples$unit, c("W", "V")),
          identical(as.character(samples$quantity), c("power", "voltage")),
          near(samples$value, c(2, 5), 0.01))
