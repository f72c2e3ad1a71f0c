#include "acquire/errands.h"

#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/host.h"
#include "caliper/counter.h"

/* After this long, the writer must be held up by its disk or its pipe. */
#define OVERDUE_NS 450000000

int leap_errands_open(struct leap_errands *errands, struct leap_inbox *inbox,
		      int signal_fd, struct leap_diag *diag)
{
	*errands = (struct leap_errands){
		.inbox = inbox,
		.gauge = inbox && inbox->library ?
				 leap_library_calipers_gauge(inbox->library) :
				 (struct leap_ring_gauge){ 0 },
		.signal_fd = signal_fd,
		.wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
		.awake_ticks = leap_counter_read(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	pthread_mutex_lock(&errands->lock);
	if (errands->wake_fd < 0)
		return leap_fail(diag, -errno,
				 "cannot make an eventfd: %s; check ulimit -n",
				 strerror(errno));
	return 0;
}

void leap_errands_close(struct leap_errands *errands)
{
	pthread_mutex_unlock(&errands->lock);
	pthread_mutex_destroy(&errands->lock);
	if (errands->wake_fd >= 0)
		close(errands->wake_fd);
}

void leap_errands_wait(struct leap_errands *errands, struct pollfd *waits,
		       size_t count, int wait_ms, bool watched)
{
	eventfd_t wakes;

	errands->inbox_wait_ms =
		errands->inbox ? leap_inbox_wait_ms(errands->inbox, watched) :
				 INT_MAX;
	errands->watched = watched;
	wait_ms = MIN(wait_ms, errands->inbox_wait_ms);
	errands->done_ns = leap_clock_ns(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&errands->lock);
	poll(waits, count, wait_ms);
	pthread_mutex_lock(&errands->lock);
	for (size_t i = 0; i < count; i++)
		if (waits[i].fd == errands->wake_fd && waits[i].revents)
			eventfd_read(errands->wake_fd, &wakes);
}

/* A flood is left to the main thread, as it would hold up the scans. */
static void drain(struct leap_errands *errands)
{
	bool flooded =
		errands->inbox->busy || leap_ring_is_filling(&errands->gauge);

	if (!flooded)
		errands->result =
			leap_inbox_drain(errands->inbox, &errands->diag);
	if (flooded || errands->result ||
	    leap_inbox_wait_ms(errands->inbox, errands->watched) <
		    errands->inbox_wait_ms)
		leap_errands_wake(errands);
}

void leap_errands_run(struct leap_errands *errands)
{
	uint64_t before_ticks;

	if (!errands || pthread_mutex_trylock(&errands->lock))
		return;
	before_ticks = leap_counter_read();
	if (!poll(&(struct pollfd){ errands->signal_fd, POLLIN, 0 }, 1, 0))
		errands->awake_ticks = before_ticks;
	if (errands->inbox && !errands->result)
		drain(errands);
	errands->done_ns = leap_clock_ns(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&errands->lock);
}

LEAP_EACH_WAKEUP void leap_errands_glance(struct leap_errands *errands,
					  int64_t now_ns)
{
	if (errands && (now_ns > errands->done_ns + OVERDUE_NS ||
			leap_ring_is_filling(&errands->gauge)))
		leap_errands_wake(errands);
}

void leap_errands_wake(const struct leap_errands *errands)
{
	if (errands)
		eventfd_write(errands->wake_fd, 1);
}
