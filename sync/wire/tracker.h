/* Matches a segment's edges to the marks in steps, from start to end. */
#ifndef LEAP_SYNC_WIRE_TRACKER_H
#define LEAP_SYNC_WIRE_TRACKER_H

#include "sync/wire/holes.h"

/*
 * The progress through one segment. Edges count from the segment's first, and
 * marks from the run's first. Its owner frees scan.crossings.at and pairings.at
 * with free().
 */
struct leap_tracker {
	struct leap_scan scan;
	/* The matches that are fit to use. The owner takes them from here. */
	LEAP_ARRAY(struct leap_pairing) pairings;
	bool ended;

	bool locked; /* it has found a trail, and the rest describes that */
	bool inverted;
	double ambiguity_s;
	struct leap_trail_line line;
	struct leap_match next; /* where the next step starts */
	struct leap_holes holes;
	bool restless; /* somewhere the wire did not settle between its edges */

	size_t failed_searches;
	size_t far_block; /* all marks are not searched again before this one */
	bool timed; /* the last search had arrival times */
	double jump_s; /* the stream time near which time jumps */
};

/*
 * Returns a tracker at the start of a segment. `hint_mark` is the last one that
 * an earlier segment matched, or 0.
 */
static inline struct leap_tracker
leap_tracker_start(const struct leap_segment *segment, size_t hint_mark)
{
	return (struct leap_tracker){ .scan.next_block = segment->first_block,
				      .next.mark = hint_mark };
}

/*
 * Matches the next edges. The steps are the same however much of the capture
 * there was at each. Returns 0, -EAGAIN, -ENOMEM, -EBUSY if more should be read
 * ahead first, or a refusal:
 *
 *  -E2BIG     there are far more edges than marks
 *  -ENOTUNIQ  several offsets match, and nothing chooses between them
 *  -EILSEQ    time jumps
 *
 * After any of these but -ENOMEM, the step can be tried again.
 */
int leap_tracker_step(struct leap_tracker *t, struct leap_wiring *w,
		      const struct leap_segment *segment);

#endif
