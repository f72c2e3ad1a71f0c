/* The recorder's threads, on a made-up DAQ whose sync line can get stuck. */
#include <poll.h>

#include "acquire/recorder.h"
#include "base/thread.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000
#define PATIENCE_NS (20 * (int64_t)LEAP_NS_PER_S)

static int64_t start_ns;
static _Atomic int64_t scans_read;
static atomic_bool jammed; /* no write of the line returns */
static _Atomic int64_t scans_before_jam;

static int64_t scans_taken(void)
{
	return (leap_clock_ns(CLOCK_MONOTONIC) - start_ns) * RATE_HZ /
	       LEAP_NS_PER_S;
}

static int start(struct leap_device *device, struct leap_diag *error)
{
	start_ns = leap_clock_ns(CLOCK_MONOTONIC);
	return 0;
}

static int fetch(struct leap_device *device, struct leap_batch *batch,
		 struct leap_diag *error)
{
	leap_sleep_until(batch->until_ns);
	while (batch->count < batch->room && scans_read < scans_taken())
		((double *)batch->codes)[batch->count++] = (double)scans_read++;
	return 0;
}

static int write_line(struct leap_line *line, bool level,
		      struct leap_diag *error)
{
	if (jammed)
		scans_before_jam = scans_taken();
	while (jammed)
		poll(NULL, 0, 1);
	return 0;
}

static void step_until(struct leap_recorder *recorder, enum leap_phase phase)
{
	int again_ms;

	while (recorder->step(recorder, &again_ms) < phase)
		poll(NULL, 0, again_ms);
}

static void test_scans_are_read_while_the_line_is_stuck(void **state)
{
	static const struct leap_device_ops ops = { .start = start,
						    .read = fetch };
	static const struct leap_line_ops line_ops = { .write = write_line };
	static struct leap_device daq = { .ops = &ops,
					  .read_style = LEAP_READ_FETCHES };
	static struct leap_rig rig = { .devices = { &daq },
				       .line.ops = &line_ops,
				       .meter_rate_hz = RATE_HZ };
	int64_t deadline_ns = leap_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	const struct leap_path path = scratch_path("stuck.leap");
	struct recording *r = recording_new();
	struct leap_recorder *recorder;
	bool went_on = false;
	double counter_hz;

	daq.stream = recording_stream(r, LEAP_POINT, RATE_HZ, 1);
	recording_rail(r, "rail", 0);
	recording_begin(r);
	rig.header = r->header;
	assert_ok(leap_recorder_start(&rig,
				      &(struct leap_sink){ .path = path.text },
				      0, &recorder, &diag));
	step_until(recorder, LEAP_PHASE_STEADY);
	jammed = true;
	while (!went_on && leap_clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
		poll(NULL, 0, 10);
		went_on = scans_before_jam &&
			  scans_read > scans_before_jam + RATE_HZ / 2;
	}
	jammed = false;
	leap_recorder_wind_down(recorder);
	step_until(recorder, LEAP_PHASE_DONE);
	assert_ok(recorder->finish(recorder, &counter_hz, &diag));
	assert_true(went_on);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_scans_are_read_while_the_line_is_stuck),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
