/* A scene's panels and lanes, as the page's data. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "base/utf8.h"
#include "report/energy/means.h"
#include "report/plot/page_parts.h"

#define CLIPPED_BIT 8
#define HOLED_BIT 16
#define MOST_CELL_BYTES 17
#define MOST_DESCRIPTION_BYTES 200

/*
 * This is written by hand because the C library's b64_ntop() is in libresolv,
 * which every command would then have to load.
 */
static char *to_base64(const uint8_t *bytes, size_t count)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz0123456789+/";
	char *text = malloc(count / 3 * 4 + 5);
	char *at = text;
	unsigned int bits = 0;
	int held = 0;

	if (!text)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		bits = (bits << 8 | bytes[i]) & 0xffff;
		for (held += 8; held >= 6; held -= 6)
			*at++ = digits[bits >> (held - 6) & 63];
	}
	if (held)
		*at++ = digits[bits << (6 - held) & 63];
	while ((at - text) % 4)
		*at++ = '=';
	*at = '\0';
	return text;
}

/*
 * Packs a cell as a byte of kind and flags, its time as a 32-bit share of the
 * window, and its value as a float. A bin also has its two extremes.
 */
static uint8_t *pack(uint8_t *to, const struct leap_cell *cell,
		     const struct leap_scene *scene)
{
	double share = leap_scene_share(scene, cell->time_s);
	uint32_t place = (uint32_t)(share * UINT32_MAX + 0.5);
	const float values[] = { cell->value, cell->min, cell->max };
	size_t bytes =
		cell->kind == LEAP_CELL_BIN ? sizeof(values) : sizeof(*values);

	*to++ = (uint8_t)(cell->kind | (cell->clipped ? CLIPPED_BIT : 0) |
			  (cell->holed ? HOLED_BIT : 0));
	memcpy(to, &place, sizeof(place));
	memcpy(to + sizeof(place), values, bytes);
	return to + sizeof(place) + bytes;
}

static bool add_cells(cJSON *json, const struct leap_outline *outline,
		      const struct leap_scene *scene)
{
	uint8_t *bytes = calloc(outline->cells.count + 1, MOST_CELL_BYTES);
	uint8_t *end = bytes;
	char *text;
	bool ok;

	if (!bytes)
		return false;
	for (size_t i = 0; i < outline->cells.count; i++)
		end = pack(end, &outline->cells.at[i], scene);
	text = to_base64(bytes, (size_t)(end - bytes));
	ok = text && leap_json_add(json, "cells", cJSON_CreateString(text));
	free(text);
	free(bytes);
	return ok;
}

/* A shorter time is flagged short, on the total if on any of its rails. */
static double short_s(const struct leap_report *report, size_t rail)
{
	double resolution_s = 0;

	for (size_t i = 0; i < report->board->rail_count; i++)
		if (leap_rail_counts_in(report->board, i, rail))
			resolution_s = fmax(
				resolution_s,
				leap_curve_resolution_s(
					leap_report_sensed_curve(report, i)));
	return LEAP_SHORT_PERIODS * resolution_s;
}

static bool add_panel(cJSON *panels, const struct leap_panel *panel,
		      const struct leap_scene *scene)
{
	const struct leap_curve *curve = panel->curve;
	const struct leap_outline *outline = &panel->outline;
	cJSON *json = cJSON_CreateObject();
	bool ok = add_cells(json, outline, scene);

	ok &= leap_page_add_number(json, "rail", (double)panel->rail);
	if (panel->quantity != LEAP_RAIL_POWER)
		ok &= leap_json_add_text(json, "quantity",
					 leap_quantity_names[panel->quantity]);
	ok &= leap_page_add_number(json, "count", (double)outline->cells.count);
	ok &= leap_page_add_number(json, "samples", (double)outline->samples);
	ok &= leap_page_add_number(json, "binS", outline->bin_s);
	ok &= leap_page_add_number(json, "periodS", curve->period_s);
	ok &= leap_page_add_number(json, "shortS",
				   short_s(scene->report, panel->rail));
	ok &= leap_json_add(json, "stepped",
			    cJSON_CreateBool(curve->sensor.stepped));
	return leap_json_add(panels, NULL, json) && ok;
}

static bool add_current(cJSON *row, const struct leap_reading *reading)
{
	const double figures[] = { reading->charge_c, reading->charge_err_c,
				   reading->mean_a,   reading->peak_a,
				   reading->mean_v,   reading->min_a };
	bool ok = true;

	for (size_t i = 0; i < LEAP_COUNT(figures); i++)
		ok &= leap_page_add_number(row, NULL, figures[i]);
	return ok;
}

static bool add_readings(cJSON *parent, const struct leap_reading *readings,
			 const struct leap_report *report)
{
	cJSON *list = cJSON_AddArrayToObject(parent, "readings");
	bool ok = list;

	for (size_t i = 0; i < report->rail_count; i++) {
		cJSON *row = cJSON_CreateArray();

		ok &= leap_page_add_number(row, NULL, readings[i].energy_j);
		ok &= leap_page_add_number(row, NULL, readings[i].energy_err_j);
		ok &= leap_page_add_number(row, NULL, readings[i].mean_w);
		ok &= leap_page_add_number(row, NULL, readings[i].peak_w);
		ok &= leap_page_add_flags(row, NULL, readings[i].flags);
		if (leap_rail_has(report->board, i, LEAP_RAIL_CURRENT))
			ok &= add_current(row, &readings[i]);
		ok &= leap_json_add(list, NULL, row);
	}
	return ok;
}

static bool add_description(cJSON *json, const char *text)
{
	const char *end = text;

	while (*end && end - text < MOST_DESCRIPTION_BYTES)
		end = leap_utf8_next(end);
	return leap_json_add_text(json, "text",
				  leap_phrase("%.*s%s", (int)(end - text), text,
					      *end ? "..." : "")
					  .text);
}

static bool add_bar(cJSON *bars, const struct leap_bar *bar,
		    const struct leap_report *report)
{
	const struct leap_region *region = bar->region;
	cJSON *json = cJSON_CreateObject();
	bool ok = add_description(json, region->caliper->description);

	ok &= leap_page_add_number(json, "lane", (double)bar->lane);
	ok &= leap_page_add_number(json, "row", (double)bar->row);
	ok &= leap_page_add_number(json, "rep", region->caliper->rep);
	ok &= leap_json_add_number(json, "beginS", bar->begin_s);
	ok &= leap_json_add_number(json, "endS", bar->end_s);
	ok &= leap_page_add_number(json, "spanS", region->duration_s);
	ok &= add_readings(json, leap_region_readings(report, region), report);
	return leap_json_add(bars, NULL, json) && ok;
}

static bool add_lanes(cJSON *json, const struct leap_scene *scene)
{
	cJSON *lanes = cJSON_AddArrayToObject(json, "lanes");
	cJSON *bars = cJSON_AddArrayToObject(json, "bars");
	bool ok = lanes && bars;

	for (size_t i = 0; i < scene->lanes.count; i++) {
		const struct leap_lane *from = &scene->lanes.at[i];
		const struct leap_caliper_line *line = from->line;
		cJSON *lane = cJSON_CreateObject();

		ok &= leap_json_add_text(lane, "tag", line->tag);
		if (line->command)
			ok &= leap_json_add_text(lane, "command",
						 line->command);
		ok &= leap_page_add_number(lane, "rows", (double)from->rows);
		ok &= leap_page_add_number(lane, "calipers",
					   (double)from->calipers);
		ok &= leap_json_add_text(lane, "crowd", from->crowd);
		ok &= leap_json_add(lanes, NULL, lane);
	}
	for (size_t i = 0; i < scene->bars.count; i++)
		ok &= add_bar(bars, &scene->bars.at[i], scene->report);
	ok &= leap_page_add_number(json, "lanesLeftOut",
				   (double)scene->lanes_left_out);
	return leap_page_add_number(json, "barsLeftOut",
				    (double)scene->bars_left_out) &&
	       ok;
}

static bool add_lapses(cJSON *json, const struct leap_axis *axis)
{
	cJSON *list = cJSON_AddArrayToObject(json, "lapses");
	bool ok = list;

	for (size_t i = 0; i < axis->lapses.count; i++) {
		const struct leap_stretch *lapse = &axis->lapses.at[i];
		cJSON *pair = cJSON_CreateArray();

		ok &= leap_json_add_number(
			pair, NULL, leap_axis_to_capture(axis, lapse->begin_s));
		ok &= leap_json_add_number(
			pair, NULL, leap_axis_to_capture(axis, lapse->end_s));
		ok &= leap_json_add(list, NULL, pair);
	}
	return ok;
}

bool leap_page_add_timeline(cJSON *run, const struct leap_scene *scene)
{
	cJSON *json = cJSON_AddObjectToObject(run, "timeline");
	cJSON *panels = cJSON_AddArrayToObject(json, "panels");
	bool ok = panels;

	ok &= leap_json_add_number(json, "beginS", scene->begin_s);
	ok &= leap_json_add_number(json, "endS", scene->end_s);
	ok &= leap_json_add_number(json, "hostS",
				   scene->window.end_s - scene->window.begin_s);
	ok &= leap_json_add(json, "whole", cJSON_CreateBool(scene->whole));
	ok &= add_readings(json, scene->readings, scene->report);
	for (size_t i = 0; i < scene->panel_count + scene->other_count; i++)
		ok &= add_panel(panels, &scene->panels[i], scene);
	if (scene->quantity < LEAP_RAIL_QUANTITIES)
		ok &= leap_json_add_text(json, "quantity",
					 leap_quantity_names[scene->quantity]);
	if (scene->logarithmic)
		ok &= leap_json_add(json, "logarithmic", cJSON_CreateTrue());
	if (scene->report->axis->header->trim.rate_hz > 0)
		ok &= leap_json_add(json, "ofMeans", cJSON_CreateTrue());
	ok &= add_lanes(json, scene);
	return add_lapses(json, scene->report->axis) && ok;
}
