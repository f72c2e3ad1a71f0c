#include "capture/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "capture/reader_private.h"

struct leap_file_range leap_part_range(const struct leap_stream *stream,
				       const struct leap_block *block,
				       size_t part)
{
	uint64_t scans = block->scan_count;
	uint64_t stride =
		scans * leap_code_bytes(stream->code) + LEAP_CHECKSUM_BYTES;
	struct leap_file_range range = {
		.offset = block->parts_offset +
			  MIN(part, stream->channel_count) * stride,
	};

	if (part < stream->channel_count)
		range.bytes = stride;
	else if (stream->stamped)
		range.bytes = scans * sizeof(int64_t) + LEAP_CHECKSUM_BYTES;
	return range;
}

uint64_t leap_parts_bytes(const struct leap_stream *stream,
			  const struct leap_block *block)
{
	struct leap_file_range last = leap_part_range(stream, block, SIZE_MAX);

	return last.offset + last.bytes - block->parts_offset;
}

double leap_block_arrived_s(const struct leap_stream *stream,
			    const struct leap_block *block,
			    const int64_t *stamps_ns)
{
	uint64_t scan = block->arrival_index - block->first_index;

	if (!block->arrival_ticks || scan >= block->scan_count)
		return NAN;
	if (!stream->stamped)
		return (double)(block->arrival_index +
				(stream->kind == LEAP_MEAN)) /
		       stream->rate_hz;
	if (!stamps_ns)
		return scan + 1 == block->scan_count ? block->end_s :
						       block->begin_s;
	return (double)stamps_ns[scan] / 1e9;
}

static int read_header(struct leap_capture *capture,
		       struct leap_records *records, struct leap_diag *diag)
{
	const char *path = capture->path.text;
	struct leap_disk_preamble preamble;
	struct leap_record record;
	int found;

	if (pread(capture->fd, &preamble, sizeof(preamble), 0) !=
		    sizeof(preamble) ||
	    memcmp(preamble.magic, LEAP_FILE_MAGIC, sizeof(preamble.magic)) !=
		    0)
		return leap_fail(diag, -EBADMSG,
				 "%s: not a leap capture; other tools' files "
				 "come in through `leap import`",
				 path);
	if (preamble.version != LEAP_FORMAT_VERSION)
		return leap_fail(diag, -EBADMSG,
				 "%s: format version %" PRIu32 ", and this "
				 "leap reads version %d; use a newer leap",
				 path, preamble.version, LEAP_FORMAT_VERSION);
	found = leap_records_next(records, &record);
	if (found == -ENOMEM)
		return leap_fail_memory(diag);
	if (found <= 0 || record.frame.type != LEAP_RECORD_HEADER)
		return leap_fail(diag, -EBADMSG,
				 "%s: its header is damaged or cut short; "
				 "copy the run again, or repeat it",
				 path);
	capture->fingerprint = record.frame.checksum;
	capture->indexed_bytes = sizeof(preamble);
	if (leap_index_skip_to(capture, record.offset))
		return leap_fail_memory(diag);
	capture->indexed_bytes = records->next_offset;
	return leap_header_parse(record.head, record.frame.head_bytes, path,
				 &capture->header, diag);
}

/* Reads the header too, unless the capture has been indexed before. */
static int read_index(struct leap_capture *capture, struct leap_diag *diag)
{
	struct leap_records records;
	int ret = 0;

	if (capture->fd < 0 || leap_records_begin(&records, capture->fd))
		return leap_fail_file(diag, "open", capture->path.text);
	capture->file_bytes = records.file_bytes;
	if (capture->indexed_bytes) {
		leap_records_seek(&records, capture->indexed_bytes,
				  records.file_bytes);
	} else {
		ret = read_header(capture, &records, diag);
		if (!ret)
			leap_index_begin(capture);
	}
	if (!ret && (ret = leap_index_records(capture, &records)))
		leap_set_file_error(diag, -ret, "read", capture->path.text);
	leap_records_end(&records);
	return ret;
}

int leap_capture_extend(struct leap_capture *capture, struct leap_diag *diag)
{
	const char *path = capture->path.text;
	int ret;

	if (capture->pages.count)
		leap_page_cache_drop(capture->cache, capture->pages.count - 1);
	ret = read_index(capture, diag);
	if (ret)
		return ret;
	if (capture->damaged_bytes)
		leap_warn(diag,
			  "%s: %" PRIu64 " damaged bytes were passed over; "
			  "samples lost with them count as a gap",
			  path, capture->damaged_bytes);
	if (!capture->whole)
		leap_warn(diag,
			  "%s: cut short (leap was killed, the disk filled, or "
			  "a copy is incomplete); every whole block is used",
			  path);
	return 0;
}

int leap_capture_open(const char *path, struct leap_capture **capture,
		      struct leap_diag *diag)
{
	struct leap_capture *made = calloc(1, sizeof(*made));
	int ret;

	if (!made)
		return leap_fail_memory(diag);
	made->path = leap_path("", path);
	made->cache = leap_page_cache_new();
	made->fd = leap_open(path, O_RDONLY | O_NONBLOCK);
	ret = made->cache ? leap_capture_extend(made, diag) :
			    leap_fail_memory(diag);
	if (ret)
		leap_capture_close(made);
	else
		*capture = made;
	return ret;
}

void leap_capture_close(struct leap_capture *capture)
{
	if (!capture)
		return;
	for (size_t i = 0; i < LEAP_MAX_STREAMS; i++) {
		struct leap_stream_index *index = &capture->streams[i];

		free(index->track.segments.at);
		free(index->track.gaps.at);
		free(index->track.groups.at);
		free(index->track.arrivals.at);
		free(index->sums.at);
	}
	leap_page_cache_free(capture->cache);
	free(capture->pages.at);
	free(capture->damage.at);
	leap_marks_free(&capture->marks);
	if (capture->fd >= 0)
		close(capture->fd);
	free(capture);
}

const char *leap_capture_path(const struct leap_capture *capture)
{
	return capture->path.text;
}

const struct leap_header *
leap_capture_header(const struct leap_capture *capture)
{
	return &capture->header;
}

const struct leap_marks *leap_capture_marks(const struct leap_capture *capture)
{
	return &capture->marks;
}

const struct leap_track *leap_capture_track(const struct leap_capture *capture,
					    size_t stream)
{
	return &capture->streams[stream].track;
}

bool leap_capture_is_whole(const struct leap_capture *capture)
{
	return capture->whole;
}

uint64_t leap_capture_damaged_bytes(const struct leap_capture *capture)
{
	return capture->damaged_bytes;
}

uint64_t leap_capture_fingerprint(const struct leap_capture *capture)
{
	return capture->fingerprint;
}

void leap_capture_rename(struct leap_capture *capture, const char *name)
{
	capture->path = leap_path("", name);
}
