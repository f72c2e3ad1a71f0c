/* The tables of `leap report --rounds`. */
#ifndef LEAP_REPORT_TABLES_ROUNDS_PRINT_H
#define LEAP_REPORT_TABLES_ROUNDS_PRINT_H

#include "report/tables/row_writer.h"
#include "report/tags/rounds.h"

/*
 * Prints a table of times and one of energies for each command, with a column
 * for each tag. The `brief` text has the energies and the averages first, and
 * rounds each column to the uncertainty of its average. Returns 0 or -ENOMEM.
 */
int leap_rounds_text(FILE *out, const struct leap_report *report,
		     const struct leap_rounds *rounds, bool brief);

/* Begins the tidy table, and adds a row for each round and tag. */
void leap_rounds_tidy(struct leap_table *table,
		      const struct leap_report *report,
		      const struct leap_rounds *rounds);

#endif
