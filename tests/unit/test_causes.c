/* A seeded trial of how often a condition is blamed, rightly and wrongly. */
#include <gsl/gsl_randist.h>
#include <stdio.h>

#include "report/tags/causes.h"
#include "tests/support/harness.h"

#define TRIALS 2000
#define N 10

enum effect {
	OUTLIER,
	WARMUP,
	TREND,
	WANDER,
	TWO_RUNS,
	EFFECTS
};

struct series {
	double energies[N];
	struct leap_condition conditions[N];
};

static gsl_rng *rng;

/* Returns how much of the effect an iteration has, from 0 to 1. */
static double share_of(enum effect effect, size_t i)
{
	const double shares[EFFECTS] = { i == 6, i < 2, (double)i / (N - 1),
					 i >= 3 && i < 7, 1 };

	return shares[effect];
}

/* The conditions are restless even where they cause nothing. */
static struct series make(enum effect effect, double size,
			  enum leap_cause cause)
{
	static const double changes[LEAP_CAUSES + 1] = { 1, -600, 20, 0 };
	struct series series;

	for (size_t i = 0; i < N; i++) {
		double share = size * share_of(effect, i);
		struct leap_condition *at = &series.conditions[i];

		series.energies[i] =
			1 + 0.25 * share + gsl_ran_gaussian(rng, 0.01);
		*at = (struct leap_condition){
			{ 0.3 + gsl_ran_gaussian(rng, 0.1),
			  3000 + gsl_ran_gaussian(rng, 60),
			  50 + gsl_ran_gaussian(rng, 2) },
			0.12,
			series.energies[i],
			(uint32_t)i + 1
		};
		if (cause != LEAP_CAUSES)
			at->of[cause] += share * changes[cause];
	}
	return series;
}

static struct leap_conditions whole_run(struct series *series)
{
	return (struct leap_conditions){
		series->conditions, N,
		series->conditions[0].of[LEAP_CAUSE_TEMPERATURE]
	};
}

static struct leap_blame try(enum effect effect, double size,
			     enum leap_cause cause)
{
	struct series series = make(effect, size, cause);
	struct series usual = make(effect, 0, cause);
	struct leap_evidence seen = { series.energies, series.conditions, N };
	struct leap_conditions more = whole_run(&series);
	struct leap_conditions less = whole_run(&usual);
	double scratch[N];

	if (effect == OUTLIER)
		return leap_blame_outliers(seen, 1, scratch);
	if (effect == WARMUP)
		return leap_blame_warmup(seen, 2);
	if (effect == TWO_RUNS)
		return leap_blame_difference(&more, &less, true, 1);
	return (effect == TREND ? leap_blame_trend : leap_blame_wander)(seen);
}

/* LEAP_CAUSES plants none, and is then the right answer. */
static void test_planted_causes_are_found_and_no_others(void **state)
{
	for (enum effect effect = 0; effect < EFFECTS; effect++) {
		for (enum leap_cause cause = 0; cause <= LEAP_CAUSES; cause++) {
			int right = 0;

			for (int i = 0; i < TRIALS; i++)
				right += try(effect, 1, cause).cause == cause;
			printf("# effect %d, cause %d: %.2f %% right\n", effect,
			       cause, 100.0 * right / TRIALS);
			assert_true(
				right >=
				TRIALS * (cause == LEAP_CAUSES ? 0.98 : 0.9));
		}
	}
}

static void test_a_change_the_wrong_way_is_no_cause(void **state)
{
	struct series series = make(OUTLIER, 1, LEAP_CAUSES);
	struct leap_evidence seen = { series.energies, series.conditions, N };
	double scratch[N];

	series.conditions[6].of[LEAP_CAUSE_TEMPERATURE] = 20;
	/* A faster clock does not explain an iteration that took longer. */
	series.conditions[6].of[LEAP_CAUSE_FREQUENCY] = 4000;
	series.conditions[6].of[LEAP_CAUSE_OTHERS] = NAN;
	assert_int_equal(leap_blame_outliers(seen, 1, scratch).cause,
			 LEAP_CAUSES);
}

/* A steady neighbour is recorded as 0 beside the shorter command. */
static void test_what_a_short_command_cannot_see_is_no_cause(void **state)
{
	struct leap_condition brief[N], lengthy[N];
	struct leap_conditions less = { brief, N, NAN };
	struct leap_conditions more = { lengthy, N, NAN };

	for (size_t i = 0; i < N; i++) {
		brief[i] = (struct leap_condition){
			{ 0, NAN, NAN }, 0.52, 0.1, 1
		};
		lengthy[i] = (struct leap_condition){
			{ 0.4, NAN, NAN }, 0.12, 1, 1
		};
	}
	assert_int_equal(leap_blame_difference(&more, &less, false, 1).cause,
			 LEAP_CAUSES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_planted_causes_are_found_and_no_others),
		cmocka_unit_test(test_a_change_the_wrong_way_is_no_cause),
		cmocka_unit_test(
			test_what_a_short_command_cannot_see_is_no_cause),
	};
	int failed;

	rng = gsl_rng_alloc(gsl_rng_mt19937);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	gsl_rng_free(rng);
	return failed;
}
