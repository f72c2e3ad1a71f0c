/* The capture's index, on captures that are long enough to have many pages. */
#include <fcntl.h>
#include <gsl/gsl_rng.h>
#include <unistd.h>

#include "capture/record_scouts.h"
#include "tests/support/recording.h"

#define STREAMS 2
#define STEPS 1500 /* each writes a block of one stream, or of both */
#define TICKS_PER_STEP 250000000

static const double rates_hz[STREAMS] = { 256, 32 };

/* Each sample is its own index, so every sum has a closed form. */
static void put_ramp(struct recording *r, size_t stream, uint64_t *index,
		     uint64_t ticks)
{
	double values[64];
	const struct leap_scans scans = { values, NULL, LEAP_COUNT(values),
					  ticks };

	for (size_t i = 0; i < scans.count; i++)
		values[i] = (double)(*index)++;
	assert_ok(leap_writer_append(r->writer, stream, &scans));
}

/* Mark n is at step n. Block 21 of every 32 arrives sooner than the others. */
static struct recording *ramps(unsigned long seed, double gap_share)
{
	struct recording *r = recording_new();
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
	uint64_t indexes[STREAMS] = { 0 };

	gsl_rng_set(rng, seed);
	for (size_t s = 0; s < STREAMS; s++) {
		recording_stream(r, LEAP_MEAN, rates_hz[s], 1);
		recording_rail(r, s ? "slow" : "fast", 0);
	}
	recording_begin(r);
	for (uint64_t n = 0; n < STEPS; n++) {
		uint64_t ticks = (n + 1) * TICKS_PER_STEP;
		const struct leap_mark mark = { n, ticks, ticks + 9, n % 2, 0 };
		const struct leap_pair pair = { .ticks = ticks,
						.raw_ns = (int64_t)ticks };
		uint64_t lost = gsl_rng_uniform_int(rng, 2) * 5;

		assert_ok(leap_writer_marks(r->writer, &mark, 1));
		assert_ok(leap_writer_pair(r->writer, &pair));
		put_ramp(r, 0, &indexes[0], ticks + (n % 32 == 21 ? 10 : 1000));
		if (n % 8 == 7)
			put_ramp(r, 1, &indexes[1], ticks);
		if (gsl_rng_uniform(rng) < gap_share) {
			assert_ok(leap_writer_gap(r->writer, 0, lost,
						  LEAP_GAP_DEVICE));
			indexes[0] += lost;
		}
	}
	recording_end(r);
	gsl_rng_free(rng);
	return r;
}

static double ramp_joules(const struct leap_block *block, size_t stream)
{
	return ((double)block->first_index + (block->scan_count - 1) / 2.0) *
	       block->scan_count / rates_hz[stream];
}

static void expect_group(const struct leap_capture *capture, size_t stream,
			 size_t at)
{
	const struct leap_series power = { stream, LEAP_RAIL_POWER };
	const struct leap_block_group *group =
		&leap_capture_track(capture, stream)->groups.at[at];
	const struct leap_block first =
		leap_capture_block(capture, stream, group->first_block);
	struct leap_block last = first;
	struct leap_group_digest sum;
	bool seamless = true;
	double joules = 0;

	for (size_t i = 0; i < group->block_count; i++) {
		size_t b = group->first_block + i;
		const struct leap_block block =
			leap_capture_block(capture, stream, b);
		struct leap_digest digest;

		assert_int_equal(leap_capture_group_of(capture, stream, b), at);
		assert_true(leap_capture_digest(capture, stream, b, power,
						&digest));
		assert_near(digest.integral, ramp_joules(&block, stream), 1e-6);
		joules += ramp_joules(&block, stream);
		seamless &= !i || (block.segment == last.segment &&
				   block.first_index ==
					   last.first_index + last.scan_count);
		last = block;
	}
	assert_true(
		leap_capture_group_digest(capture, stream, at, power, &sum));
	assert_near(sum.integral, joules, 1e-4);
	assert_near(sum.min, (double)first.first_index, 0);
	assert_near(sum.first, sum.min, 0);
	assert_near(sum.max, (double)(last.first_index + last.scan_count - 1),
		    0);
	assert_near(sum.last, sum.max, 0);
	assert_near(group->begin_s, first.begin_s, 0);
	assert_near(group->end_s, last.end_s, 0);
	assert_int_equal(group->seamless, seamless);
}

static void expect_ramps(const struct leap_capture *capture)
{
	const struct leap_marks *marks = leap_capture_marks(capture);

	for (size_t s = 0; s < STREAMS; s++) {
		const struct leap_track *track = leap_capture_track(capture, s);
		size_t blocks = 0;

		/* Backwards, so that pages are not met in the file's order. */
		for (size_t g = track->groups.count; g--;) {
			expect_group(capture, s, g);
			blocks += track->groups.at[g].block_count;
		}
		assert_int_equal(blocks, track->block_count);
	}
	for (size_t i = 0; i < leap_marks_count(marks); i++) {
		const struct leap_mark mark = leap_marks_at(marks, i);

		assert_true(mark.seq >= i);
		assert_int_equal(mark.before_ticks,
				 (mark.seq + 1) * TICKS_PER_STEP);
	}
	assert_ok(leap_capture_check(capture, &diag));
}

static void test_groups_add_up_their_blocks(void **state)
{
	(void)state;
	for (unsigned long seed = 1; seed <= 4; seed++) {
		const struct leap_capture *capture =
			ramps(seed, 0.005)->capture;

		assert_int_equal(leap_capture_track(capture, 0)->block_count,
				 STEPS);
		assert_int_equal(leap_marks_count(leap_capture_marks(capture)),
				 STEPS);
		expect_ramps(capture);
	}
}

static void test_the_least_delayed_arrivals_are_kept(void **state)
{
	const struct leap_track *track =
		leap_capture_track(ramps(1, 0)->capture, 0);

	(void)state;
	assert_int_equal(track->arrivals.count, STEPS / 32 + 1);
	for (size_t i = 0; i < track->arrivals.count; i++)
		assert_near(track->arrivals.at[i].stream_s,
			    (double)(32 * i + 22) / 4, 0);
}

static void expect_as_if_opened(const struct leap_capture *grown,
				const char *path)
{
	struct leap_capture *fresh;

	assert_ok(leap_capture_open(path, &fresh, &diag));
	assert_int_equal(leap_capture_fingerprint(grown),
			 leap_capture_fingerprint(fresh));
	assert_int_equal(leap_capture_damaged_bytes(grown),
			 leap_capture_damaged_bytes(fresh));
	assert_int_equal(leap_capture_is_whole(grown),
			 leap_capture_is_whole(fresh));
	assert_near(leap_capture_marks(grown)->ticks_per_second,
		    leap_capture_marks(fresh)->ticks_per_second, 0);
	assert_int_equal(leap_capture_track(grown, 0)->groups.count,
			 leap_capture_track(fresh, 0)->groups.count);
	leap_capture_close(fresh);
}

static void test_a_damaged_capture_that_grows_by_any_bytes(void **state)
{
	const struct recording *r = ramps(5, 0.005);
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
	struct leap_capture *capture;
	struct leap_path path;
	size_t size, done = 10000;
	char *bytes;
	int fd;

	(void)state;
	assert_ok(leap_file_read(r->path.text, 1 << 24, &bytes, &size, &diag));
	for (int i = 0; i < 100; i++)
		bytes[done + gsl_rng_uniform_int(rng, size - done)] ^= 1;
	path = scratch_file("growing.leap", bytes, done);
	fd = open(path.text, O_WRONLY | O_APPEND);
	assert_ok(leap_capture_open(path.text, &capture, &diag));
	while (done < size) {
		size_t more = 1 + gsl_rng_uniform_int(rng, 60000);

		more = more < size - done ? more : size - done;
		assert_ok(leap_write_all(fd, bytes + done, more));
		done += more;
		assert_ok(leap_capture_extend(capture, &diag));
		expect_ramps(capture);
		expect_as_if_opened(capture, path.text);
	}
	assert_true(leap_capture_damaged_bytes(capture) > 0);
	leap_capture_close(capture);
	close(fd);
	free(bytes);
	gsl_rng_free(rng);
}

static void test_a_capture_that_shrinks_while_it_is_open(void **state)
{
	const struct recording *r = ramps(1, 0);
	const struct leap_series power = { 0, LEAP_RAIL_POWER };
	struct leap_block_reader *reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = r->capture });
	struct leap_digest digest;

	(void)state;
	assert_int_equal(truncate(r->path.text, 300000), 0);
	assert_non_null(leap_block_part(reader, 0, 0, 0));
	assert_ok(leap_capture_check(r->capture, &diag));
	assert_null(leap_block_part(reader, 0, STEPS - 1, 0));
	assert_false(
		leap_capture_digest(r->capture, 0, STEPS - 1, power, &digest));
	assert_int_equal(leap_capture_check(r->capture, &diag), -EIO);
	assert_has(diag.error, "changed or became unreadable");
	assert_int_equal(leap_check_omissions(&diag), -EIO);
	leap_block_reader_free(reader);
}

static int expect_next(void *context, const struct leap_record *record)
{
	struct leap_record plain;

	return leap_records_next(context, &plain) == 1 &&
			       plain.offset == record->offset &&
			       !memcmp(plain.head, record->head,
				       plain.frame.head_bytes) ?
		       0 :
		       -EILSEQ;
}

static void test_scouts_find_what_a_plain_walk_does(void **state)
{
	const struct recording *r = ramps(6, 0.005);
	struct leap_disk_frame decoy = { .type = LEAP_RECORD_END };
	size_t size;
	char *bytes;
	int fd;

	(void)state;
	assert_ok(leap_file_read(r->path.text, 1 << 24, &bytes, &size, &diag));
	leap_record_seal(&decoy);
	for (size_t b = 0; b < STEPS; b++) {
		size_t at = (size_t)leap_capture_block(r->capture, 0, b)
				    .parts_offset;

		/* Samples that look like a record, and some damaged heads. */
		memcpy(bytes + at + 400, &decoy, sizeof(decoy));
		if (b % 50 == 49)
			bytes[at - 1] ^= 1;
	}
	fd = open(scratch_file("decoys.leap", bytes, size).text, O_RDONLY);
	for (uint64_t stretch = 301; stretch < size; stretch *= 7) {
		struct leap_records plain, scouted;

		assert_ok(leap_records_begin(&plain, fd));
		assert_ok(leap_records_begin(&scouted, fd));
		assert_ok(leap_records_each(&scouted, stretch, expect_next,
					    &plain));
		assert_int_equal(plain.next_offset, size);
		leap_records_end(&plain);
		leap_records_end(&scouted);
	}
	close(fd);
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_groups_add_up_their_blocks),
		cmocka_unit_test(test_the_least_delayed_arrivals_are_kept),
		cmocka_unit_test(
			test_a_damaged_capture_that_grows_by_any_bytes),
		cmocka_unit_test(test_a_capture_that_shrinks_while_it_is_open),
		cmocka_unit_test(test_scouts_find_what_a_plain_walk_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
