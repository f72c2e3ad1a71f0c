/*
 * On the host that took the samples, their arrival times show which marks can
 * have caused an edge. Otherwise every mark is tried, a stretch at a time.
 */
#include "sync/wire/seek.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sync/wire/match.h"

#define MOST_ARRIVALS 1024 /* that are read for one search */
/*
 * The marks that are tried reach this far beyond the arrival times: a latency,
 * and then a number of marks. Both are design choices, far above the usual.
 */
#define LATENCY_S 30.0
#define SPARE_MARKS (LEAP_STEP_MARKS / 8)
#define CONTEXT_MARKS ((size_t)128) /* more than a probe follows either way */

/* The marks from index `from` up to `to`. */
struct range {
	size_t from;
	size_t to;
};

struct search {
	struct leap_wiring *w;
	struct leap_sides sides;
	const struct leap_arrivals *arrivals; /* or NULL */
};

/* Returns the first block that reaches `at_s`, or else the last one scanned. */
static size_t block_at(const struct leap_wiring *w,
		       const struct leap_quest *quest, double at_s)
{
	return leap_capture_block_at(w->wire.capture, w->wire.stream,
				     quest->segment->first_block,
				     quest->end_block - 1, at_s);
}

/* Collects arrivals from the block of the first edge to that of the last. */
static int gather(const struct leap_wiring *w, const struct leap_quest *quest,
		  struct leap_arrivals *arrivals)
{
	const struct leap_wire *wire = &w->wire;
	const struct leap_event *edges = quest->edges.at;
	size_t first = block_at(w, quest, edges->early_s);
	size_t last =
		MAX(first,
		    block_at(w, quest, edges[quest->edges.count - 1].late_s));
	size_t count = MIN(last - first + 1, MOST_ARRIVALS);

	*arrivals = leap_arrivals_none(wire->about, quest->segment, &w->clock);
	for (size_t i = 0; i < count; i++) {
		size_t b = first + (size_t)((uint64_t)(last - first) * i /
					    MAX(count - 1, 1));

		if (leap_arrivals_add_block(arrivals, wire->capture,
					    wire->reader, wire->stream, b,
					    &w->clock))
			return -ENOMEM;
	}
	return 0;
}

static size_t marks_before(const struct leap_wiring *w,
			   const struct leap_arrival *arrival, double stream_s)
{
	return leap_wiring_marks_before(w, arrival->host_s + stream_s -
						   arrival->stream_s);
}

static struct range range_by_arrivals(const struct search *s)
{
	const struct leap_arrival *at = s->arrivals->list.at;
	const struct leap_events *edges = &s->sides.edges;
	size_t from = marks_before(s->w, at, edges->at->early_s - LATENCY_S);
	size_t to = marks_before(s->w, at + s->arrivals->list.count - 1,
				 edges->at[edges->count - 1].late_s);

	return (struct range){ from - MIN(from, SPARE_MARKS),
			       MAX(from, to) + SPARE_MARKS };
}

static int match_within(struct search *s, struct range range, size_t seeds)
{
	int err = leap_wiring_load(s->w, range.from, range.to, &s->sides.marks);

	return err ? err :
		     leap_match(&s->sides, s->arrivals, seeds, &s->w->matches);
}

static void include(struct range *range, size_t mark)
{
	if (!range->to)
		range->from = mark;
	range->to = mark + 1;
}

/*
 * Sets `found` to span the marks that may have caused `edge`. If they lie too
 * far apart to be matched at once, arrival times must choose among them.
 */
static int locate(struct search *s, size_t edge, struct range range,
		  struct range *found)
{
	const size_t stride = LEAP_STEP_MARKS - 2 * CONTEXT_MARKS;
	struct range timely = { 0, 0 };

	*found = timely;
	for (size_t at = range.from; at < range.to; at += stride) {
		size_t from = at - MIN(at - range.from, CONTEXT_MARKS);
		size_t to = MIN(at + stride, range.to);
		int err = leap_wiring_load(s->w, from,
					   MIN(to + CONTEXT_MARKS, range.to),
					   &s->sides.marks);

		if (err)
			return err;
		for (size_t m = at; m < to; m++) {
			struct leap_match anchor = { edge, m - from };
			struct leap_trail trail;

			if (!leap_beats_chance(&s->sides, anchor,
					       range.to - range.from, &trail))
				continue;
			include(found, m);
			if (s->arrivals &&
			    leap_is_timely(&s->sides, s->arrivals, anchor,
					   &trail))
				include(&timely, m);
		}
	}
	if (!found->to)
		return -ENOENT;
	if (found->to - found->from > SPARE_MARKS)
		*found = timely;
	return found->to && found->to - found->from <= SPARE_MARKS ? 0 :
								     -ENOTUNIQ;
}

static int search_range(struct search *s, struct range range, size_t seeds)
{
	size_t ambiguous = 0;

	if (leap_wiring_need(s->w, range.to))
		return -EAGAIN;
	range.to = MIN(range.to, s->w->mark_count);
	if (range.from >= range.to)
		return -ENOENT;
	if (range.to - range.from <= LEAP_STEP_MARKS)
		return match_within(s, range, seeds);
	for (size_t seed = 0; seed < seeds && ambiguous < LEAP_AMBIGUOUS_SEEDS;
	     seed++) {
		size_t edge = leap_seed_index(seed, s->sides.edges.count);
		struct range near;
		int err = edge < s->sides.edges.count ?
				  locate(s, edge, range, &near) :
				  -ENOENT;

		if (!err) {
			near.from -= MIN(near.from - range.from,
					 LEAP_STEP_MARKS / 2);
			near.to = MIN(near.from + LEAP_STEP_MARKS, range.to);
			err = match_within(s, near, LEAP_SEEDS);
		}
		if (err != -ENOENT && err != -ENOTUNIQ)
			return err;
		ambiguous += err == -ENOTUNIQ;
	}
	return ambiguous ? -ENOTUNIQ : -ENOENT;
}

static int search_marks(struct search *s, struct leap_quest *quest)
{
	const struct range all = { quest->from_mark, quest->to_mark };
	struct range near = { quest->hint_mark,
			      quest->hint_mark + LEAP_STEP_MARKS };
	int err = -ENOENT;

	if (s->arrivals)
		near = range_by_arrivals(s);
	near.from = MAX(near.from, all.from);
	near.to = MIN(near.to, all.to);
	if (s->arrivals || quest->hint_mark)
		err = search_range(s, near, quest->near_seeds);
	if (err != -ENOENT ||
	    (s->arrivals && s->w->job->kinship == LEAP_HOST_SAME))
		return err;
	quest->went_far = quest->far_seeds;
	return search_range(s, all, quest->far_seeds);
}

int leap_seek(struct leap_wiring *w, struct leap_quest *quest)
{
	struct leap_arrivals arrivals = { 0 };
	struct search s = { .w = w,
			    .sides = { .edges = quest->edges,
				       .sample_s = w->edges.width_s } };
	int err = 0;

	if (quest->edges.count < LEAP_MIN_MATCHES)
		return -ENOENT;
	if (w->job->kinship != LEAP_HOST_OTHER)
		err = gather(w, quest, &arrivals);
	quest->timed = arrivals.list.count;
	s.arrivals = quest->timed ? &arrivals : NULL;
	if (!err)
		err = search_marks(&s, quest);
	free(arrivals.list.at);
	return err;
}
