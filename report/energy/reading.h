/* Measures one rail between two moments, and bounds the error. */
#ifndef LEAP_REPORT_ENERGY_READING_H
#define LEAP_REPORT_ENERGY_READING_H

#include "report/energy/curve.h"
#include "report/energy/report.h"

/*
 * A cache of one caliper's timing errors, which the rails of a stream share.
 * The caller zeroes it for each caliper.
 */
struct leap_timing {
	bool known;
	size_t stream;
	double inside_s[2];
	double start_err_s;
	double end_err_s[2];
	double span_err_s;
	bool coarse;
};

/* Returns a reading with these flags, in which every number is NAN. */
struct leap_reading leap_reading_unknown(unsigned int flags);

/*
 * Integrates `curve` between the two `ends`, and returns the reading with its
 * error bound and flags. `tolerance_pct` is the sensor's. docs/accuracy.md
 * lists the parts of the bound. Whatever the curve's quantity, its figures are
 * in the fields of energy and power.
 */
struct leap_reading leap_reading_take(const struct leap_curve *curve,
				      const struct leap_place ends[2],
				      double tolerance_pct,
				      struct leap_timing *timing);

/*
 * Measures all that one of the board's rails has, into `out`. `curves` holds
 * the curves of each quantity.
 */
void leap_reading_of_rail(const struct leap_curves *curves, size_t rail,
			  const struct leap_place ends[2],
			  struct leap_timing *timing, struct leap_reading *out);

/*
 * Returns a reading whose errors are only what the rail's instrument says of
 * its own over `span`. Its other fields mean nothing.
 */
struct leap_reading
leap_reading_instruments_error(const struct leap_curves *curves, size_t rail,
			       struct leap_stretch span);

/*
 * Returns the sum of the readings of the rails that are not part of another
 * rail. Its peak is unknown, and so are its charge, current and voltage.
 */
struct leap_reading leap_reading_total(const struct leap_board *board,
				       const struct leap_reading *rails);

/*
 * Returns the curve's peak between the two `ends`, or NAN if it has no samples
 * there or is stepped.
 */
double leap_reading_peak_w(const struct leap_curve *curve,
			   const struct leap_place ends[2]);

#endif
