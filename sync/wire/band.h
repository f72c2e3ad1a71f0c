/*
 * Weighted least squares, where each equation involves a few consecutive
 * unknowns. GSL's banded solver gives no covariances, and may be compiled with
 * fused multiply-adds, so its bits would vary by host.
 */
#ifndef LEAP_SYNC_WIRE_BAND_H
#define LEAP_SYNC_WIRE_BAND_H

#include <stddef.h>

#define LEAP_BAND 4 /* the most unknowns in one equation */

/*
 * One unknown's row of the normal equations. An array of them has LEAP_BAND
 * spare rows at its end, which start zeroed.
 */
struct leap_band_row {
	double matrix[LEAP_BAND]; /* from the diagonal rightwards */
	double value; /* the right-hand side, and then the solution */
};

/* Adds an equation: the unknowns from `row` on, times `terms`, sum to 0. */
static inline void leap_band_add(struct leap_band_row *row,
				 const double terms[LEAP_BAND], double weight)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < LEAP_BAND; i++) {
#pragma GCC unroll 4
		for (size_t j = i; j < LEAP_BAND; j++)
			row[i].matrix[j - i] += weight * terms[i] * terms[j];
	}
}

/*
 * Solves the equations in place, and leaves 1 / each pivot on the diagonal.
 * Returns by how much the solution lowers the weighted sum of squares.
 */
double leap_band_solve(struct leap_band_row *rows, size_t count);

/* Replaces the matrix of solved rows by the same band of its inverse. */
void leap_band_invert(struct leap_band_row *rows, size_t count);

#endif
