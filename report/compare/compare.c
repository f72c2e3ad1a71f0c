#include "report/compare/compare.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "report/compare/compare_rows.h"
#include "report/compare/compare_setup.h"
#include "report/compare/confounders.h"
#include "report/compare/heads.h"
#include "report/compare/question.h"

struct names {
	const char **at;
	size_t count;
	size_t capacity;
};

/* Each command of a study may have omissions, so only the first are told. */
#define MOST_OMISSIONS 20

struct omissions {
	struct leap_diag diag;
	struct leap_diag *outer;
};

static void pass_on_omission(void *context, const char *message)
{
	struct omissions *omissions = context;

	if (omissions->diag.warning_count <= MOST_OMISSIONS)
		leap_warn(omissions->outer, "%s", message);
	else if (omissions->diag.warning_count == MOST_OMISSIONS + 1)
		leap_warn(omissions->outer,
			  "more is left out of the comparison, with no further "
			  "warning; `leap report RUN --summary` shows what "
			  "each command has");
}

/* Returns the diag that takes the warnings of what a comparison leaves out. */
static struct leap_diag *begin_omissions(struct omissions *omissions,
					 struct leap_diag *outer)
{
	*omissions = (struct omissions){
		.diag = { .on_warning = pass_on_omission,
			  .context = omissions },
		.outer = outer,
	};
	return &omissions->diag;
}

static int by_command_and_tag(const void *left, const void *right)
{
	const struct leap_summary_row *a = left;
	const struct leap_summary_row *b = right;
	int order = strcmp(a->command ? a->command : "",
			   b->command ? b->command : "");

	return order ? order : strcmp(a->tag, b->tag);
}

/* An index is a tsearch() tree of the rows that are compared. */
static int make_index(const struct leap_summary *summary, void **index)
{
	for (size_t i = 0; i < summary->rows.count; i++)
		if (leap_is_compared(&summary->rows.at[i]) &&
		    !tsearch(&summary->rows.at[i], index, by_command_and_tag))
			return -ENOMEM;
	return 0;
}

static const struct leap_summary_row *find(void *index, const char *command,
					   const char *tag)
{
	const struct leap_summary_row row = { .command = command, .tag = tag };
	struct leap_summary_row **found =
		tfind(&row, &index, by_command_and_tag);

	return found ? *found : NULL;
}

static void keep_row(void *row)
{
	(void)row;
}

/* Warns once, of the first row whose numbers a drift may have made. */
static void warn_of_order(const struct leap_comparison *comparison,
			  struct leap_diag *diag)
{
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (!row->slope_alike)
			continue;
		leap_warn(
			diag,
			"\"%s\" and \"%s\" ran one after the other while %s "
			"drifted, as from heat, which counts as a difference; "
			"let them take turns, or use `leap bench`",
			row->a.name, row->b.name, row->rail);
		return;
	}
}

/* Frees the index and gives the verdicts. Fails with -ENODATA for no rows. */
static int finish(struct leap_comparison *comparison, void *index, int ret,
		  struct leap_diag *diag)
{
	tdestroy(index, keep_row);
	if (ret || leap_comparison_decide(comparison))
		return leap_fail_memory(diag);
	warn_of_order(comparison, diag);
	leap_warn_of_confounders(comparison, diag);
	ret = leap_question_conclude(comparison, diag);
	return ret || comparison->rows.count ? ret : -ENODATA;
}

static void warn_if_sparse(struct leap_side side, struct leap_diag *diag)
{
	const struct leap_summary_row *row = side.row;

	if (row->n && row->n < row->iterations)
		leap_warn(
			diag,
			"%s: \"%s\" counts in only %zu of %zu iterations, and "
			"the rest are left out, not taken as 0 J; to allow "
			"for how often it runs, compare a tag around it",
			side.name, row->tag, row->n, row->iterations);
}

/* Each side's row is that of its first rail. */
static int add_rails(struct leap_comparison *comparison, struct leap_side a,
		     struct leap_side b, struct leap_diag *diag)
{
	const struct leap_question *asked = &comparison->asked;
	const struct leap_report *report_a = comparison->a.report;
	const struct leap_report *report_b = comparison->b.report;
	const struct leap_summary_row *head_b = b.row;
	bool timed = asked->of == LEAP_OF_TIME;
	size_t count = leap_totals_differ(report_a, report_b) && !timed ?
			       report_a->board->rail_count :
			       report_a->rail_count;
	int ret = 0;

	if (!leap_question_fits(asked, a, b, diag))
		return 0;
	warn_if_sparse(a, diag);
	warn_if_sparse(b, diag);
	for (size_t i = 0; i < count && !ret; i++, a.row++) {
		const char *rail = report_a->rail_names[i];
		size_t k = leap_index_of(rail, report_b->rail_names,
					 report_b->rail_count);

		/* A time is the same on every rail, so any of B's will do. */
		b.row = head_b + (timed && k == report_b->rail_count ? 0 : k);
		if (leap_question_wants(asked, report_a, i) &&
		    (timed || (k < report_b->rail_count &&
			       !leap_rail_lacks_power(report_b->board, k))))
			ret = leap_comparison_add(comparison, a, b, rail);
	}
	return ret;
}

static void warn_lone(struct leap_diag *diag, const char *owner,
		      const struct leap_summary_row *row, const char *other)
{
	leap_warn(diag, "%s: \"%s\"%s%s is not compared, since %s has none",
		  owner, row->tag, LEAP_OPTIONAL(" of ", row->command), other);
}

static void warn_lone_in_run(struct leap_results run,
			     const struct leap_report *other, void *others,
			     struct leap_diag *diag)
{
	for (size_t i = 0; i < run.summary->rows.count; i++) {
		const struct leap_summary_row *row = &run.summary->rows.at[i];

		if (leap_is_compared(row) &&
		    !find(others, row->command, row->tag))
			warn_lone(diag, run.report->run_name, row,
				  other->run_name);
	}
	for (size_t i = 0; i < run.report->rail_count; i++)
		if (leap_index_of(run.report->rail_names[i], other->rail_names,
				  other->rail_count) == other->rail_count)
			leap_warn(diag,
				  "%s: the rail \"%s\" is not compared, since "
				  "%s has none",
				  run.report->run_name,
				  run.report->rail_names[i], other->run_name);
}

static bool has_sums(const struct leap_summary_row *row)
{
	for (size_t i = 0; i < row->n; i++)
		if (LEAP_BIG_AT(row->units, i)->calipers > 1)
			return true;
	return false;
}

static int add_across(struct leap_comparison *comparison,
		      const struct leap_summary_row *row_a,
		      const struct leap_summary_row *row_b,
		      struct leap_diag *diag)
{
	struct leap_side a = { .row = row_a,
			       .name = comparison->a.report->run_name };
	struct leap_side b = { .row = row_b,
			       .name = comparison->b.report->run_name };
	bool a_sums = comparison->a.summary->by_iteration;

	if (a_sums == comparison->b.summary->by_iteration ||
	    !has_sums(a_sums ? row_a : row_b))
		return add_rails(comparison, a, b, diag);
	leap_warn(diag,
		  "\"%s\" is not compared, since %s sums its calipers in each "
		  "iteration and %s counts them one by one; make both with "
		  "--runs",
		  row_a->tag, a_sums ? a.name : b.name,
		  a_sums ? b.name : a.name);
	return 0;
}

/* Empties the comparison, and fails if the runs cannot answer the question. */
static int begin(struct leap_comparison *comparison, enum leap_compared by,
		 struct leap_results a, struct leap_results b,
		 const struct leap_question *asked, struct leap_diag *diag)
{
	int ret;

	*comparison = (struct leap_comparison){ .by = by, .a = a, .b = b };
	if (asked)
		comparison->asked = *asked;
	if (a.report->simulated != b.report->simulated)
		return leap_fail(
			diag, -EINVAL,
			"%s: is simulated and %s is not, so their difference "
			"means nothing; compare two real runs",
			(a.report->simulated ? a : b).report->run_name,
			(a.report->simulated ? b : a).report->run_name);
	ret = leap_question_vet(&comparison->asked, a, diag);
	if (!ret && by == LEAP_TWO_RUNS)
		ret = leap_question_vet(&comparison->asked, b, diag);
	return ret;
}

int leap_compare_runs(struct leap_results a, struct leap_results b,
		      const struct leap_question *asked,
		      struct leap_comparison *comparison,
		      struct leap_diag *diag)
{
	struct omissions omissions;
	struct leap_diag *omitted = begin_omissions(&omissions, diag);
	void *index_a = NULL;
	void *index_b = NULL;
	int ret = begin(comparison, LEAP_TWO_RUNS, a, b, asked, diag);

	if (ret)
		return ret;
	if (leap_totals_differ(a.report, b.report))
		leap_warn(diag, "the totals are not compared, since they add "
				"up different rails");
	ret = make_index(a.summary, &index_a);
	if (!ret)
		ret = make_index(b.summary, &index_b);
	if (!ret) {
		warn_lone_in_run(a, b.report, index_b, omitted);
		warn_lone_in_run(b, a.report, index_a, omitted);
	}
	for (size_t i = 0; i < a.summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &a.summary->rows.at[i];
		const struct leap_summary_row *match =
			leap_is_compared(row) ?
				find(index_b, row->command, row->tag) :
				NULL;

		if (match)
			ret = add_across(comparison, row, match, omitted);
	}
	tdestroy(index_a, keep_row);
	ret = finish(comparison, index_b, ret, diag);
	if (ret == -ENODATA)
		return leap_fail(
			diag, -ENODATA,
			"%s and %s have no tag and rail to compare; "
			"measure both with the same calipers and board",
			a.report->run_name, b.report->run_name);
	if (ret)
		return ret;
	leap_warn(diag,
		  "these are two captures, so any shift between them (heat, "
		  "background load, the sensor) counts as a difference; `leap "
		  "bench` interleaves the commands in one");
	return leap_compare_setups(a, b, diag);
}

static int add_name(struct names *names, const char *name)
{
	if (leap_index_of(name, names->at, names->count) < names->count)
		return 0;
	return LEAP_PUSH(*names, name);
}

static int add_command(struct leap_comparison *comparison, void *index,
		       struct leap_heads of_a, struct leap_heads of_b,
		       struct leap_diag *diag)
{
	const char *run_name = comparison->a.report->run_name;
	struct leap_side a = { .name = of_a.at->row->command };
	struct leap_side b = { .name = of_b.at->row->command };
	int ret = 0;

	for (size_t i = 0; i < of_a.count && !ret; i++) {
		a.row = of_a.at[i].row;
		b.row = find(index, b.name, a.row->tag);
		if (b.row)
			ret = add_rails(comparison, a, b, diag);
		else
			warn_lone(diag, run_name, a.row, b.name);
	}
	for (size_t i = 0; i < of_b.count; i++)
		if (!find(index, a.name, of_b.at[i].row->tag))
			warn_lone(diag, run_name, of_b.at[i].row, a.name);
	return ret;
}

int leap_compare_commands(struct leap_results run,
			  const struct leap_question *asked,
			  struct leap_comparison *comparison,
			  struct leap_diag *diag)
{
	struct leap_heads all = { 0 };
	struct leap_heads reference = { 0 };
	struct omissions omissions;
	struct leap_diag *omitted = begin_omissions(&omissions, diag);
	void *index = NULL;
	int ret = begin(comparison, LEAP_TWO_COMMANDS, run, run, asked, diag);

	if (ret)
		return ret;
	ret = leap_heads_list(run, &all);
	if (!ret) {
		leap_heads_warn_of_absent(run.report, &all, omitted);
		ret = leap_heads_find_reference(comparison, &all, &reference,
						diag);
	}
	if (!ret)
		ret = make_index(run.summary, &index);
	for (size_t i = 0; i < all.count && !ret;) {
		struct leap_heads other = leap_heads_of_command(&all, i);

		if (other.at != reference.at)
			ret = add_command(comparison, index, reference, other,
					  omitted);
		i += other.count;
	}
	free(all.at);
	if (ret == -ENOENT)
		return ret;
	ret = finish(comparison, index, ret, diag);
	if (ret != -ENODATA)
		return ret;
	return leap_fail(diag, -ENODATA,
			 "%s: has no two commands with a tag in common; give a "
			 "run of `leap bench`, a second run, or --tags A,B",
			 run.report->run_name);
}

static int require_tag(struct leap_results run, const char *tag,
		       struct leap_diag *diag)
{
	struct names tags = { 0 };
	const char *hint = "put calipers in the workload";
	int ret = 0;

	for (size_t i = 0; i < run.summary->rows.count; i++)
		if (leap_is_compared(&run.summary->rows.at[i]) &&
		    !strcmp(run.summary->rows.at[i].tag, tag))
			return 0;
	for (size_t i = 0; i < run.summary->rows.count && !ret; i++)
		if (leap_is_compared(&run.summary->rows.at[i]))
			ret = add_name(&tags, run.summary->rows.at[i].tag);
	leap_set_error(diag, "%s: has no tag \"%s\" to compare; %s",
		       run.report->run_name, tag,
		       tags.count ? leap_hint(tag, tags.at, tags.count).text :
				    hint);
	free(tags.at);
	return ret ? leap_fail_memory(diag) : -ENOENT;
}

int leap_compare_tags(struct leap_results run, const char *tag_a,
		      const char *tag_b, const struct leap_question *asked,
		      struct leap_comparison *comparison,
		      struct leap_diag *diag)
{
	struct leap_side a = { .name = tag_a };
	struct leap_side b = { .name = tag_b };
	struct omissions omissions;
	struct leap_diag *omitted = begin_omissions(&omissions, diag);
	void *index = NULL;
	int ret = begin(comparison, LEAP_TWO_TAGS, run, run, asked, diag);

	if (!ret)
		ret = require_tag(run, tag_a, diag);
	if (!ret)
		ret = require_tag(run, tag_b, diag);
	if (ret)
		return ret;
	ret = make_index(run.summary, &index);
	for (size_t i = 0; i < run.summary->rows.count && !ret; i++) {
		a.row = &run.summary->rows.at[i];
		if (a.row->rail || strcmp(a.row->tag, tag_a) != 0)
			continue;
		b.row = find(index, a.row->command, tag_b);
		if (b.row)
			ret = add_rails(comparison, a, b, omitted);
	}
	ret = finish(comparison, index, ret, diag);
	if (ret != -ENODATA)
		return ret;
	return leap_fail(diag, -ENODATA,
			 "%s: no command has both \"%s\" and \"%s\"; leave out "
			 "--tags to compare the commands",
			 run.report->run_name, tag_a, tag_b);
}

void leap_comparison_free(struct leap_comparison *comparison)
{
	free(comparison->rows.at);
	*comparison = (struct leap_comparison){ 0 };
}
