/* Counts the CPU time that leap takes from the machine that it measures. */
#include <math.h>

#include "acquire/measurement_parts.h"
#include "base/host.h"

static int64_t guardian_ns(const struct leap_workload *workload)
{
	clockid_t clock;

	if (!workload || workload->guardian <= 0 ||
	    clock_getcpuclockid(workload->guardian, &clock))
		return 0;
	return leap_clock_ns(clock);
}

int64_t leap_own_cpu_ns(const struct leap_measurement *m)
{
	int64_t sum_ns = guardian_ns(m->workload) + guardian_ns(m->hooks) +
			 guardian_ns(m->metrics);

	/*
	 * Reading a running thread's clock brings the process's up to date, so
	 * that comes last.
	 */
	for (size_t i = 0; m->rig && i < m->rig->header.stream_count; i++) {
		struct leap_device *device = m->rig->devices[i];

		if (device->ops->simulation_ns)
			sum_ns -= device->ops->simulation_ns(device);
	}
	return sum_ns + leap_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

double leap_own_cpu_since_s(const struct leap_measurement *m, int64_t from_ns)
{
	double used_us = (double)(leap_own_cpu_ns(m) - from_ns) / 1e3;

	return fmax(round(used_us), 0) / 1e6;
}
