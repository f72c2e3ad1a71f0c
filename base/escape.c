#include "base/escape.h"

#include <stdbool.h>
#include <string.h>

#include "base/utf8.h"

#define PLAIN_IN_SHELL                                                         \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/" \
	":@"

void leap_put_shell_word(FILE *out, enum leap_shell shell, const char *word)
{
	/* Within quotes, fish still interprets a backslash, and csh a '!'. */
	const char *special = shell == LEAP_SHELL_SENT ? "'\\!" : "'\\";

	if (*word && !word[strspn(word, PLAIN_IN_SHELL)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (size_t length; *word; word += length ? length : 1) {
		length = shell == LEAP_SHELL_SENT ?
				 1 :
				 leap_utf8_printable_length(word);
		if (!length)
			fprintf(out, "'$'\\%03o''", (unsigned char)*word);
		else if (strchr(special, *word))
			fprintf(out, "'\\%c'", *word);
		else
			fwrite(word, 1, length, out);
	}
	fputc('\'', out);
}

/* XML 1.0 cannot hold U+FFFE or U+FFFF, even as references. */
static bool can_hold(enum leap_markup markup, const char *text)
{
	if (markup != LEAP_MARKUP_MARKDOWN &&
	    (!strncmp(text, "\xef\xbf\xbe", 3) ||
	     !strncmp(text, "\xef\xbf\xbf", 3)))
		return false;
	if (markup == LEAP_MARKUP_SVG && (unsigned char)*text >= ' ')
		return leap_utf8_length(text);
	return leap_utf8_printable_length(text);
}

void leap_put_markup(FILE *out, enum leap_markup markup, const char *text,
		     size_t bytes)
{
	static const char *const special[] = {
		[LEAP_MARKUP_SVG] = "<>&\"'",
		[LEAP_MARKUP_XML] = "<>&\"'\t\n\r",
		[LEAP_MARKUP_MARKDOWN] = "\\`*_[]<>&|~$",
	};

	for (const char *at = text; at < text + bytes; at = leap_utf8_next(at))
		if (strchr(special[markup], *at))
			fprintf(out, "&#%d;", *at);
		else if (markup == LEAP_MARKUP_MARKDOWN && strchr("\t\n", *at))
			fputc(' ', out);
		else if (can_hold(markup, at))
			fwrite(at, 1, leap_utf8_length(at), out);
		else
			fputc('?', out);
}

/*
 * Backticks would not do, because renderers disagree on how to write `\|`
 * between them in a table.
 */
void leap_put_markdown_code(const char *text, FILE *out)
{
	fputs("<code>", out);
	leap_put_markup(out, LEAP_MARKUP_MARKDOWN, text, strlen(text));
	fputs("</code>", out);
}
