#include "report/tags/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/string_pool.h"
#include "report/energy/rail_notes.h"
#include "report/stats/stats.h"
#include "report/stats/trend.h"
#include "report/tags/estimate.h"

/* With fewer commits, a test of their means could find almost nothing. */
#define FEWEST_MERGED 5
#define NOTABLE_P 0.05
#define NOTABLE_SHARE 0.005

/* Replaces `*text`, unless it is NULL, by the history's own copy. */
static bool keep(struct leap_history *history, const char **text)
{
	const struct leap_pooled *entry =
		*text ? leap_pool_intern(history->strings, *text) : NULL;
	bool ok = entry || !*text;

	*text = entry ? entry->text : NULL;
	return ok;
}

static int add_per_work(struct leap_history *history,
			struct leap_history_point point,
			const struct leap_summary_row *row)
{
	struct leap_variable per_work = leap_variable_of(LEAP_OF_PER_WORK);
	struct leap_estimate estimate;

	if (leap_estimate(row, &per_work, &estimate))
		return -ENOMEM;
	point.each = LEAP_EACH_WORK;
	point.mean_j = estimate.value;
	point.ci_half_j = estimate.ci_half;
	point.err_j = estimate.err;
	point.flags &= ~(unsigned int)LEAP_FLAG_CORRELATED;
	point.flags |= estimate.correlated ? LEAP_FLAG_CORRELATED : 0;
	return isfinite(point.mean_j) ? LEAP_PUSH(history->points, point) : 0;
}

/* `point` has all that is the same for the whole run. */
static int add_row(struct leap_history *history,
		   struct leap_history_point point,
		   const struct leap_summary_row *row, const char *rail_title)
{
	struct leap_pooled *series;
	char *name;

	if (asprintf(&name, "%s%s%s on %s (%s)", row->tag,
		     LEAP_OPTIONAL(" of ", row->command), rail_title,
		     point.source) < 0)
		return -ENOMEM;
	series = leap_pool_intern(history->strings, name);
	free(name);
	point.tag = row->tag;
	point.command = row->command;
	if (!series || !keep(history, &point.tag) ||
	    !keep(history, &point.command))
		return -ENOMEM;
	point.order = history->points.count;
	if (!series->count)
		series->count = (uint32_t)point.order + 1;
	point.series = series->text;
	point.series_order = series->count;
	point.n = row->n;
	point.mean_j = row->mean_j;
	point.ci_half_j = row->ci_half_j;
	point.err_j = row->mean_err_j;
	point.flags = row->flags;
	point.summed =
		point.by_iteration && row->calipers > row->n + row->left_out;
	if (LEAP_PUSH(history->points, point))
		return -ENOMEM;
	return isnan(row->per_work.value) ? 0 :
					    add_per_work(history, point, row);
}

int leap_history_add(struct leap_history *history,
		     const struct leap_report *report,
		     const struct leap_summary *summary, size_t rail,
		     const cJSON *info)
{
	struct leap_history_point point = {
		.rail = report->rail_names[rail],
		.source = report->source,
		.run = report->run_name,
		.started = leap_json_text(info, "started", ""),
		.label = leap_json_text(info, "label", NULL),
		.dirty = !cJSON_IsFalse(cJSON_GetObjectItem(
			cJSON_GetObjectItem(info, "commit"), "dirty")),
		.by_iteration = summary->by_iteration,
	};
	/* A change of the total's rails must not be taken for a step. */
	struct leap_rail_title title = leap_rail_title(report, rail);
	int ret;

	if (!history->strings)
		history->strings = leap_pool_new();
	if (!history->strings || !keep(history, &point.rail) ||
	    !keep(history, &point.source) || !keep(history, &point.run) ||
	    !keep(history, &point.started) || !keep(history, &point.label))
		return -ENOMEM;
	ret = leap_commits_add(&history->commits, info, &point.commit);
	for (size_t i = 0; i < summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail == rail && !isnan(row->mean_j) &&
		    (row->tag[0] != '@' || !strcmp(row->tag, LEAP_TAG_COMMAND)))
			ret = add_row(history, point, row, title.text);
	}
	return ret;
}

static int by_series_and_start(const void *left, const void *right)
{
	const struct leap_history_point *a = left;
	const struct leap_history_point *b = right;
	int by_time = strcmp(a->started, b->started);

	if (a->series != b->series)
		return LEAP_ORDER(a->series_order, b->series_order);
	if (a->each != b->each)
		return LEAP_ORDER(a->each, b->each);
	return by_time ? by_time : LEAP_ORDER(a->order, b->order);
}

/* Changes to a commit come after it, and runs without one come last. */
static int by_commit(const void *left, const void *right)
{
	const struct leap_history_point *a = left;
	const struct leap_history_point *b = right;

	if (a->commit != b->commit)
		return LEAP_ORDER(a->commit ? a->commit->rank : SIZE_MAX,
				  b->commit ? b->commit->rank : SIZE_MAX);
	if (a->dirty != b->dirty)
		return a->dirty ? 1 : -1;
	return by_series_and_start(a, b);
}

static size_t series_end(const struct leap_history_point *points, size_t from,
			 size_t count)
{
	size_t to = from;

	while (to < count && points[to].series == points[from].series &&
	       points[to].each == points[from].each)
		to++;
	return to;
}

/*
 * Sums over an iteration and single calipers form separate series. If any run
 * has sums, every run that counts iterations joins them, even with one caliper
 * in each iteration. A tag that starts to occur twice as often then shows as a
 * step.
 */
static void sort_points(struct leap_history_point *points, size_t count)
{
	qsort(points, count, sizeof(*points), by_series_and_start);
	for (size_t from = 0, to; from < count; from = to) {
		bool summed = false;

		to = series_end(points, from, count);
		for (size_t i = from; i < to; i++)
			summed |= points[i].summed &&
				  points[i].each != LEAP_EACH_WORK;
		for (size_t i = from; i < to; i++)
			if (summed && points[i].by_iteration)
				points[i].each = LEAP_EACH_ITERATION;
	}
	qsort(points, count, sizeof(*points), by_series_and_start);
}

/* Puts the points in the order of their commits, if enough of them have one. */
static struct leap_history_series arrange(struct leap_history_point *points,
					  size_t count)
{
	struct leap_history_series series = { points, count, count,
					      .change_pct = NAN,
					      .p_value = NAN };
	size_t placed = 0;

	for (size_t i = 0; i < count; i++) {
		placed += points[i].commit != NULL;
		series.labelled |= points[i].label != NULL;
	}
	series.by_commit =
		placed == count ||
		(placed >= LEAP_FEWEST_HISTORY_RUNS && 2 * placed >= count);
	if (!series.by_commit)
		return series;
	qsort(points, count, sizeof(*points), by_commit);
	series.tested = placed;
	for (size_t i = 1; i < placed && !series.doubt; i++) {
		series.doubt_at = i;
		if (points[i - 1].commit != points[i].commit)
			series.doubt = leap_commits_doubt(points[i - 1].commit,
							  points[i].commit);
	}
	return series;
}

/* Returns the index after the points that repeat the one at `from`. */
static size_t repeats_end(const struct leap_history_series *series, size_t from)
{
	const struct leap_history_point *points = series->points;
	size_t to = from + 1;

	while (series->merged && to < series->tested && !points[to].dirty &&
	       points[to].commit == points[from].commit &&
	       points[to].label == points[from].label)
		to++;
	return to;
}

/* Writes the values to test, and returns their number. */
static size_t gather(const struct leap_history_series *series, double *means_j)
{
	size_t n = 0;

	for (size_t from = 0, to; from < series->tested; from = to) {
		double sum_j = 0;

		to = repeats_end(series, from);
		for (size_t i = from; i < to; i++)
			sum_j += series->points[i].mean_j;
		means_j[n++] = sum_j / (double)(to - from);
	}
	return n;
}

/* Finds a step or a trend, whichever fits better. */
static void test(struct leap_history_series *series, const double *means_j,
		 size_t n)
{
	struct leap_shift shift = leap_shift_of(means_j, n);
	struct leap_trend trend = leap_trend_of(means_j, n);
	double mean_j = fabs(leap_stats_of(means_j, n).mean);

	series->finding = LEAP_NO_CHANGE;
	if (shift.p_value < NOTABLE_P && shift.residual <= trend.residual &&
	    fabs(shift.after - shift.before) > NOTABLE_SHARE * mean_j) {
		series->finding = LEAP_STEP;
		series->change_pct =
			copysign(100 * (shift.after / shift.before - 1),
				 shift.after - shift.before);
		series->p_value = shift.p_value;
		for (size_t i = 0; i < shift.at; i++)
			series->step_at = repeats_end(series, series->step_at);
	} else if (trend.p_value < NOTABLE_P &&
		   fabs(trend.rise) > NOTABLE_SHARE * mean_j) {
		series->finding = LEAP_TREND;
		series->change_pct = 100 * (trend.rise / mean_j);
		series->p_value = trend.p_value;
	}
}

/*
 * The runs of one commit share its chance effects, such as the layout of its
 * code. Counted apart, they would pass for independent evidence of a step.
 */
static void examine(struct leap_history_series *series, double *means_j)
{
	size_t n;

	series->merged = series->by_commit;
	n = gather(series, means_j);
	if (n < FEWEST_MERGED || n == series->tested) {
		series->merged = false;
		n = gather(series, means_j);
	}
	if (n >= LEAP_FEWEST_HISTORY_RUNS)
		test(series, means_j, n);
}

int leap_history_examine(struct leap_history *history)
{
	struct leap_history_point *points = history->points.at;
	size_t count = history->points.count;
	double *means_j;
	int ret;

	if (!count)
		return 0;
	means_j = calloc(count, sizeof(*means_j));
	if (!means_j)
		return -ENOMEM;
	ret = leap_commits_rank(&history->commits);
	sort_points(points, count);
	for (size_t from = 0, to; from < count && !ret; from = to) {
		struct leap_history_series series;

		to = series_end(points, from, count);
		series = arrange(points + from, to - from);
		examine(&series, means_j);
		ret = LEAP_PUSH(history->series, series);
	}
	free(means_j);
	return ret;
}

void leap_history_free(struct leap_history *history)
{
	free(history->points.at);
	free(history->series.at);
	leap_commits_free(&history->commits);
	leap_pool_free(history->strings);
}
