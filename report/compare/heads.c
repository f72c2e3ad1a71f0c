#include "report/compare/heads.h"

#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/suggest.h"

bool leap_is_compared(const struct leap_summary_row *row)
{
	return row->rail == 0 && strcmp(row->tag, LEAP_TAG_CAPTURE) != 0 &&
	       strcmp(row->tag, LEAP_TAG_IDLE) != 0;
}

static int by_place(const void *left, const void *right)
{
	const struct leap_head *a = left;
	const struct leap_head *b = right;

	return a->place != b->place ? LEAP_ORDER(a->place, b->place) :
				      LEAP_ORDER(a->row, b->row);
}

int leap_heads_list(struct leap_results run, struct leap_heads *heads)
{
	const struct leap_study *study = &run.report->study;
	struct leap_hash_map places = { 0 };
	int ret = 0;

	for (size_t i = 0; i < run.summary->rows.count && !ret; i++) {
		struct leap_head head = { .row = &run.summary->rows.at[i] };
		uintptr_t key = (uintptr_t)head.row->command;

		if (!key || !leap_is_compared(head.row))
			continue;
		/* Commands are interned, so equal ones have equal pointers. */
		head.place = leap_study_place(study, head.row->command);
		if (head.place == study->commands.count) {
			if (!leap_hash_get(&places, key))
				ret = leap_hash_put(&places, key,
						    (uint32_t)i + 1);
			head.place += leap_hash_get(&places, key);
		}
		if (!ret)
			ret = LEAP_PUSH(*heads, head);
	}
	leap_hash_free(&places);
	if (heads->count)
		qsort(heads->at, heads->count, sizeof(*heads->at), by_place);
	return ret;
}

struct leap_heads leap_heads_of_command(const struct leap_heads *all,
					size_t from)
{
	struct leap_heads own = { .at = all->at + from };

	while (from + own.count < all->count &&
	       own.at[own.count].place == own.at->place)
		own.count++;
	return own;
}

void leap_heads_warn_of_absent(const struct leap_report *report,
			       const struct leap_heads *all,
			       struct leap_diag *diag)
{
	const struct leap_study *study = &report->study;

	for (size_t i = 0, k = 0; i < study->commands.count; i++) {
		while (k < all->count && all->at[k].place < i)
			k++;
		if ((k == all->count || all->at[k].place != i) &&
		    leap_study_place(study, study->commands.at[i]) == i)
			leap_warn(diag,
				  "%s: \"%s\" never ran, so it is not compared",
				  report->run_name, study->commands.at[i]);
	}
}

int leap_heads_find_reference(const struct leap_comparison *comparison,
			      const struct leap_heads *all,
			      struct leap_heads *reference,
			      struct leap_diag *diag)
{
	const char *wanted = comparison->asked.reference;
	LEAP_ARRAY(const char *) labels = { 0 };
	int ret = 0;

	for (size_t i = 0; i < all->count && !ret; i += reference->count) {
		*reference = leap_heads_of_command(all, i);
		if (!wanted || !strcmp(wanted, reference->at->row->command)) {
			free(labels.at);
			return 0;
		}
		ret = LEAP_PUSH(labels, reference->at->row->command);
	}
	if (!ret && labels.count)
		ret = leap_fail(
			diag, -ENOENT,
			"%s: has no command \"%.200s\" to be the "
			"reference; %s",
			comparison->a.report->run_name, wanted,
			leap_hint(wanted, labels.at, labels.count).text);
	free(labels.at);
	return ret;
}
