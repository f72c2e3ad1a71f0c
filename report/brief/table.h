/* The short report's table, fitted to the terminal's width. */
#ifndef LEAP_REPORT_BRIEF_TABLE_H
#define LEAP_REPORT_BRIEF_TABLE_H

#include "report/brief/brief.h"

/* One line of the table. */
struct leap_brief_line {
	const struct leap_summary_row *row;
	/* The test of the row against the reference's, or NULL. */
	const struct leap_contrast *contrast;
	bool is_reference;
};

/* Prints `count` lines below their headings. Returns 0 or -ENOMEM. */
int leap_brief_table(FILE *out, const struct leap_brief *brief,
		     const struct leap_brief_line *lines, size_t count,
		     struct leap_diag *diag);

#endif
