/*
 * The method is bounded-error (set-membership) estimation. It finds all the
 * maps that agree with every match, and not the one that fits them best. It
 * therefore assumes nothing about where an edge falls within its mark's
 * bracket. docs/sync.md has a worked example and a figure.
 *
 * Let h(s) be the host's time at stream time s. Match i pairs an edge, which
 * lies in an interval with middle s_i and width w_i, with a mark whose bracket
 * runs from a_i to b_i. With r the mean of h', a map is allowed if
 *
 *      a_i - r w_i / 2 - slack  <=  h(s_i)  <=  b_i + r w_i / 2 + slack
 *
 * for every i, and if its rate changes slowly:
 *
 *      |h''(s)|  <=  curvature
 *
 * The first inequality, without the slack, is called a tie. The pair
 * (curvature, slack) is called a leeway. envelope.c solves the inequalities for
 * one leeway.
 *
 * The right leeway is not known beforehand, so the fit climbs a ladder of them.
 * Rung 0 allows only straight lines. From rung 1 on, each step doubles the
 * leeway. The lowest rung that allows any map shows how steady the clocks were.
 * The bound is the distance from the estimate to the furthest map that is
 * allowed BOUND_RUNGS higher. On rung 0 the estimate is the centroid of the
 * allowed lines, and on any other rung smoother.c finds it.
 *
 * The constants here are design choices, except where a derivation is given.
 * The figures beside them are simulated. Each comes from `sync_accuracy 50`
 * (tests/tools/), with only that choice changed.
 */
#include "sync/wire/fit.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "sync/wire/envelope.h"
#include "sync/wire/outliers.h"
#include "sync/wire/smoother.h"

/*
 * Closer knots cost time and space. Wider ones add curvature * spacing^2 / 8 to
 * the bound. Under 4 ppm of wander, the median bound is 9.8, 10.6 and 25 us for
 * knots 0.25, 1 and 4 s apart.
 */
#define KNOT_SPACING_S 1.0
/*
 * Where a long capture's clock is steady, half as many knots raise the median
 * bound by a twentieth, and halve the size of the map.
 */
#define STEADY_KNOT_SPACING_S 2.0
#define LONG_WINDOW_TIES 2048
#define SPACING_PICKS 64 /* the gaps between ties that show the usual gap */
/*
 * The top rung has a slack of 0.2e-6 * 2^(25 - 8) s, which is 26 ms. That is
 * more than the shortest usual interval between marks, so matches that need
 * still more cannot be trusted.
 */
#define RUNGS 26
/*
 * The rung whose curvature is LEAP_CRYSTAL_CURVATURE_PER_S. The bound never
 * uses a lower one, since a clock can wander without making any ties disagree.
 * For a steady clock, that floor raises the median bound from 2.3 to 4.0 us.
 * The lower rungs serve the estimate.
 */
#define CRYSTAL_RUNG 8
/*
 * The lowest rung only shows the least that the clocks wandered, so the bound
 * allows four times as much. With 10 us of jitter, 0, 1 and 2 rungs give median
 * bounds of 28, 48 and 85 us. With 0, some errors exceed the bound.
 */
#define BOUND_RUNGS 2
/* Dropping more than one tie in this many does not narrow the bound. */
#define TIES_PER_OUTLIER 200
/*
 * The slack for each unit of curvature. With 1 s^2, a curvature of 1 ppm a
 * second comes with 1 us of slack. One ladder thus covers both wander and
 * jitter, at the cost of allowing both where only one is present.
 */
#define SLACK_S2 1.0
/*
 * Jitter that is small against a sample rarely makes ties disagree, so the
 * bound always allows this much. It adds as much to every bound.
 */
#define UNSEEN_JITTER_S 1e-6
/* The least slack. A double resolves 2 ns up to 2^24 s, or 194 days. */
#define ROUNDING_S 2e-9

struct fit {
	const struct leap_fit_window *window;
	/*
	 * The reference line, host_s + rate * (s - stream_s). Ties are stored
	 * relative to it, which keeps their numbers small.
	 */
	double stream_s;
	double host_s;
	double rate;
	struct leap_tie *ties;
	struct leap_tie *spare_ties; /* the ties without their outliers */
	double lag_err_s;
	LEAP_ARRAY(double) knots_s;
	size_t first_knot; /* the one at window->from_s */
	size_t last_knot; /* the one at window->to_s */
	struct leap_lattice lattice;
	int rung; /* the lowest that allows a map */
	/* The same, or higher if many outliers were dropped to reach that. */
	int bound_rung;
	struct leap_corner line; /* on rung 0, the estimate at `stream_s` */
};

static double reference_s(const struct fit *fit, double stream_s)
{
	return fit->host_s + fit->rate * (stream_s - fit->stream_s);
}

/*
 * Fits the reference line by weighted least squares, in one pass. GSL's routine
 * may be compiled with fused multiply-adds, so its bits would vary by host.
 */
static void fit_reference(struct fit *fit)
{
	const struct leap_fit_window *window = fit->window;
	double total = 0, xx = 0, xy = 0;

	for (size_t i = 0; i < window->count; i++) {
		const struct leap_pairing *at = &window->pairings[i];
		double width_s =
			at->width_s + (at->late_s - at->early_s) + ROUNDING_S;
		double weight = 1 / (width_s * width_s);
		double dx = at->stream_s - fit->stream_s;
		double dy = (at->early_s + at->late_s) / 2 - fit->host_s;
		double share = weight / (total + weight);

		xx += total * share * dx * dx;
		xy += total * share * dx * dy;
		fit->stream_s += share * dx;
		fit->host_s += share * dy;
		total += weight;
	}
	fit->rate = xx > 0 ? xy / xx : 1;
}

static void make_ties(struct fit *fit)
{
	const struct leap_fit_window *window = fit->window;

	for (size_t i = 0; i < window->count; i++) {
		const struct leap_pairing *at = &window->pairings[i];
		double line_s = reference_s(fit, at->stream_s);
		/*
		 * This is r w / 2. The local rate may exceed the line's, so r
		 * is raised by 1000 ppm, far more than crystals wander.
		 */
		double reach_s = at->width_s / 2 * (fit->rate + 1e-3);

		fit->ties[i] = (struct leap_tie){
			at->stream_s, at->early_s - line_s - reach_s,
			at->late_s - line_s + reach_s,
			leap_min(at->late_s - at->early_s, 2 * reach_s)
		};
		fit->lag_err_s = leap_max(fit->lag_err_s, at->lag_err_s);
	}
	fit->lattice.ties = fit->ties;
	fit->lattice.tie_count = window->count;
}

/* Knots are no closer than the ties usually are, so that they stay few. */
static double usual_gap_s(const struct fit *fit)
{
	size_t count = fit->lattice.tie_count - 1;
	size_t step = count / SPACING_PICKS + 1;
	double gaps_s[SPACING_PICKS];
	size_t picks = 0;

	for (size_t i = 0; i < count; i += step)
		gaps_s[picks++] =
			fit->ties[i + 1].stream_s - fit->ties[i].stream_s;
	return gsl_stats_select(gaps_s, 1, picks, picks / 2);
}

/*
 * Adds knots from `at_s` up to but not at `end_s`, evenly among the ties. Far
 * from any tie there is no detail to follow, so each step is a quarter of the
 * distance to the nearest one.
 */
static int add_knots(struct fit *fit, double at_s, double end_s,
		     double spacing_s)
{
	const struct leap_tie *ties = fit->ties;
	size_t count = fit->lattice.tie_count;
	size_t next = 0;

	if (at_s == end_s)
		return 0;
	do {
		double clear_s = INFINITY;

		if (LEAP_PUSH(fit->knots_s, at_s))
			return -ENOMEM;
		while (next < count && ties[next].stream_s < at_s)
			next++;
		if (next < count)
			clear_s = ties[next].stream_s - at_s;
		if (next)
			clear_s = leap_min(clear_s,
					   at_s - ties[next - 1].stream_s);
		at_s += leap_max(spacing_s, clear_s / 4);
		if (at_s <= fit->knots_s.at[fit->knots_s.count - 1])
			return -EDOM;
	} while (at_s < end_s - spacing_s / 4);
	return 0;
}

static int place_knots(struct fit *fit, double least_s)
{
	const struct leap_fit_window *window = fit->window;
	double spacing_s = leap_max(least_s, usual_gap_s(fit));
	int err;

	fit->knots_s.count = 0;
	err = add_knots(fit, window->begin_s, window->from_s, spacing_s);
	fit->first_knot = fit->knots_s.count;
	if (!err)
		err = add_knots(fit, window->from_s, window->to_s, spacing_s);
	fit->last_knot = fit->knots_s.count;
	if (!err)
		err = add_knots(fit, window->to_s, window->end_s, spacing_s);
	if (!err)
		err = LEAP_PUSH(fit->knots_s, window->end_s);
	fit->lattice.knots_s = fit->knots_s.at;
	fit->lattice.knot_count = fit->knots_s.count;
	return err;
}

static struct leap_leeway leeway_at(int rung)
{
	double curvature = rung ? ldexp(LEAP_CRYSTAL_CURVATURE_PER_S,
					rung - CRYSTAL_RUNG) :
				  0;

	return (struct leap_leeway){ curvature,
				     ROUNDING_S + SLACK_S2 * curvature };
}

/*
 * Returns the lowest rung that allows a map, or RUNGS if none does. If that is
 * rung 0, `line` receives the centroid.
 */
static int lowest_rung(const struct fit *fit,
		       const struct leap_lattice *lattice,
		       struct leap_corner *line)
{
	int rung = 1;

	if (leap_envelope_line(lattice, ROUNDING_S, fit->stream_s, line))
		return 0;
	while (rung < RUNGS && !leap_envelope_exists(lattice, leeway_at(rung)))
		rung++;
	return rung;
}

/*
 * Finds the rungs, and drops outliers. The ties that nearly miss the map are
 * the ones that constrain it most, so dropping a tie has a price. Outliers are
 * therefore sought only if the ties disagree by more than a crystal explains,
 * with ever stricter tolerances. They are dropped only if the rest then need at
 * most a quarter of the leeway. If many are dropped, they may be the tail of
 * real jitter, and the bound keeps its rung.
 *
 * With two false pulses a second, dropping outliers lowers the worst simulated
 * error from 48 to 1.2 us.
 */
static void settle_rungs(struct fit *fit)
{
	static const double tolerances[] = { 0.25, 0.04, 0.01 };
	size_t all = fit->lattice.tie_count;
	int rung = lowest_rung(fit, &fit->lattice, &fit->line);

	fit->bound_rung = rung;
	for (size_t i = 0; i < LEAP_COUNT(tolerances) && rung > CRYSTAL_RUNG;
	     i++) {
		struct leap_lattice fewer = fit->lattice;
		int lower;

		fewer.ties = fit->spare_ties;
		fewer.tie_count =
			leap_outliers_drop(fit->ties, fit->lattice.tie_count,
					   tolerances[i], fit->spare_ties);
		if (fewer.tie_count == fit->lattice.tie_count)
			continue;
		lower = lowest_rung(fit, &fewer, &fit->line);
		if (lower > rung - 2)
			continue;
		rung = lower;
		if (all - fewer.tie_count <= 1 + all / TIES_PER_OUTLIER)
			fit->bound_rung = lower;
		fit->lattice.tie_count = fewer.tie_count;
		memcpy(fit->ties, fewer.ties,
		       fewer.tie_count * sizeof(*fit->ties));
	}
	fit->rung = rung;
}

/* Sets each section's centre to the estimate. */
static int estimate(const struct fit *fit, struct leap_section *sections)
{
	size_t count = fit->knots_s.count;

	if (fit->rung)
		return leap_smooth(&fit->lattice, leeway_at(fit->rung),
				   !fit->first_knot ||
					   fit->last_knot + 1 == count,
				   sections);
	for (size_t k = 0; k < count; k++)
		sections[k].centre_s =
			fit->line.offset_s +
			fit->line.rate * (fit->knots_s.at[k] - fit->stream_s);
	return 0;
}

static struct leap_leeway bound_leeway(const struct fit *fit)
{
	int rung = fit->bound_rung + BOUND_RUNGS;
	struct leap_leeway leeway =
		leeway_at(rung > CRYSTAL_RUNG ? rung : CRYSTAL_RUNG);

	leeway.slack_s += UNSEEN_JITTER_S;
	return leeway;
}

/* The sag extends the bound from the knots to the times between them. */
static void set_knots(const struct fit *fit,
		      const struct leap_section *sections,
		      struct leap_knot *knots)
{
	const struct leap_leeway leeway = bound_leeway(fit);
	const double *at_s = fit->knots_s.at;
	size_t count = fit->knots_s.count;

	for (size_t k = 0; k < count; k++) {
		const struct leap_section *section = &sections[k];
		double span_s =
			leap_max(k ? at_s[k] - at_s[k - 1] : 0,
				 k + 1 < count ? at_s[k + 1] - at_s[k] : 0);
		double err_s =
			leap_max(section->range.high_s - section->centre_s,
				 section->centre_s - section->range.low_s) +
			leap_sag_s(leeway, span_s);

		/* The bound must also hold in the stream's seconds. */
		knots[k] = (struct leap_knot){
			at_s[k], section->centre_s + reference_s(fit, at_s[k]),
			err_s * leap_max(1, 1 / fit->rate) + fit->lag_err_s
		};
	}
}

/* Leaves out the margins. */
static void keep_core(const struct fit *fit, struct leap_fit_piece *piece)
{
	const struct leap_fit_window *window = fit->window;

	piece->knots.count = fit->last_knot + 1 - fit->first_knot;
	memmove(piece->knots.at, piece->knots.at + fit->first_knot,
		piece->knots.count * sizeof(*piece->knots.at));
	piece->ties = 0;
	for (size_t i = 0; i < fit->lattice.tie_count; i++)
		piece->ties += leap_fit_owns(window, fit->ties[i].stream_s);
	piece->jitter_s = leeway_at(fit->bound_rung).slack_s;
	piece->slack_s = bound_leeway(fit).slack_s;
}

static int fit_knots(struct fit *fit, struct leap_fit_piece *piece)
{
	size_t count = fit->knots_s.count;
	struct leap_section *sections;
	int err;

	if (LEAP_RESERVE(piece->knots, count))
		return -ENOMEM;
	sections = calloc(count, sizeof(*sections));
	if (!sections)
		return -ENOMEM;
	err = leap_envelope(&fit->lattice, bound_leeway(fit), sections);
	if (!err)
		err = estimate(fit, sections);
	if (!err) {
		set_knots(fit, sections, piece->knots.at);
		keep_core(fit, piece);
	}
	free(sections);
	return err;
}

static int settle_lattice(struct fit *fit)
{
	int err = place_knots(fit, KNOT_SPACING_S);

	if (err)
		return err;
	settle_rungs(fit);
	if (fit->bound_rung == RUNGS)
		return -EDOM;
	if (fit->bound_rung + BOUND_RUNGS <= CRYSTAL_RUNG &&
	    fit->lattice.tie_count >= LONG_WINDOW_TIES)
		return place_knots(fit, STEADY_KNOT_SPACING_S);
	return 0;
}

int leap_fit(const struct leap_fit_window *window, struct leap_fit_piece *piece)
{
	struct fit fit = { .window = window };
	int err;

	/* Any two ties fit a line, so it takes more to test one. */
	if (window->count < 4)
		return -EDOM;
	fit.ties = malloc(2 * window->count * sizeof(*fit.ties));
	if (!fit.ties)
		return -ENOMEM;
	fit.spare_ties = fit.ties + window->count;
	fit_reference(&fit);
	make_ties(&fit);
	err = settle_lattice(&fit);
	if (!err)
		err = fit_knots(&fit, piece);
	free(fit.knots_s.at);
	free(fit.ties);
	return err;
}
