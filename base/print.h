/* printf() for output that holds users' text, and for short phrases. */
#ifndef LEAP_BASE_PRINT_H
#define LEAP_BASE_PRINT_H

#include <stdio.h>

#include "base/diag.h"

/* The control codes that highlight text on a terminal, and that end it. */
#define LEAP_BOLD "\033[1m"
#define LEAP_YELLOW "\033[33m"
#define LEAP_RESET "\033[m"

/*
 * Works like fprintf(), but writes the result through
 * leap_utf8_put_printable(), so that users' text cannot send control codes to a
 * terminal. The only control characters kept are the newlines with which
 * `format` itself begins or ends. Write errors show in ferror(out).
 */
void leap_print(FILE *out, const char *format, ...) LEAP_PRINTF(2);

/*
 * Works like open_memstream(), whose stream silently drops what it finds no
 * memory for. With this one fclose() then fails. The stream cannot seek.
 */
FILE *leap_text_stream(char **text, size_t *bytes);

/*
 * Expands to the two arguments of a "%s%s": `before` and `text`, or two empty
 * strings if `text` is NULL. It evaluates `text` more than once.
 */
#define LEAP_OPTIONAL(before, text) (text) ? (before) : "", (text) ? (text) : ""

/* A short text, held by value so that leap_phrase().text can be an argument. */
struct leap_phrase {
	char text[256];
};

/* Returns the text that printf() would write, cut if it does not fit. */
struct leap_phrase leap_phrase(const char *format, ...) LEAP_PRINTF(1);

/*
 * Adds what printf() would write to the string `text`, which has room for
 * `size` bytes. Returns false if that had to be cut.
 */
bool leap_append(char *text, size_t size, const char *format, ...)
	LEAP_PRINTF(3);

#endif
