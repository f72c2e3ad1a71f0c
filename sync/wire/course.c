/*
 * Each window is fitted on its own. Two neighbours share a knot, whose bound
 * covers both of their fits. Jitter belongs to the line, and one window may not
 * show it, so every bound gets the largest slack that any window needed.
 *
 * Two threads read stretches of the segment and fit windows. In between, they
 * take turns to match what has been read. The constants are design choices.
 */
#include "sync/wire/course.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/batches.h"
#include "base/minmax.h"
#include "sync/wire/fit.h"

/*
 * A window owns CORE matches, or 205 s of the usual marks, and is fitted to
 * MARGIN more on each side. Matches further away than those 13 s hardly narrow
 * the bound. The last window may own few, and has HISTORY before them, so that
 * it too sees how steady the clocks are.
 */
#define CORE ((size_t)4096)
#define MARGIN ((size_t)256)
#define HISTORY ((size_t)1024)
#define THREAD_BLOCKS 2048 /* fewer are not worth a second thread */
#define MOST_RESIDUALS ((size_t)4096) /* several for each pixel of a plot */
/*
 * A match is refused if it contradicts the arrival times by more than this plus
 * 2 % of the time elapsed. Both are far above any clock's error.
 */
#define WRONG_RUN_S 0.1

/* One pass over a course. */
struct pass {
	struct leap_course *course;
	struct leap_wiring *w;
	const struct leap_segment *segment;
	int stop; /* why there are no more windows; 1 at the segment's end */
	size_t busy; /* workers */
	struct leap_ahead ahead;
};

struct worker {
	struct pass *pass;
	struct leap_wire wire;
	struct leap_ahead_stretch *stretch; /* to read, or NULL */
	bool has_window;
	LEAP_ARRAY(struct leap_pairing) pairings;
	struct leap_fit_window window;
	struct leap_fit_piece piece;
	int err;
};

static int hand_out(struct worker *worker, bool last)
{
	const struct leap_segment *segment = worker->pass->segment;
	struct leap_course *course = worker->pass->course;
	struct leap_tracker *t = &course->tracker;
	struct leap_pairing *at = t->pairings.at;
	size_t join = course->history + CORE;
	size_t from = last || !course->windows ? 0 : course->history - MARGIN;
	size_t to = last ? t->pairings.count : join + MARGIN;
	struct leap_fit_window *window = &worker->window;

	worker->pairings.count = 0;
	if (LEAP_RESERVE(worker->pairings, 1) ||
	    LEAP_APPEND(worker->pairings, at + from, to - from))
		return -ENOMEM;
	*window = (struct leap_fit_window){ .pairings = worker->pairings.at,
					    .count = to - from };
	window->begin_s = window->from_s = segment->begin_s;
	if (course->windows++) {
		window->begin_s = at[from].stream_s;
		window->from_s = at[course->history].stream_s;
	}
	if (last) {
		window->end_s = window->to_s =
			leap_map_end_s(window->from_s, segment->end_s);
		return 0;
	}
	window->to_s = at[join].stream_s;
	window->end_s = at[to - 1].stream_s;
	course->history = HISTORY;
	t->pairings.count -= join - HISTORY;
	memmove(at, at + join - HISTORY, t->pairings.count * sizeof(*at));
	return 0;
}

/* Returns whether the worker got a window. */
static bool next_window(struct worker *worker)
{
	struct pass *pass = worker->pass;
	struct leap_course *course = pass->course;
	struct leap_tracker *t = &course->tracker;

	while (!pass->stop) {
		bool full =
			t->pairings.count >= course->history + CORE + MARGIN;
		int err;

		if (full || (t->ended && t->locked)) {
			err = hand_out(worker, !full);
			pass->stop = err ? err : !full;
			return !err;
		}
		err = t->ended ? 1 :
				 leap_tracker_step(t, pass->w, pass->segment);
		if (err == -EBUSY)
			break;
		pass->stop = err;
	}
	return false;
}

/* Keeps in `range` the lowest and the highest of itself and `residual`. */
static void stretch(struct leap_residual range[2],
		    struct leap_residual residual)
{
	if (residual.miss_s < range[0].miss_s)
		range[0] = residual;
	if (residual.miss_s > range[1].miss_s)
		range[1] = residual;
}

/*
 * Residuals come in twos, which are the extremes of a run of matches. The runs
 * double in length whenever there would be too many.
 */
static int add_residual(struct leap_course *course,
			struct leap_residual residual)
{
	struct leap_segment_map *map = &course->outcome.map;
	struct leap_residual *at = map->residuals.at;
	const struct leap_residual alone[2] = { residual, residual };
	size_t index = course->residual_count++;
	size_t run = 4;

	if (index < MOST_RESIDUALS)
		return LEAP_PUSH(map->residuals, residual);
	while (index / run >= MOST_RESIDUALS / 2)
		run *= 2;
	if (index % run) {
		stretch(at + map->residuals.count - 2, residual);
		return 0;
	}
	if (map->residuals.count == MOST_RESIDUALS) {
		for (size_t i = 0; i < MOST_RESIDUALS; i += 4) {
			struct leap_residual range[2] = { at[i], at[i] };

			for (size_t n = 1; n < 4; n++)
				stretch(range, at[i + n]);
			memcpy(at + i / 2, range, sizeof(range));
		}
		map->residuals.count /= 2;
	}
	return LEAP_APPEND(map->residuals, alone, 2);
}

static int note_residuals(struct leap_course *course,
			  const struct leap_fit_window *window)
{
	for (size_t i = 0; i < window->count; i++) {
		const struct leap_pairing *at = &window->pairings[i];
		double mark_s = (at->early_s + at->late_s) / 2;
		double edge_s =
			leap_map_at_stream(&course->outcome.map, at->stream_s)
				.host_s;

		if (leap_fit_owns(window, at->stream_s) &&
		    add_residual(course, (struct leap_residual){
						 mark_s, edge_s - mark_s }))
			return -ENOMEM;
	}
	return 0;
}

/*
 * The shared knot keeps the earlier window's time. The later window's bound
 * holds about its own time there, so it grows by the distance between the two.
 * The bounds are without their slack until the segment is finished.
 */
static int join_piece(struct leap_wire_outcome *outcome,
		      struct leap_fit_piece *piece)
{
	struct leap_segment_map *map = &outcome->map;
	struct leap_knot *knots = piece->knots.at;
	size_t shared = map->knots.count > 0;

	for (size_t k = 0; k < piece->knots.count; k++)
		knots[k].err_s -= piece->slack_s;
	outcome->slack_s = leap_max(outcome->slack_s, piece->slack_s);
	if (shared) {
		struct leap_knot *join = &map->knots.at[map->knots.count - 1];

		join->err_s = leap_max(
			join->err_s,
			knots->err_s + fabs(knots->host_s - join->host_s));
	}
	map->edges_matched += piece->ties;
	outcome->jitter_s = leap_max(outcome->jitter_s, piece->jitter_s);
	return LEAP_APPEND(map->knots, knots + shared,
			   piece->knots.count - shared);
}

static int collect(struct worker *worker)
{
	struct leap_course *course = worker->pass->course;
	int err = worker->err;

	if (err == -EDOM)
		course->outcome.refusal = err;
	if (!err)
		err = join_piece(&course->outcome, &worker->piece);
	if (!err && worker->pass->w->job->keep_residuals)
		err = note_residuals(course, &worker->window);
	return err;
}

static bool is_busy(const struct worker *worker)
{
	return worker->has_window || worker->stretch;
}

static int exchange(void *self, size_t from, size_t to)
{
	struct worker *worker = self;
	struct pass *pass = worker->pass;
	int err = worker->has_window ? collect(worker) : 0;

	(void)from;
	(void)to;
	if (err)
		return err;
	pass->busy -= is_busy(worker);
	pass->ahead.finished += worker->stretch != NULL;
	worker->has_window = next_window(worker);
	worker->stretch = NULL;
	if (pass->w->ahead && !pass->stop)
		worker->stretch =
			leap_ahead_begin(&pass->ahead, &worker->wire,
					 pass->course->tracker.scan.next_block);
	pass->busy += is_busy(worker);
	return pass->busy ? 0 : -ECANCELED;
}

static void work(void *self)
{
	struct worker *worker = self;
	const struct leap_wiring *w = worker->pass->w;
	const struct leap_marks *marks = w->job->marks;

	if (worker->stretch)
		leap_stretch_read(
			worker->stretch, &worker->wire, &w->levels,
			marks->capture == worker->wire.capture ? marks : NULL);
	if (worker->has_window)
		worker->err = leap_fit(&worker->window, &worker->piece);
}

/* Returns -ENOMEM, or else what stopped the tracker, or 1 at the end. */
static int advance(struct leap_course *course, struct leap_wiring *w,
		   const struct leap_segment *segment)
{
	struct pass pass = {
		.course = course,
		.w = w,
		.segment = segment,
		.ahead = { .next_block = course->tracker.scan.next_block,
			   .end_block = segment->first_block +
					segment->block_count },
	};
	struct worker workers[2] = { { .pass = &pass }, { .pass = &pass } };
	bool shared =
		pass.ahead.end_block - pass.ahead.next_block > THREAD_BLOCKS;
	int err = 0;

	if (course->outcome.refusal)
		return 1;
	for (size_t i = 0; shared && !err && i < LEAP_COUNT(workers); i++) {
		workers[i].wire = w->wire;
		err = leap_wire_open(&workers[i].wire, w->wire.levels);
	}
	w->ahead = shared ? &pass.ahead : NULL;
	/* The number of windows is not known, so exchange() ends the job. */
	if (!err)
		err = leap_batches_run((struct leap_batches){
			.count = SIZE_MAX,
			.batch = 1,
			.exchange = exchange,
			.work = work,
			.workers = { workers, shared ? workers + 1 : NULL },
		});
	w->ahead = NULL;
	leap_ahead_free(&pass.ahead);
	for (size_t i = 0; i < LEAP_COUNT(workers); i++) {
		leap_wire_close(&workers[i].wire);
		free(workers[i].pairings.at);
		free(workers[i].piece.knots.at);
	}
	return err == -ECANCELED ? pass.stop : err;
}

/*
 * Two runs with the same random seed have the same pattern of marks. Only the
 * arrival times can then show that the marks belong to the other run.
 */
static int check_against_arrivals(const struct leap_wiring *w,
				  const struct leap_segment_map *map)
{
	const struct leap_knot *first = map->knots.at;
	struct leap_arrivals arrivals;
	bool allowed;

	if (w->job->kinship != LEAP_HOST_SAME)
		return 0;
	if (leap_arrivals_gather(w->wire.capture, map->stream, map->segment,
				 &w->clock, &arrivals))
		return -ENOMEM;
	allowed = leap_arrivals_allow(&arrivals, first->stream_s, first->host_s,
				      0, 0.02, WRONG_RUN_S + first->err_s);
	free(arrivals.list.at);
	return allowed ? 0 : -ETIME;
}

static int finish(struct leap_course *course, struct leap_wiring *w,
		  const struct leap_segment *segment)
{
	struct leap_wire_outcome *outcome = &course->outcome;
	struct leap_segment_map *map = &outcome->map;
	struct leap_tracker *t = &course->tracker;
	int err = advance(course, w, segment);

	if (err > 0)
		err = outcome->refusal;
	map->edges_found = leap_scan_found(&t->scan);
	if (!err && t->locked) {
		for (size_t k = 0; k < map->knots.count; k++)
			map->knots.at[k].err_s +=
				outcome->slack_s + t->ambiguity_s;
		map->method = LEAP_SYNC_WIRE;
		map->inverted = t->inverted;
		outcome->last_mark = t->holes.last.mark;
		err = check_against_arrivals(w, map);
		if (!err)
			err = leap_holes_close(&t->holes, w, map);
	}
	outcome->refusal = err;
	outcome->jump_s = t->jump_s;
	outcome->timed = t->timed;
	outcome->restless = t->restless;
	outcome->damaged_blocks = t->scan.damaged_blocks;
	outcome->ambiguity_s = t->ambiguity_s;
	outcome->worst_hole = t->holes.worst;
	return err == -ENOMEM ? err : 0;
}

/* Gives `copy`, a plain copy of the array `array`, items of its own. */
#define COPY(copy, array)                                      \
	((copy).at = NULL, (copy).count = (copy).capacity = 0, \
	 (array).count ? LEAP_APPEND(copy, (array).at, (array).count) : 0)

int leap_segment_map_copy(struct leap_segment_map *copy,
			  const struct leap_segment_map *map)
{
	int err;

	*copy = *map;
	err = COPY(copy->knots, map->knots);
	return COPY(copy->residuals, map->residuals) ? -ENOMEM : err;
}

static int copy_course(struct leap_course *copy,
		       const struct leap_course *course)
{
	const struct leap_tracker *t = &course->tracker;
	bool failed;

	*copy = *course;
	failed =
		leap_segment_map_copy(&copy->outcome.map, &course->outcome.map);
	failed |= COPY(copy->tracker.pairings, t->pairings) != 0;
	failed |= COPY(copy->tracker.scan.crossings, t->scan.crossings) != 0;
	return failed ? -ENOMEM : 0;
}

int leap_course_run(struct leap_course *course, struct leap_wiring *w,
		    size_t segment, size_t hint_mark,
		    struct leap_wire_outcome *outcome)
{
	const struct leap_wire_outcome fresh = {
		.map = { .stream = w->wire.stream, .segment = segment },
		.last_mark = hint_mark,
	};
	const struct leap_segment *part = leap_job_segment(w->job, &fresh.map);
	struct leap_course copy;
	int err;

	*outcome = fresh;
	if (!course->started)
		*course = (struct leap_course){
			.started = true,
			.tracker = leap_tracker_start(part, hint_mark),
			.outcome = fresh,
		};
	w->finishing = false;
	if (advance(course, w, part) == -ENOMEM)
		return -ENOMEM;
	w->finishing = true;
	w->wanted_marks = false;
	err = copy_course(&copy, course);
	if (!err)
		err = finish(&copy, w, part);
	*outcome = copy.outcome;
	copy.outcome = fresh;
	leap_course_free(&copy);
	return err;
}

void leap_outcome_free(struct leap_wire_outcome *outcome)
{
	free(outcome->map.knots.at);
	free(outcome->map.residuals.at);
}

void leap_course_free(struct leap_course *course)
{
	free(course->tracker.scan.crossings.at);
	free(course->tracker.pairings.at);
	leap_outcome_free(&course->outcome);
	*course = (struct leap_course){ 0 };
}
