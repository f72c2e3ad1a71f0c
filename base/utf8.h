/*
 * Checks and measures users' text, which need not be valid UTF-8. The C library
 * decodes it under the C.UTF-8 locale, whatever locale the user has chosen. On
 * a system without that locale, only ASCII counts as valid.
 */
#ifndef LEAP_BASE_UTF8_H
#define LEAP_BASE_UTF8_H

#include <stddef.h>
#include <stdio.h>

/* U+FFFD, which stands in for bytes that cannot be decoded. */
#define LEAP_UTF8_REPLACEMENT "\xef\xbf\xbd"

/*
 * Returns the length in bytes of the character at `text`, or 0 if it is not
 * valid UTF-8. A NUL has a length of 1.
 */
size_t leap_utf8_length(const char *text);

/* Works like leap_utf8_length(), but also returns 0 for a control character. */
size_t leap_utf8_printable_length(const char *text);

/* Returns the position after the character or the invalid byte at `text`. */
const char *leap_utf8_next(const char *text);

/*
 * Returns a copy of `text` with U+FFFD for each invalid byte, or NULL if memory
 * runs out. The caller frees the copy with free().
 */
char *leap_utf8_mend(const char *text);

/*
 * Writes `text` with a space for each tab and newline, and '?' for each other
 * control character and invalid byte.
 */
void leap_utf8_put_printable(const char *text, FILE *out);

/* A text that is held by value, so that it can be an argument. */
struct leap_short_text {
	char text[256];
};

/*
 * Returns `text`, or if it is longer than `most_bytes`, its whole characters on
 * each side of "...". `most_bytes` must be from 5 to 255.
 */
struct leap_short_text leap_utf8_shorten(const char *text, size_t most_bytes);

/* Does the same with a text that fills over `columns`, which is at least 5. */
struct leap_short_text leap_utf8_fit(const char *text, int columns);

/* Returns how many terminal columns leap_utf8_put_printable() would fill. */
int leap_utf8_width(const char *text);

/*
 * Returns the field width that makes printf(), which counts bytes, pad `text`
 * to `columns` terminal columns. Pass it as the `*` of "%*s" or "%-*s".
 */
int leap_utf8_field(const char *text, int columns);

#endif
