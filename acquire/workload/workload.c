#include "acquire/workload/workload.h"

#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acquire/workload/guardian.h"

/* Below the kernel's interrupt threads at 50, which the disk and USB need. */
#define REAL_TIME_PRIORITY 40
#define TIMED_OUT_STATUS 124
#define MOST_LEFTOVER_WARNINGS 20

int leap_workload_open(struct leap_workload *workload,
		       const sigset_t *signal_mask, struct leap_inbox *inbox,
		       bool real_time, bool counts_events,
		       struct leap_diag *diag)
{
	struct sched_param param = { .sched_priority = REAL_TIME_PRIORITY + 1 };
	int ends[2];
	int ret = 0;

	/*
	 * The guardian and the writer's thread inherit this priority. Without
	 * it a real-time workload could starve them.
	 */
	if (real_time && sched_setscheduler(0, SCHED_FIFO, &param))
		return leap_fail(
			diag, -EPERM,
			"--realtime: real-time priority is not "
			"allowed; join the group leap, which the package or "
			"`make install-rules` makes, and log in again");
	*workload = (struct leap_workload){
		*signal_mask, inbox, counts_events,
		.priority = real_time ? REAL_TIME_PRIORITY : 0
	};
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return leap_fail_file(diag, "start", "the workload");
	workload->guardian = fork();
	if (workload->guardian == 0) {
		close(ends[0]);
		workload->fd = ends[1];
		leap_guardian_serve(workload);
	}
	if (workload->guardian < 0) {
		ret = leap_fail_file(diag, "start", "the workload");
		close(ends[0]);
	}
	close(ends[1]);
	workload->fd = ends[0];
	return ret;
}

/* If the guardian has gone, leap_workload_wait() says so. */
static void give(const struct leap_workload *workload, struct leap_order order)
{
	send(workload->fd, &order, sizeof(order), MSG_NOSIGNAL);
}

void leap_workload_start(const struct leap_workload *workload,
			 const struct leap_turn *turn)
{
	give(workload,
	     (struct leap_order){ .kind = LEAP_ORDER_START, .turn = *turn });
}

void leap_workload_signal(const struct leap_workload *workload, int number,
			  bool all)
{
	give(workload,
	     (struct leap_order){ .kind = all ? LEAP_ORDER_SIGNAL_ALL :
						LEAP_ORDER_SIGNAL,
				  .signal = number });
}

void leap_workload_abort(const struct leap_workload *workload)
{
	give(workload, (struct leap_order){ .kind = LEAP_ORDER_ABORT });
}

bool leap_workload_take_pause(const struct leap_workload *workload,
			      struct leap_pause *pause)
{
	/*
	 * With MSG_TRUNC the size is the whole message's, which tells its kind.
	 */
	return recv(workload->fd, pause, sizeof(*pause),
		    MSG_PEEK | MSG_TRUNC) == sizeof(*pause) &&
	       recv(workload->fd, pause, sizeof(*pause), 0) > 0;
}

static void warn_of_leftovers(struct leap_workload *workload,
			      const struct leap_outcome *outcome,
			      struct leap_diag *diag)
{
	if (++workload->untidy_turns > MOST_LEFTOVER_WARNINGS) {
		if (workload->untidy_turns == MOST_LEFTOVER_WARNINGS + 1)
			leap_warn(diag, "the workload left processes again; "
					"from now on that gets no warning");
		return;
	}
	if (outcome->children_survived)
		leap_warn(diag, "the workload left processes that leap may not "
				"end; end them before the next run");
	else
		leap_warn(diag, "the workload left processes running, which "
				"were ended; have it wait for them if they are "
				"to be measured");
}

int leap_workload_wait(struct leap_workload *workload,
		       struct leap_outcome *outcome, struct leap_diag *diag)
{
	struct leap_caliper_line line;
	bool killed;

	if (recv(workload->fd, outcome, sizeof(*outcome), 0) !=
	    sizeof(*outcome)) {
		if (workload->inbox)
			leap_inbox_drain(workload->inbox, diag);
		return leap_fail(diag, -ECHILD,
				 "the process that guards the workload was "
				 "killed, and the workload with it");
	}
	outcome->interrupted = workload->interrupted || outcome->cut_off;
	if (outcome->exec_error || !workload->inbox)
		return 0;
	killed = WIFSIGNALED(outcome->wait_status) || outcome->timed_out;
	if (outcome->children_survived || (outcome->left_children && !killed))
		warn_of_leftovers(workload, outcome, diag);
	give(workload, (struct leap_order){ .kind = LEAP_ORDER_FORGET });
	line = leap_outcome_caliper(outcome);
	if (workload->interrupted && !outcome->cut_off)
		line.flags |= LEAP_FLAG_FAILED;
	return leap_inbox_settle(workload->inbox, killed, &line, diag);
}

void leap_workload_close(struct leap_workload *workload)
{
	close(workload->fd);
	waitpid(workload->guardian, NULL, 0);
}

int leap_outcome_status(const struct leap_outcome *outcome)
{
	if (outcome->exec_error)
		return outcome->exec_error == ENOENT ? 127 : 126;
	if (outcome->timed_out)
		return TIMED_OUT_STATUS;
	if (WIFSIGNALED(outcome->wait_status))
		return 128 + WTERMSIG(outcome->wait_status);
	return WEXITSTATUS(outcome->wait_status);
}
