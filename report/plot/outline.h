/* Reduces one series over a window to few enough cells to draw. */
#ifndef LEAP_REPORT_PLOT_OUTLINE_H
#define LEAP_REPORT_PLOT_OUTLINE_H

#include "report/energy/curve.h"

/* What a cell shows. The page's script uses the same numbers. */
enum leap_cell_kind {
	LEAP_CELL_POINT, /* a sample, joined to the next point by a line */
	LEAP_CELL_HELD, /* a sample that is a mean */
	LEAP_CELL_BIN, /* the mean and extremes of several samples */
	LEAP_CELL_GAP, /* no samples: its value is the mean of the bridge */
	LEAP_CELL_END,
};

/* One element of an outline. It lasts until the next cell begins. */
struct leap_cell {
	double time_s; /* on the capture's clock */
	float value; /* in the series' unit */
	float min;
	float max;
	uint8_t kind;
	bool clipped;
	bool holed; /* some of its time has no samples */
};

/* Which part of a curve to draw, and how finely. Times are on the axis. */
struct leap_outline_request {
	struct leap_stretch window;
	size_t bins; /* about how many bins span the window */
	/*
	 * The stretches in which every sample is kept. They lie within the
	 * window, in order, and do not overlap.
	 */
	const struct leap_stretch *whole;
	size_t whole_count;
};

/* A series, ready to draw. */
struct leap_outline {
	LEAP_ARRAY(struct leap_cell) cells; /* if any, the last is an END */
	size_t samples; /* how many samples have a cell of their own */
	double bin_s; /* the longest bin; 0 where there is none */
};

/*
 * Returns about how many samples lie in `stretch`, without decoding any. It
 * stops counting once there are more than `most`.
 */
double leap_outline_count(const struct leap_curve *curve,
			  struct leap_stretch stretch, double most);

/*
 * Makes the outline of a curve. Returns 0 or -ENOMEM. Whatever the
 * result, the caller frees `outline->cells.at` with free().
 */
int leap_outline_make(const struct leap_curve *curve,
		      const struct leap_outline_request *request,
		      struct leap_outline *outline);

#endif
