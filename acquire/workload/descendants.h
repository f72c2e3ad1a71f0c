/*
 * Finds and ends the calling process's descendants. The caller is a subreaper,
 * so orphans remain among them.
 */
#ifndef LEAP_ACQUIRE_WORKLOAD_DESCENDANTS_H
#define LEAP_ACQUIRE_WORKLOAD_DESCENDANTS_H

#include <stdbool.h>

/* Sends the signal to each of them, parents first. */
void leap_descendants_signal(int number);

/* Reaps the children that have ended, and returns whether any are left. */
bool leap_descendants_remain(void);

/*
 * Sends every descendant SIGTERM, and SIGKILL after `grace_ms`; with 0, only
 * SIGKILL. Returns true once all have ended, or false if some survive for 2 s
 * more, as another user's processes do.
 */
bool leap_descendants_end(int grace_ms);

#endif
