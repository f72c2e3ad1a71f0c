#include "report/plot/study/front.h"

#include <math.h>

/* Means of a constant metric differ by rounding, if their counts differ. */
#define ROUNDING 1e-12

/* With doubt, both points' uncertainties count against `a`. */
static bool beats(const struct leap_chart_point *a,
		  const struct leap_chart_point *b,
		  const struct leap_chart_axis *axes, bool with_doubt)
{
	bool better = false;

	for (int i = 0; i < LEAP_AXES; i++) {
		const struct leap_estimate *of_a = &a->at[i];
		const struct leap_estimate *of_b = &b->at[i];
		double tie = ROUNDING * fabs(of_b->value);
		double lead = axes[i].higher_is_better ?
				      of_a->value - of_b->value :
				      of_b->value - of_a->value;

		if (with_doubt)
			lead -= of_a->ci_half + of_a->err + of_b->ci_half +
				of_b->err;
		if (!(lead >= -tie))
			return false;
		better |= lead > tie;
	}
	return better;
}

static enum leap_standing standing_of(const struct leap_chart_point *point,
				      const struct leap_chart_point *all,
				      size_t count,
				      const struct leap_chart_axis *axes)
{
	enum leap_standing standing = LEAP_ON_FRONT;

	for (const struct leap_chart_point *at = all; at < all + count; at++) {
		if (!beats(at, point, axes, false))
			continue;
		if (!at->unbounded && !point->unbounded &&
		    beats(at, point, axes, true))
			return LEAP_BEHIND_FRONT;
		standing = LEAP_NEAR_FRONT;
	}
	return standing;
}

void leap_front_find(struct leap_chart_point *points, size_t count,
		     const struct leap_chart_axis axes[LEAP_AXES])
{
	for (size_t i = 0; i < count; i++)
		points[i].standing =
			standing_of(&points[i], points, count, axes);
}
