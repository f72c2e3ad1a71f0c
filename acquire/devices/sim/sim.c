/*
 * The virtual board. A thread stands in for the instrument: it samples on a
 * clock of its own, and its sync input follows what is written to its output.
 */
#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acquire/devices/sim/sim_unpaced.h"
#include "base/cpu.h"
#include "base/host.h"
#include "base/number.h"
#include "base/ring.h"
#include "base/thread.h"

/* How often the thread makes the scans that are due. */
#define STEP_NS 10000000
#define BUFFER_S 0.5 /* the size of the ring of scans */
#define MOST_EDGES 4096
#define USUAL_DRIFT_PPM 50 /* without drift=, it is drawn within +- this */
#define USUAL_STEP_S 0.1
#define SLOWEST_HZ 10
#define FASTEST_HZ 2e6
/* The virtual disk is fully busy at this rate. */
#define DISK_KIB_PER_S 50000
#define LONGEST_BACKLOG_S 0.05

/* A write to the sync output, at a time of CLOCK_MONOTONIC_RAW. */
struct edge {
	int64_t raw_ns;
	bool level;
};

struct sim {
	struct leap_device device;
	struct leap_circuit circuit;
	int stat_fd; /* of /proc/stat; without it the machine seems idle */
	int vmstat_fd;
	/* How much of the kernel's running totals has been used so far. */
	double cpu_s;
	double disk_kib;
	struct leap_thread thread;
	struct leap_ring scans;
	struct leap_ring edges;
	/*
	 * Set while an edge is timed and queued. The thread waits for that
	 * after it reads the clock, so no edge can arrive with a time that it
	 * has passed.
	 */
	atomic_bool writing;
	pthread_mutex_t cpu_lock; /* guards the next two */
	clockid_t cpu_clock; /* 0 unless the thread runs */
	int64_t earlier_cpu_ns; /* of the threads of earlier segments */
	double true_rate_hz; /* by the host's clock, so with the drift */
	double buffer_s; /* it overruns if it is left unread for longer */
	int64_t read_ns; /* the time of the latest read */
	int64_t start_raw_ns;
	uint64_t done_scans;
	bool level;
};

static void read_text(int fd, char *text, size_t size)
{
	ssize_t got = pread(fd, text, size - 1, 0);

	text[got > 0 ? got : 0] = '\0';
}

static double total_cpu_s(const struct sim *sim)
{
	uint64_t ticks[LEAP_CPU_COLUMNS];
	char text[256];
	double jiffies = 0;

	read_text(sim->stat_fd, text, sizeof(text));
	leap_cpu_columns_parse(text, ticks);
	for (int i = 0; i < LEAP_CPU_STOLEN; i++)
		if (i != LEAP_CPU_IDLE && i != LEAP_CPU_IO_WAIT)
			jiffies += (double)ticks[i];
	return jiffies / (double)sysconf(_SC_CLK_TCK);
}

static double count_after(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? (double)strtoull(at + strlen(label), NULL, 10) : 0;
}

static double total_disk_kib(const struct sim *sim)
{
	char text[8192];

	read_text(sim->vmstat_fd, text, sizeof(text));
	return count_after(text, "\npgpgin ") + count_after(text, "\npgpgout ");
}

/*
 * Returns the rate at which `total` has risen above `*taken`, limited to
 * `most_per_s`. The kernel's totals rise in jumps, so the excess is kept for
 * later calls. At most LONGEST_BACKLOG_S of it is kept, so that it is not
 * charged to a later caliper.
 */
static double take_rate(double *taken, double total, double most_per_s,
			double elapsed_s)
{
	double now = fmin(fmax(total - *taken, 0), most_per_s * elapsed_s);

	*taken = fmax(*taken + now, total - most_per_s * LONGEST_BACKLOG_S);
	return now / elapsed_s;
}

/* Returns the mean activity in the `elapsed_s` since the previous call. */
static struct leap_activity read_activity(struct sim *sim, double elapsed_s)
{
	return (struct leap_activity){
		.busy_cores = take_rate(&sim->cpu_s, total_cpu_s(sim),
					sim->circuit.cores, elapsed_s),
		.disk_share = take_rate(&sim->disk_kib, total_disk_kib(sim),
					DISK_KIB_PER_S, elapsed_s) /
			      DISK_KIB_PER_S,
	};
}

/* Returns the number of scans that are taken before `raw_ns`. */
static uint64_t scans_by(const struct sim *sim, int64_t raw_ns)
{
	double since_s = (double)(raw_ns - sim->start_raw_ns) / 1e9;

	return (uint64_t)ceil(fmax(0, since_s) * sim->true_rate_hz);
}

/*
 * Makes the scans before `end_scan`. Returns false if the ring fills first; the
 * rest are then made in a later step.
 */
static bool sample_until(struct sim *sim, const struct leap_activity *activity,
			 uint64_t end_scan)
{
	while (sim->done_scans < end_scan) {
		void *codes;
		size_t count = leap_ring_room(&sim->scans, &codes);

		if (!count)
			return false;
		if (count > end_scan - sim->done_scans)
			count = (size_t)(end_scan - sim->done_scans);
		leap_circuit_sample(&sim->circuit, activity, sim->level, codes,
				    count);
		leap_ring_commit(&sim->scans, count);
		sim->done_scans += count;
	}
	return true;
}

static void catch_up(struct sim *sim, const struct leap_activity *activity,
		     int64_t now_raw_ns)
{
	const void *next;

	while (leap_ring_peek(&sim->edges, &next)) {
		const struct edge *edge = next;

		if (edge->raw_ns > now_raw_ns)
			break;
		if (!sample_until(sim, activity, scans_by(sim, edge->raw_ns)))
			return;
		sim->level = edge->level;
		leap_ring_release(&sim->edges, 1);
	}
	sample_until(sim, activity, scans_by(sim, now_raw_ns));
}

static int convert(void *context)
{
	struct sim *sim = context;
	const struct sched_param ordinary = { 0 };
	int64_t last_raw_ns = sim->start_raw_ns;

	/* This thread has inherited the sampler's real-time priority. */
	pthread_setschedparam(pthread_self(), SCHED_OTHER, &ordinary);
	pthread_mutex_lock(&sim->cpu_lock);
	pthread_getcpuclockid(pthread_self(), &sim->cpu_clock);
	pthread_mutex_unlock(&sim->cpu_lock);
	while (!sim->thread.stopping) {
		struct leap_activity activity;
		int64_t raw_ns;

		leap_thread_sleep(&sim->thread,
				  leap_clock_ns(CLOCK_MONOTONIC) + STEP_NS);
		raw_ns = leap_clock_ns(CLOCK_MONOTONIC_RAW);
		while (sim->writing)
			sched_yield();
		activity = read_activity(
			sim, (double)(raw_ns - last_raw_ns + 1) / 1e9);
		catch_up(sim, &activity, raw_ns);
		last_raw_ns = raw_ns;
	}
	pthread_mutex_lock(&sim->cpu_lock);
	sim->earlier_cpu_ns += leap_clock_ns(sim->cpu_clock);
	sim->cpu_clock = 0;
	pthread_mutex_unlock(&sim->cpu_lock);
	return 0;
}

static int64_t sim_simulation_ns(struct leap_device *device)
{
	struct sim *sim = (struct sim *)device;
	int64_t used_ns;

	pthread_mutex_lock(&sim->cpu_lock);
	used_ns = sim->earlier_cpu_ns +
		  (sim->cpu_clock ? leap_clock_ns(sim->cpu_clock) : 0);
	pthread_mutex_unlock(&sim->cpu_lock);
	return used_ns;
}

static int sim_start(struct leap_device *device, struct leap_diag *diag)
{
	struct sim *sim = (struct sim *)device;
	const void *stale;
	size_t count;

	leap_thread_stop(&sim->thread, 0, diag);
	while ((count = leap_ring_peek(&sim->scans, &stale)))
		leap_ring_release(&sim->scans, count);
	sim->thread =
		(struct leap_thread){ "leap-sim", convert, .context = sim };
	sim->done_scans = 0;
	sim->read_ns = leap_clock_ns(CLOCK_MONOTONIC);
	sim->start_raw_ns = leap_clock_ns(CLOCK_MONOTONIC_RAW);
	return leap_thread_start(&sim->thread, diag);
}

static int sim_read(struct leap_device *device, struct leap_batch *batch,
		    struct leap_diag *diag)
{
	struct sim *sim = (struct sim *)device;
	size_t scan_bytes = sim->scans.item_bytes;
	int64_t last_read_ns = sim->read_ns;
	const void *codes;

	(void)diag;
	if (leap_ring_peek(&sim->scans, &codes) < batch->room)
		leap_sleep_until(batch->until_ns);
	/*
	 * Judge an overrun by the time since the last read. A full ring proves
	 * nothing, since the simulating thread may have been late itself.
	 */
	sim->read_ns = leap_clock_ns(CLOCK_MONOTONIC);
	if ((double)(sim->read_ns - last_read_ns) / 1e9 > sim->buffer_s)
		return -EPIPE;
	while (batch->count < batch->room) {
		size_t count = leap_ring_peek(&sim->scans, &codes);

		if (!count)
			break;
		if (count > batch->room - batch->count)
			count = batch->room - batch->count;
		memcpy((char *)batch->codes + batch->count * scan_bytes, codes,
		       count * scan_bytes);
		leap_ring_release(&sim->scans, count);
		batch->count += count;
	}
	return 0;
}

LEAP_EACH_WAKEUP static int sim_write_line(struct leap_device *device,
					   bool level, struct leap_diag *diag)
{
	struct sim *sim = (struct sim *)device;
	struct edge edge = { .level = level };

	(void)diag;
	sim->writing = true;
	edge.raw_ns = leap_clock_ns(CLOCK_MONOTONIC_RAW);
	leap_ring_push(&sim->edges, &edge);
	sim->writing = false;
	return 0;
}

static int sim_play(struct leap_device *device, struct leap_writer *writer,
		    double duration_s)
{
	struct sim *sim = (struct sim *)device;

	return leap_sim_play(&sim->circuit, sim->true_rate_hz, writer,
			     duration_s);
}

static void sim_close(struct leap_device *device)
{
	struct sim *sim = (struct sim *)device;

	leap_thread_stop(&sim->thread, 0, &sim->thread.diag);
	leap_ring_free(&sim->scans);
	leap_ring_free(&sim->edges);
	if (sim->stat_fd >= 0)
		close(sim->stat_fd);
	if (sim->vmstat_fd >= 0)
		close(sim->vmstat_fd);
	pthread_mutex_destroy(&sim->cpu_lock);
	gsl_rng_free(sim->circuit.random);
}

static int check_request(const struct leap_device_request *request,
			 double rate_hz, struct leap_diag *diag)
{
	const struct leap_spec *spec = request->spec;
	const char *unpaced = leap_spec_value(spec, "unpaced");
	const char *port = leap_spec_value(spec, "port");

	if (*spec->argument || (unpaced && *unpaced) || (port && *port))
		return leap_fail(diag, -EINVAL,
				 "device \"%s\": write it as in "
				 "sim,rails=4,watts=2.5,unpaced",
				 spec->text);
	if (rate_hz < SLOWEST_HZ || rate_hz > FASTEST_HZ)
		return leap_fail(diag, -EINVAL,
				 "device \"%s\": cannot sample at %s Hz; "
				 "choose from %d to %d",
				 spec->text, leap_digits(rate_hz, 9).text,
				 SLOWEST_HZ, (int)FASTEST_HZ);
	return 0;
}

static int configure(struct sim *sim, const struct leap_device_request *request,
		     struct leap_stream *stream, struct leap_diag *diag)
{
	const struct leap_spec *spec = request->spec;
	size_t rails = 5;
	size_t seed = (uint32_t)leap_fresh_seed();
	double drift_ppm = NAN;
	double usual_ppm;

	stream->rate_hz = leap_request_rate_hz(request);
	sim->buffer_s = INFINITY;
	sim->circuit.stream = stream;
	sim->circuit.steady_w = NAN;
	sim->circuit.step_s = USUAL_STEP_S;
	sim->circuit.has_port = leap_spec_value(spec, "port");
	if (check_request(request, stream->rate_hz, diag) ||
	    leap_spec_number(spec, "buffer", 0.2, 3600, &sim->buffer_s, diag) ||
	    leap_spec_count(spec, "rails", 1, (LEAP_MAX_CHANNELS - 1) / 2,
			    &rails, diag) ||
	    leap_spec_number(spec, "step", 1e-6, 3600, &sim->circuit.step_s,
			     diag) ||
	    leap_spec_count(spec, "seed", 0, UINT32_MAX, &seed, diag) ||
	    leap_spec_number(spec, "watts", 0, 1e6, &sim->circuit.steady_w,
			     diag) ||
	    leap_spec_number(spec, "drift", -2000, 2000, &drift_ppm, diag))
		return -EINVAL;
	gsl_rng_set(sim->circuit.random, seed);
	usual_ppm = USUAL_DRIFT_PPM *
		    (2 * gsl_rng_uniform(sim->circuit.random) - 1);
	sim->true_rate_hz =
		stream->rate_hz *
		(1 + (isnan(drift_ppm) ? usual_ppm : drift_ppm) / 1e6);
	if (leap_spec_value(spec, "unpaced"))
		sim->device.play = sim_play;
	if (leap_circuit_wire(&sim->circuit, request, rails, diag))
		return -EINVAL;
	if (leap_ring_init(&sim->scans, (size_t)(stream->rate_hz * BUFFER_S),
			   leap_stream_scan_bytes(stream)) ||
	    leap_ring_init(&sim->edges, MOST_EDGES, sizeof(struct edge)))
		return leap_fail_memory(diag);
	return 0;
}

static int sim_open(struct leap_device *device,
		    const struct leap_device_request *request,
		    struct leap_diag *diag)
{
	struct sim *sim = (struct sim *)device;

	pthread_mutex_init(&sim->cpu_lock, NULL);
	sim->stat_fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
	sim->vmstat_fd = open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
	sim->circuit.cores = fmax(1, (double)sysconf(_SC_NPROCESSORS_ONLN));
	sim->cpu_s = total_cpu_s(sim);
	sim->disk_kib = total_disk_kib(sim);
	device->read_style = LEAP_READ_FETCHES;
	device->holds_s = STEP_NS / 1e9;
	gsl_set_error_handler_off();
	sim->circuit.random = gsl_rng_alloc(gsl_rng_mt19937);
	if (!sim->circuit.random)
		return leap_fail_memory(diag);
	return configure(sim, request, device->stream, diag);
}

const struct leap_device_ops leap_sim_ops = {
	.keys = { "rails", "watts", "drift", "seed", "buffer", "unpaced",
		  "step", "port" },
	.state_bytes = sizeof(struct sim),
	.simulated = true,
	.open = sim_open,
	.start = sim_start,
	.read = sim_read,
	.write_line = sim_write_line,
	.simulation_ns = sim_simulation_ns,
	.close = sim_close,
};
