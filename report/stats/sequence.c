#include "report/stats/sequence.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/big_array.h"

/* The levels of the tests. Together they fire on 1.5 % of independent sets. */
#define NEIGHBOUR_P 0.01
#define TREND_P 0.005
/*
 * A slow wander under much noise hardly shows between neighbours, so a long
 * series is also examined as the means of about 2 sqrt(n) batches.
 */
#define MOST_BATCHES 256
#define FEWEST_BATCHED 60
/*
 * A short series understates its correlation r by (1 + 3 r) / n, and more so
 * when it also understates its variance. With this in place of the 3, a test of
 * two equal series of 30 errs in 5 to 7 % of trials.
 */
#define UNDERSTATEMENT 6
#define HIGHEST_CORRELATION 0.999
/* Short of a drift, no series counts as fewer independent values than this. */
#define FEWEST_EFFECTIVE 4
/* The variance of a fitted line at its end, over that at its middle. */
#define END_OF_LINE 4
/* Scatter below this share of the values is arithmetic, not the workload's. */
#define ROUNDING 1e-6

/* The series values[i] - factor * others[i]. `others` may be NULL. */
struct series {
	const double *values;
	const double *others;
	double factor;
	size_t n;
};

/* Sums over a series' distances from a line. */
struct scatter {
	double squares;
	double correlation; /* of each distance with the next */
	double slope; /* of the least-squares line through the distances */
};

/* What one series, of values or of batches, says of its mean. */
struct estimate {
	double neighbour_p;
	double trend_p;
	double squares;
	double variance; /* of the mean, if the series is correlated */
	double df;
	double drift;
};

static inline double value_at(const struct series *series, size_t i)
{
	return *LEAP_BIG_AT(series->values, i) -
	       (series->others ? series->factor * series->others[i] : 0);
}

static double mean_between(const struct series *series, size_t from, size_t to)
{
	double sum = 0;

	for (size_t i = from; i < to; i++)
		sum += value_at(series, i);
	return sum / (double)(to - from);
}

/* Returns the sum of squares of 1 to n about their mean. */
static double squares_of_places(double n)
{
	return n * (n * n - 1) / 12;
}

static struct scatter scatter_about(const struct series *series, double mean,
				    double slope)
{
	double n = (double)series->n;
	double squares = 0;
	double products = 0;
	double moment = 0;
	double last = 0;

	for (size_t i = 0; i < series->n; i++) {
		double place = (double)i - (n - 1) / 2;
		double distance = value_at(series, i) - mean - slope * place;

		squares += distance * distance;
		products += distance * last;
		moment += distance * place;
		last = distance;
	}
	return (struct scatter){ squares, squares > 0 ? products / squares : 0,
				 moment / squares_of_places(n) };
}

/*
 * Returns how many independent values a first-order autoregressive series with
 * this measured correlation is worth.
 */
static double effective_count(double correlation, double n)
{
	double r = fmin(fmax((n * correlation + 1) / (n - UNDERSTATEMENT), 0),
			HIGHEST_CORRELATION);
	double inflation = (1 + r) / (1 - r) -
			   2 * r * (1 - pow(r, n)) / (n * (1 - r) * (1 - r));

	return fmax(n / inflation, FEWEST_EFFECTIVE);
}

/* The variance is known a little better than the mean, as trials show. */
static double df_of(double effective, double n)
{
	return fmin(effective + 2, n - 1);
}

static struct estimate estimate(const struct series *series)
{
	double n = (double)series->n;
	double mean = mean_between(series, 0, series->n);
	struct scatter level = scatter_about(series, mean, 0);
	struct scatter line = scatter_about(series, mean, level.slope);
	double slope_t = fabs(level.slope) *
			 sqrt(squares_of_places(n) * (n - 2) / line.squares);
	double about_line = effective_count(line.correlation, n);
	double effective = effective_count(level.correlation, n);
	/* Correlated values slope by chance, so a drift must exceed that. */
	bool drifts = !(line.squares > 0) ||
		      2 * gsl_cdf_tdist_Q(slope_t * sqrt(about_line / n),
					  df_of(about_line, n - 1)) <
			      TREND_P;

	if (drifts)
		effective = about_line;
	return (struct estimate){
		.neighbour_p = gsl_cdf_ugaussian_Q((n * level.correlation + 1) *
						   sqrt(n - 1) / (n - 2)),
		.trend_p = line.squares > 0 ?
				   2 * gsl_cdf_tdist_Q(slope_t, n - 2) :
				   !(level.squares > 0),
		.squares = level.squares,
		.variance =
			(drifts ? END_OF_LINE * line.squares : level.squares) /
			(n * (effective - 1)),
		.df = df_of(effective, n),
		.drift = drifts ? fabs(level.slope) * (n - 1) / 2 : 0,
	};
}

static struct estimate estimate_batches(const struct series *series)
{
	size_t count = (size_t)fmin(2 * sqrt((double)series->n), MOST_BATCHES);
	double means[MOST_BATCHES];

	for (size_t i = 0; i < count; i++)
		means[i] = mean_between(series, i * series->n / count,
					(i + 1) * series->n / count);
	return estimate(&(struct series){ .values = means, .n = count });
}

/* Returns about half the width of the interval, to choose the wider of two. */
static double reach_of(const struct estimate *estimate)
{
	return estimate->drift + 2 * sqrt(estimate->variance);
}

static struct leap_sequence examine(const struct series *series)
{
	double n = (double)series->n;
	struct leap_sequence order = { .inflation = 1,
				       .df = n - 1,
				       .p_value = 1 };
	struct estimate found;
	double plain_variance;

	if (series->n < LEAP_FEWEST_IN_SEQUENCE)
		return order;
	found = estimate(series);
	if (!(sqrt(found.squares / n) > ROUNDING * fabs(series->values[0])))
		return order;
	plain_variance = found.squares / (n * (n - 1));
	order.p_value = found.neighbour_p;
	order.correlated = found.trend_p < TREND_P;
	if (series->n < FEWEST_BATCHED) {
		order.correlated |= found.neighbour_p < NEIGHBOUR_P;
	} else {
		struct estimate batched = estimate_batches(series);

		order.correlated |= fmin(found.neighbour_p,
					 batched.neighbour_p) < NEIGHBOUR_P / 2;
		if (reach_of(&batched) > reach_of(&found))
			found = batched;
	}
	if (order.correlated) {
		order.inflation = fmax(found.variance / plain_variance, 1);
		order.df = found.df;
		order.drift = found.drift;
	}
	return order;
}

struct leap_sequence leap_sequence_of(const double *values, size_t n)
{
	return examine(&(struct series){ .values = values, .n = n });
}

struct leap_sequence leap_sequence_of_pairs(const double *a, const double *b,
					    double ratio, size_t n)
{
	return examine(&(struct series){ b, a, ratio, n });
}
