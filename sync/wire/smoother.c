/*
 * The allowed set holds maps that swerve as hard as the leeway permits, which
 * real clocks do not. Its centroid is therefore a poor estimate where ties are
 * on one side only. This file weighs each map by how likely a habit makes it
 * (habit.h), and takes the mean.
 *
 * The method is expectation propagation. Each end of a tie is a limit on the
 * map. It is replaced by a stand-in: the Gaussian measurement that would move
 * the mean and the variance of the map as the limit does, given all the other
 * stand-ins. Least squares solve for the map, and a few rounds settle both.
 *
 * Between ties, any habit gives much the same map. At a segment's ends it
 * matters, so there many are tried, and each counts by how well it explains the
 * stand-ins.
 *
 * The bound does not rest on any of this. The constants are design choices,
 * which tests/tools/sync_accuracy.c checks on simulated captures.
 */
#include "sync/wire/smoother.h"

#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "sync/wire/habit.h"
#include "sync/wire/trail.h"

#define ROUNDS 4
#define STEP 0.8 /* of each revision, since the stand-ins all move at once */
/*
 * Each section's centre counts as a measurement too, with this weight over its
 * width squared. At first that is the weight of a uniform distribution. It then
 * fades, but keeps the equations solvable.
 */
#define FIRST_ANCHOR 12.0
#define LAST_ANCHOR 0.01
/*
 * A habit is never stiffer than this share of the narrowest section each second
 * squared. The map is then as good as straight, and rounding does no harm.
 */
#define LEAST_BEND_PER_S2 1e-4
#define SHORTEST_PERIOD_S 8.0
#define LONGEST_PERIOD_S 700.0
/* No habit is quite true, so the evidence counts for less than it claims. */
#define TRUST 0.7

/* The habits to try, as multiples of omega and of the least curvature. */
static const double dampings[] = { 0.04, 0.24, 1.44, 8.64 };
static const double curvatures[] = { 1.2, 2.4, 4.8 };

/* One end of a tie. The map at that time lies below it if `side` is 1. */
struct limit {
	size_t knot; /* the one before it */
	double share; /* of the way to the next */
	double side;
	double offset_s;
	double blur_s2; /* the variance of where it lies */
	/* Its stand-in, as 1 / variance and mean / variance. */
	double precision;
	double pull;
};

struct smoother {
	const struct leap_lattice *lattice;
	struct leap_section *sections;
	size_t count; /* of the knots */
	double slope; /* of the line that all offsets here are relative to */
	double curvature_per_s; /* the least that the ties need */
	LEAP_ARRAY(struct limit) limits;
	struct leap_band_row
		*fixed; /* the equations that several solutions share */
	struct leap_band_row *rows;
	double *means_s;
};

static double line_s(const struct smoother *s, double stream_s)
{
	return s->slope * (stream_s - s->lattice->knots_s[0]);
}

static double width_s(const struct leap_section *section)
{
	return section->range.high_s - section->range.low_s;
}

/* Fits the line to the sections' centres, by weighted least squares. */
static void find_scale(struct smoother *s, double curvature_per_s)
{
	double total = 0, x = 0, y = 0, xx = 0, xy = 0;
	double narrowest_s = INFINITY;

	for (size_t k = 0; k < s->count; k++) {
		double wide_s = width_s(&s->sections[k]);
		double weight = 1 / (wide_s * wide_s);
		double dx = s->lattice->knots_s[k] - x;
		double dy = s->sections[k].centre_s - y;
		double share = weight / (total + weight);

		xx += total * share * dx * dx;
		xy += total * share * dx * dy;
		x += share * dx;
		y += share * dy;
		total += weight;
		narrowest_s = leap_min(narrowest_s, wide_s);
	}
	s->slope = xy / xx;
	s->curvature_per_s =
		leap_max(curvature_per_s, LEAST_BEND_PER_S2 * narrowest_s);
}

/* Only an end that reaches into the allowed range says anything. */
static int add_limit(struct smoother *s, const struct leap_tie *tie,
		     struct limit limit)
{
	const struct leap_range *a = &s->sections[limit.knot].range;
	const struct leap_range *b = &s->sections[limit.knot + 1].range;
	bool upper = limit.side > 0;
	double end_s = upper ? tie->high_s : tie->low_s;
	double from_s = upper ? a->high_s : a->low_s;
	double to_s = upper ? b->high_s : b->low_s;

	if (limit.side * (end_s - from_s - limit.share * (to_s - from_s)) >=
	    tie->fringe_s)
		return 0;
	limit.offset_s = end_s - limit.side * tie->fringe_s / 2 -
			 line_s(s, tie->stream_s);
	limit.blur_s2 += tie->fringe_s * tie->fringe_s / 12;
	return LEAP_PUSH(s->limits, limit);
}

static int find_limits(struct smoother *s, double slack_s)
{
	const double *at_s = s->lattice->knots_s;
	size_t k = 0;

	for (size_t i = 0; i < s->lattice->tie_count; i++) {
		const struct leap_tie *tie = &s->lattice->ties[i];
		struct limit limit = { .side = 1,
				       .blur_s2 = slack_s * slack_s };

		while (k + 2 < s->count && at_s[k + 1] <= tie->stream_s)
			k++;
		limit.knot = k;
		limit.share =
			(tie->stream_s - at_s[k]) / (at_s[k + 1] - at_s[k]);
		if (add_limit(s, tie, limit))
			return -ENOMEM;
		limit.side = -1;
		if (add_limit(s, tie, limit))
			return -ENOMEM;
	}
	return 0;
}

static size_t row_bytes(const struct smoother *s)
{
	return (s->count + LEAP_BAND) * sizeof(*s->rows);
}

static void add_data(const struct smoother *s, double anchor,
		     struct leap_band_row *rows)
{
	for (size_t k = 0; k < s->count; k++) {
		const struct leap_section *section = &s->sections[k];
		double precision =
			anchor / (width_s(section) * width_s(section));

		rows[k].matrix[0] += precision;
		rows[k].value +=
			precision *
			(section->centre_s - line_s(s, s->lattice->knots_s[k]));
	}
	for (size_t i = 0; i < s->limits.count; i++) {
		const struct limit *limit = &s->limits.at[i];
		struct leap_band_row *row = &rows[limit->knot];
		double b = limit->share, a = 1 - b;

		row[0].matrix[0] += limit->precision * a * a;
		row[0].matrix[1] += limit->precision * a * b;
		row[1].matrix[0] += limit->precision * b * b;
		row[0].value += limit->pull * a;
		row[1].value += limit->pull * b;
	}
}

/* Returns about exp(-x). Unlike exp(), it is the same with every C library. */
static double decay(double x)
{
	double result = 1 - x / 256;

	if (x > 40)
		return 0;
	for (int i = 0; i < 8; i++)
		result *= result;
	return result;
}

/*
 * Returns the Gaussian density at `z` over the probability below `z`. `tail`
 * approximates the density over the probability beyond |z|, to within 0.3 %.
 */
static double hazard(double z)
{
	double tail = 0.661 * fabs(z) + 0.339 * sqrt(z * z + 5.51);
	double density;

	if (z <= 0)
		return tail;
	density = decay(z * z / 2) / sqrt(2 * M_PI);
	return density * tail / (tail - density);
}

/*
 * Takes the stand-in out of the solution, cuts what is left off at the limit,
 * and moves the stand-in towards the one that has the same effect.
 */
static void revise(const struct smoother *s, struct limit *limit)
{
	const struct leap_band_row *row = &s->rows[limit->knot];
	double b = limit->share, a = 1 - b;
	double mean_s = a * row[0].value + b * row[1].value;
	double variance =
		a * (a * row[0].matrix[0] + 2 * b * row[0].matrix[1]) +
		b * b * row[1].matrix[0];
	double others = 1 / (1 - variance * limit->precision);
	double per_sigma, z, push, shrink, gain;

	mean_s = (mean_s - variance * limit->pull) * others;
	variance *= others;
	if (!(variance > 0))
		return;
	per_sigma = 1 / sqrt(variance + limit->blur_s2);
	z = limit->side * (limit->offset_s - mean_s) * per_sigma;
	push = hazard(z);
	shrink = push * (z + push) * per_sigma * per_sigma;
	gain = 1 / (1 - shrink * variance);
	limit->precision += STEP * (shrink * gain - limit->precision);
	limit->pull +=
		STEP *
		(gain * (shrink * mean_s - limit->side * push * per_sigma) -
		 limit->pull);
}

/* Finds the stand-ins, and the map, for a rate that walks at random. */
static void settle(struct smoother *s)
{
	const struct leap_habit walk = { 0.01, 1, 3 * s->curvature_per_s };
	double anchor = FIRST_ANCHOR;

	leap_habit_add(walk, s->lattice->knots_s, s->count, s->fixed);
	for (int round = 0; round <= ROUNDS; round++) {
		if (round) {
			leap_band_invert(s->rows, s->count);
			for (size_t i = 0; i < s->limits.count; i++)
				revise(s, &s->limits.at[i]);
		}
		memcpy(s->rows, s->fixed, row_bytes(s));
		add_data(s, anchor, s->rows);
		leap_band_solve(s->rows, s->count);
		anchor /= 4;
	}
	for (size_t k = 0; k < s->count; k++)
		s->means_s[k] = s->rows[k].value;
}

/* The habits that have been tried so far. */
struct jury {
	double best; /* the log of the greatest evidence */
	double total; /* the sum of all evidence, over the greatest */
};

/* Solves for the habit, and adds its map to the mean. */
static void try_habit(struct smoother *s, struct leap_habit habit,
		      struct jury *jury)
{
	struct leap_product odds;
	double explained, evidence, weight;

	memcpy(s->rows, s->fixed, row_bytes(s));
	odds = leap_habit_add(habit, s->lattice->knots_s, s->count, s->rows);
	explained = leap_band_solve(s->rows, s->count);
	for (size_t k = 0; k < s->count; k++)
		leap_product_times(&odds, s->rows[k].matrix[0]);
	evidence = TRUST / 2 *
		   (M_LN2 * (odds.bits + leap_bits(odds.share)) + explained);
	if (!(odds.share > 0) || !isfinite(evidence))
		return;
	if (evidence > jury->best) {
		jury->total *= decay(evidence - jury->best);
		jury->best = evidence;
	}
	weight = decay(jury->best - evidence);
	jury->total += weight;
	weight /= jury->total;
	for (size_t k = 0; k < s->count; k++)
		s->means_s[k] += weight * (s->rows[k].value - s->means_s[k]);
}

/* A long or much damped period is told less sharply from its neighbours. */
static double next_period_s(double period_s, double damping)
{
	double step = leap_max(leap_max(0.15, damping), period_s / 200);

	return period_s * (1 + leap_min(step, 2));
}

static void weigh_habits(struct smoother *s)
{
	struct jury jury = { -INFINITY, 0 };

	memset(s->fixed, 0, row_bytes(s));
	add_data(s, LAST_ANCHOR, s->fixed);
	for (size_t d = 0; d < LEAP_COUNT(dampings); d++) {
		double period_s = SHORTEST_PERIOD_S;

		while (period_s < LONGEST_PERIOD_S) {
			double omega = 2 * M_PI / period_s;

			for (size_t c = 0; c < LEAP_COUNT(curvatures); c++)
				try_habit(s,
					  (struct leap_habit){
						  omega, dampings[d] * omega,
						  curvatures[c] *
							  s->curvature_per_s },
					  &jury);
			period_s = next_period_s(period_s, dampings[d]);
		}
	}
}

int leap_smooth(const struct leap_lattice *lattice, struct leap_leeway leeway,
		bool has_end, struct leap_section *sections)
{
	size_t count = lattice->knot_count;
	struct smoother s = {
		.lattice = lattice,
		.sections = sections,
		.count = count,
		.fixed = calloc(count + LEAP_BAND, sizeof(*s.fixed)),
		.rows = calloc(count + LEAP_BAND, sizeof(*s.rows)),
		.means_s = calloc(count, sizeof(*s.means_s)),
	};
	int err = -ENOMEM;

	find_scale(&s, leeway.curvature_per_s);
	if (s.fixed && s.rows && s.means_s)
		err = find_limits(&s, leeway.slack_s);
	if (!err)
		settle(&s);
	if (!err && has_end)
		weigh_habits(&s);
	for (size_t k = 0; k < count && !err; k++) {
		const struct leap_range *range = &sections[k].range;
		double mean_s = s.means_s[k] + line_s(&s, lattice->knots_s[k]);

		if (isfinite(mean_s))
			sections[k].centre_s = leap_min(
				leap_max(mean_s, range->low_s), range->high_s);
	}
	free(s.fixed);
	free(s.rows);
	free(s.means_s);
	free(s.limits.at);
	return err;
}
