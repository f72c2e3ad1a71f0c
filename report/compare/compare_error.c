#include "report/compare/compare_error.h"

#include <math.h>
#include <string.h>

#include "base/suggest.h"
#include "report/energy/axis.h"
#include "report/energy/ranges.h"
#include "report/energy/trimmed.h"

/* It keeps the error finite, and huge, where the tolerance could be all of A.
 */
#define LEAST_SURE_SHARE 1e-3

static size_t find_rail(const struct leap_results *run, const char *name)
{
	return leap_index_of(name, run->report->rail_names,
			     run->report->board->rail_count);
}

static const char *host_of(const struct leap_results *run)
{
	return leap_json_text(
		cJSON_GetObjectItemCaseSensitive(run->info, "machine"),
		"hostname", "");
}

/* An import's device is the name of its file, which tells nothing. */
static const char *device_of(const struct leap_results *run,
			     const struct leap_rail *rail)
{
	const struct leap_report *report = run->report;

	return strcmp(report->source, "import") != 0 ?
		       report->axis->header->streams[rail->stream].device :
		       "";
}

static bool same_input(const struct leap_input *a, const struct leap_input *b)
{
	return a->present == b->present && a->number == b->number &&
	       !strcmp(a->column, b->column) && a->gain == b->gain &&
	       a->offset == b->offset && a->range_v == b->range_v;
}

static bool same_rail(const struct leap_rail *a, const struct leap_rail *b)
{
	return a->sense == b->sense && a->ohms == b->ohms &&
	       a->supply_v == b->supply_v &&
	       a->tolerance_pct == b->tolerance_pct &&
	       a->chip.model == b->chip.model &&
	       a->chip.address == b->chip.address &&
	       a->chip.channel == b->chip.channel &&
	       same_input(&a->input, &b->input) &&
	       same_input(&a->supply, &b->supply);
}

bool leap_share_sensor(const struct leap_results *a,
		       const struct leap_results *b, size_t rail)
{
	const struct leap_board *board_a = leap_sensing_board(a->report);
	const struct leap_board *board_b = leap_sensing_board(b->report);
	const struct leap_rail *own = &board_a->rails[rail];
	size_t other = find_rail(b, own->name);

	return other < board_b->rail_count &&
	       !strcmp(a->report->source, b->report->source) &&
	       !strcmp(host_of(a), host_of(b)) &&
	       !strcmp(board_a->name, board_b->name) &&
	       same_rail(own, &board_b->rails[other]) &&
	       !strcmp(device_of(a, own), device_of(b, &board_b->rails[other]));
}

static double in_unit(const struct leap_summary_row *row, double joules,
		      struct leap_formula of)
{
	if (of.per == LEAP_PER_WORK)
		return joules / row->mean_work;
	return of.per == LEAP_PER_SECOND ? joules / row->mean_s : joules;
}

/* A tag's rails are adjacent, so any of them can be found from `side`. */
static double figure_on(const struct leap_ratio_side *side, size_t rail,
			struct leap_formula of)
{
	const struct leap_summary_row *row = side->row - side->row->rail + rail;

	return in_unit(row, of.net ? row->net_j : row->mean_j, of);
}

/* Turns sums into shares of a second. Returns false if they cover no time. */
static bool per_second(struct leap_range_use *use)
{
	double whole_s = 0;

	for (size_t i = 0; i < LEAP_MAX_RANGES; i++)
		whole_s += use->time_s[i];
	for (size_t i = 0; i < LEAP_MAX_RANGES && whole_s > 0; i++) {
		use->integral[i] /= whole_s;
		use->time_s[i] /= whole_s;
	}
	return whole_s > 0;
}

static bool add_region(struct leap_range_use *use,
		       const struct leap_report *report, size_t rail,
		       const struct leap_region *region)
{
	struct leap_origin origin = leap_region_origin(report, region);

	return (leap_region_readings(origin.report, origin.region)[rail].flags &
		LEAP_FLAGS_LEFT_OUT) ||
	       !leap_range_use_add(use, origin.report, rail, origin.region);
}

/*
 * Splits a side's figure on a rail among the instrument's ranges. Each time_s
 * becomes what an offset of one unit in that range would add to the figure.
 * Returns false if that cannot be done.
 */
static bool split_figure(const struct leap_ratio_side *side, size_t rail,
			 struct leap_formula of, struct leap_range_use *use)
{
	const struct leap_report *report = side->run->report;
	const struct leap_rail *about = &report->board->rails[rail];
	const struct leap_summary_row *row = side->row - side->row->rail + rail;
	double scale = in_unit(
		row, leap_watts_per_input(about, row->mean_v) * row->mean_s,
		of);
	struct leap_range_use idle = { 0 };
	bool ok = true;

	for (size_t i = 0; i < row->walk.rest.count; i++)
		ok &= add_region(use, report, rail,
				 leap_group_member(&row->walk.rest, i));
	for (size_t i = 0; of.net && i < report->region_count; i++)
		if (!strcmp(leap_report_region(report, i)->caliper->tag,
			    LEAP_TAG_IDLE))
			ok &= add_region(&idle, report, rail,
					 leap_report_region(report, i));
	ok &= per_second(use) && (!of.net || per_second(&idle));
	for (size_t i = 0; i < LEAP_MAX_RANGES; i++) {
		use->integral[i] =
			scale * (use->integral[i] - idle.integral[i]);
		use->time_s[i] = scale * (use->time_s[i] - idle.time_s[i]);
	}
	return ok;
}

/*
 * If a rail's gain is off by d, the ratio R is off by d (B - R A), over A. The
 * same goes for the gain and the offset of each range of its instrument.
 * Returns the bound on the sum of those numerators, or NAN if there is none.
 * It adds what the ranges may have put into A itself to `*a_err`.
 */
static double rail_gain_error(const struct leap_ratio_side *a,
			      const struct leap_ratio_side *b, size_t rail,
			      double ratio, struct leap_formula of,
			      double *a_err)
{
	const struct leap_rail *about = &a->run->report->board->rails[rail];
	size_t other = find_rail(b->run, about->name);
	struct leap_range_use of_a = { 0 }, of_b = { 0 };
	double moved, sum = 0;

	if (!leap_share_sensor(a->run, b->run, rail))
		return NAN;
	moved = fabs(figure_on(b, other, of) - ratio * figure_on(a, rail, of));
	if (a->row->rail != rail && about->supply_accuracy.count)
		sum = about->supply_accuracy.ranges->pct / 100 * moved;
	if (!about->accuracy.count)
		return a->row->rail == rail ?
			       0 :
			       sum + about->tolerance_pct / 100 * moved;
	if (b->run->report->board->rails[other].accuracy.count !=
		    about->accuracy.count ||
	    !split_figure(a, rail, of, &of_a) ||
	    !split_figure(b, other, of, &of_b))
		return NAN;
	for (size_t i = 0; i < about->accuracy.count; i++) {
		const struct leap_input_range *range =
			&about->accuracy.ranges[i];
		double share = (about->tolerance_pct + range->pct) / 100;

		sum += share * fabs(of_b.integral[i] -
				    ratio * of_a.integral[i]) +
		       range->offset *
			       fabs(of_b.time_s[i] - ratio * of_a.time_s[i]);
		*a_err += share * fabs(of_a.integral[i]) +
			  range->offset * fabs(of_a.time_s[i]);
	}
	return sum;
}

/*
 * Returns what the tolerances leave in the ratio, as an error of B, or NAN if
 * the sides do not share every sensor.
 */
static double shared_gain_error(const struct leap_ratio_side *a,
				const struct leap_ratio_side *b,
				struct leap_formula of)
{
	const struct leap_board *board = a->run->report->board;
	size_t rail = a->row->rail;
	double whole_a = figure_on(a, rail, of);
	double ratio =
		whole_a != 0 ? figure_on(b, b->row->rail, of) / whole_a : 1;
	double sum = 0, a_err = 0;

	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail))
			sum += rail_gain_error(a, b, i, ratio, of, &a_err);
	/* The ratio's error is largest where the true A is least. */
	return a_err > 0 ?
		       sum / fmax(1 - a_err / fabs(whole_a), LEAST_SURE_SHARE) :
		       sum;
}

static double without_gain(const struct leap_ratio_side *side,
			   struct leap_formula of)
{
	return in_unit(side->row, fdim(side->err_j, side->gain_err_j), of);
}

struct leap_ratio_error leap_ratio_error(const struct leap_ratio_side *a,
					 const struct leap_ratio_side *b,
					 struct leap_formula of)
{
	bool has_gain = a->gain_err_j > 0 || b->gain_err_j > 0;
	double left = has_gain ? shared_gain_error(a, b, of) : 0;

	if (isnan(left))
		return (struct leap_ratio_error){ in_unit(a->row, a->err_j, of),
						  in_unit(b->row, b->err_j, of),
						  true };
	return (struct leap_ratio_error){ without_gain(a, of),
					  without_gain(b, of) + left, false };
}

/*
 * The errors are scaled to the row's mean unit. The values can be of smaller
 * batches than that, if the largest has no partner in its round.
 */
static struct leap_ratio_side side_of(struct leap_sourced side)
{
	double n = in_unit(side.row, side.values->weight, side.values->formula);

	return (struct leap_ratio_side){ side.run, side.row,
					 leap_values_lasting_err(side.values) /
						 n,
					 side.values->gain_err / n };
}

struct leap_ratio_error leap_sourced_error(struct leap_sourced a,
					   struct leap_sourced b)
{
	const struct leap_ratio_side side_a = side_of(a);
	const struct leap_ratio_side side_b = side_of(b);

	if (a.values->formula.amount != LEAP_JOULES)
		return (struct leap_ratio_error){ 0 };
	return leap_ratio_error(&side_a, &side_b, a.values->formula);
}

static struct leap_sampled sampled(const struct leap_values *values)
{
	return (struct leap_sampled){ values->at, values->n, values->df };
}

struct leap_difference leap_sourced_test(struct leap_sourced a,
					 struct leap_sourced b, bool paired)
{
	return leap_difference_of(sampled(a.values), sampled(b.values), paired);
}

bool leap_sourced_allow(struct leap_difference *difference,
			struct leap_sourced a, struct leap_sourced b)
{
	const struct leap_ratio_error error = leap_sourced_error(a, b);

	difference->means.lasting = leap_values_idle(
		a.values, b.values, a.run->report == b.run->report);
	leap_difference_allow(difference, error.a, error.b);
	return error.own_gains;
}
