/* The user's terminal: what it can show, and the status line on it. */
#ifndef LEAP_CLI_TERMINAL_H
#define LEAP_CLI_TERMINAL_H

#include <stdio.h>

#include "acquire/measurement.h"

/* Returns whether `out` is a terminal that understands control codes. */
bool cli_is_screen(FILE *out);

/* Returns whether `out` is such a terminal, and NO_COLOR is unset or empty. */
bool cli_wants_colour(FILE *out);

/* Returns the width of the terminal, or 80 if `out` is none. */
int cli_columns(FILE *out);

/*
 * The rest are the callbacks of a struct leap_observer. They show how a
 * measurement is going on a line of standard error, if that is a terminal.
 */

/*
 * Shows the time since the first call, and each rail's watts, with its amps and
 * volts if all fit. It redraws only a few times a second, however often it is
 * called.
 */
void cli_status_line_recent(const struct leap_header *header,
			    const struct leap_recent *rails);

/*
 * Shows a bar of the iterations that are done, and the time left. If the
 * workload `may_print`, the bar stays on a line of its own, except before a
 * short report, which has only the count, at the right edge.
 */
void cli_status_line_progress(size_t done, size_t all, double left_s,
			      bool may_print);

/* Erases the line. */
void cli_status_line_clear(void);

#endif
