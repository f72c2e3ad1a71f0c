#include "capture/block_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

#include "capture/reader_private.h"

/* A caliper's two ends, and the neighbour that an end's error reaches into. */
#define FEWEST_SLOTS 3
/* More are kept only for calipers that overlap, and so return to a block. */
#define MOST_SLOTS 256
#define MOST_BYTES ((size_t)16 << 20)

enum state {
	UNREAD,
	SOUND,
	DAMAGED
};

/* One block's traces, by rail. They share their times. */
struct slot {
	size_t block;
	uint64_t last_use;
	bool has_times;
	uint8_t states[LEAP_MAX_SERIES];
	struct leap_trace traces[LEAP_MAX_SERIES];
	double memory[];
};

/* One stream's slots. The one that was used least recently is replaced. */
struct cache {
	size_t rails[LEAP_MAX_SERIES];
	size_t rail_count;
	size_t room; /* in values, for each array of a trace */
	struct slot *slots[MOST_SLOTS];
	size_t slot_count;
	struct slot *latest;
	/* Holds 1 + each replaced block, at the block's remainder. */
	size_t dropped[MOST_SLOTS];
};

struct leap_block_reader {
	struct leap_block_source source;
	bool warned;
	uint64_t uses;
	/* The block whose parts are in memory, and the state of each part. */
	size_t block_index;
	struct leap_block block;
	struct leap_raw_block raw;
	uint8_t states[LEAP_PART_STAMPS + 1];
	/* Arrays of `room` doubles: two for scratch, and one for each part. */
	double *memory;
	size_t room;
	struct cache caches[];
};

static size_t slot_bytes(const struct cache *cache)
{
	return cache->room *
	       (sizeof(double) + cache->rail_count * (sizeof(double) + 1));
}

static struct slot *add_slot(const struct leap_block_reader *reader,
			     struct cache *cache)
{
	struct slot *slot = malloc(sizeof(*slot) + slot_bytes(cache));
	bool *clipped;

	if (!slot)
		return NULL;
	*slot = (struct slot){ .block = SIZE_MAX };
	clipped =
		(bool *)(slot->memory + (cache->rail_count + 1) * cache->room);
	for (size_t i = 0; i < cache->rail_count; i++)
		slot->traces[cache->rails[i]] = (struct leap_trace){
			.time_s = slot->memory,
			.values = slot->memory + (i + 1) * cache->room,
			.clipped = clipped + i * cache->room,
			.scratch = { reader->memory,
				     reader->memory + reader->room },
		};
	cache->latest = cache->slots[cache->slot_count++] = slot;
	return slot;
}

static int allocate(struct leap_block_reader *reader)
{
	const struct leap_block_source *source = &reader->source;
	const struct leap_capture *capture = source->capture;
	size_t slots = source->revisits ? FEWEST_SLOTS : 1;
	size_t channels = 0;

	for (size_t i = 0; i < capture->header.stream_count; i++) {
		size_t scans = capture->streams[i].track.longest_block_scans;

		/* One more than the scans, for a last time or a checksum. */
		reader->caches[i].room = scans / 8 * 8 + 8;
		reader->room = MAX(reader->room, reader->caches[i].room);
		channels =
			MAX(channels, capture->header.streams[i].channel_count);
	}
	reader->memory = malloc((channels + 3) * reader->room * sizeof(double));
	if (!reader->memory)
		return -ENOMEM;
	for (size_t i = 0; source->board && i < capture->header.stream_count;
	     i++) {
		struct cache *cache = &reader->caches[i];

		cache->rail_count = leap_series_list(
			source->board, i, source->quantity, cache->rails);
		while (cache->slot_count < slots)
			if (!add_slot(reader, cache))
				return -ENOMEM;
	}
	return 0;
}

struct leap_block_reader *leap_block_reader_new(struct leap_block_source source)
{
	size_t streams = source.capture->header.stream_count;
	struct leap_block_reader *reader =
		calloc(1, sizeof(*reader) + streams * sizeof(struct cache));

	if (!reader)
		return NULL;
	reader->source = source;
	if (!allocate(reader))
		return reader;
	leap_block_reader_free(reader);
	return NULL;
}

void leap_block_reader_free(struct leap_block_reader *reader)
{
	if (!reader)
		return;
	for (size_t i = 0; i < reader->source.capture->header.stream_count; i++)
		for (size_t n = 0; n < reader->caches[i].slot_count; n++)
			free(reader->caches[i].slots[n]);
	free(reader->memory);
	free(reader);
}

static void select_block(struct leap_block_reader *reader, size_t stream,
			 size_t index)
{
	const struct leap_capture *capture = reader->source.capture;
	const struct leap_stream *about = &capture->header.streams[stream];

	if (about == reader->raw.stream && index == reader->block_index)
		return;
	reader->block_index = index;
	reader->block = leap_capture_block(capture, stream, index);
	reader->raw.stream = about;
	reader->raw.first_index = reader->block.first_index;
	reader->raw.scan_count = reader->block.scan_count;
	memset(reader->states, UNREAD, sizeof(reader->states));
}

static enum state load_part(const struct leap_block_reader *reader, size_t part,
			    char *buffer)
{
	struct leap_file_range range =
		leap_part_range(reader->raw.stream, &reader->block, part);
	size_t bytes = (size_t)range.bytes - LEAP_CHECKSUM_BYTES;
	uint64_t checksum;

	if (!range.bytes ||
	    pread(reader->source.capture->fd, buffer, (size_t)range.bytes,
		  (off_t)range.offset) != (ssize_t)range.bytes)
		return DAMAGED;
	memcpy(&checksum, buffer + bytes, sizeof(checksum));
	return XXH3_64bits(buffer, bytes) == checksum ? SOUND : DAMAGED;
}

/* Returns a part of the selected block, or NULL. */
static const void *read_part(struct leap_block_reader *reader, size_t part)
{
	size_t at = 2 + MIN(part, reader->raw.stream->channel_count);
	void *buffer = reader->memory + at * reader->room;

	if (reader->states[part] == UNREAD)
		reader->states[part] = (uint8_t)load_part(reader, part, buffer);
	return reader->states[part] == SOUND ? buffer : NULL;
}

const void *leap_block_part(struct leap_block_reader *reader, size_t stream,
			    size_t block, size_t part)
{
	select_block(reader, stream, block);
	return read_part(reader, part);
}

static struct slot *find_slot(const struct leap_block_reader *reader,
			      struct cache *cache, size_t block)
{
	struct slot *oldest = cache->slots[0];
	struct slot *slot = NULL;

	for (size_t i = 0; i < cache->slot_count; i++) {
		if (cache->slots[i]->block == block)
			return cache->slots[i];
		if (cache->slots[i]->last_use < oldest->last_use)
			oldest = cache->slots[i];
	}
	/* The cache grows only when a block that it dropped is needed again. */
	if (reader->source.revisits &&
	    cache->dropped[block % MOST_SLOTS] == block + 1 &&
	    cache->slot_count < MOST_SLOTS &&
	    cache->slot_count * slot_bytes(cache) < MOST_BYTES)
		slot = add_slot(reader, cache);
	if (!slot) {
		slot = oldest;
		cache->dropped[slot->block % MOST_SLOTS] = slot->block + 1;
	}
	slot->block = block;
	slot->has_times = false;
	memset(slot->states, UNREAD, sizeof(slot->states));
	return slot;
}

static bool decode_times(struct leap_block_reader *reader,
			 const struct cache *cache, struct slot *slot)
{
	struct leap_trace *first = &slot->traces[cache->rails[0]];
	struct leap_raw_block *raw = &reader->raw;

	if (raw->stream->stamped) {
		raw->stamps_ns = read_part(reader, LEAP_PART_STAMPS);
		if (!raw->stamps_ns)
			return false;
	}
	leap_trace_set_times(first, raw);
	for (size_t i = 1; i < cache->rail_count; i++) {
		slot->traces[cache->rails[i]].count = first->count;
		slot->traces[cache->rails[i]].held = first->held;
	}
	return true;
}

static enum state decode_rail(struct leap_block_reader *reader,
			      struct slot *slot, size_t rail)
{
	const struct leap_board *board = reader->source.board;
	const struct leap_series series = { rail, reader->source.quantity };
	const struct leap_input *inputs[LEAP_SERIES_INPUTS];

	for (size_t i = leap_series_inputs(board, series, inputs); i--;) {
		size_t channel = inputs[i]->channel;

		reader->raw.codes[channel] = read_part(reader, channel);
		if (!reader->raw.codes[channel])
			return DAMAGED;
	}
	leap_trace_set_values(&slot->traces[rail], &reader->raw, board, series);
	return SOUND;
}

/* The total is added up from the rails' traces, so none is decoded twice. */
static enum state decode_total(struct leap_block_reader *reader,
			       struct slot *slot)
{
	const struct leap_board *board = reader->source.board;
	struct leap_trace *total = &slot->traces[LEAP_SERIES_TOTAL];

	leap_trace_clear(total);
	for (size_t i = 0; i < board->rail_count; i++) {
		if (board->rails[i].part_of >= 0)
			continue;
		if (slot->states[i] == UNREAD)
			slot->states[i] = (uint8_t)decode_rail(reader, slot, i);
		if (slot->states[i] == DAMAGED)
			return DAMAGED;
		leap_trace_add(total, &slot->traces[i]);
	}
	return SOUND;
}

static enum state decode(struct leap_block_reader *reader, size_t stream,
			 struct slot *slot, size_t rail)
{
	select_block(reader, stream, slot->block);
	if (!slot->has_times &&
	    !decode_times(reader, &reader->caches[stream], slot))
		return DAMAGED;
	slot->has_times = true;
	return rail == LEAP_SERIES_TOTAL ? decode_total(reader, slot) :
					   decode_rail(reader, slot, rail);
}

static void warn_of_damage(struct leap_block_reader *reader)
{
	if (reader->source.diag && !reader->warned)
		leap_warn(reader->source.diag,
			  "%s: some samples are damaged; results that need "
			  "them are flagged",
			  reader->source.capture->path.text);
	reader->warned = true;
}

void leap_block_reader_merge(struct leap_block_reader *reader,
			     struct leap_block_reader *silent)
{
	if (silent && silent->warned)
		warn_of_damage(reader);
	leap_block_reader_free(silent);
}

const struct leap_trace *leap_block_trace(struct leap_block_reader *reader,
					  size_t stream, size_t block,
					  size_t rail)
{
	struct cache *cache = &reader->caches[stream];
	struct slot *slot = cache->latest;

	if (slot->block != block) {
		cache->latest = slot = find_slot(reader, cache, block);
		slot->last_use = ++reader->uses;
	}
	if (slot->states[rail] == UNREAD)
		slot->states[rail] =
			(uint8_t)decode(reader, stream, slot, rail);
	if (slot->states[rail] == SOUND)
		return &slot->traces[rail];
	warn_of_damage(reader);
	return NULL;
}
