/*
 * Prints the table in docs/sync.md, from made-up captures.
 * Usage: sync_accuracy [SEEDS [PART-OF-A-CASE'S-NAME [SEEDS-TO-SKIP]]]
 */
#include "base/number.h"
#include "tests/support/harness.h"
#include "tests/support/made_up_score.h"

static const struct {
	const char *name;
	struct made_up plan;
	bool once;
} cases[] = {
	{ "plain", { .duration_s = 60 } },
	{ "±1 ppm wander, 20 s sine",
	  { .wander_ppm = 1, .wander_period_s = 20 } },
	{ "±1 ppm wander, 20 s sine, 17 edges a second",
	  { .wander_ppm = 1, .wander_period_s = 20, .least_pause_s = 0.04 } },
	{ "the same for a day",
	  { .duration_s = 86400,
	    .least_pause_s = 0.04,
	    .wander_ppm = 1,
	    .wander_period_s = 20,
	    .sparse = true,
	    .calipers = 500 * 1440 },
	  .once = true },
	{ "±1 ppm wander, 60 s sine",
	  { .wander_ppm = 1, .wander_period_s = 60 } },
	{ "±1 ppm wander, 600 s sine, 600 s run",
	  { .duration_s = 600, .wander_ppm = 1, .wander_period_s = 600 } },
	{ "±1 ppm wander, ramp", { .wander = WANDER_RAMP, .wander_ppm = 1 } },
	{ "±1 ppm wander, random walk",
	  { .wander = WANDER_WALK, .wander_ppm = 1 } },
	{ "±1 ppm wander, 20 s sine, fast marks at the ends",
	  { .wander_ppm = 1, .wander_period_s = 20, .bursts = 2 } },
	{ "±4 ppm wander, 20 s sine",
	  { .wander_ppm = 4, .wander_period_s = 20 } },
	{ "±20 ppm wander, 60 s sine",
	  { .wander_ppm = 20, .wander_period_s = 60 } },
	{ "500 µs brackets", { .bracket_s = 500e-6 } },
	{ "500 µs brackets, edges in the first tenth",
	  { .bracket_s = 500e-6, .place = PLACE_EARLY } },
	{ "500 µs brackets, edges at the very start",
	  { .bracket_s = 500e-6, .place = PLACE_START } },
	{ "a tenth lost, 2 false pulses a second, inverted",
	  { .lost_share = 0.1, .false_pulses_per_s = 2, .swing_v = -3.3 } },
	{ "noise of 8 % of the swing", { .noise_v = 0.264 } },
	{ "RC edges of 200 µs, 1 % noise",
	  { .rc_s = 200e-6, .noise_v = 0.033 } },
	{ "10 µs of jitter outside the brackets", { .jitter_s = 10e-6 } },
	{ "0.25 s run, fast marks at the ends",
	  { .duration_s = 0.25, .bursts = 2, .preempted_share = 0.05 } },
	{ "1 kHz", { .rate_hz = 1000 } },
	{ "100 Hz", { .rate_hz = 100 } },
	{ "no wire, 1 ms least latency", { .line = "none" } },
};

/* A whole name chooses one case, although it may be part of others. */
static bool is_chosen(const char *name, const char *choice)
{
	for (size_t i = 0; i < LEAP_COUNT(cases); i++)
		if (!strcmp(cases[i].name, choice))
			return !strcmp(name, choice);
	return strstr(name, choice);
}

int main(int argc, char **argv)
{
	uint64_t seeds = 200, skipped = 0;

	if ((argc > 1 && (leap_parse_u64(argv[1], &seeds) || !seeds)) ||
	    (argc > 3 && leap_parse_u64(argv[3], &skipped))) {
		fprintf(stderr, "usage: %s [SEEDS [CASE [SKIP]]]\n", argv[0]);
		return 2;
	}
	puts("| Simulated case | Worst error, µs | Worst in 95 % of runs, µs "
	     "| Inside the bound, % | Median bound, µs | Refused |\n"
	     "|---|--:|--:|--:|--:|--:|");
	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		struct made_up plan = cases[i].plan;
		struct made_up_score score;

		if (argc > 2 && !is_chosen(cases[i].name, argv[2]))
			continue;
		plan.seed_offset = skipped;
		score = made_up_trial(&plan, cases[i].once ? 1 : seeds);
		printf("| %s | %.1f | %.1f | %.2f | %.1f | %zu |\n",
		       cases[i].name, score.worst_s * 1e6,
		       score.usual_worst_s * 1e6, score.inside * 100,
		       score.median_bound_s * 1e6, score.refused);
		fflush(stdout);
	}
	return 0;
}
