/*
 * Compares B with A, for each tag and rail. docs/compare.md has the method.
 *
 * Each comparison leaves out @capture and @idle, and warns of whatever only one
 * side has. It returns 0 or a negative errno, which is -ENODATA if nothing is
 * left to compare. The caller frees it with leap_comparison_free(), even on
 * failure. The results that it points to must outlive it.
 */
#ifndef LEAP_REPORT_COMPARE_COMPARE_H
#define LEAP_REPORT_COMPARE_COMPARE_H

#include "report/compare/reason.h"
#include "report/stats/difference.h"
#include "report/tags/estimate.h"

/*
 * What to compare. A zeroed one, or NULL in its place, asks for the gross
 * energy on every rail. Its strings must outlive the comparison.
 */
struct leap_question {
	enum leap_of of; /* one of those before LEAP_OF_FACT */
	const char *rail; /* the only rail to compare, or NULL */
	const char *reference; /* the command that is A; NULL for the first */
};

/* A or B in one test. */
struct leap_side {
	const struct leap_summary_row *row;
	const char *name; /* of the run, command or tag that sets it apart */
	/*
	 * The number and the mean of the units in the test. A paired test may
	 * use fewer than the row has.
	 */
	size_t n;
	double mean_j; /* gross, whatever is compared */
	/* What is compared, in the unit that leap_variable_of() gives. */
	double value;
	double margin; /* its leap_estimate_margin(), for those units alone */
	double work; /* the mean that the units state, or NAN */
};

/* How B's value compares with A's. */
enum leap_change {
	LEAP_NO_VERDICT,
	LEAP_LESS,
	LEAP_MORE
};

/* One test: B against A, for one tag and rail. */
struct leap_contrast {
	struct leap_side a;
	struct leap_side b;
	const char *rail;
	bool paired;
	bool net; /* the values are less the idle baseline */
	struct leap_difference difference;
	/* The plain p-value, corrected for all the tests of the comparison. */
	double p_holm;
	/* The widened one, corrected for its rail's tests. It decides. */
	double p_rail;
	enum leap_change verdict;
	enum leap_reason reason; /* why there is no verdict */
	unsigned int flags;
	bool own_gains; /* the sensors' tolerances do not cancel */
	/* Two tags ran in turn, and a drift through both may set them apart. */
	bool slope_alike;
};

/* What sets A and B apart. */
enum leap_compared {
	LEAP_TWO_RUNS,
	LEAP_TWO_COMMANDS,
	LEAP_TWO_TAGS
};

/* All the tests of one comparison. */
struct leap_comparison {
	enum leap_compared by;
	struct leap_question asked;
	struct leap_results a;
	struct leap_results b;
	size_t tests; /* the most contrasts of one rail that have a p_rail */
	LEAP_ARRAY(struct leap_contrast) rows; /* a tag's rails together */
};

/*
 * Compares run `b` with run `a`. It refuses if only one of them is simulated,
 * and warns of what else differs between them.
 */
int leap_compare_runs(struct leap_results a, struct leap_results b,
		      const struct leap_question *asked,
		      struct leap_comparison *comparison,
		      struct leap_diag *diag);

/*
 * Compares each other command of a run with the reference. The commands that
 * run.json lists come first, in that order.
 */
int leap_compare_commands(struct leap_results run,
			  const struct leap_question *asked,
			  struct leap_comparison *comparison,
			  struct leap_diag *diag);

/* Compares two tags of a run, within each command if it has several. */
int leap_compare_tags(struct leap_results run, const char *tag_a,
		      const char *tag_b, const struct leap_question *asked,
		      struct leap_comparison *comparison,
		      struct leap_diag *diag);

/* Frees the rows, and leaves the comparison empty. */
void leap_comparison_free(struct leap_comparison *comparison);

#endif
