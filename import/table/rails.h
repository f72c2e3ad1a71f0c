/*
 * The fourth stage of reading a table: which columns become the channels of the
 * stream and, where the user gave no board file, which of those make rails.
 */
#ifndef LEAP_IMPORT_TABLE_RAILS_H
#define LEAP_IMPORT_TABLE_RAILS_H

#include "import/table/clock.h"

/* Where one channel comes from, besides the column in its sink_channel. */
struct table_channel {
	size_t device;
	size_t bit; /* in a cell of ROLE_LOGIC_BITS */
};

/* A table's channels, in the order of the sink's. */
struct table_rails {
	struct table_layout *layout;
	const struct table_columns *columns;
	struct table_clock *clock;
	/* These two belong to the importer. */
	struct import_sink *sink;
	struct leap_board *board;
	struct table_channel channels[LEAP_MAX_CHANNELS];
};

/*
 * Fills the zeroed `rails`, and gives the importer a sink with its kind, its
 * channels and the board's rails. Returns 0 or a negative errno.
 */
int rails_find(struct table_rails *rails, struct table_clock *clock);

/*
 * Refuses columns that the board cannot safely read. The board must be bound,
 * by sinks_begin(). Returns 0 or -EINVAL.
 */
int rails_check(struct table_rails *rails);

/* Returns whether any rail reads the column, once the board is bound. */
bool rails_read_column(const struct table_rails *rails, size_t column);

/* Makes rails of the columns' units, for rails_find(). Returns 0 or -EINVAL. */
int rails_make_board(struct table_rails *rails);

/* Chooses the kind of sample, for rails_find(). Returns 0 or -EINVAL. */
int rails_choose_kind(struct table_rails *rails);

/* Adds a channel unless it exists. Returns its number, or -1 without room. */
int rails_add_channel(struct table_rails *rails, size_t column, size_t device,
		      size_t bit);

/* Writes what the stages decided into the importer's `understood`. */
void rails_summarise(const struct table_rails *rails);

#endif
