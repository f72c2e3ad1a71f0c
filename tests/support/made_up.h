/* Seeded captures with a sync wire, whose true clock map is known. */
#ifndef LEAP_TESTS_MADE_UP_H
#define LEAP_TESTS_MADE_UP_H

#include <gsl/gsl_rng.h>

#include "sync/sync.h"

#define MADE_UP_TICKS_PER_S 2445400000.0

/* How the drift varies, by up to wander_ppm. */
enum made_up_wander {
	WANDER_SINE, /* of wander_period_s */
	WANDER_RAMP, /* from one extreme to the other over the run */
	WANDER_WALK, /* a random step each second, between the extremes */
};

/* Where in its bracket each edge falls. */
enum made_up_place {
	PLACE_ANYWHERE,
	PLACE_EARLY, /* the first tenth */
	PLACE_LATE, /* the last tenth */
	PLACE_START,
};

/* What the capture records of a loss of samples. */
enum made_up_loss {
	LOSS_COUNTED, /* a gap of known length */
	LOSS_UNCOUNTED, /* a gap of unknown length, and a new segment */
	LOSS_SILENT, /* nothing */
};

/*
 * The plan of a capture. A field that is zero takes the default in its comment,
 * or leaves its effect out. Times count from the first sample.
 */
struct made_up {
	double duration_s; /* default: 60 */
	double rate_hz; /* default: 10 kHz */
	enum leap_code code;
	enum leap_sample_kind kind;
	bool stamped; /* at uneven intervals */
	/*
	 * Store only the four samples around each edge, with their times. That
	 * gives the same edges as all samples would, and makes a day small.
	 */
	bool sparse;
	bool live; /* marks are written among the samples, early or late */
	bool host_clock;
	int calipers; /* it is scored at one more time; default: 500 */
	const char *source; /* default: simulated */
	const char *line; /* default: "kmod" */
	double rail_w; /* the constant power of its one rail */

	double drift_ppm; /* default: random within +-100 */
	enum made_up_wander wander;
	double wander_ppm;
	double wander_period_s;

	double bracket_s; /* default: 2 us */
	double preempted_share; /* of brackets, which last up to 4 ms longer */
	double jitter_s; /* SD of an edge's delay, which its bracket misses */
	enum made_up_place place;
	int bursts; /* of fast marks: 1 at the start, 2 at the end as well */
	double least_pause_s; /* of the steady ones, up to 80 ms; default: 20 ms
			       */
	double half_period_s; /* a square wave in place of random spacing */
	double grid_s; /* random spacings are multiples of this */
	double marks_from_s;
	double marks_until_s; /* default: the end */

	double low_v;
	double swing_v; /* default: 3.3; negative inverts the wire */
	double later_swing_v; /* which it has from `swing_until_s` on */
	double swing_until_s;
	double noise_v;
	double rc_s; /* the wire's time constant */
	double ramp_s; /* from one level to the other */
	double skew_s;
	double delay_s;
	double lost_share; /* of the edges */
	double false_pulses_per_s;
	double spikes_per_s; /* single samples far off; NaN as well in F64 */
	double dead_from_s; /* the wire stays low; negative: from the start */
	double dead_until_s; /* default: the end */
	double floats_until_s; /* it hums, far below its levels */

	struct {
		double at_s;
		double length_s;
		enum made_up_loss kind;
	} losses[2];
	double latency_s; /* of the quickest block; default: 1 ms */

	unsigned long seed_offset; /* added to each seed of a trial */
};

/* The wire goes to `high` at `host_s`. */
struct made_up_change {
	double host_s;
	bool high;
};

/* A capture, with the truth behind it. */
struct made_up_run {
	struct made_up plan; /* with its defaults filled in */
	gsl_rng *rng;
	LEAP_ARRAY(double) host_s; /* true host time, each 10 ms of sampling */
	LEAP_ARRAY(struct leap_mark) marks;
	LEAP_ARRAY(struct made_up_change) changes;
	struct leap_capture *capture;
	struct leap_sync_inputs inputs; /* ready for leap_sync() */
};

/*
 * Writes the plan's capture through the real writer, and opens it in `run`.
 * Free it with made_up_close(). Any error fails the test.
 */
void made_up_open(struct made_up_run *run, const struct made_up *plan,
		  unsigned long seed);

/* Frees what made_up_open() allocated. */
void made_up_close(struct made_up_run *run);

/*
 * Returns the true host time at a time of the sampling clock. That clock keeps
 * running while samples are lost.
 */
double made_up_host_s(const struct made_up_run *run, double sampling_s);

/* Returns the host's counter at a host time. */
uint64_t made_up_ticks(double host_s);

/* Fills in `host_s`, `marks` and `changes`; made_up_open() calls it. */
void made_up_invent(struct made_up_run *run);

#endif
