/* Fits a paper's table to the page of a plain LaTeX article. */
#ifndef LEAP_REPORT_TABLES_LATEX_FIT_H
#define LEAP_REPORT_TABLES_LATEX_FIT_H

#include "report/tables/paper_view.h"

#define LEAP_LATEX_PAGE_PT 345 /* the width of the text */
#define LEAP_LATEX_GAP_PT 3 /* on each side of a column */
#define LEAP_LATEX_SMALL_EM_PT 9.25

/* A size of type. */
struct leap_latex_size {
	const char *command;
	double em_pt; /* in Computer Modern */
	double narrowest_em; /* to which a column of text may be wrapped */
};

/* The size of a column. */
struct leap_latex_extent {
	double em; /* before any wrapping */
	size_t fraction; /* the most characters from a value's point on */
};

/* How a table is set. */
struct leap_latex_fit {
	struct leap_paper_view *view;
	struct leap_latex_extent *extents; /* one for each column of the view */
	const struct leap_latex_size *size;
	double wrap_em; /* wider columns of text are wrapped to this */
	bool omits_intervals;
};

/*
 * Fills in the rest of `layout`, given its view and room for the extents. It
 * changes the view as far as it must. Returns whether the table then fits.
 */
bool leap_latex_fit(struct leap_latex_fit *layout);

/* Returns the table's estimated width. */
double leap_latex_table_pt(const struct leap_latex_fit *layout);

/* Returns whether the text of a column is wrapped. */
bool leap_latex_wraps(const struct leap_latex_fit *layout, size_t column);

/* Returns whether the column is set as marks, which notes explain. */
bool leap_latex_is_remark(const struct leap_paper_shown *shown);

/* Returns false for NA and for an exponent, which align on their ends. */
bool leap_latex_is_decimal(const char *number);

/* Returns how many characters a number has from its point on. */
size_t leap_latex_fraction_of(const char *number);

#endif
