#include "report/stats/rounding.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* A smaller share of a value is the error of arithmetic, and not a scatter. */
#define NEGLIGIBLE 1e-9
/* Two figures that differ by a smaller share are one. */
#define SAME 1e-12
/* Beyond this many digits on either side of the point, an exponent is used. */
#define MOST_PLACES 15

/* Returns the power of ten of the first digit of `size`, which is positive. */
static int first_place(double size)
{
	return (int)floor(log10(size));
}

/* Returns the place of the last of `digits` digits, after any carry. */
static int last_place(double size, int digits)
{
	int place = first_place(size) - digits + 1;

	return place + (round(size / pow(10, place)) >= pow(10, digits));
}

/* Writes `value` rounded to a multiple of ten to the power of `place`. */
static struct leap_numeral at_place(double value, int place)
{
	double step = pow(10, place);
	double steps = round(value / step);
	int digits = steps != 0 ? first_place(fabs(steps)) + 1 : 1;

	if (place < -MOST_PLACES || place + digits > MOST_PLACES)
		return leap_digits(steps * step, digits);
	/* Adding zero turns -0 into 0. */
	return leap_decimals(steps * step + 0.0, place < 0 ? -place : 0);
}

static struct leap_numeral without_scatter(double value)
{
	bool is_long = fabs(value) >= 1e5 && fabs(value) < 1e15;

	return is_long ? leap_decimals(value, 0) : leap_digits(value, 6);
}

/* Zeros in place of whole digits would make a count of bytes look exact. */
static struct leap_numeral without_interval(double value)
{
	if (!isnormal(value))
		return leap_digits(value, 3);
	return fabs(value) >= 1e3 && fabs(value) < 1e15 ?
		       leap_decimals(value, 0) :
		       at_place(value, last_place(fabs(value), 3));
}

static bool scatters(double value, double half)
{
	return isnormal(half) && !(half <= NEGLIGIBLE * fabs(value));
}

struct leap_rounded leap_round_to(double value, double half)
{
	struct leap_rounded out = { { "NA" }, { "NA" } };

	if (!isfinite(value))
		return out;
	if (!isfinite(half)) {
		out.value = without_interval(value);
	} else if (!scatters(value, half)) {
		out = (struct leap_rounded){ without_scatter(value), { "0" } };
	} else {
		out.value = at_place(value, last_place(half, 2));
		out.half = at_place(half, last_place(half, 2));
	}
	return out;
}

double leap_bound_up(double bound)
{
	double step;

	if (!isnormal(bound) || bound < 0)
		return bound;
	step = pow(10, first_place(bound) - 1);
	return ceil(bound / step * (1 - NEGLIGIBLE)) * step;
}

struct leap_numeral leap_round_bound(double bound)
{
	if (!isnormal(bound) || bound < 0)
		return leap_digits(bound, 2);
	bound = leap_bound_up(bound);
	return at_place(bound, last_place(bound, 2));
}

/* Returns -1, 0 or 1 as `value` is below, at or above `mark`; 0 for a NAN. */
static int side_of(double value, double mark)
{
	double slack = fabs(mark) * SAME;

	return (value > mark + slack) - (value < mark - slack);
}

/* Rounds down, to the nearest or up, for a `way` of -1, 0 or 1. */
static double to_place(double value, int place, int way)
{
	double steps = value / pow(10, place);

	/* A figure that is a round number but for its last bits stays there. */
	if (way && side_of(steps, round(steps)))
		steps = way < 0 ? floor(steps) : ceil(steps);
	return round(steps) * pow(10, place);
}

static struct leap_numeral beside(double value, int place, int way, double mark)
{
	if (!isfinite(value))
		return (struct leap_numeral){ "NA" };
	while (place > DBL_MIN_10_EXP && side_of(to_place(value, place, way),
						 mark) != side_of(value, mark))
		place--;
	return at_place(to_place(value, place, way), place);
}

/* Returns the place at which leap_round_to() ends a value. */
static int place_for(double value, double half)
{
	int place;

	if (scatters(value, half))
		return last_place(half, 2);
	if (!isnormal(value))
		return 0;
	place = last_place(fabs(value), isfinite(half) ? 6 : 3);
	/* Without any scatter, zeros at the end say nothing. */
	while (isfinite(half) && place < 0 &&
	       !side_of(to_place(value, place + 1, 0),
			to_place(value, place, 0)))
		place++;
	return place < 0 ? place : 0;
}

struct leap_rounded_range leap_round_range(double value, double low,
					   double high, double mark)
{
	double half = isfinite(high - low) ? (high - low) / 2 :
		      isfinite(low)	   ? value - low :
					     high - value;
	int place = place_for(value, half);
	int outwards = scatters(value, half);

	if (side_of(low, mark) * side_of(high, mark) < 0)
		mark = NAN;
	return (struct leap_rounded_range){ beside(value, place, 0, mark),
					    beside(low, place, -outwards, mark),
					    beside(high, place, outwards,
						   mark) };
}

struct leap_prefix leap_with_micro_sign(struct leap_prefix prefix)
{
	if (*prefix.symbol == 'u')
		prefix.symbol = "µ";
	return prefix;
}

struct leap_prefix leap_shared_prefix(double largest, const char *unit)
{
	if (strlen(unit) != 1 || !strchr("JWCAVs", *unit))
		largest = 1;
	return leap_with_micro_sign(
		leap_si_scale(&largest, 1, *unit == 's' ? INFINITY : 1e4));
}

struct leap_phrase leap_rounded_text(double value, double half,
				     const char *unit)
{
	struct leap_prefix prefix =
		leap_shared_prefix(fmax(fabs(value), half), unit);
	struct leap_rounded rounded =
		leap_round_to(value / prefix.factor, half / prefix.factor);
	bool has_half = isfinite(half) && strcmp(rounded.half.text, "0") != 0;

	if (!isfinite(value))
		return leap_phrase("NA");
	return leap_phrase(
		"%s%s%s%s%s%s", rounded.value.text,
		LEAP_OPTIONAL(" ± ", has_half ? rounded.half.text : NULL),
		*unit ? " " : "", prefix.symbol, unit);
}
