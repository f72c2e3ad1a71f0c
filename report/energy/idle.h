/* The idle baseline, from the calipers tagged @idle. */
#ifndef LEAP_REPORT_ENERGY_IDLE_H
#define LEAP_REPORT_ENERGY_IDLE_H

#include "report/energy/report.h"

/*
 * A baseline's interval comes from the means of this many batches, since they
 * are much less correlated than single samples.
 */
#define LEAP_IDLE_BATCHES 10

/*
 * Fills in report->idle. It warns if a rail's power differs between the first
 * and the last @idle caliper.
 */
void leap_idle_measure(struct leap_report *report, struct leap_diag *diag);

#endif
