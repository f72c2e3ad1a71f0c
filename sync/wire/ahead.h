/*
 * Reads stretches of a segment ahead of the tracker, so that two threads can
 * share the reading. It only saves time: the tracker gets the same crossings
 * and marks as if it had read them itself.
 */
#ifndef LEAP_SYNC_WIRE_AHEAD_H
#define LEAP_SYNC_WIRE_AHEAD_H

#include "sync/wire/edges.h"

#define LEAP_STRETCHES 6 /* the most that are in memory */

/* What a scan had reached after one block. */
struct leap_scan_note {
	struct leap_wire_state state;
	size_t crossings;
	size_t damaged_blocks;
};

/* Consecutive blocks, and the marks that are stored among them. */
struct leap_ahead_stretch {
	size_t first_block;
	size_t end_block;
	struct leap_scan scan;
	LEAP_ARRAY(struct leap_scan_note) notes; /* for its first blocks */
	size_t first_mark;
	LEAP_ARRAY(struct leap_mark) marks;
};

/* It starts zeroed but for the first two fields. */
struct leap_ahead {
	size_t next_block; /* of the next stretch */
	size_t end_block;
	/* How many stretches have been passed, finished and begun. */
	size_t passed;
	size_t finished;
	size_t begun;
	struct leap_ahead_stretch stretches[LEAP_STRETCHES];
};

/*
 * Returns the next stretch to read, or NULL if there is none or no room. The
 * tracker has reached `block`. Once the stretch is read, the caller counts it
 * in ahead->finished, in the order in which they were begun.
 */
struct leap_ahead_stretch *leap_ahead_begin(struct leap_ahead *ahead,
					    const struct leap_wire *wire,
					    size_t block);

/*
 * Reads a stretch, or as much of it as memory allows, through a wire that no
 * other thread is using. `marks` are the capture's, or NULL to read none.
 */
void leap_stretch_read(struct leap_ahead_stretch *stretch,
		       const struct leap_wire *wire,
		       const struct leap_levels *levels,
		       const struct leap_marks *marks);

/* Returns whether the tracker had better wait before it scans `block`. */
bool leap_ahead_is_behind(const struct leap_ahead *ahead, size_t block);

/*
 * Does what leap_scan_block() does, and returns 0 or -ENOMEM, or returns
 * -ENOENT if no finished stretch has the result.
 */
int leap_ahead_scan(const struct leap_ahead *ahead, struct leap_scan *scan);

/*
 * Returns how many marks from `index` on a finished stretch has, and points
 * `marks` to them.
 */
size_t leap_ahead_marks(const struct leap_ahead *ahead, size_t index,
			const struct leap_mark **marks);

/* Frees what the stretches hold. */
void leap_ahead_free(struct leap_ahead *ahead);

#endif
