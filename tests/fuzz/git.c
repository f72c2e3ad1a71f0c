/*
 * What git prints of a commit: its text, its nearest ancestors and their count,
 * with a form feed between them.
 */
#include "acquire/machine/git.h"

#include <sys/param.h>

#include "acquire/machine/programs.h"
#include "report/tags/commits.h"
#include "tests/fuzz/fuzz.h"

#define ID "0123456789abcdef0123456789abcdef01234567"

static const char *next_output(char **rest)
{
	return *rest ? strsep(rest, "\f") : "";
}

static void require_ids(const cJSON *ancestors)
{
	for (const cJSON *item = ancestors->child; item; item = item->next) {
		const char *id = item->valuestring;

		fuzz_require(strlen(id) == LEAP_ANCESTOR_DIGITS &&
			     !id[strspn(id, "0123456789abcdef")]);
		for (const cJSON *later = item->next; later;
		     later = later->next)
			fuzz_require(strcmp(id, later->valuestring) != 0);
	}
}

/* Only numbers and ids are recorded, and a history can rank the result. */
void fuzz_git(const struct fuzz_input *input)
{
	char *text = strndup((const char *)input->data,
			     MIN(input->bytes, sizeof(struct leap_program)));
	char *rest = text;
	const char *commit = next_output(&rest);
	const char *nearest = next_output(&rest);
	cJSON *info = cJSON_CreateObject();
	cJSON *json = cJSON_AddObjectToObject(info, "commit");
	struct leap_commits commits = { 0 };
	const struct leap_commit *added;

	fuzz_require(
		leap_git_add_facts(json, commit, nearest, next_output(&rest)));
	for (const cJSON *item = json->child; item; item = item->next)
		if (cJSON_IsArray(item))
			require_ids(item);
		else
			fuzz_require(!cJSON_IsString(item));
	fuzz_require(leap_json_add_text(json, "id", ID));
	fuzz_require(!leap_commits_add(&commits, info, &added));
	fuzz_require(!leap_commits_rank(&commits));
	fuzz_require(!added || added->rank == 1);
	leap_commits_free(&commits);
	cJSON_Delete(info);
	free(text);
}
