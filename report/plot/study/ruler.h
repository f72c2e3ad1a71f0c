/* The scale, the ticks and the title of a chart's numeric axis. */
#ifndef LEAP_REPORT_PLOT_STUDY_RULER_H
#define LEAP_REPORT_PLOT_STUDY_RULER_H

#include "base/number.h"
#include "report/plot/scale.h"
#include "report/plot/study/chart.h"

#define LEAP_MOST_TICKS 24

struct leap_tick {
	double value;
	struct leap_numeral label;
};

struct leap_ruler {
	struct leap_scale scale;
	double factor; /* the labels are the values divided by this */
	struct leap_phrase unit; /* of the labels */
	struct leap_phrase title; /* with that unit */
	double least_size; /* of the values that are not zero */
	double floor; /* no tick lies below it */
	size_t tick_count;
	struct leap_tick ticks[LEAP_MOST_TICKS];
};

/*
 * Makes a ruler, `length` points long, that holds the chart's points with their
 * intervals and errors. A ranking's includes zero. It is logarithmic if all the
 * values are positive, and that is wanted or a parameter's values double.
 */
void leap_ruler_make(const struct leap_chart *chart, int axis, double length,
		     struct leap_ruler *ruler);

/* Returns what a figure calls a variable, such as "Net energy". */
const char *leap_variable_title(const struct leap_variable *variable);

#endif
