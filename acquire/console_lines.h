/*
 * Cuts the bytes of a console into lines, and writes each with the time at
 * which it began. docs/find.md describes the result.
 */
#ifndef LEAP_ACQUIRE_CONSOLE_LINES_H
#define LEAP_ACQUIRE_CONSOLE_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The caller sets the first three fields, and zeroes the rest. */
struct leap_console_lines {
	FILE *out;
	int64_t byte_ns; /* how long one byte takes on the wire */
	int64_t latency_ns; /* how long the adapter may hold bytes back */

	uint64_t bytes;
	uint64_t garbled_bytes; /* those that are no text */
	int64_t began_ns; /* of the latest line */
	int64_t within_ns; /* the bound on the error of that */
	int64_t queued_ns; /* its part for waiting behind earlier lines */
	uint64_t bytes_before; /* that line */
	size_t length; /* of `text`, which has no line end yet */
	char text[4096];
};

/*
 * Takes the bytes of one read, which returned at `now_ns`. They may have waited
 * in the host for `unseen_ns` before that.
 */
void leap_console_lines_add(struct leap_console_lines *lines, const char *bytes,
			    size_t count, int64_t now_ns, int64_t unseen_ns);

/* Writes the line that has no end yet, if there is one. */
void leap_console_lines_end(struct leap_console_lines *lines);

/* Writes a line that says that bytes may have been lost at `now_ns`. */
void leap_console_lines_lose(struct leap_console_lines *lines, int64_t now_ns);

#endif
