#include "report/energy/measure.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/batches.h"
#include "report/energy/pauses.h"
#include "report/energy/reading.h"

/* A batch is large enough that few blocks are decoded by both threads. */
#define BATCH_READINGS 16384
/* A few hundred calipers are worth two threads too, in smaller batches. */
#define FEWEST_BATCHES 4
#define LEAST_BATCH_REGIONS 64

static int refuse_clock(const struct leap_maker *maker,
			const struct leap_caliper_line *caliper)
{
	static const char *const remedies[] = {
		[LEAP_WALL_NONE] =
			"no certain dates; write seconds of the "
			"capture, as in 2.5s, or import with --dates",
		[LEAP_WALL_LOCAL] =
			"dates with no time zone; write them as its "
			"clock showed them, with no Z or offset",
		[LEAP_WALL_UTC] =
			"dates with a time zone; end them in Z, or an "
			"offset such as +01:00",
	};

	if (caliper->start.base == LEAP_TIME_LOCAL ||
	    caliper->start.base == LEAP_TIME_UTC)
		return leap_fail(
			maker->diag, -ENODATA,
			"%s:%u: these times cannot be placed in a capture that "
			"has %s",
			maker->in.control_path, caliper->line,
			remedies[maker->axis.header->streams[0].wall]);
	return leap_fail(
		maker->diag, -ENODATA,
		"%s:%u: the times are %s, which nothing in this run ties to "
		"its samples; give the marks to `leap sync RUN MARKS`, or "
		"write seconds of the capture, as in 2.5s",
		maker->in.control_path, caliper->line,
		caliper->start.base == LEAP_TIME_TICKS ?
			"ticks" :
			"in ns of a host's clock");
}

static int place_caliper(const struct leap_maker *maker,
			 struct leap_region *region)
{
	const struct leap_caliper_line *caliper = region->caliper;
	const struct leap_axis *axis = &maker->axis;
	bool in_seconds = caliper->start.base == LEAP_TIME_CAPTURE;
	struct leap_place ends[2];

	region->start_s = region->duration_s = NAN;
	region->begin_axis_s = region->end_axis_s = NAN;
	region->flags = caliper->flags;
	if (caliper->clock == LEAP_CLOCK_DEVICE) {
		if (caliper->end.base)
			region->duration_s =
				leap_seconds_since(caliper->end.monotonic_ns,
						   caliper->start.monotonic_ns);
		return 0;
	}
	if (leap_axis_place(axis, &caliper->start, caliper->clock, &ends[0]))
		return refuse_clock(maker, caliper);
	region->start_s = in_seconds ?
				  caliper->start.capture_s :
				  leap_axis_to_capture(axis, ends[0].axis_s);
	if (leap_axis_place(axis, &caliper->end, caliper->clock, &ends[1]))
		return 0;
	region->begin_axis_s = ends[0].axis_s;
	region->end_axis_s = ends[1].axis_s;
	region->duration_s = in_seconds ?
				     caliper->end.capture_s - region->start_s :
				     ends[1].axis_s - ends[0].axis_s;
	return 0;
}

static void place_capture(const struct leap_maker *maker,
			  struct leap_region *region)
{
	const struct leap_capture *capture = maker->in.capture;
	const struct leap_axis *axis = &maker->axis;

	region->begin_axis_s = axis->begin_s;
	region->end_axis_s = axis->end_s;
	region->start_s = leap_axis_to_capture(axis, axis->begin_s);
	region->duration_s =
		leap_axis_to_capture(axis, axis->end_s) - region->start_s;
	/* Blocks that are lost from either end leave no gap in a curve. */
	region->flags =
		(leap_capture_is_whole(capture) ? 0 : LEAP_FLAG_UNCLOSED) |
		(leap_capture_damaged_bytes(capture) ? LEAP_FLAG_GAP : 0);
}

int leap_measure_place(struct leap_maker *maker)
{
	struct leap_region *regions = maker->report->regions;
	size_t calipers = maker->report->region_count - 1;
	int ret = 0;

	for (size_t i = 0; i < calipers && !ret; i++)
		ret = place_caliper(maker, &regions[i]);
	place_capture(maker, &regions[calipers]);
	return ret ? ret :
		     leap_pauses_flag(maker->report, &maker->in.control->pauses,
				      maker->diag);
}

void leap_measure_between(const struct leap_maker *maker,
			  const struct leap_curves *curves,
			  const struct leap_place ends[2],
			  struct leap_reading *readings)
{
	const struct leap_board *board = maker->in.board;
	struct leap_reading *total = &readings[board->rail_count];
	struct leap_timing timing = { 0 };

	for (size_t i = 0; i < board->rail_count; i++)
		leap_reading_of_rail(curves, i, ends, &timing, &readings[i]);
	if (maker->report->rail_count == board->rail_count)
		return;
	*total = leap_reading_total(board, readings);
	if (!isnan(total->energy_j))
		total->peak_w = leap_reading_peak_w(
			&curves[LEAP_RAIL_POWER].of[LEAP_SERIES_TOTAL], ends);
}

static void leave_unread(const struct leap_report *report,
			 const struct leap_caliper_line *caliper,
			 struct leap_reading *readings)
{
	const struct leap_axis *axis = report->axis;
	struct leap_reading reading = leap_reading_unknown(LEAP_FLAG_OUTSIDE);
	struct leap_place start;

	if (caliper->clock != LEAP_CLOCK_DEVICE &&
	    !leap_axis_place(axis, &caliper->start, caliper->clock, &start)) {
		reading.flags = LEAP_FLAG_UNCLOSED;
		reading.time_err_s =
			leap_axis_err_s(axis, 0, &start, &(bool){ false }) +
			leap_axis_offset_err_s(axis, &start);
	}
	for (size_t i = 0; i < report->rail_count; i++)
		readings[i] = reading;
}

static void read_region(const struct leap_maker *maker,
			const struct leap_curves *curves,
			struct leap_region *region,
			struct leap_reading *readings)
{
	const struct leap_caliper_line *caliper = region->caliper;
	const struct leap_axis *axis = &maker->axis;
	unsigned int own_flags = region->flags;
	struct leap_place ends[2] = {
		{ .axis_s = region->begin_axis_s, .on_first_stream = true },
		{ .axis_s = region->end_axis_s, .on_first_stream = true },
	};

	/*
	 * A region does not store the error that clocks and gaps add to its
	 * ends, so such ends are placed again.
	 */
	if (caliper->start.base &&
	    (caliper->start.base != LEAP_TIME_CAPTURE || axis->restarted ||
	     caliper->start.within_s > 0)) {
		leap_axis_place(axis, &caliper->start, caliper->clock,
				&ends[0]);
		leap_axis_place(axis, &caliper->end, caliper->clock, &ends[1]);
	}
	if (isnan(region->end_axis_s))
		leave_unread(maker->report, caliper, readings);
	else
		leap_measure_between(maker, curves, ends, readings);
	for (size_t i = 0; i < maker->report->rail_count; i++) {
		readings[i].flags |= own_flags;
		region->flags |= readings[i].flags;
	}
}

static double sort_key_s(const struct leap_region *region)
{
	return isnan(region->end_axis_s) ? INFINITY : region->end_axis_s;
}

static int by_end(const void *left, const void *right, void *all)
{
	const struct leap_region *regions = all;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	int order =
		LEAP_ORDER(sort_key_s(regions + a), sort_key_s(regions + b));

	return order ? order : LEAP_ORDER(a, b);
}

/* Returns the indexes of the regions for the caller to free(), or NULL. */
static uint32_t *order_by_end(struct leap_region *regions, size_t count)
{
	uint32_t *order = calloc(count, sizeof(*order));
	size_t backward = 0;

	for (size_t i = 0; order && i < count; i++) {
		order[i] = (uint32_t)i;
		backward +=
			i && regions[i].end_axis_s < regions[i - 1].end_axis_s;
	}
	/* Workloads write calipers as they end, so few lists need sorting. */
	if (backward > 1)
		qsort_r(order, count, sizeof(*order), by_end, regions);
	return order;
}

/* Reads the regions from order[from] up to order[to]. */
struct worker {
	const struct leap_maker *maker;
	const struct leap_curves *curves;
	const uint32_t *order;
	size_t from;
	size_t to;
	struct leap_reading *readings;
};

static void read_batch(void *context)
{
	const struct worker *w = context;
	const struct leap_report *report = w->maker->report;

	for (size_t i = w->from; i < w->to; i++) {
		struct leap_region *region = &report->regions[w->order[i]];

		region->record = (uint32_t)i;
		read_region(w->maker, w->curves, region,
			    w->readings + (i - w->from) * report->rail_count);
	}
}

static int store_batch(void *context, size_t from, size_t to)
{
	struct worker *w = context;
	size_t rails = w->maker->report->rail_count;
	int ret = 0;

	for (size_t i = 0; i < w->to - w->from && !ret; i++)
		ret = leap_spool_append(w->maker->spool,
					w->readings + i * rails,
					w->maker->diag);
	w->from = from;
	w->to = to;
	return ret;
}

static int borrow_all(struct leap_curves *copies,
		      const struct leap_curves *curves)
{
	for (size_t i = 0; i < LEAP_STORED_QUANTITIES; i++)
		if (curves[i].reader &&
		    leap_curves_borrow(&copies[i], &curves[i],
				       i ? copies : NULL))
			return -ENOMEM;
	return 0;
}

static size_t batch_regions(const struct leap_report *report)
{
	return MIN(BATCH_READINGS / report->rail_count,
		   MAX(howmany(report->region_count, FEWEST_BATCHES),
		       LEAST_BATCH_REGIONS));
}

int leap_measure_regions(struct leap_maker *maker)
{
	const struct leap_report *report = maker->report;
	size_t record_bytes = report->rail_count * sizeof(struct leap_reading);
	uint32_t *order = order_by_end(report->regions, report->region_count);
	struct leap_curves borrowed[LEAP_STORED_QUANTITIES] = { 0 };
	struct worker first = { .maker = maker,
				.curves = maker->curves,
				.order = order };
	struct worker second = first;
	struct leap_batches job = { .count = report->region_count,
				    .batch = batch_regions(report),
				    .exchange = store_batch,
				    .work = read_batch,
				    .workers = { &first } };
	int ret;

	maker->spool = leap_spool_new(record_bytes, job.count);
	first.readings = calloc(2 * job.batch, record_bytes);
	if (first.readings && job.count > job.batch &&
	    !borrow_all(borrowed, maker->curves)) {
		second.curves = borrowed;
		second.readings =
			first.readings + job.batch * report->rail_count;
		job.workers[1] = &second;
	}
	ret = order && first.readings && maker->spool ?
		      leap_batches_run(job) :
		      leap_fail_memory(maker->diag);
	for (size_t i = 0; i < LEAP_STORED_QUANTITIES; i++)
		leap_curves_take_back(&maker->curves[i], &borrowed[i]);
	free(first.readings);
	free(order);
	return ret;
}
