/* The steps from calipers to readings, for report.c. */
#ifndef LEAP_REPORT_ENERGY_MEASURE_H
#define LEAP_REPORT_ENERGY_MEASURE_H

#include "report/energy/curve.h"
#include "report/energy/report.h"

/* The private part of a report. */
struct leap_maker {
	struct leap_report_inputs in;
	struct leap_report *report;
	struct leap_diag *diag;
	struct leap_axis axis;
	/* The calipers of a trimmed run whose readings are not kept. */
	_Atomic size_t unkept_count;
	/* Those other than of power are built only if they are needed. */
	struct leap_curves curves[LEAP_STORED_QUANTITIES];
	/* A big array, with a record of each region's readings on all rails. */
	struct leap_reading *readings;
	struct leap_reading fetched[LEAP_MAX_SERIES]; /* a copy of a record */
};

/*
 * Gives each region its times, the flags that its caliper has, and `paused`.
 * Returns 0, -ENODATA if a caliper's clock is not tied to the capture, or
 * -ENOMEM.
 */
int leap_measure_place(struct leap_maker *maker);

/*
 * Measures every placed region into `readings`, which leap_report_free()
 * frees. It goes in order of time, so that few blocks are read twice, and uses
 * two threads for many regions. Returns 0 or a negative errno.
 */
int leap_measure_regions(struct leap_maker *maker);

/*
 * Measures between two places, into a reading for each of the report's rails.
 * `curves` is the maker's curves of every quantity, or this thread's copy of
 * them.
 */
void leap_measure_between(const struct leap_maker *maker,
			  const struct leap_curves *curves,
			  const struct leap_place ends[2],
			  struct leap_reading *readings);

#endif
