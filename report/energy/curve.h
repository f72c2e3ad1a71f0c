/*
 * A curve is one series along the axis, from its first known sample to its
 * last, with straight bridges over the gaps. Its values are in the unit of its
 * quantity (watts, amps or volts), and its integrals in that unit times
 * seconds.
 */
#ifndef LEAP_REPORT_ENERGY_CURVE_H
#define LEAP_REPORT_ENERGY_CURVE_H

#include <math.h>

#include "base/big_array.h"
#include "capture/block_reader.h"
#include "capture/steps.h"
#include "report/energy/axis.h"
#include "report/energy/cut.h"
#include "report/energy/sensor.h"

/* A caliper of fewer times its sensor's resolution is flagged `short`. */
#define LEAP_SHORT_PERIODS 10

/* A summary of a curve between two times. */
struct leap_extent {
	double integral;
	double min;
	double max;
	double missing_s; /* the time that has no samples */
	/* The bound on the error from that time, and from summing by groups. */
	double gap_err;
	unsigned int flags; /* gap, clipped and suspect */
	/* Only leap_curve_measure() is sure to find these two. */
	struct leap_steps steps;
	float unseen_s; /* by which late samples exceed the usual wait */
};

/* Consecutive known samples of one block, or a bridge over a gap. */
struct leap_piece {
	double begin_s;
	double end_s;
	struct leap_extent whole;
	double first; /* the value at begin_s */
	double last; /* the value at end_s */
	bool bridge;
	uint32_t block;
	/* The range of its values in leap_curve_trace(). `to` is 0 for all. */
	uint32_t from;
	uint32_t to;
};

struct leap_kept;
struct leap_kept_series;

/* One series over the whole capture. */
struct leap_curve {
	struct leap_series series;
	const struct leap_axis *axis;
	size_t stream;
	struct leap_block_reader *reader;
	struct leap_cuts *cuts; /* shared by the curves of its stream */
	/* From the first piece to the last; INFINITY to -INFINITY if none. */
	struct leap_stretch span;
	struct leap_sensor sensor;
	/* In a trimmed run, what is kept of the series; otherwise NULL. */
	const struct leap_kept_series *original;
	double period_s; /* between scans, or the updates of a slower sensor */
	/* A longer wait between two samples leaves time unseen. */
	double longest_wait_s;
	/* A longer one is a gap, in an otherwise steady log. */
	double gap_wait_s;
	double reach_s; /* how far into a gap the sample beside it counts */
	/*
	 * In a gap the value is assumed to stay between these limits, which are
	 * the extremes of all its samples and of zero.
	 */
	double floor;
	double ceiling;
	double least; /* of its samples */
	double most;
	bool has_digests; /* its board is the capture's own */
	bool stuck; /* a real sensor gave one value, for ten periods or more */
	bool suspect; /* its device has a caveat, or it is stuck at zero */
	bool below_parts; /* its mean is under that of the rails it includes */
	size_t piece_count; /* they lie end to end; see leap_curve_piece() */
	double last; /* the value at the end of its span */
	/* How it holds the pieces, which curve_pieces.h describes. */
	LEAP_ARRAY(struct leap_piece_group) groups;
	LEAP_ARRAY(struct leap_piece) kept;
	struct leap_piece_cache *cache;
	/*
	 * Where it is the counter of a rail that is never off, but stands
	 * still.
	 */
	LEAP_ARRAY(struct leap_stretch) stills;
	/*
	 * The values of a curve that is rebuilt, along the axis, with a NAN at
	 * each gap. Otherwise the trace has none. These are big arrays, as are
	 * `kept` and `doubts`.
	 */
	struct leap_trace rebuilt;
	/* The bound on the integral's error at each of its times. */
	float *doubts;
	bool misfit; /* undoing its lag gave values well below zero */
};

/* The curves of one quantity. Only one thread may use them at a time. */
struct leap_curves {
	struct leap_block_source source;
	struct leap_block_reader *reader;
	struct leap_cuts cuts[LEAP_MAX_STREAMS];
	/*
	 * By rail. A series that the board does not measure has no pieces, and
	 * nor has the power of a rail of current only.
	 */
	struct leap_curve of[LEAP_MAX_SERIES];
};

/* What curves are built from. All but `calipers` must outlive them. */
struct leap_curve_inputs {
	const struct leap_axis *axis;
	const struct leap_board *board;
	enum leap_rail_quantity quantity;
	/* For current and voltage, the curves of power; otherwise NULL. */
	const struct leap_curves *power;
	/* They help to tell a workload's changes from a sensor's updates. */
	const struct leap_stretch *calipers;
	size_t caliper_count;
	const struct leap_kept *kept; /* of a trimmed run, or NULL */
	struct leap_diag *diag; /* takes only warnings */
};

/*
 * Builds the curves in `curves`, which must be zeroed. It decodes the blocks
 * only where their stored digests do not serve. Returns 0 or -ENOMEM. The
 * caller frees them with leap_curves_free().
 */
int leap_curves_build(struct leap_curves *curves,
		      const struct leap_curve_inputs *inputs);

/*
 * Makes a copy that another thread can use. It shares the pieces, and has a
 * reader of its own that gives no warning. `power` is that thread's copy of the
 * curves of power, or NULL. Returns 0 or -ENOMEM. Either way,
 * the caller frees it with leap_curves_take_back().
 */
int leap_curves_borrow(struct leap_curves *copy,
		       const struct leap_curves *curves,
		       const struct leap_curves *power);

/* Frees a copy, or a zeroed struct, and gives any warning that it held back. */
void leap_curves_take_back(struct leap_curves *curves,
			   struct leap_curves *copy);

/* Frees the curves and zeroes the struct. A zeroed struct is harmless. */
void leap_curves_free(struct leap_curves *curves);

/*
 * Returns the piece of index `at`, which is below `piece_count`. It is quick
 * for a piece near one of the last few that were read.
 */
struct leap_piece leap_curve_piece(const struct leap_curve *curve, size_t at);

/* Returns the index of the first bridge from `at` on, or else `piece_count`. */
size_t leap_curve_next_bridge(const struct leap_curve *curve, size_t at);

/*
 * Returns the index of the first piece that ends after `time_s`, or else of the
 * last piece, or 0 if there is none.
 */
size_t leap_curve_piece_at(const struct leap_curve *curve, double time_s);

/*
 * Sums up the curve from `begin_s` to `end_s`, leaving out any time beyond its
 * span. The two times must enclose at least a moment of that span.
 */
void leap_curve_sum(const struct leap_curve *curve, double begin_s,
		    double end_s, struct leap_extent *sum);

/* Returns the `max` that leap_curve_sum() finds, but decodes less. */
double leap_curve_peak(const struct leap_curve *curve, double begin_s,
		       double end_s);

/* Returns whether what lies between a caliper's ends can add to its error. */
static inline bool leap_curve_has_inside(const struct leap_curve *curve)
{
	return curve->sensor.slack_s > 0 || curve->longest_wait_s < INFINITY;
}

/*
 * Does what leap_curve_sum() does, and also sums up the steps and the unseen
 * time.
 */
void leap_curve_measure(const struct leap_curve *curve, double begin_s,
			double end_s, struct leap_extent *sum);

/*
 * Does what leap_curve_sum() does, for any two times. Returns false if the
 * curve has no value for some of that time, and then leaves `sum` of no use.
 */
bool leap_curve_read(const struct leap_curve *curve, double begin_s,
		     double end_s, struct leap_extent *sum);

/*
 * Returns the cell between two samples that holds `time_s`, a time within the
 * span. In a gap or a damaged block, it is a cell of no length.
 */
struct leap_curve_cell leap_curve_cell_at(const struct leap_curve *curve,
					  double time_s);

/* Sums up the bridges and the groups, once all pieces are appended. */
int leap_curve_close(struct leap_curve *curve);

/* Returns what leap_curve_sum() finds, but is slower in hot loops. */
static inline struct leap_extent
leap_curve_extent(const struct leap_curve *curve, double begin_s, double end_s)
{
	struct leap_extent sum;

	leap_curve_sum(curve, begin_s, end_s, &sum);
	return sum;
}

/*
 * Returns the values that a piece is a part of: the rebuilt ones, or else those
 * of its block, as leap_block_trace() does.
 */
static inline const struct leap_trace *
leap_curve_trace(const struct leap_curve *curve, const struct leap_piece *piece)
{
	if (curve->rebuilt.count) {
		leap_big_use(curve->rebuilt.values + piece->from);
		return &curve->rebuilt;
	}
	return leap_block_trace(curve->reader, curve->stream, piece->block,
				curve->series.rail);
}

#endif
