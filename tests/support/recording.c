#include "tests/support/recording.h"

static struct recording current;

static void forget_reading(struct recording *r)
{
	leap_report_free(&r->report);
	leap_control_free(&r->control);
	leap_map_free(&r->map);
	leap_capture_close(r->capture);
	r->capture = NULL;
	r->control = (struct leap_control){ 0 };
	r->map = (struct leap_clock_map){ 0 };
	warnings[0] = '\0';
}

struct recording *recording_new(void)
{
	leap_writer_abandon(current.writer);
	forget_reading(&current);
	memset(&current, 0, sizeof(current));
	current.path = scratch_path("capture.leap");
	snprintf(current.header.source, sizeof(current.header.source), "%s",
		 LEAP_SOURCE_IMPORT);
	return &current;
}

struct leap_stream *recording_stream(struct recording *r,
				     enum leap_sample_kind kind, double rate_hz,
				     size_t channel_count)
{
	struct leap_stream *stream =
		&r->header.streams[r->header.stream_count++];

	snprintf(stream->device, sizeof(stream->device), "made up");
	stream->kind = kind;
	stream->code = LEAP_F64;
	stream->rate_hz = rate_hz;
	stream->channel_count = channel_count;
	for (size_t i = 0; i < channel_count; i++)
		stream->channels[i] = leap_channel_plain((int)i);
	return stream;
}

struct leap_rail *recording_rail(struct recording *r, const char *name,
				 int channel)
{
	struct leap_board *board = &r->header.board;
	struct leap_rail *rail = &board->rails[board->rail_count++];

	snprintf(rail->name, sizeof(rail->name), "%s", name);
	rail->stream = r->header.stream_count - 1;
	rail->sense = r->header.streams[rail->stream].kind == LEAP_COUNTER ?
			      LEAP_SENSE_ENERGY :
			      LEAP_SENSE_POWER;
	rail->input = leap_input_plain(channel);
	rail->part_of = -1;
	return rail;
}

void recording_begin(struct recording *r)
{
	assert_ok(leap_board_bind(&r->header.board, r->header.streams,
				  r->header.stream_count, "board", &diag));
	assert_ok(leap_writer_open(&(struct leap_sink){ .path = r->path.text },
				   &r->header, &diag, &r->writer));
}

void recording_put(struct recording *r, size_t stream, const void *codes,
		   const int64_t *stamps_ns, size_t count)
{
	const struct leap_scans scans = { .codes = codes,
					  .stamps_ns = stamps_ns,
					  .count = count };

	assert_ok(leap_writer_append(r->writer, stream, &scans));
}

void recording_steady(struct recording *r, size_t stream, double value,
		      size_t count)
{
	double scan[LEAP_MAX_CHANNELS];

	for (size_t i = 0; i < LEAP_MAX_CHANNELS; i++)
		scan[i] = value;
	while (count--)
		recording_put(r, stream, scan, NULL, 1);
}

void recording_end(struct recording *r)
{
	int ret = leap_writer_close(r->writer);

	r->writer = NULL;
	assert_ok(ret);
	assert_ok(leap_capture_open(r->path.text, &r->capture, &diag));
}

const void *recording_part(const struct leap_capture *capture, size_t block,
			   size_t part)
{
	static double copy[LEAP_MAX_BLOCK_SCANS];
	struct leap_block_reader *reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = capture });
	const void *codes =
		reader ? leap_block_part(reader, 0, block, part) : NULL;
	size_t bytes =
		part == LEAP_PART_STAMPS ?
			sizeof(int64_t) :
			leap_code_bytes(
				leap_capture_header(capture)->streams->code);

	require(codes, "cannot read part %zu of block %zu", part, block);
	memcpy(copy, codes,
	       bytes * leap_capture_block(capture, 0, block).scan_count);
	leap_block_reader_free(reader);
	return copy;
}

int recording_try_report(struct recording *r, const char *control)
{
	struct leap_sync_inputs sync;
	struct leap_report_inputs inputs;
	int ret;

	forget_reading(r);
	ret = leap_capture_open(r->path.text, &r->capture, &diag);
	if (ret)
		return ret;
	sync = (struct leap_sync_inputs){
		.capture = r->capture,
		.board = r->other_board ?
				 r->other_board :
				 &leap_capture_header(r->capture)->board,
		.marks = leap_capture_marks(r->capture),
	};
	inputs = (struct leap_report_inputs){ .run_name = "run",
					      .capture = r->capture,
					      .board = sync.board,
					      .marks = sync.marks,
					      .map = &r->map,
					      .control = &r->control,
					      .control_path = "control" };
	ret = leap_sync(&sync, &r->map, &diag);
	if (!ret && *control)
		ret = leap_control_load(scratch_text("control", control).text,
					&r->control, &diag);
	return ret ? ret : leap_report_make(&inputs, &r->report, &diag);
}

const struct leap_reading *recording_report(struct recording *r,
					    const char *control)
{
	assert_ok(recording_try_report(r, control));
	return recording_readings(r, 0);
}
