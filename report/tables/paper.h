/*
 * A table for a paper, which is filled first and then written in any format.
 * docs/paper.md describes the result. The table copies every text that it is
 * given, so it can gather the rows of runs that are closed in between.
 */
#ifndef LEAP_REPORT_TABLES_PAPER_H
#define LEAP_REPORT_TABLES_PAPER_H

#include <stdbool.h>
#include <stdio.h>

#include "base/array.h"
#include "base/diag.h"

enum leap_paper_kind {
	LEAP_PAPER_TEXT,
	/* Text that people get as a note, if it is the same in every row. */
	LEAP_PAPER_LABEL,
	/* Text that LaTeX gives as a mark, which a note explains. */
	LEAP_PAPER_REMARK,
	LEAP_PAPER_COUNT,
	LEAP_PAPER_ESTIMATE, /* a value with a symmetric interval */
	LEAP_PAPER_RANGE, /* a ratio with the two ends of its interval */
	LEAP_PAPER_ROUNDED, /* a value whose interval only sets its digits */
	LEAP_PAPER_BOUND,
	LEAP_PAPER_P_VALUE,
};

/* What a column is. Its key and its heading together identify it. */
struct leap_paper_column {
	enum leap_paper_kind kind;
	const char *key; /* its name in CSV, or NULL if it is only for people */
	const char *heading; /* or NULL if it is only for CSV */
	const char *unit; /* without a prefix; or NULL */
	/* The names in CSV of its interval's ends. */
	const char *low_key;
	const char *high_key;
	/*
	 * Columns are in order of this, and then of first appearance. Those of
	 * one place and unit share a prefix.
	 */
	int place;
	/* If LaTeX lacks room, it omits the intervals of the highest first. */
	int spare;
	bool folds; /* it may then become a note, if all rows agree */
	bool optional; /* even CSV omits it if it is empty */
	/* In plain text, each cell has its unit, with the prefix that suits it.
	 */
	bool own_prefixes;
};

/* A cell has a text or a value. Whatever is unknown is NULL or NAN. */
struct leap_paper_cell {
	const char *text;
	double value;
	/* How far the interval reaches below and above the value. */
	double below;
	double above;
	double err; /* sets the digits of a value without an interval */
};

/* A column with its cells. The last rows may have none. */
struct leap_paper_series {
	struct leap_paper_column column;
	LEAP_ARRAY(struct leap_paper_cell) cells;
};

/* A table. A zeroed one is empty. */
struct leap_paper {
	const char *caption; /* it must last as long as the table */
	const char
		*ink; /* the control code for remarks in plain text, or NULL */
	LEAP_ARRAY(struct leap_paper_series) columns;
	size_t row_count;
	size_t simulated_rows;
	LEAP_ARRAY(const char *) notes;
	struct leap_string_pool *strings; /* equal texts have equal pointers */
	bool failed; /* memory ran out, so it must not be written */
};

/* Begins a row. */
void leap_paper_row(struct leap_paper *paper, bool simulated);

/* Fills the row's cell of `column`, and adds that column if it is new. */
void leap_paper_put(struct leap_paper *paper, struct leap_paper_column column,
		    struct leap_paper_cell cell);

/* Does the same with a text, which may be NULL. */
void leap_paper_text(struct leap_paper *paper, struct leap_paper_column column,
		     const char *text);

/* Does the same with a number that has no interval. */
void leap_paper_number(struct leap_paper *paper,
		       struct leap_paper_column column, double value);

/* Returns a text that the table owns, or "" after setting `failed`. */
const char *leap_paper_format(struct leap_paper *paper, const char *format, ...)
	LEAP_PRINTF(2);

/* Adds a sentence below the table, unless it is there already. */
void leap_paper_note(struct leap_paper *paper, const char *sentence);

/* Returns a row's cell, which may be an empty one. */
struct leap_paper_cell
leap_paper_cell_at(const struct leap_paper_series *series, size_t row);

/* Returns whether no row has a text or a value in the column. */
bool leap_paper_is_empty(const struct leap_paper_series *series);

/* Frees the table, and leaves it empty. */
void leap_paper_free(struct leap_paper *paper);

#endif
