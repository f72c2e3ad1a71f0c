/* Prints a comparison in a few lines, with rounded figures. */
#ifndef LEAP_REPORT_COMPARE_COMPARE_BRIEF_H
#define LEAP_REPORT_COMPARE_COMPARE_BRIEF_H

#include <stdio.h>

#include "report/compare/compare.h"

/*
 * Prints the results on one rail, which is the total if there is one: a
 * sentence for a single test, and a table for several. It adds a line for each
 * other rail of `all` that has another verdict. `all` compares the same results
 * on every rail, and may be `comparison` itself. Returns 0 or -ENOMEM.
 */
int leap_comparison_brief(FILE *out, const struct leap_comparison *comparison,
			  const struct leap_comparison *all,
			  struct leap_diag *diag);

#endif
