/*
 * Keeps two processes from making one study at once. The kernel ends these
 * locks with their holders, so none is left over after a kill or a reboot. A
 * file system without locks gives no protection, and no error.
 */
#ifndef LEAP_RUN_LOCK_H
#define LEAP_RUN_LOCK_H

#include "base/diag.h"

/*
 * Locks a run folder until this process ends, or locks another. A child does
 * not inherit the lock. Returns 0, or a negative errno with a message, which is
 * -EBUSY if another process has the lock.
 */
int leap_run_lock(const char *folder, struct leap_diag *diag);

/*
 * Marks an open control file as being written, until every copy of `fd` is
 * closed. The workload's guardian has a copy, and outlives a leap that is
 * killed.
 */
void leap_control_hold(int fd);

/* Waits until nobody holds the control file of the run in `folder`. */
void leap_control_await(const char *folder);

#endif
