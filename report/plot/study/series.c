#include "report/plot/study/series.h"

#include <stdlib.h>

#include "base/string_pool.h"
#include "base/utf8.h"

#define MOST_TEMPLATE_BYTES 200

/* The points, divided by their template and their first `depth` parameters. */
struct division {
	size_t depth;
	size_t count;
	size_t *groups; /* each point's, numbered in order of appearance */
	bool mixed; /* there are several templates */
};

static const char *value_of(const struct leap_chart *chart, size_t point,
			    size_t parameter)
{
	const struct leap_study *study = &chart->report->study;

	return leap_study_parameter(study, chart->points.at[point].row->command,
				    study->parameters.at[parameter]);
}

static bool is_swept(const struct leap_chart *chart, size_t parameter)
{
	return chart->plan.kind == LEAP_CHART_SWEEP &&
	       chart->plan.axes[LEAP_X].variable.index == parameter;
}

/* A run that records no templates has one for all commands with parameters. */
static const char *template_of(const struct leap_chart *chart, size_t point)
{
	const struct leap_study *study = &chart->report->study;
	size_t place = chart->points.at[point].place;

	if (place < study->commands.count && *study->templates.at[place])
		return study->templates.at[place];
	for (size_t p = 0; p < study->parameters.count; p++)
		if (value_of(chart, point, p))
			return "";
	return chart->points.at[point].label;
}

/* Divides the groups by template at depth 0, and then by each parameter. */
static bool divide(const struct leap_chart *chart, struct division *division)
{
	struct leap_string_pool *pool = leap_pool_new();
	struct leap_pooled *entry = NULL;

	division->count = 0;
	for (size_t i = 0; pool && i < chart->points.count; i++) {
		const char *text =
			division->depth ?
				value_of(chart, i, division->depth - 1) :
				template_of(chart, i);
		char *key;

		entry = NULL;
		if (asprintf(&key, "%zu%s%s", division->groups[i],
			     LEAP_OPTIONAL("=", text)) < 0)
			break;
		entry = leap_pool_intern(pool, key);
		free(key);
		if (!entry)
			break;
		if (!entry->count)
			entry->count = (uint32_t)++division->count;
		division->groups[i] = entry->count - 1;
	}
	division->mixed |= !division->depth && division->count > 1;
	leap_pool_free(pool);
	return entry;
}

/* Puts `value` in place of each {NAME}. Returns whether there was one. */
static bool fill_in(struct leap_phrase *text, const char *name,
		    const char *value)
{
	struct leap_phrase slot = leap_phrase("{%s}", name);
	const struct leap_phrase form = *text;
	const char *rest = form.text;

	*text->text = '\0';
	for (const char *at; (at = strstr(rest, slot.text));
	     rest = at + strlen(slot.text))
		leap_append(text->text, sizeof(text->text), "%.*s%s",
			    (int)(at - rest), rest, value);
	leap_append(text->text, sizeof(text->text), "%s", rest);
	return rest != form.text;
}

/* Names a point's group by what sets it apart from the others. */
static struct leap_phrase name_group(const struct leap_chart *chart,
				     const struct division *division,
				     size_t point)
{
	const struct leap_study *study = &chart->report->study;
	const char *template = division->mixed || !division->depth ?
				       template_of(chart, point) :
				       "";
	struct leap_phrase name = leap_phrase(
		"%s", leap_utf8_shorten(template, MOST_TEMPLATE_BYTES).text);

	for (size_t p = 0; p < division->depth; p++) {
		const char *value = value_of(chart, point, p);

		if (value && !is_swept(chart, p) &&
		    !fill_in(&name, study->parameters.at[p], value))
			leap_append(name.text, sizeof(name.text), "%s%s = %s",
				    *name.text ? ", " : "",
				    study->parameters.at[p], value);
	}
	return *name.text ? name : leap_phrase("scanned commands");
}

/*
 * Gives each group a style. Those that shared one before keep its colour, so
 * that the colours tell the coarsest groups apart.
 */
static void take_styles(struct leap_chart *chart,
			const struct division *division)
{
	bool recoloured = chart->style_count < 2;
	size_t colours[LEAP_CHART_MARKERS];
	size_t named = 0;

	for (size_t i = 0; i < chart->points.count; i++) {
		struct leap_chart_point *point = &chart->points.at[i];

		colours[division->groups[i]] =
			recoloured ? division->groups[i] :
				     chart->styles[point->style].colour;
		point->style = division->groups[i];
	}
	chart->style_count = division->count;
	for (size_t i = 0; i < chart->points.count; i++) {
		if (division->groups[i] != named)
			continue;
		chart->styles[named].colour = colours[named];
		chart->styles[named++].name = name_group(chart, division, i);
	}
}

static bool is_worth_styles(const struct leap_chart *chart,
			    const struct division *division)
{
	if (division->count > LEAP_CHART_MARKERS ||
	    division->count <= chart->style_count)
		return false;
	/* In a scatter, a style for each point would only repeat its label. */
	return chart->plan.kind == LEAP_CHART_SWEEP ||
	       (!chart->style_count && division->count > 1 &&
		division->count < chart->points.count);
}

int leap_chart_find_series(struct leap_chart *chart)
{
	const struct leap_study *study = &chart->report->study;
	struct division division = { .groups = calloc(chart->points.count,
						      sizeof(size_t)) };
	bool ok = division.groups;

	for (; ok && division.depth <= study->parameters.count;
	     division.depth++) {
		if (!division.depth || !is_swept(chart, division.depth - 1))
			ok = divide(chart, &division);
		if (ok && is_worth_styles(chart, &division))
			take_styles(chart, &division);
	}
	for (size_t i = 0; i < chart->points.count && ok; i++)
		chart->points.at[i].series = division.groups[i];
	chart->series_count = division.count;
	free(division.groups);
	return ok ? 0 : -ENOMEM;
}
