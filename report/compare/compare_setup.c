#include "report/compare/compare_setup.h"

#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/print.h"
#include "report/compare/compare_error.h"
#include "report/energy/axis.h"
#include "report/energy/trimmed.h"

#define DEEPEST 8

/* A key that contains one of these, in any case, varies by the minute. */
static const char *const restless[] = {
	"temperature", "counter_hz", "cpu mhz",	     "scaling mhz",
	"current mhz", "bogomips",   "loadavg",	     "load_average",
	"uptime",      "memfree",    "memavailable",
};

/* An object or array that both sides have, and the next of its items. */
struct level {
	const cJSON *sides[2];
	int side; /* A's items come first, then those that only B has */
	int index;
	struct leap_phrase path;
};

static bool is_restless(const char *key)
{
	for (size_t i = 0; key && i < LEAP_COUNT(restless); i++)
		if (strcasestr(key, restless[i]))
			return true;
	return false;
}

/*
 * Returns an item's key. An item of an array goes by its "name", if it has one.
 */
static const char *key_of(const cJSON *item)
{
	return item->string ? item->string : leap_json_text(item, "name", NULL);
}

static const cJSON *match(const cJSON *parent, const char *key, int index)
{
	const cJSON *item =
		key ? parent->child : cJSON_GetArrayItem(parent, index);

	while (key && item && !(key_of(item) && !strcmp(key_of(item), key)))
		item = item->next;
	return item;
}

static bool is_unknown(const cJSON *item)
{
	return !item || cJSON_IsNull(item);
}

static struct leap_phrase show(const cJSON *item)
{
	if (is_unknown(item))
		return leap_phrase(item ? "unknown" : "absent");
	if (cJSON_IsBool(item))
		return leap_phrase(cJSON_IsTrue(item) ? "true" : "false");
	if (cJSON_IsRaw(item)) /* as leap_json_add_number() makes */
		return leap_phrase("%s", item->valuestring);
	if (cJSON_IsNumber(item))
		return leap_phrase("%s",
				   leap_digits(item->valuedouble, 15).text);
	if (cJSON_IsString(item))
		return leap_phrase("\"%.200s%s\"", item->valuestring,
				   strlen(item->valuestring) > 200 ? "..." :
								     "");
	return leap_phrase("present");
}

/* Makes `next` the level's next two items, either of which may be NULL. */
static bool advance(struct level *level, struct level *next)
{
	while (level->side < 2) {
		int index = level->index++;
		const cJSON *item =
			cJSON_GetArrayItem(level->sides[level->side], index);
		const char *key;
		const cJSON *other;

		if (!item) {
			level->side++;
			level->index = 0;
			continue;
		}
		key = key_of(item);
		other = match(level->sides[!level->side], key, index);
		if (is_restless(item->string) || (level->side && other))
			continue;
		*next = (struct level){ 0 };
		next->sides[level->side] = item;
		next->sides[!level->side] = other;
		next->path =
			leap_phrase("%s%s%s", level->path.text,
				    level->path.text[0] ? "." : "",
				    key ? key : leap_digits(index, 9).text);
		return true;
	}
	return false;
}

void leap_warn_of_differences(const char *subject, const cJSON *a,
			      const cJSON *b, const char *const names[2],
			      struct leap_diag *diag)
{
	struct level levels[DEEPEST] = { { .sides = { a, b } } };
	struct level next;

	for (int depth = 0; depth >= 0;) {
		if (!advance(&levels[depth], &next)) {
			depth--;
			continue;
		}
		a = next.sides[0];
		b = next.sides[1];
		if (a && b && a->child && b->child && depth + 1 < DEEPEST)
			levels[++depth] = next;
		else if (!(is_unknown(a) && is_unknown(b)) &&
			 !cJSON_Compare(a, b, true))
			leap_warn(diag,
				  "the %ss differ: %s is %s for %s, %s for %s",
				  subject, next.path.text, show(a).text,
				  names[0], show(b).text, names[1]);
	}
}

/* The capture's real devices and rates replace those that the board names. */
static cJSON *describe_board(const struct leap_report *report)
{
	const struct leap_header *header = report->axis->header;
	cJSON *json = leap_board_to_json(leap_sensing_board(report));
	cJSON *streams = cJSON_AddArrayToObject(json, "streams");
	bool ok = streams;

	cJSON_DeleteItemFromObjectCaseSensitive(json, "device");
	cJSON_DeleteItemFromObjectCaseSensitive(json, "rate_hz");
	for (size_t i = 0; i < header->stream_count; i++) {
		cJSON *stream = cJSON_CreateObject();

		ok &= leap_json_add_text(stream, "device",
					 header->streams[i].device);
		ok &= leap_json_add_number(stream, "rate_hz",
					   leap_sampled_hz(header, i));
		ok &= leap_json_add(streams, NULL, stream);
	}
	return leap_json_finish(json, ok);
}

/* Nothing in two runs of the same make of sensor need tell them apart. */
static void warn_of_shared_gain(const struct leap_results *a,
				const struct leap_results *b,
				struct leap_diag *diag)
{
	const struct leap_board *board = a->report->board;

	for (size_t i = 0; i < board->rail_count; i++) {
		if (!leap_rail_has_tolerance(&board->rails[i]) ||
		    !leap_share_sensor(a, b, i))
			continue;
		leap_warn(diag,
			  "one sensor is taken to have measured both runs, so "
			  "its tolerance cancels; if there were two, give each "
			  "its own \"name\" in the board file");
		return;
	}
}

int leap_setup_differences(struct leap_results a, struct leap_results b,
			   struct leap_diag *diag)
{
	const char *const names[] = { a.run->name, b.run->name };
	const cJSON *machines[] = {
		cJSON_GetObjectItemCaseSensitive(a.info, "machine"),
		cJSON_GetObjectItemCaseSensitive(b.info, "machine")
	};
	cJSON *boards[] = { describe_board(a.report),
			    describe_board(b.report) };
	int ret = boards[0] && boards[1] ? 0 : leap_fail_memory(diag);

	if (machines[0] && machines[1])
		leap_warn_of_differences("machine", machines[0], machines[1],
					 names, diag);
	else
		leap_warn(diag,
			  "%s: does not record its machine, so that may differ",
			  names[machines[0] ? 1 : 0]);
	if (!ret)
		leap_warn_of_differences("board", boards[0], boards[1], names,
					 diag);
	cJSON_Delete(boards[0]);
	cJSON_Delete(boards[1]);
	return ret;
}

int leap_compare_setups(struct leap_results a, struct leap_results b,
			struct leap_diag *diag)
{
	int ret = leap_setup_differences(a, b, diag);

	warn_of_shared_gain(&a, &b, diag);
	return ret;
}
