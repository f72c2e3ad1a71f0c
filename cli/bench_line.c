#include "cli/bench_line.h"

#include <limits.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/print.h"
#include "base/utf8.h"
#include "cli/cli.h"

#define END_OF_OPTIONS "--"
#define SHOWN_BYTES 120

/* Takes over `text`, which may be NULL. */
static int push(struct cli_words *words, char *text, bool is_fixed)
{
	if (text && !LEAP_PUSH(*words, ((struct cli_word){ text, is_fixed })))
		return 0;
	free(text);
	return leap_fail_memory(&cli_diag);
}

int cli_line_add(struct cli_line *line, const char *name, const char *value,
		 bool is_fixed)
{
	char *text;

	if (asprintf(&text, "%s%s%s", name, LEAP_OPTIONAL("=", value)) < 0)
		text = NULL;
	return push(&line->options, text, is_fixed);
}

int cli_line_add_commands(struct cli_line *line, char *const *commands)
{
	int ret = 0;

	for (; *commands && !ret; commands++)
		ret = push(&line->commands, strdup(*commands), true);
	return ret;
}

/* Either may be an option's word, or only its name. */
static bool is_same_option(const char *a, const char *b)
{
	size_t length = strcspn(a, "=");

	return length == strcspn(b, "=") && !strncmp(a, b, length);
}

/*
 * Returns the first word from `*at` on that is a use of `option`, and steps
 * past it. It returns NULL if there is none. For an `option` of NULL, any word
 * does.
 */
static const char *next_use(const struct cli_words *words, const char *option,
			    size_t *at)
{
	while (*at < words->count) {
		const char *text = words->at[(*at)++].text;

		if (!option || is_same_option(text, option))
			return text;
	}
	return NULL;
}

const char *cli_line_value(const struct cli_line *line, const char *name)
{
	const char *value = NULL;
	const char *word;

	for (size_t at = 0; (word = next_use(&line->options, name, &at));)
		value = word + strlen(name) + (word[strlen(name)] == '=');
	return value;
}

void cli_line_drop(struct cli_line *line, const char *name)
{
	struct cli_words *options = &line->options;
	size_t kept = 0;

	for (size_t i = 0; i < options->count; i++)
		if (is_same_option(options->at[i].text, name))
			free(options->at[i].text);
		else
			options->at[kept++] = options->at[i];
	options->count = kept;
}

int cli_line_set(struct cli_line *line, const char *name, const char *value)
{
	cli_line_drop(line, name);
	return cli_line_add(line, name, value, false);
}

static struct leap_phrase show(const char *word)
{
	return word ? leap_phrase("`%s`",
				  leap_utf8_shorten(word, SHOWN_BYTES).text) :
		      leap_phrase("nothing");
}

/* Compares the uses of `option`, or for NULL all the words. */
static int require_same(const struct cli_words *given,
			const struct cli_words *stored, const char *option,
			const char *folder)
{
	size_t given_at = 0;
	size_t stored_at = 0;
	const char *now;
	const char *then;

	do {
		now = next_use(given, option, &given_at);
		then = next_use(stored, option, &stored_at);
	} while (now && then && !strcmp(now, then));
	if (!now && !then)
		return 0;
	return leap_fail(
		&cli_diag, -EINVAL,
		"%s: the %s changed: %s is given where the study has "
		"%s; leave them out to go on as before, or start a new "
		"study with -o",
		folder, option ? "options" : "commands", show(now).text,
		show(then).text);
}

int cli_line_complete(struct cli_line *given, const struct cli_line *stored,
		      const char *folder)
{
	size_t own_options = given->options.count;
	bool has_commands = given->commands.count;
	int ret = has_commands ? require_same(&given->commands,
					      &stored->commands, NULL, folder) :
				 0;

	for (size_t i = 0; i < own_options && !ret; i++)
		if (given->options.at[i].is_fixed)
			ret = require_same(&given->options, &stored->options,
					   given->options.at[i].text, folder);
	for (size_t i = 0; i < stored->options.count && !ret; i++) {
		const struct cli_words own = { .at = given->options.at,
					       .count = own_options };
		const char *text = stored->options.at[i].text;

		if (!next_use(&own, text, &(size_t){ 0 }))
			ret = push(&given->options, strdup(text), false);
	}
	for (size_t i = 0; i < stored->commands.count && !has_commands && !ret;
	     i++)
		ret = push(&given->commands,
			   strdup(stored->commands.at[i].text), true);
	return ret;
}

/* JSON's strings are Unicode, so any other word is an array of its bytes. */
cJSON *cli_word_to_json(const char *text)
{
	const char *at = text;
	cJSON *bytes;
	bool ok = true;

	while (*at && leap_utf8_length(at))
		at += leap_utf8_length(at);
	if (!*at)
		return cJSON_CreateString(text);
	bytes = cJSON_CreateArray();
	for (at = text; *at; at++)
		ok &= leap_json_add_number(bytes, NULL, (unsigned char)*at);
	return leap_json_finish(bytes, ok);
}

char *cli_word_from_json(const cJSON *word)
{
	const cJSON *byte;
	size_t length = 0;
	char *text;

	if (!cJSON_IsArray(word))
		return cJSON_IsString(word) ? strdup(word->valuestring) : NULL;
	text = calloc((size_t)cJSON_GetArraySize(word) + 1, 1);
	for (byte = word->child; text && byte; byte = byte->next) {
		if (!cJSON_IsNumber(byte) || byte->valueint < 1 ||
		    byte->valueint > UCHAR_MAX) {
			free(text);
			return NULL;
		}
		text[length++] = (char)byte->valueint;
	}
	return text;
}

static bool add_words(cJSON *array, const struct cli_words *words)
{
	bool ok = true;

	for (size_t i = 0; i < words->count; i++)
		ok &= leap_json_add(array, NULL,
				    cli_word_to_json(words->at[i].text));
	return ok;
}

cJSON *cli_line_to_json(const struct cli_line *line)
{
	cJSON *array = cJSON_CreateArray();

	return leap_json_finish(
		array,
		add_words(array, &line->options) &&
			leap_json_add_text(array, NULL, END_OF_OPTIONS) &&
			add_words(array, &line->commands));
}

int cli_line_from_json(const cJSON *words, const char *path,
		       struct cli_line *line)
{
	const cJSON *word = cJSON_IsArray(words) ? words->child : NULL;
	bool in_options = true;
	int ret = 0;

	for (; word && !ret; word = word->next) {
		char *text = cli_word_from_json(word);

		if (!text || (in_options && strncmp(text, "--", 2) != 0)) {
			free(text);
			break;
		}
		if (in_options && !strcmp(text, END_OF_OPTIONS)) {
			in_options = false;
			free(text);
		} else {
			ret = push(in_options ? &line->options :
						&line->commands,
				   text, false);
		}
	}
	if (!ret && (word || !line->commands.count))
		return leap_fail(&cli_diag, -EINVAL,
				 "%s: its \"arguments\" are not as leap wrote "
				 "them; copy the file again",
				 path);
	return ret;
}

char **cli_line_argv(const struct cli_line *line, int *count)
{
	char **argv = calloc(line->options.count + line->commands.count + 3,
			     sizeof(*argv));

	*count = 0;
	if (!argv)
		return NULL;
	argv[(*count)++] = "bench";
	for (size_t i = 0; i < line->options.count; i++)
		argv[(*count)++] = line->options.at[i].text;
	argv[(*count)++] = END_OF_OPTIONS;
	for (size_t i = 0; i < line->commands.count; i++)
		argv[(*count)++] = line->commands.at[i].text;
	return argv;
}

void cli_line_put(FILE *out, const struct cli_line *line)
{
	fputs("leap bench", out);
	for (size_t i = 0; i < line->options.count; i++) {
		const char *text = line->options.at[i].text;
		size_t plain = strspn(text, "-abcdefghijklmnopqrstuvwxyz");

		/* The line is easier to read if only the values are quoted. */
		plain = text[plain] == '=' ? plain + 1 : 0;
		fprintf(out, " %.*s", (int)plain, text);
		leap_put_shell_word(out, LEAP_SHELL_SHOWN, text + plain);
	}
	fputs(" " END_OF_OPTIONS, out);
	for (size_t i = 0; i < line->commands.count; i++) {
		fputc(' ', out);
		leap_put_shell_word(out, LEAP_SHELL_SHOWN,
				    line->commands.at[i].text);
	}
}

static void free_words(struct cli_words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->at[i].text);
	free(words->at);
}

void cli_line_free(struct cli_line *line)
{
	free_words(&line->options);
	free_words(&line->commands);
	*line = (struct cli_line){ 0 };
}
