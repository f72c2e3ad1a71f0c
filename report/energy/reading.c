#include "report/energy/reading.h"

#include <float.h>
#include <math.h>

#include "base/minmax.h"
#include "report/energy/bound.h"
#include "report/energy/means.h"

struct leap_reading leap_reading_unknown(unsigned int flags)
{
	return (struct leap_reading){ .time_err_s = NAN,
				      .energy_j = NAN,
				      .energy_err_j = NAN,
				      .mean_w = NAN,
				      .peak_w = NAN,
				      .coverage = NAN,
				      .charge_c = NAN,
				      .charge_err_c = NAN,
				      .mean_a = NAN,
				      .min_a = NAN,
				      .peak_a = NAN,
				      .mean_v = NAN,
				      .flags = flags };
}

/* Finds the part of the caliper that the curve spans. Returns false if none. */
static bool overlap(const struct leap_curve *curve,
		    const struct leap_place ends[2], double inside_s[2])
{
	inside_s[0] = leap_max(ends[0].axis_s, curve->span.begin_s);
	inside_s[1] = leap_min(ends[1].axis_s, curve->span.end_s);
	return inside_s[0] < inside_s[1] ||
	       (inside_s[0] == inside_s[1] && ends[0].axis_s == ends[1].axis_s);
}

/*
 * Every rail's start_s is on the first stream's clock, so that error counts
 * too.
 */
static double start_err_s(const struct leap_axis *axis, size_t stream,
			  const struct leap_place *start)
{
	return leap_max(leap_axis_err_s(axis, 0, start, &(bool){ false }),
			leap_axis_err_s(axis, stream, start, &(bool){ false }));
}

static void find_timing(struct leap_timing *timing, size_t stream,
			const struct leap_axis *axis,
			const struct leap_place ends[2],
			const double inside_s[2])
{
	if (timing->known && timing->stream == stream &&
	    timing->inside_s[0] == inside_s[0] &&
	    timing->inside_s[1] == inside_s[1])
		return;
	*timing = (struct leap_timing){ .known = true, .stream = stream };
	for (int i = 0; i < 2; i++) {
		struct leap_place end = ends[i];

		timing->inside_s[i] = end.axis_s = inside_s[i];
		timing->end_err_s[i] =
			leap_axis_err_s(axis, stream, &end, &timing->coarse);
	}
	timing->start_err_s = stream || inside_s[0] != ends->axis_s ?
				      start_err_s(axis, stream, ends) :
				      timing->end_err_s[0];
	timing->start_err_s += leap_axis_offset_err_s(axis, ends);
	timing->coarse |= isinf(timing->start_err_s) != 0;
	timing->span_err_s = ends[0].own_err_s + ends[1].own_err_s;
	if (ends->on_first_stream)
		timing->span_err_s +=
			leap_axis_span_err_s(axis, inside_s[0], inside_s[1]);
}

/* Sets `*least` to the curve's lowest value, if it has any between the ends. */
static struct leap_reading take(const struct leap_curve *curve,
				const struct leap_place ends[2],
				double tolerance_pct,
				struct leap_timing *timing, double *least)
{
	const struct leap_axis *axis = curve->axis;
	struct leap_reading out = leap_reading_unknown(LEAP_FLAG_OUTSIDE);
	double duration_s = ends[1].axis_s - ends[0].axis_s;
	struct leap_extent extent;
	struct leap_bound bound;
	double inside_s[2];
	double span_s;

	/* The length of a lapse is unknown, so it cannot be bridged. */
	if (leap_axis_has_lapse(axis, ends[0].axis_s, ends[1].axis_s))
		return leap_reading_unknown(LEAP_FLAG_GAP | LEAP_FLAG_OUTSIDE);
	out.coverage = 0;
	if (!overlap(curve, ends, inside_s)) {
		out.time_err_s = start_err_s(axis, curve->stream, ends) +
				 leap_axis_offset_err_s(axis, ends);
		return out;
	}
	find_timing(timing, curve->stream, axis, ends, inside_s);
	out.time_err_s = timing->start_err_s;
	span_s = inside_s[1] - inside_s[0];
	leap_curve_measure(curve, inside_s[0], inside_s[1], &extent);
	out.energy_j = extent.integral;
	out.peak_w = curve->sensor.stepped ? NAN : extent.max;
	*least = curve->sensor.stepped ? NAN : extent.min;
	out.mean_w = span_s > 0 ? extent.integral / span_s : extent.max;
	out.energy_err_j =
		extent.gap_err + fabs(extent.integral) * tolerance_pct / 100;
	out.energy_err_j += fabs(out.mean_w) * timing->span_err_s;
	if (leap_curve_is_of_means(curve)) {
		leap_means_add_hidden(curve, inside_s, timing->end_err_s,
				      &extent, &out);
	} else {
		bound = leap_bound_of(curve, inside_s, timing->end_err_s,
				      ends[0].own_err_s + ends[1].own_err_s,
				      &extent);
		out.energy_err_j += bound.whole_j;
		out.scatter_err_j = (float)fmin(bound.scatter_j, FLT_MAX);
	}
	out.flags = extent.flags | (timing->coarse ? LEAP_FLAG_COARSE_SYNC : 0);
	if (curve->suspect || curve->below_parts)
		out.flags |= LEAP_FLAG_SUSPECT;
	if (axis->map->off_rate[curve->stream] > 0) {
		out.flags |= LEAP_FLAG_OFF_RATE;
		out.energy_err_j +=
			fabs(out.energy_j) * axis->map->off_rate[curve->stream];
	}
	if (duration_s - span_s > LEAP_ROUNDING_S)
		out.flags |= LEAP_FLAG_OUTSIDE;
	if (duration_s + LEAP_ROUNDING_S <
	    LEAP_SHORT_PERIODS * leap_curve_resolution_s(curve))
		out.flags |= LEAP_FLAG_SHORT;
	if (curve->sensor.part_time)
		out.flags |= LEAP_FLAG_PART_TIME;
	if (duration_s > 0)
		out.coverage =
			leap_max(0, span_s - extent.missing_s) / duration_s;
	else
		out.coverage = !(extent.flags & LEAP_FLAG_GAP);
	return out;
}

struct leap_reading leap_reading_take(const struct leap_curve *curve,
				      const struct leap_place ends[2],
				      double tolerance_pct,
				      struct leap_timing *timing)
{
	return take(curve, ends, tolerance_pct, timing, &(double){ 0 });
}

/* Sets the charge and currents from a reading that is `volts` times them. */
static void set_current(struct leap_reading *out,
			const struct leap_reading *from, double least,
			double volts)
{
	out->charge_c = from->energy_j / volts;
	out->charge_err_c = from->energy_err_j / fabs(volts);
	out->scatter_err_c = from->scatter_err_j / (float)fabs(volts);
	out->mean_a = from->mean_w / volts;
	out->min_a = (volts > 0 ? least : from->peak_w) / volts;
	out->peak_a = (volts > 0 ? from->peak_w : least) / volts;
}

static struct leap_spread spread_of(const struct leap_curve *curve,
				    const struct leap_place ends[2])
{
	struct leap_extent extent;
	double inside_s[2];

	if (!overlap(curve, ends, inside_s))
		return (struct leap_spread){ NAN, NAN, NAN };
	leap_curve_sum(curve, inside_s[0], inside_s[1], &extent);
	return (struct leap_spread){ inside_s[1] > inside_s[0] ?
					     extent.integral / (inside_s[1] -
								inside_s[0]) :
					     extent.max,
				     extent.min, extent.max };
}

static void read_samples(const struct leap_curves *curves, size_t rail,
			 const struct leap_place ends[2],
			 struct leap_timing *timing, struct leap_reading *out)
{
	const struct leap_rail *about = &curves->source.board->rails[rail];
	bool current_only = leap_rail_is_current_only(about);
	struct leap_reading current;
	double least = NAN;

	if (!current_only) {
		*out = take(&curves[LEAP_RAIL_POWER].of[rail], ends,
			    about->tolerance_pct, timing, &least);
		if (leap_rail_assumes_supply(about))
			set_current(out, out, least, about->supply_v);
		if (!about->supply.present || isnan(out->energy_j))
			return;
		out->mean_v =
			spread_of(&curves[LEAP_RAIL_VOLTAGE].of[rail], ends)
				.mean;
	}
	least = NAN;
	current = take(&curves[LEAP_RAIL_CURRENT].of[rail], ends,
		       about->tolerance_pct, timing, &least);
	if (current_only) {
		*out = leap_reading_unknown(current.flags);
		out->time_err_s = current.time_err_s;
		out->coverage = current.coverage;
	}
	/* The bound covers a gap, but any other weakness needs its flag. */
	if (!(current.flags & ~(out->flags | LEAP_FLAG_GAP)))
		set_current(out, &current, least, 1);
}

/*
 * Adds what the instrument itself says of its error. An error in amps becomes
 * one in watts at the supply's highest voltage.
 */
static void add_instruments_error(const struct leap_curves *curves, size_t rail,
				  const struct leap_place ends[2],
				  double span_s, struct leap_reading *out)
{
	const struct leap_rail *about = &curves->source.board->rails[rail];
	struct leap_spread input = { out->mean_a, out->min_a, out->peak_a };
	double volts = about->supply_v, supply_err_w = 0, doubt = 0;
	double accuracy;

	if (about->supply.present) {
		struct leap_spread supply =
			spread_of(&curves[LEAP_RAIL_VOLTAGE].of[rail], ends);

		input = spread_of(&curves[LEAP_RAIL_CURRENT].of[rail], ends);
		volts = leap_max(supply.most, -supply.least);
		supply_err_w =
			fabs(input.mean) *
			leap_tolerance_of_mean(&about->supply_accuracy, supply);
	} else if (about->sense >= LEAP_SENSE_POWER) {
		input = spread_of(&curves[LEAP_RAIL_POWER].of[rail], ends);
		volts = 1;
	}
	if (about->doubt.present)
		doubt = spread_of(&curves[LEAP_RAIL_DOUBT].of[rail], ends).mean;
	accuracy = leap_tolerance_of_mean(&about->accuracy, input);
	out->charge_err_c += (accuracy + fabs(doubt)) * span_s;
	out->accuracy_err_j = (float)fmin(
		(accuracy * fabs(volts) + supply_err_w) * span_s, FLT_MAX);
	out->energy_err_j +=
		((accuracy + fabs(doubt)) * fabs(volts) + supply_err_w) *
		span_s;
}

/* Means hide which range took a sample, so their cells have this error. */
static bool has_instruments_error(const struct leap_curves *curves, size_t rail)
{
	const struct leap_rail *about = &curves->source.board->rails[rail];

	return (about->accuracy.count | about->supply_accuracy.count |
		about->doubt.present) &&
	       !(curves->of->axis->header->trim.rate_hz > 0);
}

struct leap_reading
leap_reading_instruments_error(const struct leap_curves *curves, size_t rail,
			       struct leap_stretch span)
{
	const struct leap_rail *about = &curves->source.board->rails[rail];
	const struct leap_place ends[2] = { { .axis_s = span.begin_s },
					    { .axis_s = span.end_s } };
	bool assumed = leap_rail_assumes_supply(about);
	struct leap_reading out = { 0 };
	struct leap_spread values;

	if (!has_instruments_error(curves, rail))
		return out;
	values = spread_of(
		&curves[leap_rail_is_current_only(about) ? LEAP_RAIL_CURRENT :
							   LEAP_RAIL_POWER]
			 .of[rail],
		ends);
	set_current(&out,
		    &(struct leap_reading){ .mean_w = values.mean,
					    .peak_w = values.most },
		    values.least, assumed ? about->supply_v : 1);
	add_instruments_error(curves, rail, ends, span.end_s - span.begin_s,
			      &out);
	return out;
}

void leap_reading_of_rail(const struct leap_curves *curves, size_t rail,
			  const struct leap_place ends[2],
			  struct leap_timing *timing, struct leap_reading *out)
{
	read_samples(curves, rail, ends, timing, out);
	if (has_instruments_error(curves, rail) &&
	    !(isnan(out->energy_j) && isnan(out->charge_c)))
		add_instruments_error(curves, rail, ends,
				      timing->inside_s[1] - timing->inside_s[0],
				      out);
}

double leap_gain_err_j(const struct leap_board *board,
		       const struct leap_reading *readings, size_t rail)
{
	double sum_j = readings[rail].accuracy_err_j;

	if (rail < board->rail_count)
		return sum_j + fabs(readings[rail].energy_j) *
				       board->rails[rail].tolerance_pct / 100;
	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail))
			sum_j += fabs(readings[i].energy_j) *
				 board->rails[i].tolerance_pct / 100;
	return sum_j;
}

struct leap_reading leap_reading_total(const struct leap_board *board,
				       const struct leap_reading *rails)
{
	struct leap_reading total = leap_reading_unknown(0);

	total.energy_j = total.energy_err_j = total.mean_w = 0;
	for (size_t i = 0; i < board->rail_count; i++) {
		if (board->rails[i].part_of >= 0)
			continue;
		total.time_err_s = fmax(total.time_err_s, rails[i].time_err_s);
		total.energy_j += rails[i].energy_j;
		total.energy_err_j += rails[i].energy_err_j;
		total.scatter_err_j += rails[i].scatter_err_j;
		total.accuracy_err_j += rails[i].accuracy_err_j;
		total.mean_w += rails[i].mean_w;
		total.coverage = fmin(total.coverage, rails[i].coverage);
		total.flags |= rails[i].flags;
	}
	return total;
}

double leap_reading_peak_w(const struct leap_curve *curve,
			   const struct leap_place ends[2])
{
	double inside_s[2];

	if (curve->sensor.stepped || !overlap(curve, ends, inside_s))
		return NAN;
	return leap_curve_peak(curve, inside_s[0], inside_s[1]);
}
