/* Maps a segment's clock by the times at which its blocks reached the host. */
#ifndef LEAP_SYNC_ARRIVAL_H
#define LEAP_SYNC_ARRIVAL_H

#include "capture/block_reader.h"
#include "sync/map.h"

/*
 * How far two ordinary crystals may differ in rate. Each may be off by 100 ppm,
 * the loosest of the common stabilities that are cited below, and the two
 * errors may have opposite signs.
 */
#define LEAP_CRYSTAL_SPREAD 200e-6
/*
 * A larger drift is more than crystals explain. ECS's "Clock Oscillator
 * Application Notes" give 25, 50 and 100 ppm as the most common stabilities, so
 * two clocks usually differ by at most 200 ppm. The rest is margin.
 */
#define LEAP_OFF_PACE 500e-6

/* A sample's time on its stream's clock, and a time on the host's clock. */
struct leap_arrival {
	double stream_s;
	double host_s;
};

/* The arrivals of one segment. */
struct leap_arrivals {
	/* Each of these samples had been taken by its host_s. */
	LEAP_ARRAY(struct leap_arrival) list;
	/*
	 * This sample was not taken before its host_s, which is NAN if unknown.
	 */
	struct leap_arrival start;
	/* The segment's span and sample period, on the stream's clock. */
	double begin_s;
	double end_s;
	double sample_s;
};

/*
 * How many of the host's seconds pass in one of a stream's, where that is
 * not 1. It is zeroed where the stream may be keeping to its stated rate.
 */
struct leap_pace {
	double likely;
	double least;
	double most;
	double span_s; /* of the segment that shows it, on the stream's clock */
};

/*
 * Returns the share by which a length of time may be wrong if it is converted
 * at the pace `used`.
 */
static inline double leap_pace_share(const struct leap_pace *pace, double used)
{
	return leap_max(pace->most - used, used - leap_max(pace->least, 0.0)) /
	       used;
}

/* Returns the arrivals of the segment `part`, with all but their list. */
struct leap_arrivals leap_arrivals_none(const struct leap_stream *about,
					const struct leap_segment *part,
					const struct leap_clock_map *clock);

/*
 * Adds a block's arrival, if it has one. `reader` reads the capture's stamps.
 * Returns 0 or -ENOMEM.
 */
int leap_arrivals_add_block(struct leap_arrivals *arrivals,
			    const struct leap_capture *capture,
			    struct leap_block_reader *reader, size_t stream,
			    size_t block, const struct leap_clock_map *clock);

/*
 * Collects an arrival for each block of a segment that has one, or the least
 * delayed ones of a long segment. The host's seconds are those of `clock`.
 * Returns 0 or -ENOMEM. After success the caller frees `arrivals->list.at` with
 * free().
 */
int leap_arrivals_gather(const struct leap_capture *capture, size_t stream,
			 size_t segment, const struct leap_clock_map *clock,
			 struct leap_arrivals *arrivals);

/*
 * Returns whether the arrivals allow `stream_s` to have been at `host_s`, give
 * or take `slack_s`, if the stream's clock is fast by `drift` +- `drift_err`.
 */
bool leap_arrivals_allow(const struct leap_arrivals *arrivals, double stream_s,
			 double host_s, double drift, double drift_err,
			 double slack_s);

/*
 * Returns the pace, if the arrivals show it to be off by more than
 * LEAP_OFF_PACE, and otherwise a zeroed one.
 */
struct leap_pace leap_arrivals_pace(const struct leap_arrivals *arrivals);

/*
 * Fits a straight line, and gives `map` its two knots, which the caller frees
 * with free(). The line has the stream's `pace` if the segment is too short or
 * too far off to give its own. Returns 0, -ENODATA if there are no arrivals,
 * -EDOM if they stray from the stream's clock and `pace` is zeroed, or -ENOMEM.
 */
int leap_arrivals_fit(const struct leap_arrivals *arrivals,
		      const struct leap_pace *pace,
		      struct leap_segment_map *map);

#endif
