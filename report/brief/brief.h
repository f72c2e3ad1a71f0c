/*
 * The short report, for a terminal: the answer, a line for each tag on one
 * rail, and what the figures mean. docs/commands.md describes it.
 */
#ifndef LEAP_REPORT_BRIEF_BRIEF_H
#define LEAP_REPORT_BRIEF_BRIEF_H

#include "report/compare/compare.h"

/* What to print, and where. */
struct leap_brief {
	struct leap_results run;
	size_t rail;
	/* The commands are compared, for which the summary has its units. */
	bool compares;
	const char *reference; /* as in struct leap_question */
	bool is_ranked; /* the summary is in the order to print */
	bool tells_runs_needed; /* for the summary's precision */
	int columns; /* the width to fit into, as far as names can give way */
	bool colour;
};

/*
 * Prints the report. The warnings of the comparison go to `diag`, but those of
 * leap_advise_by_kind() are left to the caller. Returns 0 or -ENOMEM.
 */
int leap_brief_print(FILE *out, const struct leap_brief *brief,
		     struct leap_diag *diag);

#endif
