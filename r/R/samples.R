# A run's samples in long form, from `leap export`.

leap_quantities <- c(W = "power", A = "current", V = "voltage")

# The frame has every session and each row's command, so these do not apply to it.
leap_moot_warnings <- "sessions, and this is of the first alone|are of several commands;"

# The stored table may be absent, or older than the calipers that `leap export`
# reads. With --pool, leap stores nothing in the run.
leap_fresh_regions <- function(run) {
  leap_run("report", run, list(format = "tsv", pool = TRUE), leap_table)
}

# Returns the folder of each session of `regions`. The table does not number a
# session whose rounds were all repeated, so the rest are known by their captures.
leap_session_folders <- function(run, regions) {
  later <- list.files(run, "^session-[0-9]{1,4}$")
  folders <- c(run, file.path(run, later[order(as.integer(sub("session-", "", later)))]))
  if (length(folders) == max(regions$session))
    return(folders)
  captures <- function(rows) {
    rows <- rows[rows$tag == "@capture" & rows$rail == rows$rail[1], ]
    paste(rows$duration_s, rows$energy_j, rows$charge_c)
  }
  of_later <- vapply(folders[-1], function(folder) {
    tryCatch(captures(suppressWarnings(leap_fresh_regions(folder))),
             leap_error = function(unusable) "")
  }, "")
  folders[1 + match(captures(regions), of_later, nomatch = 0)]
}

leap_read_export <- function(file) {
  read <- function(...) utils::read.csv(file, check.names = FALSE, encoding = "UTF-8", ...)
  columns <- names(read(nrows = 1))
  read(colClasses = ifelse(columns %in% c("flags", "source"), "character", "numeric"))
}

# Returns the samples between two times, which stay within the capture so that
# leap does not flag them all as outside it.
leap_export_stretch <- function(folder, options, capture, from, to) {
  from_s <- max(from, capture$start_s)
  to_s <- min(to, capture$end_s)
  if (from_s >= to_s)
    stop(folder, ": has samples from ", capture$start_s, " s to ", capture$end_s,
         " s; give `from` and a later `to` within those", call. = FALSE)
  control <- tempfile("leap")
  on.exit(unlink(control))
  writeLines(sprintf(", stretch, %.9fs, %.9fs", from_s, to_s), control)
  rows <- leap_run("export", folder, c(options, control = control, tag = "stretch"),
                   leap_read_export)
  rows[names(rows) != "rep"]
}

# Returns the samples of one session's `spans`, which are all of one tag, with the
# columns of their calipers. The export numbers them within the session, and goes
# on to those of any round that a later session has replaced.
leap_export_tag <- function(folder, options, spans) {
  rows <- leap_run("export", folder, c(options, tag = spans$tag[1]), leap_read_export)
  rows <- rows[rows$rep %in% which(spans$wanted), ]
  at <- rows$rep
  for (name in c("tag", "rep", "command", "iteration", "counts"))
    rows[[name]] <- spans[[name]][at]
  rows$elapsed_s <- rows[["time (s)"]] - spans$start_s[at]
  rows
}

# Numbers the runs of rows that one line may join. ggplot2 breaks a line at NA by
# itself, but not between calipers, nor at a step that leap has bridged.
leap_traces <- function(rows, values) {
  bridged <- grepl("(^|,)gap(,|$)", rows$flags) & stats::complete.cases(values)
  before <- function(cells) c(cells[1], cells[-length(cells)])
  caliper <- leap_groups(rows[intersect(c("session", "rep"), names(rows))])
  leap_groups(list(caliper, cumsum(bridged | before(bridged))))
}

# Turns each of the export's columns of a rail into rows.
leap_lengthen <- function(rows, rail) {
  columns <- grep(" [(][WAV][)]$", names(rows), value = TRUE)
  ends <- nchar(columns)
  series <- data.frame(column = columns, rail = leap_unguard(substr(columns, 1, ends - 4)),
                       unit = substr(columns, ends - 1, ends - 1))
  series <- leap_select(series, "rail", rail)
  rows$flags <- chartr("+", ",", rows$flags)
  traces <- leap_traces(rows, rows[columns])
  names(rows) <- sub("^(time|duration) [(]s[)]$", "\\1_s", names(rows))
  in_order <- function(cells) factor(cells, unique(cells))
  at <- rep(seq_len(nrow(series)), each = nrow(rows))
  shared <- lapply(rows[setdiff(names(rows), columns)], rep, nrow(series))
  list2DF(c(shared["time_s"],
            list(rail = in_order(series$rail)[at],
                 quantity = in_order(unname(leap_quantities[series$unit]))[at],
                 value = unlist(rows[series$column], use.names = FALSE),
                 unit = series$unit[at],
                 trace = (at - 1L) * max(traces, 0L) + traces),
            shared[names(shared) != "time_s"]))
}

leap_check_one <- function(value, name, is_kind, kind) {
  if (!is.null(value) && (length(value) != 1 || !is_kind(value) || is.na(value)))
    stop("`", name, "` must be one ", kind, call. = FALSE)
}

# Marks the spans of a tag whose samples are to be exported.
leap_want <- function(spans, regions, tag, all) {
  spans <- leap_select(spans, "tag", tag)
  sampled <- regions$tag == tag & !(is.na(regions$mean_w) & is.na(regions$mean_a))
  spans$wanted <- spans$counts | (all & spans$rep %in% regions$rep[sampled])
  if (!any(spans$wanted))
    stop("no caliper of \"", tag, "\" ",
         if (all) "has samples" else "counts, and `all = TRUE` gives the others",
         "; their flags are ", leap_join_flags(spans$flags), call. = FALSE)
  spans
}

# Returns the export's rows for each of the chosen sessions.
leap_export_sessions <- function(run, tag, from, to, session, all, options) {
  regions <- leap_fresh_regions(run)
  folders <- leap_session_folders(run, regions)
  spans <- leap_select(leap_spans(regions), "session", session)
  is_stretch <- length(c(from, to)) > 0
  if (is_stretch && length(unique(spans$session)) > 1)
    stop(run, ": each of its ", length(folders), " sessions has its own clock; ",
         "give one `session` with `from` and `to`", call. = FALSE)
  spans <- leap_want(spans, regions, c(tag, "@capture")[1], all || is.null(tag))
  lapply(unique(spans$session[spans$wanted]), function(number) {
    own <- spans[spans$session == number, ]
    rows <- if (is_stretch) leap_export_stretch(folders[number], options, own, from, to)
    else if (!is.null(tag)) leap_export_tag(folders[number], options, own)
    else leap_run("export", folders[number], options, leap_read_export)
    rows$session <- rep(number, nrow(rows))
    rows
  })
}

leap_samples <- function(run, tag = NULL, from = NULL, to = NULL, rate = NULL,
                         rail = NULL, quantity = NULL, session = NULL, all = FALSE) {
  if (is.factor(tag))
    tag <- as.character(tag)
  leap_check_one(c(run, character()), "run", is.character, "folder's path")
  leap_check_one(tag, "tag", is.character, "string")
  leap_check_one(from, "from", is.numeric, "number of seconds")
  leap_check_one(to, "to", is.numeric, "number of seconds")
  leap_check_one(rate, "rate", is.numeric, "number of hertz")
  leap_check_one(all, "all", is.logical, "of TRUE and FALSE")
  if (!is.null(tag) && length(c(from, to)))
    stop("give either `tag`, or `from` and `to`", call. = FALSE)
  options <- list(format = "csv", rate = if (!is.null(rate)) sprintf("%.17g", rate),
                  quantity = if (!is.null(quantity)) paste(quantity, collapse = ","))
  parts <- leap_warn_once(leap_export_sessions(run, tag, from, to, session, all, options),
                          leap_moot_warnings)
  rows <- do.call(rbind, parts)
  if (!is.null(tag))
    rows <- leap_frame(rows, run)
  if ("simulated" %in% rows$source)
    message("These samples are simulated, not measured.")
  leap_lengthen(rows, rail)
}
