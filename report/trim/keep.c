/* Writes what kept.leap holds of the original: its notes, map and readings. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/big_array.h"
#include "report/energy/idle.h"
#include "report/energy/rail_notes.h"
#include "report/energy/trimmed.h"
#include "report/trim/trim.h"

#define ITEMS_PER_RECORD 4096
#define CALIPERS_PER_RECORD 64

void leap_trim_collect(void *list, const char *message)
{
	leap_json_add_text(list, NULL, message);
}

size_t leap_trim_curves(const struct leap_trim *job,
			const struct leap_curve *curves[LEAP_MOST_KEPT_SERIES])
{
	const struct leap_board *board = job->report->board;
	const struct leap_curves *all = job->report->maker->curves;
	size_t count = 0;

	for (size_t i = 0; i < board->rail_count; i++) {
		bool amps_only = leap_rail_is_current_only(&board->rails[i]);

		if (!amps_only)
			curves[count++] = &all[LEAP_RAIL_POWER].of[i];
		if (amps_only || board->rails[i].supply.present)
			curves[count++] = &all[LEAP_RAIL_CURRENT].of[i];
	}
	return count;
}

static bool add_series(cJSON *list, const struct leap_curve *curve)
{
	const struct leap_kept_series *before = curve->original;
	const struct leap_sensor *sensor = &curve->sensor;
	cJSON *json = cJSON_CreateObject();
	bool ok =
		leap_json_add_number(json, "rail", (double)curve->series.rail);

	ok &= leap_json_add(
		json, "current",
		cJSON_CreateBool(curve->series.quantity == LEAP_RAIL_CURRENT));
	ok &= leap_json_add_number(json, "least", curve->least);
	ok &= leap_json_add_number(json, "most", curve->most);
	ok &= leap_json_add_number(json, "resolution_s", sensor->resolution_s);
	ok &= leap_json_add_number(json, "shift_s",
				   fmax(fmax(sensor->early_s, sensor->late_s),
					before ? before->shift_s : 0));
	ok &= leap_json_add(
		json, "suspect",
		cJSON_CreateBool(curve->suspect || curve->below_parts));
	ok &= leap_json_add(json, "part_time",
			    cJSON_CreateBool(sensor->part_time));
	ok &= leap_json_add_text(json, "sensor",
				 before ? before->sensor :
					  leap_sensor_describe(sensor).text);
	return leap_json_add(list, NULL, json) && ok;
}

/* The steps are taken again, to learn what they warn of. */
static bool add_idle_and_notes(cJSON *about, const struct leap_report *report)
{
	struct leap_diag diag = { .on_warning = leap_trim_collect };
	cJSON *list = cJSON_AddArrayToObject(about, "idle");
	bool ok = leap_json_add_u64(about, "idle_key",
				    leap_trimmed_idle_key(report));

	diag.context = cJSON_AddArrayToObject(about, "idle_warnings");
	leap_idle_measure(report->maker->report, &diag);
	diag.context = cJSON_AddArrayToObject(about, "rail_warnings");
	leap_warn_of_rails(report, false, &diag);
	for (size_t i = 0; i < report->rail_count; i++) {
		const struct leap_idle *idle = &report->idle[i];
		cJSON *json = cJSON_CreateObject();

		ok &= leap_json_add_number(json, "mean_w", idle->mean_w);
		ok &= leap_json_add_number(json, "ci_half_w", idle->ci_half_w);
		ok &= leap_json_add_number(json, "ranges_err_w",
					   idle->ranges_err_w);
		ok &= leap_json_add(list, NULL, json);
	}
	return ok && diag.context;
}

static bool has_other_marks(const struct leap_axis *axis)
{
	return axis->marks != leap_capture_marks(axis->capture);
}

static int put_about(struct leap_trim *job)
{
	const struct leap_axis *axis = job->report->axis;
	const struct leap_curve *curves[LEAP_MOST_KEPT_SERIES];
	size_t count = leap_trim_curves(job, curves);
	cJSON *about = cJSON_CreateObject();
	bool ok = leap_json_add_u64(about, "id", job->header->trim.id);
	cJSON *series = cJSON_AddArrayToObject(about, "series");
	cJSON *off_rates = cJSON_AddArrayToObject(about, "off_rates");
	char *text;
	int ret;

	ok &= leap_json_add_u64(about, "origin_ticks", axis->map->origin_ticks);
	ok &= leap_json_add_number(about, "ticks_per_second",
				   axis->map->ticks_per_second);
	if (has_other_marks(axis))
		ok &= leap_json_add_text(
			cJSON_AddObjectToObject(about, "marks"), "boot_id",
			axis->marks->boot_id);
	ok &= leap_json_add(
		about, "board",
		leap_board_to_json(leap_sensing_board(job->report)));
	ok &= leap_json_add(about, "warnings",
			    cJSON_Duplicate(job->warnings, true));
	for (size_t i = 0; i < count; i++)
		ok &= add_series(series, curves[i]);
	for (size_t i = 0; i < axis->header->stream_count; i++)
		ok &= leap_json_add_number(off_rates, NULL,
					   axis->map->off_rate[i]);
	ok = ok && add_idle_and_notes(about, job->report);
	text = ok ? cJSON_PrintUnformatted(about) : NULL;
	ret = text ? leap_trim_put_record(job, LEAP_KEPT_ABOUT, 0, text,
					  strlen(text)) :
		     leap_fail_memory(job->diag);
	cJSON_free(text);
	cJSON_Delete(about);
	return ret;
}

static int put_items(struct leap_trim *job, enum leap_kept_record type,
		     const void *items, size_t count, size_t item_bytes)
{
	int ret = 0;

	for (size_t at = 0; at < count && !ret; at += ITEMS_PER_RECORD)
		ret = leap_trim_put_record(
			job, type, 0, (const char *)items + at * item_bytes,
			MIN(count - at, ITEMS_PER_RECORD) * item_bytes);
	return ret;
}

/* A segment keeps all its knots, since its ends give its mean rate. */
static int put_segment(struct leap_trim *job,
		       const struct leap_segment_map *map)
{
	const struct leap_kept_segment disk = {
		.method = map->method,
		.inverted = map->inverted,
		.edges_found = map->edges_found,
		.edges_matched = map->edges_matched,
		.marks_expected = map->marks_expected,
		.rail = map->rail,
		.strength = map->strength,
		.lag_s = map->lag_s,
		.drift_ppm = map->drift_ppm,
		.median_err_s = map->median_err_s,
		.worst_err_s = map->worst_err_s,
	};
	int ret = leap_trim_put_record(job, LEAP_KEPT_SEGMENT, map->stream,
				       &disk, sizeof(disk));

	return ret ? ret :
		     put_items(job, LEAP_KEPT_KNOTS, map->knots.at,
			       map->knots.count, sizeof(*map->knots.at));
}

static int put_clocks(struct leap_trim *job)
{
	const struct leap_axis *axis = job->report->axis;
	size_t first, count = leap_trim_pairs(job, axis->marks, &first);
	int ret = 0;

	for (size_t i = 0; i < axis->map->segments.count && !ret; i++) {
		const struct leap_segment_map *map = &axis->map->segments.at[i];
		const struct leap_trim_part *part = &job->parts[map->stream];

		if (map->segment >= part->first_segment &&
		    map->segment <= part->last_segment)
			ret = put_segment(job, map);
	}
	if (ret || !count || !has_other_marks(axis))
		return ret;
	return put_items(job, LEAP_KEPT_PAIRS, axis->marks->pairs.at + first,
			 count, sizeof(struct leap_pair));
}

struct entry {
	struct leap_kept_key key;
	size_t region;
};

static int by_key(const void *left, const void *right, void *unused)
{
	(void)unused;
	return leap_kept_key_order(left, right);
}

/* The @capture of a stretch is that stretch, measured on the original. */
static void read_stretch(const struct leap_trim *job,
			 struct leap_reading *readings)
{
	const struct leap_report *report = job->report;
	const struct leap_axis *axis = report->axis;
	const struct leap_place ends[2] = {
		{ .axis_s = fmax(job->kept.begin_s, axis->begin_s),
		  .on_first_stream = true },
		{ .axis_s = fmin(job->kept.end_s, axis->end_s),
		  .on_first_stream = true },
	};

	leap_measure_between(report->maker, report->maker->curves, ends,
			     readings);
	for (size_t i = 0; i < report->rail_count && isinf(job->kept.end_s);
	     i++)
		readings[i].flags |=
			leap_report_whole(report)[i].flags & LEAP_FLAG_UNCLOSED;
}

/* Returns the end of what it has put at `to`. */
static char *pack(const struct leap_trim *job, const struct entry *entry,
		  char *to)
{
	const struct leap_report *report = job->report;
	struct leap_reading stretch[LEAP_MAX_SERIES];
	const struct leap_reading *readings = stretch;

	if (job->cuts && entry->region == report->region_count - 1)
		read_stretch(job, stretch);
	else
		readings = leap_region_readings(
			report, LEAP_BIG_AT(report->regions, entry->region));
	to = mempcpy(to, &entry->key, sizeof(entry->key));
	for (size_t i = 0; i < report->rail_count; i++) {
		struct leap_kept_reading kept =
			leap_trimmed_reading(&readings[i]);

		to = mempcpy(to, &kept, sizeof(kept));
	}
	return to;
}

/* A caliper that has no end, or no place, has nothing to keep. */
static size_t list_entries(const struct leap_trim *job, struct entry *entries)
{
	const struct leap_report *report = job->report;
	size_t count = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			LEAP_BIG_AT(report->regions, i);
		const struct leap_caliper_line *line =
			LEAP_BIG_AT(region->caliper, 0);

		if (!isnan(region->end_axis_s) &&
		    (i == report->region_count - 1 ||
		     leap_trim_keeps(job, region)))
			*LEAP_BIG_AT(entries, count++) =
				(struct entry){ leap_kept_key_of(line), i };
	}
	return count;
}

static int put_readings(struct leap_trim *job)
{
	const struct leap_report *report = job->report;
	struct entry *entries =
		leap_big_new(report->region_count, sizeof(*entries));
	size_t count = entries ? list_entries(job, entries) : 0;
	char *head = calloc(CALIPERS_PER_RECORD,
			    sizeof(struct leap_kept_key) +
				    report->rail_count *
					    sizeof(struct leap_kept_reading));
	int ret = 0;

	if (!entries || !head ||
	    leap_big_sort(entries, count, sizeof(*entries), by_key, NULL))
		ret = leap_fail_memory(job->diag);
	for (size_t at = 0; at < count && !ret;) {
		size_t end = MIN(at + CALIPERS_PER_RECORD, count);
		char *to = head;

		for (; at < end; at++)
			to = pack(job, LEAP_BIG_AT(entries, at), to);
		ret = leap_trim_put_record(job, LEAP_KEPT_CALIPERS, 0, head,
					   (size_t)(to - head));
		if (!ret)
			ret = leap_trim_go_on(job);
	}
	free(head);
	leap_big_free(entries);
	return ret;
}

int leap_trim_put_kept(struct leap_trim *job)
{
	int ret = put_about(job);

	if (!ret)
		ret = put_clocks(job);
	return ret ? ret : put_readings(job);
}
