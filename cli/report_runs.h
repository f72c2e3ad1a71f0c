/* Analyses the runs of `leap report`, and prints what was asked of each. */
#ifndef LEAP_CLI_REPORT_RUNS_H
#define LEAP_CLI_REPORT_RUNS_H

#include "base/file_name.h"
#include "report/analysis.h"
#include "report/tables/history_print.h"
#include "report/tables/paper.h"
#include "report/tables/study_columns.h"

/* The choices of --format. */
enum {
	CLI_REPORT_TEXT,
	CLI_REPORT_TSV,
	CLI_REPORT_JSON,
	CLI_REPORT_ATOM,
	CLI_REPORT_PAPER /* the first of enum leap_paper_format */
};

/* What was asked for. */
struct cli_report_request {
	struct leap_analysis_options analysis;
	const char *response; /* as it was typed */
	const char *tables_folder;
	char **folders; /* ends with NULL */
	bool several_runs;
	bool pool;
	bool history_alone;
	bool summary;
	const char *sort_by;
	bool methods;
	bool rounds;
	const char *effective;
	const char *rail_name;
	size_t format;
	double precision_pct;
	/* These gather all the runs, and start zeroed. */
	struct leap_history history;
	struct leap_table table;
	struct leap_study_columns columns;
	struct leap_paper paper;
	LEAP_ARRAY(struct leap_file_name) names; /* of the runs so far */
};

/* Returns whether the format is that of a tidy table. */
bool cli_report_is_tidy(const struct cli_report_request *request);

/*
 * Reports the runs of a struct cli_report_request. Tables go to `out`. Returns
 * the exit status.
 */
int cli_report_runs(void *context, FILE *out);

#endif
