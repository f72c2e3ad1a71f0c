/* Statistics for each command, tag and rail of a report. */
#ifndef LEAP_REPORT_TAGS_SUMMARY_H
#define LEAP_REPORT_TAGS_SUMMARY_H

#include "base/print.h"
#include "report/tags/values.h"
#include "run/folder.h"

/* A shorter caliper need not hold one whole reading. */
#define LEAP_FEWEST_PERIODS 2

/*
 * The statistics of one command's tag on one rail, taken over its units. A
 * figure is NAN if `n` is too small for it, or the run lacks what it needs.
 */
struct leap_summary_row {
	const char *command; /* or NULL */
	const char *tag;
	size_t rail;
	size_t calipers; /* all of them, left out or not */
	size_t left_out; /* calipers that the statistics leave out */
	unsigned int left_out_flags; /* the reasons for that */
	size_t n; /* units that count */
	/*
	 * How many iterations of the command count. It exceeds `n` if some lack
	 * the tag, and is 0 if the units are not iterations.
	 */
	size_t iterations;
	/* Iterates over all the units, left out or not. */
	struct leap_units walk;
	/* The `n` units, after leap_summary_keep_units(); until then NULL. */
	struct leap_unit *units;
	double mean_j;
	double sd_j;
	double ci_half_j; /* half the 95 % interval */
	struct leap_sequence order; /* what widens it beyond the t interval */
	double median_j;
	double mean_err_j; /* the mean of the units' error bounds */
	/* The part of it that is the sensors' tolerance. */
	double mean_gain_err_j;
	double mean_w; /* all the joules over all the seconds */
	double mean_s;
	/*
	 * The mean less the idle baseline. Its interval includes the baseline's
	 * uncertainty.
	 */
	double net_j;
	double net_ci_half_j;
	double mean_work; /* NAN unless every caliper states its work */
	/* All the joules over all the work: gross, and less the baseline. */
	struct leap_estimate per_work;
	struct leap_estimate net_per_work;
	double edp_js; /* the mean of energy times duration */
	/* These are to charge what the figures above are to energy. */
	double mean_c;
	double ci_half_c;
	double mean_err_c;
	double mean_a; /* all the coulombs over all the seconds */
	/* The extremes of all the units. */
	double min_a;
	double peak_a;
	double mean_v; /* of a measured supply, over all the seconds */
	unsigned int flags; /* of the units that count, and `correlated` */
};

/* The statistics of a whole report. */
struct leap_summary {
	/* Each unit is an iteration, and sums its calipers of the tag. */
	bool by_iteration;
	/*
	 * The half-width wanted of each interval, as a share of the mean. The
	 * caller may change it.
	 */
	double precision;
	/*
	 * A tag's rails are adjacent. Tags and commands come in order of first
	 * appearance.
	 */
	LEAP_ARRAY(struct leap_summary_row) rows;
	struct leap_groups groups;
	struct leap_unit *units; /* a big array, which the rows point into */
};

/*
 * A run with its results, to compare or to check. The summary must have been
 * through leap_summary_keep_units().
 */
struct leap_results {
	const struct leap_run *run;
	const struct leap_report *report;
	const struct leap_summary *summary;
	const cJSON *info; /* run.json, or NULL */
};

/*
 * Computes the statistics. The report must outlive them. Returns 0 or -ENOMEM.
 * The caller frees the summary with leap_summary_free(), even on failure.
 */
int leap_summary_make(const struct leap_report *report,
		      struct leap_summary *summary);

/*
 * Fills in each row's `units`, which the summary keeps in a big array.
 * Returns 0 or -ENOMEM.
 */
int leap_summary_keep_units(struct leap_summary *summary);

/* Frees the summary, and leaves it empty. */
void leap_summary_free(struct leap_summary *summary);

/*
 * Writes the energies of the row's `n` units to `energies_j`, in order. For a
 * rail of current only it writes their charges.
 */
void leap_summary_energies(const struct leap_summary_row *row,
			   double *energies_j);

/* Returns whether any of the row's calipers states its work. */
bool leap_summary_states_work(const struct leap_summary_row *row);

/* Returns the mean duration of the row's calipers that count. */
double leap_summary_caliper_s(const struct leap_summary_row *row);

/*
 * Returns the curve of a sensor so slow that its readings mix the row's
 * calipers with their surroundings, or NULL. No bound then holds for the row's
 * energy.
 */
const struct leap_curve *
leap_summary_too_slow(const struct leap_summary_row *row);

/* Returns the statistics of the row's energies. */
struct leap_stats leap_summary_stats(const struct leap_summary_row *row);

/*
 * Returns how many units would bring the row's interval within the summary's
 * precision, or NAN if no number would.
 */
double leap_summary_runs_needed(const struct leap_summary *summary,
				const struct leap_summary_row *row);

/* Returns "  " and the names of `flags`, to end a line, or "" for none. */
struct leap_phrase leap_flags_note(unsigned int flags);

/* Returns `before` and "(2 left out: warmup)", or "" if none was left out. */
struct leap_phrase leap_left_out_note(const char *before,
				      const struct leap_summary_row *row);

#endif
