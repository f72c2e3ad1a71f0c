#include "report/energy/measure.h"

#include <math.h>
#include <sys/param.h>

#include "base/batches.h"
#include "report/energy/pauses.h"
#include "report/energy/reading.h"
#include "report/energy/trimmed.h"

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
		ret = place_caliper(maker, LEAP_BIG_AT(regions, i));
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
	else if (!leap_trimmed_recall(maker, region, readings))
		leap_measure_between(maker, curves, ends, readings);
	for (size_t i = 0; i < maker->report->rail_count; i++) {
		readings[i].flags |= own_flags;
		region->flags |= readings[i].flags;
	}
}

/*
 * A region's turn to be measured. Turns carry the results back, since writing
 * to regions that lie far apart in a big array would be slow.
 */
struct turn {
	union {
		double end_s; /* until it is measured */
		uint32_t record; /* from then on */
	};
	uint32_t region;
	unsigned int flags;
};

static int by_region(const void *left, const void *right, void *unused)
{
	(void)unused;
	return LEAP_ORDER(((const struct turn *)left)->region,
			  ((const struct turn *)right)->region);
}

static int by_end(const void *left, const void *right, void *unused)
{
	int order = LEAP_ORDER(((const struct turn *)left)->end_s,
			       ((const struct turn *)right)->end_s);

	return order ? order : by_region(left, right, unused);
}

/* Gives each region a turn. Returns whether the turns need sorting. */
static bool list_turns(const struct leap_report *report, struct turn *turns)
{
	double before_s = NAN;
	size_t backward = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		double end_s = leap_report_region(report, i)->end_axis_s;

		turns[i].end_s = isnan(end_s) ? INFINITY : end_s;
		turns[i].region = (uint32_t)i;
		backward += end_s < before_s;
		before_s = end_s;
	}
	/* Workloads write calipers as they end, so few lists need sorting. */
	return backward > 1;
}

/* Reads the regions of turns[from] up to turns[to]. */
struct worker {
	const struct leap_maker *maker;
	const struct leap_curves *curves;
	struct turn *turns;
	size_t from;
	size_t to;
};

static void read_batch(void *context)
{
	const struct worker *w = context;
	const struct leap_report *report = w->maker->report;

	for (size_t i = w->from; i < w->to; i++) {
		struct turn *turn = &w->turns[i];
		struct leap_region region =
			*LEAP_BIG_PEEK(&report->regions[turn->region]);

		region.caliper = LEAP_BIG_PEEK(region.caliper);
		read_region(w->maker, w->curves, &region,
			    LEAP_BIG_AT(w->maker->readings,
					i * report->rail_count));
		turn->record = (uint32_t)i;
		turn->flags = region.flags;
	}
}

static int take_batch(void *context, size_t from, size_t to)
{
	struct worker *w = context;

	w->from = from;
	w->to = to;
	return 0;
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

static void read_all(struct leap_maker *maker, struct turn *turns)
{
	const struct leap_report *report = maker->report;
	struct leap_curves borrowed[LEAP_STORED_QUANTITIES] = { 0 };
	struct worker first = { maker, maker->curves, turns, 0, 0 };
	struct worker second = { maker, borrowed, turns, 0, 0 };
	struct leap_batches job = { .count = report->region_count,
				    .batch = batch_regions(report),
				    .exchange = take_batch,
				    .work = read_batch,
				    .workers = { &first } };

	if (job.count > job.batch && !borrow_all(borrowed, maker->curves))
		job.workers[1] = &second;
	leap_batches_run(job);
	for (size_t i = 0; i < LEAP_STORED_QUANTITIES; i++)
		leap_curves_take_back(&maker->curves[i], &borrowed[i]);
}

static int take_turns(struct leap_maker *maker, struct turn *turns)
{
	const struct leap_report *report = maker->report;
	size_t count = report->region_count;
	bool sorts = list_turns(report, turns);

	if (sorts && leap_big_sort(turns, count, sizeof(*turns), by_end, NULL))
		return -ENOMEM;
	read_all(maker, turns);
	if (sorts &&
	    leap_big_sort(turns, count, sizeof(*turns), by_region, NULL))
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		struct leap_region *region = leap_report_region(report, i);

		region->record = turns[i].record;
		region->flags = turns[i].flags;
	}
	return 0;
}

int leap_measure_regions(struct leap_maker *maker)
{
	const struct leap_report *report = maker->report;
	struct turn *turns = leap_big_new(report->region_count, sizeof(*turns));
	int ret;

	maker->readings =
		leap_big_new(report->region_count * report->rail_count,
			     sizeof(*maker->readings));
	ret = turns && maker->readings ? take_turns(maker, turns) : -ENOMEM;
	leap_big_free(turns);
	return ret ? leap_fail_memory(maker->diag) : 0;
}
