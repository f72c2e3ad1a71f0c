#include "report/profile/activity.h"

#include <stdlib.h>

#include "base/minmax.h"

/* No machine has more processors, so a larger polled time is damage. */
#define MOST_RUNNING 65536

struct iteration {
	struct leap_stretch span;
	bool warmup;
};

struct walker {
	const struct leap_axis *axis;
	const struct leap_activity_watcher *watcher;
	LEAP_ARRAY(struct iteration) iterations; /* in order of time */
	size_t next; /* the first that has not ended */
	bool inside; /* it has begun */
	bool *warming; /* by thread: its present stretch began in a warm-up */
	size_t running; /* threads, apart from the others */
	bool switches; /* the profile has had some */
	bool waiting;
	bool begun;
	bool unplaced;
	double latest_s;
};

bool leap_region_is(const struct leap_region *region, const char *tag)
{
	return *region->caliper->tag == '@' &&
	       !strcmp(region->caliper->tag, tag) &&
	       !isnan(region->begin_axis_s);
}

static double clamp_s(const struct walker *walker, double time_s)
{
	return leap_min(leap_max(time_s, walker->axis->begin_s),
			walker->axis->end_s);
}

static void step(const struct walker *walker, uint32_t thread, uint32_t term,
		 double time_s, double rise)
{
	walker->watcher->step(walker->watcher->context, thread, term,
			      clamp_s(walker, time_s), rise);
}

static bool in_warmup(const struct walker *walker)
{
	return walker->inside && walker->iterations.at[walker->next].warmup;
}

/* A command waits while none of its threads runs, as for a disk or a GPU. */
static void check_waiting(struct walker *walker, double time_s)
{
	bool waiting = walker->switches && walker->inside && !walker->running &&
		       !in_warmup(walker);

	if (waiting != walker->waiting)
		step(walker, 0, LEAP_TERM_WAITING, time_s, waiting ? 1 : -1);
	walker->waiting = waiting;
}

static void catch_up(struct walker *walker, double time_s)
{
	while (walker->next < walker->iterations.count) {
		struct leap_stretch span =
			walker->iterations.at[walker->next].span;
		double edge_s = walker->inside ? span.end_s : span.begin_s;

		if (edge_s > time_s)
			break;
		walker->next += walker->inside;
		walker->inside = !walker->inside;
		check_waiting(walker, leap_max(edge_s, walker->latest_s));
	}
	walker->latest_s = leap_max(time_s, walker->latest_s);
}

static void run(const struct walker *walker, uint32_t thread, double time_s,
		double rise)
{
	if (thread == LEAP_OTHERS)
		step(walker, 0, LEAP_TERM_OTHERS, time_s, rise);
	else if (walker->warming[thread])
		step(walker, 0, LEAP_TERM_WARMUP, time_s, rise);
	else
		step(walker, thread, 0, time_s, rise);
}

static void take_switch(struct walker *walker, uint32_t thread, bool on,
			double time_s)
{
	if (on)
		walker->warming[thread] = in_warmup(walker);
	run(walker, thread, time_s, on ? 1 : -1);
	if (thread == LEAP_OTHERS)
		return;
	walker->switches = true;
	walker->running = on ? walker->running + 1 : walker->running - 1;
	check_waiting(walker, time_s);
}

/* A thread's last reading may come after its warm-up has ended. */
static void take_used(struct walker *walker,
		      const struct leap_profile_event *event, double time_s)
{
	double rise = (double)event->amount / (double)event->span_ns;

	if (!(rise > 0 && rise < MOST_RUNNING))
		return;
	walker->warming[event->thread] |= in_warmup(walker);
	run(walker, event->thread, time_s - (double)event->span_ns / 1e9, rise);
	run(walker, event->thread, time_s, -rise);
}

static void take_event(void *context, const struct leap_profile_event *event)
{
	const struct leap_moment moment = { .base = LEAP_TIME_MONOTONIC,
					    .monotonic_ns = event->time_ns };
	struct walker *walker = context;
	struct leap_place place;
	double time_s;

	walker->unplaced |= leap_axis_place(walker->axis, &moment,
					    LEAP_CLOCK_MONOTONIC, &place) != 0;
	if (walker->unplaced)
		return;
	time_s = leap_max(place.axis_s, walker->latest_s);
	if (!walker->begun)
		step(walker, 0, LEAP_TERM_BLIND, time_s, -1);
	walker->begun = true;
	catch_up(walker, time_s);
	if (event->kind == LEAP_EVENT_ON || event->kind == LEAP_EVENT_OFF) {
		take_switch(walker, event->thread, event->kind == LEAP_EVENT_ON,
			    time_s);
	} else if (event->kind == LEAP_EVENT_USED) {
		take_used(walker, event, time_s);
	} else if (event->kind == LEAP_EVENT_LOST_SWITCHES) {
		step(walker, 0, LEAP_TERM_BLIND,
		     time_s - (double)event->span_ns / 1e9, 1);
		step(walker, 0, LEAP_TERM_BLIND, time_s, -1);
	}
	if (event->kind != LEAP_EVENT_SAMPLE ||
	    (event->thread != LEAP_OTHERS && !walker->warming[event->thread] &&
	     time_s == clamp_s(walker, time_s)))
		walker->watcher->event(walker->watcher->context, event,
				       clamp_s(walker, time_s));
}

static int find_iterations(struct walker *walker,
			   const struct leap_report *report)
{
	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		const struct iteration iteration = {
			{ region->begin_axis_s, region->end_axis_s },
			(region->flags & LEAP_FLAG_WARMUP) != 0
		};

		if (leap_region_is(region, LEAP_TAG_COMMAND) &&
		    LEAP_PUSH(walker->iterations, iteration))
			return -ENOMEM;
	}
	if (walker->iterations.count)
		qsort(walker->iterations.at, walker->iterations.count,
		      sizeof(struct iteration), leap_stretch_order);
	return 0;
}

int leap_activity_walk(const struct leap_report *report,
		       const struct leap_profile *profile,
		       const struct leap_activity_watcher *watcher,
		       struct leap_diag *diag)
{
	struct walker walker = { report->axis, watcher, .latest_s = -INFINITY };
	int ret;

	walker.warming = calloc(profile->threads.count, sizeof(bool));
	if (!walker.warming || find_iterations(&walker, report)) {
		ret = leap_fail_memory(diag);
	} else {
		step(&walker, 0, LEAP_TERM_BLIND, -INFINITY, 1);
		ret = leap_profile_walk(profile, take_event, &walker, diag);
	}
	if (!ret && walker.unplaced)
		ret = leap_fail(diag, -ENODATA,
				"%s: nothing ties its samples to the clock of "
				"its profile; record both with `leap profile`",
				report->run_name);
	if (!ret) {
		walker.inside = false;
		check_waiting(&walker, walker.latest_s);
		if (walker.begun)
			step(&walker, 0, LEAP_TERM_BLIND, walker.latest_s, 1);
		step(&walker, 0, LEAP_TERM_BLIND, INFINITY, -1);
	}
	free(walker.warming);
	free(walker.iterations.at);
	return ret;
}
