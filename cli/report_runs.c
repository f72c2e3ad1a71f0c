#include "cli/report_runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/report_text.h"
#include "report/tables/atom.h"
#include "report/tables/columns.h"
#include "report/tables/methods.h"
#include "report/tables/paper_summary.h"
#include "report/tables/rounds_print.h"
#include "report/tables/stale.h"
#include "report/tables/terminal.h"
#include "report/tags/advice.h"
#include "report/tags/ranking.h"

bool cli_report_is_tidy(const struct cli_report_request *request)
{
	return request->format == CLI_REPORT_TSV ||
	       request->format == CLI_REPORT_JSON;
}

static enum leap_paper_format
paper_format(const struct cli_report_request *request)
{
	return request->format >= CLI_REPORT_PAPER ?
		       (enum leap_paper_format)(request->format -
						CLI_REPORT_PAPER) :
		       LEAP_PAPER_PLAIN;
}

/* Returns whether all runs fill one table, with nothing between them. */
static bool is_one_table(const struct cli_report_request *request)
{
	return cli_report_is_tidy(request) || request->history_alone ||
	       (request->format >= CLI_REPORT_PAPER && !request->methods);
}

static int save_tables(const struct cli_report_request *request,
		       const struct leap_run *run,
		       const struct leap_report *report)
{
	struct leap_file_name name = leap_file_name(run->name);
	struct leap_path folder = leap_path(
		request->tables_folder, request->several_runs ? name.text : "");
	int ret = leap_run_vet_output(run, folder.text, &cli_diag);
	bool own_tags = request->format != CLI_REPORT_ATOM;
	struct stat status;

	if (ret)
		return ret;
	/* The name comes from the run, which could choose that of any link. */
	if (request->several_runs && !lstat(folder.text, &status) &&
	    S_ISLNK(status.st_mode))
		return leap_fail(&cli_diag, -EEXIST,
				 "%s: is a link, where the run's tables were "
				 "to go; remove it, or give -t another folder",
				 folder.text);
	ret = leap_atom_save(folder.text, report, own_tags, &cli_diag);
	return ret ? ret :
		     leap_stale_warn_of_tables(folder.text, report, own_tags,
					       &cli_diag);
}

static int print_rounds(struct cli_report_request *request,
			const struct leap_report *report, size_t rail)
{
	struct leap_rounds rounds = { 0 };
	int ret = leap_rounds_make(report, rail, request->effective, &rounds,
				   &cli_diag);

	if (!ret && request->format == CLI_REPORT_TEXT) {
		leap_text_heading(stdout, report, cli_is_brief(stdout));
		if (leap_text_tree(stdout, report, rail, true) ||
		    leap_rounds_text(stdout, report, &rounds,
				     cli_is_brief(stdout)))
			ret = leap_fail_memory(&cli_diag);
		else if (cli_is_brief(stdout))
			leap_text_footing(stdout, report, false);
	} else if (!ret) {
		leap_rounds_tidy(&request->table, report, &rounds);
	}
	leap_rounds_free(&rounds);
	return ret;
}

static int add_to_history(struct cli_report_request *request,
			  struct leap_analysis *analysis)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	size_t rail;
	int ret = leap_report_find_rail(report, request->rail_name, &rail,
					&cli_diag);

	if (!ret && request->history_alone)
		ret = leap_report_need_power(report, rail, "to follow",
					     &cli_diag);
	if (!ret && leap_history_add(&request->history, report,
				     leap_analysis_summary(analysis), rail,
				     leap_analysis_info(analysis)))
		ret = leap_fail_memory(&cli_diag);
	return ret;
}

static int print_history(struct cli_report_request *request)
{
	if (leap_history_examine(&request->history))
		return leap_fail_memory(&cli_diag);
	if (request->history_alone && cli_report_is_tidy(request))
		leap_history_tidy(&request->table, &request->history);
	else
		leap_history_text(stdout, &request->history,
				  request->history_alone, cli_is_brief(stdout));
	return 0;
}

static int print_text(struct cli_report_request *request,
		      struct leap_analysis *analysis, size_t rail)
{
	bool is_brief = cli_is_brief(stdout);
	const struct leap_brief brief = { .rail = rail,
					  .is_ranked = request->sort_by,
					  .tells_runs_needed =
						  request->precision_pct > 0 };
	int ret = is_brief ? cli_print_brief(analysis, brief, stdout) :
			     cli_print_report(analysis, !request->summary, rail,
					      stdout);

	if (!ret && request->several_runs)
		ret = add_to_history(request, analysis);
	if (ret || is_brief)
		return ret;
	cli_print_tags(analysis, rail, stdout);
	return cli_print_metrics(analysis, rail, stdout);
}

/* Adds the run's rows to the tidy table of regions, or to the summary's. */
static int print_tidy(struct cli_report_request *request,
		      const struct leap_report *report,
		      const struct leap_summary *summary)
{
	struct leap_table *table = &request->table;
	int ret = table->columns ? 0 :
				   leap_study_columns_add(&request->columns,
							  &report->study);

	if (!ret && request->summary)
		ret = leap_tidy_summary(table, &request->columns, report,
					summary);
	else if (!ret)
		leap_tidy_regions(table, &request->columns, report);
	return ret ? leap_fail_memory(&cli_diag) : 0;
}

static int print(struct cli_report_request *request,
		 struct leap_analysis *analysis)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	const struct leap_summary *summary = leap_analysis_summary(analysis);
	size_t rail;

	if (request->sort_by &&
	    (leap_report_find_rail(report, request->rail_name, &rail,
				   &cli_diag) ||
	     leap_rank_rows(report, summary, rail, request->sort_by,
			    &cli_diag)))
		return -EINVAL;
	/* These tables hold every rail, so they need no valid --rail. */
	if (request->format == CLI_REPORT_ATOM && report->simulated)
		leap_text_heading(stdout, report, false);
	if (request->format == CLI_REPORT_ATOM)
		leap_atom_stanzas(stdout, report, false);
	if (cli_report_is_tidy(request) && !request->rounds &&
	    print_tidy(request, report, summary))
		return -ENOMEM;
	if (leap_report_find_rail(report, request->rail_name, &rail, &cli_diag))
		return -ENOENT;
	if (request->rounds)
		return print_rounds(request, report, rail);
	if (request->methods) {
		struct leap_results results = leap_analysis_results(analysis);

		return leap_methods_write(stdout, &results, rail,
					  paper_format(request), &cli_diag);
	}
	if (request->format >= CLI_REPORT_PAPER &&
	    leap_paper_summary(&request->paper, report, summary, rail,
			       &cli_diag))
		return -ENODATA;
	if (request->format == CLI_REPORT_TEXT)
		return print_text(request, analysis, rail);
	if (request->summary)
		leap_advise(report, summary, rail, &cli_diag);
	return 0;
}

static bool is_taken(const struct cli_report_request *request, const char *name)
{
	struct leap_file_name safe = leap_file_name(name);

	for (size_t i = 0; i < request->names.count; i++)
		if (!strcmp(request->names.at[i].text, safe.text))
			return true;
	return false;
}

/* Two runs of one name would be pooled in the tables, and share a -t folder. */
static int claim_name(struct cli_report_request *request,
		      struct leap_analysis *analysis)
{
	const struct leap_run *run = leap_analysis_run(analysis);

	if (is_taken(request, run->name)) {
		leap_warn(&cli_diag,
			  "%s: an earlier run is also called \"%s\", so this "
			  "one goes by its path",
			  run->folder.text, run->name);
		leap_analysis_rename(analysis, run->folder.text);
	}
	if (is_taken(request, run->name))
		return leap_fail(
			&cli_diag, -EEXIST,
			"%s: an earlier run has that name; give each run once",
			run->folder.text);
	return LEAP_PUSH(request->names, leap_file_name(run->name)) ?
		       leap_fail_memory(&cli_diag) :
		       0;
}

static int report_run(struct cli_report_request *request, const char *folder)
{
	const struct leap_analysis_options *options = &request->analysis;
	struct leap_analysis *analysis;
	int ret = leap_analysis_open(folder, options, &analysis, &cli_diag);

	if (ret)
		return ret;
	if (leap_analysis_store_tables(analysis, &cli_diag))
		leap_warn(&cli_diag,
			  "the run's own tables were not updated: %s",
			  cli_diag.error);
	ret = claim_name(request, analysis);
	if (!ret && request->tables_folder)
		ret = save_tables(request, leap_analysis_run(analysis),
				  leap_analysis_report(analysis));
	if (!ret)
		ret = (request->history_alone ? add_to_history :
						print)(request, analysis);
	if (!ret && request->format == CLI_REPORT_TEXT && !request->pool &&
	    !request->history_alone && !request->methods)
		cli_print_plot_command(folder, options, request->response,
				       "report", stdout);
	leap_analysis_close(analysis);
	return ret;
}

/* The heading comes before any run is analysed, and must serve them all. */
static int gather_columns(struct cli_report_request *request)
{
	int ret = 0;

	for (char **folder = request->folders; *folder && !ret; folder++) {
		cJSON *info =
			leap_json_load(leap_path(*folder, LEAP_RUN_INFO).text);
		struct leap_study study;

		ret = leap_study_read(info, &study);
		if (!ret)
			ret = leap_study_columns_add(&request->columns, &study);
		leap_study_free(&study);
		cJSON_Delete(info);
	}
	return ret ? leap_fail_memory(&cli_diag) : 0;
}

int cli_report_runs(void *context, FILE *out)
{
	struct cli_report_request *request = context;
	struct leap_analysis_options *options = &request->analysis;
	bool stores_tables = leap_analysis_is_runs_own(options);
	int status = 0;

	options->depth = stores_tables || request->summary ||
					 !cli_report_is_tidy(request) ?
				 LEAP_DEPTH_SUMMARY :
				 LEAP_DEPTH_REPORT;
	options->precision = request->precision_pct / 100;
	request->table.out = out;
	if (request->several_runs && cli_report_is_tidy(request) &&
	    gather_columns(request))
		status = cli_fail();
	/* A bad run sets the exit status, but the others are still reported. */
	for (size_t i = 0; request->folders[i]; i++) {
		int ret;

		if (i && !is_one_table(request))
			putchar('\n');
		if (request->format == CLI_REPORT_TEXT && cli_is_brief(stdout))
			cli_hold_warnings();
		ret = report_run(request, request->folders[i]);
		cli_release_warnings(NULL);
		if (ret)
			status = cli_fail();
		if (request->pool)
			break;
	}
	if (print_history(request) ||
	    leap_paper_write(out, &request->paper, paper_format(request),
			     &cli_diag))
		status = cli_fail();
	leap_table_end(&request->table);
	leap_history_free(&request->history);
	leap_paper_free(&request->paper);
	leap_study_columns_free(&request->columns);
	free(request->names.at);
	return status;
}
