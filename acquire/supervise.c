/* The main thread during a capture: the plan, signals and calipers. */
#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

#include "acquire/machine/context.h"
#include "acquire/measurement_parts.h"
#include "acquire/resolution.h"
#include "acquire/workload/mishaps.h"
#include "base/host.h"
#include "base/number.h"
#include "caliper/counter.h"

#define WOUND_DOWN_WAIT_MS 2
/* For what no event announces. */
#define LOOK_EVERY_MS 250
/* A tool that throttles by stopping must not keep leap writing run.json. */
#define SAVE_PAUSES_EVERY_NS LEAP_NS_PER_S
/* A meter on another host may respond more slowly than its rate suggests. */
#define FINEST_FOREIGN_RESOLUTION_S 0.05

struct supervision {
	struct leap_measurement *m;
	struct leap_recorder *recorder;
	struct leap_errands *errands;
	struct leap_step step; /* of the plan, now under way */
	struct leap_workload *running; /* NULL between commands */
	struct leap_context *context; /* NULL unless the workload runs here */
	int64_t until_ns; /* the end of a step that waits; otherwise 0 */
	uint64_t idle_ticks; /* the start of that step */
	int64_t first_iteration_ns;
	int64_t start_cpu_ns; /* leap's own, when the command was started */
	bool unsaved_pauses;
	int64_t next_save_ns; /* the earliest time for saving those */
	struct leap_mishaps mishaps;
	bool over; /* no further step will be taken */
};

static void end_plan(struct supervision *job)
{
	job->over = true;
	job->until_ns = 0;
	if (job->m->before_wind_down)
		job->m->before_wind_down(job->m);
	leap_recorder_wind_down(job->recorder);
}

static int note_pause(struct supervision *job, struct leap_pause pause)
{
	struct leap_measurement *m = job->m;

	/*
	 * The other host's workload goes on, and its leap notes its own stops.
	 */
	if (m->remote)
		return 0;
	if (!m->info.pauses.count && job->running)
		leap_warn(m->diag,
			  "leap or its workload was stopped and continued; a "
			  "caliper that was open then includes the pause");
	job->unsaved_pauses = true;
	return leap_pauses_add(&m->info.pauses, pause) ?
		       leap_fail_memory(m->diag) :
		       0;
}

/* A run that is killed later must still show its pauses. */
static void save_pauses(struct supervision *job)
{
	struct leap_diag ignored = { 0 };

	if (!job->unsaved_pauses ||
	    leap_clock_ns(CLOCK_MONOTONIC) < job->next_save_ns)
		return;
	/* If this fails, the save at the end of the run tries again. */
	leap_info_save(job->m, &ignored);
	job->unsaved_pauses = false;
	job->next_save_ns =
		leap_clock_ns(CLOCK_MONOTONIC) + SAVE_PAUSES_EVERY_NS;
}

static void on_signal(struct supervision *job,
		      const struct signalfd_siginfo *info)
{
	struct leap_measurement *m = job->m;
	int number = (int)info->ssi_signo;
	bool asks_to_stop = number != SIGUSR1 && number != SIGUSR2;
	/* The terminal sends these to the workload too. */
	bool typed = info->ssi_code == SI_KERNEL &&
		     (number == SIGINT || number == SIGQUIT);

	if (number == SIGPIPE || number == SIGCONT)
		return;
	if (asks_to_stop)
		m->stop_signal = number;
	/* An interrupted iteration may exit with 0, but it must not count. */
	if (job->running && asks_to_stop && leap_plan_turns(m->plan) > 1)
		job->running->interrupted = true;
	if (job->running && !typed)
		leap_workload_signal(job->running, number, asks_to_stop);
	if (!job->running && asks_to_stop) {
		end_plan(job);
		leap_recorder_interrupt(job->recorder);
	}
}

/*
 * A process cannot see itself being stopped, only the SIGCONT afterwards. The
 * pause is taken to begin when leap last found no signal waiting.
 */
static int take_signal(struct supervision *job)
{
	uint64_t before_ticks = leap_counter_read();
	struct leap_pause pause = { .start_ticks = job->errands->awake_ticks };
	struct signalfd_siginfo info;

	if (read(job->m->signals.fd, &info, sizeof(info)) <= 0) {
		job->errands->awake_ticks = before_ticks;
		return 0;
	}
	on_signal(job, &info);
	/* timeout and systemd send SIGCONT after SIGTERM; that is no pause. */
	if (info.ssi_signo != SIGCONT || job->m->stop_signal)
		return 0;
	pause.end_ticks = leap_counter_read();
	return note_pause(job, pause);
}

/* Works like leap_workload_wait(), and adds what else went on. */
static int await_outcome(const struct supervision *job,
			 struct leap_outcome *outcome, struct leap_diag *diag)
{
	const struct rusage *usage = &outcome->usage;
	struct leap_context *context =
		job->running == job->m->workload ? job->context : NULL;
	struct leap_context_facts facts;
	struct timeval used;
	double leap_cpu_s = leap_own_cpu_since_s(job->m, job->start_cpu_ns);
	int ret;

	leap_context_end(context);
	ret = leap_workload_wait(job->running, outcome, diag);
	timeradd(&usage->ru_utime, &usage->ru_stime, &used);
	facts = leap_context_facts(context, (double)used.tv_sec +
						    (double)used.tv_usec / 1e6);
	outcome->temperature_c = facts.temperature_c;
	outcome->frequency_mhz = facts.frequency_mhz;
	outcome->others_cpu_s = facts.others_cpu_s;
	outcome->leap_cpu_s = leap_cpu_s;
	return ret;
}

static int keep_iteration(struct supervision *job, struct leap_outcome *outcome)
{
	for (size_t i = 0; i < LEAP_MOST_METRICS; i++)
		outcome->metrics[i] = NAN;
	leap_mishaps_see_iteration(&job->mishaps, outcome, job->m->diag);
	return LEAP_PUSH(job->m->info.outcomes, *outcome);
}

/* A metric that was interrupted may have printed only a part of its number. */
static void keep_metric(struct supervision *job,
			const struct leap_outcome *outcome)
{
	struct leap_measurement *m = job->m;
	struct leap_outcome *last =
		&m->info.outcomes.at[m->info.outcomes.count - 1];
	size_t metric = job->step.metric;

	if (m->stop_signal || outcome->cut_off)
		last->interrupted = true;
	else
		last->metrics[metric] = leap_mishaps_see_metric(
			&job->mishaps, &m->plan->contenders.metrics, metric,
			last, outcome, m->diag);
}

static int collect(struct supervision *job, struct leap_diag *diag)
{
	struct leap_measurement *m = job->m;
	struct leap_outcome outcome = { 0 };
	int ret = await_outcome(job, &outcome, diag);
	int status = leap_outcome_status(&outcome);
	bool hook = job->running == m->hooks;
	bool metric = job->running == m->metrics;

	job->running = NULL;
	m->exec_error = outcome.exec_error;
	if (metric && !ret)
		keep_metric(job, &outcome);
	if (!hook && !metric && outcome.start_ticks && !outcome.exec_error &&
	    keep_iteration(job, &outcome))
		return leap_fail_memory(diag);
	if (m->stop_signal || outcome.exec_error)
		end_plan(job);
	/* The earlier iterations are valid, so the capture ends normally. */
	if (!ret && hook && status && !m->stop_signal) {
		m->wanted->observer.note(
			"error: the hook `%s` ended with status %d; mend it, "
			"or add `|| true`",
			job->step.turn.job->description, status);
		m->info.failed_hook = job->step.turn.job->description;
		end_plan(job);
	}
	return ret;
}

static void show_progress(struct supervision *job)
{
	const struct leap_measurement *m = job->m;
	size_t done = m->info.outcomes.count;
	size_t all = leap_plan_turns(m->plan);
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	double each_s;

	if (!done)
		job->first_iteration_ns = now_ns;
	each_s = (double)(now_ns - job->first_iteration_ns) / 1e9 /
		 fmax(1, (double)done);
	if (all > 1)
		m->wanted->observer.show_progress(
			done, all,
			each_s * (double)(all - done) + m->plan->idle_s,
			!job->step.turn.job->label);
}

static void show_recent(const struct leap_measurement *m,
			const struct leap_recorder *recorder)
{
	struct leap_recent rails[LEAP_MAX_RAILS];

	for (size_t i = 0; i < m->info.header->board.rail_count; i++)
		for (size_t q = 0; q < LEAP_RAIL_QUANTITIES; q++)
			rails[i].of[q] = recorder->recent[q][i];
	m->wanted->observer.show_recent(m->info.header, rails);
}

/* For --runs auto: extends the plan by the iterations that are still needed. */
static void decide(const struct leap_measurement *m)
{
	const struct leap_measurement_options *wanted = m->wanted;
	struct leap_plan *plan = m->plan;
	double lacking = wanted->observer.iterations_lacking(
		wanted->session.study ? wanted->session.study :
					m->result->run.folder.text,
		wanted->precision_pct / 100);

	if (lacking < 0)
		leap_warn(m->diag, "--runs auto stops, as the runs so far "
				   "give no energy to judge by");
	else if (lacking > 0 && plan->iterations >= wanted->most_iterations)
		leap_warn(m->diag,
			  "--runs auto stops at %u runs, before it is sure of "
			  "+-%s %%; raise --max-runs, or quieten the machine",
			  plan->iterations,
			  leap_digits(wanted->precision_pct, 3).text);
	else
		plan->iterations = (uint32_t)fmin(plan->iterations + lacking,
						  wanted->most_iterations);
}

static int end_wait(struct supervision *job)
{
	struct leap_measurement *m = job->m;
	struct leap_caliper_line idle = leap_caliper_between(
		LEAP_TAG_IDLE, job->idle_ticks, leap_counter_read());

	idle.description =
		m->info.outcomes.count ? "idle after" : "idle before";
	job->until_ns = 0;
	job->recorder->awaited = false;
	if (job->step.kind == LEAP_STEP_DECIDE)
		decide(job->m);
	if (job->step.kind == LEAP_STEP_IDLE)
		return leap_inbox_settle(m->inbox, false, &idle, m->diag);
	return 0;
}

static double resolution_s(const struct leap_measurement *m)
{
	double rate_hz = m->wanted->rig.meter_rate_hz;

	if (m->info.header)
		return leap_slowest_response_s(m->info.header);
	return rate_hz > 0 ? fmax(1 / rate_hz, FINEST_FOREIGN_RESOLUTION_S) : 0;
}

static struct leap_workload *guardian_of(const struct leap_measurement *m,
					 const struct leap_step *step)
{
	if (step->kind == LEAP_STEP_METRIC)
		return m->metrics;
	return step->kind == LEAP_STEP_HOOK ? m->hooks : m->workload;
}

/* Starts the plan's next step, if the previous step is done. */
static int advance(struct supervision *job)
{
	struct leap_measurement *m = job->m;
	struct leap_step *step = &job->step;
	int ret;

	if (job->running || job->over ||
	    job->until_ns > leap_clock_ns(CLOCK_MONOTONIC))
		return 0;
	ret = job->until_ns ? end_wait(job) : 0;
	if (ret)
		return ret;
	if (leap_plan_next(m->plan, step))
		return leap_fail_memory(m->diag);
	ret = step->kind == LEAP_STEP_METRIC ? 0 : leap_info_journal(m);
	if (ret)
		return ret;
	if (step->kind == LEAP_STEP_END) {
		end_plan(job);
	} else if (step->turn.job) {
		if (step->kind == LEAP_STEP_ITERATION)
			show_progress(job);
		job->running = guardian_of(m, step);
		step->turn.resolution_s = resolution_s(m);
		if (step->kind == LEAP_STEP_ITERATION)
			leap_context_begin(job->context);
		job->start_cpu_ns = leap_own_cpu_ns(m);
		leap_workload_start(job->running, &step->turn);
	} else {
		job->recorder->awaited = step->kind == LEAP_STEP_DECIDE;
		job->idle_ticks = leap_counter_read();
		job->until_ns = leap_clock_ns(CLOCK_MONOTONIC) +
				(int64_t)(fmin(step->wait_s, 1e9) * 1e9);
	}
	return 0;
}

static bool must_look_often(const struct supervision *job)
{
	const struct leap_measurement *m = job->m;

	return m->is_over || job->unsaved_pauses ||
	       (!m->workload && m->wanted->observer.show_recent);
}

static int wait_and_react(struct supervision *job, int wait_ms)
{
	struct leap_measurement *m = job->m;
	int64_t left_ms =
		(job->until_ns - leap_clock_ns(CLOCK_MONOTONIC)) / 1000000 + 1;
	struct pollfd waits[] = {
		{ .fd = m->signals.fd, .events = POLLIN },
		{ .fd = job->running ? job->running->fd : -1,
		  .events = POLLIN },
		{ .fd = m->inbox ? m->inbox->notice_fd : -1, .events = POLLIN },
		{ .fd = job->errands->wake_fd, .events = POLLIN },
	};
	struct leap_pause pause;
	int ret;

	if (must_look_often(job) && wait_ms > LOOK_EVERY_MS)
		wait_ms = LOOK_EVERY_MS;
	if (job->until_ns && wait_ms > left_ms)
		wait_ms = left_ms > 0 ? (int)left_ms : 0;
	if (job->over && wait_ms > WOUND_DOWN_WAIT_MS)
		wait_ms = WOUND_DOWN_WAIT_MS;
	leap_errands_wait(job->errands, waits, LEAP_COUNT(waits), wait_ms,
			  job->recorder->watches_ring);
	if (job->errands->result)
		return leap_fail(m->diag, job->errands->result, "%s",
				 job->errands->diag.error);
	ret = take_signal(job);
	if (ret)
		return ret;
	save_pauses(job);
	if (m->inbox && waits[2].revents)
		leap_inbox_notice(m->inbox);
	if (job->running && waits[1].revents)
		return leap_workload_take_pause(job->running, &pause) ?
			       note_pause(job, pause) :
			       collect(job, m->diag);
	return m->inbox ? leap_inbox_drain(m->inbox, m->diag) : 0;
}

int leap_supervise(struct leap_measurement *m, struct leap_recorder *recorder)
{
	struct supervision job = { .m = m,
				   .recorder = recorder,
				   .errands = recorder->errands };
	int ret = 0;

	if (m->workload && !m->remote)
		job.context = leap_context_open(m->workload->guardian);
	while (!ret) {
		int wait_ms;
		enum leap_phase phase = recorder->step(recorder, &wait_ms);

		if (phase >= LEAP_PHASE_DONE)
			break;
		if (!job.over && m->is_over && m->is_over(m))
			end_plan(&job);
		if (!m->workload && m->wanted->observer.show_recent)
			show_recent(m, recorder);
		if (m->workload && phase == LEAP_PHASE_STEADY)
			ret = advance(&job);
		if (!ret)
			ret = wait_and_react(&job, wait_ms);
	}
	if (!m->workload || leap_plan_turns(m->plan) > 1)
		m->wanted->observer.clear();
	/* The workload is not being measured, so do not wait for it to end. */
	if (job.running) {
		struct leap_diag ignored = { 0 };
		struct leap_pause pause;

		leap_workload_abort(job.running);
		while (leap_workload_take_pause(job.running, &pause))
			leap_pauses_add(&m->info.pauses, pause);
		collect(&job, &ignored);
	}
	leap_context_close(job.context);
	leap_mishaps_sum_up(&job.mishaps, m->diag);
	return ret;
}
