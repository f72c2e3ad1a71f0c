/*
 * Looks in a run's conditions for the cause of something that the energies have
 * shown already. docs/machine.md has the tests.
 */
#ifndef LEAP_REPORT_TAGS_CAUSES_H
#define LEAP_REPORT_TAGS_CAUSES_H

#include "report/tags/conditions.h"

/* A condition that moved with the energy. */
struct leap_blame {
	enum leap_cause cause; /* LEAP_CAUSES if there is none */
	double suspect; /* its mean where the energy stands out */
	double usual; /* and elsewhere */
	uint32_t iteration; /* of the outlier that it explains */
};

/* A row's energies and conditions, from the same iteration on. */
struct leap_evidence {
	const double *energies;
	const struct leap_condition *conditions;
	size_t count;
};

/* Explains why the first `count` differ from the rest. */
struct leap_blame leap_blame_warmup(struct leap_evidence seen, size_t count);

/* Explains a trend. The last third are the suspects, against the first. */
struct leap_blame leap_blame_trend(struct leap_evidence seen);

/* Explains a wander. Those above the mean are the suspects. */
struct leap_blame leap_blame_wander(struct leap_evidence seen);

/*
 * Explains the first that it can of the `count` energies that lie furthest from
 * the median. `scratch` has room for all the energies.
 */
struct leap_blame leap_blame_outliers(struct leap_evidence seen, size_t count,
				      double *scratch);

/*
 * Explains why `more`, the suspects, used more than `less`. They are two runs
 * of one command, or else two commands of one run. This is one of `tests` such
 * questions.
 */
struct leap_blame leap_blame_difference(const struct leap_conditions *more,
					const struct leap_conditions *less,
					bool two_runs, size_t tests);

/*
 * Warns "SUBJECT: " and the cause with its two values, if there is a cause.
 * `suspects` and `others` say whose values they are, as "in iteration 7" does.
 */
void leap_blame_warn(struct leap_blame blame, const char *subject,
		     const char *suspects, const char *others,
		     struct leap_diag *diag);

#endif
