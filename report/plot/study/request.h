/* Turns the names that a user gave into the plan of a chart. */
#ifndef LEAP_REPORT_PLOT_STUDY_REQUEST_H
#define LEAP_REPORT_PLOT_STUDY_REQUEST_H

#include "report/plot/study/chart.h"

#define LEAP_MOST_DIRECTIONS 16

/* What the user asked for. Whatever was not given is NULL or false. */
struct leap_chart_request {
	const char *names[LEAP_AXES];
	bool logarithmic[LEAP_AXES];
	bool pareto;
	/* The quantities of which lower, or higher, is better. */
	const char *minimized[LEAP_MOST_DIRECTIONS];
	const char *maximized[LEAP_MOST_DIRECTIONS];
	const char *tag;
	const char *rail;
};

/*
 * Makes the plan, which refers to the report and the request. Returns 0, or a
 * negative errno with a hint if a name is unknown or does not suit its place.
 */
int leap_chart_plan(const struct leap_report *report,
		    const struct leap_chart_request *request,
		    struct leap_chart_plan *plan, struct leap_diag *diag);

/*
 * Checks the directions for a page, where only a metric's can be chosen.
 * Returns as leap_chart_plan() does.
 */
int leap_chart_check_directions(const struct leap_report *report,
				const struct leap_chart_request *request,
				struct leap_diag *diag);

/* Returns the variable's axis, with the direction that the request gives it. */
struct leap_chart_axis
leap_chart_directed(const struct leap_report *report,
		    const struct leap_chart_request *request,
		    struct leap_variable variable);

#endif
