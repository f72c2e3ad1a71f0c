/* Takes the rounds that a later session repeated out of an earlier one. */
#ifndef LEAP_REPORT_POOL_REPLACED_H
#define LEAP_REPORT_POOL_REPLACED_H

#include "report/energy/report.h"

/*
 * Removes the rounds from `replaced` on from `in->control`, along with an
 * iteration that never ended. The idle baseline stays, and so does any caliper
 * that began before those, wherever its line stands. `ended` says that the
 * session was not killed. It warns if it removes a caliper that the workload
 * did not make. Returns 0, or a negative errno with a message.
 */
int leap_replaced_remove(const struct leap_report_inputs *in, uint32_t replaced,
			 bool ended, struct leap_diag *diag);

#endif
