/* Gives each test of a file the same random numbers, whatever ran before it. */
#ifndef LEAP_TESTS_SUPPORT_SEEDED_H
#define LEAP_TESTS_SUPPORT_SEEDED_H

#include <gsl/gsl_randist.h>

#include "tests/support/harness.h"

static gsl_rng *rng;

static inline int seed(void **state)
{
	rng = gsl_rng_alloc(gsl_rng_mt19937);
	gsl_rng_set(rng, 1);
	return 0;
}

static inline int release(void **state)
{
	gsl_rng_free(rng);
	return 0;
}

#define SEEDED(test) cmocka_unit_test_setup_teardown(test, seed, release)

#endif
