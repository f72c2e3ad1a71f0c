/*
 * A follower indexes and syncs a capture in the background, while it is being
 * written. An analysis that is given the follower then only has to do the last
 * minute or so, and gets the same results as without it.
 */
#ifndef LEAP_REPORT_FOLLOWER_H
#define LEAP_REPORT_FOLLOWER_H

#include "sync/sync.h"

struct leap_follower;

/*
 * Returns a follower of the capture at `path`, which need not exist yet. It
 * returns NULL if it cannot start, which only costs time. The caller frees it
 * with leap_follower_free(), after closing every analysis that it was given to.
 */
struct leap_follower *leap_follower_start(const char *path);

/* Stops and frees the follower. NULL is harmless. */
void leap_follower_free(struct leap_follower *follower);

/* What a follower has found out so far. The follower owns it. */
struct leap_followed {
	struct leap_capture *capture;
	/* Of the sync by its own marks and board. It may be NULL. */
	struct leap_wire_progress *progress;
};

/*
 * Brings the follower's capture up to date, with the warnings of
 * leap_capture_open(), and lends it out. The follower rests until the same
 * thread calls leap_follower_return(). Returns NULL if `follower` is NULL,
 * follows another file than `path`, or cannot read it.
 */
const struct leap_followed *leap_follower_lend(struct leap_follower *follower,
					       const char *path,
					       struct leap_diag *diag);

/* Takes back what leap_follower_lend() has lent. */
void leap_follower_return(struct leap_follower *follower);

#endif
