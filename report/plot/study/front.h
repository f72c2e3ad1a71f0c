/* Finds the Pareto front of a chart's points. */
#ifndef LEAP_REPORT_PLOT_STUDY_FRONT_H
#define LEAP_REPORT_PLOT_STUDY_FRONT_H

#include "report/plot/study/chart.h"

/*
 * Sets each point's standing. One point beats another if it is no worse on
 * either axis, and better on one. The front is the points whose means nothing
 * beats. A point is behind it only if another, at its worst, beats this one at
 * its best, where each may be off by its interval plus its error. So a point
 * that lacks an interval or a bound is never behind, and puts no other there.
 */
void leap_front_find(struct leap_chart_point *points, size_t count,
		     const struct leap_chart_axis axes[LEAP_AXES]);

#endif
