#include "report/energy/idle.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "report/energy/curve.h"
#include "report/energy/ranges.h"
#include "report/energy/trimmed.h"
#include "report/stats/rounding.h"
#include "report/stats/stats.h"

/* A smaller difference is not worth a warning, however certain. */
#define NOTABLE_SHARE 0.01

static bool is_idle(const struct leap_report *report,
		    const struct leap_region *region, size_t rail)
{
	return *region->caliper->tag == '@' &&
	       !strcmp(region->caliper->tag, LEAP_TAG_IDLE) &&
	       region->duration_s > 0 &&
	       !(leap_region_readings(report, region)[rail].flags &
		 LEAP_FLAGS_LEFT_OUT);
}

/* Returns what the doubts of a rail's samples add up to in a region. */
static double doubt_j(const struct leap_report *report,
		      const struct leap_region *region, size_t rail)
{
	const struct leap_rail *about = &report->board->rails[rail];
	const struct leap_curve *curve;
	struct leap_extent extent;

	if (!about->doubt.present ||
	    leap_report_series(report,
			       (struct leap_series){ rail, LEAP_RAIL_DOUBT },
			       &curve, &(struct leap_diag){ 0 }))
		return 0;
	leap_curve_sum(curve, region->begin_axis_s, region->end_axis_s,
		       &extent);
	return fabs(extent.integral *
		    leap_watts_per_input(
			    about,
			    leap_region_readings(report, region)[rail].mean_v));
}

/*
 * Returns the error of a region that its batches do not show, apart from the
 * gain's. Samples in doubt can be off alike in each batch. Rebuilding smooths a
 * curve, so that its batches no longer scatter as its readings did, and so do
 * the means of a trimmed run.
 */
static double unseen_err_j(const struct leap_report *report,
			   const struct leap_region *region, size_t rail)
{
	const struct leap_board *board = report->board;
	double err_j = 0;

	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_reading *readings =
			leap_region_readings(report, region);

		if (!leap_rail_counts_in(board, i, rail))
			continue;
		if (leap_report_curve(report, i)->rebuilt.count ||
		    report->axis->header->trim.rate_hz > 0)
			err_j += readings[i].energy_err_j -
				 leap_gain_err_j(board, readings, i);
		else
			err_j += doubt_j(report, region, i);
	}
	return err_j;
}

static double ranges_err_j(const struct leap_report *report,
			   const struct leap_region *region, size_t rail)
{
	const struct leap_reading *readings =
		leap_region_readings(report, region);
	const struct leap_board *board = report->board;
	double err_j = 0;

	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail) &&
		    board->rails[i].accuracy.count > 1)
			err_j += leap_gain_err_j(board, readings, i);
	return err_j;
}

static struct leap_stats level_of(const struct leap_report *report,
				  const struct leap_region *region, size_t rail)
{
	double step_s =
		(region->end_axis_s - region->begin_axis_s) / LEAP_IDLE_BATCHES;
	struct leap_reading readings[LEAP_MAX_SERIES];
	double means_w[LEAP_IDLE_BATCHES];
	struct leap_stats level;

	for (int i = 0; i < LEAP_IDLE_BATCHES; i++) {
		double begin_s = region->begin_axis_s + i * step_s;

		leap_report_window(report, begin_s, begin_s + step_s, readings);
		means_w[i] = readings[rail].mean_w;
	}
	level = leap_stats_of(means_w, LEAP_IDLE_BATCHES);
	level.ci_half +=
		unseen_err_j(report, region, rail) / region->duration_s;
	return level;
}

static void measure_rail(struct leap_report *report, size_t rail,
			 struct leap_diag *diag)
{
	struct leap_idle *idle = &report->idle[rail];
	struct leap_stats first = { 0 };
	struct leap_stats last = { 0 };
	double all_s = 0;
	double all_j = 0;
	double ci_half_j = 0;
	double ranges_j = 0;
	double shift_w;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);

		if (!is_idle(report, region, rail))
			continue;
		last = level_of(report, region, rail);
		first = first.n ? first : last;
		all_s += region->duration_s;
		all_j += last.mean * region->duration_s;
		ranges_j += ranges_err_j(report, region, rail);
		ci_half_j = hypot(ci_half_j, last.ci_half * region->duration_s);
	}
	*idle = (struct leap_idle){ NAN, NAN, NAN };
	if (!first.n)
		return;
	*idle = (struct leap_idle){ all_j / all_s, ci_half_j / all_s,
				    ranges_j / all_s };
	shift_w = fabs(last.mean - first.mean);
	if (shift_w <= hypot(first.ci_half, last.ci_half))
		return;
	/*
	 * Between the two measurements, the power may have been at either
	 * level.
	 */
	idle->ci_half_w += shift_w / 2;
	if (!(shift_w > NOTABLE_SHARE * fabs(idle->mean_w)))
		return;
	if (diag->wants_brevity)
		leap_warn(diag, "rail %s: idle went from %s to %s",
			  report->rail_names[rail],
			  leap_rounded_text(first.mean, NAN, "W").text,
			  leap_rounded_text(last.mean, NAN, "W").text);
	else
		leap_warn(diag,
			  "rail %s: idle was %s before and %s after, which "
			  "widens the net figures' intervals; let the machine "
			  "settle with --cooldown, and stop other programs",
			  report->rail_names[rail],
			  leap_si(first.mean, "W").text,
			  leap_si(last.mean, "W").text);
}

void leap_idle_measure(struct leap_report *report, struct leap_diag *diag)
{
	if (leap_trimmed_recall_idle(report, diag))
		return;
	for (size_t rail = 0; rail < report->rail_count; rail++)
		measure_rail(report, rail, diag);
}
