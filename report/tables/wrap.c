#include "report/tables/wrap.h"

#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "base/utf8.h"

#define COLUMNS 80
#define DIGITS "0123456789"

FILE *leap_wrap_begin(struct leap_wrap *wrap, FILE *out, bool wanted)
{
	*wrap = (struct leap_wrap){ .out = out };
	if (wanted)
		wrap->memory = leap_text_stream(&wrap->text, &wrap->bytes);
	return wrap->memory ? wrap->memory : out;
}

/* Returns whether a blank is within a figure, as in "by 12 ± 3 % less". */
static bool binds(const char *blank)
{
	return strchr(DIGITS "%", blank[-1]) ||
	       (blank[1] && strchr(DIGITS "=", blank[1]) &&
		!strchr(",:;.", blank[-1]));
}

/* Returns the end of the words that follow any blanks at `start`. */
static char *word_end(char *start)
{
	char *end = start + strspn(start, " ");

	end += strcspn(end, " ");
	while (*end && binds(end))
		end += 1 + strcspn(end + 1, " ");
	return end;
}

static void put_line(FILE *out, char *line, int indent)
{
	int used = 0;

	for (char *word = line, *end; *word; word = end) {
		char after;

		end = word_end(word);
		after = *end;
		*end = '\0';
		if (used > indent && used + leap_utf8_width(word) > COLUMNS) {
			fprintf(out, "\n%*s", indent, "");
			word += strspn(word, " ");
			used = indent;
		}
		fputs(word, out);
		used += leap_utf8_width(word);
		*end = after;
	}
}

void leap_wrap_end(struct leap_wrap *wrap, int indent)
{
	char *rest;

	if (!wrap->memory)
		return;
	if (fclose(wrap->memory))
		leap_note_omission();
	rest = wrap->text;
	while (rest) {
		put_line(wrap->out, strsep(&rest, "\n"), indent);
		fputs(rest ? "\n" : "", wrap->out);
	}
	free(wrap->text);
}
