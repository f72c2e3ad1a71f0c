#include "report/profile/scales.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "report/energy/curve_build.h"

#define WIDENING 3 /* from one scale to the next */
#define BINS_PER_WIDTH 2 /* of the narrowest scale */
/* This keeps the memory of a long capture to about 50 MiB. */
#define MOST_WINDOWS 500000
/*
 * A Gaussian of this many periods leaves 0.01 % of the ripple that a sensor's
 * updates or polls make.
 */
#define RIPPLE_PERIODS 0.7
/* A sensor's blur is no Gaussian, so it must be a small part of a window. */
#define BLUR_WIDTHS 1.5
#define BLUR_DOUBT 0.15

/* What a sensor does to power on average, apart from its lag. */
struct kernel {
	double shift_s;
	double blur_s2;
	double lag_s;
	double unsure_s2; /* a window or lag that it may or may not have */
};

/*
 * A counter takes in energy at its next update, shows it at the next poll, and
 * has it spread back to the poll before. Any other reading is as old as an
 * update, is a mean over its window, and is spread over one poll.
 */
static struct kernel kernel_of(const struct leap_sensor *sensor)
{
	struct leap_response is = sensor->response;
	double poll_s = sensor->poll_s;
	struct kernel kernel = { 0 };

	if (sensor->doubtful) {
		kernel.unsure_s2 =
			is.window_s * is.window_s / 12 + is.lag_s * is.lag_s;
		is.window_s = is.lag_s = 0;
	}
	if (sensor->counts) {
		is.window_s = sensor->blur_s;
		kernel.blur_s2 = poll_s * poll_s / 12;
	} else if (sensor->kind == LEAP_MEAN) {
		is.update_s = is.update_s > 1.1 * poll_s ? is.update_s : 0;
		is.window_s = leap_max(is.window_s, poll_s);
		kernel.shift_s = -poll_s / 2;
	}
	kernel.shift_s += is.delay_s + (is.update_s + is.window_s) / 2 -
			  sensor->discounted_s;
	kernel.blur_s2 += (poll_s * poll_s + is.update_s * is.update_s +
			   is.window_s * is.window_s) /
			  12;
	kernel.lag_s = is.lag_s;
	return kernel;
}

static double narrowest_s(const struct leap_sensor *sensor)
{
	struct kernel kernel = kernel_of(sensor);
	double blur_s = sqrt(kernel.blur_s2);

	return leap_max(BLUR_WIDTHS * blur_s,
			hypot(blur_s, RIPPLE_PERIODS * sensor->fresh_s));
}

/* One rail's readings, in equal bins. Bin 0 is centred on `first_s`. */
struct bins {
	size_t count;
	double first_s;
	double length_s;
	double *power_w;
	float *known; /* the share of each bin that has readings */
	double shift_s;
	bool points;
	struct leap_readout latest;
};

static void spread(struct bins *bins, double begin_s, double end_s,
		   double power_w)
{
	double origin_s = bins->first_s + bins->shift_s - bins->length_s / 2;
	double from = leap_max((begin_s - origin_s) / bins->length_s, 0);
	double to = leap_min((end_s - origin_s) / bins->length_s,
			     (double)bins->count);

	while (from < to) {
		size_t at = (size_t)from;
		double next = leap_min((double)(at + 1), to);

		bins->power_w[at] += power_w * (next - from);
		bins->known[at] += (float)(next - from);
		from = next;
	}
}

static int take_reading(void *context, const struct leap_readout *now)
{
	struct bins *bins = context;
	double begin_s = bins->latest.time_s;

	if (!now->opens && bins->points) {
		double middle_s = (begin_s + now->time_s) / 2;

		spread(bins, begin_s, middle_s, bins->latest.value);
		begin_s = middle_s;
	}
	if (!now->opens)
		spread(bins, begin_s, now->time_s, now->value);
	bins->latest = *now;
	return 0;
}

struct tap {
	double power;
	double slope;
};

/*
 * The taps add what the sensor's blur and the bins' lack of a whole window. The
 * true power is the reading plus the lag times its slope.
 */
static void make_taps(struct tap *taps, size_t reach, double bin_s,
		      double width_s, const struct kernel *kernel)
{
	double own_s2 =
		width_s * width_s - kernel->blur_s2 - bin_s * bin_s / 12;
	double sum = 0;
	double second_s2 = 0;

	for (size_t i = 0; i <= 2 * reach; i++) {
		double at_s = ((double)i - (double)reach) * bin_s;

		taps[i].power = exp(-at_s * at_s / (2 * own_s2));
		sum += taps[i].power;
		second_s2 += taps[i].power * at_s * at_s;
	}
	/* The cut tails must not make a constant seem to bend. */
	own_s2 = second_s2 / sum;
	for (size_t i = 0; i <= 2 * reach; i++) {
		double at_s = ((double)i - (double)reach) * bin_s;
		double level = taps[i].power / sum;
		double rise = level * at_s / own_s2;
		double bend = level * (at_s * at_s / own_s2 - 1) / own_s2;

		taps[i].power = level + kernel->lag_s * rise;
		taps[i].slope = width_s * (rise + kernel->lag_s * bend);
	}
}

static int add_to_scale(struct leap_width *scale, const struct bins *bins,
			const struct kernel *kernel)
{
	size_t width = (size_t)lround(scale->width_s / bins->length_s);
	size_t reach = LEAP_WINDOW_REACH * width;
	struct tap *taps = calloc(2 * reach + 1, sizeof(*taps));

	if (!taps)
		return -ENOMEM;
	make_taps(taps, reach, bins->length_s, scale->width_s, kernel);
	for (size_t j = 0; j < scale->count; j++) {
		size_t centre = j * LEAP_WINDOW_SPACING * width;
		struct tap sum = { 0 };

		if (centre < reach || centre + reach >= bins->count)
			sum = (struct tap){ NAN, NAN };
		for (size_t i = 0; i <= 2 * reach && !isnan(sum.power); i++) {
			double power_w = bins->power_w[centre - reach + i];

			sum.power += taps[i].power * power_w;
			sum.slope += taps[i].slope * power_w;
		}
		scale->power_w[j] += sum.power;
		scale->slope_w[j] += sum.slope;
	}
	free(taps);
	return 0;
}

static int add_rail(struct leap_scales *scales, const struct leap_curve *curve)
{
	const struct kernel kernel = kernel_of(&curve->sensor);
	struct bins bins = {
		.count = scales->of->count * LEAP_WINDOW_SPACING *
			 BINS_PER_WIDTH,
		.first_s = scales->first_s,
		.length_s = scales->of->width_s / BINS_PER_WIDTH,
		.shift_s = kernel.shift_s,
		.points = curve->sensor.kind == LEAP_POINT,
	};
	int ret = -ENOMEM;

	scales->lag_s = leap_max(scales->lag_s, kernel.lag_s);
	scales->doubt_s2 =
		leap_max(scales->doubt_s2,
			 BLUR_DOUBT * kernel.blur_s2 + kernel.unsure_s2);
	if (bins.points &&
	    kernel.lag_s + curve->sensor.response.window_s <
		    curve->sensor.fresh_s / 2 &&
	    curve->piece_count &&
	    (!scales->instants || curve->period_s > scales->instants->period_s))
		scales->instants = curve;
	bins.power_w = calloc(bins.count, sizeof(*bins.power_w));
	bins.known = calloc(bins.count, sizeof(*bins.known));
	if (bins.power_w && bins.known)
		ret = leap_curve_walk(curve, take_reading, &bins);
	for (size_t i = 0; i < bins.count && !ret; i++)
		if (!(fabsf(bins.known[i] - 1) < 0.01F))
			bins.power_w[i] = NAN;
	for (size_t i = 0; i < scales->count && !ret; i++)
		ret = add_to_scale(&scales->of[i], &bins, &kernel);
	free(bins.power_w);
	free(bins.known);
	return ret;
}

int leap_scales_make(struct leap_scales *scales,
		     const struct leap_report *report, size_t rail,
		     double least_width_s, double most_width_s)
{
	const struct leap_board *board = report->board;
	double span_s = report->axis->end_s - report->axis->begin_s;
	double width_s = leap_max(least_width_s,
				  span_s / MOST_WINDOWS / LEAP_WINDOW_SPACING);
	int ret = 0;

	*scales = (struct leap_scales){ .first_s = report->axis->begin_s };
	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail))
			width_s = leap_max(
				narrowest_s(
					&leap_report_curve(report, i)->sensor),
				width_s);
	do {
		struct leap_width *scale = &scales->of[scales->count++];

		scale->width_s = width_s;
		scale->count =
			1 + (size_t)(span_s / width_s / LEAP_WINDOW_SPACING);
		scale->power_w = calloc(2 * scale->count, sizeof(double));
		if (!scale->power_w)
			return -ENOMEM;
		scale->slope_w = scale->power_w + scale->count;
		width_s *= WIDENING;
	} while (width_s <= most_width_s && scales->count < LEAP_MOST_SCALES);
	for (size_t i = 0; i < board->rail_count && !ret; i++)
		if (leap_rail_counts_in(board, i, rail))
			ret = add_rail(scales, leap_report_curve(report, i));
	return ret;
}

void leap_scales_free(struct leap_scales *scales)
{
	for (size_t i = 0; i < scales->count; i++)
		free(scales->of[i].power_w);
}
