/* sync.json: a cache of the clock map that people can read too. */
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/json.h"
#include "sync/sync.h"

/* Raise it with any change that moves a knot, so that old maps are remade. */
#define METHOD_VERSION 2
#define LARGEST_COUNT 1e15 /* below 2^53, so a double holds it exactly */

static void mix(uint64_t *hash, const void *data, size_t bytes)
{
	*hash = XXH3_64bits_withSeed(data, bytes, *hash);
}

static void mix_whole(uint64_t *hash, uint64_t value)
{
	mix(hash, &value, sizeof(value));
}

static void mix_real(uint64_t *hash, double value)
{
	mix(hash, &value, sizeof(value));
}

static void mix_inputs(uint64_t *hash, const struct leap_sync_inputs *inputs)
{
	const struct leap_board_sync *sync = &inputs->board->sync;
	const struct leap_marks *marks = inputs->marks;

	mix_whole(hash, METHOD_VERSION);
	mix_whole(hash, leap_capture_fingerprint(inputs->capture));
	mix_whole(hash, sync->input.present);
	if (sync->input.present) {
		mix_whole(hash, sync->stream);
		mix_whole(hash, sync->input.channel);
		if (sync->in_port)
			mix_whole(hash, (uint64_t)sync->bit);
		mix_real(hash, sync->delay_s);
		mix(hash, sync->line, strlen(sync->line));
	}
	mix_real(hash, marks->ticks_per_second);
	mix(hash, marks->boot_id, strlen(marks->boot_id));
	if (marks->by_load || marks->rail[0])
		mix(hash, marks->rail, strlen(marks->rail) + 1);
	mix_whole(hash, leap_marks_count(marks));
	for (size_t i = 0; i < leap_marks_count(marks); i++) {
		const struct leap_mark mark = leap_marks_at(marks, i);
		uint64_t words[] = { mark.before_ticks, mark.after_ticks,
				     mark.level };

		mix(hash, words, sizeof(words));
	}
	for (size_t i = 0; i < marks->pairs.count; i++) {
		mix_whole(hash, marks->pairs.at[i].ticks);
		mix_whole(hash, (uint64_t)marks->pairs.at[i].monotonic_ns);
	}
}

/* In another board, the same index may be another rail or channel. */
static void mix_load(uint64_t *hash, const struct leap_board *board,
		     const struct leap_segment_map *s)
{
	mix_whole(hash, s->rail);
	mix_real(hash, s->strength);
	mix_real(hash, s->lag_s);
	if (s->rail < board->rail_count) {
		const struct leap_rail *rail = &board->rails[s->rail];

		mix(hash, rail->name, strlen(rail->name));
		mix_whole(hash, rail->input.channel);
	}
}

static uint64_t fingerprint(const struct leap_sync_inputs *inputs,
			    const struct leap_clock_map *map)
{
	uint64_t hash = 0;

	mix_inputs(&hash, inputs);
	mix_whole(&hash, map->origin_ticks);
	mix_real(&hash, map->ticks_per_second);
	for (size_t i = 0; i < map->segments.count; i++) {
		const struct leap_segment_map *s = &map->segments.at[i];
		uint64_t wholes[] = { s->stream,	s->segment,
				      s->method,	s->edges_found,
				      s->edges_matched, s->marks_expected,
				      s->inverted };
		double reals[] = { s->drift_ppm, s->median_err_s,
				   s->worst_err_s };

		mix(&hash, wholes, sizeof(wholes));
		mix(&hash, reals, sizeof(reals));
		if (s->method == LEAP_SYNC_LOAD)
			mix_load(&hash, inputs->board, s);
		mix(&hash, s->knots.at, s->knots.count * sizeof(*s->knots.at));
	}
	return hash;
}

static bool add_statistics(cJSON *list, const struct leap_segment_map *s)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_number(json, "stream", (double)s->stream);

	ok &= leap_json_add_number(json, "segment", (double)s->segment);
	ok &= leap_json_add_text(json, "method",
				 leap_sync_method_names[s->method]);
	ok &= leap_json_add_number(json, "edges_found", (double)s->edges_found);
	ok &= leap_json_add_number(json, "edges_matched",
				   (double)s->edges_matched);
	ok &= leap_json_add_number(json, "marks_expected",
				   (double)s->marks_expected);
	ok &= leap_json_add(json, "inverted", cJSON_CreateBool(s->inverted));
	if (s->method == LEAP_SYNC_LOAD) {
		ok &= leap_json_add_number(json, "rail", (double)s->rail);
		ok &= leap_json_add_number(json, "strength", s->strength);
		ok &= leap_json_add_number(json, "lag_s", s->lag_s);
	}
	ok &= leap_json_add_number(json, "drift_ppm", s->drift_ppm);
	ok &= leap_json_add_number(json, "median_err_s", s->median_err_s);
	ok &= leap_json_add_number(json, "worst_err_s", s->worst_err_s);
	return leap_json_add(list, NULL, json) && ok;
}

static bool add_knots(cJSON *list, const struct leap_segment_map *s)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *stream = cJSON_AddArrayToObject(json, "stream_s");
	cJSON *host = cJSON_AddArrayToObject(json, "host_s");
	cJSON *err = cJSON_AddArrayToObject(json, "err_s");
	bool ok = true;

	for (size_t k = 0; k < s->knots.count && ok; k++)
		ok = leap_json_add_number(stream, NULL,
					  s->knots.at[k].stream_s) &&
		     leap_json_add_number(host, NULL, s->knots.at[k].host_s) &&
		     leap_json_add_number(err, NULL, s->knots.at[k].err_s);
	return leap_json_add(list, NULL, json) && ok;
}

int leap_sync_save(const char *path, const struct leap_sync_inputs *inputs,
		   const struct leap_clock_map *map, struct leap_diag *diag)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(
		json, "source", leap_capture_header(inputs->capture)->source);
	cJSON *segments = cJSON_AddArrayToObject(json, "segments");
	cJSON *knots;
	int err;

	ok &= leap_json_add_u64(json, "origin_ticks", map->origin_ticks);
	ok &= leap_json_add_number(json, "ticks_per_second",
				   map->ticks_per_second);
	ok &= leap_json_add_number(json, "warnings",
				   (double)map->warning_count);
	ok &= leap_json_add_number(json, "method_version", METHOD_VERSION);
	ok &= leap_json_add_u64(json, "fingerprint", fingerprint(inputs, map));
	knots = cJSON_AddArrayToObject(json, "knots");
	for (size_t i = 0; i < map->segments.count && ok; i++)
		ok = add_statistics(segments, &map->segments.at[i]) &&
		     add_knots(knots, &map->segments.at[i]);
	err = ok && segments && knots ? leap_json_save(path, json, diag) :
					leap_fail_memory(diag);
	cJSON_Delete(json);
	return err;
}

/*
 * The readers need only be safe on bad input. The fingerprint catches any value
 * that is wrong.
 */
static size_t read_count(const cJSON *json, const char *key)
{
	double value = leap_json_number(json, key, 0);

	return value >= 0 && value < LARGEST_COUNT ? (size_t)(uint64_t)value :
						     0;
}

static struct leap_segment_map read_statistics(const cJSON *json)
{
	int method = leap_json_choice(json, "method", leap_sync_method_names,
				      LEAP_COUNT(leap_sync_method_names));

	return (struct leap_segment_map){
		.stream = read_count(json, "stream"),
		.segment = read_count(json, "segment"),
		.method = method < 0 ? LEAP_SYNC_ARRIVAL : method,
		.edges_found = read_count(json, "edges_found"),
		.edges_matched = read_count(json, "edges_matched"),
		.marks_expected = read_count(json, "marks_expected"),
		.inverted = cJSON_IsTrue(cJSON_GetObjectItem(json, "inverted")),
		.rail = read_count(json, "rail"),
		.strength = leap_json_number(json, "strength", 0),
		.lag_s = leap_json_number(json, "lag_s", 0),
		.drift_ppm = leap_json_number(json, "drift_ppm", NAN),
		.median_err_s = leap_json_number(json, "median_err_s", NAN),
		.worst_err_s = leap_json_number(json, "worst_err_s", NAN),
	};
}

static const cJSON *first_in(const cJSON *json, const char *key)
{
	return cJSON_GetArrayItem(cJSON_GetObjectItem(json, key), 0);
}

static int read_knots(const cJSON *json, struct leap_segment_map *s)
{
	const cJSON *stream = first_in(json, "stream_s");
	const cJSON *host = first_in(json, "host_s");
	const cJSON *err = first_in(json, "err_s");

	for (; stream && host && err;
	     stream = stream->next, host = host->next, err = err->next) {
		struct leap_knot knot = { cJSON_GetNumberValue(stream),
					  cJSON_GetNumberValue(host),
					  cJSON_GetNumberValue(err) };

		if (LEAP_PUSH(s->knots, knot))
			return -ENOMEM;
	}
	return s->knots.count < 2 ? -ESTALE : 0;
}

int leap_sync_load(const char *path, const struct leap_sync_inputs *inputs,
		   struct leap_clock_map *map)
{
	cJSON *json = leap_json_load(path);
	const cJSON *segment = first_in(json, "segments");
	const cJSON *knots = first_in(json, "knots");
	/* Syncing again repeats the warnings, which every report must show. */
	int err = json && !read_count(json, "warnings") ? 0 : -ESTALE;

	*map = (struct leap_clock_map){
		.origin_ticks = leap_json_u64(json, "origin_ticks", 0),
		.ticks_per_second =
			leap_json_number(json, "ticks_per_second", NAN),
	};
	for (; segment && knots && !err;
	     segment = segment->next, knots = knots->next) {
		err = LEAP_PUSH(map->segments, read_statistics(segment));
		if (!err)
			err = read_knots(
				knots,
				&map->segments.at[map->segments.count - 1]);
	}
	if (!err &&
	    leap_json_u64(json, "fingerprint", 0) != fingerprint(inputs, map))
		err = -ESTALE;
	cJSON_Delete(json);
	if (err)
		leap_map_free(map);
	return err;
}
