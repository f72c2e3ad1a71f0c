/*
 * A sampler is the real-time thread that moves one device's scans into a ring,
 * from which the writer's thread takes them. That thread never allocates or
 * touches the disk. Scans that do not fit become a gap of known length.
 */
#ifndef LEAP_ACQUIRE_SAMPLER_H
#define LEAP_ACQUIRE_SAMPLER_H

#include "acquire/devices/device.h"
#include "base/thread.h"

struct leap_sampler;

/*
 * Returns a sampler that will end after `scan_limit` scans, lost ones included,
 * or never for UINT64_MAX. Returns NULL without memory. The device and the
 * stream must outlive it, and the caller frees it with leap_sampler_free().
 */
struct leap_sampler *leap_sampler_new(struct leap_device *device,
				      const struct leap_stream *stream,
				      uint64_t scan_limit);

/* Frees a sampler whose thread is not running. NULL is harmless. */
void leap_sampler_free(struct leap_sampler *sampler);

/* Returns the sampler's thread, which the caller starts and stops. */
struct leap_thread *leap_sampler_thread(struct leap_sampler *sampler);

/* Locks the rings in memory, and returns whether that was allowed. */
bool leap_sampler_lock(const struct leap_sampler *sampler);

/*
 * Makes the sampler read often from `from_ns` of CLOCK_MONOTONIC on, because
 * someone will be waiting for its scans. Before that it wakes seldom, to save
 * energy. A new sampler hurries from time 0.
 */
void leap_sampler_hurry_from(struct leap_sampler *sampler, int64_t from_ns);

/*
 * Has the sampler's thread call `call` after each of its reads. The call must
 * not block. Set it before the thread starts.
 */
void leap_sampler_after_read(struct leap_sampler *sampler,
			     void (*call)(void *context), void *context);

/*
 * Lets the sampler's thread sleep whenever it need not hurry. Another real-time
 * thread, which wakes anyway, must then call leap_sampler_fetch() at least
 * every LEAP_READ_EVERY_NS. The device's style must be LEAP_READ_FETCHES.
 */
void leap_sampler_lend(struct leap_sampler *sampler);

/*
 * Reads what the device holds, if the sampler is lent and no other thread is
 * reading. `since_ns` is the time since the previous call. An error ends the
 * sampler's thread, and is that thread's result.
 */
void leap_sampler_fetch(struct leap_sampler *sampler, int64_t since_ns);

/*
 * Returns the time of CLOCK_MONOTONIC up to which scans have surely been read,
 * or 0 before the first scan.
 */
int64_t leap_sampler_covered_ns(const struct leap_sampler *sampler);

/*
 * Appends what the ring holds, and any gaps, to the writer's `stream`. Only the
 * writer's thread may call it. Returns 0, or the writer's negative errno.
 */
int leap_sampler_drain(struct leap_sampler *sampler, struct leap_writer *writer,
		       size_t stream);

/*
 * Drains a sampler whose thread has stopped, including a loss at the very end,
 * and warns `diag` of all its losses. Returns 0, or the writer's negative
 * errno.
 */
int leap_sampler_finish(struct leap_sampler *sampler,
			struct leap_writer *writer, size_t stream,
			struct leap_diag *diag);

#endif
