/* The host's side of synchronization: marks, and readings of its clocks. */
#ifndef LEAP_CAPTURE_MARKS_H
#define LEAP_CAPTURE_MARKS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/big_array.h"
#include "base/diag.h"
#include "capture/stream.h"

#define LEAP_BOOT_ID_SIZE 40

/*
 * The name of the sync line that is a CPU load, and the number of marks in each
 * of its patterns.
 */
#define LEAP_LINE_LOAD "load"
#define LEAP_LOAD_MARKS 40

/* The name that asks for no sync line. */
#define LEAP_LINE_NONE "none"

/*
 * One write to the sync line, between two readings of the counter. A capture
 * stores it as it is, and the head of a marks record holds several.
 */
struct leap_mark {
	uint64_t seq;
	uint64_t before_ticks;
	uint64_t after_ticks;
	uint32_t level; /* after the write: 0 or 1 */
	uint32_t zero;
};

_Static_assert(sizeof(struct leap_mark) == 32, "fixed by the format");

/* The host's clocks at one moment. A marks file has only the first two. */
struct leap_pair {
	uint64_t ticks;
	int64_t monotonic_ns;
	int64_t raw_ns; /* CLOCK_MONOTONIC_RAW; gives the counter's rate */
	int64_t boottime_ns;
	int64_t realtime_ns; /* for people; no result rests on it */
	uint64_t err_ticks; /* bound on the error of `ticks` */
};

struct leap_capture;

/*
 * One host's marks and pairs, each in order of their ticks. Read the marks with
 * leap_marks_count() and leap_marks_at(), since a capture's stay in its file.
 */
struct leap_marks {
	double ticks_per_second; /* 0 where unknown */
	char boot_id[LEAP_BOOT_ID_SIZE]; /* "" where unknown */
	bool by_load; /* the marks switched a CPU load, not a wire */
	char rail[LEAP_NAME_SIZE]; /* the rail that shows that load, or "" */
	LEAP_ARRAY(struct leap_mark) edges; /* big; empty with `capture` */
	const struct leap_capture *capture;
	size_t captured_count;
	/* A pointer, so that `leap-mark` need not link the capture's reader. */
	struct leap_mark (*read)(const struct leap_capture *, size_t index);
	LEAP_ARRAY(struct leap_pair) pairs;
};

/* Returns the number of marks. */
static inline size_t leap_marks_count(const struct leap_marks *marks)
{
	return marks->capture ? marks->captured_count : marks->edges.count;
}

/* Returns a mark. It is quick if the one before it was near. */
static inline struct leap_mark leap_marks_at(const struct leap_marks *marks,
					     size_t index)
{
	return marks->capture ? marks->read(marks->capture, index) :
				*LEAP_BIG_AT(marks->edges.at, index);
}

/*
 * Reads a marks file, which docs/formats.md describes. Returns 0 or a negative
 * errno. After success the caller frees `marks` with leap_marks_free().
 */
int leap_marks_load(const char *path, struct leap_marks *marks,
		    struct leap_diag *diag);

/*
 * Writes a marks file, and replaces `path` atomically. Returns 0 or a negative
 * errno.
 */
int leap_marks_save(const char *path, const struct leap_marks *marks,
		    struct leap_diag *diag);

/*
 * Appends the pairs from index `from_pair` on, and the edges from `from_edge`
 * on, to a saved file. Returns 0 or a negative errno.
 */
int leap_marks_append(const char *path, const struct leap_marks *marks,
		      size_t from_pair, size_t from_edge,
		      struct leap_diag *diag);

/* Frees the arrays and zeroes the struct. */
void leap_marks_free(struct leap_marks *marks);

/* Returns `ticks` - `origin_ticks`, which is exact up to 2^53 either way. */
static inline double leap_ticks_since(uint64_t ticks, uint64_t origin_ticks)
{
	return ticks >= origin_ticks ? (double)(ticks - origin_ticks) :
				       -(double)(origin_ticks - ticks);
}

#endif
