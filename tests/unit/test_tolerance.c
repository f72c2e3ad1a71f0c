/* What an instrument states of its own error, against closed forms. */
#include "capture/verify.h"
#include "report/compare/compare_error.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000
#define SUPPLY_V 2.0

/* The rails of record(), which all read the same amps. */
enum rail {
	ASSUMED,
	MEASURED,
	UNKNOWN,
	STATED, /* its user gives a tolerance of 1 % */
	HALVED, /* behind a gain of 2 */
};

/* An offset of 2 mA is 4 % of the least current in the upper range. */
static const struct leap_tolerance two_ranges = {
	2, { { 0.05F, 10, 1e-4F }, { 0, 15, 2.1e-3F } }
};

/* The least true current in the lower range, and the most in the upper. */
#define LEAST_A(amps) (0.9 * (amps)-1e-4)
#define MOST_A(amps) (1.15 * (amps) + 2.1e-3)

/* The amps, the doubt in them and their range, for each second. */
struct second {
	double amps;
	double doubt_a;
	int range; /* it is stored only if the first second's is not 0 */
};

static struct recording *record(const struct second *seconds, size_t count,
				bool stated)
{
	static const char *const names[] = { "assumed", "measured", "unknown",
					     "stated", "halved" };
	struct recording *r = recording_new();
	struct leap_stream *stream = recording_stream(r, LEAP_MEAN, RATE_HZ, 4);
	struct leap_rail *rails = r->header.board.rails;

	if (stated) {
		stream->channels[0].tolerance = two_ranges;
		stream->channels[0].doubt = 2;
		stream->channels[0].range = seconds->range ? 3 : 0;
		stream->channels[1].tolerance =
			(struct leap_tolerance){ 1, { { .pct = 3 } } };
	}
	for (size_t i = 0; i < LEAP_COUNT(names); i++) {
		recording_rail(r, names[i], 0)->sense = LEAP_SENSE_CURRENT;
		rails[i].supply_v = i == UNKNOWN ? NAN : SUPPLY_V;
	}
	rails[MEASURED].supply = leap_input_plain(1);
	rails[STATED].tolerance_pct = 1;
	rails[HALVED].input.gain = 2;
	recording_begin(r);
	for (size_t i = 0; i < count * RATE_HZ; i++) {
		const struct second *now = &seconds[i / RATE_HZ];

		recording_put(r, 0,
			      (double[]){ now->amps, SUPPLY_V, now->doubt_a,
					  256 * now->range + 255 },
			      NULL, 1);
	}
	recording_end(r);
	return r;
}

/* The errors of one caliper that are due to what the instrument states. */
struct added {
	double charge_c[HALVED + 1];
	double energy_j[HALVED + 1];
};

static struct added added_to(const char *caliper, bool other_board)
{
	static const struct second seconds[] = {
		{ 0.01, 0 }, { 0.2, 0 }, { 0.01, 0.003 }, { 0.001, 0 }
	};
	static struct leap_board board;
	struct added added = { 0 };

	for (int stated = 0; stated < 2; stated++) {
		struct recording *r =
			record(seconds, LEAP_COUNT(seconds), stated);
		const struct leap_reading *got;

		board = r->header.board;
		r->other_board = other_board ? &board : NULL;
		got = recording_report(r, caliper);
		for (int i = 0; i <= HALVED; i++) {
			added.charge_c[i] =
				got[i].charge_err_c - added.charge_c[i];
			added.energy_j[i] =
				got[i].energy_err_j - added.energy_j[i];
		}
	}
	return added;
}

static void test_each_range_has_its_own_tolerance(void **state)
{
	struct added low = added_to("a, a, 0s, 1s\n", false);
	struct added high = added_to("a, a, 1.25s, 1.75s\n", false);
	struct added both = added_to("a, a, 0s, 1.01s\n", false);

	for (int i = ASSUMED; i <= UNKNOWN; i++) {
		assert_near(low.charge_c[i], 0.1 * 0.01 + 1e-4, 1e-9);
		assert_near(high.charge_c[i], (0.15 * 0.2 + 2.1e-3) / 2, 1e-9);
		/* The true bound is 1.421 mC, and the largest offset 2.1 mC. */
		assert_near(both.charge_c[i], 0.19 * 0.012 + 1.01e-4, 1e-9);
	}
	assert_near(low.energy_j[ASSUMED], SUPPLY_V * 1.1e-3, 1e-9);
	assert_near(low.energy_j[MEASURED], SUPPLY_V * (1.1e-3 + 3e-4), 1e-9);
	assert_near(low.charge_c[STATED], 1e-4, 1e-9);
	assert_near(high.charge_c[HALVED], high.charge_c[ASSUMED] / 2, 1e-9);
}

static void test_the_doubt_of_each_sample_adds_up(void **state)
{
	struct leap_verification verdict;

	for (int decoded = 0; decoded < 2; decoded++) {
		struct added got = added_to("a, a, 2.1s, 3.5s\n", decoded);
		double expected_c =
			0.9 * 0.003 + 0.1 * (0.009 + 0.0005) + 1.4 * 1e-4;

		for (int i = ASSUMED; i <= UNKNOWN; i++)
			assert_near(got.charge_c[i], expected_c, 1e-9);
		assert_near(got.energy_j[ASSUMED], SUPPLY_V * expected_c, 1e-9);
		assert_near(got.charge_c[HALVED], expected_c / 2, 1e-9);
	}
	assert_ok(leap_verify(
		record(&(struct second){ 1, 0.5 }, 1, true)->path.text,
		&verdict, &diag));
	assert_int_equal(verdict.findings.count, 0);
	leap_verification_free(&verdict);
}

/* Returns what is left of the tolerance between the first two tags. */
static double left_between_j(struct recording *r, const char *control,
			     struct leap_formula of)
{
	struct leap_summary summary;
	const struct leap_results run = { .report = &r->report,
					  .summary = &summary };
	struct leap_ratio_side sides[2];
	struct leap_ratio_error error;

	recording_report(r, control);
	assert_ok(leap_summary_make(&r->report, &summary));
	for (size_t i = 0; i < 2; i++) {
		const struct leap_summary_row *row =
			&summary.rows.at[i * r->report.rail_count];

		assert_true(row->mean_gain_err_j > 0.1 * row->mean_j);
		sides[i] = (struct leap_ratio_side){ &run, row,
						     row->mean_gain_err_j,
						     row->mean_gain_err_j };
	}
	error = leap_ratio_error(&sides[0], &sides[1], of);
	leap_summary_free(&summary);
	assert_false(error.own_gains);
	return error.a + error.b;
}

static double left_in_ratio_j(const char *control, struct leap_formula of)
{
	static const struct second seconds[] = {
		{ 0.02, 0 }, { 0.04, 0 }, { 0.06, 0 }, { 0.01, 0 }
	};

	return left_between_j(record(seconds, LEAP_COUNT(seconds), true),
			      control, of);
}

static void test_a_gain_cancels_only_within_its_range(void **state)
{
	const struct leap_formula gross = { 0 }, net = { .net = true };

	/* The same current for twice as long. */
	assert_near(
		left_in_ratio_j("a, a, 0s, 0.4s\nb, b, 0.1s, 0.9s\n", gross), 0,
		1e-9);
	/* Twice the current: only the offset is left, of 1 s against 2 s. */
	assert_near(left_in_ratio_j("a, a, 0s, 1s\nb, b, 1s, 2s\n", gross),
		    SUPPLY_V * 1e-4 / 0.895, 1e-9);
	assert_near(
		left_in_ratio_j(
			"a, a, 0s, 1s\nb, b, 1s, 2s\ni, @idle, 3s, 4s\n", net),
		0, 1e-9);
	/* From 40 to 60 mA, across two ranges, nothing cancels. */
	assert_near(left_in_ratio_j("a, a, 1s, 2s\nb, b, 2s, 3s\n", gross),
		    SUPPLY_V * 0.04 * (MOST_A(0.06) / LEAST_A(0.04) - 1.5),
		    1e-8);
}

static void test_equal_currents_in_two_ranges_do_not_cancel(void **state)
{
	static const struct second seconds[] = { { 0.04, 0, 1 },
						 { 0.04, 0, 0 } };

	assert_near(left_between_j(record(seconds, 2, true),
				   "a, a, 1s, 2s\nb, b, 0s, 1s\n",
				   (struct leap_formula){ 0 }),
		    SUPPLY_V * 0.04 * (MOST_A(0.04) / LEAST_A(0.04) - 1), 1e-8);
}

static void test_opposite_currents_keep_their_errors(void **state)
{
	/* It draws 0.2 A for a sixth of the time, and is then charged. */
	double got_a = leap_tolerance_of_mean(
		&two_ranges, (struct leap_spread){ 0, -0.04, 0.2 });
	double true_a = (MOST_A(0.2) - 0.2 + 5 * (0.04 - LEAST_A(0.04))) / 6;

	assert_true(got_a >= true_a && got_a < 1.4 * true_a);
}

static void test_a_net_figure_has_the_baselines_error_too(void **state)
{
	static const struct second seconds[] = { { 0.04, 0.003 }, { 0.06, 0 } };
	struct recording *r = record(seconds, 2, true);

	recording_report(r, "i, @idle, 0.25s, 0.75s\na, a, 1s, 2s\n");
	for (int i = ASSUMED; i <= MEASURED; i++)
		assert_near(r->report.idle[i].ci_half_w, SUPPLY_V * 0.003,
			    1e-8);
	assert_near(r->report.idle[ASSUMED].ranges_err_w,
		    SUPPLY_V * (0.04 - LEAST_A(0.04)), 1e-8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_range_has_its_own_tolerance),
		cmocka_unit_test(test_the_doubt_of_each_sample_adds_up),
		cmocka_unit_test(test_a_gain_cancels_only_within_its_range),
		cmocka_unit_test(
			test_equal_currents_in_two_ranges_do_not_cancel),
		cmocka_unit_test(test_opposite_currents_keep_their_errors),
		cmocka_unit_test(test_a_net_figure_has_the_baselines_error_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
