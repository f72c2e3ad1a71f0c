/* Follows each tag's mean over many runs, to find a trend or a step. */
#ifndef LEAP_REPORT_TAGS_HISTORY_H
#define LEAP_REPORT_TAGS_HISTORY_H

#include "report/tags/commits.h"
#include "report/tags/summary.h"

#define LEAP_FEWEST_HISTORY_RUNS 3

/* What a mean is the energy of. */
enum leap_each {
	LEAP_EACH_CALIPER,
	LEAP_EACH_ITERATION,
	LEAP_EACH_WORK,
};

/* One tag's mean in one run. */
struct leap_history_point {
	const char *series; /* names the following four */
	const char *tag;
	const char *command; /* or NULL */
	const char *rail;
	const char *source;
	const char *run;
	const char *started; /* when the run began, as a text that sorts */
	const char *label; /* or NULL */
	const struct leap_commit *commit; /* or NULL */
	bool dirty; /* its files may have differed from that commit */
	size_t series_order; /* ranks the series by first appearance */
	size_t order; /* ranks the points as they were added */
	size_t n;
	double mean_j;
	double ci_half_j;
	double err_j; /* the bound of the measurement's error */
	unsigned int flags;
	bool by_iteration; /* the mean is over iterations, not calipers */
	bool summed; /* an iteration has several calipers */
	enum leap_each each; /* of the points that it is listed with */
};

/* What a series shows. */
enum leap_history_finding {
	LEAP_TOO_FEW_RUNS,
	LEAP_NO_CHANGE,
	LEAP_STEP,
	LEAP_TREND,
};

/* The points that can be compared, in order, and what they show. */
struct leap_history_series {
	const struct leap_history_point *points;
	size_t count;
	size_t tested; /* the first so many; the rest have no commit */
	bool labelled; /* some run has a label */
	bool by_commit; /* else they are in the order of measuring */
	bool merged; /* the test took the mean of each commit's runs */
	/* The first doubt about the order, and the later of its two points. */
	enum leap_order_doubt doubt;
	size_t doubt_at;
	enum leap_history_finding finding;
	/* For a step or a trend, and otherwise NAN. */
	double change_pct;
	double p_value;
	size_t step_at; /* the first point after a step */
};

/*
 * The points of all runs. A zeroed history is empty. It keeps its own copies of
 * all strings, and its owner frees it with leap_history_free().
 */
struct leap_history {
	LEAP_ARRAY(struct leap_history_point) points;
	LEAP_ARRAY(struct leap_history_series) series;
	struct leap_commits commits;
	struct leap_string_pool *strings;
};

/*
 * Adds a point for each of the run's tags on `rail`. `info` is its run.json, or
 * NULL. Returns 0 or -ENOMEM.
 */
int leap_history_add(struct leap_history *history,
		     const struct leap_report *report,
		     const struct leap_summary *summary, size_t rail,
		     const cJSON *info);

/*
 * Sorts the points into series, and tests each. Call it once, after the last
 * run is added. Returns 0 or -ENOMEM.
 */
int leap_history_examine(struct leap_history *history);

/* Frees all that the history holds. */
void leap_history_free(struct leap_history *history);

#endif
