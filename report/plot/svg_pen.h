/*
 * Writes the SVG elements that a figure is made of, and chooses its scales.
 * Lengths are in points. `attributes` is written as it is, without escaping.
 * Users' text is escaped. The reader's font is unknown, so the widths of text
 * are those of a wide font, in ems.
 */
#ifndef LEAP_REPORT_PLOT_SVG_PEN_H
#define LEAP_REPORT_PLOT_SVG_PEN_H

#include <stdio.h>

#include "base/number.h"
#include "base/print.h"

#define LEAP_SVG_RIGHT_ALIGNED "text-anchor=\"end\""
#define LEAP_SVG_RULE "stroke=\"#000\" stroke-width=\"0.5\""

/* Returns the estimated width of `text`. */
double leap_svg_width_em(const char *text);

/*
 * Writes `text`, escaped. If it is wider than `room_em`, it is cut and ends in
 * an ellipsis.
 */
void leap_svg_put_text(FILE *out, const char *text, double room_em);

/*
 * Writes as much of `text` as fits in a line, escaped, and breaks at a space if
 * it can. Returns the rest of the text.
 */
const char *leap_svg_put_line(FILE *out, const char *text, double room_em);

/* Returns a length as text, to a hundredth of a point. */
struct leap_numeral leap_svg_pt(double value);

/* Begins a text element. The caller writes the text and "</text>". */
void leap_svg_open_text(FILE *out, double x, double y, const char *attributes);

/* Writes a whole text element, escaped and cut as by leap_svg_put_text(). */
void leap_svg_text(FILE *out, double x, double y, const char *attributes,
		   const char *text, double room_em);

/* A rectangle, given by one corner and its size. */
struct leap_box {
	double x;
	double y;
	double width;
	double height;
};

/* Writes a rect element. */
void leap_svg_rect(FILE *out, struct leap_box box, const char *attributes);

/* Writes a line from the box's corner to the opposite one. */
void leap_svg_line(FILE *out, struct leap_box box, const char *attributes);

/* Writes one command of a path's data, such as M or L, with its point. */
void leap_svg_step(FILE *out, char command, double x, double y);

/*
 * Returns the SI prefix, from nano to mega, for an axis that reaches `size`.
 * The symbol for micro is the micro sign.
 */
struct leap_prefix leap_prefix_for(double size);

/* Works like leap_rounded_text(), but 999.6 mJ alone reads as 1.00 J. */
struct leap_phrase leap_svg_measured(double value, double margin,
				     const char *unit);

/* Returns the same without the margin. */
struct leap_phrase leap_svg_rounded(double value, double margin,
				    const char *unit);

/* Returns `value` with enough decimals to tell ticks `step` apart. */
struct leap_numeral leap_tick_label(double value, double step);

#endif
