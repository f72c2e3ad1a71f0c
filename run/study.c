#include "run/study.h"

#include <math.h>
#include <stdlib.h>

#include "base/string_pool.h"
#include "base/suggest.h"

/* These set a warm-up's number and a session's apart from an iteration's. */
#define WARMUP_BIT 0x80000000U
#define SESSION_BIT 0x40000000U

const char *const leap_fact_names[LEAP_FIXED_FACTS] = {
	"user_s",	 "system_s",	  "max_rss_kib",
	"temperature_c", "frequency_mhz", "others_cpu_s",
};

static const cJSON *first_of(const cJSON *object, const char *key, int type)
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);

	return item && (item->type & type) ? item->child : NULL;
}

static int add_parameters(struct leap_study *study, const cJSON *values)
{
	if (!values || !cJSON_IsObject(values))
		return LEAP_PUSH(study->values, NULL);
	for (const cJSON *value = values->child; value; value = value->next)
		if (leap_index_of(value->string, study->parameters.at,
				  study->parameters.count) ==
			    study->parameters.count &&
		    LEAP_PUSH(study->parameters, value->string))
			return -ENOMEM;
	return LEAP_PUSH(study->values, values);
}

static const char *text_of(const cJSON *item)
{
	return item && cJSON_IsString(item) ? item->valuestring : "";
}

static int add_command(struct leap_study *study, const char *label,
		       const cJSON *script, const cJSON *template,
		       const cJSON *values)
{
	struct leap_pooled *entry = leap_pool_intern(study->labels, label);

	if (!entry)
		return -ENOMEM;
	if (entry->count)
		return 0;
	if (add_parameters(study, values) ||
	    LEAP_PUSH(study->scripts, text_of(script)) ||
	    LEAP_PUSH(study->templates, text_of(template)) ||
	    LEAP_PUSH(study->commands, label))
		return -ENOMEM;
	entry->count = (uint32_t)study->commands.count;
	return 0;
}

static uint64_t key_of(size_t place, struct leap_execution execution)
{
	uint32_t number = execution.iteration ? execution.iteration :
						execution.session | SESSION_BIT;

	return leap_hash_pair((uint32_t)place,
			      execution.warmup ? execution.warmup | WARMUP_BIT :
						 number);
}

/* `warmups` counts each command's so far, since run.json does not number them.
 */
static int add_iteration(struct leap_study *study, const cJSON *entry,
			 uint32_t *warmups)
{
	const char *command = leap_json_text(entry, "command", NULL);
	const cJSON *metrics =
		cJSON_GetObjectItemCaseSensitive(entry, "metrics");
	double iteration = leap_json_number(entry, "iteration", 0);
	double session = leap_json_number(entry, LEAP_SESSION_KEY, 0);
	size_t place = leap_study_place(study, command);
	size_t row =
		study->facts.count / (LEAP_FIXED_FACTS + study->metrics.count);
	bool warmup =
		cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(entry, "warmup"));
	struct leap_execution execution;
	int ret = 0;

	if (!(iteration >= 0 && iteration < SESSION_BIT) ||
	    !(session >= 0 && session < SESSION_BIT) ||
	    (command && place == study->commands.count))
		return 0;
	execution = (struct leap_execution){ command, (uint32_t)iteration,
					     warmup ? ++warmups[place] : 0,
					     (uint32_t)session };
	if (!warmup &&
	    cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(entry, "timed_out")))
		ret = leap_hash_put(&study->timeouts, place,
				    leap_hash_get(&study->timeouts, place) + 1);
	for (size_t i = 0; i < LEAP_FIXED_FACTS && !ret; i++)
		ret = LEAP_PUSH(
			study->facts,
			leap_json_number(entry, leap_fact_names[i], NAN));
	for (size_t i = 0; i < study->metrics.count && !ret; i++)
		ret = LEAP_PUSH(
			study->facts,
			leap_json_number(metrics, study->metrics.at[i], NAN));
	return ret ? ret :
		     leap_hash_put(&study->rows, key_of(place, execution),
				   (uint32_t)row + 1);
}

int leap_study_read_commands(const cJSON *info, struct leap_study *study)
{
	const cJSON *script = first_of(info, "scripts", cJSON_Array);
	const cJSON *template = first_of(info, "templates", cJSON_Array);
	const cJSON *values = first_of(info, "parameters", cJSON_Array);
	int ret;

	*study = (struct leap_study){ .labels = leap_pool_new() };
	study->label = leap_json_text(info, "label", NULL);
	ret = study->labels ? 0 : -ENOMEM;
	for (const cJSON *label = first_of(info, "commands", cJSON_Array);
	     label && !ret; label = label->next) {
		if (cJSON_IsString(label))
			ret = add_command(study, label->valuestring, script,
					  template, values);
		script = script ? script->next : NULL;
		template = template ? template->next : NULL;
		values = values ? values->next : NULL;
	}
	return ret;
}

int leap_study_read(const cJSON *info, struct leap_study *study)
{
	int ret = leap_study_read_commands(info, study);
	uint32_t *warmups;

	for (const cJSON *metric = first_of(info, "metrics", cJSON_Object);
	     metric && !ret; metric = metric->next)
		ret = LEAP_PUSH(study->metrics, metric->string);
	warmups = ret ? NULL :
			calloc(study->commands.count + 1, sizeof(*warmups));
	if (!warmups)
		return -ENOMEM;
	for (const cJSON *entry = first_of(info, "runs", cJSON_Array);
	     entry && !ret; entry = entry->next)
		ret = add_iteration(study, entry, warmups);
	free(warmups);
	return ret;
}

void leap_study_free(struct leap_study *study)
{
	free((void *)study->commands.at);
	free((void *)study->scripts.at);
	free((void *)study->templates.at);
	free((void *)study->parameters.at);
	free((void *)study->metrics.at);
	free((void *)study->values.at);
	free(study->facts.at);
	leap_pool_free(study->labels);
	leap_hash_free(&study->rows);
	leap_hash_free(&study->timeouts);
	*study = (struct leap_study){ 0 };
}

size_t leap_study_place(const struct leap_study *study, const char *command)
{
	const struct leap_pooled *entry =
		command && study->labels ?
			leap_pool_find(study->labels, command) :
			NULL;

	return entry ? entry->count - 1 : study->commands.count;
}

const char *leap_study_parameter(const struct leap_study *study,
				 const char *command, const char *name)
{
	size_t place = leap_study_place(study, command);

	return place < study->commands.count ?
		       leap_json_text(study->values.at[place], name, NULL) :
		       NULL;
}

const double *leap_study_facts(const struct leap_study *study,
			       struct leap_execution execution)
{
	size_t place = leap_study_place(study, execution.command);
	size_t row = leap_hash_get(&study->rows, key_of(place, execution));

	if (!row || (execution.command && place == study->commands.count))
		return NULL;
	return study->facts.at +
	       (row - 1) * (LEAP_FIXED_FACTS + study->metrics.count);
}

uint32_t leap_study_timeouts(const struct leap_study *study,
			     const char *command)
{
	size_t place;

	/* A shortcut: this is asked of every caliper of every run. */
	if (!study->timeouts.count)
		return 0;
	place = leap_study_place(study, command);
	if (command && place == study->commands.count)
		return 0;
	return leap_hash_get(&study->timeouts, place);
}
