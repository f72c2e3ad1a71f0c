/*
 * Compares a run with several baseline runs. What those differ by among
 * themselves, as from day to day, counts as noise. docs/budgets.md has the
 * method.
 */
#ifndef LEAP_REPORT_CHECK_BETWEEN_RUNS_H
#define LEAP_REPORT_CHECK_BETWEEN_RUNS_H

#include "report/compare/compare_error.h"

/*
 * Returns the ratio of `b` to the mean of `count` baselines, which are two or
 * more, with its interval. It has no p-value. It sets `*own_gains` if the
 * tolerances of some baseline do not cancel.
 */
struct leap_difference leap_between_runs(const struct leap_sourced *baselines,
					 size_t count, struct leap_sourced b,
					 bool *own_gains);

#endif
