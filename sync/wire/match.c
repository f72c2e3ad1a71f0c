/*
 * Takes one event of the shorter list, called the seed, and probes it against
 * every event of the other list. Each pair implies an offset and a polarity, so
 * every offset that fits is found. If the seed has no partner, as with a false
 * edge, the next seed is tried.
 */
#include "sync/wire/match.h"

#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"

/*
 * The numbers of seeds are design choices. More would find a shorter stretch of
 * good edges, but would take longer to refuse marks that do not match.
 */
#define SEEDS LEAP_SEEDS
#define END_SEEDS 16 /* of those, the ones near the ends of the list */
/*
 * A likelihood ratio reaches 2^b by chance with a probability of at most 2^-b.
 * A trail must score log2 of the number of probes plus this margin, so chance
 * succeeds in at most about one search in 2^20, or a million.
 */
#define MARGIN_BITS 20
#define AMPLE_MATCHES 48 /* so many need no further check against chance */

struct search {
	const struct leap_sides *sides;
	const struct leap_arrivals *arrivals;
	bool seed_is_edge;
	LEAP_ARRAY(struct leap_trail) trails; /* those that beat chance */
};

/*
 * Successive seeds bisect the list ever more finely, by bit reversal. Every
 * fourth one is near an end, because the two lists may overlap only there. The
 * first is near the start, where the segment's not_before_ticks best tells
 * repeated matches apart.
 */
size_t leap_seed_index(size_t seed, size_t count)
{
	size_t reversed = 0;

	if (count > SEEDS && seed % (SEEDS / END_SEEDS) == 0) {
		size_t turn = seed / (SEEDS / END_SEEDS);
		size_t depth = 2 + turn / 2 * 4;

		return turn % 2 ? count - 1 - depth : depth;
	}
	for (size_t bit = 1; bit < SEEDS; bit *= 2)
		reversed = 2 * reversed + !!(seed & bit);
	if (count > SEEDS)
		return reversed * count / SEEDS;
	return reversed;
}

bool leap_beats_chance(const struct leap_sides *sides, struct leap_match anchor,
		       size_t rivals, struct leap_trail *trail)
{
	if (leap_mark_is_crowded(sides, anchor.mark))
		return false;
	*trail = leap_trail_probe(sides, anchor);
	return trail->length >= LEAP_MIN_MATCHES &&
	       trail->score_bits >=
		       leap_bits((double)rivals * SEEDS) + MARGIN_BITS;
}

bool leap_is_timely(const struct leap_sides *sides,
		    const struct leap_arrivals *arrivals,
		    struct leap_match anchor, const struct leap_trail *like)
{
	const struct leap_event *edge = &sides->edges.at[anchor.edge];
	const struct leap_event *mark = &sides->marks.at[anchor.mark];

	return leap_arrivals_allow(
		arrivals, leap_event_middle_s(edge), leap_event_middle_s(mark),
		like->drift, 4 * like->drift_err,
		leap_event_width_s(edge) + leap_event_width_s(mark) +
			sides->sample_s);
}

static int probe_seed(struct search *search, size_t index)
{
	const struct leap_sides *sides = search->sides;
	size_t count =
		search->seed_is_edge ? sides->marks.count : sides->edges.count;

	search->trails.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct leap_match anchor = { search->seed_is_edge ? index : i,
					     search->seed_is_edge ? i : index };
		struct leap_trail trail;

		if (leap_beats_chance(sides, anchor, count, &trail) &&
		    LEAP_PUSH(search->trails, trail))
			return -ENOMEM;
	}
	return 0;
}

static int by_mark(const void *a, const void *b)
{
	size_t x = ((const struct leap_match *)a)->mark;
	size_t y = ((const struct leap_match *)b)->mark;

	return LEAP_ORDER(x, y);
}

/*
 * Returns whether `trail` leads into `matches`. A trail that starts at a false
 * edge next to the true one soon does, and is then no rival.
 */
static bool joins(const struct leap_trail *trail,
		  const struct leap_matches *matches)
{
	const struct leap_match *same =
		bsearch(&trail->furthest, matches->list.at, matches->list.count,
			sizeof(*same), by_mark);

	return same && same->edge == trail->furthest.edge;
}

/*
 * Of the trails that the arrival times allow, follows the one with the least
 * latency.
 */
static int choose_by_arrival(const struct search *search,
			     const struct leap_trail *best,
			     struct leap_matches *matches)
{
	const struct leap_sides *sides = search->sides;
	const struct leap_trail *chosen = NULL;
	double earliest_s = INFINITY, latest_s = -INFINITY;

	for (size_t i = 0; search->arrivals && i < search->trails.count; i++) {
		const struct leap_trail *trail = &search->trails.at[i];
		const struct leap_event *edge =
			&sides->edges.at[trail->anchor.edge];
		const struct leap_event *mark =
			&sides->marks.at[trail->anchor.mark];
		double edge_s = leap_event_middle_s(edge);
		double mark_s = leap_event_middle_s(mark);
		/* The host's time at stream time 0, if this trail is right. */
		double lead_s = mark_s - edge_s / (1 + best->drift);

		if (!leap_is_timely(sides, search->arrivals, trail->anchor,
				    best))
			continue;
		earliest_s = leap_min(earliest_s, lead_s);
		if (lead_s > latest_s) {
			latest_s = lead_s;
			chosen = trail;
		}
	}
	if (!chosen)
		return -ENOTUNIQ;
	matches->ambiguity_s = latest_s - earliest_s;
	return leap_trail_follow(sides, chosen, matches);
}

/*
 * The score assumes that spacings can have any value. Marks that fall on a
 * coarse timer's grid agree by chance more often than that. So a short trail
 * must also match more marks than it misses.
 */
static bool explains_enough(const struct leap_sides *sides,
			    const struct leap_matches *matches)
{
	size_t count = matches->list.count;
	size_t unexplained = 0;

	if (count >= AMPLE_MATCHES)
		return true;
	for (size_t i = 0; i <= count; i++) {
		struct leap_sides hole = leap_match_hole(sides, matches, i);
		size_t telling = 0;

		for (size_t m = 0;
		     m < hole.marks.count && telling < hole.edges.count; m++)
			telling += leap_mark_is_telling(&hole, m);
		unexplained += telling;
	}
	return count >= LEAP_MIN_MATCHES && count > unexplained;
}

static int try_seed(struct search *search, size_t index,
		    struct leap_matches *matches)
{
	const struct leap_trail *best = NULL;
	int err = probe_seed(search, index);

	if (err)
		return err;
	for (size_t i = 0; i < search->trails.count; i++)
		if (!best || search->trails.at[i].score_bits > best->score_bits)
			best = &search->trails.at[i];
	if (!best)
		return -ENOENT;
	err = leap_trail_follow(search->sides, best, matches);
	if (err)
		return err;
	matches->ambiguity_s = 0;
	for (size_t i = 0; i < search->trails.count; i++) {
		if (!joins(&search->trails.at[i], matches)) {
			err = choose_by_arrival(search, best, matches);
			break;
		}
	}
	if (!err && !explains_enough(search->sides, matches))
		return -ENOENT;
	return err;
}

int leap_match(const struct leap_sides *sides,
	       const struct leap_arrivals *arrivals, size_t seeds,
	       struct leap_matches *matches)
{
	struct search search = {
		.sides = sides,
		.arrivals = arrivals,
		.seed_is_edge = sides->edges.count <= sides->marks.count,
	};
	size_t count =
		search.seed_is_edge ? sides->edges.count : sides->marks.count;
	size_t ambiguous = 0;
	int err = -ENOENT;

	if (count < LEAP_MIN_MATCHES)
		return -ENOENT;
	for (size_t seed = 0; seed < seeds && ambiguous < LEAP_AMBIGUOUS_SEEDS;
	     seed++) {
		size_t index = leap_seed_index(seed, count);

		if (index >= count)
			continue;
		err = try_seed(&search, index, matches);
		if (!err || err == -ENOMEM)
			break;
		ambiguous += err == -ENOTUNIQ;
	}
	free(search.trails.at);
	return err == -ENOENT && ambiguous ? -ENOTUNIQ : err;
}

struct leap_sides leap_match_hole(const struct leap_sides *sides,
				  const struct leap_matches *matches, size_t i)
{
	struct leap_match from = { 0, 0 };
	struct leap_match to = { sides->edges.count, sides->marks.count };

	if (i) {
		from.edge = matches->list.at[i - 1].edge + 1;
		from.mark = matches->list.at[i - 1].mark + 1;
	}
	if (i < matches->list.count)
		to = matches->list.at[i];
	return (struct leap_sides){
		.edges = { sides->edges.at + from.edge, to.edge - from.edge },
		.marks = { sides->marks.at + from.mark, to.mark - from.mark },
		.sample_s = sides->sample_s,
	};
}
