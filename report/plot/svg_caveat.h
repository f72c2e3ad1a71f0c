/* Shortens leap's warnings for the reader of a figure. */
#ifndef LEAP_REPORT_PLOT_SVG_CAVEAT_H
#define LEAP_REPORT_PLOT_SVG_CAVEAT_H

#include "report/plot/svg_sheet.h"

/* What a figure shows, and so which warnings concern it. */
struct leap_svg_subject {
	const struct leap_report *report;
	bool rails[LEAP_MAX_SERIES];
	bool net; /* it has figures from which idle power is taken */
};

/*
 * Writes a note for each of the first few warnings that concern the subject:
 * its cause, without its remedy or the folders of a path. `warnings` is an
 * array of strings, or NULL.
 */
void leap_svg_caveats(struct leap_svg_sheet *sheet,
		      const struct leap_svg_subject *subject,
		      const cJSON *warnings);

#endif
