/* Maps a stream's segments by wire, and keeps what its growth cannot change. */
#ifndef LEAP_SYNC_WIRE_PROGRESS_H
#define LEAP_SYNC_WIRE_PROGRESS_H

#include "sync/wire/course.h"

/*
 * A segment with this many edges, or about 3 s of them, must match. One with
 * fewer may be too short, and can be mapped by arrival times instead.
 */
#define LEAP_ENOUGH_EDGES 64

/* It starts zeroed. */
struct leap_wire_progress {
	struct leap_poll poll;
	/* The rest was found with these, and is void if they change. */
	struct leap_levels levels;
	uint64_t origin_ticks;
	double ticks_per_second;
	bool keep_residuals;

	/* By segment. They end with the first that fails, if any does. */
	LEAP_ARRAY(struct leap_wire_outcome) outcomes;
	size_t settled; /* so many of them are final */
	struct leap_course course; /* of the segment after those */
};

/* Returns whether this outcome means that the whole stream is refused. */
static inline bool leap_outcome_fails(const struct leap_wire_outcome *outcome)
{
	return outcome->refusal ||
	       (!outcome->map.knots.count &&
		outcome->map.edges_found >= LEAP_ENOUGH_EDGES);
}

/*
 * Brings progress->outcomes up to date with the stream's `count` segments.
 * Returns 0 or -ENOMEM.
 */
int leap_progress_update(struct leap_wire_progress *progress,
			 struct leap_wiring *w, size_t count);

/* Frees what `progress` holds, and forgets all but its poll. */
void leap_progress_clear(struct leap_wire_progress *progress);

#endif
