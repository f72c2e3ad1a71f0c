#include "report/brief/brief.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "report/brief/answer.h"
#include "report/brief/table.h"
#include "report/energy/curve.h"
#include "report/energy/rail_notes.h"
#include "report/stats/rounding.h"
#include "report/tables/paper_summary.h"
#include "report/tables/paper_view.h"
#include "report/tables/paper_write.h"
#include "report/tags/doubts.h"
#include "report/tags/ranking.h"
#include "report/tags/tree.h"

/* The lines of the table, and what they have that calls for a note. */
struct contents {
	LEAP_ARRAY(struct leap_brief_line) lines;
	const struct leap_summary_row *idle;
	bool has_command;
	bool has_single; /* a row of one value */
	bool has_mean; /* a row of several */
	unsigned int unbounded; /* the flags under which no error holds */
	bool has_bare_trend; /* one for which the interval was not widened */
};

static void put_heading(FILE *out, const struct leap_brief *brief)
{
	const struct leap_report *report = brief->run.report;
	struct leap_rail_title title = leap_rail_title(report, brief->rail);
	struct leap_phrase sessions =
		report->session_count > 1 ? leap_phrase(", of %zu sessions",
							report->session_count) :
					    (struct leap_phrase){ "" };
	size_t rails = report->board->rail_count;
	/* One rail must not be taken for the whole. */
	struct leap_phrase others =
		brief->rail < rails && rails > 1 ?
			leap_phrase(", one of %zu rails", rails) :
			(struct leap_phrase){ "" };
	bool is_inked = brief->colour && report->simulated;
	int width = leap_utf8_width(report->run_name) +
		    leap_utf8_width(report->source) +
		    (int)(strlen(sessions.text) + strlen("Run , on  ()"));

	leap_print(out, "Run %s%s, on %s%s ", report->run_name, sessions.text,
		   width + leap_utf8_width(title.text) <= brief->columns ?
			   title.text :
			   report->rail_names[brief->rail],
		   others.text);
	fputs(is_inked ? LEAP_YELLOW : "", out);
	leap_print(out, "(%s)",
		   report->simulated ? "simulated" : report->source);
	fputs(is_inked ? LEAP_RESET "\n" : "\n", out);
}

static unsigned int unbounded_flags(const struct leap_summary_row *row)
{
	unsigned int flags =
		row->flags & (LEAP_FLAG_CLIPPED | LEAP_FLAG_SUSPECT);

	for (unsigned int flag = 1; flag <= LEAP_LAST_FLAG; flag <<= 1)
		if (leap_reason_voids_interval(
			    leap_reason_of_flags(row->flags & flag)))
			flags |= flag;
	return flags |
	       (leap_summary_too_slow(row) ? row->flags & LEAP_FLAG_SHORT : 0);
}

static int add_line(struct contents *found, const struct leap_summary_row *row)
{
	const struct leap_brief_line line = { .row = row,
					      .doubts = leap_row_doubts(row) };

	found->has_single |= row->n == 1;
	found->has_mean |= row->n > 1;
	found->unbounded |= unbounded_flags(row);
	found->has_bare_trend |=
		!row->order.correlated &&
		leap_doubts_have(line.doubts, LEAP_DOUBT_TREND);
	return LEAP_PUSH(found->lines, line);
}

static bool is_tagged(const struct leap_summary_row *row, const char *tag)
{
	return !strcmp(row->tag, tag);
}

/*
 * The whole comes before its parts. The capture is the whole only where there
 * is no command, and the baseline needs a line only to show its marks.
 */
static int choose_lines(const struct leap_brief *brief, struct contents *found)
{
	const struct leap_summary *summary = brief->run.summary;
	size_t step = brief->run.report->rail_count;
	int ret = 0;

	for (size_t i = brief->rail; i < summary->rows.count; i += step) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		found->has_command |= is_tagged(row, LEAP_TAG_COMMAND);
		if (is_tagged(row, LEAP_TAG_IDLE))
			found->idle = row;
		if (is_tagged(row, LEAP_TAG_COMMAND) && !brief->is_ranked)
			ret = ret ? ret : add_line(found, row);
	}
	for (size_t i = brief->rail; i < summary->rows.count; i += step) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (is_tagged(row, LEAP_TAG_COMMAND) ? brief->is_ranked :
		    is_tagged(row, LEAP_TAG_CAPTURE) ? !found->has_command :
		    row == found->idle ? row->flags || row->left_out ||
						 leap_row_doubts(row) :
					 true)
			ret = ret ? ret : add_line(found, row);
	}
	return ret;
}

static int add_contrasts(const struct leap_comparison *comparison,
			 struct contents *found)
{
	const struct leap_summary *summary = comparison->a.summary;
	struct leap_brief_line *by_row =
		calloc(summary->rows.count, sizeof(*by_row));

	if (!by_row)
		return -ENOMEM;
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *test = &comparison->rows.at[i];

		by_row[test->a.row - summary->rows.at].is_reference = true;
		by_row[test->b.row - summary->rows.at].contrast = test;
	}
	for (size_t i = 0; i < found->lines.count; i++) {
		struct leap_brief_line *line = &found->lines.at[i];
		const struct leap_brief_line *tested =
			&by_row[line->row - summary->rows.at];

		line->contrast = tested->contrast;
		line->is_reference = tested->is_reference;
	}
	free(by_row);
	return 0;
}

static int compare(const struct leap_brief *brief, struct contents *found,
		   struct leap_comparison *comparison, struct leap_diag *diag)
{
	const struct leap_question asked = {
		.rail = brief->run.report->rail_names[brief->rail],
		.reference = brief->reference
	};

	if (!brief->compares)
		return 0;
	if (!leap_compare_commands(brief->run, &asked, comparison, diag))
		return add_contrasts(comparison, found);
	leap_warn(diag, "%s", diag->error);
	return 0;
}

static bool shows_margin(struct leap_paper *paper)
{
	struct leap_paper_view view = leap_paper_view(paper);
	bool shows = false;

	for (size_t i = 0; i < view.columns.count; i++)
		for (size_t row = 0; row < paper->row_count && !shows; row++)
			shows = strstr(leap_paper_read(&view.columns.at[i], row)
					       .interval.text,
				       "±");
	free(view.columns.at);
	return shows;
}

/* Says on one line what ± and net are, as far as the table has them. */
static void put_legend(FILE *out, const struct contents *found, bool has_margin)
{
	double idle_w = found->idle ? found->idle->mean_w : NAN;
	struct leap_phrase first = { "" };
	struct leap_phrase second = { "" };

	if (has_margin && found->has_mean)
		first = leap_phrase(
			"± is the error bound plus %s 95 %% interval%s.",
			found->has_single ? "any" : "the",
			found->idle ? "" : " of the mean");
	else if (has_margin)
		first = leap_phrase(
			"± is the error bound of this one measurement.");
	if (!isnan(idle_w))
		second = leap_phrase("Net is above idle, %s.",
				     leap_rounded_text(idle_w, NAN, "W").text);
	else if (!found->has_mean && found->has_single && found->has_command)
		second = leap_phrase("`acquire --runs 10` repeats it.");
	if (*first.text || *second.text)
		fprintf(out, "%s%s%s\n", first.text,
			*first.text && *second.text ? " " : "", second.text);
}

static bool is_rebuilt(const struct leap_report *report, size_t rail)
{
	for (size_t i = 0; i < report->board->rail_count; i++)
		if (leap_rail_counts_in(report->board, i, rail) &&
		    leap_report_sensed_curve(report, i)->sensor.method !=
			    LEAP_AS_READ)
			return true;
	return false;
}

static void put_limits(FILE *out, const struct leap_brief *brief,
		       const struct contents *found, bool has_margin)
{
	const struct leap_report *report = brief->run.report;

	if (leap_paper_lacks_tolerance(report->board, brief->rail))
		fprintf(out, "%s, since no tolerance_pct was stated.\n",
			has_margin ? "± leaves out the sensor's own error" :
				     "The sensor's own error is unknown");
	if (has_margin && found->unbounded)
		fprintf(out, "± does not hold for a row that is flagged %s.\n",
			leap_flag_names(found->unbounded, ',').text);
	if (has_margin && found->has_bare_trend)
		fputs("± is too narrow for a row with a trend, unless that is "
		      "flagged correlated.\n",
		      out);
	if (report->axis->header->trim.id)
		fprintf(out, "%s.\n", leap_trimmed_note(report).text);
	if (is_rebuilt(report, brief->rail))
		fputs("Power is rebuilt from a slow sensor's readings; --full "
		      "says how.\n",
		      out);
	if (leap_rail_lacks_power(report->board, brief->rail))
		fputs(brief->rail < report->board->rail_count ?
			      "There are no joules, since the supply is "
			      "unknown.\n" :
			      "There is no total, since a supply is unknown; "
			      "`report --rail` gives each rail.\n",
		      out);
}

static void put_runs_needed(FILE *out, const struct leap_brief *brief,
			    const struct contents *found)
{
	const struct leap_summary *summary = brief->run.summary;
	double most = NAN;

	for (size_t i = 0; i < found->lines.count; i++)
		if (leap_row_is_workload(found->lines.at[i].row))
			most = fmax(most,
				    leap_summary_runs_needed(
					    summary, found->lines.at[i].row));
	if (isfinite(most))
		fprintf(out,
			"An interval of ±%s %% in every row needs n = %s.\n",
			leap_digits(100 * summary->precision, 3).text,
			leap_digits(most, 9).text);
}

static int put_nesting_note(FILE *out, const struct leap_brief *brief)
{
	struct leap_tree tree;
	int ret = leap_tree_make(brief->run.report, brief->rail, &tree);

	if (!ret && tree.threads_overlap)
		fputs("Calipers overlap, and each gets the whole rail; see "
		      "`leap profile RUN --by tag`.\n",
		      out);
	else if (!ret && tree.nested)
		fputs("A tag includes those that nest in it; --full gives "
		      "each one's own energy.\n",
		      out);
	leap_tree_free(&tree);
	return ret;
}

int leap_brief_print(FILE *out, const struct leap_brief *brief,
		     struct leap_diag *diag)
{
	struct leap_comparison comparison = { 0 };
	struct leap_paper paper = { .ink = brief->colour ? LEAP_YELLOW : NULL };
	struct contents found = { 0 };
	int ret = choose_lines(brief, &found);

	if (!ret)
		ret = compare(brief, &found, &comparison, diag);
	if (!ret)
		leap_brief_table(&paper, found.lines.at, found.lines.count,
				 brief->columns);
	ret = paper.failed ? -ENOMEM : ret;
	if (!ret) {
		put_heading(out, brief);
		leap_brief_answer(out, brief, found.lines.at);
		ret = leap_paper_write(out, &paper, LEAP_PAPER_PLAIN, diag);
	}
	if (!ret) {
		bool has_margin = shows_margin(&paper);

		put_legend(out, &found, has_margin);
		put_limits(out, brief, &found, has_margin);
		if (brief->tells_runs_needed)
			put_runs_needed(out, brief, &found);
		ret = put_nesting_note(out, brief);
	}
	leap_comparison_free(&comparison);
	leap_paper_free(&paper);
	free(found.lines.at);
	return ret ? leap_fail_memory(diag) : 0;
}
