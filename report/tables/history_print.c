#include "report/tables/history_print.h"

#include <math.h>

#include "report/stats/rounding.h"
#include "report/tables/wrap.h"
#include "report/tags/estimate.h"

static const char *const each_names[] = { "caliper", "iteration",
					  "unit of work" };

/* `prefix` is NULL for the full text. */
static void put_point(FILE *out, const struct leap_history_point *point,
		      const struct leap_prefix *prefix, bool tested)
{
	bool known = isfinite(point->ci_half_j);

	if (prefix) {
		double margin_j = leap_estimate_margin(&(struct leap_estimate){
			.ci_half = point->ci_half_j, .err = point->err_j });
		struct leap_rounded mean =
			leap_round_to(point->mean_j / prefix->factor,
				      margin_j / prefix->factor);

		known = isfinite(margin_j);
		fprintf(out, "  %9s %s %-6s %sJ  ", mean.value.text,
			known ? "±" : " ", known ? mean.half.text : "",
			prefix->symbol);
	} else {
		fprintf(out, "  %14s J %2s%-8s ",
			leap_six_digits(point->mean_j).text, known ? "+-" : "",
			known ? leap_digits(point->ci_half_j, 2).text : "");
	}
	leap_print(out, "%s%s%s%s%s\n", point->run,
		   LEAP_OPTIONAL("  ", point->label),
		   leap_flags_note(point->flags).text,
		   tested ? "" : "  (no commit, so not tested)");
}

/* Returns what tells `point` from `other`: its label, or else its run. */
static const char *name_of(const struct leap_history_point *point,
			   const struct leap_history_point *other)
{
	return point->label && point->label != other->label ? point->label :
							      point->run;
}

static void put_order(FILE *out, const struct leap_history_series *series)
{
	const struct leap_history_point *later =
		&series->points[series->doubt_at];

	if (!series->by_commit)
		fputs("  In the order of measuring, as too few runs have a "
		      "commit.\n",
		      out);
	else
		fprintf(out, "  In the order of the commits%s.\n",
			series->merged ? "; the runs of one count as one" : "");
	if (series->doubt == LEAP_DOUBT_TIED)
		leap_print(out,
			   "  Whether %s came before %s is unknown; measure in "
			   "a full clone.\n",
			   name_of(later - 1, later),
			   name_of(later, later - 1));
	else if (series->doubt == LEAP_DOUBT_BRANCHED)
		leap_print(
			out,
			"  %s does not descend from %s; give the runs of one "
			"branch only.\n",
			name_of(later, later - 1), name_of(later - 1, later));
}

static void put_finding(FILE *out, const struct leap_history_series *series,
			bool brief)
{
	const struct leap_history_point *at = &series->points[series->step_at];
	double pct = fabs(series->change_pct);
	/* The change has no interval, so it gets the two digits of one. */
	struct leap_numeral size =
		brief ? leap_round_to(pct, pct).value : leap_decimals(pct, 1);
	struct leap_numeral p = leap_digits(series->p_value, 2);
	bool up = series->change_pct > 0;

	if (series->finding == LEAP_STEP) {
		const char *last =
			series->labelled ? name_of(at - 1, at) : NULL;

		leap_print(out,
			   "  It stepped %s by %s %% at %s%s%s (p = %s).\n",
			   up ? "up" : "down", size.text, name_of(at, at - 1),
			   LEAP_OPTIONAL(", after ", last), p.text);
	} else if (series->finding == LEAP_TREND) {
		fprintf(out,
			"  It %s steadily, by %s %% of its mean (p = %s).\n",
			up ? "rose" : "fell", size.text, p.text);
	} else if (series->finding == LEAP_NO_CHANGE) {
		fputs("  No step or trend stands out from how these runs "
		      "differ.\n",
		      out);
	} else {
		fputs("  It takes three runs to find a step or a trend.\n",
		      out);
	}
}

static struct leap_prefix prefix_of(const struct leap_history_series *series)
{
	double largest_j = 0;

	for (size_t at = 0; at < series->count; at++)
		largest_j = fmax(largest_j, fabs(series->points[at].mean_j));
	return leap_shared_prefix(largest_j, "J");
}

static void put_series(FILE *out, const struct leap_history_series *series,
		       bool alone, bool brief)
{
	const struct leap_history_point *points = series->points;
	struct leap_prefix prefix = prefix_of(series);
	struct leap_wrap wrap;

	out = leap_wrap_begin(&wrap, out, brief);
	leap_print(out, "Over time: %s, for each %s\n", points->series,
		   each_names[points->each]);
	if (brief)
		put_finding(out, series, true);
	for (size_t at = 0; at < series->count; at++)
		put_point(out, &points[at], brief ? &prefix : NULL,
			  at < series->tested);
	if (alone || series->labelled)
		put_order(out, series);
	if (!brief)
		put_finding(out, series, false);
	leap_wrap_end(&wrap, 4);
}

static bool is_shown(const struct leap_history_series *series, bool alone)
{
	return alone ||
	       (series->count >= LEAP_FEWEST_HISTORY_RUNS &&
		(series->points->each != LEAP_EACH_WORK || series->labelled));
}

void leap_history_text(FILE *out, const struct leap_history *history,
		       bool alone, bool brief)
{
	size_t printed = 0;

	for (int early = 1; early >= 0; early--)
		for (size_t i = 0; i < history->series.count; i++) {
			const struct leap_history_series *series =
				&history->series.at[i];
			bool changed = series->finding > LEAP_NO_CHANGE;

			if (!is_shown(series, alone) ||
			    (brief && changed) != early)
				continue;
			if (printed++ || !alone)
				fputc('\n', out);
			put_series(out, series, alone, brief);
		}
}

static const char *const columns[] = {
	"series",	 "tag",	     "command", "rail",	      "source",
	"unit",		 "position", "run",	"label",      "commit",
	"started",	 "n",	     "mean_j",	"ci_low_j",   "ci_high_j",
	"flags",	 "order",    "finding", "change_pct", "p_value",
	"step_position",
};

static void put_series_cells(struct leap_table *table,
			     const struct leap_history_series *series)
{
	static const char *const orders[] = { "commits", "commits-tied",
					      "commits-branched" };
	static const char *const findings[] = { NULL, "none", "step", "trend" };

	leap_table_text(table, series->by_commit ? orders[series->doubt] :
						   "measuring");
	leap_table_text(table, findings[series->finding]);
	leap_table_number(table, series->change_pct);
	leap_table_number(table, series->p_value);
	leap_table_number(table, series->finding == LEAP_STEP ?
					 (double)series->step_at + 1 :
					 NAN);
}

/* It is the summary's word, even where an iteration has only one caliper. */
static const char *unit_of(const struct leap_history_point *point)
{
	if (point->each == LEAP_EACH_WORK)
		return "work";
	return point->by_iteration ? "iteration" : "caliper";
}

void leap_history_tidy(struct leap_table *table,
		       const struct leap_history *history)
{
	leap_table_begin(table, columns, LEAP_COUNT(columns));
	for (size_t i = 0; i < history->series.count; i++) {
		const struct leap_history_series *series =
			&history->series.at[i];

		for (size_t at = 0; at < series->count; at++) {
			const struct leap_history_point *point =
				&series->points[at];

			leap_table_number(table, (double)i + 1);
			leap_table_text(table, point->tag);
			leap_table_text(table, point->command);
			leap_table_text(table, point->rail);
			leap_table_text(table, point->source);
			leap_table_text(table, unit_of(point));
			leap_table_number(table, at < series->tested ?
							 (double)at + 1 :
							 NAN);
			leap_table_text(table, point->run);
			leap_table_text(table, point->label);
			leap_table_text(table, point->commit ?
						       point->commit->id.text :
						       NULL);
			leap_table_text(table, point->started);
			leap_table_number(table, (double)point->n);
			leap_table_number(table, point->mean_j);
			leap_table_number(table,
					  point->mean_j - point->ci_half_j);
			leap_table_number(table,
					  point->mean_j + point->ci_half_j);
			leap_table_text(
				table, leap_flag_names(point->flags, ',').text);
			put_series_cells(table, series);
		}
	}
}
