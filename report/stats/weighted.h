/*
 * A ratio of two sums, such as all the joules over all the work, as a mean that
 * the other statistics can take. docs/compare.md has the method, also in R.
 */
#ifndef LEAP_REPORT_STATS_WEIGHTED_H
#define LEAP_REPORT_STATS_WEIGHTED_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether the weights are above 0, and none is over twice another. */
bool leap_weights_alike(const double *weights, size_t n);

/*
 * Replaces the `n` amounts by values whose mean is the amounts' sum over the
 * weights' sum, and whose mean has that ratio's standard error. With equal
 * weights, each value is its amount over its weight. No weight may be negative.
 * The values are NAN unless the weights add up to more than 0.
 *
 * Returns the degrees of freedom of that standard error: n - 1 for weights
 * that are alike, and as few as 1 if one of them outweighs the rest. It is 0 if
 * fewer than two weights are above 0.
 */
double leap_weigh(double *amounts, const double *weights, size_t n);

#endif
