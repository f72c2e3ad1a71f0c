#include "capture/steps.h"

#include <math.h>

#include "base/minmax.h"
#include "capture/simd.h"

/*
 * Noise moves every sample, but a load rests between its edges, so the smallest
 * of three steps in a row is a measure of the noise. For white noise, this many
 * times its mean is over four standard deviations of a step.
 */
#define SHARP_FACTOR 12
#define LARGEST_SUM 1e38

union float_bits {
	float value;
	uint32_t bits;
};

/* Rounds up. */
static uint16_t upper_half(double sum)
{
	const union float_bits both = { (float)fmin(sum, LARGEST_SUM) };

	return (uint16_t)((both.bits + UINT16_MAX) >> 16);
}

/* A damaged half cannot give a NaN or a negative sum. */
static float from_half(uint16_t half)
{
	const union float_bits both = { .bits = (uint32_t)half << 16 };
	float size = fabsf(both.value);

	return size < (float)(2 * LARGEST_SUM) ? size :
						 (float)(2 * LARGEST_SUM);
}

static double lanes_sum(const double lanes[LEAP_LANES])
{
	return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

static double least_sharp(const double *values, size_t steps)
{
	double lanes[LEAP_LANES] = { 0 };
	size_t triples = steps - 2;
	size_t i;

	if (steps < 3)
		return 0;
	i = LEAP_WIDE(leap_wide_least_steps(values, triples, lanes));
	for (; i < triples; i++)
		lanes[i % LEAP_LANES] +=
			leap_min(leap_min(fabs(values[i + 1] - values[i]),
					  fabs(values[i + 2] - values[i + 1])),
				 fabs(values[i + 3] - values[i + 2]));
	return SHARP_FACTOR * lanes_sum(lanes) / (double)triples;
}

struct leap_steps leap_steps_of(const double *values, size_t count,
				const double *time_s, double rate_hz)
{
	size_t steps = count ? count - 1 : 0;
	double least = least_sharp(values, steps);
	double sharp[LEAP_LANES] = { 0 };
	double scatter[LEAP_LANES] = { 0 };
	size_t i = 0;

	if (!time_s)
		i = LEAP_WIDE(
			leap_wide_steps(values, steps, least, sharp, scatter));
	for (; i < steps; i++) {
		double step = fabs(values[i + 1] - values[i]);
		double weighted =
			time_s ? step * (time_s[i + 1] - time_s[i]) * rate_hz :
				 step;

		if (step > least)
			sharp[i % LEAP_LANES] += weighted;
		else
			scatter[i % LEAP_LANES] += weighted * weighted;
	}
	return (struct leap_steps){ from_half(upper_half(lanes_sum(sharp))),
				    from_half(upper_half(lanes_sum(scatter))) };
}

void leap_steps_store(struct leap_digest *digest, struct leap_steps steps)
{
	digest->flags |= LEAP_DIGEST_STEPS;
	digest->sharp = upper_half(steps.sharp);
	digest->scatter = upper_half(steps.scatter);
}

struct leap_steps leap_steps_stored(const struct leap_digest *digest)
{
	return (struct leap_steps){ from_half(digest->sharp),
				    from_half(digest->scatter) };
}
