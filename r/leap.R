# Reads leap's tidy tables with the right types. Base R only.
#
#   source("leap.R")
#   regions <- read_leap(c("before", "after"))
#   means <- read_leap("before", table = "summary")
#   verdicts <- read_leap("compare.tsv")

leap_columns <- list(
  # These columns are never missing, so "NA" in one is a name that a user chose.
  name = "^(run|source|tag|rail|round|unit|flags|verdict)(_[ab])?$",
  text = "^(description|command|reason|advice)(_[ab])?$",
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

leap_column <- function(cells, name, file) {
  is <- function(kind) grepl(leap_columns[[kind]], name)
  if (is("name") || startsWith(name, "parameter_"))
    return(leap_unguard(cells))
  cells[cells == "NA"] <- NA
  if (is("text"))
    return(leap_unguard(cells))
  values <- suppressWarnings(as.numeric(cells))
  bad <- !is.na(cells) & is.na(values)
  if (is("integer"))
    bad <- bad | (!is.na(values) & values != round(values))
  if (!any(bad)) {
    fits <- all(abs(values) <= .Machine$integer.max, na.rm = TRUE)
    return(if (is("integer") && fits) as.integer(values) else values)
  }
  if (is("integer") || is("double"))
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
  file
}

leap_cells <- function(file, from = file) {
  # Treat warnings as errors: read.delim() only warns when it has dropped rows.
  refuse <- function(problem)
    stop(file, ": ", conditionMessage(problem),
         "; give a table from `leap ... --format tsv`", call. = FALSE)
  rows <- tryCatch(
    utils::read.delim(from, colClasses = "character", na.strings = character(),
                      fill = FALSE, check.names = FALSE, row.names = NULL,
                      encoding = "UTF-8"),
    error = identity, warning = identity)
  if (inherits(rows, "condition"))
    refuse(rows)
  if (!any(c("source", "tag") %in% names(rows)) || "row.names" %in% names(rows))
    refuse(simpleError("not one of leap's tidy tables"))
  rows
}

# A parameter whose value is the text NA is quoted, and a missing one is not.
# read.delim() forgets the quotes, so this reads the file again without them.
leap_mark_missing <- function(rows, file) {
  doubtful <- startsWith(names(rows), "parameter_") &
    vapply(rows, function(cells) "NA" %in% cells, TRUE)
  if (!any(doubtful))
    return(rows)
  text <- readChar(file, file.size(file), useBytes = TRUE)
  masked <- textConnection(gsub("\t\"NA\"", "\ttext", text, fixed = TRUE,
                                useBytes = TRUE))
  on.exit(close(masked))
  rows[doubtful][leap_cells(file, masked)[doubtful] == "NA"] <- NA
  rows
}

leap_table <- function(file) {
  rows <- leap_cells(file)
  rows[] <- Map(leap_column, rows, names(rows), file)
  leap_mark_missing(rows, file)
}

# Returns one data frame with the rows of all the paths. A path is a TSV file, or
# a run folder, from which `table` is read.
# Columns that an older leap did not write, or that a study lacks, are NA.
read_leap <- function(paths, table = c("regions", "summary")) {
  table <- match.arg(table)
  if (!is.character(paths) || !length(paths))
    stop("no paths; give run folders or TSV files", call. = FALSE)
  files <- vapply(paths, leap_file, "", table, USE.NAMES = FALSE)
  tables <- lapply(files, leap_table)
  own <- lapply(tables, function(rows)
    grep(leap_columns$study, names(rows), value = TRUE, invert = TRUE))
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
