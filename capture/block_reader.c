#include "capture/block_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "capture/parts.h"
#include "capture/reader_private.h"

/* A caliper's two ends, and the neighbour that an end's error reaches into. */
#define FEWEST_SLOTS 3
/* More are kept only for calipers that overlap, and so return to a block. */
#define MOST_SLOTS 256
#define MOST_BYTES ((size_t)16 << 20)
/* The values that are decoded around a part: enough for most ends' errors. */
#define MARGIN_VALUES 32
#define NEAR_VALUES 4 /* of those, the ones that a caller may read */
/* Vector loops are quicker on arrays that begin with a cache line. */
#define LINE_BYTES ((size_t)64)
#define LINE_VALUES (LINE_BYTES / sizeof(double))

enum state {
	UNREAD,
	PARTLY, /* only the slot's `part` is decoded */
	SOUND,
	DAMAGED
};

/* The values from `from` up to but not including `to`. */
struct range {
	size_t from;
	size_t to;
};

/* One block's traces, by rail. They share their times. */
struct slot {
	size_t block;
	uint64_t last_use;
	bool has_times;
	struct range part; /* empty until one is asked for */
	uint8_t states[LEAP_MAX_SERIES];
	struct leap_trace traces[LEAP_MAX_SERIES];
	_Alignas(LINE_BYTES) double memory[];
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
	struct leap_parts
		*parts; /* its own, or those of the reader beside it */
	struct leap_raw_block raw;
	double *memory; /* two arrays of `room` doubles, for scratch */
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
	struct slot *slot = aligned_alloc(
		LINE_BYTES,
		roundup(sizeof(*slot) + slot_bytes(cache), LINE_BYTES));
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

	for (size_t i = 0; i < capture->header.stream_count; i++) {
		size_t scans = capture->streams[i].track.longest_block_scans;

		/* One more than the scans, for a last time. */
		reader->caches[i].room = roundup(scans + 1, LINE_VALUES);
		reader->room = MAX(reader->room, reader->caches[i].room);
	}
	reader->memory =
		aligned_alloc(LINE_BYTES, 2 * reader->room * sizeof(double));
	reader->parts = source->beside ? source->beside->parts :
					 leap_parts_new(capture, slots);
	if (!reader->memory || !reader->parts)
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
	if (!reader->source.beside)
		free(reader->parts);
	free(reader->memory);
	free(reader);
}

const void *leap_block_part(struct leap_block_reader *reader, size_t stream,
			    size_t block, size_t part)
{
	leap_parts_select(reader->parts, stream, block);
	return leap_parts_read(reader->parts, part);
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
	slot->part = (struct range){ 0 };
	memset(slot->states, UNREAD, sizeof(slot->states));
	return slot;
}

/* Returns a trace with the block's times from the reader beside, or NULL. */
static const struct leap_trace *
times_beside(const struct leap_block_reader *reader, size_t stream,
	     size_t block)
{
	const struct leap_block_reader *beside = reader->source.beside;
	const struct cache *cache = beside ? &beside->caches[stream] : NULL;

	for (size_t i = 0; cache && i < MIN(cache->slot_count, FEWEST_SLOTS);
	     i++)
		if (cache->slots[i]->block == block &&
		    cache->slots[i]->has_times)
			return &cache->slots[i]->traces[cache->rails[0]];
	return NULL;
}

static bool decode_times(struct leap_block_reader *reader, size_t stream,
			 struct slot *slot)
{
	const struct leap_trace *known =
		times_beside(reader, stream, slot->block);
	const struct cache *cache = &reader->caches[stream];
	struct leap_trace *first = &slot->traces[cache->rails[0]];
	struct leap_raw_block *raw = &reader->raw;

	if (known) {
		first->count = known->count;
		first->held = known->held;
		memcpy(first->time_s, known->time_s,
		       (known->count + known->held) * sizeof(*known->time_s));
	} else {
		raw->stamps_ns =
			leap_parts_read(reader->parts, LEAP_PART_STAMPS);
		if (raw->stream->stamped && !raw->stamps_ns)
			return false;
		leap_trace_set_times(first, raw);
	}
	for (size_t i = 1; i < cache->rail_count; i++) {
		slot->traces[cache->rails[i]].count = first->count;
		slot->traces[cache->rails[i]].held = first->held;
	}
	return true;
}

/* Returns a view of the values in `range`. */
static struct leap_trace part_of(const struct leap_trace *trace,
				 struct range range)
{
	struct leap_trace part = *trace;

	part.count = range.to - range.from;
	part.time_s += range.from;
	part.values += range.from;
	part.clipped += range.from;
	return part;
}

/*
 * Returns the values to decode, to reach the state `wanted`. Undoing a skew
 * takes the value before a part too.
 */
static struct range range_for(const struct slot *slot, size_t rail,
			      enum state wanted)
{
	if (wanted == SOUND)
		return (struct range){ 0, slot->traces[rail].count };
	return (struct range){ (slot->part.from - (slot->part.from > 0)) /
				       LINE_VALUES * LINE_VALUES,
			       slot->part.to };
}

static enum state decode_rail(struct leap_block_reader *reader,
			      struct slot *slot, size_t rail, enum state wanted)
{
	const struct leap_board *board = reader->source.board;
	const struct leap_series series = { rail, reader->source.quantity };
	const struct range range = range_for(slot, rail, wanted);
	struct leap_trace trace = part_of(&slot->traces[rail], range);
	const struct leap_input *inputs[LEAP_SERIES_INPUTS];
	size_t count = leap_series_inputs(board, series, inputs);
	struct leap_raw_block *raw = &reader->raw;
	size_t left_out = slot->traces[rail].count - trace.count;

	for (size_t i = 0; i < count; i++) {
		const char *codes =
			leap_parts_read(reader->parts, inputs[i]->channel);

		if (!codes)
			return DAMAGED;
		raw->codes[inputs[i]->channel] =
			codes + range.from * leap_code_bytes(raw->stream->code);
	}
	raw->scan_count -= left_out;
	leap_trace_set_values(&trace, raw, board, series);
	raw->scan_count += left_out;
	return wanted;
}

/* The total is added up from the rails' traces, so none is decoded twice. */
static enum state decode_total(struct leap_block_reader *reader,
			       struct slot *slot, enum state wanted)
{
	const struct leap_board *board = reader->source.board;
	const struct range range = range_for(slot, LEAP_SERIES_TOTAL, wanted);
	struct leap_trace total =
		part_of(&slot->traces[LEAP_SERIES_TOTAL], range);

	leap_trace_clear(&total);
	for (size_t i = 0; i < board->rail_count; i++) {
		struct leap_trace rail;

		if (board->rails[i].part_of >= 0)
			continue;
		if (slot->states[i] < wanted)
			slot->states[i] =
				(uint8_t)decode_rail(reader, slot, i, wanted);
		if (slot->states[i] == DAMAGED)
			return DAMAGED;
		rail = part_of(&slot->traces[i], range);
		leap_trace_add(&total, &rail);
	}
	return wanted;
}

/*
 * Returns how much of a trace is needed for `shares`, which is NULL for all.
 * The first part that is asked of a slot serves all its rails. A caller that
 * then goes beyond it is likely to go on, so it gets the whole.
 */
static enum state needed(struct slot *slot, size_t rail, const double *shares)
{
	size_t count = slot->traces[rail].count;
	struct range asked;

	if (!shares)
		return SOUND;
	asked.from = (size_t)(shares[0] * (double)count);
	asked.to = MAX((size_t)(shares[1] * (double)count), asked.from);
	if (!slot->part.to)
		slot->part =
			(struct range){ asked.from -
						MIN(asked.from, MARGIN_VALUES),
					MIN(asked.to + MARGIN_VALUES, count) };
	return asked.from - MIN(asked.from, NEAR_VALUES) >= slot->part.from &&
			       MIN(asked.to + NEAR_VALUES, count) <=
				       slot->part.to ?
		       PARTLY :
		       SOUND;
}

static enum state decode(struct leap_block_reader *reader, size_t stream,
			 struct slot *slot, size_t rail, const double *shares)
{
	struct leap_raw_block *raw = &reader->raw;
	const struct leap_block *block;
	enum state wanted;

	if (slot->states[rail] == PARTLY &&
	    needed(slot, rail, shares) == PARTLY)
		return PARTLY;
	block = leap_parts_select(reader->parts, stream, slot->block);
	raw->stream = &reader->source.capture->header.streams[stream];
	raw->first_index = block->first_index;
	raw->scan_count = block->scan_count;
	if (!slot->has_times && !decode_times(reader, stream, slot))
		return DAMAGED;
	slot->has_times = true;
	/* Only even times tell which values a share stands for. */
	wanted = needed(slot, rail, raw->stream->stamped ? NULL : shares);
	return rail == LEAP_SERIES_TOTAL ?
		       decode_total(reader, slot, wanted) :
		       decode_rail(reader, slot, rail, wanted);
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

const struct leap_trace *leap_block_trace_part(struct leap_block_reader *reader,
					       size_t stream, size_t block,
					       size_t rail,
					       const double shares[2])
{
	struct cache *cache = &reader->caches[stream];
	struct slot *slot = cache->latest;

	if (slot->block != block) {
		cache->latest = slot = find_slot(reader, cache, block);
		slot->last_use = ++reader->uses;
	}
	if (slot->states[rail] < SOUND)
		slot->states[rail] =
			(uint8_t)decode(reader, stream, slot, rail, shares);
	if (slot->states[rail] != DAMAGED)
		return &slot->traces[rail];
	warn_of_damage(reader);
	return NULL;
}

const struct leap_trace *leap_block_trace(struct leap_block_reader *reader,
					  size_t stream, size_t block,
					  size_t rail)
{
	return leap_block_trace_part(reader, stream, block, rail, NULL);
}
