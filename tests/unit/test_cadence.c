/* What a kill can lose, by a model of the threads that knows no real time. */
#include <math.h>

#include "acquire/cadence.h"
#include "capture/pattern.h"
#include "tests/support/harness.h"

/* The promise is 0.5 s, and this much of it must be left for late threads. */
#define MOST_LOST_S (0.5 - 0.07)
#define ROUNDS 20000

struct outcome {
	double worst_loss_s; /* of scans; marks and calipers are no older */
	double longest_unread_s;
	double block_s; /* on average */
};

/* Marks come `every_s`, or for 0 in leap's own steady pattern. */
static struct outcome follow_marks(double holds_s, double every_s)
{
	const struct leap_device daq = { .read_style = LEAP_READ_FETCHES,
					 .holds_s = holds_s };
	struct leap_cadence cadence = { 0 };
	struct leap_pattern pattern;
	struct outcome seen = { 0 };
	double now_s = 0, read_s = 0, stored_s = 0;
	int blocks = 0;

	leap_pattern_init(&pattern, 10000, 7);
	for (int i = 0; i < ROUNDS; i++) {
		double next_s =
			now_s + (every_s > 0 ?
					 every_s :
					 leap_pattern_next_s(&pattern, false));
		enum leap_duty duty = leap_cadence_duty(
			&cadence, llround(now_s * 1e9), llround(next_s * 1e9),
			leap_cadence_write_ns(&daq, true));

		/* The worst kill comes just before this mark's work. */
		seen.worst_loss_s = fmax(seen.worst_loss_s, now_s - stored_s);
		seen.longest_unread_s =
			fmax(seen.longest_unread_s, now_s - read_s);
		if (duty != LEAP_DUTY_NONE)
			read_s = now_s;
		if (duty == LEAP_DUTY_READ_AND_WRITE) {
			stored_s = read_s - holds_s;
			blocks++;
		}
		now_s = next_s;
	}
	seen.block_s = now_s / blocks;
	return seen;
}

/*
 * The sampler and the writer each keep their own time. A read of a polled
 * device ends with its last scan, and any other when its time is up.
 */
static struct outcome follow_timers(const struct leap_device *device)
{
	double period_s = 1 / device->stream->rate_hz;
	double read_s = (double)leap_cadence_read_ns(device) / 1e9;
	/* A writer that is a little slow meets the reads in every phase. */
	double write_s =
		(double)leap_cadence_write_ns(device, false) / 1e9 + 1e-4;
	struct outcome seen = { .block_s = write_s };
	double now_s = 0, taken_s = 0, stored_s = 0, due_s = write_s;

	for (int i = 0; i < ROUNDS; i++) {
		double until_s = now_s + read_s + 1e-6;
		double last_s = floor((until_s - device->holds_s) / period_s) *
				period_s;
		bool ends_early = device->read_style == LEAP_READ_POLLS &&
				  last_s > taken_s;

		now_s = ends_early ? last_s : until_s;
		while (due_s < now_s) {
			seen.worst_loss_s = fmax(seen.worst_loss_s,
						 due_s - (stored_s + period_s));
			stored_s = taken_s;
			due_s += write_s;
		}
		taken_s = last_s;
	}
	return seen;
}

static void test_a_daq_that_the_marker_reads(void **state)
{
	static const double holds_s[] = { 0.01, 0.025, 0.1 };

	for (size_t i = 0; i < LEAP_COUNT(holds_s); i++) {
		assert_true(follow_marks(holds_s[i], 0).block_s > 0.25);
		/* These are all the waits that a lending marker can have. */
		for (int ms = 0; ms <= 137; ms++) {
			struct outcome seen =
				follow_marks(holds_s[i], ms / 1e3);

			assert_true(seen.worst_loss_s <= MOST_LOST_S);
			/* An MCC DAQ's queue can be as short as 0.25 s. */
			assert_true(seen.longest_unread_s < 0.14);
		}
	}
}

static void test_a_daq_without_a_wire(void **state)
{
	struct leap_stream stream = { .rate_hz = 10000 };
	const struct leap_device daq = { .stream = &stream,
					 .read_style = LEAP_READ_FETCHES,
					 .holds_s = 0.025 };
	struct outcome seen = follow_timers(&daq);

	assert_true(seen.worst_loss_s <= MOST_LOST_S);
	assert_true(seen.worst_loss_s > 0.4);
	assert_true(seen.block_s > 0.25);
}

static void test_polled_sensors(void **state)
{
	static const double rates_hz[] = { 0.1, 1,  4,	7,   10,  19,
					   20,	21, 50, 100, 1000 };

	for (size_t i = 0; i < LEAP_COUNT(rates_hz); i++) {
		struct leap_stream stream = { .rate_hz = rates_hz[i] };
		const struct leap_device sensor = { .stream = &stream,
						    .read_style =
							    LEAP_READ_POLLS };
		struct outcome seen = follow_timers(&sensor);

		assert_true(seen.worst_loss_s <= MOST_LOST_S);
		assert_true(seen.block_s > 0.25);
	}
}

/* It may hold its scans for 0.1 s or more, without saying so. */
static void test_any_other_device_is_written_five_times_a_second(void **state)
{
	assert_int_equal(
		leap_cadence_write_ns(&(struct leap_device){ 0 }, false),
		200000000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_daq_that_the_marker_reads),
		cmocka_unit_test(test_a_daq_without_a_wire),
		cmocka_unit_test(test_polled_sensors),
		cmocka_unit_test(
			test_any_other_device_is_written_five_times_a_second),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
