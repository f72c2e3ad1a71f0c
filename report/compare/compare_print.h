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
 * Prints one row's verdict as a sentence, on a line of its own. A second line
 * follows if the sides state different work, and the verdict ignores that.
 */
void leap_comparison_verdict(FILE *out,
			     const struct leap_comparison *comparison,
			     const struct leap_contrast *row);

/* Begins the table and adds the rows. Returns 0 or -ENOMEM. */
int leap_comparison_tidy(struct leap_table *table,
			 const struct leap_comparison *comparison);

#endif
