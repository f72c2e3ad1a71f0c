/*
 * Prints the first stream of a capture of 16-bit codes:
 *   dump_codes CAPTURE CHANNEL
 * A line "RATE_HZ CHANNELS", then "SEGMENT INDEX CODE" for each scan.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "capture/block_reader.h"

int main(int argc, char **argv)
{
	struct leap_block_reader *reader;
	struct leap_diag diag = { 0 };
	struct leap_capture *capture;
	const struct leap_track *track;
	int ret;

	if (argc != 3 || leap_capture_open(argv[1], &capture, &diag))
		return 2;
	track = leap_capture_track(capture, 0);
	printf("%.17g %zu\n", leap_capture_header(capture)->streams->rate_hz,
	       leap_capture_header(capture)->streams->channel_count);
	reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = capture });
	ret = !reader;
	for (size_t b = 0; b < track->block_count && !ret; b++) {
		const struct leap_block block =
			leap_capture_block(capture, 0, b);
		const uint16_t *codes = leap_block_part(
			reader, 0, b, strtoul(argv[2], NULL, 10));

		ret = !codes;
		for (size_t i = block.lead; i < block.scan_count && !ret; i++)
			printf("%" PRIu32 " %" PRIu64 " %d\n", block.segment,
			       block.first_index + i, codes[i]);
	}
	leap_block_reader_free(reader);
	leap_capture_close(capture);
	return ret != 0;
}
