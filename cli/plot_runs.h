/* The work of `leap plot`: it analyses the runs, and delivers their drawing. */
#ifndef LEAP_CLI_PLOT_RUNS_H
#define LEAP_CLI_PLOT_RUNS_H

#include "cli/plot_chart.h"
#include "report/analysis.h"
#include "report/plot/page.h"

#define CLI_PLOT_MOST_RUNS 16

/* What to draw. The caller zeroes it, and sets the fields up to `options`. */
struct cli_plot {
	char **folders;
	size_t run_count;
	struct leap_selection selection;
	const char *path; /* of the output; "-" is standard output; or NULL */
	bool svg;
	bool open;
	bool pool;
	struct cli_chart chart;
	/* With several runs, its name is the folder that is being analysed. */
	struct leap_analysis_options options;

	/* Drawing fills in the rest. */
	struct leap_analysis *analyses[CLI_PLOT_MOST_RUNS];
	LEAP_ARRAY(const struct leap_run *) opened; /* each session too */
	struct leap_scene scenes[CLI_PLOT_MOST_RUNS];
	struct leap_page_run runs[CLI_PLOT_MOST_RUNS];
	struct leap_comparison comparisons[CLI_PLOT_MOST_RUNS];
	size_t comparison_count;
	cJSON *warnings; /* for a page */
	size_t warnings_left_out;
	cJSON *runs_warnings; /* for a figure: an array for each run so far */
};

/* Writes the plot. Returns 0, or a negative errno with a message in cli_diag.
 */
int cli_plot_draw(struct cli_plot *plot);

/* Frees all that the plot holds, whether or not it was drawn. */
void cli_plot_free(struct cli_plot *plot);

#endif
