/* Makes the curves of a capture, from its blocks' digests or their samples. */
#include "report/energy/curve_build.h"

#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "base/search.h"
#include "report/energy/curve_pieces.h"
#include "report/energy/trimmed.h"

/* A stream of so few groups is quick to sum up exactly, block by block. */
#define FEW_GROUPS 4
/* The most error, as a share, that a group's sum may have from the index. */
#define MOST_RATE_SHARE 1e-6

int leap_curve_bridge(struct leap_curve *curve, double begin_s, double first,
		      double end_s, double last)
{
	const struct leap_piece bridge = { .begin_s = begin_s,
					   .end_s = end_s,
					   .first = first,
					   .last = last,
					   .bridge = true };

	return end_s > begin_s ? leap_curve_keep(curve, &bridge) : 0;
}

/* Notes the extremes of what comes next, and bridges any gap before it. */
static int approach(struct leap_curve *curve, const struct leap_piece *next)
{
	curve->least = leap_min(curve->least, next->whole.min);
	curve->most = leap_max(curve->most, next->whole.max);
	return curve->piece_count ?
		       leap_curve_bridge(curve, curve->span.end_s, curve->last,
					 next->begin_s, next->first) :
		       0;
}

static int append(struct leap_curve *curve, struct leap_piece piece,
		  const struct leap_digest *digest, double stream_span_s)
{
	leap_piece_fill(&piece, digest, stream_span_s);
	return approach(curve, &piece) ? -ENOMEM :
					 leap_curve_keep(curve, &piece);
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
	piece.whole.steps = leap_digest_steps(digest);
	return append(curve, piece, digest, block.end_s - block.begin_s);
}

/*
 * Appends each block of a group to all the curves, so it is read only once.
 */
static int append_blocks(struct leap_curve *const *curves, size_t count,
			 const struct leap_block_group *group)
{
	size_t end = group->first_block + group->block_count;
	int ret = 0;

	for (size_t at = group->first_block; count && at < end && !ret; at++) {
		const struct leap_piece piece = leap_curve_block(*curves, at);

		for (size_t i = 0; i < count && !ret; i++) {
			struct leap_digest digest;
			bool stored =
				curves[0]->has_digests &&
				leap_capture_digest(curves[i]->axis->capture,
						    curves[i]->stream, at,
						    curves[i]->series, &digest);

			ret = append_block(curves[i], piece,
					   stored ? &digest : NULL);
		}
	}
	return ret;
}

/* A seamless group of blocks, along the axis. */
struct placed_group {
	size_t index;
	struct leap_block_group of;
	struct leap_stretch span;
	double rate_spread; /* how far the map's rate strays from its mean */
};

/*
 * The index has summed the group's blocks on the stream's clock, so all get the
 * map's mean rate. The departures from that rate integrate to zero, and so act
 * only on how far the values lie from either extreme. If even that may matter,
 * the sum is left for leap_curve_close() to take from the blocks.
 */
static void bound_rate(struct leap_extent *sum,
		       const struct placed_group *group)
{
	double span_s = group->span.end_s - group->span.begin_s;
	double varying = fabs(leap_min(sum->integral - sum->min * span_s,
				       sum->max * span_s - sum->integral));

	sum->gap_err = group->rate_spread * varying;
	if (!(sum->gap_err <=
	      MOST_RATE_SHARE * leap_max(fabs(sum->integral), varying)))
		sum->integral = NAN;
}

/* Returns 1, and appends nothing, if the group's digests do not serve. */
static int append_digested(struct leap_curve *curve,
			   const struct placed_group *group)
{
	struct leap_piece all = { .begin_s = group->span.begin_s,
				  .end_s = group->span.end_s };
	struct leap_group_digest digest;

	if (!leap_capture_group_digest(curve->axis->capture, curve->stream,
				       group->index, curve->series, &digest) ||
	    (digest.flags & LEAP_DIGEST_INCOMPLETE) ||
	    (!(digest.flags & LEAP_DIGEST_STEPS) &&
	     leap_curve_has_inside(curve)))
		return 1;
	leap_piece_fill(&all,
			&(struct leap_digest){ digest.integral, digest.min,
					       digest.max, digest.first,
					       digest.last,
					       .flags = digest.flags },
			group->of.end_s - group->of.begin_s);
	all.whole.steps = digest.steps;
	bound_rate(&all.whole, group);
	if (approach(curve, &all))
		return -ENOMEM;
	return leap_curve_add_group(
		curve,
		(struct leap_piece_group){ .begin_s = all.begin_s,
					   .end_s = all.end_s,
					   .whole = all.whole,
					   .source = group->of.first_block,
					   .count = group->of.block_count,
					   .digested = true },
		all.last);
}

/* Returns how far the map's rate over the group strays from its mean there. */
static double rate_spread(const struct leap_axis *axis, size_t stream,
			  const struct placed_group *group)
{
	const struct leap_segment_map *map;
	struct leap_knot from = { group->of.begin_s, group->span.begin_s, 0 };
	const struct leap_knot end = { group->of.end_s, group->span.end_s, 0 };
	double mean =
		(end.host_s - from.host_s) / (end.stream_s - from.stream_s);
	double spread = 0;

	if (!axis->mapped)
		return 0;
	map = leap_map_find(axis->map, stream, group->of.segment);
	for (size_t at = leap_count_below(
		     (struct leap_column){ &map->knots.at->stream_s,
					   sizeof(from), map->knots.count },
		     from.stream_s, true);
	     from.stream_s < end.stream_s; at++) {
		struct leap_knot to =
			at < map->knots.count ? map->knots.at[at] : end;

		if (to.stream_s > end.stream_s)
			to = end;
		/* The rate over a sliver is mostly rounding. */
		if (to.stream_s - from.stream_s >= LEAP_CLOSEST_KNOTS_S / 2)
			spread = leap_max(
				spread,
				fabs((to.host_s - from.host_s) /
					     (to.stream_s - from.stream_s) -
				     mean));
		from = to;
	}
	return spread / mean;
}

/* Appends a group of the stream's blocks to the curves that are as read. */
static int append_group(struct leap_curve *const *curves, size_t count,
			size_t index)
{
	const struct leap_axis *axis = curves[0]->axis;
	size_t stream = curves[0]->stream;
	struct placed_group group = {
		.index = index, .of = axis->tracks[stream]->groups.at[index]
	};
	bool at_once = curves[0]->has_digests && group.of.seamless &&
		       group.of.end_s > group.of.begin_s &&
		       axis->tracks[stream]->groups.count > FEW_GROUPS;
	struct leap_curve *rest[LEAP_MAX_SERIES];
	size_t rest_count = 0;

	if (at_once) {
		group.span.begin_s = leap_axis_from_stream(
			axis, stream, group.of.segment, group.of.begin_s);
		group.span.end_s = leap_axis_from_stream(
			axis, stream, group.of.segment, group.of.end_s);
		group.rate_spread = rate_spread(axis, stream, &group);
	}
	for (size_t i = 0; i < count; i++) {
		int ret;

		if (curves[i]->sensor.method != LEAP_AS_READ)
			continue;
		ret = at_once ? append_digested(curves[i], &group) : 1;
		if (ret < 0)
			return ret;
		if (ret)
			rest[rest_count++] = curves[i];
	}
	return append_blocks(rest, rest_count, &group.of);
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
	for (size_t i = 0; i < in->axis->tracks[stream]->groups.count && !ret;
	     i++)
		ret = append_group(curves, count, i);
	for (size_t i = 0; i < count && !ret; i++)
		ret = finish(all, curves[i]);
	return ret;
}

int leap_curves_build(struct leap_curves *curves,
		      const struct leap_curve_inputs *inputs)
{
	const struct leap_axis *axis = inputs->axis;
	int ret;

	curves->source = (struct leap_block_source){
		.capture = axis->capture,
		.board = inputs->board,
		.quantity = inputs->quantity,
		.revisits = true,
		.beside = inputs->power ? inputs->power->reader : NULL,
		.diag = inputs->diag
	};
	curves->reader = leap_block_reader_new(curves->source);
	ret = curves->reader ? 0 : -ENOMEM;
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++)
		curves->of[i] = (struct leap_curve){
			.series = { i, inputs->quantity },
			.axis = axis,
			.reader = curves->reader,
			.span = { INFINITY, -INFINITY },
			.has_digests = inputs->board == &axis->header->board,
			.longest_wait_s = INFINITY,
			.gap_wait_s = INFINITY,
			.least = INFINITY,
			.most = -INFINITY
		};
	leap_trimmed_prepare(curves, inputs->kept);
	for (size_t i = 0; i < axis->header->stream_count && !ret; i++)
		ret = build_stream(curves, inputs, i);
	leap_trimmed_adjust(curves);
	if (ret)
		leap_curves_free(curves);
	return ret;
}

int leap_curves_borrow(struct leap_curves *copy,
		       const struct leap_curves *curves,
		       const struct leap_curves *power)
{
	int ret = 0;

	*copy = *curves;
	copy->source.diag = NULL;
	copy->source.beside = power ? power->reader : NULL;
	copy->reader = leap_block_reader_new(copy->source);
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++) {
		copy->of[i].reader = copy->reader;
		copy->of[i].cuts = &copy->cuts[copy->of[i].stream];
		if (copy->of[i].cache && leap_curve_add_cache(&copy->of[i]))
			ret = -ENOMEM;
	}
	return copy->reader ? ret : -ENOMEM;
}

void leap_curves_take_back(struct leap_curves *curves, struct leap_curves *copy)
{
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++)
		free(copy->of[i].cache);
	leap_block_reader_merge(curves->reader, copy->reader);
}

void leap_curves_free(struct leap_curves *curves)
{
	for (size_t i = 0; i < LEAP_MAX_SERIES; i++) {
		leap_big_free(curves->of[i].kept.at);
		free(curves->of[i].cache);
		free(curves->of[i].groups.at);
		free(curves->of[i].stills.at);
		leap_big_free(curves->of[i].rebuilt.time_s);
		leap_big_free(curves->of[i].rebuilt.values);
		leap_big_free(curves->of[i].rebuilt.clipped);
		leap_big_free(curves->of[i].doubts);
	}
	leap_block_reader_free(curves->reader);
	*curves = (struct leap_curves){ 0 };
}
