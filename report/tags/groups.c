#include "report/tags/groups.h"

#include <stdlib.h>

#include "base/minmax.h"

/* A control file's strings are interned, so equal ones have equal pointers. */
static int compare_keys(const struct leap_caliper_line *a,
			const struct leap_caliper_line *b, bool by_command)
{
	if (a->tag != b->tag || !by_command)
		return LEAP_ORDER((uintptr_t)a->tag, (uintptr_t)b->tag);
	return LEAP_ORDER((uintptr_t)a->command, (uintptr_t)b->command);
}

static int compare_members(const void *left, const void *right,
			   void *by_command)
{
	const struct leap_region *a = *(const struct leap_region *const *)left;
	const struct leap_region *b = *(const struct leap_region *const *)right;
	int keys = compare_keys(a->caliper, b->caliper, *(bool *)by_command);

	return keys ? keys : LEAP_ORDER(a, b);
}

/* The order of groups. */
struct order {
	const struct leap_study *study;
	/* The first region of any of its commands, or NULL to ignore those. */
	const struct leap_region *first;
};

static struct order order_of(const struct leap_report *report, bool by_command)
{
	const struct leap_study *study = &report->study;

	for (size_t i = 0; by_command && study->commands.count > 1 &&
			   i < report->region_count;
	     i++)
		if (leap_study_place(study,
				     report->regions[i].caliper->command) <
		    study->commands.count)
			return (struct order){ study, &report->regions[i] };
	return (struct order){ study, NULL };
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct leap_region *a =
		*((const struct leap_group *)left)->members;
	const struct leap_region *b =
		*((const struct leap_group *)right)->members;
	const struct order *order = context;
	size_t none = order->study->commands.count;
	size_t place_a = leap_study_place(order->study, a->caliper->command);
	size_t place_b = leap_study_place(order->study, b->caliper->command);

	if (!order->first || place_a == place_b)
		return LEAP_ORDER(a, b);
	if (place_a < none && place_b < none)
		return LEAP_ORDER(place_a, place_b);
	return place_a < none ? LEAP_ORDER(order->first, b) :
				LEAP_ORDER(a, order->first);
}

int leap_groups_make(const struct leap_report *report, bool by_command,
		     struct leap_groups *groups)
{
	struct order order = order_of(report, by_command);
	size_t count = report->region_count;
	const struct leap_region **members = calloc(count, sizeof(void *));

	*groups = (struct leap_groups){ .members = members };
	if (!members)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		members[i] = &report->regions[i];
	qsort_r(members, count, sizeof(void *), compare_members, &by_command);
	for (size_t from = 0; from < count;) {
		struct leap_group group = { .members = members + from };

		while (from < count &&
		       !compare_keys(group.members[0]->caliper,
				     members[from]->caliper, by_command)) {
			group.count++;
			from++;
		}
		if (LEAP_PUSH(groups->list, group)) {
			leap_groups_free(groups);
			return -ENOMEM;
		}
	}
	if (groups->list.at)
		qsort_r(groups->list.at, groups->list.count,
			sizeof(struct leap_group), compare_groups, &order);
	return 0;
}

void leap_groups_free(struct leap_groups *groups)
{
	free(groups->list.at);
	free(groups->members);
	*groups = (struct leap_groups){ 0 };
}
