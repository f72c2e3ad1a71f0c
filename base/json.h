/*
 * Adds what cJSON lacks: exact numbers, 64-bit integers, size limits and files.
 *
 * The leap_json_add functions return false if memory runs out. They accept a
 * NULL parent, so a whole document can be built with `ok &= ...` and checked
 * once. With a NULL `key` they append to an array. The getters return
 * `fallback` if the key is absent or its value has another type.
 */
#ifndef LEAP_BASE_JSON_H
#define LEAP_BASE_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"

#define LEAP_MAX_JSON_BYTES (256U << 20)
#define LEAP_MAX_JSON_DEPTH 64
#define LEAP_MAX_JSON_VALUES 4000000

/* Adds `item` to `parent`, which then owns it. On failure it frees the item. */
bool leap_json_add(cJSON *parent, const char *key, cJSON *item);

/* Adds a number that reads back bit for bit, or null if it is not finite. */
bool leap_json_add_number(cJSON *parent, const char *key, double value);

/*
 * Adds a copy of `text`, with U+FFFD for each byte that is not UTF-8, or null
 * if `text` is NULL.
 */
bool leap_json_add_text(cJSON *parent, const char *key, const char *text);

/* Adds an integer as a string, since a JSON number holds only 53 bits. */
bool leap_json_add_u64(cJSON *parent, const char *key, uint64_t value);

/* Adds a signed integer as a string. */
bool leap_json_add_i64(cJSON *parent, const char *key, int64_t value);

/* Returns `json` if it was built `ok`. Otherwise frees it, and returns NULL. */
cJSON *leap_json_finish(cJSON *json, bool ok);

/* Returns the item at `key`, which `object` owns, or NULL. */
static inline cJSON *leap_json_item(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Returns the number at `key`. */
double leap_json_number(const cJSON *object, const char *key, double fallback);

/* Returns the string at `key`, which `object` owns. */
const char *leap_json_text(const cJSON *object, const char *key,
			   const char *fallback);

/* Returns an integer that leap_json_add_u64() stored. */
uint64_t leap_json_u64(const cJSON *object, const char *key, uint64_t fallback);

/* Returns an integer that leap_json_add_i64() stored. */
int64_t leap_json_i64(const cJSON *object, const char *key, int64_t fallback);

/* Returns the index in `names` of the string at `key`, or -1. */
int leap_json_choice(const cJSON *object, const char *key,
		     const char *const *names, size_t count);

/*
 * Returns the position at which `text` nests deeper than LEAP_MAX_JSON_DEPTH or
 * exceeds `most_values`, or NULL if it does neither.
 */
const char *leap_json_excess(const char *text, size_t bytes,
			     size_t most_values);

/*
 * Parses `text`. Returns NULL if it is not JSON or exceeds the limits above.
 * The caller frees the result with cJSON_Delete().
 */
cJSON *leap_json_parse(const char *text, size_t bytes);

/*
 * Works like leap_json_parse(), on a file that leap wrote itself. It also
 * returns NULL if the file is missing, unreadable or not a plain file.
 */
cJSON *leap_json_load(const char *path);

/*
 * Returns the text that leap_json_load() would parse, ending with a NUL, or
 * else NULL. The caller frees it with free().
 */
char *leap_json_load_text(const char *path, size_t *bytes);

/* Replaces `path` atomically. Returns 0 or a negative errno. */
int leap_json_save(const char *path, const cJSON *json, struct leap_diag *diag);

#endif
