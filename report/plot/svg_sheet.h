/* The sheet of any figure, which is filled from the top, and its notes. */
#ifndef LEAP_REPORT_PLOT_SVG_SHEET_H
#define LEAP_REPORT_PLOT_SVG_SHEET_H

#include "report/energy/report.h"
#include "report/plot/svg_pen.h"

#define LEAP_SVG_MARGIN 4
#define LEAP_SVG_FAINT "fill=\"#444\" font-size=\"7\""

/* Lengths are in points. */
struct leap_svg_sheet {
	/* The height comes first in the file, so this writes to memory. */
	FILE *out;
	double width;
	double y; /* where the next part goes */
	char *body;
	size_t body_bytes;
};

/*
 * Begins a sheet, which must then stay where it is. Returns 0 or -ENOMEM. After
 * success the caller must call leap_svg_finish().
 */
int leap_svg_begin(struct leap_svg_sheet *sheet, double width);

/* Writes a note, in as many lines as it takes. */
void leap_svg_note(struct leap_svg_sheet *sheet, const char *format, ...)
	LEAP_PRINTF(2);

/* Writes the last note: the run, its source and whether it is simulated. */
void leap_svg_source(struct leap_svg_sheet *sheet,
		     const struct leap_report *report);

/*
 * Writes the whole file to `out`, and frees the sheet. Returns 0 or -ENOMEM. A
 * write error shows in ferror(out).
 */
int leap_svg_finish(struct leap_svg_sheet *sheet, const char *title,
		    bool simulated, FILE *out);

#endif
