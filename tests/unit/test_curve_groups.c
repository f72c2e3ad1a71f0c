/*
 * Curves of many groups of blocks, against a plain sum over their samples. The
 * inputs are seeded.
 */
#include "report/energy/curve.h"
#include "tests/support/recording.h"
#include "tests/support/seeded.h"

#define RATE_HZ 400
#define SCANS 100000 /* which make eight groups */
#define STRETCHES 60
#define BLOCKS_PER_KNOT 4

/* A straight part of the true curve. */
struct cell {
	double begin_s;
	double end_s;
	double first;
	double last;
	bool gap;
};

struct trial {
	enum leap_sample_kind kind;
	bool stamped;
	bool gaps;
	bool restarts; /* the gaps are of unknown length */
	bool two_streams;
	bool other_board;
	double wander; /* of the map's rate, from knot to knot */
};

static struct cell cells[2 * SCANS];
static size_t cell_count;

/* Appends a cell, and a straight line over any gap before it. */
static void add_cell(double begin_s, double end_s, double first, double last)
{
	const struct cell *before = cell_count ? cells + cell_count - 1 : NULL;

	if (before && before->end_s < begin_s)
		cells[cell_count++] =
			(struct cell){ before->end_s, begin_s, before->last,
				       first, true };
	cells[cell_count++] = (struct cell){ begin_s, end_s, first, last };
}

/* Writes a noisy load that switches now and then, and notes its cells. */
static struct recording *record(const struct trial *trial)
{
	struct recording *r = recording_new();
	bool spans_back = trial->kind != LEAP_MEAN || trial->stamped;
	double level_w = 1, before_s = NAN, before_w = NAN, count_j = 0;
	uint64_t index = 0;

	recording_stream(r, trial->kind, RATE_HZ, 1)->stamped = trial->stamped;
	recording_rail(r, "A", 0);
	if (trial->two_streams) {
		recording_stream(r, LEAP_POINT, RATE_HZ, 1);
		recording_rail(r, "B", 0);
	}
	recording_begin(r);
	cell_count = 0;
	for (size_t i = 0; i < SCANS; i++, index++) {
		double watts = level_w + gsl_rng_uniform(rng);
		int64_t stamp_ns;
		double now_s;

		if (trial->gaps && i % 29000 == 28999) {
			uint64_t lost = 1 + gsl_rng_uniform_int(rng, 5000);

			assert_ok(leap_writer_gap(r->writer, 0,
						  trial->restarts ? 0 : lost,
						  LEAP_GAP_DEVICE));
			index += trial->restarts ? 0 : lost;
			before_s = NAN;
		}
		stamp_ns = (int64_t)index * (1000000000 / RATE_HZ);
		if (trial->stamped)
			stamp_ns += (int64_t)gsl_rng_uniform_int(rng, 100000);
		now_s = (double)stamp_ns / 1e9;
		if (!spans_back) {
			add_cell((double)index / RATE_HZ,
				 (double)(index + 1) / RATE_HZ, watts, watts);
		} else if (!isnan(before_s)) {
			add_cell(before_s, now_s,
				 trial->kind == LEAP_POINT ? before_w : watts,
				 watts);
			count_j += watts * (now_s - before_s);
		}
		recording_put(r, 0,
			      trial->kind == LEAP_COUNTER ? &count_j : &watts,
			      trial->stamped ? &stamp_ns : NULL, 1);
		if (trial->two_streams)
			recording_steady(r, 1, 2, 1);
		before_s = now_s;
		before_w = watts;
		if (!gsl_rng_uniform_int(rng, 300))
			level_w = 1 + 9 * gsl_rng_uniform(rng);
	}
	recording_end(r);
	return r;
}

/* The rate changes only where blocks join, so the plain sum can be exact. */
static void map_segment(struct recording *r, size_t stream, size_t at,
			double wander)
{
	const struct leap_segment *of =
		&leap_capture_track(r->capture, stream)->segments.at[at];
	struct leap_segment_map segment = { stream, at, LEAP_SYNC_WIRE };
	struct leap_knot knot = { of->begin_s, of->begin_s + 3 * (double)at,
				  1e-6 };

	assert_ok(LEAP_PUSH(segment.knots, knot));
	for (size_t i = 0; i < of->block_count; i++) {
		double end_s = leap_capture_block(r->capture, stream,
						  of->first_block + i)
				       .end_s;

		if (i % BLOCKS_PER_KNOT && i + 1 < of->block_count)
			continue;
		knot.host_s += (end_s - knot.stream_s) *
			       (1.0001 + gsl_ran_flat(rng, -1, 1) * wander);
		knot.stream_s = end_s;
		assert_ok(LEAP_PUSH(segment.knots, knot));
	}
	assert_ok(LEAP_PUSH(r->map.segments, segment));
}

/* Makes up a map, and moves the cells onto the axis by it. */
static void make_map(struct recording *r, const struct trial *trial)
{
	const struct leap_segment_map *segment;

	r->map.ticks_per_second = 1e9;
	for (size_t i = 0; i < r->header.stream_count; i++)
		for (size_t at = 0;
		     at < leap_capture_track(r->capture, i)->segments.count;
		     at++)
			map_segment(r, i, at, trial->wander);
	segment = r->map.segments.at;
	for (struct cell *cell = cells; cell < cells + cell_count; cell++) {
		cell->begin_s =
			leap_map_at_stream(segment, cell->begin_s).host_s;
		segment += cell->gap && trial->restarts;
		cell->end_s = leap_map_at_stream(segment, cell->end_s).host_s;
	}
}

static const struct leap_curve *curve_of(struct recording *r, bool other_board)
{
	static struct leap_board copy;
	const struct leap_board *own = &leap_capture_header(r->capture)->board;

	copy = *own;
	assert_ok(leap_report_make(
		&(struct leap_report_inputs){
			.run_name = "run",
			.capture = r->capture,
			.board = other_board ? &copy : own,
			.marks = leap_capture_marks(r->capture),
			.map = &r->map,
			.control = &r->control },
		&r->report, &diag));
	return leap_report_curve(&r->report, 0);
}

static struct leap_extent plain_sum(double begin_s, double end_s)
{
	struct leap_extent sum = { .min = INFINITY, .max = -INFINITY };

	for (const struct cell *at = cells; at < cells + cell_count; at++) {
		double from_s, to_s, slope, first, last;

		if (at->end_s <= begin_s || at->begin_s >= end_s)
			continue;
		from_s = fmax(begin_s, at->begin_s);
		to_s = fmin(end_s, at->end_s);
		slope = (at->last - at->first) / (at->end_s - at->begin_s);
		first = at->first + slope * (from_s - at->begin_s);
		last = at->first + slope * (to_s - at->begin_s);
		sum.integral += (first + last) / 2 * (to_s - from_s);
		sum.min = fmin(sum.min, fmin(first, last));
		sum.max = fmax(sum.max, fmax(first, last));
		sum.flags |= at->gap ? LEAP_FLAG_GAP : 0;
	}
	return sum;
}

/* Returns the largest error, as a share of the integral, of any stretch. */
static double check_stretches(const struct leap_curve *curve)
{
	double span_s = curve->span.end_s - curve->span.begin_s;
	double worst = 0;

	for (size_t i = 0; i < STRETCHES; i++) {
		double length_s = span_s * pow(gsl_rng_uniform_pos(rng),
					       i % 2 ? 0.5 : 8) +
				  1e-4;
		double begin_s = curve->span.begin_s +
				 gsl_rng_uniform(rng) * (span_s - length_s);
		struct leap_extent got =
			leap_curve_extent(curve, begin_s, begin_s + length_s);
		struct leap_extent want =
			plain_sum(begin_s, begin_s + length_s);
		double off = fabs(got.integral - want.integral);

		assert_int_equal(got.flags, want.flags);
		assert_near(got.min, want.min, 1e-8);
		assert_near(got.max, want.max, 1e-8);
		assert_near(leap_curve_peak(curve, begin_s, begin_s + length_s),
			    want.max, 1e-8);
		assert_true(off <= got.gap_err + 1e-11 * (1 + want.integral));
		assert_true(got.flags || got.gap_err <= 1e-6 * want.integral);
		worst = fmax(worst, off / (1 + want.integral));
	}
	return worst;
}

/* The pieces lie end to end, and each can be found by its time. */
static void check_pieces(const struct leap_curve *curve)
{
	size_t bridge = leap_curve_next_bridge(curve, 0);
	double end_s = curve->span.begin_s;

	for (size_t i = 0; i < curve->piece_count; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);

		assert_true(piece.begin_s == end_s);
		assert_int_equal(piece.bridge, i == bridge);
		if (piece.end_s > end_s)
			assert_int_equal(leap_curve_piece_at(curve, end_s), i);
		if (piece.bridge)
			bridge = leap_curve_next_bridge(curve, i + 1);
		end_s = piece.end_s;
	}
	assert_true(end_s == curve->span.end_s);
}

static double run(struct trial trial)
{
	struct recording *r = record(&trial);
	const struct leap_curve *curve;

	assert_true(leap_capture_track(r->capture, 0)->groups.count > 6);
	make_map(r, &trial);
	curve = curve_of(r, trial.other_board);
	assert_int_equal(curve->sensor.method, LEAP_AS_READ);
	check_pieces(curve);
	return check_stretches(curve);
}

static void every_kind_of_stream_gives_the_plain_sum(void **state)
{
	static const struct trial trials[] = {
		{ LEAP_POINT },
		{ LEAP_POINT, .gaps = true },
		{ LEAP_POINT, .gaps = true, .other_board = true },
		{ LEAP_POINT, .stamped = true, .gaps = true },
		{ LEAP_POINT, .gaps = true, .restarts = true },
		{ LEAP_MEAN, .gaps = true },
		{ LEAP_MEAN, .gaps = true, .two_streams = true },
		{ LEAP_MEAN, .stamped = true },
		{ LEAP_COUNTER },
		{ LEAP_COUNTER, .stamped = true },
	};

	for (size_t i = 0; i < LEAP_COUNT(trials); i++)
		assert_true(run(trials[i]) < 1e-11);
}

static void a_wandering_rate_is_in_the_error_of_a_group(void **state)
{
	double worst = run((struct trial){ LEAP_POINT, .wander = 5e-7 });

	assert_true(worst > 1e-9 && worst < 1e-6);
}

static void a_rate_that_wanders_far_is_summed_by_blocks(void **state)
{
	assert_true(run((struct trial){ LEAP_MEAN, .wander = 1e-4 }) < 1e-11);
}

/* The still begins in one group, and ends two groups later. */
static void a_counter_is_suspect_only_where_it_stands_still(void **state)
{
	struct recording *r = recording_new();
	const struct leap_curve *curve;
	double count_j = 0;

	recording_stream(r, LEAP_COUNTER, RATE_HZ, 1);
	recording_rail(r, "A", 0);
	recording_begin(r);
	for (size_t i = 0; i < SCANS; i++) {
		if (i <= (size_t)100 * RATE_HZ || i > (size_t)170 * RATE_HZ)
			count_j += 1 + gsl_rng_uniform(rng);
		recording_put(r, 0, &count_j, NULL, 1);
	}
	recording_end(r);
	curve = curve_of(r, false);
	assert_int_equal(curve->stills.count, 1);
	assert_near(curve->stills.at->begin_s, 100, 1e-9);
	assert_near(curve->stills.at->end_s, 170 + 1.0 / RATE_HZ, 1e-9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SEEDED(every_kind_of_stream_gives_the_plain_sum),
		SEEDED(a_wandering_rate_is_in_the_error_of_a_group),
		SEEDED(a_rate_that_wanders_far_is_summed_by_blocks),
		SEEDED(a_counter_is_suspect_only_where_it_stands_still),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
