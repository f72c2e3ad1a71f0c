/* What /proc says of threads, of processes and of the whole machine. */
#ifndef LEAP_ACQUIRE_PROFILE_PROC_H
#define LEAP_ACQUIRE_PROFILE_PROC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/host.h"

/* The numbers of processes or threads. The owner frees `at`. */
struct leap_ids {
	uint32_t *at;
	size_t count;
	size_t capacity;
};

/* Returns whether a process is gone, or only waits to be reaped. */
bool leap_proc_has_ended(uint32_t pid);

/*
 * Sets `ids` to the threads of `pid`, which are none once it is gone, or to all
 * processes if `pid` is 0. Returns 0 or -ENOMEM.
 */
int leap_proc_list(uint32_t pid, struct leap_ids *ids);

/*
 * Returns a count that grows by the time for which any processor is not idle,
 * or 0 if the kernel does not tell. Without `with_stolen`, it leaves out the
 * time that a hypervisor took, as the threads' own CPU times do.
 */
int64_t leap_proc_busy_ns(int64_t now_ns, bool with_stolen);

/*
 * Returns how far a time namespace has set CLOCK_MONOTONIC ahead of the
 * kernel's own, which perf events are stamped with.
 */
int64_t leap_proc_clock_offset_ns(void);

#endif
