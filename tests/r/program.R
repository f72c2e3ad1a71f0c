# The run draws 1 + t watts for 10 s, and has no stored tables.
run <- "-it's a \"run\" $(touch ran)"
for (tag in c("--help", "a 'b' \"c\"; touch ran", "=1+1", "NA", "\u00b5J")) {
  samples <- leap_samples(run, tag = tag, rate = 1)
  stopifnot(identical(levels(samples$tag), tag), near(samples$value, c(2.5, 3.5)))
}
stopifnot(identical(levels(samples$rail), "=a, \"b\""), !file.exists("ran"),
          !length(list.files(run, "[.]tsv$")))

stretch <- leap_samples(run, from = 2.005, to = 4)
stopifnot(near(range(stretch$time_s), c(2.005, 4)), near(stretch$value, 1 + stretch$time_s),
          near(leap_samples(run, from = 8, to = 99, rate = 1)$value, c(9.5, 10.5)),
          identical(leap_samples(run, to = 1, rate = 1)$flags, "ok"))

said <- warnings_of(leap_samples(run, tag = "open"))
stopifnot(sum(grepl("1 are unclosed", said)) == 1, !anyDuplicated(said))
stopifnot(inherits(tryCatch(leap_samples("absent"), error = identity), "leap_error"))
refuses(leap_samples("absent"), "absent")
refuses(leap_samples(run, rate = 1e6), "only averages down")
refuses(leap_samples(run, quantity = "heat"), "takes power, current or voltage")
refuses(leap_samples(run, from = 20), "has samples from 0 s to 10 s")
refuses(leap_samples(run, tag = "NA", from = 1), "give either")
refuses(leap_samples(run, rail = "total"), "no rail \"total\"")
refuses(leap_samples(c(run, run)), "`run` must be one")
refuses(leap_samples(run, from = "1s"), "`from` must be one number")

stopifnot(dir.create("my programs"), file.symlink(Sys.which("leap"), "my programs/leap 1"))
options(leap.program = "absent-leap")
refuses(leap_samples(run), "options(leap.program = ")
options(leap.program = "my programs/leap 1")
stopifnot(nrow(leap_samples(run, rate = 1)) == 10)
