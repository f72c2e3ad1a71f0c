/* Warns where something besides A and B themselves may set them apart. */
#ifndef LEAP_REPORT_COMPARE_CONFOUNDERS_H
#define LEAP_REPORT_COMPARE_CONFOUNDERS_H

#include "report/compare/compare.h"

/*
 * Looks at the conditions behind each verdict of a decided comparison. It warns
 * once of each cause, at the first verdict that the cause may explain.
 */
void leap_warn_of_confounders(const struct leap_comparison *comparison,
			      struct leap_diag *diag);

#endif
