#include "report/tags/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"

#define MOST_HINTED 64

const char *const leap_of_names[LEAP_OF_FACT] = {
	"energy", "net", "time", "power", "per-work", "net-per-work",
};

static const char *const columns[LEAP_OF_FACT] = {
	"mean_j", "net_j", "mean_s", "mean_w", "j_per_work", "net_j_per_work",
};

struct leap_variable leap_variable_of(enum leap_of of)
{
	static const char *const units[LEAP_OF_FACT] = { "J", "J", "s",
							 "W", "J", "J" };

	return (struct leap_variable){ of, 0, leap_of_names[of], units[of] };
}

static struct leap_variable variable_at(const struct leap_study *study,
					size_t at)
{
	static const char *const units[LEAP_FIXED_FACTS] = {
		"s", "s", "KiB", "°C", "MHz", "s",
	};

	if (at < study->parameters.count)
		return (struct leap_variable){ LEAP_OF_PARAMETER, at,
					       study->parameters.at[at], "" };
	at -= study->parameters.count;
	if (at < study->metrics.count)
		return (struct leap_variable){ LEAP_OF_FACT,
					       LEAP_FIXED_FACTS + at,
					       study->metrics.at[at], "" };
	at -= study->metrics.count;
	if (at < LEAP_OF_FACT)
		return leap_variable_of((enum leap_of)at);
	at -= LEAP_OF_FACT;
	return (struct leap_variable){ LEAP_OF_FACT, at, leap_fact_names[at],
				       units[at] };
}

static bool has_column(const struct leap_variable *variable, const char *name)
{
	const char *prefix =
		variable->of == LEAP_OF_PARAMETER ? "parameter_" : "metric_";

	if (variable->of < LEAP_OF_FACT)
		return !strcmp(name, columns[variable->of]);
	return !strncmp(name, prefix, strlen(prefix)) &&
	       !strcmp(name + strlen(prefix), variable->name);
}

int leap_variable_find(const struct leap_report *report, const char *name,
		       struct leap_variable *variable, struct leap_diag *diag)
{
	const struct leap_study *study = &report->study;
	size_t count = study->parameters.count + study->metrics.count +
		       LEAP_OF_FACT + LEAP_FIXED_FACTS;
	const char *known[MOST_HINTED];
	size_t hinted = 0;

	for (size_t i = 0; i < count; i++) {
		*variable = variable_at(study, i);
		if (!strcmp(name, variable->name) || has_column(variable, name))
			return 0;
		if (hinted < MOST_HINTED)
			known[hinted++] = variable->name;
	}
	return leap_fail(diag, -ENOENT, "%s: has no quantity \"%s\"; %s",
			 report->run_name, name,
			 leap_hint(name, known, hinted).text);
}

/* One unit's share of a ratio of two sums. A plain mean has weights of 1. */
struct term {
	double amount;
	double weight;
	double err;
	double idle_half;
};

static struct term term_of(const struct leap_summary_row *row,
			   const struct leap_unit *unit,
			   const struct leap_variable *variable)
{
	enum leap_of of = variable->of;
	bool per_work = of == LEAP_OF_PER_WORK || of == LEAP_OF_NET_PER_WORK;
	double weight = per_work ? unit->work : 1;
	const double *facts;

	if (of == LEAP_OF_NET || of == LEAP_OF_NET_PER_WORK)
		return (struct term){ unit->energy_j - unit->idle_j, weight,
				      unit->energy_err_j, unit->idle_half_j };
	if (of == LEAP_OF_TIME)
		return (struct term){ unit->duration_s, 1, 0, 0 };
	if (of == LEAP_OF_POWER)
		return (struct term){ unit->mean_w_by_s, unit->duration_s,
				      unit->energy_err_j, 0 };
	if (of != LEAP_OF_FACT)
		return (struct term){ unit->energy_j, weight,
				      unit->energy_err_j, 0 };
	facts = leap_study_facts(&row->walk.report->study, row->command,
				 unit->iteration, 0);
	return (struct term){ facts ? facts[variable->index] : NAN, 1, 0, 0 };
}

static struct leap_estimate of_parameter(const struct leap_summary_row *row,
					 const char *name)
{
	const char *text = leap_study_parameter(&row->walk.report->study,
						row->command, name);
	struct leap_estimate estimate = { .n = row->n };

	if (!text || leap_parse_double(text, &estimate.value))
		estimate.value = NAN;
	return estimate;
}

int leap_estimate(const struct leap_summary_row *row,
		  const struct leap_variable *variable,
		  struct leap_estimate *estimate)
{
	struct leap_units walk = row->walk;
	struct term sum = { 0 };
	struct leap_stats stats;
	struct leap_unit unit;
	double *amounts;
	double *weights;
	double ratio;
	size_t n = 0;

	if (variable->of == LEAP_OF_PARAMETER) {
		*estimate = of_parameter(row, variable->name);
		return 0;
	}
	amounts = calloc(2 * row->n + 1, sizeof(*amounts));
	if (!amounts)
		return -ENOMEM;
	weights = amounts + row->n;
	while (n < row->n && leap_units_next(&walk, row->rail, 1, &unit)) {
		struct term term = term_of(row, &unit, variable);

		if (unit.flags & LEAP_FLAGS_LEFT_OUT ||
		    (variable->of == LEAP_OF_FACT && isnan(term.amount)))
			continue;
		sum.amount += amounts[n] = term.amount;
		sum.weight += weights[n++] = term.weight;
		sum.err += term.err;
		sum.idle_half += term.idle_half;
	}
	sum.weight = sum.weight > 0 ? sum.weight : NAN;
	ratio = sum.amount / sum.weight;
	/* The ratio scatters as these values do, to first order. */
	for (size_t i = 0; i < n; i++)
		amounts[i] = ratio + (amounts[i] - ratio * weights[i]) *
					     (double)n / sum.weight;
	stats = leap_stats_of_series(amounts, n);
	free(amounts);
	*estimate = (struct leap_estimate){
		n, ratio, hypot(stats.ci_half, sum.idle_half / sum.weight),
		sum.err / sum.weight, stats.order.correlated
	};
	return 0;
}
