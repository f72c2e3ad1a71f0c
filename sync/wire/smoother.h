/* Estimates the likeliest of the clock maps that a set of ties allows. */
#ifndef LEAP_SYNC_WIRE_SMOOTHER_H
#define LEAP_SYNC_WIRE_SMOOTHER_H

#include "sync/wire/envelope.h"

/*
 * Moves the centre of each section, within its range, to the mean of the maps
 * that pass through the ties, where smoother maps weigh more. `leeway` is the
 * least that allows a map, and has a curvature above 0. `has_end` says that the
 * map is wanted up to an end of the lattice, which takes longer. Returns 0 or
 * -ENOMEM.
 */
int leap_smooth(const struct leap_lattice *lattice, struct leap_leeway leeway,
		bool has_end, struct leap_section *sections);

#endif
