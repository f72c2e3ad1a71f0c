/* The bytes of kept.leap. docs/capture-format.md is the specification. */
#ifndef LEAP_REPORT_KEPT_FORMAT_H
#define LEAP_REPORT_KEPT_FORMAT_H

#include "capture/format.h"

#define LEAP_KEPT_MAGIC "\x89LKPT\r\n\x1a"
#define LEAP_KEPT_VERSION 1
/* With the scan that opens them, these means fill one block of the capture. */
#define LEAP_PAGE_CELLS 63

/* Its records have a capture's frames, and no tails. */
enum leap_kept_record {
	LEAP_KEPT_ABOUT = 201,
	LEAP_KEPT_SEGMENT = 202,
	LEAP_KEPT_KNOTS = 203,
	LEAP_KEPT_PAIRS = 204,
	LEAP_KEPT_CALIPERS = 205,
	LEAP_KEPT_GRID = 206,
	LEAP_KEPT_PAGE = 207,
	LEAP_KEPT_END = 208,
};

/* The map of a stream's next segment, as in a struct leap_segment_map. */
struct leap_kept_segment {
	uint32_t method;
	uint32_t inverted;
	uint64_t edges_found;
	uint64_t edges_matched;
	uint64_t marks_expected;
	uint64_t rail;
	double strength;
	double lag_s;
	double drift_ppm;
	double median_err_s;
	double worst_err_s;
};

/* What a caliper's readings depend on. The key of @capture is 0. */
struct leap_kept_key {
	uint64_t clocks; /* the bases of its start and end, and its ns clock */
	uint64_t end; /* the bits of each moment */
	uint64_t start;
	uint32_t within; /* the bits of a float, in seconds */
	uint32_t flags; /* those that the line states, but failed and warmup */
};

/* The fields are those of a struct leap_reading. Each key has one per rail. */
struct leap_kept_reading {
	double time_err_s;
	double energy_j;
	double energy_err_j;
	double mean_w;
	double peak_w;
	double coverage;
	double charge_c;
	double charge_err_c;
	double mean_a;
	double min_a;
	double peak_a;
	double mean_v;
	uint32_t flags;
	float scatter_err_j;
	float scatter_err_c;
	float accuracy_err_j;
};

/*
 * The cells of a stream's next segment, on its own clock. They end at the
 * multiples of 1 / `rate_hz`, and at `end_ns`. Its pages follow it.
 */
struct leap_kept_grid {
	double rate_hz;
	int64_t begin_ns;
	int64_t end_ns;
};

/*
 * What one mean of one series hides. The errors are bounds on the original's
 * own, in the series' unit times seconds.
 */
struct leap_kept_cell {
	float least; /* of the original's values */
	float most;
	float inside_err; /* for gaps, sharp steps and samples in doubt */
	float scatter_err; /* for noise; it adds in quadrature */
	float accuracy_err; /* what the instrument's maker states */
	float end_err; /* for an end of a caliper anywhere in the cell */
	uint16_t missing; /* the share that has no samples, in 65,535ths */
	uint16_t flags; /* gap, clipped and suspect */
};

/* Sums over cells. */
struct leap_kept_sums {
	double inside_err;
	double scatter_squares;
	double accuracy_err;
	double missing_s;
	/* The numbers of cells that have each flag, modulo 2^32. */
	uint32_t gaps;
	uint32_t clipped;
	uint32_t suspect;
	uint32_t zero;
};

/* One series in a page. The record has one for each series of its stream. */
struct leap_kept_page {
	struct leap_kept_sums before; /* of all the stream's earlier cells */
	struct leap_kept_cell cells[LEAP_PAGE_CELLS + 1]; /* the last is 0 */
};

static_assert(sizeof(struct leap_kept_segment) == 80, "fixed by the format");
static_assert(sizeof(struct leap_kept_key) == 32, "fixed by the format");
static_assert(sizeof(struct leap_kept_reading) == 112, "fixed by the format");
static_assert(sizeof(struct leap_kept_grid) == 24, "fixed by the format");
static_assert(sizeof(struct leap_kept_page) == 1840, "fixed by the format");

#endif
