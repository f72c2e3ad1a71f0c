/*
 * Solves the inequalities of fit.c by carrying a convex polygon from knot to
 * knot. This is the bounded-error counterpart of a two-pass Kalman smoother.
 *
 * Let f(s) be a map's offset from the reference line, and c the curvature. At a
 * knot t, a map is a point (x, v) = (f(t), f'(t)), and the maps that the
 * earlier ties allow form a convex set. To reach the next knot, at t + T, the
 * map is replaced by its chord. Since |f''| <= c, Taylor's theorem gives two
 * limits: the chord's slope is within c T / 2 of f' at either knot, and the
 * chord is within c T^2 / 8 of f, which is called the sag. So each step does
 * this:
 *
 *  1. It widens the polygon by c T / 2 in v, which is then the chord's slope.
 *  2. It clips the polygon by two half-planes for each tie (s, low, high):
 *         low - slack - sag  <=  x + v (s - t)  <=  high + slack + sag
 *  3. It moves to the next knot, where x becomes x + v T.
 *  4. It widens by c T / 2 again, after which v is f' at that knot.
 *
 * One sweep runs forwards and another backwards. At each knot, the intersection
 * of their polygons holds the maps that all ties allow. The steps may keep a
 * map that is not allowed, but never lose one that is, so the bound errs on the
 * wide side. The time taken is linear in the numbers of ties and knots.
 */
#include "sync/wire/envelope.h"

#include <math.h>
#include <stdlib.h>

/*
 * The first polygon spans rates this far either way from the reference line's.
 * It is a design choice: any value far above the line's error will do.
 */
#define MAX_RATE 0.01

struct sweep {
	const struct leap_lattice *lattice;
	struct leap_leeway leeway;
	size_t ties_taken; /* while this is 0, any map is allowed */
	struct leap_polygon polygon;
};

/*
 * Clips the polygon by the ties between this knot and the next, which is
 * `span_s` away. `span_s` is negative in the backward sweep.
 */
static void apply_ties(struct sweep *sweep, const struct leap_tie *ties,
		       size_t count, double knot_s, double span_s)
{
	struct leap_polygon *polygon = &sweep->polygon;
	struct leap_range near = leap_polygon_range(polygon, 0);
	struct leap_range far = leap_polygon_range(polygon, span_s);
	double slack_s =
		sweep->leeway.slack_s + leap_sag_s(sweep->leeway, span_s);

	for (size_t i = 0; i < count; i++) {
		double dt = ties[i].stream_s - knot_s;
		double share = dt / span_s;
		double low_s = ties[i].low_s - slack_s;
		double high_s = ties[i].high_s + slack_s;
		bool within = share >= 0 && share <= 1;

		/*
		 * Most ties cut nothing off. The polygon's highest offset is
		 * convex in time, and its lowest is concave, so these two
		 * chords show that without a visit to each corner.
		 */
		if (!within ||
		    high_s < near.high_s + share * (far.high_s - near.high_s))
			leap_polygon_clip(polygon, 1, dt, high_s);
		if (!within ||
		    low_s > near.low_s + share * (far.low_s - near.low_s))
			leap_polygon_clip(polygon, -1, -dt, -low_s);
	}
}

/*
 * Starts with a box around the first tie. The extra second either way leaves
 * the limits on the offset to the ties themselves.
 */
static void open_polygon(struct sweep *sweep, const struct leap_tie *tie,
			 double knot_s)
{
	double middle_s = (tie->low_s + tie->high_s) / 2;
	double reach_s =
		tie->high_s - tie->low_s + 2 * sweep->leeway.slack_s + 1;
	struct leap_corner low = { middle_s - reach_s, -MAX_RATE };
	struct leap_corner high = { middle_s + reach_s, MAX_RATE };

	leap_polygon_box(&sweep->polygon, low, high);
	leap_polygon_advance(&sweep->polygon, knot_s - tie->stream_s);
}

/* Moves from one knot to the next. Returns whether any map is left. */
static bool cross_span(struct sweep *sweep, size_t from, size_t to)
{
	const struct leap_lattice *lattice = sweep->lattice;
	const struct leap_tie *ties = lattice->ties;
	double from_s = lattice->knots_s[from];
	double to_s = lattice->knots_s[to];
	size_t left = lattice->tie_count - sweep->ties_taken;
	bool last = to == 0 || to + 1 == lattice->knot_count;
	double change = sweep->leeway.curvature_per_s * fabs(to_s - from_s) / 2;
	size_t count = 0;

	if (to > from) {
		ties += sweep->ties_taken;
		while (count < left && (last || ties[count].stream_s < to_s))
			count++;
	} else {
		while (count < left &&
		       (last || ties[left - 1 - count].stream_s >= to_s))
			count++;
		ties += left - count;
	}
	if (!sweep->ties_taken && !count)
		return true;
	if (!sweep->ties_taken)
		open_polygon(sweep, ties, from_s);
	sweep->ties_taken += count;

	leap_polygon_widen(&sweep->polygon, change);
	apply_ties(sweep, ties, count, from_s, to_s - from_s);
	leap_polygon_advance(&sweep->polygon, to_s - from_s);
	leap_polygon_widen(&sweep->polygon, change);
	return sweep->polygon.count;
}

/*
 * Stores each knot's polygon in `trace`, unless that is NULL. Knots before the
 * first tie get a polygon without corners, which here means any map.
 */
static bool sweep_forwards(struct sweep *sweep, struct leap_polygon *trace)
{
	for (size_t k = 1; k < sweep->lattice->knot_count; k++) {
		if (!cross_span(sweep, k - 1, k))
			return false;
		if (trace)
			trace[k] = sweep->polygon;
	}
	return true;
}

bool leap_envelope_exists(const struct leap_lattice *lattice,
			  struct leap_leeway leeway)
{
	struct sweep sweep = { .lattice = lattice, .leeway = leeway };

	return sweep_forwards(&sweep, NULL);
}

/* Straight maps need no sweep back: the last polygon has seen all ties. */
bool leap_envelope_line(const struct leap_lattice *lattice, double slack_s,
			double at_s, struct leap_corner *line)
{
	struct sweep sweep = { .lattice = lattice, .leeway.slack_s = slack_s };

	if (!sweep_forwards(&sweep, NULL))
		return false;
	leap_polygon_advance(&sweep.polygon,
			     at_s - lattice->knots_s[lattice->knot_count - 1]);
	*line = leap_polygon_centre(&sweep.polygon);
	return true;
}

static bool sweep_backwards(const struct leap_lattice *lattice,
			    struct leap_leeway leeway,
			    struct leap_polygon *trace,
			    struct leap_section *sections)
{
	struct sweep sweep = { .lattice = lattice, .leeway = leeway };

	for (size_t k = lattice->knot_count; k--;) {
		struct leap_polygon *both = &trace[k];

		if (both->count)
			leap_polygon_intersect(both, &sweep.polygon);
		else
			*both = sweep.polygon;
		if (!both->count)
			return false;
		sections[k].range = leap_polygon_range(both, 0);
		sections[k].centre_s = leap_polygon_centre(both).offset_s;
		if (k && !cross_span(&sweep, k, k - 1))
			return false;
	}
	return true;
}

int leap_envelope(const struct leap_lattice *lattice, struct leap_leeway leeway,
		  struct leap_section *sections)
{
	struct leap_polygon *trace =
		calloc(lattice->knot_count, sizeof(*trace));
	struct sweep sweep = { .lattice = lattice, .leeway = leeway };
	bool exists;

	if (!trace)
		return -ENOMEM;
	exists = sweep_forwards(&sweep, trace) &&
		 sweep_backwards(lattice, leeway, trace, sections);
	free(trace);
	return exists ? 0 : -EDOM;
}
