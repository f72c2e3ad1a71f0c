/* Tells what a report assumes of its rails' sensors, and what it doubts. */
#ifndef LEAP_REPORT_ENERGY_RAIL_NOTES_H
#define LEAP_REPORT_ENERGY_RAIL_NOTES_H

#include "base/print.h"
#include "report/energy/report.h"

/* A sentence, held by value. */
struct leap_rail_note {
	char text[768];
};

/*
 * Returns what is assumed of the sensor of one of the board's rails, as in "The
 * sensor of gpu0 and gpu1 updates every 100 ms (measured); ...". It is "" for
 * an ideal sensor, and for one that an earlier rail's sentence includes.
 */
struct leap_rail_note leap_rail_note(const struct leap_report *report,
				     size_t rail);

/*
 * Returns a sentence, without its full stop, that says how the run is trimmed,
 * or "" if it is not.
 */
struct leap_phrase leap_trimmed_note(const struct leap_report *report);

/* A rail's name, held by value. */
struct leap_rail_title {
	char text[LEAP_MAX_SERIES * (LEAP_NAME_SIZE + 3)];
};

/* Returns the name of a rail, and of the total as in "total = CPU + HDD". */
struct leap_rail_title leap_rail_title(const struct leap_report *report,
				       size_t rail);

/*
 * Warns of each caveat, assumption and suspect sensor, once all is measured. It
 * warns of a negative mean too, unless `any_polarity`.
 */
void leap_warn_of_rails(const struct leap_report *report, bool any_polarity,
			struct leap_diag *diag);

#endif
