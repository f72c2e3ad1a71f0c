#include "report/plot/study/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/number.h"
#include "report/plot/study/front.h"
#include "report/plot/study/series.h"

/* With these, as in a comparison, the true energy may lie beyond the error. */
#define UNBOUNDED_FLAGS                                               \
	(LEAP_FLAG_OVERLAP | LEAP_FLAG_PAUSED | LEAP_FLAG_PART_TIME | \
	 LEAP_FLAG_CLIPPED)

bool leap_is_sensed(const struct leap_variable *variable)
{
	return variable->of < LEAP_OF_FACT && variable->of != LEAP_OF_TIME;
}

static const char *x_text(const struct leap_chart *chart,
			  const struct leap_chart_point *point)
{
	return leap_study_parameter(&chart->report->study, point->row->command,
				    chart->plan.axes[LEAP_X].variable.name);
}

static int estimate(const struct leap_chart *chart,
		    struct leap_chart_point *point)
{
	const struct leap_chart_plan *plan = &chart->plan;
	const struct leap_summary_row *row = point->row;

	point->flags = row->flags & ~(unsigned int)LEAP_FLAG_CORRELATED;
	for (int i = plan->kind == LEAP_CHART_RANKING; i < LEAP_AXES; i++) {
		if (leap_estimate(row, &plan->axes[i].variable, &point->at[i]))
			return -ENOMEM;
		if (point->at[i].correlated)
			point->flags |= LEAP_FLAG_CORRELATED;
		point->partial |= point->at[i].n < row->n;
		point->unbounded |= leap_is_sensed(&plan->axes[i].variable) &&
				    (row->flags & UNBOUNDED_FLAGS ||
				     leap_summary_too_slow(row));
	}
	point->unbounded |= (row->flags & LEAP_FLAG_TIMED_OUT) != 0;
	if (!isfinite(point->at[LEAP_Y].value))
		point->absence = LEAP_LACKS_Y;
	else if (plan->kind == LEAP_CHART_SWEEP ?
			 !x_text(chart, point) :
			 !isfinite(point->at[LEAP_X].value))
		point->absence = LEAP_LACKS_X;
	return 0;
}

static int add_point(struct leap_chart *chart, const char *label,
		     const struct leap_summary_row *row, size_t place)
{
	struct leap_chart_point point = { .label = label,
					  .place = place,
					  .row = row };

	if (!row)
		point.absence = LEAP_LACKS_TAG;
	else if (!row->n)
		point.absence = LEAP_LACKS_ITERATIONS;
	else if (estimate(chart, &point))
		return -ENOMEM;
	if (point.absence == LEAP_LACKS_X &&
	    chart->plan.kind == LEAP_CHART_SWEEP)
		return LEAP_PUSH(chart->references, point);
	return point.absence ? LEAP_PUSH(chart->absent, point) :
			       LEAP_PUSH(chart->points, point);
}

/* Adds the study's commands in their order, and then any others. */
static int add_points(struct leap_chart *chart,
		      const struct leap_summary *summary)
{
	const struct leap_study *study = &chart->report->study;
	size_t count = study->commands.count;
	LEAP_ARRAY(const struct leap_summary_row *) rows = { 0 };
	int ret = 0;

	while (rows.count < count && !ret)
		ret = LEAP_PUSH(rows, NULL);
	for (size_t i = 0; i < summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		size_t place = leap_study_place(study, row->command);

		if (row->rail != chart->plan.rail ||
		    strcmp(row->tag, chart->plan.tag) != 0)
			continue;
		if (place < count)
			rows.at[place] = row;
		else
			ret = LEAP_PUSH(rows, row);
	}
	for (size_t i = 0; i < rows.count && !ret; i++) {
		const struct leap_summary_row *row = rows.at[i];
		const char *label = row ? row->command : study->commands.at[i];

		ret = add_point(chart, label ? label : chart->plan.tag, row, i);
	}
	free((void *)rows.at);
	return ret;
}

static int drop_references(struct leap_chart *chart)
{
	size_t count = chart->references.count;

	chart->references.count = 0;
	return LEAP_APPEND(chart->absent, chart->references.at, count);
}

/* Returns how two texts compare as numbers. Both must be numbers. */
static int order_as_numbers(const char *first, const char *second)
{
	double a = 0;
	double b = 0;

	leap_parse_double(first, &a);
	leap_parse_double(second, &b);
	return LEAP_ORDER(a, b);
}

/* A leading zero marks a fraction, as in 0.5, 0.25 and 0.125. */
static bool could_be_version(const char *text)
{
	return *text != '0' && !text[strspn(text, "0123456789.")];
}

/*
 * Returns whether an axis of numbers would misplace values that all parse as
 * numbers: versions such as 3.9 and 3.10, or one number written in two ways.
 */
static bool are_names(const char *const *texts, size_t count)
{
	bool versions = true;
	bool disagree = false;

	for (size_t i = 1; i < count; i++) {
		bool rises = strverscmp(texts[i - 1], texts[i]) < 0;
		int order = order_as_numbers(texts[i - 1], texts[i]);

		if (!order)
			return true;
		versions &= could_be_version(texts[i - 1]) &&
			    could_be_version(texts[i]) &&
			    rises == (strverscmp(texts[0], texts[1]) < 0);
		disagree |= rises != (order < 0);
	}
	return versions && disagree;
}

/* A value whose commands all failed keeps its place, which stays empty. */
static int find_categories(struct leap_chart *chart)
{
	const struct leap_study *study = &chart->report->study;
	bool numeric = true;
	double number;

	for (size_t i = 0; i < study->commands.count; i++) {
		const char *text = leap_study_parameter(
			study, study->commands.at[i],
			chart->plan.axes[LEAP_X].variable.name);

		if (!text || leap_index_of(text, chart->categories.at,
					   chart->categories.count) <
				     chart->categories.count)
			continue;
		numeric &= !leap_parse_double(text, &number);
		if (LEAP_PUSH(chart->categories, text))
			return -ENOMEM;
	}
	numeric = numeric &&
		  !are_names(chart->categories.at, chart->categories.count);
	if (numeric)
		chart->categories.count = 0;
	for (size_t i = 0; !numeric && i < chart->points.count; i++)
		chart->points.at[i].at[LEAP_X].value = (double)leap_index_of(
			x_text(chart, &chart->points.at[i]),
			chart->categories.at, chart->categories.count);
	return 0;
}

static int by_merit(const void *a, const void *b, void *context)
{
	const struct leap_chart_axis *axis = context;
	const struct leap_chart_point *first = a;
	const struct leap_chart_point *second = b;
	int order =
		LEAP_ORDER(first->at[LEAP_Y].value, second->at[LEAP_Y].value);

	if (!order)
		return LEAP_ORDER(first->place, second->place);
	return axis->higher_is_better ? -order : order;
}

static int along_lines(const void *a, const void *b, void *context)
{
	const struct leap_chart_plan *plan = context;
	const struct leap_chart_point *first = a;
	const struct leap_chart_point *second = b;
	int order = plan->kind == LEAP_CHART_SWEEP ?
			    LEAP_ORDER(first->series, second->series) :
			    LEAP_ORDER(first->standing, second->standing);

	if (!order)
		order = LEAP_ORDER(first->at[LEAP_X].value,
				   second->at[LEAP_X].value);
	return order ? order : LEAP_ORDER(first->place, second->place);
}

static int arrange(struct leap_chart *chart)
{
	struct leap_chart_plan *plan = &chart->plan;

	if (plan->kind == LEAP_CHART_RANKING) {
		qsort_r(chart->points.at, chart->points.count,
			sizeof(*chart->points.at), by_merit,
			&plan->axes[LEAP_Y]);
		return 0;
	}
	if ((chart->references.count > LEAP_CHART_REFERENCES &&
	     drop_references(chart)) ||
	    (plan->kind == LEAP_CHART_SWEEP && find_categories(chart)) ||
	    leap_chart_find_series(chart))
		return -ENOMEM;
	if (plan->kind == LEAP_CHART_PARETO)
		leap_front_find(chart->points.at, chart->points.count,
				plan->axes);
	qsort_r(chart->points.at, chart->points.count,
		sizeof(*chart->points.at), along_lines, plan);
	return 0;
}

static const char *remedy_for(const struct leap_variable *variable)
{
	switch (variable->of) {
	case LEAP_OF_NET:
		return "net energy needs a run with --idle";
	case LEAP_OF_PER_WORK:
		return "name a --tag whose calipers state their work";
	case LEAP_OF_NET_PER_WORK:
		return "it needs a run with --idle, and a --tag whose calipers "
		       "state their work";
	case LEAP_OF_PARAMETER:
		return "a front needs numbers, so leave out --pareto";
	default:
		return "see its column in `leap report --summary --format tsv`";
	}
}

static int refuse_empty(const struct leap_chart *chart, struct leap_diag *diag)
{
	for (size_t i = 0; i < chart->absent.count; i++) {
		enum leap_absence absence = chart->absent.at[i].absence;
		const struct leap_variable *variable =
			&chart->plan.axes[absence == LEAP_LACKS_Y].variable;

		if (absence <= LEAP_LACKS_Y)
			return leap_fail(diag, -ENODATA,
					 "%s: has nothing to draw, as \"%s\" "
					 "is NA for \"%s\"; %s",
					 chart->report->run_name,
					 variable->name, chart->plan.tag,
					 remedy_for(variable));
	}
	return leap_fail(diag, -ENODATA,
			 "%s: has nothing to draw, as no caliper of \"%s\" "
			 "counts%s; see their flags in `leap report`",
			 chart->report->run_name, chart->plan.tag,
			 chart->references.count ?
				 " in a command with that parameter" :
				 "");
}

int leap_chart_make(const struct leap_report *report,
		    const struct leap_summary *summary,
		    const struct leap_chart_plan *plan,
		    struct leap_chart *chart, struct leap_diag *diag)
{
	*chart = (struct leap_chart){ .report = report,
				      .by_iteration = summary->by_iteration,
				      .plan = *plan };
	if (add_points(chart, summary))
		return leap_fail_memory(diag);
	if (!chart->points.count)
		return refuse_empty(chart, diag);
	return arrange(chart) ? leap_fail_memory(diag) : 0;
}

void leap_chart_free(struct leap_chart *chart)
{
	free(chart->points.at);
	free(chart->references.at);
	free(chart->absent.at);
	free((void *)chart->categories.at);
	*chart = (struct leap_chart){ 0 };
}

size_t leap_chart_drawn_count(const struct leap_chart *chart)
{
	return chart->points.count + chart->references.count;
}

const struct leap_chart_point *leap_chart_drawn(const struct leap_chart *chart,
						size_t at)
{
	return at < chart->points.count ?
		       &chart->points.at[at] :
		       &chart->references.at[at - chart->points.count];
}
