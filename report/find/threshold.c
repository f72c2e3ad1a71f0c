/*
 * A sleeping device and its radio are thousands of times apart, so the levels
 * come from a histogram of time whose bins are a fixed share of their values.
 */
#include "report/find/threshold.h"

#include <float.h>
#include <stdlib.h>

#include "base/minmax.h"

/* A bin is the upper half of a float, and so under 1 % wide. */
#define BINS 65536
#define SIGN (BINS / 2)
/* The floor lasts at least this share of the time. */
#define LEAST_FLOOR_SHARE 0.03
#define WIDEST_RATIO 1e4
/* Bursts stand this far above the floor, in deviations and as a share of it. */
#define LEAST_DEVIATIONS 8
#define LEAST_RISE_SHARE 0.05
#define NOISE_DEVIATIONS 5
#define VALLEY_SHARE 0.4
/* An inrush at power-on must not lift the threshold above the other bursts. */
#define MOST_MARGINS 50

struct leap_piece_values leap_piece_values(const struct leap_curve *curve,
					   const struct leap_piece *piece)
{
	struct leap_piece_values values = {
		piece->bridge ? NULL : leap_curve_trace(curve, piece),
		piece->from, piece->to, .scale = 1
	};
	const struct leap_trace *trace = values.trace;
	double own_s;

	if (!trace || !trace->count)
		return (struct leap_piece_values){ NULL };
	values.to = values.to ? values.to : trace->count;
	own_s = trace->time_s[values.to - !trace->held] -
		trace->time_s[values.from];
	if (own_s > 0)
		values.scale = (piece->end_s - piece->begin_s) / own_s;
	values.offset_s =
		piece->begin_s - values.scale * trace->time_s[values.from];
	return values;
}

/* The bins are in the order of their values. */
static size_t bin_of(double value)
{
	float single = (float)leap_min(leap_max(value, -FLT_MAX), FLT_MAX);
	uint32_t bits;

	memcpy(&bits, &single, sizeof(bits));
	bits >>= 16;
	return bits & SIGN ? BINS - 1 - bits : bits + SIGN;
}

static double value_of(size_t bin)
{
	uint32_t bits = (uint32_t)(bin < SIGN ? BINS - 1 - bin : bin - SIGN)
				<< 16 |
			SIGN;
	float single;

	memcpy(&single, &bits, sizeof(single));
	return single;
}

static void add_piece(double *times_s, struct leap_piece_values values)
{
	const struct leap_trace *trace = values.trace;

	for (size_t i = values.from; trace && i + !trace->held < values.to; i++)
		times_s[bin_of(trace->values[i])] +=
			trace->time_s[i + 1] - trace->time_s[i];
}

/* Returns the value below which `share` of the weights up to bin `end` lie. */
static double quantile(const double *weights, size_t end, double share)
{
	double left = 0;
	size_t last = 0;

	for (size_t i = 0; i < end; i++)
		left += share * weights[i];
	for (size_t i = 0; i < end && left > 0; i++) {
		last = weights[i] > 0 ? i : last;
		left -= weights[i];
	}
	return left > 0 || weights[last] > 0 ? value_of(last) : NAN;
}

/* Returns the level of the bursts: the median of what is drawn above `low`. */
static double burst_level(const double *times_s, double low, double *weights)
{
	for (size_t i = 0; i < BINS; i++)
		weights[i] = times_s[i] > 0 && value_of(i) > low ?
				     times_s[i] * pow(value_of(i) - low, 1.5) :
				     0;
	return quantile(weights, BINS, 0.5);
}

/* Returns the margin around a floor that is not yet a burst, without noise. */
static double quiet_margin(double floor, double rise)
{
	return leap_min(fabs(floor), rise / 4);
}

/* A wave or a ramp spends about as long just above its low end as at it. */
static bool has_valley(const double *times_s,
		       const struct leap_threshold *levels)
{
	size_t edge = bin_of(levels->floor + 3 * levels->noise);
	double sums_s[2] = { 0 };

	for (size_t i = 0; i < bin_of(levels->threshold); i++)
		sums_s[i > edge] += times_s[i];
	return sums_s[1] < VALLEY_SHARE * sums_s[0];
}

static int settle(const double *times_s, double *scratch,
		  struct leap_threshold *levels)
{
	double low = quantile(times_s, BINS, LEAST_FLOOR_SHARE);
	double rise = burst_level(times_s, low, scratch) - low;
	double margin = leap_max(quiet_margin(low, rise), rise / WIDEST_RATIO);
	size_t split = rise > 0 ? bin_of(low + sqrt(margin * rise)) + 1 : BINS;

	/* A floor near 0 can put the first split within its own noise. */
	for (int round = 0; round < 8; round++) {
		levels->floor = quantile(times_s, split, 0.5);
		levels->noise = levels->floor - quantile(times_s, split, 0.16);
		if (bin_of(levels->floor + 3 * levels->noise) >= split)
			split = bin_of(levels->floor + 3 * levels->noise) + 1;
	}
	rise = burst_level(times_s, levels->floor, scratch) - levels->floor;
	if (!(rise > LEAST_DEVIATIONS * levels->noise &&
	      rise > LEAST_RISE_SHARE * fabs(levels->floor)))
		return -ENODATA;
	margin = leap_max(NOISE_DEVIATIONS * levels->noise,
			  leap_max(quiet_margin(levels->floor, rise),
				   rise / WIDEST_RATIO / WIDEST_RATIO));
	rise = leap_min(sqrt(margin * rise), MOST_MARGINS * margin);
	levels->threshold = levels->floor + rise;
	levels->release = levels->floor + sqrt(margin * rise);
	return levels->threshold - levels->floor >= MOST_MARGINS * margin / 2 ||
			       has_valley(times_s, levels) ?
		       0 :
		       -ENODATA;
}

int leap_threshold_find(const struct leap_curve *curve,
			struct leap_stretch span, struct leap_threshold *levels)
{
	double *times_s = calloc(2 * (size_t)BINS, sizeof(*times_s));
	int ret;

	if (!times_s)
		return -ENOMEM;
	for (size_t i = leap_curve_piece_at(curve, span.begin_s);
	     i < curve->piece_count; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);

		if (!(piece.begin_s < span.end_s))
			break;
		if (piece.end_s > span.begin_s)
			add_piece(times_s, leap_piece_values(curve, &piece));
	}
	ret = settle(times_s, times_s + BINS, levels);
	free(times_s);
	return ret;
}
