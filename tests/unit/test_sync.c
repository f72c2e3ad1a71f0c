/* What sync refuses, warns of, reports and stores. */
#include <unistd.h>

#include "capture/reader_private.h"
#include "tests/support/harness.h"
#include "tests/support/made_up_score.h"

static struct made_up_run run;
static struct leap_clock_map map;

#define OPEN(seed, ...) reopen(&(struct made_up){ __VA_ARGS__ }, seed)

static int release(void **state)
{
	(void)state;
	leap_map_free(&map);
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

static int sync_run(void)
{
	leap_map_free(&map);
	return leap_sync(&run.inputs, &map, &diag);
}

static const struct leap_segment_map *synced(size_t segment)
{
	const struct leap_segment_map *found;

	assert_ok(sync_run());
	found = leap_map_find(&map, 0, segment);
	require(found, "segment %zu is not mapped", segment);
	return found;
}

static void expect_refusal(const char *cause)
{
	require(sync_run() < 0, "not refused");
	assert_has(diag.error, cause);
	assert_int_equal(map.segments.count, 0);
}

static void expect_inside_bound(void)
{
	assert_near(made_up_score(&run, &map).inside, 1, 0);
}

/* The run's marks as a file from another machine would give them. */
static struct leap_marks foreign_marks(void)
{
	struct leap_marks marks = run.capture->marks;

	snprintf(marks.boot_id, sizeof(marks.boot_id), "another-boot");
	return marks;
}

/* Moves the capture's marks into memory, where a test can change them. */
static struct leap_marks *editable_marks(void)
{
	struct leap_marks *marks = &run.capture->marks;

	for (size_t i = 0; i < leap_marks_count(marks); i++)
		assert_ok(LEAP_PUSH(marks->edges, leap_marks_at(marks, i)));
	marks->capture = NULL;
	return marks;
}

static void test_statistics(void **state)
{
	const struct leap_segment_map *found;

	(void)state;
	OPEN(1, .duration_s = 20, .drift_ppm = 37, .swing_v = -3.3,
	     .marks_until_s = 19.9);
	found = synced(0);
	assert_int_equal(found->method, LEAP_SYNC_WIRE);
	assert_int_equal(found->edges_found, run.marks.count);
	assert_int_equal(found->edges_matched, run.marks.count);
	assert_int_equal(found->marks_expected, run.marks.count);
	assert_true(found->inverted);
	assert_near(found->drift_ppm, 37, 0.3);
	assert_true(found->median_err_s <= found->worst_err_s);
	assert_string_equal(warnings, "");
}

static void test_fault_10_drift_does_not_move_a_late_pulse(void **state)
{
	const struct leap_segment_map *found;

	(void)state;
	OPEN(1, .duration_s = 601, .drift_ppm = 50);
	found = synced(0);
	for (int end = 0; end < 2; end++) {
		double at_s = 600 + 0.01 * end;
		double host_s = leap_map_host_s(&map, made_up_ticks(at_s));

		assert_near(leap_map_at_host(found, host_s).stream_s,
			    at_s * (1 + 50e-6), 5e-6);
	}
}

static void test_fault_11_a_wire_without_edges_is_an_error(void **state)
{
	static const double noises_v[] = { 0, 0.0002, 0.001, 0.5 };

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(noises_v); i++) {
		OPEN(i + 1, .duration_s = 5, .dead_from_s = -1, .low_v = 1.25,
		     .noise_v = noises_v[i], .spikes_per_s = (double)i);
		expect_refusal("wire is dead: channel 7");
		assert_has(diag.error, "near 1.");
		assert_int_equal(access(run.capture->path.text, R_OK), 0);
	}
}

static void test_fault_12_marks_on_negative_samples_count(void **state)
{
	(void)state;
	OPEN(1, .duration_s = 5, .marks_until_s = 4.9, .rail_w = -0.01,
	     .low_v = -3.31);
	assert_int_equal(synced(0)->edges_matched, run.marks.count);
	expect_inside_bound();
	assert_near(run.capture->streams[0].sums.at[0].max, -0.01, 1e-9);
}

static void refuse_other_runs(const struct made_up *plan, unsigned long seeds)
{
	reopen(plan, 1000);
	for (unsigned long seed = 1; seed <= seeds; seed++) {
		struct made_up_run other;
		struct leap_marks marks;

		made_up_open(&other, plan, seed);
		marks = other.capture->marks;
		snprintf(marks.boot_id, sizeof(marks.boot_id), "another-boot");
		run.inputs.marks = &marks;
		expect_refusal("from another run");
		run.inputs.marks = NULL;
		made_up_close(&other);
	}
}

static void test_marks_of_another_run(void **state)
{
	(void)state;
	refuse_other_runs(&(struct made_up){ .bursts = 2 }, 5);
	refuse_other_runs(&(struct made_up){ .grid_s = 0.004 }, 5);
	refuse_other_runs(&(struct made_up){ .rate_hz = 100, .bursts = 2 }, 10);
	refuse_other_runs(&(struct made_up){ .duration_s = 0.2, .bursts = 1 },
			  200);
	refuse_other_runs(&(struct made_up){ .duration_s = 0.25,
					     .bursts = 2,
					     .bracket_s = 500e-6,
					     .preempted_share = 0.1 },
			  200);
}

static void test_the_same_pattern_at_another_time(void **state)
{
	struct leap_marks *marks;

	(void)state;
	OPEN(1, .duration_s = 2);
	marks = editable_marks();
	for (size_t i = 0; i < marks->edges.count; i++) {
		marks->edges.at[i].before_ticks += 30000000000;
		marks->edges.at[i].after_ticks += 30000000000;
	}
	expect_refusal("from another run");
}

static void test_no_marks_or_too_few(void **state)
{
	(void)state;
	OPEN(1, .duration_s = 2);
	editable_marks()->edges.count = 3;
	expect_refusal("too few edges");
	run.capture->marks.edges.count = 0;
	expect_refusal("no marks for sync channel 7");
}

static void test_an_import_without_marks_has_no_map(void **state)
{
	(void)state;
	OPEN(1, .duration_s = 1, .source = LEAP_SOURCE_IMPORT);
	editable_marks()->edges.count = 0;
	run.capture->marks.pairs.count = 0;
	assert_ok(sync_run());
	assert_int_equal(map.segments.count, 0);
}

static void test_marks_that_outlast_the_capture(void **state)
{
	struct leap_marks marks;

	(void)state;
	/* The capture has only from 50 s to 52 s of two minutes' marks. */
	OPEN(1, .duration_s = 52, .marks_until_s = 120,
	     .losses = { { 0, 50 } });
	marks = foreign_marks();
	run.inputs.marks = &marks;
	assert_in_range(synced(0)->marks_expected, 30, 50);
	expect_inside_bound();
}

static void test_a_square_wave_from_another_host(void **state)
{
	struct leap_marks marks;

	(void)state;
	OPEN(1, .duration_s = 5, .half_period_s = 0.05);
	marks = foreign_marks();
	run.inputs.marks = &marks;
	expect_refusal("ambiguous");

	/* Without a boot's id, the counter's rate and ticks show the host. */
	marks.boot_id[0] = '\0';
	assert_ok(sync_run());
	assert_near(made_up_score(&run, &map).worst_s, 0, 100e-6);
}

static void test_a_square_wave_faster_than_the_latency(void **state)
{
	(void)state;
	OPEN(1, .duration_s = 2, .half_period_s = 0.01, .latency_s = 0.035);
	assert_ok(sync_run());
	assert_has(warnings, "repeats");
	expect_inside_bound();
}

static void test_silent_loss(void **state)
{
	static const double losses_s[] = { 0.0005, 0.01, 2 };

	(void)state;
	for (unsigned long seed = 1; seed <= 12; seed++) {
		OPEN(seed, .duration_s = 20,
		     .losses = { { 12.3, losses_s[seed % 3], LOSS_SILENT } });
		expect_refusal("time jumps near 12.");
	}
}

static void test_one_lost_sample_is_refused_or_bounded(void **state)
{
	(void)state;
	for (unsigned long seed = 1; seed <= 19; seed++) {
		OPEN(seed, .duration_s = 20,
		     .losses = { { (double)seed, 1e-4, LOSS_SILENT } });
		if (sync_run()) {
			assert_has(diag.error, "time jumps");
			continue;
		}
		assert_has(warnings, "lost sample");
		assert_near(made_up_score(&run, &map).inside, 1, 0.02);
	}
}

static void test_a_wire_that_dies(void **state)
{
	const struct leap_segment_map *found;

	(void)state;
	OPEN(1, .dead_from_s = 10, .noise_v = 0.01, .wander_ppm = 1,
	     .wander_period_s = 60);
	found = synced(0);
	assert_has(warnings, "to 60.0 s");
	expect_inside_bound();
	assert_true(leap_map_at_stream(found, 60).err_s >
		    20 * leap_map_at_stream(found, 5).err_s);

	OPEN(1, .duration_s = 900, .rate_hz = 1000, .dead_from_s = 20,
	     .dead_until_s = 880, .wander_ppm = 1, .wander_period_s = 600);
	assert_true(synced(0)->edges_matched > 700);
	assert_has(warnings, "check the wire");
	expect_inside_bound();
}

static void test_a_short_segment_falls_back_on_arrivals(void **state)
{
	struct leap_marks marks;

	(void)state;
	OPEN(1, .duration_s = 10,
	     .losses = { { 5, 0.001, LOSS_UNCOUNTED },
			 { 5.1, 0.0001, LOSS_UNCOUNTED } });
	marks = foreign_marks();
	for (int foreign = 0; foreign < 2; foreign++) {
		const struct leap_segment_map *middle = synced(1);

		assert_int_equal(middle->method, LEAP_SYNC_ARRIVAL);
		assert_int_equal(middle[1].method, LEAP_SYNC_WIRE);
		assert_has(warnings, "1 of 3 segments");
		expect_inside_bound();
		for (const struct leap_segment_map *s = middle - 1; s <= middle;
		     s++)
			assert_true(s->knots.at[s->knots.count - 1].host_s <=
				    s[1].knots.at[0].host_s);
		run.inputs.marks = &marks;
	}
}

static void test_a_damaged_block_is_passed_over(void **state)
{
	const struct leap_stream *stream;
	struct leap_block block;
	FILE *file;

	(void)state;
	OPEN(1, .duration_s = 5);
	stream = run.capture->header.streams;
	block = leap_capture_block(run.capture, 0, 10);
	file = fopen(run.capture->path.text, "r+");
	assert_non_null(file);
	assert_ok(fseek(
		file,
		(long)leap_part_range(stream, &block,
				      run.inputs.board->sync.input.channel)
			.offset,
		SEEK_SET));
	fputs("damaged!", file);
	fclose(file);
	assert_ok(sync_run());
	assert_has(warnings, "damaged in 1 blocks");
	expect_inside_bound();
}

static void test_the_map_within_and_beyond_its_knots(void **state)
{
	struct leap_knot knots[] = { { 0, 10, 1e-6 },
				     { 1, 12, 3e-6 },
				     { 4, 14, 1e-6 } };
	struct leap_segment_map segment = { .knots = { knots, 3, 3 } };

	(void)state;
	assert_near(leap_map_at_stream(&segment, 0.5).host_s, 11, 1e-12);
	assert_near(leap_map_at_host(&segment, 13).stream_s, 2.5, 1e-12);
	assert_near(leap_map_at_host(&segment, 13).err_s, 2e-6, 1e-18);
	assert_near(leap_map_at_stream(&segment, 4).host_s, 14, 0);
	assert_near(leap_map_at_stream(&segment, 6).host_s, 16, 1e-12);
	assert_near(leap_map_at_host(&segment, 9).stream_s, -1, 1e-12);
	assert_true(leap_map_at_host(&segment, 9).err_s > 1e-6);
}

static void test_monotonic_times_across_a_suspend(void **state)
{
	struct leap_pair pairs[] = { { 1000000, 0 },
				     { 2000100, 1000000000 },
				     { 33000000, 2000000000 } };
	struct leap_marks marks = { .pairs = { pairs, 3, 3 } };
	struct leap_clock_map clock = { 1000000, 1e6 };
	double host_s, err_s;

	(void)state;
	assert_ok(
		leap_map_monotonic(&clock, &marks, 500000000, &host_s, &err_s));
	assert_near(host_s, 0.50005, 1e-9);
	assert_true(err_s < 1e-3);
	assert_ok(leap_map_monotonic(&clock, &marks, 1500000000, &host_s,
				     &err_s));
	assert_true(host_s - err_s <= 1.5 && host_s + err_s >= 31.5);
	marks.pairs.count = 0;
	assert_int_equal(leap_map_monotonic(&clock, &marks, 0, &host_s, &err_s),
			 -ENODATA);
}

static void test_a_saved_map_reads_back_bit_for_bit(void **state)
{
	struct leap_path path = scratch_path("sync.json");
	struct leap_clock_map loaded;

	(void)state;
	OPEN(1, .duration_s = 10, .losses = { { 5, 0.1, LOSS_UNCOUNTED } });
	assert_ok(sync_run());
	assert_ok(leap_sync_save(path.text, &run.inputs, &map, &diag));
	assert_ok(sync_run());
	assert_ok(leap_sync_load(path.text, &run.inputs, &loaded));
	assert_int_equal(loaded.origin_ticks, map.origin_ticks);
	assert_int_equal(loaded.segments.count, 2);
	for (size_t i = 0; i < 2; i++) {
		const struct leap_segment_map *a = &map.segments.at[i];
		const struct leap_segment_map *b = &loaded.segments.at[i];

		assert_int_equal(a->edges_matched, b->edges_matched);
		assert_int_equal(a->knots.count, b->knots.count);
		assert_memory_equal(a->knots.at, b->knots.at,
				    a->knots.count * sizeof(*a->knots.at));
	}
	leap_map_free(&loaded);
}

static void expect_stale(const char *path)
{
	struct leap_clock_map loaded;

	assert_int_equal(leap_sync_load(path, &run.inputs, &loaded), -ESTALE);
}

static void test_a_saved_map_goes_stale(void **state)
{
	struct leap_path path = scratch_path("sync.json");
	char *text, *digit;
	size_t bytes;

	(void)state;
	OPEN(1, .duration_s = 2);
	editable_marks();
	expect_stale(path.text);
	assert_ok(sync_run());
	assert_ok(leap_sync_save(path.text, &run.inputs, &map, &diag));

	run.capture->fingerprint++;
	expect_stale(path.text);
	run.capture->fingerprint--;
	run.capture->marks.edges.at[3].after_ticks++;
	expect_stale(path.text);
	run.capture->marks.edges.at[3].after_ticks--;
	run.capture->header.board.sync.delay_s = 1e-6;
	expect_stale(path.text);
	run.capture->header.board.sync.delay_s = 0;

	assert_ok(leap_file_read(path.text, 1 << 20, &text, &bytes, &diag));
	expect_stale(scratch_file("cut.json", text, bytes / 2).text);
	digit = strstr(text, "\"host_s\"");
	require(digit, "no knots in %s", text);
	digit += strcspn(digit, "12345678");
	(*digit)++;
	expect_stale(scratch_text("edited.json", text).text);
	expect_stale(scratch_text("odd.json", "{\"segments\": [1], "
					      "\"knots\": [{\"host_s\": 2}]}")
			     .text);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_statistics),
		cmocka_unit_test(
			test_fault_10_drift_does_not_move_a_late_pulse),
		cmocka_unit_test(
			test_fault_11_a_wire_without_edges_is_an_error),
		cmocka_unit_test(test_fault_12_marks_on_negative_samples_count),
		cmocka_unit_test(test_marks_of_another_run),
		cmocka_unit_test(test_the_same_pattern_at_another_time),
		cmocka_unit_test(test_no_marks_or_too_few),
		cmocka_unit_test(test_an_import_without_marks_has_no_map),
		cmocka_unit_test(test_marks_that_outlast_the_capture),
		cmocka_unit_test(test_a_square_wave_from_another_host),
		cmocka_unit_test(test_a_square_wave_faster_than_the_latency),
		cmocka_unit_test(test_silent_loss),
		cmocka_unit_test(test_one_lost_sample_is_refused_or_bounded),
		cmocka_unit_test(test_a_wire_that_dies),
		cmocka_unit_test(test_a_short_segment_falls_back_on_arrivals),
		cmocka_unit_test(test_a_damaged_block_is_passed_over),
		cmocka_unit_test(test_the_map_within_and_beyond_its_knots),
		cmocka_unit_test(test_monotonic_times_across_a_suspend),
		cmocka_unit_test(test_a_saved_map_reads_back_bit_for_bit),
		cmocka_unit_test(test_a_saved_map_goes_stale),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
