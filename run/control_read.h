/*
 * What the files that read a control file share. control_values.c reads the
 * times and keys on a caliper's line, and control_log.c the calipers in a log:
 * Kernel_Calipers lines, and [STRACE] spans. Unless its comment says otherwise,
 * a function returns 0, or -EINVAL with a message in text->diag that names the
 * current line.
 */
#ifndef LEAP_RUN_CONTROL_READ_H
#define LEAP_RUN_CONTROL_READ_H

#include "base/lines.h"
#include "run/control.h"

/*
 * Sets the caliper's start and end from two trimmed cells, which it may modify.
 * An `end` of NA leaves the caliper unclosed. With `decimal_comma`, seconds may
 * be written as "2,5s".
 */
int leap_caliper_read_times(const struct leap_text *text, char *start,
			    char *end, bool decimal_comma,
			    struct leap_caliper_line *caliper);

/*
 * Reads KEY=VALUE, or the bare name of a flag, into the caliper. It modifies
 * `cell`, and the caliper's strings then point into `cell`.
 */
int leap_caliper_read_key(const struct leap_text *text, char *cell,
			  struct leap_caliper_line *caliper);

/*
 * Adds the caliper of the current line, as leap_control_add() does. Returns 0,
 * -ENOMEM, or -EFBIG if the file then exceeds a limit.
 */
int leap_control_add_read(struct leap_control *control,
			  struct leap_caliper_line *caliper,
			  const struct leap_text *text);

/* A caliper from a log. Its strings point into the line, or into `thread`. */
struct leap_log_caliper {
	struct leap_caliper_line caliper;
	char thread[32];
};

/*
 * Reads the current line of `text` into `found`, and may modify that line.
 * Returns 1 if the line holds a caliper, 0 if it does not, or -EINVAL with a
 * message in text->diag if the caliper is garbled.
 */
int leap_log_read_line(struct leap_text *text, struct leap_log_caliper *found);

/* Returns whether a file's first line heads a logic analyser's export. */
bool leap_transitions_start(const char *line);

/*
 * Reads the rest of such a file, whose first line is the current one, and adds
 * a caliper for each time that a channel is high. It may return any errno.
 */
int leap_transitions_read(struct leap_text *text, struct leap_control *control);

#endif
