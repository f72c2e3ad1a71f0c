/*
 * Writes a capture. Only one thread may use a writer at a time, and any call
 * may block on the disk. Functions that return an int return 0 or a negative
 * errno. After the first failure every call fails with the same code, and the
 * file stays readable up to that point.
 */
#ifndef LEAP_CAPTURE_WRITER_H
#define LEAP_CAPTURE_WRITER_H

#include "capture/format.h"
#include "capture/header.h"
#include "capture/series.h"

struct leap_writer;

/* Consecutive scans of one stream. */
struct leap_scans {
	const void *codes; /* scan after scan, in the stream's code */
	const int64_t *stamps_ns; /* stamped streams only; rising */
	size_t count;
	uint64_t arrival_ticks; /* all had been taken by then; 0 if unknown */
};

/*
 * Where a capture goes: into a new file at `path` or, if that is NULL, to
 * `write`. The hooks are called on the writer's thread, and all but `write`
 * may be NULL. One that fails returns a negative errno, which ends the capture.
 */
struct leap_sink {
	const char *path;
	/* Takes the file's preamble, and then a whole record at a time. */
	int (*write)(void *context, const void *data, size_t bytes,
		     struct leap_diag *diag);
	/* Is called after the header, and after each leap_writer_flush(). */
	int (*flush)(void *context, struct leap_diag *diag);
	/* Replaces the end record, for a sink that has more to add first. */
	void (*end)(void *context);
	/* Takes each block of each series that leap_series_list() gives. */
	void (*trace)(void *context, size_t stream, struct leap_series series,
		      const struct leap_trace *trace);
	/* Is told of each leap_writer_gap(). */
	void (*gap)(void *context, size_t stream, uint64_t lost_scans);
	void *context;
	double block_s; /* the length of a full block; 0 for a quarter second */
};

/*
 * Starts a capture in `sink`, which it copies, and writes the header. The
 * `header`, with its board bound, and `diag`, which takes every later error,
 * must outlive the writer. Returns 0 or a negative errno. The caller ends the
 * writer with leap_writer_close() or leap_writer_abandon().
 */
int leap_writer_open(const struct leap_sink *sink,
		     const struct leap_header *header, struct leap_diag *diag,
		     struct leap_writer **writer);

/* Buffers the scans, and writes each block that they fill. */
int leap_writer_append(struct leap_writer *writer, size_t stream,
		       const struct leap_scans *scans);

/*
 * Records that `lost_scans` scans were lost. 0 means an unknown number, and
 * starts a new segment, whose position in time sync has to find again.
 */
int leap_writer_gap(struct leap_writer *writer, size_t stream,
		    uint64_t lost_scans, enum leap_gap_cause cause);

/* Records that the next segment had not begun by `not_before_ticks`. */
int leap_writer_start(struct leap_writer *writer, size_t stream,
		      uint64_t not_before_ticks);

/* Records marks. It drops any mark whose counter readings go backwards. */
int leap_writer_marks(struct leap_writer *writer, const struct leap_mark *marks,
		      size_t count);

/* Records a pair of clock readings, unless its counter has not advanced. */
int leap_writer_pair(struct leap_writer *writer, const struct leap_pair *pair);

/* Returns the counter's rate from the pairs so far, or 0 if it is unknown. */
double leap_writer_counter_hz(const struct leap_writer *writer);

/* Writes the scans that are buffered, as short blocks. */
int leap_writer_flush(struct leap_writer *writer);

/* Returns the series' mean over its latest block, or NAN if unknown. */
double leap_writer_recent(const struct leap_writer *writer,
			  struct leap_series series);

/*
 * Waits until all that was written is on the disk. Another thread may call it,
 * with a `diag` of its own.
 */
int leap_writer_persist(const struct leap_writer *writer,
			struct leap_diag *diag);

/*
 * Flushes, marks the capture as whole, and frees the writer. NULL is harmless.
 */
int leap_writer_close(struct leap_writer *writer);

/* Flushes and frees the writer, but leaves the capture marked as cut short. */
void leap_writer_abandon(struct leap_writer *writer);

#endif
