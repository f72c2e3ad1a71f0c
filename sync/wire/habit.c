/*
 * Let v be the rate and a its change. A habit says that
 *
 *      a' + damping a + omega^2 v  =  noise
 *
 * Here v is the slope of the chord between two knots, and a is taken at the
 * knot between two chords, so each equation involves four knots. Two more give
 * the first v and the first a the spread that they have in the long run.
 */
#include "sync/wire/habit.h"

#include <math.h>
#include <string.h>

#define USUAL_SPAN_S \
	1.0 /* between knots; it corrects the noise for the steps */

void leap_product_times(struct leap_product *product, double factor)
{
	int exponent;

	product->share *= factor;
	if (product->share > 1e-100 && product->share < 1e100)
		return;
	product->share = frexp(product->share, &exponent);
	product->bits += exponent;
}

struct leap_product leap_habit_add(struct leap_habit habit,
				   const double *knots_s, size_t count,
				   struct leap_band_row *rows)
{
	double spring = habit.omega_per_s * habit.omega_per_s;
	double variance = habit.curvature_per_s * habit.curvature_per_s;
	double damping = habit.damping_per_s;
	double noise = variance * damping * (2 + damping * USUAL_SPAN_S);
	double rate = 1 / (knots_s[1] - knots_s[0]);
	double change[LEAP_BAND] = { -rate, rate };
	double weight = 2 * damping * spring / noise;
	struct leap_product determinant = { weight * rate * rate, 0 };

	leap_band_add(rows, change, weight);
	for (size_t k = 1; k + 1 < count; k++) {
		double span_s = knots_s[k] - knots_s[k - 1];
		double next = 1 / (knots_s[k + 1] - knots_s[k]);
		double per_s = 2 / (knots_s[k + 1] - knots_s[k - 1]);
		double bend[LEAP_BAND] = { rate * per_s, -(rate + next) * per_s,
					   next * per_s };
		double kept = 1 + damping * span_s;
		const double terms[LEAP_BAND] = {
			-change[0], kept * bend[0] - change[1] - spring,
			kept * bend[1] - change[2] + spring, kept * bend[2]
		};

		weight = rate / noise;
		if (k == 1) {
			leap_band_add(rows, bend, 1 / variance);
			leap_product_times(&determinant,
					   bend[2] * bend[2] / variance);
		} else {
			leap_band_add(rows + k - 2, terms, weight);
			leap_product_times(&determinant,
					   weight * terms[3] * terms[3]);
		}
		memcpy(change, bend, sizeof(change));
		rate = next;
	}
	return determinant;
}
