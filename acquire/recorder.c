#include "acquire/recorder.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "acquire/cadence.h"
#include "acquire/marker.h"
#include "acquire/sampler.h"
#include "base/cpu.h"
#include "base/host.h"
#include "capture/clock.h"
#include "capture/series.h"

#define PERSIST_EVERY_NS LEAP_NS_PER_S
/* This is checked at each write, which makes about one pair a second. */
#define PAIR_AFTER_NS 900000000
/* Each write makes one block, as no two are further apart than this. */
#define LONGEST_BLOCK_S 0.5
/* The writer wakes by itself if the marker is this late to wake it. */
#define MARKER_GRACE_NS 20000000
#define LONGEST_GLANCE_S 0.08
#define LONG_BURST_S 1
#define STEADY_STEP_MS 250
#define RELIEVED_STEP_MS 1000
#define WATCHED_STEP_MS 10000
#define HURRIED_STEP_MS 2
/* Extra scans at the end, which the last caliper's error bound needs. */
#define MARGIN_SCANS 3

struct rig_recorder {
	struct leap_recorder base;
	struct leap_rig *rig;
	size_t sampler_count;
	bool timed; /* it has a duration */
	bool live; /* its sink is read as it is written */
	bool lends; /* the marker's thread reads the only device */
	/* The longest time between two writes: as a rule, and for a reader. */
	int64_t usual_ns;
	int64_t prompt_ns;
	struct leap_cadence cadence; /* only the marker's thread uses it */
	struct leap_sampler *samplers[LEAP_MAX_STREAMS];
	struct leap_marker marker;
	struct leap_thread scribe; /* its diag is the writer's */
	struct leap_thread persister;
	struct leap_writer *writer;
	struct leap_pair clocks; /* when the writer last woke */
	int64_t cover_ns; /* what the samples must reach */
};

static struct leap_thread *thread_of(const struct rig_recorder *recorder,
				     size_t stream)
{
	return leap_sampler_thread(recorder->samplers[stream]);
}

/* Marks precede their samples, so that a capture cut anywhere can be synced. */
static void write_marks(struct rig_recorder *recorder)
{
	struct leap_ring *ring = &recorder->marker.marks;
	const void *marks;
	size_t count;

	while (ring->items && (count = leap_ring_peek(ring, &marks))) {
		leap_writer_marks(recorder->writer, marks, count);
		leap_ring_release(ring, count);
	}
}

/*
 * Stores readings of the clocks just before and just after a suspend, so that
 * only a short time around it cannot be synced.
 */
static void watch_clocks(struct rig_recorder *recorder, bool due)
{
	const struct leap_pair now = leap_pair_now();

	if (leap_pairs_suspended(&recorder->clocks, &now)) {
		leap_writer_pair(recorder->writer, &recorder->clocks);
		due = true;
	}
	if (due)
		leap_writer_pair(recorder->writer, &now);
	recorder->clocks = now;
}

static void publish_recent(struct rig_recorder *recorder)
{
	struct leap_series at;

	for (at.quantity = 0; at.quantity < LEAP_RAIL_QUANTITIES; at.quantity++)
		for (at.rail = 0; at.rail < LEAP_MAX_RAILS; at.rail++)
			recorder->base.recent[at.quantity][at.rail] =
				leap_writer_recent(recorder->writer, at);
}

static bool has_failed(const struct rig_recorder *recorder)
{
	bool failed = recorder->scribe.result || recorder->persister.result ||
		      recorder->marker.thread.result;

	for (size_t i = 0; i < recorder->sampler_count; i++)
		failed |= thread_of(recorder, i)->result != 0;
	return failed;
}

static int64_t write_every_ns(const struct rig_recorder *recorder)
{
	return recorder->live || recorder->base.awaited ? recorder->prompt_ns :
							  recorder->usual_ns;
}

static void after_read(void *context)
{
	struct rig_recorder *recorder = context;

	leap_errands_glance(recorder->base.errands,
			    leap_clock_ns(CLOCK_MONOTONIC));
}

/* The marker is awake anyway, and its next mark is not due until `next_ns`. */
LEAP_EACH_WAKEUP static void after_mark(void *context, int64_t next_ns)
{
	struct rig_recorder *recorder = context;
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	int64_t since_ns = now_ns - recorder->cadence.read_ns;
	enum leap_duty duty = LEAP_DUTY_NONE;

	leap_errands_glance(recorder->base.errands, now_ns);
	if (recorder->lends)
		duty = leap_cadence_duty(&recorder->cadence, now_ns, next_ns,
					 write_every_ns(recorder));
	if (duty != LEAP_DUTY_NONE)
		leap_sampler_fetch(recorder->samplers[0], since_ns);
	if (duty == LEAP_DUTY_READ_AND_WRITE)
		leap_thread_wake(&recorder->scribe);
}

static int write_round(struct rig_recorder *recorder)
{
	int ret;

	write_marks(recorder);
	for (size_t i = 0; i < recorder->sampler_count; i++)
		leap_sampler_drain(recorder->samplers[i], recorder->writer, i);
	/* A flush into a pipe takes the control file's new lines along. */
	if (recorder->live)
		leap_errands_run(recorder->base.errands);
	ret = leap_writer_flush(recorder->writer);
	if (!recorder->live)
		leap_errands_run(recorder->base.errands);
	publish_recent(recorder);
	return ret;
}

static int keep_writing(void *context)
{
	struct rig_recorder *recorder = context;
	struct leap_thread *thread = &recorder->scribe;
	int64_t grace_ns = recorder->lends ? MARKER_GRACE_NS : 0;
	int64_t woke_ns = leap_clock_ns(CLOCK_MONOTONIC);
	int64_t pair_ns = woke_ns;

	while (!thread->result) {
		/* There is no wait after a stall, as the rings are filling. */
		int64_t due_ns = woke_ns + write_every_ns(recorder) + grace_ns;

		leap_thread_sleep(thread, due_ns);
		woke_ns = leap_clock_ns(CLOCK_MONOTONIC);
		if (thread->stopping)
			break;
		/* A line on USB can hold the marker up for seconds. */
		if (woke_ns >= due_ns)
			leap_sampler_fetch(recorder->samplers[0], 0);
		watch_clocks(recorder, woke_ns >= pair_ns);
		if (woke_ns >= pair_ns)
			pair_ns = woke_ns + PAIR_AFTER_NS;
		thread->result = write_round(recorder);
		if (has_failed(recorder))
			leap_errands_wake(recorder->base.errands);
	}
	return thread->result;
}

/* A busy disk can take seconds over this, so it has its own thread. */
static int keep_persisting(void *context)
{
	struct rig_recorder *recorder = context;
	struct leap_thread *thread = &recorder->persister;
	int ret = 0;

	while (!ret) {
		leap_thread_sleep(thread, leap_clock_ns(CLOCK_MONOTONIC) +
						  PERSIST_EVERY_NS);
		if (thread->stopping)
			break;
		ret = leap_writer_persist(recorder->writer, &thread->diag);
	}
	return ret;
}

/*
 * With several devices, those that the marker did not read would be behind at
 * each write.
 */
static void share_wakeups(struct rig_recorder *recorder)
{
	struct leap_marker *marker = &recorder->marker;
	struct leap_device *const *devices = recorder->rig->devices;
	double wait_s =
		marker->line ? leap_marker_longest_wait_s(marker) : INFINITY;

	marker->before_wait = after_mark;
	marker->context = recorder;
	recorder->lends = recorder->sampler_count == 1 &&
			  devices[0]->read_style == LEAP_READ_FETCHES &&
			  wait_s * 1e9 <= LEAP_READ_EVERY_NS;
	recorder->usual_ns = INT64_MAX;
	recorder->prompt_ns = leap_cadence_prompt_ns(recorder->lends);
	for (size_t i = 0; i < recorder->sampler_count; i++) {
		int64_t own_ns =
			leap_cadence_write_ns(devices[i], recorder->lends);

		recorder->usual_ns = MIN(recorder->usual_ns, own_ns);
		leap_sampler_after_read(recorder->samplers[i], after_read,
					recorder);
		wait_s = fmin(wait_s,
			      (double)leap_cadence_read_ns(devices[i]) / 1e9);
	}
	recorder->base.watches_ring = wait_s <= LONGEST_GLANCE_S;
}

static int prepare(struct rig_recorder *recorder, double duration_s)
{
	struct leap_rig *rig = recorder->rig;
	const struct leap_header *header = &rig->header;

	for (size_t q = 0; q < LEAP_RAIL_QUANTITIES; q++)
		for (size_t i = 0; i < LEAP_MAX_RAILS; i++)
			recorder->base.recent[q][i] = NAN;
	for (size_t i = 0; i < header->stream_count; i++) {
		const struct leap_stream *stream = &header->streams[i];
		uint64_t scan_limit =
			recorder->timed && !stream->stamped ?
				leap_scans_in(duration_s, stream->rate_hz) :
				UINT64_MAX;

		recorder->samplers[i] =
			leap_sampler_new(rig->devices[i], stream, scan_limit);
		if (!recorder->samplers[i])
			return -ENOMEM;
		recorder->sampler_count++;
	}
	if (rig->line.ops &&
	    leap_marker_init(&recorder->marker, &rig->line, rig->meter_rate_hz))
		return -ENOMEM;
	share_wakeups(recorder);
	return 0;
}

static void warn_of_limits(struct rig_recorder *recorder,
			   struct leap_diag *diag)
{
	bool real_time = thread_of(recorder, 0)->real_time;
	bool locked = leap_ring_lock(&recorder->marker.marks);

	for (size_t i = 0; i < recorder->sampler_count; i++)
		locked &= leap_sampler_lock(recorder->samplers[i]);
	/* Any scans that are then lost have a warning of their own. */
	if ((real_time && locked) || diag->wants_brevity)
		return;
	leap_warn(diag,
		  "sampling without %s%s%s, so a busy machine may cause gaps, "
		  "which are flagged; to allow it, add \"YOUR_USER - %s\"%s to "
		  "/etc/security/limits.conf and log in again",
		  real_time ? "" : "real-time priority",
		  real_time || locked ? "" : " or ",
		  locked ? "" : "locked memory",
		  real_time ? "memlock unlimited" : "rtprio 80",
		  real_time || locked ?
			  "" :
			  " and \"YOUR_USER - memlock unlimited\"");
}

static int start_threads(struct rig_recorder *recorder, struct leap_diag *diag)
{
	int ret = leap_thread_start(&recorder->scribe, diag);

	if (!ret && !recorder->live)
		ret = leap_thread_start(&recorder->persister, diag);
	for (size_t i = 0; i < recorder->sampler_count && !ret; i++)
		ret = leap_thread_start(thread_of(recorder, i), diag);
	if (!ret)
		warn_of_limits(recorder, diag);
	return ret;
}

static void plan_the_end(struct rig_recorder *recorder, double duration_s,
			 struct leap_diag *diag)
{
	double burst_s = leap_pattern_burst_s(&recorder->marker.pattern);

	if (duration_s > 0)
		recorder->base.wind_down_ns =
			leap_clock_ns(CLOCK_MONOTONIC) +
			(int64_t)(fmin(duration_s - burst_s, 1e9) * 1e9);
	else if (burst_s > LONG_BURST_S)
		leap_warn(diag,
			  "at this rate the sync marks take about %d s at each "
			  "end of the run; --sync none does without them",
			  (int)(burst_s + 0.5));
}

static bool have_all_ended(const struct rig_recorder *recorder)
{
	for (size_t i = 0; i < recorder->sampler_count; i++)
		if (!thread_of(recorder, i)->ended)
			return false;
	return true;
}

/*
 * A slow sensor may report a moment as much as two updates later, and then only
 * after its window and its delay. A lag needs no wait, since a report undoes
 * it.
 */
static double margin_s(const struct leap_header *header, size_t stream)
{
	const struct leap_stream *about = &header->streams[stream];
	double wait_s = MARGIN_SCANS / about->rate_hz;

	for (size_t i = 0; i < header->board.rail_count; i++) {
		const struct leap_series power = { i, LEAP_RAIL_POWER };
		struct leap_response is;

		if (header->board.rails[i].stream != stream)
			continue;
		is = leap_series_response(&header->board, power, about);
		wait_s = fmax(wait_s,
			      2 * is.update_s + is.window_s + is.delay_s);
	}
	return wait_s;
}

/*
 * Returns whether every stream has reached `cover_ns`. A regular stream that
 * runs for a duration reaches `the_end` only when it has all its scans.
 */
static bool is_covered(const struct rig_recorder *recorder, bool the_end)
{
	bool asked = the_end && recorder->base.winding_down;

	for (size_t i = 0; i < recorder->sampler_count; i++) {
		const struct leap_stream *stream =
			&recorder->rig->header.streams[i];
		bool counted = the_end && !asked && recorder->timed &&
			       !stream->stamped;
		int64_t margin_ns =
			asked ? (int64_t)(margin_s(&recorder->rig->header, i) *
					  1e9) :
				0;

		if (thread_of(recorder, i)->ended)
			continue;
		if (counted || leap_sampler_covered_ns(recorder->samplers[i]) <=
				       recorder->cover_ns + margin_ns)
			return false;
	}
	return true;
}

static void hurry_from(struct rig_recorder *recorder, int64_t from_ns)
{
	for (size_t i = 0; i < recorder->sampler_count; i++)
		leap_sampler_hurry_from(recorder->samplers[i], from_ns);
}

static enum leap_phase next_phase(struct rig_recorder *recorder, int64_t now_ns)
{
	struct leap_marker *marker = &recorder->marker;

	if (have_all_ended(recorder))
		return LEAP_PHASE_DONE;
	switch (recorder->base.phase) {
	case LEAP_PHASE_STARTING:
		if (!is_covered(recorder, false))
			break;
		if (marker->line)
			leap_thread_start(&marker->thread,
					  &marker->thread.diag);
		return LEAP_PHASE_LEAD_IN;
	case LEAP_PHASE_LEAD_IN:
		if (marker->line && !leap_marker_has_led_in(marker))
			break;
		if (recorder->lends)
			leap_sampler_lend(recorder->samplers[0]);
		hurry_from(recorder, recorder->base.wind_down_ns);
		return LEAP_PHASE_STEADY;
	case LEAP_PHASE_STEADY:
		if (!recorder->base.winding_down &&
		    now_ns < recorder->base.wind_down_ns)
			break;
		hurry_from(recorder, 0);
		if (marker->line)
			leap_marker_lead_out(marker);
		return LEAP_PHASE_LEAD_OUT;
	case LEAP_PHASE_LEAD_OUT:
		if (marker->line && !marker->thread.ended)
			break;
		recorder->cover_ns = now_ns;
		return LEAP_PHASE_CATCHING_UP;
	case LEAP_PHASE_CATCHING_UP:
		if (is_covered(recorder, true))
			return LEAP_PHASE_DONE;
		break;
	default:
		break;
	}
	return recorder->base.phase;
}

static int steady_step_ms(const struct leap_recorder *base)
{
	if (!base->errands)
		return STEADY_STEP_MS;
	/* Without glances, nothing would notice that the writer is held up. */
	return base->watches_ring ? WATCHED_STEP_MS : RELIEVED_STEP_MS;
}

static enum leap_phase step(struct leap_recorder *base, int *again_ms)
{
	struct rig_recorder *recorder = (struct rig_recorder *)base;
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	int64_t left_ms = (base->wind_down_ns - now_ns) / 1000000 + 1;

	base->phase = next_phase(recorder, now_ns);
	if (has_failed(recorder))
		base->phase = LEAP_PHASE_FAILED;
	*again_ms = HURRIED_STEP_MS;
	if (base->phase == LEAP_PHASE_STEADY && !base->winding_down &&
	    left_ms > 0)
		*again_ms = (int)MIN(left_ms, steady_step_ms(base));
	return base->phase;
}

/* After an `earlier` error, the capture stays marked as cut short. */
static int close_writer(struct rig_recorder *recorder, int earlier,
			double *counter_hz, struct leap_diag *diag)
{
	int ret;

	watch_clocks(recorder, true);
	*counter_hz = leap_writer_counter_hz(recorder->writer);
	write_marks(recorder);
	for (size_t i = 0; i < recorder->sampler_count; i++)
		leap_sampler_finish(recorder->samplers[i], recorder->writer, i,
				    diag);
	if (earlier) {
		leap_writer_abandon(recorder->writer);
		return earlier;
	}
	ret = leap_writer_close(recorder->writer);
	return ret ? leap_fail(diag, ret, "%s", recorder->scribe.diag.error) :
		     0;
}

static int finish(struct leap_recorder *base, double *counter_hz,
		  struct leap_diag *diag)
{
	struct rig_recorder *recorder = (struct rig_recorder *)base;
	int ret = 0;

	/* Samplers come first, as a device's error explains a line's. */
	for (size_t i = 0; i < recorder->sampler_count; i++)
		ret = leap_thread_stop(thread_of(recorder, i), ret, diag);
	ret = leap_thread_stop(&recorder->marker.thread, ret, diag);
	ret = leap_thread_stop(&recorder->scribe, ret, diag);
	ret = leap_thread_stop(&recorder->persister, ret, diag);
	if (recorder->writer)
		ret = close_writer(recorder, ret, counter_hz, diag);
	leap_marker_warn_of_losses(&recorder->marker, diag);
	for (size_t i = 0; i < recorder->sampler_count; i++)
		leap_sampler_free(recorder->samplers[i]);
	leap_ring_free(&recorder->marker.marks);
	free(recorder);
	return ret;
}

int leap_recorder_start(struct leap_rig *rig, const struct leap_sink *sink,
			double duration_s, struct leap_recorder **recorder,
			struct leap_diag *diag)
{
	struct rig_recorder *made = malloc(sizeof(*made));
	struct leap_diag ignored = { 0 };
	struct leap_sink paced = *sink;
	int ret;

	if (!made)
		return leap_fail_memory(diag);
	*made = (struct rig_recorder){
		.base = { step, finish, .wind_down_ns = INT64_MAX },
		.rig = rig,
		.timed = duration_s > 0,
		.live = sink->write,
		.scribe = { "leap-writer", keep_writing, .context = made },
		.persister = { "leap-persist", keep_persisting,
			       .context = made },
	};
	ret = prepare(made, duration_s) ? leap_fail_memory(&made->scribe.diag) :
					  0;
	paced.block_s = LONGEST_BLOCK_S;
	if (!ret)
		ret = leap_writer_open(&paced, &rig->header, &made->scribe.diag,
				       &made->writer);
	made->clocks = leap_pair_now();
	if (!ret)
		ret = leap_writer_pair(made->writer, &made->clocks);
	if (ret)
		leap_set_error(diag, "%s", made->scribe.diag.error);
	else
		ret = start_threads(made, diag);
	if (ret) {
		finish(&made->base, &(double){ 0 }, &ignored);
		return ret;
	}
	plan_the_end(made, duration_s, diag);
	*recorder = &made->base;
	return 0;
}
