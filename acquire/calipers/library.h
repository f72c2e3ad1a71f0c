/*
 * The reading side of libleap. It creates the ring that caliper/shared_ring.h
 * describes, and pairs the records of each caliper's begin and end.
 */
#ifndef LEAP_ACQUIRE_CALIPERS_LIBRARY_H
#define LEAP_ACQUIRE_CALIPERS_LIBRARY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/diag.h"

/*
 * The ring, and the calipers that have begun but not ended. It is all in shared
 * memory, so that a forked process can take over from leap.
 */
struct leap_library_calipers;

/*
 * Creates a ring of at least `bytes` in a new file at `path`. Returns 0, or a
 * negative errno with a message. The caller frees `*library` with
 * leap_library_calipers_close(), and removes the file.
 */
int leap_library_calipers_open(const char *path, size_t bytes,
			       struct leap_library_calipers **library,
			       struct leap_diag *diag);

/* Unmaps the ring and frees `library`. NULL is harmless. */
void leap_library_calipers_close(struct leap_library_calipers *library);

/*
 * Writes the calipers that have ended to `lines`, in a control file's form. If
 * the workload has `gone`, it also writes those that are still open, and warns
 * if any text was cut.
 */
void leap_library_calipers_take(struct leap_library_calipers *library,
				bool gone, FILE *lines, struct leap_diag *diag);

/* Returns whether the ring holds anything that has not been taken. */
bool leap_library_calipers_waiting(const struct leap_library_calipers *library);

/* Returns whether any program has mapped the ring. */
bool leap_library_calipers_in_use(const struct leap_library_calipers *library);

/*
 * Lets any thread see how full the ring is. The positions are locked in memory,
 * so reading them never waits for a disk; they are NULL if that was refused.
 */
struct leap_ring_gauge {
	const _Atomic uint64_t *head;
	const _Atomic uint64_t *tail;
	uint64_t filling_bytes;
};

/* Returns the ring's gauge, which lasts as long as `library`. */
struct leap_ring_gauge
leap_library_calipers_gauge(const struct leap_library_calipers *library);

/* Returns whether a burst of calipers has begun to fill the ring. */
static inline bool leap_ring_is_filling(const struct leap_ring_gauge *gauge)
{
	return gauge->head &&
	       *gauge->head > *gauge->tail + gauge->filling_bytes;
}

/*
 * Returns the number of calipers lost because the ring was full, or because too
 * many were open at once.
 */
uint64_t
leap_library_calipers_lost(const struct leap_library_calipers *library);

#endif
