#include "report/plot/svg_pen.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "report/stats/rounding.h"

#define ELLIPSIS "\u2026"

/*
 * Beyond ASCII, the length in UTF-8 tells letters, ideographs and emoji apart.
 */
static double character_em(const char *text)
{
	static const double by_length[] = { 0.64, 0.64, 0.75, 1, 1.3 };
	size_t length = leap_utf8_length(text);

	if (length == 2 && (unsigned char)*text == 0xcc) /* an accent */
		return 0;
	if (strchr("fijlrtIJ .,:;'!|/\\()[]-", *text))
		return 0.4;
	if (strchr("mwMW@%", *text))
		return 1;
	if ((*text >= 'A' && *text <= 'Z') || strchr("#&+<=>^~", *text))
		return 0.8;
	return by_length[length];
}

double leap_svg_width_em(const char *text)
{
	double width_em = 0;

	for (; *text; text = leap_utf8_next(text))
		width_em += character_em(text);
	return width_em;
}

/* Returns the first character that does not fit, or the end of the text. */
static const char *overflow(const char *text, double room_em)
{
	double width_em = 0;

	for (; *text; text = leap_utf8_next(text)) {
		width_em += character_em(text);
		if (width_em > room_em)
			break;
	}
	return text;
}

void leap_svg_put_text(FILE *out, const char *text, double room_em)
{
	bool cut = *overflow(text, room_em);
	const char *end =
		overflow(text, room_em - (cut ? character_em(ELLIPSIS) : 0));

	leap_put_markup(out, LEAP_MARKUP_SVG, text, (size_t)(end - text));
	if (cut)
		fputs(ELLIPSIS, out);
}

const char *leap_svg_put_line(FILE *out, const char *text, double room_em)
{
	const char *end = overflow(text, room_em);
	const char *space =
		*end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;

	if (space && space - text > (end - text) / 2)
		end = space;
	if (*end && end == text)
		end = leap_utf8_next(text);
	leap_put_markup(out, LEAP_MARKUP_SVG, text, (size_t)(end - text));
	return end + (*end == ' ');
}

struct leap_numeral leap_svg_pt(double value)
{
	return leap_digits(round(value * 100) / 100, 9);
}

void leap_svg_open_text(FILE *out, double x, double y, const char *attributes)
{
	fprintf(out, "<text x=\"%s\" y=\"%s\" %s>", leap_svg_pt(x).text,
		leap_svg_pt(y).text, attributes);
}

void leap_svg_text(FILE *out, double x, double y, const char *attributes,
		   const char *text, double room_em)
{
	leap_svg_open_text(out, x, y, attributes);
	leap_svg_put_text(out, text, room_em);
	fputs("</text>\n", out);
}

void leap_svg_rect(FILE *out, struct leap_box box, const char *attributes)
{
	fprintf(out,
		"<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" %s/>\n",
		leap_svg_pt(box.x).text, leap_svg_pt(box.y).text,
		leap_svg_pt(box.width).text, leap_svg_pt(box.height).text,
		attributes);
}

void leap_svg_step(FILE *out, char command, double x, double y)
{
	fprintf(out, "%c%s %s", command, leap_svg_pt(x).text,
		leap_svg_pt(y).text);
}

void leap_svg_line(FILE *out, struct leap_box box, const char *attributes)
{
	fputs("<path d=\"", out);
	leap_svg_step(out, 'M', box.x, box.y);
	leap_svg_step(out, 'l', box.width, box.height);
	fprintf(out, "\" %s/>\n", attributes);
}

struct leap_prefix leap_prefix_for(double size)
{
	if (isfinite(size))
		size = fmin(fabs(size), 1e6);
	return leap_with_micro_sign(leap_si_scale(&size, 1, 1000));
}

static struct leap_phrase figure_text(double value, double margin,
				      const char *unit, bool with_margin)
{
	/* What rounds up to 1.00 takes the prefix of that. */
	double size = fmax(fabs(value), margin) / (isnan(margin) ? 0.9995 : 1);
	struct leap_prefix prefix = leap_shared_prefix(size, unit);

	value /= prefix.factor;
	margin /= prefix.factor;
	return leap_phrase("%s%s%s%s",
			   with_margin ?
				   leap_rounded_text(value, margin, "").text :
				   leap_round_to(value, margin).value.text,
			   *unit ? " " : "", prefix.symbol, unit);
}

struct leap_phrase leap_svg_measured(double value, double margin,
				     const char *unit)
{
	return figure_text(value, margin, unit, true);
}

struct leap_phrase leap_svg_rounded(double value, double margin,
				    const char *unit)
{
	return figure_text(value, margin, unit, false);
}

struct leap_numeral leap_tick_label(double value, double step)
{
	return leap_decimals(value,
			     (int)fmin(12, fmax(0, ceil(-log10(step) - 1e-9))));
}
