/* leap check: holds a run to a budget. */
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/options.h"
#include "report/analysis.h"
#include "report/check/check_text.h"
#include "report/check/junit.h"
#include "report/check/markdown.h"
#include "report/compare/compare_setup.h"

/* clang-format off */
static const char help[] =
	"Usage: leap check RUN --budget FILE [OPTION]...\n"
	"\n"
	"Holds a run to limits on energy, power, charge, current, time, peak memory and\n"
	"bytes written. In a bench run the first command is the old one, and the limits\n"
	"apply to the others.\n"
	"\n"
	"Options:\n"
	"      --budget FILE      the limits, such as\n"
	"                         {\"budgets\": [{\"tag\": \"@command\", \"max_j\": 9}]}\n"
	"  -e, --control FILE     use these calipers in place of RUN's\n"
	"      --baseline RUN     the old run, for limits on an increase; repeat it to\n"
	"                         allow for what runs differ by from day to day\n"
	"      --allow-simulated  accept the virtual board's data\n"
	"      --format text|junit|markdown\n"
	"                         how to write the verdicts (text)\n"
	CLI_BREVITY_HELP("            ")
	"\n"
	"Exit status:\n"
	"0 if every limit is met, 1 if one is exceeded, 2 for unusable input or data,\n"
	"and 3 if the measurement cannot tell.\n"
	"\n"
	"Examples:\n"
	"  leap bench -o run old/app new/app\n"
	"  leap check run --budget budget.json\n"
	"  leap check sensor -e events.txt --budget sleep.json\n";
/* clang-format on */

static const char *const formats[] = { "text", "junit", "markdown" };

enum {
	TEXT,
	JUNIT,
	MARKDOWN
};

struct request {
	const char *folder;
	const char *budget_path;
	const char *control_path;
	const char *baselines[LEAP_MOST_BASELINES];
	size_t baseline_count;
	bool allow_simulated;
	size_t format;
};

static int open_run(const struct request *request, const char *folder,
		    const char *control_path, struct leap_analysis **analysis,
		    struct leap_results *checked)
{
	/* Two runs may have one name, but their paths differ. */
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_OBSERVATIONS,
		.name = request->baseline_count ? folder : NULL,
		.control_path = control_path,
		.all_sessions = true,
	};
	int ret = leap_analysis_open(folder, &options, analysis, &cli_diag);

	if (!ret)
		*checked = leap_analysis_results(*analysis);
	return ret;
}

static int conclude(const struct request *request,
		    const struct leap_check *check)
{
	static const int statuses[LEAP_VERDICT_COUNT] = {
		[LEAP_PASSED] = 0,
		[LEAP_EXCEEDED] = 1,
		[LEAP_UNUSABLE] = CLI_EXIT_UNUSABLE,
		[LEAP_UNDECIDED] = 3,
	};

	if (check->error)
		cli_fail();
	for (size_t i = 0; i < check->findings.count; i++)
		if (check->findings.at[i].error)
			cli_say("error: %s", check->findings.at[i].error);
	/* CI takes a missing report for success, so an error gets one too. */
	if (request->format == JUNIT)
		leap_junit_write(stdout, check);
	else if (request->format == MARKDOWN)
		leap_markdown_write(stdout, check, cli_is_brief(stdout));
	else
		leap_check_text(stdout, check, cli_is_brief(stdout));
	return statuses[leap_check_verdict(check)];
}

static int check_run(const struct request *request)
{
	struct leap_check check = { .run_name = request->folder };
	struct leap_budget budget;
	struct leap_analysis *old[LEAP_MOST_BASELINES] = { NULL };
	struct leap_analysis *new = NULL;
	struct leap_results baselines[LEAP_MOST_BASELINES];
	struct leap_results run;
	struct leap_check_inputs inputs = {
		.budget = &budget,
		.run = &run,
		.baselines = baselines,
		.allow_simulated = request->allow_simulated,
	};
	int ret = leap_budget_load(request->budget_path, &budget, &cli_diag);
	int status;

	if (request->format == TEXT && cli_is_brief(stdout))
		cli_hold_warnings();
	if (!ret)
		ret = open_run(request, request->folder, request->control_path,
			       &new, &run);
	for (size_t i = 0; i < request->baseline_count && !ret; i++)
		ret = open_run(request, request->baselines[i], NULL, &old[i],
			       &baselines[i]);
	if (!ret) {
		inputs.baseline_count = leap_check_drop_copies(
			baselines, request->baseline_count, &cli_diag);
		ret = leap_check_make(&inputs, &check, &cli_diag);
	}
	for (size_t i = 0; i < inputs.baseline_count && !ret; i++)
		ret = leap_compare_setups(baselines[i], run, &cli_diag);
	if (ret)
		check.error = cli_diag.error;
	status = conclude(request, &check);
	cli_release_warnings(NULL);
	leap_check_free(&check);
	for (size_t i = 0; i < request->baseline_count; i++)
		leap_analysis_close(old[i]);
	leap_analysis_close(new);
	leap_budget_free(&budget);
	return status;
}

int cli_check(int argc, char **argv)
{
	struct request request = { 0 };
	const struct cli_option options[] = {
		{ "--budget", .text = &request.budget_path,
		  .if_repeated = "give one --budget, with every limit in it" },
		{ "--control", 'e', .text = &request.control_path },
		{ "--baseline", .text = request.baselines,
		  .listed = &request.baseline_count,
		  .room = LEAP_MOST_BASELINES,
		  .if_repeated = "give at most 100 runs as --baseline" },
		{ "--allow-simulated", .flag = &request.allow_simulated },
		{ "--format", CLI_CHOICE(&request.format, formats) },
		CLI_BREVITY_OPTIONS,
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (argc - optind != 1)
		return cli_usage_error(
			argv[0], "give one run folder%s",
			request.baseline_count && argc > optind ?
				", and --baseline before each old one" :
				"");
	if (!request.budget_path)
		return cli_usage_error(argv[0], "give --budget FILE");
	request.folder = argv[optind];
	return check_run(&request);
}
