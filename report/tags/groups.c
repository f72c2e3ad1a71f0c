#include "report/tags/groups.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash_map.h"
#include "base/minmax.h"

/* What a region is sorted by, so that the sort need not look it up. */
struct key {
	uint32_t group;
	uint32_t iteration;
	double begin_s;
	const struct leap_region *region;
};

struct sorter {
	const struct leap_report *report;
	bool by_command;
	bool by_iteration;
	bool by_time;
	struct leap_groups *groups;
	/* Names are interned, so an address is a key. Numbers start at 1. */
	struct leap_hash_map names;
	struct leap_hash_map pairs; /* of names, to their group */
};

static int by_key(const void *left, const void *right, void *unused)
{
	const struct key *a = left;
	const struct key *b = right;

	(void)unused;
	if (a->group != b->group)
		return LEAP_ORDER(a->group, b->group);
	if (a->iteration != b->iteration)
		return LEAP_ORDER(a->iteration, b->iteration);
	if (a->begin_s != b->begin_s)
		return LEAP_ORDER(a->begin_s, b->begin_s);
	return LEAP_ORDER(a->region, b->region);
}

/* Numbers the keys of `map` as they first appear. Returns 0 without memory. */
static uint32_t number_of(struct leap_hash_map *map, uint64_t key)
{
	uint32_t number = leap_hash_get(map, key);

	if (number)
		return number;
	number = (uint32_t)map->count + 1;
	return leap_hash_put(map, key, number) ? 0 : number;
}

/* Counts the region in its group, which it may begin, and writes its key. */
static int enrol(struct sorter *s, const struct leap_region *region,
		 struct key *key)
{
	const struct leap_caliper_line *line = region->caliper;
	uint32_t tag = number_of(&s->names, (uintptr_t)line->tag);
	uint32_t command = number_of(
		&s->names, s->by_command ? (uintptr_t)line->command : 0);
	uint32_t number = number_of(&s->pairs, leap_hash_pair(tag, command));
	struct leap_group *group;

	if (!tag || !command || !number ||
	    (number > s->groups->list.count &&
	     LEAP_PUSH(s->groups->list,
		       (struct leap_group){ .first = region })))
		return -ENOMEM;
	group = &s->groups->list.at[number - 1];
	group->count++;
	group->states_work |= !isnan(line->work);
	group->has_iterations |= line->iteration != 0;
	*key = (struct key){ number, s->by_iteration ? line->iteration : 0, 0,
			     region };
	/* A caliper that cannot be placed in time comes last. */
	if (s->by_time)
		key->begin_s = isnan(region->begin_axis_s) ?
				       INFINITY :
				       region->begin_axis_s;
	return 0;
}

static int fill(struct sorter *s, struct key *keys)
{
	struct leap_groups *groups = s->groups;
	size_t count = s->report->region_count;

	for (size_t i = 0; i < count; i++)
		if (enrol(s, leap_report_region(s->report, i), &keys[i]))
			return -ENOMEM;
	if (leap_big_sort(keys, count, sizeof(*keys), by_key, NULL))
		return -ENOMEM;
	groups->members = leap_big_new(count, sizeof(void *));
	if (!groups->members)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		groups->members[i] = LEAP_BIG_AT(keys, i)->region;
	for (size_t i = 0, from = 0; i < groups->list.count; i++) {
		groups->list.at[i].members = groups->members + from;
		from += groups->list.at[i].count;
	}
	return 0;
}

/* The order of groups. */
struct order {
	const struct leap_study *study;
	/* The first region of any of its commands, or NULL if there is none. */
	const struct leap_region *first;
};

static struct order order_of(const struct leap_report *report, bool by_command)
{
	const struct leap_study *study = &report->study;

	for (size_t i = 0; by_command && study->commands.count > 1 &&
			   i < report->region_count;
	     i++)
		if (leap_study_place(
			    study,
			    leap_report_region(report, i)->caliper->command) <
		    study->commands.count)
			return (struct order){ study,
					       leap_report_region(report, i) };
	return (struct order){ study, NULL };
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct leap_region *a =
		leap_big_use(((const struct leap_group *)left)->first);
	const struct leap_region *b =
		leap_big_use(((const struct leap_group *)right)->first);
	const struct order *order = context;
	size_t none = order->study->commands.count;
	size_t place_a = leap_study_place(order->study, a->caliper->command);
	size_t place_b = leap_study_place(order->study, b->caliper->command);

	if (place_a == place_b)
		return LEAP_ORDER(a, b);
	if (place_a < none && place_b < none)
		return LEAP_ORDER(place_a, place_b);
	return place_a < none ? LEAP_ORDER(order->first, b) :
				LEAP_ORDER(a, order->first);
}

static int make(struct sorter s)
{
	struct order order = order_of(s.report, s.by_command);
	struct key *keys = leap_big_new(s.report->region_count, sizeof(*keys));
	int ret;

	*s.groups = (struct leap_groups){ 0 };
	ret = keys ? fill(&s, keys) : -ENOMEM;
	leap_big_free(keys);
	leap_hash_free(&s.names);
	leap_hash_free(&s.pairs);
	if (ret)
		leap_groups_free(s.groups);
	else if (order.first && s.groups->list.at)
		qsort_r(s.groups->list.at, s.groups->list.count,
			sizeof(struct leap_group), compare_groups, &order);
	return ret;
}

int leap_groups_make(const struct leap_report *report, bool by_command,
		     struct leap_groups *groups)
{
	return make((struct sorter){
		.report = report, .by_command = by_command, .groups = groups });
}

int leap_groups_make_in_time(const struct leap_report *report,
			     bool by_iteration, struct leap_groups *groups)
{
	return make((struct sorter){ .report = report,
				     .by_command = true,
				     .by_iteration = by_iteration,
				     .by_time = true,
				     .groups = groups });
}

void leap_groups_free(struct leap_groups *groups)
{
	free(groups->list.at);
	leap_big_free(groups->members);
	*groups = (struct leap_groups){ 0 };
}
