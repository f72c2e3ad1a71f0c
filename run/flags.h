/* The flags of calipers and results. docs/accuracy.md explains each. */
#ifndef LEAP_RUN_FLAGS_H
#define LEAP_RUN_FLAGS_H

#include <stddef.h>

#include "base/suggest.h"

/* Reasons to trust a result less. */
enum leap_flag {
	LEAP_FLAG_GAP = 1 << 0,
	LEAP_FLAG_CLIPPED = 1 << 1,
	LEAP_FLAG_SHORT = 1 << 2,
	LEAP_FLAG_OUTSIDE = 1 << 3,
	LEAP_FLAG_UNCLOSED = 1 << 4,
	LEAP_FLAG_COARSE_SYNC = 1 << 5,
	LEAP_FLAG_FAILED = 1 << 6,
	LEAP_FLAG_WARMUP = 1 << 7,
	LEAP_FLAG_SUSPECT = 1 << 8,
	LEAP_FLAG_PART_TIME = 1 << 9,
	LEAP_FLAG_PAUSED = 1 << 10,
	LEAP_FLAG_OFF_RATE = 1 << 11,
	/* These two describe a tag's calipers together, and no single one. */
	LEAP_FLAG_OVERLAP = 1 << 12,
	LEAP_FLAG_CORRELATED = 1 << 13,
	/* These describe a name's share in a profile. */
	LEAP_FLAG_UNRESOLVED = 1 << 14,
	LEAP_FLAG_NON_ADDITIVE = 1 << 15,
	LEAP_FLAG_UNNAMED = 1 << 16,
	LEAP_FLAG_EXITED = 1 << 17,
	LEAP_FLAG_BELOW_IDLE = 1 << 18,
	LEAP_FLAG_APERIODIC = 1 << 19, /* of a battery's life */
	/* A tag's statistics lack its command's slowest iterations. */
	LEAP_FLAG_TIMED_OUT = 1 << 20,
	LEAP_LAST_FLAG = LEAP_FLAG_TIMED_OUT
};

/* Text that is returned by value, so that it can be an argument. */
struct leap_flag_names {
	char text[208];
};

/* Returns the names of `flags`, joined by `separator`, or "ok" for none. */
struct leap_flag_names leap_flag_names(unsigned int flags, char separator);

/*
 * Returns the flag of a caliper or a tag that these `length` bytes name, in any
 * case, or 0.
 */
unsigned int leap_flag_find(const char *name, size_t length);

/*
 * Returns the remedy for an unknown flag `name` on a caliper: a suggestion, or
 * a list.
 */
struct leap_hint leap_flag_hint(const char *name);

/* No single caliper has these. */
#define LEAP_FLAGS_OF_TAGS                                                 \
	(LEAP_FLAG_OVERLAP | LEAP_FLAG_CORRELATED | LEAP_FLAG_UNRESOLVED | \
	 LEAP_FLAG_NON_ADDITIVE | LEAP_FLAG_UNNAMED | LEAP_FLAG_EXITED |   \
	 LEAP_FLAG_BELOW_IDLE | LEAP_FLAG_APERIODIC | LEAP_FLAG_TIMED_OUT)

/* A reading with any of these flags is left out of the statistics. */
#define LEAP_FLAGS_LEFT_OUT                                        \
	(LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP | LEAP_FLAG_OUTSIDE | \
	 LEAP_FLAG_UNCLOSED)

#endif
