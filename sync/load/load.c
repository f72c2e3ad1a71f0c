/*
 * Maps segments by the patterns that a switched load left in a rail. sighting.c
 * finds the patterns, refine.c times them, and the map is a line through them.
 */
#include <math.h>

#include "base/minmax.h"
#include "base/number.h"
#include "sync/arrival.h"
#include "sync/context.h"
#include "sync/load/refine.h"
#include "sync/load/sighting.h"

/*
 * How far the clocks' relative rate may stray from its mean, where no mark
 * shows it. It is a design choice. Half-way between patterns an hour apart, it
 * adds 18 ms to the bound.
 */
#define WANDER 10e-6
/*
 * The standard deviation of the prior on the drift. It is the loosest of the
 * common oscillator stabilities that arrival.h cites.
 */
#define USUAL_DRIFT 100e-6

/* The search of one stream. */
struct hunt {
	const struct leap_sync_job *job;
	struct leap_binner binner;
	struct leap_shape shapes[2];
	size_t shape_count;
};

/* The line through two patterns, or through one at the nominal rate. */
struct course {
	struct leap_knot first, last;
	double rate; /* host seconds per stream second */
	double rate_err;
	double sag_s; /* what wander adds to the bound half-way between them */
};

/*
 * Energies are integrated over the host's seconds, so a drift that is mostly
 * noise would scale them all. The drift is therefore shrunk towards 0, as the
 * mean of a Gaussian posterior is. The bound grows by the same shift.
 */
static struct course course_through(const struct leap_placing *a,
				    const struct leap_placing *b)
{
	struct course course = { .first = a->middle, .last = b->middle };
	double span_s = b->middle.stream_s - a->middle.stream_s;
	double excess_s = b->middle.host_s - a->middle.host_s - span_s;
	double noise =
		a->scatter_s * a->scatter_s + b->scatter_s * b->scatter_s;
	double usual_s = USUAL_DRIFT * span_s;
	double shift_s = excess_s / 2 * noise / (noise + usual_s * usual_s);

	course.first.host_s += shift_s;
	course.last.host_s -= shift_s;
	course.first.err_s += fabs(shift_s);
	course.last.err_s += fabs(shift_s);
	course.rate = (course.last.host_s - course.first.host_s) / span_s;
	course.rate_err =
		WANDER +
		leap_min((course.first.err_s + course.last.err_s) / span_s,
			 LEAP_MOST_DRIFT + fabs(course.rate - 1));
	course.sag_s =
		leap_min(LEAP_CRYSTAL_CURVATURE_PER_S * span_s / 2, WANDER) *
		span_s / 2;
	return course;
}

static struct leap_knot point_of(const struct course *course, double stream_s)
{
	const struct leap_knot *first = &course->first, *last = &course->last;
	double since_s = stream_s - first->stream_s;
	struct leap_knot knot = { .stream_s = stream_s,
				  .host_s = first->host_s +
					    since_s * course->rate };

	if (since_s <= 0) {
		knot.err_s = first->err_s - since_s * course->rate_err;
	} else if (stream_s >= last->stream_s) {
		knot.err_s = last->err_s +
			     (stream_s - last->stream_s) * course->rate_err;
	} else {
		double share = since_s / (last->stream_s - first->stream_s);

		knot.err_s = first->err_s +
			     share * (last->err_s - first->err_s) +
			     course->sag_s * (1 - fabs(2 * share - 1));
	}
	return knot;
}

static int add_knots(const struct course *course,
		     const struct leap_segment *segment,
		     struct leap_segment_map *map)
{
	const double inner_s[] = {
		course->first.stream_s,
		(course->first.stream_s + course->last.stream_s) / 2,
		course->last.stream_s,
	};
	double at_s = segment->begin_s;
	int err = LEAP_PUSH(map->knots, point_of(course, at_s));

	for (size_t i = 0; i < LEAP_COUNT(inner_s) && !err; i++) {
		if (inner_s[i] < at_s + LEAP_CLOSEST_KNOTS_S ||
		    inner_s[i] > segment->end_s - LEAP_CLOSEST_KNOTS_S)
			continue;
		at_s = inner_s[i];
		err = LEAP_PUSH(map->knots, point_of(course, at_s));
	}
	return err ? err :
		     LEAP_PUSH(map->knots, point_of(course, segment->end_s));
}

/*
 * Times the patterns exactly, and makes the knots. The exact times may still
 * show that the patterns are misspaced, and the map then gets no knots.
 */
static int place(struct hunt *hunt, struct leap_sighting *sighting,
		 struct leap_segment_map *map)
{
	struct leap_placing at[2] = { 0 };
	struct course course = { .rate = 1, .rate_err = LEAP_CRYSTAL_SPREAD };
	size_t count = 0, marks = 0;

	hunt->binner.rail = sighting->rail;
	for (size_t i = 0; i < hunt->shape_count; i++) {
		if (isnan(sighting->start_s[i]))
			continue;
		if (leap_refine(&hunt->binner, &hunt->shapes[i],
				sighting->start_s[i], &at[count++]))
			return -ENOMEM;
		marks += hunt->shapes[i].count;
	}
	if (count == 2) {
		const struct leap_knot *a = &at[0].middle, *b = &at[1].middle;
		double apart_s = b->host_s - a->host_s;

		sighting->excess_s = b->stream_s - a->stream_s - apart_s;
		if (fabs(sighting->excess_s) >
		    LEAP_MOST_DRIFT * apart_s + a->err_s + b->err_s) {
			sighting->verdict = LEAP_MISSPACED;
			return 0;
		}
		course = course_through(&at[0], &at[1]);
	} else {
		course.first = course.last = at->middle;
		leap_job_warn(
			hunt->job,
			"only one of the load's two patterns lies in segment "
			"%zu, so the drift is unknown and the bound grows away "
			"from it; keep the meter running until the marks end",
			map->segment + 1);
	}
	map->method = LEAP_SYNC_LOAD;
	map->rail = sighting->rail;
	map->strength = sighting->strength;
	map->lag_s = leap_max(at[0].lag_s, at[1].lag_s);
	map->edges_matched = map->marks_expected = marks;
	return add_knots(&course, hunt->binner.segment, map);
}

static void keep_better(struct leap_sighting *best,
			const struct leap_sighting *other)
{
	if (other->verdict > best->verdict ||
	    (other->verdict == best->verdict &&
	     other->strength >= best->strength))
		*best = *other;
}

static int map_segment(struct hunt *hunt, struct leap_segment_map *map,
		       struct leap_sighting *best)
{
	const struct leap_board *board = hunt->job->board;
	const struct leap_rail *chosen = hunt->job->rail;
	bool is_chosen = chosen && chosen->stream == map->stream;

	hunt->binner.segment = leap_job_segment(hunt->job, map);
	for (size_t i = 0; i < board->rail_count; i++) {
		struct leap_sighting sighting;

		if (board->rails[i].stream != map->stream ||
		    (is_chosen && &board->rails[i] != chosen))
			continue;
		hunt->binner.rail = i;
		if (leap_sight(&hunt->binner, hunt->shapes, hunt->shape_count,
			       &sighting))
			return -ENOMEM;
		keep_better(best, &sighting);
	}
	return best->verdict == LEAP_SEEN ? place(hunt, best, map) : 0;
}

static int refuse(const struct hunt *hunt, const struct leap_sighting *best)
{
	const char *rail = hunt->job->board->rails[best->rail].name;
	double needed =
		hunt->shape_count == 2 ? LEAP_STRONG_PAIR : LEAP_STRONG_ALONE;

	switch (best->verdict) {
	case LEAP_AMBIGUOUS:
		return leap_job_fail(
			hunt->job, -ENOTUNIQ,
			"ambiguous: the load's pattern matches rail \"%s\" "
			"about as well in several places; give a capture that "
			"holds this run once, or choose another rail with "
			"`leap sync --rail`",
			rail);
	case LEAP_MISSPACED:
		return leap_job_fail(
			hunt->job, -EDOM,
			"the load's two patterns lie %s %s in rail \"%s\" than "
			"in the marks, which no clock explains; check the "
			"sample rate, and whether the meter lost samples",
			leap_si(fabs(best->excess_s), "s").text,
			best->excess_s > 0 ? "further apart" : "closer", rail);
	case LEAP_HALF_SEEN:
		return leap_job_fail(
			hunt->job, -ENOENT,
			"rail \"%s\" shows one of the load's patterns, but not "
			"the other where it is due; keep the machine quiet "
			"before and after the workload, and repeat the run",
			rail);
	default:
		return leap_job_fail(
			hunt->job, -ENOENT,
			"the load's pattern is not there: the best match, in "
			"rail \"%s\", is too weak at %s, where %s is needed; "
			"use this run's marks, a rail that feeds the CPU and a "
			"quiet machine, and give a slow meter's rate as "
			"--meter-rate",
			rail, leap_decimals(best->strength, 2).text,
			leap_decimals(needed, 2).text);
	}
}

int leap_map_by_load(const struct leap_sync_job *job,
		     struct leap_segment_map *maps, size_t count)
{
	struct hunt hunt = { .job = job,
			     .binner = { job->capture, job->board } };
	struct leap_sighting best = { 0 };
	int err = 0;

	hunt.shape_count =
		leap_shapes_take(job->marks, job->clock, hunt.shapes);
	if (!hunt.shape_count)
		return leap_job_fail(
			job, -ENODATA,
			"%zu marks make no pattern of a load; record them with "
			"--sync load, and give them as `leap sync RUN MARKS`",
			leap_marks_count(job->marks));
	hunt.binner.reader = leap_block_reader_new((struct leap_block_source){
		.capture = job->capture, .board = job->board });
	if (!hunt.binner.reader)
		return leap_fail_memory(job->diag);
	for (size_t i = 0; i < count && !err; i++) {
		struct leap_sighting sighting = { 0 };

		err = map_segment(&hunt, &maps[i], &sighting);
		keep_better(&best, &sighting);
	}
	leap_block_reader_free(hunt.binner.reader);
	if (err)
		return leap_fail_memory(job->diag);
	return best.verdict == LEAP_SEEN ? 0 : refuse(&hunt, &best);
}
