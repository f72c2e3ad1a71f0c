/* Finds what else, besides the workload, differs between two runs. */
#ifndef LEAP_REPORT_COMPARE_COMPARE_SETUP_H
#define LEAP_REPORT_COMPARE_COMPARE_SETUP_H

#include "report/tags/summary.h"

/*
 * Warns of each difference between two runs' machines and boards. It skips
 * values that vary from minute to minute, such as temperatures. Returns 0 or
 * -ENOMEM.
 */
int leap_setup_differences(struct leap_results a, struct leap_results b,
			   struct leap_diag *diag);

/*
 * Does that for `a` and `b`, which describe a `subject`, such as "machine", in
 * the two runs that have these `names`.
 */
void leap_warn_of_differences(const char *subject, const cJSON *a,
			      const cJSON *b, const char *const names[2],
			      struct leap_diag *diag);

/* Works like leap_setup_differences(), and also says if it takes them to share
 * a sensor. */
int leap_compare_setups(struct leap_results a, struct leap_results b,
			struct leap_diag *diag);

#endif
