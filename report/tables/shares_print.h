/* Writes a rail's shares as rows of a tidy table, or as text for people. */
#ifndef LEAP_REPORT_TABLES_SHARES_PRINT_H
#define LEAP_REPORT_TABLES_SHARES_PRINT_H

#include "base/print.h"
#include "report/profile/shares.h"
#include "report/tables/row_writer.h"

/* Adds a row for each name. docs/formats.md describes the columns. */
void leap_shares_tidy(struct leap_table *table,
		      const struct leap_shares *shares);

/*
 * Prints the first `top` names, a line for the rest, and the rail's figures,
 * which the `_brief` one rounds to their uncertainty.
 */
void leap_shares_text(FILE *out, const struct leap_shares *shares, size_t top);
void leap_shares_brief(FILE *out, const struct leap_shares *shares, size_t top);

/* Returns the sentence that says what shares are. Every output carries it. */
const char *leap_shares_caveat(const struct leap_shares *shares);

/* Returns a sentence with the rail's energy and its idle power, rounded. */
struct leap_phrase leap_shares_basis(const struct leap_shares *shares);

/*
 * Returns a sentence with the rounded sum of the unresolved names, or "" unless
 * there are several. leap's own rows in brackets are not among them.
 */
struct leap_phrase leap_shares_unresolved(const struct leap_shares *shares);

/* Returns the flags of all rows together. */
unsigned int leap_shares_flags(const struct leap_shares *shares);

#endif
