/* What the writers of a paper's table share: its columns as people see them. */
#ifndef LEAP_REPORT_TABLES_PAPER_VIEW_H
#define LEAP_REPORT_TABLES_PAPER_VIEW_H

#include "base/number.h"
#include "base/print.h"
#include "report/tables/paper.h"

/* A column that people see. */
struct leap_paper_shown {
	const struct leap_paper_series *series;
	double factor; /* of its unit's prefix */
	struct leap_phrase unit; /* such as "(mJ)", or "" */
	bool is_text;
	bool has_intervals; /* a writer may clear this, to save room */
};

/* The table as people see it. */
struct leap_paper_view {
	struct leap_paper *paper;
	LEAP_ARRAY(struct leap_paper_shown) columns;
	const char *simulated; /* a sentence that says so, or NULL */
	const char *labels; /* sentences for the labels that all rows share */
};

/*
 * Chooses the columns, and their prefixes. It sets the table's `failed` if
 * memory runs out. The caller frees `columns.at`.
 */
struct leap_paper_view leap_paper_view(struct leap_paper *paper);

/* Returns whether every row has the same cell in the column. */
bool leap_paper_is_constant(const struct leap_paper *paper,
			    const struct leap_paper_series *series);

/* A cell's numbers as text. Each is "NA" if it is unknown. */
struct leap_paper_figures {
	struct leap_numeral value;
	struct leap_numeral half;
	struct leap_numeral low;
	struct leap_numeral high;
};

/* Rounds a cell's numbers as its kind requires, after dividing by `factor`. */
struct leap_paper_figures leap_paper_round(enum leap_paper_kind kind,
					   struct leap_paper_cell cell,
					   double factor);

/* A number as people see it. */
struct leap_paper_reading {
	struct leap_numeral value;
	struct leap_phrase interval; /* "± 0.68", "[0.83, 0.88]" or "" */
};

/* Returns what a row shows in a column of numbers. */
struct leap_paper_reading leap_paper_read(const struct leap_paper_shown *shown,
					  size_t row);

#endif
