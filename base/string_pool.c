#include "base/string_pool.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct copy {
	struct copy *previous;
	char text[];
};

struct leap_string_pool {
	struct copy *last;
	void *entries; /* a tsearch() tree of struct leap_pooled */
};

struct leap_string_pool *leap_pool_new(void)
{
	return calloc(1, sizeof(struct leap_string_pool));
}

const char *leap_pool_copy(struct leap_string_pool *pool, const char *text)
{
	size_t bytes = strlen(text) + 1;
	struct copy *copy;

	if (pool->last && !strcmp(pool->last->text, text))
		return pool->last->text;
	copy = malloc(sizeof(*copy) + bytes);
	if (!copy)
		return NULL;
	copy->previous = pool->last;
	pool->last = copy;
	return memcpy(copy->text, text, bytes);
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
	if (entry && entry->text && tsearch(entry, &pool->entries, by_text))
		return entry;
	free(entry);
	return NULL;
}

void leap_pool_free(struct leap_string_pool *pool)
{
	if (!pool)
		return;
	tdestroy(pool->entries, free);
	while (pool->last) {
		struct copy *previous = pool->last->previous;

		free(pool->last);
		pool->last = previous;
	}
	free(pool);
}
