/*
 * A recorder that samples nothing. It drives a sync line, and keeps the marks
 * in a marks file. After the first burst, a kill loses at most a second of
 * them.
 */
#include <stdlib.h>
#include <string.h>

#include "acquire/marker.h"
#include "acquire/recorder.h"
#include "base/host.h"
#include "base/path.h"
#include "capture/clock.h"

#define PAIR_EVERY_NS LEAP_NS_PER_S
/* A write adds to the measured energy, so clock readings are batched. */
#define MOST_UNSAVED_PAIRS 30
/* Calipers are drained at each step, and every third step makes a pair. */
#define STEADY_STEP_MS 334
#define HURRIED_STEP_MS 10

struct mark_log {
	struct leap_recorder base;
	struct leap_path path;
	struct leap_line line;
	struct leap_marker marker;
	struct leap_marks marks;
	size_t saved_pairs; /* 0 until the file is there */
	size_t saved_edges;
	int result;
	struct leap_diag diag; /* explains `result` */
};

int leap_mark_log_check_line(const char *line_name, struct leap_diag *diag)
{
	if (strcmp(line_name, LEAP_LINE_NONE) != 0 &&
	    strcmp(line_name, "daq") != 0)
		return 0;
	return leap_fail(diag, -EINVAL,
			 "sync line \"%s\" cannot tie this workload to another "
			 "machine's samples; give --sync an output of the "
			 "board under test, or load",
			 line_name);
}

static int gather(struct mark_log *log, bool with_pair)
{
	struct leap_marks *marks = &log->marks;
	struct leap_mark mark;

	while (leap_ring_pop(&log->marker.marks, &mark))
		if (LEAP_BIG_PUSH(marks->edges, mark))
			return leap_fail_memory(&log->diag);
	if (with_pair && LEAP_PUSH(marks->pairs, leap_pair_now()))
		return leap_fail_memory(&log->diag);
	return 0;
}

/* Appends to the file, or rewrites it `whole` with the counter's rate. */
static int save(struct mark_log *log, bool whole)
{
	struct leap_marks *marks = &log->marks;
	int ret;

	if (whole) {
		marks->ticks_per_second =
			leap_pairs_rate(marks->pairs.at, marks->pairs.count);
		ret = leap_marks_save(log->path.text, marks, &log->diag);
	} else {
		ret = leap_marks_append(log->path.text, marks, log->saved_pairs,
					log->saved_edges, &log->diag);
	}
	log->saved_pairs = marks->pairs.count;
	log->saved_edges = marks->edges.count;
	return ret;
}

static int keep_up(struct mark_log *log)
{
	const struct leap_marks *marks = &log->marks;
	int64_t last_ns = marks->pairs.at[marks->pairs.count - 1].monotonic_ns;
	bool first = !log->saved_pairs && log->base.phase == LEAP_PHASE_STEADY;
	bool due = leap_clock_ns(CLOCK_MONOTONIC) - last_ns >= PAIR_EVERY_NS;
	int ret = gather(log, first || due);

	if (ret || !(first || due))
		return ret;
	if (!log->saved_pairs)
		return first ? save(log, true) : 0;
	if (marks->edges.count > log->saved_edges ||
	    marks->pairs.count >= log->saved_pairs + MOST_UNSAVED_PAIRS)
		return save(log, false);
	return 0;
}

static void release(struct mark_log *log)
{
	leap_line_close(&log->line);
	leap_ring_free(&log->marker.marks);
	leap_marks_free(&log->marks);
	free(log);
}

static enum leap_phase step(struct leap_recorder *base, int *again_ms)
{
	struct mark_log *log = (struct mark_log *)base;
	struct leap_marker *marker = &log->marker;

	if (base->phase == LEAP_PHASE_LEAD_IN &&
	    leap_marker_has_led_in(marker)) {
		base->phase = LEAP_PHASE_STEADY;
	} else if (base->phase == LEAP_PHASE_STEADY && base->winding_down) {
		leap_marker_lead_out(marker);
		base->phase = LEAP_PHASE_LEAD_OUT;
	} else if (base->phase == LEAP_PHASE_LEAD_OUT && marker->thread.ended) {
		base->phase = LEAP_PHASE_DONE;
	}
	if (!log->result)
		log->result = keep_up(log);
	if (log->result || marker->thread.result)
		base->phase = LEAP_PHASE_FAILED;
	*again_ms = base->phase == LEAP_PHASE_STEADY ? STEADY_STEP_MS :
						       HURRIED_STEP_MS;
	return base->phase;
}

/* A marks file cannot record these problems, so they are reported here. */
static void warn_of_trouble(const struct mark_log *log, struct leap_diag *diag)
{
	const struct leap_marks *marks = &log->marks;

	leap_marker_warn_of_losses(&log->marker, diag);
	for (size_t i = 1; i < marks->pairs.count; i++) {
		const struct leap_pair *pair = &marks->pairs.at[i];

		if (leap_pairs_suspended(pair - 1, pair) ||
		    leap_pairs_jumped(pair - 1, pair,
				      marks->ticks_per_second)) {
			leap_warn(diag, "this machine slept, or its counter "
					"jumped, so no one clock fits these "
					"marks; measure again");
			return;
		}
	}
}

static int finish(struct leap_recorder *base, double *counter_hz,
		  struct leap_diag *diag)
{
	struct mark_log *log = (struct mark_log *)base;
	int ret = leap_thread_stop(&log->marker.thread, 0, diag);

	if (!log->result)
		log->result = gather(log, true);
	if (!log->result)
		log->result = save(log, true);
	if (!ret && log->result)
		ret = leap_fail(diag, log->result, "%s", log->diag.error);
	if (!ret)
		warn_of_trouble(log, diag);
	*counter_hz = log->marks.ticks_per_second;
	release(log);
	return ret;
}

int leap_mark_log_start(const char *line_name, double rate_hz, const char *path,
			struct leap_recorder **recorder, struct leap_diag *diag)
{
	struct mark_log *made = calloc(1, sizeof(*made));
	int ret;

	if (!made)
		return leap_fail_memory(diag);
	made->path = leap_path("", path);
	made->base.step = step;
	made->base.finish = finish;
	made->base.phase = LEAP_PHASE_LEAD_IN;
	made->marks.by_load = !strcmp(line_name, LEAP_LINE_LOAD);
	leap_boot_id(made->marks.boot_id);
	ret = leap_mark_log_check_line(line_name, diag);
	if (!ret)
		ret = leap_line_open(&made->line, line_name, NULL, diag);
	if (!ret && (leap_marker_init(&made->marker, &made->line, rate_hz) ||
		     gather(made, true)))
		ret = leap_fail_memory(diag);
	if (!ret)
		ret = leap_thread_start(&made->marker.thread, diag);
	if (ret)
		release(made);
	else
		*recorder = &made->base;
	return ret;
}
