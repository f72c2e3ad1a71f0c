/*
 * Events and battery life of simulated devices, whose floors, wake-ups and
 * recharge pulses are drawn at random. The figures in docs/find.md and
 * docs/battery.md are what this prints.
 */
#include <gsl/gsl_randist.h>

#include "report/find/battery.h"
#include "tests/support/recording.h"

#define DEVICES 150
#define RATE_HZ 50000
#define MOST_SAMPLES 200000
#define CAPACITY_C 792 /* 220 mAh */

static double amps[MOST_SAMPLES];
static size_t sample_count;
static struct leap_wakeups events;
static struct leap_battery battery;

static void fill(size_t count, double level_a)
{
	sample_count = count;
	for (size_t i = 0; i < count; i++)
		amps[i] = level_a;
}

/* Adds a stretch of current, as far as the capture goes. Returns its charge. */
static double add(double at_s, double length_s, double level_a)
{
	long from = lround(at_s * RATE_HZ);
	long to = lround((at_s + length_s) * RATE_HZ);

	for (long i = from > 0 ? from : 0; i < to && i < (long)sample_count;
	     i++)
		amps[i] += level_a;
	return level_a * (double)(to - from) / RATE_HZ;
}

/* A run of NAN in `amps` becomes a gap. */
static const struct leap_report *record(enum leap_sample_kind kind)
{
	struct recording *r = recording_new();
	struct leap_rail *rail;

	recording_stream(r, kind, RATE_HZ, 1);
	rail = recording_rail(r, "device", 0);
	rail->sense = LEAP_SENSE_CURRENT;
	rail->supply_v = 3;
	recording_begin(r);
	recording_put(r, 0, amps, NULL, sample_count);
	recording_end(r);
	recording_report(r, "");
	return &r->report;
}

static int find(const struct leap_report *report,
		struct leap_event_search search)
{
	leap_big_free(events.list.at);
	return leap_events_find(report, 0, &search, &events, &diag);
}

#define ANY ((struct leap_event_search)LEAP_ANY_EVENTS)

static void plan(const struct leap_report *report,
		 struct leap_event_search search)
{
	assert_ok(leap_battery_make(report, 0, &search,
				    (struct leap_capacity){ CAPACITY_C, NAN },
				    &battery, &diag));
}

/* A crystal's start, and then up to three packets, in 1 to 4 ms. */
static double add_wakeup(double at_s, double length_s, double radio_a,
			 int packets, double quiet_a)
{
	double each_s = 0.7 * length_s / packets;
	double charge_c = add(at_s, 0.05 * length_s, radio_a / 3) +
			  add(at_s + 0.05 * length_s, 0.25 * length_s, quiet_a);

	for (int i = 0; i < packets; i++)
		charge_c += add(at_s + 0.3 * length_s + i * each_s,
				(i + 1 < packets ? 0.75 : 1) * each_s, radio_a);
	return charge_c;
}

static double log_flat(gsl_rng *rng, double low, double high)
{
	return exp(gsl_ran_flat(rng, log(low), log(high)));
}

struct device {
	size_t whole; /* events that lie within the capture */
	double event_c; /* their mean, above the floor */
	double mean_a; /* in the long run */
};

/* Pulses come every 5 to 100 ms, and may be as high as the radio. */
static struct device make_device(gsl_rng *rng)
{
	double floor_a = gsl_ran_flat(rng, 0.5e-6, 3e-6);
	double noise_a = log_flat(rng, 0.1e-6, 3e-6);
	double length_s = gsl_ran_flat(rng, 1e-3, 4e-3);
	double radio_a = gsl_ran_flat(rng, 4e-3, 15e-3);
	double quiet_a = gsl_rng_uniform(rng) < 0.5 ? 0 : 300e-6;
	double period_s = gsl_ran_flat(rng, 0.1, 0.4);
	double pulse_every_s = log_flat(rng, 5e-3, 0.1);
	double pulse_s = 40e-6 * pow(2, (double)gsl_rng_uniform_int(rng, 6));
	double pulse_c =
		fmin(log_flat(rng, 10e-9, 500e-9), 3e-6 * pulse_every_s);
	int packets = 1 + (int)gsl_rng_uniform_int(rng, 3);
	double end_s = (double)MOST_SAMPLES / RATE_HZ;
	double at_s = -period_s * gsl_rng_uniform(rng);
	struct device device = { 0 };

	fill(MOST_SAMPLES, floor_a);
	for (size_t i = 0; i < sample_count; i++)
		amps[i] += gsl_ran_gaussian_ziggurat(rng, noise_a);
	for (int i = 0; i * pulse_every_s < end_s; i++)
		add(i * pulse_every_s, pulse_s, pulse_c / pulse_s);
	while (at_s < end_s) {
		double charge_c = add_wakeup(
			at_s, length_s, radio_a * gsl_ran_flat(rng, 0.9, 1.1),
			packets, quiet_a);

		if (at_s > 0 && at_s + length_s < end_s) {
			device.whole++;
			device.event_c += charge_c;
		}
		at_s += period_s * gsl_ran_flat(rng, 0.97, 1.03);
	}
	device.event_c /= (double)device.whole;
	device.mean_a = floor_a + pulse_c / pulse_every_s +
			(radio_a * (0.05 / 3 + 0.7 * (0.75 + 0.25 / packets)) +
			 0.25 * quiet_a) *
				length_s / period_s;
	return device;
}

static void test_random_devices(void **state)
{
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
	size_t counted = 0, covered = 0;
	double worst_pct = 0;

	for (int seed = 1; seed <= DEVICES; seed++) {
		const struct leap_report *report;
		struct device device;
		size_t whole = 0;

		gsl_rng_set(rng, (unsigned long)seed);
		device = make_device(rng);
		report = record(LEAP_MEAN);
		assert_ok(find(report, ANY));
		for (size_t i = 0; i < events.list.count; i++)
			whole += !events.list.at[i].flags;
		plan(report, ANY);
		assert_int_equal(battery.flags, 0);
		counted += whole == device.whole;
		worst_pct =
			fmax(worst_pct,
			     100 * fabs(battery.event_c / device.event_c - 1));
		covered += battery.life_low_days <=
				   CAPACITY_C / device.mean_a / 86400 &&
			   battery.life_high_days >=
				   CAPACITY_C / device.mean_a / 86400;
	}
	gsl_rng_free(rng);
	print_message(
		"# simulated: of %d devices, %zu have the right count, with "
		"the charge within %.1f %%, and %zu lives are covered\n",
		DEVICES, counted, worst_pct, covered);
	assert_int_equal(counted, DEVICES);
	assert_true(worst_pct < 2);
	assert_true(covered >= 0.9 * DEVICES);
}

/* 2 ms at 10 mA more, every 100 ms from `first_s` on, over 2 uA. */
static void make_beacon(double length_s, double first_s)
{
	fill((size_t)lround(length_s * RATE_HZ), 2e-6);
	for (int i = 0; first_s + 0.1 * i < length_s; i++)
		add(first_s + 0.1 * i, 2e-3, 10e-3);
}

static void test_a_cut_event_does_not_bias_the_mean(void **state)
{
	static const double firsts_s[] = { -1e-3, 0, 1e-3, 0.049, 0.09 };

	for (size_t i = 0; i < 2 * LEAP_COUNT(firsts_s); i++) {
		make_beacon(0.35, firsts_s[i / 2]);
		plan(record(i % 2 ? LEAP_MEAN : LEAP_POINT), ANY);
		assert_near(battery.mean_a, 202e-6, 1e-12);
		assert_near(battery.sleep_a, 2e-6, 1e-12);
		assert_near(battery.event_c, 20.004e-6, 1e-10);
		assert_near(battery.event_j, 60.012e-6, 3e-10);
		assert_near(battery.event_s, 2e-3, 1e-9);
		assert_near(battery.period_s, 0.1, 1e-9);
		assert_near(battery.life_days, CAPACITY_C / 202e-6 / 86400,
			    1e-6);
		assert_int_equal(battery.flags, 0);
	}
}

static void test_a_trace_with_no_two_levels_is_refused(void **state)
{
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

	for (int kind = 0; kind < 8; kind++) {
		fill(100000, 0);
		for (size_t i = 0; i < sample_count; i++) {
			const double noise = gsl_ran_gaussian_ziggurat(rng, 1);
			const double shapes_a[] = {
				0,
				5e-3,
				5e-3 + 1e-4 * noise,
				1e-6 + 3e-6 * noise,
				1e-3 * noise,
				1e-7 * (double)i,
				5e-3 + 4e-3 * sin((double)i / 1000),
				1e-6 + (i % 2500 < 50) *
						20e-6, /* recharge pulses */
			};

			amps[i] = shapes_a[kind];
		}
		require(find(record(LEAP_MEAN), ANY) == -ESRCH,
			"kind %d has events", kind);
		assert_has(diag.error, "no two levels");
	}
	gsl_rng_free(rng);
}

static void test_levels_may_be_close_and_the_floor_brief(void **state)
{
	fill(100000, 10e-3);
	for (int i = 0; i < 10; i++)
		add(0.01 + 0.2 * i, 0.17, 2e-3);
	plan(record(LEAP_MEAN), ANY);
	assert_int_equal(battery.events, 10);
	assert_near(battery.event_s, 0.17, 1e-9);
	assert_near(battery.sleep_a, 10e-3, 1e-12);
}

static void test_a_start_up_is_flagged_and_can_be_left_out(void **state)
{
	struct leap_event_search search = ANY;
	const struct leap_report *report;

	make_beacon(2, 0.25);
	add(0.01, 1e-3, 1);
	add(0.011, 0.15, 5e-3);
	report = record(LEAP_MEAN);
	plan(report, search);
	assert_int_equal(battery.events, 19);
	assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	assert_has(warnings, "--from");
	search.from_s = 0.2;
	plan(report, search);
	assert_near(battery.mean_a, 202e-6, 1e-12);
	assert_int_equal(battery.flags, 0);
}

static void test_events_that_stop_are_no_cycle(void **state)
{
	fill(200000, 2e-6);
	for (int i = 0; i < 5; i++)
		add(0.1 + 0.2 * i, 2e-3, 10e-3);
	plan(record(LEAP_MEAN), ANY);
	assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	assert_has(warnings, "fill only 800 ms of its 4 s");
}

static void test_a_costly_last_event_is_not_dropped_silently(void **state)
{
	make_beacon(1, 0.05);
	add(0.952, 0.02, 10e-3);
	plan(record(LEAP_MEAN), ANY);
	assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	assert_has(warnings, "--to");
	assert_has(warnings, "several kinds");
}

static void
test_a_device_that_stops_sleeping_has_a_high_sleep_current(void **state)
{
	make_beacon(1, 0.05);
	add(0.352, 1, 300e-6);
	plan(record(LEAP_MEAN), ANY);
	assert_true(battery.sleep_a > 0.648 * 300e-6);
	assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	assert_has(warnings, "does not return to its floor");
}

static void test_parts_with_long_pauses_are_one_event(void **state)
{
	fill(200000, 2e-6);
	for (int i = 0; i < 12; i++)
		add(0.3 + floor(i / 3.0) + i % 3 * 3.5e-3, 1e-3, 5e-3);
	plan(record(LEAP_MEAN), ANY);
	assert_int_equal(battery.events, 4);
	assert_near(battery.event_c, 15e-6 + 8e-3 * 2e-6, 1e-12);
}

static void test_a_few_clusters_are_no_steady_period(void **state)
{
	fill(200000, 2e-6);
	for (int i = 0; i < 15; i++)
		add(0.1 + 1.5 * floor(i / 5.0) + i % 5 * 0.1, 1e-3, 5e-3);
	plan(record(LEAP_MEAN), ANY);
	assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	assert_has(warnings, "too uneven");
}

static void test_too_few_periods_are_flagged(void **state)
{
	for (size_t count = 0; count < 3; count++) {
		make_beacon(0.04 + 0.1 * (double)count, 0.05);
		plan(record(LEAP_MEAN), ANY);
		assert_int_equal(battery.events, count);
		assert_int_equal(battery.flags, LEAP_FLAG_APERIODIC);
	}
	assert_near(battery.mean_a, 202e-6, 1e-12);
	assert_true(isnan(battery.life_low_days));
}

static void test_an_event_in_a_gap_is_flagged_and_not_averaged(void **state)
{
	const struct leap_report *report;

	make_beacon(1, 0.05);
	add(0.351, 5e-3, NAN);
	report = record(LEAP_MEAN);
	assert_ok(find(report, ANY));
	assert_int_equal(events.list.count, 10);
	assert_int_equal(events.list.at[3].flags, LEAP_FLAG_GAP);
	plan(report, ANY);
	assert_near(battery.event_c, 20.004e-6, 1e-12);
	assert_near(battery.sleep_a, 2e-6, 1e-12);
	assert_true(battery.flags & LEAP_FLAG_GAP);
	assert_true(battery.life_high_days >= CAPACITY_C / 202e-6 / 86400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_random_devices),
		cmocka_unit_test(test_a_cut_event_does_not_bias_the_mean),
		cmocka_unit_test(test_a_trace_with_no_two_levels_is_refused),
		cmocka_unit_test(test_levels_may_be_close_and_the_floor_brief),
		cmocka_unit_test(
			test_a_start_up_is_flagged_and_can_be_left_out),
		cmocka_unit_test(test_events_that_stop_are_no_cycle),
		cmocka_unit_test(
			test_a_costly_last_event_is_not_dropped_silently),
		cmocka_unit_test(
			test_a_device_that_stops_sleeping_has_a_high_sleep_current),
		cmocka_unit_test(test_parts_with_long_pauses_are_one_event),
		cmocka_unit_test(test_a_few_clusters_are_no_steady_period),
		cmocka_unit_test(test_too_few_periods_are_flagged),
		cmocka_unit_test(
			test_an_event_in_a_gap_is_flagged_and_not_averaged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
