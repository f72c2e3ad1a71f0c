/*
 * The columns that end regions.tsv and summary.tsv: an iteration's facts, the
 * run's label, and then a study's parameters and metrics. Facts and metrics
 * describe a whole iteration, so only the rows of @command have them.
 */
#ifndef LEAP_REPORT_TABLES_STUDY_COLUMNS_H
#define LEAP_REPORT_TABLES_STUDY_COLUMNS_H

#include "report/tables/row_writer.h"
#include "report/tags/summary.h"

#define LEAP_PARAMETER_PREFIX "parameter_"
#define LEAP_METRIC_PREFIX "metric_"

/* The names of leap_fact_names and the label, to end a table's own columns. */
#define LEAP_FACT_COLUMNS                                                      \
	"user_s", "system_s", "max_rss_kib", "temperature_c", "frequency_mhz", \
		"others_cpu_s", "label"

/* The parameters and metrics of one or more runs. A zeroed one has none. */
struct leap_study_columns {
	LEAP_ARRAY(const char *) names; /* with their prefixes */
	size_t parameter_count; /* these come first */
	struct leap_string_pool *strings;
};

/* Adds those of the study's columns that are new. Returns 0 or -ENOMEM. */
int leap_study_columns_add(struct leap_study_columns *columns,
			   const struct leap_study *study);

/* Frees the names, and leaves none. */
void leap_study_columns_free(struct leap_study_columns *columns);

/* Works like leap_table_begin(), and puts `columns` after the `own` ones. */
void leap_study_begin(struct leap_table *table,
		      const struct leap_study_columns *columns,
		      const char *const *own, size_t own_count);

/* Ends the row of a caliper, which is of that `session` of its report. */
void leap_study_put_caliper(struct leap_table *table,
			    const struct leap_study_columns *columns,
			    const struct leap_study *study,
			    const struct leap_caliper_line *caliper,
			    size_t session);

/*
 * Ends a row of the summary, with the means over its iterations that count.
 * `means` has room for the study's facts and metrics, and must be kept from one
 * row to the next. Returns 0 or -ENOMEM.
 */
int leap_study_put_row(struct leap_table *table,
		       const struct leap_study_columns *columns,
		       const struct leap_summary_row *row, double *means);

#endif
