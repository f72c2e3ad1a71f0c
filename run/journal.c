#include "run/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/safe_path.h"
#include "run/control_cut.h"

/* Only a run.json in memory has this key. */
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

/*
 * Returns the entries before the first line that is none, or NULL if the file
 * cannot be opened. Together they must be within the limits of a run.json.
 */
static cJSON *read_entries(const char *path)
{
	struct leap_diag quiet = { 0 };
	size_t values = 0;
	size_t bytes = 0;
	struct leap_text text;
	cJSON *entries;

	if (leap_file_vet(path, &quiet) || leap_text_open(&text, path, &quiet))
		return NULL;
	entries = cJSON_CreateArray();
	while (leap_text_next(&text) > 0) {
		cJSON *entry;

		if (!text.line[strspn(text.line, " \t")])
			continue;
		bytes += text.length;
		for (const char *at = text.line; *at; at++)
			values += *at == ',' || *at == '[' || *at == '{';
		if (bytes > LEAP_MAX_JSON_BYTES ||
		    values > LEAP_MAX_JSON_VALUES)
			break;
		entry = leap_json_parse(text.line, text.length);
		if (!leap_json_add(
			    entries, NULL,
			    leap_json_finish(entry, cJSON_IsObject(entry))))
			break;
	}
	leap_text_close(&text);
	return entries;
}

cJSON *leap_run_info_load(const struct leap_run *run)
{
	cJSON *info = leap_json_load(leap_run_path(run, LEAP_RUN_INFO).text);
	cJSON *entries;

	/* Only the final run.json describes the control file. */
	if (!cJSON_IsObject(info) ||
	    cJSON_GetObjectItemCaseSensitive(info, LEAP_CONTROL_KEY))
		return info;
	entries = read_entries(leap_run_path(run, LEAP_RUN_JOURNAL).text);
	/* A power cut can take a young journal altogether. */
	if (!entries && cJSON_HasObjectItem(info, "arguments") &&
	    !cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(info, "runs")))
		entries = cJSON_CreateArray();
	if (!entries)
		return info;
	cJSON_DeleteItemFromObjectCaseSensitive(info, "runs");
	return leap_json_finish(
		info, leap_json_add(info, "runs", entries) &&
			      cJSON_AddTrueToObject(info, JOURNALLED_KEY));
}

bool leap_run_info_is_journalled(const cJSON *info)
{
	return cJSON_IsTrue(
		cJSON_GetObjectItemCaseSensitive(info, JOURNALLED_KEY));
}
