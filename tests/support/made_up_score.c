#include "tests/support/made_up_score.h"

#include <gsl/gsl_statistics_double.h>

#include "tests/support/harness.h"

struct tally {
	struct made_up_score score;
	LEAP_ARRAY(double) bounds_s;
	LEAP_ARRAY(double) worsts_s; /* of each run */
};

/* How far the sampling clock is ahead of the stream's own in this segment. */
static double unrecorded_s(const struct made_up *plan, size_t segment,
			   double stream_s)
{
	double lost_s = 0;

	for (size_t i = 0; i < LEAP_COUNT(plan->losses) && !plan->stamped;
	     i++) {
		if (plan->losses[i].kind == LOSS_UNCOUNTED && segment) {
			lost_s += plan->losses[i].length_s;
			segment--;
		} else if (plan->losses[i].kind == LOSS_SILENT &&
			   stream_s + lost_s >= plan->losses[i].at_s) {
			lost_s += plan->losses[i].length_s;
		}
	}
	return lost_s;
}

static void tally_segment(struct tally *tally, const struct made_up_run *run,
			  const struct leap_clock_map *map, size_t index)
{
	const struct leap_segment *segment =
		&leap_capture_track(run->capture, 0)->segments.at[index];
	const struct leap_segment_map *found = leap_map_find(map, 0, index);

	require(found, "segment %zu is not mapped", index);
	for (int i = 0; i <= run->plan.calipers; i++) {
		double stream_s =
			segment->begin_s + (segment->end_s - segment->begin_s) *
						   i / run->plan.calipers;
		uint64_t ticks = made_up_ticks(made_up_host_s(
			run,
			stream_s + unrecorded_s(&run->plan, index, stream_s)));
		struct leap_knot placed =
			leap_map_at_host(found, leap_map_host_s(map, ticks));
		double error_s = fabs(placed.stream_s - stream_s);

		require(isfinite(error_s), "no time at %g s", stream_s);
		tally->score.worst_s = fmax(tally->score.worst_s, error_s);
		tally->score.inside += error_s <= placed.err_s;
		assert_ok(LEAP_PUSH(tally->bounds_s, placed.err_s));
	}
}

static void tally_run(struct tally *tally, const struct made_up_run *run,
		      const struct leap_clock_map *map)
{
	tally->score.worst_s = 0;
	for (size_t i = 0;
	     i < leap_capture_track(run->capture, 0)->segments.count; i++)
		tally_segment(tally, run, map, i);
	assert_ok(LEAP_PUSH(tally->worsts_s, tally->score.worst_s));
	tally->score.warned += warnings[0] != '\0';
}

static struct made_up_score close_tally(struct tally *tally)
{
	size_t count = tally->bounds_s.count;
	size_t runs = tally->worsts_s.count;

	if (count && runs) {
		tally->score.worst_s =
			gsl_stats_max(tally->worsts_s.at, 1, runs);
		tally->score.usual_worst_s = gsl_stats_select(
			tally->worsts_s.at, 1, runs, runs - 1 - runs / 20);
		tally->score.inside /= (double)count;
		tally->score.median_bound_s =
			gsl_stats_median(tally->bounds_s.at, 1, count);
	}
	free(tally->bounds_s.at);
	free(tally->worsts_s.at);
	return tally->score;
}

struct made_up_score made_up_score(const struct made_up_run *run,
				   const struct leap_clock_map *map)
{
	struct tally tally = { 0 };

	tally_run(&tally, run, map);
	return close_tally(&tally);
}

struct made_up_score made_up_trial(const struct made_up *plan, size_t seeds)
{
	struct tally tally = { 0 };

	for (size_t seed = 1; seed <= seeds; seed++) {
		struct leap_clock_map map;
		struct made_up_run run;

		made_up_open(&run, plan, plan->seed_offset + seed);
		if (leap_sync(&run.inputs, &map, &diag)) {
			tally.score.refused++;
		} else {
			tally_run(&tally, &run, &map);
			leap_map_free(&map);
		}
		made_up_close(&run);
	}
	return close_tally(&tally);
}
