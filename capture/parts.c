#include "capture/parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

#include "capture/reader_private.h"

/*
 * xxHash has this form of XXH3_64bits(), which picks the processor's widest
 * vectors, only where it was built for x86 with that option.
 */
extern __typeof__(XXH3_64bits) XXH3_64bits_dispatch __attribute__((weak));

enum state {
	UNREAD,
	UNCHECKED,
	SOUND,
	DAMAGED
};

/* The parts of one block. */
struct held {
	size_t stream;
	size_t index;
	uint64_t last_use;
	struct leap_block block;
	uint8_t states[LEAP_PART_STAMPS + 1];
	/* Whether each channel was asked for, in the block that it replaced. */
	bool likely[LEAP_MAX_CHANNELS];
	char *stamps;
	char *channels; /* as they lie in the file */
};

struct leap_parts {
	const struct leap_capture *capture;
	struct held *selected;
	uint64_t uses;
	size_t count;
	struct held held[];
};

struct leap_parts *leap_parts_new(const struct leap_capture *capture,
				  size_t blocks)
{
	size_t head_bytes =
		sizeof(struct leap_parts) + blocks * sizeof(struct held);
	struct leap_parts *parts;
	size_t stamps_bytes = 0;
	size_t bytes = 0;

	for (size_t i = 0; i < capture->header.stream_count; i++) {
		const struct leap_stream *stream = &capture->header.streams[i];
		const struct leap_block longest = {
			.scan_count = (uint32_t)capture->streams[i]
					      .track.longest_block_scans
		};
		struct leap_file_range stamps =
			leap_part_range(stream, &longest, LEAP_PART_STAMPS);

		stamps_bytes = MAX(stamps_bytes, (size_t)stamps.bytes);
		bytes = MAX(bytes, (size_t)stamps.offset);
	}
	bytes = roundup(stamps_bytes + bytes, sizeof(double));
	parts = malloc(head_bytes + blocks * bytes);
	if (!parts)
		return NULL;
	*parts = (struct leap_parts){ capture, parts->held, .count = blocks };
	for (size_t i = 0; i < blocks; i++) {
		char *memory = (char *)parts + head_bytes + i * bytes;

		parts->held[i] =
			(struct held){ .stream = SIZE_MAX,
				       .stamps = memory,
				       .channels = memory + stamps_bytes };
	}
	return parts;
}

const struct leap_block *leap_parts_select(struct leap_parts *parts,
					   size_t stream, size_t block)
{
	struct held *oldest = parts->held;

	for (struct held *at = parts->held; at < parts->held + parts->count;
	     at++) {
		if (at->stream == stream && at->index == block) {
			at->last_use = ++parts->uses;
			parts->selected = at;
			return &at->block;
		}
		if (at->last_use < oldest->last_use)
			oldest = at;
	}
	for (size_t i = 0; i < LEAP_MAX_CHANNELS; i++)
		oldest->likely[i] =
			oldest->stream == stream && oldest->states[i] == SOUND;
	memset(oldest->states, UNREAD, sizeof(oldest->states));
	oldest->stream = stream;
	oldest->index = block;
	oldest->last_use = ++parts->uses;
	oldest->block = leap_capture_block(parts->capture, stream, block);
	parts->selected = oldest;
	return &oldest->block;
}

/*
 * One read takes in the part and the likely channels after it, since a call of
 * the kernel costs as much as copying a channel.
 */
static void load(const struct leap_parts *parts, size_t part,
		 struct leap_file_range range, char *buffer)
{
	struct held *held = parts->selected;
	size_t count = 1;
	ssize_t got;

	while (part + count < LEAP_MAX_CHANNELS && held->likely[part + count] &&
	       held->states[part + count] == UNREAD)
		count++;
	got = pread(parts->capture->fd, buffer, count * (size_t)range.bytes,
		    (off_t)range.offset);
	held->states[part] = DAMAGED;
	/* The block was whole when it was indexed, so the file has shrunk. */
	if (got >= 0 && got < (ssize_t)range.bytes)
		leap_capture_lose(parts->capture, -ESTALE);
	for (; got >= (ssize_t)range.bytes; got -= (ssize_t)range.bytes)
		held->states[part++] = UNCHECKED;
}

static uint64_t checksum_of(const void *data, size_t bytes)
{
	return (XXH3_64bits_dispatch ? XXH3_64bits_dispatch :
				       XXH3_64bits)(data, bytes);
}

const void *leap_parts_read(struct leap_parts *parts, size_t part)
{
	struct held *held = parts->selected;
	const struct leap_stream *stream =
		&parts->capture->header.streams[held->stream];
	struct leap_file_range range =
		leap_part_range(stream, &held->block, part);
	size_t bytes = (size_t)range.bytes - LEAP_CHECKSUM_BYTES;
	char *buffer = held->stamps;
	uint64_t checksum;

	if (!range.bytes)
		return NULL;
	if (part < stream->channel_count)
		buffer = held->channels + part * range.bytes;
	if (held->states[part] == UNREAD)
		load(parts, part, range, buffer);
	if (held->states[part] == UNCHECKED) {
		memcpy(&checksum, buffer + bytes, sizeof(checksum));
		held->states[part] = checksum_of(buffer, bytes) == checksum ?
					     SOUND :
					     DAMAGED;
	}
	return held->states[part] == SOUND ? buffer : NULL;
}
