/* The columns of regions.tsv and summary.tsv. docs/formats.md explains them. */
#ifndef LEAP_REPORT_TABLES_COLUMNS_H
#define LEAP_REPORT_TABLES_COLUMNS_H

#include "report/tables/study_columns.h"

/*
 * Begins the table if need be, and adds a row for each region and rail. `study`
 * must not change until the table ends. A large table is formatted on two
 * threads. A write error shows in ferror(table->out).
 */
void leap_tidy_regions(struct leap_table *table,
		       const struct leap_study_columns *study,
		       const struct leap_report *report);

/* Does the same with the rows of the summary. Returns 0 or -ENOMEM. */
int leap_tidy_summary(struct leap_table *table,
		      const struct leap_study_columns *study,
		      const struct leap_report *report,
		      const struct leap_summary *summary);

#endif
