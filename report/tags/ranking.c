#include "report/tags/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/string_pool.h"
#include "report/tags/estimate.h"

/* The rows of one command's tag. */
struct entrant {
	size_t first_row;
	size_t contest; /* only entrants of one contest are ranked together */
	double value; /* INFINITY for none */
};

struct ranking {
	const struct leap_summary *summary;
	size_t rails;
	LEAP_ARRAY(struct entrant) entrants;
	bool has_values;
};

bool leap_row_is_workload(const struct leap_summary_row *row)
{
	return *row->tag != '@' || !strcmp(row->tag, LEAP_TAG_COMMAND);
}

static int compare_entrants(const void *left, const void *right)
{
	const struct entrant *a = left;
	const struct entrant *b = right;

	if (a->contest != b->contest)
		return LEAP_ORDER(a->contest, b->contest);
	return a->value != b->value ? LEAP_ORDER(a->value, b->value) :
				      LEAP_ORDER(a->first_row, b->first_row);
}

static int enter(struct ranking *ranking, size_t rail,
		 const struct leap_variable *variable, double sign, bool by_tag)
{
	struct leap_string_pool *contests = leap_pool_new();
	int ret = contests ? 0 : -ENOMEM;

	for (size_t i = 0; i < ranking->summary->rows.count && !ret;
	     i += ranking->rails) {
		const struct leap_summary_row *row =
			&ranking->summary->rows.at[i + rail];
		struct leap_pooled *contest;
		struct leap_estimate estimate;

		if (!leap_row_is_workload(row))
			continue;
		contest = leap_pool_intern(
			contests, by_tag || *row->tag == '@' ? row->tag : "");
		ret = contest ? leap_estimate(row, variable, &estimate) :
				-ENOMEM;
		if (ret)
			break;
		if (!contest->count)
			contest->count = (uint32_t)ranking->entrants.count + 1;
		ranking->has_values |= !isnan(estimate.value);
		estimate.value = isnan(estimate.value) ? INFINITY :
							 sign * estimate.value;
		ret = LEAP_PUSH(ranking->entrants,
				((struct entrant){ i, contest->count,
						   estimate.value }));
	}
	leap_pool_free(contests);
	return ret;
}

static int reorder(struct ranking *ranking)
{
	struct leap_summary_row *rows = ranking->summary->rows.at;
	size_t count = ranking->summary->rows.count;
	struct leap_summary_row *before = calloc(count, sizeof(*before));
	const struct entrant *next = ranking->entrants.at;

	if (!before)
		return -ENOMEM;
	memcpy(before, rows, count * sizeof(*rows));
	qsort(ranking->entrants.at, ranking->entrants.count, sizeof(*next),
	      compare_entrants);
	for (size_t i = 0; i < count; i += ranking->rails)
		if (leap_row_is_workload(&before[i]))
			memcpy(rows + i, before + next++->first_row,
			       ranking->rails * sizeof(*rows));
	free(before);
	return 0;
}

int leap_rank_rows(const struct leap_report *report,
		   const struct leap_summary *summary, size_t rail,
		   const char *name, struct leap_diag *diag)
{
	struct ranking ranking = { .summary = summary,
				   .rails = report->rail_count };
	bool descends = *name == '-';
	struct leap_variable variable;
	int ret = leap_variable_find(report, name + descends, &variable, diag);

	if (ret)
		return ret;
	ret = enter(&ranking, rail, &variable, descends ? -1 : 1,
		    leap_report_has_several_commands(report));
	if (!ret && ranking.has_values)
		ret = reorder(&ranking);
	free(ranking.entrants.at);
	if (ret)
		return leap_fail_memory(diag);
	if (ranking.has_values)
		return 0;
	return leap_fail(diag, -ENODATA,
			 "%s: no row has a number for \"%s\" on %s; sort by "
			 "another quantity",
			 report->run_name, variable.name,
			 report->rail_names[rail]);
}
