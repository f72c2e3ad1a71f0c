#include "report/pool/setups.h"

#include <string.h>

#include "base/string_pool.h"
#include "base/suggest.h"
#include "report/compare/compare_setup.h"

#define MOST_TOLD 8

/* These options of a bench bear on what an iteration uses. */
static const char *const weighty[] = {
	"--device",  "--setup",	   "--prepare",	 "--warmup",
	"--timeout", "--cooldown", "--realtime", "--counters",
};

/* Many machines would give a page of warnings, so each fact is told once. */
struct differences {
	struct leap_diag *diag;
	struct leap_string_pool *facts;
	size_t count;
	bool failed;
};

/* The message names the fact, and then says what it "is" on each side. */
static void note_difference(void *context, const char *message)
{
	struct differences *found = context;
	const char *values = strstr(message, " is ");
	struct leap_phrase fact = leap_phrase(
		"%.*s", values ? (int)(values - message) : 0, message);
	struct leap_pooled *seen = leap_pool_intern(found->facts, fact.text);

	found->failed |= !seen;
	if (seen && !seen->count++ && ++found->count <= MOST_TOLD)
		leap_warn(found->diag, "%s", message);
}

/* Returns an object with each weighty option's value, or NULL without memory.
 */
static cJSON *describe_options(const cJSON *arguments)
{
	cJSON *json = cJSON_CreateObject();
	const cJSON *item;
	bool ok = json;

	cJSON_ArrayForEach (item, arguments) {
		const char *word =
			cJSON_IsString(item) ? item->valuestring : "";
		size_t length = strcspn(word, "=");
		struct leap_phrase name =
			leap_phrase("%.*s", (int)length, word);
		const char *value = word[length] ? word + length + 1 : "given";
		struct leap_phrase key = name;

		if (!strcmp(word, "--"))
			break;
		if (leap_index_of(name.text, weighty, LEAP_COUNT(weighty)) ==
		    LEAP_COUNT(weighty))
			continue;
		for (int use = 2; cJSON_HasObjectItem(json, key.text); use++)
			key = leap_phrase("%s number %d", name.text, use);
		ok &= leap_json_add_text(json, key.text, value);
	}
	return leap_json_finish(json, ok);
}

/* Only a bench records its options, and that of the first release does not. */
static int warn_of_options(const struct leap_results *a,
			   const struct leap_results *b, struct leap_diag *diag)
{
	const char *const names[] = { a->run->name, b->run->name };
	const cJSON *of_a =
		cJSON_GetObjectItemCaseSensitive(a->info, "arguments");
	const cJSON *of_b =
		cJSON_GetObjectItemCaseSensitive(b->info, "arguments");
	cJSON *both[] = { describe_options(of_a), describe_options(of_b) };
	int ret = both[0] && both[1] ? 0 : -ENOMEM;

	if (!ret && of_a && of_b)
		leap_warn_of_differences("option", both[0], both[1], names,
					 diag);
	cJSON_Delete(both[0]);
	cJSON_Delete(both[1]);
	return ret;
}

static void warn_of_labels(const struct leap_pooling *pool,
			   struct leap_diag *diag)
{
	const struct leap_results *first = &pool->parts.at->results;
	const char *label = leap_json_text(first->info, "label", NULL);

	for (size_t i = pool->parts.count; label && --i;) {
		const struct leap_results *part = &pool->parts.at[i].results;
		const char *other = leap_json_text(part->info, "label", label);

		if (!strcmp(label, other))
			continue;
		leap_warn(diag,
			  "%s: has the label \"%s\" and %s has \"%s\", so what "
			  "is pooled may be two versions of the workload",
			  part->run->folder.text, other,
			  first->run->folder.text, label);
		return;
	}
}

int leap_pooling_warn_of_setups(const struct leap_pooling *pool,
				struct leap_diag *diag)
{
	const struct leap_results *first = &pool->parts.at->results;
	struct differences found = { .diag = diag, .facts = leap_pool_new() };
	struct leap_diag notes = { .on_warning = note_difference,
				   .context = &found };

	found.failed = !found.facts;
	for (size_t i = 1; i < pool->parts.count && !found.failed; i++) {
		const struct leap_results *part = &pool->parts.at[i].results;

		if (warn_of_options(first, part, &notes) ||
		    leap_setup_differences(*first, *part, &notes))
			found.failed = true;
	}
	leap_pool_free(found.facts);
	if (found.failed)
		return leap_fail_memory(diag);
	if (found.count > MOST_TOLD)
		leap_warn(diag,
			  "%zu more facts differ; `leap compare RUN_A RUN_B` "
			  "lists those of two runs",
			  found.count - MOST_TOLD);
	if (found.count)
		leap_warn(diag,
			  "the pooled means therefore mix several setups, but "
			  "commands are still paired within each round");
	warn_of_labels(pool, diag);
	return 0;
}
