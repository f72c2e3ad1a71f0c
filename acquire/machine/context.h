/*
 * What else goes on during an iteration: the processor's temperature and
 * frequency, and other processes' CPU time. docs/machine.md defines each.
 */
#ifndef LEAP_ACQUIRE_MACHINE_CONTEXT_H
#define LEAP_ACQUIRE_MACHINE_CONTEXT_H

#include <sys/types.h>

/* The facts of one iteration. Each is NAN if the machine does not tell it. */
struct leap_context_facts {
	double temperature_c; /* just before it */
	double frequency_mhz; /* of the busiest CPU, just after it */
	double others_cpu_s;
};

struct leap_context;

/*
 * Opens the kernel's files. `guardian` is the workload's parent, whose time is
 * leap's own, or 0 if there is none. Returns NULL without memory. The functions
 * below take NULL for a machine that tells nothing.
 */
struct leap_context *leap_context_open(pid_t guardian);

/* Takes the readings that precede an iteration. */
void leap_context_begin(struct leap_context *context);

/* Takes those that follow it. Call it as soon as the iteration has ended. */
void leap_context_end(struct leap_context *context);

/* Returns the facts of that iteration, whose command used this CPU time. */
struct leap_context_facts leap_context_facts(const struct leap_context *context,
					     double command_cpu_s);

/* Closes the files, and frees the context. */
void leap_context_close(struct leap_context *context);

#endif
