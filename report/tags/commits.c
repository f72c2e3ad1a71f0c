#include "report/tags/commits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_map.h"
#include "base/minmax.h"
#include "base/print.h"

/* Marks a commit that waits for its ancestors' ranks. */
#define WAITING SIZE_MAX

static uint64_t key_of(const char *id)
{
	return strtoull(leap_phrase("%.*s", LEAP_ANCESTOR_DIGITS, id).text,
			NULL, 16);
}

static bool has_ancestor(const struct leap_commit *commit, uint64_t key)
{
	for (size_t i = 0; i < commit->ancestor_count; i++)
		if (commit->ancestors[i] == key)
			return true;
	return false;
}

static struct leap_commit *find_or_add(struct leap_commits *commits,
				       struct leap_commit_id id)
{
	struct leap_commit *commit;

	for (size_t i = 0; i < commits->all.count; i++)
		if (!strcmp(commits->all.at[i]->id.text, id.text))
			return commits->all.at[i];
	commit = malloc(sizeof(*commit));
	if (!commit || LEAP_PUSH(commits->all, commit)) {
		free(commit);
		return NULL;
	}
	*commit = (struct leap_commit){ id, key_of(id.text), .count = NAN };
	return commit;
}

/* One run may come from a shallow clone, and another from a full one. */
static void learn(struct leap_commit *commit, const cJSON *json,
		  const char *started)
{
	const cJSON *ancestors = cJSON_GetObjectItem(json, "ancestors");
	const cJSON *item;

	commit->time_s = leap_json_number(json, "time", 0);
	commit->author_time_s = leap_json_number(json, "author_time", 0);
	commit->count = leap_json_number(json, "count", commit->count);
	cJSON_ArrayForEach (item, ancestors) {
		if (cJSON_IsString(item) &&
		    commit->ancestor_count < LEAP_MOST_ANCESTORS &&
		    !has_ancestor(commit, key_of(item->valuestring)))
			commit->ancestors[commit->ancestor_count++] =
				key_of(item->valuestring);
	}
	if (!*commit->started || strcmp(started, commit->started) < 0)
		snprintf(commit->started, sizeof(commit->started), "%s",
			 started);
}

int leap_commits_add(struct leap_commits *commits, const cJSON *info,
		     const struct leap_commit **commit)
{
	const cJSON *json = cJSON_GetObjectItem(info, "commit");
	struct leap_commit_id id =
		leap_commit_id(leap_json_text(json, "id", ""));
	struct leap_commit *found;

	*commit = NULL;
	if (!*id.text || !isfinite(leap_json_number(json, "time", NAN)))
		return 0;
	found = find_or_add(commits, id);
	if (!found)
		return -ENOMEM;
	learn(found, json, leap_json_text(info, "started", ""));
	*commit = found;
	return 0;
}

/* A rebase gives its commits one time, but keeps those of their authors. */
static int order_by_times(const struct leap_commit *a,
			  const struct leap_commit *b)
{
	return a->time_s != b->time_s ?
		       LEAP_ORDER(a->time_s, b->time_s) :
		       LEAP_ORDER(a->author_time_s, b->author_time_s);
}

static int compare_commits(const void *left, const void *right, void *counted)
{
	const struct leap_commit *a = *(struct leap_commit *const *)left;
	const struct leap_commit *b = *(struct leap_commit *const *)right;
	int order = *(bool *)counted ? LEAP_ORDER(a->count, b->count) : 0;

	if (!order)
		order = order_by_times(a, b);
	if (!order)
		order = strcmp(a->started, b->started);
	return order ? order : strcmp(a->id.text, b->id.text);
}

/* Returns the index + 1 of the commit's first ancestor without a rank, or 0. */
static size_t unranked_ancestor(const struct leap_commits *commits,
				const struct leap_hash_map *places,
				const struct leap_commit *commit)
{
	size_t first = 0;

	for (size_t i = 0; i < commit->ancestor_count; i++) {
		size_t place = leap_hash_get(places, commit->ancestors[i]);

		if (place && !commits->all.at[place - 1]->rank &&
		    (!first || place < first))
			first = place;
	}
	return first;
}

/* Ranks the commits in their order, but each after its known ancestors. */
static void rank_in_order(const struct leap_commits *commits,
			  const struct leap_hash_map *places, size_t *stack)
{
	size_t ranked = 0;

	for (size_t i = 0; i < commits->all.count; i++) {
		size_t depth = !commits->all.at[i]->rank;

		stack[0] = i;
		while (depth) {
			struct leap_commit *top =
				commits->all.at[stack[depth - 1]];
			size_t next;

			top->rank = WAITING;
			next = unranked_ancestor(commits, places, top);
			if (next) {
				stack[depth++] = next - 1;
			} else {
				top->rank = ++ranked;
				depth--;
			}
		}
	}
}

int leap_commits_rank(struct leap_commits *commits)
{
	size_t count = commits->all.count;
	size_t *stack = calloc(count + 1, sizeof(*stack));
	struct leap_hash_map places = { 0 };
	int ret = stack ? 0 : -ENOMEM;
	bool counted = true;

	for (size_t i = 0; i < count; i++) {
		counted &= !isnan(commits->all.at[i]->count);
		commits->all.at[i]->rank = 0;
	}
	if (count)
		qsort_r((void *)commits->all.at, count,
			sizeof(struct leap_commit *), compare_commits,
			&counted);
	for (size_t i = 0; i < count && !ret; i++)
		ret = leap_hash_put(&places, commits->all.at[i]->key,
				    (uint32_t)i + 1);
	if (!ret)
		rank_in_order(commits, &places, stack);
	leap_hash_free(&places);
	free(stack);
	return ret;
}

/*
 * git listed the nearest ancestors with none before its own children. So an
 * ancestor whose count is less by K is among the first K of them.
 */
enum leap_order_doubt leap_commits_doubt(const struct leap_commit *earlier,
					 const struct leap_commit *later)
{
	double distance = later->count - earlier->count;
	bool siblings = later->ancestor_count == 1 &&
			has_ancestor(earlier, later->ancestors[0]);

	if (has_ancestor(later, earlier->key))
		return LEAP_NO_DOUBT;
	if (siblings || distance <= fmin((double)later->ancestor_count,
					 LEAP_NEAREST_ANCESTORS))
		return LEAP_DOUBT_BRANCHED;
	return order_by_times(earlier, later) || distance > 0 ? LEAP_NO_DOUBT :
								LEAP_DOUBT_TIED;
}

void leap_commits_free(struct leap_commits *commits)
{
	for (size_t i = 0; i < commits->all.count; i++)
		free(commits->all.at[i]);
	free((void *)commits->all.at);
}
