/* How precisely /proc/stat tells other processes' CPU time. */
#ifndef LEAP_RUN_CPU_NOISE_H
#define LEAP_RUN_CPU_NOISE_H

#include <math.h>

/* The unit of /proc/stat, and the longest time between the kernel's samples. */
#define LEAP_CPU_TICK_S 0.01

/*
 * Returns the most `others_cpu_s` that is recorded as 0, beside `own_s` of the
 * workload and leap. The kernel rounds its totals, and finds them by sampling,
 * so that their error grows with the root of the number of samples.
 */
static inline double leap_cpu_noise_s(double own_s)
{
	return 2 * LEAP_CPU_TICK_S + sqrt(own_s * LEAP_CPU_TICK_S);
}

#endif
