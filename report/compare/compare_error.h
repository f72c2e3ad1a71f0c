/* Finds how much of two means' error bounds is left in their ratio. */
#ifndef LEAP_REPORT_COMPARE_COMPARE_ERROR_H
#define LEAP_REPORT_COMPARE_COMPARE_ERROR_H

#include "report/tags/summary.h"

/* A or B in a ratio. The errors are means over the values that are compared. */
struct leap_ratio_side {
	const struct leap_results *run;
	const struct leap_summary_row *row;
	double err_j; /* the bound, less its part for noise */
	double gain_err_j; /* the part of it that is the sensors' tolerance */
};

/* The bounds on each mean that do not cancel, in the unit of the formula. */
struct leap_ratio_error {
	double a;
	double b;
	/* They include a tolerance, as the runs may have different sensors. */
	bool own_gains;
};

/*
 * Returns the bounds for two rows of the same rail. A sensor's tolerance
 * cancels if both sides share the sensor. It cancels only as far as the rails
 * of a total, and the ranges of an instrument, keep their shares.
 */
struct leap_ratio_error leap_ratio_error(const struct leap_ratio_side *a,
					 const struct leap_ratio_side *b,
					 struct leap_formula of);

/* Values that have been through leap_values_end(), and where they are from. */
struct leap_sourced {
	const struct leap_results *run;
	const struct leap_summary_row *row;
	const struct leap_values *values;
};

/* Returns the bounds for two sides' values. They are 0 unless of joules. */
struct leap_ratio_error leap_sourced_error(struct leap_sourced a,
					   struct leap_sourced b);

/* Returns the plain test of two sides' values. */
struct leap_difference leap_sourced_test(struct leap_sourced a,
					 struct leap_sourced b, bool paired);

/*
 * Widens that test to allow for the errors and the idle baselines. Returns
 * `own_gains`.
 */
bool leap_sourced_allow(struct leap_difference *difference,
			struct leap_sourced a, struct leap_sourced b);

/*
 * Returns whether, as far as two runs tell, one sensor measured this rail of
 * `a`'s board in both. It may be the same run twice.
 */
bool leap_share_sensor(const struct leap_results *a,
		       const struct leap_results *b, size_t rail);

#endif
