/* Gathers a chart's points into series, and names those for the legend. */
#ifndef LEAP_REPORT_PLOT_STUDY_SERIES_H
#define LEAP_REPORT_PLOT_STUDY_SERIES_H

#include "report/plot/study/chart.h"

/*
 * Sets the chart's styles, and each point's series and style. In a sweep, a
 * series has one command template and one value of each other parameter. If
 * there are more series than markers, those that differ only in the last
 * parameters share a style. In other charts, the styles tell apart the
 * templates, or else the values of the first parameter. Returns 0 or -ENOMEM.
 */
int leap_chart_find_series(struct leap_chart *chart);

#endif
