#include "report/plot/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "report/energy/means.h"
#include "report/plot/claims.h"
#include "report/tags/groups.h"

#define MARGIN 0.05 /* of a caliper's length, on each side */
#define TOUCHING_S 1e-9 /* an overlap so short is rounding */

static int find_range(struct leap_scene *scene,
		      const struct leap_selection *selection,
		      struct leap_diag *diag)
{
	const struct leap_axis *axis = scene->report->axis;

	scene->window.begin_s = fmax(
		axis->begin_s, leap_axis_from_capture(axis, selection->from_s));
	scene->window.end_s = fmin(
		axis->end_s, leap_axis_from_capture(axis, selection->to_s));
	if (scene->window.begin_s < scene->window.end_s)
		return 0;
	return leap_fail(
		diag, -ERANGE,
		"%s: has nothing to draw there, as its samples span %s to %s "
		"s; %s",
		scene->report->run_name,
		leap_decimals(leap_axis_to_capture(axis, axis->begin_s), 3)
			.text,
		leap_decimals(leap_axis_to_capture(axis, axis->end_s), 3).text,
		axis->begin_s < axis->end_s ?
			"give --from and --to within that" :
			"capture for longer");
}

static int refuse_tag(const struct leap_report *report,
		      const struct leap_selection *selection,
		      struct leap_diag *diag)
{
	uint32_t reps = 0;

	if (leap_report_find_tag(report, selection->tag, diag))
		return -ENOENT;
	for (size_t i = 0; i < report->region_count; i++)
		reps += !strcmp(report->regions[i].caliper->tag,
				selection->tag);
	if (selection->rep > reps)
		return leap_fail(diag, -ENOENT,
				 "%s: \"%s\" has no rep %u; give --rep 1 to %u",
				 report->run_name, selection->tag,
				 selection->rep, reps);
	return leap_fail(
		diag, -ENOENT,
		"%s: no such caliper of \"%s\" lies within the samples "
		"and the range; see start_s in `leap report`",
		report->run_name, selection->tag);
}

/* Narrows the window to the tag's calipers, which become the focus. */
static int find_tag(struct leap_scene *scene,
		    const struct leap_selection *selection,
		    struct leap_diag *diag)
{
	const struct leap_report *report = scene->report;
	double least_margin_s =
		3 * leap_report_sensed_curve(report, 0)->period_s;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region = &report->regions[i];
		double margin_s =
			fmax(least_margin_s, MARGIN * region->duration_s);
		const struct leap_stretch part = {
			fmax(region->begin_axis_s - margin_s,
			     scene->window.begin_s),
			fmin(region->end_axis_s + margin_s, scene->window.end_s)
		};

		if (strcmp(region->caliper->tag, selection->tag) != 0 ||
		    (selection->rep && region->caliper->rep != selection->rep))
			continue;
		if (region->end_axis_s >= scene->window.begin_s &&
		    region->begin_axis_s <= scene->window.end_s &&
		    LEAP_PUSH(scene->focus, part))
			return leap_fail_memory(diag);
	}
	if (!scene->focus.count)
		return refuse_tag(report, selection, diag);
	scene->window =
		leap_stretches_join(scene->focus.at, &scene->focus.count);
	return 0;
}

static enum leap_rail_quantity quantity_of(const struct leap_scene *scene,
					   size_t rail)
{
	return scene->quantity < LEAP_RAIL_QUANTITIES ?
		       scene->quantity :
		       leap_usual_quantity(scene->report->board, rail);
}

/* Adds the rail's panel, unless it is there or the rail lacks the quantity. */
static void add_panel(struct leap_scene *scene, size_t rail)
{
	const struct leap_panel panel = { .rail = rail,
					  .quantity =
						  quantity_of(scene, rail) };

	for (size_t i = 0; i < scene->panel_count; i++)
		if (scene->panels[i].rail == rail)
			return;
	if (leap_rail_has(scene->report->board, rail, panel.quantity))
		scene->panels[scene->panel_count++] = panel;
}

/* Adds the series of `rail` that have no panel yet. */
static void add_others(struct leap_scene *scene, size_t rail)
{
	for (enum leap_rail_quantity q = 0; q < LEAP_RAIL_QUANTITIES; q++)
		if (q != quantity_of(scene, rail) &&
		    leap_rail_has(scene->report->board, rail, q))
			scene->panels[scene->panel_count +
				      scene->other_count++] =
				(struct leap_panel){ .rail = rail,
						     .quantity = q };
}

static void choose_others(struct leap_scene *scene,
			  const struct leap_selection *selection)
{
	const struct leap_report *report = scene->report;
	size_t total = report->board->rail_count;

	if (selection->rails.count) {
		for (size_t i = 0; i < scene->panel_count; i++)
			add_others(scene, scene->panels[i].rail);
		return;
	}
	if (leap_report_curve(report, total)->piece_count)
		add_others(scene, total);
	for (size_t rail = 0; rail < total; rail++)
		add_others(scene, rail);
}

static int choose_rails(struct leap_scene *scene,
			const struct leap_selection *selection,
			struct leap_diag *diag)
{
	const struct leap_report *report = scene->report;
	size_t rail;

	for (size_t i = 0; i < selection->rails.count; i++) {
		if (leap_report_find_rail(report, selection->rails.at[i], &rail,
					  diag))
			return -ENOENT;
		if (!leap_rail_has(report->board, rail,
				   quantity_of(scene, rail)))
			return leap_refuse_quantity(
				report, rail, quantity_of(scene, rail), diag);
		if (rail == report->board->rail_count &&
		    !leap_report_curve(report, rail)->piece_count)
			return leap_fail(diag, -ENODATA,
					 "%s: the total has no samples of its "
					 "own, as where its rails come from "
					 "several devices; name those rails",
					 report->run_name);
		add_panel(scene, rail);
	}
	if (scene->panel_count) {
		scene->usual_rail = scene->panels[0].rail;
		return 0;
	}
	rail = report->board->rail_count;
	if (leap_report_curve(report, rail)->piece_count)
		add_panel(scene, rail);
	for (rail = 0; rail < report->board->rail_count; rail++)
		add_panel(scene, rail);
	if (!scene->panel_count)
		return leap_refuse_quantity(report, 0, scene->quantity, diag);
	if (leap_report_find_rail(report, NULL, &rail, diag))
		return -ENOENT;
	scene->usual_rail =
		leap_rail_has(report->board, rail, quantity_of(scene, rail)) ?
			rail :
			scene->panels[0].rail;
	return 0;
}

/* A trimmed run's means show neither clipping nor a brief gap by themselves. */
static void mark_means(const struct leap_report *report,
		       struct leap_panel *panel)
{
	struct leap_cell *cells = panel->outline.cells.at;

	for (size_t i = 0; i + 1 < panel->outline.cells.count; i++) {
		const struct leap_stretch span = {
			leap_axis_from_capture(report->axis, cells[i].time_s),
			leap_axis_from_capture(report->axis,
					       cells[i + 1].time_s),
		};
		unsigned int flags =
			leap_means_flags(report, panel->rail, span);

		cells[i].clipped |= (flags & LEAP_FLAG_CLIPPED) != 0;
		cells[i].holed |= (flags & LEAP_FLAG_GAP) != 0;
	}
}

static int draw_panel(struct leap_scene *scene, struct leap_panel *panel,
		      const struct leap_room *room)
{
	const struct leap_curve *curve = panel->curve;
	bool asked = panel < scene->panels + scene->panel_count;
	/* It has the room of one among this many panels. */
	double panels = asked ? (double)scene->panel_count :
				(double)scene->other_count / room->others;
	double most =
		fmax((double)room->samples, (double)room->selected_samples);
	double selected = 0;
	struct leap_outline_request request = {
		.window = scene->window,
		.bins = (size_t)fmin((double)room->bins / panels + 1,
				     (double)room->bins_per_rail),
	};

	for (size_t i = 0; i < scene->focus.count && selected <= most; i++)
		selected += leap_outline_count(curve, scene->focus.at[i], most);
	if (leap_outline_count(curve, scene->window, most) * panels <=
	    (double)room->samples) {
		request.whole = &scene->window;
		request.whole_count = 1;
	} else if (selected * panels <= (double)room->selected_samples) {
		request.whole = scene->focus.at;
		request.whole_count = scene->focus.count;
	} else if (room->selected_samples && asked) {
		scene->selected_too_much = true;
	}
	if (leap_outline_make(curve, &request, &panel->outline))
		return -ENOMEM;
	if (curve->axis->header->trim.rate_hz > 0)
		mark_means(scene->report, panel);
	return 0;
}

struct claims {
	LEAP_ARRAY(struct leap_claim) list;
};

/* Of two bars that start together, the longer comes first and so lies above. */
static int by_lane_and_start(const void *a, const void *b)
{
	const struct leap_bar *first = a;
	const struct leap_bar *second = b;

	if (first->lane != second->lane)
		return first->lane < second->lane ? -1 : 1;
	if (first->begin_s != second->begin_s)
		return first->begin_s < second->begin_s ? -1 : 1;
	if (first->end_s != second->end_s)
		return first->end_s > second->end_s ? -1 : 1;
	return LEAP_ORDER(first->region, second->region);
}

/*
 * Returns how long a region lies in the window, or -1 if it is outside the
 * window or is @capture.
 */
static double seen_s(const struct leap_scene *scene,
		     const struct leap_region *region)
{
	if (isnan(region->end_axis_s) ||
	    region == &scene->report->regions[scene->report->region_count - 1])
		return -1;
	if (region->end_axis_s < scene->window.begin_s ||
	    region->begin_axis_s > scene->window.end_s)
		return -1;
	return fmin(region->end_axis_s, scene->window.end_s) -
	       fmax(region->begin_axis_s, scene->window.begin_s);
}

static int claim_lanes(struct leap_scene *scene,
		       const struct leap_groups *groups, struct claims *lanes)
{
	for (size_t i = 0; i < groups->list.count; i++) {
		const struct leap_group *group = &groups->list.at[i];
		struct leap_claim claim = { .index = i };
		size_t seen = 0;

		for (size_t n = 0; n < group->count; n++) {
			double more_s = seen_s(scene, group->members[n]);

			seen += more_s >= 0;
			claim.weight += fmax(more_s, 0);
		}
		if (!seen)
			continue;
		scene->bars_left_out += seen;
		claim.favoured = leap_scene_is_of(
			scene, group->members[0]->caliper->tag);
		if (LEAP_PUSH(lanes->list, claim))
			return -ENOMEM;
	}
	return 0;
}

static int claim_bars(struct leap_scene *scene, const struct leap_group *group,
		      bool favoured, struct claims *bars)
{
	struct leap_lane lane = { .line = group->members[0]->caliper,
				  .rows = 1 };

	for (size_t n = 0; n < group->count; n++) {
		const struct leap_claim claim = {
			(size_t)(group->members[n] - scene->report->regions),
			scene->lanes.count, favoured,
			seen_s(scene, group->members[n])
		};

		lane.calipers += claim.weight >= 0;
		if (claim.weight >= 0 && LEAP_PUSH(bars->list, claim))
			return -ENOMEM;
	}
	return LEAP_PUSH(scene->lanes, lane);
}

static struct leap_bar bar_of(const struct leap_scene *scene,
			      const struct leap_claim *claim)
{
	const struct leap_region *region =
		&scene->report->regions[claim->index];

	return (struct leap_bar){
		.region = region,
		.lane = claim->lane,
		.begin_s = region->start_s,
		.end_s = leap_axis_to_capture(scene->report->axis,
					      region->end_axis_s),
	};
}

static size_t column_of(const struct leap_scene *scene, double time_s)
{
	return (size_t)fmin(leap_scene_share(scene, time_s) *
				    LEAP_CROWD_COLUMNS,
			    LEAP_CROWD_COLUMNS - 1);
}

/* Without this, a lane would look idle where its calipers are left out. */
static void join_crowd(struct leap_scene *scene, struct leap_bar bar)
{
	char *crowd = scene->lanes.at[bar.lane].crowd;
	size_t last = column_of(scene, bar.end_s);

	if (!*crowd)
		memset(crowd, '.', LEAP_CROWD_COLUMNS);
	for (size_t i = column_of(scene, bar.begin_s); i <= last; i++)
		crowd[i] = '#';
}

/* Gives each bar the first row of its lane that is free, so none is hidden. */
static void stack_bars(struct leap_scene *scene, size_t most_rows)
{
	double free_from_s[LEAP_MOST_LANE_ROWS];
	size_t lane = SIZE_MAX;
	size_t rows = 0;
	size_t kept = 0;

	for (size_t i = 0; i < scene->bars.count; i++) {
		struct leap_bar bar = scene->bars.at[i];

		if (bar.lane != lane)
			rows = 0;
		lane = bar.lane;
		while (bar.row < rows &&
		       free_from_s[bar.row] > bar.region->begin_axis_s)
			bar.row++;
		if (bar.row == most_rows) {
			join_crowd(scene, bar);
			continue;
		}
		rows += bar.row == rows;
		free_from_s[bar.row] = bar.region->end_axis_s - TOUCHING_S;
		scene->lanes.at[lane].rows = rows;
		scene->bars.at[kept++] = bar;
	}
	scene->bars.count = kept;
	scene->bars_left_out -= kept;
}

static int lay_bars(struct leap_scene *scene, const struct claims *bars,
		    const struct leap_room *room)
{
	size_t kept =
		leap_claims_settle(bars->list.at, bars->list.count, room->bars);

	for (size_t i = 0; i < bars->list.count; i++) {
		struct leap_bar bar = bar_of(scene, &bars->list.at[i]);

		if (i >= kept)
			join_crowd(scene, bar);
		else if (LEAP_PUSH(scene->bars, bar))
			return -ENOMEM;
	}
	if (scene->bars.count)
		qsort(scene->bars.at, scene->bars.count,
		      sizeof(*scene->bars.at), by_lane_and_start);
	stack_bars(scene, room->lane_rows);
	return 0;
}

/* Puts the calipers in a lane for each tag and command. */
static int lay_lanes(struct leap_scene *scene, const struct leap_room *room)
{
	struct leap_groups groups = { 0 };
	struct claims lanes = { 0 };
	struct claims bars = { 0 };
	int ret = leap_groups_make(scene->report, true, &groups);
	size_t kept;

	if (!ret)
		ret = claim_lanes(scene, &groups, &lanes);
	kept = leap_claims_settle(lanes.list.at, lanes.list.count, room->lanes);
	scene->lanes_left_out = lanes.list.count - kept;
	for (size_t i = 0; i < lanes.list.count && i < kept && !ret; i++)
		ret = claim_bars(scene, &groups.list.at[lanes.list.at[i].index],
				 lanes.list.at[i].favoured, &bars);
	if (!ret)
		ret = lay_bars(scene, &bars, room);
	free(bars.list.at);
	free(lanes.list.at);
	leap_groups_free(&groups);
	return ret;
}

static int fill(struct leap_scene *scene, const struct leap_room *room,
		struct leap_diag *diag)
{
	const struct leap_report *report = scene->report;
	const struct leap_axis *axis = report->axis;

	scene->begin_s = leap_axis_to_capture(axis, scene->window.begin_s);
	scene->end_s = leap_axis_to_capture(axis, scene->window.end_s);
	scene->whole = scene->window.begin_s == axis->begin_s &&
		       scene->window.end_s == axis->end_s;
	if (scene->whole)
		memcpy(scene->readings, leap_report_whole(report),
		       report->rail_count * sizeof(*scene->readings));
	else
		leap_report_window(report, scene->window.begin_s,
				   scene->window.end_s, scene->readings);
	for (size_t i = 0; i < scene->panel_count + scene->other_count; i++) {
		struct leap_panel *panel = &scene->panels[i];
		const struct leap_series series = { panel->rail,
						    panel->quantity };

		if (leap_report_series(report, series, &panel->curve, diag) ||
		    draw_panel(scene, panel, room))
			return -ENOMEM;
	}
	return lay_lanes(scene, room);
}

int leap_scene_make(const struct leap_report *report,
		    const struct leap_selection *selection,
		    const struct leap_room *room, struct leap_scene *scene,
		    struct leap_diag *diag)
{
	bool ranged = isfinite(selection->from_s) || isfinite(selection->to_s);
	int ret;

	*scene = (struct leap_scene){ .report = report,
				      .tag = selection->tag,
				      .quantity = selection->quantity,
				      .logarithmic = selection->logarithmic };
	ret = choose_rails(scene, selection, diag);
	if (!ret && room->others > 0)
		choose_others(scene, selection);
	if (!ret)
		ret = find_range(scene, selection, diag);
	if (!ret && selection->tag)
		ret = find_tag(scene, selection, diag);
	else if (!ret && ranged && LEAP_PUSH(scene->focus, scene->window))
		ret = leap_fail_memory(diag);
	if (!ret && fill(scene, room, diag))
		ret = leap_fail_memory(diag);
	if (!ret && scene->selected_too_much)
		leap_warn(
			diag,
			"%s: the selection has more samples than the %zu that "
			"a page holds, so it is drawn in bins; narrow it with "
			"--rep, --from and --to, or --rail",
			report->run_name, room->selected_samples);
	return ret;
}

bool leap_scene_is_of(const struct leap_scene *scene, const char *tag)
{
	return scene->tag && !strcmp(scene->tag, tag);
}

double leap_scene_share(const struct leap_scene *scene, double time_s)
{
	double span_s = scene->end_s - scene->begin_s;

	return fmin(fmax((time_s - scene->begin_s) / span_s, 0), 1);
}

void leap_scene_free(struct leap_scene *scene)
{
	for (size_t i = 0; i < scene->panel_count + scene->other_count; i++)
		free(scene->panels[i].outline.cells.at);
	free(scene->focus.at);
	free(scene->lanes.at);
	free(scene->bars.at);
}
