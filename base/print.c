#include "base/print.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

void leap_print(FILE *out, const char *format, ...)
{
	size_t leading = strspn(format, "\n");
	const char *ending = strchr(format, '\0');
	char line[512];
	char *text = line;
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (length >= (int)sizeof(line)) {
		va_start(args, format);
		length = vasprintf(&text, format, args);
		va_end(args);
	}
	if (length < 0) {
		leap_note_omission();
		return;
	}
	while (ending > format + leading && ending[-1] == '\n')
		ending--;
	text[(size_t)length - strlen(ending)] = '\0';
	fwrite(text, 1, leading, out);
	leap_utf8_put_printable(text + leading, out);
	fputs(ending, out);
	if (text != line)
		free(text);
}

struct text_stream {
	LEAP_ARRAY(char) all;
	char **text;
	size_t *bytes;
	bool failed;
};

static ssize_t write_text(void *context, const char *data, size_t bytes)
{
	struct text_stream *stream = context;

	if (LEAP_RESERVE(stream->all, stream->all.count + bytes + 1)) {
		stream->failed = true;
		return 0;
	}
	*(char *)mempcpy(stream->all.at + stream->all.count, data, bytes) =
		'\0';
	stream->all.count += bytes;
	*stream->text = stream->all.at;
	*stream->bytes = stream->all.count;
	return (ssize_t)bytes;
}

/* Even a stream that got nothing leaves a string. */
static int close_text(void *context)
{
	struct text_stream *stream = context;
	bool failed;

	write_text(stream, "", 0);
	failed = stream->failed;
	free(stream);
	return failed ? EOF : 0;
}

FILE *leap_text_stream(char **text, size_t *bytes)
{
	const cookie_io_functions_t functions = { .write = write_text,
						  .close = close_text };
	struct text_stream *stream = malloc(sizeof(*stream));
	FILE *out = stream ? fopencookie(stream, "w", functions) : NULL;

	*text = NULL;
	*bytes = 0;
	if (out)
		*stream = (struct text_stream){ .text = text, .bytes = bytes };
	else
		free(stream);
	return out;
}

struct leap_phrase leap_phrase(const char *format, ...)
{
	struct leap_phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

bool leap_append(char *text, size_t size, const char *format, ...)
{
	size_t used = strlen(text);
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(text + used, size - used, format, args);
	va_end(args);
	return (size_t)length < size - used;
}
