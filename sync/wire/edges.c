/*
 * A sample's "progress" is how far it lies from the present level towards the
 * other level, from 0 to 1. Up to a progress of `onset` the wire is at rest,
 * and such samples are skipped in bulk. An edge is timed where the progress
 * passes one half, and is accepted once it reaches CONFIRM.
 */
#include "sync/wire/edges.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/minmax.h"
#include "capture/simd.h"

/*
 * A design choice. A higher value resists noise better, but misses levels that
 * a slow edge does not reach in time. At the least swing that levels.c accepts,
 * it is 5.25 sigmas from rest, which Gaussian noise reaches once in 13 million
 * samples.
 */
#define CONFIRM 0.75
/*
 * The onset lies this many sigmas of noise from the level, so that only one
 * resting sample in 300,000 passes it. The two limits are design choices. The
 * lower one ignores slight ripple on a quiet wire. The upper one keeps the
 * onset well below one half, since remove_lag() divides by their difference.
 */
#define ONSET_SIGMAS 4.5
#define LEAST_ONSET 0.1
#define MOST_ONSET 0.35

/* What the scan of one block works with. */
struct scanner {
	const struct leap_stream *stream;
	enum leap_code code;
	struct leap_levels levels;
	double onset;
	struct leap_scan *scan;
	struct leap_wire_state state;

	struct leap_block block;
	const void *codes;
	const int64_t *stamps_ns;
};

static double noise_share(const struct leap_levels *levels)
{
	return levels->noise / (levels->high - levels->low);
}

static double onset_of(const struct leap_levels *levels)
{
	return leap_min(
		leap_max(LEAST_ONSET, ONSET_SIGMAS * noise_share(levels)),
		MOST_ONSET);
}

/* Returns the first sample from `i` on that is not at rest. */
static size_t skip_rest(const struct scanner *s, size_t i)
{
	enum leap_code code = s->code;
	double margin = s->onset * (s->levels.high - s->levels.low);
	double least = s->state.high ? s->levels.high - margin : -INFINITY;
	double most = s->state.high ? INFINITY : s->levels.low + margin;
	size_t count = s->block.scan_count;

	i += LEAP_WIDE(leap_wide_within(
		code, (const char *)s->codes + i * leap_code_bytes(code),
		count - i, least, most));
	for (; i < count; i++) {
		double x = leap_code_at(code, s->codes, i);

		if (!(x >= least && x <= most))
			break;
	}
	return i;
}

/*
 * A mean is timed at the end of its interval, so that a step within the
 * interval looks like a slow edge.
 */
static double time_s(const struct scanner *s, size_t i)
{
	if (s->stamps_ns)
		return (double)s->stamps_ns[i] / 1e9;
	if (s->stream->kind == LEAP_MEAN)
		i++;
	return (double)(s->block.first_index + i) / s->stream->rate_hz;
}

static void rest_at(struct scanner *s, double now_s)
{
	s->state.rest_s = now_s;
	s->state.previous_s = now_s;
	s->state.crossed = false;
	s->state.beyond = false;
}

static int confirm_edge(struct scanner *s, double now_s)
{
	struct leap_crossing crossing = {
		s->state.edge, s->state.edge.early_s - s->state.rest_s
	};

	crossing.edge.high = s->state.high = !s->state.high;
	rest_at(s, now_s);
	return LEAP_PUSH(s->scan->crossings, crossing);
}

static int take_sample(struct scanner *s, double code, double now_s)
{
	double share =
		(code - s->levels.low) / (s->levels.high - s->levels.low);
	double progress = s->state.high ? 1 - share : share;

	if (isnan(code))
		return 0;
	if (!s->state.started) {
		s->state.started = true;
		s->state.high = share > 0.5;
		s->scan->opened_high = s->state.high;
		s->scan->opened_at_rest =
			leap_min(share, 1 - share) <= s->onset;
		progress = 0;
	}
	if (progress <= s->onset) {
		rest_at(s, now_s);
		return 0;
	}
	if (progress > 0.5 && !s->state.beyond) {
		if (!s->state.crossed)
			s->state.edge.early_s = s->state.previous_s;
		s->state.edge.late_s = now_s;
		s->state.crossed = true;
	}
	s->state.beyond = progress > 0.5;
	s->state.previous_s = now_s;
	return progress >= CONFIRM ? confirm_edge(s, now_s) : 0;
}

/* A block's first scan may repeat the one before, which does no harm here. */
static int scan_block(struct scanner *s)
{
	size_t count = s->block.scan_count;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		size_t next = s->state.started ? skip_rest(s, i) : i;

		if (next > i)
			rest_at(s, time_s(s, next - 1));
		i = next;
		if (i < count)
			err = take_sample(s, leap_code_at(s->code, s->codes, i),
					  time_s(s, i));
	}
	s->scan->state = s->state;
	return err;
}

int leap_scan_block(struct leap_scan *scan, const struct leap_wire *wire,
		    const struct leap_levels *levels)
{
	size_t b = scan->next_block++;
	struct scanner s = {
		.stream = wire->about,
		.code = leap_wire_code(wire),
		.levels = *levels,
		.onset = onset_of(levels),
		.scan = scan,
		.state = scan->state,
		.block = leap_capture_block(wire->capture, wire->stream, b),
		.codes = leap_wire_codes(wire, b),
	};

	if (s.stream->stamped)
		s.stamps_ns = leap_block_part(wire->reader, wire->stream, b,
					      LEAP_PART_STAMPS);
	if (s.codes && (s.stamps_ns || !s.stream->stamped))
		return scan_block(&s);
	scan->damaged_blocks++;
	return 0;
}

void leap_scan_drop(struct leap_scan *scan, size_t until)
{
	size_t count = until > scan->dropped ? until - scan->dropped : 0;

	if (!count)
		return;
	scan->dropped = until;
	scan->crossings.count -= count;
	memmove(scan->crossings.at, scan->crossings.at + count,
		scan->crossings.count * sizeof(*scan->crossings.at));
}

/*
 * Moves one direction's edges from the half-way crossing back to the write.
 * The samples fall at random on an edge, so the mean climb is the time from
 * the onset to one half, however far below one sample that is.
 */
static void remove_lag(const struct leap_crossing *crossings,
		       const struct leap_levels *levels, bool high,
		       struct leap_edges *edges)
{
	double *climbs_s = edges->scratch.at;
	double scale = 0.5 / (0.5 - onset_of(levels));
	double sum = 0, squares = 0, used = 0;
	double longest_s, lag_s, mean_err_s, blur_s;
	size_t count = 0;

	for (size_t i = 0; i < edges->list.count; i++)
		if (crossings[i].edge.high == high)
			climbs_s[count++] = crossings[i].climb_s;
	if (!count)
		return;
	/*
	 * A much longer climb is a disturbance, and is left out of the mean.
	 * The limit is a design choice. It allows for sampling, which makes
	 * like climbs differ by one sample.
	 */
	longest_s = 2 * gsl_stats_select(climbs_s, 1, count, (count - 1) / 2) +
		    1.5 * edges->width_s;
	for (size_t i = 0; i < count; i++) {
		if (climbs_s[i] > longest_s)
			continue;
		sum += climbs_s[i];
		squares += climbs_s[i] * climbs_s[i];
		used++;
	}
	lag_s = scale * sum / used;
	/* This is two standard errors of the mean. */
	mean_err_s = 2 * scale * sqrt(leap_max(squares - sum * sum / used, 0)) /
		     used;
	/*
	 * The lag is also uncertain by three sigmas of noise over the slope of
	 * an RC edge. Half-way, that slope is ln(2) / (2 * lag), which gives
	 * 8.7 * noise * lag. The further tenth, for the edge's unknown shape,
	 * is a design choice.
	 */
	blur_s = mean_err_s + lag_s * (9 * noise_share(levels) + 0.1);
	edges->lag_err_s = leap_max(edges->lag_err_s, lag_s + mean_err_s);

	for (size_t i = 0; i < edges->list.count; i++) {
		struct leap_event *edge = &edges->list.at[i];

		if (edge->high != high)
			continue;
		edge->early_s -= lag_s + blur_s;
		edge->late_s -= lag_s - blur_s;
		if (crossings[i].climb_s > longest_s)
			edge->early_s -= crossings[i].climb_s;
	}
}

int leap_edges_time(const struct leap_scan *scan, const struct leap_wire *wire,
		    const struct leap_levels *levels, struct leap_edges *edges)
{
	const struct leap_crossing *crossings = scan->crossings.at;
	size_t count = scan->crossings.count;
	double shift_s =
		wire->about->channels[wire->channel].skew_s - wire->delay_s;
	bool flipped = leap_wire_value(wire, levels->high) <
		       leap_wire_value(wire, levels->low);
	bool slow = false;

	if (LEAP_RESERVE(edges->list, count + 1) ||
	    LEAP_RESERVE(edges->scratch, count + 1))
		return -ENOMEM;
	edges->list.count = count;
	edges->width_s = edges->lag_err_s = 0;
	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++) {
		edges->list.at[i] = crossings[i].edge;
		edges->scratch.at[i] = leap_event_width_s(&crossings[i].edge);
		slow |= crossings[i].climb_s != 0;
	}
	edges->width_s =
		gsl_stats_select(edges->scratch.at, 1, count, count / 2);
	if (slow) {
		remove_lag(crossings, levels, false, edges);
		remove_lag(crossings, levels, true, edges);
	}
	for (size_t i = 0; i < count; i++) {
		edges->list.at[i].early_s += shift_s;
		edges->list.at[i].late_s += shift_s;
		edges->list.at[i].high ^= flipped;
	}
	return 0;
}
