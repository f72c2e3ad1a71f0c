/* Warns of whatever makes a summary's mean and interval misleading. */
#ifndef LEAP_REPORT_TAGS_ADVICE_H
#define LEAP_REPORT_TAGS_ADVICE_H

#include "report/tags/summary.h"

/*
 * Warns, for each tag on `rail`, of overlapping calipers that are summed, of a
 * warm-up that was not left out, of a trend or correlation, and of outliers. It
 * names any recorded condition that may explain one of the last three, and
 * looks at no further tag after five warnings.
 */
void leap_advise(const struct leap_report *report,
		 const struct leap_summary *summary, size_t rail,
		 struct leap_diag *diag);

#endif
