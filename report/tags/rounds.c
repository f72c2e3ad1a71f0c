#include "report/tags/rounds.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/string_pool.h"
#include "report/tags/groups.h"

#define MOST_CELLS 20000000

/* The earliest start and the latest end, on the axis or a device's clock. */
struct window {
	double begin_s;
	double end_s;
	size_t calipers;
	unsigned int flags;
	/* How many of the named tags, from the first on, the round has. */
	size_t tags;
};

struct builder {
	const struct leap_report *report;
	struct leap_rounds *rounds;
	struct leap_groups groups;
	LEAP_ARRAY(const char *) commands;
	struct leap_string_pool *labels;
	bool has_rounds;
	bool several_processes;
	bool several_iterations;
	size_t *row_of; /* for each region: its row plus 1, or 0 */
};

static void survey(struct builder *b)
{
	const char *process = NULL;

	for (size_t i = 0; i < b->report->region_count; i++) {
		const struct leap_caliper_line *caliper =
			leap_report_region(b->report, i)->caliper;

		b->has_rounds |= caliper->round >= 0;
		b->several_iterations |=
			caliper->iteration > 1 ||
			(caliper->iteration && caliper->command);
		b->several_processes |= process && caliper->process &&
					caliper->process != process;
		process = caliper->process ? caliper->process : process;
	}
}

/*
 * Labels a caliper's row by its round. If there are no rounds it uses the
 * iteration, and failing that the caliper's number within its tag.
 */
static struct leap_round name_round(const struct builder *b,
				    const struct leap_caliper_line *caliper)
{
	struct leap_round row = { 0 };
	char run[16] = "";
	bool by_process = b->several_processes && caliper->process;

	if (caliper->warmup)
		snprintf(run, sizeof(run), "w%" PRIu32, caliper->warmup);
	else if (b->several_iterations && caliper->iteration)
		snprintf(run, sizeof(run), "%" PRIu32, caliper->iteration);
	else if (b->several_iterations)
		return row;
	if (!b->has_rounds && b->several_iterations)
		snprintf(row.label, sizeof(row.label), "%s", run);
	else if (!b->has_rounds)
		snprintf(row.label, sizeof(row.label), "%" PRIu32,
			 caliper->rep);
	else if (caliper->round >= 0)
		snprintf(row.label, sizeof(row.label), "%s%s%.20s%s%" PRId64,
			 run, *run ? "/" : "",
			 by_process ? caliper->process : "",
			 by_process ? ":" : "", caliper->round);
	return row;
}

static bool is_too_large(const struct builder *b)
{
	return b->rounds->rows.count * b->groups.list.count > MOST_CELLS;
}

static int find_rows(struct builder *b)
{
	struct leap_rounds *rounds = b->rounds;

	for (size_t i = 0; i < b->report->region_count && !is_too_large(b);
	     i++) {
		const struct leap_caliper_line *caliper =
			leap_report_region(b->report, i)->caliper;
		struct leap_round row = name_round(b, caliper);
		struct leap_pooled *entry;

		if (caliper->tag[0] == '@' || !row.label[0])
			continue;
		entry = leap_pool_intern(b->labels, row.label);
		if (!entry || (!entry->count && LEAP_PUSH(rounds->rows, row)))
			return -ENOMEM;
		if (!entry->count)
			entry->count = (uint32_t)rounds->rows.count;
		b->row_of[i] = entry->count;
	}
	return 0;
}

/* Returns where the region's row plus 1 is kept. 0 stands for no row. */
static size_t *row_of(const struct builder *b, const struct leap_region *region)
{
	return &b->row_of[region - b->report->regions];
}

static bool lies_within(const struct builder *b,
			const struct leap_region *inner,
			const struct leap_region *outer)
{
	return *row_of(b, inner) == *row_of(b, outer) &&
	       inner->caliper->thread == outer->caliper->thread &&
	       inner->begin_axis_s >= outer->begin_axis_s &&
	       inner->end_axis_s <= outer->end_axis_s;
}

/* Orders by row and thread, and then puts outer calipers before inner ones. */
static int compare_nesting(const void *left, const void *right, void *builder)
{
	const struct leap_region *x =
		leap_big_use(*(const struct leap_region *const *)left);
	const struct leap_region *y =
		leap_big_use(*(const struct leap_region *const *)right);

	if (*row_of(builder, x) != *row_of(builder, y))
		return *row_of(builder, x) < *row_of(builder, y) ? -1 : 1;
	if (x->caliper->thread != y->caliper->thread)
		return LEAP_ORDER((uintptr_t)x->caliper->thread,
				  (uintptr_t)y->caliper->thread);
	if (x->begin_axis_s != y->begin_axis_s)
		return x->begin_axis_s < y->begin_axis_s ? -1 : 1;
	if (x->end_axis_s != y->end_axis_s)
		return x->end_axis_s > y->end_axis_s ? -1 : 1;
	return x < y ? -1 : 1;
}

/*
 * Skips each caliper that lies within another of its tag, to count the time
 * once.
 */
static int drop_recursion(struct builder *b, const struct leap_group *group)
{
	const struct leap_region **order =
		leap_big_new(group->count, sizeof(void *));
	size_t count = 0;

	if (!order)
		return -ENOMEM;
	for (size_t n = 0; n < group->count; n++)
		if (!isnan(leap_group_member(group, n)->end_axis_s))
			order[count++] = leap_group_member(group, n);
	qsort_r(order, count, sizeof(void *), compare_nesting, b);
	for (size_t n = 1, outer = 0; n < count; n++) {
		if (lies_within(b, leap_big_use(order[n]), order[outer]))
			*row_of(b, order[n]) = 0;
		else
			outer = n;
	}
	leap_big_free(order);
	return 0;
}

/* A column whose every cell would be empty or zero is not made. */
static int add_column(struct builder *b, const struct leap_group *group)
{
	struct leap_rounds *rounds = b->rounds;
	const struct leap_caliper_line *first = group->members[0]->caliper;
	const struct leap_round_column column = { first->tag, first->command };
	bool empty = true;

	if (drop_recursion(b, group))
		return -ENOMEM;
	for (size_t n = 0; n < group->count; n++)
		empty &= !*row_of(b, leap_group_member(group, n)) ||
			 leap_group_member(group, n)->duration_s == 0;
	for (size_t n = 0; n < group->count && !empty; n++) {
		const struct leap_region *region = leap_group_member(group, n);
		const struct leap_reading *reading =
			&leap_region_readings(b->report, region)[rounds->rail];
		size_t row = *row_of(b, leap_group_member(group, n));
		struct leap_round_cell *cell;

		if (!row)
			continue;
		cell = &rounds->rows.at[row - 1].cells[rounds->columns.count];
		cell->calipers++;
		cell->duration_s += region->duration_s;
		cell->energy_j += reading->flags & LEAP_FLAG_OUTSIDE ?
					  NAN :
					  reading->energy_j;
		cell->flags |= reading->flags;
	}
	return empty ? 0 : LEAP_PUSH(rounds->columns, column);
}

/* Finds the tag called `name`, or else the only one that ends in ".name". */
static const struct leap_group *find_group(const struct builder *b,
					   const char *command,
					   const char *name, size_t length)
{
	const struct leap_group *found = NULL;
	size_t matches = 0;

	for (size_t i = 0; i < b->groups.list.count; i++) {
		const struct leap_group *group = &b->groups.list.at[i];
		const char *tag = group->members[0]->caliper->tag;
		size_t skip = strlen(tag) - length;

		if (group->members[0]->caliper->command != command ||
		    strlen(tag) < length ||
		    strncmp(tag + skip, name, length) != 0)
			continue;
		if (!skip)
			return group;
		if (tag[skip - 1] == '.' && !matches++)
			found = group;
	}
	return matches == 1 ? found : NULL;
}

static bool on_device(const struct leap_caliper_line *caliper)
{
	return caliper->clock == LEAP_CLOCK_DEVICE;
}

static void widen(const struct builder *b, const struct leap_group *group,
		  size_t index, struct window *windows)
{
	for (size_t n = 0; n < group->count; n++) {
		const struct leap_region *region = leap_group_member(group, n);
		size_t row = *row_of(b, leap_group_member(group, n));
		bool device = on_device(region->caliper);
		double begin_s =
			device ? (double)region->caliper->start.monotonic_ns /
					 1e9 :
				 region->begin_axis_s;
		double end_s = device ? begin_s + region->duration_s :
					region->end_axis_s;
		struct window *window;

		if (!row)
			continue;
		window = &windows[row - 1];
		window->tags += window->tags == index;
		window->begin_s = window->calipers ?
					  fmin(window->begin_s, begin_s) :
					  begin_s;
		window->end_s =
			window->calipers++ ? fmax(window->end_s, end_s) : end_s;
		window->flags |=
			leap_region_readings(b->report, region)[b->rounds->rail]
				.flags &
			(LEAP_FLAG_UNCLOSED | LEAP_FLAG_FAILED |
			 LEAP_FLAG_WARMUP);
	}
}

static void measure_windows(const struct builder *b,
			    const struct window *windows, size_t tags,
			    bool device)
{
	const struct leap_rounds *rounds = b->rounds;

	for (size_t row = 0; row < rounds->rows.count; row++) {
		struct leap_round_cell *cell =
			&rounds->rows.at[row].cells[rounds->columns.count];
		struct leap_reading readings[LEAP_MAX_SERIES];

		cell->duration_s = cell->energy_j = NAN;
		cell->calipers =
			windows[row].tags < tags ? 0 : windows[row].calipers;
		cell->flags = windows[row].flags;
		if (!cell->calipers || (cell->flags & LEAP_FLAG_UNCLOSED))
			continue;
		cell->duration_s = windows[row].end_s - windows[row].begin_s;
		if (!device)
			leap_report_window(b->report, windows[row].begin_s,
					   windows[row].end_s, readings);
		cell->flags |= device ? LEAP_FLAG_OUTSIDE :
					readings[rounds->rail].flags;
		if (!device && !(cell->flags & LEAP_FLAG_OUTSIDE))
			cell->energy_j = readings[rounds->rail].energy_j;
	}
}

/* Adds a column for the window of those tags, which must be on one clock. */
static int add_window(struct builder *b, const char *names, const char *command,
		      struct window *windows, struct leap_diag *diag)
{
	const struct leap_round_column column = { LEAP_TAG_EFFECTIVE, command };
	const struct leap_caliper_line *first = NULL;
	size_t tags = 0;

	do {
		size_t length = strcspn(names, ",");
		const struct leap_group *group =
			find_group(b, command, names, length);

		if (!group)
			return leap_fail(
				diag, -ENOENT,
				"--effective: no single tag is "
				"\"%.*s\" or ends in it; give the tags "
				"as the report shows them",
				(int)length, names);
		first = first ? first : group->members[0]->caliper;
		if (on_device(group->members[0]->caliper) != on_device(first))
			return leap_fail(
				diag, -EINVAL,
				"--effective: \"%s\" and \"%s\" are on "
				"different clocks; give tags of one",
				first->tag, group->members[0]->caliper->tag);
		widen(b, group, tags++, windows);
		names += length + strspn(names + length, ", ");
	} while (*names);
	measure_windows(b, windows, tags, on_device(first));
	return LEAP_PUSH(b->rounds->columns, column) ? leap_fail_memory(diag) :
						       0;
}

/* Adds a column for each command that has those tags. Fails if none has. */
static int add_effective(struct builder *b, const char *names,
			 struct leap_diag *diag)
{
	size_t before = b->rounds->columns.count;

	for (size_t i = 0; i < b->commands.count; i++) {
		struct window *windows =
			calloc(b->rounds->rows.count, sizeof(*windows));
		int ret = windows ? add_window(b, names, b->commands.at[i],
					       windows, diag) :
				    leap_fail_memory(diag);

		free(windows);
		if (ret && ret != -ENOENT)
			return ret;
	}
	return b->rounds->columns.count > before ? 0 : -ENOENT;
}

/* Lists the commands of the workload's own calipers. NULL stands for none. */
static int find_commands(struct builder *b)
{
	for (size_t i = 0; i < b->groups.list.count; i++) {
		const struct leap_caliper_line *caliper =
			b->groups.list.at[i].members[0]->caliper;
		bool known = caliper->tag[0] == '@';

		for (size_t n = 0; n < b->commands.count && !known; n++)
			known = b->commands.at[n] == caliper->command;
		if (!known && LEAP_PUSH(b->commands, caliper->command))
			return -ENOMEM;
	}
	return 0;
}

static int fill(struct builder *b)
{
	struct leap_rounds *rounds = b->rounds;

	for (size_t row = 0; row < rounds->rows.count; row++) {
		rounds->rows.at[row].cells =
			calloc(b->groups.list.count + b->commands.count,
			       sizeof(struct leap_round_cell));
		if (!rounds->rows.at[row].cells)
			return -ENOMEM;
	}
	for (size_t i = 0; i < b->groups.list.count; i++)
		if (add_column(b, &b->groups.list.at[i]))
			return -ENOMEM;
	return 0;
}

int leap_rounds_make(const struct leap_report *report, size_t rail,
		     const char *effective, struct leap_rounds *rounds,
		     struct leap_diag *diag)
{
	struct builder b = { .report = report,
			     .rounds = rounds,
			     .labels = leap_pool_new(),
			     .row_of = leap_big_new(report->region_count,
						    sizeof(size_t)) };
	int ret = 0;

	*rounds = (struct leap_rounds){ .rail = rail };
	survey(&b);
	if (!b.labels || !b.row_of ||
	    leap_groups_make(report, true, &b.groups) || find_commands(&b) ||
	    find_rows(&b))
		ret = leap_fail_memory(diag);
	if (!ret && (!rounds->rows.count || is_too_large(&b)))
		ret = leap_fail(diag, -ERANGE,
				"%s: has %s calipers for a table of rounds; "
				"leave out --rounds",
				report->run_name,
				rounds->rows.count ? "too many" : "no");
	if (!ret && fill(&b))
		ret = leap_fail_memory(diag);
	if (!ret && effective)
		ret = add_effective(&b, effective, diag);
	leap_groups_free(&b.groups);
	leap_pool_free(b.labels);
	free((void *)b.commands.at);
	leap_big_free(b.row_of);
	return ret;
}

void leap_rounds_free(struct leap_rounds *rounds)
{
	for (size_t row = 0; row < rounds->rows.count; row++)
		free(rounds->rows.at[row].cells);
	free(rounds->rows.at);
	free(rounds->columns.at);
}
