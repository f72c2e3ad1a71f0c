/* A measurement that samples. It is apart so that leap-mark links no device. */
#include <fcntl.h>
#include <math.h>
#include <sys/time.h>
#include <unistd.h>

#include "acquire/console.h"
#include "acquire/measurement_parts.h"
#include "acquire/profile/profiler.h"
#include "acquire/resolution.h"

#define IDLE_RESPONSES 30
#define SHORTEST_IDLE_S 1
#define LONGEST_IDLE_S 10

/* An unpaced device writes its whole capture at once, with no threads. */
static int play(struct leap_measurement *m, struct leap_rig *rig,
		const struct leap_sink *sink)
{
	struct leap_writer *writer;
	int ret;

	if (m->wanted->profile || m->wanted->console)
		return leap_fail(m->diag, -EINVAL,
				 "an unpaced device does not follow this "
				 "host's time, so it cannot %s; leave out "
				 "unpaced",
				 m->wanted->profile ? "be profiled" :
						      "go with --uart");
	if (m->wanted->duration_s <= 0)
		return leap_fail(m->diag, -EINVAL,
				 "an unpaced device runs no workload; give it "
				 "--duration SECONDS, or leave out unpaced");
	ret = leap_writer_open(sink, &rig->header, m->diag, &writer);
	if (ret)
		return ret;
	m->result->kept = true;
	/* Nothing here watches for Ctrl-C, and a killed capture is readable. */
	sigprocmask(SIG_SETMASK, &m->signals.original_mask, NULL);
	rig->devices[0]->play(rig->devices[0], writer, m->wanted->duration_s);
	return leap_writer_close(writer);
}

/*
 * A baseline's error is that of its two ends, and counts for the whole run. So
 * a sensor that is slow to respond gets a longer one.
 */
static double suitable_idle_s(const struct leap_header *header)
{
	double slowest_s = leap_slowest_response_s(header);

	return fmin(fmax(IDLE_RESPONSES * slowest_s, SHORTEST_IDLE_S),
		    LONGEST_IDLE_S);
}

static int sample(struct leap_measurement *m, struct leap_rig *rig,
		  const struct leap_sink *sink)
{
	struct leap_recorder *recorder;
	int ret = leap_recorder_start(rig, sink, m->wanted->duration_s,
				      &recorder, m->diag);

	if (ret)
		return ret;
	if (m->plan->idle_s == LEAP_IDLE_TO_SUIT)
		m->plan->idle_s = suitable_idle_s(&rig->header);
	if (m->remote)
		leap_remote_suit_meter(m->remote, &rig->header);
	m->rig = rig;
	ret = leap_measurement_follow(m, recorder);
	m->rig = NULL;
	/* After a failure here, the other host's workload must still stop. */
	if (m->remote)
		leap_remote_fetch(m);
	return ret;
}

static bool is_profile_over(const struct leap_measurement *m)
{
	return leap_profiler_is_over(m->profiler);
}

static double command_cpu_s(const struct leap_measurement *m)
{
	struct timeval sum = { 0 };

	for (size_t i = 0; i < m->info.outcomes.count; i++) {
		const struct rusage *usage = &m->info.outcomes.at[i].usage;

		timeradd(&sum, &usage->ru_utime, &sum);
		timeradd(&sum, &usage->ru_stime, &sum);
	}
	return (double)sum.tv_sec + (double)sum.tv_usec / 1e6;
}

/* The profile begins before the capture and ends after it, so it covers all. */
static int sample_and_profile(struct leap_measurement *m, struct leap_rig *rig,
			      const struct leap_sink *sink)
{
	struct leap_diag later = *m->diag;
	int finished;
	int ret = leap_profiler_start(
		&m->method, m->workload ? m->workload->guardian : 0,
		leap_run_path(&m->result->run, LEAP_RUN_PROFILE).text,
		&m->profiler, m->diag);

	if (ret)
		return ret;
	m->is_over = is_profile_over;
	ret = sample(m, rig, sink);
	finished = leap_profiler_finish(m->profiler, command_cpu_s(m),
					ret ? &later : m->diag);
	return ret ? ret : finished;
}

/* The console is open first, so that it has the lines of the target's boot. */
static int sample_with_console(struct leap_measurement *m, struct leap_rig *rig,
			       const struct leap_sink *sink)
{
	struct leap_console *console = NULL;
	bool powers_target = false;
	int ret = 0;

	for (size_t i = 0; i < rig->header.stream_count; i++)
		powers_target |= *rig->devices[i]->power_note != '\0';
	if (m->wanted->console)
		ret = leap_console_start(
			m->wanted->console, powers_target,
			leap_run_path(&m->result->run, LEAP_RUN_CONSOLE).text,
			&console, m->diag);
	if (!ret)
		ret = (m->wanted->profile ? sample_and_profile : sample)(m, rig,
									 sink);
	return leap_console_finish(console, ret, m->diag);
}

static int record(struct leap_measurement *m)
{
	struct leap_path path =
		leap_run_path(&m->result->run, LEAP_RUN_CAPTURE);
	struct leap_rig_options options = m->wanted->rig;
	struct leap_sink sink = { .path = path.text };
	struct leap_rig *rig;
	int ret;

	/* The other host drives the sync line. */
	if (m->remote)
		options.line = LEAP_LINE_NONE;
	if (m->wanted->streamed)
		sink = leap_relay_sink(&m->relay);
	ret = leap_rig_open(&options, &rig, m->diag);
	if (ret)
		return ret;
	ret = leap_measurement_describe(m, &rig->header);
	if (!ret && sink.path && m->wanted->observer.capturing)
		m->wanted->observer.capturing(sink.path);
	if (!ret && rig->devices[0]->play)
		ret = play(m, rig, &sink);
	else if (!ret)
		ret = sample_with_console(m, rig, &sink);
	leap_rig_close(rig, m->diag);
	return ret;
}

static void do_nothing(int number)
{
	(void)number;
}

static int open_outlet(const struct leap_measurement_options *wanted,
		       struct leap_relay *relay, struct leap_diag *diag)
{
	if (wanted->host)
		return leap_fail(diag, -EINVAL,
				 "-o -: with --remote the measured disk is "
				 "idle already; give -o a folder");
	if (wanted->plan.until_precise)
		return leap_fail(diag, -EINVAL,
				 "-o -: --runs auto has to read the capture "
				 "back; give --runs a number, or -o a folder");
	if (isatty(STDOUT_FILENO))
		return leap_fail(diag, -EINVAL,
				 "-o -: standard output is a terminal; send it "
				 "to a file, or to `leap import - -o RUN`");
	relay->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (relay->fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return leap_fail_file(diag, "take", "standard output");
	/*
	 * A closed pipe must fail the write, not kill leap. Unlike SIG_IGN, a
	 * handler is not inherited by the workload.
	 */
	if (signal(SIGPIPE, do_nothing) == SIG_IGN)
		signal(SIGPIPE, SIG_IGN);
	return leap_make_scratch_folder(&relay->folder, diag);
}

/*
 * `-o -`: makes the run in a scratch folder, and removes that. The relay takes
 * over standard output, and the workload's output goes to standard error.
 */
static int make_streamed(struct leap_measurement *m)
{
	struct leap_relay *relay = &m->relay;
	struct leap_diag later = *m->diag;
	int ret = open_outlet(m->wanted, relay, m->diag);

	if (ret)
		return ret;
	ret = leap_measurement_make(m, relay->folder.text);
	/* If a write has failed already, `ret` says so. */
	if (m->result->kept && !relay->failure &&
	    leap_relay_finish(relay, &later)) {
		if (ret)
			m->wanted->observer.note("error: %s", m->diag->error);
		ret = leap_fail(m->diag, -EIO, "%s", later.error);
	}
	close(relay->fd);
	leap_run_discard(&(struct leap_run){ .folder = relay->folder,
					     .made_folder = true });
	m->result->kept = false;
	return ret;
}

int leap_acquire(struct leap_measurement_options *wanted,
		 struct leap_measured *result, struct leap_diag *diag)
{
	struct leap_measurement m = { wanted, result, diag, record,
				      .plan = &wanted->plan };
	int ret;

	*result = (struct leap_measured){ 0 };
	ret = wanted->profile ?
		      leap_profile_choose(wanted->profile, &m.method, diag) :
		      0;
	if (ret)
		return ret;
	if (wanted->streamed)
		return make_streamed(&m);
	ret = wanted->host ? leap_remote_open(&m) : 0;
	if (!ret)
		ret = leap_measurement_make(&m, wanted->folder);
	if (!ret && m.remote && result->kept)
		ret = leap_remote_join(&m);
	leap_remote_close(m.remote);
	return ret;
}
