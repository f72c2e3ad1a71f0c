/* Finds the edges on a sync wire. */
#ifndef LEAP_SYNC_WIRE_EDGES_H
#define LEAP_SYNC_WIRE_EDGES_H

#include "sync/event.h"
#include "sync/wire/levels.h"

/* Where the samples passed from one level to the other. */
struct leap_crossing {
	struct leap_event edge; /* the samples on either side of half-way */
	double climb_s; /* from the last sample at rest to edge.early_s */
};

/* What the wire was doing at the last sample. */
struct leap_wire_state {
	bool started;
	bool high;
	bool crossed; /* it has passed half-way since it was last at rest */
	bool beyond; /* it was past half-way */
	double previous_s;
	double rest_s;
	struct leap_event edge;
};

/*
 * A scan of one segment. It starts zeroed but for `next_block`. Its owner frees
 * crossings.at with free().
 */
struct leap_scan {
	size_t next_block;
	LEAP_ARRAY(struct leap_crossing) crossings;
	size_t dropped; /* the crossings before those */
	size_t damaged_blocks;
	struct leap_wire_state state;
	bool opened_at_rest; /* its first sample was at rest, */
	bool opened_high; /* and on this level */
};

/* Consecutive edges. Their owner frees both arrays with free(). */
struct leap_edges {
	/* When each write to the sync line happened, on the stream's clock. */
	LEAP_ARRAY(struct leap_event) list;
	double width_s; /* of a typical edge: about one sample */
	double lag_err_s; /* what slow edges add to the bound */
	LEAP_ARRAY(double) scratch;
};

/* Adds the crossings of the next block. Returns 0 or -ENOMEM. */
int leap_scan_block(struct leap_scan *scan, const struct leap_wire *wire,
		    const struct leap_levels *levels);

/* Returns how many crossings the scan has found in all. */
static inline size_t leap_scan_found(const struct leap_scan *scan)
{
	return scan->dropped + scan->crossings.count;
}

/* Forgets the first `until` of all the crossings that the scan has found. */
void leap_scan_drop(struct leap_scan *scan, size_t until);

/*
 * Replaces the contents of `edges` by one edge for each crossing that the scan
 * holds. Returns 0 or -ENOMEM.
 */
int leap_edges_time(const struct leap_scan *scan, const struct leap_wire *wire,
		    const struct leap_levels *levels, struct leap_edges *edges);

#endif
