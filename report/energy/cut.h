/* Integrates part of one block's trace, for a caliper that ends inside it. */
#ifndef LEAP_REPORT_ENERGY_CUT_H
#define LEAP_REPORT_ENERGY_CUT_H

#include "capture/series.h"
#include "report/energy/axis.h"

#define LEAP_KEPT_CUTS 3 /* a caliper, and the surroundings of its ends */

/*
 * The part of a cell that a cut covers. A cell lies between two times of a
 * trace.
 */
struct leap_cut_end {
	size_t cell;
	double shares[2]; /* where the part begins and ends, from 0 to 1 */
	double span_s;
};

/*
 * Where a stretch of the axis falls among a block's cells. The first five
 * fields identify the stretch and its piece.
 */
struct leap_cut {
	double begin_s;
	double end_s;
	size_t block;
	uint32_t from;
	uint32_t to;
	struct leap_cut_end first;
	struct leap_cut_end last;
	/* The axis's seconds per second of the stream; 0 in an unused cut. */
	double scale;
};

/* Where the blocks of a seamless group lie. */
struct leap_joins {
	size_t first_block;
	size_t count; /* of blocks */
	double axis_s[LEAP_GROUP_BLOCKS + 1];
	double stream_s[LEAP_GROUP_BLOCKS + 1];
};

/*
 * A cache of one stream's latest cuts and joins. Its rails have the same times,
 * so each serves them all. A zeroed struct is empty.
 */
struct leap_cuts {
	struct leap_cut kept[LEAP_KEPT_CUTS];
	size_t next;
	struct leap_joins joins;
};

/* One cell of a curve, along the axis. */
struct leap_curve_cell {
	double begin_s;
	double end_s;
	/* The bound that rebuilding leaves on the integral there. */
	double doubt;
};

struct leap_curve;
struct leap_piece;
struct leap_extent;

/*
 * Adds a `part` of a piece to `total`, and its steps and unseen time only if
 * `with_steps`. In all three functions, `trace` is the piece's, and the times
 * lie within the piece.
 */
void leap_cut_add(struct leap_extent *total, const struct leap_curve *curve,
		  const struct leap_trace *trace,
		  const struct leap_piece *piece, struct leap_stretch part,
		  bool with_steps);

/* Adds only the steps and the unseen time, of the whole piece. */
void leap_cut_add_steps(struct leap_extent *total,
			const struct leap_curve *curve,
			const struct leap_trace *trace,
			const struct leap_piece *piece);

/* Returns the cell that holds `time_s`. */
struct leap_curve_cell leap_cut_cell(const struct leap_curve *curve,
				     const struct leap_trace *trace,
				     const struct leap_piece *piece,
				     double time_s);

/*
 * Returns how far `x` lies from `x0` towards `x1`, limited to between 0 and 1.
 */
static inline double leap_share(double x, double x0, double x1)
{
	if (x >= x1)
		return 1;
	return x <= x0 ? 0 : (x - x0) / (x1 - x0);
}

/*
 * Returns the value `share` of the way from `y0` to `y1`, exact at both ends.
 */
static inline double leap_blend(double y0, double y1, double share)
{
	return share >= 1 ? y1 : y0 + (y1 - y0) * share;
}

/* Returns the value at `x` of the line from (x0, y0) to (x1, y1). */
static inline double leap_between(double x, double x0, double y0, double x1,
				  double y1)
{
	return leap_blend(y0, y1, leap_share(x, x0, x1));
}

#endif
