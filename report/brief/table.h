/* The short report's table, fitted to the terminal's width. */
#ifndef LEAP_REPORT_BRIEF_TABLE_H
#define LEAP_REPORT_BRIEF_TABLE_H

#include "report/compare/compare.h"
#include "report/tables/paper.h"

/* One line of the table. */
struct leap_brief_line {
	const struct leap_summary_row *row;
	unsigned int doubts; /* from leap_row_doubts() */
	/* The test of the row against the reference's, or NULL. */
	const struct leap_contrast *contrast;
	bool is_reference;
	const char *name; /* as the table has it, and unlike any other's */
};

/* Fills the empty `paper` with `count` lines, and sets the name of each. */
void leap_brief_table(struct leap_paper *paper, struct leap_brief_line *lines,
		      size_t count, int columns);

#endif
