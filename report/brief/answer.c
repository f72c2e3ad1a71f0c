#include "report/brief/answer.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "report/compare/compare_print.h"
#include "report/stats/rounding.h"
#include "report/tables/paper_summary.h"

/* Where the sentences go, and what they may call a command. */
struct answer {
	FILE *out;
	int columns;
	const struct leap_brief_line *lines;
};

static bool is_command(const struct leap_summary_row *row, size_t rail)
{
	return row->rail == rail && row->command &&
	       !strcmp(row->tag, LEAP_TAG_COMMAND);
}

static const struct leap_summary_row *
find_lowest(const struct leap_summary *summary, size_t rail)
{
	const struct leap_summary_row *lowest = NULL;
	size_t means = 0;

	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail == rail && !isnan(row->mean_work))
			return NULL;
		if (!is_command(row, rail) || isnan(row->mean_j))
			continue;
		means++;
		if (!lowest || row->mean_j < lowest->mean_j)
			lowest = row;
	}
	return means > 1 ? lowest : NULL;
}

/* Prints a sentence. A command that does not fit gets its name in the table. */
static void put_sentence(const struct answer *answer, const char *start,
			 const struct leap_summary_row *row, const char *rest)
{
	const struct leap_brief_line *line = answer->lines;
	int width = leap_utf8_width(start) + leap_utf8_width(row->command) +
		    leap_utf8_width(rest) + (int)strlen("\"\".");

	while (line->row != row)
		line++;
	leap_print(answer->out, "%s\"%s\"%s.\n", start,
		   width <= answer->columns ? row->command : line->name, rest);
}

/* The tests of the lowest command against the others. */
struct standing {
	size_t beaten;
	/* Of the commands that are not beaten, the one of the lowest mean. */
	const struct leap_contrast *rival;
	const struct leap_contrast *next; /* and of those that are */
	/* It can win in the rounds that both have, despite a higher mean. */
	const struct leap_contrast *winner;
};

static void keep_lower(const struct leap_contrast **kept,
		       const struct leap_contrast *row)
{
	if (!*kept || isnan((*kept)->b.row->mean_j) ||
	    row->b.row->mean_j < (*kept)->b.row->mean_j)
		*kept = row;
}

static struct standing find_standing(const struct leap_comparison *comparison,
				     size_t rail)
{
	struct standing found = { 0 };

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (!is_command(row->b.row, rail))
			continue;
		found.beaten += row->verdict == LEAP_MORE;
		keep_lower(row->verdict == LEAP_MORE ? &found.next :
			   row->verdict == LEAP_LESS ? &found.winner :
						       &found.rival,
			   row);
	}
	return found;
}

static void put_lowest(const struct answer *answer,
		       const struct leap_summary_row *lowest, bool is_proven)
{
	const struct leap_estimate energy = { .ci_half = lowest->ci_half_j,
					      .err = lowest->mean_err_j };
	size_t left_out = leap_left_out_of(lowest).count;
	const struct leap_phrase rest = leap_phrase(
		" %s: %s%s%s%s",
		is_proven ? "uses the least energy" : "has the lowest mean",
		leap_rounded_text(lowest->mean_j, leap_estimate_margin(&energy),
				  "J")
			.text,
		LEAP_OPTIONAL(", flagged ",
			      lowest->flags ?
				      leap_flag_names(lowest->flags, ',').text :
				      NULL),
		left_out ? leap_phrase(", with %zu left out", left_out).text :
			   "");

	put_sentence(answer, "", lowest, rest.text);
}

static void put_other(const struct answer *answer, const char *start,
		      const struct leap_contrast *other)
{
	const char *doubt = leap_contrast_doubt(other);
	const struct leap_phrase rest = leap_phrase(
		": %s", doubt ? doubt : leap_contrast_cell(other).text);

	put_sentence(answer, start, other->b.row, rest.text);
}

/*
 * The lowest of many equal commands passes a test against some of the others by
 * chance, because it was chosen for being low. It does not pass against all of
 * them, so that is the only claim that is made.
 */
void leap_brief_answer(FILE *out, const struct leap_brief *brief,
		       const struct leap_brief_line *lines)
{
	const struct answer answer = { out, brief->columns, lines };
	const struct leap_report *report = brief->run.report;
	const struct leap_summary_row *lowest =
		find_lowest(brief->run.summary, brief->rail);
	struct leap_question asked = {
		.rail = report->rail_names[brief->rail]
	};
	struct leap_comparison comparison = { 0 };
	struct leap_diag quiet = { 0 };
	struct standing standing = { 0 };

	if (!lowest)
		return;
	asked.reference = lowest->command;
	if (brief->compares &&
	    !leap_compare_commands(brief->run, &asked, &comparison, &quiet))
		standing = find_standing(&comparison, brief->rail);
	put_lowest(&answer, lowest,
		   !standing.rival && !standing.winner && standing.beaten &&
			   standing.beaten + 1 >= report->study.commands.count);
	if (standing.winner)
		put_other(&answer, "But in shared rounds it loses to ",
			  standing.winner);
	else if (standing.rival)
		put_other(&answer, "It cannot be told from ", standing.rival);
	else if (standing.next)
		put_other(&answer, "The next is ", standing.next);
	leap_comparison_free(&comparison);
}
