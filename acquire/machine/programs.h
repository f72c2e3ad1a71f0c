/* Runs short programs for what they print, with a time limit and no shell. */
#ifndef LEAP_ACQUIRE_MACHINE_PROGRAMS_H
#define LEAP_ACQUIRE_MACHINE_PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* A program to run. The caller sets the first three fields. */
struct leap_program {
	char *const *argv;
	char *const *environment; /* NULL for leap's own */
	double limit_s;
	bool succeeded; /* it exited with 0, in time */
	char output[4096]; /* the start of what it printed */
	pid_t pid; /* 0 unless it is running */
	int fd;
};

/*
 * Runs the programs side by side, and leaves none of them running. It briefly
 * changes the action for SIGCHLD, so no other thread may be running.
 */
void leap_programs_run(struct leap_program *programs, size_t count);

#endif
