/* A short capture that doctor and calibrate examine, and then throw away. */
#ifndef LEAP_CLI_TRIAL_H
#define LEAP_CLI_TRIAL_H

#include "acquire/rig.h"
#include "report/analysis.h"

/*
 * Samples for `duration_s`, and opens the result at LEAP_DEPTH_CAPTURE. Nothing
 * stays on the disk, and the caller judges the rails' polarity. Returns 0 or a
 * negative errno, with the message in cli_diag. On success the caller calls
 * leap_analysis_close().
 */
int cli_trial(const struct leap_rig_options *options, double duration_s,
	      struct leap_analysis **analysis);

#endif
