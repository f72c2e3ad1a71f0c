#include "base/thread.h"

#include <string.h>
#include <sys/resource.h>

#include "base/cpu.h"
#include "base/host.h"

static void *run(void *argument)
{
	struct leap_thread *thread = argument;

	pthread_setname_np(pthread_self(), thread->name);
	thread->result = thread->body(thread->context);
	thread->ended = true;
	return NULL;
}

static int create_real_time(struct leap_thread *thread, int priority)
{
	const struct sched_param param = { .sched_priority = priority };
	pthread_attr_t attributes;
	int error = pthread_attr_init(&attributes);

	if (error)
		return error;
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &param);
	error = pthread_create(&thread->handle, &attributes, run, thread);
	pthread_attr_destroy(&attributes);
	return error;
}

/* A user's limit may allow a lower priority than the one that we prefer. */
static bool start_real_time(struct leap_thread *thread)
{
	struct rlimit limit;

	if (!create_real_time(thread, LEAP_REAL_TIME_PRIORITY))
		return true;
	return !getrlimit(RLIMIT_RTPRIO, &limit) && limit.rlim_cur > 0 &&
	       limit.rlim_cur < LEAP_REAL_TIME_PRIORITY &&
	       !create_real_time(thread, (int)limit.rlim_cur);
}

int leap_thread_start(struct leap_thread *thread, struct leap_diag *diag)
{
	int error = 0;

	sem_init(&thread->alarm, 0, 0);
	if (thread->real_time)
		thread->real_time = start_real_time(thread);
	if (!thread->real_time)
		error = pthread_create(&thread->handle, NULL, run, thread);
	thread->started = !error;
	if (!error)
		return 0;
	thread->result = -error;
	leap_set_error(&thread->diag,
		       "cannot start a thread: %s; check ulimit -u",
		       strerror(error));
	return leap_fail(diag, -error, "%s", thread->diag.error);
}

LEAP_EACH_WAKEUP void leap_thread_sleep(struct leap_thread *thread,
					int64_t until_ns)
{
	const struct timespec until = leap_timespec(until_ns);

	sem_clockwait(&thread->alarm, CLOCK_MONOTONIC, &until);
}

void leap_thread_wake(struct leap_thread *thread)
{
	if (thread->started)
		sem_post(&thread->alarm);
}

int leap_thread_stop(struct leap_thread *thread, int earlier,
		     struct leap_diag *diag)
{
	if (thread->started) {
		thread->stopping = true;
		leap_thread_wake(thread);
		pthread_join(thread->handle, NULL);
		sem_destroy(&thread->alarm);
		thread->started = false;
	}
	if (earlier || !thread->result)
		return earlier;
	return leap_fail(diag, thread->result, "%s", thread->diag.error);
}

void leap_sleep_until(int64_t until_ns)
{
	const struct timespec until = leap_timespec(until_ns);

	/* Even for a time that has passed, the kernel would set a timer. */
	if (until_ns <= leap_clock_ns(CLOCK_MONOTONIC))
		return;
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) ==
	       EINTR)
		;
}
