/*
 * Reads the parts of blocks from the file and checks them, for block_reader.c.
 * It keeps those of the latest few blocks. Only one thread may use it.
 */
#ifndef LEAP_CAPTURE_PARTS_H
#define LEAP_CAPTURE_PARTS_H

#include "capture/block_reader.h"

struct leap_parts;

/*
 * Returns a store for the parts of `blocks` blocks, or NULL if memory runs out.
 * The caller frees it with free().
 */
struct leap_parts *leap_parts_new(const struct leap_capture *capture,
				  size_t blocks);

/* Selects a block for leap_parts_read(), and returns it. */
const struct leap_block *leap_parts_select(struct leap_parts *parts,
					   size_t stream, size_t block);

/* Does what leap_block_part() does, in the selected block. */
const void *leap_parts_read(struct leap_parts *parts, size_t part);

#endif
