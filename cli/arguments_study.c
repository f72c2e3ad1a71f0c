#include "cli/arguments_study.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/suggest.h"
#include "cli/cli.h"

#define USUAL_BENCH_RUNS 10
/* At most, in an entry of run.json with event counts but without metrics. */
#define VALUES_OF_ITERATION 32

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

static void warn_of_size(const struct leap_plan *plan)
{
	double turns = (double)plan->contenders.count *
		       ((double)plan->iterations + plan->warmups);
	size_t most = LEAP_MAX_JSON_VALUES /
		      (VALUES_OF_ITERATION + plan->contenders.metrics.count);

	if (turns > (double)most)
		leap_warn(&cli_diag,
			  "with more than %zu iterations in all, run.json may "
			  "be too large for reports to read its parameters and "
			  "metrics; split the study into several runs",
			  most);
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
	warn_of_size(plan);
	return plan->reference ? vet_reference(command, plan) : 0;
}
