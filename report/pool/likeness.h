/* Whether sessions are alike enough to be pooled, and how they differ. */
#ifndef LEAP_REPORT_POOL_LIKENESS_H
#define LEAP_REPORT_POOL_LIKENESS_H

#include "report/pool/pooling.h"

/*
 * Returns whether the two have a capture in common, as a run has with its copy,
 * and a study with one of its sessions.
 */
bool leap_is_same_measurement(const struct leap_report *a,
			      const struct leap_report *b);

/*
 * Refuses parts that are not of one study, or that are the same measurement
 * twice. It warns if their commands, labels, machines or boards differ. Returns
 * 0, or a negative errno with a message.
 */
int leap_pooling_vet(const struct leap_pooling *pool, struct leap_diag *diag);

/*
 * Warns, once, if a tag's energy differs between the sessions of a pooled
 * report by more than its scatter within them explains.
 */
void leap_pooling_warn_of_levels(const struct leap_report *report,
				 const struct leap_summary *summary,
				 struct leap_diag *diag);

#endif
