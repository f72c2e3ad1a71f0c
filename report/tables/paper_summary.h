/* The summary as a paper's table, and the cells that a comparison's shares. */
#ifndef LEAP_REPORT_TABLES_PAPER_SUMMARY_H
#define LEAP_REPORT_TABLES_PAPER_SUMMARY_H

#include "report/tables/paper.h"
#include "report/tags/estimate.h"
#include "report/tags/ranking.h"

/* The order of the columns, for their `place`. */
enum leap_paper_place {
	LEAP_PLACE_RUN,
	LEAP_PLACE_COMMAND,
	LEAP_PLACE_PARAMETER,
	LEAP_PLACE_TAG,
	LEAP_PLACE_COUNT,
	LEAP_PLACE_FIGURE, /* the first of as many as a table needs */
	LEAP_PLACE_FLAGS = 100,
};

/*
 * Adds a row for each command and tag on `rail`, but none for @capture or
 * @idle. Returns 0 or a negative errno, which is -ENODATA if the rail has
 * neither joules nor coulombs, or the run no other tag.
 */
int leap_paper_summary(struct leap_paper *paper,
		       const struct leap_report *report,
		       const struct leap_summary *summary, size_t rail,
		       struct leap_diag *diag);

/*
 * Fills the cells that say what a row is of: its source, its rail and its
 * command's parameters. It notes what the rail's figures assume.
 */
void leap_paper_describe(struct leap_paper *paper,
			 const struct leap_summary_row *row);

/* Notes each supply that the figures of `rail` assume. */
void leap_paper_note_supplies(struct leap_paper *paper,
			      const struct leap_board *board, size_t rail);

/* Returns whether the error of `rail` leaves out a sensor's tolerance. */
bool leap_paper_lacks_tolerance(const struct leap_board *board, size_t rail);

/* The units that a row leaves out, other than warm-ups. */
struct leap_left_out {
	size_t count;
	unsigned int flags;
};

/* Returns those units. */
struct leap_left_out leap_left_out_of(const struct leap_summary_row *row);

/*
 * Returns `remarks` and then `more`, as the table's own text. Either may be
 * NULL.
 */
const char *leap_paper_remark(struct leap_paper *paper, const char *remarks,
			      const char *more);

/*
 * Returns a remark such as "2 left out (failed)", or NULL. It notes any
 * warm-ups.
 */
const char *leap_paper_left_out(struct leap_paper *paper,
				const struct leap_summary_row *row);

/* Fills the cells of a row's flags, which `remarks` follow. It may be NULL. */
void leap_paper_flags(struct leap_paper *paper, unsigned int flags,
		      const char *remarks);

#endif
