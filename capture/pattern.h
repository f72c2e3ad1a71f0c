/*
 * Chooses when the sync line switches. The intervals are random, so that their
 * sequence identifies each edge.
 */
#ifndef LEAP_CAPTURE_PATTERN_H
#define LEAP_CAPTURE_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

/*
 * A burst is this many quick marks at each end of a run. They are enough to
 * sync the shortest run.
 */
#define LEAP_BURST_MARKS 24
/* An interval is between its shortest and this many times that. */
#define LEAP_PATTERN_SPREAD 4

/* A generator of intervals between marks. */
struct leap_pattern {
	double burst_shortest_s;
	double steady_shortest_s;
	/* A steady interval is at least this many times that. */
	double least_spread;
	/* For a load, the pause between a burst and the workload; else 0. */
	double settle_s;
	uint64_t state;
};

/*
 * Starts a pattern for a wire. It is slowed down if need be, so that an
 * instrument at `rate_hz` sees every level.
 */
void leap_pattern_init(struct leap_pattern *pattern, double rate_hz,
		       uint64_t seed);

/* Starts a pattern for a CPU load, whose bursts are longer and slower. */
void leap_pattern_init_load(struct leap_pattern *pattern, double rate_hz,
			    uint64_t seed);

/* Returns the time until the next mark, in a burst or else between bursts. */
double leap_pattern_next_s(struct leap_pattern *pattern, bool burst);

/* Returns how long a burst takes on average, including a load's pause. */
double leap_pattern_burst_s(const struct leap_pattern *pattern);

#endif
