/* Ranks the rows of a summary. */
#ifndef LEAP_REPORT_TAGS_RANKING_H
#define LEAP_REPORT_TAGS_RANKING_H

#include "report/tags/summary.h"

/* Returns whether the row is of a user's tag, or of @command. */
bool leap_row_is_workload(const struct leap_summary_row *row);

/*
 * Reorders the summary's rows by the quantity `name` on `rail`, from the least
 * up, or from the greatest down if a minus precedes the name. It ranks the
 * commands within each tag, or the tags if there is at most one command. Rows
 * without a value come last, and @idle and @capture keep their places. Returns
 * 0 or a negative errno.
 */
int leap_rank_rows(const struct leap_report *report,
		   const struct leap_summary *summary, size_t rail,
		   const char *name, struct leap_diag *diag);

#endif
