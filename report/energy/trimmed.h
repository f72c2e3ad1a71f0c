/* Brings what a trimmed run has kept of its original into its report. */
#ifndef LEAP_REPORT_ENERGY_TRIMMED_H
#define LEAP_REPORT_ENERGY_TRIMMED_H

#include "report/energy/measure.h"
#include "report/kept/kept.h"

/*
 * Sets a region's readings, without its own flags, to those that are kept.
 * Returns false if its caliper is not one of the original's.
 */
bool leap_trimmed_recall(const struct leap_maker *maker,
			 const struct leap_region *region,
			 struct leap_reading *readings);

/* Returns a reading as kept.leap stores it, without the flags of its region. */
struct leap_kept_reading leap_trimmed_reading(const struct leap_reading *from);

/*
 * Gives curves that are yet to be built the extremes of the original, which
 * bound their gaps. `kept` may be NULL.
 */
void leap_trimmed_prepare(struct leap_curves *curves,
			  const struct leap_kept *kept);

/* Tells built curves what the original showed of their sensors. */
void leap_trimmed_adjust(struct leap_curves *curves);

/*
 * Returns the board that says how a report's rails were sensed. That of a
 * trimmed run is its original's, whose inputs are bound to no channels.
 */
const struct leap_board *leap_sensing_board(const struct leap_report *report);

/* Returns a number that stands for a report's set of @idle calipers. */
uint64_t leap_trimmed_idle_key(const struct leap_report *report);

/*
 * Sets the idle baseline to the original's. Returns false if the report has
 * other @idle calipers, or nothing is kept.
 */
bool leap_trimmed_recall_idle(struct leap_report *report,
			      struct leap_diag *diag);

/* Warns that the run is trimmed, and of calipers measured from its means. */
void leap_trimmed_warn(const struct leap_maker *maker);

#endif
