#include "report/compare/compare_brief.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "report/compare/compare_paper.h"
#include "report/compare/compare_print.h"
#include "report/compare/question.h"
#include "report/stats/rounding.h"
#include "report/tables/paper_summary.h"
#include "report/tables/paper_write.h"
#include "report/tables/shared_ends.h"
#include "report/tables/wrap.h"

/* Commands that are wider than this give up the words that all share. */
#define ROOMY_COMMAND 16

struct brief {
	const struct leap_comparison *comparison;
	const char *rail;
	const struct leap_contrast *first; /* of the rail's rows */
	size_t count;
	bool one_b; /* they all have the same B */
	bool one_a; /* they all have the same value of A */
	struct leap_shared_ends ends; /* of the commands */
	struct leap_paper paper;
};

static bool is_whole(const struct leap_contrast *row)
{
	return !strcmp(row->a.row->tag, LEAP_TAG_COMMAND);
}

/* Returns what tells a row from the others with its B, as " for ...", or "". */
static const char *scope_of(struct brief *brief,
			    const struct leap_contrast *row)
{
	enum leap_compared by = brief->comparison->by;
	const char *command = row->a.row->command;
	const char *scope = "";

	if (by != LEAP_TWO_TAGS && !is_whole(row))
		scope = leap_paper_format(&brief->paper, " for \"%s\"",
					  row->a.row->tag);
	if (by != LEAP_TWO_COMMANDS && command)
		scope = leap_paper_format(&brief->paper, "%s in \"%s\"", scope,
					  command);
	return scope;
}

static void note_left_out(struct brief *brief, const struct leap_side *side)
{
	struct leap_left_out left = leap_left_out_of(side->row);
	struct leap_paper *paper = &brief->paper;
	const char *command = brief->comparison->by == LEAP_TWO_COMMANDS ?
				      NULL :
				      side->row->command;

	if (left.count)
		leap_paper_note(
			paper,
			leap_paper_format(
				paper, "\"%s\"%s%s has %zu left out (%s).",
				side->name, LEAP_OPTIONAL(" in ", command),
				left.count,
				leap_flag_names(left.flags, ',').text));
}

static void put_text(struct brief *brief, const char *heading, const char *text)
{
	leap_paper_text(&brief->paper,
			(struct leap_paper_column){ LEAP_PAPER_TEXT,
						    .heading = heading },
			text);
}

static void put_mean(struct brief *brief, const char *heading,
		     const struct leap_side *side)
{
	const struct leap_paper_column column = {
		LEAP_PAPER_ROUNDED, .heading = heading, .own_prefixes = true,
		.unit = leap_variable_of(brief->comparison->asked.of).unit
	};

	leap_paper_put(&brief->paper, column,
		       (struct leap_paper_cell){ NULL, side->value,
						 side->margin, side->margin,
						 NAN });
}

static void add_row(struct brief *brief, const struct leap_contrast *row,
		    bool tagged)
{
	enum leap_compared by = brief->comparison->by;
	const char *reason = row->verdict == LEAP_NO_VERDICT ?
				     leap_reasons[row->reason].name :
				     NULL;
	const char *command = row->b.row->command;
	struct leap_phrase change = leap_contrast_change(row);
	struct leap_paper *paper = &brief->paper;

	/* The caption says whether the figures are simulated. */
	leap_paper_row(paper, false);
	if (by == LEAP_TWO_COMMANDS && brief->one_b)
		command = NULL;
	if (command && brief->ends.first)
		command = leap_paper_format(
			paper, "%s",
			leap_shared_ends_cut(&brief->ends, command).text);
	put_text(brief, "command", command);
	put_text(brief, "tag", tagged ? row->b.row->tag : NULL);
	if (!brief->one_a)
		put_mean(brief, "A", &row->a);
	put_mean(brief, "B", &row->b);
	put_text(brief, "change (95 % interval)",
		 *change.text ? change.text : NULL);
	put_text(brief, "verdict",
		 leap_paper_format(paper, "%s%s%s",
				   leap_change_names[row->verdict],
				   LEAP_OPTIONAL(": ", reason)));
	put_text(brief, "flags",
		 row->flags ? leap_flag_names(row->flags, ',').text : NULL);
}

static void note_row(struct brief *brief, const struct leap_contrast *row)
{
	const struct leap_reason_text *reason = &leap_reasons[row->reason];
	struct leap_paper *paper = &brief->paper;

	note_left_out(brief, &row->a);
	note_left_out(brief, &row->b);
	/* A single row's sentence has the rest. */
	if (brief->count == 1)
		return;
	if (row->verdict == LEAP_NO_VERDICT && reason->name)
		leap_paper_note(paper, leap_paper_format(paper, "%s: %s.",
							 reason->name,
							 reason->advice));
	if (leap_work_differs(brief->comparison, row))
		leap_paper_note(
			paper,
			leap_paper_format(
				paper,
				"\"%s\" does %s times the work%s: use --of %s.",
				row->b.name,
				leap_digits(row->b.work / row->a.work, 3).text,
				scope_of(brief, row),
				leap_of_by_work(brief->comparison)));
}

static void put_caption(FILE *out, struct brief *brief)
{
	const struct leap_comparison *comparison = brief->comparison;
	const struct leap_side *a = &brief->first->a;
	enum leap_of of = comparison->asked.of;
	struct leap_phrase value = leap_rounded_text(a->value, a->margin,
						     leap_variable_of(of).unit);
	struct leap_wrap wrap;

	out = leap_wrap_begin(&wrap, out, true);
	fputs(leap_of_captions[of], out);
	if (brief->one_b)
		leap_print(out, " of \"%s\"", brief->first->b.name);
	else
		fputs(" of each command", out);
	leap_print(out, " (B) against \"%s\" (A%s%s)", a->name,
		   LEAP_OPTIONAL(", ", brief->one_a ? value.text : NULL));
	if (of != LEAP_OF_TIME)
		leap_print(out, " %s %s",
			   strcmp(brief->rail, LEAP_TOTAL_RAIL) != 0 ? "on" :
								       "in",
			   brief->rail);
	fputs(comparison->a.report->simulated ? " (simulated):\n" : ":\n", out);
	leap_wrap_end(&wrap, 0);
}

/* Returns ends that cut nothing, unless the commands are too wide. */
static struct leap_shared_ends
find_ends(const struct leap_comparison *comparison)
{
	struct leap_shared_ends ends = { 0 };
	bool is_wide = false;

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (!row->a.row->command || !row->b.row->command)
			return (struct leap_shared_ends){ 0 };
		leap_shared_ends_add(&ends, row->a.row->command);
		leap_shared_ends_add(&ends, row->b.row->command);
		is_wide |= leap_utf8_width(row->b.row->command) > ROOMY_COMMAND;
	}
	return is_wide && leap_shared_ends_settle(&ends) ?
		       ends :
		       (struct leap_shared_ends){ 0 };
}

/* Whole commands come first, since they are what was asked about. */
static int put_table(FILE *out, struct brief *brief, struct leap_diag *diag)
{
	const struct leap_comparison *comparison = brief->comparison;
	const struct leap_contrast *end =
		comparison->rows.at + comparison->rows.count;
	bool tagged = false;

	brief->ends = find_ends(comparison);
	for (const struct leap_contrast *row = brief->first; row < end; row++)
		tagged |= comparison->by != LEAP_TWO_TAGS && !is_whole(row);
	for (int whole = 1; whole >= 0; whole--)
		for (const struct leap_contrast *row = brief->first; row < end;
		     row++)
			if (!strcmp(row->rail, brief->rail) &&
			    is_whole(row) == whole)
				add_row(brief, row, tagged);
	put_caption(out, brief);
	return leap_paper_write(out, &brief->paper, LEAP_PAPER_PLAIN, diag);
}

static void put_side(FILE *out, struct brief *brief,
		     const struct leap_side *side)
{
	const char *unit = leap_variable_of(brief->comparison->asked.of).unit;
	struct leap_prefix prefix = leap_shared_prefix(
		fmax(fabs(brief->first->a.value), fabs(brief->first->b.value)),
		unit);

	leap_print(out, "  \"%s\": %s %s%s (n = %zu)\n", side->name,
		   leap_rounded_text(side->value / prefix.factor,
				     side->margin / prefix.factor, "")
			   .text,
		   prefix.symbol, unit, side->n);
}

static void put_sentence(FILE *out, struct brief *brief)
{
	const struct leap_contrast *row = brief->first;
	struct leap_wrap wrap;

	leap_comparison_rounded(leap_wrap_begin(&wrap, out, true),
				brief->comparison, row);
	leap_wrap_end(&wrap, 0);
	put_side(out, brief, &row->a);
	put_side(out, brief, &row->b);
}

/* Returns the verdict that is shown for the same sides as `other` has. */
static enum leap_change shown_for(const struct brief *brief,
				  const struct leap_contrast *other)
{
	const struct leap_comparison *comparison = brief->comparison;

	for (size_t i = 0; i < comparison->rows.count; i++)
		if (leap_contrasts_are_alike(&comparison->rows.at[i], other) &&
		    !strcmp(comparison->rows.at[i].rail, brief->rail))
			return comparison->rows.at[i].verdict;
	return LEAP_NO_VERDICT;
}

/* Notes one verdict of `rail` that the shown rail lacks: the opposite, if any.
 */
static void note_rail(struct brief *brief, const struct leap_comparison *all,
		      const char *rail)
{
	const struct leap_contrast *chosen = NULL;
	struct leap_paper *paper = &brief->paper;
	bool opposite = false;
	size_t count = 0;

	for (size_t i = 0; i < all->rows.count; i++) {
		const struct leap_contrast *row = &all->rows.at[i];
		enum leap_change shown;

		if (row->verdict == LEAP_NO_VERDICT ||
		    strcmp(row->rail, rail) != 0)
			continue;
		shown = shown_for(brief, row);
		if (shown == row->verdict)
			continue;
		count++;
		if (!chosen || (!opposite && shown != LEAP_NO_VERDICT)) {
			chosen = row;
			opposite = shown != LEAP_NO_VERDICT;
		}
	}
	if (!chosen)
		return;
	leap_paper_note(
		paper,
		leap_paper_format(
			paper, "%s %s, \"%s\" uses %s%s%s%s; see --rail %s.",
			opposite ? "But on" : "On", rail, chosen->b.name,
			leap_change_names[chosen->verdict],
			scope_of(brief, chosen),
			leap_flags_note(chosen->flags).text,
			count > 1 ? leap_phrase(", and %zu more %s", count - 1,
						count > 2 ? "verdicts differ" :
							    "verdict differs")
					    .text :
				    "",
			rail));
}

static void put_notes(FILE *out, struct brief *brief,
		      const struct leap_comparison *all)
{
	const struct leap_comparison *comparison = brief->comparison;
	const struct leap_report *report = comparison->a.report;
	struct leap_wrap wrap;
	size_t tests = 0;

	for (size_t i = 0; i < report->rail_count; i++)
		if (strcmp(report->rail_names[i], brief->rail) != 0)
			note_rail(brief, all, report->rail_names[i]);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (strcmp(row->rail, brief->rail) != 0)
			continue;
		note_row(brief, row);
		tests += isnan(row->p_rail) ? 0 : 1;
	}
	out = leap_wrap_begin(&wrap, out, true);
	for (size_t i = 0; i < brief->paper.notes.count; i++)
		leap_print(out, "%s\n", brief->paper.notes.at[i]);
	if (tests > 1)
		fprintf(out,
			"The verdicts allow for %zu tests; each interval "
			"stands alone.\n",
			tests);
	leap_wrap_end(&wrap, 2);
}

int leap_comparison_brief(FILE *out, const struct leap_comparison *comparison,
			  const struct leap_comparison *all,
			  struct leap_diag *diag)
{
	struct brief brief = { comparison, leap_comparison_rail(comparison),
			       .one_b = true, .one_a = true };
	int ret = 0;

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (strcmp(row->rail, brief.rail) != 0)
			continue;
		if (!brief.count++)
			brief.first = row;
		brief.one_b &= !strcmp(row->b.name, brief.first->b.name);
		brief.one_a &= row->a.row == brief.first->a.row &&
			       row->a.value == brief.first->a.value;
	}
	if (brief.count == 1)
		put_sentence(out, &brief);
	else if (brief.count)
		ret = put_table(out, &brief, diag);
	if (!ret)
		put_notes(out, &brief, all);
	if (brief.paper.failed)
		ret = leap_fail_memory(diag);
	leap_paper_free(&brief.paper);
	return ret;
}
