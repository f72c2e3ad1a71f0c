/*
 * Executes the workload under a guardian process, which adopts all its
 * descendants and ends them if leap dies. The workload stays in leap's process
 * group, so the terminal treats it as it would without leap.
 */
#ifndef LEAP_ACQUIRE_WORKLOAD_WORKLOAD_H
#define LEAP_ACQUIRE_WORKLOAD_WORKLOAD_H

#include <signal.h>
#include <sys/resource.h>

#include "acquire/calipers/gather.h"
#include "acquire/workload/command.h"
#include "acquire/workload/perf_counters.h"

/*
 * One execution of a job. The guardian follows the pointer in its own copy of
 * leap's memory, so the job must have existed before leap_workload_open().
 */
struct leap_turn {
	const struct leap_job *job;
	uint32_t iteration; /* from 1; 0 if this execution has no number */
	bool warmup;
	double resolution_s; /* the slowest sensor's, or 0 if it is unknown */
	bool in_iteration; /* it is, or goes with, an iteration or a warm-up */
	bool is_metric; /* its output is read, and nothing of it may stay */
	double limit_s; /* the time after which it is ended; 0 for no limit */
};

/* How a turn ended. */
struct leap_outcome {
	struct leap_turn turn;
	int exec_error; /* the errno if it could not be started, or 0 */
	int wait_status; /* as wait4() gives it */
	uint64_t start_ticks;
	uint64_t end_ticks;
	struct rusage usage;
	struct leap_perf_counts counts;
	/* What else went on, which the supervisor adds. NAN is unknown. */
	double temperature_c, frequency_mhz, others_cpu_s, leap_cpu_s;
	bool cut_off; /* it was ended because leap failed */
	bool interrupted; /* leap was stopped before the turn was complete */
	bool timed_out; /* it was ended because its time was up */
	bool left_children; /* it left processes running */
	bool children_survived; /* some of those could not be ended */
	struct leap_metric_output output; /* of a metric's turn */
	/* Of an iteration: leap adds its metrics, with NAN for any unknown. */
	double metrics[LEAP_MOST_METRICS];
};

/* leap's handle on a guardian, from leap_workload_open(). */
struct leap_workload {
	sigset_t signal_mask; /* the mask with which commands start */
	/*
	 * Receives the calipers. It is NULL for the guardians of the hooks and
	 * of the metrics, which have no calipers. A hook's daemons may outlive
	 * it.
	 */
	struct leap_inbox *inbox;
	bool counts_events; /* read the processor's event counters */

	int priority; /* the commands' under SCHED_FIFO; 0 for ordinary */
	/* Set it to flag the current turn `failed`, whatever its status. */
	bool interrupted;
	size_t untidy_turns; /* those so far that left processes running */
	pid_t guardian;
	int fd; /* readable once the command has ended, or after a pause */
};

/*
 * Forks the guardian, so call it before starting a thread or opening a device.
 * `inbox` may be NULL. With `real_time`, commands get real-time priority, below
 * that of the sampler and of the calling thread, whose priority is raised.
 *
 * Returns 0, or a negative errno with a message. On success, close the workload
 * with leap_workload_close(). Close several in the reverse order of opening,
 * because a later guardian inherits the socket of an earlier one.
 */
int leap_workload_open(struct leap_workload *workload,
		       const sigset_t *signal_mask, struct leap_inbox *inbox,
		       bool real_time, bool counts_events,
		       struct leap_diag *diag);

/* Starts a turn, without waiting. leap_workload_wait() reports any failure. */
void leap_workload_start(const struct leap_workload *workload,
			 const struct leap_turn *turn);

/* Sends a signal to the command, and with `all` to its descendants too. */
void leap_workload_signal(const struct leap_workload *workload, int number,
			  bool all);

/* Sends the command and its descendants SIGTERM, and SIGKILL a second later. */
void leap_workload_abort(const struct leap_workload *workload);

/*
 * Waits for the guardian's next message. If that tells of a stop of the command
 * that is now over, it fills in `pause` and returns true. Otherwise the turn
 * has ended, and leap_workload_wait() is due.
 */
bool leap_workload_take_pause(const struct leap_workload *workload,
			      struct leap_pause *pause);

/*
 * Waits for the turn to end, and fills in `outcome`. With an inbox, it stores
 * the turn's calipers and its @command line. Returns 0 even if the command
 * failed. If the guardian was killed or the calipers cannot be stored, it
 * returns a negative errno with a message.
 */
int leap_workload_wait(struct leap_workload *workload,
		       struct leap_outcome *outcome, struct leap_diag *diag);

/* Tells the guardian to end any remaining processes and exit, and waits. */
void leap_workload_close(struct leap_workload *workload);

/*
 * Returns the status that a shell would give: the exit status, 128 plus the
 * signal, 127 for a command that was not found, or 126 for one that could not
 * be executed. A turn whose time was up has 124, as under timeout(1).
 */
int leap_outcome_status(const struct leap_outcome *outcome);

/*
 * Returns the outcome's @command caliper, which has no end if the turn was cut
 * off. Its strings belong to the turn's job.
 */
struct leap_caliper_line
leap_outcome_caliper(const struct leap_outcome *outcome);

#endif
