/* The inside of an open capture, for the files of capture/ alone. */
#ifndef LEAP_CAPTURE_READER_PRIVATE_H
#define LEAP_CAPTURE_READER_PRIVATE_H

#include "capture/clock.h"
#include "capture/reader.h"
#include "capture/record_walk.h"

#define LEAP_CHECKSUM_BYTES sizeof(uint64_t)

/* A range of bytes in the file. */
struct leap_file_range {
	uint64_t offset;
	uint64_t bytes;
};

/*
 * A stretch of the file, which ends where the next page begins. It holds at
 * most one group of each stream, and is read again as a whole.
 */
struct leap_file_page {
	uint64_t offset;
	size_t first_mark;
	size_t mark_count;
	uint64_t mark_ticks; /* when its last mark began */
	uint64_t hash; /* of its blocks' and marks' records */
};

/* The index of one stream. */
struct leap_stream_index {
	struct leap_track track;
	/* A block has the digests of power, and then those of the others. */
	size_t power_digests;
	size_t all_digests;
	/* Each series' place among them. */
	uint16_t places[LEAP_STORED_QUANTITIES][LEAP_MAX_SERIES];
	size_t full_blocks; /* so many blocks from the first on have them all */
	LEAP_ARRAY(struct leap_group_digest) sums; /* all of each group's */
	struct leap_disk_start start; /* the latest start record */
};

struct leap_page_cache;

struct leap_capture {
	struct leap_path path;
	int fd;
	struct leap_header header;
	struct leap_stream_index streams[LEAP_MAX_STREAMS];
	LEAP_ARRAY(struct leap_file_page) pages;
	struct leap_page_cache *cache;
	struct leap_marks marks;
	uint64_t last_mark_ticks;
	struct leap_rate_so_far rate;
	bool whole;
	/* The ranges that hold no usable record, and the sum of their sizes. */
	LEAP_ARRAY(struct leap_file_range) damage;
	uint64_t damaged_bytes;
	uint64_t file_bytes;
	uint64_t indexed_bytes; /* up to the end of the last record read */
	uint64_t fingerprint;
};

/*
 * Returns where one part of a block lies, with its checksum. The parts are the
 * channels in order, and then the stamps, which any higher `part` selects. The
 * stamps of a stream that is not stamped take no bytes.
 */
struct leap_file_range leap_part_range(const struct leap_stream *stream,
				       const struct leap_block *block,
				       size_t part);

/* Returns the size of all of a block's parts together. */
uint64_t leap_parts_bytes(const struct leap_stream *stream,
			  const struct leap_block *block);

/*
 * Indexes the records from `indexed_bytes` on, which is where `records` must
 * stand. Returns 0 or a negative errno.
 */
int leap_index_records(struct leap_capture *capture,
		       struct leap_records *records);

/*
 * Counts the bytes from `indexed_bytes` up to `offset` as damaged. Returns 0 or
 * -ENOMEM.
 */
int leap_index_skip_to(struct leap_capture *capture, uint64_t offset);

/* Prepares the index of a capture whose header has been read. */
void leap_index_begin(struct leap_capture *capture);

/*
 * Reads a block's record into `block`, but for its `segment`, which is left as
 * the file numbers it. Returns how many digests the record has, or -EBADMSG.
 */
int leap_block_from_record(const struct leap_capture *capture,
			   const struct leap_record *record,
			   struct leap_block *block);

/* Returns `hash` with the record mixed into it. */
uint64_t leap_record_hash(const struct leap_record *record, uint64_t hash);

/* Returns an empty cache for leap_page_cache_free(), or NULL. */
struct leap_page_cache *leap_page_cache_new(void);

/* Forgets a page that has grown. No other thread may be using the cache. */
void leap_page_cache_drop(struct leap_page_cache *cache, size_t page);

/* Frees the cache. NULL is harmless. */
void leap_page_cache_free(struct leap_page_cache *cache);

/*
 * Notes that something which was indexed could not be read again, for
 * leap_capture_check() and leap_check_omissions(). `cause` is a negative errno.
 */
void leap_capture_lose(const struct leap_capture *capture, int cause);

/* Returns one of the capture's marks. leap_marks_at() is the public way. */
struct leap_mark leap_capture_mark(const struct leap_capture *capture,
				   size_t index);

#endif
