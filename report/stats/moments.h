/*
 * The mean, the scatter and the median of values that may be a big array. GSL's
 * functions would make all of it resident, and its median reorders the values.
 */
#ifndef LEAP_REPORT_STATS_MOMENTS_H
#define LEAP_REPORT_STATS_MOMENTS_H

#include <stddef.h>

/* Returns the mean of one value or more. */
double leap_mean_of(const double *values, size_t n);

/* Returns the sum of the squares of the values' distances from `mean`. */
double leap_squares_about(const double *values, size_t n, double mean);

/* Returns the sample standard deviation of two values or more. */
double leap_sd_about(const double *values, size_t n, double mean);

/* Returns the median, or NAN if there are no values or one of them is NAN. */
double leap_median_of(const double *values, size_t n);

#endif
