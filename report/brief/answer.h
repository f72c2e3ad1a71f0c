/* The sentence with which the short report of a bench begins. */
#ifndef LEAP_REPORT_BRIEF_ANSWER_H
#define LEAP_REPORT_BRIEF_ANSWER_H

#include "report/brief/brief.h"
#include "report/brief/table.h"

/*
 * Names the command with the lowest mean energy, and says whether a test sets
 * it apart from every other. It prints nothing unless two commands have a mean,
 * or if a caliper states its work, which the commands need not share. `lines`
 * must have every command, with its name.
 */
void leap_brief_answer(FILE *out, const struct leap_brief *brief,
		       const struct leap_brief_line *lines);

#endif
