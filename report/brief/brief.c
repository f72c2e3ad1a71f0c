#include "report/brief/brief.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "report/brief/answer.h"
#include "report/brief/table.h"
#include "report/energy/rail_notes.h"
#include "report/stats/rounding.h"
#include "report/tables/paper_summary.h"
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
};

static void put_heading(FILE *out, const struct leap_brief *brief)
{
	const struct leap_report *report = brief->run.report;
	struct leap_rail_title title = leap_rail_title(report, brief->rail);
	struct leap_phrase sessions =
		report->session_count > 1 ? leap_phrase(", of %zu sessions",
							report->session_count) :
					    (struct leap_phrase){ "" };
	bool is_inked = brief->colour && report->simulated;
	int width = leap_utf8_width(report->run_name) +
		    leap_utf8_width(report->source) +
		    (int)(strlen(sessions.text) + strlen("Run , on  ()"));

	leap_print(out, "Run %s%s, on %s ", report->run_name, sessions.text,
		   width + leap_utf8_width(title.text) <= brief->columns ?
			   title.text :
			   report->rail_names[brief->rail]);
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
	found->has_single |= row->n == 1;
	found->has_mean |= row->n > 1;
	found->unbounded |= unbounded_flags(row);
	return LEAP_PUSH(found->lines, (struct leap_brief_line){ .row = row });
}

static bool is_tagged(const struct leap_summary_row *row, const char *tag)
{
	return !strcmp(row->tag, tag);
}

/*
 * The whole comes before its parts. The capture is the whole only where there
 * is no command, and the baseline needs a line only to show its flags.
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
		    row == found->idle ? row->flags || row->left_out :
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
		const struct leap_summary_row *row = found->lines.at[i].row;

		found->lines.at[i] = by_row[row - summary->rows.at];
		found->lines.at[i].row = row;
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

static void put_margin_note(FILE *out, const struct leap_brief *brief,
			    const struct contents *found)
{
	const struct leap_summary_row *idle = found->idle;

	if (!found->has_mean && !found->has_single)
		return;
	if (found->has_mean)
		fprintf(out, "± is the error bound plus %s 95 %% interval%s.",
			found->has_single ? "any" : "the",
			idle ? "" : " of the mean");
	else
		fputs("± is the error bound of this one measurement.", out);
	if (idle && !isnan(idle->mean_w))
		fprintf(out, " Net is above idle, %s.",
			leap_rounded_text(idle->mean_w, NAN, "W").text);
	else if (!found->has_mean && found->has_command)
		fputs(" `acquire --runs 10` repeats it.", out);
	fputc('\n', out);
	if (leap_paper_lacks_tolerance(brief->run.report->board, brief->rail))
		fputs("It leaves out the sensor's own error, since no "
		      "tolerance_pct was stated.\n",
		      out);
	if (found->unbounded)
		fprintf(out, "It does not hold for a row that is flagged %s.\n",
			leap_flag_names(found->unbounded, ',').text);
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
	struct contents found = { 0 };
	int ret = choose_lines(brief, &found);

	if (!ret)
		ret = compare(brief, &found, &comparison, diag);
	if (!ret) {
		put_heading(out, brief);
		leap_brief_answer(out, brief);
		ret = leap_brief_table(out, brief, found.lines.at,
				       found.lines.count, diag);
	}
	if (!ret) {
		put_margin_note(out, brief, &found);
		if (brief->tells_runs_needed)
			put_runs_needed(out, brief, &found);
		ret = put_nesting_note(out, brief);
	}
	leap_comparison_free(&comparison);
	free(found.lines.at);
	return ret ? leap_fail_memory(diag) : 0;
}
