/*
 * Follows one pin from scan to scan, and gives each stretch in which it is
 * high. An import and `leap find` both use these rules, which docs/find.md
 * describes. A function that returns int returns 0, or the error of `put`.
 */
#ifndef LEAP_RUN_PIN_TRACK_H
#define LEAP_RUN_PIN_TRACK_H

#include "capture/stream.h"
#include "run/flags.h"

/*
 * Takes a stretch, with the LEAP_FLAG_ bits of its caliper. LEAP_FLAG_SHORT
 * marks a pulse within one scan. Returns 0 or a negative errno.
 */
typedef int leap_stretch_fn(void *context, int64_t start_ns, int64_t end_ns,
			    unsigned int flags);

/* What is known of a pin so far. */
struct leap_pin_track {
	leap_stretch_fn *put;
	void *context;
	bool was_low; /* in any scan */
	bool was_high;
	uint64_t pulse_count; /* of those within one scan */

	/* The rest belongs to pin_track.c. */
	bool high;
	bool mixed; /* in the latest scan, which started at mixed_ns */
	int64_t mixed_ns;
	int64_t rose_ns;
	unsigned int flags; /* of the open stretch */
	unsigned int unseen; /* the flag that an edge in the next scan earns */
};

/* Returns a pin of which no scan has been seen. */
struct leap_pin_track leap_pin_track_start(leap_stretch_fn *put, void *context);

/*
 * Returns whether a next scan with `level` changes nothing, so can be skipped.
 */
static inline bool leap_pin_track_expect(const struct leap_pin_track *track,
					 enum leap_level level)
{
	if (track->unseen)
		return level == LEAP_LEVEL_UNKNOWN;
	return !track->mixed &&
	       level == (track->high ? LEAP_LEVEL_HIGH : LEAP_LEVEL_LOW);
}

/* Takes the level of the scan that starts at `ns`. */
int leap_pin_track_put(struct leap_pin_track *track, int64_t ns,
		       enum leap_level level);

/* Notes that the pin was not seen just before the next scan. */
void leap_pin_track_lose(struct leap_pin_track *track);

/*
 * Ends the recording at `ns`, for good or for a pause. A pin that was never low
 * gives nothing, since an unconnected one may read high.
 */
int leap_pin_track_end(struct leap_pin_track *track, int64_t ns);

#endif
