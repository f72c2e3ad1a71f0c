#include "report/pool/replaced.h"

#include <string.h>

#include "report/energy/axis.h"

/* Where a session's rounds stand in its control file, and in time. */
struct rounds {
	size_t kept_lines; /* up to the last @command that counts */
	size_t all_lines; /* up to the last @command */
	double until_s; /* on the axis; a caliper that begins later is removed
			 */
};

static bool is_command(const struct leap_caliper_line *line)
{
	return !strcmp(line->tag, LEAP_TAG_COMMAND);
}

static bool is_on_host_clock(const struct leap_caliper_line *line)
{
	return line->start.base == LEAP_TIME_TICKS ||
	       line->start.base == LEAP_TIME_MONOTONIC;
}

/* Returns NAN for a moment that has no place on the axis. */
static double place_s(const struct leap_axis *axis,
		      const struct leap_moment *moment,
		      enum leap_ns_clock clock)
{
	struct leap_place place;

	return !moment->base || clock == LEAP_CLOCK_DEVICE ||
			       leap_axis_place(axis, moment, clock, &place) ?
		       NAN :
		       place.axis_s;
}

/* An iteration's own calipers stand before its @command line. */
static struct rounds find_rounds(const struct leap_control *control,
				 const struct leap_axis *axis,
				 uint32_t replaced, bool ended)
{
	struct rounds rounds = { .until_s = NAN };

	for (size_t i = 0; i < control->calipers.count; i++) {
		const struct leap_caliper_line *line =
			LEAP_BIG_AT(control->calipers.at, i);

		if (!is_command(line))
			continue;
		rounds.all_lines = i + 1;
		if (!line->iteration || line->iteration >= replaced)
			continue;
		rounds.kept_lines = i + 1;
		rounds.until_s = place_s(axis, &line->end, line->clock);
	}
	if (ended && rounds.kept_lines == rounds.all_lines)
		rounds.until_s = INFINITY;
	return rounds;
}

/* Judges a line that follows the last @command that counts. */
static bool stays(const struct leap_caliper_line *line,
		  const struct leap_axis *axis, const struct rounds *rounds,
		  uint32_t replaced)
{
	if (!strcmp(line->tag, LEAP_TAG_IDLE))
		return true;
	if (is_command(line) || line->iteration >= replaced)
		return false;
	return line->iteration || isinf(rounds->until_s) ||
	       place_s(axis, &line->start, line->clock) <= rounds->until_s;
}

int leap_replaced_remove(const struct leap_report_inputs *in, uint32_t replaced,
			 bool ended, struct leap_diag *diag)
{
	struct leap_caliper_line *lines = in->control->calipers.at;
	/* The report repeats this, and gives its warnings then. */
	struct leap_diag quiet = { 0 };
	struct leap_axis axis = { 0 };
	uint32_t first_added = 0;
	struct rounds rounds;
	size_t added = 0;
	size_t kept;
	int ret =
		leap_axis_init(&axis, in->capture, in->marks, in->map, &quiet);

	if (ret) {
		leap_axis_free(&axis);
		return leap_fail(diag, ret, "%s", quiet.error);
	}
	rounds = find_rounds(in->control, &axis, replaced, ended);
	kept = rounds.kept_lines;
	for (size_t i = kept; i < in->control->calipers.count; i++) {
		/* After a kill, the last lines are of the open iteration. */
		bool by_workload = i < rounds.all_lines ||
				   (!ended && is_on_host_clock(&lines[i]));

		if (stays(LEAP_BIG_AT(lines, i), &axis, &rounds, replaced))
			lines[kept++] = lines[i];
		else if (!by_workload && !added++)
			first_added = lines[i].line;
	}
	in->control->calipers.count = kept;
	leap_axis_free(&axis);
	if (added)
		leap_warn_line(diag, in->control_path, first_added,
			       "this caliper is not within the rounds that the "
			       "study keeps of this session (%zu left out); a "
			       "later session repeated the rest, so add it to "
			       "that one, or remove its line",
			       added);
	return 0;
}
