#include "acquire/sampler.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "acquire/cadence.h"
#include "base/host.h"
#include "base/ring.h"
#include "caliper/counter.h"
#include "capture/clock.h"

#define RING_S 6
#define SPILL_S 0.2
#define FEWEST_RING_SCANS 4096
#define RING_DELIVERIES 4096
#define HURRIED_WAIT_NS 5000000
#define LENT_SLEEP_NS (3600 * (int64_t)LEAP_NS_PER_S)
#define SILENCE_S 3
#define SILENCE_SCANS 5
#define WORST_DRIFT 3e-3
#define MOST_OVERRUNS_IN_A_ROW 20
#define MOST_FETCHES 4

/* One read that was kept, and what happened since the one before it. */
struct delivery {
	uint64_t lost_scans;
	enum leap_gap_cause cause; /* of `lost_scans` */
	/* Nonzero if an unknown number of scans was lost. */
	enum leap_gap_cause break_cause;
	uint64_t start_ticks; /* nonzero if a segment begins */
	size_t count; /* of scans in the ring */
	uint64_t arrival_ticks;
};

/* How far the arrival of a segment's scans trails the stream's clock. */
struct lag {
	int64_t start_ns; /* when the segment was started */
	int64_t latest_ns; /* the latest arrival */
	uint64_t scans;
	int64_t first_stamp_ns;
	double at_first_s; /* the least lag, taken back to `start_ns` */
	double lately_s; /* the least lag, taken forward to `latest_ns` */
};

struct leap_sampler {
	struct leap_thread thread;
	struct leap_device *device;
	const struct leap_stream *stream;
	uint64_t scan_limit;
	_Atomic int64_t hurry_ns;
	atomic_bool lent;
	_Atomic int64_t covered_ns;
	void (*after_read)(void *context);
	void *context;
	struct leap_ring codes;
	struct leap_ring stamps;
	struct leap_ring deliveries;
	/* Only the thread that holds `turn` uses these. */
	pthread_mutex_t turn;
	int result;
	/* A sum of waits, not clock time, since leap itself may be stopped. */
	double silent_s;
	int overruns_in_a_row;
	void *spill; /* takes the scans that do not fit in the ring */
	struct delivery next;
	struct lag lag;
	struct leap_pair clocks; /* after the last read */
	uint64_t scans;
	/* Only the writer's thread uses these. */
	uint64_t lost_scans[LEAP_GAP_WRITER + 1]; /* by cause */
	uint64_t overruns;
};

static size_t spill_scans(const struct leap_stream *stream)
{
	return (size_t)(stream->rate_hz * SPILL_S) + 1;
}

/*
 * Returns the earliest host time at which the scan at `stream_s` can have been
 * taken. No scan was taken before the start or after its arrival, so the least
 * lag near the start is a bound on the device's latency. The least recent lag
 * follows the drift of the device's clock. Their difference is the correction.
 */
static int64_t covered_ns(struct lag *lag, double stream_s)
{
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	double since_s = (double)(now_ns - lag->start_ns) / 1e9;
	double relaxed_s =
		lag->lately_s +
		WORST_DRIFT * (double)(now_ns - lag->latest_ns) / 1e9;

	lag->latest_ns = now_ns;
	lag->lately_s = fmin(relaxed_s, since_s - stream_s);
	lag->at_first_s =
		fmin(lag->at_first_s, since_s - stream_s * (1 - WORST_DRIFT));
	return lag->start_ns +
	       (int64_t)((stream_s + lag->lately_s - lag->at_first_s) * 1e9);
}

static void note_progress(struct leap_sampler *sampler,
			  const struct leap_batch *batch)
{
	const struct leap_stream *stream = sampler->stream;
	struct lag *lag = &sampler->lag;
	int64_t stamp_ns;

	if (stream->stamped && !lag->scans)
		lag->first_stamp_ns = batch->stamps_ns[0];
	lag->scans += batch->lost_scans + batch->count;
	if (!stream->stamped) {
		sampler->covered_ns = covered_ns(lag, (double)(lag->scans - 1) /
							      stream->rate_hz);
		return;
	}
	stamp_ns = batch->stamps_ns[batch->count - 1];
	if (stream->host_clock)
		sampler->covered_ns = stream->origin_ns + stamp_ns;
	else
		sampler->covered_ns = covered_ns(
			lag, (double)(stamp_ns - lag->first_stamp_ns) / 1e9);
}

static int begin_segment(struct leap_sampler *sampler)
{
	struct leap_device *device = sampler->device;
	struct leap_diag *diag = &sampler->thread.diag;
	int ret = device->ops->prepare ? device->ops->prepare(device, diag) : 0;
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);

	if (ret)
		return ret;
	sampler->lag = (struct lag){ .start_ns = now_ns,
				     .latest_ns = now_ns,
				     .at_first_s = INFINITY,
				     .lately_s = INFINITY };
	sampler->clocks = leap_pair_now();
	sampler->next.start_ticks = leap_counter_read();
	return device->ops->start(device, diag);
}

/*
 * Points the batch at the ring and returns true. If the ring is full, it points
 * the batch at the spill instead, because the device must still be read.
 */
static bool make_room(struct leap_sampler *sampler, struct leap_batch *batch)
{
	size_t spill_room = spill_scans(sampler->stream);
	void *stamps = NULL;
	void *slot;
	bool fits;

	batch->room = leap_ring_room(&sampler->codes, &batch->codes);
	if (sampler->stream->stamped)
		leap_ring_room(&sampler->stamps, &stamps);
	fits = batch->room && leap_ring_room(&sampler->deliveries, &slot);
	if (!fits) {
		stamps = sampler->spill;
		batch->codes = (int64_t *)sampler->spill + spill_room;
		batch->room = spill_room;
	}
	batch->stamps_ns = stamps;
	if (batch->room > sampler->scan_limit - sampler->scans)
		batch->room = (size_t)(sampler->scan_limit - sampler->scans);
	return fits;
}

static void deliver(struct leap_sampler *sampler,
		    const struct leap_batch *batch, bool in_ring)
{
	struct delivery *next = &sampler->next;
	uint64_t lost = batch->lost_scans + (in_ring ? 0 : batch->count);

	sampler->scans += batch->lost_scans + batch->count;
	if (lost) {
		next->lost_scans += lost;
		if (next->cause != LEAP_GAP_WRITER)
			next->cause =
				in_ring ? LEAP_GAP_DEVICE : LEAP_GAP_WRITER;
	}
	if (!batch->count) {
		sampler->lag.scans += batch->lost_scans;
		return;
	}
	if (in_ring) {
		next->count = batch->count;
		next->arrival_ticks = leap_counter_read();
		if (sampler->stream->stamped)
			leap_ring_commit(&sampler->stamps, batch->count);
		leap_ring_commit(&sampler->codes, batch->count);
		leap_ring_push(&sampler->deliveries, next);
		*next = (struct delivery){ 0 };
	}
	note_progress(sampler, batch);
}

/*
 * What an instrument does while its host sleeps is unknown, so a suspend
 * counts as an overrun, and what was read across it is dropped.
 */
static int read_batch(struct leap_sampler *sampler, struct leap_batch *batch)
{
	struct leap_diag *diag = &sampler->thread.diag;
	const struct leap_pair before = sampler->clocks;
	int ret = sampler->device->ops->read(sampler->device, batch, diag);

	sampler->clocks = leap_pair_now();
	if (ret == -EPIPE)
		sampler->next.break_cause = LEAP_GAP_DEVICE;
	if (!leap_pairs_suspended(&before, &sampler->clocks))
		return ret;
	batch->count = batch->lost_scans = 0;
	if (sampler->clocks.ticks < before.ticks)
		return leap_fail(diag, -ETIME,
				 "the machine was suspended, and its counter "
				 "started again, so "
				 "the run ends there; keep it awake, as with "
				 "systemd-inhibit");
	sampler->next.break_cause = LEAP_GAP_SUSPEND;
	return -EPIPE;
}

/* Returns what the user can do about scans that do not reach the host. */
static const char *loss_remedy(const struct leap_sampler *sampler)
{
	return sampler->device->ops->fixed_rate ?
		       "check its cable, give it a USB port of its own, or "
		       "allow real-time priority" :
		       "check its cable, lower the rate with -r, or allow "
		       "real-time priority";
}

static int restart(struct leap_sampler *sampler)
{
	if (++sampler->overruns_in_a_row > MOST_OVERRUNS_IN_A_ROW)
		return leap_fail(&sampler->thread.diag, -EIO,
				 "%s: overruns as soon as it starts; %s",
				 sampler->stream->device, loss_remedy(sampler));
	return begin_segment(sampler);
}

/*
 * Reads until `until_ns`, and returns whether that filled the batch. A read
 * without scans counts as a silence of `waited_ns`.
 */
static bool read_once(struct leap_sampler *sampler, int64_t until_ns,
		      int64_t waited_ns)
{
	const struct leap_stream *stream = sampler->stream;
	double patience_s = SILENCE_S + SILENCE_SCANS / stream->rate_hz;
	struct leap_batch batch = { .until_ns = until_ns };
	bool in_ring = make_room(sampler, &batch);

	sampler->result = read_batch(sampler, &batch);
	if (sampler->result == -EPIPE) {
		sampler->result = restart(sampler);
		return false;
	}
	deliver(sampler, &batch, in_ring);
	sampler->silent_s += (double)waited_ns / 1e9;
	if (batch.count) {
		sampler->overruns_in_a_row = 0;
		sampler->silent_s = 0;
	}
	if (!sampler->result && sampler->silent_s > patience_s)
		sampler->result = leap_fail(&sampler->thread.diag, -ETIMEDOUT,
					    "%s: no samples for %d s; check "
					    "its cable and power",
					    stream->device, (int)patience_s);
	return batch.count == batch.room;
}

static bool goes_on(const struct leap_sampler *sampler)
{
	return !sampler->result && !sampler->thread.stopping &&
	       sampler->scans < sampler->scan_limit;
}

static void stand_by(struct leap_sampler *sampler, int64_t until_ns)
{
	pthread_mutex_unlock(&sampler->turn);
	leap_thread_sleep(&sampler->thread, until_ns);
	pthread_mutex_lock(&sampler->turn);
}

static int sample(void *context)
{
	struct leap_sampler *sampler = context;
	int64_t steady_ns = leap_cadence_read_ns(sampler->device);
	int ret;

	pthread_mutex_lock(&sampler->turn);
	sampler->result = begin_segment(sampler);
	while (goes_on(sampler)) {
		int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
		int64_t calm_ns = sampler->hurry_ns - now_ns - steady_ns;
		int64_t wait_ns = calm_ns > 0 ? steady_ns : HURRIED_WAIT_NS;

		if (calm_ns > 0 && sampler->lent) {
			stand_by(sampler, now_ns + MIN(calm_ns, LENT_SLEEP_NS));
			continue;
		}
		read_once(sampler, now_ns + wait_ns, wait_ns);
		if (sampler->after_read)
			sampler->after_read(sampler->context);
	}
	ret = sampler->result;
	pthread_mutex_unlock(&sampler->turn);
	return ret;
}

struct leap_sampler *leap_sampler_new(struct leap_device *device,
				      const struct leap_stream *stream,
				      uint64_t scan_limit)
{
	struct leap_sampler *made = malloc(sizeof(*made));
	size_t scan_bytes = leap_stream_scan_bytes(stream);
	size_t scans =
		(size_t)fmax(stream->rate_hz * RING_S, FEWEST_RING_SCANS);

	if (!made)
		return NULL;
	*made = (struct leap_sampler){
		.thread = { "leap-sampler", sample, made, .real_time = true },
		.device = device,
		.stream = stream,
		.scan_limit = scan_limit,
		.turn = PTHREAD_MUTEX_INITIALIZER,
		.spill = calloc(spill_scans(stream),
				sizeof(int64_t) + scan_bytes),
	};
	if (made->spill && !leap_ring_init(&made->codes, scans, scan_bytes) &&
	    !leap_ring_init(&made->deliveries, RING_DELIVERIES,
			    sizeof(struct delivery)) &&
	    (!stream->stamped ||
	     !leap_ring_init(&made->stamps, scans, sizeof(int64_t))))
		return made;
	leap_sampler_free(made);
	return NULL;
}

struct leap_thread *leap_sampler_thread(struct leap_sampler *sampler)
{
	return &sampler->thread;
}

void leap_sampler_hurry_from(struct leap_sampler *sampler, int64_t from_ns)
{
	sampler->hurry_ns = from_ns;
	leap_thread_wake(&sampler->thread);
}

void leap_sampler_after_read(struct leap_sampler *sampler,
			     void (*call)(void *context), void *context)
{
	sampler->after_read = call;
	sampler->context = context;
}

void leap_sampler_lend(struct leap_sampler *sampler)
{
	sampler->lent = true;
}

void leap_sampler_fetch(struct leap_sampler *sampler, int64_t since_ns)
{
	int64_t waited_ns = MIN(since_ns, LEAP_READ_EVERY_NS);
	bool full = true;

	if (!sampler->lent || pthread_mutex_trylock(&sampler->turn))
		return;
	/* A batch ends where the ring wraps around, so more may be waiting. */
	for (int i = 0; i < MOST_FETCHES && full && goes_on(sampler); i++) {
		full = read_once(sampler, 0, i ? 0 : waited_ns);
		if (!goes_on(sampler))
			leap_thread_wake(&sampler->thread);
	}
	pthread_mutex_unlock(&sampler->turn);
}

int64_t leap_sampler_covered_ns(const struct leap_sampler *sampler)
{
	return sampler->covered_ns;
}

bool leap_sampler_lock(const struct leap_sampler *sampler)
{
	return leap_ring_lock(&sampler->deliveries) &&
	       leap_ring_lock(&sampler->stamps) &&
	       leap_ring_lock(&sampler->codes);
}

void leap_sampler_free(struct leap_sampler *sampler)
{
	if (!sampler)
		return;
	leap_ring_free(&sampler->codes);
	leap_ring_free(&sampler->stamps);
	leap_ring_free(&sampler->deliveries);
	free(sampler->spill);
	free(sampler);
}

/*
 * If scans were lost around an overrun, it is unknown which segment they belong
 * to. The new segment's start would then be wrong, so it is not recorded.
 */
static int write_losses(struct leap_sampler *sampler,
			struct leap_writer *writer, size_t stream,
			const struct delivery *delivery)
{
	int ret = 0;

	sampler->lost_scans[delivery->cause] += delivery->lost_scans;
	sampler->overruns += delivery->break_cause == LEAP_GAP_DEVICE;
	if (delivery->break_cause)
		ret = leap_writer_gap(writer, stream, 0, delivery->break_cause);
	if (delivery->start_ticks &&
	    !(delivery->break_cause && delivery->lost_scans))
		ret = leap_writer_start(writer, stream, delivery->start_ticks);
	if (delivery->lost_scans)
		ret = leap_writer_gap(writer, stream, delivery->lost_scans,
				      delivery->cause);
	return ret;
}

int leap_sampler_drain(struct leap_sampler *sampler, struct leap_writer *writer,
		       size_t stream)
{
	uint64_t waiting =
		sampler->deliveries.written - sampler->deliveries.taken;
	struct delivery delivery;
	int ret = 0;

	while (!ret && waiting-- &&
	       leap_ring_pop(&sampler->deliveries, &delivery)) {
		struct leap_scans scans = { .count = delivery.count,
					    .arrival_ticks =
						    delivery.arrival_ticks };
		const void *stamps = NULL;

		write_losses(sampler, writer, stream, &delivery);
		leap_ring_peek(&sampler->codes, &scans.codes);
		if (sampler->stream->stamped)
			leap_ring_peek(&sampler->stamps, &stamps);
		scans.stamps_ns = stamps;
		ret = leap_writer_append(writer, stream, &scans);
		/* Stamps first: the sampler measures its room by the codes. */
		if (sampler->stream->stamped)
			leap_ring_release(&sampler->stamps, scans.count);
		leap_ring_release(&sampler->codes, scans.count);
	}
	return ret;
}

static void warn_of_losses(const struct leap_sampler *sampler,
			   struct leap_diag *diag)
{
	const char *device = sampler->stream->device;

	if (sampler->lost_scans[LEAP_GAP_WRITER])
		leap_warn(diag,
			  "%s: %" PRIu64 " scans were lost while the disk "
			  "stalled; write the run to another disk with -o",
			  device, sampler->lost_scans[LEAP_GAP_WRITER]);
	if (sampler->lost_scans[LEAP_GAP_DEVICE])
		leap_warn(diag,
			  "%s: %" PRIu64 " scans were lost on the way from the "
			  "device; %s",
			  device, sampler->lost_scans[LEAP_GAP_DEVICE],
			  loss_remedy(sampler));
	if (sampler->overruns)
		leap_warn(diag,
			  "%s: overran or garbled its data, and was restarted "
			  "(%" PRIu64 " in all), which leaves gaps; %s",
			  device, sampler->overruns, loss_remedy(sampler));
}

int leap_sampler_finish(struct leap_sampler *sampler,
			struct leap_writer *writer, size_t stream,
			struct leap_diag *diag)
{
	int ret = leap_sampler_drain(sampler, writer, stream);

	if (!ret)
		ret = write_losses(sampler, writer, stream, &sampler->next);
	warn_of_losses(sampler, diag);
	return ret;
}
