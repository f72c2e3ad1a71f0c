/*
 * A recorder works in the background while a workload runs. There are two
 * kinds: leap_recorder_start() records a rig into a capture, and
 * leap_mark_log_start() records only sync marks. One thread of the caller's
 * drives either kind.
 */
#ifndef LEAP_ACQUIRE_RECORDER_H
#define LEAP_ACQUIRE_RECORDER_H

#include "acquire/errands.h"
#include "acquire/rig.h"
#include "base/host.h"
#include "capture/series.h"

/* Two signals closer than this are one request, as `timeout` sends it. */
#define LEAP_PATIENCE_NS 400000000

/* A recorder passes through these in order. */
enum leap_phase {
	LEAP_PHASE_STARTING, /* it waits for the first samples */
	LEAP_PHASE_LEAD_IN, /* it makes the first burst of marks */
	LEAP_PHASE_STEADY, /* whatever happens now can be measured */
	LEAP_PHASE_LEAD_OUT, /* it makes the last burst */
	LEAP_PHASE_CATCHING_UP, /* it waits for the samples of that burst */
	LEAP_PHASE_DONE,
	LEAP_PHASE_FAILED, /* `finish` gives the error */
};

/* The first member of each kind's own struct. Callers set only the last two. */
struct leap_recorder {
	/*
	 * Advances the recorder without waiting, and returns its phase. It sets
	 * `again_ms` to the time after which it should be called again.
	 */
	enum leap_phase (*step)(struct leap_recorder *recorder, int *again_ms);
	/*
	 * Stops the recorder in any phase, writes what is left, warns of losses
	 * and frees the recorder. It sets `counter_hz` to the counter's
	 * measured rate. Returns 0, or a negative errno with the message in
	 * `diag`.
	 */
	int (*finish)(struct leap_recorder *recorder, double *counter_hz,
		      struct leap_diag *diag);
	enum leap_phase phase;
	bool winding_down; /* the caller has asked it to end */
	int64_t wind_down_ns; /* when that was asked, or else is planned */
	/* As leap_writer_recent() gives them. A mark log sets none. */
	_Atomic double recent[LEAP_RAIL_QUANTITIES][LEAP_MAX_RAILS];
	bool watches_ring; /* it calls leap_errands_glance() often enough */
	/*
	 * With these, which must outlive it, a steady recorder may ask for few
	 * steps. It then runs the errands, and wakes the caller if it fails.
	 */
	struct leap_errands *_Atomic errands;
	atomic_bool awaited; /* someone is about to read the latest scans */
};

/*
 * Starts recording `rig` into `sink`. The recorder has a real-time sampler for
 * each device, a marker, a writer, and a thread that waits for the disk. If
 * `duration_s` is above 0, it ends by itself after that time. It warns once if
 * it may not use real-time priority or lock its memory.
 *
 * Returns 0, or a negative errno with the message in `diag`. On success the
 * caller must call the recorder's `finish` before closing the rig.
 */
int leap_recorder_start(struct leap_rig *rig, const struct leap_sink *sink,
			double duration_s, struct leap_recorder **recorder,
			struct leap_diag *diag);

/*
 * Opens the line, and starts making marks that are slow enough for a meter of
 * `rate_hz`. They go to the file `path`. Returns 0, or a negative errno with
 * the message in `diag`. On success the caller must call the recorder's
 * `finish`.
 */
int leap_mark_log_start(const char *line_name, double rate_hz, const char *path,
			struct leap_recorder **recorder,
			struct leap_diag *diag);

/*
 * Returns 0 if a host that does not sample can use this kind of line. Otherwise
 * it returns -EINVAL, with the message in `diag`.
 */
int leap_mark_log_check_line(const char *line_name, struct leap_diag *diag);

/* Asks the recorder to end as soon as it has covered this moment. */
static inline void leap_recorder_wind_down(struct leap_recorder *recorder)
{
	if (!recorder->winding_down)
		recorder->wind_down_ns = leap_clock_ns(CLOCK_MONOTONIC);
	recorder->winding_down = true;
}

/*
 * Works like leap_recorder_wind_down(), but ends the recorder at once during
 * its first burst, or if an earlier request is still not met.
 */
static inline void leap_recorder_interrupt(struct leap_recorder *recorder)
{
	leap_recorder_wind_down(recorder);
	if (recorder->phase == LEAP_PHASE_LEAD_IN ||
	    leap_clock_ns(CLOCK_MONOTONIC) - recorder->wind_down_ns >
		    LEAP_PATIENCE_NS)
		recorder->phase = LEAP_PHASE_DONE;
}

#endif
