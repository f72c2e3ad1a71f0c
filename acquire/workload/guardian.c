#include "acquire/workload/guardian.h"

#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acquire/workload/descendants.h"
#include "base/host.h"
#include "base/print.h"
#include "caliper/counter.h"
#include "caliper/shared_ring.h"

/* The time from SIGTERM to SIGKILL, for leftover processes and for an abort. */
#define LEFTOVER_GRACE_MS 200
#define ABORT_GRACE_MS 1000
#define ITERATION_VARIABLE "LEAP_ITERATION"

struct guardian {
	struct leap_workload *workload;
	pid_t leap_group;
	pid_t command; /* 0 while no command is running */
	bool owes_caliper; /* leap has not yet taken the latest outcome */
	uint64_t stopped_ticks; /* since when the command is stopped, or 0 */
	/* When the command gets SIGTERM, or SIGKILL if `ending`; 0 for never.
	 */
	int64_t deadline_ns;
	bool ending;
	int output_fd; /* a metric's standard output, or -1 */
	char output[LEAP_METRIC_OUTPUT_BYTES];
	size_t output_bytes;
	struct leap_outcome outcome;
	struct leap_perf perf;
};

struct leap_caliper_line
leap_outcome_caliper(const struct leap_outcome *outcome)
{
	struct leap_caliper_line line = leap_caliper_between(
		LEAP_TAG_COMMAND, outcome->start_ticks, outcome->end_ticks);

	line.description = outcome->turn.job->description;
	line.command = outcome->turn.job->label;
	line.iteration = outcome->turn.iteration;
	line.flags = outcome->turn.warmup ? LEAP_FLAG_WARMUP : 0;
	if (outcome->cut_off)
		line.end.base = LEAP_TIME_NONE;
	else if (leap_outcome_status(outcome))
		line.flags |= LEAP_FLAG_FAILED;
	return line;
}

/* A metric reads nothing, so that it can neither wait for input nor take it. */
static bool redirect_metric(int output_fd)
{
	int null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);

	return dup2(output_fd, STDOUT_FILENO) >= 0 &&
	       dup2(null_fd, STDIN_FILENO) >= 0;
}

static _Noreturn void become_command(const struct guardian *guardian,
				     int error_fd, int output_fd)
{
	const struct leap_workload *workload = guardian->workload;
	const struct leap_job *job = guardian->outcome.turn.job;
	const struct sched_param param = { .sched_priority =
						   workload->priority };
	int policy = sched_getscheduler(0);
	int error;

	/*
	 * Drop the inherited real-time priority. It may come from --realtime,
	 * or from starting leap under chrt.
	 */
	if (policy == SCHED_FIFO || policy == SCHED_RR)
		sched_setscheduler(
			0, workload->priority ? SCHED_FIFO : SCHED_OTHER,
			&param);
	if (guardian->leap_group)
		setpgid(0, guardian->leap_group);
	/* In case the guardian is killed together with leap. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, &workload->signal_mask, NULL);
	if (job->argv)
		execvp(job->argv[0], job->argv);
	else if (output_fd < 0 || redirect_metric(output_fd))
		execl("/bin/sh", "sh", "-c", job->script, NULL);
	error = errno;
	leap_write_all(error_fd, &error, sizeof(error));
	_exit(EXIT_FAILURE);
}

static void close_output(struct guardian *guardian)
{
	if (guardian->output_fd >= 0)
		close(guardian->output_fd);
	guardian->output_fd = -1;
}

/* Takes what has arrived. A metric that prints too much then gets SIGPIPE. */
static void read_output(struct guardian *guardian)
{
	while (guardian->output_fd >= 0) {
		ssize_t got =
			read(guardian->output_fd,
			     guardian->output + guardian->output_bytes,
			     sizeof(guardian->output) - guardian->output_bytes);

		if (got < 0)
			return;
		guardian->output_bytes += (size_t)got;
		if (!got || guardian->output_bytes == sizeof(guardian->output))
			close_output(guardian);
	}
}

static void answer(struct guardian *guardian)
{
	read_output(guardian);
	close_output(guardian);
	guardian->outcome.output =
		leap_metric_parse(guardian->output, guardian->output_bytes);
	send(guardian->workload->fd, &guardian->outcome,
	     sizeof(guardian->outcome), MSG_NOSIGNAL);
	guardian->command = 0;
	guardian->deadline_ns = 0;
	guardian->ending = false;
	guardian->output_bytes = 0;
}

/*
 * Tells a workload's loops how long their batches must be. The user's own value
 * stays, for a sensor that is slower than it says.
 */
static void tell_resolution(double resolution_s)
{
	if (resolution_s > 0)
		setenv(LEAP_RESOLUTION_VARIABLE,
		       leap_phrase("%.0f", 1e9 * resolution_s).text, 0);
}

static void set_deadline(struct guardian *guardian, double after_s)
{
	guardian->deadline_ns = leap_clock_ns(CLOCK_MONOTONIC) +
				(int64_t)(fmin(after_s, 1e9) * 1e9);
}

/* The only iteration of a run has no number in the tables, but is the first. */
static void export_iteration(const struct leap_turn *turn)
{
	uint32_t number = turn->iteration ? turn->iteration : !turn->warmup;

	if (turn->in_iteration)
		setenv(ITERATION_VARIABLE, leap_phrase("%u", number).text, 1);
	else
		unsetenv(ITERATION_VARIABLE);
}

/* `output_fd` is for a metric's standard output, and is otherwise -1. */
static void fork_command(struct guardian *guardian, int output_fd)
{
	struct leap_outcome *outcome = &guardian->outcome;
	int errors[2];

	if (pipe2(errors, O_CLOEXEC)) {
		outcome->exec_error = errno;
		answer(guardian);
		return;
	}
	if (guardian->workload->counts_events)
		leap_perf_open(&guardian->perf);
	if (outcome->turn.limit_s > 0)
		set_deadline(guardian, outcome->turn.limit_s);
	outcome->start_ticks = leap_counter_read();
	guardian->command = fork();
	if (guardian->command == 0)
		become_command(guardian, errors[1], output_fd);
	if (guardian->command < 0)
		outcome->exec_error = errno;
	close(errors[1]);
	if (guardian->command < 0 ||
	    read(errors[0], &outcome->exec_error, sizeof(int)) < 0)
		answer(guardian);
	close(errors[0]);
}

static void start(struct guardian *guardian, const struct leap_turn *turn)
{
	int ends[2];

	guardian->outcome = (struct leap_outcome){ .turn = *turn };
	export_iteration(turn);
	tell_resolution(turn->resolution_s);
	if (!turn->is_metric) {
		fork_command(guardian, -1);
	} else if (pipe2(ends, O_CLOEXEC)) {
		guardian->outcome.exec_error = errno;
		answer(guardian);
	} else {
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		guardian->output_fd = ends[0];
		fork_command(guardian, ends[1]);
		close(ends[1]);
	}
}

static void begin_ending(struct guardian *guardian)
{
	leap_descendants_signal(SIGTERM);
	guardian->ending = true;
	set_deadline(guardian, ABORT_GRACE_MS / 1e3);
}

static void keep_deadline(struct guardian *guardian)
{
	if (!guardian->deadline_ns ||
	    leap_clock_ns(CLOCK_MONOTONIC) < guardian->deadline_ns)
		return;
	if (guardian->ending) {
		leap_descendants_signal(SIGKILL);
		set_deadline(guardian, ABORT_GRACE_MS / 1e3);
	} else {
		guardian->outcome.timed_out = true;
		begin_ending(guardian);
	}
}

static void end_pause(struct guardian *guardian)
{
	uint64_t now_ticks = leap_counter_read();
	/* A stop can be over before the guardian has seen it begin. */
	const struct leap_pause pause = { guardian->stopped_ticks ?
						  guardian->stopped_ticks :
						  now_ticks,
					  now_ticks };

	send(guardian->workload->fd, &pause, sizeof(pause), MSG_NOSIGNAL);
	guardian->stopped_ticks = 0;
}

static void reap(struct guardian *guardian)
{
	struct leap_outcome *outcome = &guardian->outcome;
	int stops = guardian->workload->inbox ? WUNTRACED | WCONTINUED : 0;
	struct rusage usage;
	pid_t changed;
	int status;

	while ((changed = wait4(-1, &status, WNOHANG | stops, &usage)) > 0) {
		if (changed != guardian->command)
			continue;
		if (WIFSTOPPED(status)) {
			if (!guardian->stopped_ticks)
				guardian->stopped_ticks = leap_counter_read();
			continue;
		}
		if (WIFCONTINUED(status) || guardian->stopped_ticks)
			end_pause(guardian);
		if (WIFCONTINUED(status))
			continue;
		outcome->end_ticks = leap_counter_read();
		outcome->wait_status = status;
		outcome->usage = usage;
		if (guardian->workload->counts_events)
			outcome->counts = leap_perf_finish(&guardian->perf);
		if (guardian->workload->inbox || outcome->turn.is_metric) {
			outcome->left_children = leap_descendants_remain();
			outcome->children_survived =
				!leap_descendants_end(LEFTOVER_GRACE_MS);
		}
		answer(guardian);
	}
}

/* False once leap has gone. */
static bool obey(struct guardian *guardian)
{
	struct leap_order order;

	if (recv(guardian->workload->fd, &order, sizeof(order), 0) !=
	    sizeof(order))
		return false;
	if (order.kind == LEAP_ORDER_START) {
		start(guardian, &order.turn);
		guardian->owes_caliper = !guardian->outcome.exec_error;
	} else if (order.kind == LEAP_ORDER_FORGET) {
		guardian->owes_caliper = false;
	} else if (!guardian->command) {
		return true;
	} else if (order.kind == LEAP_ORDER_SIGNAL) {
		kill(guardian->command, order.signal);
	} else if (order.kind == LEAP_ORDER_SIGNAL_ALL) {
		leap_descendants_signal(order.signal);
	} else {
		guardian->outcome.cut_off = true;
		begin_ending(guardian);
	}
	return true;
}

/* Lets scripts find getticks even if leap has not been installed. */
static void add_own_folder_to_path(void)
{
	const char *path = getenv("PATH");
	char *program = realpath("/proc/self/exe", NULL);
	char *longer;

	if (program && !strchr(program, ':') &&
	    asprintf(&longer, "%s:%s", path ? path : "/usr/bin:/bin",
		     dirname(program)) >= 0) {
		setenv("PATH", longer, 1);
		free(longer);
	}
	free(program);
}

/*
 * Sets up the guardian's process and the workload's environment. Returns a
 * descriptor that is readable when a child has ended.
 */
static int settle_in(struct guardian *guardian)
{
	const struct leap_inbox *inbox = guardian->workload->inbox;
	sigset_t signals;

	/*
	 * Take another name and process group, so that the guardian survives
	 * when leap is killed by its name or its group.
	 */
	prctl(PR_SET_NAME, "workload-guard");
	guardian->leap_group = getpgrp();
	if (guardian->leap_group)
		setpgid(0, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (inbox) {
		setenv("LEAP_CONTROL", inbox->pipe_path.text, 1);
		setenv(LEAP_RING_VARIABLE, inbox->ring_path.text, 1);
	}
	add_own_folder_to_path();
	/* What leap has freed would count in each command's peak memory. */
	malloc_trim(0);
	signal(SIGCHLD, SIG_DFL);
	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Finishes what leap left undone. After an orderly end that is very little. */
static void tidy_up(struct guardian *guardian)
{
	struct leap_workload *workload = guardian->workload;
	struct leap_diag ignored = { 0 };

	/* A daemon that a hook started gets time to shut down. */
	leap_descendants_end(workload->inbox ? 0 : LEFTOVER_GRACE_MS);
	if (!workload->inbox)
		return;
	leap_inbox_drain(workload->inbox, &ignored);
	/* The signal that killed leap may have ended the command first. */
	guardian->outcome.cut_off |=
		guardian->command || WIFSIGNALED(guardian->outcome.wait_status);
	if (guardian->owes_caliper) {
		struct leap_caliper_line line =
			leap_outcome_caliper(&guardian->outcome);

		leap_inbox_settle(workload->inbox, true, &line, &ignored);
	}
	leap_inbox_close(workload->inbox);
}

static void await(const struct guardian *guardian, struct pollfd *waits,
		  size_t count)
{
	int64_t left_ns =
		guardian->deadline_ns - leap_clock_ns(CLOCK_MONOTONIC);
	const struct timespec left = leap_timespec(left_ns > 0 ? left_ns : 0);

	ppoll(waits, count, guardian->deadline_ns ? &left : NULL, NULL);
}

void leap_guardian_serve(struct leap_workload *workload)
{
	struct guardian guardian = { .workload = workload, .output_fd = -1 };
	struct pollfd waits[] = { { .fd = settle_in(&guardian),
				    .events = POLLIN },
				  { .fd = workload->fd, .events = POLLIN },
				  { .events = POLLIN } };
	struct signalfd_siginfo info;

	while (waits[0].fd >= 0) {
		waits[2].fd = guardian.output_fd;
		await(&guardian, waits, LEAP_COUNT(waits));
		if (waits[1].revents && !obey(&guardian))
			break;
		read_output(&guardian);
		if (read(waits[0].fd, &info, sizeof(info)) > 0)
			reap(&guardian);
		/* This is last, so that a command that has ended is in time. */
		keep_deadline(&guardian);
	}
	tidy_up(&guardian);
	_exit(EXIT_SUCCESS);
}
