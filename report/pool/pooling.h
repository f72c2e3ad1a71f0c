/*
 * Joins the sessions of a study, and runs of one study, into one report, so
 * that whatever reads results by tag treats them as one. docs/resuming.md has
 * the rules. Functions return 0, or a negative errno with a message.
 */
#ifndef LEAP_REPORT_POOL_POOLING_H
#define LEAP_REPORT_POOL_POOLING_H

#include "report/tags/summary.h"

/* One session to be pooled. Its results need no summary. */
struct leap_pooling_part {
	struct leap_results results;
	/* Its rounds go on from those of the part before, with their numbers.
	 */
	bool resumes;
	bool is_resumed; /* a later session has finished what it left undone */
};

/* What a pooled report points to. A zeroed pool is empty. */
struct leap_pooling {
	LEAP_ARRAY(struct leap_pooling_part) parts; /* the caller adds them */
	struct leap_session *sessions;
	struct leap_control control;
	cJSON *info; /* a run.json with all the commands and iterations */
};

/*
 * Makes the report of the pool's parts, which are at least one and must outlive
 * it. It refuses parts that are not of one study, and warns of what differs
 * between them. The caller frees the report, even on failure, before the pool.
 */
int leap_pooling_make(struct leap_pooling *pool, const char *name,
		      struct leap_report *report, struct leap_diag *diag);

/* Frees what the pool holds, but not its parts' results. */
void leap_pooling_free(struct leap_pooling *pool);

#endif
