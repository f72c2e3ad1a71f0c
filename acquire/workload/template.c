#include "acquire/workload/template.h"

#include <stdlib.h>

#include "base/print.h"
#include "base/suggest.h"

/* Returns the factor whose {NAME} starts at `text`, or else their number. */
static size_t factor_at(const char *text, const struct leap_factors *factors)
{
	for (size_t i = 0; *text == '{' && i < factors->count; i++) {
		size_t bytes = strlen(factors->names[i]);

		if (!strncmp(text + 1, factors->names[i], bytes) &&
		    text[bytes + 1] == '}')
			return i;
	}
	return factors->count;
}

uint32_t leap_template_uses(const char *text,
			    const struct leap_factors *factors)
{
	uint32_t used = 0;

	for (; text && *text; text++) {
		size_t i = factor_at(text, factors);

		if (i < factors->count)
			used |= 1U << i;
	}
	return used;
}

char *leap_template_fill(const char *text, const struct leap_factors *factors,
			 const struct leap_combination *combination)
{
	char *filled = NULL;
	size_t bytes;
	FILE *out = leap_text_stream(&filled, &bytes);

	if (!out)
		return NULL;
	while (*text) {
		size_t i = factor_at(text, factors);
		struct leap_numeral room;

		if (i == factors->count) {
			fputc(*text++, out);
			continue;
		}
		fputs(leap_factor_value(&factors->at[i], combination->places[i],
					&room),
		      out);
		text += strlen(factors->names[i]) + strlen("{}");
	}
	if (!fclose(out))
		return filled;
	free(filled);
	return NULL;
}

void leap_template_warn_of_slip(const char *text,
				const struct leap_factors *factors,
				struct leap_diag *diag)
{
	for (const char *at = text; at && (at = strchr(at, '{')); at++) {
		size_t bytes = strcspn(at + 1, "{}, \t\n");
		struct leap_phrase word =
			leap_phrase("%.*s", (int)bytes, at + 1);
		const char *meant;

		if (at[bytes + 1] != '}' || (at > text && at[-1] == '$') ||
		    factor_at(at, factors) < factors->count)
			continue;
		meant = leap_suggest(word.text, factors->names, factors->count);
		if (!meant)
			continue;
		leap_warn(diag,
			  "no --scan is named \"%s\", so {%s} stays as it is "
			  "in \"%.100s\"; did you mean {%s}?",
			  word.text, word.text, text, meant);
		return;
	}
}
