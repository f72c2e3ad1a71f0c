/*
 * Puts commits in order from what their runs recorded, without the repository.
 * docs/history.md has the rules.
 */
#ifndef LEAP_REPORT_TAGS_COMMITS_H
#define LEAP_REPORT_TAGS_COMMITS_H

#include "base/array.h"
#include "run/label.h"

#define LEAP_MOST_ANCESTORS 64

/* All that the runs say of one commit. */
struct leap_commit {
	struct leap_commit_id id;
	uint64_t key; /* the start of its id */
	double time_s;
	double author_time_s;
	double count; /* of itself and all its ancestors, or NAN */
	uint64_t ancestors[LEAP_MOST_ANCESTORS]; /* the nearest ones' keys */
	size_t ancestor_count;
	char started[32]; /* when its first run began */
	size_t rank; /* from 1, once the commits are ranked */
};

/* A set of commits. A zeroed one is empty. */
struct leap_commits {
	LEAP_ARRAY(struct leap_commit *) all;
};

/*
 * Adds the commit of a run's `info`, and sets `*commit` to it, or to NULL if
 * the run has none. The set owns it. Returns 0 or -ENOMEM.
 */
int leap_commits_add(struct leap_commits *commits, const cJSON *info,
		     const struct leap_commit **commit);

/* Sets each commit's rank. Returns 0 or -ENOMEM. */
int leap_commits_rank(struct leap_commits *commits);

/* Why a commit may not be the successor of the one that is ranked before it. */
enum leap_order_doubt {
	LEAP_NO_DOUBT,
	LEAP_DOUBT_TIED, /* nothing says which came first */
	LEAP_DOUBT_BRANCHED, /* it does not descend from that one */
};

/* Returns the doubt about two different commits, in their ranked order. */
enum leap_order_doubt leap_commits_doubt(const struct leap_commit *earlier,
					 const struct leap_commit *later);

/* Frees the commits. */
void leap_commits_free(struct leap_commits *commits);

#endif
