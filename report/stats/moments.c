#include "report/stats/moments.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "base/big_array.h"

#define SIGN_BIT ((uint64_t)1 << 63)
#define DIGIT_BITS 8
/* This many candidates for the median are few enough to select among. */
#define FEW 2048

/* Sums in long double keep the last digit over millions of values. */
double leap_mean_of(const double *values, size_t n)
{
	long double mean = 0;

	for (size_t i = 0; i < n; i++)
		mean += (*LEAP_BIG_AT(values, i) - mean) / (long double)(i + 1);
	return (double)mean;
}

double leap_squares_about(const double *values, size_t n, double mean)
{
	long double squares = 0;

	for (size_t i = 0; i < n; i++) {
		long double distance = *LEAP_BIG_AT(values, i) - mean;

		squares += distance * distance;
	}
	return (double)squares;
}

double leap_sd_about(const double *values, size_t n, double mean)
{
	long double variance = 0;

	for (size_t i = 0; i < n; i++) {
		long double distance = *LEAP_BIG_AT(values, i) - mean;

		variance +=
			(distance * distance - variance) / (long double)(i + 1);
	}
	return sqrt((double)variance * ((double)n / (double)(n - 1)));
}

/* Returns an integer that sorts as the value does. */
static uint64_t key_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

/* The values whose keys have `prefix` under `mask`, and the rank of one. */
struct candidates {
	uint64_t prefix;
	uint64_t mask;
	size_t count;
	size_t rank; /* from 0 */
};

/* Keeps those candidates whose next digit is that of the wanted one. */
static void narrow(const double *values, size_t n, int shift,
		   struct candidates *left)
{
	size_t counts[1 << DIGIT_BITS] = { 0 };
	uint64_t digit = 0;

	for (size_t i = 0; i < n; i++) {
		uint64_t key = key_of(*LEAP_BIG_AT(values, i));

		counts[(key >> shift) % LEAP_COUNT(counts)] +=
			(key & left->mask) == left->prefix;
	}
	while (left->rank >= counts[digit])
		left->rank -= counts[digit++];
	left->count = counts[digit];
	left->prefix |= digit << shift;
	left->mask |= (LEAP_COUNT(counts) - 1) << shift;
}

/* Returns the value of that rank, by radix selection. None may be NAN. */
static double select_rank(const double *values, size_t n, size_t rank)
{
	struct candidates left = { .count = n, .rank = rank };
	double few[FEW];
	size_t count = 0;

	for (int shift = 64; shift && left.count > FEW;) {
		shift -= DIGIT_BITS;
		narrow(values, n, shift, &left);
	}
	for (size_t i = 0; i < n && count < FEW; i++)
		if ((key_of(*LEAP_BIG_AT(values, i)) & left.mask) ==
		    left.prefix)
			few[count++] = values[i];
	/* If more are left than that, they are all equal. */
	return gsl_stats_select(few, 1, count,
				left.count > FEW ? 0 : left.rank);
}

double leap_median_of(const double *values, size_t n)
{
	double lower = -INFINITY;
	size_t below = 0;
	double upper;

	for (size_t i = 0; i < n; i++)
		if (isnan(*LEAP_BIG_AT(values, i)))
			return NAN;
	if (!n)
		return NAN;
	upper = select_rank(values, n, n / 2);
	if (n % 2)
		return upper;
	for (size_t i = 0; i < n; i++) {
		double value = *LEAP_BIG_AT(values, i);
		double candidate = value < upper ? value : -INFINITY;

		below += value < upper;
		lower = candidate > lower ? candidate : lower;
	}
	return below < n / 2 ? upper : (lower + upper) / 2;
}
