/* A comparison as a paper's table. */
#ifndef LEAP_REPORT_COMPARE_COMPARE_PAPER_H
#define LEAP_REPORT_COMPARE_COMPARE_PAPER_H

#include "report/compare/compare.h"
#include "report/tables/paper_write.h"

/*
 * Writes a row for each test on one rail: the total, or else the first that was
 * compared. Returns 0 or -ENOMEM.
 */
int leap_comparison_paper(FILE *out, const struct leap_comparison *comparison,
			  enum leap_paper_format format,
			  struct leap_diag *diag);

/* Holds "Energy", "Time" and so on, for each quantity that can be compared. */
extern const char *const leap_of_captions[LEAP_OF_FACT];

/* Returns the one rail that a table shows: the total, or else the first. */
const char *leap_comparison_rail(const struct leap_comparison *comparison);

#endif
