/* sync.json: a cache of the clock map that people can read too. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/json.h"
#include "base/number.h"
#include "sync/pace.h"

/* Raise it with any change that moves a knot. See is_usable() for old maps. */
#define METHOD_VERSION 3
/* Maps of earlier versions have a capture's own marks in their fingerprint. */
#define FIRST_WITHOUT_OWN_MARKS 3
#define KNOTS_KEY "\"knots\""
#define LARGEST_COUNT 1e15 /* below 2^53, so a double holds it exactly */

/* The arrays that a segment's knots are stored as, in this order. */
static const struct {
	const char *key;
	size_t offset;
} knot_arrays[] = {
	{ "\"stream_s\"", offsetof(struct leap_knot, stream_s) },
	{ "\"host_s\"", offsetof(struct leap_knot, host_s) },
	{ "\"err_s\"", offsetof(struct leap_knot, err_s) },
};

static double *knot_value(const struct leap_segment_map *s, size_t knot,
			  size_t array)
{
	return (double *)(void *)((char *)&s->knots.at[knot] +
				  knot_arrays[array].offset);
}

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

static void mix_inputs(uint64_t *hash, const struct leap_sync_inputs *inputs,
		       size_t version)
{
	const struct leap_board_sync *sync = &inputs->board->sync;
	const struct leap_marks *marks = inputs->marks;

	mix_whole(hash, version);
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
	/* The capture's fingerprint covers its own marks. */
	if (marks->capture == inputs->capture &&
	    version >= FIRST_WITHOUT_OWN_MARKS)
		return;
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
			    const struct leap_clock_map *map, size_t version)
{
	uint64_t hash = 0;

	mix_inputs(&hash, inputs, version);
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

/* Returns all of the file but its knots as text, for free(), or NULL. */
static char *print_head(const struct leap_sync_inputs *inputs,
			const struct leap_clock_map *map)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(
		json, "source", leap_capture_header(inputs->capture)->source);
	cJSON *segments = cJSON_AddArrayToObject(json, "segments");
	char *text;

	ok &= leap_json_add_u64(json, "origin_ticks", map->origin_ticks);
	ok &= leap_json_add_number(json, "ticks_per_second",
				   map->ticks_per_second);
	ok &= leap_json_add_number(json, "warnings",
				   (double)map->warning_count);
	ok &= leap_json_add_number(json, "method_version", METHOD_VERSION);
	ok &= leap_json_add_u64(json, "fingerprint",
				fingerprint(inputs, map, METHOD_VERSION));
	for (size_t i = 0; i < map->segments.count && ok; i++)
		ok = add_statistics(segments, &map->segments.at[i]);
	text = ok && segments ? cJSON_Print(json) : NULL;
	cJSON_Delete(json);
	return text;
}

/*
 * The knots are written and read without cJSON, whose tree would take ten times
 * their memory: 25 MiB for a day.
 */
static void put_knots(FILE *out, const struct leap_segment_map *s)
{
	for (size_t i = 0; i < LEAP_COUNT(knot_arrays); i++) {
		fprintf(out, "%s\n\t\t\t%s:\t[", i ? "," : "{",
			knot_arrays[i].key);
		for (size_t k = 0; k < s->knots.count; k++)
			fprintf(out, "%s%s", k ? ", " : "",
				leap_digits(*knot_value(s, k, i),
					    DBL_DECIMAL_DIG)
					.text);
		fputc(']', out);
	}
	fputs("\n\t\t}", out);
}

int leap_sync_save(const char *path, const struct leap_sync_inputs *inputs,
		   const struct leap_clock_map *map, struct leap_diag *diag)
{
	char *head = print_head(inputs, map);
	struct leap_output out;
	int err = head ? leap_output_open(&out, path, diag) :
			 leap_fail_memory(diag);

	if (!err) {
		*strrchr(head, '\n') = '\0';
		fprintf(out.file, "%s,\n\t" KNOTS_KEY ":\t[", head);
		for (size_t i = 0; i < map->segments.count; i++) {
			fputs(i ? ", " : "", out.file);
			put_knots(out.file, &map->segments.at[i]);
		}
		fputs("]\n}\n", out.file);
		err = leap_output_commit(&out, diag);
	}
	free(head);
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

/* Reads one array of the segment whose knots come next in `text`. */
static int read_knots(char *text, struct leap_segment_map *s, size_t array)
{
	char *key = strstr(text, knot_arrays[array].key);
	char *at = key ? strchr(key, '[') : NULL;
	size_t k = 0;

	for (; at && (!k || *at == ','); k++) {
		if (!array && LEAP_PUSH(s->knots, (struct leap_knot){ 0 }))
			return -ENOMEM;
		if (k == s->knots.count)
			return -ESTALE;
		*knot_value(s, k, array) = strtod(at + 1, &at);
	}
	return k < 2 ? -ESTALE : 0;
}

/*
 * An earlier version's map keeps the results that were published with it. Its
 * bounds hold, unless it rests on a wrong sample rate, which the first version
 * did not look for.
 */
static bool is_usable(const struct leap_capture *capture, size_t version)
{
	struct leap_diag quiet = { 0 };
	const struct leap_sync_job job = {
		.capture = capture,
		.header = leap_capture_header(capture),
		.own_marks = leap_capture_marks(capture),
		.diag = &quiet,
	};
	struct leap_pace pace;

	for (size_t i = 0; version == 1 && i < job.header->stream_count; i++)
		if (leap_pace_find(&job, i, &pace) || pace.likely)
			return false;
	return version <= METHOD_VERSION;
}

/* `knots` is the file's text from the bracket that opens their list. */
static int read_map(const cJSON *head, char *knots,
		    const struct leap_sync_inputs *inputs,
		    struct leap_clock_map *map)
{
	size_t version = read_count(head, "method_version");
	const cJSON *segment;
	int err = 0;

	/* Syncing again repeats the warnings, which every report must show. */
	if (read_count(head, "warnings") ||
	    !is_usable(inputs->capture, version))
		return -ESTALE;
	map->origin_ticks = leap_json_u64(head, "origin_ticks", 0);
	map->ticks_per_second = leap_json_number(head, "ticks_per_second", NAN);
	cJSON_ArrayForEach (segment, leap_json_item(head, "segments")) {
		struct leap_segment_map *s;

		if (LEAP_PUSH(map->segments, read_statistics(segment)))
			return -ENOMEM;
		s = &map->segments.at[map->segments.count - 1];
		for (size_t i = 0; i < LEAP_COUNT(knot_arrays) && !err; i++)
			err = read_knots(knots, s, i);
		if (err)
			return err;
		knots = strchrnul(knots + 1, '}');
	}
	return leap_json_u64(head, "fingerprint", 0) ==
			       fingerprint(inputs, map, version) ?
		       0 :
		       -ESTALE;
}

/* Returns the JSON of all of the file but its knots, or NULL. */
static cJSON *parse_head(const char *text, const char *knots)
{
	const char *rest = knots;
	cJSON *head;
	char *others;

	for (int depth = 0; *rest && (rest == knots || depth); rest++)
		depth += (*rest == '[') - (*rest == ']');
	if (asprintf(&others, "%.*s[]%s", (int)(knots - text), text, rest) <
	    0) {
		leap_note_omission();
		return NULL;
	}
	head = leap_json_parse(others, strlen(others));
	free(others);
	return head;
}

int leap_sync_load(const char *path, const struct leap_sync_inputs *inputs,
		   struct leap_clock_map *map)
{
	char *text = leap_json_load_text(path, &(size_t){ 0 });
	char *key = text ? strstr(text, KNOTS_KEY) : NULL;
	char *knots = key ? strchr(key, '[') : NULL;
	cJSON *head = knots ? parse_head(text, knots) : NULL;
	int err = -ESTALE;

	*map = (struct leap_clock_map){ 0 };
	if (head)
		err = read_map(head, knots, inputs, map);
	cJSON_Delete(head);
	free(text);
	if (err)
		leap_map_free(map);
	return err;
}
