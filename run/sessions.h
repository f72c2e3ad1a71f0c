/*
 * The sessions of a resumed study. The first is the run folder itself, and each
 * later one is a whole run within it, called session-2, session-3 and so on.
 */
#ifndef LEAP_RUN_SESSIONS_H
#define LEAP_RUN_SESSIONS_H

#include "base/json.h"
#include "base/path.h"

/*
 * The key in a later session's run.json that gives the number of its first
 * round. It replaces all rounds from that one on in the sessions before it.
 */
#define LEAP_FIRST_ITERATION_KEY "first_iteration"

/* Stands for the first replaced round of a session that has none. */
#define LEAP_NONE_REPLACED UINT32_MAX

/* Returns the folder of the run's session `number`, which counts from 1. */
struct leap_path leap_session_folder(const char *folder, size_t number);

/*
 * Returns that session's run.json as it is stored, or NULL if it cannot be
 * read. The caller frees it with cJSON_Delete().
 */
cJSON *leap_session_info(const char *folder, size_t number);

/* Returns the highest number among the run's sessions, which is at least 1. */
size_t leap_session_count(const char *folder);

/* Returns the number of the first round of the session that `info` describes.
 */
uint32_t leap_session_first_round(const cJSON *info);

/* Returns whether `info` is a session's final run.json, which a kill prevents.
 */
bool leap_session_has_ended(const cJSON *info);

/* The rounds that one session adds to its study: from `first`, to `replaced`.
 */
struct leap_session_rounds {
	bool described; /* it has a readable run.json */
	bool ended; /* that is its final one, so it was not killed */
	uint32_t first;
	uint32_t replaced;
};

/*
 * Returns the rounds of each of the run's `count` sessions, or NULL without
 * memory. The caller must free() the array.
 */
struct leap_session_rounds *leap_session_rounds(const char *folder,
						size_t count);

/*
 * Removes the rounds from `replaced` on from a session's run.json. Warm-ups
 * stay. `info` may be NULL.
 */
void leap_session_trim_info(cJSON *info, uint32_t replaced);

#endif
