/* The loop that repeats an operation for as long as the sensor needs. */
#include <stdlib.h>
#include <time.h>

#include "caliper/include/leap/caliper.h"
#include "caliper/shared_ring.h"

/* caliper/python/leap.py has the same numbers. */
#define NS_PER_MS 1000000
/* Twice what a caliper needs so as not to be flagged `short`. */
#define RESOLUTIONS 20
#define SHORTEST_BATCH_MS 100
#define UNKNOWN_SENSOR_BATCH_MS 1000
#define UNMEASURED_BATCH_MS 10
#define LONGEST_RESOLUTION_NS 3600000000000
/* A batch reads the clock about this often, and so ends nearly on time. */
#define STRIDES 32

static_assert(sizeof(struct leap_loop) == 192, "fixed for good");

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static int64_t suitable_batch_ns(void)
{
	const char *text = secure_getenv(LEAP_RESOLUTION_VARIABLE);
	char *end = NULL;
	long long resolution_ns = text ? strtoll(text, &end, 10) : 0;
	int64_t batch_ms = SHORTEST_BATCH_MS;

	if (!secure_getenv(LEAP_RING_VARIABLE))
		batch_ms = UNMEASURED_BATCH_MS;
	else if (resolution_ns <= 0 || resolution_ns > LONGEST_RESOLUTION_NS ||
		 *end)
		batch_ms = UNKNOWN_SENSOR_BATCH_MS;
	else if (RESOLUTIONS * resolution_ns > batch_ms * NS_PER_MS)
		return RESOLUTIONS * resolution_ns;
	return batch_ms * NS_PER_MS;
}

struct leap_loop leap_loop_begin(const char *tag, uint32_t batches)
{
	return (struct leap_loop){ .tag = (uintptr_t)tag,
				   .batches_left = (uint64_t)batches + 1,
				   .batch_ns = suitable_batch_ns() };
}

/* The first batch has no caliper to end. Its stride grows, and caches fill. */
static void end_batch(struct leap_loop *loop)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *tag = (const char *)(uintptr_t)loop->tag;

	leap_caliper_work(&loop->caliper, (double)loop->done);
	leap_caliper_end(&loop->caliper);
	if (!--loop->batches_left)
		return;
	loop->caliper = leap_caliper_begin(tag);
	loop->done = 0;
	loop->batch_start_ns = loop->stride_start_ns = now_ns();
}

/*
 * The clock ends a batch, and not a count that was found beforehand. So no
 * batch is too short, even if the operation becomes faster.
 */
uint64_t leap_loop_next(struct leap_loop *loop)
{
	int64_t at_ns = now_ns();
	int64_t stride_ns = at_ns - loop->stride_start_ns;

	if (!loop->batches_left)
		return 0;
	loop->stride_start_ns = at_ns;
	if (!loop->stride) {
		loop->batch_start_ns = at_ns;
		return loop->stride = 1;
	}
	loop->done += loop->stride;
	if (at_ns - loop->batch_start_ns >= loop->batch_ns)
		end_batch(loop);
	/* A body that the compiler removed takes no time, at any stride. */
	if (stride_ns < loop->batch_ns / STRIDES && loop->stride < UINT32_MAX)
		loop->stride *= 2;
	else if (stride_ns > 4 * loop->batch_ns / STRIDES && loop->stride > 1)
		loop->stride /= 2;
	return loop->batches_left ? loop->stride : 0;
}
