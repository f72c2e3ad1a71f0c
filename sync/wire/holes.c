/* The constants here are design choices. */
#include "sync/wire/holes.h"

#include <math.h>
#include <sys/param.h>

#include "sync/wire/match.h"
#include "sync/wire/widen.h"

#define LONG_HOLE_MARKS 24 /* so many missed in a row get a warning */
#define ODD_END_EVENTS 4 /* see close_end() */
#define NEAR_EVENTS 64 /* of each side, that are compared at an end */

/* Counts the telling marks from index `from` up to `to`. */
static size_t count_telling(const struct leap_wiring *w, double sample_s,
			    size_t from, size_t to)
{
	struct leap_event near[3] = { 0 };
	size_t count = 0;

	if (from < to)
		near[2] = leap_wiring_mark(w, from);
	for (size_t m = from; m < to; m++) {
		size_t before = m > from, after = m + 1 < to;
		const struct leap_sides sides = {
			.marks = { near + 1 - before, before + 1 + after },
			.sample_s = sample_s,
		};

		near[0] = near[1];
		near[1] = near[2];
		if (after)
			near[2] = leap_wiring_mark(w, m + 1);
		count += leap_mark_is_telling(&sides, before);
	}
	return count;
}

static double spacing_s(const struct leap_event *event)
{
	return leap_event_middle_s(event + 1) - leap_event_middle_s(event);
}

static struct leap_events nearest(struct leap_events events, bool tail)
{
	size_t count = MIN(events.count, NEAR_EVENTS);

	return (struct leap_events){
		events.at + (tail ? 0 : events.count - count), count
	};
}

/* Returns whether any two successive edges are as far apart as two marks. */
static bool share_a_spacing(struct leap_sides hole, bool tail)
{
	struct leap_events edges = nearest(hole.edges, tail);
	struct leap_events marks = nearest(hole.marks, tail);

	for (size_t e = 0; e + 1 < edges.count; e++)
		for (size_t m = 0; m + 1 < marks.count; m++)
			if (fabs(spacing_s(edges.at + e) -
				 spacing_s(marks.at + m)) <
			    2 * leap_event_width_s(edges.at + e) +
				    leap_event_width_s(marks.at + m))
				return true;
	return false;
}

static void consider(struct leap_holes *holes, struct leap_hole hole)
{
	if (hole.missed > holes->worst.missed)
		holes->worst = hole;
}

void leap_holes_note(struct leap_holes *holes, const struct leap_wiring *w,
		     const struct leap_sides *sides,
		     const struct leap_matches *matches,
		     struct leap_match first)
{
	size_t count = matches->list.count;

	for (size_t i = 0; i < count; i++) {
		const struct leap_match *match = &matches->list.at[i];
		const struct leap_outpost post = {
			first.edge + match->edge, first.mark + match->mark,
			sides->edges.at[match->edge].late_s, false
		};

		if (!holes->has_match) {
			holes->has_match = true;
			holes->sample_s = sides->sample_s;
			holes->first = post;
			holes->first.echoes = share_a_spacing(
				leap_match_hole(sides, matches, 0), false);
		} else if (post.mark - holes->last.mark > LONG_HOLE_MARKS) {
			struct leap_hole hole = {
				count_telling(w, holes->sample_s,
					      holes->last.mark + 1, post.mark),
				holes->last.stream_s, post.stream_s
			};

			if (hole.missed >= LONG_HOLE_MARKS)
				consider(holes, hole);
		}
		holes->last = post;
	}
	if (holes->last.edge + 1 >= first.edge &&
	    holes->last.mark + 1 >= first.mark)
		holes->last.echoes = share_a_spacing(
			leap_match_hole(sides, matches, count), true);
}

/*
 * An end is odd if it holds edges that look as if marks caused them, although
 * they match none. Samples may have been lost there, with too few edges beyond
 * the loss to show how many. The bound grows by the length of the hole instead.
 */
static int close_end(struct leap_holes *holes, struct leap_segment_map *map,
		     struct leap_hole hole, bool tail)
{
	const struct leap_outpost *post = tail ? &holes->last : &holes->first;
	size_t edges = tail ? map->edges_found - 1 - post->edge : post->edge;
	bool odd = (hole.missed >= ODD_END_EVENTS && edges >= ODD_END_EVENTS) ||
		   (hole.missed >= 2 && post->echoes);

	if (odd || hole.missed >= LONG_HOLE_MARKS)
		consider(holes, hole);
	return odd ? leap_map_widen_end(map, post->stream_s, tail,
					hole.to_s - hole.from_s) :
		     0;
}

int leap_holes_close(struct leap_holes *holes, struct leap_wiring *w,
		     struct leap_segment_map *map)
{
	const struct leap_knot begin = map->knots.at[0];
	const struct leap_knot end = map->knots.at[map->knots.count - 1];
	size_t from = leap_wiring_marks_before(w, begin.host_s);
	size_t to = leap_wiring_marks_before(w, end.host_s);
	struct leap_hole head = { 0, begin.stream_s, holes->first.stream_s };
	struct leap_hole tail = { 0, holes->last.stream_s, end.stream_s };
	int err = leap_wiring_need(w, to + 1);

	from -= from && leap_wiring_mark(w, from - 1).late_s >= begin.host_s;
	map->marks_expected = to > from ? to - from : 0;
	head.missed =
		count_telling(w, holes->sample_s, from, holes->first.mark);
	tail.missed =
		count_telling(w, holes->sample_s, holes->last.mark + 1, to);
	if (!err)
		err = close_end(holes, map, head, false);
	return err ? err : close_end(holes, map, tail, true);
}
