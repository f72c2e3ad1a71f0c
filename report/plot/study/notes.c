/* Writes the notes below a chart, which is read without its run. */
#include <math.h>

#include "base/utf8.h"
#include "report/plot/study/names.h"
#include "report/plot/study/parts.h"
#include "report/stats/rounding.h"

#define MOST_NAMED 8
#define MOST_NAME_BYTES 100

/* A list of commands that names only the first few. */
struct roll {
	size_t count;
	char text[MOST_NAMED * (MOST_NAME_BYTES + 60)];
};

static void enrol(struct roll *roll, const char *name, const char *remark)
{
	if (roll->count++ < MOST_NAMED)
		leap_append(roll->text, sizeof(roll->text), "%s%s%s",
			    roll->count > 1 ? "; " : "",
			    leap_utf8_shorten(name, MOST_NAME_BYTES).text,
			    remark);
}

static void put_roll(struct leap_canvas *canvas, const char *heading,
		     const struct roll *roll)
{
	if (roll->count > MOST_NAMED)
		leap_svg_note(&canvas->sheet, "%s: %s; and %zu more.", heading,
			      roll->text, roll->count - MOST_NAMED);
	else if (roll->count)
		leap_svg_note(&canvas->sheet, "%s: %s.", heading, roll->text);
}

static int first_axis(const struct leap_chart *chart)
{
	return chart->plan.kind <= LEAP_CHART_SWEEP ? LEAP_Y : LEAP_X;
}

static struct leap_short_text name_of(const struct leap_chart *chart, int axis)
{
	return leap_utf8_shorten(chart->plan.axes[axis].variable.name, 60);
}

/* A small error's bar is hidden, so the key says how large they get. */
static struct leap_phrase largest_errors(const struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	struct leap_phrase all = { "" };

	for (int axis = first_axis(chart); axis < LEAP_AXES; axis++) {
		const struct leap_ruler *ruler = &canvas->rulers[axis];
		double most = NAN;

		if (!leap_is_sensed(&chart->plan.axes[axis].variable))
			continue;
		for (size_t i = 0; i < leap_chart_drawn_count(chart); i++)
			most = fmax(most,
				    leap_chart_drawn(chart, i)->at[axis].err);
		leap_append(all.text, sizeof(all.text), "%s%s %s",
			    *all.text ? " and " : "",
			    leap_round_bound(most / ruler->factor).text,
			    ruler->unit.text);
	}
	return all;
}

static void put_key(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_chart_plan *plan = &chart->plan;
	struct leap_phrase bars = { "" };
	size_t fewest = SIZE_MAX;
	size_t most = 0;
	struct leap_phrase errors = largest_errors(canvas);
	bool sensed = *errors.text;
	bool ranked = plan->kind == LEAP_CHART_RANKING;

	for (size_t i = 0; i < leap_chart_drawn_count(chart); i++) {
		size_t n = leap_chart_drawn(chart, i)->row->n;

		fewest = n < fewest ? n : fewest;
		most = n > most ? n : most;
	}
	leap_svg_note(&canvas->sheet, "%s %s%zu %s%s of %s%s%s.",
		      most > 1 ? "Mean of" : "Only",
		      fewest < most ? leap_phrase("%zu to ", fewest).text : "",
		      most, chart->by_iteration ? "iteration" : "caliper",
		      most > 1 ? "s" : "", plan->tag, sensed ? ", on " : "",
		      sensed ? chart->report->rail_names[plan->rail] : "");
	if (most > 1)
		leap_append(bars.text, sizeof(bars.text),
			    "Thin bar%s: 95 %% interval. ",
			    ranked && !sensed ? " and \u00b1" : "");
	if (sensed)
		leap_append(bars.text, sizeof(bars.text),
			    "Pale bar: measurement error, up to %s. ",
			    errors.text);
	if (ranked && sensed)
		leap_append(bars.text, sizeof(bars.text), "\u00b1: %s. ",
			    most > 1 ? "the sum of both" : "that error");
	leap_svg_note(&canvas->sheet, "%s%s", bars.text,
		      fewest == 1 ? "A single value has no interval." : "");
}

static const char *direction_of(const struct leap_chart *chart, int axis)
{
	return chart->plan.axes[axis].higher_is_better ? "higher" : "lower";
}

static void put_directions(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	struct roll near = { 0 };

	if (chart->plan.kind == LEAP_CHART_RANKING && chart->points.count > 1)
		leap_svg_note(&canvas->sheet,
			      "Best first, taking %s %s as better.",
			      direction_of(chart, LEAP_Y),
			      name_of(chart, LEAP_Y).text);
	if (chart->plan.kind != LEAP_CHART_PARETO)
		return;
	leap_svg_note(&canvas->sheet,
		      "The front is of the means, taking %s %s and %s %s as "
		      "better.",
		      direction_of(chart, LEAP_X), name_of(chart, LEAP_X).text,
		      direction_of(chart, LEAP_Y), name_of(chart, LEAP_Y).text);
	for (size_t i = 0; i < chart->points.count; i++)
		if (chart->points.at[i].standing == LEAP_NEAR_FRONT)
			enrol(&near,
			      leap_name_of(canvas, &chart->points.at[i]).text,
			      "");
	put_roll(
		canvas,
		"Hollow, as no other is better beyond the intervals and errors",
		&near);
}

static void put_limits(struct leap_canvas *canvas)
{
	static const char *const labelled[] = {
		[LEAP_CHART_SWEEP] = "Categories",
		[LEAP_CHART_SCATTER] = "Points",
		[LEAP_CHART_PARETO] = "Points of the front",
	};
	const struct leap_chart *chart = canvas->chart;

	for (int i = 0; i < LEAP_AXES; i++)
		if (chart->plan.axes[i].logarithmic &&
		    !canvas->rulers[i].scale.logarithmic &&
		    !(i == LEAP_X && chart->categories.count))
			leap_svg_note(&canvas->sheet,
				      "The axis of %s is linear, as a value is "
				      "not above zero.",
				      name_of(chart, i).text);
	if (chart->plan.kind == LEAP_CHART_SWEEP &&
	    chart->series_count > chart->style_count && chart->series_count > 1)
		leap_svg_note(
			&canvas->sheet,
			"There are %zu series, so several share a marker.",
			chart->series_count);
	if (canvas->unlabelled)
		leap_svg_note(&canvas->sheet,
			      "%s without room for a label: %zu.",
			      labelled[chart->plan.kind], canvas->unlabelled);
}

static void put_flags(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	size_t count = leap_chart_drawn_count(chart);
	bool unbounded = false;

	for (unsigned int flag = 1; flag <= LEAP_LAST_FLAG; flag <<= 1) {
		struct leap_phrase heading = leap_phrase(
			"* Flagged %s", leap_flag_names(flag, ',').text);
		struct roll roll = { 0 };

		for (size_t i = 0; i < count; i++)
			if (leap_chart_drawn(chart, i)->flags & flag)
				enrol(&roll, leap_chart_drawn(chart, i)->label,
				      "");
		if (roll.count == count)
			leap_svg_note(&canvas->sheet, "%s: all.", heading.text);
		else
			put_roll(canvas, heading.text, &roll);
	}
	for (size_t i = 0; i < count; i++)
		unbounded |= leap_chart_drawn(chart, i)->unbounded;
	if (unbounded)
		leap_svg_note(&canvas->sheet,
			      "* Such a fault can exceed the error shown.");
}

/* A mean of the iterations that are left can mislead, as after timeouts. */
static void put_losses(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	struct roll unknown[LEAP_AXES] = { 0 };
	struct roll lost = { 0 };
	unsigned int why = 0;

	for (size_t i = 0; i < leap_chart_drawn_count(chart); i++) {
		const struct leap_chart_point *point =
			leap_chart_drawn(chart, i);
		unsigned int flags = point->row->left_out_flags &
				     ~(unsigned int)LEAP_FLAG_WARMUP;

		why |= flags;
		if (flags)
			enrol(&lost, point->label,
			      leap_phrase(" (n = %zu)", point->row->n).text);
		for (int axis = first_axis(chart); axis < LEAP_AXES; axis++)
			if (point->at[axis].n < point->row->n)
				enrol(&unknown[axis], point->label,
				      leap_phrase(" (n = %zu)",
						  point->at[axis].n)
					      .text);
	}
	put_roll(canvas,
		 leap_phrase("* Some %ss are left out (%s)",
			     chart->by_iteration ? "iteration" : "caliper",
			     leap_flag_names(why, ',').text)
			 .text,
		 &lost);
	for (int axis = first_axis(chart); axis < LEAP_AXES; axis++)
		put_roll(canvas,
			 leap_phrase("* %s is NA in some iterations",
				     name_of(chart, axis).text)
				 .text,
			 &unknown[axis]);
}

static struct leap_phrase explain(const struct leap_chart *chart,
				  enum leap_absence absence, unsigned int flags)
{
	if (absence == LEAP_LACKS_TAG)
		return leap_phrase("Left out, with no caliper of %s",
				   chart->plan.tag);
	if (absence == LEAP_LACKS_ITERATIONS)
		return leap_phrase("Left out, as no %s counts (%s)",
				   chart->by_iteration ? "iteration" :
							 "caliper",
				   leap_flag_names(flags, ',').text);
	if (absence == LEAP_LACKS_X && chart->plan.kind == LEAP_CHART_SWEEP)
		return leap_phrase("Left out, with no parameter %s",
				   name_of(chart, LEAP_X).text);
	return leap_phrase("Left out, as %s is NA",
			   name_of(chart, absence == LEAP_LACKS_Y).text);
}

static void put_absent(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;

	for (enum leap_absence why = LEAP_LACKS_X; why < LEAP_ABSENCES; why++) {
		struct roll roll = { 0 };
		unsigned int flags = 0;

		for (size_t i = 0; i < chart->absent.count; i++) {
			const struct leap_chart_point *point =
				&chart->absent.at[i];

			if (point->absence != why)
				continue;
			enrol(&roll, point->label, "");
			flags |= point->row ? point->row->left_out_flags : 0;
		}
		if (flags != LEAP_FLAG_WARMUP)
			flags &= ~(unsigned int)LEAP_FLAG_WARMUP;
		if (roll.count)
			put_roll(canvas, explain(chart, why, flags).text,
				 &roll);
	}
}

void leap_draw_notes(struct leap_canvas *canvas)
{
	put_key(canvas);
	put_directions(canvas);
	leap_names_explain(canvas);
	put_limits(canvas);
	put_flags(canvas);
	put_losses(canvas);
	put_absent(canvas);
}
