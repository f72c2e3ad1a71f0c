/*
 * The main thread's routine work during a capture: draining calipers, and
 * noting that leap has not been stopped. A recorder's threads wake anyway, so
 * they do it, and the main thread sleeps until something happens.
 */
#ifndef LEAP_ACQUIRE_ERRANDS_H
#define LEAP_ACQUIRE_ERRANDS_H

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "acquire/calipers/gather.h"

/* The main thread may use these fields, except during leap_errands_wait(). */
struct leap_errands {
	struct leap_inbox *inbox; /* or NULL */
	int signal_fd;
	int wake_fd; /* readable when the main thread is needed */
	/* No stop of leap that is yet to be seen began earlier. */
	uint64_t awake_ticks;
	int result; /* of another thread's drain */
	struct leap_diag diag; /* explains `result` */

	pthread_mutex_t lock; /* the main thread holds it unless it waits */
	struct leap_ring_gauge gauge;
	_Atomic int64_t done_ns; /* when any thread last did the errands */
	/* These are of the main thread's present wait. */
	bool watched;
	int inbox_wait_ms;
};

/*
 * Prepares the errands, on the main thread. Returns 0, or a negative errno with
 * the message in `diag`. In both cases, call leap_errands_close() once the
 * recorder's threads have ended.
 */
int leap_errands_open(struct leap_errands *errands, struct leap_inbox *inbox,
		      int signal_fd, struct leap_diag *diag);

/* Frees what leap_errands_open() made. */
void leap_errands_close(struct leap_errands *errands);

/*
 * Works like poll(), for the main thread. `waits` must include `wake_fd`. It
 * returns early if calipers need that thread. The ring is `watched` if some
 * thread calls leap_errands_glance() about 20 times a second.
 */
void leap_errands_wait(struct leap_errands *errands, struct pollfd *waits,
		       size_t count, int wait_ms, bool watched);

/* The next three are for the recorder's threads, and do nothing for NULL. */

/* Does the errands, unless the main thread is awake. It may touch the disk. */
void leap_errands_run(struct leap_errands *errands);

/*
 * Wakes the main thread if libleap's ring is filling, or if the errands are
 * overdue. It never blocks, so a real-time thread may call it.
 */
void leap_errands_glance(struct leap_errands *errands, int64_t now_ns);

/* Ends the main thread's present or next wait. */
void leap_errands_wake(const struct leap_errands *errands);

#endif
