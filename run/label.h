/*
 * A run's label and commit, as keys of run.json. docs/history.md says what they
 * mean.
 */
#ifndef LEAP_RUN_LABEL_H
#define LEAP_RUN_LABEL_H

#include "base/json.h"

/* So many ids of 64 digits fit in what leap keeps of a program's output. */
#define LEAP_NEAREST_ANCESTORS 49
/* An ancestor is recorded by this much of its id. */
#define LEAP_ANCESTOR_DIGITS 12

/* A commit's whole id, of SHA-1 or SHA-256, or "". */
struct leap_commit_id {
	char text[65];
};

/* Returns the id that is the first line of `text`, or "" if that is none. */
struct leap_commit_id leap_commit_id(const char *text);

/*
 * Notes in `info` that its label, or its lack of one, was chosen, so that no
 * other replaces it. Returns false without memory.
 */
bool leap_label_fix(cJSON *info);

/* Returns whether `info` has a label, or was chosen to have none. */
bool leap_label_is_settled(const cJSON *info);

/*
 * Gives `info` the label and commit of `from`, if that is settled and the label
 * of `info` is not fixed. Returns false without memory.
 */
bool leap_label_offer(cJSON *info, const cJSON *from);

/* Does so whatever either of them has. A `from` of NULL removes the label. */
bool leap_label_copy(cJSON *info, const cJSON *from);

#endif
