/* Finds which mark caused which edge. */
#ifndef LEAP_SYNC_WIRE_MATCH_H
#define LEAP_SYNC_WIRE_MATCH_H

#include "sync/arrival.h"
#include "sync/wire/trail.h"

/*
 * The fewest matches that make a trail. It is a design choice: a third of the
 * marks in one burst, so that a very short capture can still sync.
 */
#define LEAP_MIN_MATCHES 8
#define LEAP_SEEDS 64 /* the most events that a search starts from */
#define LEAP_AMBIGUOUS_SEEDS 8 /* it gives up after so many ambiguous ones */

/*
 * Matches edges to marks by their spacing, and replaces the contents of
 * `matches`. It tries at most `seeds` events as a start. The caller frees
 * matches->list.at with free(), whatever the result.
 *
 * If the signal repeats, `arrivals` choose among the trails that fit. Pass NULL
 * if the arrival times are not on the marks' clock.
 *
 * Returns 0, -ENOMEM, -ENOENT if nothing matches better than chance, or
 * -ENOTUNIQ if several offsets match and nothing chooses between them.
 */
int leap_match(const struct leap_sides *sides,
	       const struct leap_arrivals *arrivals, size_t seeds,
	       struct leap_matches *matches);

/*
 * Returns which of `count` events to start from in try number `seed`. A result
 * of `count` or more means that this try is skipped.
 */
size_t leap_seed_index(size_t seed, size_t count);

/*
 * Probes `anchor`, which is one of `rivals` guesses for its seed, and returns
 * whether its `trail` is too good to be chance.
 */
bool leap_beats_chance(const struct leap_sides *sides, struct leap_match anchor,
		       size_t rivals, struct leap_trail *trail);

/* Returns whether the arrivals allow `anchor`, at the drift of `like`. */
bool leap_is_timely(const struct leap_sides *sides,
		    const struct leap_arrivals *arrivals,
		    struct leap_match anchor, const struct leap_trail *like);

/*
 * Returns hole `i`: the unmatched edges and marks between match `i` - 1 and
 * match `i`. Hole 0 comes before the first match, and the hole whose index is
 * the number of matches comes after the last. The result points into `sides`.
 */
struct leap_sides leap_match_hole(const struct leap_sides *sides,
				  const struct leap_matches *matches, size_t i);

#endif
