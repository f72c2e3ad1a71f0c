#include "report/compare/compare_print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/utf8.h"
#include "report/compare/question.h"
#include "report/stats/rounding.h"

static const char *const columns[] = {
	"source",   "tag",	 "rail",	"n_a",	       "n_b",
	"mean_a_j", "mean_b_j",	 "ratio",	"ratio_low",   "ratio_high",
	"t",	    "df",	 "p_value",	"p_holm",      "verdict",
	"flags",    "command_a", "command_b",	"p_rail",      "p_widened",
	"err_a_j",  "err_b_j",	 "reason",	"advice",      "of",
	"value_a",  "value_b",	 "value_err_a", "value_err_b", "work_a",
	"work_b",
};

/* How the text speaks of each quantity. */
static const struct {
	const char *heading;
	const char *verb;
	const char *noun;
} wordings[LEAP_OF_FACT] = {
	[LEAP_OF_ENERGY] = { "joules", " uses ", "energy" },
	[LEAP_OF_NET] = { "net J", " uses ", "net energy" },
	[LEAP_OF_TIME] = { "seconds", " takes ", "time" },
	[LEAP_OF_POWER] = { "watts", " draws ", "power" },
	[LEAP_OF_PER_WORK] = { "J/unit", " uses ",
			       "energy for each unit of work" },
	[LEAP_OF_NET_PER_WORK] = { "net J/unit", " uses ",
				   "net energy for each unit of work" },
};

const char *const leap_change_names[] = {
	[LEAP_NO_VERDICT] = "undecided",
	[LEAP_LESS] = "less",
	[LEAP_MORE] = "more",
};

/*
 * Fills one cell with "A" if both sides have the same text, and else with
 * "A,B".
 */
static int put_both(struct leap_table *table, const char *a, const char *b)
{
	char *both;

	if (!strcmp(a, b)) {
		leap_table_text(table, a);
		return 0;
	}
	if (asprintf(&both, "%s,%s", a, b) < 0)
		return -ENOMEM;
	leap_table_text(table, both);
	free(both);
	return 0;
}

int leap_comparison_tidy(struct leap_table *table,
			 const struct leap_comparison *comparison)
{
	bool joules = comparison->asked.of == LEAP_OF_ENERGY;

	leap_table_begin(table, columns, LEAP_COUNT(columns));
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];
		const struct leap_means *means = &row->difference.means;

		if (put_both(table, comparison->a.report->source,
			     comparison->b.report->source) ||
		    put_both(table, row->a.row->tag, row->b.row->tag))
			return -ENOMEM;
		leap_table_text(table, row->rail);
		leap_table_number(table, (double)row->a.n);
		leap_table_number(table, (double)row->b.n);
		leap_table_number(table, row->a.mean_j);
		leap_table_number(table, row->b.mean_j);
		leap_table_number(table, row->difference.ratio);
		leap_table_number(table, row->difference.ratio_low);
		leap_table_number(table, row->difference.ratio_high);
		leap_table_number(table, row->difference.t);
		leap_table_number(table, row->difference.df);
		leap_table_number(table, row->difference.p_value);
		leap_table_number(table, row->p_holm);
		leap_table_text(table, leap_change_names[row->verdict]);
		leap_table_text(table, leap_flag_names(row->flags, ',').text);
		leap_table_text(table, row->a.row->command);
		leap_table_text(table, row->b.row->command);
		leap_table_number(table, row->p_rail);
		leap_table_number(table, row->difference.p_widened);
		leap_table_number(table, joules ? means->err_a : NAN);
		leap_table_number(table, joules ? means->err_b : NAN);
		leap_table_text(table, leap_reasons[row->reason].name);
		leap_table_text(table, leap_reasons[row->reason].advice);
		leap_table_text(table, leap_of_names[comparison->asked.of]);
		leap_table_number(table, row->a.value);
		leap_table_number(table, row->b.value);
		leap_table_number(table, means->err_a);
		leap_table_number(table, means->err_b);
		leap_table_number(table, row->a.work);
		leap_table_number(table, row->b.work);
	}
	return 0;
}

static void put_side(FILE *out, char letter, const struct leap_side *side,
		     const struct leap_summary *summary, bool paired)
{
	const struct leap_summary_row *row = side->row;

	leap_print(out, "  %c is \"%s\", %zu %s%s%s", letter, side->name,
		   side->n,
		   summary->by_iteration || paired ? "iteration" : "caliper",
		   side->n == 1 ? "" : "s", leap_left_out_note(" ", row).text);
	if (summary->by_iteration && side->n < row->n)
		fprintf(out, " (%zu without a partner)", row->n - side->n);
	fputc('\n', out);
}

static void put_heading(FILE *out, const struct leap_comparison *comparison,
			const struct leap_contrast *row)
{
	leap_utf8_put_printable(row->a.row->tag, out);
	if (comparison->by == LEAP_TWO_TAGS)
		leap_print(out, " and %s", row->b.row->tag);
	if (comparison->by != LEAP_TWO_COMMANDS && row->a.row->command)
		leap_print(out, " of \"%s\"", row->a.row->command);
	fprintf(out, ": %s test%s\n", row->paired ? "paired" : "Welch's",
		comparison->a.report->simulated ? " (simulated)" : "");
	put_side(out, 'A', &row->a, comparison->a.summary, row->paired);
	put_side(out, 'B', &row->b, comparison->b.summary, row->paired);
}

/* One operation can take nanojoules, which fixed decimals would not fit. */
static struct leap_numeral figure(double value, enum leap_of of)
{
	return leap_formula_of(of).per == LEAP_PER_WORK ?
		       leap_digits(value, 6) :
		       leap_six_digits(value);
}

static void put_rail(FILE *out, const struct leap_contrast *row,
		     enum leap_of of, int width)
{
	const struct leap_difference *difference = &row->difference;
	struct leap_phrase interval = leap_phrase(
		"%s to %s", leap_decimals(difference->ratio_low, 4).text,
		leap_decimals(difference->ratio_high, 4).text);

	leap_print(out, "  %-*s %12s %12s %8s %17s %8s  %s%s\n",
		   leap_utf8_field(row->rail, width), row->rail,
		   figure(row->a.value, of).text, figure(row->b.value, of).text,
		   leap_decimals(difference->ratio, 4).text,
		   isfinite(difference->ratio_low) ? interval.text : "NA",
		   leap_digits(row->p_rail, 2).text,
		   leap_change_names[row->verdict],
		   leap_flags_note(row->flags).text);
}

/* A percentage of a mean that could be zero or negative would mislead. */
static bool has_shares(const struct leap_contrast *row)
{
	return row->a.value > 0 && isfinite(row->difference.ratio_low);
}

/* Nothing is over 100 % less, so a B below zero, or idle, has no percentage. */
static bool has_change(const struct leap_contrast *row)
{
	return has_shares(row) && row->difference.ratio >= 0;
}

/* Returns the change from A to B and its interval, in per cent. */
static struct leap_rounded_range change_of(const struct leap_contrast *row)
{
	const struct leap_difference *found = &row->difference;
	struct leap_rounded_range change = leap_round_range(
		(found->ratio - 1) * 100, (found->ratio_low - 1) * 100,
		(found->ratio_high - 1) * 100, 0);
	double low;

	if (!leap_parse_double(change.low.text, &low) && low < -100)
		change.low = (struct leap_numeral){ "-100" };
	return change;
}

static bool could_be_below_idle(const struct leap_contrast *row)
{
	return row->net && row->difference.ratio_low < 0;
}

static const char *plus(const char *number)
{
	return *number == '-' || !strpbrk(number, "123456789") ? "" : "+";
}

struct leap_phrase leap_contrast_change(const struct leap_contrast *row)
{
	struct leap_rounded_range change = change_of(row);

	if (!has_change(row))
		return (struct leap_phrase){ "" };
	return leap_phrase("%s%s %% (%s%s to %s%s)", plus(change.value.text),
			   change.value.text, plus(change.low.text),
			   could_be_below_idle(row) ? "below idle" :
						      change.low.text,
			   plus(change.high.text), change.high.text);
}

struct leap_phrase leap_contrast_cell(const struct leap_contrast *row)
{
	return row->verdict != LEAP_NO_VERDICT && has_change(row) ?
		       leap_contrast_change(row) :
		       leap_phrase("%s", leap_change_names[row->verdict]);
}

const char *leap_contrast_doubt(const struct leap_contrast *row)
{
	return row->verdict == LEAP_NO_VERDICT ?
		       leap_reasons[row->reason].gist :
		       NULL;
}

/*
 * Returns a change such as "4.2 % less". Its figure is the signed percentage
 * `rounded`, or if that is NULL, it comes from `ratio`.
 */
static struct leap_phrase in_words(double ratio, const char *rounded)
{
	double pct = fabs(ratio - 1) * 100;
	struct leap_numeral size =
		pct < 1 ? leap_digits(pct, 2) : leap_decimals(pct, pct < 100);

	return leap_phrase("%s %% %s",
			   rounded ? rounded + (*rounded == '-') : size.text,
			   ratio < 1 ? "less" : "more");
}

static void put_interval(FILE *out, const struct leap_contrast *row,
			 bool rounded)
{
	const struct leap_difference *difference = &row->difference;
	struct leap_rounded_range change = change_of(row);
	/* If B uses any energy, it cannot use over 100 % less. */
	struct leap_phrase low = in_words(
		row->b.value > 0 && !row->net ? fmax(difference->ratio_low, 0) :
						difference->ratio_low,
		rounded ? change.low.text : NULL);

	if (rounded && has_shares(row) && !has_change(row))
		leap_print(out,
			   " (there is no percentage, since \"%s\" reads below "
			   "%s)",
			   row->b.name, row->net ? "idle" : "zero");
	else if (has_shares(row))
		fprintf(out, " (95 %% interval: %s to %s)",
			rounded && could_be_below_idle(row) ? "below idle" :
							      low.text,
			in_words(difference->ratio_high,
				 rounded ? change.high.text : NULL)
				.text);
	else if (row->net && !isnan(difference->p_widened))
		leap_print(out,
			   " (there is no percentage, since \"%s\" is not "
			   "clearly above idle)",
			   row->a.name);
}

static void put_verdict(FILE *out, const struct leap_comparison *comparison,
			const struct leap_contrast *row, bool rounded)
{
	enum leap_of of = comparison->asked.of;
	bool decided = row->verdict != LEAP_NO_VERDICT;

	leap_print(out, "%s\"%s\"", decided ? "" : "Cannot tell whether ",
		   row->b.name);
	if (decided && (rounded ? has_change(row) : has_shares(row)))
		fprintf(out, "%s%s", wordings[of].verb,
			in_words(row->difference.ratio,
				 rounded ? change_of(row).value.text : NULL)
				.text);
	else
		fprintf(out, "%s%s", wordings[of].verb,
			decided ? leap_change_names[row->verdict] :
				  "more or less");
	leap_print(out, " %s than \"%s\"", wordings[of].noun, row->a.name);
	if (comparison->by != LEAP_TWO_TAGS &&
	    strcmp(row->a.row->tag, LEAP_TAG_COMMAND) != 0)
		leap_print(out, " for \"%s\"", row->a.row->tag);
	if (of != LEAP_OF_TIME)
		leap_print(out, " %s %s",
			   strcmp(row->rail, LEAP_TOTAL_RAIL) != 0 ? "on" :
								     "in",
			   row->rail);
	put_interval(out, row, rounded);
	if (!decided)
		fprintf(out, ": %s", leap_reasons[row->reason].advice);
	if (row->flags)
		fprintf(out, " (flagged %s)",
			leap_flag_names(row->flags, ',').text);
	fputs(comparison->a.report->simulated ? " (simulated).\n" : ".\n", out);
}

const char *leap_of_by_work(const struct leap_comparison *comparison)
{
	return leap_of_names[comparison->asked.of == LEAP_OF_NET ?
				     LEAP_OF_NET_PER_WORK :
				     LEAP_OF_PER_WORK];
}

static void put_work_note(FILE *out, const struct leap_comparison *comparison,
			  const struct leap_contrast *row)
{
	if (leap_work_differs(comparison, row))
		leap_print(out,
			   "But \"%s\" does %s times the work of \"%s\": "
			   "compare them with --of %s.\n",
			   row->b.name,
			   leap_digits(row->b.work / row->a.work, 3).text,
			   row->a.name, leap_of_by_work(comparison));
}

void leap_comparison_rounded(FILE *out,
			     const struct leap_comparison *comparison,
			     const struct leap_contrast *row)
{
	put_verdict(out, comparison, row, true);
	put_work_note(out, comparison, row);
}

/* Returns whether a rail's sentence would tell more than the total's does. */
static bool adds_to(const struct leap_contrast *row,
		    const struct leap_contrast *total)
{
	if (row->verdict != LEAP_NO_VERDICT)
		return row->verdict != total->verdict;
	return row->reason != total->reason && row->reason != LEAP_REASON_NOISE;
}

static void put_tag(FILE *out, const struct leap_comparison *comparison,
		    const struct leap_contrast *rows, size_t count)
{
	const struct leap_contrast *last = &rows[count - 1];
	const struct leap_contrast *fullest = last;
	bool has_total = !strcmp(last->rail, LEAP_TOTAL_RAIL);
	enum leap_of of = comparison->asked.of;
	int width = leap_utf8_width("rail");

	/* One rail without values, as of a sleeping GPU, empties the total. */
	for (size_t i = 0; i < count && !(fullest->a.n && fullest->b.n); i++)
		fullest = rows[i].a.n && rows[i].b.n ? &rows[i] : last;
	for (size_t i = 0; i < count; i++)
		if (leap_utf8_width(rows[i].rail) > width)
			width = leap_utf8_width(rows[i].rail);
	put_heading(out, comparison, fullest);
	fprintf(out, "  %-*s %12s %12s %8s %17s %8s  verdict\n", width, "rail",
		leap_phrase("A %s", wordings[of].heading).text,
		leap_phrase("B %s", wordings[of].heading).text, "B/A",
		"95% interval", "p (Holm)");
	for (size_t i = 0; i < count; i++)
		put_rail(out, &rows[i], of, width);
	for (const struct leap_contrast *row = rows; row <= last; row++)
		if (!has_total || row == last || adds_to(row, last))
			put_verdict(out, comparison, row, false);
	put_work_note(out, comparison, last);
}

bool leap_contrasts_are_alike(const struct leap_contrast *a,
			      const struct leap_contrast *b)
{
	return a->b.row->tag == b->b.row->tag &&
	       a->b.row->command == b->b.row->command;
}

void leap_comparison_text(FILE *out, const struct leap_comparison *comparison)
{
	const struct leap_contrast *rows = comparison->rows.at;
	size_t end = 0;

	if (comparison->tests > 1)
		fprintf(out,
			"# Verdicts allow for %zu tests on each rail, by "
			"Holm's method; each interval stands alone\n",
			comparison->tests);
	for (size_t i = 0; i < comparison->rows.count; i = end) {
		while (end < comparison->rows.count &&
		       leap_contrasts_are_alike(&rows[i], &rows[end]))
			end++;
		if (i)
			fputc('\n', out);
		put_tag(out, comparison, &rows[i], end - i);
	}
}
