/* Prints a comparison, for people or as a tidy table. */
#ifndef LEAP_REPORT_COMPARE_COMPARE_PRINT_H
#define LEAP_REPORT_COMPARE_COMPARE_PRINT_H

#include "report/compare/compare.h"
#include "report/tables/row_writer.h"

/*
 * Prints, for each tag, a line for each rail and then the verdict as a
 * sentence.
 */
void leap_comparison_text(FILE *out, const struct leap_comparison *comparison);

/* Holds "undecided", "less" or "more", for each enum leap_change. */
extern const char *const leap_change_names[];

/*
 * Prints one row's verdict as a sentence, on a line of its own, with the
 * figures rounded to their uncertainty. A second line follows if the sides
 * state different work, and the verdict ignores that.
 */
void leap_comparison_rounded(FILE *out,
			     const struct leap_comparison *comparison,
			     const struct leap_contrast *row);

/* Returns the --of that does the same comparison for each unit of work. */
const char *leap_of_by_work(const struct leap_comparison *comparison);

/* Returns whether two rows compare the same tags and commands, on any rails. */
bool leap_contrasts_are_alike(const struct leap_contrast *a,
			      const struct leap_contrast *b);

/*
 * Returns the change from A to B with its 95 % interval, as in "+48 % (+34 to
 * +64)", or "" where a percentage is unknown or would mislead.
 */
struct leap_phrase leap_contrast_change(const struct leap_contrast *row);

/*
 * Returns a row's result for a table's cell. It is that change if the row has
 * both a verdict and a change, and otherwise "less", "more" or "undecided".
 */
struct leap_phrase leap_contrast_cell(const struct leap_contrast *row);

/* Returns why a row is undecided, in up to 20 columns, or NULL if it is not. */
const char *leap_contrast_doubt(const struct leap_contrast *row);

/* Begins the table and adds the rows. Returns 0 or -ENOMEM. */
int leap_comparison_tidy(struct leap_table *table,
			 const struct leap_comparison *comparison);

#endif
