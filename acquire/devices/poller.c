#include "acquire/devices/poller.h"

#include <math.h>
#include <string.h>

#include "base/host.h"
#include "base/number.h"
#include "base/thread.h"

#define SLOWEST_HZ 0.01
/*
 * By default, a wait between two readings is a gap only if it exceeds both of
 * these. A shorter one is an ordinary delay of the scheduler.
 */
#define GAP_PERIODS 4
#define GAP_S 0.05
/*
 * A reading that takes this much longer than a period was probably interrupted,
 * so its time is uncertain. It is repeated once. A usual one takes at most half
 * a period, since try_rate() sees to that.
 */
#define SLOW_READ_NS 2000000
/* The most polls that are timed at the start, and the time allowed for them. */
#define TRIAL_POLLS 5
#define TRIAL_NS 500000000

double leap_poller_usual_wait_s(const struct leap_poller *poller)
{
	return fmax(GAP_PERIODS / poller->device.stream->rate_hz, GAP_S);
}

/* Polls the sensor, and stamps the scan with the middle of the poll. */
static int take_reading(struct leap_poller *poller, struct leap_diag *diag)
{
	double rate_hz = poller->device.stream->rate_hz;
	double period_s = 1 / rate_hz;
	double allowed_s = poller->longest_wait_s > 0 ?
				   poller->longest_wait_s :
				   leap_poller_usual_wait_s(poller);
	int64_t period_ns = (int64_t)(period_s * 1e9);
	int64_t before_ns;
	int64_t after_ns;
	int64_t at_ns;
	double waited_ns;
	int tries = 0;

	do {
		int ret;

		before_ns = leap_clock_ns(CLOCK_MONOTONIC);
		ret = poller->poll(poller, poller->held, diag);
		after_ns = leap_clock_ns(CLOCK_MONOTONIC);
		if (ret)
			return ret;
	} while (after_ns - before_ns > SLOW_READ_NS + period_ns &&
		 ++tries < 2);
	at_ns = before_ns + (after_ns - before_ns) / 2;
	if (at_ns <= poller->last_ns)
		at_ns = poller->last_ns + 1;
	waited_ns = (double)(at_ns - poller->last_ns);
	poller->lost_scans = 0;
	if (poller->last_ns && waited_ns > allowed_s * 1e9)
		poller->lost_scans =
			(uint64_t)fmax(1, round(waited_ns / 1e9 * rate_hz) - 1);
	poller->last_ns = at_ns;
	poller->holding = true;
	/*
	 * Rest for at least as long as the poll took. Otherwise a slow sensor
	 * would keep this real-time thread busy all the time.
	 */
	poller->due_ns += period_ns;
	if (poller->due_ns < after_ns + (after_ns - before_ns))
		poller->due_ns =
			after_ns + (after_ns - before_ns > period_ns / 2 ?
					    after_ns - before_ns :
					    period_ns / 2);
	return 0;
}

/*
 * Sets `*usual_s` to the time that a poll takes. It is the second shortest of a
 * few: a busy host lengthens some, and the first may find a conversion ready
 * that the others have to wait for.
 */
static int time_polls(struct leap_poller *poller, double *usual_s,
		      struct leap_diag *diag)
{
	int64_t start_ns = leap_clock_ns(CLOCK_MONOTONIC);
	int64_t now_ns = start_ns;
	double shortest_s = INFINITY;

	*usual_s = INFINITY;
	for (int i = 0; i < TRIAL_POLLS; i++) {
		int64_t before_ns = now_ns;
		int ret = poller->poll(poller, poller->held, diag);
		double took_s;

		if (ret)
			return ret;
		now_ns = leap_clock_ns(CLOCK_MONOTONIC);
		took_s = (double)(now_ns - before_ns) / 1e9;
		*usual_s = fmin(*usual_s, fmax(shortest_s, took_s));
		shortest_s = fmin(shortest_s, took_s);
		if (i >= 2 && now_ns - start_ns > TRIAL_NS)
			break;
	}
	return 0;
}

/* Lowers the rate if a period has no room for a poll and the rest after it. */
static int try_rate(struct leap_poller *poller, struct leap_diag *diag)
{
	struct leap_stream *stream = poller->device.stream;
	double poll_s;
	double most_hz;
	int ret = time_polls(poller, &poll_s, diag);

	if (ret)
		return ret;
	/* Each channel is read at some time within the poll. */
	stream->stamp_err_s = poll_s / 2;
	most_hz = 1 / (2 * poll_s);
	if (stream->rate_hz <= most_hz)
		return 0;
	stream->rate_hz = most_hz >= 1 ? floor(most_hz) : 1 / ceil(1 / most_hz);
	leap_warn(diag,
		  "%s: a reading takes %s, so it samples at only %s Hz; name "
		  "fewer sensors to sample faster",
		  stream->device, leap_si(poll_s, "s").text,
		  leap_digits(stream->rate_hz, 3).text);
	return 0;
}

int leap_poller_init(struct leap_poller *poller,
		     const struct leap_device_request *request, double usual_hz,
		     double fastest_hz, struct leap_diag *diag)
{
	struct leap_stream *stream = poller->device.stream;
	/*
	 * A rate that suits the run's first device, such as a DAQ, must not
	 * make a slower sensor that is added to it fail.
	 */
	bool shared = request->stream > 0 && request->rate_hz > fastest_hz;
	double rate_hz =
		request->rate_hz > 0 && !shared ? request->rate_hz : usual_hz;

	if (rate_hz > fastest_hz || rate_hz < SLOWEST_HZ)
		return leap_fail(diag, -EINVAL,
				 "device \"%s\": cannot be read at %s Hz; "
				 "choose from %s to %s",
				 request->spec->text,
				 leap_digits(rate_hz, 6).text,
				 leap_digits(SLOWEST_HZ, 6).text,
				 leap_digits(fastest_hz, 6).text);
	stream->code = LEAP_F64;
	stream->rate_hz = rate_hz;
	stream->stamped = stream->host_clock = true;
	stream->origin_ns = leap_clock_ns(CLOCK_MONOTONIC);
	poller->device.read_style = LEAP_READ_POLLS;
	poller->take = take_reading;
	return try_rate(poller, diag);
}

int leap_poller_start(struct leap_device *device, struct leap_diag *diag)
{
	struct leap_poller *poller = (struct leap_poller *)device;

	(void)diag;
	poller->due_ns = leap_clock_ns(CLOCK_MONOTONIC);
	poller->last_ns = 0;
	poller->holding = false;
	return 0;
}

static void deliver(struct leap_poller *poller, struct leap_batch *batch)
{
	const struct leap_stream *stream = poller->device.stream;

	memcpy((double *)batch->codes + batch->count * stream->channel_count,
	       poller->held, leap_stream_scan_bytes(stream));
	batch->stamps_ns[batch->count++] =
		poller->last_ns - poller->age_ns - stream->origin_ns;
	batch->lost_scans += poller->lost_scans;
	poller->holding = false;
}

int leap_poller_read(struct leap_device *device, struct leap_batch *batch,
		     struct leap_diag *diag)
{
	struct leap_poller *poller = (struct leap_poller *)device;
	int ret = 0;

	while (!ret && batch->count < batch->room) {
		/* A batch can report a loss only before its first scan. */
		if (poller->holding && poller->lost_scans && batch->count)
			break;
		if (poller->holding) {
			deliver(poller, batch);
		} else if (poller->due_ns <= batch->until_ns) {
			leap_sleep_until(poller->due_ns);
			ret = poller->take(poller, diag);
		} else {
			if (!batch->count)
				leap_sleep_until(batch->until_ns);
			break;
		}
	}
	return ret;
}
