#include "acquire/machine/git.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acquire/machine/machine_parts.h"
#include "acquire/machine/programs.h"
#include "base/array.h"

#define LIMIT_S 3
#define LONGEST_LABEL_BYTES 200
/* Fewer hexadecimal digits are more likely a build's number than a commit. */
#define SHORT_ID_DIGITS 7

/* The options keep git from writing the index, and so from running a hook. */
#define GIT(...)                                                        \
	{                                                               \
		.argv = (char *[]){ "git",	 "--no-optional-locks", \
				    "-c",	 "core.fsmonitor=",     \
				    __VA_ARGS__, NULL },                \
		.limit_s = LIMIT_S                                      \
	}

/* A partial clone would otherwise fetch whatever object it lacks. */
static void run_offline(struct leap_program *programs, size_t count)
{
	LEAP_ARRAY(char *) variables = { 0 };
	bool ok = !LEAP_PUSH(variables, "GIT_ALLOW_PROTOCOL=");

	for (char **at = environ; ok && at && *at; at++)
		if (strncmp(*at, variables.at[0], strlen(variables.at[0])) != 0)
			ok = !LEAP_PUSH(variables, *at);
	ok = ok && !LEAP_PUSH(variables, NULL);
	for (size_t i = 0; i < count; i++)
		programs[i].environment = variables.at;
	if (ok)
		leap_programs_run(programs, count);
	free((void *)variables.at);
}

static const char *output_of(const struct leap_program *program)
{
	return program->succeeded ? program->output : "";
}

static struct leap_commit_id resolve(const char *name)
{
	struct leap_phrase peeled = leap_phrase("%s^{commit}", name);
	struct leap_program git =
		GIT("rev-parse", "--verify", "--quiet", peeled.text);

	if (*name != '-')
		run_offline(&git, 1);
	return leap_commit_id(output_of(&git));
}

struct leap_git_head leap_git_head(void)
{
	struct leap_git_head head = { resolve("HEAD"), -1 };
	/*
	 * To compare a file that has a filter, git would run the filter. To
	 * look into a submodule, it would obey that one's configuration.
	 */
	struct leap_program git =
		GIT("--no-literal-pathspecs", "status", "--porcelain",
		    "--untracked-files=no", "--no-renames",
		    "--ignore-submodules=dirty", "--", ":(top,attr:!filter)");

	if (*head.id.text)
		run_offline(&git, 1);
	if (git.succeeded)
		head.dirty = *git.output != '\0';
	return head;
}

static struct leap_git_head head_of(const cJSON *machine)
{
	const cJSON *dirty = cJSON_GetObjectItem(machine, "git_dirty");

	if (!machine)
		return leap_git_head();
	return (struct leap_git_head){
		leap_commit_id(leap_json_text(machine, "git_commit", "")),
		cJSON_IsBool(dirty) ? cJSON_IsTrue(dirty) : -1
	};
}

static const char *next_line(const char *text)
{
	text += strcspn(text, "\n");
	return text + (*text != '\0');
}

/* Returns the seconds of a commit's line "KEY NAME <ADDRESS> SECONDS ZONE". */
static double time_of(const char *commit, const char *key)
{
	for (const char *at = commit; *at && *at != '\n'; at = next_line(at)) {
		const char *end = memrchr(at, '>', strcspn(at, "\n"));

		if (end && !strncmp(at, key, strlen(key)))
			return leap_fact_number(leap_fact_trimmed(end + 1));
	}
	return NAN;
}

static bool add_ancestor(cJSON *list, const char *line)
{
	struct leap_commit_id id = leap_commit_id(line);

	if (!*id.text)
		return true;
	id.text[LEAP_ANCESTOR_DIGITS] = '\0';
	for (const cJSON *item = list->child; item; item = item->next)
		if (!strcmp(item->valuestring, id.text))
			return true;
	return leap_json_add_text(list, NULL, id.text);
}

/* Even in a shallow clone, the commit's own text names its parents. */
static bool add_ancestors(cJSON *json, const char *commit, const char *nearest)
{
	cJSON *list = cJSON_AddArrayToObject(json, "ancestors");
	bool ok = list;

	for (const char *at = next_line(nearest); ok && *at; at = next_line(at))
		ok = add_ancestor(list, at);
	for (const char *at = next_line(commit);
	     ok && !strncmp(at, "parent ", strlen("parent "));
	     at = next_line(at))
		ok = add_ancestor(list, at + strlen("parent "));
	return ok;
}

bool leap_git_add_facts(cJSON *json, const char *commit, const char *nearest,
			const char *count)
{
	return leap_json_add_number(json, "time",
				    time_of(commit, "committer ")) &&
	       leap_json_add_number(json, "author_time",
				    time_of(commit, "author ")) &&
	       leap_json_add_number(
		       json, "count",
		       leap_fact_number(leap_fact_trimmed(count))) &&
	       add_ancestors(json, commit, nearest);
}

static bool add_commit(cJSON *label, struct leap_git_head head)
{
	enum {
		TEXT,
		NEAREST,
		COUNT,
		SHALLOW
	};
	char *id = head.id.text;
	struct leap_phrase most =
		leap_phrase("--max-count=%d", LEAP_NEAREST_ANCESTORS + 1);
	struct leap_program git[] = {
		[TEXT] = GIT("cat-file", "commit", id),
		[NEAREST] =
			GIT("rev-list", "--topo-order", most.text, id, "--"),
		[COUNT] = GIT("rev-list", "--count", id, "--"),
		[SHALLOW] = GIT("rev-parse", "--is-shallow-repository"),
	};
	cJSON *json = cJSON_AddObjectToObject(label, "commit");
	bool ok = leap_json_add_text(json, "id", id);
	bool counted;

	run_offline(git, LEAP_COUNT(git));
	counted = git[NEAREST].succeeded &&
		  !strcmp(output_of(&git[SHALLOW]), "false\n");
	ok &= leap_fact_add_state(json, "dirty", head.dirty);
	return ok && leap_git_add_facts(json, output_of(&git[TEXT]),
					output_of(&git[NEAREST]),
					counted ? output_of(&git[COUNT]) : "");
}

/* Returns the commit that the run stands at, given the user's label. */
static struct leap_git_head
place_of(const char *text, struct leap_git_head head, struct leap_diag *diag)
{
	bool is_hex = !text[strspn(text, "0123456789abcdef")];
	bool is_decimal = !text[strspn(text, "0123456789")];
	struct leap_commit_id named;

	if (is_hex && strlen(text) < SHORT_ID_DIGITS)
		return head;
	named = resolve(text);
	if (*named.text && strcmp(named.text, head.id.text) != 0)
		return (struct leap_git_head){ named, 0 };
	if (*named.text || !is_hex || is_decimal || !*head.id.text)
		return head;
	leap_warn(diag,
		  "--label %s: this repository has no such commit, so the run "
		  "has no place among the commits; fetch that commit first",
		  text);
	return (struct leap_git_head){ .dirty = -1 };
}

static bool fill(cJSON *label, const char *text, struct leap_git_head head,
		 struct leap_diag *diag)
{
	static const char *const states[] = { "-unchecked", "", "-dirty" };
	struct leap_phrase usual =
		leap_phrase("%.*s%s", SHORT_ID_DIGITS, head.id.text,
			    states[head.dirty + 1]);

	if (text)
		head = place_of(text, head, diag);
	else if (!*head.id.text)
		return true;
	return leap_json_add_text(label, "label", text ? text : usual.text) &&
	       (!*head.id.text || add_commit(label, head));
}

int leap_git_label(const char *text, const cJSON *machine, cJSON **label,
		   struct leap_diag *diag)
{
	bool ok;

	*label = NULL;
	if (text && strlen(text) > LONGEST_LABEL_BYTES)
		return leap_fail(diag, -EINVAL,
				 "--label: is over %d bytes long; shorten it",
				 LONGEST_LABEL_BYTES);
	*label = cJSON_CreateObject();
	ok = *label && (!text || leap_label_fix(*label));
	if (ok && (!text || *text))
		ok = fill(*label, text, head_of(machine), diag);
	*label = leap_json_finish(*label, ok);
	return ok ? 0 : leap_fail_memory(diag);
}
