/*
 * AVX2 versions of the inner loops over a block's samples. Call them only
 * through LEAP_WIDE(). Each processes as many whole vectors as it can from the
 * start, and returns the number of items that it did. The caller's plain loop
 * does the rest, and must give the same bits.
 */
#ifndef LEAP_CAPTURE_SIMD_H
#define LEAP_CAPTURE_SIMD_H

#include "base/cpu.h"
#include "capture/stream.h"

/* Makes a call of a function below if AVX2 is in use, and is otherwise 0. */
#ifdef LEAP_HAVE_AVX2
#define LEAP_WIDE(call) (leap_cpu_has_avx2() ? (call) : 0)
#else
#define LEAP_WIDE(call) (0 * sizeof(call))
#endif

#define LEAP_LANES 4

/*
 * A sum in progress. Cell i is added to lane i % LEAP_LANES in the plain loop
 * as in the vector loop, so both round alike.
 */
struct leap_lanes {
	double integral[LEAP_LANES];
	double min;
	double max;
};

/* What turns a value into (value - offset) * scale. */
struct leap_rescaling {
	double offset;
	double scale;
};

/*
 * Sets values[i] = slope * (codes[i] - origin) + zero, for a linear channel,
 * and rescales that.
 */
size_t leap_wide_decode(enum leap_code code, const void *codes, size_t count,
			const struct leap_channel *channel,
			struct leap_rescaling by, double *values);

/*
 * Skips codes from `least` to `most`. It stops at a code outside that range or
 * a NaN, or less than one vector before it.
 */
size_t leap_wide_within(enum leap_code code, const void *codes, size_t count,
			double least, double most);

/* Sets times_s[i] = (first + i) / rate_hz. */
size_t leap_wide_times(double first, double rate_hz, size_t count,
		       double *times_s);

/* Sets values[i] = (values[i] - offset) * scale. */
size_t leap_wide_scale(double *values, size_t count, double offset,
		       double scale);

/* Adds values[i] * scale * by[i] to sums[i]. A NULL `by` stands for ones. */
size_t leap_wide_add(double *sums, const double *values, const double *by,
		     size_t count, double scale);

/*
 * Integrates `count` cells, each from time_s[i] to time_s[i + 1], and updates
 * the extremes with values[i]. A value is constant over its cell if `held`, and
 * otherwise runs straight to values[i + 1].
 */
size_t leap_wide_sum(const double *time_s, const double *values, size_t count,
		     bool held, struct leap_lanes *lanes);

/*
 * For each i below `count`, adds the smallest of the three steps from values[i]
 * to values[i + 3] to `lanes`.
 */
size_t leap_wide_least_steps(const double *values, size_t count, double *lanes);

/*
 * For each i below `count`, adds the size of the step after values[i] to the
 * lanes of `sharp` if it exceeds `least`, and else its square to `scatter`.
 */
size_t leap_wide_steps(const double *values, size_t count, double least,
		       double *sharp, double *scatter);

#endif
