/* A convex set of straight clock maps. Each map is a point (offset, rate). */
#ifndef LEAP_SYNC_WIRE_POLYGON_H
#define LEAP_SYNC_WIRE_POLYGON_H

#include <stddef.h>

/*
 * A polygon that would need more corners is enlarged slightly, and never cut.
 * The limit is a design choice: more corners would tighten the bound a little,
 * and cost time and 16 bytes a knot each.
 */
#define LEAP_MAX_CORNERS 32

/* One straight map: its offset at the present time, and that offset's slope. */
struct leap_corner {
	double offset_s;
	double rate;
};

/*
 * The corners run anticlockwise, with the offset as x and the rate as y. A
 * polygon without corners is the empty set.
 */
struct leap_polygon {
	size_t count;
	struct leap_corner at[LEAP_MAX_CORNERS + 2];
};

/* An interval of offsets. */
struct leap_range {
	double low_s;
	double high_s;
};

/* Makes `polygon` the rectangle with the opposite corners `low` and `high`. */
void leap_polygon_box(struct leap_polygon *polygon, struct leap_corner low,
		      struct leap_corner high);

/* Keeps only the maps with a * offset_s + b * rate <= limit. */
void leap_polygon_clip(struct leap_polygon *polygon, double a, double b,
		       double limit);

/*
 * Keeps only the maps that are also in `other`. If `other` has no corners,
 * nothing changes.
 */
void leap_polygon_intersect(struct leap_polygon *polygon,
			    const struct leap_polygon *other);

/* Moves the present time on by `elapsed_s`. The maps stay the same. */
void leap_polygon_advance(struct leap_polygon *polygon, double elapsed_s);

/* Adds every map whose rate is within `change` of one at the same offset. */
void leap_polygon_widen(struct leap_polygon *polygon, double change);

/* Returns the range of the maps' offsets at a time `elapsed_s` from now. */
struct leap_range leap_polygon_range(const struct leap_polygon *polygon,
				     double elapsed_s);

/* Returns the centroid. The polygon must not be empty. */
struct leap_corner leap_polygon_centre(const struct leap_polygon *polygon);

#endif
