/* A part of a block decodes to the same bits as the whole block does. */
#include "tests/support/recording.h"
#include "tests/support/seeded.h"

#define RATE_HZ 4000
#define SCANS 12000
#define PARTS 300

static struct recording *record(enum leap_sample_kind kind, double skew_s)
{
	struct recording *r = recording_new();
	double scan[2] = { 0 };

	recording_stream(r, kind, RATE_HZ, 2)->channels[1].skew_s = skew_s;
	recording_rail(r, "A", 0);
	recording_rail(r, "B", 1)->input.gain = 3;
	recording_begin(r);
	for (size_t i = 0; i < SCANS; i++) {
		scan[0] += gsl_rng_uniform(rng);
		scan[1] += gsl_rng_uniform(rng);
		recording_put(r, 0, scan, NULL, 1);
	}
	recording_end(r);
	return r;
}

static void check_parts(const struct recording *r)
{
	static const size_t rails[] = { 0, 1, LEAP_SERIES_TOTAL };
	struct leap_block_source source = {
		.capture = r->capture,
		.board = &leap_capture_header(r->capture)->board,
		.revisits = true,
	};
	struct leap_block_reader *wholes = leap_block_reader_new(source);
	size_t blocks = leap_capture_track(r->capture, 0)->block_count;

	source.beside = wholes;
	for (size_t i = 0; i < PARTS; i++) {
		struct leap_block_reader *parts = leap_block_reader_new(source);
		size_t block = gsl_rng_uniform_int(rng, blocks);

		/* The second part may lie within the first, or beyond it. */
		for (size_t turn = 0; turn < 2; turn++) {
			size_t rail = rails[gsl_rng_uniform_int(rng, 3)];
			double from = gsl_rng_uniform(rng);
			const double shares[] = { from,
						  gsl_ran_flat(rng, from, 1) };
			const struct leap_trace *got = leap_block_trace_part(
				parts, 0, block, rail, shares);
			const struct leap_trace *want =
				leap_block_trace(wholes, 0, block, rail);
			double count = (double)want->count;
			size_t first = (size_t)fmax(shares[0] * count - 3, 0);
			size_t end = (size_t)fmin(shares[1] * count + 3, count);

			assert_memory_equal(got->values + first,
					    want->values + first,
					    (end - first) * sizeof(double));
			assert_memory_equal(got->time_s, want->time_s,
					    (want->count + want->held) *
						    sizeof(double));
		}
		leap_block_reader_free(parts);
	}
	leap_block_reader_free(wholes);
}

static void a_part_has_the_values_of_the_whole(void **state)
{
	check_parts(record(LEAP_POINT, 0));
	check_parts(record(LEAP_POINT, 0.4 / RATE_HZ));
	check_parts(record(LEAP_MEAN, 0));
	check_parts(record(LEAP_COUNTER, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SEEDED(a_part_has_the_values_of_the_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
