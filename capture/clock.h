/* Reads this host's clocks, and compares two such readings. */
#ifndef LEAP_CAPTURE_CLOCK_H
#define LEAP_CAPTURE_CLOCK_H

#include "capture/marks.h"

/*
 * Reads the counter and the clocks a few times, and returns the quickest try.
 */
struct leap_pair leap_pair_now(void);

/*
 * Copies the kernel's identifier of this boot into `id`, or "" if it has none.
 */
void leap_boot_id(char id[LEAP_BOOT_ID_SIZE]);

/* Returns whether the host was suspended between two pairs. */
bool leap_pairs_suspended(const struct leap_pair *earlier,
			  const struct leap_pair *later);

/*
 * Returns whether the counter, at `ticks_per_second`, advanced much more or
 * much less than CLOCK_MONOTONIC_RAW between two pairs.
 */
bool leap_pairs_jumped(const struct leap_pair *earlier,
		       const struct leap_pair *later, double ticks_per_second);

/*
 * Returns the counter's ticks per second of CLOCK_MONOTONIC_RAW, leaving out
 * any suspends. Returns 0 if the pairs do not tell.
 */
double leap_pairs_rate(const struct leap_pair *pairs, size_t count);

/* What leap_pairs_rate_on() keeps between its calls. It starts zeroed. */
struct leap_rate_so_far {
	size_t from; /* the first pair since the last suspend */
	/* What the stretches before that pair add up to. */
	double ticks;
	double raw_s;
};

/*
 * Returns what leap_pairs_rate() does, if it has been called for each `count`
 * from 1 on.
 */
double leap_pairs_rate_on(struct leap_rate_so_far *so_far,
			  const struct leap_pair *pairs, size_t count);

#endif
