# Means, calipers and a caption, in the shapes that ggplot2 takes.

leap_summary <- function(file) {
  rows <- leap_table_of(file, "summary")
  if (is.null(rows[["err_j"]])) {
    warning(file, ": an older leap wrote it without err_j, so low_j and high_j are NA; ",
            "`leap report` makes it again", call. = FALSE)
    rows$err_j <- rep(NA_real_, nrow(rows))
  }
  rows
}

# Returns the summary with a range around each mean: its 95 % interval, where it has
# one, widened by the bound on the measurement's error.
leap_means <- function(paths, tag = NULL, rail = NULL, numeric = NULL) {
  files <- leap_files(paths, "summary")
  rows <- leap_bind(lapply(files, leap_summary), files)
  single <- is.na(rows$ci_low_j)
  err_j <- rows$err_j
  # A range of no width would claim that a single value is exact.
  err_j[single & err_j %in% 0] <- NA
  rows$low_j <- ifelse(single, rows$mean_j, rows$ci_low_j) - err_j
  rows$high_j <- ifelse(single, rows$mean_j, rows$ci_high_j) + err_j
  leap_frame(rows, paths, tag, rail, numeric)
}

# Returns a row for each caliper, with the flags of all its rails. It has no rail,
# so that ggplot2 draws it once in each rail's panel.
leap_spans <- function(regions) {
  if (is.null(regions[["session"]]))
    regions$session <- rep(1L, nrow(regions))
  calipers <- leap_groups(regions[c("run", "tag", "rep")])
  left_out <- calipers[is.na(leap_value_numbers(regions))]
  kept <- "^(run|source|session|tag|rep|description|command|iteration|start_s|parameter_.*)$"
  first <- !duplicated(calipers)
  spans <- regions[first, grep(kept, names(regions))]
  spans$end_s <- spans$start_s + regions$duration_s[first]
  spans$end_s[is.na(spans$end_s) & !is.na(spans$start_s)] <- Inf
  spans$flags <- regions$flags[first]
  mixed <- calipers %in% calipers[regions$flags != spans$flags[calipers]]
  spans$flags[sort(unique(calipers[mixed]))] <-
    vapply(split(regions$flags[mixed], calipers[mixed]), leap_join_flags, "")
  spans$counts <- !calipers[first] %in% left_out
  spans
}

leap_calipers <- function(paths, tag = NULL, numeric = NULL) {
  files <- leap_files(paths, "regions")
  tables <- lapply(files, function(file) leap_spans(leap_table_of(file, "regions")))
  spans <- leap_bind(tables, files)
  if (is.null(tag))
    spans <- spans[spans$tag != "@capture", ]
  leap_frame(spans, paths, tag, NULL, numeric)
}

# Returns the label that a figure of these frames needs, or NULL for measured data.
leap_caption <- function(...) {
  sources <- lapply(list(...), function(rows) if (is.data.frame(rows)) rows[["source"]])
  if (!length(sources) || any(vapply(sources, is.null, TRUE)))
    stop("give data frames that have leap's column `source`", call. = FALSE)
  simulated <- unlist(lapply(sources, `%in%`, "simulated"))
  if (!any(simulated))
    return(NULL)
  if (all(simulated)) "SIMULATED, not measured" else "Partly SIMULATED, not measured"
}
