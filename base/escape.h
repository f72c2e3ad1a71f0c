/* Escapes users' text, so that a shell or markup reads it as plain text. */
#ifndef LEAP_BASE_ESCAPE_H
#define LEAP_BASE_ESCAPE_H

#include <stddef.h>
#include <stdio.h>

enum leap_shell {
	/* A command that a person reads and pastes into bash, zsh or fish. */
	LEAP_SHELL_SHOWN,
	/* A command that any login shell, csh included, receives from ssh. */
	LEAP_SHELL_SENT,
};

/*
 * Writes `word` so that a shell reads it as one argument, in single quotes
 * unless it needs none. A shown command spells out each control character and
 * invalid byte as $'\ooo', as `ls` does. A sent command keeps those bytes.
 */
void leap_put_shell_word(FILE *out, enum leap_shell shell, const char *word);

enum leap_markup {
	/* Keeps DEL and the C1 codes; a tab or a line end becomes '?'. */
	LEAP_MARKUP_SVG,
	/* Keeps tabs and line ends, as character references. */
	LEAP_MARKUP_XML,
	/* A tab or a newline becomes a space, to stay in its table row. */
	LEAP_MARKUP_MARKDOWN,
};

/*
 * Writes the first `bytes` of `text`, with a character reference such as
 * "&#60;" for each character that has a meaning in `markup`. Invalid bytes,
 * other control characters and whatever the language cannot hold become '?'.
 */
void leap_put_markup(FILE *out, enum leap_markup markup, const char *text,
		     size_t bytes);

/* Writes a name as code in Markdown, so that @command mentions no user. */
void leap_put_markdown_code(const char *text, FILE *out);

#endif
