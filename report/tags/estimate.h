/*
 * Any quantity of a summary's row, by its name, with its interval: what
 * figures, rankings and the paper's tables show.
 */
#ifndef LEAP_REPORT_TAGS_ESTIMATE_H
#define LEAP_REPORT_TAGS_ESTIMATE_H

#include "report/tags/summary.h"

/* What is estimated. Those before LEAP_OF_FACT come from the instrument. */
enum leap_of {
	LEAP_OF_ENERGY,
	LEAP_OF_NET,
	LEAP_OF_TIME,
	LEAP_OF_POWER,
	LEAP_OF_PER_WORK,
	LEAP_OF_NET_PER_WORK,
	LEAP_OF_FACT, /* a fact or a metric of the row's iterations */
	LEAP_OF_PARAMETER,
};

/* The names of the first of those, as `--of` takes them. */
extern const char *const leap_of_names[LEAP_OF_FACT];

/* A quantity. Its strings are static, or belong to the report's study. */
struct leap_variable {
	enum leap_of of;
	/* Its place in leap_study_facts(), or among the parameters. */
	size_t index;
	const char *name; /* a metric's or a parameter's is the user's text */
	const char *unit; /* such as "J" or "s"; "" if there is none */
};

/* Returns the variable of one of the kinds before LEAP_OF_FACT. */
struct leap_variable leap_variable_of(enum leap_of of);

/* Returns how a kind up to LEAP_OF_FACT is worked out. */
struct leap_formula leap_formula_of(enum leap_of of);

/*
 * Returns a study's variable by its place: first its parameters and its
 * metrics, then those of leap_of_names, and then the fixed facts.
 */
struct leap_variable leap_variable_at(const struct leap_study *study,
				      size_t at);

/*
 * Finds a variable by a name of leap_of_names, by its column in the tables, or
 * by a parameter's or metric's bare name. Returns 0, or -ENOENT with a hint.
 */
int leap_variable_find(const struct leap_report *report, const char *name,
		       struct leap_variable *variable, struct leap_diag *diag);

/*
 * Estimates the variable over the row's units that count. A parameter has a
 * value if its text is a number. Returns 0 or -ENOMEM.
 */
int leap_estimate(const struct leap_summary_row *row,
		  const struct leap_variable *variable,
		  struct leap_estimate *estimate);

/*
 * Returns the one uncertainty that a short text gives a figure: half its 95 %
 * interval, or for a single value that of the idle baseline, plus the bound of
 * the measurement's error. For a single value it is rounded up, as any bound
 * is. The result is NAN if that bound is unknown, or if there is neither.
 */
double leap_estimate_margin(const struct leap_estimate *estimate);

/*
 * Does what leap_estimate() does for a rail's current: coulombs stand for
 * joules, and so amperes for watts. `of` is LEAP_OF_ENERGY, LEAP_OF_POWER or
 * LEAP_OF_PER_WORK.
 */
int leap_estimate_of_current(const struct leap_summary_row *row,
			     enum leap_of of, struct leap_estimate *estimate);

#endif
