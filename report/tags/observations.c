#include "report/tags/observations.h"

#include <math.h>

#include "base/minmax.h"
#include "report/energy/axis.h"

/* Calipers that are not summed may overlap by this share, as from rounding. */
#define SLIGHT_OVERLAP 0.01

void leap_unit_amps_add(struct leap_unit_amps *sum,
			const struct leap_unit_amps *more, bool first)
{
	if (first) {
		*sum = *more;
		return;
	}
	sum->charge_c += more->charge_c;
	sum->charge_err_c += more->charge_err_c;
	sum->scatter_err_c += more->scatter_err_c;
	sum->scatter_squares += more->scatter_squares;
	sum->mean_a_by_s += more->mean_a_by_s;
	sum->mean_v_by_s += more->mean_v_by_s;
	/* One caliper whose extremes are unknown makes those of all unknown. */
	if (isnan(sum->peak_a))
		return;
	sum->min_a = leap_min(sum->min_a, more->min_a);
	sum->peak_a = leap_max(sum->peak_a, more->peak_a);
}

/*
 * The flags are merged too, so one caliper that is left out takes its whole
 * iteration with it. The sum would be too low without that caliper.
 */
static void add(struct leap_unit *unit, const struct leap_region *region,
		const struct leap_reading *reading,
		const struct leap_idle *idle)
{
	const struct leap_unit_amps amps = {
		.charge_c = reading->charge_c,
		.charge_err_c = reading->charge_err_c,
		.scatter_err_c = reading->scatter_err_c,
		.scatter_squares =
			(double)reading->scatter_err_c * reading->scatter_err_c,
		.mean_a_by_s = reading->mean_a * region->duration_s,
		.mean_v_by_s = reading->mean_v * region->duration_s,
		.min_a = reading->min_a,
		.peak_a = reading->peak_a,
	};

	leap_unit_amps_add(&unit->amps, &amps, !unit->calipers);
	if (!unit->calipers++ || isnan(unit->coverage) ||
	    reading->coverage < unit->coverage)
		unit->coverage = reading->coverage;
	unit->energy_j += reading->energy_j;
	unit->energy_err_j += reading->energy_err_j;
	unit->scatter_err_j += reading->scatter_err_j;
	unit->scatter_squares +=
		(double)reading->scatter_err_j * reading->scatter_err_j;
	unit->idle_j += idle->mean_w * region->duration_s;
	unit->idle_half_j += idle->ci_half_w * region->duration_s;
	unit->idle_ranges_j += idle->ranges_err_w * region->duration_s;
	unit->duration_s += region->duration_s;
	if (reading->flags & LEAP_FLAG_SHORT)
		unit->short_s += region->duration_s;
	unit->mean_w_by_s += reading->mean_w * region->duration_s;
	unit->flags |= reading->flags;
}

/* Returns whether the region overlaps the walk's earlier ones, and notes it. */
static bool overlaps_earlier(struct leap_units *walk,
			     const struct leap_region *region, bool summed)
{
	double shared_s = leap_min(walk->reached_s, region->end_axis_s) -
			  region->begin_axis_s;

	if (summed || !(region->flags & LEAP_FLAGS_LEFT_OUT))
		walk->reached_s = fmax(walk->reached_s, region->end_axis_s);
	return shared_s >
	       LEAP_ROUNDING_S +
		       (summed ? 0 : SLIGHT_OVERLAP * region->duration_s);
}

/* What the walk needs of its next member. */
struct member {
	struct leap_region region; /* a copy */
	uint32_t iteration;
	double work;
	const char *command; /* only with an iteration */
};

/* A tag's members may lie far apart, so as little as possible is looked up. */
static struct member next_member(const struct leap_group *rest)
{
	struct member next = { .region = *LEAP_BIG_PEEK(
				       *LEAP_BIG_AT(rest->members, 0)),
			       .work = NAN };

	if (rest->has_iterations || rest->states_work) {
		const struct leap_caliper_line *line =
			LEAP_BIG_PEEK(next.region.caliper);

		next.iteration = line->iteration;
		next.work = line->work;
		next.command = line->command;
	}
	return next;
}

static void add_member(struct leap_units *walk, const struct member *member,
		       size_t rail, size_t count, struct leap_unit *units)
{
	const struct leap_region *region = &member->region;
	struct leap_origin origin = leap_region_origin(
		walk->report,
		walk->report->session_count ? *walk->rest.members : region);
	const struct leap_reading *readings =
		leap_region_readings(origin.report, origin.region);
	bool overlaps = overlaps_earlier(
		walk, region, walk->by_iteration && member->iteration);

	for (size_t i = 0; i < count; i++) {
		add(&units[i], region, &readings[rail + i],
		    &origin.report->idle[rail + i]);
		units[i].work += member->work;
		units[i].gain_err_j += leap_gain_err_j(origin.report->board,
						       readings, rail + i);
		units[i].session = (uint32_t)origin.session;
		units[i].flags |= overlaps ? LEAP_FLAG_OVERLAP : 0;
	}
	walk->rest.members++;
	walk->rest.count--;
}

bool leap_units_next(struct leap_units *walk, size_t rail, size_t count,
		     struct leap_unit *units)
{
	struct leap_group *rest = &walk->rest;
	struct member next;
	uint32_t iteration;
	bool summed;
	bool stray;
	unsigned int flags;

	if (!rest->count)
		return false;
	next = next_member(rest);
	iteration = next.iteration;
	summed = walk->by_iteration && iteration;
	if (summed)
		walk->reached_s = -INFINITY;
	stray = walk->by_iteration && !iteration && rest->has_iterations;
	flags = iteration && leap_study_timeouts(&walk->report->study,
						 next.command) ?
			LEAP_FLAG_TIMED_OUT :
			0;
	for (size_t i = 0; i < count; i++)
		units[i] =
			(struct leap_unit){ .iteration = iteration,
					    .flags = flags,
					    .begin_s =
						    next.region.begin_axis_s };
	add_member(walk, &next, rail, count, units);
	while (summed && rest->count) {
		next = next_member(rest);
		if (next.iteration != iteration)
			break;
		add_member(walk, &next, rail, count, units);
	}
	/* A caliper between iterations cannot be averaged with their sums. */
	for (size_t i = 0; stray && i < count; i++)
		if (!(units[i].flags & LEAP_FLAGS_LEFT_OUT))
			units[i].flags |= LEAP_FLAG_OUTSIDE;
	return true;
}
