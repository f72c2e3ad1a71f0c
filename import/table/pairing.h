/*
 * Tells from their units and names what a table's columns measure, and which of
 * them measure the same load. A `symbol` is that of a unit, such as 'W'.
 */
#ifndef LEAP_IMPORT_TABLE_PAIRING_H
#define LEAP_IMPORT_TABLE_PAIRING_H

#include "import/table/rails.h"

/* The words that say what is measured, and not of what. */
#define QUANTITY_WORDS                                                  \
	"power|pwr|current|curr|voltage|energy|avg|cumulative|reading|" \
	"strom|spannung|leistung|energie|courant|tension|puissance|i|u|p"

/*
 * Returns a name without its unit and, unless `whole`, without the words for
 * its quantity: "Main Avg Power (mW)" gives "Main".
 */
struct import_name pairing_stem(const struct table_column *column, bool whole);

/* Returns whether the column holds a measurement in that unit, and no limit. */
bool pairing_holds(const struct table_rails *rails, size_t index, char symbol);

/*
 * Counts the columns in a unit that go with the column `like`, or all of them
 * for NO_COLUMN. Unless `first` is NULL, it gets the first that counted.
 */
size_t pairing_find(const struct table_rails *rails, char symbol, size_t like,
		    size_t *first);

/* Returns the number of columns in a unit. */
size_t pairing_count(const struct table_rails *rails, char symbol);

/* Returns the column of volts that goes with a current, or NO_COLUMN. */
size_t pairing_supply(const struct table_rails *rails, size_t current);

/*
 * Returns the column of watts, or else of amps, that measures the same load as
 * the column `energy`. Returns NO_COLUMN if there is none, or for no joules.
 */
size_t pairing_power(const struct table_rails *rails, size_t energy);

/* Returns whether the column is the one to make a rail of for its load. */
bool pairing_is_rail(const struct table_rails *rails, size_t index);

/* Returns whether the column is an instrument's channel that is not in use. */
bool pairing_is_spare(const struct table_rails *rails, size_t index);

#endif
