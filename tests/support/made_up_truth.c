/* The made-up world: a clock, the host's marks, and what the wire does. */
#include <gsl/gsl_randist.h>

#include "tests/support/harness.h"
#include "tests/support/made_up.h"

#define STEP_S 0.01
#define FIRST_TICKS 88120001234000000ULL /* more than a double holds */
#define BURST_MARKS 24
#define BURST_S 0.11

static double between(const struct made_up_run *run, double low, double high)
{
	return low + (high - low) * gsl_rng_uniform(run->rng);
}

static bool chance(const struct made_up_run *run, double share)
{
	return gsl_rng_uniform(run->rng) < share;
}

uint64_t made_up_ticks(double host_s)
{
	return FIRST_TICKS + (uint64_t)llround(host_s * MADE_UP_TICKS_PER_S);
}

double made_up_host_s(const struct made_up_run *run, double sampling_s)
{
	size_t i = (size_t)(sampling_s / STEP_S);
	const double *at = &run->host_s.at[i];

	return at[0] + (sampling_s / STEP_S - (double)i) * (at[1] - at[0]);
}

static void invent_clock(struct made_up_run *run)
{
	const struct made_up *plan = &run->plan;
	size_t steps = (size_t)((plan->duration_s + 1) / STEP_S);
	double phase = between(run, 0, 2 * M_PI);
	double host_s = 0, wander = 0, walk_per_s = 0;

	for (size_t i = 0; i < steps; i++) {
		double at_s = (double)i * STEP_S;

		assert_ok(LEAP_PUSH(run->host_s, host_s));
		if (plan->wander == WANDER_RAMP) {
			wander = 2 * at_s / plan->duration_s - 1;
		} else if (plan->wander == WANDER_WALK) {
			if (i % 100 == 0)
				walk_per_s = gsl_ran_gaussian(run->rng, 0.15);
			wander =
				fmax(-1, fmin(wander + walk_per_s * STEP_S, 1));
		} else if (plan->wander_period_s) {
			wander = sin(phase +
				     2 * M_PI * at_s / plan->wander_period_s);
		}
		host_s += STEP_S / (1 + 1e-6 * (plan->drift_ppm +
						plan->wander_ppm * wander));
	}
}

static double share_of_bracket(const struct made_up_run *run)
{
	switch (run->plan.place) {
	case PLACE_EARLY:
		return between(run, 0, 0.1);
	case PLACE_LATE:
		return between(run, 0.9, 1);
	case PLACE_START:
		return 0;
	default:
		return between(run, 0, 1);
	}
}

/* Returns when its bracket closed. */
static double add_mark(struct made_up_run *run, double before_s)
{
	const struct made_up *plan = &run->plan;
	double bracket_s = plan->bracket_s;
	struct made_up_change change = { .high = run->marks.count % 2 == 0 };
	struct leap_mark mark = { .seq = run->marks.count,
				  .level = change.high };

	if (chance(run, plan->preempted_share))
		bracket_s += between(run, 0, 4e-3);
	mark.before_ticks = made_up_ticks(before_s);
	mark.after_ticks = made_up_ticks(before_s + bracket_s);
	change.host_s = before_s + bracket_s * share_of_bracket(run) +
			plan->delay_s +
			gsl_ran_gaussian(run->rng, plan->jitter_s);
	assert_ok(LEAP_PUSH(run->marks, mark));
	/* A lost edge hides the next too, which changes nothing. */
	if (!chance(run, plan->lost_share / 2))
		assert_ok(LEAP_PUSH(run->changes, change));
	return before_s + bracket_s;
}

static void invent_marks(struct made_up_run *run)
{
	const struct made_up *plan = &run->plan;
	double until_s = plan->marks_until_s;
	double at_s = plan->marks_from_s + between(run, 0, 0.005);

	while (at_s < until_s) {
		double after_s = add_mark(run, at_s);
		double pause_s = between(
			run, plan->least_pause_s ? plan->least_pause_s : 0.02,
			0.08);

		if (plan->grid_s)
			pause_s = plan->grid_s * round(pause_s / plan->grid_s);
		if (plan->bursts > 1 && after_s + pause_s > until_s - BURST_S)
			pause_s = fmax(until_s - BURST_S - after_s, 0) +
				  between(run, 1.5e-3, 6e-3);
		if (plan->bursts && run->marks.count < BURST_MARKS)
			pause_s = between(run, 1.5e-3, 6e-3);
		at_s = plan->half_period_s ? at_s + plan->half_period_s :
					     after_s + pause_s;
	}
}

static int by_time(const void *a, const void *b)
{
	double x = ((const struct made_up_change *)a)->host_s;
	double y = ((const struct made_up_change *)b)->host_s;

	return (x > y) - (x < y);
}

/* A pulse forces the wire for a while, and so may swallow or move an edge. */
static void add_false_pulse(struct made_up_run *run, size_t real, double from_s)
{
	struct made_up_change start = { from_s, chance(run, 0.5) };
	struct made_up_change end = { from_s + between(run, 1e-4, 5e-3),
				      false };

	for (size_t i = 0; i < real; i++) {
		struct made_up_change *change = &run->changes.at[i];

		if (change->host_s > end.host_s)
			break;
		end.high = change->high;
		if (change->host_s > from_s)
			change->high = start.high;
	}
	assert_ok(LEAP_PUSH(run->changes, start));
	assert_ok(LEAP_PUSH(run->changes, end));
}

void made_up_invent(struct made_up_run *run)
{
	const struct made_up *plan = &run->plan;
	size_t real;

	invent_clock(run);
	invent_marks(run);
	real = run->changes.count;
	/* Half force the level that the wire has anyway. */
	for (double at_s = 0; plan->false_pulses_per_s;) {
		at_s += 5e-3 +
			gsl_ran_exponential(run->rng,
					    0.5 / plan->false_pulses_per_s);
		if (at_s > plan->duration_s)
			break;
		add_false_pulse(run, real, at_s);
	}
	if (run->changes.count)
		qsort(run->changes.at, run->changes.count,
		      sizeof(*run->changes.at), by_time);
}
