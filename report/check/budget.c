#include "report/check/budget.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_source.h"
#include "base/number.h"
#include "run/control.h"

#define EXAMPLE "{\"tag\": \"@command\", \"max_j\": 9}"

static const struct leap_limit kinds[] = {
	{ .key = "max_j", .quantity = LEAP_ENERGY },
	{ .key = "max_j_per_work", .quantity = LEAP_ENERGY_PER_WORK },
	{ .key = "max_w", .quantity = LEAP_POWER },
	{ .key = "max_c", .quantity = LEAP_CHARGE },
	{ .key = "max_a", .quantity = LEAP_CURRENT },
	{ .key = "max_s", .quantity = LEAP_TIME },
	{ .key = "max_rss_mib", .quantity = LEAP_PEAK_MEMORY },
	{ .key = "max_written_mib", .quantity = LEAP_BYTES_WRITTEN },
	{ .key = "max_increase_pct",
	  .quantity = LEAP_ENERGY,
	  .relative = true },
	{ .key = "max_j_per_work_increase_pct",
	  .quantity = LEAP_ENERGY_PER_WORK,
	  .relative = true },
	{ .key = "max_w_increase_pct",
	  .quantity = LEAP_POWER,
	  .relative = true },
	{ .key = "max_s_increase_pct",
	  .quantity = LEAP_TIME,
	  .relative = true },
	{ .key = "max_rss_increase_pct",
	  .quantity = LEAP_PEAK_MEMORY,
	  .relative = true },
	{ .key = "max_written_increase_pct",
	  .quantity = LEAP_BYTES_WRITTEN,
	  .relative = true },
};

struct reader {
	struct leap_budget *budget;
	struct leap_diag *diag;
};

#define fail_at(reader, item, ...)                             \
	leap_fail_line((reader)->diag, (reader)->budget->path, \
		       leap_json_line(item), __VA_ARGS__)

static const cJSON *member(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* A misspelt or repeated key would be a limit that is never checked. */
static int check_entry_keys(const struct reader *reader, const cJSON *entry)
{
	const char *keys[LEAP_COUNT(kinds) + 3] = { "tag", "rail", "net" };

	for (size_t i = 0; i < LEAP_COUNT(kinds); i++)
		keys[i + 3] = kinds[i].key;
	return leap_json_check_keys(entry, keys, LEAP_COUNT(keys),
				    reader->budget->path, "", reader->diag);
}

static int get_name(const struct reader *reader, const cJSON *entry,
		    const char *key, const char **name)
{
	const cJSON *item = member(entry, key);

	if (!item || cJSON_IsNull(item))
		return 0;
	if (!cJSON_IsString(item) || !item->valuestring[0])
		return fail_at(
			reader, item,
			"\"%s\" is not a name; give one in double quotes", key);
	*name = item->valuestring;
	return 0;
}

static int add_limit(const struct reader *reader, const cJSON *item,
		     struct leap_limit limit)
{
	limit.line = leap_json_line(item);
	limit.most = cJSON_IsNumber(item) ? item->valuedouble : NAN;
	if (cJSON_IsString(item) &&
	    leap_parse_double(item->valuestring, &limit.most))
		limit.most = NAN;
	if (!isfinite(limit.most))
		return fail_at(reader, item,
			       "\"%s\" is not a number; give one such as 2.5, "
			       "with no unit",
			       limit.key);
	if (limit.relative ? limit.most <= -100 : limit.most < 0)
		return fail_at(reader, item, "\"%s\" can never be met; give %s",
			       limit.key,
			       limit.relative ? "more than -100" : "0 or more");
	if (leap_is_resource(limit.quantity) &&
	    strcmp(limit.tag, LEAP_TAG_COMMAND) != 0)
		return fail_at(reader, item,
			       "\"%s\" is known only for the whole workload; "
			       "move it to an entry with \"tag\": \"@command\"",
			       limit.key);
	return LEAP_PUSH(reader->budget->limits, limit) ?
		       leap_fail_memory(reader->diag) :
		       0;
}

static int read_entry(const struct reader *reader, const cJSON *entry)
{
	size_t before = reader->budget->limits.count;
	const cJSON *net = member(entry, "net");
	const char *rail = NULL;
	const char *tag = NULL;
	int ret;

	if (!cJSON_IsObject(entry))
		return fail_at(
			reader, entry,
			"this is not an entry; write one such as " EXAMPLE);
	ret = check_entry_keys(reader, entry);
	if (!ret)
		ret = get_name(reader, entry, "tag", &tag);
	if (!ret)
		ret = get_name(reader, entry, "rail", &rail);
	if (ret)
		return ret;
	if (!tag)
		return fail_at(reader, entry,
			       "this entry has no \"tag\"; give a caliper's, "
			       "or \"@command\" for the whole workload");
	if (net && !cJSON_IsBool(net))
		return fail_at(reader, net,
			       "\"net\" has an unusable value; give true or "
			       "false, without quotes");
	for (size_t i = 0; i < LEAP_COUNT(kinds) && !ret; i++) {
		struct leap_limit limit = kinds[i];
		const cJSON *item = member(entry, limit.key);

		limit.tag = tag;
		limit.rail = rail;
		limit.net =
			cJSON_IsTrue(net) && leap_is_of_power(limit.quantity);
		if (item)
			ret = add_limit(reader, item, limit);
	}
	if (!ret && reader->budget->limits.count == before)
		return fail_at(reader, entry,
			       "this entry sets no limit; add one such as "
			       "\"max_j\" or \"max_increase_pct\"");
	return ret;
}

int leap_budget_load(const char *path, struct leap_budget *budget,
		     struct leap_diag *diag)
{
	static const char *const keys[] = { "budgets" };
	const struct reader reader = { budget, diag };
	const cJSON *list;
	int ret;

	*budget = (struct leap_budget){ .path = path };
	ret = leap_json_read(path, &budget->json, diag);
	if (!ret && cJSON_IsObject(budget->json))
		ret = leap_json_check_keys(budget->json, keys, LEAP_COUNT(keys),
					   path, "", diag);
	if (ret)
		return ret;
	list = member(budget->json, "budgets");
	if (!cJSON_IsArray(list) || !list->child)
		return fail_at(&reader, list ? list : budget->json,
			       "has no list of budgets to check; write "
			       "{\"budgets\": [" EXAMPLE "]}");
	for (const cJSON *entry = list->child; entry && !ret;
	     entry = entry->next)
		ret = read_entry(&reader, entry);
	return ret;
}

void leap_budget_free(struct leap_budget *budget)
{
	free(budget->limits.at);
	cJSON_Delete(budget->json);
	*budget = (struct leap_budget){ 0 };
}
