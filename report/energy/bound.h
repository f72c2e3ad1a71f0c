/* The parts of a caliper's error bound that follow from the curve's shape. */
#ifndef LEAP_REPORT_ENERGY_BOUND_H
#define LEAP_REPORT_ENERGY_BOUND_H

#include "report/energy/curve.h"

struct leap_bound {
	double whole_j;
	double scatter_j; /* the part that is for noise and other small steps */
};

/*
 * Returns the bound for the caliper's placement, for sampling and for the
 * sensor's response; docs/accuracy.md lists the parts. The two `ends_s` lie
 * within the curve, and are known to within `errs_s`. The caliper may be
 * longer than they say by `stretch_s`. `inside` is what leap_curve_measure()
 * finds between them.
 */
struct leap_bound leap_bound_of(const struct leap_curve *curve,
				const double ends_s[2], const double errs_s[2],
				double stretch_s,
				const struct leap_extent *inside);

/*
 * Returns what a stretch of `span_s`, which leap_curve_measure() has summed up
 * in `inside`, adds to the bound of a long caliper that includes it.
 */
struct leap_bound leap_bound_of_inside(const struct leap_curve *curve,
				       const struct leap_extent *inside,
				       double span_s);

/*
 * Returns what an end at `at_s` adds to the bound of a long caliper, apart from
 * its placement and from any shift of the whole curve.
 */
double leap_bound_of_end(const struct leap_curve *curve, double at_s);

#endif
