#include "report/stats/stats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "report/stats/moments.h"

#define Z95 1.959963984540054
#define MOST_RUNS 1e9
/* A bias of this many standard errors costs an interval 0.1 % of coverage. */
#define NEGLIGIBLE_BIAS 0.1
#define HALVINGS 40
/*
 * Ten values seldom prove a correlation, and thirty mostly do. So --runs auto
 * goes on to thirty while there is as much as this hint of one.
 */
#define HINT_P 0.3
#define RUNS_TO_SEE_ORDER 30
/* An interval this far within its aim meets it despite a hidden correlation. */
#define AMPLE_MARGIN 10

double leap_t95(double df)
{
	gsl_set_error_handler_off();
	return df > 0 ? gsl_cdf_tdist_Pinv(0.975, df) : NAN;
}

double leap_bounded_p(double distance, double standard_error, double df,
		      double bound)
{
	double t = fabs(distance) / standard_error;
	double bias = bound / standard_error;

	if (isnan(t + bias + df))
		return NAN;
	if (bias < NEGLIGIBLE_BIAS)
		return 2 * gsl_cdf_tdist_Q(t, df);
	return gsl_cdf_tdist_Q(t - bias, df) + gsl_cdf_tdist_Q(t + bias, df);
}

double leap_bounded_half(double standard_error, double df, double bound)
{
	double low = leap_t95(df) * standard_error;
	double high = low + bound;

	if (!(standard_error > 0))
		return bound;
	if (bound < NEGLIGIBLE_BIAS * standard_error)
		return low;
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;

		if (leap_bounded_p(middle, standard_error, df, bound) <
		    LEAP_SIGNIFICANCE)
			high = middle;
		else
			low = middle;
	}
	return high;
}

struct leap_stats leap_stats_of(const double *values, size_t n)
{
	struct leap_stats stats = {
		.n = n,
		.mean = NAN,
		.sd = NAN,
		.ci_half = NAN,
		.order = { .inflation = 1, .df = (double)n - 1, .p_value = 1 },
	};

	if (n > 0)
		stats.mean = leap_mean_of(values, n);
	if (n > 1) {
		stats.sd = leap_sd_about(values, n, stats.mean);
		stats.ci_half =
			leap_t95((double)n - 1) * stats.sd / sqrt((double)n);
	}
	return stats;
}

double leap_standard_error(const struct leap_stats *stats)
{
	return stats->sd * sqrt(stats->order.inflation / (double)stats->n);
}

struct leap_stats leap_stats_within(const double *values, size_t n, double df)
{
	struct leap_stats stats = leap_stats_of(values, n);

	stats.order = leap_sequence_of(values, n);
	if (n < 2 || (!stats.order.correlated && df >= stats.order.df))
		return stats;
	stats.order.df = fmin(stats.order.df, df);
	if (!(df > 0))
		stats.sd = stats.ci_half = NAN;
	else if (!isnan(stats.sd))
		stats.ci_half =
			leap_bounded_half(leap_standard_error(&stats),
					  stats.order.df, stats.order.drift);
	return stats;
}

struct leap_stats leap_stats_of_series(const double *values, size_t n)
{
	return leap_stats_within(values, n, (double)n - 1);
}

double leap_runs_needed(double sd, double half_width)
{
	/* The normal distribution's answer is a few too low, never too high. */
	double n = sd == 0 ? 2 : fmax(2, ceil(pow(Z95 * sd / half_width, 2)));

	if (!(sd >= 0 && half_width >= 0 && n < MOST_RUNS))
		return NAN;
	while (leap_t95(n - 1) * sd / sqrt(n) > half_width)
		n++;
	return n;
}

double leap_runs_like(const struct leap_stats *stats, double half_width)
{
	const struct leap_sequence *order = &stats->order;
	double n = (double)stats->n;
	double runs;

	if (!order->correlated)
		return leap_runs_needed(stats->sd, half_width);
	runs = leap_runs_needed(stats->sd * sqrt(order->inflation),
				half_width - order->drift);
	/* That overlooks how few degrees of freedom correlated values have. */
	if (stats->ci_half > half_width)
		return runs <= n ? n + 1 : runs;
	return fmin(runs, n);
}

size_t leap_auto_runs(const struct leap_stats *stats, double precision)
{
	double half_width = precision * fabs(stats->mean);
	double n = (double)stats->n;

	if (stats->n < LEAP_FEWEST_AUTO_RUNS)
		return LEAP_FEWEST_AUTO_RUNS;
	if (stats->ci_half * AMPLE_MARGIN <= half_width)
		return stats->n;
	if (stats->n < RUNS_TO_SEE_ORDER && stats->order.p_value < HINT_P)
		return (size_t)fmin(2 * n, RUNS_TO_SEE_ORDER);
	/* Correlated values must be worth as many as independent ones. */
	if (n < LEAP_FEWEST_AUTO_RUNS * stats->order.inflation)
		return 2 * stats->n;
	if (stats->ci_half <= half_width)
		return stats->n;
	/*
	 * Checking after every iteration would stop at the first deviation that
	 * is low by chance. More than doubling would give one outlier too much
	 * weight.
	 */
	return (size_t)fmax(n + 1,
			    fmin(leap_runs_like(stats, half_width), 2 * n));
}
