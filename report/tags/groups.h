/* Gathers a report's regions by tag. */
#ifndef LEAP_REPORT_TAGS_GROUPS_H
#define LEAP_REPORT_TAGS_GROUPS_H

#include "report/energy/report.h"

/* The regions of one tag. */
struct leap_group {
	const struct leap_region **members; /* within a big array */
	size_t count;
	const struct leap_region *first; /* in the report's order */
	/* Whether any of its calipers has these. */
	bool states_work;
	bool has_iterations;
};

/* Returns a member, as leap_report_region() returns a region. */
static inline const struct leap_region *
leap_group_member(const struct leap_group *group, size_t index)
{
	return leap_big_use(*LEAP_BIG_AT(group->members, index));
}

/* All of a report's groups. */
struct leap_groups {
	LEAP_ARRAY(struct leap_group) list;
	const struct leap_region **members; /* the groups point into this */
};

/*
 * Makes a group for each tag, or with `by_command` for each tag and command.
 * They come in order of first appearance, except that those of a bench's
 * commands stay together, in the order in which the commands were given.
 * Members are in the report's order. Returns 0 or -ENOMEM. The caller frees the
 * groups with leap_groups_free().
 */
int leap_groups_make(const struct leap_report *report, bool by_command,
		     struct leap_groups *groups);

/*
 * Does the same by tag and command, but puts each group's members in order of
 * time, and with `by_iteration` first in order of iteration.
 */
int leap_groups_make_in_time(const struct leap_report *report,
			     bool by_iteration, struct leap_groups *groups);

/* Frees the groups, and leaves them empty. */
void leap_groups_free(struct leap_groups *groups);

#endif
