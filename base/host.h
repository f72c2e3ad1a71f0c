/* What this host's kernel provides: clocks, random seeds, sysfs and /proc. */
#ifndef LEAP_BASE_HOST_H
#define LEAP_BASE_HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define LEAP_NS_PER_S INT64_C(1000000000)

/* Returns the present time on `clock`, in nanoseconds. */
int64_t leap_clock_ns(clockid_t clock);

/* Returns `ns`, which must not be negative, as a struct timespec. */
struct timespec leap_timespec(int64_t ns);

/* Returns a seed that differs at each call. It never blocks. */
uint64_t leap_fresh_seed(void);

/* Returns the folder of sysfs: $LEAP_SYSFS if that is set, and else "/sys". */
const char *leap_sysfs_root(void);

/* The columns of a line "cpu" of /proc/stat. Guests are within the first two.
 */
enum leap_cpu_column {
	LEAP_CPU_USER,
	LEAP_CPU_NICE,
	LEAP_CPU_SYSTEM,
	LEAP_CPU_IDLE,
	LEAP_CPU_IO_WAIT,
	LEAP_CPU_IRQ,
	LEAP_CPU_SOFT_IRQ,
	LEAP_CPU_STOLEN,
	LEAP_CPU_COLUMNS
};

/* Reads such a line, in the kernel's ticks. A column that it lacks is 0. */
void leap_cpu_columns_parse(const char *line, uint64_t ticks[LEAP_CPU_COLUMNS]);

/* Converts the ticks in which /proc gives times to nanoseconds. */
int64_t leap_kernel_ticks_ns(uint64_t ticks);

/* The kernel's own threads have longer names than the 16 bytes of others. */
#define LEAP_TASK_NAME_BYTES 64
/* This much of a `stat` file holds all the fields below. */
#define LEAP_PROC_STAT_BYTES 1024

/* The fields that leap needs of a thread's or a process's `stat` file. */
struct leap_proc_stat {
	char name[LEAP_TASK_NAME_BYTES];
	bool running; /* or ready to run */
	bool exiting; /* it has begun to exit, or is a zombie */
	uint32_t parent_pid;
	uint32_t thread_count; /* of its process */
	int64_t used_ns; /* its CPU time, in whole ticks */
	int64_t reaped_ns; /* that of the children its process has waited for */
	int64_t start_ns; /* on CLOCK_BOOTTIME, in whole ticks */
	uint64_t stack_start; /* it changes at an exec; 0 if it is hidden */
};

/*
 * Reads the start of a thread's file into `text`, with a NUL after it. Returns
 * false if there is no such thread, or the file is empty.
 */
bool leap_proc_read(uint32_t pid, uint32_t tid, const char *file, char *text,
		    size_t size);

/* Fills in `stat` from that file's text. Returns false for any other text. */
bool leap_proc_stat_parse(const char *text, struct leap_proc_stat *stat);

/* Fills in `stat`. Returns false if there is no such thread. */
bool leap_proc_stat(uint32_t pid, uint32_t tid, struct leap_proc_stat *stat);

#endif
