/*
 * Sets a sample against its limit. Each function fills in the finding's figures
 * and verdict, and what would settle it. The finding must have its limit.
 */
#ifndef LEAP_REPORT_CHECK_JUDGE_H
#define LEAP_REPORT_CHECK_JUDGE_H

#include "report/check/check_sample.h"

/* Judges the sample's mean. */
void leap_judge_absolute(struct leap_finding *finding,
			 const struct leap_sample *sample);

/*
 * Judges B's increase over A. If `paired`, the samples must have been through
 * leap_sample_pair().
 */
void leap_judge_relative(struct leap_finding *finding, struct leap_sourced a,
			 struct leap_sourced b, bool paired);

/* Judges B's increase over `count` old runs, which are two or more. */
void leap_judge_between_runs(struct leap_finding *finding,
			     const struct leap_sample *old, size_t count,
			     struct leap_sourced b);

#endif
