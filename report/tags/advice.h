/* Warns of whatever makes a summary's mean and interval misleading. */
#ifndef LEAP_REPORT_TAGS_ADVICE_H
#define LEAP_REPORT_TAGS_ADVICE_H

#include "report/tags/doubts.h"

/*
 * Warns, for each tag on `rail`, of overlapping calipers that are summed, of a
 * warm-up that was not left out, of a trend or correlation, and of outliers. It
 * names any recorded condition that may explain one of the last three. After
 * five warnings it only says how many more tags have one.
 */
void leap_advise(const struct leap_report *report,
		 const struct leap_summary *summary, size_t rail,
		 struct leap_diag *diag);

/*
 * Gives the warnings of leap_advise() about one row, which it calls `name`.
 * Short calipers and timeouts get none, since the row's flags tell of them.
 */
void leap_advise_on_row(const char *name, const struct leap_summary_row *row,
			const struct leap_findings *found,
			struct leap_diag *diag);

/*
 * Warns once of each kind of doubt on `rail`, in a short line that says how
 * many tags have it.
 */
void leap_advise_by_kind(const struct leap_summary *summary, size_t rail,
			 struct leap_diag *diag);

#endif
