/*
 * Maps a stream by its sync wire, or explains why that cannot be done. levels.c
 * and edges.c read the wire, tracker.c matches its edges to the marks, and
 * course.c has fit.c map them, a window at a time.
 */
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "sync/wire/match.h"
#include "sync/wire/progress.h"

#define NOTABLE_JITTER_S 10e-6 /* more than this gets a warning */
/* Of the swing. Levels that differ by less find the wire at rest alike. */
#define OTHER_LEVELS 0.1
/*
 * The counter's rate is measured over the whole capture, and so changes
 * slightly as that grows. The stages use it rounded to this many bits, or to
 * within 15 ppm, which almost never changes.
 */
#define RATE_BITS 16

/* The channel, as the board file names it. */
struct name {
	char text[LEAP_NAME_SIZE + 2];
};

static struct name channel(const struct leap_wiring *w)
{
	const struct leap_input *input = &w->job->board->sync.input;
	struct name name;

	if (input->column[0])
		snprintf(name.text, sizeof(name.text), "\"%s\"", input->column);
	else
		snprintf(name.text, sizeof(name.text), "%d", input->number);
	return name;
}

static int refuse_dead(const struct leap_wiring *w)
{
	if (isnan(w->levels.low))
		return leap_job_fail(
			w->job, -ENODATA,
			"sync channel %s has no readable samples; check the "
			"board's sync channel, or copy the run again",
			channel(w).text);
	return leap_job_fail(
		w->job, -ENODATA,
		"the sync wire is dead: channel %s has no edges, and stays "
		"near %s V; check the wire, its ground and the board's sync "
		"channel, or set the sync line to \"none\" for coarse timing",
		channel(w).text,
		leap_digits(leap_wire_value(&w->wire, w->levels.low), 3).text);
}

static int refuse_unmatched(const struct leap_wiring *w, size_t edges)
{
	size_t marks = w->mark_count;

	if (!edges)
		return refuse_dead(w);
	if (edges < LEAP_MIN_MATCHES || marks < LEAP_MIN_MATCHES)
		return leap_job_fail(
			w->job, -ENOENT,
			"too few edges to match: %zu on sync channel %s, for "
			"%zu marks; check the wire, and that the capture ran "
			"while the marks were made",
			edges, channel(w).text, marks);
	return leap_job_fail(
		w->job, -ENOENT,
		"the %zu edges on sync channel %s do not match the %zu marks: "
		"those are from another run, or the wire carries something "
		"else, or the sample rate is wrong or too low for so short a "
		"run; use the marks made during this capture",
		edges, channel(w).text, marks);
}

static int refuse(const struct leap_wiring *w,
		  const struct leap_wire_outcome *outcome)
{
	switch (outcome->refusal) {
	case -E2BIG:
		return leap_job_fail(
			w->job, -E2BIG,
			"sync channel %s has far more edges than the %zu "
			"marks, so it carries noise or another signal; check "
			"the wire and the board's sync channel",
			channel(w).text, w->mark_count);
	case -ENOTUNIQ:
		return leap_job_fail(
			w->job, -ENOTUNIQ,
			"the match is ambiguous: the signal on sync channel %s "
			"repeats, and %s; use marks at random intervals, as "
			"leap makes them",
			channel(w).text,
			outcome->timed ? "none of its matches fits the "
					 "samples' arrival times" :
					 "there are no arrival times on the "
					 "marks' clock to choose by");
	case -EILSEQ:
		return leap_job_fail(
			w->job, -EILSEQ,
			"time jumps near %s s: the sync edges before and after "
			"match the marks at different offsets, so samples were "
			"lost unnoticed or the host's counter jumped; repeat "
			"the run, at a lower rate if it recurs",
			leap_decimals(outcome->jump_s, 1).text);
	case -EDOM:
		return leap_job_fail(w->job, -EDOM,
				     "the edges on sync channel %s match the "
				     "marks but fit no steady clock; check the "
				     "wire for noise, and repeat the run",
				     channel(w).text);
	case -ETIME:
		return leap_job_fail(
			w->job, -EILSEQ,
			"the marks match the sync edges, but were not made "
			"when this host took the samples, so they are from "
			"another run; use the marks made during this capture");
	default:
		return refuse_unmatched(w, outcome->map.edges_found);
	}
}

static void warn_of_weaknesses(const struct leap_wiring *w,
			       const struct leap_wire_outcome *outcome)
{
	const struct leap_hole *hole = &outcome->worst_hole;

	if (hole->missed)
		leap_job_warn(
			w->job,
			"no edge on sync channel %s matches the %zu marks from "
			"%s s to %s s, so times there are extrapolated, with a "
			"wider bound; unless samples are missing there, check "
			"the wire",
			channel(w).text, hole->missed,
			leap_decimals(hole->from_s, 1).text,
			leap_decimals(hole->to_s, 1).text);
	if (outcome->damaged_blocks)
		leap_job_warn(w->job,
			      "sync channel %s is damaged in %zu blocks, whose "
			      "edges were not used",
			      channel(w).text, outcome->damaged_blocks);
	if (outcome->jitter_s > NOTABLE_JITTER_S)
		leap_job_warn(w->job,
			      "sync edges stray about %s from a steady clock, "
			      "which widens the bound; look for jitter in the "
			      "sync line, or a lost sample",
			      leap_si(outcome->jitter_s, "s").text);
	if (outcome->restless)
		leap_job_warn(
			w->job,
			"sync channel %s does not always settle at its "
			"two levels, which widens the bound; check the "
			"wire's ground, and that its levels stay the same",
			channel(w).text);
	if (outcome->ambiguity_s > 0)
		leap_job_warn(
			w->job,
			"the sync signal repeats, and arrival times allow "
			"matches up to %s earlier than the one taken, which "
			"widens the bound; use marks at random intervals",
			leap_si(outcome->ambiguity_s, "s").text);
}

/* Copies a map from the wiring's seconds into the job's. */
static int deliver(const struct leap_wiring *w,
		   const struct leap_segment_map *found,
		   struct leap_segment_map *map)
{
	double scale =
		w->clock.ticks_per_second / w->job->clock->ticks_per_second;

	if (leap_segment_map_copy(map, found))
		return -ENOMEM;
	for (size_t k = 0; k < map->knots.count; k++) {
		map->knots.at[k].host_s *= scale;
		map->knots.at[k].err_s *= leap_max(scale, 1);
	}
	for (size_t i = 0; i < map->residuals.count; i++) {
		map->residuals.at[i].host_s *= scale;
		map->residuals.at[i].miss_s *= scale;
	}
	return 0;
}

static size_t count_matched(const struct leap_wire_progress *progress)
{
	size_t matched = 0;

	for (size_t i = 0; i < progress->outcomes.count; i++) {
		if (leap_outcome_fails(&progress->outcomes.at[i]))
			return 0;
		matched += progress->outcomes.at[i].map.knots.count > 0;
	}
	return matched;
}

static int report(const struct leap_wiring *w,
		  const struct leap_wire_progress *progress,
		  struct leap_segment_map *maps)
{
	size_t count = progress->outcomes.count;
	size_t edges = 0, matched = count_matched(progress);

	for (size_t i = 0; i < count; i++) {
		const struct leap_wire_outcome *outcome =
			&progress->outcomes.at[i];

		if (leap_outcome_fails(outcome))
			return refuse(w, outcome);
		if (deliver(w, &outcome->map, &maps[i]))
			return -ENOMEM;
		if (maps[i].knots.count)
			warn_of_weaknesses(w, outcome);
		edges += maps[i].edges_found;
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

/* Returns whether wrong levels could explain a refusal or a warning. */
static bool casts_doubt(const struct leap_wire_progress *progress)
{
	for (size_t i = 0; i < progress->outcomes.count; i++) {
		const struct leap_wire_outcome *at = &progress->outcomes.at[i];

		if (!at->map.knots.count || at->worst_hole.missed ||
		    at->restless || at->jitter_s > NOTABLE_JITTER_S)
			return true;
	}
	return !count_matched(progress);
}

/*
 * Returns the integral of the bound over the stream's time, in seconds squared.
 * A segment without a map counts as if its bound were its length.
 */
static double vagueness(const struct leap_wiring *w,
			const struct leap_wire_progress *progress)
{
	double sum = 0;

	if (!count_matched(progress))
		return INFINITY;
	for (size_t i = 0; i < progress->outcomes.count; i++) {
		const struct leap_segment_map *map =
			&progress->outcomes.at[i].map;
		const struct leap_segment *part = leap_job_segment(w->job, map);
		const struct leap_knot *at = map->knots.at;

		if (!map->knots.count)
			sum += pow(part->end_s - part->begin_s, 2);
		for (size_t k = 1; k < map->knots.count; k++)
			sum += (at[k].stream_s - at[k - 1].stream_s) *
			       (at[k].err_s + at[k - 1].err_s) / 2;
	}
	return sum;
}

/*
 * The wire's first minutes may show other levels than the rest, as when it
 * floats until it is plugged in. This maps it again by the levels of the whole
 * capture, if they differ. Returns whether `again` should replace `first`, or
 * -ENOMEM.
 */
static int try_other_levels(struct leap_wiring *w,
			    const struct leap_wire_progress *first,
			    struct leap_wire_progress *again, size_t count)
{
	struct leap_levels levels;

	if (leap_levels_find_overall(&w->wire, &levels))
		return -ENOMEM;
	if (!(levels.high > levels.low) ||
	    fabs(levels.low - w->levels.low) +
			    fabs(levels.high - w->levels.high) <
		    OTHER_LEVELS * (w->levels.high - w->levels.low))
		return false;
	w->levels = levels;
	if (leap_progress_update(again, w, count))
		return -ENOMEM;
	/* A jump is real, even if the first levels did not show it. */
	return again->outcomes.at[again->outcomes.count - 1].refusal ==
		       -EILSEQ ||
	       vagueness(w, again) <= vagueness(w, first);
}

static int map_segments(struct leap_wiring *w,
			struct leap_wire_progress *progress,
			struct leap_segment_map *maps, size_t count)
{
	struct leap_wire_progress again = { 0 };
	int ret = leap_levels_find(&w->wire, &progress->poll, &w->levels);

	if (ret)
		return ret;
	if (!(w->levels.high > w->levels.low))
		return refuse_dead(w);
	ret = leap_progress_update(progress, w, count);
	if (ret || w->job->only_advances)
		return ret;
	if (casts_doubt(progress))
		ret = try_other_levels(w, progress, &again, count);
	if (ret >= 0)
		ret = report(w, ret ? &again : progress, maps);
	leap_progress_clear(&again);
	return ret;
}

static double rounded_rate(double ticks_per_second)
{
	int exponent;
	double share = frexp(ticks_per_second, &exponent);

	return ldexp(round(ldexp(share, RATE_BITS)), exponent - RATE_BITS);
}

int leap_map_by_wire(const struct leap_sync_job *job,
		     struct leap_segment_map *maps, size_t count)
{
	const struct leap_board_sync *sync = &job->board->sync;
	struct leap_wiring w = {
		.job = job,
		.wire = { .capture = job->capture,
			  .about = &job->header->streams[sync->stream],
			  .stream = sync->stream,
			  .channel = sync->input.channel,
			  .delay_s = sync->delay_s,
			  .bit = sync->bit },
		.clock = { .origin_ticks = job->clock->origin_ticks,
			   .ticks_per_second =
				   rounded_rate(job->clock->ticks_per_second) },
		.mark_count = leap_marks_count(job->marks),
	};
	struct leap_wire_progress scratch = { 0 };
	bool resumes = job->progress && job->marks == job->own_marks;
	int err;

	if (!w.mark_count)
		return leap_job_fail(
			job, -ENODATA,
			"no marks for sync channel %s; give those of `leap "
			"mark` with `leap sync RUN MARKS`, or set the sync "
			"line to \"none\" for coarse timing",
			channel(&w).text);
	err = leap_wire_open(&w.wire, sync->in_port);
	if (!err)
		err = map_segments(&w, resumes ? job->progress : &scratch, maps,
				   count);
	leap_progress_clear(&scratch);
	leap_wire_close(&w.wire);
	leap_wiring_free(&w);
	return err == -ENOMEM ? leap_fail_memory(job->diag) : err;
}
