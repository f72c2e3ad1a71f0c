#include <math.h>
#include <string.h>

#include "base/number.h"
#include "report/energy/rail_notes.h"
#include "report/plot/page_parts.h"

#define BAR_BYTES 1000000
#define OTHERS_SHARE 0.25
#define MOST_INFO_BYTES 100000

struct leap_room leap_page_room(const struct leap_report *report,
				size_t run_count, bool selected)
{
	size_t with_current = 0;
	double parts = (double)run_count;

	for (size_t i = 0; i < report->board->rail_count; i++)
		with_current +=
			leap_rail_has(report->board, i, LEAP_RAIL_CURRENT);
	/* The other quantities must not make the page larger. */
	if (with_current)
		parts *= 1 + OTHERS_SHARE;
	/* A bin takes 23 bytes and a sample 12. */
	return (struct leap_room){
		.bins = (size_t)(100000 / parts),
		.samples = (size_t)(190000 / parts),
		.selected_samples = 8000000 / run_count,
		.bins_per_rail = 20000,
		.lanes = 100,
		.lane_rows = LEAP_MOST_LANE_ROWS,
		.bars = (size_t)(selected ? 10 : 1) * BAR_BYTES / run_count /
			(160 + 60 * report->rail_count + 70 * with_current),
		.others = OTHERS_SHARE,
	};
}

bool leap_page_add_number(cJSON *parent, const char *key, double value)
{
	return leap_json_add(
		parent, key,
		isfinite(value) ? cJSON_CreateRaw(leap_digits(value, 9).text) :
				  cJSON_CreateNull());
}

bool leap_page_add_point(cJSON *list, double x, double y)
{
	cJSON *point = cJSON_CreateArray();
	bool ok = leap_page_add_number(point, NULL, x);

	ok &= leap_page_add_number(point, NULL, y);
	return leap_json_add(list, NULL, point) && ok;
}

bool leap_page_add_flags(cJSON *parent, const char *key, unsigned int flags)
{
	return leap_json_add_text(
		parent, key, flags ? leap_flag_names(flags, ',').text : "");
}

/* Adds each flag that occurs, with its rails and its number of calipers. */
static bool add_doubts(cJSON *run, const struct leap_report *report)
{
	cJSON *list = cJSON_AddArrayToObject(run, "doubts");
	const struct leap_region *whole =
		&report->regions[report->region_count - 1];
	unsigned int rail_flags[LEAP_MAX_SERIES] = { 0 };
	bool ok = list;

	for (const struct leap_region *at = report->regions; at <= whole; at++)
		for (size_t r = 0; at->flags && r < report->rail_count; r++)
			rail_flags[r] |=
				leap_region_readings(report, at)[r].flags;
	for (unsigned int flag = 1; flag <= LEAP_LAST_FLAG; flag <<= 1) {
		size_t calipers = 0;
		cJSON *doubt;
		cJSON *rails;

		for (const struct leap_region *at = report->regions; at < whole;
		     at++)
			calipers += (at->flags & flag) != 0;
		if (!calipers && !(whole->flags & flag))
			continue;
		doubt = cJSON_CreateObject();
		rails = cJSON_AddArrayToObject(doubt, "rails");
		for (size_t r = 0; r < report->board->rail_count; r++)
			if (rail_flags[r] & flag)
				ok &= leap_json_add_text(rails, NULL,
							 report->rail_names[r]);
		ok &= leap_page_add_flags(doubt, "flag", flag);
		ok &= leap_page_add_number(doubt, "calipers", (double)calipers);
		ok &= leap_json_add(list, NULL, doubt);
	}
	return ok;
}

static bool add_sensors(cJSON *run, const struct leap_report *report)
{
	cJSON *list = cJSON_AddArrayToObject(run, "sensors");
	struct leap_phrase trimmed = leap_trimmed_note(report);
	bool ok = list;

	ok &= !*trimmed.text || leap_json_add_text(list, NULL, trimmed.text);
	for (size_t i = 0; i < report->board->rail_count; i++) {
		struct leap_rail_note note = leap_rail_note(report, i);

		ok &= !*note.text || leap_json_add_text(list, NULL, note.text);
	}
	return ok;
}

static bool add_powerless(cJSON *run, const struct leap_report *report)
{
	cJSON *list = NULL;
	bool ok = true;

	for (size_t i = 0; i < report->rail_count; i++) {
		if (leap_rail_has(report->board, i, LEAP_RAIL_POWER))
			continue;
		list = list ? list : cJSON_AddArrayToObject(run, "powerless");
		ok &= leap_page_add_number(list, NULL, (double)i);
	}
	return ok;
}

/* Returns the text of only those keys that the page shows, or NULL. */
static char *print_shown(const cJSON *info)
{
	static const char *const keys[] = {
		"command", "started",	 "import",
		"machine", "instrument", "trimmed"
	};
	cJSON *shown = cJSON_CreateObject();
	char *text;

	for (size_t i = 0; i < LEAP_COUNT(keys); i++)
		cJSON_AddItemReferenceToObject(
			shown, keys[i],
			cJSON_GetObjectItemCaseSensitive(info, keys[i]));
	text = cJSON_PrintUnformatted(shown);
	cJSON_Delete(shown);
	return text;
}

static bool add_info(cJSON *run, const cJSON *info)
{
	char *text = info ? cJSON_PrintUnformatted(info) : NULL;
	bool ok;

	/* A large study's iterations must not crowd out its machine. */
	if (text && strlen(text) > MOST_INFO_BYTES) {
		cJSON_free(text);
		text = print_shown(info);
	}
	ok = !text || strlen(text) > MOST_INFO_BYTES ||
	     leap_json_add(run, "info", cJSON_CreateRaw(text));
	cJSON_free(text);
	return ok;
}

static bool add_sessions(cJSON *run, const struct leap_report *report)
{
	cJSON *list = report->session_count > 1 ?
			      cJSON_AddArrayToObject(run, "sessions") :
			      NULL;
	bool ok = true;

	for (size_t i = 0;
	     report->session_count > 1 && i < report->session_count; i++)
		ok &= leap_json_add_text(list, NULL,
					 report->sessions[i].report->run_name);
	return ok;
}

static bool add_run(cJSON *runs, const struct leap_page_run *from, double share)
{
	const struct leap_report *report = from->report;
	cJSON *run = cJSON_CreateObject();
	cJSON *rails = cJSON_AddArrayToObject(run, "rails");
	bool tolerances = true;
	bool ok = leap_json_add_text(run, "name", report->run_name);

	for (size_t i = 0; i < report->rail_count; i++)
		ok &= leap_json_add_text(rails, NULL, report->rail_names[i]);
	for (size_t i = 0; i < report->board->rail_count; i++)
		tolerances &= leap_rail_has_tolerance(&report->board->rails[i]);
	ok &= leap_json_add_text(run, "source", report->source);
	ok &= leap_json_add(run, "simulated",
			    cJSON_CreateBool(report->simulated));
	ok &= leap_json_add(run, "tolerances", cJSON_CreateBool(tolerances));
	ok &= leap_page_add_number(run, "usualRail",
				   (double)from->scene->usual_rail);
	ok &= add_sessions(run, report);
	ok &= add_powerless(run, report);
	ok &= add_doubts(run, report);
	ok &= add_sensors(run, report);
	ok &= add_info(run, from->info);
	ok &= leap_page_add_timeline(run, from->scene);
	ok &= leap_page_add_sync(run, from->scene);
	ok &= leap_page_add_tags(run, from->scene, from->summary, share);
	ok &= leap_page_add_study(run, from, share);
	ok &= leap_page_add_flames(run, report, share);
	if (from->profiles)
		ok &= leap_json_add(run, "profiles",
				    cJSON_Duplicate(from->profiles, true));
	return leap_json_add(runs, NULL, run) && ok;
}

static char *make_data(const struct leap_page *page)
{
	cJSON *data = cJSON_CreateObject();
	cJSON *runs = cJSON_AddArrayToObject(data, "runs");
	cJSON *comparisons = cJSON_AddArrayToObject(data, "comparisons");
	bool ok = comparisons;
	char *text;

	ok &= leap_json_add_text(data, "version", LEAP_VERSION);
	ok &= leap_json_add(data, "warnings",
			    cJSON_Duplicate(page->warnings, true));
	ok &= leap_page_add_number(data, "warningsLeftOut",
				   (double)page->warnings_left_out);
	for (size_t i = 0; i < page->run_count; i++)
		ok &= add_run(runs, &page->runs[i],
			      1 / (double)page->run_count);
	for (size_t i = 0; i < page->comparison_count; i++)
		ok &= leap_page_add_comparison(comparisons,
					       &page->comparisons[i]);
	text = ok ? cJSON_PrintUnformatted(data) : NULL;
	cJSON_Delete(data);
	return text;
}

/* Escapes every '<', so that nothing in the data can end its script element. */
static void put_data(const char *json, FILE *out)
{
	for (const char *at; (at = strchr(json, '<')); json = at + 1) {
		fwrite(json, 1, (size_t)(at - json), out);
		fputs("\\u003c", out);
	}
	fputs(json, out);
}

/* Writes the template up to its next slot, and returns what follows that. */
static const char *put_until(const char *text, const char *slot, FILE *out)
{
	const char *at = strstr(text, slot);

	fwrite(text, 1, (size_t)(at - text), out);
	return at + strlen(slot);
}

int leap_page_write(const struct leap_page *page, FILE *out)
{
	const char *rest = (const char *)leap_asset_page;
	char *data = make_data(page);

	if (!data)
		return -ENOMEM;
	rest = put_until(rest, "/*style*/", out);
	fputs((const char *)leap_asset_style, out);
	rest = put_until(rest, "/*data*/", out);
	put_data(data, out);
	rest = put_until(rest, "/*dygraphs*/", out);
	fputs((const char *)leap_asset_dygraphs, out);
	rest = put_until(rest, "/*script*/", out);
	fputs((const char *)leap_asset_script, out);
	fputs(rest, out);
	cJSON_free(data);
	return 0;
}
