/* What the stages of one sync by wire share, and its view of the marks. */
#ifndef LEAP_SYNC_WIRE_WIRING_H
#define LEAP_SYNC_WIRE_WIRING_H

#include "sync/context.h"
#include "sync/wire/ahead.h"
#include "sync/wire/trail.h"

/* How many edges are matched at a time, and against how many marks. */
#define LEAP_STEP_EDGES ((size_t)2048)
#define LEAP_STEP_MARKS (2 * LEAP_STEP_EDGES)

/* Nothing in it outlasts one call of leap_map_by_wire(). */
struct leap_wiring {
	const struct leap_sync_job *job;
	struct leap_wire wire;
	struct leap_levels levels;
	/* The host's seconds in every stage. They are not quite the job's. */
	struct leap_clock_map clock;
	size_t mark_count;
	/*
	 * Take the capture's present end for its last. Until this is set, a
	 * stage that would need more of it returns -EAGAIN and changes nothing.
	 */
	bool finishing;
	bool wanted_marks; /* more of them could have changed a result */
	const struct leap_ahead *ahead; /* or NULL */

	/* The events in hand, and the matches between them. */
	struct leap_edges edges;
	LEAP_ARRAY(struct leap_event) marks;
	size_t first_mark; /* the index of marks.at[0] among all marks */
	struct leap_matches matches;
};

/* Returns one of all the marks. */
struct leap_event leap_wiring_mark(const struct leap_wiring *w, size_t index);

/* Returns how many marks had begun before `host_s`. */
size_t leap_wiring_marks_before(const struct leap_wiring *w, double host_s);

/*
 * Notes that a result rests on the first `count` marks. Returns 0, or -EAGAIN
 * if there are fewer and `w` is not finishing.
 */
int leap_wiring_need(struct leap_wiring *w, size_t count);

/*
 * Takes in hand the marks from index `from` up to `to`, or as many of them as
 * there are, and points `marks` to them. Returns 0, -EAGAIN or -ENOMEM.
 */
int leap_wiring_load(struct leap_wiring *w, size_t from, size_t to,
		     struct leap_events *marks);

/* Frees the events and matches in hand. */
void leap_wiring_free(struct leap_wiring *w);

#endif
