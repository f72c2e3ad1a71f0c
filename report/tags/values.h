/*
 * The values of one quantity over a tag's units, with all that makes their mean
 * uncertain. The summary, comparisons and budgets all start from these.
 */
#ifndef LEAP_REPORT_TAGS_VALUES_H
#define LEAP_REPORT_TAGS_VALUES_H

#include "report/stats/difference.h"
#include "report/stats/stats.h"
#include "report/tags/observations.h"

/* What is added up over the units. */
enum leap_amount {
	LEAP_JOULES,
	LEAP_COULOMBS,
	LEAP_SECONDS,
	LEAP_FACTS, /* each unit's `fact` */
};

/* What that sum is divided by. */
enum leap_per {
	LEAP_PER_UNIT,
	LEAP_PER_SECOND,
	LEAP_PER_WORK,
};

/* A quantity, as one sum over another. A zeroed one is the gross energy. */
struct leap_formula {
	enum leap_amount amount;
	enum leap_per per;
	bool net; /* less the idle baseline; only for joules */
};

/* An estimate. Whatever is unknown is NAN. */
struct leap_estimate {
	size_t n; /* the values that it rests on */
	double value;
	double ci_half; /* half the 95 % interval; 0 for a parameter */
	/* The bound of the measurement's error; 0 if no sensor is involved. */
	double err;
	bool correlated; /* the interval was widened */
	/* The part of the interval that is the baseline's; even one value has
	 * it. */
	double idle_half;
};

/* The values of a quantity. A zeroed one is empty. */
struct leap_values {
	struct leap_formula formula;
	unsigned int flags; /* those of the units that bear on the quantity */
	size_t n;
	/*
	 * At first each value's amount. After leap_values_end() they are in the
	 * quantity's unit, and have its estimate as their mean.
	 */
	double *at;
	double *weights; /* NULL for LEAP_PER_UNIT */
	double df; /* the most degrees of freedom that the weights leave */
	double amounts_sd;
	/*
	 * Sums over all the units. The errors are in the amount's unit, and are
	 * 0 unless that is joules or coulombs.
	 */
	double weight;
	double energy_j;
	double duration_s;
	double short_s; /* of the calipers that are flagged `short` */
	double work;
	double err;
	double gain_err; /* the part of `err` that is tolerance */
	double scatter_err; /* the part that is for small steps */
	double scatter_squares;
	/* For a net quantity, the sum of `idle_half_j` in each session. */
	double *idle_halves_j;
	size_t sessions;
};

/*
 * Makes room for `room` values of a report's units. Returns 0 or -ENOMEM. The
 * caller frees the values with leap_values_free(), even on failure.
 */
int leap_values_begin(struct leap_values *values, struct leap_formula formula,
		      const struct leap_report *report, size_t room);

/* Adds a unit: as a new value or, if it `joins` the last one, to that. */
void leap_values_add(struct leap_values *values, const struct leap_unit *unit,
		     bool joins);

/*
 * Adds the units of those iterations that both sides have, so that their values
 * make pairs. Each side's units must be in order of iteration.
 */
void leap_values_add_pairs(struct leap_values *a, const struct leap_unit *of_a,
			   size_t n_a, struct leap_values *b,
			   const struct leap_unit *of_b, size_t n_b);

/* Converts the values to the quantity's unit. Call it once, after the last. */
void leap_values_end(struct leap_values *values);

/* Frees the values, and leaves them empty. */
void leap_values_free(struct leap_values *values);

/* The functions below need leap_values_end(). */

/* Returns the statistics of the values' scatter alone. */
struct leap_stats leap_values_stats(const struct leap_values *values);

/*
 * Returns half the mean's 95 % interval, with the baseline's uncertainty, if
 * the mean may also be off by `bound`. `stats` is from leap_values_stats().
 */
double leap_values_half(const struct leap_values *values,
			const struct leap_stats *stats, double bound);

/* Returns the estimate, whose interval includes the baseline's uncertainty. */
struct leap_estimate leap_values_estimate(const struct leap_values *values);

/*
 * Returns the part of `err` that repeating does not shrink, as a sum over the
 * units.
 */
double leap_values_lasting_err(const struct leap_values *values);

/* Returns half the 95 % interval that the idle baseline alone would give. */
double leap_values_idle_half(const struct leap_values *values);

/*
 * Returns the uncertainty that the idle baselines add to two means. If they are
 * of `one_report`, each session's baseline is off alike in both.
 */
struct leap_lasting leap_values_idle(const struct leap_values *a,
				     const struct leap_values *b,
				     bool one_report);

/*
 * Returns the flags that can rule out a verdict. A figure for each unit of work
 * hardly depends on short calipers, if most of its time is in long ones.
 */
unsigned int leap_values_grave_flags(const struct leap_values *values);

#endif
