#include "capture/pattern.h"

#include <math.h>

#include "base/cpu.h"
#include "capture/marks.h"

#define BURST_SHORTEST_S 1.5e-3
#define STEADY_SHORTEST_S 20e-3 /* which makes 20 edges a second */
/*
 * Each edge costs a wake-up. From this rate on, sync is exact enough to do
 * without the shorter steady intervals, which leaves 17 edges a second.
 */
#define FINE_RATE_HZ 10000
#define FINE_LEAST_SPREAD 2
#define FEWEST_SCANS_PER_LEVEL 4
/* This is long compared with a thread's wake-up and a supply's lag. */
#define LOAD_SHORTEST_S 5e-3
#define FEWEST_SCANS_PER_LOAD 2
#define SETTLE_S 0.5
#define STATES (UINT64_C(1) << 48)

void leap_pattern_init(struct leap_pattern *pattern, double rate_hz,
		       uint64_t seed)
{
	double seen_s = FEWEST_SCANS_PER_LEVEL / rate_hz;

	*pattern = (struct leap_pattern){
		.burst_shortest_s = fmax(seen_s, BURST_SHORTEST_S),
		.steady_shortest_s = fmax(seen_s, STEADY_SHORTEST_S),
		.least_spread = rate_hz >= FINE_RATE_HZ ? FINE_LEAST_SPREAD : 1,
		.state = (seed >> 32 & UINT16_MAX) | (seed & UINT32_MAX) << 16,
	};
}

void leap_pattern_init_load(struct leap_pattern *pattern, double rate_hz,
			    uint64_t seed)
{
	leap_pattern_init(pattern, rate_hz, seed);
	pattern->burst_shortest_s =
		fmax(FEWEST_SCANS_PER_LOAD / rate_hz, LOAD_SHORTEST_S);
	/* Sync tells the two patterns apart by the pauses between them. */
	pattern->settle_s =
		fmax(LEAP_PATTERN_SPREAD * pattern->burst_shortest_s, SETTLE_S);
}

/*
 * This is erand48(), as POSIX defines it. The C library's lies on four pages,
 * which the marker would have to fetch at each wake-up.
 */
static double next_fraction(struct leap_pattern *pattern)
{
	pattern->state = (pattern->state * 0x5deece66d + 0xb) % STATES;
	return (double)pattern->state / (double)STATES;
}

LEAP_EACH_WAKEUP double leap_pattern_next_s(struct leap_pattern *pattern,
					    bool burst)
{
	double least = burst ? 1 : pattern->least_spread;

	return (burst ? pattern->burst_shortest_s :
			pattern->steady_shortest_s) *
	       (least + (LEAP_PATTERN_SPREAD - least) * next_fraction(pattern));
}

double leap_pattern_burst_s(const struct leap_pattern *pattern)
{
	int marks = pattern->settle_s > 0 ? LEAP_LOAD_MARKS : LEAP_BURST_MARKS;

	return pattern->settle_s + marks * pattern->burst_shortest_s *
					   (1 + LEAP_PATTERN_SPREAD) / 2;
}
