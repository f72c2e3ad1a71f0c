/* One --exclude: values of parameters that are not to be tried together. */
#ifndef LEAP_ACQUIRE_WORKLOAD_EXCLUSION_H
#define LEAP_ACQUIRE_WORKLOAD_EXCLUSION_H

#include "acquire/workload/factor.h"

/* So that a set of factors is the bits of one word. */
#define LEAP_MOST_FACTORS 32

/* All the factors of a study. */
struct leap_factors {
	struct leap_factor at[LEAP_MOST_FACTORS];
	const char *names[LEAP_MOST_FACTORS];
	size_t count;
};

/* One value for each of some factors. */
struct leap_combination {
	uint32_t used; /* bit i is set if factor i has a value */
	uint64_t places[LEAP_MOST_FACTORS];
};

struct leap_excluded_value {
	size_t factor;
	const char *text;
};

/* A zeroed one holds nothing to free. */
struct leap_exclusion {
	char *copy; /* of the option's text; the values point into it */
	uint32_t named; /* bit i is set if it names factor i */
	LEAP_ARRAY(struct leap_excluded_value) values;
};

/*
 * Parses NAME=A,OTHER=B. A further value of a name may follow as ",C" or as
 * ",NAME=C". Each value is looked for in its factor, so check their sizes
 * first. Returns 0, or a negative errno with a message. The caller frees the
 * exclusion with leap_exclusion_free(), even after a failure.
 */
int leap_exclusion_parse(const char *text, const struct leap_factors *factors,
			 struct leap_exclusion *exclusion,
			 struct leap_diag *diag);

/* Returns whether the combination has one of its values for each name. */
bool leap_exclusion_matches(const struct leap_exclusion *exclusion,
			    const struct leap_factors *factors,
			    const struct leap_combination *combination);

/* Frees what the exclusion holds. */
void leap_exclusion_free(struct leap_exclusion *exclusion);

#endif
