/* Breaks sentences into lines that fit a terminal of 80 columns. */
#ifndef LEAP_REPORT_TABLES_WRAP_H
#define LEAP_REPORT_TABLES_WRAP_H

#include <stdbool.h>
#include <stdio.h>

/* Text that is being gathered. */
struct leap_wrap {
	FILE *out;
	FILE *memory;
	char *text;
	size_t bytes;
};

/*
 * Returns the stream to print to until leap_wrap_end(). It is `out` itself if
 * wrapping is not `wanted`, or if memory runs out.
 */
FILE *leap_wrap_begin(struct leap_wrap *wrap, FILE *out, bool wanted);

/*
 * Writes what was gathered. A long line is broken at blanks, but not at those
 * around a number. It goes on after `indent` blanks.
 */
void leap_wrap_end(struct leap_wrap *wrap, int indent);

#endif
