#include "cli/arguments_study.h"

#include <stdlib.h>
#include <sys/param.h>

#include "acquire/workload/exclusion.h"
#include "base/number.h"
#include "base/suggest.h"
#include "cli/cli.h"

#define USUAL_BENCH_RUNS 10
/* At most, in an entry of run.json, and what --counters adds to that. */
#define VALUES_OF_ITERATION 25
#define VALUES_OF_COUNTERS 20
/* At most, on average, with its key and indentation, if its text is short. */
#define BYTES_OF_VALUE 40

int cli_take_word(const char *command, void *target)
{
	struct leap_words *words = target;

	(void)command;
	if (!LEAP_PUSH(*words, optarg))
		return 0;
	leap_fail_memory(&cli_diag);
	return cli_fail();
}

int cli_time_limit(const char *command, const char *option, double *value)
{
	if (leap_parse_quantity(optarg, "s", value) || *value <= 0)
		return cli_usage_error(
			command,
			"%s takes seconds above 0, such as 90 or "
			"500ms, not \"%s\"",
			option, optarg);
	return 0;
}

int cli_refuse_bench_options(const char *command,
			     const struct leap_design *design)
{
	const char *option = design->exclusions.count ? "--exclude" : "--name";

	if (!design->scans.count && !design->exclusions.count &&
	    !design->names.count)
		return 0;
	return cli_usage_error(command,
			       "%s is for `leap bench` and `leap mark --bench`",
			       design->scans.count ? "--scan" : option);
}

/* JSON may put a backslash before each byte of a script. */
static size_t bytes_of_commands(const struct leap_contenders *all)
{
	size_t bytes = 0;

	for (size_t i = 0; i < all->count && all->at[i].template; i++)
		bytes += 2 * (strlen(all->at[i].jobs->label) +
			      strlen(all->at[i].jobs->script) +
			      strlen(all->at[i].template) +
			      strlen(all->at[i].parameters) + BYTES_OF_VALUE);
	return bytes;
}

/* Returns how many iterations and warm-ups a run.json is sure to hold. */
static size_t most_turns(const struct leap_measurement_options *wanted)
{
	const struct leap_contenders *all = &wanted->plan.contenders;
	size_t values = VALUES_OF_ITERATION + all->metrics.count +
			(wanted->counts_events ? VALUES_OF_COUNTERS : 0);
	size_t bytes = values * BYTES_OF_VALUE;
	size_t fixed_values = (all->count + 1) * (LEAP_MOST_FACTORS + 4);
	size_t fixed_bytes = bytes_of_commands(all);
	size_t label_bytes = 0;

	for (size_t i = 0; i < all->metrics.count; i++)
		bytes += strlen(all->metrics.at[i].name);
	for (size_t i = 0; i < all->count && all->at[i].template; i++)
		label_bytes += 2 * strlen(all->at[i].jobs->label);
	bytes += label_bytes / all->count;
	if (fixed_bytes > LEAP_MAX_JSON_BYTES)
		return 0;
	return MIN((LEAP_MAX_JSON_VALUES - fixed_values) / values,
		   (LEAP_MAX_JSON_BYTES - fixed_bytes) / bytes);
}

/* Returns whether the design needs more than plain commands and one list. */
static bool is_study(const struct leap_design *design,
		     const struct leap_plan *plan)
{
	return design->scans.count > 1 || design->exclusions.count ||
	       design->names.count || design->metrics.count ||
	       plan->timeout_s > 0 ||
	       (design->scans.count && !strchr(*design->scans.at, ',') &&
		strstr(*design->scans.at, ".."));
}

int cli_vet_size(const char *command, const struct leap_design *design,
		 const struct leap_measurement_options *wanted)
{
	const struct leap_plan *plan = &wanted->plan;
	double rounds = plan->until_precise ? wanted->most_iterations :
					      MAX(plan->iterations, 1);
	double turns =
		(double)plan->contenders.count * (rounds + plan->warmups);
	size_t most = plan->contenders.count ? most_turns(wanted) : 0;

	if (turns <= (double)most)
		return 0;
	if (is_study(design, plan))
		return cli_usage_error(
			command,
			"that makes up to %.0f iterations and warm-ups, and "
			"this study's run.json holds %zu; give a lower %s, and "
			"join several such runs with --pool",
			turns, most,
			plan->until_precise ? "--max-runs" : "--runs");
	/* The energies need no run.json, and scripts rely on such a run. */
	if (!plan->until_precise)
		leap_warn(
			&cli_diag,
			"with more than %zu iterations in all, run.json may be "
			"too large to read, and reports then lack parameters, "
			"CPU time and memory; make several runs, and join "
			"them with --pool",
			most);
	return 0;
}

/* A misspelt reference would otherwise show only after the whole study. */
static int vet_reference(const char *command, const struct leap_plan *plan)
{
	size_t count = plan->contenders.count;
	const char **labels = calloc(count, sizeof(*labels));
	int ret = 0;

	if (!labels) {
		leap_fail_memory(&cli_diag);
		return cli_fail();
	}
	for (size_t i = 0; i < count; i++)
		labels[i] = plan->contenders.at[i].jobs[LEAP_MEASURED].label;
	if (leap_index_of(plan->reference, labels, count) == count)
		ret = cli_usage_error(
			command, "--reference names no command \"%.200s\"; %s",
			plan->reference,
			leap_hint(plan->reference, labels, count).text);
	free(labels);
	return ret;
}

int cli_plan_study(const char *command, const struct leap_design *design,
		   char *const *scripts, struct leap_plan *plan)
{
	for (char *const *script = scripts; *script; script++)
		if (!(*script)[strspn(*script, " \t\r\n")])
			return cli_usage_error(command, "a command is empty");
	if (leap_design_add_scripts(design, scripts, &plan->contenders,
				    &cli_diag))
		return cli_fail();
	if (plan->contenders.count < 2 && *scripts && design->exclusions.count)
		return cli_usage_error(command,
				       "--exclude leaves fewer than two "
				       "commands to compare; exclude less");
	if (plan->contenders.count < 2)
		return cli_usage_error(command,
				       "give two commands or more, each in "
				       "quotes, or one with --scan");
	if (!plan->iterations)
		plan->iterations = USUAL_BENCH_RUNS;
	return plan->reference ? vet_reference(command, plan) : 0;
}
