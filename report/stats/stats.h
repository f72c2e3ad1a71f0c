/* The mean and its interval. A figure that cannot be computed is NAN. */
#ifndef LEAP_REPORT_STATS_STATS_H
#define LEAP_REPORT_STATS_STATS_H

#include "report/stats/sequence.h"

/* The default half-width to aim for in an interval, as a share of the mean. */
#define LEAP_USUAL_PRECISION 0.02
#define LEAP_FEWEST_AUTO_RUNS 10
#define LEAP_SIGNIFICANCE 0.05

/* A summary of `n` values. */
struct leap_stats {
	size_t n;
	double mean;
	double sd; /* the sample standard deviation */
	double ci_half; /* half the width of the mean's 95 % interval */
	struct leap_sequence order; /* what that interval allows for */
};

/*
 * Returns the summary of independent values, with the t interval. The mean
 * needs one value, and the rest needs two.
 */
struct leap_stats leap_stats_of(const double *values, size_t n);

/*
 * Does the same for values in order of time, and widens the interval if they
 * are correlated or drift.
 */
struct leap_stats leap_stats_of_series(const double *values, size_t n);

/*
 * Does the same for values that have at most `df` degrees of freedom, as those
 * of leap_weigh() do. With none, there is no interval.
 */
struct leap_stats leap_stats_within(const double *values, size_t n, double df);

/* Returns the standard error of the mean, which allows for any correlation. */
double leap_standard_error(const struct leap_stats *stats);

/* Returns the value of Student's t that leaves 2.5 % in each tail. */
double leap_t95(double df);

/*
 * Returns the two-sided p-value of a `distance` from the truth, which noise of
 * this standard error explains together with an unknown bias of at most
 * `bound`. With a negligible bound, that is the t test's.
 */
double leap_bounded_p(double distance, double standard_error, double df,
		      double bound);

/*
 * Returns the distance at which leap_bounded_p() falls to 0.05: half the width
 * of an interval that holds the truth in 95 % of cases whatever the bias is.
 * It is `bound` itself if the standard error is 0 or unknown.
 */
double leap_bounded_half(double standard_error, double df, double bound);

/*
 * Returns how many independent values it takes, at this standard deviation, to
 * bring the 95 % interval within `half_width` of the mean. That is at least 2,
 * or NAN if it would take a billion or more.
 */
double leap_runs_needed(double sd, double half_width);

/*
 * Does the same for more values like those of `stats`, which may be correlated.
 * It is NAN too if their drift alone exceeds `half_width`.
 */
double leap_runs_like(const struct leap_stats *stats, double half_width);

/*
 * Applies the rule of --runs auto, and returns how many iterations to complete
 * before checking again. It returns `stats->n` itself once there are
 * LEAP_FEWEST_AUTO_RUNS, the interval is within `precision`, a share of the
 * mean, and any hint of correlation has been followed up.
 */
size_t leap_auto_runs(const struct leap_stats *stats, double precision);

#endif
