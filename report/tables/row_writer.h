/*
 * Writes tidy tables row by row: as TSV that R's read.delim() can read, as CSV,
 * or as a JSON array with an object for each row.
 *
 * It builds each row in a buffer of its own, and reuses the cells that repeat.
 * With a stdio call for each cell, a report of 100,000 calipers as TSV takes
 * 1.9 times the CPU time.
 */
#ifndef LEAP_REPORT_TABLES_ROW_WRITER_H
#define LEAP_REPORT_TABLES_ROW_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/number.h"

#define LEAP_ROW_BYTES 2048
/* A table may have more columns, but only this many can be reused. */
#define LEAP_REUSED_COLUMNS 32

/*
 * A table being written. The caller sets `out`, and `json` or `csv` unless it
 * is TSV, and zeroes the rest. Write errors show in ferror(out).
 */
struct leap_table {
	FILE *out;
	bool json;
	bool csv;
	const char *const *columns;
	size_t own_count; /* of `columns` */
	/*
	 * Columns that follow those, and whose names are users' text. The
	 * caller may set them before the table is begun.
	 */
	const char *const *user_columns;
	size_t user_count;
	size_t column_count; /* of both kinds */
	size_t row_count; /* rows begun */
	size_t column; /* of the next cell */
	/*
	 * The current row, or the last. Text that is long or needs escaping
	 * bypasses this buffer.
	 */
	char row[LEAP_ROW_BYTES];
	size_t row_bytes;
	size_t cell_ends[LEAP_REUSED_COLUMNS]; /* offsets into `row` */
	bool row_is_whole; /* nothing of this row has bypassed the buffer */
	/* Each column's last time, since it repeats in the row of each rail. */
	struct leap_written_time {
		double seconds;
		size_t length;
		struct leap_numeral numeral;
	} times[LEAP_REUSED_COLUMNS];
};

/*
 * Sets the columns, which must outlive the table, and writes the heading. Later
 * calls do nothing, so several runs can fill one table.
 */
void leap_table_begin(struct leap_table *table, const char *const *columns,
		      size_t column_count);

/* Writes the end of the table, if it was begun. */
void leap_table_end(struct leap_table *table);

/*
 * Fills the next cell with text. NULL and "" are missing values, which are
 * written as NA in TSV and as null in JSON.
 */
void leap_table_text(struct leap_table *table, const char *text);

/*
 * Works like leap_table_text(), but only NULL is missing. In TSV the texts ""
 * and "NA" are quoted, to tell them from a missing value.
 */
void leap_table_verbatim(struct leap_table *table, const char *text);

/* Fills the next `cells` cells, which are all in one row, as missing. */
void leap_table_skip(struct leap_table *table, size_t cells);

/*
 * Fills the next cell with nine significant digits, or as missing if the value
 * is not finite.
 */
void leap_table_number(struct leap_table *table, double value);

/* Works like leap_table_number(), but writes nine decimals. */
void leap_table_seconds(struct leap_table *table, double seconds);

/*
 * Starts a row with the first `cells` cells of the last row, none of which was
 * skipped. Returns false if it cannot, and the caller then writes them again.
 */
bool leap_table_repeat(struct leap_table *table, size_t cells);

/*
 * Writes one TSV cell, with quotes where it needs them. Text that a spreadsheet
 * would take for a formula gets an apostrophe before it.
 */
void leap_tsv_put(FILE *out, const char *text);

/* Returns whether a cell needs quotes so as not to be read as missing. */
bool leap_looks_missing(const char *text);

/* Writes one CSV cell likewise. It ends in `suffix`, which is not escaped. */
void leap_csv_put(FILE *out, const char *text, const char *suffix);

#endif
