#include "report/stats/trend.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/big_array.h"
#include "report/stats/moments.h"

/* The textbook's limit is 3.5, which ten ordinary iterations often exceed. */
#define OUTLIER_MADS 7
#define MAD_TO_SD 1.4826

static double p_of(double effect, double error, double df)
{
	if (error <= 0)
		return effect == 0 ? 1 : 0;
	return 2 * gsl_cdf_tdist_Q(fabs(effect) / error, df);
}

struct leap_trend leap_trend_of(const double *values, size_t n)
{
	double count = (double)n;
	double mean = leap_mean_of(values, n);
	double sxx = count * (count * count - 1) / 12;
	double sxy = 0;
	double residual;

	for (size_t i = 0; i < n; i++)
		sxy += ((double)i - (count - 1) / 2) *
		       (*LEAP_BIG_AT(values, i) - mean);
	residual =
		fmax(0, leap_squares_about(values, n, mean) - sxy * sxy / sxx);
	return (struct leap_trend){
		sxy / sxx * (count - 1),
		p_of(sxy / sxx, sqrt(residual / (count - 2) / sxx), count - 2),
		residual
	};
}

struct leap_shift leap_shift_of(const double *values, size_t n)
{
	double count = (double)n;
	double mean = leap_mean_of(values, n);
	struct leap_shift best = { .at = 1, .before = mean, .after = mean };
	double explained = 0;
	double sum = 0;

	for (size_t at = 1; at < n; at++) {
		double left = (double)at;
		double gain;

		sum += values[at - 1] - mean;
		gain = sum * sum * count / (left * (count - left));
		if (gain <= explained)
			continue;
		explained = gain;
		best = (struct leap_shift){ .at = at,
					    .before = mean + sum / left,
					    .after = mean -
						     sum / (count - left) };
	}
	best.residual =
		fmax(0, leap_squares_about(values, n, mean) - explained);
	best.p_value =
		fmin(1, (count - 1) * p_of(sqrt(explained),
					   sqrt(best.residual / (count - 2)),
					   count - 2));
	return best;
}

size_t leap_mser(const double *values, size_t n)
{
	double least = INFINITY;
	double mean = 0;
	double squares = 0;
	size_t best = 0;

	for (size_t drop = n; drop--;) {
		double kept = (double)(n - drop);
		double step = *LEAP_BIG_AT(values, drop) - mean;

		mean += step / kept;
		squares += step * (values[drop] - mean);
		if (drop <= n / 2 && squares / (kept * kept) <= least) {
			least = squares / (kept * kept);
			best = drop;
		}
	}
	return best;
}

size_t leap_outliers(const double *values, size_t n, double least_distance,
		     double *scratch)
{
	double median = leap_median_of(values, n);
	size_t count = 0;
	double limit;

	for (size_t i = 0; i < n; i++)
		scratch[i] = fabs(*LEAP_BIG_AT(values, i) - median);
	limit = fmax(least_distance,
		     OUTLIER_MADS * MAD_TO_SD * leap_median_of(scratch, n));
	for (size_t i = 0; i < n; i++)
		count += *LEAP_BIG_AT(scratch, i) > limit;
	return count;
}
