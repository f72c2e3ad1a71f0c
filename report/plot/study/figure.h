/* Writes a chart of a study as SVG, for a paper or for the page. */
#ifndef LEAP_REPORT_PLOT_STUDY_FIGURE_H
#define LEAP_REPORT_PLOT_STUDY_FIGURE_H

#include <stdio.h>

#include "report/plot/study/chart.h"

/* The widths that a figure can have. */
#define LEAP_FIGURE_LEAST_INCHES 3
#define LEAP_FIGURE_USUAL_INCHES 7
#define LEAP_FIGURE_MOST_INCHES 20

/* Returns a title such as "Energy against level". */
struct leap_phrase leap_figure_title(const struct leap_chart_plan *plan);

/*
 * Writes the figure. `warnings` is an array of strings, or NULL. Returns 0 or
 * -ENOMEM. A write error shows in ferror(out).
 */
int leap_figure_write(const struct leap_chart *chart, double width_inches,
		      const cJSON *warnings, FILE *out);

#endif
