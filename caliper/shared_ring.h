/*
 * The memory that workloads share with leap, in layout 1. Programs have this
 * layout compiled in, so it can never change. A new layout would need a new
 * environment variable.
 *
 * A writer reserves bytes by advancing `head`, writes the record's first word
 * at once, and sets LEAP_RECORD_DONE in that word last. The single reader
 * zeroes what it has read, and then advances `tail`. Both positions count bytes
 * from the start of the run. A record never wraps: one that begins near the end
 * of the data continues into a margin.
 */
#ifndef LEAP_CALIPER_SHARED_RING_H
#define LEAP_CALIPER_SHARED_RING_H

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define LEAP_RING_VARIABLE "LEAP_CALIPERS" /* holds the file's path */
/* Holds the slowest sensor's resolution in nanoseconds, if leap knows it. */
#define LEAP_RESOLUTION_VARIABLE "LEAP_RESOLUTION_NS"
/* "leapring", little-endian */
#define LEAP_RING_MAGIC UINT64_C(0x676e69727061656c)
#define LEAP_RING_VERSION 1
#define LEAP_RING_MARGIN_BYTES 2048 /* enough for the longest record */
#define LEAP_RING_TEXT_BYTES 1000 /* the longest tag or description */

/* The whole file. `head` and `tail` have cache lines of their own. */
struct leap_shared_ring {
	uint64_t magic;
	uint32_t version;
	_Atomic uint32_t attached; /* nonzero once a workload has mapped it */
	uint64_t data_bytes; /* a power of two, without the margin */
	_Atomic uint64_t lost; /* calipers that found the ring full */
	_Atomic uint64_t cut; /* texts that were too long */
	_Alignas(128) _Atomic uint64_t head;
	_Alignas(128) _Atomic uint64_t tail;
	_Alignas(128) uint64_t data[];
};

static_assert(offsetof(struct leap_shared_ring, data) == 384, "fixed for good");

/*
 * A record's first word holds its size in bytes, which is a multiple of 8, two
 * flags, and the ID of the thread that wrote it.
 */
#define LEAP_RECORD_BYTES(word) ((size_t)((word)&0xffff))
#define LEAP_RECORD_DONE (UINT64_C(1) << 16)
#define LEAP_RECORD_IS_END (UINT64_C(1) << 17)
#define LEAP_RECORD_THREAD(word) ((uint32_t)((word) >> 32))

/*
 * A caliper's begin. The caliper's id is this record's position plus 1. In both
 * kinds of record, the text ends at a NUL or at the end of the record.
 */
struct leap_begin_record {
	_Atomic uint64_t word;
	uint64_t ticks;
	char tag[];
};

/*
 * A caliper's end. The record stops before `round` if the caliper has no round,
 * work or description.
 */
struct leap_end_record {
	_Atomic uint64_t word;
	uint64_t ticks;
	uint64_t id;
	int64_t round; /* negative for none */
	double work; /* negative for none */
	char description[];
};

#endif
