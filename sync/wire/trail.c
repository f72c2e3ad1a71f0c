/*
 * The method is that of tracking a target in clutter. A Kalman filter, whose
 * state is the clocks' offset and drift, predicts an interval for each mark's
 * edge. That interval is the gate. A score adds up the evidence, in bits of log
 * likelihood ratio: an edge in the gate raises it, and a missing or stray edge
 * lowers it.
 *
 * A fall in the score is a debt. Later matches stay tentative until they have
 * repaid it, so chance matches in a stretch of noise are not kept, and do not
 * affect the filter.
 *
 * The filter only chooses the matches; fit.c makes the map and its bound. The
 * constants are design choices, which tests/tools/sync_accuracy.c checks on
 * simulated captures.
 */
#include "sync/wire/trail.h"

#include <math.h>
#include <stdint.h>

#include "base/minmax.h"

/*
 * The prior on the drift. Two sigmas cover clocks that differ by 0.5 %. A wider
 * prior widens the first gates, so that they yield less evidence.
 */
#define DRIFT_SIGMA 2.5e-3
/* The variance that the drift gains each second, which is (0.5 ppm)^2. */
#define WANDER_PER_S 2.5e-13
/* How far outside its bracket an edge may lie and still match at once. */
#define JITTER_S 20e-6
/*
 * The most by which the filter's uncertainty widens a gate on each side. Marks
 * of one level are usually at least 40 ms apart, and a gate must not hold two.
 */
#define MAX_SPREAD_S 15e-3

#define JITTER_MEMORY 16 /* matches over which the jitter is averaged */
#define TELLING_SAMPLES 4 /* the shortest level that leap makes */

/*
 * The cost of a mark without an edge. learn() takes 85 % of the marks to have
 * one, and -log2(0.15) is 2.7.
 */
#define MISS_BITS 2.5
#define STRAY_BITS 1.0 /* the cost of an edge without a mark */
#define MAX_STRAYS 4 /* the most that are charged to one mark */
/*
 * A probe gives up beyond this debt, which is that of four missing edges. A
 * higher limit tolerates a worse wire, but slows down every wrong guess.
 */
#define PROBE_DEBT_BITS 10.0
/*
 * Beyond this debt, a followed trail discards its tentative matches. It must
 * then earn as much again, odds of 2^24 to 1, before it trusts new ones.
 */
#define FOLLOW_DEBT_BITS 24.0
#define PROBE_MARKS 48 /* the most that a probe tries in each direction */

/* The progress along a trail in one direction. */
struct walk {
	const struct leap_sides *sides;
	struct leap_trail *trail;
	struct leap_matches *matches; /* NULL in a probe */
	size_t step; /* 1 or SIZE_MAX; indexes wrap around past either end */
	size_t edge; /* the next that is neither matched nor skipped */
	struct leap_trail_line line;
	struct leap_trail_line
		trusted; /* the state before the tentative matches */
	struct leap_match latest;
	size_t tentative;
	double debt_bits;
};

double leap_bits(double ratio)
{
	int exponent;
	double x = 2 * frexp(ratio, &exponent) - 1;

	/* This parabola is within 0.008 of log2(1 + x) from 0 to 1. */
	return exponent - 1 + x + 0.346 * x * (1 - x);
}

static bool has_neighbour(const struct leap_events *events, size_t i,
			  double within_s)
{
	const struct leap_event *at = &events->at[i];

	return (i && at->late_s - at[-1].early_s < within_s) ||
	       (i + 1 < events->count && at[1].late_s - at->early_s < within_s);
}

bool leap_mark_is_crowded(const struct leap_sides *sides, size_t mark)
{
	return has_neighbour(&sides->marks, mark, sides->sample_s);
}

bool leap_mark_is_telling(const struct leap_sides *sides, size_t mark)
{
	return !has_neighbour(&sides->marks, mark,
			      TELLING_SAMPLES * sides->sample_s);
}

/*
 * Returns the mean spacing of the events on the denser side of event `i`. That
 * is the side on which a chance match is more likely.
 */
static double spacing_s(const struct leap_events *events, size_t i)
{
	const struct leap_event *at = &events->at[i];
	double pair_s = INFINITY;

	if (i >= 2)
		pair_s = at->late_s - at[-2].late_s;
	if (i + 2 < events->count)
		pair_s = leap_min(pair_s, at[2].late_s - at->late_s);
	return isfinite(pair_s) ? pair_s / 2 : 0;
}

/* A uniform distribution of width w has the variance w^2 / 12. */
static double variance(const struct leap_event *edge,
		       const struct leap_event *mark)
{
	double edge_s = leap_event_width_s(edge);
	double mark_s = leap_event_width_s(mark);

	return (edge_s * edge_s + mark_s * mark_s + JITTER_S * JITTER_S) / 12;
}

static struct leap_trail_line predict(struct leap_trail_line line, double at_s)
{
	double dt = at_s - line.at_s;
	double wander = WANDER_PER_S * fabs(dt);

	line.at_s = at_s;
	line.offset_s += line.drift * dt;
	line.offset_var +=
		dt * (2 * line.cross_var + dt * (line.drift_var + wander / 3));
	line.offset_var = leap_max(line.offset_var, 0);
	line.cross_var += dt * (line.drift_var + wander / 2);
	line.drift_var += wander;
	return line;
}

/*
 * Updates the filter with a match, and returns its evidence in bits. The
 * evidence compares the filter's Gaussian density at the edge with the uniform
 * density of an edge that fell there by chance.
 */
static double learn(struct walk *walk, struct leap_trail_line line,
		    struct leap_match match)
{
	const struct leap_sides *sides = walk->sides;
	const struct leap_event *edge = &sides->edges.at[match.edge];
	double own =
		variance(edge, &sides->marks.at[match.mark]) + line.jitter_var;
	double total = own + line.offset_var;
	double miss_s = leap_event_middle_s(edge) - line.at_s - line.offset_s;
	double chance_s = leap_min(spacing_s(&sides->edges, match.edge),
				   spacing_s(&sides->marks, match.mark));
	double ratio = 0.85 * chance_s / sqrt(2 * M_PI * total);
	double bits;

	line.offset_s += line.offset_var / total * miss_s;
	line.drift += line.cross_var / total * miss_s;
	line.drift_var -= line.cross_var * line.cross_var / total;
	line.cross_var *= own / total;
	line.offset_var *= own / total;
	if (walk->matches &&
	    own < 2 * (line.jitter_var + sides->sample_s * sides->sample_s))
		line.jitter_var =
			leap_max(line.jitter_var + (miss_s * miss_s - total) /
							   JITTER_MEMORY,
				 0);
	walk->line = line;

	/* A prediction as wide as the spacing is no evidence either way. */
	if (!(ratio > 1))
		return 0;
	bits = leap_bits(ratio) - M_LOG2E * miss_s * miss_s / (2 * total);
	return walk->matches ? leap_max(bits, 0) : bits;
}

/*
 * Returns how far the gate extends beyond the mark's bracket: the jitter, and
 * three sigmas. A trail that is known to be right gets half a sample more,
 * because edges in step with the samples all have the same error, which then
 * jumps by a whole sample.
 */
static double gate_reach_s(const struct walk *walk,
			   const struct leap_trail_line *line)
{
	double spread_s = 3 * sqrt(line->offset_var + line->jitter_var);

	return JITTER_S + leap_min(spread_s, MAX_SPREAD_S) +
	       (walk->matches ? walk->sides->sample_s / 2 : 0);
}

/*
 * Returns -1, 0 or 1 if the edge lies before, in or after the gate, in the
 * direction of the walk.
 */
static int side_of(const struct walk *walk, size_t edge,
		   const struct leap_event *gate)
{
	const struct leap_event *at = &walk->sides->edges.at[edge];
	int side = (at->early_s > gate->late_s) - (at->late_s < gate->early_s);

	return walk->step == 1 ? side : -side;
}

/* Looks for one mark's edge. Returns whether there is exactly one. */
static bool seek_edge(struct walk *walk, size_t mark, double *gain_bits)
{
	const struct leap_events *edges = &walk->sides->edges;
	const struct leap_event *at = &walk->sides->marks.at[mark];
	struct leap_trail_line line =
		predict(walk->line, leap_event_middle_s(at));
	double reach_s = gate_reach_s(walk, &line);
	struct leap_event gate = { at->early_s + line.offset_s - reach_s,
				   at->late_s + line.offset_s + reach_s,
				   at->high != walk->trail->inverted };
	size_t strays = 0, found = 0, edge = 0;

	for (;
	     walk->edge < edges->count && side_of(walk, walk->edge, &gate) < 0;
	     walk->edge += walk->step)
		strays++;
	for (size_t e = walk->edge;
	     e < edges->count && found < 2 && side_of(walk, e, &gate) <= 0;
	     e += walk->step) {
		if (edges->at[e].high == gate.high &&
		    !side_of(walk, e, &gate)) {
			edge = e;
			found++;
		}
	}
	*gain_bits = -STRAY_BITS * leap_min((double)strays, MAX_STRAYS);
	if (!found)
		*gain_bits -= MISS_BITS;
	if (found != 1)
		return false;
	walk->edge = edge + walk->step;
	walk->latest = (struct leap_match){ edge, mark };
	*gain_bits += learn(walk, line, walk->latest);
	return true;
}

static void trust(struct walk *walk)
{
	struct leap_trail *trail = walk->trail;
	double drift_err = walk->matches ?
				   INFINITY :
				   sqrt(leap_max(walk->line.drift_var, 0));

	trail->score_bits -= walk->debt_bits;
	trail->length += walk->tentative;
	if (drift_err < trail->drift_err) {
		trail->furthest = walk->latest;
		trail->drift = walk->line.drift;
		trail->drift_err = drift_err;
	}
	walk->trusted = walk->line;
	walk->tentative = 0;
	walk->debt_bits = 0;
}

static void retreat(struct walk *walk)
{
	if (walk->matches)
		walk->matches->list.count -= walk->tentative;
	walk->line = walk->trusted;
	walk->tentative = 0;
	walk->debt_bits = FOLLOW_DEBT_BITS;
}

/*
 * Walks on from mark `m`. The list of matches has room for every match, since
 * each uses up an edge and a mark.
 */
static void walk_on(struct walk *walk, size_t m)
{
	const struct leap_sides *sides = walk->sides;
	struct leap_matches *matches = walk->matches;
	size_t tried = 0;

	for (; m < sides->marks.count && walk->edge < sides->edges.count;
	     m += walk->step) {
		double gain_bits;

		if (leap_mark_is_crowded(sides, m))
			continue;
		if (seek_edge(walk, m, &gain_bits)) {
			walk->tentative++;
			if (matches)
				matches->list.at[matches->list.count++] =
					walk->latest;
		}
		walk->debt_bits -= gain_bits;
		if (walk->debt_bits <= 0 && walk->tentative)
			trust(walk);
		if (!matches && (walk->debt_bits > PROBE_DEBT_BITS ||
				 ++tried == PROBE_MARKS))
			return;
		if (walk->debt_bits > FOLLOW_DEBT_BITS)
			retreat(walk);
	}
	retreat(walk);
	if (matches) {
		matches->line = walk->line;
		matches->reached = (struct leap_match){ walk->edge, m };
	}
}

static void walk_from_anchor(const struct leap_sides *sides,
			     struct leap_trail *trail, size_t step,
			     const struct leap_trail *probe,
			     struct leap_matches *matches)
{
	const struct leap_event *edge = &sides->edges.at[trail->anchor.edge];
	const struct leap_event *mark = &sides->marks.at[trail->anchor.mark];
	double drift_err = probe ? 4 * probe->drift_err : DRIFT_SIGMA;
	struct leap_trail_line line = {
		.at_s = leap_event_middle_s(mark),
		.offset_s =
			leap_event_middle_s(edge) - leap_event_middle_s(mark),
		.offset_var = variance(edge, mark),
		.drift = probe ? probe->drift : 0,
		.drift_var = drift_err * drift_err,
	};
	struct walk walk = {
		sides, trail, matches,	     step, trail->anchor.edge + step,
		line,  line,  trail->anchor, 0,	   0
	};

	walk_on(&walk, trail->anchor.mark + step);
}

static struct leap_trail new_trail(const struct leap_sides *sides,
				   struct leap_match anchor)
{
	return (struct leap_trail){
		.anchor = anchor,
		.inverted = sides->edges.at[anchor.edge].high !=
			    sides->marks.at[anchor.mark].high,
		.length = 1,
		.furthest = anchor,
		.drift_err = DRIFT_SIGMA,
	};
}

struct leap_trail leap_trail_probe(const struct leap_sides *sides,
				   struct leap_match anchor)
{
	struct leap_trail trail = new_trail(sides, anchor);

	walk_from_anchor(sides, &trail, SIZE_MAX, NULL, NULL);
	walk_from_anchor(sides, &trail, 1, NULL, NULL);
	return trail;
}

/*
 * This starts from the probe's furthest match, because the anchor itself may be
 * a false edge next to the true one.
 */
int leap_trail_follow(const struct leap_sides *sides,
		      const struct leap_trail *probe,
		      struct leap_matches *matches)
{
	struct leap_trail trail = new_trail(sides, probe->furthest);
	size_t most = sides->edges.count < sides->marks.count ?
			      sides->edges.count :
			      sides->marks.count;
	struct leap_match *at;

	if (LEAP_RESERVE(matches->list, most))
		return -ENOMEM;
	at = matches->list.at;
	at[0] = trail.anchor;
	matches->list.count = 1;
	matches->inverted = trail.inverted;

	walk_from_anchor(sides, &trail, SIZE_MAX, probe, matches);
	for (size_t i = 0, j = matches->list.count - 1; i < j; i++, j--) {
		struct leap_match swap = at[i];

		at[i] = at[j];
		at[j] = swap;
	}
	walk_from_anchor(sides, &trail, 1, probe, matches);
	return 0;
}

int leap_trail_resume(const struct leap_sides *sides, bool lost,
		      struct leap_matches *matches)
{
	struct leap_trail trail = { .inverted = matches->inverted };
	struct walk walk = { .sides = sides,
			     .trail = &trail,
			     .matches = matches,
			     .step = 1,
			     .line = matches->line,
			     .trusted = matches->line,
			     .debt_bits = lost ? FOLLOW_DEBT_BITS : 0 };

	if (LEAP_RESERVE(matches->list, sides->marks.count + 1))
		return -ENOMEM;
	matches->list.count = 0;
	walk_on(&walk, 0);
	return 0;
}
