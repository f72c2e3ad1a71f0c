/* leap profile: records what runs, and shares a rail's joules out among it. */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/measure.h"
#include "cli/output.h"
#include "cli/report_text.h"
#include "cli/response_option.h"
#include "cli/shares_text.h"

#define SLOWEST_RATE_HZ 10
#define FASTEST_RATE_HZ 20000
/* A sample's record must be smaller than 64 KiB. */
#define LARGEST_STACK_KIB 63
#define NOT_GIVEN SIZE_MAX
#define ONLY_FOR_STORED_RUN (CLI_FOR_STORED_RUN | CLI_NOT_FOR_RECORDING)

enum {
	STACKS_DWARF,
	STACKS_FRAME_POINTERS,
	STACKS_NONE
};

struct request {
	const char *command;
	struct leap_profile_options profile;
	struct cli_shares_options shares;
	struct leap_analysis_options analysis;
	struct leap_analysis *stored;
	const char *response; /* as it was typed */
	size_t by;
	size_t format;
	size_t stacks;
	uint32_t stack_kib;
	double idle_w;
	bool all;
};

static int take_pid(const char *command, void *target)
{
	struct leap_ids *pids = target;
	uint32_t pid;

	if (cli_count(command, "--pid", 1, &pid))
		return CLI_EXIT_UNUSABLE;
	if (!LEAP_PUSH(*pids, pid))
		return 0;
	leap_fail_memory(&cli_diag);
	return cli_fail();
}

static int take_idle_power(const char *command, void *target)
{
	struct request *request = target;

	request->shares.idle_w = &request->idle_w;
	return cli_watts(command, "--idle-power", &request->idle_w);
}

static void settle_output(struct request *request)
{
	request->shares.has_by = request->by != NOT_GIVEN;
	request->shares.by = request->shares.has_by ?
				     (enum leap_by)request->by :
				     LEAP_BY_FUNCTION;
	request->shares.format = (enum cli_shares_format)request->format;
}

static int settle_scope(struct request *request, bool has_command)
{
	struct leap_profile_options *profile = &request->profile;
	int given = has_command + (profile->pids.count > 0) +
		    (profile->cgroup != NULL) + request->all;

	if (given != 1)
		return cli_usage_error(request->command,
				       "give %sone of -- COMMAND, --pid, "
				       "--cgroup, --all and a run folder",
				       given ? "only " : "");
	if (!has_command && request->shares.by == LEAP_BY_TAG)
		return cli_usage_error(
			request->command,
			"--by tag needs calipers; give a command "
			"after --, or a run folder");
	if (profile->pids.count)
		profile->scope = LEAP_SCOPE_PIDS;
	else if (profile->cgroup)
		profile->scope = LEAP_SCOPE_CGROUP;
	else if (request->all)
		profile->scope = LEAP_SCOPE_ALL;
	return 0;
}

static enum leap_stacks_need need_of(const struct request *request)
{
	if (request->stacks == STACKS_NONE || request->shares.by == LEAP_BY_TAG)
		return LEAP_STACKS_UNWANTED;
	if (request->shares.by == LEAP_BY_FUNCTION)
		return LEAP_STACKS_NEEDED;
	/* Sampling a whole machine costs too much to be done unasked. */
	return request->profile.scope <= LEAP_SCOPE_PIDS ||
			       request->stacks != NOT_GIVEN ?
		       LEAP_STACKS_WELCOME :
		       LEAP_STACKS_UNWANTED;
}

static int settle_stacks(struct request *request)
{
	struct leap_profile_options *profile = &request->profile;

	if (request->stacks == STACKS_NONE && request->by == LEAP_BY_FUNCTION)
		return cli_usage_error(request->command,
				       "--by function needs stacks; leave out "
				       "--stacks none, or give --by thread");
	if (profile->rate_hz < SLOWEST_RATE_HZ ||
	    profile->rate_hz > FASTEST_RATE_HZ)
		return cli_usage_error(request->command,
				       "--sample-rate takes %d to %d",
				       SLOWEST_RATE_HZ, FASTEST_RATE_HZ);
	if (request->stack_kib > LARGEST_STACK_KIB)
		return cli_usage_error(request->command,
				       "--stack-size takes 1 to %d; for deeper "
				       "stacks, use --stacks fp",
				       LARGEST_STACK_KIB);
	profile->need = need_of(request);
	profile->stacks.unasked = profile->need == LEAP_STACKS_WELCOME &&
				  request->stacks == NOT_GIVEN &&
				  !profile->stacks.debuginfod;
	profile->stacks.stack_bytes = request->stack_kib * 1024;
	if (request->stacks == STACKS_FRAME_POINTERS)
		profile->stacks.unwinding = LEAP_UNWIND_FRAME_POINTERS;
	return 0;
}

static int print_and_store(const void *context, struct leap_analysis *analysis,
			   size_t iterations, FILE *out, bool *printed)
{
	const struct cli_shares_options *shares = context;
	int ret = leap_analysis_deepen(analysis, LEAP_DEPTH_SUMMARY, &cli_diag);

	(void)iterations;
	if (!ret)
		ret = leap_analysis_store_tables(analysis, &cli_diag);
	if (!ret)
		ret = cli_print_shares(analysis, shares, out);
	*printed = !ret && shares->format == CLI_SHARES_TEXT;
	return ret;
}

static int record(void *context, struct leap_measurement_options *wanted,
		  bool quiet)
{
	struct request *request = context;

	settle_output(request);
	if (settle_scope(request, wanted->plan.contenders.count) ||
	    settle_stacks(request))
		return CLI_EXIT_LEAP_FAILED;
	if (request->shares.by != LEAP_BY_TAG)
		wanted->profile = &request->profile;
	return cli_measure(wanted, quiet, print_and_store, &request->shares);
}

static int print_stored(void *context, FILE *out)
{
	const struct request *request = context;

	return cli_print_shares(request->stored, &request->shares, out);
}

static int read_run(void *context, const char *folder, const char *board_path)
{
	struct request *request = context;
	struct leap_analysis_options *options = &request->analysis;
	int ret;

	settle_output(request);
	options->board_path = board_path;
	if (cli_parse_response(request->command, request->response,
			       &options->response))
		return CLI_EXIT_UNUSABLE;
	if (request->shares.format == CLI_SHARES_TEXT && cli_is_brief(stdout))
		cli_hold_warnings();
	ret = leap_analysis_open(folder, options, &request->stored, &cli_diag);
	if (!ret && request->shares.format == CLI_SHARES_TEXT)
		ret = print_stored(request, stdout);
	else if (!ret)
		ret = cli_output_write(NULL, NULL, 0, print_stored, request);
	cli_release_warnings(request->shares.rail_name);
	if (!ret && request->shares.format == CLI_SHARES_TEXT)
		cli_print_plot_command(folder, options, request->response,
				       "profile", stdout);
	leap_analysis_close(request->stored);
	return ret ? cli_fail() : 0;
}

int cli_profile(int argc, char **argv)
{
	static const char *const formats[] = { "text", "tsv", "json" };
	static const char *const stacks[] = { "dwarf", "fp", "none" };
	struct request request = { .command = argv[0],
				   .profile.rate_hz = LEAP_USUAL_SAMPLE_RATE_HZ,
				   .by = NOT_GIVEN,
				   .stacks = NOT_GIVEN,
				   .stack_kib = LEAP_USUAL_STACK_BYTES / 1024 };
	struct cli_option options[] = {
		CLI_RESPONSE_OPTION(&request.response),
		{ "--control", 'e', ONLY_FOR_STORED_RUN,
		  .text = &request.analysis.control_path },
		{ "--by", 0, CLI_FOR_STORED_RUN,
		  CLI_CHOICE(&request.by, leap_by_names) },
		{ "--rail", 0, CLI_FOR_STORED_RUN,
		  .text = &request.shares.rail_name },
		{ "--format", 0, CLI_FOR_STORED_RUN,
		  CLI_CHOICE(&request.format, formats) },
		{ "--top", 0, CLI_FOR_STORED_RUN, .count = &request.shares.top,
		  .least = 1 },
		{ "--idle-power", 0, CLI_FOR_STORED_RUN,
		  .take = take_idle_power, .target = &request },
		{ "--pid", .take = take_pid, .target = &request.profile.pids,
		  .repeats = true },
		{ "--cgroup", .text = &request.profile.cgroup,
		  .if_repeated =
			  "give --cgroup once, with a cgroup above both, "
			  "or use --all --by cgroup" },
		{ "--all", .flag = &request.all },
		{ "--sample-rate", .number = &request.profile.rate_hz },
		{ "--stacks", CLI_CHOICE(&request.stacks, stacks) },
		{ "--stack-size", .count = &request.stack_kib, .least = 1 },
		{ "--debuginfod", .flag = &request.profile.stacks.debuginfod },
		{ 0 },
	};
	const struct cli_profile_arguments arguments = { options, &request,
							 record, read_run };
	int status;

	options->traits = ONLY_FOR_STORED_RUN;
	status = cli_with_profile_arguments(argc, argv, &arguments);
	free(request.profile.pids.at);
	return status;
}
