/* What else went on during each iteration of a summary's row. */
#ifndef LEAP_REPORT_TAGS_CONDITIONS_H
#define LEAP_REPORT_TAGS_CONDITIONS_H

#include "report/tags/summary.h"

/* The things that can move a result, in the order in which they are blamed. */
enum leap_cause {
	LEAP_CAUSE_OTHERS, /* the CPUs that other processes kept busy */
	LEAP_CAUSE_FREQUENCY, /* in MHz, at the end */
	LEAP_CAUSE_TEMPERATURE, /* in degrees Celsius, at the start */
	LEAP_CAUSES,
};

/* One iteration's conditions. NAN is unknown. */
struct leap_condition {
	double of[LEAP_CAUSES];
	double unseen_cpus; /* fewer busy CPUs are recorded as none */
	double duration_s;
	uint32_t iteration;
};

/* Those of the iterations that count, in order. */
struct leap_conditions {
	struct leap_condition *at;
	size_t count;
	double first_temperature_c; /* before the run had executed anything */
};

/*
 * Reads the conditions of the iterations in which the row's tag counts. There
 * are none if the run recorded none, or without memory. If the units are not
 * iterations, they are those of the run's one execution. The caller frees `at`.
 */
struct leap_conditions leap_conditions_of(const struct leap_summary *summary,
					  const struct leap_summary_row *row);

#endif
