/* The clock map: where each stream's samples lie in the host's time. */
#ifndef LEAP_SYNC_MAP_H
#define LEAP_SYNC_MAP_H

#include "base/array.h"
#include "base/minmax.h"
#include "capture/marks.h"
#include "capture/stream.h"

/*
 * The least distance at which a knot is added next to another. It is a design
 * choice, which keeps rounding from putting the two out of order.
 */
#define LEAP_CLOSEST_KNOTS_S 1e-6
/*
 * The bounds by wire and by load assume that the clocks' relative rate may
 * change at least this fast: 0.2 ppm a second. This is a design choice, and not
 * a data sheet's figure. It allows for a crystal that drifts by 12 ppm in a
 * minute as it warms up. A larger value would widen the bounds of all steady
 * clocks.
 */
#define LEAP_CRYSTAL_CURVATURE_PER_S 0.2e-6

/* How a segment was mapped. docs/sync.md describes each method. */
enum leap_sync_method {
	LEAP_SYNC_WIRE, /* edges matched to marks */
	LEAP_SYNC_HOST, /* the host stamped the samples itself */
	LEAP_SYNC_ARRIVAL, /* from when blocks arrived: coarse */
	LEAP_SYNC_LOAD, /* a load's patterns found in a rail */
};

/* The name in sync.json of each enum leap_sync_method. */
extern const char *const leap_sync_method_names[LEAP_SYNC_LOAD + 1];

/*
 * One point of the map. Host seconds count from the map's origin_ticks. Both
 * times rise strictly from knot to knot, and all three values are linear in
 * between.
 */
struct leap_knot {
	double stream_s;
	double host_s;
	double err_s; /* bound on the error of either time, given the other */
};

/*
 * How well one match fits. `host_s` is the middle of the mark. `miss_s` is the
 * middle of the edge, converted by the map, minus `host_s`.
 */
struct leap_residual {
	double host_s;
	double miss_s;
};

/* The map of one segment, and the figures that sync.json gives for it. */
struct leap_segment_map {
	size_t stream;
	size_t segment; /* its index in the track's segments */
	enum leap_sync_method method;
	/* There are at least two, and they span all the segment's samples. */
	LEAP_ARRAY(struct leap_knot) knots;
	/*
	 * If keep_residuals was set, one for each match on a wire, or for a
	 * long segment the lowest and the highest of each run of matches.
	 */
	LEAP_ARRAY(struct leap_residual) residuals;
	size_t edges_found;
	size_t edges_matched;
	size_t marks_expected; /* the marks that fall within the segment */
	bool inverted; /* a high mark reads low */
	/* Arrival times gave it a rate of its own. This is not stored. */
	bool follows_arrivals;
	/* These three are set only by the load method. */
	size_t rail; /* its index in the board */
	double strength; /* Pearson's r of the weaker pattern */
	double lag_s; /* the supply's time constant */
	double drift_ppm; /* positive where the stream's clock is fast */
	double median_err_s;
	double worst_err_s;
};

/*
 * The maps of a capture's segments. Either every segment of a stream is mapped,
 * or none is. An import without marks has no segments here at all.
 */
struct leap_clock_map {
	uint64_t origin_ticks;
	double ticks_per_second;
	LEAP_ARRAY(struct leap_segment_map) segments;
	size_t warning_count; /* warnings given while it was made */
	/*
	 * For each stream whose stated rate is wrong, and was not measured by a
	 * wire or a load, the share by which lengths of time may be wrong on
	 * its map, or on its own clock if it has no map. It is otherwise 0. It
	 * is not stored, because a map with a warning is always made again.
	 */
	double off_rate[LEAP_MAX_STREAMS];
};

/*
 * Returns the map of a segment, which belongs to `map`, or NULL if that segment
 * is not mapped.
 */
const struct leap_segment_map *leap_map_find(const struct leap_clock_map *map,
					     size_t stream, size_t segment);

/*
 * Returns the point of the map at a stream time. Beyond the knots, the map
 * continues at the segment's mean rate, and err_s grows with the distance.
 */
struct leap_knot leap_map_at_stream(const struct leap_segment_map *segment,
				    double stream_s);

/* Returns the point of the map at a host time, in the same way. */
struct leap_knot leap_map_at_host(const struct leap_segment_map *segment,
				  double host_s);

/* Returns the bound on the error of segment->drift_ppm. */
double leap_map_drift_err_ppm(const struct leap_segment_map *segment);

/* Returns a reading of the host's counter in the map's host seconds. */
double leap_map_host_s(const struct leap_clock_map *map, uint64_t ticks);

/*
 * Converts a reading of CLOCK_MONOTONIC to host seconds, by interpolating
 * between the clock pairs in `marks`. `*err_s` receives a bound on the error.
 * Returns 0, or -ENODATA if there is no pair or the counter's rate is unknown.
 */
int leap_map_monotonic(const struct leap_clock_map *map,
		       const struct leap_marks *marks, int64_t monotonic_ns,
		       double *host_s, double *err_s);

/* Returns `ns` - `origin_ns` in seconds, without overflow. */
double leap_seconds_since(int64_t ns, int64_t origin_ns);

/*
 * Returns the stream time of a segment's last knot. That is `end_s`, unless the
 * segment has only one sample, which still needs two distinct knots.
 */
static inline double leap_map_end_s(double begin_s, double end_s)
{
	return leap_max(end_s, begin_s + LEAP_CLOSEST_KNOTS_S);
}

/* Frees what `map` holds and zeroes it. A zeroed map is harmless. */
void leap_map_free(struct leap_clock_map *map);

#endif
