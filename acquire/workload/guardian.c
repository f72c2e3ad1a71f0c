#include "acquire/workload/guardian.h"

#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "caliper/counter.h"
#include "caliper/shared_ring.h"

/* The time from SIGTERM to SIGKILL, for leftover processes and for an abort. */
#define LEFTOVER_GRACE_MS 200
#define ABORT_GRACE_MS 1000
#define STEP_MS 5
#define KILL_FOR_MS 2000

struct guardian {
	struct leap_workload *workload;
	pid_t leap_group;
	pid_t command; /* 0 while no command is running */
	bool owes_caliper; /* leap has not yet taken the latest outcome */
	uint64_t stopped_ticks; /* since when the command is stopped, or 0 */
	int kill_after_ms; /* -1 unless it is being aborted */
	struct leap_outcome outcome;
	struct leap_perf perf;
};

struct process {
	pid_t pid;
	pid_t parent;
};

/* Returns the parent of the process with this folder in /proc, or 0. */
static pid_t parent_of(const char *folder)
{
	struct leap_phrase stat = leap_file_line(folder, "stat");
	/* "PID (NAME) S PARENT ...", where NAME may hold anything. */
	const char *name_end = strrchr(stat.text, ')');

	if (!name_end || strlen(name_end) < 4)
		return 0;
	return (pid_t)strtol(name_end + 4, NULL, 10);
}

/*
 * Signals the descendants breadth first. If a child were signalled before its
 * shell, the shell could start its next command.
 */
static void signal_family(struct process *all, size_t count, int number)
{
	size_t found = 0;

	for (size_t next = 0; next <= found; next++) {
		pid_t parent = next ? all[next - 1].pid : getpid();

		for (size_t i = found; i < count; i++) {
			struct process child = all[i];

			if (child.parent != parent)
				continue;
			all[i] = all[found];
			all[found++] = child;
			kill(child.pid, number);
		}
	}
}

/* The guardian is a subreaper, so orphans remain its descendants. */
static void signal_descendants(int number)
{
	LEAP_ARRAY(struct process) all = { 0 };
	glob_t folders = { 0 };

	glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &folders);
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		char *folder = folders.gl_pathv[i];
		struct process process = {
			.pid = (pid_t)strtol(basename(folder), NULL, 10),
			.parent = parent_of(folder),
		};

		if (LEAP_PUSH(all, process))
			break;
	}
	globfree(&folders);
	if (all.at)
		signal_family(all.at, all.count, number);
	free(all.at);
}

/* Reaps the children that have ended, and returns whether any are left. */
static bool descendants_remain(void)
{
	pid_t ended;

	do
		ended = waitpid(-1, NULL, WNOHANG);
	while (ended > 0);
	return ended == 0;
}

/*
 * Sends every descendant SIGTERM, and SIGKILL after `grace_ms`; with 0, only
 * SIGKILL. Returns true once all have ended, or false if some survive for 2 s
 * more, as another user's processes do.
 */
static bool end_descendants(int grace_ms)
{
	for (int ms = 0; ms < grace_ms + KILL_FOR_MS; ms += STEP_MS) {
		if (!descendants_remain())
			return true;
		if (ms >= grace_ms) {
			signal_descendants(SIGKILL);
		} else if (ms == 0) {
			signal_descendants(SIGTERM);
			signal_descendants(SIGCONT);
		}
		poll(NULL, 0, STEP_MS);
	}
	return false;
}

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

static _Noreturn void become_command(const struct guardian *guardian,
				     int error_fd)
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
	else
		execl("/bin/sh", "sh", "-c", job->script, NULL);
	error = errno;
	leap_write_all(error_fd, &error, sizeof(error));
	_exit(EXIT_FAILURE);
}

static void answer(struct guardian *guardian)
{
	send(guardian->workload->fd, &guardian->outcome,
	     sizeof(guardian->outcome), MSG_NOSIGNAL);
	guardian->command = 0;
	guardian->kill_after_ms = -1;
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

static void start(struct guardian *guardian, const struct leap_turn *turn)
{
	struct leap_outcome *outcome = &guardian->outcome;
	int errors[2];

	*outcome = (struct leap_outcome){ .turn = *turn };
	if (pipe2(errors, O_CLOEXEC)) {
		outcome->exec_error = errno;
		answer(guardian);
		return;
	}
	tell_resolution(turn->resolution_s);
	if (guardian->workload->counts_events)
		leap_perf_open(&guardian->perf);
	outcome->start_ticks = leap_counter_read();
	guardian->command = fork();
	if (guardian->command == 0)
		become_command(guardian, errors[1]);
	if (guardian->command < 0)
		outcome->exec_error = errno;
	close(errors[1]);
	if (guardian->command < 0 ||
	    read(errors[0], &outcome->exec_error, sizeof(int)) < 0)
		answer(guardian);
	close(errors[0]);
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
		if (guardian->workload->inbox) {
			outcome->left_children = descendants_remain();
			outcome->children_survived =
				!end_descendants(LEFTOVER_GRACE_MS);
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
		signal_descendants(order.signal);
	} else {
		signal_descendants(SIGTERM);
		guardian->outcome.cut_off = true;
		guardian->kill_after_ms = ABORT_GRACE_MS;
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
	end_descendants(workload->inbox ? 0 : LEFTOVER_GRACE_MS);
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

void leap_guardian_serve(struct leap_workload *workload)
{
	struct guardian guardian = { .workload = workload,
				     .kill_after_ms = -1 };
	struct pollfd waits[] = { { .fd = settle_in(&guardian),
				    .events = POLLIN },
				  { .fd = workload->fd, .events = POLLIN } };
	struct signalfd_siginfo info;

	while (waits[0].fd >= 0) {
		if (!poll(waits, 2, guardian.kill_after_ms))
			signal_descendants(SIGKILL);
		if (waits[1].revents && !obey(&guardian))
			break;
		if (read(waits[0].fd, &info, sizeof(info)) > 0)
			reap(&guardian);
	}
	tidy_up(&guardian);
	_exit(EXIT_SUCCESS);
}
