/* Writes a command's results to its -o or to standard output, safely. */
#ifndef LEAP_CLI_OUTPUT_H
#define LEAP_CLI_OUTPUT_H

#include <stdio.h>

#include "run/folder.h"

/*
 * Calls `fill` to write `path`, or standard output if that is NULL. A regular
 * file is replaced only once all of it is written. A pipe, a device or a link
 * is written through. It refuses a file that belongs to one of `runs`, and a
 * link within one. A terminal gets no control codes. Like `fill`, it returns 0
 * or a negative errno, with the message in cli_diag.
 */
int cli_output_write(const char *path, const struct leap_run *const *runs,
		     size_t run_count, int (*fill)(void *context, FILE *out),
		     void *context);

/*
 * Calls `fill` to write to a stream, which gets no control codes if it is a
 * terminal. It returns as cli_output_write() does.
 */
int cli_output_shielded(FILE *to, int (*fill)(void *context, FILE *out),
			void *context);

/*
 * Calls `fill` to write an open output, and then commits the output, or
 * abandons it after a failure. It returns as cli_output_write() does.
 */
int cli_output_fill(struct leap_output *out,
		    int (*fill)(void *context, FILE *out), void *context);

/* Returns whether a stream that was given to `fill` leads to a terminal. */
bool cli_output_is_terminal(FILE *out);

/* Returns whether both paths lead to one regular file. Either may be NULL. */
bool cli_is_same_file(const char *path, const char *other);

/* Returns whether both paths name one folder, which need not exist yet. */
bool cli_is_same_folder(const char *path, const char *other);

#endif
