/* A caliper's charge, current and voltage, against closed forms. */
#include <fcntl.h>
#include <gsl/gsl_randist.h>
#include <unistd.h>

#include "capture/verify.h"
#include "report/energy/curve.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000 /* which makes blocks of 250 scans */

/* The rails of supplied(). All but the last read the same amps. */
enum rail {
	MEASURED,
	ASSUMED,
	REVERSED, /* at an assumed -2 V */
	UNKNOWN,
	WATTS,
	TOTAL
};

static struct leap_rail *add_current(struct recording *r, const char *name,
				     double supply_v)
{
	struct leap_rail *rail = recording_rail(r, name, 0);

	rail->sense = LEAP_SENSE_CURRENT;
	rail->supply_v = supply_v;
	return rail;
}

static struct recording *supplied(void)
{
	struct recording *r = recording_new();

	recording_stream(r, LEAP_POINT, RATE_HZ, 3)->channels[0].clip_high = 9;
	add_current(r, "measured", 0)->supply = leap_input_plain(1);
	add_current(r, "assumed", 3.3);
	add_current(r, "reversed", -2);
	add_current(r, "unknown", NAN);
	recording_rail(r, "watts", 2);
	recording_begin(r);
	return r;
}

/* The current is 1 + t amps, and the measured supply 5 - t volts. */
static void put_ramp(struct recording *r, int from_scan, int to_scan)
{
	for (int i = from_scan; i < to_scan; i++) {
		double t = (double)i / RATE_HZ;

		recording_put(r, 0, (double[]){ 1 + t, 5 - t, 7 }, NULL, 1);
	}
}

static struct recording *ramp(void)
{
	struct recording *r = supplied();

	put_ramp(r, 0, 4 * RATE_HZ + 1);
	recording_end(r);
	return r;
}

static void expect_ramp(const struct leap_reading *got, double begin_s,
			double end_s)
{
	double middle_s = (begin_s + end_s) / 2;

	for (int i = MEASURED; i <= UNKNOWN; i++) {
		assert_near(got[i].charge_c, (1 + middle_s) * (end_s - begin_s),
			    1e-11);
		assert_near(got[i].mean_a, 1 + middle_s, 1e-11);
		assert_near(got[i].min_a, 1 + begin_s, 1e-11);
		assert_near(got[i].peak_a, 1 + end_s, 1e-11);
		assert_near(got[i].coverage, 1, 1e-12);
		assert_int_equal(got[i].flags, 0);
		assert_int_equal(!isnan(got[i].mean_v), i == MEASURED);
	}
	assert_near(got[MEASURED].mean_v, 5 - middle_s, 1e-11);
}

static void test_every_supply_gives_the_same_charge(void **state)
{
	struct recording *r = ramp();
	struct leap_reading window[LEAP_MAX_SERIES];
	const struct leap_curve *curve;

	expect_ramp(recording_report(r, "x, x, 0.12345s, 3.87654s"), 0.12345,
		    3.87654);
	expect_ramp(leap_report_whole(&r->report), 0, 4);
	leap_report_window(&r->report, 1.01, 1.0345, window);
	expect_ramp(window, 1.01, 1.0345);
	assert_ok(leap_report_series(
		&r->report, (struct leap_series){ REVERSED, LEAP_RAIL_CURRENT },
		&curve, &diag));
	assert_near(leap_curve_extent(curve, 0, 4).min, 1, 1e-12);
	assert_near(leap_curve_extent(curve, 0, 4).max, 5, 1e-12);
}

static void test_what_is_unknown_is_never_zero(void **state)
{
	struct recording *r = ramp();
	const struct leap_reading *got = recording_report(r, "x, x, 1s, 2s");
	const struct leap_curve *curve;

	for (int i = UNKNOWN; i <= TOTAL; i += TOTAL - UNKNOWN) {
		assert_true(isnan(got[i].energy_j) && isnan(got[i].mean_w) &&
			    isnan(got[i].energy_err_j) && isnan(got[i].peak_w));
		assert_int_equal(got[i].flags, 0);
		assert_int_equal(
			leap_report_series(
				&r->report,
				(struct leap_series){ i, LEAP_RAIL_POWER },
				&curve, &diag),
			-ENODATA);
	}
	for (int i = WATTS; i <= TOTAL; i++)
		assert_true(isnan(got[i].charge_c) && isnan(got[i].mean_a) &&
			    isnan(got[i].charge_err_c) && isnan(got[i].min_a) &&
			    isnan(got[i].peak_a) && isnan(got[i].mean_v));
}

static void test_another_board_gives_joules(void **state)
{
	static struct leap_board board;
	struct recording *r = ramp();
	const struct leap_reading *got;

	board = r->header.board;
	board.rails[UNKNOWN].supply_v = 2;
	r->other_board = &board;
	got = recording_report(r, "x, x, 0.1s, 3.9s");
	expect_ramp(got, 0.1, 3.9);
	assert_near(got[UNKNOWN].energy_j, 2 * 3 * 3.8, 1e-10);
}

static void expect_flags(struct recording *r, const char *caliper,
			 unsigned int flags, double coverage)
{
	const struct leap_reading *got = recording_report(r, caliper);

	for (int i = MEASURED; i <= UNKNOWN; i++) {
		assert_int_equal(got[i].flags, flags);
		assert_near(got[i].coverage, coverage, 1e-9);
		assert_int_equal(isnan(got[i].charge_c) != 0, coverage == 0);
	}
}

static void test_current_alone_has_the_flags_of_any_rail(void **state)
{
	struct recording *r = supplied();

	put_ramp(r, 0, 1000);
	assert_ok(leap_writer_gap(r->writer, 0, 100, LEAP_GAP_DEVICE));
	put_ramp(r, 1100, 9001); /* which clips from 8 s on */
	recording_end(r);
	expect_flags(r, "x, x, 2s, 3s", 0, 1);
	expect_flags(r, "x, x, 2s, 2.005s", LEAP_FLAG_SHORT, 1);
	expect_flags(r, "x, x, 0.5s, 1.5s", LEAP_FLAG_GAP, 0.9);
	expect_flags(r, "x, x, 7s, 8.5s", LEAP_FLAG_CLIPPED, 1);
	expect_flags(r, "x, x, 8.5s, 9.5s",
		     LEAP_FLAG_CLIPPED | LEAP_FLAG_OUTSIDE, 0.5);
	expect_flags(r, "x, x, 10s, 11s", LEAP_FLAG_OUTSIDE, 0);
}

/* A step in the supply alone adds to the energy's bound, not the charge's. */
static void test_charge_has_its_own_bound(void **state)
{
	struct recording *r = recording_new();
	const struct leap_reading *got;

	recording_stream(r, LEAP_POINT, RATE_HZ, 2);
	add_current(r, "measured", 0)->supply = leap_input_plain(1);
	add_current(r, "assumed", 4);
	add_current(r, "unknown", NAN)->tolerance_pct = 1;
	recording_begin(r);
	for (int i = 0; i <= 3 * RATE_HZ; i++)
		recording_put(r, 0,
			      (double[]){ i < 1100 ? 2 : 7, i < 2100 ? 3 : 5 },
			      NULL, 1);
	recording_end(r);
	got = recording_report(r, "x, x, 0.5s, 2.5s");
	assert_near(got[0].energy_err_j, 0.0005 * (5 * 3 + 7 * 2), 1e-9);
	assert_near(got[0].charge_err_c, 0.0005 * 5, 1e-9);
	assert_near(got[1].charge_err_c, 0.0005 * 5, 1e-9);
	assert_near(got[2].charge_err_c, 0.0005 * 5 + 0.01 * got[2].charge_c,
		    1e-9);
}

/* Whole blocks are never decoded, so damage to their samples goes unseen. */
static void test_whole_blocks_come_from_their_digests(void **state)
{
	struct recording *r = ramp();
	off_t at = (off_t)leap_capture_block(r->capture, 0, 8).parts_offset;
	struct leap_verification verdict;
	int fd;

	assert_ok(leap_verify(r->path.text, &verdict, &diag));
	assert_int_equal(verdict.findings.count, 0);
	leap_verification_free(&verdict);
	fd = open(r->path.text, O_WRONLY | O_CLOEXEC);
	/* These lie in the parts of the current and of the supply. */
	assert_int_equal(pwrite(fd, "damage", 6, at + 100), 6);
	assert_int_equal(pwrite(fd, "damage", 6, at + 3000), 6);
	close(fd);
	expect_ramp(recording_report(r, "x, x, 0.1s, 3.9s"), 0.1, 3.9);
	assert_int_equal(recording_report(r, "x, x, 2.1s, 3s")[UNKNOWN].flags,
			 LEAP_FLAG_GAP);
}

#define TRIAL_HZ 100000
#define TRIAL_DEVICES 30
#define BURSTS 10
#define BURST_EVERY_S 0.02
#define NOISE_A 0.2e-6
#define TRIAL_CALIPERS 200

/* A battery device, whose bursts begin and end between the samples. */
struct device {
	double floor_a;
	struct leap_stretch bursts[BURSTS];
	double bursts_a[BURSTS];
};

static struct device any_device(gsl_rng *rng)
{
	struct device device = { .floor_a = gsl_ran_flat(rng, 0.5e-6, 3e-6) };

	for (int i = 0; i < BURSTS; i++) {
		double begin_s =
			i * BURST_EVERY_S + gsl_ran_flat(rng, 0.002, 0.014);

		device.bursts[i] = (struct leap_stretch){
			begin_s, begin_s + gsl_ran_flat(rng, 0.001, 0.004)
		};
		device.bursts_a[i] = gsl_ran_flat(rng, 0.002, 0.01);
	}
	return device;
}

static double true_c(const struct device *device, double begin_s, double end_s)
{
	double charge_c = device->floor_a * (end_s - begin_s);

	for (int i = 0; i < BURSTS; i++)
		charge_c += device->bursts_a[i] *
			    fdim(fmin(end_s, device->bursts[i].end_s),
				 fmax(begin_s, device->bursts[i].begin_s));
	return charge_c;
}

static struct recording *record(const struct device *device,
				enum leap_sample_kind kind, gsl_rng *rng)
{
	double window_s = kind == LEAP_MEAN ? 1.0 / TRIAL_HZ : 1e-9;
	struct recording *r = recording_new();

	recording_stream(r, kind, TRIAL_HZ, 1);
	add_current(r, "device", NAN);
	/* An imported run is surveyed for its noise, as a real one would be. */
	strcpy(r->header.source, LEAP_SOURCE_IMPORT);
	recording_begin(r);
	for (int i = 0; i <= BURSTS * BURST_EVERY_S * TRIAL_HZ; i++) {
		double t = (double)i / TRIAL_HZ;

		recording_steady(r, 0,
				 true_c(device, t, t + window_s) / window_s +
					 gsl_ran_gaussian(rng, NOISE_A),
				 1);
	}
	recording_end(r);
	recording_report(r, "");
	return r;
}

/* Returns by turns a burst, a sleep, and any stretch of 1 ms or more. */
static struct leap_stretch any_caliper(const struct device *device, int turn,
				       gsl_rng *rng)
{
	const struct leap_stretch *burst =
		&device->bursts[turn / 3 % (BURSTS - 1)];
	double begin_s = gsl_ran_flat(rng, 0, 0.15);

	if (turn < 3 * (BURSTS - 1) && turn % 3 == 0)
		return *burst;
	if (turn < 3 * (BURSTS - 1) && turn % 3 == 1)
		return (struct leap_stretch){ burst->end_s, burst[1].begin_s };
	return (struct leap_stretch){
		begin_s, begin_s + 0.001 * pow(50, gsl_rng_uniform(rng))
	};
}

static void run_trial(enum leap_sample_kind kind)
{
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
	double worst_burst_share = 0;
	int covered = 0;

	gsl_rng_set(rng, 15);
	for (int n = 0; n < TRIAL_DEVICES; n++) {
		const struct device device = any_device(rng);
		struct recording *r = record(&device, kind, rng);

		for (int i = 0; i < TRIAL_CALIPERS; i++) {
			struct leap_stretch at = any_caliper(&device, i, rng);
			double truth_c = true_c(&device, at.begin_s, at.end_s);
			struct leap_reading got;

			leap_report_window(&r->report, at.begin_s, at.end_s,
					   &got);
			assert_int_equal(got.flags, 0);
			covered += fabs(got.charge_c - truth_c) <=
				   got.charge_err_c;
			if (i < 3 * (BURSTS - 1) && i % 3 == 0)
				worst_burst_share =
					fmax(worst_burst_share,
					     got.charge_err_c / truth_c);
		}
	}
	gsl_rng_free(rng);
	print_message("covered %d of %d; a burst's error is at most %.2f %%\n",
		      covered, TRIAL_DEVICES * TRIAL_CALIPERS,
		      100 * worst_burst_share);
	assert_true(covered >= 0.99 * TRIAL_DEVICES * TRIAL_CALIPERS);
	/* Each end of a burst of 100 samples is in doubt by half of one. */
	assert_true(worst_burst_share < 0.015);
}

static void test_the_bound_covers_the_true_charge(void **state)
{
	run_trial(LEAP_POINT);
	run_trial(LEAP_MEAN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_supply_gives_the_same_charge),
		cmocka_unit_test(test_what_is_unknown_is_never_zero),
		cmocka_unit_test(test_another_board_gives_joules),
		cmocka_unit_test(test_current_alone_has_the_flags_of_any_rail),
		cmocka_unit_test(test_charge_has_its_own_bound),
		cmocka_unit_test(test_whole_blocks_come_from_their_digests),
		cmocka_unit_test(test_the_bound_covers_the_true_charge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
