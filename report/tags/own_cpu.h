/* Tells when leap's own CPU time is large enough to disturb a measurement. */
#ifndef LEAP_REPORT_TAGS_OWN_CPU_H
#define LEAP_REPORT_TAGS_OWN_CPU_H

#include "base/print.h"
#include "report/tags/summary.h"

/*
 * Returns a line with the figures and a remedy if, over any command's
 * iterations, leap used more than 1 % of its CPU time. Otherwise, or if
 * run.json does not tell, the text is empty. A `brief` line has at most 73
 * characters.
 */
struct leap_phrase leap_own_cpu_note(const struct leap_results *results,
				     bool brief);

#endif
