/*
 * What the files that make a measurement share. Functions that return an int
 * give 0 or a negative errno, with the message in the measurement's `diag`.
 */
#ifndef LEAP_ACQUIRE_MEASUREMENT_PARTS_H
#define LEAP_ACQUIRE_MEASUREMENT_PARTS_H

#include "acquire/machine/counter_check.h"
#include "acquire/measurement.h"
#include "acquire/recorder.h"
#include "acquire/signals.h"
#include "run/pipe.h"

/*
 * What run.json records. The struct's owner frees `machine`, `label`,
 * `outcomes` and `pauses`.
 */
struct leap_info {
	time_t started;
	struct leap_counter_facts counter;
	double counter_hz; /* as measured, or 0 before the recorder has ended */
	uint64_t lost_calipers;
	double leap_cpu_s; /* while the recorder ran; known once `ended` */
	const char *failed_hook; /* the hook that ended the plan, or NULL */
	cJSON *machine; /* from leap_machine_describe() */
	cJSON *label; /* from leap_git_label() */
	const struct leap_header *header; /* NULL where nothing is sampled */
	/* Those of the finished iterations. */
	LEAP_ARRAY(struct leap_outcome) outcomes;
	size_t journalled; /* how many of those the journal has */
	struct leap_pauses pauses;
	bool ended; /* the control file is complete */
};

/* A measurement under way. Its maker sets the fields down to `plan`. */
struct leap_measurement {
	struct leap_measurement_options *wanted;
	struct leap_measured *result;
	struct leap_diag *diag;
	/*
	 * Starts a recorder, and passes it to leap_measurement_follow(). It is
	 * called once the run folder and the guardians exist.
	 */
	int (*record)(struct leap_measurement *m);
	/* What this host executes: the wanted plan, or else one ssh. */
	struct leap_plan *plan;
	struct leap_remote *remote; /* NULL if the workload runs here */
	/* Called before the recorder is asked to wind down; may be NULL. */
	void (*before_wind_down)(struct leap_measurement *m);
	/* Returns whether to end before the plan does; may be NULL. */
	bool (*is_over)(const struct leap_measurement *m);
	struct leap_profile_method method; /* used only if it is profiled */
	struct leap_profiler *profiler;
	const struct leap_rig *rig; /* NULL unless it is being sampled */
	struct leap_relay relay; /* used only if the run is streamed */
	struct leap_signals signals;
	struct leap_info info;
	struct leap_inbox *inbox; /* NULL if another host makes the calipers */
	struct leap_workload *workload; /* NULL without a workload */
	struct leap_workload *hooks;
	struct leap_workload *metrics;
	int exec_error; /* the errno of a command that could not be started */
	int stop_signal; /* the last signal that asked leap to stop, or 0 */
};

/*
 * Makes the whole run in `folder`, which may be NULL for a new name, and fills
 * in the result. It removes a run in which nothing was measured.
 */
int leap_measurement_make(struct leap_measurement *m, const char *folder);

/* Writes the first run.json. `header` is NULL if nothing is sampled. */
int leap_measurement_describe(struct leap_measurement *m,
			      const struct leap_header *header);

/*
 * Executes the plan, finishes and frees `recorder` whatever happens, and writes
 * the final run.json.
 */
int leap_measurement_follow(struct leap_measurement *m,
			    struct leap_recorder *recorder);

/*
 * The main thread's loop. It executes the plan once the recorder is steady,
 * passes on signals and drains calipers. It returns when the recorder has ended
 * or either side has failed. The recorder's own error comes from its `finish`.
 * The recorder must have its `errands`.
 */
int leap_supervise(struct leap_measurement *m, struct leap_recorder *recorder);

/*
 * Returns the CPU time so far of leap's threads and of its guardians, but not
 * that of a simulated instrument.
 */
int64_t leap_own_cpu_ns(const struct leap_measurement *m);

/* Returns how much that has grown since it was `from_ns`, to a microsecond. */
double leap_own_cpu_since_s(const struct leap_measurement *m, int64_t from_ns);

/* Writes run.json, in place of any earlier one. An error goes to `diag`. */
int leap_info_save(const struct leap_measurement *m, struct leap_diag *diag);

/*
 * Adds to the journal the iterations that it lacks. Call it only while none is
 * under way or waits for a metric.
 */
int leap_info_journal(struct leap_measurement *m);

/*
 * Makes ssh this host's plan, so that `leap mark` executes the wanted plan on
 * the other host. The caller calls leap_remote_close() whatever the result.
 */
int leap_remote_open(struct leap_measurement *m);

/*
 * Suits the pace of the other host's marks to these streams, unless the user
 * gave a meter rate. Call it before ssh starts.
 */
void leap_remote_suit_meter(struct leap_remote *remote,
			    const struct leap_header *header);

/*
 * Stops the other host's workload if necessary, and fetches its marks and
 * calipers. It acts only once, and only after ssh has ended. An error is kept
 * for leap_remote_join().
 */
void leap_remote_fetch(struct leap_measurement *m);

/* Adds what was fetched to the run, and corrects the result. */
int leap_remote_join(struct leap_measurement *m);

/* Frees what leap_remote_open() made. NULL is harmless. */
void leap_remote_close(struct leap_remote *remote);

#endif
