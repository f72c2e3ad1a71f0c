/*
 * Warns of iterations that time out and of metrics that give no number. A study
 * has thousands of iterations, so each kind of trouble is told only once.
 */
#ifndef LEAP_ACQUIRE_WORKLOAD_MISHAPS_H
#define LEAP_ACQUIRE_WORKLOAD_MISHAPS_H

#include "acquire/workload/workload.h"

/* What has gone wrong in a run so far. It starts zeroed. */
struct leap_mishaps {
	size_t iterations;
	size_t timeouts;
	bool warned_of[LEAP_MOST_METRICS];
};

/* Counts an iteration, and warns if it is the first to time out. */
void leap_mishaps_see_iteration(struct leap_mishaps *mishaps,
				const struct leap_outcome *iteration,
				struct leap_diag *diag);

/*
 * Returns the value of the metric at `place`, from the `outcome` of its turn
 * after `iteration`. If it has none, it returns NAN and says why.
 */
double leap_mishaps_see_metric(struct leap_mishaps *mishaps,
			       const struct leap_metrics *metrics, size_t place,
			       const struct leap_outcome *iteration,
			       const struct leap_outcome *outcome,
			       struct leap_diag *diag);

/* Says at the end how many iterations timed out, if several did. */
void leap_mishaps_sum_up(const struct leap_mishaps *mishaps,
			 struct leap_diag *diag);

#endif
