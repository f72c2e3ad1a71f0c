#include "base/json_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fields.h"
#include "base/lines.h"
#include "base/suggest.h"

#define LARGEST_BYTES ((size_t)4 << 20)
#define MOST_VALUES 100000
#define SPACE " \t\n"

/* Joins the file's lines, and blanks those that only wrap pasted text. */
static int read_source(const char *path, char **source, struct leap_diag *diag)
{
	LEAP_ARRAY(char) all = { 0 };
	struct leap_text text;
	int ret = leap_text_open(&text, path, diag);

	if (ret)
		return ret;
	while (!ret && (ret = leap_text_next(&text)) > 0) {
		const char *line =
			leap_line_is_wrapping(text.line) ? "" : text.line;

		if (all.count > LARGEST_BYTES)
			ret = leap_text_fail(
				&text,
				"more than %zu bytes; check that this is "
				"the right file",
				LARGEST_BYTES);
		else if (LEAP_RESERVE(all, all.count + text.length + 2))
			ret = leap_fail_memory(diag);
		else
			ret = 0;
		if (!ret)
			all.count += (size_t)sprintf(all.at + all.count, "%s\n",
						     line);
	}
	leap_text_close(&text);
	*source = all.at;
	return ret;
}

/* Returns the position after the string, or NULL if its line ends first. */
static char *skip_string(char *quote)
{
	for (char *at = quote + 1; *at && *at != '\n'; at++) {
		if (*at == '"')
			return at + 1;
		at += *at == '\\' && at[1] != '\n';
	}
	return NULL;
}

/* Returns the length of the comment or no-break space at `at`, or 0. */
static size_t filler_bytes(const char *at)
{
	/* Under a sanitizer, strstr() would scan the whole text each time. */
	for (size_t i = 2; !strncmp(at, "/*", 2) && at[i]; i++)
		if (at[i] == '*' && at[i + 1] == '/')
			return i + 2;
	if (*at == '#' || !strncmp(at, "//", 2))
		return strcspn(at, "\n");
	return strncmp(at, "\xc2\xa0", 2) ? 0 : 2;
}

/*
 * Overwrites comments, no-break spaces and trailing commas with spaces. Returns
 * the start of a string or comment that is never closed, or NULL.
 */
static char *blank_extras(char *at)
{
	char *comma = NULL;

	while (*at) {
		size_t filler = filler_bytes(at);
		char *next = *at == '"' ? skip_string(at) : at + 1;

		if (!next || (!filler && !strncmp(at, "/*", 2)))
			return at;
		for (size_t i = 0; i < filler; i++)
			at[i] = at[i] == '\n' ? '\n' : ' ';
		if (comma && (*at == '}' || *at == ']'))
			*comma = ' ';
		if (!strchr(SPACE, *at))
			comma = *at == ',' ? at : NULL;
		at = next;
	}
	return NULL;
}

static uint64_t line_of(const char *source, const char *at)
{
	uint64_t line = 1;

	for (const char *byte = source; byte < at; byte++)
		line += *byte == '\n';
	return line;
}

static int fail_syntax(const char *path, const char *source, const char *at,
		       struct leap_diag *diag)
{
	int shown;

	at += strspn(at, SPACE);
	shown = (int)strcspn(at, "\n");
	while (!shown && at > source && strchr(SPACE, *at))
		at--;
	if (!shown)
		return leap_fail_line(diag, path, line_of(source, at),
				      "the JSON breaks off here; check that "
				      "each { [ and \" is closed");
	return leap_fail_line(diag, path, line_of(source, at),
			      "not valid JSON near `%.*s`; check for a missing "
			      "comma or bracket, and write straight double "
			      "quotes and decimal points",
			      shown < 40 ? shown : 40, at);
}

/* Moves past the next key or value, and returns the line that it is on. */
static int next_token(char **at, int *line)
{
	for (; **at && ((unsigned char)**at <= ' ' || strchr(",:]}", **at));
	     (*at)++)
		*line += **at == '\n';
	if (**at == '"' && skip_string(*at))
		*at = skip_string(*at);
	else if (**at == '{' || **at == '[')
		(*at)++;
	else
		*at += strcspn(*at, SPACE ",]}");
	return *line;
}

/*
 * cJSON keeps no positions, but its items are in the order of the text. Each
 * one's line goes in `valueint`, which is otherwise a rounded `valuedouble`.
 */
static void number_lines(cJSON *item, char *at)
{
	cJSON *parents[LEAP_MAX_JSON_DEPTH];
	size_t depth = 0;
	int line = 1;

	while (item) {
		item->valueint = next_token(&at, &line);
		if (item->string)
			next_token(&at, &line);
		if (item->child && depth < LEAP_COUNT(parents)) {
			parents[depth++] = item;
			item = item->child;
			continue;
		}
		while (!item->next && depth)
			item = parents[--depth];
		item = item->next;
	}
}

static int parse(const char *path, char *source, cJSON **json,
		 struct leap_diag *diag)
{
	const char *fault = source ? blank_extras(source) : NULL;
	const char *excess;

	if (!source || !source[strspn(source, SPACE)])
		return leap_fail_line(diag, path, 1,
				      "the file is empty; check that it is the "
				      "right one, and was saved");
	excess = leap_json_excess(source, strlen(source), MOST_VALUES);
	if (excess)
		return leap_fail_line(
			diag, path, line_of(source, excess),
			"brackets nested more than %d deep, or over %d values; "
			"check that this is the right file",
			LEAP_MAX_JSON_DEPTH, MOST_VALUES);
	errno = 0;
	if (!fault)
		*json = cJSON_ParseWithOpts(source, &fault, true);
	if (!*json && errno == ENOMEM)
		return leap_fail_file(diag, "read", path);
	if (!*json)
		return fail_syntax(path, source, fault ? fault : source, diag);
	number_lines(*json, source);
	return 0;
}

int leap_json_read(const char *path, cJSON **json, struct leap_diag *diag)
{
	char *source = NULL;
	int ret = read_source(path, &source, diag);

	*json = NULL;
	if (!ret)
		ret = parse(path, source, json, diag);
	free(source);
	return ret;
}

uint64_t leap_json_line(const cJSON *item)
{
	return (uint64_t)item->valueint;
}

int leap_json_check_keys(const cJSON *object, const char *const *keys,
			 size_t count, const char *path, const char *where,
			 struct leap_diag *diag)
{
	for (const cJSON *item = object->child; item; item = item->next) {
		const char *key = item->string;

		if (leap_index_of(key, keys, count) == count)
			return leap_fail_line(diag, path, leap_json_line(item),
					      "unknown key \"%.60s\"%s; %s",
					      key, where,
					      leap_hint(key, keys, count).text);
		if (cJSON_GetObjectItemCaseSensitive(object, key) != item)
			return leap_fail_line(
				diag, path, leap_json_line(item),
				"\"%s\" appears twice%s; keep one", key, where);
	}
	return 0;
}
