/*
 * The command line of a bench, in the form that run.json keeps. Every option is
 * one word, with its full name, as in "--warmup=2". So options can be stored
 * and compared without knowing what they mean.
 *
 * Functions that return an int give 0, or a negative errno with the message in
 * cli_diag.
 */
#ifndef LEAP_CLI_BENCH_LINE_H
#define LEAP_CLI_BENCH_LINE_H

#include <stdio.h>

#include "base/array.h"
#include "base/json.h"

struct cli_word {
	char *text;
	bool is_fixed; /* an option that every session must have alike */
};

struct cli_words {
	struct cli_word *at;
	size_t count;
	size_t capacity;
};

/* A line owns its words. A zeroed one is empty. */
struct cli_line {
	struct cli_words options;
	struct cli_words commands;
};

/* Adds an option. `value` is NULL for a flag. */
int cli_line_add(struct cli_line *line, const char *name, const char *value,
		 bool is_fixed);

/* Adds the commands, which end with NULL. */
int cli_line_add_commands(struct cli_line *line, char *const *commands);

/* Returns the last value of an option, or NULL if the line lacks it. */
const char *cli_line_value(const struct cli_line *line, const char *name);

/* Removes every use of an option. */
void cli_line_drop(struct cli_line *line, const char *name);

/* Gives an option this value, in place of any others. */
int cli_line_set(struct cli_line *line, const char *name, const char *value);

/*
 * Completes `given` with whatever only `stored` has. It fails if `given` has
 * other commands, or other values for an option that is fixed. `folder` is the
 * run, for that message.
 */
int cli_line_complete(struct cli_line *given, const struct cli_line *stored,
		      const char *folder);

/*
 * Returns JSON that keeps any word or path byte for byte, or NULL without
 * memory. The caller frees it.
 */
cJSON *cli_word_to_json(const char *text);

/* Returns that word, for the caller to free(), or NULL if `word` is none. */
char *cli_word_from_json(const cJSON *word);

/* Returns the line as an array, or NULL without memory. The caller frees it. */
cJSON *cli_line_to_json(const struct cli_line *line);

/* Reads such an array into an empty line. `path` is its file, for messages. */
int cli_line_from_json(const cJSON *words, const char *path,
		       struct cli_line *line);

/*
 * Returns the arguments for cli_parse(), and sets `*count`. The caller frees
 * the array, but the words remain the line's. It returns NULL without memory.
 */
char **cli_line_argv(const struct cli_line *line, int *count);

/* Writes the line, from "leap bench" on, as it could be pasted into a shell. */
void cli_line_put(FILE *out, const struct cli_line *line);

/* Frees the words, and leaves the line empty. */
void cli_line_free(struct cli_line *line);

#endif
