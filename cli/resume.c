/*
 * Under --resume the arguments are parsed twice. The first time only notes what
 * was given. The study's record completes that, and the result is parsed as any
 * bench is. So a new option of bench needs nothing here.
 */
#include "cli/resume.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/suggest.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/measure.h"
#include "cli/output.h"
#include "cli/resume_record.h"
#include "report/progress.h"
#include "report/tables/stored.h"
#include "run/lock.h"
#include "run/sessions.h"

/* These say only how far a plan goes, so a later session may change them. */
static const char *const extents[] = { "--runs", "--precision", "--max-runs" };
/* These hold for one session, and are not recorded. */
static const char *const passing[] = { "--brief",  "--full",  "--output",
				       "--resume", "--quiet", "--bug-report" };

struct session {
	int (*act)(struct leap_measurement_options *wanted, bool quiet);
	struct cli_line line; /* as it was parsed */
	/* The rest is set only if a study is resumed. */
	struct cli_record *record;
	struct leap_path study;
	bool has_commands; /* they were given again */
	bool has_all; /* so was all else that is executed */
};

static int fail(void)
{
	cli_fail();
	return CLI_EXIT_LEAP_FAILED;
}

static int note(void *context, const char *option, bool of_plan)
{
	struct session *session = context;
	bool is_extent = leap_index_of(option, extents, LEAP_COUNT(extents)) <
			 LEAP_COUNT(extents);
	/* A device's settings, such as its voltage, are not all in the header.
	 */
	bool is_fixed = (of_plan && !is_extent) || !strcmp(option, "--device");

	return cli_line_add(&session->line, option, optarg, is_fixed) ?
		       cli_fail() :
		       0;
}

/* The line gets the values that were chosen for it, such as a random seed. */
static int settle_line(struct cli_line *line,
		       const struct leap_measurement_options *wanted)
{
	const struct leap_plan *plan = &wanted->plan;

	for (size_t i = 0; i < LEAP_COUNT(passing); i++)
		cli_line_drop(line, passing[i]);
	/* The other host chooses its own. */
	if (wanted->host)
		return 0;
	return cli_line_set(line, "--runs",
			    plan->until_precise ?
				    "auto" :
				    leap_phrase("%u", plan->iterations).text) ||
	       cli_line_set(line, "--seed", leap_phrase("%u", plan->seed).text);
}

static int record_and_act(struct session *session,
			  struct leap_measurement_options *wanted, bool quiet)
{
	cJSON *keys = cli_record_keys(&session->line);
	int status;

	if (session->record)
		keys = leap_json_finish(
			keys,
			leap_json_add_number(keys, LEAP_FIRST_ITERATION_KEY,
					     wanted->plan.done_before + 1));
	if (!keys) {
		leap_fail_memory(&cli_diag);
		return fail();
	}
	wanted->session.keys = keys;
	status = session->act(wanted, quiet);
	cJSON_Delete(keys);
	return status;
}

/* Applies the rule of --runs auto to the rounds so far, as a session would. */
static void plan_auto(struct leap_measurement_options *wanted,
		      const char *study, const struct leap_progress *progress)
{
	struct leap_plan *plan = &wanted->plan;
	double lacking = 1;

	if (progress->rounds < plan->iterations)
		return;
	/* A round that is not whole would be judged too, so it comes first. */
	if (!progress->begun)
		lacking = cli_iterations_lacking(study,
						 wanted->precision_pct / 100);
	plan->iterations = (uint32_t)fmin(progress->rounds + fmax(lacking, 0),
					  wanted->most_iterations);
	if (lacking > 0 && plan->iterations <= progress->rounds)
		leap_warn(&cli_diag,
			  "--runs auto stopped before it was sure of +-%s %%; "
			  "to go on, raise --max-runs",
			  leap_digits(wanted->precision_pct, 3).text);
}

/* Returns a path that stays right when the directory changes. */
static struct leap_path anchor(const char *path)
{
	char *here = *path == '/' ? NULL : getcwd(NULL, 0);
	struct leap_path full = leap_path(here ? here : "", path);

	free(here);
	return full;
}

/*
 * Commands that are typed again run where they are typed. Otherwise their
 * relative paths are those of the study's own directory.
 */
static int enter_directory(struct session *session)
{
	const char *directory = session->record->directory;

	if (directory && cli_is_same_folder(directory, "."))
		return 0;
	if (session->has_commands) {
		if (directory)
			leap_warn(&cli_diag,
				  "the study ran in %s, and goes on here, "
				  "where its relative paths may be other files",
				  directory);
		return 0;
	}
	session->study = anchor(session->study.text);
	if (directory && !chdir(directory))
		return 0;
	return leap_fail(&cli_diag, -ENOENT,
			 "%s: its commands ran in %s, which cannot be entered; "
			 "to run them in the present directory, give them "
			 "again after --resume RUN",
			 session->study.text,
			 directory ? directory : "an unknown directory");
}

static void show_line(const struct cli_line *line)
{
	fputs("  ", stderr);
	cli_line_put(stderr, line);
	fputc('\n', stderr);
}

/* Whoever can write a run.json could have any command executed. */
static int require_trust(const struct session *session)
{
	if (!session->record->is_foreign || session->has_all)
		return 0;
	cli_say("the study was started as:");
	show_line(&session->record->line);
	return leap_fail(&cli_diag, -EPERM,
			 "%s: belongs to another user, so leap executes "
			 "nothing that it records; if you trust that line, "
			 "give it again with --resume RUN",
			 session->study.text);
}

/* A smaller --runs ends this session early, but not the study. */
static int keep_larger_runs(struct session *session)
{
	const char *stored = cli_line_value(&session->record->line, "--runs");
	uint64_t then, now;

	if (!stored || leap_parse_u64(stored, &then) ||
	    leap_parse_u64(cli_line_value(&session->line, "--runs"), &now) ||
	    then <= now)
		return 0;
	return cli_line_set(&session->line, "--runs", stored);
}

static void announce(const struct session *session,
		     const struct leap_plan *plan)
{
	const char *study = session->study.text;
	size_t number = session->record->sessions + 1;
	char *here = getcwd(NULL, 0);

	if (plan->done_before == plan->iterations)
		cli_say("%s is finished, with %u round%s, but did not come to "
			"its end; session %zu closes it, and measures no "
			"command",
			study, plan->iterations,
			plan->iterations == 1 ? "" : "s", number);
	else if (plan->until_precise)
		cli_say("resuming %s at round %u, as session %zu", study,
			plan->done_before + 1, number);
	else
		cli_say("resuming %s at round %u of %u, as session %zu", study,
			plan->done_before + 1, plan->iterations, number);
	cli_say("in %s, it goes on with:", here ? here : "this directory");
	show_line(&session->line);
	free(here);
}

/*
 * A session without rounds lets the cleanup hook run, and takes the place of
 * any part of a round. It also tells `leap check` that nothing is missing.
 */
static void plan_closing(struct leap_plan *plan)
{
	plan->iterations = plan->done_before;
	plan->until_precise = false;
	plan->warmups = 0;
	plan->idle_s = 0;
}

/*
 * The stored tables are those of the sessions so far. If the new one were
 * killed, they would pass for the whole study's.
 */
static int admit(void *context, const struct leap_run *run,
		 struct leap_diag *diag)
{
	struct session *session = context;
	int ret = cli_record_vet(session->record, run, diag);

	if (!ret)
		leap_stored_remove(
			&(struct leap_run){ .folder = session->study });
	return ret;
}

static int add_session(struct session *session,
		       struct leap_measurement_options *wanted, bool quiet)
{
	struct leap_path folder;

	if (require_trust(session) || enter_directory(session))
		return fail();
	announce(session, &wanted->plan);
	if (keep_larger_runs(session))
		return fail();
	folder = leap_session_folder(session->study.text,
				     session->record->sessions + 1);
	wanted->folder = folder.text;
	wanted->session.vet = admit;
	wanted->session.context = session;
	return record_and_act(session, wanted, quiet);
}

static int go_on(struct session *session,
		 struct leap_measurement_options *wanted, bool quiet)
{
	const char *study = session->study.text;
	struct leap_plan *plan = &wanted->plan;
	struct leap_progress progress;

	if (wanted->host) {
		cli_say("error: %s: a study with --remote cannot be resumed; "
			"make another run, and join the two with `leap report "
			"RUN RUN2 --pool`",
			study);
		return CLI_EXIT_LEAP_FAILED;
	}
	if (leap_progress_find(study, &progress, &cli_diag))
		return fail();
	if (progress.holes)
		leap_warn(&cli_diag,
			  "%s: %u of its first %u rounds are not whole, and "
			  "are not repeated; a larger --runs makes up for them",
			  study, progress.holes, progress.rounds);
	if (plan->until_precise)
		plan_auto(wanted, study, &progress);
	wanted->streamed = false;
	wanted->session.study = study;
	plan->done_before = progress.rounds;
	if (progress.rounds < plan->iterations)
		return add_session(session, wanted, quiet);
	plan_closing(plan);
	if (progress.begun || !progress.ended)
		return add_session(session, wanted, quiet);
	cli_say("%s is finished, with %u round%s; a larger --runs extends it",
		study, progress.rounds, progress.rounds == 1 ? "" : "s");
	wanted->session.is_finished = true;
	return session->act(wanted, quiet);
}

static int measure(void *context, struct leap_measurement_options *wanted,
		   char **commands, bool quiet)
{
	struct session *session = context;

	if (cli_line_add_commands(&session->line, commands) ||
	    settle_line(&session->line, wanted))
		return fail();
	return session->record ? go_on(session, wanted, quiet) :
				 record_and_act(session, wanted, quiet);
}

static int refuse_nested(void *context, const char *folder, char **commands)
{
	(void)folder;
	(void)commands;
	cli_say("error: %s: its recorded arguments resume another study; copy "
		"its " LEAP_RUN_INFO " again",
		((struct session *)context)->study.text);
	return CLI_EXIT_LEAP_FAILED;
}

static int parse_again(struct session *session)
{
	const struct cli_bench_arguments calls = { session, note, measure,
						   refuse_nested };
	struct cli_line whole = session->line;
	int argc;
	char **argv = cli_line_argv(&whole, &argc);
	int status;

	if (!argv) {
		leap_fail_memory(&cli_diag);
		return fail();
	}
	session->line = (struct cli_line){ 0 };
	optind = 0; /* makes getopt_long() start afresh */
	status = cli_with_bench_arguments(argc, argv, &calls);
	free((void *)argv);
	cli_line_free(&whole);
	return status;
}

/* A path that is typed now is relative to here, wherever the study goes on. */
static int anchor_option(struct cli_line *line, const char *name)
{
	const char *path = cli_line_value(line, name);

	return path && *path && strcmp(path, "-") != 0 ?
		       cli_line_set(line, name, anchor(path).text) :
		       0;
}

static int complete_line(struct session *session)
{
	struct cli_line *line = &session->line;
	const struct cli_line *stored = &session->record->line;
	bool lacks_seed = !cli_line_value(line, "--seed");
	bool lacks_runs = !cli_line_value(line, "--runs");
	size_t count = line->options.count;
	int ret = 0;

	if (!session->has_commands)
		ret = anchor_option(line, "--board") ||
		      anchor_option(line, "--bug-report");
	if (!ret)
		ret = cli_line_complete(line, stored, session->study.text);
	/* leap itself adds those two to every record. */
	session->has_all = session->has_commands &&
			   line->options.count - count <=
				   (size_t)lacks_seed + lacks_runs &&
			   cli_line_value(stored, "--seed") &&
			   cli_line_value(stored, "--runs");
	return ret;
}

static int resume_study(struct session *session)
{
	const char *study = session->study.text;
	struct cli_record record = { 0 };
	int status = leap_run_lock(study, &cli_diag);

	session->record = &record;
	if (!status)
		status = cli_record_read(study, &record);
	if (!status)
		status = complete_line(session);
	if (!status)
		leap_control_await(
			leap_session_folder(study, record.sessions).text);
	status = status ? fail() : parse_again(session);
	session->record = NULL;
	cli_record_free(&record);
	return status;
}

static int resume(void *context, const char *folder, char **commands)
{
	struct session *session = context;
	struct cli_line *line = &session->line;
	const char *output = cli_line_value(line, "--output");

	if (!*folder || !strcmp(folder, "-") ||
	    (output && !cli_is_same_folder(output, folder))) {
		cli_usage_error("bench", "--resume takes the study's folder, "
					 "and -o can name no other");
		return CLI_EXIT_LEAP_FAILED;
	}
	session->study = leap_path("", folder);
	session->has_commands = *commands;
	cli_line_drop(line, "--resume");
	cli_line_drop(line, "--output");
	if (cli_line_add_commands(line, commands))
		return fail();
	if (!leap_run_is_vacant(folder))
		return resume_study(session);
	if (!*commands) {
		cli_say("error: %s: holds no study; check the name, or give "
			"the commands to start one",
			folder);
		return CLI_EXIT_LEAP_FAILED;
	}
	/* So one line serves a job that may be started any number of times. */
	cli_say("%s holds no study yet, so one is started", folder);
	return cli_line_set(line, "--output", folder) ? fail() :
							parse_again(session);
}

int cli_with_session(int argc, char **argv,
		     int (*act)(struct leap_measurement_options *wanted,
				bool quiet))
{
	struct session session = { .act = act };
	const struct cli_bench_arguments calls = { &session, note, measure,
						   resume };
	int status = cli_with_bench_arguments(argc, argv, &calls);

	cli_line_free(&session.line);
	return status;
}
