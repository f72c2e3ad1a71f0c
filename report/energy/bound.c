#include "report/energy/bound.h"

#include <math.h>

#include "base/minmax.h"

#define NOISE_DEVIATIONS 3.1
/*
 * Small steps err at random, so they add in quadrature. For white noise, this
 * factor gives those deviations of the integral.
 */
#define SCATTER_FACTOR (M_SQRT2 * NOISE_DEVIATIONS)
/* An eighth, with a margin for a pulse that lies within one of the parts. */
#define BLUR_SHARE (1.0 / 6)
#define BLUR_PARTS 8
/* A step within a window errs by up to a quarter of it, a pulse by more. */
#define WINDOW_SHARE 0.25
#define PULSE_FACTOR 3
/* A caliper so long that no part of its bound is capped by its length. */
#define LONG_S 1e9

/* Sums up the curve from `begin_s` to `end_s`, or at its nearest moment. */
static struct leap_extent around(const struct leap_curve *curve, double begin_s,
				 double end_s)
{
	return leap_curve_extent(curve, leap_min(begin_s, curve->span.end_s),
				 leap_max(end_s, curve->span.begin_s));
}

/*
 * Returns how far power near an end goes beyond its levels on both sides. Such
 * a pulse may be far narrower and higher than the means show.
 */
static double pulse_w(const struct leap_curve *curve, double at_s,
		      double reach_s, const struct leap_extent *near)
{
	double before_w = around(curve, at_s - reach_s, at_s - reach_s).max;
	double after_w = around(curve, at_s + reach_s, at_s + reach_s).max;

	return leap_max(near->max - leap_max(before_w, after_w),
			leap_min(before_w, after_w) - near->min);
}

/*
 * A running mean rounds off a step by up to an eighth of its window. The mean's
 * slope, times the window, is the difference between the true powers at the
 * window's two ends, and so gives the step's height even in a short pulse.
 */
static double blur_j(const struct leap_curve *curve, double at_s)
{
	const struct leap_sensor *sensor = &curve->sensor;
	double window_s = sensor->blur_s;
	double part_s = leap_max(window_s / BLUR_PARTS, sensor->fresh_s);
	double from_s = at_s - window_s / 2 - sensor->early_s;
	double reach_s = window_s + sensor->early_s + sensor->late_s;
	size_t parts = (size_t)leap_min(ceil(reach_s / part_s), 4 * BLUR_PARTS);
	double steepest = 0;
	double height_w;

	part_s = leap_max(part_s, reach_s / (double)parts);
	for (size_t i = 0; i < parts; i++) {
		double begin_s = from_s + (double)i * part_s;
		struct leap_extent part =
			around(curve, begin_s, begin_s + part_s);

		steepest = leap_max(steepest, (part.max - part.min) / part_s);
	}
	height_w = steepest * window_s;
	/* A few readings in each window hardly show a short pulse's slope. */
	if (part_s > window_s / 4) {
		struct leap_extent near = around(curve, at_s - 1.5 * window_s,
						 at_s + 1.5 * window_s);

		height_w = leap_max(
			height_w,
			1.5 * PULSE_FACTOR *
				pulse_w(curve, at_s, 1.5 * window_s, &near));
	}
	return BLUR_SHARE * window_s * height_w;
}

/*
 * Returns for how long power near an end may be counted on its wrong side, and
 * sets the length of the cell there. A step may lie anywhere between two point
 * samples. A mean is exact at its own ends, and least so midway.
 */
static double sampling_s(const struct leap_curve *curve, double at_s,
			 struct leap_curve_cell *cell)
{
	const struct leap_sensor *sensor = &curve->sensor;
	bool as_read = sensor->method == LEAP_AS_READ;
	double usual_s = as_read ? sensor->poll_s : sensor->fresh_s;
	double length_s;

	*cell = (struct leap_curve_cell){ at_s, at_s, 0 };
	if (!leap_stream_is_clocked(
		    &curve->axis->header->streams[curve->stream]) ||
	    !as_read)
		*cell = leap_curve_cell_at(curve, at_s);
	length_s = cell->end_s - cell->begin_s;
	if (as_read && sensor->kind != LEAP_POINT && sensor->late_s == 0)
		return leap_min(length_s / 2,
				2 * (leap_min(at_s - cell->begin_s,
					      cell->end_s - at_s) +
				     sensor->age_s));
	if (length_s < 1.25 * usual_s || sensor->method == LEAP_FROM_LAGGING) {
		length_s = usual_s;
		cell->begin_s = cell->end_s = at_s;
	}
	if (sensor->method == LEAP_FROM_MEANS)
		return WINDOW_SHARE * length_s;
	return (length_s + (as_read ? sensor->response.update_s : 0)) / 2;
}

/*
 * The first term is for placement: the duration is known, so moving the caliper
 * by `err_s` trades power near the end for power at the caliper's mean, for no
 * longer than the caliper can last.
 */
static double end_j(const struct leap_curve *curve, double at_s, double err_s,
		    double mean_w, double span_s, double stretch_s,
		    double *nearest_w)
{
	const struct leap_sensor *sensor = &curve->sensor;
	struct leap_curve_cell cell;
	double wrong_s = sampling_s(curve, at_s, &cell);
	double reach_s = err_s + sensor->fresh_s + sensor->age_s;
	struct leap_extent near;
	double range_w;

	/* A pulse can hide in a mean, so means need a wider look around. */
	if (sensor->kind != LEAP_POINT || sensor->method == LEAP_FROM_MEANS)
		reach_s += sensor->fresh_s;
	else if (sensor->method == LEAP_AS_READ)
		reach_s += sensor->response.update_s;
	/* A cell that is longer than that still has its neighbours seen. */
	leap_curve_sum(
		curve, leap_min(at_s - reach_s, cell.begin_s - reach_s / 1024),
		leap_max(at_s + reach_s, cell.end_s + reach_s / 1024), &near);
	*nearest_w = leap_max(*nearest_w, leap_max(near.max, -near.min));
	range_w = near.max - near.min;
	if (sensor->method == LEAP_FROM_MEANS ||
	    (sensor->kind == LEAP_MEAN && curve->longest_wait_s < INFINITY))
		range_w = leap_max(
			range_w,
			PULSE_FACTOR * pulse_w(curve, at_s, reach_s, &near));
	return leap_min(err_s, span_s + stretch_s) *
		       leap_max(near.max - mean_w, mean_w - near.min) +
	       leap_min(wrong_s, span_s) * range_w +
	       leap_min(cell.doubt,
			span_s * leap_max(curve->most, -curve->least)) +
	       (sensor->blur_s > 0 ? blur_j(curve, at_s) : 0);
}

/*
 * Returns the most that the integral changes if the caliper moves by up to
 * `move_s`, which may be negative. It then trades one end's power for the
 * other's.
 */
static double shift_j(const struct leap_curve *curve, const double ends_s[2],
		      double move_s)
{
	struct leap_extent near[2];

	if (move_s == 0)
		return 0;
	for (int i = 0; i < 2; i++)
		near[i] = around(curve, ends_s[i] + leap_min(move_s, 0),
				 ends_s[i] + leap_max(move_s, 0));
	return fabs(move_s) *
	       leap_max(near[1].max - near[0].min, near[0].max - near[1].min);
}

/* Returns the error from the steps and late samples between the ends. */
static struct leap_bound inside_of(const struct leap_curve *curve,
				   const struct leap_extent *inside,
				   double span_s)
{
	const struct leap_sensor *sensor = &curve->sensor;
	/* Among a few steps, their plain sum is the tighter bound. */
	double cells = span_s / sensor->poll_s + 1;
	double factor =
		cells < LEAP_SHORT_PERIODS ? sqrt(cells) : SCATTER_FACTOR;
	double scatter_j =
		sensor->slack_s * factor * sqrt((double)inside->steps.scatter);
	double range_w = inside->flags & LEAP_FLAG_GAP ?
				 curve->ceiling - curve->floor :
				 curve->most - curve->least;

	return (struct leap_bound){
		inside->unseen_s * range_w +
			sensor->slack_s * inside->steps.sharp + scatter_j,
		scatter_j
	};
}

/* Where a step can be far off in time, its scatter has the noise already. */
static void add_noise(struct leap_bound *bound,
		      const struct leap_sensor *sensor, double span_s)
{
	double whole_j;

	if (!(sensor->noise > 0) || sensor->slack_s >= sensor->fresh_s / 2)
		return;
	whole_j =
		hypot(bound->whole_j,
		      NOISE_DEVIATIONS * sensor->noise *
			      sqrt(span_s * leap_min(span_s, sensor->fresh_s)));
	bound->scatter_j += whole_j - bound->whole_j;
	bound->whole_j = whole_j;
}

struct leap_bound leap_bound_of(const struct leap_curve *curve,
				const double ends_s[2], const double errs_s[2],
				double stretch_s,
				const struct leap_extent *inside)
{
	const struct leap_sensor *sensor = &curve->sensor;
	double span_s = ends_s[1] - ends_s[0];
	double mean_w = span_s > 0 ? inside->integral / span_s : inside->max;
	double nearest_w = 0;
	struct leap_bound bound = { 0 };

	if (leap_curve_has_inside(curve))
		bound = inside_of(curve, inside, span_s);
	for (int i = 0; i < 2; i++)
		bound.whole_j += end_j(curve, ends_s[i], errs_s[i], mean_w,
				       span_s, stretch_s, &nearest_w);
	/*
	 * A digit that the counter has yet to show passes for an age as well.
	 */
	bound.whole_j += leap_max(leap_min(sensor->age_s, span_s) * nearest_w,
				  sensor->digit_j);
	bound.whole_j += leap_max(shift_j(curve, ends_s, -sensor->early_s),
				  shift_j(curve, ends_s, sensor->late_s));
	add_noise(&bound, sensor, span_s);
	return bound;
}

struct leap_bound leap_bound_of_inside(const struct leap_curve *curve,
				       const struct leap_extent *inside,
				       double span_s)
{
	const struct leap_sensor *sensor = &curve->sensor;
	struct leap_bound bound = { 0 };
	struct leap_bound noise = { 0 };

	if (leap_curve_has_inside(curve))
		bound = inside_of(curve, inside, LONG_S);
	add_noise(&noise, sensor, leap_max(span_s, sensor->fresh_s));
	return (struct leap_bound){ bound.whole_j + noise.whole_j,
				    bound.scatter_j + noise.scatter_j };
}

double leap_bound_of_end(const struct leap_curve *curve, double at_s)
{
	double nearest_w = 0;
	double bound_j = end_j(curve, at_s, 0, 0, LONG_S, 0, &nearest_w);

	return bound_j +
	       leap_max(curve->sensor.age_s * nearest_w, curve->sensor.digit_j);
}
