/*
 * The observations that a summary's statistics are taken over. Each is called a
 * unit, and is either one caliper or the sum of a tag's calipers in one
 * iteration.
 */
#ifndef LEAP_REPORT_TAGS_OBSERVATIONS_H
#define LEAP_REPORT_TAGS_OBSERVATIONS_H

#include "report/tags/groups.h"

/* An observation's figures of current. They are NAN where its rail has none. */
struct leap_unit_amps {
	double charge_c;
	double charge_err_c;
	/* The part that is for small steps: its sum, and its sum of squares. */
	double scatter_err_c;
	double scatter_squares;
	/* Means times durations, to weight a mean. */
	double mean_a_by_s;
	double mean_v_by_s;
	/* The extremes, which are not sums. */
	double min_a;
	double peak_a;
};

/* Adds `more` to `sum`, which is zeroed if this is the `first`. */
void leap_unit_amps_add(struct leap_unit_amps *sum,
			const struct leap_unit_amps *more, bool first);

/* One observation on one rail. Its figures are sums over its calipers. */
struct leap_unit {
	size_t calipers;
	double energy_j;
	double energy_err_j;
	/* The part of that which is the sensors' tolerance. */
	double gain_err_j;
	/* The part that is for small steps: its sum, and its sum of squares. */
	double scatter_err_j;
	double scatter_squares;
	/* The idle baseline over its time, and half that energy's interval. */
	double idle_j;
	double idle_half_j;
	double idle_ranges_j; /* its error from `ranges_err_w` */
	double begin_s; /* the start of its first caliper, on the axis */
	double duration_s;
	double short_s; /* the part of it in calipers that are flagged `short`
			 */
	double mean_w_by_s; /* mean power times duration, to weight a mean */
	double work; /* NAN unless each caliper states it */
	double coverage; /* the least of its calipers' */
	double fact; /* 0, until a caller puts a figure of run.json here */
	struct leap_unit_amps amps;
	uint32_t session; /* as in struct leap_origin */
	uint32_t iteration; /* 0 where it has none */
	unsigned int flags;
};

/* An iterator over a group's units. A copy continues independently. */
struct leap_units {
	const struct leap_report *report;
	/*
	 * The regions still to come, in order of time, and first of iteration
	 * if `by_iteration`.
	 */
	struct leap_group rest;
	bool by_iteration;
	double reached_s; /* the latest end so far; at first -INFINITY */
};

/*
 * Fills `units` with the next unit on each of `count` rails, starting at
 * `rail`. A sum of calipers that overlap is flagged `overlap`, and so is a
 * single caliper that overlaps an earlier one. Returns false if no unit is
 * left.
 */
bool leap_units_next(struct leap_units *walk, size_t rail, size_t count,
		     struct leap_unit *units);

#endif
