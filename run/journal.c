#include "run/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/safe_path.h"
#include "run/control_cut.h"

/* Only a run.json in memory has this key. It gives any damaged line. */
#define JOURNALLED_KEY "from_journal"

int leap_journal_add(const struct leap_run *run, const cJSON *entry,
		     struct leap_diag *diag)
{
	struct leap_path path = leap_run_path(run, LEAP_RUN_JOURNAL);
	char *line = cJSON_PrintUnformatted(entry);
	size_t length;
	int ret = 0;
	int fd;

	if (!line)
		return leap_fail_memory(diag);
	length = strlen(line);
	line[length++] = '\n';
	fd = leap_open(path.text, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
	if (fd < 0 || leap_write_all(fd, line, length))
		ret = leap_fail_file(diag, "write", path.text);
	if (fd >= 0)
		close(fd);
	free(line);
	return ret;
}

void leap_journal_retire(const struct leap_run *run)
{
	if (leap_run_has(run, LEAP_RUN_JOURNAL) &&
	    leap_run_persist(run, LEAP_RUN_INFO))
		leap_unlink(leap_run_path(run, LEAP_RUN_JOURNAL).text, 0);
}

/* Together, the entries must be within the limits of a run.json. */
struct totals {
	size_t bytes;
	size_t values;
};

/* Returns false if the line is neither blank nor an entry. */
static bool take_line(const struct leap_text *text, struct totals *totals,
		      cJSON *entries)
{
	cJSON *entry;

	if (!text->line[strspn(text->line, " \t")])
		return true;
	totals->bytes += text->length;
	for (const char *at = text->line; *at; at++)
		totals->values += *at == ',' || *at == '[' || *at == '{';
	if (totals->bytes > LEAP_MAX_JSON_BYTES ||
	    totals->values > LEAP_MAX_JSON_VALUES)
		return false;
	entry = leap_json_parse(text->line, text->length);
	return leap_json_add(entries, NULL,
			     leap_json_finish(entry, cJSON_IsObject(entry)));
}

/*
 * Returns the entries before the first damaged line, and sets `*damaged` to the
 * number of that line, if any. It returns NULL if the file cannot be opened.
 */
static cJSON *read_entries(const char *path, uint64_t *damaged)
{
	struct leap_diag quiet = { 0 };
	struct totals totals = { 0 };
	struct leap_text text;
	cJSON *entries;
	int ret;

	if (leap_file_vet(path, &quiet) || leap_text_open(&text, path, &quiet))
		return NULL;
	entries = cJSON_CreateArray();
	do
		ret = leap_text_next(&text);
	while (ret > 0 && take_line(&text, &totals, entries));
	if (ret)
		*damaged = text.number ? text.number : 1;
	leap_text_close(&text);
	return entries;
}

cJSON *leap_run_info_load(const struct leap_run *run)
{
	cJSON *info = leap_json_load(leap_run_path(run, LEAP_RUN_INFO).text);
	uint64_t damaged = 0;
	cJSON *entries;

	/* Only the final run.json describes the control file. */
	if (!cJSON_IsObject(info) ||
	    cJSON_GetObjectItemCaseSensitive(info, LEAP_CONTROL_KEY))
		return info;
	entries = read_entries(leap_run_path(run, LEAP_RUN_JOURNAL).text,
			       &damaged);
	/* A power cut can take a young journal altogether. */
	if (!entries && cJSON_HasObjectItem(info, "arguments") &&
	    !cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(info, "runs")))
		entries = cJSON_CreateArray();
	if (!entries)
		return info;
	cJSON_DeleteItemFromObjectCaseSensitive(info, "runs");
	return leap_json_finish(
		info, leap_json_add(info, "runs", entries) &&
			      leap_json_add_u64(info, JOURNALLED_KEY, damaged));
}

bool leap_run_info_is_journalled(const cJSON *info)
{
	return cJSON_GetObjectItemCaseSensitive(info, JOURNALLED_KEY);
}

void leap_journal_warn(const struct leap_run *run, const cJSON *info,
		       struct leap_diag *diag)
{
	uint64_t damaged = leap_json_u64(info, JOURNALLED_KEY, 0);

	if (damaged)
		leap_warn_line(
			diag, leap_run_path(run, LEAP_RUN_JOURNAL).text,
			damaged,
			"is damaged or cut short, so the iterations from "
			"here on have no CPU time, memory or metrics; "
			"`leap bench --resume` repeats those of a bench");
}
