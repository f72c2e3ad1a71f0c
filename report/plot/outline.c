#include "report/plot/outline.h"

#include <math.h>

/*
 * If a window has more samples and more blocks than this, its bins end where
 * blocks do, so that the digests serve and nothing is decoded.
 */
#define MOST_DECODED_SAMPLES 4e6
#define FEWEST_SNAPPED_BINS 1500

struct pen {
	const struct leap_curve *curve;
	struct leap_outline *outline;
	double bin_s;
	bool snaps;
	double least_gap_s; /* shorter gaps become part of a bin */
};

static bool clip(const struct leap_curve *curve, struct leap_stretch *stretch)
{
	stretch->begin_s = fmax(stretch->begin_s, curve->span.begin_s);
	stretch->end_s = fmin(stretch->end_s, curve->span.end_s);
	return stretch->begin_s < stretch->end_s;
}

/* Indexes of a curve's pieces, from `from` up to but not including `to`. */
struct range {
	size_t from;
	size_t to;
};

/*
 * Clips the stretch to the curve, and returns its pieces. They include a lone
 * sample that lies exactly at its start.
 */
static struct range find_pieces(const struct leap_curve *curve,
				struct leap_stretch *stretch)
{
	struct range found = { 0 };
	size_t at;

	if (!clip(curve, stretch))
		return found;
	at = leap_curve_piece_at(curve, stretch->begin_s);
	found.from = at - (at && leap_curve_piece(curve, at - 1).begin_s ==
					 stretch->begin_s);
	found.to = leap_curve_piece_at(curve, stretch->end_s) + 1;
	while (found.to > found.from &&
	       leap_curve_piece(curve, found.to - 1).begin_s >= stretch->end_s)
		found.to--;
	return found;
}

static struct leap_stretch part_of(const struct leap_piece *piece,
				   struct leap_stretch stretch)
{
	return (struct leap_stretch){ fmax(piece->begin_s, stretch.begin_s),
				      fmin(piece->end_s, stretch.end_s) };
}

double leap_outline_count(const struct leap_curve *curve,
			  struct leap_stretch stretch, double most)
{
	double count = 0;
	struct range range = find_pieces(curve, &stretch);

	for (size_t i = range.from; i < range.to && count <= most; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);
		struct leap_stretch part = part_of(&piece, stretch);
		double span_s = piece.end_s - piece.begin_s;
		uint32_t samples = piece.to - piece.from;

		count += 1;
		if (piece.bridge || !(span_s > 0))
			continue;
		if (!piece.to)
			samples = leap_capture_block(curve->axis->capture,
						     curve->stream, piece.block)
					  .scan_count;
		count += samples * (part.end_s - part.begin_s) / span_s;
	}
	return count;
}

static int put_extent(const struct pen *pen, enum leap_cell_kind kind,
		      double begin_s, double end_s)
{
	struct leap_extent extent =
		leap_curve_extent(pen->curve, begin_s, end_s);
	double span_s = end_s - begin_s;
	const struct leap_cell cell = {
		.time_s = leap_axis_to_capture(pen->curve->axis, begin_s),
		.value = (float)(span_s > 0 ? extent.integral / span_s :
					      extent.max),
		.min = (float)extent.min,
		.max = (float)extent.max,
		.kind = (uint8_t)kind,
		.clipped = extent.flags & LEAP_FLAG_CLIPPED,
		.holed = span_s > 0 && (extent.flags & LEAP_FLAG_GAP),
	};

	if (kind == LEAP_CELL_BIN)
		pen->outline->bin_s = fmax(pen->outline->bin_s, span_s);
	return LEAP_PUSH(pen->outline->cells, cell);
}

/* Ends the bin that is open since `*open_s`, if one is. */
static int close_bin(const struct pen *pen, double *open_s, double end_s)
{
	double begin_s = *open_s;

	*open_s = NAN;
	return isnan(begin_s) ? 0 :
				put_extent(pen, LEAP_CELL_BIN, begin_s, end_s);
}

static int bin_piece(const struct pen *pen, double *open_s,
		     struct leap_stretch part)
{
	if (isnan(*open_s))
		*open_s = part.begin_s;
	while (!pen->snaps) {
		double end_s = *open_s + pen->bin_s;

		/* Far along the axis, a very short bin may not move at all. */
		if (!(end_s < part.end_s && end_s > *open_s))
			break;
		if (put_extent(pen, LEAP_CELL_BIN, *open_s, end_s))
			return -ENOMEM;
		*open_s = end_s;
	}
	return part.end_s - *open_s >= pen->bin_s ?
		       close_bin(pen, open_s, part.end_s) :
		       0;
}

static int put_bins(const struct pen *pen, struct leap_stretch stretch)
{
	const struct leap_curve *curve = pen->curve;
	double open_s = NAN;
	struct range range = find_pieces(curve, &stretch);

	for (size_t i = range.from; i < range.to; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);
		struct leap_stretch part = part_of(&piece, stretch);
		bool is_gap = piece.bridge &&
			      piece.end_s - piece.begin_s >= pen->least_gap_s;

		if (is_gap ? close_bin(pen, &open_s, part.begin_s) ||
				     put_extent(pen, LEAP_CELL_GAP,
						part.begin_s, part.end_s) :
			     bin_piece(pen, &open_s, part))
			return -ENOMEM;
	}
	return close_bin(pen, &open_s, stretch.end_s);
}

static int put_sample(const struct pen *pen, const struct leap_trace *trace,
		      size_t at, double time_s, double value)
{
	struct leap_outline *outline = pen->outline;
	const struct leap_cell cell = {
		.time_s = time_s,
		.value = (float)value,
		.min = (float)value,
		.max = (float)value,
		.kind = trace->held ? LEAP_CELL_HELD : LEAP_CELL_POINT,
		.clipped = trace->clipped[at],
	};
	const struct leap_cell *last =
		outline->cells.count ?
			&outline->cells.at[outline->cells.count - 1] :
			NULL;

	/* A block's first point repeats the last of the block before. */
	if (last && last->kind == LEAP_CELL_POINT && last->time_s >= time_s)
		return 0;
	outline->samples++;
	return LEAP_PUSH(outline->cells, cell);
}

/* `part` is on the capture's clock. */
static int put_trace(const struct pen *pen, const struct leap_trace *trace,
		     const struct leap_piece *piece, struct leap_stretch part)
{
	double begin_s = leap_axis_to_capture(pen->curve->axis, piece->begin_s);
	double end_s = leap_axis_to_capture(pen->curve->axis, piece->end_s);
	size_t last = (piece->to ? piece->to : trace->count) - !trace->held;
	double first_s = trace->time_s[piece->from];
	double scale = (end_s - begin_s) / (trace->time_s[last] - first_s);
	double next_s = begin_s;

	for (size_t i = piece->from; i < last; i++) {
		const double *values = trace->values + i;
		double now_s = next_s;
		double from_s = fmax(now_s, part.begin_s);
		double to_s;
		double slope;

		next_s = i + 1 == last ?
				 end_s :
				 begin_s + (trace->time_s[i + 1] - first_s) *
						   scale;
		to_s = fmin(next_s, part.end_s);
		if (to_s <= from_s)
			continue;
		slope = trace->held ?
				0 :
				(values[1] - values[0]) / (next_s - now_s);
		if (put_sample(pen, trace, i, from_s,
			       *values + slope * (from_s - now_s)) ||
		    (!trace->held &&
		     put_sample(pen, trace, i + 1, to_s,
				*values + slope * (to_s - now_s))))
			return -ENOMEM;
	}
	return 0;
}

static int put_piece(const struct pen *pen, const struct leap_piece *piece,
		     struct leap_stretch part)
{
	const struct leap_trace *trace;

	if (piece->bridge)
		return put_extent(pen, LEAP_CELL_GAP, part.begin_s, part.end_s);
	trace = leap_curve_trace(pen->curve, piece);
	/* The digest of a damaged block still gives its mean and extremes. */
	if (!trace || !trace->count)
		return put_extent(pen, LEAP_CELL_BIN, part.begin_s, part.end_s);
	part.begin_s = leap_axis_to_capture(pen->curve->axis, part.begin_s);
	part.end_s = leap_axis_to_capture(pen->curve->axis, part.end_s);
	if (piece->end_s <= piece->begin_s)
		return put_sample(pen, trace, piece->from, part.begin_s,
				  piece->first);
	return put_trace(pen, trace, piece, part);
}

static int put_samples(const struct pen *pen, struct leap_stretch stretch)
{
	const struct leap_curve *curve = pen->curve;
	struct range range = find_pieces(curve, &stretch);

	for (size_t i = range.from; i < range.to; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);

		if (put_piece(pen, &piece, part_of(&piece, stretch)))
			return -ENOMEM;
	}
	return 0;
}

static void choose_bins(struct pen *pen, struct leap_stretch window,
			size_t bins)
{
	const struct leap_curve *curve = pen->curve;
	size_t first = leap_curve_piece_at(curve, window.begin_s);
	size_t last = leap_curve_piece_at(curve, window.end_s);
	size_t gaps = 0;

	for (size_t i = leap_curve_next_bridge(curve, first); i <= last;
	     i = leap_curve_next_bridge(curve, i + 1))
		gaps++;
	pen->bin_s = (window.end_s - window.begin_s) / (double)bins;
	pen->least_gap_s = gaps > bins / 8 ? pen->bin_s : 0;
	pen->snaps = last - first >= FEWEST_SNAPPED_BINS &&
		     leap_outline_count(curve, window, MOST_DECODED_SAMPLES) >
			     MOST_DECODED_SAMPLES;
}

int leap_outline_make(const struct leap_curve *curve,
		      const struct leap_outline_request *request,
		      struct leap_outline *outline)
{
	struct pen pen = { .curve = curve, .outline = outline };
	struct leap_stretch rest = request->window;
	struct leap_cell end = { .kind = LEAP_CELL_END };

	*outline = (struct leap_outline){ 0 };
	if (!clip(curve, &rest))
		return 0;
	end.time_s = leap_axis_to_capture(curve->axis, rest.end_s);
	choose_bins(&pen, rest, request->bins);
	for (size_t i = 0; i < request->whole_count; i++) {
		const struct leap_stretch before = {
			rest.begin_s, request->whole[i].begin_s
		};

		if (put_bins(&pen, before) ||
		    put_samples(&pen, request->whole[i]))
			return -ENOMEM;
		rest.begin_s = request->whole[i].end_s;
	}
	return put_bins(&pen, rest) ? -ENOMEM : LEAP_PUSH(outline->cells, end);
}
