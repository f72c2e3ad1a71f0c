#include "sync/wire/progress.h"

#include <stdlib.h>

static void forget_outcomes(struct leap_wire_progress *progress, size_t from)
{
	while (progress->outcomes.count > from)
		leap_outcome_free(
			&progress->outcomes.at[--progress->outcomes.count]);
}

void leap_progress_clear(struct leap_wire_progress *progress)
{
	forget_outcomes(progress, 0);
	free(progress->outcomes.at);
	leap_course_free(&progress->course);
	*progress = (struct leap_wire_progress){ .poll = progress->poll };
}

static void adopt_settings(struct leap_wire_progress *progress,
			   const struct leap_wiring *w)
{
	if (progress->levels.low == w->levels.low &&
	    progress->levels.high == w->levels.high &&
	    progress->levels.noise == w->levels.noise &&
	    progress->origin_ticks == w->clock.origin_ticks &&
	    progress->ticks_per_second == w->clock.ticks_per_second &&
	    progress->keep_residuals == w->job->keep_residuals)
		return;
	leap_progress_clear(progress);
	progress->levels = w->levels;
	progress->origin_ticks = w->clock.origin_ticks;
	progress->ticks_per_second = w->clock.ticks_per_second;
	progress->keep_residuals = w->job->keep_residuals;
}

/* A segment is final once another follows it, and it has had all its marks. */
static int add_outcome(struct leap_wire_progress *progress,
		       struct leap_wiring *w, size_t count)
{
	size_t i = progress->outcomes.count++;
	struct leap_wire_outcome *outcome = &progress->outcomes.at[i];
	struct leap_course passing = { 0 };
	int err = leap_course_run(i == progress->settled ? &progress->course :
							   &passing,
				  w, i, i ? outcome[-1].last_mark : 0, outcome);

	leap_course_free(&passing);
	if (i == progress->settled && i + 1 < count && !w->wanted_marks &&
	    !leap_outcome_fails(outcome)) {
		progress->settled++;
		leap_course_free(&progress->course);
	}
	return err;
}

int leap_progress_update(struct leap_wire_progress *progress,
			 struct leap_wiring *w, size_t count)
{
	int err;

	adopt_settings(progress, w);
	forget_outcomes(progress, progress->settled);
	err = LEAP_RESERVE(progress->outcomes, count);
	for (size_t i = progress->settled; i < count && !err; i++) {
		err = add_outcome(progress, w, count);
		if (leap_outcome_fails(&progress->outcomes.at[i]))
			break;
	}
	if (err)
		leap_progress_clear(progress);
	return err;
}
