#include "report/check/check_sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "report/energy/curve.h"

#define LEAST_COVERAGE 0.99
#define CUT_FLAGS ((unsigned int)(LEAP_FLAG_OUTSIDE | LEAP_FLAG_UNCLOSED))
#define KIB 1024.0

static const cJSON *runs_of(const struct leap_results *run)
{
	const cJSON *runs = cJSON_GetObjectItemCaseSensitive(run->info, "runs");

	return cJSON_IsArray(runs) ? runs->child : NULL;
}

int leap_sample_vet_run(const struct leap_results *run, struct leap_diag *diag)
{
	const struct leap_report *report = run->report;
	const char *folder = run->run->folder.text;
	const char *hook = leap_json_text(run->info, "failed_hook", NULL);
	unsigned int flags = 0;

	if (!run->info && leap_run_has(run->run, LEAP_RUN_INFO))
		return leap_fail(
			diag, -EINVAL,
			"%s: its run.json is unreadable, so whether the "
			"workload failed is unknown; measure again",
			folder);
	for (size_t i = 0; i < report->region_count; i++)
		if (leap_report_region(report, i)->caliper->tag[0] == '@')
			flags |= leap_report_region(report, i)->flags;
	for (const cJSON *entry = runs_of(run); entry; entry = entry->next)
		if (leap_json_number(entry, "exit_status", 0) != 0 ||
		    leap_json_number(entry, "signal", 0) != 0)
			flags |= LEAP_FLAG_FAILED;
	if (flags & LEAP_FLAG_FAILED)
		return leap_fail(diag, -EINVAL,
				 "%s: a run of the workload failed; mend it "
				 "and measure again",
				 folder);
	if (hook)
		return leap_fail(diag, -EINVAL,
				 "%s: the hook `%.200s` failed, which ended "
				 "the runs; mend it and measure again",
				 folder, hook);
	if (flags & LEAP_FLAG_UNCLOSED)
		return leap_fail(diag, -EINVAL,
				 "%s: was cut short, or is still being "
				 "captured; measure again, to the end",
				 folder);
	if (run->run->lost_calipers)
		return leap_fail(
			diag, -EINVAL,
			"%s: %" PRIu64
			" calipers were lost, so sums by tag are short; "
			"measure again with fewer, or raise --caliper-buffer",
			folder, run->run->lost_calipers);
	return 0;
}

static bool is_of(const char *label, const char *command)
{
	return !command || (label && !strcmp(label, command));
}

static int find_row(const struct leap_results *run, const char *tag,
		    const char *command, size_t rail,
		    const struct leap_summary_row **found,
		    struct leap_diag *diag)
{
	const struct leap_summary *summary = run->summary;
	const char **tags = calloc(summary->rows.count, sizeof(*tags));
	size_t matches = 0;
	size_t count = 0;

	if (!tags)
		return leap_fail_memory(diag);
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail != rail || !is_of(row->command, command))
			continue;
		tags[count++] = row->tag;
		if (!strcmp(row->tag, tag)) {
			*found = row;
			matches++;
		}
	}
	if (!matches)
		leap_set_error(diag, "%s has no tag \"%.200s\"%s%.200s; %s",
			       run->run->folder.text, tag,
			       LEAP_OPTIONAL(" in the command ", command),
			       count ? leap_hint(tag, tags, count).text :
				       "measure again, to the end");
	else if (matches > 1)
		leap_set_error(diag,
			       "%s has the tag \"%.200s\" in several commands, "
			       "in no known order; measure with `leap bench`, "
			       "or list them as \"commands\" in run.json",
			       run->run->folder.text, tag);
	free(tags);
	return matches == 1 ? 0 : -ENOENT;
}

static const struct leap_reading *reading_of(const struct leap_summary_row *row,
					     size_t member)
{
	return leap_region_readings(
		       row->walk.report,
		       leap_group_member(&row->walk.rest, member)) +
	       row->rail;
}

/*
 * A recording of a device that runs for ever begins and ends where it likes.
 * Returns whether only the row's first and last calipers are incomplete, and
 * their own lines say so.
 */
static bool is_cut_only_at_ends(const struct leap_summary_row *row)
{
	const struct leap_group *group = &row->walk.rest;

	for (size_t i = 0; i < group->count; i++) {
		const struct leap_caliper_line *line =
			leap_group_member(group, i)->caliper;
		const struct leap_reading *reading = reading_of(row, i);

		if (!(reading->flags & CUT_FLAGS))
			continue;
		if ((i && i + 1 < group->count) || !(line->flags & CUT_FLAGS) ||
		    line->start.base != LEAP_TIME_CAPTURE ||
		    isnan(reading->charge_c))
			return false;
	}
	return !row->walk.by_iteration;
}

/* A device that never went back to sleep must not pass as a cut event. */
static double mean_with_cut(const struct leap_summary_row *row,
			    enum leap_quantity quantity)
{
	const struct leap_group *group = &row->walk.rest;
	const size_t ends[2] = { 0, group->count - 1 };
	bool per_second = quantity == LEAP_CURRENT;
	double weights = (double)row->n * (per_second ? row->mean_s : 1);
	double charge_c = (double)row->n * row->mean_c;

	for (size_t i = 0; i < LEAP_COUNT(ends); i++) {
		const struct leap_reading *cut = reading_of(row, ends[i]);
		double weight =
			per_second ? group->members[ends[i]]->duration_s : 1;

		if (!(cut->flags & CUT_FLAGS) ||
		    cut->charge_c * weights <= charge_c * weight)
			continue;
		charge_c += cut->charge_c;
		weights += weight;
	}
	return charge_c / weights;
}

/* Returns what is wrong with the row, with the remedy, or NULL. */
static const char *fault_of(const struct leap_summary_row *row,
			    enum leap_quantity quantity)
{
	bool of_current = leap_is_of_current(quantity);
	unsigned int left_out_flags = row->left_out_flags;

	if (of_current && (left_out_flags & CUT_FLAGS) &&
	    is_cut_only_at_ends(row)) {
		if (!row->n)
			return "has no caliper that the recording holds "
			       "whole; record for longer";
		left_out_flags &= ~CUT_FLAGS;
	}
	if (left_out_flags & LEAP_FLAG_FAILED)
		return "has a command that failed; mend it and measure again";
	if (left_out_flags & LEAP_FLAG_UNCLOSED)
		return "has an unclosed caliper; end each one that begins";
	if (left_out_flags & LEAP_FLAG_OUTSIDE)
		return "has a caliper outside the samples or the iterations; "
		       "`leap report` shows which";
	if (!row->n)
		return "occurs only in warm-ups; measure again with --runs";
	if (row->flags & LEAP_FLAG_CLIPPED)
		return of_current ? "has clipped samples, so its charge is too "
				    "low; use a wider range or less gain" :
				    "has clipped samples, so its energy is too "
				    "low; use a "
				    "wider range or less gain";
	if (row->flags & LEAP_FLAG_SUSPECT)
		return "has suspect samples; follow the advice of `leap "
		       "doctor`";
	for (size_t i = 0; i < row->n; i++)
		if (!(LEAP_BIG_AT(row->units, i)->coverage >= LEAST_COVERAGE))
			return "has poor coverage, under 99 %; measure again "
			       "at a lower rate or on a quieter machine";
	/* Negative energy would pass every limit. */
	if (of_current && row->mean_c + row->mean_err_c < 0)
		return "has negative charge; if the rail's polarity is "
		       "reversed, give it a negative gain in the board file";
	if (row->mean_j + row->mean_err_j < 0)
		return "has negative energy; if the rail's polarity is "
		       "reversed, give it a negative gain in the board file";
	return NULL;
}

/* Works like fault_of(), for what spoils some quantities and not others. */
static const char *fault_for(const struct leap_summary_row *row,
			     enum leap_quantity quantity)
{
	if (leap_is_resource(quantity))
		return NULL;
	if (row->flags & LEAP_FLAG_PAUSED)
		return "was paused within a caliper; measure again without a "
		       "pause";
	if (row->flags & LEAP_FLAG_OFF_RATE)
		return "is flagged off-rate, as its samples did not keep the "
		       "rate that they state; measure again at a lower rate";
	if (row->flags & LEAP_FLAG_PART_TIME && leap_is_electrical(quantity))
		return "is flagged part-time, as its sensor sees only part of "
		       "the time; use an energy counter, or another sensor";
	return NULL;
}

/* Fails if the row, though free of faults, cannot decide this limit. */
static int vet_row(const struct leap_results *run,
		   const struct leap_limit *limit,
		   const struct leap_sample *sample, struct leap_diag *diag)
{
	const struct leap_summary_row *row = sample->row;
	const struct leap_curve *slow = leap_summary_too_slow(row);
	bool mostly_long = sample->values.flags !=
			   leap_values_grave_flags(&sample->values);

	/*
	 * The error covers a window or a lag, so those leave it only undecided.
	 */
	if (leap_is_electrical(limit->quantity) && slow && !mostly_long &&
	    leap_summary_caliper_s(row) < LEAP_FEWEST_PERIODS * slow->period_s)
		return leap_fail(
			diag, -ENODATA,
			"in %s, the calipers of \"%.200s\" last %s on average "
			"and the sensor reads every %s, so it cannot tell "
			"their "
			"power from that around them; make them longer, or "
			"sample faster",
			run->run->folder.text, row->tag,
			leap_si(leap_summary_caliper_s(row), "s").text,
			leap_si(slow->period_s, "s").text);
	if (limit->relative && sample->values.formula.per == LEAP_PER_UNIT &&
	    row->n < row->iterations)
		return leap_fail(
			diag, -ENODATA,
			"in %s, the tag \"%.200s\" is in only %zu of %zu "
			"iterations, so running it more often would not show "
			"as "
			"an increase; limit a tag around it that is in each",
			run->run->folder.text, row->tag, row->n,
			row->iterations);
	return 0;
}

static struct leap_formula formula_of(const struct leap_limit *limit)
{
	static const struct leap_formula formulas[] = {
		[LEAP_ENERGY] = { LEAP_JOULES, LEAP_PER_UNIT },
		[LEAP_ENERGY_PER_WORK] = { LEAP_JOULES, LEAP_PER_WORK },
		[LEAP_POWER] = { LEAP_JOULES, LEAP_PER_SECOND },
		[LEAP_CHARGE] = { LEAP_COULOMBS, LEAP_PER_UNIT },
		[LEAP_CURRENT] = { LEAP_COULOMBS, LEAP_PER_SECOND },
		[LEAP_TIME] = { LEAP_SECONDS, LEAP_PER_UNIT },
		[LEAP_PEAK_MEMORY] = { LEAP_FACTS, LEAP_PER_UNIT },
		[LEAP_BYTES_WRITTEN] = { LEAP_FACTS, LEAP_PER_UNIT },
	};
	struct leap_formula formula = formulas[limit->quantity];

	formula.net = limit->net;
	return formula;
}

/* Discards the values, and makes room for them anew. */
static int begin_values(struct leap_sample *sample, struct leap_formula formula)
{
	leap_values_free(&sample->values);
	return leap_values_begin(&sample->values, formula, sample->run->report,
				 sample->unit_count);
}

static void add_all(struct leap_sample *sample, bool as_one)
{
	for (size_t i = 0; i < sample->unit_count; i++)
		leap_values_add(&sample->values, LEAP_BIG_AT(sample->units, i),
				as_one && i);
}

/* Returns why the values can give this limit no verdict, if they cannot. */
static enum leap_reason find_bar(const struct leap_limit *limit,
				 const struct leap_sample *sample)
{
	unsigned int flags = leap_values_grave_flags(&sample->values);
	bool of_energy = limit->quantity == LEAP_ENERGY ||
			 limit->quantity == LEAP_ENERGY_PER_WORK;

	/*
	 * A single caliper's energy rises with the number that overlap it, even
	 * while that of them all falls. Other limits mind only a sum's overlap.
	 */
	if (!(limit->relative && of_energy))
		flags &= sample->row->flags;
	return leap_reason_of_flags(flags);
}

/* Fails if the units do not give the figure that the limit is on. */
static int vet_values(const struct leap_limit *limit,
		      const struct leap_sample *sample, struct leap_diag *diag)
{
	const struct leap_values *values = &sample->values;
	const char *folder = sample->run->run->folder.text;
	bool known = isfinite(values->err);

	if (values->formula.per == LEAP_PER_WORK && !(values->work > 0))
		return leap_fail(
			diag, -ENODATA,
			"in %s, the tag \"%.200s\" lacks the work that "
			"\"%s\" needs; give each caliper its work, as "
			"with leap_caliper_work() or work=N",
			folder, limit->tag, limit->key);
	for (size_t i = 0; limit->net && i < sample->unit_count; i++)
		if (isnan(LEAP_BIG_AT(sample->units, i)->idle_j +
			  sample->units[i].idle_half_j))
			return leap_fail(
				diag, -ENODATA,
				"%s has no idle baseline, which \"net\" "
				"needs; measure with --idle SECONDS",
				folder);
	for (size_t i = 0; i < values->n; i++)
		known &= isfinite(*LEAP_BIG_AT(values->at, i));
	return known ? 0 :
		       leap_fail(
			       diag, -ENODATA,
			       "%s has no figure for \"%s\" to limit; are its "
			       "calipers empty?",
			       folder, limit->key);
}

static int take_units(const struct leap_limit *limit,
		      struct leap_sample *sample, struct leap_diag *diag)
{
	int ret;

	sample->by_iteration = sample->run->summary->by_iteration;
	if (leap_is_of_current(limit->quantity))
		sample->with_cut = mean_with_cut(sample->row, limit->quantity);
	sample->bar = find_bar(limit, sample);
	for (size_t i = 0; i < sample->unit_count; i++)
		sample->summed |= LEAP_BIG_AT(sample->units, i)->calipers > 1;
	ret = vet_row(sample->run, limit, sample, diag);
	return ret ? ret : vet_values(limit, sample, diag);
}

/* Makes a unit of each iteration in run.json, in place of the row's. */
static int take_resource(const struct leap_limit *limit, const char *command,
			 struct leap_sample *sample, struct leap_diag *diag)
{
	const struct leap_results *run = sample->run;
	bool memory = limit->quantity == LEAP_PEAK_MEMORY;
	const char *key = memory ? "max_rss_kib" : "written_bytes";
	LEAP_ARRAY(struct leap_unit) units = { 0 };
	bool known = true;
	int ret = 0;

	for (const cJSON *entry = runs_of(run); entry && !ret;
	     entry = entry->next) {
		double iteration = leap_json_number(entry, "iteration", 0);
		const struct leap_unit unit = {
			.fact = leap_json_number(entry, key, NAN) /
				(memory ? KIB : KIB * KIB),
			.iteration =
				(uint32_t)fmin(fmax(iteration, 1), UINT32_MAX),
		};

		if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(entry,
								  "warmup")) ||
		    !is_of(leap_json_text(entry, "command", NULL), command))
			continue;
		known &= isfinite(unit.fact) && unit.fact >= 0;
		ret = LEAP_PUSH(units, unit);
	}
	sample->units = sample->resources = units.at;
	sample->unit_count = units.count;
	sample->by_iteration = true;
	if (ret)
		return leap_fail_memory(diag);
	if (known && units.count)
		return 0;
	return leap_fail(
		diag, -ENODATA,
		"%s lacks \"%s\" for a run of the workload in its run.json; "
		"measure with `leap acquire -- COMMAND`, or drop this limit",
		run->run->folder.text, key);
}

int leap_sample_take(const struct leap_results *run,
		     const struct leap_limit *limit, const char *command,
		     size_t rail, struct leap_sample *sample,
		     struct leap_diag *diag)
{
	const struct leap_summary_row *row = NULL;
	const char *fault;
	int ret = find_row(run, limit->tag, command, rail, &row, diag);

	*sample = (struct leap_sample){ .run = run, .row = row };
	if (ret)
		return ret;
	if (leap_is_of_power(limit->quantity) &&
	    leap_report_need_power(run->report, rail,
				   "to limit, only \"max_c\" and \"max_a\"",
				   diag))
		return -ENODATA;
	fault = fault_of(row, limit->quantity);
	if (!fault)
		fault = fault_for(row, limit->quantity);
	if (fault)
		return leap_fail(diag, -EINVAL,
				 "in %s, the tag \"%.200s\" on rail %s %s",
				 run->run->folder.text, limit->tag,
				 run->report->rail_names[rail], fault);
	sample->units = row->units;
	sample->unit_count = row->n;
	if (leap_is_resource(limit->quantity))
		ret = take_resource(limit, command, sample, diag);
	if (ret)
		return ret;
	if (begin_values(sample, formula_of(limit)))
		return leap_fail_memory(diag);
	add_all(sample, false);
	leap_values_end(&sample->values);
	return sample->resources ? 0 : take_units(limit, sample, diag);
}

void leap_sample_free(struct leap_sample *sample)
{
	leap_values_free(&sample->values);
	free(sample->resources);
	*sample = (struct leap_sample){ 0 };
}

int leap_sample_pair(struct leap_sample *a, struct leap_sample *b)
{
	if (begin_values(a, a->values.formula) ||
	    begin_values(b, b->values.formula))
		return -ENOMEM;
	if (a->by_iteration) {
		leap_values_add_pairs(&a->values, a->units, a->unit_count,
				      &b->values, b->units, b->unit_count);
	} else {
		add_all(a, true);
		add_all(b, true);
	}
	leap_values_end(&a->values);
	leap_values_end(&b->values);
	return 0;
}
