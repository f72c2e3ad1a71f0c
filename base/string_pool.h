/*
 * Copies of many strings, such as a control file's tags and descriptions, that
 * are freed all at once. They are kept in big arrays; see base/big_array.h.
 */
#ifndef LEAP_BASE_STRING_POOL_H
#define LEAP_BASE_STRING_POOL_H

#include <stddef.h>
#include <stdint.h>

struct leap_string_pool;

/* The one entry that a pool has for all equal strings that were interned. */
struct leap_pooled {
	const char *text;
	uint32_t count; /* starts at 0, and is the caller's to use */
};

/*
 * Returns an empty pool, or NULL if memory runs out. The caller frees it with
 * leap_pool_free().
 */
struct leap_string_pool *leap_pool_new(void);

/* Returns a copy that the pool owns, or NULL if memory runs out. */
const char *leap_pool_copy(struct leap_string_pool *pool, const char *text);

/* Returns the entry of an interned `text`, or NULL if there is none. */
struct leap_pooled *leap_pool_find(const struct leap_string_pool *pool,
				   const char *text);

/*
 * Returns the pool's entry for `text`, adding one if there is none, or NULL if
 * memory runs out. Equal strings can then be compared by their pointers.
 */
struct leap_pooled *leap_pool_intern(struct leap_string_pool *pool,
				     const char *text);

/* Returns how many different strings were interned. */
size_t leap_pool_count(const struct leap_string_pool *pool);

/* Frees the pool with all its strings and entries. `pool` may be NULL. */
void leap_pool_free(struct leap_string_pool *pool);

#endif
