/*
 * Finds all the clock maps that a set of ties allows. fit.c has the
 * inequalities.
 */
#ifndef LEAP_SYNC_WIRE_ENVELOPE_H
#define LEAP_SYNC_WIRE_ENVELOPE_H

#include "sync/event.h"
#include "sync/wire/polygon.h"

/*
 * The ties, and the stream times of the knots at which to evaluate the maps.
 * The ties are in order of time, and relative to a line whose rate is within
 * 1 % of the true rate. There are at least two knots, and they rise strictly.
 */
struct leap_lattice {
	const struct leap_tie *ties;
	size_t tie_count;
	const double *knots_s;
	size_t knot_count;
};

/* How far a map may depart from a straight line through every tie. */
struct leap_leeway {
	double curvature_per_s; /* the fastest change of its rate */
	double slack_s; /* how far it may miss a tie */
};

/* The offsets that the allowed maps have at one knot. */
struct leap_section {
	struct leap_range range;
	double centre_s; /* of the centroid of their (offset, rate) pairs */
};

/* Returns whether any map is allowed. It allocates nothing. */
bool leap_envelope_exists(const struct leap_lattice *lattice,
			  struct leap_leeway leeway);

/*
 * Returns whether any straight map is allowed with this slack. If so, `line`
 * receives the centroid of those maps, at stream time `at_s`.
 */
bool leap_envelope_line(const struct leap_lattice *lattice, double slack_s,
			double at_s, struct leap_corner *line);

/*
 * Fills `sections`, which has one entry for each knot. Each range contains
 * every allowed map, and may be slightly wider. Returns 0, -ENOMEM, or -EDOM if
 * no map is allowed.
 */
int leap_envelope(const struct leap_lattice *lattice, struct leap_leeway leeway,
		  struct leap_section *sections);

/*
 * Returns how far an allowed map can stray from its chord between two knots
 * that are `span_s` apart. This is the error bound of linear interpolation.
 */
static inline double leap_sag_s(struct leap_leeway leeway, double span_s)
{
	return leeway.curvature_per_s * span_s * span_s / 8;
}

#endif
