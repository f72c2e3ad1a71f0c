/*
 * Makes a run: creates its folder, starts sampling or marking, executes the
 * workload as planned, gathers the calipers and writes run.json.
 *
 * A measurement forks, and takes over the process's signals while it lasts, so
 * the caller must not have started any thread. It prints nothing.
 */
#ifndef LEAP_ACQUIRE_MEASUREMENT_H
#define LEAP_ACQUIRE_MEASUREMENT_H

#include "acquire/profile/method.h"
#include "acquire/rig.h"
#include "acquire/workload/plan.h"
#include "capture/series.h"
#include "run/folder.h"

/* One rail's recent means, by quantity. NAN stands for an unknown number. */
struct leap_recent {
	double of[LEAP_RAIL_QUANTITIES];
};

/* How a measurement reaches its user. Each is called on the calling thread. */
struct leap_observer {
	/* Reports a failure that is not leap's own, such as a hook's. */
	void (*note)(const char *format, ...) LEAP_PRINTF(1);
	/* Without a workload: shows each rail's recent means. May be NULL. */
	void (*show_recent)(const struct leap_header *header,
			    const struct leap_recent *rails);
	/*
	 * Before each of several iterations: shows how many are done, and the
	 * time left. `may_print` is set if the workload's output is not hidden.
	 */
	void (*show_progress)(size_t done, size_t all, double left_s,
			      bool may_print);
	/* Removes whatever those two have shown. */
	void (*clear)(void);
	/* Is told that a capture is about to begin there. May be NULL. */
	void (*capturing)(const char *capture_path);
	/*
	 * For --runs auto: returns how many more iterations the unfinished run
	 * in `folder` needs for its 95 % intervals to be within `precision`, a
	 * share of the mean. It returns -1 if it cannot tell.
	 */
	double (*iterations_lacking)(const char *folder, double precision);
};

/* What lets a bench be resumed, and what makes it go on with an earlier one. */
struct leap_session_options {
	/* Keys for run.json, which has them once the folder exists; or NULL. */
	const cJSON *keys;
	/* The run that this session is part of, already locked; or NULL. */
	const char *study;
	bool is_finished; /* that run lacks nothing, so nothing is measured */
	/*
	 * Sees the run before its first sample, when run.json has the
	 * instrument. To refuse it, it returns a negative errno with a message.
	 * It may be NULL.
	 */
	int (*vet)(void *context, const struct leap_run *run,
		   struct leap_diag *diag);
	void *context;
};

/* What to measure. The measurement advances `plan`; the caller frees it. */
struct leap_measurement_options {
	struct leap_rig_options rig;
	struct leap_plan plan; /* without contenders, leap only samples */
	struct leap_observer observer;
	struct leap_session_options session;
	const char *folder; /* NULL for a new folder under leap-runs/ */
	const char *label; /* NULL for the commit, and "" for none */
	bool streamed; /* the run goes to standard output, and to no folder */
	double duration_s; /* without a workload; 0 waits for a signal */
	double buffer_mib; /* the size of libleap's ring */
	double precision_pct; /* what --runs auto aims for */
	uint32_t most_iterations; /* where --runs auto gives up */
	bool real_time; /* the workload gets real-time priority */
	bool counts_events; /* by the processor's event counters */
	const struct leap_profile_options *profile; /* NULL for no profile */
	const char *console; /* TTY[:BAUD], to keep in the run; or NULL */
	const char *host; /* of the workload; NULL for this host */
	const char *remote_leap; /* leap's path on `host`; NULL searches PATH */
	const char
		*bug_report_path; /* or NULL; the caller writes that report */
	/* The arguments that give `leap mark` the same plan on `host`. */
	LEAP_ARRAY(const char *) mark_words;
};

/* How a measurement ended. It holds nothing to free. */
struct leap_measured {
	struct leap_run run;
	bool kept; /* whether `run` is on the disk; it can be after an error */
	size_t iterations; /* of all commands, warm-ups included */
	/* A hook or the connection failed, and the observer has had a note. */
	bool failed;
	bool unfinished; /* the plan has iterations that were not completed */
	/*
	 * The exit status of the first iteration that failed. Otherwise it is
	 * 128 plus the signal that cut the plan short, or 0.
	 */
	int status;
};

/*
 * Samples the rig while the workload runs, on this host or on `wanted->host`.
 * It always fills in `result`. Returns 0, or a negative errno with the message
 * in `diag` if leap itself failed.
 */
int leap_acquire(struct leap_measurement_options *wanted,
		 struct leap_measured *result, struct leap_diag *diag);

/*
 * Works like leap_acquire(), but opens no device. It only drives the sync line
 * and stores the marks, for a meter on another host.
 */
int leap_mark(struct leap_measurement_options *wanted,
	      struct leap_measured *result, struct leap_diag *diag);

#endif
