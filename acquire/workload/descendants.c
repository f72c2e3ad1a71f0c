#include "acquire/workload/descendants.h"

#include <glob.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/host.h"

#define STEP_MS 5
#define KILL_FOR_MS 2000

struct process {
	pid_t pid;
	pid_t parent;
};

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

void leap_descendants_signal(int number)
{
	LEAP_ARRAY(struct process) all = { 0 };
	glob_t folders = { 0 };

	glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &folders);
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		uint32_t pid = (uint32_t)strtoul(basename(folders.gl_pathv[i]),
						 NULL, 10);
		struct leap_proc_stat stat;
		struct process process;

		if (!leap_proc_stat(pid, pid, &stat))
			continue;
		process =
			(struct process){ (pid_t)pid, (pid_t)stat.parent_pid };
		if (LEAP_PUSH(all, process))
			break;
	}
	globfree(&folders);
	if (all.at)
		signal_family(all.at, all.count, number);
	free(all.at);
}

bool leap_descendants_remain(void)
{
	pid_t ended;

	do
		ended = waitpid(-1, NULL, WNOHANG);
	while (ended > 0);
	return ended == 0;
}

bool leap_descendants_end(int grace_ms)
{
	for (int ms = 0; ms < grace_ms + KILL_FOR_MS; ms += STEP_MS) {
		if (!leap_descendants_remain())
			return true;
		if (ms >= grace_ms) {
			leap_descendants_signal(SIGKILL);
		} else if (ms == 0) {
			leap_descendants_signal(SIGTERM);
			leap_descendants_signal(SIGCONT);
		}
		poll(NULL, 0, STEP_MS);
	}
	return false;
}
