/* What this host's kernel provides: its clocks, random seeds and sysfs. */
#ifndef LEAP_BASE_HOST_H
#define LEAP_BASE_HOST_H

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

#endif
