#include "report/follower.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/host.h"
#include "base/minmax.h"
#include "base/thread.h"

/*
 * The follower works whenever about this much has been written, which is 45 s
 * of eight channels at 10 kHz. Each turn then takes a few milliseconds, and
 * finds all that it reads in the file cache.
 */
#define TURN_BYTES 8e6
/* The first wait only tells how fast the capture grows. */
#define FIRST_WAIT_S 2.0
#define SHORTEST_WAIT_S 0.1
#define LONGEST_WAIT_S 60.0

struct leap_follower {
	struct leap_thread thread;
	struct leap_path path;
	pthread_mutex_t lock; /* held by whoever uses `known` */
	struct leap_followed known;
};

static void forget(struct leap_followed *known)
{
	leap_wire_progress_free(known->progress);
	leap_capture_close(known->capture);
	*known = (struct leap_followed){ 0 };
}

static int read_on(struct leap_follower *follower, struct leap_diag *diag)
{
	struct leap_followed *known = &follower->known;
	int ret;

	if (known->capture) {
		ret = leap_capture_extend(known->capture, diag);
	} else {
		known->progress = leap_wire_progress_new();
		ret = leap_capture_open(follower->path.text, &known->capture,
					diag);
	}
	if (ret)
		forget(known);
	return ret;
}

static void take_turn(struct leap_follower *follower)
{
	const struct leap_followed *known = &follower->known;
	struct leap_diag quiet = { 0 };

	pthread_mutex_lock(&follower->lock);
	if (!read_on(follower, &quiet) && known->progress)
		leap_sync_advance(&(struct leap_sync_inputs){
			.capture = known->capture,
			.board = &leap_capture_header(known->capture)->board,
			.marks = leap_capture_marks(known->capture),
			.progress = known->progress,
		});
	pthread_mutex_unlock(&follower->lock);
}

static int follow(void *context)
{
	struct leap_follower *follower = context;
	int64_t start_ns = leap_clock_ns(CLOCK_MONOTONIC);
	double wait_s = FIRST_WAIT_S;
	double done_bytes = 0;

	for (;;) {
		struct stat status = { 0 };
		double bytes, elapsed_s;

		leap_thread_sleep(&follower->thread,
				  leap_clock_ns(CLOCK_MONOTONIC) +
					  (int64_t)(wait_s * 1e9));
		if (follower->thread.stopping)
			return 0;
		stat(follower->path.text, &status);
		bytes = (double)status.st_size;
		elapsed_s =
			(double)(leap_clock_ns(CLOCK_MONOTONIC) - start_ns) /
			1e9;
		if (wait_s == LONGEST_WAIT_S ||
		    bytes - done_bytes > TURN_BYTES / 2) {
			take_turn(follower);
			done_bytes = bytes;
		}
		wait_s = leap_min(leap_max(elapsed_s * TURN_BYTES / (bytes + 1),
					   SHORTEST_WAIT_S),
				  LONGEST_WAIT_S);
	}
}

struct leap_follower *leap_follower_start(const char *path)
{
	struct leap_follower *follower = calloc(1, sizeof(*follower));

	if (!follower)
		return NULL;
	follower->thread.name = "leap-follower";
	follower->thread.body = follow;
	follower->thread.context = follower;
	follower->path = leap_path("", path);
	pthread_mutex_init(&follower->lock, NULL);
	if (!leap_thread_start(&follower->thread, &(struct leap_diag){ 0 }))
		return follower;
	leap_follower_free(follower);
	return NULL;
}

void leap_follower_free(struct leap_follower *follower)
{
	if (!follower)
		return;
	leap_thread_stop(&follower->thread, 0, &(struct leap_diag){ 0 });
	forget(&follower->known);
	pthread_mutex_destroy(&follower->lock);
	free(follower);
}

const struct leap_followed *leap_follower_lend(struct leap_follower *follower,
					       const char *path,
					       struct leap_diag *diag)
{
	if (!follower || strcmp(path, follower->path.text) != 0)
		return NULL;
	pthread_mutex_lock(&follower->lock);
	if (!read_on(follower, diag))
		return &follower->known;
	pthread_mutex_unlock(&follower->lock);
	return NULL;
}

void leap_follower_return(struct leap_follower *follower)
{
	pthread_mutex_unlock(&follower->lock);
}
