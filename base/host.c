#include "base/host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

int64_t leap_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * LEAP_NS_PER_S + now.tv_nsec;
}

struct timespec leap_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / LEAP_NS_PER_S),
				  .tv_nsec = (long)(ns % LEAP_NS_PER_S) };
}

uint64_t leap_fresh_seed(void)
{
	uint64_t seed;

	/* Early in a board's boot, the kernel has no randomness to give. */
	if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) != sizeof(seed))
		seed = (uint64_t)leap_clock_ns(CLOCK_MONOTONIC);
	return seed;
}

const char *leap_sysfs_root(void)
{
	const char *root = getenv("LEAP_SYSFS");

	return root && *root ? root : "/sys";
}

void leap_cpu_columns_parse(const char *line, uint64_t ticks[LEAP_CPU_COLUMNS])
{
	line += strcspn(line, " ");
	for (size_t i = 0; i < LEAP_CPU_COLUMNS; i++) {
		char *end;

		ticks[i] = strtoull(line, &end, 10);
		line = end;
	}
}
