/*
 * What a figure of a study shows: a point for each command. docs/plot.md
 * describes the figures.
 */
#ifndef LEAP_REPORT_PLOT_STUDY_CHART_H
#define LEAP_REPORT_PLOT_STUDY_CHART_H

#include "report/tags/estimate.h"

/* No more series than this can be told apart by their markers. */
#define LEAP_CHART_MARKERS 12
/* No more commands than this can be reference lines. */
#define LEAP_CHART_REFERENCES 4

enum {
	LEAP_X,
	LEAP_Y,
	LEAP_AXES
};

enum leap_chart_kind {
	LEAP_CHART_RANKING, /* of y; it has no x */
	LEAP_CHART_SWEEP, /* y against a parameter */
	LEAP_CHART_SCATTER, /* y against another quantity */
	LEAP_CHART_PARETO, /* the same, with the front */
};

struct leap_chart_axis {
	struct leap_variable variable;
	bool higher_is_better;
	bool logarithmic; /* wanted; only positive values can have it */
};

/* Which figure to make. */
struct leap_chart_plan {
	enum leap_chart_kind kind;
	struct leap_chart_axis axes[LEAP_AXES];
	const char *tag;
	size_t rail;
};

/* Where a point stands, in a chart with a front. */
enum leap_standing {
	LEAP_ON_FRONT,
	LEAP_NEAR_FRONT, /* no point beats it beyond their uncertainties */
	LEAP_BEHIND_FRONT,
};

/* Why a command has no point. */
enum leap_absence {
	LEAP_PRESENT,
	LEAP_LACKS_X,
	LEAP_LACKS_Y,
	LEAP_LACKS_ITERATIONS, /* none of them counts */
	LEAP_LACKS_TAG,
	LEAP_ABSENCES,
};

/* One command. */
struct leap_chart_point {
	const char *label;
	size_t place; /* in the order given */
	const struct leap_summary_row *row; /* or NULL, if it lacks the tag */
	/* On an axis of categories, x is the category's index. */
	struct leap_estimate at[LEAP_AXES];
	enum leap_absence absence;
	unsigned int flags;
	bool unbounded; /* no bound covers the fault of what the sensor read */
	bool partial; /* a value is NA in some of its iterations */
	enum leap_standing standing;
	size_t series; /* the points of one series are joined */
	size_t style; /* its index among the chart's, or 0 if it has none */
};

/* An entry of the legend. Its index is its marker. */
struct leap_chart_style {
	struct leap_phrase name;
	size_t colour;
};

/* A chart. It refers to the summary that it was made from. */
struct leap_chart {
	const struct leap_report *report;
	bool by_iteration; /* as in the summary */
	struct leap_chart_plan plan;
	/*
	 * A ranking has the best first. A sweep is in order of series and then
	 * of x. A front comes first, in order of x.
	 */
	LEAP_ARRAY(struct leap_chart_point) points;
	/* The commands of a sweep that lack its parameter, and so have no x. */
	LEAP_ARRAY(struct leap_chart_point) references;
	LEAP_ARRAY(struct leap_chart_point) absent;
	/* The values of a sweep's parameter, unless they lie on a ruler. */
	LEAP_ARRAY(const char *) categories;
	size_t series_count;
	size_t style_count;
	struct leap_chart_style styles[LEAP_CHART_MARKERS];
};

/*
 * Makes the chart. Returns 0, -ENODATA with the cause if it would have no
 * point, or -ENOMEM. Whatever the result, the caller frees it with
 * leap_chart_free().
 */
int leap_chart_make(const struct leap_report *report,
		    const struct leap_summary *summary,
		    const struct leap_chart_plan *plan,
		    struct leap_chart *chart, struct leap_diag *diag);

/* Frees the chart's arrays. */
void leap_chart_free(struct leap_chart *chart);

/* Returns how many points and references there are. */
size_t leap_chart_drawn_count(const struct leap_chart *chart);

/* Returns one of those. The references come last. */
const struct leap_chart_point *leap_chart_drawn(const struct leap_chart *chart,
						size_t at);

/* Returns whether the variable's values come from the sensor's readings. */
bool leap_is_sensed(const struct leap_variable *variable);

#endif
