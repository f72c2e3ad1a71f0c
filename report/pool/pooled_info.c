#include "report/pool/pooled_info.h"

#include <string.h>

#include "base/suggest.h"
#include "run/label.h"
#include "run/sessions.h"

/* These are joined, or hold for one session only. */
static const char *const own_keys[] = {
	"runs",		  "failed_hook", "pauses",
	"control",	  "parameters",	 LEAP_FIRST_ITERATION_KEY,
	LEAP_OWN_CPU_KEY,
};

static bool add_copy(cJSON *parent, const char *key, const cJSON *item)
{
	return leap_json_add(parent, key,
			     item ? cJSON_Duplicate(item, true) :
				    cJSON_CreateNull());
}

/* Returns the array or object at `key`, which is made if it has another type.
 */
static cJSON *ensure(cJSON *info, const char *key, int type)
{
	cJSON *item = leap_json_item(info, key);

	if (item && item->type & type)
		return item;
	cJSON_DeleteItemFromObjectCaseSensitive(info, key);
	return type == cJSON_Array ? cJSON_AddArrayToObject(info, key) :
				     cJSON_AddObjectToObject(info, key);
}

static cJSON *begin(const cJSON *first)
{
	cJSON *info = cJSON_CreateObject();
	bool ok = info;

	for (const cJSON *item = cJSON_IsObject(first) ? first->child : NULL;
	     item; item = item->next)
		if (leap_index_of(item->string, own_keys,
				  LEAP_COUNT(own_keys)) == LEAP_COUNT(own_keys))
			ok &= add_copy(info, item->string, item);
	cJSON_DeleteItemFromObjectCaseSensitive(info, "commands");
	cJSON_DeleteItemFromObjectCaseSensitive(info, "scripts");
	cJSON_DeleteItemFromObjectCaseSensitive(info, "templates");
	return leap_json_finish(info, ok);
}

static bool add_commands(cJSON *info, const struct leap_study *own)
{
	struct leap_study known;
	bool ok = !leap_study_read_commands(info, &known);

	for (size_t i = 0; i < own->commands.count && ok; i++) {
		const char *label = own->commands.at[i];

		if (leap_study_place(&known, label) < known.commands.count)
			continue;
		ok = leap_json_add_text(ensure(info, "commands", cJSON_Array),
					NULL, label) &&
		     leap_json_add_text(ensure(info, "scripts", cJSON_Array),
					NULL, own->scripts.at[i]) &&
		     leap_json_add_text(ensure(info, "templates", cJSON_Array),
					NULL, own->templates.at[i]) &&
		     add_copy(ensure(info, "parameters", cJSON_Array), NULL,
			      own->values.at[i]);
	}
	leap_study_free(&known);
	return ok;
}

static bool add_metrics(cJSON *info, const struct leap_results *own)
{
	const struct leap_study *study = &own->report->study;
	bool ok = true;

	for (size_t i = 0; i < study->metrics.count; i++) {
		const char *name = study->metrics.at[i];
		cJSON *all = ensure(info, "metrics", cJSON_Object);

		if (!leap_json_item(all, name))
			ok &= add_copy(all, name,
				       leap_json_item(leap_json_item(own->info,
								     "metrics"),
						      name));
	}
	return ok;
}

static bool add_iteration(cJSON *entries, const cJSON *entry, size_t session,
			  uint32_t rounds_before, uint32_t *last_round)
{
	cJSON *copy = cJSON_Duplicate(entry, true);
	cJSON *number = leap_json_item(copy, "iteration");

	if (cJSON_IsNumber(number) && number->valuedouble >= 1 &&
	    number->valuedouble < LEAP_NONE_REPLACED - rounds_before) {
		uint32_t round = (uint32_t)number->valuedouble + rounds_before;

		cJSON_SetNumberHelper(number, round);
		*last_round = round > *last_round ? round : *last_round;
	}
	cJSON_DeleteItemFromObjectCaseSensitive(copy, LEAP_SESSION_KEY);
	return leap_json_add(entries, NULL, copy) &&
	       cJSON_AddNumberToObject(copy, LEAP_SESSION_KEY, (double)session);
}

int leap_pooled_info_add(cJSON **info, const struct leap_pooling_part *part,
			 size_t session, uint32_t rounds_before,
			 uint32_t *last_round)
{
	const struct leap_results *own = &part->results;
	const cJSON *hook = leap_json_item(own->info, "failed_hook");
	const cJSON *entry;
	bool ok;

	if (!*info)
		*info = begin(own->info);
	ok = *info && add_commands(*info, &own->report->study) &&
	     add_metrics(*info, own);
	/* The first run's label must not stand for results of other code. */
	if (ok && strcmp(leap_json_text(*info, "label", ""),
			 leap_json_text(own->info, "label", "")) != 0)
		ok = leap_label_copy(*info, NULL);
	if (ok && hook && !part->is_resumed &&
	    !leap_json_item(*info, hook->string))
		ok = add_copy(*info, hook->string, hook);
	cJSON_ArrayForEach (entry, leap_json_item(own->info, "runs"))
		ok = ok &&
		     add_iteration(ensure(*info, "runs", cJSON_Array), entry,
				   session, rounds_before, last_round);
	return ok ? 0 : -ENOMEM;
}
