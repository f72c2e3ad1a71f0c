#include "report/energy/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "report/energy/idle.h"
#include "report/energy/iterations.h"
#include "report/energy/measure.h"
#include "report/energy/rail_notes.h"
#include "report/energy/reading.h"
#include "report/energy/trimmed.h"

#define MOST_HINTED_TAGS 64
#define SURVEYED_CALIPERS 4096
#define LEAST_SHARE_OF_PARTS 0.9 /* leaves room for the sensors' errors */

static const struct leap_caliper_line whole_capture = {
	.description = "whole capture",
	.tag = LEAP_TAG_CAPTURE,
	.work = NAN,
	.round = -1,
	.rep = 1,
};

static double whole_mean_w(const struct leap_curve *curve)
{
	double begin_s = curve->span.begin_s;
	double span_s = curve->span.end_s - begin_s;

	if (span_s <= 0 || span_s < LEAP_SHORT_PERIODS * curve->period_s)
		return NAN;
	return leap_curve_extent(curve, begin_s, begin_s + span_s).integral /
	       span_s;
}

bool leap_is_below_parts(const struct leap_board *board, size_t rail,
			 double mean_w, const double *rails_w,
			 bool parts_overlap)
{
	double parts_w = 0;

	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].part_of == (int)rail)
			parts_w = parts_overlap ? fmax(parts_w, rails_w[i]) :
						  parts_w + rails_w[i];
	return parts_w > 0 && mean_w < LEAST_SHARE_OF_PARTS * parts_w;
}

/*
 * In an import, parts may overlap: a tool may list a core once for each thread.
 */
static void find_rails_below_parts(struct leap_maker *maker)
{
	const struct leap_board *board = maker->in.board;
	struct leap_curve *power = maker->curves[LEAP_RAIL_POWER].of;
	bool imported = !strcmp(maker->report->source, LEAP_SOURCE_IMPORT);
	double means_w[LEAP_MAX_RAILS];
	double known_w[LEAP_MAX_RAILS];

	for (size_t i = 0; i < board->rail_count; i++) {
		means_w[i] = whole_mean_w(&power[i]);
		known_w[i] = fmax(means_w[i], 0);
	}
	for (size_t i = 0; i < board->rail_count; i++)
		power[i].below_parts = leap_is_below_parts(board, i, means_w[i],
							   known_w, imported);
}

static int lay_out(struct leap_report *report,
		   const struct leap_report_inputs *in)
{
	const struct leap_header *header = report->axis->header;
	const struct leap_board *board = in->board;

	report->run_name = in->run_name;
	report->source = header->source;
	report->simulated = leap_header_is_simulated(header);
	report->board = board;
	for (size_t i = 0; i <= board->rail_count; i++)
		report->rail_names[i] = leap_rail_name(board, i);
	report->rail_count = board->rail_count + leap_board_has_total(board);
	report->region_count = in->control->calipers.count + 1;
	report->regions =
		leap_big_new(report->region_count, sizeof(*report->regions));
	if (!report->regions)
		return -ENOMEM;
	for (size_t i = 0; i < in->control->calipers.count; i++)
		leap_report_region(report, i)->caliper =
			&in->control->calipers.at[i];
	report->regions[report->region_count - 1].caliper = &whole_capture;
	return 0;
}

/*
 * Warns, and returns true, if the region lies within the samples, and only a
 * sensor gave no values at that end of the run.
 */
static bool warn_of_silence(const struct leap_maker *maker,
			    const struct leap_region *region, size_t count)
{
	const struct leap_report *report = maker->report;
	const struct leap_reading *own = leap_region_readings(report, region);
	const struct leap_region *whole =
		&report->regions[report->region_count - 1];

	if (!(region->start_s >= whole->start_s &&
	      region->start_s + region->duration_s <=
		      whole->start_s + whole->duration_s))
		return false;
	for (size_t i = 0; i < report->board->rail_count; i++) {
		if (!(own[i].flags & leap_report_whole(report)[i].flags &
		      LEAP_FLAG_OUTSIDE))
			continue;
		leap_warn(maker->diag,
			  "%s:%u: this caliper reaches beyond the readings of "
			  "rail %s, whose sensor gave none at the start or at "
			  "the end of the run (%zu flagged `outside`)",
			  maker->in.control_path, region->caliper->line,
			  report->rail_names[i], count);
		return true;
	}
	return false;
}

static void warn_of_outsiders(const struct leap_maker *maker)
{
	const struct leap_report *report = maker->report;
	const struct leap_region *whole =
		&report->regions[report->region_count - 1];
	const struct leap_region *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i + 1 < report->region_count; i++) {
		const struct leap_region *at = leap_report_region(report, i);

		/*
		 * A lapse has its own warning, and a caliper on a device's
		 * clock, or one that says so itself, is outside by design.
		 */
		if (!(at->flags & ~at->caliper->flags & LEAP_FLAG_OUTSIDE) ||
		    !at->caliper->line ||
		    isnan(leap_region_readings(report, at)->coverage))
			continue;
		first = first ? first : at;
		count++;
	}
	if (!first || warn_of_silence(maker, first, count))
		return;
	leap_warn(maker->diag,
		  "%s:%u: this caliper starts at %s s and is not within the "
		  "samples, which span %s to %s s (%zu flagged `outside`)%s",
		  maker->in.control_path, first->caliper->line,
		  leap_digits(first->start_s, 6).text,
		  leap_decimals(whole->start_s, 3).text,
		  leap_decimals(whole->start_s + whole->duration_s, 3).text,
		  count,
		  first->caliper->start.base != LEAP_TIME_CAPTURE &&
				  isnan(leap_region_readings(report, first)
						->energy_j) &&
				  isnan(leap_region_readings(report, first)
						->charge_c) ?
			  "; are its times from another run, boot or host, or "
			  "in ns of CLOCK_BOOTTIME (clock=boottime)?" :
			  "");
}

static int build_curves(struct leap_maker *maker,
			enum leap_rail_quantity quantity)
{
	const struct leap_report *report = maker->report;
	struct leap_stretch calipers[SURVEYED_CALIPERS];
	struct leap_curve_inputs inputs = {
		.axis = &maker->axis,
		.board = report->board,
		.quantity = quantity,
		.power = quantity == LEAP_RAIL_POWER ?
				 NULL :
				 &maker->curves[LEAP_RAIL_POWER],
		.calipers = calipers,
		.kept = maker->in.kept,
		.diag = maker->diag
	};

	for (size_t i = 0; i + 1 < report->region_count &&
			   inputs.caliper_count < LEAP_COUNT(calipers);
	     i++)
		if (!isnan(leap_report_region(report, i)->end_axis_s))
			calipers[inputs.caliper_count++] =
				(struct leap_stretch){
					leap_report_region(report, i)
						->begin_axis_s,
					leap_report_region(report, i)
						->end_axis_s
				};
	return leap_curves_build(&maker->curves[quantity], &inputs);
}

/*
 * Under an assumed supply the charge follows from the energy, so the curves of
 * current wait until leap_report_series() is asked for them.
 */
static int build_needed_curves(struct leap_maker *maker)
{
	const struct leap_board *board = maker->in.board;
	struct leap_curves *curves = maker->curves;
	bool measured = false;
	bool unknown = false;
	bool doubted = false;

	for (size_t i = 0; i < board->rail_count; i++) {
		measured |= !leap_series_missing(
			board, (struct leap_series){ i, LEAP_RAIL_VOLTAGE });
		unknown |= leap_rail_lacks_power(board, i);
		doubted |= board->rails[i].doubt.present;
	}
	if (build_curves(maker, LEAP_RAIL_POWER) ||
	    ((measured || unknown) && build_curves(maker, LEAP_RAIL_CURRENT)) ||
	    (measured && build_curves(maker, LEAP_RAIL_VOLTAGE)) ||
	    (doubted && build_curves(maker, LEAP_RAIL_DOUBT)))
		return -ENOMEM;
	/* Views take their scale of time from the curve of power. */
	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_lacks_power(board, i))
			curves[LEAP_RAIL_POWER].of[i].period_s =
				curves[LEAP_RAIL_CURRENT].of[i].period_s;
	return 0;
}

static int make(struct leap_maker *maker)
{
	const struct leap_report_inputs *in = &maker->in;
	struct leap_report *report = maker->report;
	int ret = leap_axis_init(&maker->axis, in->capture, in->marks, in->map,
				 maker->diag);

	if (ret)
		return ret;
	if (in->control->calipers.count && in->control_path)
		leap_note_subject(LEAP_SUBJECT_JOB, in->control_path);
	if (lay_out(report, in))
		return leap_fail_memory(maker->diag);
	ret = leap_measure_place(maker);
	if (ret)
		return ret;
	if (build_needed_curves(maker))
		return leap_fail_memory(maker->diag);
	find_rails_below_parts(maker);
	if (leap_iterations_assign(report, in->control))
		return leap_fail_memory(maker->diag);
	ret = leap_measure_regions(maker);
	if (ret)
		return ret;
	leap_idle_measure(report, maker->diag);
	leap_trimmed_warn(maker);
	warn_of_outsiders(maker);
	leap_warn_of_rails(report, in->any_polarity, maker->diag);
	return 0;
}

int leap_report_make(const struct leap_report_inputs *inputs,
		     struct leap_report *report, struct leap_diag *diag)
{
	struct leap_maker *maker = calloc(1, sizeof(*maker));
	int ret;

	*report = (struct leap_report){ .maker = maker };
	if (!maker)
		return leap_fail_memory(diag);
	maker->in = *inputs;
	maker->report = report;
	report->axis = &maker->axis;
	maker->diag = diag;
	ret = make(maker);
	if (ret)
		leap_report_free(report);
	return ret;
}

void leap_report_free(struct leap_report *report)
{
	struct leap_maker *maker = report->maker;

	if (maker) {
		for (size_t i = 0; i < LEAP_STORED_QUANTITIES; i++)
			leap_curves_free(&maker->curves[i]);
		leap_big_free(maker->readings);
		leap_axis_free(&maker->axis);
	}
	free(maker);
	leap_big_free(report->regions);
	leap_study_free(&report->study);
	*report = (struct leap_report){ 0 };
}

void leap_report_window(const struct leap_report *report, double begin_axis_s,
			double end_axis_s, struct leap_reading *readings)
{
	const struct leap_session *session =
		&(struct leap_session){ .report = report };
	struct leap_maker *maker;
	struct leap_place ends[2];

	for (size_t i = 0; i < report->session_count; i++)
		if (!i ||
		    end_axis_s >
			    report->sessions[i].shift_s +
				    report->sessions[i].report->axis->begin_s)
			session = &report->sessions[i];
	maker = session->report->maker;
	ends[0] = (struct leap_place){ .axis_s = begin_axis_s -
						 session->shift_s };
	ends[1] =
		(struct leap_place){ .axis_s = end_axis_s - session->shift_s };
	leap_measure_between(maker, maker->curves, ends, readings);
}

/* A pooled report has the curves of its first session. */
static struct leap_maker *maker_of(const struct leap_report *report)
{
	return (report->session_count ? report->sessions->report : report)
		->maker;
}

/* A report counts the total as the rail after the board's last. */
static size_t series_rail(const struct leap_report *report, size_t rail)
{
	return rail < report->board->rail_count ? rail : LEAP_SERIES_TOTAL;
}

const struct leap_curve *leap_report_curve(const struct leap_report *report,
					   size_t rail)
{
	return &maker_of(report)
			->curves[LEAP_RAIL_POWER]
			.of[series_rail(report, rail)];
}

const struct leap_curve *
leap_report_sensed_curve(const struct leap_report *report, size_t rail)
{
	if (rail < report->board->rail_count &&
	    leap_rail_lacks_power(report->board, rail))
		return &maker_of(report)->curves[LEAP_RAIL_CURRENT].of[rail];
	return leap_report_curve(report, rail);
}

bool leap_report_has_current(const struct leap_report *report, size_t rail)
{
	return !leap_series_missing(
		report->board, (struct leap_series){ series_rail(report, rail),
						     LEAP_RAIL_CURRENT });
}

int leap_report_need_power(const struct leap_report *report, size_t rail,
			   const char *purpose, struct leap_diag *diag)
{
	if (!leap_rail_lacks_power(report->board, rail))
		return 0;
	return leap_fail(diag, -ENODATA,
			 "%s: rail %s %s a current and no known supply, so it "
			 "has no joules %s; import it with --volts V, or give "
			 "the supply in a board file",
			 report->run_name, leap_rail_name(report->board, rail),
			 rail < report->board->rail_count ?
				 "has" :
				 "adds up a rail with",
			 purpose);
}

int leap_report_series(const struct leap_report *report,
		       struct leap_series series,
		       const struct leap_curve **curve, struct leap_diag *diag)
{
	static const char *const names[] = { "power", "current", "voltage",
					     "doubt" };
	struct leap_maker *maker = maker_of(report);
	struct leap_curves *curves = &maker->curves[series.quantity];
	const char *reason;

	series.rail = series_rail(report, series.rail);
	reason = leap_series_missing(report->board, series);
	if (!reason && series.quantity == LEAP_RAIL_POWER &&
	    leap_rail_lacks_power(report->board, series.rail))
		reason = "a supply is unknown";
	if (reason)
		return leap_fail(diag, -ENODATA,
				 "%s: rail %s has no samples of %s, as %s",
				 report->run_name,
				 leap_rail_name(report->board, series.rail),
				 names[series.quantity], reason);
	*curve = &curves->of[series.rail];
	if (!curves->reader && build_curves(maker, series.quantity))
		return leap_fail_memory(diag);
	return 0;
}

int leap_report_mean(const struct leap_report *report,
		     struct leap_series series, double *mean,
		     unsigned int *flags, struct leap_diag *diag)
{
	const struct leap_place ends[2] = { { .axis_s = report->axis->begin_s },
					    { .axis_s = report->axis->end_s } };
	const struct leap_curve *curve;
	struct leap_reading reading;
	int ret = leap_report_series(report, series, &curve, diag);

	if (ret)
		return ret;
	/* A reading's mean and flags are found alike for every quantity. */
	reading = leap_reading_take(curve, ends, 0, &(struct leap_timing){ 0 });
	*mean = reading.mean_w;
	*flags = reading.flags;
	return 0;
}

int leap_report_find_rail(const struct leap_report *report, const char *name,
			  size_t *rail, struct leap_diag *diag)
{
	*rail = report->rail_count > report->board->rail_count ?
			report->rail_count - 1 :
			0;
	if (!name)
		return 0;
	*rail = leap_index_of(name, report->rail_names, report->rail_count);
	if (*rail < report->rail_count)
		return 0;
	return leap_fail(
		diag, -ENOENT, "%s: has no rail \"%s\"; %s", report->run_name,
		name,
		leap_hint(name, report->rail_names, report->rail_count).text);
}

int leap_report_find_tag(const struct leap_report *report, const char *tag,
			 struct leap_diag *diag)
{
	const char *tags[MOST_HINTED_TAGS];
	size_t count = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_caliper_line *caliper =
			leap_report_region(report, i)->caliper;

		if (!strcmp(caliper->tag, tag))
			return 0;
		if (caliper->rep == 1 && count < LEAP_COUNT(tags))
			tags[count++] = caliper->tag;
	}
	return leap_fail(diag, -ENOENT, "%s: has no tag \"%s\"; %s",
			 report->run_name, tag,
			 leap_hint(tag, tags, count).text);
}

/* Returns whether b's total includes each rail that a's total does. */
static bool total_within(const struct leap_board *a, const struct leap_board *b)
{
	for (size_t i = 0; i < a->rail_count; i++) {
		const struct leap_rail *in_b =
			leap_board_rail(b, a->rails[i].name);

		if (a->rails[i].part_of < 0 && (!in_b || in_b->part_of >= 0))
			return false;
	}
	return true;
}

bool leap_report_has_several_commands(const struct leap_report *report)
{
	const char *first = NULL;

	for (size_t i = 0; i < report->region_count; i++) {
		const char *command =
			leap_report_region(report, i)->caliper->command;

		if (!first)
			first = command;
		else if (command && command != first)
			return true;
	}
	return false;
}

bool leap_totals_differ(const struct leap_report *a,
			const struct leap_report *b)
{
	return leap_board_has_total(a->board) &&
	       leap_board_has_total(b->board) &&
	       !(total_within(a->board, b->board) &&
		 total_within(b->board, a->board));
}

struct leap_origin leap_region_origin(const struct leap_report *report,
				      const struct leap_region *region)
{
	size_t at = (size_t)(region - report->regions);
	size_t session = report->session_count;
	const struct leap_report *own;

	if (!session)
		return (struct leap_origin){ report, region, 0 };
	while (report->sessions[--session].first_region > at)
		;
	own = report->sessions[session].report;
	return (struct leap_origin){
		own, leap_report_region(own, LEAP_BIG_PEEK(region)->record),
		session
	};
}

const struct leap_reading *
leap_region_readings(const struct leap_report *report,
		     const struct leap_region *region)
{
	struct leap_origin origin = leap_region_origin(report, region);
	struct leap_maker *maker = origin.report->maker;
	size_t rails = origin.report->rail_count;

	return leap_big_peek(
		maker->readings + LEAP_BIG_PEEK(origin.region)->record * rails,
		rails * sizeof(*maker->readings), maker->fetched);
}

const struct leap_reading *leap_report_whole(const struct leap_report *report)
{
	return leap_region_readings(report,
				    &report->regions[report->region_count - 1]);
}

bool leap_report_only_closes_study(const struct leap_report *report)
{
	return report->study.commands.count && report->region_count == 1;
}
