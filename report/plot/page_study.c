/* A study's figures, parameters and metrics, as the page's data. */
#include <stdlib.h>

#include "base/print.h"
#include "report/plot/page_parts.h"
#include "report/plot/study/figure.h"
#include "report/stats/rounding.h"

/* The markup of all of a page's figures, and about that of one point. */
#define MOST_BYTES 2000000
#define POINT_BYTES 350
/* More points than this get only the narrow drawing, to halve the markup. */
#define MOST_DRAWN_TWICE 300
#define NARROW_INCHES 3.8

struct gallery {
	const struct leap_page_run *run;
	cJSON *figures;
	cJSON *undrawn;
	double room_bytes;
};

static size_t factor_count(const struct leap_study *study)
{
	return study->parameters.count + study->metrics.count;
}

static bool add_factor(cJSON *list, const struct leap_summary_row *row,
		       struct leap_variable variable)
{
	struct leap_estimate mean;

	if (variable.of == LEAP_OF_PARAMETER)
		return leap_json_add_text(
			list, NULL,
			leap_study_parameter(&row->walk.report->study,
					     row->command, variable.name));
	if (!row->command && !row->iterations &&
	    strcmp(row->tag, LEAP_TAG_COMMAND) != 0)
		return leap_json_add_text(list, NULL, NULL);
	return !leap_estimate(row, &variable, &mean) &&
	       leap_json_add_text(
		       list, NULL,
		       leap_rounded_text(mean.value, mean.ci_half, "").text);
}

bool leap_page_add_factors(cJSON *json, const struct leap_summary_row *row)
{
	const struct leap_study *study = &row->walk.report->study;
	cJSON *list;
	bool ok = true;

	if (!factor_count(study))
		return true;
	list = cJSON_AddArrayToObject(json, "factors");
	for (size_t i = 0; i < factor_count(study); i++)
		ok &= add_factor(list, row, leap_variable_at(study, i));
	return ok;
}

/* The page lists the warnings itself, so its figures have none. */
static bool add_drawing(struct gallery *gallery, cJSON *json, const char *key,
			const struct leap_chart *chart, double inches)
{
	char *text = NULL;
	size_t bytes = 0;
	FILE *out = leap_text_stream(&text, &bytes);
	bool ok;

	if (!out)
		return false;
	ok = !leap_figure_write(chart, inches, NULL, out) && !ferror(out);
	ok &= !fclose(out) && text;
	ok = ok && leap_json_add_text(json, key, text);
	gallery->room_bytes -= (double)bytes;
	free(text);
	return ok;
}

static bool add_chart(struct gallery *gallery, const struct leap_chart *chart)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(json, "title",
				     leap_figure_title(&chart->plan).text);

	if (chart->points.count <= MOST_DRAWN_TWICE)
		ok &= add_drawing(gallery, json, "wide", chart,
				  LEAP_FIGURE_USUAL_INCHES);
	ok &= add_drawing(gallery, json, "narrow", chart, NARROW_INCHES);
	return leap_json_add(gallery->figures, NULL, json) && ok;
}

static bool add_figure(struct gallery *gallery,
		       const struct leap_chart_plan *plan)
{
	const struct leap_page_run *run = gallery->run;
	struct leap_chart chart = { 0 };
	struct leap_diag diag = { 0 };
	int ret = gallery->room_bytes > POINT_BYTES * (double)run->report->study
							      .commands.count ?
			  leap_chart_make(run->report, run->summary, plan,
					  &chart, &diag) :
			  -ENOSPC;
	bool ok = ret != -ENOMEM;

	if (ret)
		ok &= leap_json_add_text(gallery->undrawn, NULL,
					 leap_figure_title(plan).text);
	else
		ok = add_chart(gallery, &chart);
	leap_chart_free(&chart);
	return ok;
}

/* A tag that the user chose stands in for the whole command. */
static bool add_figures(struct gallery *gallery)
{
	const struct leap_scene *scene = gallery->run->scene;
	const struct leap_study *study = &gallery->run->report->study;
	struct leap_chart_plan plan = {
		.kind = LEAP_CHART_RANKING,
		.axes[LEAP_Y].variable = leap_variable_of(LEAP_OF_ENERGY),
		.tag = scene->tag ? scene->tag : LEAP_TAG_COMMAND,
		.rail = scene->usual_rail,
	};
	bool ok = add_figure(gallery, &plan);

	for (size_t i = 0; i < factor_count(study) && ok; i++) {
		/* The fronts come first, as they show most if room runs out. */
		struct leap_variable x =
			leap_variable_at(study, (i + study->parameters.count) %
							factor_count(study));

		plan.kind = x.of == LEAP_OF_PARAMETER ? LEAP_CHART_SWEEP :
							LEAP_CHART_PARETO;
		plan.axes[LEAP_X] = leap_chart_directed(
			gallery->run->report, gallery->run->request, x);
		ok = add_figure(gallery, &plan);
	}
	return ok;
}

bool leap_page_add_study(cJSON *run, const struct leap_page_run *from,
			 double share)
{
	const struct leap_study *study = &from->report->study;
	struct gallery gallery = { from, .room_bytes = MOST_BYTES * share };
	cJSON *factors;
	cJSON *json;
	bool ok;

	if (study->commands.count < 2 && !factor_count(study))
		return true;
	json = cJSON_AddObjectToObject(run, "study");
	factors = cJSON_AddArrayToObject(json, "factors");
	gallery.figures = cJSON_AddArrayToObject(json, "figures");
	gallery.undrawn = cJSON_AddArrayToObject(json, "undrawn");
	ok = factors && gallery.figures && gallery.undrawn;
	for (size_t i = 0; i < factor_count(study); i++)
		ok &= leap_json_add_text(factors, NULL,
					 leap_variable_at(study, i).name);
	return ok && (study->commands.count < 2 || add_figures(&gallery));
}
