/* Checks each record of a capture, and keeps a summary of it in the index. */
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/minmax.h"
#include "capture/block_reader.h"
#include "capture/clock.h"
#include "capture/reader_private.h"
#include "capture/record_scouts.h"

/* Beyond this an index is no longer exact as a double. */
#define LARGEST_INDEX (UINT64_C(1) << 52)
/* A page ends after so many marks, even if it has few blocks. */
#define PAGE_MARKS 4096
/* A thread takes about half a millisecond to fetch the heads of this much. */
#define STRETCH_BYTES (UINT64_C(24) << 20)

/*
 * The handlers below return -EBADMSG for a record that contradicts the rest.
 * A later version may add fields to a head, so a longer head is accepted.
 */
static int read_head(const struct leap_record *record, void *head, size_t bytes)
{
	if (record->frame.head_bytes < bytes)
		return -EBADMSG;
	memcpy(head, record->head, bytes);
	return 0;
}

static bool block_is_sound(const struct leap_record *record,
			   const struct leap_disk_block *disk,
			   size_t digest_count)
{
	return disk->codec == 0 && disk->scan_count > 0 &&
	       disk->scan_count <= LEAP_MAX_BLOCK_SCANS &&
	       disk->first_index < LARGEST_INDEX &&
	       disk->first_ns <= disk->last_ns &&
	       disk->digest_count == digest_count &&
	       record->frame.head_bytes >=
		       sizeof(*disk) +
			       digest_count * sizeof(struct leap_digest);
}

static struct leap_block block_from_disk(const struct leap_disk_block *disk,
					 const struct leap_stream *stream)
{
	uint64_t end_index = disk->first_index + disk->scan_count -
			     (stream->kind != LEAP_MEAN);
	struct leap_block block = {
		.first_index = disk->first_index,
		.scan_count = disk->scan_count,
		.segment = disk->segment,
		.lead = disk->flags & LEAP_BLOCK_LEAD,
		.begin_s = (double)disk->first_index / stream->rate_hz,
		.end_s = (double)end_index / stream->rate_hz,
		.arrival_index = disk->arrival_index,
		.arrival_ticks = disk->arrival_ticks,
	};

	if (stream->stamped) {
		block.begin_s = (double)disk->first_ns / 1e9;
		block.end_s = (double)disk->last_ns / 1e9;
	}
	return block;
}

int leap_block_from_record(const struct leap_capture *capture,
			   const struct leap_record *record,
			   struct leap_block *block)
{
	const struct leap_stream *stream =
		&capture->header.streams[record->frame.stream];
	const struct leap_stream_index *index =
		&capture->streams[record->frame.stream];
	struct leap_disk_block disk;

	if (read_head(record, &disk, sizeof(disk)) ||
	    !block_is_sound(record, &disk, index->power_digests))
		return -EBADMSG;
	*block = block_from_disk(&disk, stream);
	block->parts_offset = record->tail_offset;
	if (record->frame.tail_bytes != leap_parts_bytes(stream, block))
		return -EBADMSG;
	if ((disk.flags & LEAP_BLOCK_AMPS) &&
	    record->frame.head_bytes >=
		    sizeof(disk) +
			    index->all_digests * sizeof(struct leap_digest))
		return (int)index->all_digests;
	return (int)index->power_digests;
}

uint64_t leap_record_hash(const struct leap_record *record, uint64_t hash)
{
	return XXH3_64bits_withSeed(&record->frame.checksum,
				    LEAP_CHECKSUM_BYTES, hash);
}

/* Returns the page that a record belongs to, or NULL if memory runs out. */
static struct leap_file_page *page_for(struct leap_capture *capture,
				       const struct leap_record *record,
				       bool fresh)
{
	const struct leap_file_page next = {
		.offset = record->offset,
		.first_mark = capture->marks.captured_count
	};
	struct leap_file_page *page;

	if ((fresh || !capture->pages.count) && LEAP_PUSH(capture->pages, next))
		return NULL;
	page = &capture->pages.at[capture->pages.count - 1];
	page->hash = leap_record_hash(record, page->hash);
	return page;
}

static int extend_segments(struct leap_track *track,
			   const struct leap_block *block,
			   const struct leap_disk_start *start)
{
	uint32_t number = block->segment;
	struct leap_segment fresh = { .number = number,
				      .first_block = track->block_count,
				      .block_count = 1,
				      .begin_s = block->begin_s,
				      .end_s = block->end_s };

	if (track->segments.count) {
		struct leap_segment *last =
			&track->segments.at[track->segments.count - 1];

		if (number < last->number ||
		    (number == last->number && block->begin_s < last->end_s))
			return -EBADMSG;
		if (number == last->number) {
			last->block_count++;
			last->end_s = block->end_s;
			return 0;
		}
	}
	if (start->segment == number) {
		fresh.start_index = start->first_index;
		fresh.not_before_ticks = start->not_before_ticks;
	}
	return LEAP_PUSH(track->segments, fresh);
}

/* Returns the stream's group in the last page, or NULL if it has none. */
static struct leap_block_group *open_group(const struct leap_capture *capture,
					   const struct leap_track *track)
{
	size_t count = track->groups.count;

	return count && track->groups.at[count - 1].page + 1 ==
				       capture->pages.count ?
		       &track->groups.at[count - 1] :
		       NULL;
}

static int begin_group(struct leap_stream_index *index, size_t page,
		       const struct leap_block *block)
{
	const struct leap_block_group group = {
		.begin_s = block->begin_s,
		.end_s = block->begin_s,
		.first_block = index->track.block_count,
		.segment = block->segment,
		.page = (uint32_t)page,
		.seamless = true,
	};
	const struct leap_group_digest nothing = { .min = INFINITY,
						   .max = -INFINITY,
						   .flags = LEAP_DIGEST_STEPS };

	for (size_t i = 0; i < index->all_digests; i++)
		if (LEAP_PUSH(index->sums, nothing))
			return -ENOMEM;
	return LEAP_PUSH(index->track.groups, group);
}

static void add_digest(struct leap_group_digest *sum, const char *stored,
		       bool is_first)
{
	struct leap_digest digest;
	struct leap_steps steps;

	memcpy(&digest, stored, sizeof(digest));
	steps = leap_steps_stored(&digest);
	sum->integral += digest.integral;
	sum->min = leap_min(sum->min, digest.min);
	sum->max = leap_max(sum->max, digest.max);
	sum->first = is_first ? digest.first : sum->first;
	sum->last = digest.last;
	sum->steps.sharp += steps.sharp;
	sum->steps.scatter += steps.scatter;
	sum->flags &= digest.flags | ~LEAP_DIGEST_STEPS;
	sum->flags |= digest.flags & ~LEAP_DIGEST_STEPS;
}

static int add_to_group(struct leap_capture *capture,
			const struct leap_record *record,
			const struct leap_block *block, size_t digests)
{
	struct leap_stream_index *index =
		&capture->streams[record->frame.stream];
	struct leap_block_group *group = open_group(capture, &index->track);
	const char *stored = record->head + sizeof(struct leap_disk_block);

	if (!page_for(capture, record,
		      group && group->block_count == LEAP_GROUP_BLOCKS) ||
	    (!open_group(capture, &index->track) &&
	     begin_group(index, capture->pages.count - 1, block)))
		return -ENOMEM;
	group = &index->track.groups.at[index->track.groups.count - 1];
	for (size_t i = 0; i < digests; i++)
		add_digest(&index->sums.at[index->sums.count -
					   index->all_digests + i],
			   stored + i * sizeof(struct leap_digest),
			   !group->block_count);
	group->seamless &= block->segment == group->segment &&
			   block->begin_s == group->end_s;
	group->end_s = block->end_s;
	group->block_count++;
	if (digests == index->all_digests &&
	    index->full_blocks == index->track.block_count)
		index->full_blocks++;
	return 0;
}

/*
 * Returns whether `later` was delayed less than `earlier`. The pairs so far
 * give the counter's rate well enough to tell.
 */
static bool is_prompter(const struct leap_marks *marks,
			const struct leap_track_arrival *later,
			const struct leap_track_arrival *earlier)
{
	return !(marks->ticks_per_second > 0) ||
	       leap_ticks_since(later->ticks, earlier->ticks) <
		       marks->ticks_per_second *
			       (later->stream_s - earlier->stream_s);
}

/*
 * Returns the stamp of one scan, or else the block's beginning. One stamp
 * cannot be checked, but a wrong one within the block only makes the arrivals
 * look more uneven, which widens their bound.
 */
static double read_stamp_s(const struct leap_capture *capture,
			   const struct leap_stream *stream,
			   const struct leap_block *block, uint64_t scan)
{
	int64_t ns;
	uint64_t offset =
		leap_part_range(stream, block, LEAP_PART_STAMPS).offset +
		scan * sizeof(ns);

	if (pread(capture->fd, &ns, sizeof(ns), (off_t)offset) != sizeof(ns) ||
	    (double)ns / 1e9 > block->end_s)
		return block->begin_s;
	return leap_max((double)ns / 1e9, block->begin_s);
}

static int add_arrival(struct leap_capture *capture, size_t stream,
		       const struct leap_block *block)
{
	const struct leap_stream *about = &capture->header.streams[stream];
	struct leap_track *track = &capture->streams[stream].track;
	struct leap_track_arrival arrival = {
		leap_block_arrived_s(about, block, NULL), block->arrival_ticks,
		track->block_count
	};
	uint64_t scan = block->arrival_index - block->first_index;
	size_t in_segment = track->segments.at[block->segment].block_count - 1;
	size_t run_start = arrival.block - in_segment % LEAP_ARRIVAL_BLOCKS;
	size_t count = track->arrivals.count;
	bool opens = !count || track->arrivals.at[count - 1].block < run_start;
	bool needs_stamp = about->stamped && scan + 1 < block->scan_count;

	if (isnan(arrival.stream_s))
		return 0;
	/* Taking the scans for evenly spaced saves reading most stamps. */
	if (needs_stamp)
		arrival.stream_s += (block->end_s - block->begin_s) *
				    (double)scan / (block->scan_count - 1);
	if (!opens && !is_prompter(&capture->marks, &arrival,
				   &track->arrivals.at[count - 1]))
		return 0;
	if (needs_stamp)
		arrival.stream_s = read_stamp_s(capture, about, block, scan);
	if (opens)
		return LEAP_PUSH(track->arrivals, arrival);
	if (is_prompter(&capture->marks, &arrival,
			&track->arrivals.at[count - 1]))
		track->arrivals.at[count - 1] = arrival;
	return 0;
}

static int add_block(struct leap_capture *capture,
		     const struct leap_record *record)
{
	struct leap_stream_index *index =
		&capture->streams[record->frame.stream];
	struct leap_track *track = &index->track;
	struct leap_block block;
	int digests = leap_block_from_record(capture, record, &block);
	int ret = digests < 0 ? digests :
				extend_segments(track, &block, &index->start);

	if (ret)
		return ret;
	block.segment = (uint32_t)track->segments.count - 1;
	if (add_to_group(capture, record, &block, (size_t)digests) ||
	    add_arrival(capture, record->frame.stream, &block))
		return -ENOMEM;
	track->block_count++;
	track->scan_count += block.scan_count - block.lead;
	track->longest_block_scans =
		MAX(track->longest_block_scans, block.scan_count);
	return 0;
}

static int add_gap(struct leap_track *track, const struct leap_record *record)
{
	struct leap_disk_gap gap;

	if (read_head(record, &gap, sizeof(gap)))
		return -EBADMSG;
	return LEAP_PUSH(track->gaps, gap);
}

static int add_marks(struct leap_capture *capture,
		     const struct leap_record *record)
{
	size_t count = record->frame.head_bytes / sizeof(struct leap_mark);
	size_t pages = capture->pages.count;
	uint64_t last_ticks = capture->last_mark_ticks;
	struct leap_file_page *page;
	struct leap_mark mark;

	for (size_t i = 0; i < count; i++) {
		memcpy(&mark, record->head + i * sizeof(mark), sizeof(mark));
		if (mark.after_ticks < mark.before_ticks ||
		    mark.before_ticks < last_ticks)
			return -EBADMSG;
		last_ticks = mark.before_ticks;
	}
	page = page_for(capture, record,
			pages && capture->pages.at[pages - 1].mark_count >=
					 PAGE_MARKS);
	if (!page)
		return -ENOMEM;
	page->mark_count += count;
	page->mark_ticks = capture->last_mark_ticks = last_ticks;
	capture->marks.captured_count += count;
	return 0;
}

static int add_pair(struct leap_capture *capture,
		    const struct leap_record *record)
{
	struct leap_marks *marks = &capture->marks;
	size_t count = marks->pairs.count;
	struct leap_pair pair;

	if (read_head(record, &pair, sizeof(pair)) ||
	    (count && pair.ticks <= marks->pairs.at[count - 1].ticks))
		return -EBADMSG;
	if (LEAP_PUSH(marks->pairs, pair))
		return -ENOMEM;
	marks->ticks_per_second = leap_pairs_rate_on(
		&capture->rate, marks->pairs.at, marks->pairs.count);
	return 0;
}

static int add_record(struct leap_capture *capture,
		      const struct leap_record *record)
{
	size_t stream = record->frame.stream;
	struct leap_stream_index *index;

	if (record->frame.type > LEAP_RECORD_END)
		return 0;
	if (stream >= capture->header.stream_count)
		return -EBADMSG;
	index = &capture->streams[stream];
	switch (record->frame.type) {
	case LEAP_RECORD_BLOCK:
		return add_block(capture, record);
	case LEAP_RECORD_GAP:
		return add_gap(&index->track, record);
	case LEAP_RECORD_MARKS:
		return add_marks(capture, record);
	case LEAP_RECORD_PAIR:
		return add_pair(capture, record);
	case LEAP_RECORD_START:
		return read_head(record, &index->start, sizeof(index->start));
	case LEAP_RECORD_END:
		capture->whole = true;
		return 0;
	default:
		return -EBADMSG;
	}
}

int leap_index_skip_to(struct leap_capture *capture, uint64_t offset)
{
	const struct leap_file_range damage = {
		capture->indexed_bytes, offset - capture->indexed_bytes
	};

	capture->damaged_bytes += damage.bytes;
	return damage.bytes ? LEAP_PUSH(capture->damage, damage) : 0;
}

static void place_digests(struct leap_stream_index *index,
			  const struct leap_board *board, size_t stream)
{
	struct leap_series others[LEAP_MAX_OTHER_DIGESTS];
	size_t rails[LEAP_MAX_SERIES];
	size_t count = leap_series_list(board, stream, LEAP_RAIL_POWER, rails);

	for (size_t i = 0; i < count; i++)
		index->places[LEAP_RAIL_POWER][rails[i]] = (uint16_t)i;
	index->power_digests = index->all_digests = count;
	count = leap_series_list_others(board, stream, others);
	for (size_t i = 0; i < count; i++)
		index->places[others[i].quantity][others[i].rail] =
			(uint16_t)index->all_digests++;
}

void leap_index_begin(struct leap_capture *capture)
{
	struct leap_marks *marks = &capture->marks;

	for (size_t i = 0; i < capture->header.stream_count; i++)
		place_digests(&capture->streams[i], &capture->header.board, i);
	marks->capture = capture;
	marks->read = leap_capture_mark;
	marks->by_load =
		!strcmp(capture->header.board.sync.line, LEAP_LINE_LOAD);
	memcpy(marks->boot_id, capture->header.boot_id, LEAP_BOOT_ID_SIZE);
}

static int index_record(void *context, const struct leap_record *record)
{
	struct leap_capture *capture = context;
	int ret = add_record(capture, record);

	if (ret == -EBADMSG)
		ret = leap_index_skip_to(capture, leap_record_end(record));
	else if (!ret)
		ret = leap_index_skip_to(capture, record->offset);
	capture->indexed_bytes = leap_record_end(record);
	capture->fingerprint = leap_record_hash(record, capture->fingerprint);
	return ret;
}

int leap_index_records(struct leap_capture *capture,
		       struct leap_records *records)
{
	return leap_records_each(records, STRETCH_BYTES, index_record, capture);
}
