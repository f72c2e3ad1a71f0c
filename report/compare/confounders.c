#include "report/compare/confounders.h"

#include <stdlib.h>

#include "report/tags/causes.h"

/* The first verdict that a cause may explain, and how many it may in all. */
struct charge {
	const struct leap_contrast *first;
	struct leap_blame blame;
	size_t count;
};

static struct leap_blame examine(const struct leap_comparison *comparison,
				 const struct leap_contrast *row)
{
	struct leap_conditions a =
		leap_conditions_of(comparison->a.summary, row->a.row);
	struct leap_conditions b =
		leap_conditions_of(comparison->b.summary, row->b.row);
	bool b_more = row->verdict == LEAP_MORE;
	struct leap_blame blame = leap_blame_difference(
		b_more ? &b : &a, b_more ? &a : &b,
		comparison->by == LEAP_TWO_RUNS,
		comparison->tests ? comparison->tests : 1);

	free(a.at);
	free(b.at);
	return blame;
}

static void warn(const struct charge *charge, struct leap_diag *diag)
{
	const struct leap_contrast *row = charge->first;
	bool b_more = row->verdict == LEAP_MORE;
	struct leap_phrase subject =
		leap_phrase("the difference in %.100s", row->b.row->tag);

	if (charge->count > 1)
		leap_append(subject.text, sizeof(subject.text),
			    " (and in %zu more)", charge->count - 1);
	leap_blame_warn(
		charge->blame, subject.text,
		leap_phrase("for \"%.200s\"", (b_more ? row->b : row->a).name)
			.text,
		leap_phrase("for \"%.200s\"", (b_more ? row->a : row->b).name)
			.text,
		diag);
}

void leap_warn_of_confounders(const struct leap_comparison *comparison,
			      struct leap_diag *diag)
{
	struct charge charges[LEAP_CAUSES + 1] = { 0 };
	const struct leap_summary_row *last = NULL;

	/* Two tags share their iterations, and so their conditions. */
	if (comparison->by == LEAP_TWO_TAGS)
		return;
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];
		const struct leap_summary_row *first_rail =
			row->b.row - row->b.row->rail;
		struct leap_blame blame;

		if (row->verdict == LEAP_NO_VERDICT || first_rail == last)
			continue;
		last = first_rail;
		blame = examine(comparison, row);
		if (!charges[blame.cause].count++)
			charges[blame.cause] = (struct charge){ row, blame, 1 };
	}
	for (size_t cause = 0; cause < LEAP_CAUSES; cause++)
		if (charges[cause].count)
			warn(&charges[cause], diag);
}
