/* Writes a history, once leap_history_examine() has been through it. */
#ifndef LEAP_REPORT_TABLES_HISTORY_PRINT_H
#define LEAP_REPORT_TABLES_HISTORY_PRINT_H

#include "report/tables/row_writer.h"
#include "report/tags/history.h"

/*
 * Prints every series if the history is `alone`. At the end of a report it
 * prints those of three runs or more, and for units of work only labelled ones.
 * The `brief` text has the steps and trends first, and is rounded.
 */
void leap_history_text(FILE *out, const struct leap_history *history,
		       bool alone, bool brief);

/* Writes a row for each point, with what its series shows. */
void leap_history_tidy(struct leap_table *table,
		       const struct leap_history *history);

#endif
