/* The envelope against closed forms, and against maps that it must contain. */
#include <gsl/gsl_randist.h>

#include "sync/wire/band.h"
#include "sync/wire/envelope.h"
#include "sync/wire/fit.h"
#include "tests/support/harness.h"

#define KNOTS 201
#define TIES 2000

static void test_two_ties_allow_a_bow_tie_of_lines(void **state)
{
	const struct leap_tie ties[] = { { 1, -1e-4, 1e-4 },
					 { 3, -1e-4, 1e-4 } };
	const double knots_s[] = { 0, 2, 7 };
	const double reaches_s[] = { 2e-4, 1e-4, 5e-4 };
	const struct leap_lattice lattice = { ties, 2, knots_s, 3 };
	struct leap_section sections[3];

	(void)state;
	assert_ok(leap_envelope(&lattice, (struct leap_leeway){ 0 }, sections));
	for (size_t k = 0; k < 3; k++) {
		assert_near(sections[k].range.low_s, -reaches_s[k], 1e-12);
		assert_near(sections[k].range.high_s, reaches_s[k], 1e-12);
		assert_near(sections[k].centre_s, 0, 1e-12);
	}
}

/* Rising 8 us and falling back within 4 s takes 4 ppm a second. */
static void test_a_bend_needs_curvature(void **state)
{
	const struct leap_tie ties[] = { { 0, 0, 0 },
					 { 2, 8e-6, 8e-6 },
					 { 4, 0, 0 } };
	double knots_s[41];
	const struct leap_lattice lattice = { ties, 3, knots_s, 41 };

	(void)state;
	for (size_t k = 0; k < 41; k++)
		knots_s[k] = (double)k / 10;
	assert_false(leap_envelope_exists(
		&lattice, (struct leap_leeway){ 3.9e-6, 1e-9 }));
	assert_true(leap_envelope_exists(&lattice,
					 (struct leap_leeway){ 4e-6, 1e-9 }));
}

static double truth_s(double curvature_per_s, double period_s, double at_s)
{
	double omega = 2 * M_PI / period_s;

	return curvature_per_s / (omega * omega) * sin(omega * at_s);
}

static void test_it_holds_a_map_that_bends_at_the_limit(void **state)
{
	static struct leap_tie ties[TIES];
	double knots_s[KNOTS];
	struct leap_section sections[KNOTS];
	const struct leap_lattice lattice = { ties, TIES, knots_s, KNOTS };
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

	(void)state;
	for (size_t k = 0; k < KNOTS; k++)
		knots_s[k] = (double)k;
	for (int trial = 0; trial < 200; trial++) {
		double bend =
			trial % 5 ? pow(10, gsl_ran_flat(rng, -9, -4)) : 0;
		double period_s = gsl_ran_flat(rng, 3, 100);
		double width_s = pow(10, gsl_ran_flat(rng, -6, -2));

		/*
		 * In two trials of three the truth lies on the ties' very ends.
		 */
		for (size_t i = 0; i < TIES; i++) {
			double at_s = 20 + 0.08 * (double)i;
			double share = trial % 3 < 2 ? trial % 3 :
						       gsl_rng_uniform(rng);
			double low_s =
				truth_s(bend, period_s, at_s) - share * width_s;

			ties[i] = (struct leap_tie){ at_s, low_s,
						     low_s + width_s };
		}
		assert_ok(leap_envelope(&lattice,
					(struct leap_leeway){ bend, 2e-9 },
					sections));
		for (size_t k = 0; k < KNOTS; k++) {
			double at_s = truth_s(bend, period_s, knots_s[k]);

			require(sections[k].range.low_s <= at_s &&
					at_s <= sections[k].range.high_s,
				"trial %d misses the truth at knot %zu", trial,
				k);
		}
	}
	gsl_rng_free(rng);
}

/*
 * The example under "Fit" in docs/sync.md. At 2 s, the corners (offset, slope)
 * are (90, 10), (90, 42), (122, 10) and (334/3, -2/3), in us and ppm.
 */
static void test_the_manuals_example(void **state)
{
	const double early_us[] = { 110, 190, 130, 210 };
	struct leap_pairing pairings[4];
	const struct leap_fit_window window = { pairings, 4, 0, 0, 5, 5 };
	struct leap_fit_piece piece = { 0 };
	struct leap_segment_map map = { 0 };

	(void)state;
	for (size_t i = 0; i < 4; i++) {
		double at_s = (double)i + 1;
		double mark_s = at_s + early_us[i] * 1e-6;

		pairings[i] = (struct leap_pairing){ at_s + 5e-5, 1e-4, 0,
						     mark_s, mark_s + 2e-6 };
	}
	assert_ok(leap_fit(&window, &piece));
	map.knots.at = piece.knots.at;
	map.knots.count = piece.knots.count;
	assert_near(leap_map_at_stream(&map, 2).host_s, 2 + 922e-6 / 9, 5e-8);
	/* 1.2 us of slack, and c / 2 for a bend between matches 1 and 3. */
	assert_near(leap_map_at_stream(&map, 2).err_s,
		    (122 - 922.0 / 9 + 1.2 + 0.1) * 1e-6, 0.15e-6);
	free(map.knots.at);
}

/*
 * The equations x0 = 1, x1 = x0, x2 = x1 and x2 = 4, all of weight 1, share the
 * misfit of 3 equally. The inverse of their matrix is i (4 - j) / 4, for i <= j
 * counted from 1.
 */
static void test_the_band_solver_on_a_chain(void **state)
{
	const double step[LEAP_BAND] = { -1, 1 }, alone[LEAP_BAND] = { 1 };
	struct leap_band_row rows[3 + LEAP_BAND] = {
		{ .value = 1 }, [2] = { .value = 4 }
	};

	(void)state;
	leap_band_add(rows, alone, 1);
	leap_band_add(rows, step, 1);
	leap_band_add(rows + 1, step, 1);
	leap_band_add(rows + 2, alone, 1);
	assert_near(leap_band_solve(rows, 3), 1 + 16 - 4 * 0.75 * 0.75, 1e-12);
	leap_band_invert(rows, 3);
	for (int i = 1; i <= 3; i++) {
		assert_near(rows[i - 1].value, 1 + 0.75 * i, 1e-12);
		for (int j = i; j <= 3; j++)
			assert_near(rows[i - 1].matrix[j - i],
				    i * (4 - j) / 4.0, 1e-12);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_two_ties_allow_a_bow_tie_of_lines),
		cmocka_unit_test(test_a_bend_needs_curvature),
		cmocka_unit_test(test_it_holds_a_map_that_bends_at_the_limit),
		cmocka_unit_test(test_the_manuals_example),
		cmocka_unit_test(test_the_band_solver_on_a_chain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
