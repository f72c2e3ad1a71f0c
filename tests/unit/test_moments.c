/* The mean, the scatter and the median agree with GSL's to the last bit. */
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

#include "base/array.h"
#include "report/stats/moments.h"
#include "tests/support/harness.h"

#define MOST_VALUES 20001

static double values[MOST_VALUES];

static void compare_with_gsl(size_t n)
{
	double mean = gsl_stats_mean(values, 1, n);
	double median = leap_median_of(values, n);

	assert_near(leap_mean_of(values, n), mean, 0);
	assert_near(leap_squares_about(values, n, mean),
		    gsl_stats_tss_m(values, 1, n, mean), 0);
	if (n > 1)
		assert_near(leap_sd_about(values, n, mean),
			    gsl_stats_sd_m(values, 1, n, mean), 0);
	assert_near(median, gsl_stats_median(values, 1, n), 0);
}

static void test_any_count_of_any_kind_of_values(void **state)
{
	static const size_t counts[] = { 1, 2, 3, 2048, 2049, 20000, 20001 };
	/* Of both signs, nearly equal, of a few levels, and all equal. */
	static const struct {
		double mean, sd, step;
	} kinds[] = {
		{ 0, 1, 1e-12 }, { -3, 1e-9, 1e-15 }, { 5, 1, 1 }, { 2, 0, 1 }
	};
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

	for (size_t k = 0; k < LEAP_COUNT(kinds); k++) {
		for (size_t c = 0; c < LEAP_COUNT(counts); c++) {
			for (size_t i = 0; i < counts[c]; i++)
				values[i] = kinds[k].mean +
					    kinds[k].step *
						    round(gsl_ran_gaussian(
								  rng,
								  kinds[k].sd) /
							  kinds[k].step);
			compare_with_gsl(counts[c]);
		}
	}
	gsl_rng_free(rng);
}

static void test_the_median_of_two_even_halves_lies_between_them(void **state)
{
	for (size_t i = 0; i < 20000; i++)
		values[i] = i % 2 ? -1 : 4;
	assert_near(leap_median_of(values, 20000), 1.5, 0);
}

static void test_an_unknown_value_or_none_gives_no_median(void **state)
{
	assert_true(isnan(leap_median_of((double[]){ 1, 2, NAN }, 3)));
	assert_true(isnan(leap_median_of(values, 0)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_any_count_of_any_kind_of_values),
		cmocka_unit_test(
			test_the_median_of_two_even_halves_lies_between_them),
		cmocka_unit_test(test_an_unknown_value_or_none_gives_no_median),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
