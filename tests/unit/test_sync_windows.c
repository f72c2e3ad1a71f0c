/* Sync by wire over many windows, and of a capture that grows. */
/* file_tags=slow */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/harness.h"
#include "tests/support/made_up_score.h"

#define US 1e-6
/* A window owns 4096 matches, and there are 20 a second. */
#define JOIN_S 204.8

static struct made_up_run run;
static struct leap_clock_map map;
static struct leap_marks foreign;

/* The rate is low so that the captures are quick to make. */
#define PLAN(...) (&(struct made_up){ .rate_hz = 500, __VA_ARGS__ })

static int release(void **state)
{
	(void)state;
	leap_map_free(&map);
	leap_marks_free(&foreign);
	if (run.capture)
		made_up_close(&run);
	run.capture = NULL;
	return 0;
}

static void reopen(const struct made_up *plan, unsigned long seed)
{
	release(NULL);
	made_up_open(&run, plan, seed);
}

/* Adds a run's marks, `later_s` later, to a marks file of another host. */
static void add_foreign_marks(const struct made_up_run *from, double later_s)
{
	for (size_t i = 0; i < from->marks.count; i++) {
		struct leap_mark mark = from->marks.at[i];

		mark.before_ticks += (uint64_t)(later_s * MADE_UP_TICKS_PER_S);
		mark.after_ticks += (uint64_t)(later_s * MADE_UP_TICKS_PER_S);
		assert_ok(LEAP_PUSH(foreign.edges, mark));
	}
	foreign.ticks_per_second = MADE_UP_TICKS_PER_S;
	snprintf(foreign.boot_id, sizeof(foreign.boot_id), "another-boot");
	run.inputs.marks = &foreign;
}

static int sync_run(void)
{
	leap_map_free(&map);
	warnings[0] = '\0';
	return leap_sync(&run.inputs, &map, &diag);
}

static const struct leap_segment_map *bounded(void)
{
	assert_ok(sync_run());
	assert_near(made_up_score(&run, &map).inside, 1, 0);
	return map.segments.at;
}

static void expect_refusal(const char *cause)
{
	require(sync_run() < 0, "not refused");
	assert_has(diag.error, cause);
}

static void test_the_bound_holds_across_joins(void **state)
{
	static const struct made_up plans[] = {
		{ .wander_ppm = 1, .wander_period_s = 20 },
		{ .wander_ppm = 1, .wander = WANDER_WALK },
		{ .wander_ppm = 20, .wander_period_s = 60 },
		{ .bracket_s = 500 * US, .place = PLACE_START },
		{ .jitter_s = 10 * US },
		{ .lost_share = 0.1 },
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(plans); i++) {
		struct made_up plan = plans[i];
		struct made_up_score score;

		plan.duration_s = 900;
		plan.sparse = true;
		plan.calipers = 9000;
		score = made_up_trial(&plan, 5);
		require(!score.refused && score.inside == 1,
			"plan %zu: %zu refused, %g inside", i, score.refused,
			score.inside);
		if (plan.wander_ppm == 1)
			assert_near(score.worst_s, 0, 5 * US);
	}
}

static void test_every_match_counts_once(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 700, .marks_until_s = 699.9), 1);
	for (int other_host = 0; other_host < 2; other_host++) {
		const struct leap_segment_map *found = bounded();

		assert_int_equal(found->edges_found, run.marks.count);
		assert_int_equal(found->edges_matched, run.marks.count);
		assert_int_equal(found->marks_expected, run.marks.count);
		assert_string_equal(warnings, "");
		add_foreign_marks(&run, 0);
	}
}

static void test_a_wire_that_is_dead_for_several_windows(void **state)
{
	static const struct {
		double from_s, until_s;
		const char *warning;
	} cases[] = { { -1, 600.04, "from 0.0 s to 600." },
		      { 30.09, 700.04, "from 30." },
		      { 300.09, 0, "s to 900.0 s" } };

	(void)state;
	for (size_t i = 0; i < 4 * LEAP_COUNT(cases); i++) {
		reopen(PLAN(.duration_s = 900, .drift_ppm = 3, .wander_ppm = 1,
			    .wander_period_s = 600,
			    .dead_from_s = cases[i / 4].from_s,
			    .dead_until_s = cases[i / 4].until_s,
			    .spikes_per_s = i & 2 ? 10 : 0),
		       i + 1);
		if (i & 1)
			add_foreign_marks(&run, 0);
		assert_true(bounded()->edges_matched > 4000);
		assert_has(warnings, cases[i / 4].warning);
	}
}

static void test_a_jump_is_refused_wherever_it_falls(void **state)
{
	static const double ats_s[] = { 3,	JOIN_S / 2, JOIN_S - 1,
					JOIN_S, JOIN_S + 1, 300,
					497 };

	(void)state;
	for (size_t i = 0; i < 4 * LEAP_COUNT(ats_s); i++) {
		double at_s = ats_s[i / 4], lost_s = i & 2 ? 700 : 0.05;
		const char *near;

		reopen(PLAN(.duration_s = 500 + lost_s,
			    .losses = { { at_s, lost_s, LOSS_SILENT } }),
		       i + 1);
		if (i & 1)
			add_foreign_marks(&run, 0);
		expect_refusal("time jumps near ");
		near = strstr(diag.error, "near ") + strlen("near ");
		assert_near(strtod(near, NULL), at_s, 0.5);
	}
}

static void test_a_sample_lost_near_a_join_widens_the_bound(void **state)
{
	(void)state;
	for (int i = -8; i <= 8; i++) {
		reopen(PLAN(.duration_s = 300, .calipers = 3000,
			    .losses = { { JOIN_S + 2 * i, 0.002,
					  LOSS_SILENT } }),
		       100 + i);
		if (sync_run()) {
			assert_has(diag.error, "time jumps");
			continue;
		}
		assert_has(warnings, "lost sample");
		assert_near(made_up_score(&run, &map).inside, 1, 0.002);
	}
}

static void test_jitter_in_one_window_widens_them_all(void **state)
{
	size_t mapped = 0;

	(void)state;
	for (unsigned long seed = 1; seed <= 4; seed++) {
		struct leap_segment_map *found;
		double least_s = INFINITY;

		reopen(PLAN(.duration_s = 500,
			    .losses = { { 100, 0.002, LOSS_SILENT } }),
		       seed);
		if (sync_run()) {
			assert_has(diag.error, "time jumps");
			continue;
		}
		found = map.segments.at;
		for (size_t k = 0; k < found->knots.count; k++)
			least_s = fmin(least_s, found->knots.at[k].err_s);
		/* One window cannot tell that lost sample from as much jitter.
		 */
		assert_true(least_s > 0.002 / 2);
		mapped++;
	}
	assert_true(mapped > 0);
}

static void test_false_levels_in_the_first_minutes(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 900, .floats_until_s = 200), 1);
	assert_true(bounded()->edges_matched > 13900);
	assert_has(warnings, "from 0.0 s to 200.");
}

/* At 1.8 V no edge is confirmed, and at 2.7 V the wire never seems at rest. */
static void test_most_of_the_capture_decides_the_levels(void **state)
{
	static const double swings_v[] = { 1.8, 2.7 };

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(swings_v); i++) {
		reopen(PLAN(.duration_s = 900, .swing_until_s = 150,
			    .later_swing_v = swings_v[i]),
		       1);
		assert_near(bounded()->median_err_s, 0, 30 * US);
	}
}

static void test_levels_that_sag_late_get_a_warning(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 900, .swing_until_s = 700,
		    .later_swing_v = 2.7),
	       1);
	assert_near(bounded()->median_err_s, 0, 30 * US);
	assert_has(warnings, "does not always settle");
}

static void test_another_signal_on_the_channel(void **state)
{
	struct made_up_run other;

	(void)state;
	reopen(&(struct made_up){ .duration_s = 450, .half_period_s = 4e-4 },
	       1);
	made_up_open(&other, PLAN(.duration_s = 450), 2);
	add_foreign_marks(&other, 0);
	expect_refusal("far more edges");
	made_up_close(&other);
}

static void test_segments_with_another_hosts_marks(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 1200,
		    .losses = { { 300, 0.5, LOSS_UNCOUNTED },
				{ 400, 500, LOSS_UNCOUNTED } }),
	       1);
	add_foreign_marks(&run, 0);
	bounded();
	assert_int_equal(map.segments.count, 3);
	assert_string_equal(warnings, "");
}

static void test_an_odd_end_after_several_windows(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 500,
		    .losses = { { 499.65, 0.03, LOSS_SILENT } }),
	       1);
	assert_true(leap_map_at_stream(bounded(), 499.9).err_s > 0.03);
	assert_has(warnings, "no edge on sync channel 7 matches");
}

static void test_marks_among_those_of_other_runs(void **state)
{
	struct made_up_run other;

	(void)state;
	reopen(PLAN(.duration_s = 120), 1);
	made_up_open(&other, PLAN(.duration_s = 300), 2);
	add_foreign_marks(&other, 0);
	expect_refusal("from another run");

	add_foreign_marks(&run, 1000);
	add_foreign_marks(&other, 2000);
	assert_ok(sync_run());
	assert_near(
		leap_map_at_stream(map.segments.at, 60).host_s,
		leap_map_host_s(&map,
				made_up_ticks(1000 + made_up_host_s(&run, 60))),
		100 * US);

	add_foreign_marks(&run, 3000);
	expect_refusal("ambiguous");
	made_up_close(&other);
}

static void test_a_long_square_wave(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 700, .half_period_s = 0.0503), 1);
	assert_true(bounded()->edges_matched > 13900);
	add_foreign_marks(&run, 0);
	expect_refusal("ambiguous");
}

static void test_a_slow_instrument(void **state)
{
	(void)state;
	reopen(&(struct made_up){ .duration_s = 2000, .rate_hz = 100 }, 1);
	assert_near(bounded()->median_err_s, 0, 60 * US);
	assert_string_equal(warnings, "");
}

/* The least latency is 1 ms, the start 2 ms early, and a sample 2 ms long. */
static void test_thinned_arrivals_keep_their_stamps(void **state)
{
	(void)state;
	reopen(PLAN(.duration_s = 400, .line = "none", .stamped = true), 1);
	assert_true(leap_capture_track(run.capture, 0)->block_count > 1024);
	assert_near(bounded()->worst_err_s, 0, 0.01);
}

static void test_thinned_residuals_keep_the_extremes(void **state)
{
	const struct leap_segment_map *found;
	double kept[2] = { 0, 0 }, all[2] = { 0, 0 };

	(void)state;
	reopen(PLAN(.duration_s = 1500, .marks_until_s = 1499.9), 1);
	run.inputs.keep_residuals = true;
	found = bounded();
	assert_in_range(found->residuals.count, 2048, 4096);
	assert_near(found->residuals.at[found->residuals.count - 1].host_s,
		    1500, 1);
	for (size_t i = 0; i < found->residuals.count; i++) {
		kept[0] = fmin(kept[0], found->residuals.at[i].miss_s);
		kept[1] = fmax(kept[1], found->residuals.at[i].miss_s);
	}
	for (size_t i = 0, scan = 0; i < run.marks.count; i++) {
		const struct leap_mark *mark = &run.marks.at[i];
		double miss_s;

		while (made_up_host_s(&run, (double)scan / 500) <
		       run.changes.at[i].host_s)
			scan++;
		miss_s = leap_map_at_stream(found, ((double)scan - 0.5) / 500)
				 .host_s -
			 leap_map_host_s(&map, mark->before_ticks / 2 +
						       mark->after_ticks / 2);
		all[0] = fmin(all[0], miss_s);
		all[1] = fmax(all[1], miss_s);
	}
	assert_near(kept[0], all[0], 0.01 * US);
	assert_near(kept[1], all[1], 0.01 * US);
}

/* What one call of leap_sync() gave. */
struct result {
	int err;
	struct leap_clock_map map;
	char words[2048];
};

static void sync_into(struct result *result, const struct leap_capture *capture,
		      struct leap_wire_progress *progress)
{
	const struct leap_sync_inputs inputs = {
		capture, &leap_capture_header(capture)->board,
		leap_capture_marks(capture), true, progress
	};

	warnings[0] = '\0';
	result->err = leap_sync(&inputs, &result->map, &diag);
	snprintf(result->words, sizeof(result->words), "%.1000s%.1000s",
		 warnings, result->err ? diag.error : "");
}

static void expect_same_maps(const struct leap_segment_map *a,
			     const struct leap_segment_map *b)
{
	assert_int_equal(a->edges_found, b->edges_found);
	assert_int_equal(a->edges_matched, b->edges_matched);
	assert_int_equal(a->marks_expected, b->marks_expected);
	assert_int_equal(a->knots.count, b->knots.count);
	assert_memory_equal(a->knots.at, b->knots.at,
			    a->knots.count * sizeof(*a->knots.at));
	assert_int_equal(a->residuals.count, b->residuals.count);
	if (a->residuals.count)
		assert_memory_equal(a->residuals.at, b->residuals.at,
				    a->residuals.count *
					    sizeof(*a->residuals.at));
}

/* Returns what both gave. */
static int expect_as_from_scratch(const struct leap_capture *capture,
				  struct leap_wire_progress *progress)
{
	struct result resumed, fresh;

	sync_into(&resumed, capture, progress);
	sync_into(&fresh, capture, NULL);
	assert_int_equal(resumed.err, fresh.err);
	assert_string_equal(resumed.words, fresh.words);
	assert_int_equal(resumed.map.segments.count, fresh.map.segments.count);
	for (size_t i = 0; i < fresh.map.segments.count; i++)
		expect_same_maps(&resumed.map.segments.at[i],
				 &fresh.map.segments.at[i]);
	leap_map_free(&resumed.map);
	leap_map_free(&fresh.map);
	return fresh.err;
}

/*
 * Copies the run's capture in random pieces, and syncs after each. Returns the
 * last result.
 */
static int grow(void)
{
	struct leap_wire_progress *progress = leap_wire_progress_new();
	struct leap_path path = scratch_path("growing.leap");
	int fd = open(path.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct leap_capture *capture = NULL;
	size_t bytes, at = 0;
	char *whole;
	int err;

	assert_ok(leap_file_read(leap_capture_path(run.capture), 1 << 26,
				 &whole, &bytes, &diag));
	do {
		size_t piece =
			8192 + (size_t)(pow(gsl_rng_uniform(run.rng), 2) *
					(double)bytes / 3);

		piece = piece < bytes - at ? piece : bytes - at;
		assert_int_equal(write(fd, whole + at, piece), piece);
		at += piece;
		assert_ok(capture ? leap_capture_extend(capture, &diag) :
				    leap_capture_open(path.text, &capture,
						      &diag));
		err = expect_as_from_scratch(capture, progress);
	} while (at < bytes);
	leap_capture_close(capture);
	leap_wire_progress_free(progress);
	free(whole);
	close(fd);
	return err;
}

static void test_a_growing_capture_gives_the_same_bits(void **state)
{
	static const struct made_up plans[] = {
		{ .wander_ppm = 5, .wander_period_s = 60, .noise_v = 0.1 },
		{ .dead_from_s = -1, .dead_until_s = 300, .spikes_per_s = 20 },
		{ .dead_from_s = 100, .dead_until_s = 600, .spikes_per_s = 10 },
		{ .marks_until_s = 400, .rc_s = 1e-3 },
		{ .half_period_s = 0.0503 },
		{ .swing_until_s = 150, .later_swing_v = 1.8 },
		{ .losses = { { 250, 1, LOSS_UNCOUNTED },
			      { 251.2, 0.1, LOSS_UNCOUNTED } } },
		{ .losses = { { 500, 0.05, LOSS_SILENT } } },
	};

	(void)state;
	for (size_t i = 0; i < 2 * LEAP_COUNT(plans); i++) {
		struct made_up plan = plans[i / 2];

		plan.duration_s = 900;
		plan.rate_hz = 500;
		plan.live = true;
		reopen(&plan, i + 1);
		assert_int_equal(
			grow(), plan.losses->kind == LOSS_SILENT ? -EILSEQ : 0);
	}
}

/* Damage to the samples that it has passed goes unseen. */
static void test_a_resumed_sync_reads_only_the_end(void **state)
{
	struct leap_wire_progress *progress = leap_wire_progress_new();
	struct result first, resumed, fresh;
	char damage[64];
	int fd, damaged = 0;

	(void)state;
	reopen(PLAN(.duration_s = 1200, .live = true), 1);
	sync_into(&first, run.capture, progress);
	fd = open(leap_capture_path(run.capture), O_WRONLY);
	for (size_t b = 0; leap_capture_block(run.capture, 0, b).end_s < 800;
	     b += 64, damaged++) {
		struct leap_block block = leap_capture_block(run.capture, 0, b);
		off_t wire =
			(off_t)block.parts_offset + 3 * (off_t)block.scan_count;

		assert_int_equal(pwrite(fd, "damaged!", 8, wire), 8);
	}
	close(fd);
	sync_into(&resumed, run.capture, progress);
	sync_into(&fresh, run.capture, NULL);
	assert_string_equal(resumed.words, "");
	expect_same_maps(first.map.segments.at, resumed.map.segments.at);
	snprintf(damage, sizeof(damage), "is damaged in %d blocks", damaged);
	assert_has(fresh.words, damage);
	leap_map_free(&first.map);
	leap_map_free(&resumed.map);
	leap_map_free(&fresh.map);
	leap_wire_progress_free(progress);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_bound_holds_across_joins),
		cmocka_unit_test(test_every_match_counts_once),
		cmocka_unit_test(test_a_wire_that_is_dead_for_several_windows),
		cmocka_unit_test(test_a_jump_is_refused_wherever_it_falls),
		cmocka_unit_test(
			test_a_sample_lost_near_a_join_widens_the_bound),
		cmocka_unit_test(test_jitter_in_one_window_widens_them_all),
		cmocka_unit_test(test_false_levels_in_the_first_minutes),
		cmocka_unit_test(test_most_of_the_capture_decides_the_levels),
		cmocka_unit_test(test_levels_that_sag_late_get_a_warning),
		cmocka_unit_test(test_another_signal_on_the_channel),
		cmocka_unit_test(test_segments_with_another_hosts_marks),
		cmocka_unit_test(test_an_odd_end_after_several_windows),
		cmocka_unit_test(test_marks_among_those_of_other_runs),
		cmocka_unit_test(test_a_long_square_wave),
		cmocka_unit_test(test_a_slow_instrument),
		cmocka_unit_test(test_thinned_arrivals_keep_their_stamps),
		cmocka_unit_test(test_thinned_residuals_keep_the_extremes),
		cmocka_unit_test(test_a_growing_capture_gives_the_same_bits),
		cmocka_unit_test(test_a_resumed_sync_reads_only_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
