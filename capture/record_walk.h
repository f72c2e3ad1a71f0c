/* Walks through a capture's records, and finds the next one after damage. */
#ifndef LEAP_CAPTURE_RECORD_WALK_H
#define LEAP_CAPTURE_RECORD_WALK_H

#include "base/array.h"
#include "capture/format.h"

/* A walk in progress. Callers may read the fields, but do not set them. */
struct leap_records {
	int fd;
	uint64_t file_bytes;
	uint64_t next_offset; /* where the latest record ended */
	/* The bytes that were read last, and their offset in the file. */
	LEAP_ARRAY(char) window;
	uint64_t window_offset;
};

/* A record whose checksum is correct. Its tail has not been read. */
struct leap_record {
	struct leap_disk_frame frame;
	const char *head; /* not aligned; valid until the walk moves on */
	uint64_t offset; /* of its frame, in the file */
	uint64_t tail_offset;
};

/* Returns the offset just past a record's tail. */
static inline uint64_t leap_record_end(const struct leap_record *record)
{
	return record->tail_offset + record->frame.tail_bytes;
}

/*
 * Begins a walk after the preamble of the open file `fd`, which the caller
 * still owns. Returns 0, or a negative errno with `errno` set. The caller ends
 * the walk with leap_records_end().
 */
int leap_records_begin(struct leap_records *records, int fd);

/*
 * Makes the walk go on at `offset`, and end at `end_offset`. A walk that has
 * only its `fd` set may begin in this way too.
 */
static inline void leap_records_seek(struct leap_records *records,
				     uint64_t offset, uint64_t end_offset)
{
	records->next_offset = offset;
	records->file_bytes = end_offset;
}

/* Frees the walk's memory. It does not close the file. */
void leap_records_end(struct leap_records *records);

/* Reads the next valid record. Returns 1, 0 at the end, or a negative errno. */
int leap_records_next(struct leap_records *records, struct leap_record *record);

/* Fills in the marker and checksum of a frame whose head follows it. */
void leap_record_seal(void *record);

#endif
