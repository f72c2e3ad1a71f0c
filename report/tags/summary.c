#include "report/tags/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/energy/curve.h"
#include "report/stats/moments.h"

/*
 * Medians need every value, so one walk serves only this many rails. They take
 * turns to count a block of units, as writing to many big arrays at once would
 * keep much of them resident.
 */
#define WALKED_RAILS 8
#define BLOCK_UNITS 512

static bool has_several_iterations(const struct leap_report *report)
{
	uint32_t seen = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		uint32_t iteration =
			leap_report_region(report, i)->caliper->iteration;

		if (iteration && seen && iteration != seen)
			return true;
		seen = iteration ? iteration : seen;
	}
	return false;
}

enum {
	NET,
	PER_WORK,
	NET_PER_WORK,
	DERIVED
};

static const struct leap_formula formulas[DERIVED] = {
	[NET] = { .net = true },
	[PER_WORK] = { .per = LEAP_PER_WORK },
	[NET_PER_WORK] = { .per = LEAP_PER_WORK, .net = true },
};

/* The sums of one row, while its units are being counted. */
struct tally {
	struct leap_unit sum;
	double edp_js;
	double *energies_j;
	struct leap_values derived[DERIVED]; /* empty if the run lacks one */
	double *charges_c; /* NULL without a current */
};

static void count_unit(struct leap_summary_row *row, struct tally *tally,
		       const struct leap_unit *unit)
{
	if (unit->flags & LEAP_FLAGS_LEFT_OUT) {
		row->left_out += unit->calipers;
		row->left_out_flags |= unit->flags & LEAP_FLAGS_LEFT_OUT;
		return;
	}
	row->flags |= unit->flags;
	/*
	 * Without a sum, an overlap does no harm until two rows are compared.
	 */
	if (!row->walk.by_iteration || !unit->iteration)
		row->flags &= ~(unsigned int)LEAP_FLAG_OVERLAP;
	for (size_t i = 0; i < DERIVED; i++)
		if (tally->derived[i].at)
			leap_values_add(&tally->derived[i], unit, false);
	if (tally->charges_c) {
		tally->charges_c[row->n] = unit->amps.charge_c;
		leap_unit_amps_add(&tally->sum.amps, &unit->amps, !row->n);
	}
	*LEAP_BIG_AT(tally->energies_j, row->n++) = unit->energy_j;
	tally->sum.energy_err_j += unit->energy_err_j;
	tally->sum.gain_err_j += unit->gain_err_j;
	tally->sum.duration_s += unit->duration_s;
	tally->sum.mean_w_by_s += unit->mean_w_by_s;
	tally->sum.work += unit->work;
	tally->edp_js += unit->energy_j * unit->duration_s;
}

static void describe_amps(struct leap_summary_row *row,
			  const struct tally *tally, bool lacks_power)
{
	const struct leap_unit_amps *sum = &tally->sum.amps;
	double all_s = tally->sum.duration_s > 0 ? tally->sum.duration_s : NAN;
	double n = (double)row->n;
	struct leap_stats stats;

	row->mean_c = row->ci_half_c = row->mean_err_c = NAN;
	row->mean_a = row->min_a = row->peak_a = row->mean_v = NAN;
	if (!tally->charges_c || !row->n || isnan(sum->charge_c))
		return;
	stats = leap_stats_of_series(tally->charges_c, row->n);
	if (lacks_power && stats.order.correlated)
		row->flags |= LEAP_FLAG_CORRELATED;
	row->mean_c = stats.mean;
	row->ci_half_c = stats.ci_half;
	row->mean_err_c = sum->charge_err_c / n;
	row->mean_a = sum->mean_a_by_s / all_s;
	row->mean_v = sum->mean_v_by_s / all_s;
	row->min_a = sum->min_a;
	row->peak_a = sum->peak_a;
}

static struct leap_estimate derive(struct leap_values *values)
{
	leap_values_end(values);
	return leap_values_estimate(values);
}

static void describe(struct leap_summary_row *row, struct tally *tally)
{
	const struct leap_unit *sum = &tally->sum;
	bool lacks_power =
		leap_rail_lacks_power(row->walk.report->board, row->rail);
	size_t energies = lacks_power ? 0 : row->n;
	double n = row->n ? (double)row->n : NAN;
	struct leap_estimate net = derive(&tally->derived[NET]);
	struct leap_stats stats;

	row->mean_err_j = sum->energy_err_j / n;
	row->mean_gain_err_j = sum->gain_err_j / n;
	row->mean_s = sum->duration_s / n;
	row->mean_w =
		sum->duration_s > 0 ? sum->mean_w_by_s / sum->duration_s : NAN;
	row->edp_js = tally->edp_js / n;
	row->net_j = net.value;
	row->net_ci_half_j = net.ci_half;
	row->flags |= net.correlated ? LEAP_FLAG_CORRELATED : 0;
	stats = leap_stats_of_series(tally->energies_j, energies);
	row->flags |= stats.order.correlated ? LEAP_FLAG_CORRELATED : 0;
	row->order = stats.order;
	row->mean_j = stats.mean;
	row->sd_j = stats.sd;
	row->ci_half_j = stats.ci_half;
	row->mean_work = sum->work / n;
	row->per_work = derive(&tally->derived[PER_WORK]);
	row->net_per_work = derive(&tally->derived[NET_PER_WORK]);
	row->median_j = leap_median_of(tally->energies_j, energies);
	describe_amps(row, tally, lacks_power);
}

/* Makes room for those of the row's derived values that the run can give. */
static int begin_derived(struct tally *tally,
			 const struct leap_summary_row *row, bool has_work)
{
	const struct leap_report *report = row->walk.report;
	bool has_idle = !isnan(report->idle[row->rail].mean_w);
	int ret = 0;

	for (size_t i = 0; i < DERIVED && !ret; i++)
		if ((has_idle || !formulas[i].net) &&
		    (has_work || formulas[i].per != LEAP_PER_WORK))
			ret = leap_values_begin(&tally->derived[i], formulas[i],
						report, row->calipers);
	return ret;
}

bool leap_summary_states_work(const struct leap_summary_row *row)
{
	return row->walk.rest.states_work;
}

/* Takes up to BLOCK_UNITS units of `rails` rails each, and returns how many. */
static size_t next_block(struct leap_units *walk, size_t rail, size_t rails,
			 struct leap_unit *block)
{
	size_t count = 0;

	while (count < BLOCK_UNITS &&
	       leap_units_next(walk, rail, rails, block + count * rails))
		count++;
	return count;
}

/* Fills in the rows of `count` rails of one tag, in one walk. */
static int fill_rows(struct leap_summary_row *rows, size_t count,
		     struct leap_unit *block)
{
	struct leap_units walk = rows->walk;
	double *values =
		leap_big_new(2 * count * rows->calipers, sizeof(*values));
	bool has_work = leap_summary_states_work(rows);
	struct tally tallies[WALKED_RAILS];
	size_t taken;
	int ret = 0;

	if (!values)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		tallies[i] = (struct tally){
			.energies_j = values + i * rows->calipers,
			.charges_c =
				leap_report_has_current(walk.report,
							rows[i].rail) ?
					values + (count + i) * rows->calipers :
					NULL,
		};
		if (!ret)
			ret = begin_derived(&tallies[i], &rows[i], has_work);
	}
	while (!ret && (taken = next_block(&walk, rows->rail, count, block)))
		for (size_t i = 0; i < count; i++)
			for (size_t n = 0; n < taken; n++)
				count_unit(&rows[i], &tallies[i],
					   &block[n * count + i]);
	for (size_t i = 0; i < count; i++) {
		describe(&rows[i], &tallies[i]);
		for (size_t k = 0; k < DERIVED; k++)
			leap_values_free(&tallies[i].derived[k]);
	}
	leap_big_free(values);
	return ret;
}

static int add_group(const struct leap_report *report,
		     const struct leap_group *group,
		     struct leap_summary *summary, struct leap_unit *block)
{
	const struct leap_caliper_line *first =
		leap_group_member(group, 0)->caliper;
	size_t at = summary->rows.count;

	for (size_t rail = 0; rail < report->rail_count; rail++) {
		const struct leap_summary_row row = {
			.command = first->command,
			.tag = first->tag,
			.rail = rail,
			.calipers = group->count,
			.walk = { report, *group, summary->by_iteration,
				  -INFINITY },
		};

		if (LEAP_PUSH(summary->rows, row))
			return -ENOMEM;
	}
	for (; at < summary->rows.count; at += WALKED_RAILS)
		if (fill_rows(&summary->rows.at[at],
			      MIN(summary->rows.count - at, WALKED_RAILS),
			      block))
			return -ENOMEM;
	return 0;
}

/* Commands are interned, so equal ones have equal pointers. */
static int note_iterations(struct leap_summary *summary)
{
	struct leap_summary_row *rows = summary->rows.at;
	struct leap_hash_map wholes = { 0 };
	int ret = 0;

	for (size_t i = 0; i < summary->rows.count && !ret; i++)
		if (!rows[i].rail && !strcmp(rows[i].tag, LEAP_TAG_COMMAND))
			ret = leap_hash_put(&wholes, (uintptr_t)rows[i].command,
					    (uint32_t)i + 1);
	for (size_t i = 0; i < summary->rows.count && !ret; i++) {
		uint32_t whole =
			leap_hash_get(&wholes, (uintptr_t)rows[i].command);

		if (whole && rows[i].walk.rest.has_iterations)
			rows[i].iterations = rows[whole - 1 + rows[i].rail].n;
	}
	leap_hash_free(&wholes);
	return ret;
}

int leap_summary_make(const struct leap_report *report,
		      struct leap_summary *summary)
{
	struct leap_groups *groups = &summary->groups;
	struct leap_unit *block =
		malloc(sizeof(*block) * BLOCK_UNITS * WALKED_RAILS);
	int ret;

	*summary =
		(struct leap_summary){ .precision = LEAP_USUAL_PRECISION,
				       .by_iteration =
					       has_several_iterations(report) };
	/* Correlation and overlap show only in order of time. */
	ret = block ? leap_groups_make_in_time(report, summary->by_iteration,
					       groups) :
		      -ENOMEM;
	for (size_t i = 0; i < groups->list.count && !ret; i++)
		ret = add_group(report, &groups->list.at[i], summary, block);
	free(block);
	return !ret && summary->by_iteration ? note_iterations(summary) : ret;
}

static void next_counted(struct leap_units *walk, size_t rail,
			 struct leap_unit *unit)
{
	while (leap_units_next(walk, rail, 1, unit))
		if (!(unit->flags & LEAP_FLAGS_LEFT_OUT))
			return;
	*unit = (struct leap_unit){ .energy_j = NAN };
}

int leap_summary_keep_units(struct leap_summary *summary)
{
	size_t count = 0;

	for (size_t i = 0; i < summary->rows.count; i++)
		count += summary->rows.at[i].n;
	leap_big_free(summary->units);
	summary->units = leap_big_new(count + 1, sizeof(*summary->units));
	if (!summary->units)
		return -ENOMEM;
	count = 0;
	for (size_t i = 0; i < summary->rows.count; i++) {
		struct leap_summary_row *row = &summary->rows.at[i];
		struct leap_units walk = row->walk;

		row->units = summary->units + count;
		for (size_t n = 0; n < row->n; n++)
			next_counted(&walk, row->rail,
				     LEAP_BIG_AT(row->units, n));
		count += row->n;
	}
	return 0;
}

void leap_summary_energies(const struct leap_summary_row *row,
			   double *energies_j)
{
	struct leap_units walk = row->walk;
	struct leap_unit unit;

	for (size_t n = 0; n < row->n; n++) {
		next_counted(&walk, row->rail, &unit);
		*LEAP_BIG_AT(energies_j, n) = isnan(unit.energy_j) ?
						      unit.amps.charge_c :
						      unit.energy_j;
	}
}

double leap_summary_caliper_s(const struct leap_summary_row *row)
{
	return row->mean_s * (double)row->n /
	       (double)(row->calipers - row->left_out);
}

const struct leap_curve *
leap_summary_too_slow(const struct leap_summary_row *row)
{
	const struct leap_report *report = row->walk.report;
	const struct leap_board *board = report->board;

	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_curve *curve =
			leap_report_sensed_curve(report, i);

		if (leap_rail_counts_in(board, i, row->rail) &&
		    leap_summary_caliper_s(row) <
			    LEAP_FEWEST_PERIODS * curve->sensor.resolution_s)
			return curve;
	}
	return NULL;
}

struct leap_stats leap_summary_stats(const struct leap_summary_row *row)
{
	return (struct leap_stats){ row->n, row->mean_j, row->sd_j,
				    row->ci_half_j, row->order };
}

double leap_summary_runs_needed(const struct leap_summary *summary,
				const struct leap_summary_row *row)
{
	const struct leap_stats stats = leap_summary_stats(row);

	return leap_runs_like(&stats, summary->precision * fabs(row->mean_j));
}

void leap_summary_free(struct leap_summary *summary)
{
	leap_big_free(summary->units);
	free(summary->rows.at);
	leap_groups_free(&summary->groups);
	*summary = (struct leap_summary){ 0 };
}

struct leap_phrase leap_flags_note(unsigned int flags)
{
	return flags ? leap_phrase("  %s", leap_flag_names(flags, ',').text) :
		       (struct leap_phrase){ "" };
}

struct leap_phrase leap_left_out_note(const char *before,
				      const struct leap_summary_row *row)
{
	if (!row->left_out)
		return (struct leap_phrase){ "" };
	return leap_phrase("%s(%zu left out: %s)", before, row->left_out,
			   leap_flag_names(row->left_out_flags, ',').text);
}
