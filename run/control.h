/* The control file, which lists the calipers. docs/calipers.md has its form. */
#ifndef LEAP_RUN_CONTROL_H
#define LEAP_RUN_CONTROL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/big_array.h"
#include "base/diag.h"
#include "run/flags.h"
#include "run/pause.h"

#define LEAP_TAG_CAPTURE "@capture"
#define LEAP_TAG_COMMAND "@command"
#define LEAP_TAG_IDLE "@idle"
#define LEAP_TAG_EFFECTIVE "@effective" /* only in a table of rounds */

/*
 * The limits of a control file. Calipers are counted in 32 bits, and their
 * different tags, commands, threads and processes are kept in memory.
 */
#define LEAP_MOST_CALIPERS 100000000
#define LEAP_MOST_CALIPER_NAMES 1000000

/* The clock on which a caliper's time is given. */
enum leap_timebase {
	LEAP_TIME_NONE, /* NA: the end of a caliper that was never closed */
	LEAP_TIME_TICKS, /* the host's counter */
	LEAP_TIME_CAPTURE, /* seconds on the capture's own clock */
	LEAP_TIME_MONOTONIC, /* nanoseconds; see enum leap_ns_clock */
	LEAP_TIME_LOCAL, /* ISO 8601 without a time zone */
	LEAP_TIME_UTC, /* ISO 8601 with a time zone */
};

/* The clock that a caliper's nanoseconds come from, as its `clock` key says. */
enum leap_ns_clock {
	LEAP_CLOCK_MONOTONIC,
	LEAP_CLOCK_BOOTTIME,
	LEAP_CLOCK_DEVICE, /* not the host's, so only durations count */
};

/* The value of that key for each enum leap_ns_clock. */
extern const char *const leap_ns_clock_names[LEAP_CLOCK_DEVICE + 1];

/* A point in time. `base` says which member of the union holds it. */
struct leap_moment {
	enum leap_timebase base;
	float within_s; /* how far it may be from the true time, if stated */
	union {
		uint64_t ticks;
		double capture_s;
		int64_t monotonic_ns;
		int64_t wall_ns; /* since 1970 */
	};
};

/*
 * One caliper of a control file. In a loaded file, its strings are valid UTF-8
 * and belong to the struct leap_control.
 */
struct leap_caliper_line {
	const char *description;
	/* In a loaded file, equal tags or commands have the same pointer. */
	const char *tag;
	const char *command; /* NULL where not stated */
	const char *thread; /* NULL where not stated */
	const char *process; /* set only for a span from a log */
	struct leap_moment start;
	/* On the same base as `start` and not before it, or LEAP_TIME_NONE. */
	struct leap_moment end;
	double work; /* NAN where not stated */
	int64_t round; /* -1 where not stated */
	uint32_t iteration; /* from 1; 0 where not stated */
	uint32_t warmup; /* set by a report: its warm-up, from 1; or 0 */
	uint32_t rep; /* its number among its tag's calipers, from 1 */
	uint32_t line; /* in the file, from 1; 0 if it is borrowed */
	enum leap_ns_clock clock;
	unsigned int flags; /* enum leap_flag bits, from the `flags` key */
};

/* Returns a caliper between two readings of the counter, with no other keys. */
static inline struct leap_caliper_line
leap_caliper_between(const char *tag, uint64_t start_ticks, uint64_t end_ticks)
{
	return (struct leap_caliper_line){
		.tag = tag,
		.start = { .base = LEAP_TIME_TICKS, .ticks = start_ticks },
		.end = { .base = LEAP_TIME_TICKS, .ticks = end_ticks },
		.work = NAN,
		.round = -1,
	};
}

struct leap_string_pool;

/* A loaded control file. */
struct leap_control {
	/* A big array, in the file's order. */
	LEAP_ARRAY(struct leap_caliper_line) calipers;
	struct leap_string_pool *names; /* tags, commands and so on, interned */
	struct leap_string_pool *descriptions;
	uint64_t ended_lines; /* the file's lines that have a line end */
	/* The run's, which flag the calipers. The file itself has none. */
	struct leap_pauses pauses;
};

/*
 * Reads a control file, a log that has calipers among its lines, or a logic
 * analyser's export of transitions. The only
 * tags with `@` that a file may use are `@command` and `@idle`. The caller
 * frees `control` with leap_control_free().
 *
 * Returns 0, or a negative errno with nothing to free. The message in `diag`
 * then names the first bad line.
 */
int leap_control_load(const char *path, struct leap_control *control,
		      struct leap_diag *diag);

/*
 * Does the same for the file of a run that did not end. A power cut may have
 * left it with half a line or with zeros, where it is taken to end, with a
 * warning.
 */
int leap_control_load_torn(const char *path, struct leap_control *control,
			   struct leap_diag *diag);

/*
 * Appends a copy of `caliper` and its strings, and numbers it within its tag.
 * `control` may be zeroed. Returns 0 or -ENOMEM.
 */
int leap_control_add(struct leap_control *control,
		     struct leap_caliper_line *caliper);

/* Returns how many calipers have leap's own tags, which start with `@`. */
size_t leap_control_count_own_tags(const struct leap_control *control);

/*
 * Appends copies of the `@command` and `@idle` calipers of `from` to `control`,
 * if `from` has more than one such caliper. They tell which of the other
 * calipers are warm-ups, and which iteration each belongs to. Returns 0 or
 * -ENOMEM.
 */
int leap_control_borrow_runs(struct leap_control *control,
			     const struct leap_control *from);

/* Frees what `control` holds and zeroes it. A zeroed one is harmless. */
void leap_control_free(struct leap_control *control);

/*
 * Writes one line that reads back as the same caliper. It does not lock `out`,
 * and the caller checks `out` for errors.
 */
void leap_control_put(FILE *out, const struct leap_caliper_line *caliper);

/*
 * Does the same for a caliper in ticks that comes straight from a workload, and
 * so has not been checked. A tag that is empty or starts with `@` gets `_` in
 * front, and a caliper that ends before it starts is written as unclosed.
 * `thread` is written unless the caliper names a thread itself.
 */
void leap_control_put_foreign(FILE *out,
			      const struct leap_caliper_line *caliper,
			      uint32_t thread);

#endif
