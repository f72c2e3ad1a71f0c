/* Makes the curves of a capture, from its blocks' digests or their samples. */
#include "report/energy/curve_build.h"

#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"

int leap_curve_bridge(struct leap_curve *curve, double begin_s, double first,
		      double end_s, double last)
{
	const struct leap_piece bridge = { .begin_s = begin_s,
					   .end_s = end_s,
					   .first = first,
					   .last = last,
					   .bridge = true };

	return end_s > begin_s ? LEAP_PUSH(curve->pieces, bridge) : 0;
}

/* Appends a piece, preceded by a bridge if it does not join the last piece. */
static int append(struct leap_curve *curve, struct leap_piece piece,
		  const struct leap_digest *digest, double stream_span_s)
{
	double span_s = piece.end_s - piece.begin_s;

	piece.whole.integral = digest->integral *
			       (stream_span_s > 0 ? span_s / stream_span_s : 0);
	piece.whole.min = digest->min;
	piece.whole.max = digest->max;
	if (digest->flags & LEAP_DIGEST_CLIPPED)
		piece.whole.flags |= LEAP_FLAG_CLIPPED;
	piece.first = digest->first;
	piece.last = digest->last;
	curve->least = leap_min(curve->least, digest->min);
	curve->most = leap_max(curve->most, digest->max);
	if (curve->pieces.count) {
		const struct leap_piece *last =
			&curve->pieces.at[curve->pieces.count - 1];

		if (leap_curve_bridge(curve, last->end_s, last->last,
				      piece.begin_s, piece.first))
			return -ENOMEM;
	}
	return LEAP_PUSH(curve->pieces, piece);
}

int leap_curve_append(struct leap_curve *curve, const struct leap_trace *trace,
		      struct leap_piece piece)
{
	struct leap_digest digest =
		leap_trace_digest(trace, piece.from, piece.to);
	double span_s = trace->time_s[piece.to - !trace->held] -
			trace->time_s[piece.from];

	if (digest.flags & LEAP_DIGEST_INCOMPLETE)
		return 0;
	if (leap_curve_has_inside(curve))
		leap_cut_add_steps(&piece.whole, curve, trace, &piece);
	return append(curve, piece, &digest, span_s);
}

struct leap_piece leap_curve_block(const struct leap_curve *curve, size_t at)
{
	const struct leap_axis *axis = curve->axis;
	const struct leap_block block =
		leap_capture_block(axis->capture, curve->stream, at);

	return (struct leap_piece){
		.begin_s = leap_axis_from_stream(axis, curve->stream,
						 block.segment, block.begin_s),
		.end_s = leap_axis_from_stream(axis, curve->stream,
					       block.segment, block.end_s),
		.block = (uint32_t)at,
	};
}

/* Appends a piece for each stretch of known values in the block `span`. */
static int append_decoded(struct leap_curve *curve,
			  const struct leap_trace *trace,
			  struct leap_piece span)
{
	const struct leap_stretch block = { span.begin_s, span.end_s };
	const double *time_s = trace->time_s;
	int ret = 0;

	for (uint32_t from = 0, to; from < trace->count && !ret; from = to) {
		struct leap_piece piece = span;

		to = from + 1;
		if (!isfinite(trace->values[from]))
			continue;
		while (to < trace->count && isfinite(trace->values[to]) &&
		       (trace->held ||
			time_s[to] - time_s[to - 1] <= curve->gap_wait_s))
			to++;
		piece.from = from;
		piece.to = to;
		piece.begin_s = leap_walk_time_s(trace, block, from);
		piece.end_s = leap_walk_time_s(trace, block, to - !trace->held);
		ret = leap_curve_append(curve, trace, piece);
	}
	return ret;
}

/* `digest` is the block's stored one, or NULL. */
static int append_block(struct leap_curve *curve, struct leap_piece piece,
			const struct leap_digest *digest)
{
	const struct leap_block block = leap_capture_block(
		curve->axis->capture, curve->stream, piece.block);
	bool has_steps = digest && (digest->flags & LEAP_DIGEST_STEPS);
	const struct leap_trace *trace = NULL;

	if (digest && (digest->flags & LEAP_DIGEST_INCOMPLETE))
		digest = NULL;
	if (!digest || (!has_steps && leap_curve_has_inside(curve)))
		trace = leap_curve_trace(curve, &piece);
	if (trace)
		return append_decoded(curve, trace, piece);
	if (!digest)
		return 0;
	/* A damaged block that stores no steps has had at least one. */
	piece.whole.steps.sharp = (float)fmin(digest->max - digest->min, 1e38);
	if (has_steps)
		piece.whole.steps = leap_steps_stored(digest);
	return append(curve, piece, digest, block.end_s - block.begin_s);
}

/*
 * Appends each block to the curves of all its rails, so it is read only once.
 */
static int append_blocks(struct leap_curve *const *curves, size_t count,
			 bool use_digests)
{
	const struct leap_capture *capture = curves[0]->axis->capture;
	size_t stream = curves[0]->stream;
	size_t blocks = leap_capture_track(capture, stream)->block_count;
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++)
		if (curves[i]->sensor.method == LEAP_AS_READ)
			ret = LEAP_RESERVE(curves[i]->pieces, blocks);
	for (size_t at = 0; at < blocks && !ret; at++) {
		const struct leap_piece piece = leap_curve_block(*curves, at);

		for (size_t i = 0; i < count && !ret; i++) {
			struct leap_digest digest;
			bool stored =
				use_digests &&
				leap_capture_digest(capture, stream, at,
						    curves[i]->series, &digest);

			if (curves[i]->sensor.method == LEAP_AS_READ)
				ret = append_block(curves[i], piece,
						   stored ? &digest : NULL);
		}
	}
	return ret;
}

static void judge(struct leap_curve *curve, const struct leap_header *header)
{
	/* Only a capture that was not imported names a counter. */
	curve->stuck = curve->least == curve->most &&
		       curve->span.end_s - curve->span.begin_s >=
			       LEAP_SHORT_PERIODS * curve->period_s &&
		       header->counter[0] && !leap_header_is_simulated(header);
	curve->suspect = header->streams[curve->stream].caveat[0] ||
			 curve->misfit || (curve->stuck && curve->ceiling == 0);
}

/* The total comes after its rails, and is rebuilt if any of them is. */
static int finish(struct leap_curves *all, struct leap_curve *curve)
{
	const struct leap_board *board = all->source.board;
	size_t rail = curve->series.rail;
	int ret = 0;

	if (curve->sensor.method != LEAP_AS_READ)
		ret = rail == LEAP_SERIES_TOTAL ? leap_curve_add_up(all) :
						  leap_curve_rebuild(curve);
	if (!ret && curve->sensor.counts && rail != LEAP_SERIES_TOTAL &&
	    board->rails[rail].part_of < 0 &&
	    !leap_sensor_is_prompt(&curve->sensor) &&
	    (curve->least <= 0 || curve->rebuilt.count))
		ret = leap_curve_find_stills(curve);
	if (!ret)
		ret = leap_curve_close(curve);
	judge(curve, curve->axis->header);
	return ret;
}

static void discount_load_sync(const struct leap_curves *power,
			       struct leap_curve *const *curves, size_t count)
{
	const struct leap_clock_map *map = curves[0]->axis->map;

	for (size_t i = 0; i < map->segments.count; i++) {
		const struct leap_segment_map *segment = &map->segments.at[i];

		if (segment->method != LEAP_SYNC_LOAD ||
		    segment->stream != curves[0]->stream ||
		    segment->rail >= LEAP_MAX_RAILS)
			continue;
		while (count--)
			leap_sensor_discount(&curves[count]->sensor,
					     &power->of[segment->rail].sensor);
		return;
	}
}

static int build_stream(struct leap_curves *all,
			const struct leap_curve_inputs *in, size_t stream)
{
	size_t rails[LEAP_MAX_SERIES];
	size_t listed =
		leap_series_list(in->board, stream, in->quantity, rails);
	struct leap_curve *curves[LEAP_MAX_SERIES];
	size_t count = 0;
	int ret = 0;

	for (size_t i = 0; i < listed && !ret; i++) {
		struct leap_curve *curve = &all->of[rails[i]];

		curve->stream = stream;
		curve->cuts = &all->cuts[stream];
		if (in->quantity == LEAP_RAIL_POWER &&
		    leap_rail_lacks_power(in->board, rails[i]))
			continue;
		curves[count++] = curve;
		ret = leap_curve_examine(all, curve, in);
	}
	if (!count || ret)
		return ret;
	discount_load_sync(in->power ? in->power : all, curves, count);
	ret = append_blocks(curves, count,
			    in->board == &in->axis->header->board);
	for (size_t i = 0; i < count && !ret; i++)
		ret = finish(all, curves[i]);
	return ret;
}

int leap_curves_build(struct leap_curves *curves,
		      const struct leap_curve_inputs *inputs)
{
	const struct leap_axis *axis = inputs->axis;
	int ret;

	curves->source =
		(struct leap_block_source){ .capture = axis->capture,
					    .board = inputs->board,
					    .quantity = inputs->quantity,
					    .revisits = true,
					    .diag = inputs->diag };
	curves->reader = leap_block_reader_new(curves->source);
	ret = curves->reader ? 0 : -ENOMEM;
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++)
		curves->of[i] =
			(struct leap_curve){ .series = { i, inputs->quantity },
					     .axis = axis,
					     .reader = curves->reader,
					     .span = { INFINITY, -INFINITY },
					     .longest_wait_s = INFINITY,
					     .gap_wait_s = INFINITY,
					     .least = INFINITY,
					     .most = -INFINITY };
	for (size_t i = 0; i < axis->header->stream_count && !ret; i++)
		ret = build_stream(curves, inputs, i);
	if (ret)
		leap_curves_free(curves);
	return ret;
}

int leap_curves_borrow(struct leap_curves *copy,
		       const struct leap_curves *curves)
{
	*copy = *curves;
	copy->source.diag = NULL;
	copy->reader = leap_block_reader_new(copy->source);
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++) {
		copy->of[i].reader = copy->reader;
		copy->of[i].cuts = &copy->cuts[copy->of[i].stream];
	}
	return copy->reader ? 0 : -ENOMEM;
}

void leap_curves_free(struct leap_curves *curves)
{
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++) {
		free(curves->of[i].pieces.at);
		free(curves->of[i].groups.at);
		free(curves->of[i].stills.at);
		free(curves->of[i].rebuilt.time_s);
		free(curves->of[i].rebuilt.values);
		free(curves->of[i].rebuilt.clipped);
		free(curves->of[i].doubts);
	}
	leap_block_reader_free(curves->reader);
	*curves = (struct leap_curves){ 0 };
}
