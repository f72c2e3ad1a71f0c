/* leap report: each run's energy, by caliper, by tag or by round. */
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report_runs.h"
#include "cli/response_option.h"
#include "report/tables/paper_write.h"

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
	CLI_BREVITY_HELP("          ")
	"      --summary        statistics for each tag, not each caliper\n"
	"      --history        each tag's mean from commit to commit, and any step\n"
	"      --pool           join the runs as one study\n"
	"      --sort QUANTITY  rank the summary by energy, net, time, power, per-work,\n"
	"                       a metric or a parameter; -QUANTITY puts the most first\n"
	"      --methods        a paragraph for a paper, on how the run was measured\n"
	"      --precision PCT  say how many runs this precision needs (2)\n"
	"      --rounds         a row for each round, a column for each tag\n"
	"      --effective A,B  with a column for those tags' merged window\n"
	"      --rail NAME      the rail of the short text, the tree, rounds and papers'\n"
	"                       tables (total)\n"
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

/* Settles what the options imply. Returns what is wrong with them, or NULL. */
static const char *settle(struct cli_report_request *request)
{
	request->rounds |= request->effective != NULL;
	request->summary |= request->sort_by || request->history_alone;
	request->table.json = request->format == CLI_REPORT_JSON;
	/* Only the summary's CSV is a paper's table. Any other is tidy. */
	request->table.csv =
		request->format == CLI_REPORT_PAPER + LEAP_PAPER_CSV &&
		(!request->summary || request->history_alone);
	if (request->table.csv)
		request->format = CLI_REPORT_TSV;
	if (request->history_alone &&
	    (request->pool || request->sort_by || request->rounds ||
	     (request->format != CLI_REPORT_TEXT &&
	      !cli_report_is_tidy(request))))
		return "--history is text, tsv, csv or json, without --pool, "
		       "--sort or --rounds";
	if (request->methods &&
	    (request->summary || request->rounds ||
	     (request->format != CLI_REPORT_TEXT &&
	      request->format <= CLI_REPORT_PAPER + LEAP_PAPER_CSV)))
		return "--methods is text, markdown or latex, without "
		       "--summary, --sort, --history or --rounds";
	if (request->rounds && request->format >= CLI_REPORT_PAPER)
		return "--rounds is text, tsv, csv or json";
	if (request->summary + request->rounds +
		    (request->format == CLI_REPORT_ATOM) >
	    1)
		return "give one of --summary, --rounds and --format atom";
	request->summary |= request->format >= CLI_REPORT_PAPER;
	return NULL;
}

int cli_report(int argc, char **argv)
{
	static const char *const formats[] = { "text", "tsv", "json", "atom",
					       LEAP_PAPER_FORMATS };
	struct cli_report_request request = { 0 };
	const struct cli_option options[] = {
		{ "--control", 'e', .text = &request.analysis.control_path },
		{ "--board", 'b', .text = &request.analysis.board_path },
		CLI_RESPONSE_OPTION(&request.response),
		{ "--tables", 't', .text = &request.tables_folder },
		CLI_BREVITY_OPTIONS,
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
	status = cli_output_write(NULL, NULL, 0, cli_report_runs, &request);
	return status < 0 ? cli_fail() : status;
}
