/* Maps one segment by its wire, a window of matches at a time. */
#ifndef LEAP_SYNC_WIRE_COURSE_H
#define LEAP_SYNC_WIRE_COURSE_H

#include "sync/wire/tracker.h"

/* What became of one segment. Host times are in the wiring's seconds. */
struct leap_wire_outcome {
	/* It has no knots if nothing matched, or if `refusal` is set. */
	struct leap_segment_map map;
	/*
	 * 0, a refusal of leap_tracker_step(), -EDOM if the matches fit no
	 * clock, or -ETIME if they contradict the arrival times.
	 */
	int refusal;
	double jump_s;
	bool timed;

	size_t last_mark; /* that matched here or in an earlier segment, or 0 */
	size_t damaged_blocks;
	/* The largest that any window has in its struct leap_fit_piece. */
	double jitter_s;
	double slack_s;
	bool restless; /* as in struct leap_tracker */
	double ambiguity_s;
	struct leap_hole worst_hole;
};

/* The work on one segment so far. A zeroed one has not started. */
struct leap_course {
	bool started;
	struct leap_tracker tracker;
	size_t windows; /* that have been handed out */
	size_t history; /* of the tracker's pairings, those that they own */
	struct leap_wire_outcome
		outcome; /* of the windows that have been fitted */
	size_t residual_count; /* before they were thinned */
};

/*
 * Takes `course` as far through a segment as no growth of the capture can
 * change, and then finishes a copy of it into `outcome`. `hint_mark` is the
 * last_mark of the segment before. The caller frees `outcome` with
 * leap_outcome_free(), whatever the result. Returns 0, or -ENOMEM, after which
 * `course` can only be freed.
 */
int leap_course_run(struct leap_course *course, struct leap_wiring *w,
		    size_t segment, size_t hint_mark,
		    struct leap_wire_outcome *outcome);

/* Frees what `course` holds, and zeroes it. */
void leap_course_free(struct leap_course *course);

/* Frees what `outcome` holds. */
void leap_outcome_free(struct leap_wire_outcome *outcome);

/*
 * Makes `copy` a copy of `map`, with arrays of its own, which the caller frees
 * whatever the result. Returns 0 or -ENOMEM.
 */
int leap_segment_map_copy(struct leap_segment_map *copy,
			  const struct leap_segment_map *map);

#endif
