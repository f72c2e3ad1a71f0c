/* How often a comparison errs, in seeded trials where the truth is known. */
#include <math.h>

#include "report/compare/compare_rows.h"
#include "report/stats/stats.h"
#include "tests/support/seeded.h"

#define TRIALS 1000
#define RUNS 10
#define TAGS 12
#define SERIES 30
#define MOST_RUNS 100

static double draw(double mean, double noise)
{
	return mean * (1 + gsl_ran_gaussian(rng, noise));
}

static void expect_share(const char *what, int count, int trials,
			 double low_pct, double high_pct)
{
	double pct = 100.0 * count / trials;

	print_message("%s: %.1f %%\n", what, pct);
	assert_true(pct >= low_pct && pct <= high_pct);
}

/* Whether it finds the first row's increase or, with none, claims anything. */
static bool claims(enum leap_compared by, double first_ratio)
{
	struct leap_comparison comparison = { .by = by };
	struct leap_unit units[2][RUNS];
	const struct leap_summary_row a = { .n = RUNS, .units = units[0] };
	const struct leap_summary_row b = { .n = RUNS, .units = units[1] };
	bool claimed = false;

	for (int row = 0; row < TAGS; row++) {
		for (uint32_t i = 0; i < 2 * RUNS; i++)
			units[i % 2][i / 2] = (struct leap_unit){
				.iteration = i / 2 + 1,
				.energy_j = draw(
					i % 2 && !row ? first_ratio : 1, 0.01),
			};
		assert_int_equal(
			leap_comparison_add(
				&comparison, (struct leap_side){ .row = &a },
				(struct leap_side){ .row = &b }, "CPU"),
			0);
	}
	assert_int_equal(leap_comparison_decide(&comparison), 0);
	for (size_t i = 0; i < comparison.rows.count; i++)
		claimed |= comparison.rows.at[i].verdict != LEAP_NO_VERDICT;
	if (first_ratio > 1)
		claimed = comparison.rows.at[0].verdict == LEAP_MORE;
	leap_comparison_free(&comparison);
	return claimed;
}

static int count_claims(enum leap_compared by, double first_ratio)
{
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++)
		count += claims(by, first_ratio);
	return count;
}

static void test_equal_workloads_are_seldom_told_apart(void **state)
{
	expect_share("false claims, Welch", count_claims(LEAP_TWO_RUNS, 1),
		     TRIALS, 0, 6.5);
	expect_share("false claims, paired", count_claims(LEAP_TWO_COMMANDS, 1),
		     TRIALS, 0, 6.5);
}

static void test_five_percent_more_is_caught(void **state)
{
	expect_share("caught, Welch", count_claims(LEAP_TWO_RUNS, 1.05), TRIALS,
		     99, 100);
	expect_share("caught, paired", count_claims(LEAP_TWO_COMMANDS, 1.05),
		     TRIALS, 99, 100);
}

static bool covers(struct leap_difference difference, double ratio)
{
	bool has_one = difference.ratio_low <= 1 && 1 <= difference.ratio_high;

	assert_true(has_one == (difference.p_widened >= 0.05));
	return difference.ratio_low <= ratio && ratio <= difference.ratio_high;
}

static void expect_coverage(double ratio)
{
	int mean = 0;
	int welch = 0;
	int paired = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		double a[RUNS];
		double b[RUNS];
		struct leap_stats stats;

		for (int i = 0; i < RUNS; i++) {
			a[i] = draw(8, 0.05);
			b[i] = draw(8 * ratio, 0.05);
		}
		stats = leap_stats_of_series(a, RUNS);
		mean += fabs(stats.mean - 8) <= stats.ci_half;
		welch += covers(leap_welch(a, RUNS, b, RUNS), ratio);
		/* Both of a pair feel the same heat. */
		for (int i = 0; i < RUNS; i++) {
			double heat = draw(1, 0.1);

			a[i] *= heat;
			b[i] *= heat;
		}
		paired += covers(leap_paired(a, b, RUNS), ratio);
	}
	print_message("at a ratio of %g\n", ratio);
	expect_share("mean covered", mean, TRIALS, 93, 97);
	expect_share("ratio covered, Welch", welch, TRIALS, 93, 97);
	expect_share("ratio covered, paired", paired, TRIALS, 93, 97);
}

static void test_intervals_cover_the_truth(void **state)
{
	expect_coverage(1);
	expect_coverage(2);
}

/* Fills `values` with a series about 1, each correlated with the one before. */
static void draw_series(double *values, size_t n, double noise,
			double correlation)
{
	double fresh = noise * sqrt(1 - correlation * correlation);

	values[0] = draw(1, noise);
	for (size_t i = 1; i < n; i++)
		values[i] = draw(1, fresh) + correlation * (values[i - 1] - 1);
}

static int count_auto_covers(double noise, double correlation, int trials)
{
	int covered = 0;

	for (int trial = 0; trial < trials; trial++) {
		double values[MOST_RUNS];
		struct leap_stats stats = { 0 };
		size_t wanted;

		draw_series(values, MOST_RUNS, noise, correlation);
		while (stats.n < MOST_RUNS &&
		       (wanted = leap_auto_runs(&stats, LEAP_USUAL_PRECISION)) >
			       stats.n)
			stats = leap_stats_of_series(
				values,
				wanted < MOST_RUNS ? wanted : MOST_RUNS);
		covered += fabs(stats.mean - 1) <= stats.ci_half;
	}
	return covered;
}

/*
 * The rule is at its worst where ten runs are a little too few. That is too
 * near the limit for 1,000 trials, whose own error is 0.8 %.
 */
static void test_intervals_cover_under_auto_runs(void **state)
{
	static const double noises_pct[] = { 1, 3, 4, 5, 8 };

	for (size_t i = 0; i < LEAP_COUNT(noises_pct); i++) {
		double noise = noises_pct[i] / 100;

		print_message("at %g %% noise\n", noises_pct[i]);
		expect_share("mean covered",
			     count_auto_covers(noise, 0, 5 * TRIALS),
			     5 * TRIALS, 92, 97);
		expect_share("mean covered, correlated at 0.8",
			     count_auto_covers(noise, 0.8, 2 * TRIALS),
			     2 * TRIALS, 82, 97);
	}
}

/* Returns the verdict on two series of values, taken one after the other. */
static enum leap_change verdict_on(enum leap_compared by, const double *a,
				   const double *b, size_t n, double ratio)
{
	struct leap_comparison comparison = { .by = by };
	struct leap_unit units[2][MOST_RUNS];
	const struct leap_summary_row row_a = { .n = n, .units = units[0] };
	const struct leap_summary_row row_b = { .n = n, .units = units[1] };
	enum leap_change verdict;

	for (size_t i = 0; i < n; i++) {
		units[0][i] = (struct leap_unit){ .begin_s = (double)i,
						  .energy_j = a[i] };
		units[1][i] = (struct leap_unit){ .begin_s = (double)(n + i),
						  .energy_j = ratio * b[i] };
	}
	assert_ok(leap_comparison_add(
		&comparison, (struct leap_side){ .row = &row_a },
		(struct leap_side){ .row = &row_b }, "CPU"));
	assert_ok(leap_comparison_decide(&comparison));
	verdict = comparison.rows.at[0].verdict;
	leap_comparison_free(&comparison);
	return verdict;
}

/* The share of trials that must be reached, or not exceeded, in per cent. */
struct series_case {
	size_t n;
	double correlation;
	double least_flagged;
	double most_flagged;
	double least_covered;
	double most_false;
};

static void try_series(const struct series_case *wanted)
{
	const int trials = 2 * TRIALS;
	size_t n = wanted->n;
	int flagged = 0;
	int covered = 0;
	int claimed[2] = { 0 };
	int found[2] = { 0 };

	for (int trial = 0; trial < trials; trial++) {
		double a[2 * MOST_RUNS];
		double other[MOST_RUNS];
		struct leap_stats stats;

		draw_series(a, 2 * n, 0.03, wanted->correlation);
		draw_series(other, n, 0.03, wanted->correlation);
		stats = leap_stats_of_series(a, n);
		flagged += stats.order.correlated;
		covered += fabs(stats.mean - 1) <= stats.ci_half;
		if (!stats.order.correlated)
			assert_true(stats.ci_half ==
				    leap_stats_of(a, n).ci_half);
		/* A second tag continues the first one's series. */
		for (int tags = 0; tags < 2; tags++) {
			enum leap_compared by =
				tags ? LEAP_TWO_TAGS : LEAP_TWO_RUNS;
			const double *b = tags ? a + n : other;

			claimed[tags] +=
				verdict_on(by, a, b, n, 1) != LEAP_NO_VERDICT;
			found[tags] +=
				verdict_on(by, a, b, n, 1.1) == LEAP_MORE;
		}
	}
	print_message("%zu values, correlated at %g\n", n, wanted->correlation);
	expect_share("flagged", flagged, trials, wanted->least_flagged,
		     wanted->most_flagged);
	expect_share("mean covered", covered, trials, wanted->least_covered,
		     99);
	expect_share("false claims, runs", claimed[0], trials, 0,
		     wanted->most_false);
	expect_share("false claims, tags", claimed[1], trials, 0,
		     wanted->most_false);
	expect_share("10 % caught, runs", found[0], trials, 95, 100);
	expect_share("10 % caught, tags", found[1], trials, 95, 100);
}

static void test_correlated_values_seldom_get_a_false_verdict(void **state)
{
	static const struct series_case cases[] = {
		{ SERIES, 0, 0, 2.5, 93.5, 6.5 },
		{ MOST_RUNS, 0, 0, 2.5, 93.5, 6.5 },
		{ SERIES, 0.5, 50, 100, 84, 9.9 },
		{ SERIES, 0.8, 90, 100, 88, 9.9 },
		{ MOST_RUNS, 0.8, 99, 100, 94, 6.5 },
	};

	for (size_t i = 0; i < LEAP_COUNT(cases); i++)
		try_series(&cases[i]);
}

static void test_a_drift_is_no_difference_and_cancels_in_pairs(void **state)
{
	int claimed = 0;
	int flagged = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		double a[2 * SERIES];
		double b[SERIES];

		for (int i = 0; i < 2 * SERIES; i++)
			a[i] = draw(1 + 0.004 * i, 0.01);
		for (int i = 0; i < SERIES; i++)
			b[i] = draw(2 + 0.008 * i, 0.01);
		claimed += verdict_on(LEAP_TWO_TAGS, a, a + SERIES, SERIES,
				      1) != LEAP_NO_VERDICT;
		flagged += leap_paired(a, b, SERIES).correlated;
	}
	expect_share("false claims, drifting tags", claimed, TRIALS, 0, 9.9);
	expect_share("pairs flagged", flagged, TRIALS, 0, 3);
}

static void test_few_or_equal_values_are_never_flagged(void **state)
{
	double rising[LEAP_FEWEST_IN_SEQUENCE];
	double equal[SERIES];

	for (int i = 0; i < LEAP_FEWEST_IN_SEQUENCE; i++)
		rising[i] = 1 + i;
	for (int i = 0; i < SERIES; i++)
		equal[i] = 1 + 1e-12 * i;
	assert_false(leap_sequence_of(rising, LEAP_FEWEST_IN_SEQUENCE - 1)
			     .correlated);
	assert_false(leap_sequence_of(equal, SERIES).correlated);
	/* From 1 to 8, either end lies 3.5 from the mean. */
	assert_near(leap_sequence_of(rising, LEAP_FEWEST_IN_SEQUENCE).drift,
		    3.5, 1e-9);
}

/* Each mean is off by its whole bound, in the directions that hurt most. */
static void test_intervals_cover_despite_any_bias_within_the_error(void **state)
{
	static const double errs[] = { 0.003, 0.01, 0.1 };

	for (size_t k = 0; k < LEAP_COUNT(errs); k++) {
		int covered = 0;

		for (int trial = 0; trial < TRIALS; trial++) {
			struct leap_difference difference;
			double a[RUNS];
			double b[RUNS];

			for (int i = 0; i < RUNS; i++) {
				a[i] = draw(1, 0.03) - errs[k];
				b[i] = draw(1, 0.03) + errs[k];
			}
			difference = leap_welch(a, RUNS, b, RUNS);
			leap_difference_allow(&difference, errs[k], errs[k]);
			covered += covers(difference, 1);
		}
		print_message("at an error of %g %%, ", 100 * errs[k]);
		expect_share("ratio covered", covered, TRIALS, 93, 97.5);
	}
}

static void test_a_mean_that_may_be_zero_leaves_no_bound(void **state)
{
	static const double a[] = { -1, 0.5, 2 };
	static const double b[] = { 100, 101, 102 };
	struct leap_difference difference = leap_welch(a, 3, b, 3);

	assert_near(difference.ratio, 202, 1e-9);
	assert_true(isnan(difference.ratio_low));
	assert_true(isnan(difference.ratio_high));
	assert_true(difference.p_value < 0.05);
}

static void test_no_values_make_no_test(void **state)
{
	assert_true(isnan(leap_welch(NULL, 0, NULL, 0).ratio));
	assert_true(isnan(leap_welch(NULL, 0, NULL, 0).p_value));
	assert_true(isnan(leap_paired(NULL, NULL, 0).p_value));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SEEDED(test_equal_workloads_are_seldom_told_apart),
		SEEDED(test_five_percent_more_is_caught),
		SEEDED(test_intervals_cover_the_truth),
		SEEDED(test_intervals_cover_under_auto_runs),
		SEEDED(test_correlated_values_seldom_get_a_false_verdict),
		SEEDED(test_a_drift_is_no_difference_and_cancels_in_pairs),
		SEEDED(test_intervals_cover_despite_any_bias_within_the_error),
		cmocka_unit_test(test_few_or_equal_values_are_never_flagged),
		cmocka_unit_test(test_a_mean_that_may_be_zero_leaves_no_bound),
		cmocka_unit_test(test_no_values_make_no_test),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
