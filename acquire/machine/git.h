/*
 * Asks git about the working folder's repository. git may then use no network,
 * write nothing, and start no program that the repository names. Call these
 * before anything is measured, and while no other thread runs.
 */
#ifndef LEAP_ACQUIRE_MACHINE_GIT_H
#define LEAP_ACQUIRE_MACHINE_GIT_H

#include "run/label.h"

/* The commit that is checked out. */
struct leap_git_head {
	struct leap_commit_id id; /* "" without git or outside a repository */
	int dirty; /* 1 if a tracked file differs, 0 if none, -1 if unknown */
};

/* Returns that commit. */
struct leap_git_head leap_git_head(void);

/*
 * Adds a commit's times, count and ancestors to `json`, from what git printed
 * for `cat-file commit`, `rev-list` and `rev-list --count`. Any of those may be
 * empty or cut short. Returns false without memory.
 */
bool leap_git_add_facts(cJSON *json, const char *commit, const char *nearest,
			const char *count);

/*
 * Sets `*label` to an object with the keys of run.json that label a run, which
 * is empty if there is no label. `text` is the user's label, "" for none, or
 * NULL for the commit. `machine` is leap_machine_describe()'s result, or NULL.
 * Returns 0 or a negative errno with a message. The caller frees the object.
 */
int leap_git_label(const char *text, const cJSON *machine, cJSON **label,
		   struct leap_diag *diag);

#endif
