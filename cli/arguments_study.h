/* The options that design a study: hooks, parameters, names and metrics. */
#ifndef LEAP_CLI_ARGUMENTS_STUDY_H
#define LEAP_CLI_ARGUMENTS_STUDY_H

#include "acquire/measurement.h"
#include "acquire/workload/design.h"
#include "acquire/workload/plan.h"
#include "cli/rig_options.h"

/* The traits of an option that measures, besides CLI_SAMPLER_ONLY. */
enum {
	NEEDS_WORKLOAD = CLI_SAMPLER_ONLY << 1,
	FORWARDED = CLI_SAMPLER_ONLY << 2, /* to `leap mark`, under --remote */
	OF_PLAN = NEEDS_WORKLOAD | FORWARDED,
	OF_SAMPLED_PLAN = NEEDS_WORKLOAD | CLI_SAMPLER_ONLY,
};

/* clang-format off */
#define CLI_HOOK_OPTION(name, script) \
	{ name, 0, OF_PLAN, .text = (script), \
	  .if_repeated = "a hook is given twice; give each once" }

#define CLI_WORDS(words) \
	.take = cli_take_word, .target = (words), .repeats = true

/* The rows of an option table that fill a struct leap_design and leap_plan. */
#define CLI_STUDY_OPTIONS(design, plan) \
	CLI_HOOK_OPTION("--setup", &(design)->hooks[LEAP_SETUP]), \
	CLI_HOOK_OPTION("--prepare", &(design)->hooks[LEAP_PREPARE]), \
	CLI_HOOK_OPTION("--cleanup", &(design)->hooks[LEAP_CLEANUP]), \
	{ "--scan", 0, OF_PLAN, CLI_WORDS(&(design)->scans) }, \
	{ "--exclude", 0, OF_PLAN, CLI_WORDS(&(design)->exclusions) }, \
	{ "--name", 0, OF_PLAN, CLI_WORDS(&(design)->names) }, \
	{ "--metric", 0, OF_PLAN, CLI_WORDS(&(design)->metrics), \
	  .shortest = "--metr" }, \
	{ "--timeout", 0, OF_PLAN, .number = &(plan)->timeout_s, \
	  .parse = cli_time_limit, .shortest = "--ti" }
/* clang-format on */

/* Adds optarg to the struct leap_words at `target`, as cli_option.take. */
int cli_take_word(const char *command, void *target);

/* Works like cli_positive(), for seconds such as 2.5 or 500ms. */
int cli_time_limit(const char *command, const char *option, double *value);

/* Prints an error and returns nonzero if an option is only for a bench. */
int cli_refuse_bench_options(const char *command,
			     const struct leap_design *design);

/*
 * Gives the plan the commands that the design makes of `scripts`, which end
 * with NULL. Returns 0, or prints the error and returns nonzero.
 */
int cli_plan_study(const char *command, const struct leap_design *design,
		   char *const *scripts, struct leap_plan *plan);

/*
 * Refuses a study whose run.json would be too large to read, and returns as
 * above. Of plain commands it only warns.
 */
int cli_vet_size(const char *command, const struct leap_design *design,
		 const struct leap_measurement_options *wanted);

#endif
