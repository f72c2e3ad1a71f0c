/*
 * Puts a check into words, for the terminal and for the other formats. The
 * phrases hold no text of a user's, so no format needs to escape them.
 */
#ifndef LEAP_REPORT_CHECK_CHECK_TEXT_H
#define LEAP_REPORT_CHECK_CHECK_TEXT_H

#include "base/print.h"
#include "report/check/check.h"

#define LEAP_CHECK_SIMULATED "simulated: the virtual board, not a measurement"

/* Holds "passed", "undecided", "exceeded" or "unusable", for each verdict. */
extern const char *const leap_verdict_names[LEAP_VERDICT_COUNT];

/* Returns the limit with its unit, such as "9 J". */
struct leap_phrase leap_limit_amount(const struct leap_limit *limit,
				     bool rounded);

/*
 * Returns a text such as "8.51 J (8.4 to 8.62, n = 10)", or "" if the finding
 * is unusable. Figures that are `rounded` to their uncertainty stay on their
 * own side of the limit.
 */
struct leap_phrase leap_finding_figures(const struct leap_finding *finding,
					bool rounded);

/* Returns what would settle an undecided finding, or "" for any other. */
struct leap_phrase leap_finding_advice(const struct leap_finding *finding);

/*
 * Returns the figures, the limit and the advice, or "" if the finding is
 * unusable.
 */
struct leap_phrase leap_finding_sentence(const struct leap_finding *finding);

/* Returns a text such as " and 2 more", to follow the reference, or "". */
struct leap_phrase leap_check_more_baselines(const struct leap_check *check);

/* Returns a text such as "exceeded (2 passed, 1 exceeded)". */
struct leap_phrase leap_check_tally(const struct leap_check *check);

/*
 * Writes "TAG on RAIL in COMMAND: QUANTITY", and lets `put` escape the names.
 */
void leap_finding_put_subject(FILE *out, const struct leap_finding *finding,
			      void (*put)(const char *text, FILE *out));

/*
 * Prints a line for each finding, and the tally. The `brief` text has the tally
 * and the worst findings first, and is rounded. The caller prints the errors.
 */
void leap_check_text(FILE *out, const struct leap_check *check, bool brief);

#endif
