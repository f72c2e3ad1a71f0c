/* The Pareto front, on points whose standings follow from its definition. */
#include <math.h>

#include "report/plot/study/front.h"
#include "tests/support/harness.h"

#define MOST_POINTS 5

/* The doubt is of y, unless the case says otherwise. */
struct made_point {
	double x;
	double y;
	double ci_half;
	double err;
	bool unbounded;
};

static const struct front_case {
	const char *standings; /* F on the front, n near it, b behind it */
	struct made_point points[MOST_POINTS];
	bool higher[LEAP_AXES];
	bool doubt_of_x;
} cases[] = {
	/* The four corners of a square, and its middle, in each direction. */
	{ "Fbbbb", .points = { { .x = 0, 0 },
			       { .x = 2, 0 },
			       { .x = 0, 2 },
			       { .x = 2, 2 },
			       { .x = 1, 1 } } },
	{ "bFbbb",
	  .points = { { .x = 0, 0 },
		      { .x = 2, 0 },
		      { .x = 0, 2 },
		      { .x = 2, 2 },
		      { .x = 1, 1 } },
	  .higher = { true, false } },
	{ "bbFbb",
	  .points = { { .x = 0, 0 },
		      { .x = 2, 0 },
		      { .x = 0, 2 },
		      { .x = 2, 2 },
		      { .x = 1, 1 } },
	  .higher = { false, true } },
	/* A front need not be convex, and negative values are like any. */
	{ "FFF",
	  .points = { { .x = -4, 0 }, { .x = -1, -1 }, { .x = 0, -4 } } },
	/* Twins do not beat each other, and rounding is no advantage. */
	{ "FF", .points = { { .x = 1, 1 }, { .x = 1, 1 } } },
	{ "bF", .points = { { .x = 0.3, 2 }, { .x = 0.1 + 0.2, 1 } } },
	/* All four uncertainties add up: here to 0.9, and then to 1.1. */
	{ "Fb",
	  .points = { { .x = 1, 1, 0.3, 0.1 }, { .x = 2, 2, 0.3, 0.2 } } },
	{ "Fn",
	  .points = { { .x = 1, 1, 0.3, 0.3 }, { .x = 2, 2, 0.3, 0.2 } } },
	{ "Fn", .points = { { .x = 1, 1, 0.6 }, { .x = 2, 9, 0.6 } },
	  .doubt_of_x = true },
	/* A point that is not on the front can still put another behind it. */
	{ "Fnb", .points = { { .x = 1, 1, 9 }, { .x = 2, 2 }, { .x = 3, 3 } } },
	/* Without an interval or a bound, nothing is certain, on either side.
	 */
	{ "Fn", .points = { { .x = 1, 1, NAN }, { .x = 9, 9 } } },
	{ "Fn", .points = { { .x = 1, 1 }, { .x = 9, 9, NAN } } },
	{ "Fn", .points = { { .x = 1, 1, .unbounded = true }, { .x = 9, 9 } } },
	{ "Fn", .points = { { .x = 1, 1 }, { .x = 9, 9, .unbounded = true } } },
};

static void check(const struct front_case *given)
{
	const struct leap_chart_axis axes[LEAP_AXES] = {
		{ .higher_is_better = given->higher[LEAP_X] },
		{ .higher_is_better = given->higher[LEAP_Y] },
	};
	struct leap_chart_point points[MOST_POINTS] = { 0 };
	size_t count = strlen(given->standings);
	char found[MOST_POINTS + 1] = "";

	for (size_t i = 0; i < count; i++) {
		const struct made_point *made = &given->points[i];
		struct leap_estimate *doubted =
			&points[i].at[given->doubt_of_x ? LEAP_X : LEAP_Y];

		points[i].at[LEAP_X].value = made->x;
		points[i].at[LEAP_Y].value = made->y;
		points[i].unbounded = made->unbounded;
		doubted->ci_half = made->ci_half;
		doubted->err = made->err;
	}
	leap_front_find(points, count, axes);
	for (size_t i = 0; i < count; i++)
		found[i] = "Fnb"[points[i].standing];
	assert_string_equal(found, given->standings);
}

static void test_each_point_stands_where_the_definition_puts_it(void **state)
{
	for (size_t i = 0; i < LEAP_COUNT(cases); i++)
		check(&cases[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			test_each_point_stands_where_the_definition_puts_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
