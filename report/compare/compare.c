#include "report/compare/compare.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "report/compare/compare_rows.h"
#include "report/compare/compare_setup.h"
#include "report/compare/confounders.h"

struct names {
	const char **at;
	size_t count;
	size_t capacity;
};

/* A tag's row for the first rail stands for its others, which follow it. */
static bool is_compared(const struct leap_summary_row *row)
{
	return row->rail == 0 && strcmp(row->tag, LEAP_TAG_CAPTURE) != 0 &&
	       strcmp(row->tag, LEAP_TAG_IDLE) != 0;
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
		if (is_compared(&summary->rows.at[i]) &&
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
	return comparison->rows.count ? 0 : -ENODATA;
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
	const struct leap_report *report_a = comparison->a.report;
	const struct leap_report *report_b = comparison->b.report;
	const struct leap_summary_row *head_b = b.row;
	size_t count = leap_totals_differ(report_a, report_b) ?
			       report_a->board->rail_count :
			       report_a->rail_count;
	int ret = 0;

	warn_if_sparse(a, diag);
	warn_if_sparse(b, diag);
	for (size_t i = 0; i < count && !ret; i++, a.row++) {
		const char *rail = report_a->rail_names[i];
		size_t k = leap_index_of(rail, report_b->rail_names,
					 report_b->rail_count);

		b.row = head_b + k;
		if (k < report_b->rail_count &&
		    !leap_rail_lacks_power(report_a->board, i) &&
		    !leap_rail_lacks_power(report_b->board, k))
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

		if (is_compared(row) && !find(others, row->command, row->tag))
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
		if (row->units[i].calipers > 1)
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

/* Warns of each rail that has no joules, and fails if none has any. */
static int vet_rails(const struct leap_report *report, struct leap_diag *diag)
{
	size_t lacking = 0;

	for (size_t i = 0; i < report->rail_count; i++)
		lacking += leap_rail_lacks_power(report->board, i);
	if (lacking == report->rail_count)
		return leap_report_need_power(report, 0, "to compare", diag);
	for (size_t i = 0; i < report->rail_count; i++) {
		struct leap_diag why = { 0 };

		if (leap_report_need_power(report, i, "to compare", &why))
			leap_warn(diag, "%s", why.error);
	}
	return 0;
}

int leap_compare_runs(struct leap_results a, struct leap_results b,
		      const struct leap_question *asked,
		      struct leap_comparison *comparison,
		      struct leap_diag *diag)
{
	void *index_a = NULL;
	void *index_b = NULL;
	int ret;

	*comparison =
		(struct leap_comparison){ .by = LEAP_TWO_RUNS, .a = a, .b = b };
	if (a.report->simulated != b.report->simulated)
		return leap_fail(
			diag, -EINVAL,
			"%s: is simulated and %s is not, so their difference "
			"means nothing; compare two real runs",
			(a.report->simulated ? a : b).report->run_name,
			(a.report->simulated ? b : a).report->run_name);
	if (vet_rails(a.report, diag) || vet_rails(b.report, diag))
		return -ENODATA;
	if (leap_totals_differ(a.report, b.report))
		leap_warn(diag, "the totals are not compared, since they add "
				"up different rails");
	ret = make_index(a.summary, &index_a);
	if (!ret)
		ret = make_index(b.summary, &index_b);
	if (!ret) {
		warn_lone_in_run(a, b.report, index_b, diag);
		warn_lone_in_run(b, a.report, index_a, diag);
	}
	for (size_t i = 0; i < a.summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &a.summary->rows.at[i];
		const struct leap_summary_row *match =
			is_compared(row) ?
				find(index_b, row->command, row->tag) :
				NULL;

		if (match)
			ret = add_across(comparison, row, match, diag);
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

static int list_commands(struct leap_results run, struct names *commands,
			 struct leap_diag *diag)
{
	const cJSON *order =
		cJSON_GetObjectItemCaseSensitive(run.info, "commands");
	struct names seen = { 0 };
	int ret = 0;

	for (size_t i = 0; i < run.summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &run.summary->rows.at[i];

		if (row->command && is_compared(row))
			ret = add_name(&seen, row->command);
	}
	for (const cJSON *item = cJSON_IsArray(order) ? order->child : NULL;
	     item && !ret; item = item->next) {
		const char *label =
			cJSON_IsString(item) ? item->valuestring : "";
		size_t i = leap_index_of(label, seen.at, seen.count);

		if (i < seen.count)
			ret = add_name(commands, seen.at[i]);
		else
			leap_warn(diag,
				  "%s: \"%s\" never ran, so it is not compared",
				  run.report->run_name, label);
	}
	for (size_t i = 0; i < seen.count && !ret; i++)
		ret = add_name(commands, seen.at[i]);
	free(seen.at);
	return ret;
}

/* Commands are interned, so equal ones have equal pointers. */
static int add_command(struct leap_comparison *comparison, void *index,
		       const char *command_a, const char *command_b,
		       struct leap_diag *diag)
{
	const struct leap_summary *summary = comparison->a.summary;
	const char *run_name = comparison->a.report->run_name;
	struct leap_side a = { .name = command_a };
	struct leap_side b = { .name = command_b };
	int ret = 0;

	for (size_t i = 0; i < summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (!is_compared(row))
			continue;
		if (row->command == command_b &&
		    !find(index, command_a, row->tag))
			warn_lone(diag, run_name, row, command_a);
		if (row->command != command_a)
			continue;
		a.row = row;
		b.row = find(index, command_b, row->tag);
		if (b.row)
			ret = add_rails(comparison, a, b, diag);
		else
			warn_lone(diag, run_name, row, command_b);
	}
	return ret;
}

int leap_compare_commands(struct leap_results run,
			  const struct leap_question *asked,
			  struct leap_comparison *comparison,
			  struct leap_diag *diag)
{
	struct names commands = { 0 };
	void *index = NULL;
	int ret;

	*comparison = (struct leap_comparison){ .by = LEAP_TWO_COMMANDS,
						.a = run,
						.b = run };
	if (vet_rails(run.report, diag))
		return -ENODATA;
	ret = make_index(run.summary, &index);
	if (!ret)
		ret = list_commands(run, &commands, diag);
	for (size_t i = 1; i < commands.count && !ret; i++)
		ret = add_command(comparison, index, commands.at[0],
				  commands.at[i], diag);
	free(commands.at);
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
		if (is_compared(&run.summary->rows.at[i]) &&
		    !strcmp(run.summary->rows.at[i].tag, tag))
			return 0;
	for (size_t i = 0; i < run.summary->rows.count && !ret; i++)
		if (is_compared(&run.summary->rows.at[i]))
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
	void *index = NULL;
	int ret = require_tag(run, tag_a, diag);

	*comparison = (struct leap_comparison){ .by = LEAP_TWO_TAGS,
						.a = run,
						.b = run };
	if (!ret)
		ret = require_tag(run, tag_b, diag);
	if (!ret)
		ret = vet_rails(run.report, diag);
	if (ret)
		return ret;
	ret = make_index(run.summary, &index);
	for (size_t i = 0; i < run.summary->rows.count && !ret; i++) {
		a.row = &run.summary->rows.at[i];
		if (a.row->rail || strcmp(a.row->tag, tag_a) != 0)
			continue;
		b.row = find(index, a.row->command, tag_b);
		if (b.row)
			ret = add_rails(comparison, a, b, diag);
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
