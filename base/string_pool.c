#include "base/string_pool.h"

#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/big_array.h"

#define FIRST_BYTES 1024

/* Strings must not move, so each full chunk is followed by a larger one. */
struct chunk {
	struct chunk *previous;
	char text[];
};

struct leap_string_pool {
	struct chunk *chunk;
	size_t chunk_bytes;
	size_t used_bytes; /* of that chunk */
	const char *last; /* the latest copy */
	void *entries; /* a tsearch() tree of struct leap_pooled */
	size_t entry_count;
};

struct leap_string_pool *leap_pool_new(void)
{
	return calloc(1, sizeof(struct leap_string_pool));
}

static bool add_chunk(struct leap_string_pool *pool, size_t least_bytes)
{
	size_t bytes = 2 * pool->chunk_bytes + least_bytes + FIRST_BYTES;
	struct chunk *chunk = leap_big_new(sizeof(*chunk) + bytes, 1);

	if (!chunk)
		return false;
	chunk->previous = pool->chunk;
	pool->chunk = chunk;
	pool->chunk_bytes = bytes;
	pool->used_bytes = 0;
	return true;
}

const char *leap_pool_copy(struct leap_string_pool *pool, const char *text)
{
	size_t bytes = strlen(text) + 1;

	if (pool->last && !strcmp(pool->last, text))
		return pool->last;
	if (bytes > pool->chunk_bytes - pool->used_bytes &&
	    !add_chunk(pool, bytes))
		return NULL;
	pool->last = memcpy(LEAP_BIG_AT(pool->chunk->text, pool->used_bytes),
			    text, bytes);
	pool->used_bytes += bytes;
	return pool->last;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(((const struct leap_pooled *)left)->text,
		      ((const struct leap_pooled *)right)->text);
}

struct leap_pooled *leap_pool_find(const struct leap_string_pool *pool,
				   const char *text)
{
	struct leap_pooled **found = tfind(
		&(struct leap_pooled){ .text = text }, &pool->entries, by_text);

	return found ? *found : NULL;
}

struct leap_pooled *leap_pool_intern(struct leap_string_pool *pool,
				     const char *text)
{
	struct leap_pooled *entry = leap_pool_find(pool, text);

	if (entry)
		return entry;
	entry = calloc(1, sizeof(*entry));
	if (entry)
		entry->text = leap_pool_copy(pool, text);
	if (entry && entry->text && tsearch(entry, &pool->entries, by_text)) {
		pool->entry_count++;
		return entry;
	}
	free(entry);
	return NULL;
}

size_t leap_pool_count(const struct leap_string_pool *pool)
{
	return pool->entry_count;
}

void leap_pool_free(struct leap_string_pool *pool)
{
	if (!pool)
		return;
	tdestroy(pool->entries, free);
	while (pool->chunk) {
		struct chunk *previous = pool->chunk->previous;

		leap_big_free(pool->chunk);
		pool->chunk = previous;
	}
	free(pool);
}
