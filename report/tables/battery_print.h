/* Writes a battery's figures as text, or as a row of a tidy table. */
#ifndef LEAP_REPORT_TABLES_BATTERY_PRINT_H
#define LEAP_REPORT_TABLES_BATTERY_PRINT_H

#include "report/find/battery.h"
#include "report/tables/row_writer.h"

/*
 * Prints the figures for people, with what the life leaves out. The `brief`
 * text rounds them, and omits how the events were found.
 */
void leap_battery_text(FILE *out, const struct leap_battery *battery,
		       bool brief);

/* Adds a row to `table`, which it begins if necessary. */
void leap_battery_tidy(struct leap_table *table,
		       const struct leap_battery *battery);

#endif
