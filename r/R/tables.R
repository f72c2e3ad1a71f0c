# Reads leap's tidy tables with the right types. This file of the package is also
# leap.R, which scripts source and copy, so it needs no other file and only base R.

leap_columns <- list(
  # These columns are never missing, so "NA" in one is a name that a user chose.
  name = "^(run|source|tag|rail|round|unit|flags|verdict|name|by)(_[ab])?$",
  text = "^(description|command|reason|advice|label|commit)(_[ab])?$",
  # A study's own columns, which differ from run to run.
  study = "^(parameter|metric)_",
  integer = "^(rep|iteration|session|n|n_[ab])$",
  double = paste0("_(j|js|w|c|s|pct)$|^((mean|min|peak)_[av]|coverage|ratio.*|",
                  "t|df|p_(value|holm|rail|widened)|work)$")
)

# Removes the apostrophe that leap puts before text that a spreadsheet would run
# as a formula. R has already turned any carriage return into a line feed.
leap_unguard <- function(cells) {
  guarded <- grepl("^'+[-=+@\t\r\n]", cells, useBytes = TRUE)
  cells[guarded] <- substring(cells[guarded], 2)
  cells
}

leap_is <- function(name, kind) grepl(leap_columns[[kind]], name)

leap_column <- function(cells, name, file) {
  if (is.double(cells))
    return(cells)
  if (leap_is(name, "name") || startsWith(name, "parameter_"))
    return(leap_unguard(cells))
  cells[cells == "NA"] <- NA
  if (leap_is(name, "text"))
    return(leap_unguard(cells))
  leap_numbers(cells, name, file)
}

# A column that this file does not know stays text, unless it has only numbers.
leap_numbers <- function(cells, name, file) {
  values <- suppressWarnings(as.numeric(cells))
  bad <- !is.na(cells) & is.na(values)
  if (leap_is(name, "integer"))
    bad <- bad | (!is.na(values) & values != round(values))
  if (!any(bad)) {
    fits <- all(abs(values) <= .Machine$integer.max, na.rm = TRUE)
    return(if (leap_is(name, "integer") && fits) as.integer(values) else values)
  }
  if (leap_is(name, "integer") || leap_is(name, "double"))
    stop(file, ": row ", which(bad)[1], " has \"", cells[bad][1], "\" for ",
         name, "; make the table again with leap", call. = FALSE)
  leap_unguard(cells)
}

leap_file <- function(path, table) {
  if (!dir.exists(path)) {
    if (!file.exists(path))
      stop(path, ": no such run folder or table", call. = FALSE)
    return(path)
  }
  file <- file.path(path, paste0(table, ".tsv"))
  if (!file.exists(file))
    stop(file, ": no such table; `leap report ", path, "` makes it",
         call. = FALSE)
  sources <- list.files(c(path, list.files(path, "^session-[0-9]+$", full.names = TRUE)),
                        "^(Energy_Caliper_Control_File|run[.]json)$", full.names = TRUE)
  # A copy of the folder dates its files a moment apart, and in any order.
  newer <- sources[file.mtime(sources) > file.mtime(file) + 2]
  if (length(newer))
    warning(file, ": older than ", newer[1], ", so its figures may be out of date; ",
            "`leap report ", path, "` makes it again", call. = FALSE)
  file
}

leap_delimited <- function(from, classes, ...) {
  utils::read.delim(from, colClasses = classes, na.strings = character(), fill = FALSE,
                    check.names = FALSE, row.names = NULL, encoding = "UTF-8", ...)
}

# Reads measurements as numbers, which is much quicker. If that fails it reads them
# as text, so that leap_column() can name the cell at fault.
leap_typed <- function(file) {
  as_text <- function(problem) leap_delimited(file, "character")
  tryCatch({
    columns <- names(leap_delimited(file, "character", nrows = 1))
    numeric <- leap_is(columns, "double") & !leap_is(columns, "study")
    leap_delimited(file, ifelse(numeric, "numeric", "character"))
  }, error = as_text, warning = as_text)
}

leap_cells <- function(file) {
  # Treat warnings as errors: read.delim() only warns when it has dropped rows.
  refuse <- function(problem) {
    stop(file, ": ", conditionMessage(problem),
         "; give a table from `leap ... --format tsv`", call. = FALSE)
  }
  rows <- tryCatch(leap_typed(file), error = identity, warning = identity)
  if (inherits(rows, "condition"))
    refuse(rows)
  if (!any(c("source", "tag") %in% names(rows)) || "row.names" %in% names(rows))
    refuse(simpleError("not one of leap's tidy tables"))
  rows
}

# A parameter whose value is the text NA is quoted, and a missing one is not.
# read.delim() forgets the quotes, so this reads the file again without them.
leap_mark_missing <- function(rows, file) {
  doubtful <- startsWith(names(rows), "parameter_")
  doubtful[doubtful] <- vapply(rows[doubtful], function(cells) "NA" %in% cells, TRUE)
  if (!any(doubtful))
    return(rows)
  text <- readChar(file, file.size(file), useBytes = TRUE)
  masked <- textConnection(gsub("\t\"NA\"", "\ttext", text, fixed = TRUE,
                                useBytes = TRUE))
  on.exit(close(masked))
  rows[doubtful][leap_delimited(masked, "character")[doubtful] == "NA"] <- NA
  rows
}

leap_table <- function(file) {
  rows <- leap_cells(file)
  rows[] <- Map(leap_column, rows, names(rows), file)
  leap_mark_missing(rows, file)
}

leap_files <- function(paths, table) {
  if (!is.character(paths) || !length(paths))
    stop("no paths; give run folders or TSV files", call. = FALSE)
  vapply(paths, leap_file, "", table, USE.NAMES = FALSE)
}

# Columns that an older leap did not write, or that a study lacks, are NA.
leap_bind <- function(tables, files) {
  own <- lapply(tables, function(rows) {
    grep(leap_columns$study, names(rows), value = TRUE, invert = TRUE)
  })
  widest <- which.max(lengths(own))
  columns <- union(own[[widest]], unlist(lapply(tables, names)))
  for (i in seq_along(tables)) {
    if (!all(own[[i]] %in% own[[widest]]))
      stop(files[i], ": another kind of table than ", files[widest],
           "; read them apart", call. = FALSE)
    for (name in setdiff(columns, names(tables[[i]])))
      tables[[i]][[name]] <- rep(NA, nrow(tables[[i]]))
  }
  runs <- unlist(lapply(tables, function(rows) unique(rows[["run"]])))
  if (anyDuplicated(runs))
    warning("several tables have a run named \"", runs[duplicated(runs)][1],
            "\"; read them apart to tell their rows apart", call. = FALSE)
  do.call(rbind, lapply(tables, `[`, columns))
}

# Returns one data frame with the rows of all the paths. A path is a TSV file, or
# a run folder, from which `table` is read.
read_leap <- function(paths, table = c("regions", "summary")) {
  files <- leap_files(paths, match.arg(table))
  leap_bind(lapply(files, leap_table), files)
}

# Reads a file that must be the named table.
leap_table_of <- function(file, table) {
  rows <- leap_table(file)
  own <- list(regions = c("rep", "start_s"), summary = c("unit", "mean_j"))
  if (!all(c("tag", "rail", own[[table]]) %in% names(rows)))
    stop(file, ": not a table like ", table, ".tsv; give the run's folder",
         call. = FALSE)
  rows
}

# Numbers the distinct rows of some columns in the order of their first appearance.
leap_groups <- function(columns) {
  first_alike <- function(cells) match(cells, cells)
  firsts <- Reduce(function(so_far, cells) {
    first_alike(so_far * (length(cells) + 1) + first_alike(cells))
  }, columns, 0)
  match(firsts, unique(firsts))
}

# Returns whether each row's run has more than one iteration.
leap_by_iteration <- function(regions) {
  known <- !is.na(regions$iteration)
  firsts <- known & !duplicated(leap_groups(regions[c("run", "iteration")]))
  runs <- regions$run[firsts]
  regions$run %in% runs[duplicated(runs)]
}

# Numbers the summary's values, and returns the one that each row is a part of, or
# NA if the row does not count. An iteration's calipers count only all together,
# and a caliper between iterations cannot be averaged with their sums.
leap_value_numbers <- function(regions, by_iteration = leap_by_iteration(regions)) {
  series <- leap_groups(regions[c("run", "command", "tag", "rail")])
  summed <- by_iteration & !is.na(regions$iteration)
  numbers <- leap_groups(list(series,
                              ifelse(summed, regions$iteration, -seq_along(series))))
  out <- grepl("(^|,)(failed|warmup|outside|unclosed)(,|$)", regions$flags) |
    (!summed & series %in% series[summed])
  replace(numbers, numbers %in% numbers[out], NA)
}

leap_join_flags <- function(cells) {
  flags <- setdiff(unlist(strsplit(unique(cells), ",", fixed = TRUE)), "ok")
  if (length(flags)) paste(flags, collapse = ",") else "ok"
}

# Returns whether any of these calipers overlap, so that their sum counts some energy
# twice. Starts and durations are on two clocks, whose rates may differ a little.
leap_overlap <- function(start_s, duration_s) {
  in_time <- order(start_s)
  reached_s <- cummax((start_s + 0.999 * duration_s)[in_time])
  any(start_s[in_time][-1] < reached_s[-length(reached_s)] - 1e-8, na.rm = TRUE)
}

# Returns a row for each value that counts. A column that has no way of being
# joined is that of the value's first caliper.
leap_sum_values <- function(regions, by_iteration = leap_by_iteration(regions)) {
  numbers <- leap_value_numbers(regions, by_iteration)
  rows <- regions[!is.na(numbers), ]
  numbers <- numbers[!is.na(numbers)]
  values <- rows[!duplicated(numbers), ]
  values$calipers <- tabulate(numbers)[unique(numbers)]
  sums <- values$calipers > 1
  if (!any(sums))
    return(values)
  parts <- split(seq_along(numbers), numbers)[sums]
  join <- function(columns, how) {
    for (name in intersect(columns, names(rows))) {
      cells <- rows[[name]]
      values[[name]][sums] <<- unlist(lapply(parts, function(at) how(cells[at], at)))
    }
  }
  join(c("duration_s", "energy_j", "energy_err_j", "work", "net_j", "net_err_j",
         "charge_c", "charge_err_c"), function(cells, at) sum(cells))
  join(c("mean_w", "mean_a", "mean_v"),
       function(cells, at) stats::weighted.mean(cells, rows$duration_s[at]))
  join(c("start_s", "coverage", "min_a"), function(cells, at) min(cells))
  join(c("time_err_s", "peak_w", "peak_a"), function(cells, at) max(cells))
  join("flags", function(cells, at) {
    leap_join_flags(c(cells, if (leap_overlap(rows$start_s[at], rows$duration_s[at])) "overlap"))
  })
  values
}

leap_select <- function(rows, column, wanted, known = rows) {
  if (is.null(wanted))
    return(rows)
  unknown <- setdiff(wanted, known[[column]])
  if (length(unknown))
    stop("no ", column, " \"", unknown[1], "\"; the ", column, "s are ",
         toString(unique(known[[column]])), call. = FALSE)
  rows[rows[[column]] %in% wanted, ]
}

leap_parameter_numbers <- function(rows, name) {
  cells <- rows[[paste0("parameter_", name)]]
  if (is.null(cells)) {
    known <- sub("^parameter_", "", grep("^parameter_", names(rows), value = TRUE))
    stop("no parameter \"", name, "\"; ",
         if (length(known)) paste("the parameters are", toString(known))
         else "`leap bench --scan` gives a run parameters", call. = FALSE)
  }
  numbers <- suppressWarnings(as.numeric(as.character(cells)))
  bad <- !is.na(cells) & is.na(numbers)
  if (any(bad))
    stop("the parameter ", name, " has the value \"", cells[bad][1],
         "\", which is no number; leave it out of `numeric`", call. = FALSE)
  numbers
}

# Returns the rows of `tag` and `rail`, with names as factors. A bench executes its
# commands in random order, so the levels follow the summary of each run folder.
leap_frame <- function(rows, paths, tag = NULL, rail = NULL, numeric = NULL) {
  files <- file.path(paths, "summary.tsv")
  tables <- c(lapply(files[file.exists(files)], leap_table), list(rows))
  columns <- grep("^(run|command|tag|rail|parameter_.*)$", names(rows), value = TRUE)
  known <- Map(function(name) unique(unlist(lapply(tables, `[[`, name))), columns)
  rows <- leap_select(leap_select(rows, "tag", tag, known), "rail", rail, known)
  rows[columns] <- Map(function(cells, order) factor(cells, intersect(order, cells)),
                       rows[columns], known)
  for (name in numeric)
    rows[[paste0("parameter_", name)]] <- leap_parameter_numbers(rows, name)
  rownames(rows) <- NULL
  rows
}

# Returns the values behind the summary: no warm-ups or failures, and in a run of
# several iterations the sum of each tag's calipers in each iteration.
leap_values <- function(paths, tag = NULL, rail = NULL, numeric = NULL) {
  files <- leap_files(paths, "regions")
  tables <- lapply(files, function(file) leap_sum_values(leap_table_of(file, "regions")))
  leap_frame(leap_bind(tables, files), paths, tag, rail, numeric)
}
