/* What `leap plot` does for --x and --y: a figure of a study. */
#ifndef LEAP_CLI_PLOT_CHART_H
#define LEAP_CLI_PLOT_CHART_H

#include "report/analysis.h"
#include "report/plot/scene.h"
#include "report/plot/study/request.h"

/* The options, and the chart that they lead to. Zero it first. */
struct cli_chart {
	struct leap_chart_request request;
	double width_inches; /* 0 if it was not given */
	struct leap_chart made; /* to free with leap_chart_free() */
};

/* Returns whether the options ask for a chart. */
bool cli_chart_is_wanted(const struct cli_chart *chart);

/*
 * Refuses a chart's options without a chart, and a timeline's options with one.
 * Returns 0, or prints the error and returns nonzero.
 */
int cli_chart_check(const struct cli_chart *chart,
		    const struct leap_selection *selection, bool for_page);

/*
 * Makes the chart of the selection's tag and rail, and warns of what weakens
 * it. Returns 0 or a negative errno, with the message in cli_diag.
 */
int cli_chart_make(struct cli_chart *chart,
		   const struct leap_selection *selection,
		   const struct leap_analysis *analysis);

/* Writes the chart as leap_figure_write() does. */
int cli_chart_write(const struct cli_chart *chart, const cJSON *warnings,
		    FILE *out);

#endif
