/* The capture format: round trips, and what survives cuts and damage. */
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "tests/support/recording.h"

static uint32_t code_of(size_t scan, size_t channel)
{
	return (uint32_t)((scan * 2654435761U + channel * 40503U) % 30000);
}

static void store_code(void *codes, enum leap_code code, size_t at, uint32_t x)
{
	if (code == LEAP_F64)
		((double *)codes)[at] = x;
	else if (code == LEAP_F32)
		((float *)codes)[at] = (float)x;
	else if (leap_code_bytes(code) == 2)
		((uint16_t *)codes)[at] = (uint16_t)x;
	else
		((uint32_t *)codes)[at] = x;
}

static void expect_codes(const struct leap_capture *capture, size_t scans)
{
	static double values[LEAP_MAX_BLOCK_SCANS];
	const struct leap_stream *stream =
		&leap_capture_header(capture)->streams[0];
	const struct leap_track *track = leap_capture_track(capture, 0);

	assert_int_equal(track->scan_count, scans);
	for (size_t b = 0; b < track->block_count; b++) {
		const struct leap_block block =
			leap_capture_block(capture, 0, b);

		for (size_t c = 0; c < stream->channel_count; c++) {
			leap_stream_decode(stream, c,
					   recording_part(capture, b, c),
					   block.scan_count, values);
			for (size_t i = 0; i < block.scan_count; i++)
				assert_near(values[i],
					    code_of(block.first_index + i, c),
					    0);
		}
	}
}

static void round_trip(enum leap_code code, size_t channels, size_t scans)
{
	static double codes[2 * 6000];
	struct recording *r = recording_new();

	recording_stream(r, LEAP_POINT, 10000, channels)->code = code;
	recording_rail(r, "rail", 0);
	if (channels > 1)
		r->header.board.sync.input = leap_input_plain(1);
	for (size_t i = 0; i < scans * channels; i++)
		store_code(codes, code, i, code_of(i / channels, i % channels));
	recording_begin(r);
	recording_put(r, 0, codes, NULL, scans);
	recording_end(r);
	assert_true(leap_capture_is_whole(r->capture));
	assert_int_equal(
		leap_capture_header(r->capture)->board.sync.input.present,
		channels > 1);
	expect_codes(r->capture, scans);
}

static void test_fault_18_the_last_partial_block_is_kept(void **state)
{
	round_trip(LEAP_U16, 1, 1990);
	round_trip(LEAP_U16, 1, 5990);
	/* Round the length of a block. */
	for (size_t scans = 2499; scans < 2503; scans++)
		round_trip(LEAP_U16, 1, scans);
}

static void test_fault_20_round_trip_with_and_without_sync(void **state)
{
	for (enum leap_code code = LEAP_U16; code <= LEAP_F32; code++) {
		round_trip(code, 1, 6000);
		round_trip(code, 2, 6000);
	}
}

static void test_signed_codes_and_polynomials(void **state)
{
	const int16_t codes[] = { -32768, -1, 12 };
	static struct leap_stream stream = { .code = LEAP_I16 };
	double values[3];

	stream.channels[0] = (struct leap_channel){ .terms = { 1, 2, 3 },
						    .term_count = 3,
						    .origin = 2 };
	leap_stream_decode(&stream, 0, codes, 3, values);
	assert_near(values[0], 1 - 2 * 32770.0 + 3 * 32770.0 * 32770.0, 0);
	assert_near(values[1], 1 - 6 + 27, 0);
	assert_near(values[2], 1 + 20 + 300, 0);
}

/* Watts equal to the time in seconds, in four blocks: 2 s hold 2 J. */
static struct recording *ramp(char **bytes, size_t *size)
{
	struct recording *r = recording_new();
	struct leap_stream *stream = recording_stream(r, LEAP_POINT, 100, 1);

	stream->code = LEAP_U16;
	stream->channels[0].terms[1] = 0.01;
	recording_rail(r, "rail", 0);
	recording_begin(r);
	for (uint16_t code = 0; code <= 200; code++)
		recording_put(r, 0, &code, NULL, 1);
	recording_end(r);
	assert_int_equal(leap_capture_track(r->capture, 0)->block_count, 4);
	assert_ok(leap_file_read(r->path.text, 1 << 20, bytes, size, &diag));
	return r;
}

static void test_fault_17_a_cut_at_any_byte_keeps_whole_blocks(void **state)
{
	struct leap_block blocks[4];
	size_t size;
	char *bytes;
	struct recording *r = ramp(&bytes, &size);

	for (size_t b = 0; b < 4; b++)
		blocks[b] = leap_capture_block(r->capture, 0, b);
	while (size-- > 0) {
		const struct leap_reading *whole;
		double end_s = 0;

		for (size_t b = 0; b < 4; b++)
			if (blocks[b].parts_offset +
				    2 * (size_t)blocks[b].scan_count + 8 <=
			    size)
				end_s = blocks[b].end_s;
		assert_int_equal(truncate(r->path.text, (off_t)size), 0);
		if (end_s == 0) {
			assert_true(recording_try_report(r, "") < 0);
			continue;
		}
		whole = recording_report(r, "");
		assert_near(whole->energy_j, end_s * end_s / 2, 1e-12);
		assert_int_equal(whole->flags, LEAP_FLAG_UNCLOSED);
		assert_has(warnings, "cut short");
	}
	free(bytes);
}

static void test_no_changed_byte_gives_an_unflagged_wrong_number(void **state)
{
	const double truth_j[] = { (1.705 * 1.705 - 0.305 * 0.305) / 2, 2 };
	size_t reported = 0;
	size_t size;
	char *bytes;
	struct recording *r = ramp(&bytes, &size);
	size_t first_block =
		(size_t)leap_capture_block(r->capture, 0, 0).parts_offset;

	for (size_t at = 0; at < size; at++) {
		bytes[at] ^= 0x10;
		r->path = scratch_file("capture.leap", bytes, size);
		bytes[at] ^= 0x10;
		if (recording_try_report(r, "part, part, 0.305s, 1.705s\n")) {
			assert_true(at < first_block);
			continue;
		}
		reported++;
		for (size_t i = 0; i < 2; i++) {
			const struct leap_reading *got =
				recording_readings(r, i);

			if (!got->flags)
				assert_near(got->energy_j, truth_j[i], 1e-12);
			else if (i == 0 && !(got->flags & LEAP_FLAG_OUTSIDE))
				assert_near(got->energy_j, truth_j[i],
					    got->energy_err_j);
		}
	}
	assert_true(reported >= size - first_block);
	free(bytes);
}

static void test_a_record_of_unknown_type_is_passed_over(void **state)
{
	struct {
		struct leap_disk_frame frame;
		char head_and_tail[8];
	} record = { { .marker = LEAP_RECORD_MARKER,
		       .type = 999,
		       .head_bytes = 5,
		       .tail_bytes = 3 },
		     "headtai" };
	size_t size;
	char *bytes;
	struct recording *r = ramp(&bytes, &size);
	int fd = open(r->path.text, O_WRONLY);
	size_t end_record = size - sizeof(record.frame);
	const struct leap_reading *whole;

	record.frame.checksum = XXH3_64bits((char *)&record + 16, 16 + 5);
	assert_true(lseek(fd, (off_t)end_record, SEEK_SET) > 0);
	assert_ok(leap_write_all(fd, &record, sizeof(record)));
	assert_ok(leap_write_all(fd, bytes + end_record, sizeof(record.frame)));
	close(fd);
	whole = recording_report(r, "");
	assert_near(whole->energy_j, 2, 1e-12);
	assert_int_equal(whole->flags, 0);
	assert_string_equal(warnings, "");
	free(bytes);
}

static void test_a_later_version_is_refused(void **state)
{
	size_t size;
	char *bytes;
	struct recording *r = ramp(&bytes, &size);

	bytes[8] = 2;
	r->path = scratch_file("capture.leap", bytes, size);
	assert_int_equal(recording_try_report(r, ""), -EBADMSG);
	assert_has(diag.error, "format version 2");
	free(bytes);
}

static void test_stamps_that_fall_are_refused(void **state)
{
	const struct leap_scans scans = { .codes = (double[]){ 1, 1 },
					  .stamps_ns = (int64_t[]){ 5, 4 },
					  .count = 2 };
	struct recording *r = recording_new();

	recording_stream(r, LEAP_POINT, 10, 1)->stamped = true;
	recording_rail(r, "rail", 0);
	recording_begin(r);
	assert_int_equal(leap_writer_append(r->writer, 0, &scans), -EINVAL);
	assert_has(diag.error, "do not rise");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_fault_18_the_last_partial_block_is_kept),
		cmocka_unit_test(
			test_fault_20_round_trip_with_and_without_sync),
		cmocka_unit_test(test_signed_codes_and_polynomials),
		cmocka_unit_test(
			test_fault_17_a_cut_at_any_byte_keeps_whole_blocks),
		cmocka_unit_test(
			test_no_changed_byte_gives_an_unflagged_wrong_number),
		cmocka_unit_test(test_a_record_of_unknown_type_is_passed_over),
		cmocka_unit_test(test_a_later_version_is_refused),
		cmocka_unit_test(test_stamps_that_fall_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
