/*
 * Reads the samples of a capture's blocks: as stored codes, or as traces of
 * power, current or voltage. It checks every checksum, and keeps the latest
 * results so that they are not read twice. Each thread needs its own reader.
 */
#ifndef LEAP_CAPTURE_BLOCK_READER_H
#define LEAP_CAPTURE_BLOCK_READER_H

#include "capture/reader.h"
#include "capture/series.h"

/* The part that holds a stamped block's times, as int64_t nanoseconds. */
#define LEAP_PART_STAMPS LEAP_MAX_CHANNELS

struct leap_block_reader;

/* What a reader reads. What these fields point to must outlive the reader. */
struct leap_block_source {
	const struct leap_capture *capture;
	/* A board that is bound to its streams, or NULL to read only parts. */
	const struct leap_board *board;
	enum leap_rail_quantity quantity; /* of every trace */
	/* Keep the traces of many blocks, for a caller that returns to them. */
	bool revisits;
	/*
	 * Another reader of the same thread, or NULL. A part that one of the
	 * two has read then serves both.
	 */
	struct leap_block_reader *beside;
	/* Is warned once if a trace is damaged. It may be NULL. */
	struct leap_diag *diag;
};

/*
 * Returns a new reader, or NULL if memory runs out. The caller frees it with
 * leap_block_reader_free().
 */
struct leap_block_reader *
leap_block_reader_new(struct leap_block_source source);

/* Frees the reader, with all its parts and traces. NULL is harmless. */
void leap_block_reader_free(struct leap_block_reader *reader);

/*
 * Frees `silent`, another thread's reader that has no `diag`. If that reader
 * met a damaged trace, `reader` gives the warning. `silent` may be NULL.
 */
void leap_block_reader_merge(struct leap_block_reader *reader,
			     struct leap_block_reader *silent);

/*
 * Returns one part of a block, or NULL if it is absent, damaged or unreadable.
 * `part` is a channel's index in the stream, for its packed codes, or
 * LEAP_PART_STAMPS. The result is valid until a call for another block, of this
 * reader or of one beside it.
 */
const void *leap_block_part(struct leap_block_reader *reader, size_t stream,
			    size_t block, size_t part);

/*
 * Returns the trace of `rail` over a block, or NULL if a part that it needs is
 * damaged. leap_series_list() must list the rail for this stream and the
 * reader's quantity. The result is valid until a call for another block.
 */
const struct leap_trace *leap_block_trace(struct leap_block_reader *reader,
					  size_t stream, size_t block,
					  size_t rail);

/*
 * Does the same for a caller that reads only the values between two shares of
 * the block's time, from 0 to 1, and a few on either side. The others may be
 * left undecoded.
 */
const struct leap_trace *leap_block_trace_part(struct leap_block_reader *reader,
					       size_t stream, size_t block,
					       size_t rail,
					       const double shares[2]);

#endif
