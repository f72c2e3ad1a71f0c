/*
 * Finds the words that several commands share at each end, which a narrow table
 * or figure can leave out.
 */
#ifndef LEAP_REPORT_TABLES_SHARED_ENDS_H
#define LEAP_REPORT_TABLES_SHARED_ENDS_H

#include <stdbool.h>

#include "base/print.h"

#define LEAP_ELLIPSIS "\u2026"

/* A zeroed one has seen no text, and cuts nothing off. */
struct leap_shared_ends {
	const char *first;
	size_t head_bytes;
	size_t tail_bytes;
	size_t least_bytes; /* the length of the shortest text */
	size_t most_bytes;
};

/* Takes in a text. The first must outlive `ends`. */
void leap_shared_ends_add(struct leap_shared_ends *ends, const char *text);

/*
 * Cuts the ends back to whole words, and drops any that is too short to be
 * worth an ellipsis. Call it once, after the last text. Returns false if there
 * is nothing to cut, as when all texts are the same or one would not fit a
 * phrase.
 */
bool leap_shared_ends_settle(struct leap_shared_ends *ends);

/* Returns one of the texts, with an ellipsis for each end that is shared. */
struct leap_phrase leap_shared_ends_cut(const struct leap_shared_ends *ends,
					const char *text);

#endif
