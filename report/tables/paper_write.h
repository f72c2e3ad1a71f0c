/* Writes a paper's table, or a paragraph, in one of the formats for papers. */
#ifndef LEAP_REPORT_TABLES_PAPER_WRITE_H
#define LEAP_REPORT_TABLES_PAPER_WRITE_H

#include "report/tables/paper.h"

enum leap_paper_format {
	LEAP_PAPER_CSV,
	LEAP_PAPER_MARKDOWN,
	LEAP_PAPER_LATEX,
	LEAP_PAPER_PLAIN, /* for a terminal */
};

/* The names of all but the last, to end the choices of a --format. */
#define LEAP_PAPER_FORMATS "csv", "markdown", "latex"

/*
 * Writes the table, unless it has no rows. It warns if LaTeX will be wider than
 * a page. Returns 0 or -ENOMEM. A write error shows in ferror(out).
 */
int leap_paper_write(FILE *out, struct leap_paper *paper,
		     enum leap_paper_format format, struct leap_diag *diag);

/* In Markdown and plain text, a longer text shifts only its own row. */
#define LEAP_PAPER_WIDEST_TEXT 48

/* Returns the width as plain text, less the first column and the remarks. */
int leap_paper_plain_width(struct leap_paper *paper);

/* Writes `text` so that the format, which must not be CSV, shows it as it is.
 */
void leap_paper_escape(FILE *out, enum leap_paper_format format,
		       const char *text);

#endif
