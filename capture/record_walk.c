#include "capture/record_walk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Enough for the small records between two blocks and the next one's head. */
#define READ_AHEAD_BYTES 1536U
#define SEARCH_BYTES 65536U
#define MARKER_BYTES (sizeof(LEAP_RECORD_MARKER) - 1)

/* Points `data` at `bytes` of the file, which must lie within its size. */
static int view(struct leap_records *records, uint64_t offset, size_t bytes,
		const char **data)
{
	if (offset < records->window_offset ||
	    offset + bytes > records->window_offset + records->window.count) {
		size_t wanted = bytes + READ_AHEAD_BYTES;
		ssize_t got;

		records->window.count = 0;
		if (LEAP_RESERVE(records->window, wanted))
			return -ENOMEM;
		got = pread(records->fd, records->window.at, wanted,
			    (off_t)offset);
		if (got < (ssize_t)bytes)
			return -EIO;
		records->window_offset = offset;
		records->window.count = (size_t)got;
	}
	*data = records->window.at + (offset - records->window_offset);
	return 0;
}

/* Returns 1 if a valid record starts at `offset`, 0 if not, or an error. */
static int try_record(struct leap_records *records, uint64_t offset,
		      struct leap_record *record)
{
	const size_t checked_from = offsetof(struct leap_disk_frame, type);
	struct leap_disk_frame *frame = &record->frame;
	const char *data;
	size_t bytes;
	int ret = view(records, offset, sizeof(*frame), &data);

	if (ret)
		return ret;
	memcpy(frame, data, sizeof(*frame));
	bytes = sizeof(*frame) + frame->head_bytes;
	if (memcmp(frame->marker, LEAP_RECORD_MARKER, MARKER_BYTES) != 0 ||
	    frame->head_bytes > LEAP_MAX_HEAD_BYTES ||
	    offset + bytes + frame->tail_bytes > records->file_bytes)
		return 0;
	ret = view(records, offset, bytes, &data);
	if (ret)
		return ret;
	record->head = data + sizeof(*frame);
	record->tail_offset = offset + bytes;
	return XXH3_64bits(data + checked_from, bytes - checked_from) ==
	       frame->checksum;
}

/* Advances `offset` to the next marker, or past a range that has none. */
static int seek_marker(struct leap_records *records, uint64_t *offset)
{
	uint64_t left = records->file_bytes - ++*offset;
	size_t bytes = left < SEARCH_BYTES ? (size_t)left : SEARCH_BYTES;
	const char *data;
	const char *found;
	int ret = view(records, *offset, bytes, &data);

	if (ret)
		return ret;
	found = memmem(data, bytes, LEAP_RECORD_MARKER, MARKER_BYTES);
	*offset += found ? (size_t)(found - data) : bytes - MARKER_BYTES;
	return 0;
}

int leap_records_begin(struct leap_records *records, int fd)
{
	struct stat status;

	*records = (struct leap_records){
		.fd = fd, .next_offset = sizeof(struct leap_disk_preamble)
	};
	if (fstat(fd, &status))
		return -errno;
	records->file_bytes = (uint64_t)status.st_size;
	return 0;
}

void leap_records_end(struct leap_records *records)
{
	free(records->window.at);
}

int leap_records_next(struct leap_records *records, struct leap_record *record)
{
	uint64_t offset = records->next_offset;

	while (offset + sizeof(record->frame) <= records->file_bytes) {
		int ret = try_record(records, offset, record);

		if (ret > 0) {
			record->offset = offset;
			records->next_offset = leap_record_end(record);
			return 1;
		}
		if (!ret)
			ret = seek_marker(records, &offset);
		if (ret)
			return ret;
	}
	return 0;
}

void leap_record_seal(void *record)
{
	const size_t checked_from = offsetof(struct leap_disk_frame, type);
	struct leap_disk_frame *frame = record;

	memcpy(frame->marker, LEAP_RECORD_MARKER, MARKER_BYTES);
	frame->checksum =
		XXH3_64bits((const char *)record + checked_from,
			    sizeof(*frame) - checked_from + frame->head_bytes);
}
