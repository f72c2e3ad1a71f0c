/*
 * Opens a capture for reading. Opening walks through every record and skips
 * damage, but keeps only a summary of each group of blocks. The blocks' heads
 * and the marks are read again on demand, and the samples stay in the file
 * until capture/block_reader.h reads them. Several threads may use an open
 * capture at once, except during leap_capture_extend().
 */
#ifndef LEAP_CAPTURE_READER_H
#define LEAP_CAPTURE_READER_H

#include "base/file.h"
#include "capture/format.h"
#include "capture/header.h"
#include "capture/series.h"
#include "capture/steps.h"

/* The most blocks that a group has. That is usually half a minute. */
#define LEAP_GROUP_BLOCKS 128
/* A track keeps one arrival for each run of this many blocks. */
#define LEAP_ARRIVAL_BLOCKS 32

/* A block holds consecutive scans of one stream. */
struct leap_block {
	uint64_t parts_offset; /* where its samples begin in the file */
	uint64_t first_index; /* of the first stored scan */
	uint32_t scan_count; /* at most LEAP_MAX_BLOCK_SCANS */
	uint32_t segment; /* an index into the track's segments */
	bool lead; /* its first scan repeats the last of the block before */
	/* The time that it covers, on the stream's clock. */
	double begin_s;
	double end_s;
	/* Scan `arrival_index` had been taken by these ticks; 0 if unknown. */
	uint64_t arrival_index;
	uint64_t arrival_ticks;
};

/* Blocks whose times are known relative to each other. It may have gaps. */
struct leap_segment {
	uint32_t number; /* as written; damage may have lost earlier segments */
	size_t first_block;
	size_t block_count; /* at least 1 */
	double begin_s;
	double end_s;
	/* Scan `start_index` was not taken before these ticks; 0 if unknown. */
	uint64_t start_index;
	uint64_t not_before_ticks;
};

/* Consecutive blocks of one stream. */
struct leap_block_group {
	/* Those of its first block and its last, each on its segment's clock.
	 */
	double begin_s;
	double end_s;
	size_t first_block;
	uint32_t block_count; /* at least 1 */
	uint32_t segment; /* of its first block */
	uint32_t page; /* the stretch of the file that holds it */
	bool seamless; /* it has one segment, and no gap between its blocks */
};

/* The digests of one series in all the blocks of a group, taken together. */
struct leap_group_digest {
	double integral; /* over the stream's own seconds */
	double min;
	double max;
	double first;
	double last;
	struct leap_steps steps;
	/* LEAP_DIGEST_STEPS if every block has it; the others if any has. */
	uint32_t flags;
};

/* The sample at `stream_s` had been taken by the host's `ticks`. */
struct leap_track_arrival {
	double stream_s;
	uint64_t ticks;
	size_t block;
};

/* What the capture holds of one stream. The arrays are in order of time. */
struct leap_track {
	LEAP_ARRAY(struct leap_segment) segments;
	LEAP_ARRAY(struct leap_disk_gap) gaps;
	LEAP_ARRAY(struct leap_block_group) groups; /* they hold every block */
	/* The least delayed of each run of blocks within a segment. */
	LEAP_ARRAY(struct leap_track_arrival) arrivals;
	size_t block_count;
	size_t longest_block_scans;
	uint64_t scan_count; /* a scan that leads a block is counted once */
};

struct leap_capture;

/*
 * Opens and indexes the file, and warns if it is cut short or damaged. Returns
 * 0 or a negative errno, which is -EBADMSG if the file has no usable header.
 * The caller frees `*capture` with leap_capture_close().
 */
int leap_capture_open(const char *path, struct leap_capture **capture,
		      struct leap_diag *diag);

/*
 * Takes in the records that have been appended since the capture was opened or
 * last extended. The capture is then as if it had just been opened, and gives
 * the same warnings. Block readers and pointers into a track's arrays must not
 * outlive this call. Returns 0 or a negative errno, after which the capture can
 * only be closed.
 */
int leap_capture_extend(struct leap_capture *capture, struct leap_diag *diag);

/*
 * Returns 0, or a negative errno with a message if blocks or marks could not be
 * read again, because the file changed or failed or memory ran out. Such blocks
 * have no digests and damaged samples, and such marks are all at one moment.
 * leap_check_omissions() gives the same error, so no command can overlook it.
 */
int leap_capture_check(const struct leap_capture *capture,
		       struct leap_diag *diag);

/*
 * Closes the file and frees the capture, with all that the functions below
 * have returned pointers to. NULL is harmless.
 */
void leap_capture_close(struct leap_capture *capture);

/* Returns the name by which messages call the capture. */
const char *leap_capture_path(const struct leap_capture *capture);

/* Changes what leap_capture_path() returns. */
void leap_capture_rename(struct leap_capture *capture, const char *name);

/* Returns the header, whose board is bound to its streams. */
const struct leap_header *
leap_capture_header(const struct leap_capture *capture);

/* Returns the marks of the host that sampled, which are empty in an import. */
const struct leap_marks *leap_capture_marks(const struct leap_capture *capture);

/* Returns the segments, gaps and counts of one stream. */
const struct leap_track *leap_capture_track(const struct leap_capture *capture,
					    size_t stream);

/* Returns a stream's block. Blocks count from 0, in order of time. */
struct leap_block leap_capture_block(const struct leap_capture *capture,
				     size_t stream, size_t block);

/*
 * Returns the first block from `first` to `last` that reaches `at_s`, or else
 * `last`. Those blocks must be of one segment.
 */
size_t leap_capture_block_at(const struct leap_capture *capture, size_t stream,
			     size_t first, size_t last, double at_s);

/* Returns the index in its track's `groups` of the group that holds a block. */
size_t leap_capture_group_of(const struct leap_capture *capture, size_t stream,
			     size_t block);

/*
 * Returns how many marks the file has before the page that holds a block, or
 * all of them for the block after the last.
 */
size_t leap_capture_marks_before(const struct leap_capture *capture,
				 size_t stream, size_t block);

/*
 * Returns the time of the last scan that is known to have been taken by a
 * block's `arrival_ticks`, or NAN if there is none. `stamps_ns` are those of a
 * stamped block. If they are NULL, the result may be earlier than it could be.
 */
double leap_block_arrived_s(const struct leap_stream *stream,
			    const struct leap_block *block,
			    const int64_t *stamps_ns);

/*
 * Finds the digests of a series of the capture's own board, in `count` blocks
 * of one group. leap_series_list() must list the series for the stream. Returns
 * false if the capture lacks any, as older ones do of current and voltage.
 */
bool leap_capture_digests(const struct leap_capture *capture, size_t stream,
			  size_t first_block, size_t count,
			  struct leap_series series,
			  struct leap_digest *digests);

/* Does the same for one block. */
static inline bool leap_capture_digest(const struct leap_capture *capture,
				       size_t stream, size_t block,
				       struct leap_series series,
				       struct leap_digest *digest)
{
	return leap_capture_digests(capture, stream, block, 1, series, digest);
}

/*
 * Finds the sum of a whole group's digests, without reading the file. Returns
 * false if any of its blocks lacks the digest.
 */
bool leap_capture_group_digest(const struct leap_capture *capture,
			       size_t stream, size_t group,
			       struct leap_series series,
			       struct leap_group_digest *digest);

/* Returns whether the capture's writer closed it. */
bool leap_capture_is_whole(const struct leap_capture *capture);

/* Returns how many bytes were skipped as damaged. A cut end does not count. */
uint64_t leap_capture_damaged_bytes(const struct leap_capture *capture);

/* Returns a hash of every record that was read. */
uint64_t leap_capture_fingerprint(const struct leap_capture *capture);

#endif
