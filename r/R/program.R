# Runs the leap program, and turns what it says into R's conditions.

leap_program <- function() {
  name <- getOption("leap.program", "leap")
  found <- Sys.which(path.expand(name))
  if (!nzchar(found))
    stop("cannot find the program \"", name, "\"; install leap, or give its path ",
         "with options(leap.program = \"/PATH/TO/leap\")", call. = FALSE)
  unname(found)
}

# Runs `leap COMMAND --NAME=VALUE... -- RUN` and returns what `read` makes of the
# file that holds its output. An option is left out if it is NULL, and has no value
# if it is TRUE.
leap_run <- function(command, run, options, read) {
  output <- tempfile("leap")
  errors <- tempfile("leap")
  on.exit(unlink(c(output, errors)))
  options <- Filter(Negate(is.null), options)
  values <- vapply(options, function(value) if (isTRUE(value)) "" else paste0("=", value), "")
  words <- c(command, paste0("--", names(options), values), "--", path.expand(run))
  status <- system2(leap_program(), shQuote(words), stdout = output, stderr = errors)
  said <- sub("^leap: ", "", readLines(errors, warn = FALSE, encoding = "UTF-8"))
  warned <- startsWith(said, "warning: ")
  said <- sub("^(warning|error): ", "", said)
  for (text in said[warned])
    warning(warningCondition(text, class = "leap_warning"))
  if (status != 0) {
    cause <- if (all(warned)) paste("leap", command, "ended with status", status)
    else paste(said[!warned], collapse = "\n")
    stop(errorCondition(cause, class = "leap_error"))
  }
  read(output)
}

# Evaluates `code`, and passes on each of leap's warnings once, unless it matches
# the pattern `moot`.
leap_warn_once <- function(code, moot) {
  seen <- character()
  withCallingHandlers(code, leap_warning = function(condition) {
    text <- conditionMessage(condition)
    if (text %in% seen || grepl(moot, text))
      invokeRestart("muffleWarning")
    seen <<- c(seen, text)
  })
}
