/*
 * after_capture CAPTURE COMMAND...: runs the command, and prints the seconds
 * from when it closes that new file to when it exits.
 */
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	int watcher = inotify_init1(IN_CLOEXEC);
	pid_t child = argc > 2 && watcher >= 0 ? fork() : -1;
	struct inotify_event event;
	double closed_s;
	int status;

	if (child < 0)
		return 2;
	if (!child) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	while (inotify_add_watch(watcher, argv[1], IN_CLOSE_WRITE) < 0)
		if (usleep(1000) || waitpid(child, NULL, WNOHANG))
			return 1;
	if (read(watcher, &event, sizeof(event)) < 0)
		return 1;
	closed_s = now_s();
	if (waitpid(child, &status, 0) < 0 || status)
		return 1;
	printf("%.6f\n", now_s() - closed_s);
	return 0;
}
