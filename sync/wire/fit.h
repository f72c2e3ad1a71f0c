/* Fits a clock map, and its bound, to matched edges and marks. */
#ifndef LEAP_SYNC_WIRE_FIT_H
#define LEAP_SYNC_WIRE_FIT_H

#include "sync/event.h"
#include "sync/map.h"

/*
 * Consecutive matches, whose edges' times rise strictly. The map is fitted from
 * stream time `begin_s` to `end_s`, and is wanted from `from_s` to `to_s`. What
 * lies outside the latter is a margin, which makes the map there as good as in
 * the middle.
 */
struct leap_fit_window {
	const struct leap_pairing *pairings;
	size_t count;
	double begin_s;
	double from_s;
	double to_s;
	double end_s;
};

/* The map of one window, without its margins. */
struct leap_fit_piece {
	LEAP_ARRAY(struct leap_knot) knots;
	size_t ties; /* the matches that it used */
	/* The slack that they needed: how far they lie from a steady clock. */
	double jitter_s;
	double slack_s; /* the larger one that the knots' bounds allow for */
};

/* Returns whether a match at `stream_s` lies in neither margin. */
static inline bool leap_fit_owns(const struct leap_fit_window *window,
				 double stream_s)
{
	return (stream_s >= window->from_s ||
		window->from_s == window->begin_s) &&
	       (stream_s < window->to_s || window->to_s == window->end_s);
}

/*
 * Fits a map to the window, as fit.c describes, and replaces the contents of
 * `piece`. The caller frees piece->knots.at with free(), whatever the result.
 * Returns 0, -ENOMEM, or -EDOM if no clock could have produced the matches.
 */
int leap_fit(const struct leap_fit_window *window,
	     struct leap_fit_piece *piece);

#endif
