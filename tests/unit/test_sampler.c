/* The sampler, on a device that follows a script and never waits. */
#include <sched.h>

#include "acquire/sampler.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000
#define RING_SCANS 6000

/* Each scan holds the number of scans before it, lost ones included. */
static struct script {
	struct leap_device device;
	_Atomic uint64_t next;
	_Atomic uint64_t pause_at;
	uint64_t overrun_at;
	uint64_t lose_at;
	uint64_t silent_at;
	atomic_int starts;
} script;

static struct leap_sampler *sampler;
static struct leap_thread *thread;

static int start(struct leap_device *device, struct leap_diag *error)
{
	script.starts++;
	return 0;
}

static int read_some(struct leap_device *device, struct leap_batch *batch,
		     struct leap_diag *error)
{
	while (script.next == script.pause_at)
		sched_yield();
	if (script.next == script.overrun_at && script.starts == 1)
		return -EPIPE;
	if (script.next == script.silent_at)
		return 0;
	if (script.next == script.lose_at) {
		batch->lost_scans = 300;
		script.next += 300;
	}
	while (batch->count < batch->room && batch->count < 100)
		((double *)batch->codes)[batch->count++] =
			(double)script.next++;
	return 0;
}

static struct recording *begin(uint64_t scan_limit)
{
	static const struct leap_device_ops ops = { .start = start,
						    .read = read_some };
	struct recording *r = recording_new();
	struct leap_stream *stream =
		recording_stream(r, LEAP_POINT, RATE_HZ, 1);

	recording_rail(r, "rail", 0);
	recording_begin(r);
	script = (struct script){ .device.ops = &ops,
				  .pause_at = UINT64_MAX,
				  .overrun_at = UINT64_MAX,
				  .lose_at = UINT64_MAX,
				  .silent_at = UINT64_MAX };
	sampler = leap_sampler_new(&script.device, stream, scan_limit);
	require(sampler, "out of memory");
	thread = leap_sampler_thread(sampler);
	thread->real_time = false;
	return r;
}

static int finish(struct recording *r)
{
	int ret;

	if (!thread->started)
		assert_ok(leap_thread_start(thread, &diag));
	while (!thread->ended)
		sched_yield();
	ret = leap_thread_stop(thread, 0, &diag);
	assert_ok(leap_sampler_finish(sampler, r->writer, 0, &diag));
	leap_sampler_free(sampler);
	recording_end(r);
	return ret;
}

static void expect_each_scan_in_its_place(const struct leap_capture *capture)
{
	const struct leap_track *track = leap_capture_track(capture, 0);

	for (size_t b = 0; b < track->block_count; b++) {
		const struct leap_block block =
			leap_capture_block(capture, 0, b);
		const double *values = recording_part(capture, b, 0);

		for (size_t i = 0; i < block.scan_count; i++)
			assert_near(values[i], (double)(block.first_index + i),
				    0);
	}
}

static void test_a_stalled_writer_leaves_an_exact_gap(void **state)
{
	struct recording *r = begin(12000);
	const struct leap_track *track;

	script.pause_at = 9000;
	assert_ok(leap_thread_start(thread, &diag));
	while (script.next < 9000)
		sched_yield();
	assert_ok(leap_sampler_drain(sampler, r->writer, 0));
	script.pause_at = UINT64_MAX;
	assert_ok(finish(r));
	track = leap_capture_track(r->capture, 0);
	assert_int_equal(track->gaps.count, 1);
	assert_int_equal(track->gaps.at->first_index, RING_SCANS);
	assert_int_equal(track->gaps.at->cause, LEAP_GAP_WRITER);
	assert_in_range(track->gaps.at->lost_scans, 3000, 3100);
	assert_int_equal(track->scan_count + track->gaps.at->lost_scans, 12000);
	expect_each_scan_in_its_place(r->capture);
}

static void test_a_counted_loss_keeps_later_scans_in_place(void **state)
{
	struct recording *r = begin(2000);

	script.lose_at = 500;
	assert_ok(finish(r));
	assert_int_equal(leap_capture_track(r->capture, 0)->scan_count, 1700);
	assert_int_equal(leap_capture_track(r->capture, 0)->segments.count, 1);
	assert_has(warnings, ": 300 scans were lost on the way");
	expect_each_scan_in_its_place(r->capture);
}

static void test_an_overrun_restarts_in_a_new_segment(void **state)
{
	struct recording *r = begin(2000);
	const struct leap_segment *segments;

	script.overrun_at = 700;
	assert_ok(finish(r));
	segments = leap_capture_track(r->capture, 0)->segments.at;
	assert_int_equal(script.starts, 2);
	assert_int_equal(leap_capture_track(r->capture, 0)->segments.count, 2);
	assert_int_equal(segments[1].start_index, 700);
	assert_true(segments[1].not_before_ticks >
		    segments[0].not_before_ticks);
}

static void test_silence_is_an_error_and_keeps_what_came(void **state)
{
	struct recording *r = begin(2000);

	script.silent_at = 400;
	assert_int_equal(finish(r), -ETIMEDOUT);
	assert_has(diag.error, "no samples for 3 s");
	assert_int_equal(leap_capture_track(r->capture, 0)->scan_count, 400);
}

/* Starts the sampler, and waits until its thread has left the reading to us. */
static struct recording *begin_lent(uint64_t scan_limit)
{
	struct recording *r = begin(scan_limit);

	leap_sampler_hurry_from(sampler, INT64_MAX);
	leap_sampler_lend(sampler);
	assert_ok(leap_thread_start(thread, &diag));
	while (!script.starts)
		sched_yield();
	return r;
}

static void fetch_until(uint64_t scans)
{
	while (script.next < scans && !thread->ended)
		leap_sampler_fetch(sampler, 100000000);
}

static void test_a_lent_sampler_takes_over_when_it_must_hurry(void **state)
{
	struct recording *r = begin_lent(2000);

	script.lose_at = 500;
	fetch_until(1000);
	assert_int_equal(script.next, 1000);
	leap_sampler_hurry_from(sampler, 0);
	assert_ok(finish(r));
	assert_int_equal(leap_capture_track(r->capture, 0)->scan_count, 1700);
	expect_each_scan_in_its_place(r->capture);
}

static void test_a_failed_fetch_ends_the_samplers_thread(void **state)
{
	struct recording *r = begin_lent(2000);

	script.silent_at = 400;
	fetch_until(UINT64_MAX);
	assert_int_equal(finish(r), -ETIMEDOUT);
	assert_has(diag.error, "no samples for 3 s");
	assert_int_equal(leap_capture_track(r->capture, 0)->scan_count, 400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_stalled_writer_leaves_an_exact_gap),
		cmocka_unit_test(
			test_a_counted_loss_keeps_later_scans_in_place),
		cmocka_unit_test(test_an_overrun_restarts_in_a_new_segment),
		cmocka_unit_test(test_silence_is_an_error_and_keeps_what_came),
		cmocka_unit_test(
			test_a_lent_sampler_takes_over_when_it_must_hurry),
		cmocka_unit_test(test_a_failed_fetch_ends_the_samplers_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
