#include "report/tags/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "report/stats/rounding.h"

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

struct leap_variable leap_variable_at(const struct leap_study *study, size_t at)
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
		*variable = leap_variable_at(study, i);
		if (!strcmp(name, variable->name) || has_column(variable, name))
			return 0;
		if (hinted < MOST_HINTED)
			known[hinted++] = variable->name;
	}
	return leap_fail(diag, -ENOENT, "%s: has no quantity \"%s\"; %s",
			 report->run_name, name,
			 leap_hint(name, known, hinted).text);
}

struct leap_formula leap_formula_of(enum leap_of of)
{
	static const struct leap_formula formulas[] = {
		[LEAP_OF_NET] = { .net = true },
		[LEAP_OF_TIME] = { .amount = LEAP_SECONDS },
		[LEAP_OF_POWER] = { .per = LEAP_PER_SECOND },
		[LEAP_OF_PER_WORK] = { .per = LEAP_PER_WORK },
		[LEAP_OF_NET_PER_WORK] = { .per = LEAP_PER_WORK, .net = true },
		[LEAP_OF_FACT] = { .amount = LEAP_FACTS },
	};

	return formulas[of];
}

static double fact_of(const struct leap_summary_row *row,
		      const struct leap_unit *unit, size_t index)
{
	const double *facts = leap_study_facts(
		&row->walk.report->study,
		(struct leap_execution){ row->command, unit->iteration, 0,
					 unit->session });

	return facts ? facts[index] : NAN;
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

/* `fact` matters only to a formula of facts. */
static int estimate_by(const struct leap_summary_row *row,
		       struct leap_formula formula, size_t fact,
		       struct leap_estimate *estimate)
{
	struct leap_units walk = row->walk;
	struct leap_values values;
	struct leap_unit unit;
	int ret = leap_values_begin(&values, formula, walk.report, row->n);

	if (ret) {
		*estimate = (struct leap_estimate){ .value = NAN,
						    .ci_half = NAN,
						    .err = NAN };
		return ret;
	}
	while (values.n < row->n &&
	       leap_units_next(&walk, row->rail, 1, &unit)) {
		if (formula.amount == LEAP_FACTS)
			unit.fact = fact_of(row, &unit, fact);
		if (!(unit.flags & LEAP_FLAGS_LEFT_OUT) && !isnan(unit.fact))
			leap_values_add(&values, &unit, false);
	}
	leap_values_end(&values);
	*estimate = leap_values_estimate(&values);
	leap_values_free(&values);
	/* The calipers of one execution share its one value of a fact. */
	if (formula.amount == LEAP_FACTS && !walk.by_iteration &&
	    strcmp(row->tag, LEAP_TAG_COMMAND) != 0)
		estimate->ci_half = NAN;
	return 0;
}

int leap_estimate(const struct leap_summary_row *row,
		  const struct leap_variable *variable,
		  struct leap_estimate *estimate)
{
	if (variable->of != LEAP_OF_PARAMETER)
		return estimate_by(row, leap_formula_of(variable->of),
				   variable->index, estimate);
	*estimate = of_parameter(row, variable->name);
	return 0;
}

int leap_estimate_of_current(const struct leap_summary_row *row,
			     enum leap_of of, struct leap_estimate *estimate)
{
	struct leap_formula formula = leap_formula_of(of);

	formula.amount = LEAP_COULOMBS;
	return estimate_by(row, formula, 0, estimate);
}

double leap_estimate_margin(const struct leap_estimate *estimate)
{
	if (isnan(estimate->ci_half))
		return estimate->err > 0 ? leap_bound_up(estimate->err +
							 estimate->idle_half) :
					   NAN;
	return estimate->ci_half + estimate->err;
}
