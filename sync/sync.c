/* Chooses each stream's method, then checks and summarizes the maps. */
#include "sync/sync.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "base/minmax.h"
#include "base/number.h"
#include "capture/pattern.h"
#include "sync/pace.h"

/*
 * Without boot ids, two counters are taken for the same one only if their rates
 * agree this closely. It is a design choice, well above the error of measuring
 * one.
 */
#define SAME_RATE 1e-3
#define BOUND_SAMPLES 1001 /* odd, so that one of them is the median */
/*
 * A capture is brief if it has fewer marks than one burst, and ended while that
 * burst could still be going on. A burst has 24 levels (capture/pattern.c),
 * each up to 16 scans or 6 ms long. That makes 384 scans or 0.144 s.
 */
#define BRIEF_SCANS 400
#define BRIEF_S 0.15
#define UNMAPPED 1 /* a result: no method applies to the stream */

struct tick_span {
	uint64_t first; /* greater than `last` if the span is empty */
	uint64_t last;
};

static void include(struct tick_span *span, uint64_t first, uint64_t last)
{
	span->first = first < span->first ? first : span->first;
	span->last = last > span->last ? last : span->last;
}

static struct tick_span span_of(const struct leap_marks *marks)
{
	struct tick_span span = { UINT64_MAX, 0 };

	if (leap_marks_count(marks))
		include(&span, leap_marks_at(marks, 0).before_ticks,
			leap_marks_at(marks, leap_marks_count(marks) - 1)
				.after_ticks);
	if (marks->pairs.count)
		include(&span, marks->pairs.at[0].ticks,
			marks->pairs.at[marks->pairs.count - 1].ticks);
	return span;
}

static enum leap_kinship kinship_of(const struct leap_marks *marks,
				    const struct leap_marks *own)
{
	struct tick_span a = span_of(marks), b = span_of(own);

	if (marks == own)
		return LEAP_HOST_SAME;
	if (marks->boot_id[0] && own->boot_id[0])
		return strcmp(marks->boot_id, own->boot_id) ? LEAP_HOST_OTHER :
							      LEAP_HOST_SAME;
	if (fabs(marks->ticks_per_second - own->ticks_per_second) <
		    SAME_RATE * own->ticks_per_second &&
	    a.first <= b.last && b.first <= a.last)
		return LEAP_HOST_LIKELY;
	return LEAP_HOST_OTHER;
}

static void set_clock(const struct leap_sync_job *job,
		      struct leap_clock_map *map)
{
	struct tick_span span = span_of(job->marks);

	map->ticks_per_second = job->marks->ticks_per_second;
	if (job->kinship != LEAP_HOST_OTHER) {
		if (span.first > span.last)
			span = span_of(job->own_marks);
		if (!(map->ticks_per_second > 0))
			map->ticks_per_second =
				job->own_marks->ticks_per_second;
	}
	map->origin_ticks = span.first <= span.last ? span.first : 0;
}

/* Returns whether the knots are finite, and rise strictly on both clocks. */
static bool rises(const struct leap_segment_map *map)
{
	const struct leap_knot *knots = map->knots.at;

	for (size_t k = 0; k < map->knots.count; k++) {
		if (!isfinite(knots[k].stream_s + knots[k].host_s +
			      knots[k].err_s))
			return false;
		if (k && (knots[k].stream_s <= knots[k - 1].stream_s ||
			  knots[k].host_s <= knots[k - 1].host_s))
			return false;
	}
	return map->knots.count >= 2;
}

/*
 * Removes an overlap between two segments, by moving the end that has the wider
 * bound. Returns false if they overlap by more than their bounds allow.
 */
static bool separate(struct leap_segment_map *earlier,
		     struct leap_segment_map *later)
{
	struct leap_knot *end = &earlier->knots.at[earlier->knots.count - 1];
	struct leap_knot *begin = later->knots.at;
	struct leap_knot *looser = end->err_s > begin->err_s ? end : begin;
	double overlap_s = end->host_s - begin->host_s;

	if (overlap_s <= 0)
		return true;
	if (overlap_s > end->err_s + begin->err_s)
		return false;
	looser->host_s = looser == end ? begin->host_s : end->host_s;
	looser->err_s += overlap_s;
	return rises(earlier) && rises(later);
}

/*
 * Sets the drift and the two summaries of the bound. The median is taken over
 * time and not over the knots, which are sparse where the bound is wide.
 */
static void sum_up(struct leap_segment_map *map)
{
	const struct leap_knot *first = map->knots.at;
	const struct leap_knot *last = first + map->knots.count - 1;
	double span_s = last->stream_s - first->stream_s;
	double errs_s[BOUND_SAMPLES];

	for (size_t i = 0; i < BOUND_SAMPLES; i++) {
		double since_s = span_s * (double)i / (BOUND_SAMPLES - 1);

		errs_s[i] = leap_map_at_stream(map, first->stream_s + since_s)
				    .err_s;
	}
	map->median_err_s = gsl_stats_median(errs_s, 1, BOUND_SAMPLES);
	for (const struct leap_knot *knot = first; knot <= last; knot++)
		map->worst_err_s = leap_max(map->worst_err_s, knot->err_s);
	map->drift_ppm = (span_s / (last->host_s - first->host_s) - 1) * 1e6;
}

static void warn_of_drift(const struct leap_sync_job *job,
			  const struct leap_segment_map *map)
{
	if (fabs(map->drift_ppm) - leap_map_drift_err_ppm(map) >
	    1e6 * LEAP_OFF_PACE)
		leap_job_warn(job,
			      "the clock of %s differs from the host's by %s "
			      "ppm, which is more than crystals do; energies "
			      "follow the host's, so check the marks' "
			      "ticks_per_second, and the sample rate",
			      job->header->streams[map->stream].device,
			      leap_decimals(map->drift_ppm, 0).text);
}

static int finish_stream(const struct leap_sync_job *job,
			 const struct leap_pace *pace, double *off_rate,
			 struct leap_segment_map *maps, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!rises(&maps[i]) ||
		    (i && !separate(&maps[i - 1], &maps[i])))
			return leap_job_fail(
				job, -EDOM,
				"the host's time runs backwards at segment %zu "
				"of %s, so its counter jumped or the marks are "
				"not this run's; repeat the run",
				i + 1,
				job->header->streams[maps->stream].device);
	*off_rate = leap_pace_allow_for(job, maps->stream, pace, maps, count);
	for (size_t i = 0; i < count; i++) {
		sum_up(&maps[i]);
		if (!*off_rate)
			warn_of_drift(job, &maps[i]);
	}
	return 0;
}

static bool is_import(const struct leap_sync_job *job)
{
	/* An import of simulated watts is still labelled as simulated. */
	if (leap_header_is_simulated(job->header))
		return !job->own_marks->pairs.count;
	return !strcmp(job->header->source, LEAP_SOURCE_IMPORT);
}

static bool demands_load(const struct leap_sync_job *job)
{
	return job->rail ||
	       (job->marks->by_load && leap_marks_count(job->marks));
}

static bool has_wire(const struct leap_sync_job *job, size_t stream)
{
	const struct leap_board_sync *sync = &job->board->sync;

	return sync->input.present && sync->stream == stream &&
	       !job->marks->by_load && !demands_load(job) &&
	       (strcmp(sync->line, "none") != 0 ||
		job->marks != job->own_marks) &&
	       (leap_marks_count(job->marks) || !is_import(job));
}

static bool is_brief(const struct leap_sync_job *job, size_t stream)
{
	double scans =
		(double)leap_capture_track(job->capture, stream)->scan_count;

	return job->marks == job->own_marks && job->marks->pairs.count > 1 &&
	       leap_marks_count(job->marks) < LEAP_BURST_MARKS &&
	       (scans < BRIEF_SCANS ||
		scans < BRIEF_S * job->header->streams[stream].rate_hz);
}

/*
 * If the host had no time to make enough marks, a failure to match does not
 * mean that the wire is faulty. It is then only a warning.
 */
static int try_wire(const struct leap_sync_job *job,
		    struct leap_segment_map *maps, size_t count)
{
	int err = leap_map_by_wire(job, maps, count);

	if ((err != -ENOENT && err != -ENODATA && err != -ENOTUNIQ) ||
	    !is_brief(job, maps->stream))
		return err;
	leap_job_warn(job,
		      "too brief for the sync wire, with %zu marks, so it is "
		      "placed by arrival times (coarse-sync)",
		      leap_marks_count(job->marks));
	return 0;
}

/* Returns whether arrival times and stamps are on the marks' clock. */
static bool is_at_home(const struct leap_sync_job *job)
{
	/* An import may hold a host's ticks, but never says which host's. */
	if (is_import(job))
		return job->marks == job->own_marks && job->marks->pairs.count;
	return job->kinship != LEAP_HOST_OTHER;
}

static bool holds_chosen_rail(const struct leap_sync_job *job, size_t stream)
{
	return job->rail && job->rail->stream == stream;
}

static bool seeks_load(const struct leap_sync_job *job, size_t stream)
{
	if (holds_chosen_rail(job, stream))
		return true;
	if (is_at_home(job) && job->header->streams[stream].host_clock)
		return false;
	return demands_load(job) ||
	       (!is_at_home(job) && job->marks != job->own_marks &&
		leap_marks_count(job->marks) &&
		!job->board->sync.input.present);
}

/*
 * Returns whether a failure to find the load is only a warning. For example,
 * one of several devices may measure no rail that feeds the CPU.
 */
static bool can_spare_load(const struct leap_sync_job *job, size_t stream,
			   int err)
{
	if (err == -ENOMEM || holds_chosen_rail(job, stream))
		return false;
	return !demands_load(job) || job->header->stream_count > 1 ||
	       (err == -ENODATA && is_at_home(job));
}

/*
 * Tries the load, the wire and the host's stamps, as they apply. The segments
 * that are left without knots are then mapped by arrival times, unless the
 * result is UNMAPPED.
 */
static int map_exactly(const struct leap_sync_job *job,
		       struct leap_segment_map *maps, size_t count)
{
	const struct leap_stream *about = &job->header->streams[maps->stream];
	bool wired = has_wire(job, maps->stream);

	if (seeks_load(job, maps->stream)) {
		int err = leap_map_by_load(job, maps, count);

		if (!err || !can_spare_load(job, maps->stream, err))
			return err;
		leap_warn(job->diag, "%s", job->diag->error);
	}
	if (!wired && !is_at_home(job)) {
		if (job->marks != job->own_marks)
			leap_job_warn(job,
				      "the marks cannot place the samples of "
				      "%s, which has no sync wire and was not "
				      "sampled on their host; name a sync "
				      "channel in the board file",
				      about->device);
		return UNMAPPED;
	}
	if (!(job->clock->ticks_per_second > 0) &&
	    (!wired || leap_marks_count(job->marks)))
		return leap_job_fail(job, -ENODATA,
				     "the rate of the host's counter is "
				     "unknown; state ticks_per_second in the "
				     "marks file, or repeat the run");
	if (wired)
		return try_wire(job, maps, count);
	return about->host_clock ? leap_map_by_stamps(job, maps, count) : 0;
}

static bool any_by_wire(const struct leap_segment_map *maps, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (maps[i].knots.count && maps[i].method == LEAP_SYNC_WIRE)
			return true;
	return false;
}

/* Returns empty maps of a stream's segments, after the last that `map` has. */
static struct leap_segment_map *lay_out(struct leap_clock_map *map,
					size_t stream, size_t count)
{
	struct leap_segment_map *maps;

	if (LEAP_RESERVE(map->segments, map->segments.count + count))
		return NULL;
	maps = map->segments.at + map->segments.count;
	for (size_t i = 0; i < count; i++)
		maps[i] = (struct leap_segment_map){ .stream = stream,
						     .segment = i };
	return maps;
}

static int map_stream(const struct leap_sync_job *job, size_t stream,
		      struct leap_clock_map *map)
{
	size_t count = leap_capture_track(job->capture, stream)->segments.count;
	double *off_rate = &map->off_rate[stream];
	struct leap_segment_map *maps;
	struct leap_pace pace = { 0 };
	int err;

	if (!count)
		return 0;
	maps = lay_out(map, stream, count);
	if (!maps)
		return leap_fail_memory(job->diag);
	err = map_exactly(job, maps, count);
	if (err != UNMAPPED)
		map->segments.count += count;
	/*
	 * A wire that matches has measured the rate better than arrivals can.
	 */
	if ((err || !any_by_wire(maps, count)) &&
	    leap_pace_find(job, stream, &pace))
		return -ENOMEM;
	if (err == UNMAPPED) {
		*off_rate = leap_pace_allow_for(job, stream, &pace, maps, 0);
		return 0;
	}
	if (err)
		return leap_pace_blame(job, stream, &pace,
				       has_wire(job, stream), err);
	err = leap_map_by_arrival(job, &pace, maps, count);
	return err ? err : finish_stream(job, &pace, off_rate, maps, count);
}

/* Also gives `map` its clock, and nothing else. */
static struct leap_sync_job begin_job(const struct leap_sync_inputs *inputs,
				      struct leap_clock_map *map,
				      struct leap_diag *diag)
{
	const struct leap_marks *own = leap_capture_marks(inputs->capture);
	const char *rail = inputs->marks->rail;
	const struct leap_sync_job job = {
		.capture = inputs->capture,
		.header = leap_capture_header(inputs->capture),
		.board = inputs->board,
		.marks = inputs->marks,
		.own_marks = own,
		.rail = *rail ? leap_board_rail(inputs->board, rail) : NULL,
		.keep_residuals = inputs->keep_residuals,
		.progress = inputs->progress,
		.kinship = kinship_of(inputs->marks, own),
		.clock = map,
		.diag = diag,
	};

	*map = (struct leap_clock_map){ 0 };
	set_clock(&job, map);
	return job;
}

void leap_sync_advance(const struct leap_sync_inputs *inputs)
{
	struct leap_diag quiet = { 0 };
	struct leap_clock_map map;
	struct leap_sync_job job = begin_job(inputs, &map, &quiet);
	size_t stream = job.board->sync.stream;
	size_t count;

	job.only_advances = true;
	if (!has_wire(&job, stream) || !(map.ticks_per_second > 0))
		return;
	count = leap_capture_track(job.capture, stream)->segments.count;
	if (count && lay_out(&map, stream, count)) {
		map.segments.count = count;
		leap_map_by_wire(&job, map.segments.at, count);
	}
	leap_map_free(&map);
}

int leap_sync(const struct leap_sync_inputs *inputs, struct leap_clock_map *map,
	      struct leap_diag *diag)
{
	const struct leap_sync_job job = begin_job(inputs, map, diag);
	const char *rail = inputs->marks->rail;
	size_t earlier_warnings = diag->warning_count;
	int err = 0;

	if (*rail && !job.rail)
		err = leap_job_fail(&job, -EINVAL,
				    "no rail \"%s\" to sync by; %s", rail,
				    leap_board_rail_hint(job.board, rail).text);
	for (size_t i = 0; i < job.header->stream_count && !err; i++)
		err = map_stream(&job, i, map);
	map->warning_count = diag->warning_count - earlier_warnings;
	if (err)
		leap_map_free(map);
	return err;
}
