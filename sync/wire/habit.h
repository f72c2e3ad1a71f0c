/* Models of how a clock's rate wanders, as equations about a map's knots. */
#ifndef LEAP_SYNC_WIRE_HABIT_H
#define LEAP_SYNC_WIRE_HABIT_H

#include "sync/wire/band.h"

/*
 * The rate swings about its mean like a damped pendulum that noise pushes. With
 * little damping, that is the cycle of a fan or a thermostat. With a long
 * period it is a steady warming, and with much damping a random walk.
 */
struct leap_habit {
	double omega_per_s; /* 2 pi / the period */
	double damping_per_s;
	double curvature_per_s; /* the SD of the rate's change */
};

/* The product share * 2^bits, which a double could not hold. */
struct leap_product {
	double share;
	double bits;
};

/* Multiplies `product` by `factor`. */
void leap_product_times(struct leap_product *product, double factor);

/*
 * Adds the habit's equations to `rows`, whose unknowns are the offsets at
 * `count` knots from a line of the mean rate. Returns the determinant of those
 * equations, for a given first offset.
 */
struct leap_product leap_habit_add(struct leap_habit habit,
				   const double *knots_s, size_t count,
				   struct leap_band_row *rows);

#endif
