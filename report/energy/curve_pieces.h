/*
 * How a curve holds its pieces, for the files that build it and sum it up. Only
 * the sums of their groups stay in memory. Each thread has the pieces of a few
 * groups at hand, and fetches the others when it needs them.
 */
#ifndef LEAP_REPORT_ENERGY_CURVE_PIECES_H
#define LEAP_REPORT_ENERGY_CURVE_PIECES_H

#include "report/energy/curve.h"

/* Consecutive pieces. A long caliper adds up their sum in one step. */
struct leap_piece_group {
	double begin_s;
	double end_s;
	struct leap_extent whole; /* its integral is NAN until it is summed */
	size_t first_piece;
	/* Its first block if `digested`, else its first piece in `kept`. */
	size_t source;
	uint32_t count;
	/* Each piece is a whole block, and is made from the block's digest. */
	bool digested;
};

/* The pieces of one group. */
struct leap_fetched {
	size_t group;
	size_t count;
	uint64_t last_use;
	size_t found; /* the piece that a search found last */
	struct leap_piece *at;
};

#define LEAP_MOST_FETCHED 32

/* One thread's groups of one curve. The least recently used is replaced. */
struct leap_piece_cache {
	struct leap_fetched *latest;
	uint64_t uses;
	size_t slot_count; /* in use; the others' memory is untouched */
	struct leap_fetched slots[LEAP_MOST_FETCHED];
	/* Holds 1 + each replaced group, at the group's remainder. */
	size_t dropped[LEAP_MOST_FETCHED];
	struct leap_piece memory[];
};

/*
 * Gives a curve whose groups are complete an empty cache, which the caller
 * frees with free(). Returns 0 or -ENOMEM.
 */
int leap_curve_add_cache(struct leap_curve *curve);

/* Returns the pieces of a group. They are valid until the next call. */
struct leap_fetched *leap_curve_fetch(const struct leap_curve *curve,
				      size_t group);

/*
 * Returns the group of the piece that leap_curve_piece_at() describes, with
 * that piece as `found`.
 */
struct leap_fetched *leap_curve_search(const struct leap_curve *curve,
				       double time_s);

/* Does the same, and is quicker where the piece is the one found last. */
static inline struct leap_fetched *
leap_curve_fetch_at(const struct leap_curve *curve, double time_s)
{
	struct leap_fetched *slot = curve->cache->latest;
	size_t at = slot->found;

	if (at && slot->at[at].end_s > time_s &&
	    slot->at[at - 1].end_s <= time_s)
		return slot;
	return leap_curve_search(curve, time_s);
}

/*
 * Appends a group that ends at the value `last`, and sets its `first_piece`.
 * This and the next function return 0 or -ENOMEM.
 */
int leap_curve_add_group(struct leap_curve *curve,
			 struct leap_piece_group group, double last);

/* Appends a piece that is kept, since no digest can give it again. */
int leap_curve_keep(struct leap_curve *curve, const struct leap_piece *piece);

/* Gives a piece its values from a digest that spans `stream_span_s`. */
void leap_piece_fill(struct leap_piece *piece, const struct leap_digest *digest,
		     double stream_span_s);

/* Returns the steps that a block's digest stores, or at least implies. */
struct leap_steps leap_digest_steps(const struct leap_digest *digest);

#endif
