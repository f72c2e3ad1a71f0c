/* Why a comparison or a check gives no firm answer, and what to do about it. */
#ifndef LEAP_REPORT_COMPARE_REASON_H
#define LEAP_REPORT_COMPARE_REASON_H

#include <stdbool.h>

enum leap_reason {
	LEAP_NO_REASON,
	LEAP_REASON_NO_VALUES,
	LEAP_REASON_NO_PAIRS,
	LEAP_REASON_ONE_VALUE,
	LEAP_REASON_TIMED_OUT,
	LEAP_REASON_OVERLAP,
	LEAP_REASON_PAUSED,
	LEAP_REASON_SHORT,
	LEAP_REASON_PART_TIME,
	LEAP_REASON_CLIPPED,
	LEAP_REASON_CONSTANT,
	LEAP_REASON_SENSORS,
	LEAP_REASON_ERROR,
	LEAP_REASON_BASELINE,
	LEAP_REASON_BETWEEN_RUNS,
	LEAP_REASON_DRIFT,
	LEAP_REASON_CORRELATED,
	LEAP_REASON_MANY_TESTS,
	LEAP_REASON_NOISE,
	LEAP_REASON_COUNT
};

/* A reason in three lengths. */
struct leap_reason_text {
	const char *name; /* one word, for scripts */
	const char *gist; /* a few words, for a table's cell */
	const char *advice; /* "cause; remedy" */
};

/* Holds the texts of each reason. All are NULL for LEAP_NO_REASON. */
extern const struct leap_reason_text leap_reasons[LEAP_REASON_COUNT];

/*
 * Returns why values with these flags bear no verdict, however large the
 * difference is, or LEAP_NO_REASON if they do.
 */
enum leap_reason leap_reason_of_flags(unsigned int flags);

/* Returns whether the values are then wrong by more than any bound says. */
bool leap_reason_voids_interval(enum leap_reason reason);

#endif
