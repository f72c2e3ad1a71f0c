/*
 * What the means of a trimmed run hide: how to describe it when they are made,
 * and how it enters a caliper's error. docs/trim.md gives the method.
 */
#ifndef LEAP_REPORT_ENERGY_MEANS_H
#define LEAP_REPORT_ENERGY_MEANS_H

#include "report/energy/curve.h"
#include "report/energy/report.h"
#include "report/kept/kept.h"

/* Returns whether the curve's values are means that `leap trim` made. */
static inline bool leap_curve_is_of_means(const struct leap_curve *curve)
{
	return curve->original && curve->axis->header->trim.rate_hz > 0;
}

/* Returns the shortest time that the curve resolves, be it sensor or means. */
static inline double leap_curve_resolution_s(const struct leap_curve *curve)
{
	return leap_curve_is_of_means(curve) ?
		       fmax(curve->sensor.resolution_s, curve->period_s) :
		       curve->sensor.resolution_s;
}

/* The cells of one segment of a stream. */
struct leap_cells {
	const struct leap_axis *axis;
	size_t stream;
	size_t segment;
	struct leap_kept_grid grid;
};

/*
 * Sets the edges on the axis of the cells of one page, and returns the number
 * of those cells. They are where a curve of the means will have them.
 */
size_t leap_cells_edges(const struct leap_cells *cells, uint64_t page,
			double edges_s[LEAP_PAGE_CELLS + 1]);

/*
 * Returns a curve's mean over `span`, and sets `cell` to what that mean hides,
 * apart from the instrument's own error. The mean is NAN if the curve has no
 * samples there, or does not reach over all of it.
 */
double leap_means_describe(const struct leap_curve *curve,
			   struct leap_stretch span,
			   struct leap_kept_cell *cell);

/*
 * Adds what a curve of means hides to a reading's errors and flags, and to the
 * missing time of `inside`. The other arguments are those of leap_bound_of().
 */
void leap_means_add_hidden(const struct leap_curve *curve,
			   const double ends_s[2], const double errs_s[2],
			   struct leap_extent *inside,
			   struct leap_reading *out);

/*
 * Returns the flags of the samples from which a rail's means in `span` were
 * made, or 0 in a run that is not of means. The rail may be the total.
 */
unsigned int leap_means_flags(const struct leap_report *report, size_t rail,
			      struct leap_stretch span);

#endif
