#include "report/plot/svg_sheet.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/print.h"

#define SMALL_EM 7.0
#define LINE 10
#define MOST_NOTE 2048
#define ONE_LINE_WIDTH 504 /* has room for all that the last note says */

int leap_svg_begin(struct leap_svg_sheet *sheet, double width)
{
	*sheet = (struct leap_svg_sheet){ .width = width };
	sheet->out = leap_text_stream(&sheet->body, &sheet->body_bytes);
	return sheet->out ? 0 : -ENOMEM;
}

static void open_line(struct leap_svg_sheet *sheet)
{
	leap_svg_open_text(sheet->out, LEAP_SVG_MARGIN, sheet->y + 3,
			   LEAP_SVG_FAINT);
	sheet->y += LINE;
}

void leap_svg_note(struct leap_svg_sheet *sheet, const char *format, ...)
{
	char text[MOST_NOTE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (const char *rest = text; *rest;) {
		open_line(sheet);
		rest = leap_svg_put_line(sheet->out, rest,
					 (sheet->width - 2 * LEAP_SVG_MARGIN) /
						 SMALL_EM);
		fputs("</text>\n", sheet->out);
	}
}

void leap_svg_source(struct leap_svg_sheet *sheet,
		     const struct leap_report *report)
{
	bool narrow = sheet->width < ONE_LINE_WIDTH;
	FILE *out = sheet->out;

	open_line(sheet);
	if (report->simulated)
		fputs("<tspan font-weight=\"bold\" fill=\"#000\">"
		      "Simulated data, not a measurement.</tspan> ",
		      out);
	if (report->simulated && narrow) {
		fputs("</text>\n", out);
		open_line(sheet);
	}
	fputs("Run ", out);
	leap_svg_put_text(out, report->run_name,
			  narrow ? fmin(28, sheet->width / SMALL_EM - 18) : 28);
	fputs(", source: ", out);
	leap_svg_put_text(out, report->source, narrow ? 8 : 12);
	fputs(".</text>\n", out);
}

static void put_head(const struct leap_svg_sheet *sheet, const char *title,
		     bool simulated, FILE *out)
{
	double height = ceil(sheet->y);

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0fpt\" "
		"height=\"%.0fpt\" viewBox=\"0 0 %.0f %.0f\" role=\"img\" "
		"font-family=\"Helvetica, Arial, sans-serif\" font-size=\"8\" "
		"stroke-linejoin=\"round\" stroke-linecap=\"round\">\n<title>",
		sheet->width, height, sheet->width, height);
	leap_svg_put_text(out, title, INFINITY);
	fprintf(out, "%s</title>\n", simulated ? " (simulated)" : "");
	leap_svg_rect(out, (struct leap_box){ 0, 0, sheet->width, height },
		      "fill=\"#fff\"");
}

int leap_svg_finish(struct leap_svg_sheet *sheet, const char *title,
		    bool simulated, FILE *out)
{
	bool failed = ferror(sheet->out);

	failed |= fclose(sheet->out) != 0 || !sheet->body;
	if (!failed) {
		put_head(sheet, title, simulated, out);
		fwrite(sheet->body, 1, sheet->body_bytes, out);
		fputs("</svg>\n", out);
	}
	free(sheet->body);
	return failed ? -ENOMEM : 0;
}
