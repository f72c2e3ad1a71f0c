/* Keeps account of a segment's holes, in which nothing matches. */
#ifndef LEAP_SYNC_WIRE_HOLES_H
#define LEAP_SYNC_WIRE_HOLES_H

#include "sync/wire/wiring.h"

/* The first or the last match, and what lies beyond it. */
struct leap_outpost {
	size_t edge; /* among the segment's */
	size_t mark; /* among all */
	double stream_s;
	bool echoes; /* two edges beyond it are as far apart as two marks */
};

/* A hole, on the stream's clock. */
struct leap_hole {
	size_t missed; /* the marks in it whose edges should have been seen */
	double from_s;
	double to_s;
};

/* It starts zeroed. */
struct leap_holes {
	bool has_match;
	struct leap_outpost first;
	struct leap_outpost last;
	double sample_s;
	struct leap_hole worst; /* of those that deserve a warning */
};

/*
 * Takes account of the next matches. `first` says where their two sides begin
 * among the segment's edges and all marks.
 */
void leap_holes_note(struct leap_holes *holes, const struct leap_wiring *w,
		     const struct leap_sides *sides,
		     const struct leap_matches *matches,
		     struct leap_match first);

/*
 * Takes account of the holes at the two ends of `map`, which has all its knots
 * and its edges_found. It sets map->marks_expected, and widens the bound over
 * an end where samples may have been lost. Returns 0 or -ENOMEM.
 */
int leap_holes_close(struct leap_holes *holes, struct leap_wiring *w,
		     struct leap_segment_map *map);

#endif
