#include "report/energy/ranges.h"

#include "base/minmax.h"
#include "base/search.h"
#include "report/energy/axis.h"
#include "report/energy/curve.h"

/* One rail's samples, and how to tell their ranges. */
struct splitter {
	const struct leap_curve *curve;
	const struct leap_tolerance *tolerance;
	enum leap_code code;
	size_t range_channel; /* 0 if only their values tell */
};

/* `codes` are those of the range channel, or NULL. */
static size_t range_at(const struct splitter *by, const void *codes,
		       const struct leap_trace *trace, size_t at)
{
	double range = codes ? leap_code_at(by->code, codes, at) /
				       (1U << LEAP_RANGE_BIT) :
			       NAN;

	return range >= 0 && range < (double)by->tolerance->count ?
		       (size_t)range :
		       leap_range_of(by->tolerance, trace->values[at]);
}

static void add_samples(struct leap_range_use *use, const struct splitter *by,
			const struct leap_piece *piece,
			struct leap_stretch part)
{
	const struct leap_curve *curve = by->curve;
	const struct leap_trace *trace = leap_curve_trace(curve, piece);
	const void *codes =
		by->range_channel ?
			leap_block_part(curve->reader, curve->stream,
					piece->block, by->range_channel) :
			NULL;
	size_t end;
	double scale;

	if (!trace)
		return;
	end = (piece->to ? piece->to : trace->count) - !trace->held;
	scale = (piece->end_s - piece->begin_s) /
		(trace->time_s[end] - trace->time_s[piece->from]);
	part.begin_s = trace->time_s[piece->from] +
		       (part.begin_s - piece->begin_s) / scale;
	part.end_s = trace->time_s[piece->from] +
		     (part.end_s - piece->begin_s) / scale;
	for (size_t i = piece->from +
			leap_count_below(
				(struct leap_column){
					trace->time_s + piece->from + 1,
					sizeof(double), end - piece->from },
				part.begin_s, true);
	     i < end && trace->time_s[i] < part.end_s; i++) {
		size_t range = range_at(by, codes, trace, i);
		double span_s =
			scale * (leap_min(trace->time_s[i + 1], part.end_s) -
				 leap_max(trace->time_s[i], part.begin_s));

		use->integral[range] += trace->values[i] * span_s;
		use->time_s[range] += span_s;
	}
}

/* A whole piece that stays within the lowest range need not be decoded. */
static void add_piece(struct leap_range_use *use, const struct splitter *by,
		      const struct leap_piece *piece, struct leap_stretch part)
{
	if (by->range_channel || part.begin_s > piece->begin_s ||
	    part.end_s < piece->end_s ||
	    leap_range_of(by->tolerance, piece->whole.min) ||
	    leap_range_of(by->tolerance, piece->whole.max)) {
		add_samples(use, by, piece, part);
		return;
	}
	use->integral[0] += piece->whole.integral;
	use->time_s[0] += piece->end_s - piece->begin_s;
}

int leap_range_use_add(struct leap_range_use *use,
		       const struct leap_report *report, size_t rail,
		       const struct leap_region *region)
{
	const struct leap_stretch part = { region->begin_axis_s,
					   region->end_axis_s };
	const struct leap_series series = { rail, leap_report_has_current(
							  report, rail) ?
							  LEAP_RAIL_CURRENT :
							  LEAP_RAIL_POWER };
	const struct leap_rail *about = &report->board->rails[rail];
	const struct leap_stream *stream =
		&report->axis->header->streams[about->stream];
	struct splitter by = { .tolerance = &about->accuracy,
			       .code = stream->code };
	const struct leap_curve *curve;

	if (about->accuracy.count > 1 && report->axis->header->trim.rate_hz > 0)
		return -ENODATA;
	if (leap_report_series(report, series, &curve,
			       &(struct leap_diag){ 0 }))
		return -ENOMEM;
	if (!curve->piece_count || !(part.end_s > part.begin_s))
		return 0;
	by.curve = curve;
	/* A rebuilt curve no longer has a value for each scan. */
	if (!curve->rebuilt.count)
		by.range_channel = stream->channels[about->input.channel].range;
	for (size_t at = leap_curve_piece_at(curve, part.begin_s);
	     at < curve->piece_count; at++) {
		const struct leap_piece piece = leap_curve_piece(curve, at);

		if (!(piece.begin_s < part.end_s))
			break;
		if (!piece.bridge && piece.end_s > piece.begin_s)
			add_piece(use, &by, &piece, part);
	}
	return 0;
}
