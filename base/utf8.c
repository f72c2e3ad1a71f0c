#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LONGEST_BYTES 4
#define LAST_CODE_POINT 0x10ffff

static locale_t utf8_locale;

static void find_utf8_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/*
 * Returns the length in bytes of a character beyond ASCII, or 0, and sets its
 * width. The locale and the shift state are this thread's alone.
 */
static size_t decode(const char *text, int *width)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	mbstate_t state = { 0 };
	locale_t previous;
	wchar_t code = 0;
	size_t length;

	pthread_once(&once, find_utf8_locale);
	previous = uselocale(utf8_locale);
	length = mbrtowc(&code, text, strnlen(text, LONGEST_BYTES), &state);
	*width = wcwidth(code);
	uselocale(previous);
	/* glibc accepts code points beyond the end of Unicode. */
	return length <= LONGEST_BYTES && code <= LAST_CODE_POINT &&
			       utf8_locale ?
		       length :
		       0;
}

size_t leap_utf8_length(const char *text)
{
	return (unsigned char)*text < 0x80 ? 1 : decode(text, &(int){ 0 });
}

size_t leap_utf8_printable_length(const char *text)
{
	const unsigned char *byte = (const unsigned char *)text;

	if (byte[0] < 0x20 || byte[0] == 0x7f ||
	    (byte[0] == 0xc2 && byte[1] < 0xa0))
		return 0;
	return leap_utf8_length(text);
}

const char *leap_utf8_next(const char *text)
{
	size_t length = leap_utf8_length(text);

	return text + (length ? length : 1);
}

char *leap_utf8_mend(const char *text)
{
	char *copy = malloc(3 * strlen(text) + 1);
	char *end = copy;

	if (!copy)
		return NULL;
	for (size_t length; *text; text += length ? length : 1) {
		length = leap_utf8_length(text);
		end = length ? mempcpy(end, text, length) :
			       stpcpy(end, LEAP_UTF8_REPLACEMENT);
	}
	*end = '\0';
	return copy;
}

void leap_utf8_put_printable(const char *text, FILE *out)
{
	for (;; text = leap_utf8_next(text)) {
		const char *start = text;
		size_t length;

		while ((length = leap_utf8_printable_length(text)))
			text += length;
		fwrite(start, 1, (size_t)(text - start), out);
		if (!*text)
			return;
		fputc(*text == '\t' || *text == '\n' ? ' ' : '?', out);
	}
}

struct leap_short_text leap_utf8_shorten(const char *text, size_t most_bytes)
{
	size_t bytes = strlen(text);
	size_t kept = most_bytes - strlen("...");
	const char *head_end = text;
	const char *tail = text;
	struct leap_short_text out;

	if (bytes <= most_bytes) {
		memcpy(out.text, text, bytes + 1);
		return out;
	}
	for (; (size_t)(tail - text) < bytes - kept / 2;
	     tail = leap_utf8_next(tail))
		if ((size_t)(tail - text) <= kept - kept / 2)
			head_end = tail;
	snprintf(out.text, sizeof(out.text), "%.*s...%s",
		 (int)(head_end - text), text, tail);
	return out;
}

int leap_utf8_width(const char *text)
{
	int total = 0;

	for (; *text; text = leap_utf8_next(text)) {
		int width = 1;

		if ((unsigned char)*text >= 0x80 && !decode(text, &width))
			width = 1;
		total += width < 0 ? 1 : width;
	}
	return total;
}

int leap_utf8_field(const char *text, int columns)
{
	int blanks = columns - leap_utf8_width(text);

	return (int)strlen(text) + (blanks > 0 ? blanks : 0);
}

struct leap_short_text leap_utf8_fit(const char *text, int columns)
{
	struct leap_short_text out;
	size_t bytes = strnlen(text, sizeof(out.text) - 1);

	do
		out = leap_utf8_shorten(text, bytes--);
	while (leap_utf8_width(out.text) > columns);
	return out;
}
