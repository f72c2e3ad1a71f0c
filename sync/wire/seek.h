/* Finds which of a whole run's marks caused some edges, in bounded memory. */
#ifndef LEAP_SYNC_WIRE_SEEK_H
#define LEAP_SYNC_WIRE_SEEK_H

#include "sync/wire/wiring.h"

/* What to look for, where, and how hard. */
struct leap_quest {
	struct leap_events edges; /* some of those in hand */
	const struct leap_segment *segment;
	size_t end_block; /* the edges were found before this one */
	/* Only the marks from `from_mark` up to `to_mark` can be theirs. */
	size_t from_mark;
	size_t to_mark;
	size_t hint_mark; /* theirs probably follow this one; 0 if unknown */
	size_t near_seeds; /* to try where the marks should be */
	size_t far_seeds; /* to try on all marks, unless arrivals forbid */

	/* These two are results. */
	bool timed; /* there are arrival times on the marks' clock */
	bool went_far; /* it tried all marks */
};

/*
 * Matches the quest's edges as leap_match() does, and leaves the matches and
 * their marks in hand. Returns what that function does, or -EAGAIN.
 */
int leap_seek(struct leap_wiring *w, struct leap_quest *quest);

#endif
