#include "report/profile/census.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "report/profile/activity.h"

struct counter {
	struct leap_census *census;
	const struct leap_profile *profile;
	LEAP_ARRAY(struct leap_stretch) baselines;
	double idle_others_s;
};

static void extend(struct leap_stretch *stretch, double time_s)
{
	stretch->begin_s = leap_min(stretch->begin_s, time_s);
	stretch->end_s = leap_max(stretch->end_s, time_s);
}

/* Returns how much of the baselines has passed by then. */
static double baseline_s(const struct counter *counter, double time_s)
{
	double sum_s = 0;

	for (size_t i = 0; i < counter->baselines.count; i++) {
		struct leap_stretch span = counter->baselines.at[i];

		sum_s += leap_max(leap_min(time_s, span.end_s) - span.begin_s,
				  0);
	}
	return sum_s;
}

/*
 * Steps that add up to 0 enclose minus the sum of their rises times their
 * times.
 */
static void count_step(void *context, uint32_t thread, uint32_t term,
		       double time_s, double rise)
{
	struct counter *counter = context;
	struct leap_census *census = counter->census;

	if (thread) {
		census->threads[thread].time_s -= rise * time_s;
		extend(&census->threads[thread].life, time_s);
	} else {
		census->terms_s[term] -= rise * time_s;
	}
	if (thread || term == LEAP_TERM_WAITING)
		extend(&census->busy, time_s);
	if (!thread && term == LEAP_TERM_OTHERS)
		counter->idle_others_s -= rise * baseline_s(counter, time_s);
}

static void count_event(void *context, const struct leap_profile_event *event,
			double time_s)
{
	struct counter *counter = context;
	struct leap_census *census = counter->census;
	double sample_s;

	(void)time_s;
	census->lateness_s =
		leap_max(census->lateness_s, (double)event->span_ns / 1e9);
	switch (event->kind) {
	case LEAP_EVENT_SAMPLE:
		sample_s = leap_sample_s(counter->profile, event);
		census->stacks_s[event->stack] += sample_s;
		census->sampled_s += sample_s;
		census->samples++;
		break;
	case LEAP_EVENT_USED:
		census->others_polled |= event->thread == LEAP_OTHERS;
		census->threads_polled |= event->thread != LEAP_OTHERS;
		break;
	case LEAP_EVENT_LOST_SAMPLES:
		census->lost_samples += (uint64_t)event->amount;
		break;
	case LEAP_EVENT_LOST_SWITCHES:
		census->lost_switches = true;
		break;
	case LEAP_EVENT_EXITED:
		census->threads[event->thread].exited = true;
		break;
	default:
		break;
	}
}

static int find_baselines(struct counter *counter,
			  const struct leap_report *report)
{
	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		const struct leap_stretch span = { region->begin_axis_s,
						   region->end_axis_s };

		if (leap_region_is(region, LEAP_TAG_IDLE) &&
		    !(region->flags & LEAP_FLAGS_LEFT_OUT) &&
		    LEAP_PUSH(counter->baselines, span))
			return -ENOMEM;
	}
	return 0;
}

int leap_census_take(struct leap_census *census,
		     const struct leap_shares_request *request,
		     struct leap_diag *diag)
{
	const struct leap_stretch never = { INFINITY, -INFINITY };
	const struct leap_profile *profile = request->profile;
	struct counter counter = { census, profile, .idle_others_s = 0 };
	const struct leap_activity_watcher watcher = { count_step, count_event,
						       &counter };
	int ret;

	*census = (struct leap_census){
		calloc(profile->threads.count, sizeof(*census->threads)),
		calloc(profile->stacks.count, sizeof(*census->stacks_s)),
		.busy = never
	};
	if (!census->threads || !census->stacks_s ||
	    find_baselines(&counter, request->report)) {
		free(counter.baselines.at);
		return leap_fail_memory(diag);
	}
	for (size_t i = 0; i < profile->threads.count; i++)
		census->threads[i].life = never;
	ret = leap_activity_walk(request->report, profile, &watcher, diag);
	for (size_t i = 0; i < profile->threads.count; i++) {
		if (census->threads[i].time_s < LEAP_ROUNDING_S)
			census->threads[i].time_s = 0;
		census->threads_s += census->threads[i].time_s;
	}
	if (baseline_s(&counter, INFINITY) > 0)
		census->idle_others = leap_max(counter.idle_others_s, 0) /
				      baseline_s(&counter, INFINITY);
	free(counter.baselines.at);
	return ret;
}

void leap_census_free(struct leap_census *census)
{
	free(census->threads);
	free(census->stacks_s);
}
