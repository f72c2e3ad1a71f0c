/*
 * What leap writes itself: captures, streams, profiles, kept.leap, run.json and
 * sync.json.
 */
#include <inttypes.h>
#include <xxhash.h>

#include "capture/reader.h"
#include "capture/record_walk.h"
#include "tests/fuzz/fuzz.h"

#define MARKER_BYTES (sizeof(LEAP_RECORD_MARKER) - 1)
#define CHECKED_FROM offsetof(struct leap_disk_frame, type)
#define IN_SECONDS                                                  \
	"outer, all, 0s, 1.5s, round=1\ninner, step, 0.25s, 0.5s\n" \
	"inner, step, 0.7501s, 0.7502s\n"

static uint8_t *find_marker(uint8_t *from, const uint8_t *end)
{
	return memmem(from, (size_t)(end - from), LEAP_RECORD_MARKER,
		      MARKER_BYTES);
}

/*
 * A record without a tail is made to reach up to the next, so that its text may
 * grow. One whose `zero` is not stays as it is, and counts as damage.
 */
static void mend_records(uint8_t *data, size_t bytes)
{
	const uint8_t *end = data + bytes;
	struct leap_disk_frame frame;
	uint8_t *next;

	for (uint8_t *at = find_marker(data, end);
	     at && (size_t)(end - at) >= sizeof(frame); at = next) {
		uint8_t *head = at + sizeof(frame);

		next = find_marker(head, end);
		memcpy(&frame, at, sizeof(frame));
		if (!frame.tail_bytes)
			frame.head_bytes =
				(uint32_t)((next ? next : end) - head);
		if (frame.zero || frame.head_bytes > (size_t)(end - head))
			continue;
		memcpy(at, &frame, sizeof(frame));
		frame.checksum = XXH3_64bits(at + CHECKED_FROM,
					     sizeof(frame) - CHECKED_FROM +
						     frame.head_bytes);
		memcpy(at, &frame, sizeof(frame));
	}
}

/* Returns the end of the part. A checksum of 0 stays, and counts as damage. */
static uint8_t *mend_part(uint8_t *part, size_t bytes)
{
	uint64_t checksum;

	memcpy(&checksum, part + bytes, sizeof(checksum));
	if (checksum)
		checksum = XXH3_64bits(part, bytes);
	return mempcpy(part + bytes, &checksum, sizeof(checksum));
}

static void mend_parts(uint8_t *data, const struct leap_capture *capture,
		       size_t at)
{
	const struct leap_stream *stream =
		&leap_capture_header(capture)->streams[at];

	for (size_t i = 0; i < leap_capture_track(capture, at)->block_count;
	     i++) {
		const struct leap_block block =
			leap_capture_block(capture, at, i);
		size_t scans = block.scan_count;
		uint8_t *part = data + block.parts_offset;

		for (size_t n = 0; n < stream->channel_count; n++)
			part = mend_part(part,
					 scans * leap_code_bytes(stream->code));
		if (stream->stamped)
			mend_part(part, scans * sizeof(int64_t));
	}
}

/* Returns the ticks of its first and last clock reading, or zeros. */
static struct leap_mark write_capture(const char *path,
				      const struct fuzz_input *input)
{
	uint8_t *data = malloc(input->bytes + 1);
	struct leap_mark span = { 0 };
	struct leap_diag diag = { 0 };
	struct leap_capture *capture;

	fuzz_require(data);
	memcpy(data, input->data, input->bytes);
	mend_records(data, input->bytes);
	fuzz_write(path, data, input->bytes);
	if (!leap_capture_open(path, &capture, &diag)) {
		size_t pairs = leap_capture_marks(capture)->pairs.count;

		for (size_t i = 0;
		     i < leap_capture_header(capture)->stream_count; i++)
			mend_parts(data, capture, i);
		if (pairs) {
			span.before_ticks =
				leap_capture_marks(capture)->pairs.at[0].ticks;
			span.after_ticks = leap_capture_marks(capture)
						   ->pairs.at[pairs - 1]
						   .ticks;
		}
		leap_capture_close(capture);
		fuzz_write(path, data, input->bytes);
	}
	free(data);
	return span;
}

void fuzz_capture(const struct fuzz_input *input)
{
	struct leap_mark span = write_capture("run/" LEAP_RUN_CAPTURE, input);
	uint64_t quarter = (span.after_ticks - span.before_ticks) / 4;
	char control[256] = IN_SECONDS;

	if (quarter)
		sprintf(strchr(control, '\0'),
			"middle, @command, %" PRIu64 ", %" PRIu64 "\n",
			span.before_ticks + quarter,
			span.after_ticks - quarter);
	fuzz_write_text("run/" LEAP_RUN_CONTROL, control);
	fuzz_analyse(input);
}

/* Marks and then a capture, which sync without a wire must take together. */
void fuzz_load(const struct fuzz_input *input)
{
	const uint8_t *capture =
		memmem(input->data, input->bytes, LEAP_FILE_MAGIC,
		       strlen(LEAP_FILE_MAGIC));
	size_t marks_bytes = capture ? (size_t)(capture - input->data) : 0;

	fuzz_write("run/" LEAP_RUN_MARKS, input->data, marks_bytes);
	fuzz_capture(&(struct fuzz_input){ input->data + marks_bytes,
					   input->bytes - marks_bytes,
					   input->variant });
}

void fuzz_stream(const struct fuzz_input *input)
{
	write_capture("input", input);
	if (!fuzz_command("import input -o run"))
		fuzz_analyse(input);
}

static void write_records(const char *path, const struct fuzz_input *input)
{
	uint8_t *data = malloc(input->bytes + 1);

	fuzz_require(data);
	memcpy(data, input->data, input->bytes);
	mend_records(data, input->bytes);
	fuzz_write(path, data, input->bytes);
	free(data);
}

void fuzz_kept(const struct fuzz_input *input)
{
	fuzz_copy_run("trimmed-1");
	write_records("run/" LEAP_RUN_KEPT, input);
	fuzz_write_text("seconds", IN_SECONDS);
	fuzz_analyse(input);
	fuzz_command(input->variant % 2 ? "report run -e seconds" :
					  "trim run -o again -r 3 --from 1");
}

void fuzz_profile(const struct fuzz_input *input)
{
	static const char *const lines[] = {
		"profile run",
		"profile run --by thread",
		"profile run --by process --rail CPU --format json",
		"profile run --by cgroup --rail DRAM --format tsv",
		"export run --format pprof",
		"export run --format=folded",
		"plot run -o - --rail CPU --format html",
		"verify run",
	};
	const char *line = FUZZ_PICK(input, lines);

	fuzz_copy_run("profile-1");
	write_records("run/" LEAP_RUN_PROFILE, input);
	/* No profile may stop the page. */
	fuzz_require(!fuzz_command(line) || strncmp(line, "plot", 4) != 0);
}

void fuzz_info(const struct fuzz_input *input)
{
	static const char *const papers[] = {
		"report run --methods --format latex",
		"report run --format latex",
		"report run --sort user_s --format markdown",
		"report run --summary --format csv",
		"compare run run --format latex",
	};

	fuzz_copy_stored_run();
	fuzz_write("run/" LEAP_RUN_INFO, input->data, input->bytes);
	fuzz_analyse(input);
	fuzz_command(FUZZ_PICK(input, papers));
}

/* It only saves time, so no content of it may stop a report. */
void fuzz_sync(const struct fuzz_input *input)
{
	fuzz_copy_stored_run();
	fuzz_write("run/" LEAP_RUN_SYNC, input->data, input->bytes);
	fuzz_require(!fuzz_command("report run"));
}
