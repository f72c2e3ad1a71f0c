/* Finds which rails and tags can answer what a comparison is asked. */
#ifndef LEAP_REPORT_COMPARE_QUESTION_H
#define LEAP_REPORT_COMPARE_QUESTION_H

#include "report/compare/compare.h"

/*
 * Fails if the run lacks the rail, or the joules or the idle baseline that the
 * question needs. It warns of a rail that is passed over for having no joules.
 */
int leap_question_vet(const struct leap_question *asked,
		      struct leap_results run, struct leap_diag *diag);

/* Returns whether a rail is compared. For a time, only one of them is. */
bool leap_question_wants(const struct leap_question *asked,
			 const struct leap_report *report, size_t rail);

/*
 * Returns whether two sides state the work that the question needs. If only
 * some of their calipers do, it warns.
 */
bool leap_question_fits(const struct leap_question *asked, struct leap_side a,
			struct leap_side b, struct leap_diag *diag);

/* Returns whether B's mean work is notably unlike A's, and `of` ignores that.
 */
bool leap_ignores_work(struct leap_formula of, double work_a, double work_b);

/* Returns whether the sides state different work, which the row ignores. */
bool leap_work_differs(const struct leap_comparison *comparison,
		       const struct leap_contrast *row);

/*
 * Warns of the first such row. Returns 0, or -ENOENT if the question needs work
 * and the comparison has no rows.
 */
int leap_question_conclude(const struct leap_comparison *comparison,
			   struct leap_diag *diag);

#endif
