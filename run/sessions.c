#include "run/sessions.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/print.h"
#include "run/control_cut.h"
#include "run/folder.h"

#define PREFIX "session-"
/* A higher number is a name that somebody chose, such as a date. */
#define MOST_SESSIONS 9999

struct leap_path leap_session_folder(const char *folder, size_t number)
{
	return number > 1 ? leap_path(folder,
				      leap_phrase(PREFIX "%zu", number).text) :
			    leap_path("", folder);
}

cJSON *leap_session_info(const char *folder, size_t number)
{
	return leap_json_load(
		leap_path(leap_session_folder(folder, number).text,
			  LEAP_RUN_INFO)
			.text);
}

size_t leap_session_count(const char *folder)
{
	DIR *list = opendir(folder);
	const struct dirent *entry;
	size_t count = 1;

	while (list && (entry = readdir(list))) {
		uint64_t number;

		if (!strncmp(entry->d_name, PREFIX, strlen(PREFIX)) &&
		    !leap_parse_u64(entry->d_name + strlen(PREFIX), &number) &&
		    number > count && number <= MOST_SESSIONS)
			count = (size_t)number;
	}
	if (list)
		closedir(list);
	return count;
}

uint32_t leap_session_first_round(const cJSON *info)
{
	double first = leap_json_number(info, LEAP_FIRST_ITERATION_KEY, 1);

	return first >= 1 && first < LEAP_NONE_REPLACED ? (uint32_t)first : 1;
}

bool leap_session_has_ended(const cJSON *info)
{
	return cJSON_HasObjectItem(info, LEAP_CONTROL_KEY);
}

struct leap_session_rounds *leap_session_rounds(const char *folder,
						size_t count)
{
	struct leap_session_rounds *all = calloc(count, sizeof(*all));
	uint32_t replaced = LEAP_NONE_REPLACED;

	for (size_t i = count; all && i--;) {
		cJSON *info = leap_session_info(folder, i + 1);

		all[i] = (struct leap_session_rounds){
			.described = info != NULL,
			.ended = leap_session_has_ended(info),
			.first = leap_session_first_round(info),
			.replaced = replaced,
		};
		if (info && all[i].first < replaced)
			replaced = all[i].first;
		cJSON_Delete(info);
	}
	return all;
}

void leap_session_trim_info(cJSON *info, uint32_t replaced)
{
	cJSON *entries = cJSON_GetObjectItemCaseSensitive(info, "runs");

	for (cJSON *entry = entries ? entries->child : NULL, *next; entry;
	     entry = next) {
		next = entry->next;
		if (leap_json_number(entry, "iteration", 0) >= replaced)
			cJSON_Delete(
				cJSON_DetachItemViaPointer(entries, entry));
	}
}
