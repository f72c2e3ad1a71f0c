/* leap find: makes calipers from a recording's current, pins or log. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/event_options.h"
#include "cli/output.h"
#include "cli/response_option.h"
#include "report/analysis.h"
#include "report/find/found.h"
#include "report/tables/stored.h"

#define MOST_SPECS 64

/* clang-format off */
static const char help[] =
	"Usage: leap find RUN [--events] [--pin PIN=TAG]... [OPTION]...\n"
	"\n"
	"Makes calipers from the recording itself, and prints them as a control file for\n"
	"-e. Several ways of finding them can be combined.\n"
	"\n"
	"Options:\n"
	"      --events             wake-ups, as `event`, and the rest, as `sleep`\n"
	"      --rail NAME          the rail to search (the first with a current)\n"
	CLI_EVENT_HELP
	"      --pin PIN=TAG        while a pin is high, or with !PIN while it is low\n"
	"      --state PINS=TAGS    a tag for each code of the pins; the first is bit 0\n"
	"      --log FILE           a log whose lines have times (the run's uart.log)\n"
	"      --between TAG=START,END\n"
	"                           from a line that matches START to one with END\n"
	"      --offset TIME        is added to the log's times (0)\n"
	"      --save               add the calipers to the run's own, once\n"
	"  -o, --output FILE        in place of standard output\n"
	"  -b, --board FILE         use this board in place of the capture's\n"
	"      --response RESPONSE  how the sensor follows the current\n"
	"\n"
	"Examples:\n"
	"  leap find beacon --events --save\n"
	"  leap find run --pin D0=radio --pin '!D1=flash' >calipers.txt\n"
	"  leap find run --state D0,D1=sleep,rx,tx,cpu >calipers.txt\n"
	"  leap find run --log uart.log --between 'tx=tx start,tx done' --offset 0.2\n";
/* clang-format on */

enum {
	FOR_EVENTS = 1,
	FOR_LOG = 2,
};

struct specs {
	const char *at[MOST_SPECS];
	size_t count;
};

struct request {
	struct leap_analysis_options options;
	bool events;
	bool save;
	const char *rail_name;
	const char *path; /* NULL for standard output */
	struct leap_event_search search;
	struct specs pins, states, betweens;
	struct leap_log_search log;
	const char *given[FOR_LOG + 1]; /* an option with each trait, or NULL */

	struct leap_analysis *analysis;
	FILE *out; /* NULL while calipers are kept in `found` */
	struct leap_control found;
	size_t count;
};

static int put(void *context, struct leap_caliper_line line)
{
	struct request *request = context;

	if (!request->out)
		return leap_control_add(&request->found, &line) ?
			       leap_fail_memory(&cli_diag) :
			       0;
	if (!request->count++ &&
	    leap_analysis_report(request->analysis)->simulated)
		fputs("# found in a simulated run\n", request->out);
	leap_control_put(request->out, &line);
	return 0;
}

static int find_events(const struct request *request,
		       const struct leap_finder *finder)
{
	struct leap_wakeups events = { NULL };
	size_t rail;
	int ret = leap_events_rail(finder->report, request->rail_name, &rail,
				   &cli_diag);

	if (!ret)
		ret = leap_events_find(finder->report, rail, &request->search,
				       &events, &cli_diag);
	if (!ret) {
		cli_say("rail %s%s: %s", finder->report->rail_names[rail],
			finder->report->simulated ? " (simulated)" : "",
			leap_events_describe(&events).text);
		ret = leap_events_put(&events, finder);
	}
	leap_big_free(events.list.at);
	return ret;
}

static int find_all(void *context, FILE *out)
{
	struct request *request = context;
	const struct leap_finder finder = {
		leap_analysis_report(request->analysis),
		leap_analysis_run(request->analysis), put, request, &cli_diag
	};
	int ret;

	request->out = out;
	ret = request->events ? find_events(request, &finder) : 0;
	for (size_t i = 0; i < request->pins.count && !ret; i++)
		ret = leap_find_pin(&finder, request->pins.at[i]);
	for (size_t i = 0; i < request->states.count && !ret; i++)
		ret = leap_find_states(&finder, request->states.at[i]);
	if (request->log.path && !ret)
		ret = leap_find_in_log(&finder, &request->log);
	return ret;
}

static int save(struct request *request, const struct leap_run *run)
{
	size_t added;
	int ret = find_all(request, NULL);

	if (!ret)
		ret = leap_check_omissions(&cli_diag);
	if (!ret)
		ret = leap_found_save(run, &request->found, &added, &cli_diag);
	leap_control_free(&request->found);
	if (ret)
		return ret;
	if (added) {
		leap_stored_remove(run);
		cli_say("added %zu caliper%s to %s", added,
			added == 1 ? "" : "s", run->folder.text);
	} else {
		cli_say("%s has those calipers already", run->folder.text);
	}
	return 0;
}

static int note_option(void *context, const struct cli_option *option)
{
	struct request *request = context;

	request->given[option->traits] = option->name;
	request->log.has_offset |= option->number == &request->log.offset_s;
	return 0;
}

/* Returns what is wrong with the combination of options, or "". */
static struct leap_phrase find_fault(const struct request *request)
{
	if (request->given[FOR_EVENTS] && !request->events)
		return leap_phrase("%s needs --events",
				   request->given[FOR_EVENTS]);
	if (request->given[FOR_LOG] && !request->log.path)
		return leap_phrase("%s needs --log FILE, or a run that was "
				   "acquired with --uart",
				   request->given[FOR_LOG]);
	if (request->log.path && !request->betweens.count)
		return leap_phrase("--log needs --between 'TAG=START,END'");
	if (!request->events && !request->log.path && !request->pins.count &&
	    !request->states.count)
		return leap_phrase("give --events, --pin, --state or --log");
	if (request->save && request->path)
		return leap_phrase("give --save or -o, not both");
	if (cli_is_same_file(request->path, request->log.path) ||
	    cli_is_same_file(request->path, request->options.board_path))
		return leap_phrase("-o names an input; give it another name");
	return (struct leap_phrase){ "" };
}

#define SPECS(specs)                                                      \
	.text = (specs).at, .listed = &(specs).count, .room = MOST_SPECS, \
	.if_repeated = "an option is given over 64 times"

int cli_find(int argc, char **argv)
{
	struct request request = { .options.depth = LEAP_DEPTH_REPORT,
				   .search = LEAP_ANY_EVENTS };
	const char *response = NULL;
	const struct cli_option options[] = {
		{ "--events", .flag = &request.events },
		{ "--rail", 0, FOR_EVENTS, .text = &request.rail_name },
		CLI_EVENT_OPTIONS(&request.search, FOR_EVENTS),
		{ "--pin", SPECS(request.pins) },
		{ "--state", SPECS(request.states) },
		{ "--log", .text = &request.log.path,
		  .if_repeated = "give one --log at a time" },
		{ "--between", 0, FOR_LOG, SPECS(request.betweens) },
		{ "--offset", 0, FOR_LOG, .number = &request.log.offset_s,
		  .parse = cli_offset },
		{ "--save", .flag = &request.save },
		{ "--output", 'o', .text = &request.path },
		{ "--board", 'b', .text = &request.options.board_path },
		CLI_RESPONSE_OPTION(&response),
		{ 0 },
	};
	const struct cli_parse_rules rules = { .vet = note_option,
					       .context = &request };
	const struct leap_run *run;
	struct leap_path console;
	int ret = cli_parse(argc, argv, help, options, &rules);

	if (ret != CLI_PARSED)
		return ret;
	if (cli_parse_response(argv[0], response, &request.options.response))
		return CLI_EXIT_UNUSABLE;
	if (argc - optind != 1)
		return cli_usage_error(argv[0], "give one run folder");
	if (request.path && !strcmp(request.path, "-"))
		request.path = NULL;
	console = leap_path(argv[optind], LEAP_RUN_CONSOLE);
	if (request.given[FOR_LOG] && !request.log.path &&
	    !access(console.text, F_OK))
		request.log.path = console.text;
	if (*find_fault(&request).text)
		return cli_usage_error(argv[0], "%s",
				       find_fault(&request).text);
	request.log.betweens = request.betweens.at;
	request.log.between_count = request.betweens.count;
	if (leap_analysis_open(argv[optind], &request.options,
			       &request.analysis, &cli_diag))
		return cli_fail();
	run = leap_analysis_run(request.analysis);
	ret = request.save ? save(&request, run) :
			     cli_output_write(request.path, &run, 1, find_all,
					      &request);
	leap_analysis_close(request.analysis);
	return ret ? cli_fail() : 0;
}
