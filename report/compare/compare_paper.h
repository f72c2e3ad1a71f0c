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

#endif
