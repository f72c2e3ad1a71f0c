/*
 * Prints the report for people. Users' text never reaches the terminal as
 * control codes.
 *
 * The text tables are laid out by printf(), where a figure that is too wide for
 * its column shifts only its own line. libsmartcols would widen the whole
 * column instead, which changes the released layouts. It is also slow for long
 * tables: a million rows of five cells take it 3.4 s of CPU time and 460 MiB,
 * against 0.26 s and 2 MiB.
 */
#ifndef LEAP_REPORT_TABLES_TERMINAL_H
#define LEAP_REPORT_TABLES_TERMINAL_H

#include <stdio.h>

#include "base/number.h"
#include "report/tags/summary.h"

/*
 * Prints the run's name and source, and the assumptions behind its figures. A
 * `brief` text leaves those to leap_text_footing(), so that its answer is
 * first.
 */
void leap_text_heading(FILE *out, const struct leap_report *report, bool brief);

/* Prints those assumptions, each after the run's name if it is to be `named`.
 */
void leap_text_footing(FILE *out, const struct leap_report *report, bool named);

/*
 * Prints the tree of tags on `rail`, if any tags nest and `only_note` is false.
 * Then it prints a note if calipers overlap in different threads. Returns 0 or
 * -ENOMEM.
 */
int leap_text_tree(FILE *out, const struct leap_report *report, size_t rail,
		   bool only_note);

/*
 * Prints each tag's statistics on each rail, and further ones for `rail`. It
 * prints nothing if no rail has joules.
 */
void leap_text_summary(FILE *out, const struct leap_report *report,
		       const struct leap_summary *summary, size_t rail);

/*
 * Prints each tag's charge and current on each rail that has them, and then a
 * line for each tag on `rail`, if it has joules. With `colour`, flags and the
 * label of a simulated run are highlighted.
 */
void leap_text_tags(FILE *out, const struct leap_report *report,
		    const struct leap_summary *summary, size_t rail,
		    bool colour);

#endif
