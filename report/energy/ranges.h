/* Finds how a rail's energy and time are spread over its instrument's ranges.
 */
#ifndef LEAP_REPORT_ENERGY_RANGES_H
#define LEAP_REPORT_ENERGY_RANGES_H

#include "report/energy/report.h"

/* Sums over some regions. Gaps are left out. */
struct leap_range_use {
	/* Of what the rail's input measures, in coulombs or else in joules. */
	double integral[LEAP_MAX_RANGES];
	double time_s[LEAP_MAX_RANGES];
};

/* Returns the watts for one unit of a rail's input, at a mean of `mean_v`. */
static inline double leap_watts_per_input(const struct leap_rail *rail,
					  double mean_v)
{
	return rail->supply.present	      ? mean_v :
	       leap_rail_assumes_supply(rail) ? rail->supply_v :
						1;
}

/*
 * Adds a region's samples to `use`, each in the range that took it, or where
 * that is not stored, in the one that its value lies in. The rail's `accuracy`
 * must have ranges. Returns 0, -ENOMEM, or -ENODATA if the means of a trimmed
 * run hide the ranges.
 */
int leap_range_use_add(struct leap_range_use *use,
		       const struct leap_report *report, size_t rail,
		       const struct leap_region *region);

#endif
