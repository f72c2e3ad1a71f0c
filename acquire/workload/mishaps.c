#include "acquire/workload/mishaps.h"

#include <math.h>

#include "base/number.h"
#include "base/print.h"

static const char *name_of(const struct leap_outcome *iteration)
{
	const struct leap_job *job = iteration->turn.job;

	return job->label ? job->label : job->description;
}

void leap_mishaps_see_iteration(struct leap_mishaps *mishaps,
				const struct leap_outcome *iteration,
				struct leap_diag *diag)
{
	mishaps->iterations++;
	if (iteration->timed_out && !mishaps->timeouts++)
		leap_warn(diag,
			  "`%s` timed out after %s and was ended; such an "
			  "iteration is flagged failed, and does not count",
			  name_of(iteration),
			  leap_si(iteration->turn.limit_s, "s").text);
}

/* Returns why the metric has no value, or "" if it has one. */
static struct leap_phrase fault_of(const struct leap_outcome *outcome)
{
	const struct leap_metric_output *output = &outcome->output;

	if (output->endless)
		return leap_phrase(
			"printed %d bytes or more, and not one number",
			LEAP_METRIC_OUTPUT_BYTES);
	if (outcome->timed_out)
		return leap_phrase("timed out after %s (--timeout sets that)",
				   leap_si(outcome->turn.limit_s, "s").text);
	if (leap_outcome_status(outcome))
		return leap_phrase("failed with status %d",
				   leap_outcome_status(outcome));
	if (!isnan(output->value))
		return (struct leap_phrase){ "" };
	if (!*output->excerpt)
		return leap_phrase("printed nothing");
	return leap_phrase("printed \"%s\", and not one number such as 2.5",
			   output->excerpt);
}

double leap_mishaps_see_metric(struct leap_mishaps *mishaps,
			       const struct leap_metrics *metrics, size_t place,
			       const struct leap_outcome *iteration,
			       const struct leap_outcome *outcome,
			       struct leap_diag *diag)
{
	struct leap_phrase fault = fault_of(outcome);

	if (!*fault.text)
		return outcome->output.value;
	if (!mishaps->warned_of[place])
		leap_warn(diag,
			  "metric %s is NA after `%s`, since `%s` %s; any "
			  "further NA of it gets no warning",
			  metrics->at[place].name, name_of(iteration),
			  outcome->turn.job->description, fault.text);
	mishaps->warned_of[place] = true;
	return NAN;
}

void leap_mishaps_sum_up(const struct leap_mishaps *mishaps,
			 struct leap_diag *diag)
{
	if (mishaps->timeouts > 1)
		leap_warn(
			diag,
			"%zu of %zu iterations timed out, so their commands' "
			"means lack the slowest; raise --timeout to have them",
			mishaps->timeouts, mishaps->iterations);
}
