/* Rounds a value to its uncertainty, for people to read. */
#ifndef LEAP_REPORT_STATS_ROUNDING_H
#define LEAP_REPORT_STATS_ROUNDING_H

#include "base/number.h"
#include "base/print.h"

/* A value and half its interval, as text. */
struct leap_rounded {
	struct leap_numeral value; /* "NA" if it is unknown */
	struct leap_numeral half; /* "NA" if it is unknown, "0" if it is none */
};

/*
 * Rounds `half` to two significant digits, and `value` to the same decimal
 * place, as in 12.35 and 0.68, or 12350 and 680. If `half` is NAN, the value
 * keeps three significant digits. If it is 0, or below a billionth of the
 * value, that keeps up to six. Both then keep all of their whole digits.
 */
struct leap_rounded leap_round_to(double value, double half);

/* Returns a bound with two significant digits, rounded up. */
double leap_bound_up(double bound);

/* Returns that as text. */
struct leap_numeral leap_round_bound(double bound);

/* A value and the ends of its interval, as text. "NA" stands for unknown. */
struct leap_rounded_range {
	struct leap_numeral value;
	struct leap_numeral low;
	struct leap_numeral high;
};

/*
 * Rounds `value` as leap_round_to() does for half the interval's width, and the
 * ends outwards at the same place. With one end unknown, the distance to the
 * other counts. `mark` is what the reader holds the figures against, such as a
 * limit or no change, or NAN. If the interval lies on one side of it, a figure
 * keeps as many more digits as it needs to stay on that side.
 */
struct leap_rounded_range leap_round_range(double value, double low,
					   double high, double mark);

/* Returns `prefix` as people read it, with µ for the u that scripts get. */
struct leap_prefix leap_with_micro_sign(struct leap_prefix prefix);

/*
 * Returns the prefix for a column or an axis, given the size of its `largest`
 * value. Divide each value by the prefix's factor before rounding it. Only J,
 * W, C, A, V and s take a prefix, and s none above 1.
 */
struct leap_prefix leap_shared_prefix(double largest, const char *unit);

/*
 * Returns a rounded value with its own prefix, as in "12.35 ± 0.68 mJ". An
 * interval that is unknown or none is left out, and so is an empty unit.
 */
struct leap_phrase leap_rounded_text(double value, double half,
				     const char *unit);

#endif
