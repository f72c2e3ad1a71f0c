#include "report/tags/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/cpu_noise.h"

/* It usually follows the row closely, so the search starts there. */
static const struct leap_summary_row *
whole_iterations(const struct leap_summary *summary,
		 const struct leap_summary_row *row)
{
	size_t start = (size_t)(row - summary->rows.at);

	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *other =
			&summary->rows.at[(start + i) % summary->rows.count];

		if (other->rail == row->rail &&
		    !strcmp(other->tag, LEAP_TAG_COMMAND) &&
		    !strcmp(other->command ? other->command : "",
			    row->command ? row->command : ""))
			return other;
	}
	return NULL;
}

static struct leap_condition condition_of(const struct leap_summary_row *whole,
					  const struct leap_unit *unit,
					  uint32_t iteration)
{
	const double *facts = leap_study_facts(
		&whole->walk.report->study,
		(struct leap_execution){ whole->command, iteration, 0,
					 unit->session });
	double duration_s = unit->duration_s;

	if (!facts || unit->iteration != iteration || !(duration_s > 0))
		return (struct leap_condition){
			{ NAN, NAN, NAN }, NAN, NAN, iteration
		};
	return (struct leap_condition){
		{ facts[LEAP_FACT_OTHERS_CPU_S] / duration_s,
		  facts[LEAP_FACT_FREQUENCY_MHZ],
		  facts[LEAP_FACT_TEMPERATURE_C] },
		leap_cpu_noise_s(facts[LEAP_FACT_USER_S] +
				 facts[LEAP_FACT_SYSTEM_S]) /
			duration_s,
		duration_s,
		iteration
	};
}

struct leap_conditions leap_conditions_of(const struct leap_summary *summary,
					  const struct leap_summary_row *row)
{
	const struct leap_study *study = &row->walk.report->study;
	const struct leap_summary_row *whole =
		study->facts.count ? whole_iterations(summary, row) : NULL;
	struct leap_conditions found = { .first_temperature_c = NAN };
	struct leap_unit unit, around = { 0 };
	struct leap_units walk, whole_walk;

	if (whole && !row->walk.by_iteration)
		row = whole;
	found.at = whole ? calloc(row->n + 1, sizeof(*found.at)) : NULL;
	if (whole && !found.at)
		leap_note_omission();
	if (!found.at)
		return found;
	whole_walk = whole->walk;
	leap_units_next(&whole_walk, row->rail, 1, &around);
	found.first_temperature_c = study->facts.at[LEAP_FACT_TEMPERATURE_C];
	walk = row->walk;
	while (found.count < row->n &&
	       leap_units_next(&walk, row->rail, 1, &unit)) {
		if (unit.flags & LEAP_FLAGS_LEFT_OUT)
			continue;
		while (around.iteration < unit.iteration &&
		       leap_units_next(&whole_walk, row->rail, 1, &around))
			;
		found.at[found.count++] =
			condition_of(whole, &around, unit.iteration);
	}
	return found;
}
