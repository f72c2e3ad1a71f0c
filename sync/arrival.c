/*
 * A block can arrive late but never early, so the map is the line that touches
 * the arrivals from below. That line is still late by the quickest delivery.
 * The segment's not_before_ticks bounds how much.
 */
#include "sync/arrival.h"

#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"

/*
 * How far the clocks' relative rate may stray from a given drift, when a match
 * is tested against the arrivals. It is a design choice, and allows 18 ms an
 * hour. A larger value would rule out fewer wrong matches of a signal that
 * repeats, and a smaller one might rule out the right match.
 */
#define WANDER 5e-6
/*
 * A shorter segment is mapped at the nominal rate. It is a design choice: over
 * this span, 1 ms of variation in the latency looks like a drift of 200 ppm,
 * which is already as much as crystals differ.
 */
#define SLOPE_SPAN_S 5.0
/*
 * A larger drift is refused, unless the stream's pace explains it. It is a
 * design choice, 100 times LEAP_CRYSTAL_SPREAD, which leaves room for a clock
 * without a crystal. The message in wireless.c quotes it.
 */
#define MAX_SLOPE 0.02
/* The search for a slope ends within 2^-32 of the range that it is given. */
#define HALVINGS 32
/*
 * The line is checked against the least delayed arrival of each window, and a
 * window is at most about this long. It is a design choice. A longer window is
 * more likely to hold a prompt arrival, but the drift within it goes unseen,
 * which adds LEAP_CRYSTAL_SPREAD * WINDOW_S, or 2 ms, to the bound.
 */
#define WINDOW_S 10.0
/*
 * The line touches two arrivals, so two windows could show no unevenness at
 * all. Twice that number is a design choice: with more, each window of a short
 * segment would have fewer arrivals, and the bound would be wider.
 */
#define MIN_WINDOWS 4
/*
 * The latency that is assumed if the segment's start was not recorded. It is a
 * design choice, the usual length of a block, and no measurement supports it. A
 * device that always holds its samples for longer would exceed the bound.
 */
#define UNSTATED_LATENCY_S 0.25
/*
 * How far the least latency of a sound stream can wander. The sampler reads
 * every 137 ms, so if a device's packets come at nearly that interval, the wait
 * for the next read creeps from nothing to all of it, like a slow clock.
 */
#define SWING_S 0.15
/* A margin for comparing readings of the counter that different CPUs made. */
#define COUNTER_SLACK_S 5e-3
/* Where the search for a wrong rate's slope ends. */
#define SLOWEST_PACE 100.0
/*
 * A longer segment uses only the least delayed arrivals, which the index keeps.
 * They are the ones that decide the line, and it then has over 30 of them.
 */
#define MOST_GATHERED_BLOCKS 1024

static double lag_s(const struct leap_arrival *arrival)
{
	return arrival->host_s - arrival->stream_s;
}

static int add(struct leap_arrivals *arrivals,
	       const struct leap_clock_map *clock, double stream_s,
	       uint64_t ticks)
{
	const struct leap_arrival arrival = { stream_s,
					      leap_map_host_s(clock, ticks) };

	return isnan(stream_s) ? 0 : LEAP_PUSH(arrivals->list, arrival);
}

int leap_arrivals_add_block(struct leap_arrivals *arrivals,
			    const struct leap_capture *capture,
			    struct leap_block_reader *reader, size_t stream,
			    size_t block, const struct leap_clock_map *clock)
{
	const struct leap_stream *about =
		&leap_capture_header(capture)->streams[stream];
	const struct leap_block found =
		leap_capture_block(capture, stream, block);
	const int64_t *stamps_ns =
		found.arrival_ticks ? leap_block_part(reader, stream, block,
						      LEAP_PART_STAMPS) :
				      NULL;

	return add(arrivals, clock,
		   leap_block_arrived_s(about, &found, stamps_ns),
		   found.arrival_ticks);
}

static int gather_all(const struct leap_capture *capture, size_t stream,
		      const struct leap_segment *part,
		      const struct leap_clock_map *clock,
		      struct leap_arrivals *arrivals)
{
	struct leap_block_reader *reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = capture });
	int err = reader ? 0 : -ENOMEM;

	for (size_t n = 0; n < part->block_count && !err; n++)
		err = leap_arrivals_add_block(arrivals, capture, reader, stream,
					      part->first_block + n, clock);
	leap_block_reader_free(reader);
	return err;
}

static int gather_promptest(const struct leap_track *track,
			    const struct leap_segment *part,
			    const struct leap_clock_map *clock,
			    struct leap_arrivals *arrivals)
{
	int err = 0;

	for (size_t i = 0; i < track->arrivals.count && !err; i++) {
		const struct leap_track_arrival *at = &track->arrivals.at[i];

		if (at->block - part->first_block < part->block_count)
			err = add(arrivals, clock, at->stream_s, at->ticks);
	}
	return err;
}

struct leap_arrivals leap_arrivals_none(const struct leap_stream *about,
					const struct leap_segment *part,
					const struct leap_clock_map *clock)
{
	struct leap_arrivals arrivals = {
		.start = { about->stamped ?
				   part->begin_s :
				   (double)part->start_index / about->rate_hz,
			   NAN },
		.begin_s = part->begin_s,
		.end_s = leap_map_end_s(part->begin_s, part->end_s),
		.sample_s = about->rate_hz > 0 ? 1 / about->rate_hz : 0,
	};

	if (part->not_before_ticks)
		arrivals.start.host_s =
			leap_map_host_s(clock, part->not_before_ticks);
	return arrivals;
}

int leap_arrivals_gather(const struct leap_capture *capture, size_t stream,
			 size_t segment, const struct leap_clock_map *clock,
			 struct leap_arrivals *arrivals)
{
	const struct leap_stream *about =
		&leap_capture_header(capture)->streams[stream];
	const struct leap_track *track = leap_capture_track(capture, stream);
	const struct leap_segment *part = &track->segments.at[segment];
	int err;

	*arrivals = leap_arrivals_none(about, part, clock);
	err = part->block_count > MOST_GATHERED_BLOCKS ?
		      gather_promptest(track, part, clock, arrivals) :
		      gather_all(capture, stream, part, clock, arrivals);
	if (err) {
		free(arrivals->list.at);
		arrivals->list.at = NULL;
	}
	return err;
}

bool leap_arrivals_allow(const struct leap_arrivals *arrivals, double stream_s,
			 double host_s, double drift, double drift_err,
			 double slack_s)
{
	double since_s = arrivals->start.stream_s - stream_s;

	drift_err += WANDER;
	if (host_s + since_s / (1 + drift) + drift_err * fabs(since_s) +
		    slack_s <
	    arrivals->start.host_s)
		return false;
	for (size_t i = 0; i < arrivals->list.count; i++) {
		since_s = arrivals->list.at[i].stream_s - stream_s;
		if (host_s + since_s / (1 + drift) - drift_err * fabs(since_s) -
			    slack_s >
		    arrivals->list.at[i].host_s)
			return false;
	}
	return true;
}

/*
 * Returns the arrival that a line of this slope, raised from below, meets
 * first.
 */
static const struct leap_arrival *promptest(const struct leap_arrival *at,
					    size_t count, double slope)
{
	const struct leap_arrival *best = at;

	for (size_t i = 1; i < count; i++)
		if (lag_s(&at[i]) - lag_s(best) <
		    slope * (at[i].stream_s - best->stream_s))
			best = &at[i];
	return best;
}

/* Returns the stream's time from the first arrival to the last. */
static double reach_s(const struct leap_arrivals *arrivals)
{
	const struct leap_arrival *at = arrivals->list.at;

	return at[arrivals->list.count - 1].stream_s - at[0].stream_s;
}

/*
 * Returns the slope of the lags' lower convex hull at the segment's middle,
 * limited to the range from `low` to `high`.
 */
static double hull_slope(const struct leap_arrivals *arrivals, double low,
			 double high)
{
	const struct leap_arrival *at = arrivals->list.at;
	size_t count = arrivals->list.count;
	double middle_s = (at[0].stream_s + at[count - 1].stream_s) / 2;

	for (int i = 0; i < HALVINGS; i++) {
		double slope = (low + high) / 2;

		if (promptest(at, count, slope)->stream_s < middle_s)
			low = slope;
		else
			high = slope;
	}
	return (low + high) / 2;
}

/*
 * Splits the segment into windows, and returns the most by which a window's
 * least delayed arrival lies above the line.
 */
static double unevenness_s(const struct leap_arrivals *arrivals,
			   const struct leap_arrival *base, double slope)
{
	size_t count = arrivals->list.count;
	size_t windows = (size_t)leap_min(
		MIN_WINDOWS + (arrivals->end_s - arrivals->begin_s) / WINDOW_S,
		(double)count);
	double worst_s = 0;

	for (size_t w = 0; w < windows; w++) {
		size_t first = w * count / windows;
		const struct leap_arrival *best =
			promptest(arrivals->list.at + first,
				  (w + 1) * count / windows - first, slope);

		worst_s = leap_max(worst_s, lag_s(best) - lag_s(base) -
						    slope * (best->stream_s -
							     base->stream_s));
	}
	return worst_s;
}

static double line_s(const struct leap_arrival *base, double slope,
		     double stream_s)
{
	return base->host_s + (1 + slope) * (stream_s - base->stream_s);
}

/*
 * No scan is taken before the start or after its arrival. If more scans lie
 * between the two than the stated rate allows, that proves the stream fast,
 * whatever delayed them. Its pace is then at most their ratio. The least pace
 * here assumes that neither the start nor the arrival took long.
 */
static struct leap_pace pace_from_start(const struct leap_arrivals *arrivals)
{
	double slack_s = COUNTER_SLACK_S + 2 * arrivals->sample_s;
	struct leap_pace pace = { .most = 1 - LEAP_OFF_PACE };

	for (size_t i = 0; i < arrivals->list.count; i++) {
		const struct leap_arrival *at = &arrivals->list.at[i];
		double took_s = at->host_s - arrivals->start.host_s;
		double span_s = at->stream_s - arrivals->start.stream_s;

		if (took_s > 0 && took_s + slack_s < pace.most * span_s)
			pace = (struct leap_pace){
				.likely = took_s / span_s,
				.least = (took_s - UNSTATED_LATENCY_S -
					  SWING_S) /
					 span_s,
				.most = (took_s + slack_s) / span_s,
				.span_s = span_s,
			};
	}
	return pace.likely ? pace : (struct leap_pace){ 0 };
}

/*
 * Returns how much lag has built up for good, leaving out its largest step. A
 * sound stream catches up after every stall but one that ends the segment.
 */
static double gradual_rise_s(const struct leap_arrivals *arrivals)
{
	const struct leap_arrival *at = arrivals->list.at;
	double last_s = lag_s(&at[arrivals->list.count - 1]);
	double least_s = last_s, step_s = 0;

	for (size_t i = arrivals->list.count; i--;) {
		step_s = leap_max(step_s, least_s - lag_s(&at[i]));
		least_s = leap_min(least_s, lag_s(&at[i]));
	}
	return last_s - least_s - step_s;
}

/*
 * Nothing can prove a stream slow, since any scan may be late. It counts as
 * slow only if its lags rise gradually along a line, and by more than they can
 * swing. A backlog that grows steadily would do that too, so the stated rate
 * stays within the range.
 */
struct leap_pace leap_arrivals_pace(const struct leap_arrivals *arrivals)
{
	const struct leap_arrival *at = arrivals->list.at;
	size_t count = arrivals->list.count;
	struct leap_pace pace = pace_from_start(arrivals);
	const struct leap_arrival *base;
	double slope, slope_err;

	if (count < MIN_WINDOWS || !(reach_s(arrivals) > 0))
		return pace;
	slope = hull_slope(arrivals, -1, SLOWEST_PACE);
	base = promptest(at, count, slope);
	slope_err = (SWING_S + arrivals->sample_s +
		     3 * unevenness_s(arrivals, base, slope)) /
		    reach_s(arrivals);
	if (pace.likely) {
		pace.least = leap_min(1 + slope, pace.likely) - slope_err;
		return pace;
	}
	if (leap_min(slope, gradual_rise_s(arrivals) / reach_s(arrivals)) >
	    slope_err + LEAP_OFF_PACE)
		pace = (struct leap_pace){ .likely = 1 + slope,
					   .least = 1 - LEAP_CRYSTAL_SPREAD,
					   .most = 1 + slope + slope_err,
					   .span_s = reach_s(arrivals) };
	return pace;
}

int leap_arrivals_fit(const struct leap_arrivals *arrivals,
		      const struct leap_pace *pace,
		      struct leap_segment_map *map)
{
	const struct leap_arrival *base;
	double slope = 0, pace_err_s = 0, err_s;

	if (!arrivals->list.count)
		return -ENODATA;
	if (reach_s(arrivals) >= SLOPE_SPAN_S) {
		slope = hull_slope(arrivals, -2 * MAX_SLOPE, 2 * MAX_SLOPE);
		map->follows_arrivals = fabs(slope) <= MAX_SLOPE;
		if (!map->follows_arrivals && !pace->likely)
			return -EDOM;
	}
	if (!map->follows_arrivals && pace->likely) {
		slope = pace->likely - 1;
		pace_err_s = leap_pace_share(pace, pace->likely) *
			     pace->likely *
			     (arrivals->end_s - arrivals->begin_s);
	}
	base = promptest(arrivals->list.at, arrivals->list.count, slope);

	err_s = fabs(line_s(base, slope, arrivals->start.stream_s) -
		     arrivals->start.host_s);
	if (isnan(err_s))
		err_s = UNSTATED_LATENCY_S;
	err_s +=
		2 * unevenness_s(arrivals, base, slope) + arrivals->sample_s +
		LEAP_CRYSTAL_SPREAD *
			leap_min(arrivals->end_s - arrivals->begin_s, WINDOW_S);
	err_s += pace_err_s;

	if (LEAP_RESERVE(map->knots, 2))
		return -ENOMEM;
	for (size_t k = 0; k < 2; k++) {
		double stream_s = k ? arrivals->end_s : arrivals->begin_s;

		map->knots.at[k] = (struct leap_knot){
			stream_s, line_s(base, slope, stream_s), err_s
		};
	}
	map->knots.count = 2;
	map->method = LEAP_SYNC_ARRIVAL;
	return 0;
}
