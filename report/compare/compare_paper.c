#include "report/compare/compare_paper.h"

#include <math.h>
#include <string.h>

#include "report/compare/compare_print.h"
#include "report/compare/question.h"
#include "report/tables/paper_summary.h"

const char *const leap_of_captions[LEAP_OF_FACT] = {
	"Energy",
	"Energy above idle",
	"Time",
	"Power",
	"Energy for each unit of work",
	"Energy above idle for each unit of work",
};

static void put_text(struct leap_paper *paper, enum leap_paper_kind kind,
		     int place, const char *key, const char *heading,
		     const char *text)
{
	leap_paper_text(paper,
			(struct leap_paper_column){ kind, key, heading,
						    .place = place },
			text);
}

static void put_names(struct leap_paper *paper,
		      const struct leap_comparison *comparison,
		      const struct leap_contrast *row)
{
	const struct leap_summary_row *b = row->b.row;

	put_text(paper, LEAP_PAPER_LABEL, LEAP_PLACE_COMMAND, "name_a", "A",
		 row->a.name);
	put_text(paper,
		 comparison->by == LEAP_TWO_RUNS ? LEAP_PAPER_LABEL :
						   LEAP_PAPER_TEXT,
		 LEAP_PLACE_COMMAND, "name_b", "B", row->b.name);
	if (comparison->by != LEAP_TWO_COMMANDS)
		put_text(paper, LEAP_PAPER_TEXT, LEAP_PLACE_COMMAND, "command",
			 "Command", b->command);
	if (comparison->by != LEAP_TWO_TAGS)
		put_text(paper,
			 comparison->by == LEAP_TWO_RUNS ? LEAP_PAPER_TEXT :
							   LEAP_PAPER_LABEL,
			 LEAP_PLACE_TAG, "tag", "Tag", b->tag);
	leap_paper_describe(paper, b);
	if (strcmp(comparison->a.report->source,
		   comparison->b.report->source) != 0)
		put_text(paper, LEAP_PAPER_LABEL, LEAP_PLACE_RUN, "source",
			 "Source",
			 leap_paper_format(paper, "%s,%s",
					   comparison->a.report->source,
					   comparison->b.report->source));
}

static void put_counts(struct leap_paper *paper,
		       const struct leap_contrast *row)
{
	struct leap_paper_column column = { LEAP_PAPER_COUNT, "n_a",
					    .place = LEAP_PLACE_COUNT };
	const struct leap_paper_column both = { LEAP_PAPER_TEXT, NULL, "n",
						.place = LEAP_PLACE_COUNT,
						.folds = true };

	leap_paper_number(paper, column, (double)row->a.n);
	column.key = "n_b";
	leap_paper_number(paper, column, (double)row->b.n);
	leap_paper_text(paper, both,
			row->a.n == row->b.n ?
				leap_paper_format(paper, "%zu", row->a.n) :
				leap_paper_format(paper, "%zu, %zu", row->a.n,
						  row->b.n));
	put_text(paper, LEAP_PAPER_LABEL, LEAP_PLACE_COUNT, "test", "Test",
		 row->paired ? "paired" : "Welch");
}

static void put_mean(struct leap_paper *paper, const struct leap_side *side,
		     enum leap_of of, char letter)
{
	struct leap_variable variable = leap_variable_of(of);
	const struct leap_paper_column column = {
		LEAP_PAPER_ROUNDED,
		letter == 'A' ? "value_a" : "value_b",
		letter == 'A' ? "Mean A" : "Mean B",
		variable.unit,
		.place = LEAP_PLACE_FIGURE,
		.folds = letter == 'A'
	};
	struct leap_estimate own = { 0 };

	/* The test may have fewer values than the row, but not other digits. */
	paper->failed |= leap_estimate(side->row, &variable, &own) != 0;
	leap_paper_put(paper, column,
		       (struct leap_paper_cell){ NULL, side->value, own.ci_half,
						 own.ci_half, own.err });
}

static void put_test(struct leap_paper *paper, const struct leap_contrast *row,
		     bool net)
{
	const struct leap_difference *found = &row->difference;
	const struct leap_paper_column ratio = { LEAP_PAPER_RANGE,
						 "ratio",
						 "B/A",
						 NULL,
						 "ratio_low",
						 "ratio_high",
						 .place = LEAP_PLACE_FIGURE +
							  1 };
	const struct leap_paper_column p = { LEAP_PAPER_P_VALUE, "p_rail", "p",
					     .place = ratio.place };
	/* A ratio to a mean that could be zero or negative would mislead. */
	bool has_ratio =
		row->a.value > 0 && (!net || isfinite(found->ratio_low));

	leap_paper_put(paper, ratio,
		       (struct leap_paper_cell){
			       NULL, has_ratio ? found->ratio : NAN,
			       found->ratio - found->ratio_low,
			       found->ratio_high - found->ratio, NAN });
	leap_paper_number(paper, p, row->p_rail);
	put_text(paper, LEAP_PAPER_TEXT, ratio.place, "verdict", "Verdict",
		 leap_change_names[row->verdict]);
}

static const char *remarks_on(struct leap_paper *paper,
			      const struct leap_comparison *comparison,
			      const struct leap_contrast *row)
{
	const char *advice = leap_reasons[row->reason].advice;
	const char *of_a = leap_paper_left_out(paper, row->a.row);
	const char *of_b = leap_paper_left_out(paper, row->b.row);
	const char *remarks = NULL;

	if (advice && row->reason != LEAP_REASON_NOISE)
		remarks = leap_paper_format(paper, "%.*s",
					    (int)strcspn(advice, ";"), advice);
	if (of_a)
		remarks = leap_paper_remark(
			paper, remarks,
			leap_paper_format(paper, "A has %s", of_a));
	if (of_b)
		remarks = leap_paper_remark(
			paper, remarks,
			leap_paper_format(paper, "B has %s", of_b));
	if (leap_work_differs(comparison, row))
		remarks = leap_paper_remark(
			paper, remarks,
			leap_paper_format(
				paper, "B does %s times the work of A",
				leap_digits(row->b.work / row->a.work, 3)
					.text));
	return remarks;
}

static void put_row(struct leap_paper *paper,
		    const struct leap_comparison *comparison,
		    const struct leap_contrast *row)
{
	enum leap_of of = comparison->asked.of;

	leap_paper_row(paper, comparison->b.report->simulated);
	put_names(paper, comparison, row);
	put_counts(paper, row);
	put_text(paper, LEAP_PAPER_LABEL, LEAP_PLACE_FIGURE, "of", NULL,
		 leap_of_names[of]);
	put_text(paper, LEAP_PAPER_LABEL, LEAP_PLACE_FIGURE, "value_unit", NULL,
		 leap_variable_of(of).unit);
	put_mean(paper, &row->a, of, 'A');
	put_mean(paper, &row->b, of, 'B');
	put_test(paper, row, leap_formula_of(of).net);
	leap_paper_flags(paper, row->flags, remarks_on(paper, comparison, row));
}

const char *leap_comparison_rail(const struct leap_comparison *comparison)
{
	for (size_t i = 0; i < comparison->rows.count; i++)
		if (!strcmp(comparison->rows.at[i].rail, LEAP_TOTAL_RAIL))
			return LEAP_TOTAL_RAIL;
	return comparison->rows.count ? comparison->rows.at->rail : "";
}

int leap_comparison_paper(FILE *out, const struct leap_comparison *comparison,
			  enum leap_paper_format format, struct leap_diag *diag)
{
	const char *rail = leap_comparison_rail(comparison);
	struct leap_paper paper = { 0 };
	size_t tests = 0;
	int ret;

	paper.caption =
		leap_paper_format(&paper,
				  "%s of B against A, with the 95 %% "
				  "confidence interval of their ratio.",
				  leap_of_captions[comparison->asked.of]);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (strcmp(row->rail, rail) != 0)
			continue;
		put_row(&paper, comparison, row);
		tests += isnan(row->p_rail) ? 0 : 1;
	}
	leap_paper_note(
		&paper,
		"The intervals and p allow for the measurement's error.");
	if (tests > 1)
		leap_paper_note(
			&paper,
			leap_paper_format(
				&paper,
				"The verdicts and p allow for %zu tests, by "
				"Holm's method; each interval stands alone.",
				tests));
	ret = leap_paper_write(out, &paper, format, diag);
	leap_paper_free(&paper);
	return ret;
}
