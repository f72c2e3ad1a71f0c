#include "report/energy/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "capture/clock.h"

/*
 * A bound above both of these limits is coarse. With a wire, it means that no
 * edge was seen for a long time.
 */
#define COARSE_S 1e-3
#define COARSE_SCANS 10
#define WANDER_PPM 5 /* how far a clock's rate varies about its mean */
#define CRYSTAL_PPM 200 /* a clock's error, if arrivals do not bound it */

double leap_axis_from_stream(const struct leap_axis *axis, size_t stream,
			     size_t segment, double stream_s)
{
	if (!axis->mapped)
		return stream_s;
	return leap_map_at_stream(leap_map_find(axis->map, stream, segment),
				  stream_s)
		.host_s;
}

/* Returns the last segment that has begun by `axis_s`, or else the first. */
static size_t segment_at(const struct leap_axis *axis, size_t stream,
			 double axis_s)
{
	const struct leap_track *track = axis->tracks[stream];
	size_t at = track->segments.count - 1;

	while (at &&
	       leap_axis_from_stream(axis, stream, at,
				     track->segments.at[at].begin_s) > axis_s)
		at--;
	return at;
}

double leap_axis_to_capture(const struct leap_axis *axis, double axis_s)
{
	size_t at;

	if (!axis->mapped)
		return axis_s;
	at = segment_at(axis, 0, axis_s);
	return leap_map_at_host(leap_map_find(axis->map, 0, at), axis_s)
		       .stream_s +
	       axis->offsets_s[at];
}

static struct leap_place from_capture(const struct leap_axis *axis,
				      double capture_s)
{
	const struct leap_track *track = axis->tracks[0];
	size_t at = track->segments.count - 1;

	while (at &&
	       track->segments.at[at].begin_s + axis->offsets_s[at] > capture_s)
		at--;
	return (struct leap_place){
		.axis_s = leap_axis_from_stream(
			axis, 0, at, capture_s - axis->offsets_s[at]),
		.err_s = axis->offset_errs_s[at],
		.on_first_stream = true,
	};
}

double leap_axis_from_capture(const struct leap_axis *axis, double capture_s)
{
	return isfinite(capture_s) ? from_capture(axis, capture_s).axis_s :
				     capture_s;
}

/*
 * CLOCK_BOOTTIME gains on CLOCK_MONOTONIC at each suspend, and only the pairs
 * of the host that sampled tell by how much.
 */
static int from_boottime(const struct leap_axis *axis, int64_t boottime_ns,
			 struct leap_place *place)
{
	const struct leap_pair *pairs = axis->marks->pairs.at;
	size_t low = 0;
	size_t high = axis->marks->pairs.count;
	int64_t monotonic_ns;

	if (!high || !pairs->boottime_ns)
		return -ENODATA;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		*(pairs[middle].boottime_ns <= boottime_ns ? &low : &high) =
			middle;
	}
	if (__builtin_sub_overflow(boottime_ns, pairs[low].boottime_ns,
				   &monotonic_ns) ||
	    __builtin_add_overflow(monotonic_ns, pairs[low].monotonic_ns,
				   &monotonic_ns))
		return -ENODATA;
	return leap_map_monotonic(axis->map, axis->marks, monotonic_ns,
				  &place->axis_s, &place->err_s);
}

/* A time with a zone and one without cannot be compared, whatever TZ says. */
static int from_wall(const struct leap_axis *axis,
		     const struct leap_moment *moment, struct leap_place *place)
{
	const struct leap_stream *stream = &axis->header->streams[0];
	double capture_s =
		leap_seconds_since(moment->wall_ns, stream->wall_origin_ns);

	if (stream->wall !=
	    (moment->base == LEAP_TIME_UTC ? LEAP_WALL_UTC : LEAP_WALL_LOCAL))
		return -ENODATA;
	*place = from_capture(axis, capture_s);
	/*
	 * A regular stream's samples are placed by its rate, not by its dates.
	 * A stamped one that has no ticks states an error only for its dates.
	 */
	if (!stream->stamped || axis->header->trim.was_regular ||
	    (stream->stamp_err_s > 0 && !axis->marks->pairs.count)) {
		place->err_s +=
			stream->stamp_err_s + LEAP_DATE_DRIFT * fabs(capture_s);
		place->on_first_stream = false;
	}
	return 0;
}

static int convert(const struct leap_axis *axis,
		   const struct leap_moment *moment, enum leap_ns_clock clock,
		   struct leap_place *place)
{
	*place = (struct leap_place){ .axis_s = NAN };
	if (moment->base == LEAP_TIME_CAPTURE) {
		*place = from_capture(axis, moment->capture_s);
		return 0;
	}
	if (moment->base == LEAP_TIME_LOCAL || moment->base == LEAP_TIME_UTC)
		return from_wall(axis, moment, place);
	if (!axis->mapped || moment->base == LEAP_TIME_NONE)
		return -ENODATA;
	if (clock == LEAP_CLOCK_BOOTTIME)
		return from_boottime(axis, moment->monotonic_ns, place);
	if (moment->base == LEAP_TIME_MONOTONIC)
		return leap_map_monotonic(axis->map, axis->marks,
					  moment->monotonic_ns, &place->axis_s,
					  &place->err_s);
	place->axis_s = leap_map_host_s(axis->map, moment->ticks);
	return 0;
}

int leap_axis_place(const struct leap_axis *axis,
		    const struct leap_moment *moment, enum leap_ns_clock clock,
		    struct leap_place *place)
{
	int ret = convert(axis, moment, clock, place);

	place->own_err_s = moment->within_s;
	place->err_s += moment->within_s;
	return ret;
}

static bool is_coarse(const struct leap_axis *axis, size_t stream, double err_s)
{
	double rate_hz = leap_sampled_hz(axis->header, stream);

	return err_s > fmax(COARSE_S, COARSE_SCANS / rate_hz);
}

static double map_err_s(const struct leap_axis *axis, size_t stream,
			double axis_s, bool *coarse)
{
	const struct leap_segment_map *segment = leap_map_find(
		axis->map, stream, segment_at(axis, stream, axis_s));
	double err_s = leap_map_at_host(segment, axis_s).err_s;

	if (segment->method == LEAP_SYNC_ARRIVAL ||
	    is_coarse(axis, stream, err_s))
		*coarse = true;
	return err_s;
}

double leap_axis_err_s(const struct leap_axis *axis, size_t stream,
		       const struct leap_place *place, bool *coarse)
{
	double err_s = place->err_s;

	if (place->on_first_stream && is_coarse(axis, stream, err_s))
		*coarse = true;
	if (!axis->mapped || (place->on_first_stream && stream == 0))
		return err_s;
	if (place->on_first_stream)
		err_s += map_err_s(axis, 0, place->axis_s, coarse);
	return err_s + map_err_s(axis, stream, place->axis_s, coarse);
}

double leap_axis_offset_err_s(const struct leap_axis *axis,
			      const struct leap_place *place)
{
	if (place->on_first_stream)
		return 0;
	return axis->offset_errs_s[segment_at(axis, 0, place->axis_s)];
}

/*
 * Returns how far the rate of a segment that arrival times have placed can be
 * from its map's, if the clock is as good as a crystal, or as the wire has
 * shown it to be in another segment.
 */
static double crystal_ppm(const struct leap_axis *axis,
			  const struct leap_segment_map *segment)
{
	double ppm = CRYSTAL_PPM;

	for (size_t i = 0; i < axis->tracks[0]->segments.count; i++) {
		const struct leap_segment_map *other =
			&axis->map->segments.at[i];

		if (other->method == LEAP_SYNC_WIRE)
			ppm = fmax(ppm, fabs(other->drift_ppm) + WANDER_PPM);
	}
	return fabs(segment->drift_ppm) + ppm;
}

double leap_axis_span_err_s(const struct leap_axis *axis, double begin_s,
			    double end_s)
{
	const struct leap_segment_map *segment;
	bool coarse;
	double ends_s;
	double ppm;

	if (!axis->mapped)
		return 0;
	ends_s = map_err_s(axis, 0, begin_s, &coarse) +
		 map_err_s(axis, 0, end_s, &coarse);
	segment = leap_map_find(axis->map, 0, segment_at(axis, 0, begin_s));
	if (segment->segment != segment_at(axis, 0, end_s))
		return ends_s;
	ppm = leap_map_drift_err_ppm(segment) + WANDER_PPM;
	/*
	 * A stream's own rails get its off_rate anyway; other streams' need it.
	 */
	if (axis->map->off_rate[0] > 0)
		ppm = WANDER_PPM + (axis->header->stream_count > 1 ?
					    1e6 * axis->map->off_rate[0] :
					    0);
	else if (segment->method == LEAP_SYNC_ARRIVAL)
		ppm = fmin(ppm, crystal_ppm(axis, segment));
	return fmin(ends_s, (end_s - begin_s) * ppm / 1e6);
}

static int check_streams(const struct leap_axis *axis, struct leap_diag *diag)
{
	const struct leap_capture *capture = axis->capture;
	bool needs_map = axis->header->stream_count > 1 ||
			 axis->tracks[0]->segments.count > 1;

	for (size_t i = 0; i < axis->header->stream_count; i++) {
		const char *device = axis->header->streams[i].device;

		if (!axis->tracks[i]->segments.count)
			return leap_fail(diag, -ENODATA,
					 "%s: holds no samples from %s; "
					 "repeat the run",
					 leap_capture_path(capture), device);
		if (needs_map && !leap_map_find(axis->map, i, 0))
			return leap_fail(diag, -ENODATA,
					 "%s: the samples from %s cannot be "
					 "placed in time; give its marks to "
					 "`leap sync RUN MARKS`",
					 leap_capture_path(capture), device);
	}
	return 0;
}

static void find_span(struct leap_axis *axis)
{
	const struct leap_trimming *trim = &axis->header->trim;

	for (size_t i = 0; i < axis->header->stream_count; i++) {
		const struct leap_track *track = axis->tracks[i];
		size_t last = track->segments.count - 1;
		double begin_s = leap_axis_from_stream(
			axis, i, 0, track->segments.at[0].begin_s);
		double end_s = leap_axis_from_stream(
			axis, i, last, track->segments.at[last].end_s);

		if (i) {
			begin_s = fmax(begin_s, axis->begin_s);
			end_s = fmin(end_s, axis->end_s);
		}
		/* A stream that overlaps none of the others is ignored. */
		if (!i || begin_s <= end_s) {
			axis->begin_s = begin_s;
			axis->end_s = end_s;
		}
	}
	/* A stretch has spare samples at its ends, for the bounds there. */
	if (leap_is_stretch(trim)) {
		axis->begin_s =
			fmax(axis->begin_s,
			     leap_axis_from_capture(axis, trim->from_s));
		axis->end_s = fmin(axis->end_s,
				   leap_axis_from_capture(axis, trim->to_s));
		axis->end_s = fmax(axis->end_s, axis->begin_s);
	}
}

static int find_lapses(struct leap_axis *axis, struct leap_diag *diag)
{
	const struct leap_marks *own = leap_capture_marks(axis->capture);
	/* Another host's marks cannot place the ticks of this host. */
	bool placed =
		axis->mapped && (axis->marks == own ||
				 !strcmp(axis->marks->boot_id, own->boot_id));
	size_t count = 0;

	for (size_t i = 1; i < own->pairs.count; i++) {
		const struct leap_pair *pair = &own->pairs.at[i];
		bool slept = leap_pairs_suspended(pair - 1, pair);
		const struct leap_stretch lapse = {
			leap_map_host_s(axis->map, pair[-1].ticks),
			leap_map_host_s(axis->map, pair->ticks)
		};

		if (!slept &&
		    !leap_pairs_jumped(pair - 1, pair, own->ticks_per_second))
			continue;
		if (placed && LEAP_PUSH(axis->lapses, lapse))
			return leap_fail_memory(diag);
		if (!count++)
			leap_warn(
				diag,
				"%s: %s about %s s into the run%s; repeat it "
				"%s",
				leap_capture_path(axis->capture),
				slept ? "the machine was suspended" :
					"the host's counter jumped",
				leap_decimals(((double)pair[-1].raw_ns -
					       (double)own->pairs.at->raw_ns) /
						      1e9,
					      1)
					.text,
				placed ? ", so calipers that span that have no "
					 "figures" :
					 "",
				slept ? "under systemd-inhibit" :
					"with a steady counter");
	}
	return 0;
}

bool leap_axis_has_lapse(const struct leap_axis *axis, double begin_s,
			 double end_s)
{
	for (size_t i = 0; i < axis->lapses.count; i++)
		if (begin_s < axis->lapses.at[i].end_s &&
		    end_s > axis->lapses.at[i].begin_s)
			return true;
	return false;
}

/*
 * Across a gap of unknown length, the capture's clock keeps its earlier rate.
 */
static int find_offsets(struct leap_axis *axis)
{
	const struct leap_track *first = axis->tracks[0];
	const struct leap_segment *segments = first->segments.at;

	axis->offsets_s = calloc(2 * first->segments.count, sizeof(double));
	if (!axis->offsets_s)
		return -ENOMEM;
	axis->offset_errs_s = axis->offsets_s + first->segments.count;
	axis->offsets_s[0] = axis->header->trim.offset_s;
	axis->offset_errs_s[0] = axis->header->trim.offset_err_s;
	axis->restarted = segments[first->segments.count - 1].number ||
			  axis->offset_errs_s[0] > 0;
	/* The capture's clock began in a segment that damage has removed. */
	if (segments->number &&
	    leap_capture_block(axis->capture, 0, 0).first_index &&
	    leap_capture_damaged_bytes(axis->capture))
		axis->offset_errs_s[0] = INFINITY;
	for (size_t i = 1; i < first->segments.count; i++) {
		struct leap_knot begin = leap_map_at_stream(
			leap_map_find(axis->map, 0, i), segments[i].begin_s);
		struct leap_knot before = leap_map_at_host(
			leap_map_find(axis->map, 0, i - 1), begin.host_s);

		axis->offsets_s[i] = before.stream_s + axis->offsets_s[i - 1] -
				     segments[i].begin_s;
		axis->offset_errs_s[i] =
			axis->offset_errs_s[i - 1] + before.err_s + begin.err_s;
	}
	return 0;
}

int leap_axis_init(struct leap_axis *axis, const struct leap_capture *capture,
		   const struct leap_marks *marks,
		   const struct leap_clock_map *map, struct leap_diag *diag)
{
	int ret;

	*axis = (struct leap_axis){ .capture = capture,
				    .header = leap_capture_header(capture),
				    .marks = marks,
				    .map = map,
				    .mapped = leap_map_find(map, 0, 0) };
	for (size_t i = 0; i < axis->header->stream_count; i++)
		axis->tracks[i] = leap_capture_track(capture, i);
	ret = check_streams(axis, diag);
	if (ret)
		return ret;
	if (find_offsets(axis))
		return leap_fail_memory(diag);
	find_span(axis);
	return find_lapses(axis, diag);
}

void leap_axis_free(struct leap_axis *axis)
{
	free(axis->offsets_s);
	free(axis->lapses.at);
	*axis = (struct leap_axis){ 0 };
}

int leap_stretch_order(const void *left, const void *right)
{
	const struct leap_stretch *a = left;
	const struct leap_stretch *b = right;

	return LEAP_ORDER(a->begin_s, b->begin_s);
}

struct leap_stretch leap_stretches_join(struct leap_stretch *all, size_t *count)
{
	size_t last = 0;

	qsort(all, *count, sizeof(*all), leap_stretch_order);
	for (size_t i = 1; i < *count; i++)
		if (all[i].begin_s > all[last].end_s)
			all[++last] = all[i];
		else
			all[last].end_s = fmax(all[last].end_s, all[i].end_s);
	*count = last + 1;
	return (struct leap_stretch){ all->begin_s, all[last].end_s };
}
