/*
 * Maps a stream by its sync wire, or explains why that cannot be done. The
 * stages are levels.c, edges.c, match.c and fit.c. The constants here are
 * design choices, which decide when to warn or refuse.
 */
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "sync/context.h"
#include "sync/wire/edges.h"
#include "sync/wire/fit.h"
#include "sync/wire/match.h"
#include "sync/wire/widen.h"

/* The edges allowed beyond four for each mark. It limits memory on noise. */
#define SPARE_EDGES 1000000
/*
 * A segment with this many edges, or about 3 s of them, must match. One with
 * fewer may be too short, and can be mapped by arrival times instead.
 */
#define ENOUGH_EDGES 64
#define LONG_HOLE_MARKS 24 /* so many missed in a row get a warning */
#define ODD_END_EVENTS 4 /* see is_odd_end() */
/*
 * A match is refused if it contradicts the arrival times by more than this plus
 * 2 % of the time elapsed. Both are far above any clock's error.
 */
#define WRONG_RUN_S 0.1
#define NOTABLE_JITTER_S 10e-6 /* more than this gets a warning */

/* What all the segments of the stream share. */
struct wiring {
	const struct leap_sync_job *job;
	char channel[LEAP_NAME_SIZE + 2]; /* as the board file names it */
	struct leap_wire wire;
	struct leap_levels levels;
	struct leap_events marks;
};

/* The attempt to map one segment. */
struct attempt {
	struct leap_segment_map *map;
	const struct leap_segment *segment;
	struct leap_edges edges;
	struct leap_arrivals arrivals;
	struct leap_sides sides;
	struct leap_matches matches;
};

static int refuse_dead(const struct wiring *w)
{
	if (isnan(w->levels.low))
		return leap_job_fail(
			w->job, -ENODATA,
			"sync channel %s has no readable samples; check the "
			"board's sync channel, or copy the run again",
			w->channel);
	return leap_job_fail(
		w->job, -ENODATA,
		"the sync wire is dead: channel %s has no edges, and stays "
		"near %s V; check the wire, its ground and the board's sync "
		"channel, or set the sync line to \"none\" for coarse timing",
		w->channel,
		leap_digits(leap_wire_value(&w->wire, w->levels.low), 3).text);
}

static int refuse_unmatched(const struct wiring *w, size_t edges)
{
	size_t marks = w->marks.count;

	if (!edges)
		return refuse_dead(w);
	if (edges < LEAP_MIN_MATCHES || marks < LEAP_MIN_MATCHES)
		return leap_job_fail(
			w->job, -ENOENT,
			"too few edges to match: %zu on sync channel %s, for "
			"%zu marks; check the wire, and that the capture ran "
			"while the marks were made",
			edges, w->channel, marks);
	return leap_job_fail(
		w->job, -ENOENT,
		"the %zu edges on sync channel %s do not match the %zu marks: "
		"those are from another run, or the wire carries something "
		"else, or the sample rate is wrong or too low for so short a "
		"run; use the marks made during this capture",
		edges, w->channel, marks);
}

/* Returns the stream time at which hole `i` begins, or at which it ends. */
static double hole_edge_s(const struct attempt *a, size_t i, bool end)
{
	if (end ? i == a->matches.list.count : !i)
		return end ? a->segment->end_s : a->segment->begin_s;
	return a->edges.list.at[a->matches.list.at[i - !end].edge].late_s;
}

/* A stretch that matches only at another offset shows that time jumped. */
static int check_for_jumps(const struct wiring *w, const struct attempt *a)
{
	for (size_t i = 0; i <= a->matches.list.count; i++) {
		struct leap_sides hole =
			leap_match_hole(&a->sides, &a->matches, i);
		struct leap_matches other;
		int err = leap_match(&hole, NULL, &other);

		free(other.list.at);
		if (err == -ENOENT)
			continue;
		if (err == -ENOMEM)
			return err;
		return leap_job_fail(
			w->job, -EILSEQ,
			"time jumps near %s s: the sync edges before and after "
			"match the marks at different offsets, so samples were "
			"lost unnoticed or the host's counter jumped; repeat "
			"the run, at a lower rate if it recurs",
			leap_decimals(hole_edge_s(a, i, !i), 1).text);
	}
	return 0;
}

/*
 * Two runs with the same random seed have the same pattern of marks. Only the
 * arrival times can then show that the marks belong to the other run.
 */
static int check_against_arrivals(const struct wiring *w,
				  const struct attempt *a)
{
	const struct leap_knot *first = a->map->knots.at;

	if (w->job->kinship != LEAP_HOST_SAME ||
	    leap_arrivals_allow(&a->arrivals, first->stream_s, first->host_s, 0,
				0.02, WRONG_RUN_S + first->err_s))
		return 0;
	return leap_job_fail(
		w->job, -EILSEQ,
		"the marks match the sync edges, but were not made when this "
		"host took the samples, so they are from another run; use the "
		"marks made during this capture");
}

/* Counts the marks within the segment, or only those that are telling. */
static size_t marks_within(const struct attempt *a,
			   const struct leap_sides *sides, bool telling)
{
	const struct leap_knot *knots = a->map->knots.at;
	size_t count = 0;

	for (size_t m = 0; m < sides->marks.count; m++)
		count += sides->marks.at[m].late_s >= knots[0].host_s &&
			 sides->marks.at[m].early_s <=
				 knots[a->map->knots.count - 1].host_s &&
			 (!telling || leap_mark_is_telling(sides, m));
	return count;
}

static double spacing_s(const struct leap_event *event)
{
	return leap_event_middle_s(event + 1) - leap_event_middle_s(event);
}

/* Returns whether any two successive edges are as far apart as two marks. */
static bool share_a_spacing(const struct leap_sides *hole)
{
	for (size_t e = 0; e + 1 < hole->edges.count; e++)
		for (size_t m = 0; m + 1 < hole->marks.count; m++)
			if (fabs(spacing_s(hole->edges.at + e) -
				 spacing_s(hole->marks.at + m)) <
			    2 * leap_event_width_s(hole->edges.at + e) +
				    leap_event_width_s(hole->marks.at + m))
				return true;
	return false;
}

/*
 * Returns whether hole `i` is at an end of the segment, and holds edges that
 * look as if marks caused them, although they match none.
 */
static bool is_odd_end(const struct attempt *a, size_t i)
{
	struct leap_sides hole = leap_match_hole(&a->sides, &a->matches, i);
	size_t missed;

	if (i && i < a->matches.list.count)
		return false;
	missed = marks_within(a, &hole, true);
	if (missed >= ODD_END_EVENTS && hole.edges.count >= ODD_END_EVENTS)
		return true;
	return missed >= 2 && share_a_spacing(&hole);
}

/*
 * Samples may have been lost at such an end, with too few edges beyond the loss
 * to show how many. The bound there grows by the length of the hole instead.
 */
static int widen_odd_ends(const struct attempt *a)
{
	for (int tail = 0; tail < 2; tail++) {
		size_t i = tail ? a->matches.list.count : 0;
		double length_s =
			hole_edge_s(a, i, true) - hole_edge_s(a, i, false);

		if (is_odd_end(a, i) &&
		    leap_map_widen_end(a->map, hole_edge_s(a, i, !tail), tail,
				       length_s))
			return -ENOMEM;
	}
	return 0;
}

static void warn_of_worst_hole(const struct wiring *w, const struct attempt *a)
{
	size_t count = a->matches.list.count;
	size_t most = 0, worst = 0;

	for (size_t i = 0; i <= count; i++) {
		struct leap_sides hole =
			leap_match_hole(&a->sides, &a->matches, i);
		size_t missed = marks_within(a, &hole, true);

		if (missed > most &&
		    (missed >= LONG_HOLE_MARKS || is_odd_end(a, i))) {
			most = missed;
			worst = i;
		}
	}
	if (most)
		leap_job_warn(
			w->job,
			"no edge on sync channel %s matches the %zu marks from "
			"%s s to %s s, so times there are extrapolated, with a "
			"wider bound; unless samples are missing there, check "
			"the wire",
			w->channel, most,
			leap_decimals(hole_edge_s(a, worst, false), 1).text,
			leap_decimals(hole_edge_s(a, worst, true), 1).text);
}

static void warn_of_weaknesses(const struct wiring *w, const struct attempt *a,
			       double jitter_s)
{
	warn_of_worst_hole(w, a);
	if (a->edges.damaged_blocks)
		leap_job_warn(w->job,
			      "sync channel %s is damaged in %zu blocks, whose "
			      "edges were not used",
			      w->channel, a->edges.damaged_blocks);
	if (jitter_s > NOTABLE_JITTER_S)
		leap_job_warn(w->job,
			      "sync edges stray about %s from a steady clock, "
			      "which widens the bound; look for jitter in the "
			      "sync line, or a lost sample",
			      leap_si(jitter_s, "s").text);
	if (a->matches.ambiguity_s > 0)
		leap_job_warn(
			w->job,
			"the sync signal repeats, and arrival times allow "
			"matches up to %s earlier than the one taken, which "
			"widens the bound; use marks at random intervals",
			leap_si(a->matches.ambiguity_s, "s").text);
}

static int note_residuals(const struct attempt *a)
{
	for (size_t i = 0; i < a->matches.list.count; i++) {
		const struct leap_match *match = &a->matches.list.at[i];
		double edge_s =
			leap_event_middle_s(&a->sides.edges.at[match->edge]);
		double mark_s =
			leap_event_middle_s(&a->sides.marks.at[match->mark]);
		const struct leap_residual residual = {
			mark_s,
			leap_map_at_stream(a->map, edge_s).host_s - mark_s
		};

		if (LEAP_PUSH(a->map->residuals, residual))
			return -ENOMEM;
	}
	return 0;
}

static int fit_segment(const struct wiring *w, const struct attempt *a)
{
	struct leap_segment_map *map = a->map;
	double begin_s = a->segment->begin_s;
	double jitter_s = 0;
	int err = leap_fit(&a->sides, &a->matches, begin_s,
			   leap_map_end_s(begin_s, a->segment->end_s), map,
			   &jitter_s);

	if (err == -EDOM)
		return leap_job_fail(w->job, err,
				     "the edges on sync channel %s match the "
				     "marks but fit no steady clock; check the "
				     "wire for noise, and repeat the run",
				     w->channel);
	if (err)
		return err;
	for (size_t k = 0; k < map->knots.count; k++)
		map->knots.at[k].err_s +=
			a->edges.lag_err_s + a->matches.ambiguity_s;
	map->method = LEAP_SYNC_WIRE;
	map->inverted = a->matches.inverted;
	map->marks_expected = marks_within(a, &a->sides, false);
	err = check_against_arrivals(w, a);
	if (err)
		return err;
	warn_of_weaknesses(w, a, jitter_s);
	err = w->job->keep_residuals ? note_residuals(a) : 0;
	return err ? err : widen_odd_ends(a);
}

/* Leaves the map without knots where nothing matches. */
static int match_segment(const struct wiring *w, struct attempt *a)
{
	const struct leap_sync_job *job = w->job;
	bool timed;
	int err = 0;

	a->map->edges_found = a->edges.list.count;
	a->sides = (struct leap_sides){
		{ a->edges.list.at, a->edges.list.count },
		w->marks,
		a->edges.width_s,
	};
	if (job->kinship != LEAP_HOST_OTHER)
		err = leap_arrivals_gather(job->capture, a->map->stream,
					   a->map->segment, job->clock,
					   &a->arrivals);
	timed = a->arrivals.list.count;
	if (!err)
		err = leap_match(&a->sides, timed ? &a->arrivals : NULL,
				 &a->matches);
	if (err == -ENOTUNIQ)
		return leap_job_fail(
			job, err,
			"the match is ambiguous: the signal on sync channel %s "
			"repeats, and %s; use marks at random intervals, as "
			"leap makes them",
			w->channel,
			timed ? "none of its matches fits the "
				"samples' arrival times" :
				"there are no arrival times on the "
				"marks' clock to choose by");
	if (err)
		return err == -ENOENT ? 0 : err;
	err = check_for_jumps(w, a);
	return err ? err : fit_segment(w, a);
}

static int map_segment(const struct wiring *w, struct leap_segment_map *map)
{
	struct attempt a = { .map = map,
			     .segment = leap_job_segment(w->job, map) };
	int err = leap_edges_find(&w->wire, &w->levels, a.segment,
				  SPARE_EDGES + 4 * w->marks.count, &a.edges);

	if (err == -E2BIG)
		return leap_job_fail(
			w->job, err,
			"sync channel %s has far more edges than the %zu "
			"marks, so it carries noise or another signal; check "
			"the wire and the board's sync channel",
			w->channel, w->marks.count);
	if (!err)
		err = match_segment(w, &a);
	free(a.edges.list.at);
	free(a.arrivals.list.at);
	free(a.matches.list.at);
	return err;
}

static int map_segments(const struct wiring *w, struct leap_segment_map *maps,
			size_t count)
{
	size_t edges = 0, matched = 0;

	for (size_t i = 0; i < count; i++) {
		int err = map_segment(w, &maps[i]);

		if (err)
			return err;
		if (!maps[i].knots.count && maps[i].edges_found >= ENOUGH_EDGES)
			return refuse_unmatched(w, maps[i].edges_found);
		edges += maps[i].edges_found;
		matched += maps[i].knots.count > 0;
	}
	if (!matched)
		return refuse_unmatched(w, edges);
	if (matched < count)
		leap_job_warn(
			w->job,
			"%zu of %zu segments have too few sync edges to match, "
			"and are placed by arrival times (coarse-sync)",
			count - matched, count);
	return 0;
}

static struct leap_event *marks_as_events(const struct leap_sync_job *job)
{
	size_t count = leap_marks_count(job->marks);
	struct leap_event *events = calloc(count, sizeof(*events));

	for (size_t i = 0; events && i < count; i++) {
		const struct leap_mark mark = leap_marks_at(job->marks, i);

		events[i] = (struct leap_event){
			leap_map_host_s(job->clock, mark.before_ticks),
			leap_map_host_s(job->clock, mark.after_ticks),
			mark.level,
		};
	}
	return events;
}

int leap_map_by_wire(const struct leap_sync_job *job,
		     struct leap_segment_map *maps, size_t count)
{
	const struct leap_board_sync *sync = &job->board->sync;
	struct wiring w = {
		.job = job,
		.wire = { .capture = job->capture,
			  .about = &job->header->streams[sync->stream],
			  .stream = sync->stream,
			  .channel = sync->input.channel,
			  .delay_s = sync->delay_s,
			  .bit = sync->bit },
	};
	struct leap_event *events;
	int err;

	if (sync->input.column[0])
		snprintf(w.channel, sizeof(w.channel), "\"%s\"",
			 sync->input.column);
	else
		snprintf(w.channel, sizeof(w.channel), "%d",
			 sync->input.number);
	if (!leap_marks_count(job->marks))
		return leap_job_fail(
			job, -ENODATA,
			"no marks for sync channel %s; give those of `leap "
			"mark` with `leap sync RUN MARKS`, or set the sync "
			"line to \"none\" for coarse timing",
			w.channel);
	events = marks_as_events(job);
	w.marks = (struct leap_events){ events, leap_marks_count(job->marks) };
	w.wire.reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = job->capture });
	if (sync->in_port)
		w.wire.levels =
			calloc(LEAP_MAX_BLOCK_SCANS, sizeof(*w.wire.levels));
	err = events && w.wire.reader && (w.wire.levels || !sync->in_port) ?
		      leap_levels_find(&w.wire, &w.levels) :
		      -ENOMEM;
	if (!err)
		err = w.levels.high > w.levels.low ?
			      map_segments(&w, maps, count) :
			      refuse_dead(&w);
	leap_block_reader_free(w.wire.reader);
	free(w.wire.levels);
	free(events);
	return err == -ENOMEM ? leap_fail_memory(job->diag) : err;
}
