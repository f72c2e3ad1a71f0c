#include "report/plot/svg.h"

#include <math.h>
#include <string.h>

#include "base/print.h"
#include "report/plot/svg_caveat.h"
#include "report/plot/svg_ticks.h"

#define WIDTH 504
#define RIGHT 494
#define LEAST_LEFT 41
#define EM 8.0
#define SMALL_EM 7.0
#define BOLD_EM 9.2 /* as wide as bold letters are */
#define LANE 12
#define CROWD 4 /* below a lane whose calipers do not all have bars */
#define HEADING 15 /* above each panel */
#define AXIS 30
#define LEAST_WIDTH 0.6
#define LABEL_EMS 16
#define MOST_NAME 1024

#define CENTRED "text-anchor=\"middle\""

struct sheet {
	struct leap_svg_sheet svg;
	const struct leap_scene *scene;
	double left;
	/* The height and scale of the current panel, whose top is `svg.y`. */
	double height;
	struct leap_scale scale;
	bool footed; /* a logarithmic scale of this scene has a foot */
};

const struct leap_room leap_svg_room = { .bins = 60000,
					 .samples = 8000,
					 .bins_per_rail = 600,
					 .lanes = 16,
					 .lane_rows = 8,
					 .bars = 2000 };

static double x_of(const struct sheet *sheet, double time_s)
{
	double share = leap_scene_share(sheet->scene, time_s);

	return sheet->left + share * (RIGHT - sheet->left);
}

static struct leap_box panel_area(const struct sheet *sheet)
{
	return (struct leap_box){ sheet->left, sheet->svg.y,
				  RIGHT - sheet->left, sheet->height };
}

/* Returns a box from one time to another that is wide enough to be seen. */
static struct leap_box span_box(const struct sheet *sheet, double begin_s,
				double end_s, double y, double height)
{
	double x = x_of(sheet, begin_s);

	return (struct leap_box){ x, y,
				  fmax(x_of(sheet, end_s) - x, LEAST_WIDTH),
				  height };
}

static void put_edge(const struct sheet *sheet, const struct leap_cell *cell,
		     char command, float value, bool backwards)
{
	double y = leap_svg_y(&sheet->scale, panel_area(sheet), value);

	/* A point has no length. */
	if (cell->kind == LEAP_CELL_POINT) {
		leap_svg_step(sheet->svg.out, command,
			      x_of(sheet, cell->time_s), y);
		return;
	}
	leap_svg_step(sheet->svg.out, command,
		      x_of(sheet, cell[backwards].time_s), y);
	leap_svg_step(sheet->svg.out, 'L', x_of(sheet, cell[!backwards].time_s),
		      y);
}

/*
 * Draws cells that have no gap among them. The band of extremes is stroked as
 * well as filled, so that a narrow spike stays visible.
 */
static void put_stretch(const struct sheet *sheet,
			const struct leap_cell *cells, size_t count,
			bool banded)
{
	FILE *out = sheet->svg.out;

	if (banded) {
		fputs("<path d=\"", out);
		for (size_t i = 0; i < count; i++)
			put_edge(sheet, cells + i, i ? 'L' : 'M', cells[i].max,
				 false);
		for (size_t i = count; i--;)
			put_edge(sheet, cells + i, 'L', cells[i].min, true);
		/*
		 * It can fill most of a logarithmic scale, whose grid must
		 * show.
		 */
		fprintf(out,
			"Z\" fill=\"#9ccbe8\"%s stroke=\"#9ccbe8\" "
			"stroke-width=\"0.4\"/>\n",
			sheet->scale.logarithmic ? " fill-opacity=\"0.55\"" :
						   "");
	}
	fputs("<path d=\"", out);
	for (size_t i = 0; i < count; i++)
		put_edge(sheet, cells + i, i ? 'L' : 'M', cells[i].value,
			 false);
	fputs("h0\" fill=\"none\" stroke=\"#005a8f\" stroke-width=\"0.6\"/>\n",
	      out);
}

static void put_cells(const struct sheet *sheet,
		      const struct leap_outline *outline)
{
	const struct leap_cell *cells = outline->cells.at;

	for (size_t i = 0; i + 1 < outline->cells.count; i++) {
		struct leap_box box =
			span_box(sheet, cells[i].time_s, cells[i + 1].time_s,
				 sheet->svg.y, sheet->height);

		/*
		 * If short gaps were widened, many would look like one long
		 * one.
		 */
		if (cells[i].kind == LEAP_CELL_GAP && box.width > LEAST_WIDTH)
			leap_svg_rect(sheet->svg.out, box, "fill=\"#d4d4d4\"");
		box.y += box.height;
		box.height = 2;
		if (cells[i].holed)
			leap_svg_rect(sheet->svg.out, box, "fill=\"#555\"");
		box.y = sheet->svg.y - 2;
		if (cells[i].clipped)
			leap_svg_rect(sheet->svg.out, box, "fill=\"#d55e00\"");
	}
	for (size_t i = 0, from = 0; i < outline->cells.count; i++) {
		if (cells[i].kind < LEAP_CELL_GAP)
			continue;
		if (i > from)
			put_stretch(sheet, cells + from, i - from,
				    outline->bin_s > 0);
		from = i + 1;
	}
}

/* Returns the figures of the window that stand above a panel, or "". */
static struct leap_phrase sum_up(const struct leap_reading *reading,
				 enum leap_rail_quantity quantity)
{
	bool of_power = quantity == LEAP_RAIL_POWER;
	double sum = of_power ? reading->energy_j : reading->charge_c;
	double err = of_power ? reading->energy_err_j : reading->charge_err_c;
	double mean = leap_reading_mean(reading, quantity);
	const char *unit = leap_quantities[quantity].unit;

	if (!isfinite(mean))
		return (struct leap_phrase){ "" };
	if (quantity == LEAP_RAIL_VOLTAGE)
		return leap_phrase("mean %s",
				   leap_svg_rounded(mean, NAN, unit).text);
	err = err > 0 ? err : NAN;
	return leap_phrase(
		"%s in view, mean %s",
		leap_svg_measured(sum, err,
				  leap_quantities[quantity].integral_unit)
			.text,
		leap_svg_rounded(mean, fabs(mean * err / sum), unit).text);
}

static void put_panel_heading(const struct sheet *sheet,
			      const struct leap_panel *panel)
{
	const struct leap_reading *reading =
		&sheet->scene->readings[panel->rail];
	struct leap_phrase figures = sum_up(reading, panel->quantity);
	FILE *out = sheet->svg.out;
	double room;

	if (sheet->scale.foot > 0 && sheet->scale.least <= 0)
		figures = leap_phrase(
			"%s, least %s", figures.text,
			leap_svg_rounded(sheet->scale.least, NAN,
					 leap_quantities[panel->quantity].unit)
				.text);
	if (reading->flags)
		figures =
			leap_phrase("%s (%s)", figures.text,
				    leap_flag_names(reading->flags, ',').text);
	room = RIGHT - sheet->left - SMALL_EM * leap_svg_width_em(figures.text);
	leap_svg_open_text(out, sheet->left, sheet->svg.y - 4,
			   "font-weight=\"bold\"");
	leap_svg_put_text(
		out, sheet->scene->report->rail_names[panel->rail],
		fmax(room / BOLD_EM - leap_svg_width_em(" (mW) "), 4));
	fprintf(out, " (%s%s)</text>\n", leap_svg_prefix(&sheet->scale).symbol,
		leap_quantities[panel->quantity].unit);
	leap_svg_text(out, RIGHT, sheet->svg.y - 4,
		      LEAP_SVG_RIGHT_ALIGNED " " LEAP_SVG_FAINT, figures.text,
		      INFINITY);
}

static void put_panel(struct sheet *sheet, const struct leap_panel *panel)
{
	FILE *out = sheet->svg.out;

	sheet->scale = leap_scale_choose(&panel->outline, panel->quantity,
					 sheet->scene->logarithmic);
	sheet->footed |= sheet->scale.foot > 0;
	sheet->svg.y += HEADING;
	put_panel_heading(sheet, panel);
	leap_svg_ticks(out, &sheet->scale, panel_area(sheet),
		       leap_quantities[panel->quantity].unit);
	put_cells(sheet, &panel->outline);
	leap_svg_line(out,
		      (struct leap_box){ sheet->left, sheet->svg.y, 0,
					 sheet->height },
		      LEAP_SVG_RULE);
	sheet->svg.y += sheet->height;
}

/*
 * Names a lane by its tag. If several lanes share the tag, the command is
 * added, or stands alone for @command.
 */
static void name_lane(const struct leap_scene *scene, size_t lane, char *name,
		      size_t size)
{
	const struct leap_caliper_line *line = scene->lanes.at[lane].line;
	bool shared = false;

	for (size_t i = 0; i < scene->lanes.count; i++)
		shared |=
			i != lane && scene->lanes.at[i].line->tag == line->tag;
	if (!shared || !line->command)
		snprintf(name, size, "%s", line->tag);
	else if (!strcmp(line->tag, LEAP_TAG_COMMAND))
		snprintf(name, size, "%s", line->command);
	else
		snprintf(name, size, "%s: %s", line->tag, line->command);
}

static bool is_cut(const char *name)
{
	return leap_svg_width_em(name) > LABEL_EMS;
}

/* Labels a bar with its caliper's description if that fits, or else its rep. */
static void label_bar(FILE *out, struct leap_box box,
		      const struct leap_caliper_line *line)
{
	double room_em = (box.width - 3) / SMALL_EM;
	struct leap_phrase rep = leap_phrase("#%u", line->rep);
	const char *text = line->description;

	if (leap_svg_width_em(text) > room_em)
		text = rep.text;
	if (leap_svg_width_em(text) <= room_em)
		leap_svg_text(out, box.x + 2, box.y + 7.4, "font-size=\"7\"",
			      text, INFINITY);
}

static double lane_height(const struct leap_lane *lane)
{
	return (double)lane->rows * LANE + (*lane->crowd ? CROWD : 0);
}

static void put_bar(const struct sheet *sheet, const struct leap_bar *bar)
{
	struct leap_box box =
		span_box(sheet, bar->begin_s, bar->end_s,
			 sheet->svg.y + (double)bar->row * LANE + 1, LANE - 2);

	leap_svg_rect(
		sheet->svg.out, box,
		bar->region->flags ?
			"fill=\"#fff\" stroke=\"#8a5f00\" "
			"stroke-width=\"0.4\" stroke-dasharray=\"1.5 1\"" :
			"fill=\"#f5d999\" stroke=\"#8a5f00\" "
			"stroke-width=\"0.4\"");
	label_bar(sheet->svg.out, box, bar->region->caliper);
}

static void put_crowd(const struct sheet *sheet, const struct leap_lane *lane)
{
	double column = (RIGHT - sheet->left) / LEAP_CROWD_COLUMNS;

	for (const char *at = lane->crowd; (at = strchr(at, '#'));) {
		size_t count = strspn(at, "#");
		const struct leap_box box = {
			sheet->left + (double)(at - lane->crowd) * column,
			sheet->svg.y + (double)lane->rows * LANE,
			(double)count * column, CROWD / 2.0
		};

		leap_svg_rect(sheet->svg.out, box, "fill=\"#8a5f00\"");
		at += count;
	}
}

static void put_lanes(struct sheet *sheet)
{
	const struct leap_scene *scene = sheet->scene;
	size_t bar = 0;
	size_t notes = 0;
	char name[MOST_NAME];
	char label[MOST_NAME + 24];

	sheet->svg.y += 4;
	for (size_t i = 0; i < scene->lanes.count; i++) {
		name_lane(scene, i, name, sizeof(name));
		if (is_cut(name))
			snprintf(label, sizeof(label), "[%zu] %s", ++notes,
				 name);
		leap_svg_text(sheet->svg.out, sheet->left - 3,
			      sheet->svg.y + 8.5, LEAP_SVG_RIGHT_ALIGNED,
			      is_cut(name) ? label : name, LABEL_EMS);
		while (bar < scene->bars.count && scene->bars.at[bar].lane == i)
			put_bar(sheet, &scene->bars.at[bar++]);
		put_crowd(sheet, &scene->lanes.at[i]);
		sheet->svg.y += lane_height(&scene->lanes.at[i]);
	}
	sheet->svg.y += 2;
}

/* Late in a long run, a short window's times take many digits. */
static double time_step_s(const struct sheet *sheet)
{
	const struct leap_scene *scene = sheet->scene;
	double span_s = scene->end_s - scene->begin_s;
	double step_s = span_s;

	for (int parts = 9; parts > 2; parts--) {
		double label_em;

		step_s = leap_round_step(span_s / parts);
		label_em = leap_svg_width_em(
			leap_tick_label(scene->end_s, step_s).text);
		if (EM * (label_em + 1) <=
		    (RIGHT - sheet->left) * step_s / span_s)
			break;
	}
	return step_s;
}

static void put_time_axis(struct sheet *sheet)
{
	const struct leap_scene *scene = sheet->scene;
	double step_s = time_step_s(sheet);
	double first = ceil(scene->begin_s / step_s);
	FILE *out = sheet->svg.out;

	leap_svg_line(out,
		      (struct leap_box){ sheet->left, sheet->svg.y,
					 RIGHT - sheet->left, 0 },
		      LEAP_SVG_RULE);
	for (int i = 0; i <= 9 && (first + i) * step_s <= scene->end_s; i++) {
		double time_s = (first + i) * step_s;
		struct leap_numeral label = leap_tick_label(time_s, step_s);
		double x = x_of(sheet, time_s);
		double half = EM * leap_svg_width_em(label.text) / 2;

		leap_svg_line(out, (struct leap_box){ x, sheet->svg.y, 0, 3 },
			      LEAP_SVG_RULE);
		if (x + half <= WIDTH)
			leap_svg_text(out, x, sheet->svg.y + 11, CENTRED,
				      label.text, INFINITY);
	}
	leap_svg_text(out, (sheet->left + RIGHT) / 2, sheet->svg.y + 22,
		      CENTRED, "Time (s)", INFINITY);
	sheet->svg.y += AXIS;
}

/* A figure is read without its run, so it carries its own key and warnings. */
static void put_key(struct sheet *sheet)
{
	const struct leap_scene *scene = sheet->scene;
	char line[128] = "Line: every sample.";
	bool of_means = scene->report->axis->header->trim.rate_hz > 0;
	bool holed = false;
	bool clipped = false;
	double bin_s = 0;

	for (size_t i = 0; i < scene->panel_count; i++) {
		const struct leap_outline *outline = &scene->panels[i].outline;

		bin_s = fmax(bin_s, outline->bin_s);
		for (size_t n = 0; n < outline->cells.count; n++) {
			holed |= outline->cells.at[n].holed;
			clipped |= outline->cells.at[n].clipped;
		}
	}
	if (bin_s > 0)
		snprintf(line, sizeof(line),
			 "Line: mean over %s. Band: least to greatest%s.",
			 leap_svg_rounded(bin_s, NAN, "s").text,
			 of_means ? " of the run's means" : "");
	else if (of_means)
		strcpy(line, "Line: the run's means.");
	leap_svg_note(&sheet->svg, "%s%s%s", line,
		      holed ? " Grey: no samples. Mark below: some missing." :
			      "",
		      clipped ? " Mark above: clipped." : "");
	if (scene->logarithmic)
		leap_svg_note(
			&sheet->svg, "The scale is logarithmic.%s",
			sheet->footed ?
				" The tinted strip is linear, and samples at "
				"or below zero lie on its foot." :
				"");
}

static void put_lane_key(struct sheet *sheet)
{
	const struct leap_scene *scene = sheet->scene;
	unsigned int flags = 0;
	bool crowded = false;
	size_t notes = 0;
	char name[MOST_NAME];

	for (size_t i = 0; i < scene->lanes.count; i++) {
		crowded |= *scene->lanes.at[i].crowd != '\0';
		/* Commands often differ only past the cut. */
		name_lane(scene, i, name, sizeof(name));
		if (is_cut(name))
			leap_svg_note(&sheet->svg, "[%zu] %s", ++notes, name);
	}
	for (size_t i = 0; i < scene->bars.count; i++)
		flags |= scene->bars.at[i].region->flags;
	if (flags)
		leap_svg_note(&sheet->svg, "Dashed: flagged %s.",
			      leap_flag_names(flags, ',').text);
	if (scene->bars_left_out)
		leap_svg_note(&sheet->svg, "Calipers without a bar: %zu%s.",
			      scene->bars_left_out,
			      crowded ? ", at the thin lines" : "");
	if (scene->lanes_left_out)
		leap_svg_note(&sheet->svg, "Tags without a lane: %zu.",
			      scene->lanes_left_out);
}

static void put_caveats(struct sheet *sheet, const cJSON *warnings)
{
	const struct leap_scene *scene = sheet->scene;
	struct leap_svg_subject subject = { .report = scene->report };

	for (size_t i = 0; i < scene->panel_count; i++)
		subject.rails[scene->panels[i].rail] = true;
	leap_svg_caveats(&sheet->svg, &subject, warnings);
}

static void put_source(struct sheet *sheet)
{
	const struct leap_report *report = sheet->scene->report;
	bool of_power = false;
	bool assumed = false;
	bool rebuilt = false;

	for (size_t i = 0; i < sheet->scene->panel_count; i++) {
		const struct leap_panel *panel = &sheet->scene->panels[i];

		of_power |= panel->quantity == LEAP_RAIL_POWER;
		rebuilt |= panel->curve->rebuilt.count > 0;
	}
	for (size_t i = 0; of_power && i < report->board->rail_count; i++)
		assumed |= leap_rail_assumes_supply(&report->board->rails[i]);
	if (rebuilt)
		leap_svg_note(&sheet->svg,
			      "%s is rebuilt from the readings of a sensor "
			      "that steps, averages or lags.",
			      of_power ? "Power" : "Current");
	if (assumed)
		leap_svg_note(&sheet->svg, "A supply voltage is assumed.");
	leap_svg_source(&sheet->svg, report);
}

static void put_scene(struct sheet *sheet, const struct leap_scene *scene,
		      const cJSON *warnings)
{
	sheet->scene = scene;
	sheet->footed = false;
	sheet->height = fmax(scene->logarithmic ? 80 : 44,
			     130 / (double)scene->panel_count);
	for (size_t i = 0; i < scene->panel_count; i++)
		put_panel(sheet, &scene->panels[i]);
	put_lanes(sheet);
	put_time_axis(sheet);
	put_key(sheet);
	put_lane_key(sheet);
	put_caveats(sheet, warnings);
	put_source(sheet);
}

static double left_margin(const struct leap_scene *scenes, size_t count)
{
	double widest_em = 0;
	char name[MOST_NAME];

	for (const struct leap_scene *at = scenes; at < scenes + count; at++)
		for (size_t i = 0; i < at->lanes.count; i++) {
			name_lane(at, i, name, sizeof(name));
			widest_em = fmax(widest_em, leap_svg_width_em(name));
		}
	return fmax(LEAST_LEFT,
		    LEAP_SVG_MARGIN + 3 + EM * fmin(widest_em, LABEL_EMS));
}

int leap_svg_write(const struct leap_scene *scenes, size_t count,
		   const cJSON *warnings, FILE *out)
{
	struct sheet sheet = { .left = left_margin(scenes, count) };
	const char *what = leap_quantities[scenes->panels->quantity].title;
	bool simulated = false;

	if (leap_svg_begin(&sheet.svg, WIDTH))
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		put_scene(&sheet, &scenes[i],
			  cJSON_GetArrayItem(warnings, (int)i));
		simulated |= scenes[i].report->simulated;
	}
	return leap_svg_finish(&sheet.svg,
			       leap_phrase("%s over time", what).text,
			       simulated, out);
}
