#include "run/lock.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "run/folder.h"

/* A process that has just been killed takes a moment to lose its lock. */
#define PATIENCE_MS 200
#define STEP_MS 10

static int locked_fd = -1;

static void let_go(void)
{
	if (locked_fd >= 0)
		close(locked_fd);
	locked_fd = -1;
}

static void let_children_go(void)
{
	pthread_atfork(NULL, NULL, let_go);
}

int leap_run_lock(const char *folder, struct leap_diag *diag)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, let_children_go);
	let_go();
	locked_fd = leap_open(folder, O_RDONLY | O_DIRECTORY);
	if (locked_fd < 0)
		return leap_fail_file(diag, "open the run", folder);
	for (int ms = 0; ms < PATIENCE_MS; ms += STEP_MS) {
		if (!flock(locked_fd, LOCK_EX | LOCK_NB) ||
		    errno != EWOULDBLOCK)
			return 0;
		poll(NULL, 0, STEP_MS);
	}
	let_go();
	return leap_fail(diag, -EBUSY,
			 "%s: another leap is still running this study; wait "
			 "for it to end, or stop it",
			 folder);
}

void leap_control_hold(int fd)
{
	flock(fd, LOCK_EX | LOCK_NB);
}

void leap_control_await(const char *folder)
{
	struct leap_path path = leap_path(folder, LEAP_RUN_CONTROL);
	struct leap_diag quiet = { 0 };
	int fd = leap_file_vet(path.text, &quiet) ?
			 -1 :
			 leap_open(path.text, O_RDONLY);

	if (fd < 0)
		return;
	flock(fd, LOCK_SH);
	close(fd);
}
