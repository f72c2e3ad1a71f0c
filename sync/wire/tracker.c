/*
 * Until a trail is found, each step searches for one. From then on each step
 * follows it from the last match, until the edges or the marks in hand run out.
 * Edges that the trail leaves unmatched are searched too, since a match at
 * another offset shows that time jumped. The constants are design choices.
 */
#include "sync/wire/tracker.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sync/wire/match.h"
#include "sync/wire/seek.h"

/* The edges allowed beyond four for each mark. It limits the time on noise. */
#define SPARE_EDGES 1000000
/*
 * A step tries again this many unmatched events of the step before, which may
 * be the start of a stretch that matches. It also has this many earlier edges
 * in hand, so that their lag is never judged from a few.
 */
#define KEPT (LEAP_STEP_EDGES / 8)
/*
 * Only a segment's first search tries every seed. A wire that carries noise
 * would otherwise take minutes for each hour.
 */
#define LATER_SEEDS 12
/*
 * Searching all the marks at every step would take quadratic time. It is done
 * at most this often in a segment, and once more at its end.
 */
#define FAR_SEARCHES 16
/*
 * A wire that never comes to rest at its levels seems to lag by the time
 * between its edges, which is over both of these. A usable wire lags far less.
 */
#define RESTLESS_S 0.02
#define RESTLESS_SAMPLES 4

struct step {
	struct leap_tracker *t;
	struct leap_wiring *w;
	const struct leap_segment *segment;
	bool has_last_edges;
};

static int scan_edges(struct step *s)
{
	const struct leap_ahead *ahead = s->w->ahead;
	struct leap_scan *scan = &s->t->scan;
	size_t end = s->segment->first_block + s->segment->block_count;

	for (;;) {
		int err;

		if (leap_scan_found(scan) > SPARE_EDGES + 4 * s->w->mark_count)
			return -E2BIG;
		if (scan->crossings.count >= LEAP_STEP_EDGES)
			return 0;
		if (scan->next_block == end)
			break;
		if (ahead && leap_ahead_is_behind(ahead, scan->next_block))
			return -EBUSY;
		err = ahead ? leap_ahead_scan(ahead, scan) : -ENOENT;
		if (err == -ENOENT)
			err = leap_scan_block(scan, &s->w->wire, &s->w->levels);
		if (err)
			return err;
	}
	s->has_last_edges = true;
	return s->w->finishing ? 0 : -EAGAIN;
}

static struct leap_events edges_between(const struct step *s, size_t from,
					size_t to)
{
	return (struct leap_events){
		s->w->edges.list.at + (from - s->t->scan.dropped), to - from
	};
}

static struct leap_quest plan_search(const struct step *s,
				     struct leap_events edges)
{
	const struct leap_tracker *t = s->t;
	size_t seeds = t->failed_searches ? LATER_SEEDS : LEAP_SEEDS;
	bool far = s->has_last_edges || t->scan.next_block >= t->far_block;

	return (struct leap_quest){
		.edges = edges,
		.segment = s->segment,
		.end_block = t->scan.next_block,
		.to_mark = SIZE_MAX,
		.hint_mark = t->next.mark,
		.near_seeds = s->has_last_edges ? LEAP_SEEDS : seeds,
		.far_seeds = far ? seeds : 0,
	};
}

/*
 * Only a capture that is finishing searches all its marks, so the segment's
 * length can decide nothing that is kept while it grows.
 */
static void note_failure(const struct step *s, const struct leap_quest *quest)
{
	s->t->failed_searches++;
	if (quest->went_far)
		s->t->far_block = s->t->scan.next_block +
				  s->segment->block_count / FAR_SEARCHES;
}

static int refuse_jump(struct leap_tracker *t, double stream_s, int found)
{
	if (found && found != -ENOTUNIQ)
		return found;
	t->jump_s = stream_s;
	return -EILSEQ;
}

/* Returns the stream time of the last match before hole `i`. */
static double hole_start_s(const struct step *s, const struct leap_sides *sides,
			   const struct leap_matches *matches, size_t i)
{
	return i ? sides->edges.at[matches->list.at[i - 1].edge].late_s :
		   s->t->holes.last.stream_s;
}

/* Checks the holes that a match ends. lock() has seen to the very first. */
static int check_closed_holes(const struct step *s,
			      const struct leap_sides *sides,
			      const struct leap_matches *matches)
{
	struct leap_matches other = { 0 };
	int err = -ENOENT;

	for (size_t i = !s->t->locked; i < matches->list.count; i++) {
		const struct leap_match *at = &matches->list.at[i];
		struct leap_sides hole;

		if (i && at->edge - at[-1].edge <= LEAP_MIN_MATCHES)
			continue;
		hole = leap_match_hole(sides, matches, i);
		err = leap_match(&hole, NULL, LEAP_SEEDS, &other);
		if (err != -ENOENT) {
			err = refuse_jump(
				s->t, hole_start_s(s, sides, matches, i), err);
			break;
		}
	}
	free(other.list.at);
	return err == -ENOENT ? 0 : err;
}

/*
 * Returns whether an unmatched edge lies next to the matched one, with at most
 * one sample interval between them. Either of the two could then belong to the
 * mark.
 */
static bool has_stray_neighbour(const struct leap_sides *sides,
				const struct leap_matches *matches, size_t i)
{
	const struct leap_match *match = &matches->list.at[i];
	const struct leap_event *edge = &sides->edges.at[match->edge];
	double near_s = 1.5 * sides->sample_s;
	size_t first = i ? match[-1].edge + 1 : 0;
	size_t end = i + 1 < matches->list.count ? match[1].edge :
						   sides->edges.count;

	return (match->edge > first &&
		edge->early_s - edge[-1].late_s < near_s) ||
	       (match->edge + 1 < end &&
		edge[1].early_s - edge->late_s < near_s);
}

/* `first` says where the two sides begin among all the edges and marks. */
static int accept(const struct step *s, const struct leap_sides *sides,
		  const struct leap_matches *matches, struct leap_match first)
{
	struct leap_tracker *t = s->t;

	if (LEAP_RESERVE(t->pairings,
			 t->pairings.count + matches->list.count + 1))
		return -ENOMEM;
	for (size_t i = 0; i < matches->list.count; i++) {
		const struct leap_match *match = &matches->list.at[i];
		const struct leap_event *edge = &sides->edges.at[match->edge];
		const struct leap_event *mark = &sides->marks.at[match->mark];
		struct leap_pairing *at = t->pairings.at + t->pairings.count;

		*at = (struct leap_pairing){ leap_event_middle_s(edge),
					     leap_event_width_s(edge),
					     s->w->edges.lag_err_s,
					     mark->early_s, mark->late_s };
		t->pairings.count +=
			!has_stray_neighbour(sides, matches, i) &&
			(!t->pairings.count || at->stream_s > at[-1].stream_s);
	}
	leap_holes_note(&t->holes, s->w, sides, matches, first);
	t->restless |=
		matches->list.count &&
		s->w->edges.lag_err_s >
			MAX(RESTLESS_S, RESTLESS_SAMPLES * sides->sample_s);
	t->line = matches->line;
	if (matches->list.count)
		t->next = (struct leap_match){ t->holes.last.edge + 1,
					       t->holes.last.mark + 1 };
	return 0;
}

/*
 * Finds the earliest trail among the edges in hand. If a later one has another
 * offset, following this one will show that.
 */
static int find_first_trail(const struct step *s, struct leap_quest *quest,
			    struct leap_matches *matches,
			    struct leap_sides *sides)
{
	struct leap_wiring *w = s->w;
	size_t from, to;
	int err = leap_seek(w, quest);

	s->t->timed = quest->timed;
	if (err)
		return err;
	do {
		struct leap_matches spare = *matches;

		/* The next search replaces the matches and marks in hand. */
		*matches = w->matches;
		w->matches = spare;
		sides->edges = quest->edges;
		from = w->first_mark;
		to = from + w->marks.count;
		quest->edges.count = matches->list.at->edge;
		quest->to_mark = from + matches->list.at->mark;
		err = leap_seek(w, quest);
	} while (!err);
	if (err != -ENOENT)
		return refuse_jump(
			s->t, sides->edges.at[matches->list.at->edge].late_s,
			err);
	return leap_wiring_load(w, from, to, &sides->marks);
}

static int lock(const struct step *s, struct leap_matches *matches)
{
	struct leap_tracker *t = s->t;
	size_t found = leap_scan_found(&t->scan);
	struct leap_quest quest =
		plan_search(s, edges_between(s, t->scan.dropped, found));
	struct leap_sides sides = { .sample_s = s->w->edges.width_s };
	int err = find_first_trail(s, &quest, matches, &sides);

	if (err == -ENOENT) {
		note_failure(s, &quest);
		t->ended = s->has_last_edges;
		leap_scan_drop(&t->scan, found - MIN(found, 2 * KEPT));
		return 0;
	}
	if (!err)
		err = check_closed_holes(s, &sides, matches);
	if (!err)
		err = accept(s, &sides, matches,
			     (struct leap_match){ t->scan.dropped,
						  s->w->first_mark });
	if (err)
		return err;
	t->locked = true;
	t->inverted = matches->inverted;
	t->ambiguity_s = matches->ambiguity_s;
	return 0;
}

/*
 * Searches the edges from after the last match up to edge `to`, before they are
 * given up. It then takes the step's marks in hand again.
 */
static int check_open_hole(const struct step *s, struct leap_sides *sides,
			   const struct leap_matches *matches, size_t to)
{
	struct leap_tracker *t = s->t;
	size_t count = matches->list.count;
	struct leap_sides hole = leap_match_hole(sides, matches, count);
	struct leap_quest quest;
	int err;

	hole.edges.count -= sides->edges.count - to;
	if (hole.edges.count < LEAP_MIN_MATCHES)
		return 0;
	quest = plan_search(s, hole.edges);
	quest.from_mark =
		1 + (count ? t->next.mark + matches->list.at[count - 1].mark :
			     t->holes.last.mark);
	quest.hint_mark = MAX(quest.hint_mark, quest.from_mark);
	err = leap_seek(s->w, &quest);
	if (err != -ENOENT)
		return refuse_jump(t, hole_start_s(s, sides, matches, count),
				   err);
	note_failure(s, &quest);
	return leap_wiring_load(s->w, t->next.mark,
				t->next.mark + sides->marks.count,
				&sides->marks);
}

static int follow(const struct step *s, struct leap_matches *matches)
{
	struct leap_tracker *t = s->t;
	const struct leap_match first = t->next;
	struct leap_sides sides = {
		.edges =
			edges_between(s, first.edge, leap_scan_found(&t->scan)),
		.sample_s = s->w->edges.width_s,
	};
	struct leap_match reached;
	bool ends, gives_up;
	int err = leap_wiring_load(s->w, first.mark,
				   first.mark + LEAP_STEP_MARKS, &sides.marks);

	matches->line = t->line;
	matches->inverted = t->inverted;
	if (!err)
		err = leap_trail_resume(&sides,
					first.edge > t->holes.last.edge + 1 ||
						first.mark >
							t->holes.last.mark + 1,
					matches);
	if (!err)
		err = check_closed_holes(s, &sides, matches);
	if (err)
		return err;

	reached = matches->reached;
	/* After the last mark of all, every edge is a stray. */
	if (sides.marks.count < LEAP_STEP_MARKS)
		reached.edge = sides.edges.count;
	ends = s->has_last_edges && reached.edge == sides.edges.count;
	gives_up = leap_match_hole(&sides, matches, matches->list.count)
			   .edges.count >
		   sides.edges.count - reached.edge + 2 * KEPT;
	/* The last of the edges may be about to join the trail. */
	if (ends || gives_up)
		err = check_open_hole(s, &sides, matches,
				      reached.edge - (ends ? 0 : KEPT / 2));
	if (!err)
		err = accept(s, &sides, matches, first);
	if (err)
		return err;
	t->ended = ends;
	if (gives_up)
		t->next.edge = first.edge + reached.edge - KEPT;
	t->next.mark = MAX(t->next.mark,
			   first.mark + reached.mark - MIN(reached.mark, KEPT));
	leap_scan_drop(&t->scan, t->next.edge - MIN(t->next.edge, KEPT));
	return 0;
}

int leap_tracker_step(struct leap_tracker *t, struct leap_wiring *w,
		      const struct leap_segment *segment)
{
	struct step s = { t, w, segment, false };
	struct leap_matches matches = { 0 };
	int err = scan_edges(&s);

	if (!err)
		err = leap_edges_time(&t->scan, &w->wire, &w->levels,
				      &w->edges);
	if (!err)
		err = t->locked ? follow(&s, &matches) : lock(&s, &matches);
	free(matches.list.at);
	return err;
}
