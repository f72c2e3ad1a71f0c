#include "sync/load/shape.h"

#include <math.h>

#include "base/minmax.h"

/* A first-order model of the supply: `load` decays towards the level `high`. */
struct supply {
	double at_s;
	double load;
	bool high;
};

static bool take(const struct leap_marks *marks, size_t from, size_t count,
		 const struct leap_clock_map *clock, struct leap_shape *shape)
{
	struct leap_event *at = shape->at;
	struct leap_mark mark;

	if (count < LEAP_SHAPE_FEWEST)
		return false;
	mark = leap_marks_at(marks, from);
	shape->host_s = (leap_map_host_s(clock, mark.before_ticks) +
			 leap_map_host_s(clock, mark.after_ticks)) /
			2;
	shape->count = count;
	shape->bracket_s = 0;
	for (size_t i = 0; i < count; i++) {
		mark = leap_marks_at(marks, from + i);
		at[i].early_s = leap_map_host_s(clock, mark.before_ticks) -
				shape->host_s;
		at[i].late_s = leap_map_host_s(clock, mark.after_ticks) -
			       shape->host_s;
		at[i].high = mark.level;
		shape->bracket_s += leap_event_width_s(&at[i]) / (double)count;
	}
	shape->span_s = leap_event_middle_s(&at[count - 1]);
	return shape->span_s > 0 && isfinite(shape->span_s);
}

/* Returns the index of the mark that follows the longest pause. */
static size_t after_silence(const struct leap_marks *marks, size_t count)
{
	uint64_t longest_ticks = 0;
	size_t found = count;

	for (size_t i = 1; i < count; i++) {
		uint64_t ticks = leap_marks_at(marks, i).before_ticks -
				 leap_marks_at(marks, i - 1).before_ticks;

		if (ticks > longest_ticks) {
			longest_ticks = ticks;
			found = i;
		}
	}
	return found;
}

size_t leap_shapes_take(const struct leap_marks *marks,
			const struct leap_clock_map *clock,
			struct leap_shape shapes[2])
{
	size_t count = leap_marks_count(marks);
	size_t head = count, tail, taken;

	if (count < LEAP_SHAPE_FEWEST || !(clock->ticks_per_second > 0))
		return 0;
	/*
	 * leap's own marks are split by count, because a stall within a pattern
	 * may last longer than the pause between the two.
	 */
	if (marks->by_load && count == 2 * (size_t)LEAP_LOAD_MARKS)
		head = LEAP_LOAD_MARKS;
	else if (count > LEAP_LOAD_MARKS)
		head = after_silence(marks, count);
	tail = count - head < LEAP_SHAPE_MOST ? count - head : LEAP_SHAPE_MOST;
	head = head < LEAP_SHAPE_MOST ? head : LEAP_SHAPE_MOST;
	taken = take(marks, 0, head, clock, shapes);
	return taken + take(marks, count - tail, tail, clock, shapes + taken);
}

/* Moves on to `until_s`, and returns the load's integral on the way. */
static double advance(struct supply *supply, double until_s, double lag_s)
{
	double span_s = leap_max(until_s - supply->at_s, 0);
	double aim = supply->high ? 1 : 0;
	double before = supply->load;

	supply->at_s += span_s;
	supply->load =
		aim + (lag_s > 0 ? (before - aim) * exp(-span_s / lag_s) : 0);
	return aim * span_s - lag_s * (supply->load - before);
}

void leap_shape_draw(const struct leap_shape *shape,
		     const struct leap_bins *bins, double start_s, double lag_s,
		     double *load)
{
	double begin_s = bins->begin_s - start_s;
	struct supply supply = { .at_s = leap_min(begin_s, 0),
				 .load = shape->at->high ? 0 : 1,
				 .high = !shape->at->high };
	size_t next = 0;

	/* The first pass only advances to the start of the first bin. */
	for (size_t i = 0; i <= bins->count; i++) {
		double end_s = begin_s + (double)i * bins->step_s;
		double sum_s = 0;

		while (next < shape->count &&
		       leap_event_middle_s(&shape->at[next]) < end_s) {
			sum_s += advance(&supply,
					 leap_event_middle_s(&shape->at[next]),
					 lag_s);
			supply.high = shape->at[next++].high;
		}
		sum_s += advance(&supply, end_s, lag_s);
		if (i)
			load[i - 1] = sum_s / bins->step_s;
	}
}
