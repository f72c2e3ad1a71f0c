/* How well sync places calipers, against the truth of made-up captures. */
/* file_tags=slow */
#include "tests/support/harness.h"
#include "tests/support/made_up_score.h"

#define US 1e-6

#define TRIAL(seeds, ...) made_up_trial(&(struct made_up){ __VA_ARGS__ }, seeds)

static void expect_bounded(struct made_up_score score, double median_bound_s)
{
	require(!score.refused, "%zu refused: %s", score.refused, diag.error);
	require(score.inside >= 0.98, "only %g inside the bound", score.inside);
	assert_near(score.median_bound_s, 0, median_bound_s);
}

static void expect_within(struct made_up_score score, double limit_s)
{
	expect_bounded(score, 5 * limit_s);
	assert_near(score.worst_s, 0, limit_s);
	require(!score.warned, "%zu runs had warnings", score.warned);
}

static void test_narrow_brackets(void **state)
{
	(void)state;
	expect_within(TRIAL(30, .bracket_s = 2 * US), 2 * US);
}

static void test_wander(void **state)
{
	(void)state;
	expect_within(TRIAL(10, .wander_ppm = 1, .wander_period_s = 20),
		      5 * US);
	expect_within(TRIAL(10, .wander_ppm = 1, .wander_period_s = 60),
		      5 * US);
	expect_within(TRIAL(10, .wander_ppm = 1, .wander = WANDER_RAMP),
		      5 * US);
	expect_within(TRIAL(10, .wander_ppm = 1, .wander = WANDER_WALK),
		      5 * US);
}

/* A few of these runs have hardly a telling edge in their last seconds. */
static void test_the_ends_under_a_quick_cycle(void **state)
{
	struct made_up_score score = TRIAL(
		400, .wander_ppm = 1, .wander_period_s = 20, .sparse = true);

	(void)state;
	expect_within(score, 5 * US);
	assert_true(score.inside == 1);
}

static void test_wander_beyond_a_crystals_widens_the_bound(void **state)
{
	(void)state;
	expect_bounded(TRIAL(5, .wander_ppm = 4, .wander_period_s = 20),
		       50 * US);
	expect_bounded(TRIAL(5, .wander_ppm = 20, .wander_period_s = 60),
		       100 * US);
}

static void test_wide_brackets(void **state)
{
	(void)state;
	expect_within(TRIAL(30, .bracket_s = 500 * US), 40 * US);
}

static void test_lost_false_and_inverted_edges(void **state)
{
	(void)state;
	expect_within(TRIAL(30, .lost_share = 0.1, .false_pulses_per_s = 2,
			    .swing_v = -3.3),
		      5 * US);
}

static void test_edges_at_one_end_of_their_brackets(void **state)
{
	(void)state;
	for (enum made_up_place at = PLACE_EARLY; at <= PLACE_START; at++) {
		struct made_up_score score =
			TRIAL(8, .bracket_s = 500 * US, .place = at);

		expect_bounded(score, 300 * US);
		assert_true(score.inside == 1);
	}
}

static void test_jitter_outside_the_brackets(void **state)
{
	(void)state;
	expect_bounded(TRIAL(20, .duration_s = 20, .jitter_s = 3 * US),
		       20 * US);
	expect_bounded(TRIAL(20, .duration_s = 20, .jitter_s = 10 * US),
		       150 * US);
	expect_bounded(TRIAL(5, .duration_s = 20, .jitter_s = 100 * US),
		       2000 * US);
}

static void test_short_runs(void **state)
{
	(void)state;
	expect_within(TRIAL(100, .duration_s = 0.25, .bursts = 2,
			    .preempted_share = 0.05),
		      40 * US);
	expect_within(TRIAL(100, .duration_s = 0.2, .bursts = 1), 200 * US);
	expect_bounded(TRIAL(50, .duration_s = 0.25, .bursts = 2,
			     .bracket_s = 500 * US),
		       300 * US);
}

static void test_clock_errors_of_half_a_percent(void **state)
{
	(void)state;
	for (int sign = -1; sign <= 1; sign += 2) {
		struct made_up_score score =
			TRIAL(5, .duration_s = 20, .drift_ppm = sign * 5000);

		expect_bounded(score, 25 * US);
		assert_near(score.worst_s, 0, 5 * US);
		assert_int_equal(score.warned, 5);
		assert_has(warnings, "more than crystals do");
	}
}

static void test_low_rates(void **state)
{
	(void)state;
	expect_within(TRIAL(20, .rate_hz = 1000, .bursts = 2), 20 * US);
	expect_within(TRIAL(20, .rate_hz = 100, .bursts = 2), 200 * US);
	expect_bounded(
		TRIAL(20, .rate_hz = 1000, .duration_s = 0.25, .bursts = 2),
		300 * US);
}

static void test_slow_edges(void **state)
{
	struct made_up_score rc =
		TRIAL(5, .duration_s = 20, .rc_s = 300 * US, .noise_v = 0.03);
	struct made_up_score ramp =
		TRIAL(5, .duration_s = 20, .ramp_s = 1000 * US, .bursts = 2);
	struct made_up_score brisk = TRIAL(5, .rc_s = 20 * US);

	(void)state;
	/* Their half-way points lag by 208, 500 and 14 us. */
	expect_bounded(rc, 400 * US);
	assert_near(rc.worst_s, 0, 40 * US);
	expect_bounded(ramp, 700 * US);
	assert_near(ramp.worst_s, 0, 20 * US);
	expect_bounded(brisk, 40 * US);
	assert_near(brisk.worst_s, 0, 7 * US);
}

static void test_noise(void **state)
{
	(void)state;
	expect_within(TRIAL(5, .duration_s = 20, .noise_v = 0.3), 5 * US);
}

static void test_any_levels_and_codes_with_spikes(void **state)
{
	(void)state;
	for (enum leap_code code = LEAP_U16; code <= LEAP_F64; code++) {
		expect_within(TRIAL(2, .duration_s = 20, .code = code,
				    .low_v = -12, .swing_v = 24),
			      5 * US);
		expect_within(TRIAL(2, .duration_s = 20, .code = code,
				    .low_v = 2.5, .swing_v = -0.05,
				    .noise_v = 0.002, .spikes_per_s = 5),
			      5 * US);
	}
}

static void test_a_digital_input(void **state)
{
	(void)state;
	expect_within(
		TRIAL(2, .duration_s = 20, .code = LEAP_I16, .swing_v = 0.0005),
		5 * US);
}

static void test_skew_and_delay(void **state)
{
	(void)state;
	expect_within(TRIAL(3, .duration_s = 20, .skew_s = 87 * US,
			    .delay_s = 30 * US),
		      5 * US);
}

static void test_stamped_and_mean_samples(void **state)
{
	(void)state;
	expect_within(TRIAL(3, .duration_s = 20, .stamped = true), 5 * US);
	expect_within(TRIAL(2, .duration_s = 10, .kind = LEAP_MEAN), 20 * US);
}

static void test_counted_gaps(void **state)
{
	(void)state;
	expect_bounded(TRIAL(10, .duration_s = 20,
			     .losses = { { 5, 0.01 }, { 10, 3 } }),
		       10 * US);
}

static void test_segments(void **state)
{
	(void)state;
	expect_within(TRIAL(5, .duration_s = 30,
			    .losses = { { 10, 0.3, LOSS_UNCOUNTED },
					{ 20, 0.0001, LOSS_UNCOUNTED } }),
		      10 * US);
}

static void test_marks_for_part_of_the_capture(void **state)
{
	(void)state;
	expect_bounded(TRIAL(5, .marks_from_s = 40, .marks_until_s = 40.3,
			     .bursts = 2, .noise_v = 0.001),
		       0.01);
}

static void test_a_square_wave_on_the_same_host(void **state)
{
	(void)state;
	expect_within(TRIAL(10, .duration_s = 5, .half_period_s = 0.05),
		      100 * US);
	expect_within(TRIAL(10, .duration_s = 5, .half_period_s = 0.02,
			    .swing_v = -1,
			    .losses = { { 2, 0.333, LOSS_UNCOUNTED } }),
		      100 * US);
}

/* Every edge then falls at the same place between its two samples. */
static void test_a_square_wave_in_step_with_the_samples(void **state)
{
	(void)state;
	expect_within(TRIAL(30, .duration_s = 20, .half_period_s = 0.05,
			    .drift_ppm = 1e-9),
		      52 * US);
	expect_within(TRIAL(10, .duration_s = 20, .half_period_s = 0.05,
			    .drift_ppm = 7),
		      100 * US);
}

static void test_arrival_times(void **state)
{
	(void)state;
	expect_within(TRIAL(5, .line = "none"), 2e-3);
	expect_bounded(TRIAL(20, .line = "none", .duration_s = 0.25), 0.01);
	/*
	 * Once the rate is in doubt, the bound allows for a creeping latency.
	 */
	expect_bounded(
		TRIAL(5, .line = "none", .duration_s = 4, .drift_ppm = 5000),
		0.2);
	assert_has(warnings, "off-rate");
	expect_bounded(TRIAL(5, .line = "none", .duration_s = 20,
			     .latency_s = 0.05, .drift_ppm = -3000,
			     .losses = { { 10, 0.001, LOSS_UNCOUNTED } }),
		       0.1);
}

static void test_host_stamps(void **state)
{
	(void)state;
	expect_within(TRIAL(3, .line = "none", .rate_hz = 100, .stamped = true,
			    .host_clock = true, .wander_ppm = 20,
			    .wander_period_s = 20),
		      1 * US);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_narrow_brackets),
		cmocka_unit_test(test_wander),
		cmocka_unit_test(test_the_ends_under_a_quick_cycle),
		cmocka_unit_test(
			test_wander_beyond_a_crystals_widens_the_bound),
		cmocka_unit_test(test_wide_brackets),
		cmocka_unit_test(test_lost_false_and_inverted_edges),
		cmocka_unit_test(test_edges_at_one_end_of_their_brackets),
		cmocka_unit_test(test_jitter_outside_the_brackets),
		cmocka_unit_test(test_short_runs),
		cmocka_unit_test(test_clock_errors_of_half_a_percent),
		cmocka_unit_test(test_low_rates),
		cmocka_unit_test(test_slow_edges),
		cmocka_unit_test(test_noise),
		cmocka_unit_test(test_any_levels_and_codes_with_spikes),
		cmocka_unit_test(test_a_digital_input),
		cmocka_unit_test(test_skew_and_delay),
		cmocka_unit_test(test_stamped_and_mean_samples),
		cmocka_unit_test(test_counted_gaps),
		cmocka_unit_test(test_segments),
		cmocka_unit_test(test_marks_for_part_of_the_capture),
		cmocka_unit_test(test_a_square_wave_on_the_same_host),
		cmocka_unit_test(test_a_square_wave_in_step_with_the_samples),
		cmocka_unit_test(test_arrival_times),
		cmocka_unit_test(test_host_stamps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
