/*
 * How far a bench has come. A round is whole if each of its commands has an
 * entry in run.json that was not interrupted, and an @command caliper that lies
 * within the samples. A command that failed by itself counts as done.
 */
#ifndef LEAP_REPORT_PROGRESS_H
#define LEAP_REPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"

struct leap_progress {
	uint32_t rounds; /* the number of the last whole round, or 0 */
	uint32_t holes; /* how many rounds before that one are not whole */
	bool begun; /* the round after it has left something */
	bool ended; /* the last session closed its capture, and no hook failed
		     */
};

/*
 * Finds the progress of the study in `folder`, over all its sessions. If the
 * last session cannot be synced, it has no whole round, and `diag` gets a
 * warning. Returns 0, or a negative errno with a message if anything else keeps
 * the rounds from being read.
 */
int leap_progress_find(const char *folder, struct leap_progress *progress,
		       struct leap_diag *diag);

#endif
