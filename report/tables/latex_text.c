#include "report/tables/latex_text.h"

#include <stdbool.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

#define CODE_POINT_EM 5.5

/* LaTeX's default encoding can set these, most of them with an accent. */
static const char letters[] =
	"ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
	"ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŤťŪūŮůŰűŸŹźŻżŽž–—‘’“”";

/*
 * A row's end takes a `[` or `*` after it for its own argument. Only the
 * typewriter font has a straight double quote.
 */
static const struct {
	const char *character;
	const char *command;
} commands[] = {
	{ "#", "\\#" },
	{ "$", "\\$" },
	{ "%", "\\%" },
	{ "&", "\\&" },
	{ "_", "\\_" },
	{ "{", "\\{" },
	{ "}", "\\}" },
	{ "[", "{[}" },
	{ "*", "{*}" },
	{ "\\", "\\textbackslash{}" },
	{ "^", "\\textasciicircum{}" },
	{ "~", "\\textasciitilde{}" },
	{ "<", "\\textless{}" },
	{ ">", "\\textgreater{}" },
	{ "|", "\\textbar{}" },
	{ "\"", "\\texttt{\\symbol{34}}" },
	{ "`", "\\`{}" },
	{ "±", "$\\pm$" },
	{ "×", "$\\times$" },
	{ "°", "$^\\circ$" },
	{ "µ", "$\\mu$" },
	{ "μ", "$\\mu$" },
	{ "α", "$\\alpha$" },
	{ "β", "$\\beta$" },
	{ "γ", "$\\gamma$" },
	{ "δ", "$\\delta$" },
	{ "ε", "$\\varepsilon$" },
	{ "λ", "$\\lambda$" },
	{ "π", "$\\pi$" },
	{ "σ", "$\\sigma$" },
	{ "τ", "$\\tau$" },
	{ "Δ", "$\\Delta$" },
	{ "Ω", "$\\Omega$" },
};

static const char *command_for(const char *at)
{
	for (size_t i = 0; i < LEAP_COUNT(commands); i++)
		if (*at == *commands[i].character &&
		    !strncmp(at, commands[i].character,
			     strlen(commands[i].character)))
			return commands[i].command;
	return NULL;
}

static bool is_foreign(const char *at)
{
	size_t length = leap_utf8_printable_length(at);

	return length > 1 && !command_for(at) &&
	       !memmem(letters, sizeof(letters), at, length);
}

static unsigned int code_point(const char *at)
{
	size_t length = leap_utf8_length(at);
	unsigned int code = (unsigned char)*at & (0x7fU >> length);

	for (size_t i = 1; i < length; i++)
		code = code << 6 | ((unsigned char)at[i] & 0x3fU);
	return code;
}

static double character_em(const char *at)
{
	if (*at & 0x80)
		return is_foreign(at) ? CODE_POINT_EM : 0.8;
	if (strchr("il.,:;'![]|", *at))
		return 0.28;
	if (strchr("fjrst()- ", *at))
		return 0.39;
	if (strchr("MW", *at))
		return 1.03;
	if ((*at >= 'A' && *at <= 'Z') || strchr("mw%@<>=+&#", *at))
		return 0.83;
	return *at >= '0' && *at <= '9' ? 0.5 : 0.55;
}

static double span_em(const char *text, size_t bytes)
{
	double em = 0;

	for (const char *at = text; at < text + bytes; at = leap_utf8_next(at))
		em += character_em(at);
	return em;
}

double leap_latex_em(const char *text)
{
	return span_em(text, strlen(text));
}

static void put_character(FILE *out, const char *at)
{
	const char *command = command_for(at);
	size_t length = leap_utf8_printable_length(at);

	if (command)
		fputs(command, out);
	else if (!length)
		fputc(strchr("\t\n", *at) ? ' ' : '?', out);
	else if (is_foreign(at))
		fprintf(out, "{[}U+%04X]", code_point(at));
	else
		fwrite(at, 1, length, out);
	/* Two of these would make one dash or quote, and two blanks one. */
	if (*at == at[1] && strchr("-', ", *at))
		fputs("{}", out);
}

void leap_latex_put(FILE *out, const char *text, double widest_em)
{
	const char *word_end = text;
	bool breaks = false;

	for (const char *at = text; *at; at = leap_utf8_next(at)) {
		if (widest_em > 0 && at >= word_end) {
			word_end = at + strcspn(at, " ");
			breaks = span_em(at, (size_t)(word_end - at)) >
				 widest_em;
		} else if (breaks) {
			/* TeX cannot read a line of any length. */
			fputs("\\allowbreak\n", out);
		}
		put_character(out, at);
	}
}
