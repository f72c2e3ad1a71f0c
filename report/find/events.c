#include "report/find/events.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "base/number.h"
#include "report/find/bursts.h"

/*
 * A radio turns from sending to receiving, or to its next channel, within this.
 */
#define DIP_S 0.4e-3
/* A crystal starts this long before the rest, at most. */
#define PRELUDE_S 2e-3
#define PRELUDE_SLEEPS 0.1
/* Longer bursts have longer pauses, but those stay far below a sleep. */
#define JOIN_SLEEPS 0.02
#define JOIN_LENGTHS 10

/*
 * A regulator that sleeps refills about a microfarad by some tens of millivolts
 * at a time. Its pulse may be as high as a wake-up, but has far less charge. A
 * burst is such a pulse if it is tiny, or else small or brief and well below
 * the usual event.
 */
#define TINY_C 0.15e-6
#define SMALL_C 1e-6
#define SMALL_SHARE (1.0 / 3)
#define BRIEF_C 3e-6
#define BRIEF_S 0.6e-3
#define BRIEF_SHARE 0.5
/* Those limits apply to a rail without a current as if it had this supply. */
#define USUAL_V 3

#define LEAST_SLEEP_SHARE 0.1
#define STUCK_LENGTHS 3
/* Events of one kind differ by less than this factor in charge. */
#define KINDS_FACTOR 4

static bool is_current(const struct leap_wakeups *events)
{
	return events->curve->series.quantity == LEAP_RAIL_CURRENT;
}

static struct leap_numeral level(const struct leap_wakeups *events,
				 double value)
{
	return leap_si(value, is_current(events) ? "A" : "W");
}

static struct leap_numeral amount(const struct leap_wakeups *events,
				  double value)
{
	return leap_si(value, is_current(events) ? "C" : "J");
}

static bool has_current(const struct leap_report *report, size_t rail)
{
	return rail < report->board->rail_count &&
	       !leap_series_missing(
		       report->board,
		       (struct leap_series){ rail, LEAP_RAIL_CURRENT });
}

int leap_events_rail(const struct leap_report *report, const char *name,
		     size_t *rail, struct leap_diag *diag)
{
	for (*rail = 0; !name && *rail < report->rail_count; ++*rail)
		if (has_current(report, *rail))
			return 0;
	return leap_report_find_rail(report, name, rail, diag);
}

static double length_s(const struct leap_wakeup *event)
{
	return event->span.end_s - event->span.begin_s - event->lead_s;
}

static double median(double *values, size_t count)
{
	return count ? gsl_stats_median(values, 1, count) : NAN;
}

/* Returns the excess of the usual burst that is surely no pulse. */
static double usual_excess(const struct leap_wakeups *events, double per_c,
			   double *scratch)
{
	const struct leap_wakeup *all = events->list.at;
	double largest = 0;
	size_t count = 0;

	for (size_t i = 0; i < events->list.count; i++) {
		largest = leap_max(largest, LEAP_BIG_AT(all, i)->excess);
		if (all[i].excess >= BRIEF_C * per_c ||
		    (all[i].excess >= SMALL_C * per_c &&
		     length_s(&all[i]) > BRIEF_S))
			scratch[count++] = all[i].excess;
	}
	return count ? median(scratch, count) : largest;
}

static bool is_pulse(const struct leap_wakeup *burst, double usual,
		     double per_c)
{
	return burst->excess < leap_min(SMALL_C * per_c, SMALL_SHARE * usual) ||
	       (length_s(burst) <= BRIEF_S &&
		burst->excess < leap_min(BRIEF_C * per_c, BRIEF_SHARE * usual));
}

/* Returns the length of the sleep in which a moment is likeliest to lie. */
static double usual_sleep_s(const struct leap_wakeups *events,
			    const bool *pulses)
{
	double since_s = events->span.begin_s;
	double sum_s = 0, squares_s2 = 0;

	for (size_t i = 0; i <= events->list.count; i++) {
		struct leap_stretch next = { events->span.end_s, 0 };

		if (i < events->list.count && pulses[i])
			continue;
		if (i < events->list.count)
			next = LEAP_BIG_AT(events->list.at, i)->span;
		sum_s += next.begin_s - since_s;
		squares_s2 += pow(next.begin_s - since_s, 2);
		since_s = next.end_s;
	}
	return sum_s > 0 ? squares_s2 / sum_s : 0;
}

static double choose_join_s(const struct leap_wakeups *events,
			    const bool *pulses, double *scratch)
{
	double sleep_s = usual_sleep_s(events, pulses);
	size_t count = 0;

	for (size_t i = 0; i < events->list.count; i++)
		if (!pulses[i])
			scratch[count++] =
				length_s(LEAP_BIG_AT(events->list.at, i));
	return leap_max(leap_min(JOIN_LENGTHS * median(scratch, count),
				 JOIN_SLEEPS * sleep_s),
			leap_min(PRELUDE_S, PRELUDE_SLEEPS * sleep_s));
}

/*
 * A pulse right beside a large burst is a part of it, but cannot lead further.
 */
static bool is_attached(const struct leap_wakeups *events, const bool *pulses,
			size_t at)
{
	const struct leap_wakeup *all = events->list.at;
	double reach_s = leap_min(events->join_s, PRELUDE_S);

	leap_big_use(all + at);
	return (at && !pulses[at - 1] &&
		all[at].span.begin_s - all[at - 1].span.end_s <= reach_s) ||
	       (at + 1 < events->list.count && !pulses[at + 1] &&
		all[at + 1].span.begin_s - all[at].span.end_s <= reach_s);
}

/* `keeps` is scratch space for a flag for each burst. */
static void join(struct leap_wakeups *events, const bool *pulses, bool *keeps)
{
	struct leap_wakeup *all = events->list.at;
	size_t count = 0;

	for (size_t i = 0; i < events->list.count; i++)
		keeps[i] = !pulses[i] || is_attached(events, pulses, i);
	for (size_t i = 0; i < events->list.count; i++) {
		struct leap_wakeup *last = &all[count ? count - 1 : 0];

		leap_big_use(all + i);
		if (!keeps[i]) {
			leap_events_drop(events, &all[i]);
		} else if (count && all[i].span.begin_s - last->span.end_s <=
					    events->join_s) {
			last->span.end_s = all[i].span.end_s;
			last->excess += all[i].excess;
			last->flags |= all[i].flags;
		} else {
			all[count++] = all[i];
		}
	}
	events->list.count = count;
}

/* The capture's edge may have cut an event between two of its parts. */
static void flag_edges(struct leap_wakeups *events)
{
	struct leap_wakeup *first = events->list.at;
	struct leap_wakeup *last = first + events->list.count - 1;
	double reach_s = leap_min(events->join_s, DIP_S);

	if (first->span.begin_s - events->span.begin_s < reach_s)
		first->flags |= LEAP_FLAG_OUTSIDE;
	if (events->span.end_s - last->span.end_s < reach_s)
		last->flags |= LEAP_FLAG_UNCLOSED;
}

/*
 * A device that never comes back to its floor has a higher sleep current, and
 * not one long event, which would be left out of a budget for being cut.
 */
static void end_if_stuck(struct leap_wakeups *events, const char *run,
			 struct leap_diag *diag)
{
	struct leap_wakeup *all = events->list.at;
	struct leap_wakeup *last = &all[events->list.count - 1];
	double longest_s = 0, period_s = 0;

	for (struct leap_wakeup *at = all; at < last; at++) {
		longest_s = leap_max(longest_s, at->flags ? 0 : length_s(at));
		period_s = leap_max(period_s,
				    at[1].span.begin_s - at->span.begin_s);
	}
	if (!(last->flags & LEAP_FLAG_UNCLOSED) || longest_s == 0 ||
	    length_s(last) < leap_max(STUCK_LENGTHS * longest_s,
				      LEAST_SLEEP_SHARE * period_s))
		return;
	leap_warn(diag,
		  "%s: the device does not return to its floor for the last "
		  "%s, which counts as sleep; "
		  "if that is expected, leave it out with --to",
		  run, leap_si(length_s(last), "s").text);
	last->span.end_s = last->span.begin_s + longest_s;
}

static void warn_of_kinds(const struct leap_wakeups *events, const char *run,
			  struct leap_diag *diag)
{
	double least = INFINITY, most = 0;

	for (size_t i = 0; i < events->list.count; i++) {
		if (events->list.at[i].flags)
			continue;
		least = leap_min(least, events->list.at[i].excess);
		most = leap_max(most, events->list.at[i].excess);
	}
	if (most > KINDS_FACTOR * least)
		leap_warn(diag,
			  "%s: the events are of several kinds, from %s to %s, "
			  "and their mean describes none; "
			  "count the small ones as sleep with --min-charge, or "
			  "mark each kind with a pin",
			  run, amount(events, least).text,
			  amount(events, most).text);
}

static int make_events(struct leap_wakeups *events,
		       const struct leap_event_search *search)
{
	double per_c = is_current(events) ? 1 : USUAL_V;
	bool stated = !isnan(search->least_c);
	int ret = leap_bursts_find(events, leap_min(search->join_s, DIP_S),
				   per_c * (stated ? search->least_c : TINY_C));
	size_t count = events->list.count;
	double *scratch = leap_big_new(count + 1, sizeof(*scratch));
	bool *pulses = leap_big_new(2 * count + 1, sizeof(*pulses));

	ret = scratch && pulses ? ret : -ENOMEM;
	if (!ret && count) {
		double usual = usual_excess(events, per_c, scratch);

		for (size_t i = 0; i < count; i++)
			pulses[i] = LEAP_BIG_AT(events->list.at, i)->excess <
					    per_c * (stated ? search->least_c :
							      TINY_C) ||
				    (!stated && is_pulse(&events->list.at[i],
							 usual, per_c));
		events->join_s =
			isnan(search->join_s) ?
				choose_join_s(events, pulses, scratch) :
				search->join_s;
		join(events, pulses, pulses + count);
	}
	if (!ret && events->list.count)
		flag_edges(events);
	leap_big_free(scratch);
	leap_big_free(pulses);
	return ret;
}

static int choose_curve(const struct leap_report *report, size_t rail,
			const struct leap_event_search *search,
			struct leap_wakeups *events, struct leap_diag *diag)
{
	bool amps = !isnan(search->threshold_a) ||
		    (isnan(search->threshold_w) && has_current(report, rail));
	const struct leap_series series = { rail, amps ? LEAP_RAIL_CURRENT :
							 LEAP_RAIL_POWER };
	int ret = leap_report_series(report, series, &events->curve, diag);

	if (ret)
		return ret;
	if (report->axis->header->trim.rate_hz > 0)
		leap_warn(diag,
			  "%s: its means make a brief event look longer, join "
			  "close ones, and count frequent ones as sleep; find "
			  "events in the original, before trimming it",
			  report->run_name);
	events->span = events->curve->span;
	/* A stretch has spare samples beyond its ends. */
	if (leap_is_stretch(&report->axis->header->trim))
		events->span = (struct leap_stretch){
			leap_max(events->span.begin_s, report->axis->begin_s),
			leap_min(events->span.end_s, report->axis->end_s)
		};
	if (!isnan(search->from_s))
		events->span.begin_s = leap_max(
			leap_axis_from_capture(report->axis, search->from_s),
			events->span.begin_s);
	if (!isnan(search->to_s))
		events->span.end_s = leap_min(
			leap_axis_from_capture(report->axis, search->to_s),
			events->span.end_s);
	if (events->span.begin_s < events->span.end_s)
		return 0;
	return leap_fail(diag, -ENODATA, "%s: rail %s has no samples of %s%s",
			 report->run_name, report->rail_names[rail],
			 amps ? "current" : "power",
			 isnan(search->from_s) && isnan(search->to_s) ?
				 "; choose another with --rail" :
				 " between --from and --to");
}

static int refuse(const struct leap_wakeups *events, const char *run,
		  const char *rail, struct leap_diag *diag)
{
	if (events->list.count)
		return leap_fail(
			diag, -ESRCH,
			"%s: rail %s never rests below %s; give a higher "
			"--threshold, or a shorter --join",
			run, rail, level(events, events->levels.release).text);
	if (events->pulses)
		return leap_fail(
			diag, -ESRCH,
			"%s: rail %s has no two levels, but only pulses of "
			"up to %s, like a regulator's; to take them for "
			"events, give --min-charge 0",
			run, rail, amount(events, events->largest_pulse).text);
	return leap_fail(
		diag, -ESRCH,
		"%s: rail %s never exceeds %s; its floor is %s, and its "
		"peak %s",
		run, rail, level(events, events->levels.threshold).text,
		level(events, events->levels.floor).text,
		level(events, events->curve->most).text);
}

int leap_events_find(const struct leap_report *report, size_t rail,
		     const struct leap_event_search *search,
		     struct leap_wakeups *events, struct leap_diag *diag)
{
	double stated = fmax(search->threshold_a, search->threshold_w);
	struct leap_threshold *levels = &events->levels;
	int ret;

	*events = (struct leap_wakeups){ NULL };
	ret = choose_curve(report, rail, search, events, diag);
	if (ret)
		return ret;
	ret = leap_threshold_find(events->curve, events->span, levels);
	if (ret == -ENODATA && isnan(stated))
		return leap_fail(
			diag, -ESRCH,
			"%s: rail %s has no two levels, but stays around "
			"%s; if it has events, look at `leap plot` and "
			"give --threshold",
			report->run_name, report->rail_names[rail],
			level(events, levels->floor).text);
	if (!isnan(stated)) {
		levels->threshold = levels->release = stated;
		levels->floor = levels->floor < stated ? levels->floor : 0;
	}
	if (ret == -ENOMEM || make_events(events, search))
		return leap_fail_memory(diag);
	if (events->list.count > 1 ||
	    (events->list.count &&
	     (~events->list.at->flags &
	      (LEAP_FLAG_OUTSIDE | LEAP_FLAG_UNCLOSED)))) {
		end_if_stuck(events, report->run_name, diag);
		warn_of_kinds(events, report->run_name, diag);
		return 0;
	}
	ret = refuse(events, report->run_name, report->rail_names[rail], diag);
	events->list.count = 0;
	return ret;
}

/*
 * Among points, it keeps a sample's distance, or its error would see the burst.
 */
struct leap_stretch leap_events_sleep(const struct leap_wakeups *events,
				      size_t at)
{
	const struct leap_wakeup *all = events->list.at;
	const struct leap_sensor *sensor = &events->curve->sensor;
	double guard_s = sensor->kind == LEAP_POINT ? sensor->poll_s : 0;
	struct leap_stretch sleep = events->span;

	if (at)
		sleep.begin_s = all[at - 1].span.end_s;
	if (at < events->list.count)
		sleep.end_s = all[at].span.begin_s;
	if (sleep.end_s - sleep.begin_s < 4 * guard_s)
		return sleep;
	sleep.begin_s += at ? guard_s : 0;
	sleep.end_s -= at < events->list.count ? guard_s : 0;
	return sleep;
}

struct leap_phrase leap_events_describe(const struct leap_wakeups *events)
{
	struct leap_phrase text = leap_phrase(
		"%zu event%s above a threshold of %s, with parts up to %s "
		"apart "
		"joined",
		events->list.count, events->list.count == 1 ? "" : "s",
		level(events, events->levels.threshold).text,
		leap_si(events->join_s, "s").text);

	if (events->pulses)
		leap_append(text.text, sizeof(text.text),
			    "; %zu pulse%s of up to %s counted as sleep",
			    events->pulses, events->pulses == 1 ? "" : "s",
			    amount(events, events->largest_pulse).text);
	return text;
}

static int put(const struct leap_finder *finder, const char *tag, size_t number,
	       struct leap_stretch span, unsigned int flags)
{
	const struct leap_axis *axis = finder->report->axis;

	if (span.end_s - span.begin_s <= LEAP_ROUNDING_S)
		return 0;
	return finder->put(
		finder->context,
		leap_found_line(tag, leap_phrase("%s %zu", tag, number).text,
				leap_axis_to_capture(axis, span.begin_s),
				leap_axis_to_capture(axis, span.end_s), flags));
}

/* A scrap of sleep at either end of the capture says little of its current. */
int leap_events_put(const struct leap_wakeups *events,
		    const struct leap_finder *finder)
{
	size_t count = events->list.count;
	double least_s = LEAST_SLEEP_SHARE *
			 (events->span.end_s - events->span.begin_s) /
			 (double)(count + 1);
	int ret = 0;

	for (size_t i = 0; i <= count && !ret; i++) {
		struct leap_stretch sleep = leap_events_sleep(events, i);
		bool scrap = (!i || i == count) &&
			     sleep.end_s - sleep.begin_s < least_s;

		ret = put(finder, LEAP_TAG_SLEEP, i + 1, sleep,
			  scrap ? LEAP_FLAG_OUTSIDE : 0);
		if (!ret && i < count)
			ret = put(finder, LEAP_TAG_EVENT, i + 1,
				  events->list.at[i].span,
				  events->list.at[i].flags);
	}
	return ret;
}
