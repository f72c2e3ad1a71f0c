/* Checks a run against its budget. docs/budgets.md has the rules. */
#ifndef LEAP_REPORT_CHECK_CHECK_H
#define LEAP_REPORT_CHECK_CHECK_H

#include "report/check/budget.h"
#include "report/compare/reason.h"
#include "report/tags/summary.h"

/* The result of checking a limit. Each is worse than those before it. */
enum leap_verdict {
	LEAP_PASSED,
	LEAP_UNDECIDED,
	LEAP_EXCEEDED,
	LEAP_UNUSABLE,
	LEAP_VERDICT_COUNT
};

#define LEAP_MOST_BASELINES 100

/* What to check, and against what. */
struct leap_check_inputs {
	const struct leap_budget *budget;
	const struct leap_results *run;
	const struct leap_results *baselines; /* distinct runs */
	size_t baseline_count; /* at most LEAP_MOST_BASELINES */
	bool allow_simulated;
};

/* The result of one limit on one command. An unknown figure is NAN. */
struct leap_finding {
	const struct leap_limit *limit;
	const char *command; /* in a bench run, else NULL */
	const char *rail; /* for an electrical quantity, else NULL */
	enum leap_verdict verdict;
	/*
	 * The number of values. For a relative limit it counts the pairs, or
	 * the smaller side.
	 */
	size_t n;
	/* The figure and its interval, in the limit's unit. */
	double value;
	double low;
	double high;
	/*
	 * The iterations that would settle an undecided finding, or NAN if no
	 * number would.
	 */
	double runs_needed;
	/* What keeps it undecided, unless that is noise or the error bound. */
	enum leap_reason reason;
	/* Undecided, as a caliper that is cut takes it over the limit. */
	bool cut;
	bool correlated; /* the interval is widened for correlation or drift */
	char *error; /* if unusable: "FILE:LINE: cause; remedy" */
};

/* The results of all the limits. */
struct leap_check {
	const char *run_name;
	/* The baseline's name or the first command; NULL if neither. */
	const char *reference;
	size_t more_baselines; /* besides that one */
	bool simulated;
	LEAP_ARRAY(struct leap_finding) findings;
	size_t counts[LEAP_VERDICT_COUNT]; /* findings with each verdict */
	/* Why no limit could be checked, or NULL. The caller sets it. */
	const char *error;
};

/*
 * Removes, with a warning, each baseline that is the same measurement as an
 * earlier one, since it would seem to agree with another day's. Returns how
 * many remain.
 */
size_t leap_check_drop_copies(struct leap_results *baselines, size_t count,
			      struct leap_diag *diag);

/*
 * Checks every limit. It returns a negative errno if a run is unfit for
 * checking at all, and otherwise 0: a limit that cannot be checked becomes an
 * unusable finding. The inputs must outlive the check. The caller frees it with
 * leap_check_free(), even on failure.
 */
int leap_check_make(const struct leap_check_inputs *inputs,
		    struct leap_check *check, struct leap_diag *diag);

/* Frees the findings, and leaves the check empty. */
void leap_check_free(struct leap_check *check);

/* Returns the worst verdict, or LEAP_UNUSABLE for an error or no findings. */
enum leap_verdict leap_check_verdict(const struct leap_check *check);

#endif
