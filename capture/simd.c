#include "capture/simd.h"

#ifdef LEAP_HAVE_AVX2
#include <immintrin.h>
#include <math.h>

#define INLINE LEAP_AVX2 __attribute__((always_inline)) static inline
#define SHORT_LANES 16

INLINE __m256d load_codes(enum leap_code code, const void *codes, size_t i)
{
	const void *shorts = (const uint16_t *)codes + i;
	const void *words = (const uint32_t *)codes + i;

	switch (code) {
	case LEAP_U16:
		return _mm256_cvtepi32_pd(
			_mm_cvtepu16_epi32(_mm_loadl_epi64(shorts)));
	case LEAP_I16:
		return _mm256_cvtepi32_pd(
			_mm_cvtepi16_epi32(_mm_loadl_epi64(shorts)));
	case LEAP_U32:
		return _mm256_cvtepi32_pd(
			       _mm_xor_si128(_mm_loadu_si128(words),
					     _mm_set1_epi32(INT32_MIN))) +
		       0x1p31;
	case LEAP_I32:
		return _mm256_cvtepi32_pd(_mm_loadu_si128(words));
	case LEAP_F32:
		return _mm256_cvtps_pd(_mm_loadu_ps(words));
	default:
		return _mm256_loadu_pd((const double *)codes + i);
	}
}

INLINE size_t decode_as(enum leap_code code, const void *codes, size_t count,
			const struct leap_channel *channel,
			struct leap_rescaling by, double *values)
{
	const double origin = channel->origin;
	const double zero = channel->terms[0];
	const double slope = channel->terms[1];
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES)
		_mm256_storeu_pd(
			values + i,
			(slope * (load_codes(code, codes, i) - origin) + zero -
			 by.offset) *
				by.scale);
	return i;
}

/* A constant `code` gives each type a loop of its own. */
LEAP_AVX2 size_t leap_wide_decode(enum leap_code code, const void *codes,
				  size_t count,
				  const struct leap_channel *channel,
				  struct leap_rescaling by, double *values)
{
	switch (code) {
	case LEAP_U16:
		return decode_as(LEAP_U16, codes, count, channel, by, values);
	case LEAP_I16:
		return decode_as(LEAP_I16, codes, count, channel, by, values);
	case LEAP_U32:
		return decode_as(LEAP_U32, codes, count, channel, by, values);
	case LEAP_I32:
		return decode_as(LEAP_I32, codes, count, channel, by, values);
	case LEAP_F32:
		return decode_as(LEAP_F32, codes, count, channel, by, values);
	default:
		return decode_as(LEAP_F64, codes, count, channel, by, values);
	}
}

/*
 * After subtracting the range's start, with wrap-around, a code within the
 * range is at most the range's length. One comparison then tests both limits.
 */
LEAP_AVX2 static size_t shorts_within(const uint16_t *codes, size_t count,
				      double least, double most, double lowest)
{
	double from = least > lowest ? ceil(least) : lowest;
	double to =
		most < lowest + UINT16_MAX ? floor(most) : lowest + UINT16_MAX;
	__m256i start;
	__m256i length;
	size_t i = 0;

	if (!(least <= most && from <= to))
		return 0;
	start = _mm256_set1_epi16((short)(int)from);
	length = _mm256_set1_epi16((short)(int)(to - from));
	for (; i + SHORT_LANES <= count; i += SHORT_LANES) {
		const void *at = codes + i;
		__m256i beyond = _mm256_subs_epu16(
			_mm256_sub_epi16(_mm256_loadu_si256(at), start),
			length);

		if (!_mm256_testz_si256(beyond, beyond)) {
			int within = _mm256_movemask_epi8(_mm256_cmpeq_epi16(
				beyond, _mm256_setzero_si256()));

			return i + (size_t)__builtin_ctz(~(unsigned)within) / 2;
		}
	}
	return i;
}

LEAP_AVX2 size_t leap_wide_within(enum leap_code code, const void *codes,
				  size_t count, double least, double most)
{
	size_t i = 0;

	if (code == LEAP_U16 || code == LEAP_I16)
		return shorts_within(codes, count, least, most,
				     code == LEAP_I16 ? INT16_MIN : 0);
	for (; i + LEAP_LANES <= count; i += LEAP_LANES) {
		__m256d x = load_codes(code, codes, i);

		if (_mm256_movemask_pd((__m256d)((x >= least) & (x <= most))) !=
		    0xf)
			break;
	}
	return i;
}

LEAP_AVX2 size_t leap_wide_times(double first, double rate_hz, size_t count,
				 double *times_s)
{
	__m256d index = first + _mm256_setr_pd(0, 1, 2, 3);
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES) {
		_mm256_storeu_pd(times_s + i, index / rate_hz);
		index += (double)LEAP_LANES;
	}
	return i;
}

LEAP_AVX2 size_t leap_wide_scale(double *values, size_t count, double offset,
				 double scale)
{
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES)
		_mm256_storeu_pd(values + i,
				 (_mm256_loadu_pd(values + i) - offset) *
					 scale);
	return i;
}

LEAP_AVX2 size_t leap_wide_add(double *sums, const double *values,
			       const double *by, size_t count, double scale)
{
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES) {
		__m256d more = _mm256_loadu_pd(values + i) * scale;

		if (by)
			more *= _mm256_loadu_pd(by + i);
		_mm256_storeu_pd(sums + i, _mm256_loadu_pd(sums + i) + more);
	}
	return i;
}

LEAP_AVX2 size_t leap_wide_sum(const double *time_s, const double *values,
			       size_t count, bool held,
			       struct leap_lanes *lanes)
{
	__m256d integral = _mm256_loadu_pd(lanes->integral);
	__m256d min = _mm256_set1_pd(lanes->min);
	__m256d max = _mm256_set1_pd(lanes->max);
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES) {
		__m256d now = _mm256_loadu_pd(values + i);

		min = _mm256_min_pd(now, min);
		max = _mm256_max_pd(now, max);
		if (!held)
			now = (now + _mm256_loadu_pd(values + i + 1)) * 0.5;
		integral += now * (_mm256_loadu_pd(time_s + i + 1) -
				   _mm256_loadu_pd(time_s + i));
	}
	_mm256_storeu_pd(lanes->integral, integral);
	min = _mm256_min_pd(min, _mm256_permute2f128_pd(min, min, 1));
	max = _mm256_max_pd(max, _mm256_permute2f128_pd(max, max, 1));
	lanes->min = min[0] < min[1] ? min[0] : min[1];
	lanes->max = max[0] > max[1] ? max[0] : max[1];
	return i;
}

INLINE __m256d step_after(const double *values)
{
	return _mm256_andnot_pd(_mm256_set1_pd(-0.0),
				_mm256_loadu_pd(values + 1) -
					_mm256_loadu_pd(values));
}

LEAP_AVX2 size_t leap_wide_least_steps(const double *values, size_t count,
				       double *lanes)
{
	__m256d sum = _mm256_loadu_pd(lanes);
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES)
		sum += _mm256_min_pd(_mm256_min_pd(step_after(values + i),
						   step_after(values + i + 1)),
				     step_after(values + i + 2));
	_mm256_storeu_pd(lanes, sum);
	return i;
}

LEAP_AVX2 size_t leap_wide_steps(const double *values, size_t count,
				 double least, double *sharp, double *scatter)
{
	__m256d sizes = _mm256_loadu_pd(sharp);
	__m256d squares = _mm256_loadu_pd(scatter);
	size_t i = 0;

	for (; i + LEAP_LANES <= count; i += LEAP_LANES) {
		__m256d step = step_after(values + i);
		__m256d is_sharp = (__m256d)(step > least);

		sizes += _mm256_and_pd(is_sharp, step);
		squares += _mm256_andnot_pd(is_sharp, step * step);
	}
	_mm256_storeu_pd(sharp, sizes);
	_mm256_storeu_pd(scatter, squares);
	return i;
}
#endif
