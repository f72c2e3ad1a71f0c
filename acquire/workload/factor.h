/* One --scan: a parameter's name and its values, as a list or as a range. */
#ifndef LEAP_ACQUIRE_WORKLOAD_FACTOR_H
#define LEAP_ACQUIRE_WORKLOAD_FACTOR_H

#include "base/array.h"
#include "base/diag.h"
#include "base/number.h"

/* A range is not written out, so its size costs nothing until it is checked. */
struct leap_factor {
	char *name; /* owned; a list's values lie in the same memory */
	uint64_t count; /* of its values; at least 1 */
	LEAP_ARRAY(const char *) listed; /* empty for a range */
	/* A range's values are whole multiples of its last decimal place. */
	int64_t first;
	int64_t step;
	int decimals;
	int width; /* the digits before the point, if zeros pad them */
};

/*
 * Parses NAME=A,B,C, NAME=FIRST..LAST or NAME=FIRST..LAST..STEP. Returns 0, or
 * a negative errno with a message. The caller frees the factor with
 * leap_factor_free(), even after a failure.
 */
int leap_factor_parse(const char *text, struct leap_factor *factor,
		      struct leap_diag *diag);

/* Returns a value by its place, from 0. A range writes it into `room`. */
const char *leap_factor_value(const struct leap_factor *factor, uint64_t place,
			      struct leap_numeral *room);

/*
 * Returns whether `text` is the value at that place. In a range it may be the
 * same number written differently, as 0.5 is 0.50.
 */
bool leap_factor_is(const struct leap_factor *factor, uint64_t place,
		    const char *text);

/* Frees what the factor holds. */
void leap_factor_free(struct leap_factor *factor);

#endif
