/*
 * A cut file is a beginning of the whole one. So that any beginning can be
 * recognised, run.json has checksums of several, and one of the last line.
 */
#include "run/control_cut.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/fnv.h"
#include "base/lines.h"
#include "run/journal.h"

/*
 * A beginning ends at each of this many even steps through the file, and at
 * each line whose number is a power of two.
 */
#define STEPS 16
#define CHECKSUM_DIGITS 8

/* What one reading of a control file finds. */
struct survey {
	/* The caller sets these three. */
	uint64_t whole_lines; /* which place the steps; 0 for no beginnings */
	uint64_t wanted_checksum; /* of a line */
	const char *wanted_ticks; /* in a comment; may be NULL */

	uint64_t lines; /* those with a line end */
	uint64_t last_checksum; /* of the last of those */
	char beginnings[(STEPS + 64) * CHECKSUM_DIGITS + 1];
	bool has_wanted_line;
	bool edited; /* a comment shows that it was shortened on purpose */
};

static void survey_line(struct survey *survey, const struct leap_text *text,
			uint64_t *chain)
{
	uint64_t checksum = leap_fnv(text->line);
	uint64_t step = survey->whole_lines / STEPS + 1;

	survey->has_wanted_line |= checksum == survey->wanted_checksum;
	if (*leap_skip_blanks(text->line) == '#')
		survey->edited |=
			(survey->wanted_ticks &&
			 strstr(text->line, survey->wanted_ticks)) ||
			!strcasecmp(leap_trim(text->line), LEAP_EDITED_LINE);
	if (!text->ended)
		return;
	survey->lines++;
	survey->last_checksum = checksum;
	*chain = leap_fnv_mix(*chain, checksum);
	if (survey->lines <= survey->whole_lines &&
	    (!(survey->lines % step) || !(survey->lines & (survey->lines - 1))))
		leap_append(survey->beginnings, sizeof(survey->beginnings),
			    "%0*" PRIx32, CHECKSUM_DIGITS,
			    (uint32_t)(*chain ^ *chain >> 32));
}

/* Returns false if the file cannot be read to its end. */
static bool take_survey(const char *path, struct survey *survey)
{
	struct leap_diag quiet = { 0 };
	struct leap_text text;
	uint64_t chain = 0;
	int ret;

	if (leap_text_open(&text, path, &quiet))
		return false;
	while ((ret = leap_text_next(&text)) > 0)
		survey_line(survey, &text, &chain);
	leap_text_close(&text);
	return !ret;
}

bool leap_control_describe(const char *path, cJSON *info)
{
	struct survey survey = { 0 };
	cJSON *json;

	cJSON_DeleteItemFromObjectCaseSensitive(info, LEAP_CONTROL_KEY);
	if (!take_survey(path, &survey) || !survey.lines)
		return true;
	survey = (struct survey){ .whole_lines = survey.lines };
	if (!take_survey(path, &survey))
		return true;
	json = cJSON_AddObjectToObject(info, LEAP_CONTROL_KEY);
	return leap_json_add_u64(json, "lines", survey.whole_lines) &&
	       leap_json_add_text(json, "beginnings", survey.beginnings) &&
	       leap_json_add_u64(json, "last_line", survey.last_checksum);
}

/*
 * Returns the first of the iterations in `info` that start after every one that
 * `control` has, or NULL. One that is missing before others was removed on
 * purpose.
 */
static const cJSON *first_lost_iteration(const struct leap_control *control,
					 const cJSON *info)
{
	const cJSON *all = cJSON_GetObjectItemCaseSensitive(info, "runs");
	const cJSON *lost = NULL;
	uint64_t latest_ticks = 0;
	const cJSON *entry;

	for (size_t i = 0; i < control->calipers.count; i++) {
		const struct leap_caliper_line *line =
			LEAP_BIG_AT(control->calipers.at, i);

		if (line->start.base == LEAP_TIME_TICKS &&
		    !strcmp(line->tag, LEAP_TAG_COMMAND) &&
		    line->start.ticks > latest_ticks)
			latest_ticks = line->start.ticks;
	}
	entry = cJSON_IsArray(all) ? all->child : NULL;
	for (; entry && !lost; entry = entry->next)
		if (leap_json_u64(entry, "start_ticks", 0) > latest_ticks)
			lost = entry;
	return lost;
}

static size_t count_from(const cJSON *entry)
{
	size_t count = 0;

	for (; entry; entry = entry->next)
		count++;
	return count;
}

/*
 * Returns whether the calipers show an edit, and not a cut. Either the last
 * iteration is there under another tag or with another time, or no caliper is
 * on a clock that a workload reads.
 */
static bool is_rewritten(const struct leap_control *control, const cJSON *last)
{
	uint64_t start_ticks = leap_json_u64(last, "start_ticks", 0);
	uint64_t end_ticks = leap_json_u64(last, "end_ticks", 0);
	bool on_host_clock = !control->calipers.count;

	for (size_t i = 0; i < control->calipers.count; i++) {
		const struct leap_caliper_line *line =
			LEAP_BIG_AT(control->calipers.at, i);
		enum leap_timebase base = line->start.base;

		if (base == LEAP_TIME_TICKS &&
		    (line->start.ticks == start_ticks ||
		     (line->end.base && line->end.ticks == end_ticks)))
			return true;
		on_host_clock |=
			base == LEAP_TIME_TICKS || base == LEAP_TIME_MONOTONIC;
	}
	return !on_host_clock;
}

/* Returns whether even the first line differs from the one that leap wrote. */
static bool starts_otherwise(const struct survey *survey, const cJSON *whole)
{
	return *survey->beginnings &&
	       strncmp(survey->beginnings,
		       leap_json_text(whole, "beginnings", ""),
		       CHECKSUM_DIGITS) != 0;
}

static bool is_beginning(const struct survey *survey, const cJSON *whole,
			 const struct leap_control *control)
{
	/* Calipers without any line end were typed, and have no checksum. */
	return survey->lines < survey->whole_lines &&
	       !survey->has_wanted_line &&
	       (survey->lines || !control->calipers.count) &&
	       !strncmp(survey->beginnings,
			leap_json_text(whole, "beginnings", ""),
			strlen(survey->beginnings));
}

struct leap_phrase leap_control_find_cut(const char *path,
					 const struct leap_control *control,
					 const cJSON *info,
					 bool with_iterations)
{
	const cJSON *all = cJSON_GetObjectItemCaseSensitive(info, "runs");
	const cJSON *whole =
		cJSON_GetObjectItemCaseSensitive(info, LEAP_CONTROL_KEY);
	const cJSON *lost =
		with_iterations && !leap_run_info_is_journalled(info) ?
			first_lost_iteration(control, info) :
			NULL;
	/* cJSON links an array's first item back to its last. */
	const cJSON *last = lost ? all->child->prev : NULL;
	struct survey survey = {
		.whole_lines = leap_json_u64(whole, "lines", 0),
		.wanted_checksum = leap_json_u64(whole, "last_line", 0),
		.wanted_ticks = leap_json_text(last, "start_ticks", NULL),
	};

	if (lost && is_rewritten(control, last))
		lost = NULL;
	if (!lost && control->ended_lines >= survey.whole_lines)
		return (struct leap_phrase){ "" };
	if (access(path, F_OK))
		return (struct leap_phrase){
			"is missing, though run.json shows that the run had one"
		};
	take_survey(path, &survey);
	/* With neither its start nor any iteration, it is another file. */
	if (lost && lost == all->child && starts_otherwise(&survey, whole))
		survey.edited = true;
	if (lost && !survey.edited)
		return leap_phrase("is cut short: it lacks the last %zu of the "
				   "%zu iterations in run.json",
				   count_from(lost), count_from(all->child));
	if (!survey.edited && is_beginning(&survey, whole, control))
		return leap_phrase("is cut short: it has %" PRIu64 " of the "
				   "%" PRIu64 " lines that run.json counts",
				   survey.lines, survey.whole_lines);
	return (struct leap_phrase){ "" };
}

int leap_control_restore_iterations(struct leap_control *control,
				    const cJSON *info, bool closed)
{
	for (const cJSON *entry = first_lost_iteration(control, info); entry;
	     entry = entry->next) {
		double iteration = leap_json_number(entry, "iteration", 0);
		struct leap_caliper_line line = leap_caliper_between(
			LEAP_TAG_COMMAND,
			leap_json_u64(entry, "start_ticks", 0),
			leap_json_u64(entry, "end_ticks", 0));

		line.description = "from run.json";
		line.command = leap_json_text(entry, "command", NULL);
		line.iteration = (uint32_t)fmin(fmax(iteration, 0), UINT32_MAX);
		if (cJSON_IsTrue(
			    cJSON_GetObjectItemCaseSensitive(entry, "warmup")))
			line.flags |= LEAP_FLAG_WARMUP;
		if (leap_json_number(entry, "exit_status", 0) != 0)
			line.flags |= LEAP_FLAG_FAILED;
		if (!closed || line.end.ticks < line.start.ticks)
			line.end.base = LEAP_TIME_NONE;
		if (leap_control_add(control, &line))
			return -ENOMEM;
	}
	return 0;
}
