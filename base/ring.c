#include "base/ring.h"

#include "base/cpu.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

int leap_ring_init(struct leap_ring *ring, size_t capacity, size_t item_bytes)
{
	void *items = mmap(NULL, capacity * item_bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (items == MAP_FAILED)
		return -ENOMEM;
	ring->items = items;
	ring->item_bytes = item_bytes;
	ring->capacity = capacity;
	atomic_init(&ring->written, 0);
	atomic_init(&ring->taken, 0);
	return 0;
}

bool leap_ring_lock(const struct leap_ring *ring)
{
	return !ring->items ||
	       !mlock(ring->items, ring->capacity * ring->item_bytes);
}

void leap_ring_free(struct leap_ring *ring)
{
	if (ring->items)
		munmap(ring->items, ring->capacity * ring->item_bytes);
	ring->items = NULL;
}

/* Returns how many of `count` items from `position` precede the wrap-around. */
static size_t stretch(const struct leap_ring *ring, uint64_t position,
		      uint64_t count, void **at)
{
	size_t index = (size_t)(position % ring->capacity);
	size_t to_end = ring->capacity - index;

	*at = ring->items + index * ring->item_bytes;
	return count < to_end ? (size_t)count : to_end;
}

size_t leap_ring_room(struct leap_ring *ring, void **at)
{
	uint64_t written = ring->written;

	return stretch(ring, written, ring->capacity - (written - ring->taken),
		       at);
}

void leap_ring_commit(struct leap_ring *ring, size_t count)
{
	ring->written += count;
}

size_t leap_ring_peek(struct leap_ring *ring, const void **at)
{
	uint64_t taken = ring->taken;
	void *first;
	size_t count = stretch(ring, taken, ring->written - taken, &first);

	*at = first;
	return count;
}

void leap_ring_release(struct leap_ring *ring, size_t count)
{
	ring->taken += count;
}

LEAP_EACH_WAKEUP bool leap_ring_push(struct leap_ring *ring, const void *item)
{
	void *at;

	if (!leap_ring_room(ring, &at))
		return false;
	memcpy(at, item, ring->item_bytes);
	leap_ring_commit(ring, 1);
	return true;
}

bool leap_ring_pop(struct leap_ring *ring, void *item)
{
	const void *at;

	if (!leap_ring_peek(ring, &at))
		return false;
	memcpy(item, at, ring->item_bytes);
	leap_ring_release(ring, 1);
	return true;
}
