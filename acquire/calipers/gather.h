/*
 * Gathers calipers into the run's control file, from four sources: libleap's
 * ring, the kernel module, /ramdisk and $LEAP_CONTROL. The last is a named
 * pipe, so that writing to it touches no disk and `>` cannot erase earlier
 * lines.
 *
 * The gathered state is in files and shared memory, so the workload's guardian,
 * which is a fork of leap, can finish the job if leap dies. Functions that take
 * a `diag` return 0, or a negative errno with a message.
 */
#ifndef LEAP_ACQUIRE_CALIPERS_GATHER_H
#define LEAP_ACQUIRE_CALIPERS_GATHER_H

#include <stdbool.h>

#include "acquire/calipers/library.h"
#include "acquire/calipers/ramdisk.h"
#include "acquire/calipers/replaced.h"
#include "base/file.h"
#include "run/control.h"

/* The sources of calipers, and the control file that receives them. */
struct leap_inbox {
	/* a scratch folder for the pipe and the ring */
	struct leap_path folder;
	struct leap_path pipe_path; /* the workload's $LEAP_CONTROL */
	struct leap_path ring_path; /* the workload's $LEAP_CALIPERS */
	struct leap_path control_path;
	int control_fd;
	int pipe_fd; /* -1 without a workload */
	int kernel_fd; /* -1 without the module */
	/*
	 * Readable once the ring is opened, or the folder gains a file; or -1.
	 */
	int notice_fd;
	struct leap_library_calipers *library; /* NULL without a workload */
	struct leap_ramdisk ramdisk;
	struct leap_replacements replacements;
	bool noticed; /* a program has opened the ring */
	bool busy; /* the last drain moved a lot, so the next is due soon */
};

/*
 * Creates the control file, which must not exist, and opens the sources. The
 * pipe and a ring of about `ring_bytes` are created only `for_workload`. Close
 * the inbox with leap_inbox_close(); after a failure there is nothing to close.
 */
int leap_inbox_open(struct leap_inbox *inbox, const char *control_path,
		    bool for_workload, size_t ring_bytes,
		    struct leap_diag *diag);

/*
 * Notes that libleap has opened the ring, or that the pipe was replaced. Call
 * it when `notice_fd` is readable.
 */
void leap_inbox_notice(struct leap_inbox *inbox);

/*
 * Returns how long the caller may wait before the next leap_inbox_drain(), or
 * INT_MAX if a few drains a second will do. The ring is `watched` if the caller
 * will also drain soon after leap_ring_is_filling().
 */
int leap_inbox_wait_ms(const struct leap_inbox *inbox, bool watched);

/* Moves the calipers that have arrived into the control file. */
int leap_inbox_drain(struct leap_inbox *inbox, struct leap_diag *diag);

/*
 * Drains the inbox after an iteration has ended, writes the calipers that
 * libleap left open, and adds the iteration's own line, `command`. If the
 * workload was `killed`, a last line without a newline may be incomplete, and
 * becomes a comment.
 */
int leap_inbox_settle(struct leap_inbox *inbox, bool killed,
		      const struct leap_caliper_line *command,
		      struct leap_diag *diag);

/* Returns the number of calipers lost because a queue was full. */
uint64_t leap_inbox_lost(const struct leap_inbox *inbox);

/* Closes the sources and the control file, and removes the scratch folder. */
void leap_inbox_close(struct leap_inbox *inbox);

#endif
