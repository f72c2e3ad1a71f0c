#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/suggest.h"
#include "cli/arguments_help.h"
#include "cli/arguments_study.h"
#include "cli/brevity.h"
#include "cli/bug_report.h"
#include "cli/cli.h"
#include "cli/rig_options.h"
#include "cli/terminal.h"
#include "report/stats/stats.h"

#define USUAL_BUFFER_MIB 8
#define USUAL_MOST_RUNS 100

struct arguments {
	const char *command;
	enum cli_mode mode;
	const struct cli_profile_arguments *profile; /* or NULL */
	const struct cli_bench_arguments *resumable; /* or NULL */
	const char *resumed;
	/* An option of each kind that one form of `leap profile` cannot use. */
	const char *recording_option;
	const char *reading_option;
	struct leap_measurement_options *wanted;
	struct leap_design design;
	bool bench;
	bool quiet;
	bool needs_workload;
	bool has_precision;
	bool has_most_iterations;
	bool has_seed;
};

/* Allows 0, unlike cli_positive(), for scripts that vary the value. */
static int parse_seconds(const char *command, const char *option, double *value)
{
	*value = 0;
	return strcmp(optarg, "0") ? cli_positive(command, option, value) : 0;
}

static int take_runs(const char *command, void *target)
{
	struct leap_plan *plan = target;

	plan->until_precise = !strcmp(optarg, "auto");
	plan->iterations = LEAP_FEWEST_AUTO_RUNS;
	if (plan->until_precise)
		return 0;
	return cli_count(command, "--runs, unless auto,", 1, &plan->iterations);
}

static int take_output(const char *command, void *target)
{
	const struct arguments *args = target;

	args->wanted->folder = optarg;
	args->wanted->streamed = !strcmp(optarg, "-");
	if (*optarg && !(args->wanted->streamed && args->mode == CLI_MARK))
		return 0;
	return cli_usage_error(command, "-o takes a folder's name");
}

/* Adds `word`, unless it is NULL, to the arguments for the other host. */
static int forward(const struct arguments *args, const char *word)
{
	if (!word || !LEAP_PUSH(args->wanted->mark_words, word))
		return 0;
	leap_fail_memory(&cli_diag);
	return cli_fail();
}

static int vet_option(void *context, const struct cli_option *option)
{
	struct arguments *args = context;

	if (args->mode != CLI_MARK && option->flag == &args->bench)
		return cli_usage_error(args->command,
				       "--bench is for `leap mark`; use `leap "
				       "bench` to sample as well");
	if (args->mode == CLI_MARK && (option->traits & CLI_SAMPLER_ONLY ||
				       cli_is_brevity_flag(option->flag)))
		return cli_usage_error(args->command,
				       "%s is for the machine that samples",
				       option->name);
	if (args->mode == CLI_PROFILE && strstr(option->name, "--remote"))
		return cli_usage_error(
			args->command,
			"a profile is recorded where the power is sampled; run "
			"`leap profile` on that host, or use `leap acquire "
			"--remote` and then `leap profile RUN --by tag`");
	if (option->traits & CLI_NOT_FOR_RECORDING)
		args->reading_option = option->name;
	if (!(option->traits & CLI_FOR_STORED_RUN) && option->letter != 'b' &&
	    !cli_is_brevity_flag(option->flag))
		args->recording_option = option->name;
	args->needs_workload |= (option->traits & NEEDS_WORKLOAD) != 0;
	args->has_precision |= !strcmp(option->name, "--precision");
	args->has_most_iterations |= !strcmp(option->name, "--max-runs");
	args->has_seed |= !strcmp(option->name, "--seed");
	if (args->resumable &&
	    args->resumable->note(args->resumable->context, option->name,
				  option->traits & NEEDS_WORKLOAD))
		return CLI_EXIT_UNUSABLE;
	return option->traits & FORWARDED &&
	       (forward(args, option->name) || forward(args, optarg));
}

static int parse_options(struct arguments *args, int argc, char **argv)
{
	struct leap_measurement_options *wanted = args->wanted;
	struct leap_plan *plan = &wanted->plan;
	struct cli_option options[CLI_MOST_OPTIONS] = {
		CLI_RIG_OPTIONS(&wanted->rig),
		{ "--output", 'o', .take = take_output, .target = args },
		{ "--duration", 0, CLI_SAMPLER_ONLY,
		  .number = &wanted->duration_s },
		{ "--runs", 0, OF_PLAN, .take = take_runs, .target = plan },
		{ "--precision", 0, OF_SAMPLED_PLAN,
		  .number = &wanted->precision_pct, .parse = cli_percent },
		{ "--max-runs", 0, OF_SAMPLED_PLAN,
		  .count = &wanted->most_iterations,
		  .least = LEAP_FEWEST_AUTO_RUNS },
		{ "--warmup", 0, OF_PLAN, .count = &plan->warmups },
		{ "--cooldown", 0, OF_PLAN, .number = &plan->cooldown_s,
		  .parse = parse_seconds },
		{ "--idle", 0, OF_PLAN, .number = &plan->idle_s,
		  .parse = parse_seconds },
		CLI_STUDY_OPTIONS(&args->design, plan),
		{ "--reference", 0, CLI_SAMPLER_ONLY,
		  .text = &plan->reference },
		{ "--seed", 0, OF_PLAN, .count = &plan->seed },
		{ "--counters", 0, OF_PLAN, .flag = &wanted->counts_events },
		{ "--realtime", 0, OF_PLAN, .flag = &wanted->real_time },
		{ "--caliper-buffer", 0, FORWARDED,
		  .number = &wanted->buffer_mib },
		CLI_BUG_REPORT_OPTION(&wanted->bug_report_path),
		{ "--bench", .flag = &args->bench },
		{ "--label", .text = &wanted->label },
		{ "--quiet", .flag = &args->quiet },
		CLI_BREVITY_OPTIONS,
		{ "--uart", 0, CLI_SAMPLER_ONLY, .text = &wanted->console,
		  .if_repeated = "a run keeps one console; give --uart once" },
		{ "--remote", 0, OF_SAMPLED_PLAN, .text = &wanted->host },
		{ "--remote-leap", 0, CLI_SAMPLER_ONLY,
		  .text = &wanted->remote_leap },
	};
	/*
	 * A workload's options follow its name, and are not leap's. The
	 * commands of a bench are in quotes, so leap's options may follow them.
	 */
	const struct cli_parse_rules rules = { .in_order = !args->bench,
					       .vet = vet_option,
					       .context = args };
	size_t count = 0;

	while (options[count].name)
		count++;
	if (args->resumable)
		options[count++] = (struct cli_option){
			"--resume", .text = &args->resumed,
			.if_repeated = "one study is resumed at a time"
		};
	for (size_t i = 0; args->profile && args->profile->options[i].name; i++)
		options[count++] = args->profile->options[i];
	return cli_parse(argc, argv, cli_mode_helps[args->mode], options,
			 &rules);
}

static int take_workload(struct arguments *args, char **words)
{
	if (cli_refuse_bench_options(args->command, &args->design))
		return CLI_EXIT_UNUSABLE;
	if (args->wanted->plan.reference)
		return cli_usage_error(args->command,
				       "--reference is for `leap bench`");
	if (!*words && args->mode == CLI_MARK)
		return cli_usage_error(args->command,
				       "give a command after --");
	if (!*words)
		return args->needs_workload ?
			       cli_usage_error(args->command,
					       "those options are for a "
					       "command; give one after --") :
			       0;
	if (leap_design_add_program(&args->design, words,
				    &args->wanted->plan.contenders, &cli_diag))
		return cli_fail();
	return 0;
}

/* These are no errors, so that a script can vary --runs and nothing else. */
static void warn_of_unused(const struct arguments *args)
{
	const struct leap_plan *plan = &args->wanted->plan;

	/* The summary of several iterations says what --precision needs. */
	if (args->has_precision && plan->iterations < 2)
		leap_warn(&cli_diag,
			  "--precision has no effect on the number of runs, "
			  "which is one; add --runs auto");
	if (args->has_most_iterations && !plan->until_precise)
		leap_warn(&cli_diag,
			  "--max-runs has no effect without --runs auto");
	if (args->has_seed &&
	    (args->mode == CLI_ACQUIRE || args->mode == CLI_PROFILE))
		leap_warn(&cli_diag,
			  "--seed has no effect here; it orders the commands "
			  "of `leap bench`");
}

static int take_words(struct arguments *args, char **words)
{
	struct leap_measurement_options *wanted = args->wanted;
	int ret;

	if (*words && wanted->duration_s > 0)
		return cli_usage_error(args->command,
				       "give --duration or a command, not "
				       "both; --timeout can limit a command");
	if (wanted->remote_leap && !wanted->host)
		return cli_usage_error(args->command,
				       "--remote-leap needs --remote HOST");
	if (wanted->bug_report_path && wanted->host)
		return cli_usage_error(args->command,
				       "a bug report must name no host; leave "
				       "out --remote");
	if (wanted->console && wanted->host)
		return cli_usage_error(
			args->command,
			"--uart is timed by this host, and a run "
			"with --remote by the other; give one");
	if (wanted->plan.until_precise &&
	    (wanted->host || args->mode == CLI_MARK))
		return cli_usage_error(args->command,
				       "--runs auto needs the samples on the "
				       "workload's machine; give a number");
	ret = (args->bench ? cli_plan_study(args->command, &args->design, words,
					    &wanted->plan) :
			     take_workload(args, words)) ||
	      cli_vet_size(args->command, &args->design, wanted) ||
	      forward(args, args->bench ? "--bench" : NULL) ||
	      forward(args, "--");
	while (!ret && *words)
		ret = forward(args, *words++);
	if (!ret)
		warn_of_unused(args);
	return ret;
}

static struct leap_measurement_options usual_measurement(void)
{
	return (struct leap_measurement_options){
		.rig = { .note = cli_say },
		.observer = { .note = cli_say,
			      .show_recent = isatty(STDERR_FILENO) ?
						     cli_status_line_recent :
						     NULL,
			      .show_progress = cli_status_line_progress,
			      .clear = cli_status_line_clear },
		.buffer_mib = USUAL_BUFFER_MIB,
		.precision_pct = 100 * LEAP_USUAL_PRECISION,
		.most_iterations = USUAL_MOST_RUNS,
		.plan.seed = (uint32_t)leap_fresh_seed(),
	};
}

static void free_arguments(struct arguments *args)
{
	leap_plan_free(&args->wanted->plan);
	free((void *)args->wanted->mark_words.at);
	leap_design_free(&args->design);
}

int cli_with_arguments(int argc, char **argv, enum cli_mode mode,
		       int (*act)(struct leap_measurement_options *wanted,
				  bool quiet))
{
	struct leap_measurement_options wanted = usual_measurement();
	struct arguments args = { .command = argv[0],
				  .mode = mode,
				  .wanted = &wanted };
	int status = parse_options(&args, argc, argv);

	if (status == CLI_PARSED && !take_words(&args, argv + optind))
		status = act(&wanted, args.quiet);
	else if (status == CLI_PARSED || status == CLI_EXIT_UNUSABLE)
		status = CLI_EXIT_LEAP_FAILED;
	free_arguments(&args);
	return status;
}

int cli_with_bench_arguments(int argc, char **argv,
			     const struct cli_bench_arguments *bench)
{
	struct leap_measurement_options wanted = usual_measurement();
	struct arguments args = { .command = argv[0],
				  .mode = CLI_BENCH,
				  .resumable = bench,
				  .wanted = &wanted,
				  .bench = true };
	int status = parse_options(&args, argc, argv);
	char **words = argv + optind;

	if (status == CLI_PARSED && args.resumed)
		status = bench->resume(bench->context, args.resumed, words);
	else if (status == CLI_PARSED && !take_words(&args, words))
		status = bench->measure(bench->context, &wanted, words,
					args.quiet);
	else if (status == CLI_PARSED || status == CLI_EXIT_UNUSABLE)
		status = CLI_EXIT_LEAP_FAILED;
	free_arguments(&args);
	return status;
}

/* The options so far have been parsed, and argv[optind] should be a run. */
static int read_profile(struct arguments *args, int argc, char **argv)
{
	const char *folder = argv[optind++];
	struct stat about;
	int status;

	if (stat(folder, &about) || !S_ISDIR(about.st_mode))
		return cli_usage_error(args->command,
				       "\"%s\" is no run folder; to profile a "
				       "command, put -- before it",
				       folder);
	status = parse_options(args, argc, argv);
	if (status != CLI_PARSED)
		return status;
	if (optind < argc)
		return cli_usage_error(args->command,
				       "give one run folder, or -- and a "
				       "command; \"%s\" has no use here",
				       argv[optind]);
	if (args->recording_option)
		return cli_usage_error(args->command,
				       "%s is for recording, and has no use "
				       "with a stored run",
				       args->recording_option);
	return args->profile->read(args->profile->context, folder,
				   args->wanted->rig.board_path);
}

static int record_profile(struct arguments *args, char **words)
{
	if (args->reading_option) {
		cli_usage_error(args->command,
				"%s is for a stored run; record first, and "
				"then give it to `leap profile RUN`",
				args->reading_option);
		return CLI_EXIT_LEAP_FAILED;
	}
	if (take_words(args, words))
		return CLI_EXIT_LEAP_FAILED;
	if (!*words)
		args->wanted->plan.idle_s = 0;
	return args->profile->record(args->profile->context, args->wanted,
				     args->quiet);
}

static bool has_dashes(int argc, char **argv)
{
	return leap_index_of("--", (const char *const *)argv, (size_t)argc) <
	       (size_t)argc;
}

int cli_with_profile_arguments(int argc, char **argv,
			       const struct cli_profile_arguments *profile)
{
	struct leap_measurement_options wanted = usual_measurement();
	struct arguments args = { .command = argv[0],
				  .mode = CLI_PROFILE,
				  .profile = profile,
				  .wanted = &wanted };
	int status;

	wanted.plan.idle_s = LEAP_IDLE_TO_SUIT;
	status = parse_options(&args, argc, argv);
	if (status == CLI_PARSED && optind < argc && !has_dashes(optind, argv))
		status = read_profile(&args, argc, argv);
	else if (status == CLI_PARSED)
		status = record_profile(&args, argv + optind);
	else if (status == CLI_EXIT_UNUSABLE &&
		 (args.recording_option || has_dashes(argc, argv)))
		status = CLI_EXIT_LEAP_FAILED;
	free_arguments(&args);
	return status;
}

int cli_conclude(const struct leap_measured *result, int ret, bool quiet)
{
	if (ret)
		cli_fail();
	if (result->kept && !quiet)
		cli_say("%s in %s",
			ret ? "what was captured is kept" : "the run is",
			result->run.folder.text);
	return ret || result->failed ? CLI_EXIT_LEAP_FAILED : result->status;
}
