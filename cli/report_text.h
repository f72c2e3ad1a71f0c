/* The parts of the text report, which several commands print. */
#ifndef LEAP_CLI_REPORT_TEXT_H
#define LEAP_CLI_REPORT_TEXT_H

#include "report/analysis.h"
#include "report/brief/brief.h"

/* Prints a line for each clock: how it was synced, its drift and its bound. */
void cli_print_sync(const struct leap_analysis *analysis, FILE *out);

/*
 * Prints the heading, each caliper if `stanzas` is set, the tree of tags and
 * the summary. The tree and the advice, which goes to cli_diag, are for `rail`,
 * an index of the report's rails. Returns 0, or -ENOMEM with the message in
 * cli_diag.
 */
int cli_print_report(struct leap_analysis *analysis, bool stanzas, size_t rail,
		     FILE *out);

/* Prints a line for each tag on `rail`, in colour if `out` wants that. */
void cli_print_tags(const struct leap_analysis *analysis, size_t rail,
		    FILE *out);

/*
 * Prints a blank line, and then one for each command and tag with its
 * parameters and metrics, if the run has metrics and `rail` joules. Returns 0,
 * or a negative errno with the message in cli_diag.
 */
int cli_print_metrics(const struct leap_analysis *analysis, size_t rail,
		      FILE *out);

/*
 * Prints the short report, and then all warnings, held ones included. It fills
 * in the run, the width, the colour and whether to compare. Returns as above.
 */
int cli_print_brief(struct leap_analysis *analysis, struct leap_brief brief,
		    FILE *out);

/*
 * Prints the command that opens the run's plot, quoted for a shell. It repeats
 * the files in `options`, and `response`, the value of --response. Either may
 * be NULL. After a short text, it also names the command for the `full` one.
 */
void cli_print_plot_command(const char *folder,
			    const struct leap_analysis_options *options,
			    const char *response, const char *full, FILE *out);

#endif
