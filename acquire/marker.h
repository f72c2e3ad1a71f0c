/*
 * The marker is the thread that makes sync marks, or collects those of the
 * kernel module. It makes a burst, then a steady pattern, and on request a last
 * burst, after which it ends. With a CPU load as its line it makes no marks
 * between the bursts, and pauses after the first and before the last.
 */
#ifndef LEAP_ACQUIRE_MARKER_H
#define LEAP_ACQUIRE_MARKER_H

#include "acquire/lines/line.h"
#include "base/ring.h"
#include "base/thread.h"
#include "capture/pattern.h"

/* A marker. Its owner starts and stops `thread`, and drains `marks`. */
struct leap_marker {
	struct leap_thread thread;
	struct leap_line *line;
	/*
	 * The owner may set these before it starts the thread. On a wire, the
	 * thread calls `before_wait` each time that it is about to sleep until
	 * `until_ns`. The call must be short, and must not touch the disk.
	 */
	void (*before_wait)(void *context, int64_t until_ns);
	void *context;
	struct leap_pattern pattern;
	struct leap_ring marks; /* of struct leap_mark */
	_Atomic uint64_t made; /* the number of marks so far */
	atomic_bool settled; /* the pause after a load's first burst is over */
	_Atomic uint64_t lost; /* marks that found no room in a queue */
	_Atomic uint64_t
		last_seq; /* the thread ends once `made` reaches this */
};

/*
 * Prepares a marker whose pattern is slow enough for a meter of `rate_hz`.
 * Returns 0 or -ENOMEM. The caller frees `marks` with leap_ring_free().
 */
int leap_marker_init(struct leap_marker *marker, struct leap_line *line,
		     double rate_hz);

/* Returns the marker's longest sleep, which is infinite for a load. */
double leap_marker_longest_wait_s(const struct leap_marker *marker);

/* Returns whether the first burst is over, so that the workload can start. */
bool leap_marker_has_led_in(const struct leap_marker *marker);

/* Asks for the last burst. The thread ends by itself after that. */
void leap_marker_lead_out(struct leap_marker *marker);

/* Warns if marks were lost. Call it after the thread has stopped. */
void leap_marker_warn_of_losses(const struct leap_marker *marker,
				struct leap_diag *diag);

#endif
