/* A rail's current and voltage, against closed forms. */
#include "report/energy/curve.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000 /* which makes blocks of 250 scans */

/* The rails of sensed(), by how they are sensed. */
enum rail {
	SHUNT, /* with a sampled supply */
	CLAMP, /* a current sensor, with the same supply */
	ASSUMED, /* a shunt, with a stated supply */
	WATTS,
	TOTAL
};

enum channel {
	SHUNT_V,
	SUPPLY_V,
	CLAMP_V,
	POWER_W,
	CHANNELS
};

static struct recording *sensed(enum leap_sample_kind kind)
{
	struct recording *r = recording_new();
	struct leap_rail *rails = r->header.board.rails;

	recording_stream(r, kind, RATE_HZ, CHANNELS);
	recording_rail(r, "shunt", SHUNT_V)->sense = LEAP_SENSE_SHUNT;
	recording_rail(r, "clamp", CLAMP_V)->sense = LEAP_SENSE_CURRENT;
	recording_rail(r, "assumed", SHUNT_V)->sense = LEAP_SENSE_SHUNT;
	recording_rail(r, "watts", POWER_W);
	rails[SHUNT].ohms = 0.01;
	rails[SHUNT].input.gain = 50;
	rails[SHUNT].supply = leap_input_plain(SUPPLY_V);
	rails[SHUNT].supply.gain = 0.25;
	rails[CLAMP].input.gain = 0.1;
	rails[CLAMP].input.offset = 2.5;
	rails[CLAMP].supply = rails[SHUNT].supply;
	rails[ASSUMED].ohms = 0.25;
	rails[ASSUMED].supply_v = 3.3;
	return r;
}

/*
 * The shunt carries 1 + t amps at 5 - t volts, and the clamp 3 - 2t amps. The
 * assumed rail reads the shunt's channel, which gives it 2 + 2t amps.
 */
static void put_ramps(struct recording *r, int from_scan, int to_scan)
{
	bool means = r->header.streams[0].kind == LEAP_MEAN;

	for (int i = from_scan; i < to_scan; i++) {
		double t = (i + (means ? 0.5 : 0)) / RATE_HZ;

		recording_put(r, 0,
			      (double[]){ (1 + t) * 0.5, (5 - t) / 4,
					  2.5 + 0.1 * (3 - 2 * t), 7 },
			      NULL, 1);
	}
}

static void report_ramps(struct recording *r)
{
	recording_begin(r);
	put_ramps(r, 0, 2 * RATE_HZ + 1);
	recording_end(r);
	recording_report(r, "");
}

static struct leap_extent extent_of(const struct recording *r, size_t rail,
				    enum leap_rail_quantity quantity,
				    double begin_s, double end_s)
{
	const struct leap_series series = { rail, quantity };
	const struct leap_curve *curve;

	assert_ok(leap_report_series(&r->report, series, &curve, &diag));
	return leap_curve_extent(curve, begin_s, end_s);
}

/* The series must be start + slope * t, with nothing to weaken it. */
static void expect_line(const struct recording *r, size_t rail,
			enum leap_rail_quantity quantity, double start,
			double slope, double begin_s, double end_s)
{
	struct leap_extent got = extent_of(r, rail, quantity, begin_s, end_s);
	double first = start + slope * begin_s;
	double last = start + slope * end_s;
	/* A mean is that of its sample's middle. */
	double slack = r->header.streams[0].kind == LEAP_MEAN ?
			       fabs(slope) / 2 / RATE_HZ :
			       0;

	assert_near(got.integral, (first + last) / 2 * (end_s - begin_s),
		    1e-11);
	assert_near(got.min, fmin(first, last), slack + 1e-11);
	assert_near(got.max, fmax(first, last), slack + 1e-11);
	assert_near(got.missing_s, 0, 0);
	assert_int_equal(got.flags, 0);
}

static void expect_ramps(const struct recording *r, double begin_s,
			 double end_s)
{
	expect_line(r, SHUNT, LEAP_RAIL_CURRENT, 1, 1, begin_s, end_s);
	expect_line(r, SHUNT, LEAP_RAIL_VOLTAGE, 5, -1, begin_s, end_s);
	expect_line(r, CLAMP, LEAP_RAIL_CURRENT, 3, -2, begin_s, end_s);
	expect_line(r, CLAMP, LEAP_RAIL_VOLTAGE, 5, -1, begin_s, end_s);
	expect_line(r, ASSUMED, LEAP_RAIL_CURRENT, 2, 2, begin_s, end_s);
	expect_line(r, ASSUMED, LEAP_RAIL_POWER, 6.6, 6.6, begin_s, end_s);
	expect_line(r, WATTS, LEAP_RAIL_POWER, 7, 0, begin_s, end_s);
}

static void test_each_sensor_within_and_across_blocks(void **state)
{
	struct recording *r = sensed(LEAP_POINT);
	double join_s;

	report_ramps(r);
	assert_true(leap_capture_track(r->capture, 0)->block_count >= 8);
	join_s = leap_capture_block(r->capture, 0, 2).begin_s;
	expect_ramps(r, 0, 2);
	expect_ramps(r, 0.12345, 1.87654);
	expect_ramps(r, 0.1001, 0.1007);
	expect_ramps(r, join_s - 0.0004, join_s + 0.0003);
	expect_ramps(r, 0.3, join_s);
	expect_ramps(r, join_s, 0.9);

	r = sensed(LEAP_MEAN);
	report_ramps(r);
	expect_ramps(r, 0.123, 1.876);
	expect_ramps(r, 0.249, 0.251);
}

static void test_a_skewed_supply_is_moved_back(void **state)
{
	struct recording *r = sensed(LEAP_POINT);

	r->header.streams[0].channels[SUPPLY_V].skew_s = 0.0005;
	report_ramps(r);
	/* A block's first scan has no earlier one, so stay within a block. */
	expect_line(r, SHUNT, LEAP_RAIL_VOLTAGE, 5.0005, -1, 0.3, 0.4);
	expect_line(r, SHUNT, LEAP_RAIL_CURRENT, 1, 1, 0.3, 0.4);
}

static void test_a_gap_is_bridged_and_bounded(void **state)
{
	for (int as_nan = 0; as_nan < 2; as_nan++) {
		struct recording *r = sensed(LEAP_POINT);
		struct leap_extent got;

		recording_begin(r);
		put_ramps(r, 0, 900);
		if (as_nan)
			recording_steady(r, 0, NAN, 200);
		else
			assert_ok(leap_writer_gap(r->writer, 0, 200,
						  LEAP_GAP_DEVICE));
		put_ramps(r, 1100, 2001);
		recording_end(r);
		recording_report(r, "");
		got = extent_of(r, SHUNT, LEAP_RAIL_CURRENT, 0.5, 1.5);
		assert_near(got.integral, 2, 1e-11);
		assert_near(got.missing_s, 0.2, 1e-11);
		/*
		 * From 0.899 to 1.1 s it may have been 0 A in place of 2.1 A.
		 */
		assert_near(got.gap_err, 0.201 * 2.1, 1e-11);
		assert_int_equal(got.flags, LEAP_FLAG_GAP);
		got = extent_of(r, SHUNT, LEAP_RAIL_VOLTAGE, 0.5, 1.5);
		assert_near(got.integral, 4, 1e-11);
		assert_int_equal(got.flags, LEAP_FLAG_GAP);
		expect_ramps(r, 1.2, 1.9);
	}
}

static void test_clipping_flags_only_the_series_that_it_touches(void **state)
{
	struct recording *r = sensed(LEAP_POINT);

	/* The shunt's channel reaches its limit at 1.5 s. */
	r->header.streams[0].channels[SHUNT_V].clip_high = 1.25;
	report_ramps(r);
	assert_int_equal(extent_of(r, SHUNT, LEAP_RAIL_CURRENT, 1, 2).flags,
			 LEAP_FLAG_CLIPPED);
	expect_line(r, SHUNT, LEAP_RAIL_CURRENT, 1, 1, 0, 1.498);
	expect_line(r, SHUNT, LEAP_RAIL_VOLTAGE, 5, -1, 0, 2);

	r = sensed(LEAP_POINT);
	r->header.streams[0].channels[SUPPLY_V].clip_low = 1;
	report_ramps(r);
	assert_int_equal(extent_of(r, SHUNT, LEAP_RAIL_VOLTAGE, 0.9, 1.1).flags,
			 LEAP_FLAG_CLIPPED);
	assert_int_equal(extent_of(r, SHUNT, LEAP_RAIL_POWER, 0.9, 1.1).flags,
			 LEAP_FLAG_CLIPPED);
	expect_line(r, SHUNT, LEAP_RAIL_CURRENT, 1, 1, 0, 2);
}

static void test_a_damaged_channel_is_a_gap_in_its_series_alone(void **state)
{
	static struct leap_board board;
	struct recording *r = sensed(LEAP_POINT);
	struct leap_block block;
	struct leap_extent got;
	FILE *file;

	report_ramps(r);
	block = leap_capture_block(r->capture, 0, 3);
	file = fopen(r->path.text, "r+");
	require(file, "cannot open %s", r->path.text);
	/* The first part is the shunt's channel. */
	assert_int_equal(fseek(file, (long)block.parts_offset, SEEK_SET), 0);
	fputs("damage", file);
	assert_int_equal(fclose(file), 0);
	/* With another board, no stored digest stands in for the samples. */
	board = r->header.board;
	r->other_board = &board;
	recording_report(r, "");
	expect_line(r, SHUNT, LEAP_RAIL_VOLTAGE, 5, -1, 0, 2);
	got = extent_of(r, SHUNT, LEAP_RAIL_CURRENT, 0, 2);
	assert_near(got.integral, 4, 1e-11);
	assert_near(got.missing_s, block.end_s - block.begin_s - 1.0 / RATE_HZ,
		    1e-11);
	assert_int_equal(got.flags, LEAP_FLAG_GAP);
	assert_has(warnings, "some samples are damaged");
}

static void expect_mean(const struct recording *r, size_t rail,
			enum leap_rail_quantity quantity, double expected,
			unsigned int expected_flags)
{
	const struct leap_series series = { rail, quantity };
	unsigned int flags;
	double mean;

	assert_ok(leap_report_mean(&r->report, series, &mean, &flags, &diag));
	assert_near(mean, expected, 1e-6);
	assert_int_equal(flags, expected_flags);
}

static void test_means_over_the_capture(void **state)
{
	struct recording *r = sensed(LEAP_POINT);

	r->header.streams[0].channels[CLAMP_V].clip_low = 2.45;
	report_ramps(r);
	expect_mean(r, SHUNT, LEAP_RAIL_CURRENT, 2, 0);
	expect_mean(r, SHUNT, LEAP_RAIL_VOLTAGE, 4, 0);
	/* The mean of 5 + 4t - t^2, which is not the product of the means. */
	expect_mean(r, SHUNT, LEAP_RAIL_POWER, 9 - 4.0 / 3, 0);
	expect_mean(r, CLAMP, LEAP_RAIL_CURRENT, 1, LEAP_FLAG_CLIPPED);
	expect_mean(r, WATTS, LEAP_RAIL_POWER, 7, 0);
}

static void expect_refusal(const struct recording *r, size_t rail,
			   enum leap_rail_quantity quantity,
			   const char *message)
{
	const struct leap_series series = { rail, quantity };
	const struct leap_curve *curve;

	assert_int_equal(leap_report_series(&r->report, series, &curve, &diag),
			 -ENODATA);
	assert_has(diag.error, message);
}

static void test_a_series_that_is_not_measured_is_refused(void **state)
{
	struct recording *r = sensed(LEAP_POINT);

	report_ramps(r);
	expect_refusal(r, ASSUMED, LEAP_RAIL_VOLTAGE,
		       "rail assumed has no samples of voltage, as its supply "
		       "is assumed");
	expect_refusal(r, WATTS, LEAP_RAIL_CURRENT, "only power or energy");
	expect_refusal(r, WATTS, LEAP_RAIL_VOLTAGE, "only power or energy");
	expect_refusal(r, TOTAL, LEAP_RAIL_CURRENT,
		       "rail total has no samples");
	expect_refusal(r, LEAP_SERIES_TOTAL, LEAP_RAIL_VOLTAGE, "only power");
	assert_near(extent_of(r, TOTAL, LEAP_RAIL_POWER, 0, 1).integral,
		    (7 - 1.0 / 3) + (8.5 + 2.0 / 3) + 9.9 + 7, 1e-6);

	r = recording_new();
	recording_stream(r, LEAP_COUNTER, RATE_HZ, 1);
	recording_rail(r, "package", 0);
	recording_begin(r);
	recording_steady(r, 0, 1, 100);
	recording_end(r);
	recording_report(r, "");
	expect_refusal(r, 0, LEAP_RAIL_CURRENT, "only power or energy");
	expect_refusal(r, LEAP_SERIES_TOTAL, LEAP_RAIL_POWER, "has no total");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_sensor_within_and_across_blocks),
		cmocka_unit_test(test_a_skewed_supply_is_moved_back),
		cmocka_unit_test(test_a_gap_is_bridged_and_bounded),
		cmocka_unit_test(
			test_clipping_flags_only_the_series_that_it_touches),
		cmocka_unit_test(
			test_a_damaged_channel_is_a_gap_in_its_series_alone),
		cmocka_unit_test(test_means_over_the_capture),
		cmocka_unit_test(test_a_series_that_is_not_measured_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
