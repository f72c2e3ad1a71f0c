#include "report/stats/weighted.h"

#include <math.h>

#include "base/big_array.h"

#define ALIKE_FACTOR 2

/*
 * Sums over the weights. The heaviest is kept apart, since subtracting it again
 * would leave nothing of a batch that is a billionth of its size.
 */
struct shares {
	size_t heaviest;
	double all;
	double rest;
	double all_squares;
	double rest_squares;
};

static struct shares shares_of(const double *weights, size_t n)
{
	struct shares shares = { 0 };

	for (size_t i = 1; i < n; i++)
		if (*LEAP_BIG_AT(weights, i) > weights[shares.heaviest])
			shares.heaviest = i;
	for (size_t i = 0; i < n; i++) {
		double square = *LEAP_BIG_AT(weights, i) * weights[i];

		shares.all += weights[i];
		shares.all_squares += square;
		shares.rest += i == shares.heaviest ? 0 : weights[i];
		shares.rest_squares += i == shares.heaviest ? 0 : square;
	}
	return shares;
}

/* Returns the share of the whole weight that the other values have. */
static double others_of(const struct shares *shares, const double *weights,
			size_t i)
{
	return (i == shares->heaviest ? shares->rest :
					shares->all - weights[i]) /
	       shares->all;
}

/*
 * A heavy value pulls the ratio towards itself, so its residual understates its
 * noise. Returns the factor that restores the residual's variance, if every
 * value is equally noisy in proportion to its weight.
 */
static double restoring(const struct shares *shares, const double *weights,
			size_t i)
{
	double squares = i == shares->heaviest ?
				 shares->rest_squares :
				 shares->all_squares - weights[i] * weights[i];

	return 1 / (pow(others_of(shares, weights, i), 2) +
		    squares / (shares->all * shares->all));
}

/*
 * Satterthwaite's degrees of freedom for the sum of the restored residuals'
 * squares, if each amount's variance is in proportion to its weight.
 */
static double df_of(const struct shares *shares, const double *weights,
		    size_t n)
{
	double trace = 0;
	double squares = 0;
	double earlier = 0;

	for (size_t i = 0; i < n; i++) {
		double share = *LEAP_BIG_AT(weights, i) / shares->all;
		double part = restoring(shares, weights, i) * share;
		double own = part * others_of(shares, weights, i);

		trace += own;
		squares += own * own + 2 * part * share * earlier;
		earlier += part * share;
	}
	return trace * trace / squares;
}

bool leap_weights_alike(const double *weights, size_t n)
{
	double least = INFINITY;
	double most = 0;

	for (size_t i = 0; i < n; i++) {
		least = fmin(least, *LEAP_BIG_AT(weights, i));
		most = fmax(most, weights[i]);
	}
	return most > 0 && most <= ALIKE_FACTOR * least;
}

double leap_weigh(double *amounts, const double *weights, size_t n)
{
	const struct shares shares = shares_of(weights, n);
	double count = (double)n;
	double ratio = 0;
	double mean = 0;

	for (size_t i = 0; i < n; i++)
		ratio += *LEAP_BIG_AT(amounts, i);
	ratio = shares.all > 0 ? ratio / shares.all : NAN;
	if (!(shares.rest > 0) || isnan(ratio)) {
		for (size_t i = 0; i < n; i++)
			*LEAP_BIG_AT(amounts, i) = ratio;
		return 0;
	}
	if (leap_weights_alike(weights, n)) {
		for (size_t i = 0; i < n; i++)
			amounts[i] = ratio + (*LEAP_BIG_AT(amounts, i) -
					      ratio * weights[i]) *
						     count / shares.all;
		return count - 1;
	}
	for (size_t i = 0; i < n; i++) {
		amounts[i] = (*LEAP_BIG_AT(amounts, i) - ratio * weights[i]) /
			     shares.all * sqrt(restoring(&shares, weights, i));
		mean += amounts[i] / count;
	}
	for (size_t i = 0; i < n; i++)
		amounts[i] = ratio + (*LEAP_BIG_AT(amounts, i) - mean) *
					     sqrt(count * (count - 1));
	return df_of(&shares, weights, n);
}
