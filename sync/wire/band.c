#include "sync/wire/band.h"

/* The matrix is factored as L D L', and row k keeps column k of L. */
double leap_band_solve(struct leap_band_row *rows, size_t count)
{
	double explained = 0;

	for (struct leap_band_row *row = rows; row < rows + count; row++) {
		const struct leap_band_row own = *row;
		double inverse = 1 / own.matrix[0];

#pragma GCC unroll 4
		for (size_t i = 1; i < LEAP_BAND; i++) {
			double factor = own.matrix[i] * inverse;

#pragma GCC unroll 4
			for (size_t j = i; j < LEAP_BAND; j++)
				row[i].matrix[j - i] -= factor * own.matrix[j];
			row[i].value -= factor * own.value;
			row->matrix[i] = factor;
		}
		row->matrix[0] = inverse;
		row->value *= inverse;
		explained += own.value * row->value;
	}
	for (struct leap_band_row *row = rows + count; row-- > rows;) {
#pragma GCC unroll 4
		for (size_t i = LEAP_BAND - 1; i; i--)
			row->value -= row->matrix[i] * row[i].value;
	}
	return explained;
}

/* This is Takahashi's recurrence, which needs nothing outside the band. */
void leap_band_invert(struct leap_band_row *rows, size_t count)
{
	for (struct leap_band_row *row = rows + count; row-- > rows;) {
		const struct leap_band_row own = *row;

#pragma GCC unroll 4
		for (size_t j = 1; j < LEAP_BAND; j++) {
			double sum = 0;

#pragma GCC unroll 4
			for (size_t i = 1; i < LEAP_BAND; i++)
				sum -= own.matrix[i] *
				       (i < j ? row[i].matrix[j - i] :
						row[j].matrix[i - j]);
			row->matrix[j] = sum;
			row->matrix[0] -= own.matrix[j] * sum;
		}
	}
}
