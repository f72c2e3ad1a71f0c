#include "acquire/machine/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"
#include "base/print.h"

#define POLL_NS 1000000

/*
 * Starts the program in a process group of its own, so that a wrapper's
 * children can be killed with it. Returns its ID, or 0.
 */
static pid_t spawn(const struct leap_program *program, int output_fd)
{
	char *const *argv = program->argv;
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	pid_t pid = 0;

	if (posix_spawn_file_actions_init(&files))
		return 0;
	if (!posix_spawnattr_init(&attributes)) {
		if (posix_spawnattr_setflags(&attributes,
					     POSIX_SPAWN_SETPGROUP) ||
		    posix_spawn_file_actions_adddup2(&files, output_fd,
						     STDOUT_FILENO) ||
		    posix_spawn_file_actions_addopen(
			    &files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
		    posix_spawn_file_actions_addopen(
			    &files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
		    posix_spawnp(&pid, argv[0], &files, &attributes, argv,
				 program->environment ? program->environment :
							environ))
			pid = 0;
		posix_spawnattr_destroy(&attributes);
	}
	posix_spawn_file_actions_destroy(&files);
	return pid;
}

static void start(struct leap_program *program)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	if (!fcntl(ends[0], F_SETFL, O_NONBLOCK))
		program->pid = spawn(program, ends[1]);
	program->fd = ends[0];
	close(ends[1]);
	if (!program->pid)
		close(ends[0]);
}

/*
 * Keeps the start of the output. The rest is read so that the pipe never fills.
 */
static void drain(struct leap_program *program)
{
	char chunk[16384];
	ssize_t got = read(program->fd, chunk, sizeof(chunk));

	if (got > 0)
		leap_append(program->output, sizeof(program->output), "%.*s",
			    (int)got, chunk);
}

/*
 * Reaps the program, or kills it if it is late. Returns true if it still runs.
 */
static bool tend(struct leap_program *program, int64_t start_ns)
{
	int64_t elapsed_ns = leap_clock_ns(CLOCK_MONOTONIC) - start_ns;
	int status = 0;
	pid_t ended;

	if (!program->pid)
		return false;
	ended = waitpid(program->pid, &status, WNOHANG);
	drain(program);
	if (!ended && (double)elapsed_ns / 1e9 < program->limit_s)
		return true;
	if (!ended) {
		kill(-program->pid, SIGKILL);
		while (waitpid(program->pid, NULL, 0) < 0 && errno == EINTR)
			;
	}
	program->succeeded = ended > 0 && !status;
	program->pid = 0;
	close(program->fd);
	return false;
}

void leap_programs_run(struct leap_program *programs, size_t count)
{
	/* Where SIGCHLD is ignored, the exit statuses would be lost. */
	struct sigaction usual = { .sa_handler = SIG_DFL }, before;
	int64_t start_ns = leap_clock_ns(CLOCK_MONOTONIC);
	bool running = true;

	sigaction(SIGCHLD, &usual, &before);
	for (size_t i = 0; i < count; i++)
		start(&programs[i]);
	while (running) {
		nanosleep(&(struct timespec){ .tv_nsec = POLL_NS }, NULL);
		running = false;
		for (size_t i = 0; i < count; i++)
			running |= tend(&programs[i], start_ns);
	}
	sigaction(SIGCHLD, &before, NULL);
}
