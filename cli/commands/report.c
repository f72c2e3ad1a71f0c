/* leap report: each run's energy, by caliper, by tag or by round. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_name.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report_text.h"
#include "cli/response_option.h"
#include "report/tables/atom.h"
#include "report/tables/columns.h"
#include "report/tables/history_print.h"
#include "report/tables/methods.h"
#include "report/tables/paper_summary.h"
#include "report/tables/rounds_print.h"
#include "report/tables/stale.h"
#include "report/tables/terminal.h"
#include "report/tags/advice.h"
#include "report/tags/ranking.h"

/* clang-format off */
static const char help[] =
	"Usage: leap report RUN... [OPTION]...\n"
	"\n"
	"Prints joules and watts for each caliper and rail, after syncing where that has\n"
	"not been done. Without -e, -b and --response it also writes the run's own\n"
	"regions.tsv, summary.tsv and reports/.\n"
	"\n"
	"Options:\n"
	"  -e, --control FILE   use these calipers in place of the run's\n"
	"  -b, --board FILE     use this board in place of the capture's\n"
	"      --response RESPONSE\n"
	"                       how the sensor follows the power, such as\n"
	"                       update=0.1,window=1,lag=0.43,delay=0\n"
	"  -t, --tables DIR     write DIR/TAG.tsv in Atom-LEAP's layout\n"
	"                       (DIR/RUN/TAG.tsv for several runs)\n"
	"      --summary        statistics for each tag, not each caliper\n"
	"      --history        each tag's mean from commit to commit, and any step\n"
	"      --pool           join the runs as one study\n"
	"      --sort QUANTITY  rank the summary by energy, net, time, power, per-work,\n"
	"                       a metric or a parameter; -QUANTITY puts the most first\n"
	"      --methods        a paragraph for a paper, on how the run was measured\n"
	"      --precision PCT  say how many runs this precision needs (2)\n"
	"      --rounds         a row for each round, a column for each tag\n"
	"      --effective A,B  with a column for those tags' merged window\n"
	"      --rail NAME      the rail of the tree, rounds and papers' tables (total)\n"
	"      --format text|tsv|json|atom|csv|markdown|latex\n"
	"                       atom gives Atom-LEAP's stanzas alone; markdown,\n"
	"                       latex, and csv with --summary, give the summary as\n"
	"                       a table for a paper (text)\n"
	"\n"
	"Examples:\n"
	"  leap report leap-runs/* --format tsv >regions.tsv\n"
	"  leap report study --summary --sort energy --format latex >table.tex\n"
	"  leap report run -e calipers.txt -t tables\n";
/* clang-format on */

enum {
	TEXT,
	TSV,
	JSON,
	ATOM,
	PAPER /* the first of enum leap_paper_format */
};

struct request {
	struct leap_analysis_options analysis;
	const char *response; /* as it was typed */
	const char *tables_folder;
	char **folders; /* ends with NULL */
	bool several_runs;
	bool pool;
	bool history_alone;
	bool summary;
	const char *sort_by;
	bool methods;
	bool rounds;
	const char *effective;
	const char *rail_name;
	size_t format;
	double precision_pct;
	struct leap_history history;
	struct leap_table table;
	struct leap_study_columns columns;
	struct leap_paper paper;
	LEAP_ARRAY(struct leap_file_name) names; /* of the runs so far */
};

static bool is_tidy(const struct request *request)
{
	return request->format == TSV || request->format == JSON;
}

static enum leap_paper_format paper_format(const struct request *request)
{
	return request->format >= PAPER ?
		       (enum leap_paper_format)(request->format - PAPER) :
		       LEAP_PAPER_PLAIN;
}

/* Returns whether all runs fill one table, with nothing between them. */
static bool is_one_table(const struct request *request)
{
	return is_tidy(request) || request->history_alone ||
	       (request->format >= PAPER && !request->methods);
}

static int save_tables(const struct request *request,
		       const struct leap_run *run,
		       const struct leap_report *report)
{
	struct leap_file_name name = leap_file_name(run->name);
	struct leap_path folder = leap_path(
		request->tables_folder, request->several_runs ? name.text : "");
	int ret = leap_run_vet_output(run, folder.text, &cli_diag);
	bool own_tags = request->format != ATOM;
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

static int print_rounds(struct request *request,
			const struct leap_report *report, size_t rail)
{
	struct leap_rounds rounds = { 0 };
	int ret = leap_rounds_make(report, rail, request->effective, &rounds,
				   &cli_diag);

	if (!ret && request->format == TEXT) {
		leap_text_heading(stdout, report);
		if (leap_text_tree(stdout, report, rail, true) ||
		    leap_rounds_text(stdout, report, &rounds))
			ret = leap_fail_memory(&cli_diag);
	} else if (!ret) {
		leap_rounds_tidy(&request->table, report, &rounds);
	}
	leap_rounds_free(&rounds);
	return ret;
}

static int add_to_history(struct request *request,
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

static int print_history(struct request *request)
{
	if (leap_history_examine(&request->history))
		return leap_fail_memory(&cli_diag);
	if (request->history_alone && is_tidy(request))
		leap_history_tidy(&request->table, &request->history);
	else
		leap_history_text(stdout, &request->history,
				  request->history_alone);
	return 0;
}

static int print_text(struct request *request, struct leap_analysis *analysis,
		      size_t rail)
{
	int ret = cli_print_report(analysis, !request->summary, rail, stdout);

	if (!ret && request->several_runs)
		ret = add_to_history(request, analysis);
	if (!ret)
		cli_print_tags(analysis, rail, stdout);
	return ret ? ret : cli_print_metrics(analysis, rail, stdout);
}

/* Adds the run's rows to the tidy table of regions, or to the summary's. */
static int print_tidy(struct request *request, const struct leap_report *report,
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

static int print(struct request *request, struct leap_analysis *analysis)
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
	if (request->format == ATOM && report->simulated)
		leap_text_heading(stdout, report);
	if (request->format == ATOM)
		leap_atom_stanzas(stdout, report, false);
	if (is_tidy(request) && !request->rounds &&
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
	if (request->format >= PAPER &&
	    leap_paper_summary(&request->paper, report, summary, rail,
			       &cli_diag))
		return -ENODATA;
	if (request->format == TEXT)
		return print_text(request, analysis, rail);
	if (request->summary)
		leap_advise(report, summary, rail, &cli_diag);
	return 0;
}

static bool is_taken(const struct request *request, const char *name)
{
	struct leap_file_name safe = leap_file_name(name);

	for (size_t i = 0; i < request->names.count; i++)
		if (!strcmp(request->names.at[i].text, safe.text))
			return true;
	return false;
}

/* Two runs of one name would be pooled in the tables, and share a -t folder. */
static int claim_name(struct request *request, struct leap_analysis *analysis)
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

static int report_run(struct request *request, const char *folder)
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
	if (!ret && request->format == TEXT && !request->pool &&
	    !request->history_alone && !request->methods)
		cli_print_plot_command(folder, options, request->response,
				       stdout);
	leap_analysis_close(analysis);
	return ret;
}

/* The heading comes before any run is analysed, and must serve them all. */
static int gather_columns(struct request *request)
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

/* Tidy tables go to `out`. Returns the exit status. */
static int report_runs(void *context, FILE *out)
{
	struct request *request = context;
	struct leap_analysis_options *options = &request->analysis;
	bool stores_tables = leap_analysis_is_runs_own(options);
	int status = 0;

	options->depth =
		stores_tables || request->summary || !is_tidy(request) ?
			LEAP_DEPTH_SUMMARY :
			LEAP_DEPTH_REPORT;
	options->precision = request->precision_pct / 100;
	request->table.out = out;
	if (request->several_runs && is_tidy(request) &&
	    gather_columns(request))
		status = cli_fail();
	/* A bad run sets the exit status, but the others are still reported. */
	for (size_t i = 0; request->folders[i]; i++) {
		if (i && !is_one_table(request))
			putchar('\n');
		if (report_run(request, request->folders[i]))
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

/* Settles what the options imply. Returns what is wrong with them, or NULL. */
static const char *settle(struct request *request)
{
	request->rounds |= request->effective != NULL;
	request->summary |= request->sort_by || request->history_alone;
	request->table.json = request->format == JSON;
	/* Only the summary's CSV is a paper's table. Any other is tidy. */
	request->table.csv = request->format == PAPER + LEAP_PAPER_CSV &&
			     (!request->summary || request->history_alone);
	if (request->table.csv)
		request->format = TSV;
	if (request->history_alone &&
	    (request->pool || request->sort_by || request->rounds ||
	     (request->format != TEXT && !is_tidy(request))))
		return "--history is text, tsv, csv or json, without --pool, "
		       "--sort or --rounds";
	if (request->methods && (request->summary || request->rounds ||
				 (request->format != TEXT &&
				  request->format <= PAPER + LEAP_PAPER_CSV)))
		return "--methods is text, markdown or latex, without "
		       "--summary, --sort, --history or --rounds";
	if (request->rounds && request->format >= PAPER)
		return "--rounds is text, tsv, csv or json";
	if (request->summary + request->rounds + (request->format == ATOM) > 1)
		return "give one of --summary, --rounds and --format atom";
	request->summary |= request->format >= PAPER;
	return NULL;
}

int cli_report(int argc, char **argv)
{
	static const char *const formats[] = { "text", "tsv", "json", "atom",
					       LEAP_PAPER_FORMATS };
	struct request request = { 0 };
	const struct cli_option options[] = {
		{ "--control", 'e', .text = &request.analysis.control_path },
		{ "--board", 'b', .text = &request.analysis.board_path },
		CLI_RESPONSE_OPTION(&request.response),
		{ "--tables", 't', .text = &request.tables_folder },
		{ "--summary", .flag = &request.summary },
		{ "--history", .flag = &request.history_alone,
		  .shortest = "--hi" },
		{ "--pool", .flag = &request.pool, .shortest = "--po" },
		{ "--sort", .shortest = "--so", .text = &request.sort_by },
		{ "--methods", .flag = &request.methods },
		{ "--rounds", .flag = &request.rounds },
		{ "--effective", .text = &request.effective },
		{ "--rail", .text = &request.rail_name },
		{ "--precision", .number = &request.precision_pct,
		  .parse = cli_percent },
		{ "--format", CLI_CHOICE(&request.format, formats) },
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);
	const char *problem;

	if (status != CLI_PARSED)
		return status;
	if (cli_parse_response(argv[0], request.response,
			       &request.analysis.response))
		return CLI_EXIT_UNUSABLE;
	problem = settle(&request);
	if (problem)
		return cli_usage_error(argv[0], "%s", problem);
	if (optind == argc)
		return cli_usage_error(argv[0], "give a run folder");
	request.folders = argv + optind;
	request.several_runs = argc - optind > 1 && !request.pool;
	request.analysis.all_sessions = true;
	request.analysis.pooled = request.pool ? request.folders + 1 : NULL;
	status = cli_output_write(NULL, NULL, 0, report_runs, &request);
	return status < 0 ? cli_fail() : status;
}
