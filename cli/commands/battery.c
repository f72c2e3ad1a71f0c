/* leap battery: mean current, sleep, wake-ups and life on a battery. */
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/event_options.h"
#include "cli/held_warnings.h"
#include "cli/output.h"
#include "cli/response_option.h"
#include "report/analysis.h"
#include "report/tables/battery_print.h"
#include "report/tables/terminal.h"

/* clang-format off */
static const char help[] =
	"Usage: leap battery RUN... --capacity CAPACITY [OPTION]...\n"
	"\n"
	"Finds a device's wake-ups, and prints its mean and sleep current, each\n"
	"wake-up's charge and period, and how long a battery lasts. The mean is taken\n"
	"over whole periods.\n"
	"\n"
	"Options:\n"
	"      --capacity CAPACITY  the battery's, such as 220mAh or 0.66Wh\n"
	"      --rail NAME          the rail that it feeds (the first with a current)\n"
	CLI_EVENT_HELP
	"  -b, --board FILE         use this board in place of the capture's\n"
	"      --response RESPONSE  how the sensor follows the current\n"
	"      --format text|tsv|json\n"
	"                           (text)\n"
	CLI_BREVITY_HELP("              ")
	"\n"
	"Examples:\n"
	"  leap battery beacon --capacity 220mAh\n"
	"  leap battery before after --capacity 2.4Ah --from 5s --format tsv\n";
/* clang-format on */

enum {
	TEXT,
	TSV,
	JSON
};

struct request {
	struct leap_analysis_options analysis;
	struct leap_event_search search;
	struct leap_capacity capacity;
	const char *rail_name;
	size_t format;
	char **folders; /* ends with NULL */
};

static int print_run(const struct request *request, const char *folder,
		     struct leap_table *table)
{
	const struct leap_report *report;
	struct leap_analysis *analysis;
	struct leap_battery battery;
	size_t rail;
	int ret = leap_analysis_open(folder, &request->analysis, &analysis,
				     &cli_diag);

	if (ret)
		return ret;
	report = leap_analysis_report(analysis);
	ret = leap_events_rail(report, request->rail_name, &rail, &cli_diag);
	if (!ret)
		ret = leap_battery_make(report, rail, &request->search,
					request->capacity, &battery, &cli_diag);
	if (!ret && request->format == TEXT) {
		leap_text_heading(stdout, report, cli_is_brief(stdout));
		leap_battery_text(stdout, &battery, cli_is_brief(stdout));
		if (cli_is_brief(stdout))
			leap_text_footing(stdout, report, false);
	} else if (!ret) {
		leap_battery_tidy(table, &battery);
	}
	leap_analysis_close(analysis);
	return ret;
}

/* A bad run sets the exit status, but the others are still printed. */
static int print_runs(void *context, FILE *out)
{
	const struct request *request = context;
	struct leap_table table = { out, .json = request->format == JSON };
	int status = 0;

	for (size_t i = 0; request->folders[i]; i++) {
		int ret;

		if (i && request->format == TEXT)
			putchar('\n');
		if (request->format == TEXT && cli_is_brief(stdout))
			cli_hold_warnings();
		ret = print_run(request, request->folders[i], &table);
		cli_release_warnings(request->rail_name);
		if (ret)
			status = cli_fail();
	}
	leap_table_end(&table);
	return status;
}

int cli_battery(int argc, char **argv)
{
	static const char *const formats[] = { "text", "tsv", "json" };
	struct request request = { .analysis.depth = LEAP_DEPTH_REPORT,
				   .search = LEAP_ANY_EVENTS };
	const char *capacity = NULL;
	const char *response = NULL;
	const struct cli_option options[] = {
		{ "--capacity", .text = &capacity },
		{ "--rail", .text = &request.rail_name },
		CLI_EVENT_OPTIONS(&request.search, 0),
		{ "--board", 'b', .text = &request.analysis.board_path },
		CLI_RESPONSE_OPTION(&response),
		{ "--format", CLI_CHOICE(&request.format, formats) },
		CLI_BREVITY_OPTIONS,
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (cli_parse_response(argv[0], response, &request.analysis.response))
		return CLI_EXIT_UNUSABLE;
	if (optind == argc)
		return cli_usage_error(argv[0], "give a run folder");
	if (!capacity || leap_capacity_parse(capacity, &request.capacity))
		return cli_usage_error(argv[0],
				       "give the battery's --capacity with its "
				       "unit, such as 220mAh or 0.66Wh");
	request.folders = argv + optind;
	status = cli_output_write(NULL, NULL, 0, print_runs, &request);
	return status < 0 ? cli_fail() : status;
}
