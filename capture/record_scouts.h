/*
 * Walks through a long capture with two threads. Each record's head costs a
 * system call, so two scouts fetch them ahead, from alternate stretches of the
 * file.
 */
#ifndef LEAP_CAPTURE_RECORD_SCOUTS_H
#define LEAP_CAPTURE_RECORD_SCOUTS_H

#include "capture/record_walk.h"

/* Takes a record. Returns 0, or a negative errno that ends the walk. */
typedef int leap_record_fn(void *context, const struct leap_record *record);

/*
 * Calls `take` with just the records that leap_records_next() would give, in
 * their order. The calls never overlap, but may come from another thread. Each
 * scout covers `stretch_bytes` at a time. Returns 0 or a negative errno.
 */
int leap_records_each(struct leap_records *records, uint64_t stretch_bytes,
		      leap_record_fn *take, void *context);

#endif
