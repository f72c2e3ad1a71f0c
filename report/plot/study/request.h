/* Turns the names that a user gave into the plan of a chart. */
#ifndef LEAP_REPORT_PLOT_STUDY_REQUEST_H
#define LEAP_REPORT_PLOT_STUDY_REQUEST_H

#include "report/plot/study/chart.h"

/* What the user asked for. Whatever was not given is NULL or false. */
struct leap_chart_request {
	const char *names[LEAP_AXES];
	bool logarithmic[LEAP_AXES];
	bool pareto;
	/* The quantities of which lower, or higher, is better. */
	const char *minimized[LEAP_AXES];
	const char *maximized[LEAP_AXES];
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

#endif
