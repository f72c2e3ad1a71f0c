/* Reads what belongs to another process, which leap must not trust. */
#ifndef LEAP_ACQUIRE_STACKS_FOREIGN_H
#define LEAP_ACQUIRE_STACKS_FOREIGN_H

#include <stdint.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/print.h"

/* Returns the path at which leap finds what the process calls `path`. */
struct leap_path leap_foreign_path(uint32_t pid, const char *path);

/*
 * Opens `path` for reading if it is a regular file that is not empty, and sets
 * `*status`. No device or pipe is ever opened. `flags` is 0 or O_NOFOLLOW.
 * Returns a descriptor that the caller closes, or -1.
 */
int leap_foreign_open(const char *path, int flags, struct stat *status);

/* Returns when the file was last written, on CLOCK_MONOTONIC. */
int64_t leap_foreign_written_ns(const struct stat *status);

/* Copies from the process's memory. Returns 0 or a negative errno. */
int leap_foreign_read(uint32_t pid, uint64_t address, void *to, size_t bytes);

/*
 * Copies `item_bytes` from each of `count` addresses, up to IOV_MAX, in one
 * call. Returns how many came before the first that cannot be read.
 */
size_t leap_foreign_gather(uint32_t pid, const uint64_t *addresses,
			   size_t count, void *to, size_t item_bytes);

#endif
