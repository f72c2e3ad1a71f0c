#include "sync/wire/polygon.h"

#include <math.h>
#include <string.h>

#include "base/minmax.h"

/*
 * Corners this close together are merged, and cuts this shallow are not made.
 * Edges that are in step with the samples cut at the same corner again and
 * again, and would otherwise leave sides whose directions are only rounding
 * errors. The value is a design choice: about 50 times the rounding error of an
 * offset of 1 s, and far below the least slack of 2 ns.
 */
#define GRAIN 1e-14
/*
 * A side is extended by at most this many of its own lengths. Otherwise
 * rounding could make a distant meeting point look as if it added no area.
 */
#define LONGEST_REACH 1e3

static struct leap_corner minus(struct leap_corner a, struct leap_corner b)
{
	return (struct leap_corner){ a.offset_s - b.offset_s, a.rate - b.rate };
}

static struct leap_corner along(struct leap_corner from, struct leap_corner way,
				double share)
{
	return (struct leap_corner){ from.offset_s + share * way.offset_s,
				     from.rate + share * way.rate };
}

static double cross(struct leap_corner a, struct leap_corner b)
{
	return a.offset_s * b.rate - a.rate * b.offset_s;
}

static double length(struct leap_corner way)
{
	return fabs(way.offset_s) + fabs(way.rate);
}

static size_t next(const struct leap_polygon *polygon, size_t i)
{
	return i + 1 < polygon->count ? i + 1 : 0;
}

static size_t previous(const struct leap_polygon *polygon, size_t i)
{
	return (i ? i : polygon->count) - 1;
}

static struct leap_corner side(const struct leap_polygon *polygon, size_t i)
{
	return minus(polygon->at[next(polygon, i)], polygon->at[i]);
}

void leap_polygon_box(struct leap_polygon *polygon, struct leap_corner low,
		      struct leap_corner high)
{
	polygon->at[0] = low;
	polygon->at[1] = (struct leap_corner){ high.offset_s, low.rate };
	polygon->at[2] = high;
	polygon->at[3] = (struct leap_corner){ low.offset_s, high.rate };
	polygon->count = 4;
}

static void enclose_in_box(struct leap_polygon *polygon)
{
	struct leap_range range = leap_polygon_range(polygon, 0);
	struct leap_corner low = { range.low_s, INFINITY };
	struct leap_corner high = { range.high_s, -INFINITY };

	for (size_t i = 0; i < polygon->count; i++) {
		low.rate = leap_min(low.rate, polygon->at[i].rate);
		high.rate = leap_max(high.rate, polygon->at[i].rate);
	}
	leap_polygon_box(polygon, low, high);
}

/*
 * Removes one side by extending its two neighbours until they meet. It chooses
 * the side for which that adds the least area.
 */
static void remove_side(struct leap_polygon *polygon)
{
	struct leap_corner meeting = polygon->at[0];
	double least = INFINITY;
	size_t best = 0;

	for (size_t i = 0; i < polygon->count; i++) {
		struct leap_corner before = side(polygon, previous(polygon, i));
		struct leap_corner after = side(polygon, next(polygon, i));
		struct leap_corner own = side(polygon, i);
		double turn = cross(before, after);
		double share, area;

		if (!(turn > 0))
			continue;
		share = leap_max(cross(own, after), 0) / turn;
		area = share * fabs(cross(before, own));
		if (share < LONGEST_REACH && area < least) {
			least = area;
			best = i;
			meeting = along(polygon->at[i], before, share);
		}
	}
	if (isinf(least)) {
		enclose_in_box(polygon);
		return;
	}
	polygon->at[next(polygon, best)] = meeting;
	polygon->count--;
	memmove(&polygon->at[best], &polygon->at[best + 1],
		(polygon->count - best) * sizeof(polygon->at[0]));
}

static void replace(struct leap_polygon *polygon,
		    const struct leap_corner *corners, size_t count)
{
	size_t kept = 1;

	polygon->at[0] = corners[0];
	for (size_t i = 1; i < count; i++)
		if (length(minus(corners[i], polygon->at[kept - 1])) > GRAIN &&
		    length(minus(corners[i], corners[0])) > GRAIN)
			polygon->at[kept++] = corners[i];
	polygon->count = kept;
	while (polygon->count > LEAP_MAX_CORNERS)
		remove_side(polygon);
}

/*
 * Only the consecutive corners around the worst one are cut off. However the
 * rounding falls, a clip therefore adds at most one corner.
 */
void leap_polygon_clip(struct leap_polygon *polygon, double a, double b,
		       double limit)
{
	struct leap_corner kept[LEAP_MAX_CORNERS + 2];
	double excess[LEAP_MAX_CORNERS + 2];
	size_t worst = 0, inside = 0, count = 0;
	size_t first, last, i;

	for (i = 0; i < polygon->count; i++) {
		excess[i] = a * polygon->at[i].offset_s +
			    b * polygon->at[i].rate - limit;
		inside += !(excess[i] > 0);
		if (excess[i] > excess[worst])
			worst = i;
	}
	if (!polygon->count || !(excess[worst] > GRAIN))
		return;
	if (!inside) {
		polygon->count = 0;
		return;
	}
	for (first = worst; excess[first] > 0;)
		first = next(polygon, first);
	for (last = worst; excess[last] > 0;)
		last = previous(polygon, last);

	i = previous(polygon, first);
	kept[count++] = along(polygon->at[first], side(polygon, i),
			      excess[first] / (excess[i] - excess[first]));
	for (i = first; i != last; i = next(polygon, i))
		kept[count++] = polygon->at[i];
	kept[count++] = polygon->at[last];
	i = next(polygon, last);
	kept[count++] = along(polygon->at[last], side(polygon, last),
			      excess[last] / (excess[last] - excess[i]));
	replace(polygon, kept, count);
}

void leap_polygon_intersect(struct leap_polygon *polygon,
			    const struct leap_polygon *other)
{
	for (size_t i = 0; i < other->count; i++) {
		struct leap_corner way = side(other, i);
		double size = length(way);

		if (size > 100 * GRAIN)
			leap_polygon_clip(polygon, way.rate / size,
					  -way.offset_s / size,
					  cross(other->at[i], way) / size);
	}
}

void leap_polygon_advance(struct leap_polygon *polygon, double elapsed_s)
{
	for (size_t i = 0; i < polygon->count; i++)
		polygon->at[i].offset_s += polygon->at[i].rate * elapsed_s;
}

void leap_polygon_widen(struct leap_polygon *polygon, double change)
{
	struct leap_corner corners[LEAP_MAX_CORNERS + 2];
	size_t left = 0, right = 0, count = 0;

	if (!polygon->count || change <= 0)
		return;
	for (size_t i = 1; i < polygon->count; i++) {
		if (polygon->at[i].offset_s < polygon->at[left].offset_s)
			left = i;
		if (polygon->at[i].offset_s > polygon->at[right].offset_s)
			right = i;
	}
	for (size_t i = left;; i = next(polygon, i)) {
		corners[count] = polygon->at[i];
		corners[count++].rate -= change;
		if (i == right)
			break;
	}
	for (size_t i = right;; i = next(polygon, i)) {
		corners[count] = polygon->at[i];
		corners[count++].rate += change;
		if (i == left)
			break;
	}
	replace(polygon, corners, count);
}

struct leap_range leap_polygon_range(const struct leap_polygon *polygon,
				     double elapsed_s)
{
	struct leap_range range = { INFINITY, -INFINITY };

	for (size_t i = 0; i < polygon->count; i++) {
		double offset_s = polygon->at[i].offset_s +
				  polygon->at[i].rate * elapsed_s;

		range.low_s = leap_min(range.low_s, offset_s);
		range.high_s = leap_max(range.high_s, offset_s);
	}
	return range;
}

struct leap_corner leap_polygon_centre(const struct leap_polygon *polygon)
{
	struct leap_corner moment = { 0, 0 };
	double area = 0;

	for (size_t i = 2; i < polygon->count; i++) {
		struct leap_corner a =
			minus(polygon->at[i - 1], polygon->at[0]);
		struct leap_corner b = minus(polygon->at[i], polygon->at[0]);
		double part = fabs(cross(a, b));

		area += part;
		moment = along(moment, along(a, b, 1), part);
	}
	return along(polygon->at[0], moment, area > 0 ? 1 / (3 * area) : 0);
}
