#include "capture/clock.h"

#include <math.h>

#include "base/file.h"
#include "base/host.h"
#include "caliper/counter.h"

#define PAIR_TRIES 5
/* Far above the noise of a pair, even with a coarse clock source. */
#define NOTICEABLE_S 0.02
#define NOTICEABLE_RATE 2e-3

struct leap_pair leap_pair_now(void)
{
	struct leap_pair best = { .err_ticks = UINT64_MAX };

	for (int i = 0; i < PAIR_TRIES; i++) {
		uint64_t before = leap_counter_read();
		struct leap_pair pair;

		pair.monotonic_ns = leap_clock_ns(CLOCK_MONOTONIC);
		pair.raw_ns = leap_clock_ns(CLOCK_MONOTONIC_RAW);
		pair.boottime_ns = leap_clock_ns(CLOCK_BOOTTIME);
		pair.err_ticks = (leap_counter_read() - before + 1) / 2;
		pair.ticks = before + pair.err_ticks;
		pair.realtime_ns = leap_clock_ns(CLOCK_REALTIME);
		if (pair.err_ticks <= best.err_ticks)
			best = pair;
	}
	return best;
}

void leap_boot_id(char id[LEAP_BOOT_ID_SIZE])
{
	leap_file_read_line("/proc/sys/kernel/random/boot_id", id,
			    LEAP_BOOT_ID_SIZE);
}

static double seconds_between(int64_t earlier_ns, int64_t later_ns)
{
	return ((double)later_ns - (double)earlier_ns) / 1e9;
}

bool leap_pairs_suspended(const struct leap_pair *earlier,
			  const struct leap_pair *later)
{
	return seconds_between(earlier->boottime_ns, later->boottime_ns) -
		       seconds_between(earlier->monotonic_ns,
				       later->monotonic_ns) >
	       NOTICEABLE_S;
}

bool leap_pairs_jumped(const struct leap_pair *earlier,
		       const struct leap_pair *later, double ticks_per_second)
{
	double raw_s = seconds_between(earlier->raw_ns, later->raw_ns);

	return fabs(leap_ticks_since(later->ticks, earlier->ticks) /
			    ticks_per_second -
		    raw_s) > NOTICEABLE_S + NOTICEABLE_RATE * raw_s;
}

/* Only the ends of each stretch without a suspend are used. */
double leap_pairs_rate_on(struct leap_rate_so_far *so_far,
			  const struct leap_pair *pairs, size_t count)
{
	const struct leap_pair *first = &pairs[so_far->from];
	const struct leap_pair *last = &pairs[count - 1];
	bool resumed = last > first && leap_pairs_suspended(last - 1, last);
	double ticks, raw_s;

	last -= resumed;
	ticks = so_far->ticks + leap_ticks_since(last->ticks, first->ticks);
	raw_s = so_far->raw_s + seconds_between(first->raw_ns, last->raw_ns);
	if (resumed)
		*so_far = (struct leap_rate_so_far){ count - 1, ticks, raw_s };
	return ticks > 0 && raw_s > 0 ? ticks / raw_s : 0;
}

double leap_pairs_rate(const struct leap_pair *pairs, size_t count)
{
	struct leap_rate_so_far so_far = { 0 };
	double rate = 0;

	for (size_t i = 1; i <= count; i++)
		rate = leap_pairs_rate_on(&so_far, pairs, i);
	return rate;
}
