/* The order of commits, from what their runs recorded. */
#include "base/print.h"
#include "report/tags/commits.h"
#include "tests/support/harness.h"

/* A commit is named by one digit, which its id repeats. A count of 0 is none.
 */
struct made_up {
	char name;
	int time, author_time, count;
	const char *ancestors;
};

static struct leap_commit_id id_of(char name)
{
	struct leap_commit_id id = { "" };

	memset(id.text, name, 40);
	return id;
}

static void add(struct leap_commits *commits, const struct made_up *made)
{
	cJSON *info = cJSON_CreateObject();
	cJSON *json = cJSON_AddObjectToObject(info, "commit");
	cJSON *ancestors = cJSON_AddArrayToObject(json, "ancestors");
	const struct leap_commit *commit;

	leap_json_add_text(json, "id", id_of(made->name).text);
	cJSON_AddNumberToObject(json, "time", made->time);
	cJSON_AddNumberToObject(json, "author_time", made->author_time);
	if (made->count)
		cJSON_AddNumberToObject(json, "count", made->count);
	for (const char *at = made->ancestors; *at; at++)
		leap_json_add_text(ancestors, NULL, id_of(*at).text);
	assert_int_equal(leap_commits_add(commits, info, &commit), 0);
	assert_non_null(commit);
	cJSON_Delete(info);
}

/* Returns the names in order, with ? for a tie and / for another branch. */
static struct leap_phrase order_of(const struct made_up *made)
{
	static const char *const doubts[] = { "", "?", "/" };
	const struct leap_commit *ranked[8] = { 0 };
	struct leap_commits commits = { 0 };
	struct leap_phrase order = { "" };

	for (; made->name; made++)
		add(&commits, made);
	assert_int_equal(leap_commits_rank(&commits), 0);
	for (size_t i = 0; i < commits.all.count; i++)
		ranked[commits.all.at[i]->rank] = commits.all.at[i];
	for (size_t i = 1; ranked[i]; i++)
		leap_append(order.text, sizeof(order.text), "%s%c",
			    i > 1 ? doubts[leap_commits_doubt(ranked[i - 1],
							      ranked[i])] :
				    "",
			    *ranked[i]->id.text);
	leap_commits_free(&commits);
	return order;
}

static void test_orders(void **state)
{
	static const struct {
		const char *what, *order;
		struct made_up commits[5];
	} cases[] = {
		{ "wrong clocks, in full clones",
		  "cba",
		  { { 'a', 1, 1, 900, "1" },
		    { 'b', 2, 2, 500, "2" },
		    { 'c', 3, 3, 100, "3" } } },
		{ "wrong clocks, in shallow clones",
		  "cba",
		  { { 'a', 1, 1, 0, "b" },
		    { 'b', 2, 2, 0, "c" },
		    { 'c', 3, 3, 0, "1" } } },
		{ "a rebase, with gaps",
		  "cab",
		  { { 'a', 9, 2, 0, "1" },
		    { 'b', 9, 3, 0, "2" },
		    { 'c', 9, 1, 0, "3" } } },
		{ "nothing to tell by",
		  "a?b",
		  { { 'a', 9, 9, 0, "1" }, { 'b', 9, 9, 0, "2" } } },
		{ "a full clone among shallow ones",
		  "ba",
		  { { 'a', 2, 2, 7, "1" }, { 'b', 1, 1, 0, "2" } } },
		{ "a merge after both its parents",
		  "ab/cd",
		  { { 'd', 0, 0, 4, "bca" },
		    { 'c', 3, 3, 2, "a" },
		    { 'b', 2, 2, 2, "a" },
		    { 'a', 1, 1, 1, "" } } },
		{ "siblings in shallow clones",
		  "a/b",
		  { { 'a', 1, 1, 0, "1" }, { 'b', 2, 2, 0, "1" } } },
		{ "a commit that was counted once",
		  "ba",
		  { { 'a', 1, 1, 200, "1" },
		    { 'a', 1, 1, 0, "1" },
		    { 'b', 2, 2, 100, "2" } } },
		{ "a forged cycle",
		  "ba",
		  { { 'a', 1, 1, 0, "ab" }, { 'b', 2, 2, 0, "a" } } },
	};

	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		struct leap_phrase order = order_of(cases[i].commits);

		require(!strcmp(order.text, cases[i].order), "%s: %s, not %s",
			cases[i].what, order.text, cases[i].order);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_orders) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
