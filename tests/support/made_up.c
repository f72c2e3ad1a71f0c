/* Samples the made-up wire into a capture. */
#include "tests/support/made_up.h"

#include <gsl/gsl_randist.h>
#include <sys/param.h>

#include "capture/writer.h"
#include "tests/support/harness.h"

#define BATCH_S 0.04
#define LIVE_LEAD_S 10.0
#define MAX_BATCH 1024
#define SPARSE_BATCH 64
#define CHANNELS 2 /* the rail's watts, then the wire */
#define UNITS_PER_CODE 0.0005
#define MONOTONIC_ORIGIN_NS 5000000000000

struct sampler {
	struct made_up_run *run;
	struct leap_writer *writer;
	size_t change; /* the next to come */
	double from_s; /* when the last came, */
	double from_level; /* and where the wire was then, from 0 to 1 */
	double target;
	double spike_s;
	size_t pairs_written;
	size_t marks_written;
	size_t count;
	union {
		uint16_t u16[MAX_BATCH * CHANNELS];
		int16_t i16[MAX_BATCH * CHANNELS];
		uint32_t u32[MAX_BATCH * CHANNELS];
		int32_t i32[MAX_BATCH * CHANNELS];
		double f64[MAX_BATCH * CHANNELS];
	} codes;
	int64_t stamps_ns[MAX_BATCH];
};

static double level_at(const struct sampler *s, double host_s)
{
	const struct made_up *plan = &s->run->plan;
	double since_s = host_s - s->from_s;
	double left = s->from_level - s->target;

	if (plan->rc_s && since_s < 20 * plan->rc_s)
		return s->target + left * exp(-since_s / plan->rc_s);
	if (since_s < plan->ramp_s * fabs(left))
		return s->from_level - copysign(since_s / plan->ramp_s, left);
	return s->target;
}

static double wire_level(struct sampler *s, double host_s)
{
	const struct made_up *plan = &s->run->plan;

	while (s->change < s->run->changes.count &&
	       s->run->changes.at[s->change].host_s <= host_s) {
		const struct made_up_change *change =
			&s->run->changes.at[s->change++];

		s->from_level = level_at(s, change->host_s);
		s->from_s = change->host_s;
		s->target = change->high;
	}
	if (host_s < plan->floats_until_s)
		return fmod(host_s, 0.1) < 0.05 ? -1.2 : -1;
	if (plan->dead_from_s && host_s >= plan->dead_from_s &&
	    host_s < plan->dead_until_s)
		return 0;
	return level_at(s, host_s);
}

static double wire_v(struct sampler *s, double sampling_s)
{
	const struct made_up *plan = &s->run->plan;
	gsl_rng *rng = s->run->rng;
	int parts = plan->kind == LEAP_MEAN ? 32 : 1;
	bool later = plan->swing_until_s && sampling_s >= plan->swing_until_s;
	double level = 0, volts;

	for (int i = 0; i < parts; i++) {
		double at_s = sampling_s + plan->skew_s;

		if (parts > 1)
			at_s += (i + 0.5) / parts / plan->rate_hz;
		level += wire_level(s, made_up_host_s(s->run, at_s));
	}
	volts = plan->low_v +
		(later ? plan->later_swing_v : plan->swing_v) * level / parts;
	if (plan->noise_v)
		volts += gsl_ran_gaussian_ziggurat(rng, plan->noise_v);
	if (plan->spikes_per_s && sampling_s > s->spike_s) {
		s->spike_s += gsl_ran_exponential(rng, 1 / plan->spikes_per_s);
		if (plan->code == LEAP_F64 && gsl_rng_uniform(rng) < 0.5)
			return NAN;
		return gsl_ran_flat(rng, -15, 15);
	}
	return volts;
}

static double code_origin(enum leap_code code)
{
	return code == LEAP_U16 ? 32768 : code == LEAP_U32 ? 3e9 : 0;
}

static void store(struct sampler *s, size_t channel, double value)
{
	enum leap_code code = s->run->plan.code;
	double exact = code_origin(code) + value * (1 / UNITS_PER_CODE);
	double rounded = exact + copysign(0.5, exact);
	size_t i = s->count * CHANNELS + channel;

	if (code == LEAP_U16)
		s->codes.u16[i] = (uint16_t)rounded;
	else if (code == LEAP_I16)
		s->codes.i16[i] = (int16_t)rounded;
	else if (code == LEAP_U32)
		s->codes.u32[i] = (uint32_t)rounded;
	else if (code == LEAP_I32)
		s->codes.i32[i] = (int32_t)rounded;
	else
		s->codes.f64[i] = exact;
}

/* Where the host stamps the samples, its CLOCK_MONOTONIC is their clock. */
static void write_pairs(struct sampler *s, double until_s)
{
	until_s = fmin(until_s, s->run->plan.duration_s);
	for (; (double)s->pairs_written <= 4 * until_s + 1;
	     s->pairs_written++) {
		int64_t i = (int64_t)s->pairs_written;
		double host_s = made_up_host_s(s->run, (double)i / 4);
		struct leap_pair pair = {
			.ticks = made_up_ticks(host_s),
			.monotonic_ns = MONOTONIC_ORIGIN_NS + i * 250000000,
			.raw_ns = llround(host_s * 1e9),
			.err_ticks = 50,
		};

		assert_ok(leap_writer_pair(s->writer, &pair));
	}
}

/* Writes the pairs and the marks up to a time. */
static void write_clocks(struct sampler *s, double until_s)
{
	const struct made_up_run *run = s->run;
	uint64_t ticks = isinf(until_s) ? UINT64_MAX : made_up_ticks(until_s);

	write_pairs(s, until_s);
	for (;;) {
		const struct leap_mark *at = run->marks.at + s->marks_written;
		size_t count = 0;

		while (count < MAX_BATCH &&
		       s->marks_written + count < run->marks.count &&
		       at[count].before_ticks < ticks)
			count++;
		if (!count)
			return;
		assert_ok(leap_writer_marks(s->writer, at, count));
		s->marks_written += count;
	}
}

static void deliver(struct sampler *s, double sampling_s)
{
	const struct made_up *plan = &s->run->plan;
	struct leap_scans scans = {
		.codes = &s->codes,
		.stamps_ns = plan->stamped ? s->stamps_ns : NULL,
		.count = s->count,
		.arrival_ticks = made_up_ticks(
			made_up_host_s(s->run, sampling_s) + plan->latency_s +
			gsl_ran_exponential(s->run->rng, 2e-3)),
	};

	if (s->count)
		assert_ok(leap_writer_append(s->writer, 0, &scans));
	s->count = 0;
	if (plan->live)
		write_clocks(s,
			     sampling_s + LIVE_LEAD_S * sin(sampling_s / 20));
}

static void start_segment(struct sampler *s, double sampling_s)
{
	double host_s = made_up_host_s(s->run, sampling_s) -
			gsl_ran_flat(s->run->rng, 0, 2e-3);

	assert_ok(leap_writer_start(s->writer, 0, made_up_ticks(host_s)));
}

/* Returns how many scans are lost from scan `n` on. */
static long lose_scans(struct sampler *s, long n, size_t loss)
{
	const struct made_up *plan = &s->run->plan;
	enum made_up_loss kind = plan->losses[loss].kind;
	long lost = lround(plan->losses[loss].length_s * plan->rate_hz);

	deliver(s, (double)n / plan->rate_hz);
	if (kind != LOSS_SILENT)
		assert_ok(leap_writer_gap(s->writer, 0,
					  kind == LOSS_COUNTED ? lost : 0,
					  LEAP_GAP_DEVICE));
	if (kind == LOSS_UNCOUNTED)
		start_segment(s, (double)(n + lost) / plan->rate_hz);
	return lost;
}

static void write_samples(struct sampler *s)
{
	const struct made_up *plan = &s->run->plan;
	long total = lround(plan->duration_s * plan->rate_hz);
	size_t batch = (size_t)fmin(BATCH_S * plan->rate_hz, MAX_BATCH);
	size_t loss = 0;

	start_segment(s, 0);
	for (long n = 0; n < total; n++) {
		double at_s;

		if (loss < LEAP_COUNT(plan->losses) &&
		    plan->losses[loss].length_s &&
		    (double)n >= plan->losses[loss].at_s * plan->rate_hz)
			n += lose_scans(s, n, loss++);
		at_s = (double)n / plan->rate_hz;
		if (plan->stamped) {
			at_s += gsl_rng_uniform(s->run->rng) / 2 /
				plan->rate_hz;
			s->stamps_ns[s->count] = llround(at_s * 1e9);
		}
		store(s, 0, plan->rail_w);
		store(s, 1, wire_v(s, at_s));
		if (++s->count >= batch || n + 1 >= total)
			deliver(s, at_s + (plan->kind == LEAP_MEAN) /
						   plan->rate_hz);
	}
}

/* Returns the first scan that sees what happened at `host_s`. */
static long scan_after(const struct made_up_run *run, double host_s)
{
	double at_s = host_s * run->plan.duration_s /
		      made_up_host_s(run, run->plan.duration_s);

	for (int i = 0; i < 3; i++)
		at_s += host_s -
			made_up_host_s(run, fmin(at_s, run->plan.duration_s));
	return lround(ceil(at_s * run->plan.rate_hz));
}

/* Writes the scans from `from` up to `to`, but none before `*next`. */
static void write_stamped(struct sampler *s, long *next, long from, long to)
{
	const struct made_up *plan = &s->run->plan;

	for (*next = MAX(*next, from); *next < to; ++*next) {
		double at_s = (double)*next / plan->rate_hz;

		s->stamps_ns[s->count] = llround(at_s * 1e9);
		store(s, 0, plan->rail_w);
		store(s, 1, wire_v(s, at_s));
		if (++s->count == SPARSE_BATCH)
			deliver(s, at_s);
	}
}

static void write_sparse_samples(struct sampler *s)
{
	const struct made_up_run *run = s->run;
	long total = lround(run->plan.duration_s * run->plan.rate_hz);
	long next = 0;

	start_segment(s, 0);
	write_stamped(s, &next, 0, 1);
	for (size_t i = 0; i < run->changes.count; i++) {
		long n = scan_after(run, run->changes.at[i].host_s);

		write_stamped(s, &next, n - 2, MIN(n + 2, total));
	}
	write_stamped(s, &next, total - 1, total);
	deliver(s, run->plan.duration_s);
}

static void describe(const struct made_up *plan, struct leap_header *header)
{
	struct leap_stream *stream = header->streams;
	struct leap_board *board = &header->board;

	snprintf(header->source, sizeof(header->source), "%s",
		 plan->source ? plan->source : LEAP_SOURCE_SIMULATED);
	snprintf(header->boot_id, sizeof(header->boot_id), "made-up-boot");
	header->stream_count = 1;
	*stream = (struct leap_stream){ .device = "made-up",
					.kind = plan->kind,
					.code = plan->code,
					.rate_hz = plan->rate_hz,
					.stamped = plan->stamped,
					.host_clock = plan->host_clock,
					.origin_ns = MONOTONIC_ORIGIN_NS,
					.channel_count = CHANNELS };
	for (int i = 0; i < CHANNELS; i++) {
		stream->channels[i] = leap_channel_plain(7 * i);
		stream->channels[i].terms[1] = UNITS_PER_CODE;
		stream->channels[i].origin = code_origin(plan->code);
	}
	stream->channels[1].skew_s = plan->skew_s;

	board->rail_count = 1;
	board->rails[0] = (struct leap_rail){ .name = "rail",
					      .sense = LEAP_SENSE_POWER,
					      .input = leap_input_plain(0),
					      .part_of = -1 };
	board->sync.input = leap_input_plain(7);
	board->sync.delay_s = plan->delay_s;
	snprintf(board->sync.line, sizeof(board->sync.line), "%s",
		 plan->line ? plan->line : "kmod");
	assert_ok(leap_board_bind(board, stream, 1, "made-up", &diag));
}

static void fill(double *value, double otherwise)
{
	if (!*value)
		*value = otherwise;
}

static void fill_defaults(struct made_up *plan, gsl_rng *rng)
{
	fill(&plan->duration_s, 60);
	fill(&plan->rate_hz, 10e3);
	fill(&plan->drift_ppm, gsl_ran_flat(rng, -100, 100));
	fill(&plan->bracket_s, 2e-6);
	fill(&plan->marks_until_s, plan->duration_s);
	fill(&plan->swing_v, 3.3);
	fill(&plan->dead_until_s, INFINITY);
	fill(&plan->latency_s, 1e-3);
	if (!plan->calipers)
		plan->calipers = 500;
	plan->stamped |= plan->sparse;
}

void made_up_open(struct made_up_run *run, const struct made_up *plan,
		  unsigned long seed)
{
	struct leap_path path = scratch_path("made-up.leap");
	struct leap_header *header = calloc(1, sizeof(*header));
	struct sampler sampler = { .run = run, .from_s = -INFINITY };

	*run = (struct made_up_run){ .plan = *plan,
				     .rng = gsl_rng_alloc(gsl_rng_mt19937) };
	require(header && run->rng, "out of memory");
	gsl_rng_set(run->rng, seed);
	fill_defaults(&run->plan, run->rng);
	made_up_invent(run);
	describe(&run->plan, header);

	assert_ok(leap_writer_open(&(struct leap_sink){ .path = path.text },
				   header, &diag, &sampler.writer));
	write_clocks(&sampler, plan->live ? 0 : INFINITY);
	if (plan->sparse)
		write_sparse_samples(&sampler);
	else
		write_samples(&sampler);
	write_clocks(&sampler, INFINITY);
	assert_ok(leap_writer_close(sampler.writer));
	free(header);

	warnings[0] = '\0';
	assert_ok(leap_capture_open(path.text, &run->capture, &diag));
	run->inputs = (struct leap_sync_inputs){
		run->capture, &leap_capture_header(run->capture)->board,
		leap_capture_marks(run->capture)
	};
}

void made_up_close(struct made_up_run *run)
{
	leap_capture_close(run->capture);
	gsl_rng_free(run->rng);
	free(run->host_s.at);
	free(run->marks.at);
	free(run->changes.at);
}
