/* Finds a capture's clock map. docs/sync.md describes the methods. */
#ifndef LEAP_SYNC_SYNC_H
#define LEAP_SYNC_SYNC_H

#include "capture/reader.h"
#include "sync/map.h"

/*
 * The part of a sync by wire that the growth of a capture cannot change. With
 * it, a call of leap_sync() reads only what has been added since the last call,
 * and gives the same map, warnings and refusals as without it. It serves one
 * capture with its own marks and one board, and one call at a time.
 */
struct leap_wire_progress;

/* Returns a progress at the start of a capture, or NULL if memory runs out. */
struct leap_wire_progress *leap_wire_progress_new(void);

/* Frees the progress. NULL is harmless. */
void leap_wire_progress_free(struct leap_wire_progress *progress);

/* What a map is made from. The caller owns all of it. */
struct leap_sync_inputs {
	const struct leap_capture *capture;
	/* The capture's own board, or another that is bound to its streams. */
	const struct leap_board *board;
	/* The capture's own marks, or those of a marks file. */
	const struct leap_marks *marks;
	bool keep_residuals; /* store them in the map, for a plot */
	struct leap_wire_progress *progress; /* or NULL */
};

/*
 * Makes `map`, which the caller frees with leap_map_free(). The same inputs
 * always give the same bits. Each stream gets the first method that applies:
 *
 *  1. Load, if the marks switched a load or name a rail, or if they are another
 *     host's and the board has no wire. Samples that the marks' host stamped
 *     skip this method, unless their rail is the one named.
 *  2. Wire, if the stream has the board's sync channel. An import skips this
 *     method if it has no marks, and so does a capture whose sync line is
 *     "none", unless other marks are given.
 *  3. The host's stamps, or else arrival times, if the marks come from the
 *     host that took the samples.
 *
 * A stream to which none applies is left out of the map. A wire that matches
 * nothing is an error. A stream that does not keep to its stated rate gets a
 * warning and an `off_rate`. Returns 0, or a negative errno with the cause in
 * `diag` and nothing to free.
 */
int leap_sync(const struct leap_sync_inputs *inputs, struct leap_clock_map *map,
	      struct leap_diag *diag);

/*
 * Does as much of leap_sync() as `inputs->progress` can keep. Any failure is
 * left for that call to find.
 */
void leap_sync_advance(const struct leap_sync_inputs *inputs);

/*
 * Writes `map` to `path` as sync.json, with a fingerprint of the inputs and of
 * the map. Returns 0, or a negative errno with a message in `diag`.
 */
int leap_sync_save(const char *path, const struct leap_sync_inputs *inputs,
		   const struct leap_clock_map *map, struct leap_diag *diag);

/*
 * Reads a saved map back, bit for bit. The caller frees it with
 * leap_map_free().
 *
 * Returns 0, -ENOMEM, or -ESTALE if the map must be made again: the file is
 * absent, unreadable or edited, or was made from other inputs, with warnings,
 * or by a version of the method whose result may not hold. A failure leaves
 * nothing to free.
 */
int leap_sync_load(const char *path, const struct leap_sync_inputs *inputs,
		   struct leap_clock_map *map);

#endif
