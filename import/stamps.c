/*
 * The sink's handling of a stamped stream, whose times may repeat or jump.
 * Scans wait in a queue until the time moves on, because only the next time
 * tells how to spread the scans that share one.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/counters.h"

/* Fewer scans than this may share a time by chance. */
#define FEWEST_COARSE 4
#define MOST_WAITING_BYTES ((size_t)64 << 20)

/*
 * A stream has one kind of sample. Among counters, watts are integrated to
 * joules; among means, an interval's joules are divided by its length.
 */
static double convert(struct import_sink *sink, size_t index, int64_t ns,
		      double value)
{
	struct sink_track *track = &sink->tracks[index];
	char symbol = sink->channels[index].unit.symbol;
	int64_t span_ns = ns - sink->latest_ns;

	if (isnan(value))
		return value;
	if (sink->stream->kind == LEAP_MEAN && symbol == 'J') {
		/* The joules of an interval of no length go to the next. */
		value += track->sum_j;
		track->sum_j = span_ns || !sink->scan_count ? 0 : value;
		return span_ns ? value * 1e9 / (double)span_ns : 0;
	}
	if (sink->stream->kind != LEAP_COUNTER || symbol != 'W')
		return value;
	if (track->started)
		track->sum_j += (value + track->last_w) / 2 *
				(double)(ns - track->last_ns) / 1e9;
	track->started = true;
	track->last_w = value;
	track->last_ns = ns;
	return track->sum_j;
}

/* A gap after a made-up first scan may stand for scans that were lost. */
static bool knows_gap_energy(const struct import_sink *sink)
{
	return sink->stream->code == LEAP_F64 &&
	       sink->stream->kind == LEAP_MEAN && sink->means_span_gaps &&
	       !sink->scans_left_out &&
	       !(sink->made_up_start && sink->scan_count == 1);
}

/*
 * A report bridges a gap with the power on either side. Where the gap's energy
 * is known, a scan just inside each end makes that power the gap's own mean.
 */
static int write_gap(struct import_sink *sink, int64_t ns, const void *codes)
{
	int64_t span_ns = ns - sink->latest_ns;
	int64_t edge_ns =
		knows_gap_energy(sink) ? span_ns / SINK_EDGE_PARTS : 0;
	int ret = 0;

	if (edge_ns)
		ret = sink_batch(sink, sink->latest_ns + edge_ns, codes);
	if (!ret)
		ret = sink_flush(sink, 1);
	if (!ret && edge_ns)
		ret = sink_batch(sink, ns - edge_ns, codes);
	return ret;
}

int sink_write_pause(struct import_sink *sink, int64_t from_ns,
		     const double *before, int64_t to_ns, const double *after)
{
	/*
	 * Points may share a time. Others need a step that a double can hold.
	 */
	int64_t edge_ns =
		sink->stream->kind == LEAP_POINT ? 0 : 1 + (to_ns >> 48);
	bool has_room = to_ns - from_ns > 2 * edge_ns;
	int ret = 0;

	if (has_room)
		ret = sink_batch(sink, from_ns + edge_ns, before);
	if (!ret)
		ret = sink_flush(sink, 1);
	if (!ret && has_room)
		ret = sink_batch(sink, to_ns - edge_ns, after);
	return ret;
}

/* Writes a pause among points or means. `values` is the scan that ends it. */
static int write_idle_pause(struct import_sink *sink, int64_t ns,
			    double *values)
{
	const struct leap_board *board = &sink->importer->header->board;
	double idle[LEAP_MAX_CHANNELS];

	for (size_t i = 0; i < sink->stream->channel_count; i++)
		idle[i] = sink->tracks[i].used ? 0 : NAN;
	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].stream == sink->index)
			idle[board->rails[i].input.channel] =
				board->rails[i].input.offset;
	/* This mean only opens the session's first interval. */
	if (sink->stream->kind == LEAP_MEAN)
		memcpy(values, idle, sink->scan_bytes);
	return sink_write_pause(sink, sink->latest_ns, idle, ns, idle);
}

/* Returns when the next scan, at `ns`, starts to describe the load. */
static int64_t start_ns(const struct import_sink *sink, int64_t ns)
{
	bool reaches_back =
		sink->stream->kind == LEAP_MEAN && !sink->holds &&
		sink->scan_count &&
		(sink->before == SINK_JOINED ||
		 (sink->before == SINK_GAP && knows_gap_energy(sink)));

	return reaches_back ? sink->latest_ns : ns;
}

/*
 * A capture times a mean by its end, so a held value waits for the next scan.
 */
static void swap_held(struct import_sink *sink, double *values)
{
	for (size_t i = 0; i < sink->stream->channel_count; i++) {
		double newer = values[i];

		if (!sink->stream->channels[i].holds)
			values[i] = sink->scan_count ? sink->held[i] : NAN;
		sink->held[i] = newer;
	}
}

static int write_scan(struct import_sink *sink, int64_t ns, void *codes)
{
	const struct leap_stream *stream = sink->stream;
	/* A gap of no length would not show, so it waits for time to move. */
	enum sink_break before = sink->scan_count && ns > sink->latest_ns ?
					 sink->before :
					 SINK_JOINED;
	int ret = 0;

	if (before == SINK_PAUSE)
		ret = sink_pause_calipers(sink, ns);
	if (before == SINK_GAP)
		sink_lose_pins(sink);
	if (!ret && sink->has_pins)
		ret = sink_follow_pins(sink, start_ns(sink, ns), codes);
	if (sink->holds)
		swap_held(sink, codes);
	for (size_t i = 0; sink->converts && i < stream->channel_count; i++)
		((double *)codes)[i] =
			convert(sink, i, ns, ((double *)codes)[i]);
	if (!ret && before && !sink->counters)
		ret = before == SINK_GAP ? write_gap(sink, ns, codes) :
					   write_idle_pause(sink, ns, codes);
	if (before) {
		sink->gap_start_ns = sink->latest_ns;
		sink->gap_end_ns = ns;
		sink->scans_left_out = false;
	}
	if (!sink->scan_count++ || before)
		sink->before = SINK_JOINED;
	sink->latest_ns = ns;
	if (ret || !sink->counters)
		return ret ? ret : sink_batch(sink, ns, codes);
	return counters_put(sink, ns, codes, before, sink->queue.line);
}

/*
 * Times that are printed with a fixed number of digits lose resolution as they
 * grow. Several scans then share a time, and the next time is about as far off
 * as that many scans take at the usual rate.
 */
static bool is_coarse(const struct import_sink *sink, int64_t room_ns)
{
	size_t count = sink->queue.markers.count;
	double due_ns = (double)count * 1e9 / sink->stream->rate_hz;

	return count >= FEWEST_COARSE && room_ns / 3 > sink->step_ns &&
	       (double)room_ns > due_ns / 3 && (double)room_ns < due_ns * 3;
}

int sink_release(struct import_sink *sink, int64_t room_ns)
{
	struct sink_queue *queue = &sink->queue;
	size_t count = queue->markers.count;
	bool counts = sink->stream->kind == LEAP_COUNTER;
	bool spread =
		!counts && (sink->shares_times || is_coarse(sink, room_ns));
	/* Of counters at one time, keep the reading that loses no energy. */
	size_t kept = sink->scan_count ? count - 1 : 0;
	int ret = 0;

	/* Among changes, the next time says nothing of the rows before it. */
	if (sink->logs_changes && room_ns > sink->step_ns)
		room_ns = sink->step_ns;
	if (count && room_ns)
		queue->spacing_ns = room_ns / (int64_t)count;
	for (size_t i = 0; i < count; i++) {
		int64_t ns = queue->ns +
			     (spread ? (int64_t)i * queue->spacing_ns : 0);
		int64_t marker_ns =
			sink->markers_lead ? start_ns(sink, ns) : ns;

		if (!ret && (!counts || i == kept))
			ret = write_scan(
				sink, ns,
				&queue->codes.at[i * sink->scan_bytes]);
		if (!ret && queue->markers.at[i])
			ret = sink_put_marker_at(sink, marker_ns,
						 queue->markers.at[i]);
		free(queue->markers.at[i]);
	}
	queue->markers.count = queue->codes.count = 0;
	return ret;
}

static bool is_hole(const struct import_sink *sink, int64_t room_ns)
{
	return sink->step_ns && room_ns / SINK_HOLE_STEPS > sink->step_ns &&
	       !sink->logs_changes && !is_coarse(sink, room_ns);
}

void sink_judge_queue(struct import_sink *sink, const double *next)
{
	const struct sink_queue *queue = &sink->queue;
	double *last;

	if (!sink->has_outliers || !queue->codes.count)
		return;
	last = (void *)&queue->codes.at[queue->codes.count - sink->scan_bytes];
	for (size_t i = 0; i < sink->stream->channel_count; i++)
		if (last[i] > sink->tracks[i].highest ||
		    last[i] < sink->tracks[i].lowest)
			sink_judge_outlier(sink, i, &last[i],
					   next ? next[i] : NAN);
}

static int put_break(struct import_sink *sink, int64_t ns, enum sink_break kind)
{
	int64_t room_ns = ns - sink->queue.ns;
	int ret = 0;

	sink_judge_queue(sink, NULL);
	if (room_ns > 0)
		ret = sink_release(
			sink, is_hole(sink, room_ns) ? sink->step_ns : room_ns);
	if (kind > sink->before)
		sink->before = kind;
	return ret;
}

int sink_put_gap(struct import_sink *sink, int64_t ns)
{
	int ret = put_break(sink, ns, SINK_GAP);

	sink->scans_left_out = true;
	return ret;
}

int sink_put_pause(struct import_sink *sink, int64_t ns)
{
	return put_break(sink, ns, SINK_PAUSE);
}

int sink_open_interval(struct import_sink *sink, int64_t ns, uint64_t line)
{
	double unknown[LEAP_MAX_CHANNELS];

	for (size_t i = 0; i < LEAP_MAX_CHANNELS; i++)
		unknown[i] = NAN;
	sink->opening_scans++;
	return sink_put_stamped(sink, ns, unknown, line);
}

int sink_put_marker(struct import_sink *sink, const char *name)
{
	struct sink_queue *queue = &sink->queue;
	char **slot;
	int ret = 0;

	if (!sink->stream->stamped && sink->scan_count)
		return sink_put_marker_at(
			sink, sink_scan_ns(sink, sink->scan_count - 1), name);
	if (!queue->markers.count)
		return sink_put_marker_at(sink, sink->latest_ns, name);
	slot = &queue->markers.at[queue->markers.count - 1];
	if (*slot)
		ret = sink_put_marker_at(sink, queue->ns, *slot);
	free(*slot);
	*slot = strdup(name);
	return ret || *slot ? ret : leap_fail_memory(sink->importer->diag);
}

int sink_put_stamped(struct import_sink *sink, int64_t ns, const void *codes,
		     uint64_t line)
{
	struct sink_queue *queue = &sink->queue;
	int64_t room_ns = ns - queue->ns;
	int ret = 0;

	sink_judge_queue(sink, codes);
	if (is_hole(sink, room_ns)) {
		if (sink->before != SINK_PAUSE || queue->markers.count)
			tally_add(&sink->holes, line);
		ret = put_break(sink, ns, SINK_GAP);
	} else if (room_ns > 0) {
		if (is_coarse(sink, room_ns))
			tally_add(&sink->coarse, line);
		ret = sink_release(sink, room_ns);
	}
	if (ret)
		return ret;
	if (queue->codes.count > MOST_WAITING_BYTES)
		return import_fail(sink->importer, line,
				   "the time stands still; name another column "
				   "with --time");
	if (LEAP_APPEND(queue->codes, codes, sink->scan_bytes) ||
	    LEAP_PUSH(queue->markers, NULL))
		return leap_fail_memory(sink->importer->diag);
	queue->ns = ns;
	queue->line = line;
	return 0;
}
