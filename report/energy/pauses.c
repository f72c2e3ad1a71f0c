#include "report/energy/pauses.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/search.h"
#include "report/energy/axis.h"

/* Returns NAN if nothing ties the counter to the axis. */
static double place_ticks(const struct leap_axis *axis, uint64_t ticks)
{
	const struct leap_moment moment = { LEAP_TIME_TICKS, .ticks = ticks };
	struct leap_place place;

	return leap_axis_place(axis, &moment, LEAP_CLOCK_MONOTONIC, &place) ?
		       NAN :
		       place.axis_s;
}

/* `stops` are in order and apart. A region without times touches none. */
static bool touches(const struct leap_region *region,
		    const struct leap_stretch *stops, size_t count)
{
	const struct leap_column begins = { &stops->begin_s, sizeof(*stops),
					    count };
	size_t begun = leap_count_below(begins, region->end_axis_s, false);

	return begun && stops[begun - 1].end_s > region->begin_axis_s;
}

static void flag(const struct leap_report *report,
		 const struct leap_stretch *stops, size_t count,
		 struct leap_diag *diag)
{
	size_t flagged = 0;
	double stopped_s = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		if (!touches(leap_report_region(report, i), stops, count))
			continue;
		leap_report_region(report, i)->flags |= LEAP_FLAG_PAUSED;
		flagged++;
	}
	for (size_t i = 0; i < count; i++)
		stopped_s += stops[i].end_s - stops[i].begin_s;
	if (flagged)
		leap_warn(
			diag,
			"%s: leap or its workload was stopped %s at %s s, for "
			"up to %s%s; a caliper that was open then includes "
			"the pause (%zu flagged `paused`); measure again "
			"without stopping it",
			report->run_name,
			count > 1 ?
				leap_phrase("%zu times, first", count).text :
				"once,",
			leap_decimals(leap_axis_to_capture(report->axis,
							   stops->begin_s),
				      3)
				.text,
			leap_si(stopped_s, "s").text,
			count > 1 ? " in all" : "", flagged);
}

int leap_pauses_flag(const struct leap_report *report,
		     const struct leap_pauses *pauses, struct leap_diag *diag)
{
	LEAP_ARRAY(struct leap_stretch) stops = { 0 };

	for (size_t i = 0; i < pauses->count; i++) {
		const struct leap_stretch stop = {
			place_ticks(report->axis, pauses->at[i].start_ticks),
			place_ticks(report->axis, pauses->at[i].end_ticks),
		};

		if (stop.begin_s <= stop.end_s && LEAP_PUSH(stops, stop)) {
			free(stops.at);
			return leap_fail_memory(diag);
		}
	}
	if (stops.count) {
		leap_stretches_join(stops.at, &stops.count);
		flag(report, stops.at, stops.count, diag);
	}
	free(stops.at);
	return 0;
}
