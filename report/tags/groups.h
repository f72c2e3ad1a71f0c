/* Gathers a report's regions by tag. */
#ifndef LEAP_REPORT_TAGS_GROUPS_H
#define LEAP_REPORT_TAGS_GROUPS_H

#include "report/energy/report.h"

/* The regions of one tag. */
struct leap_group {
	const struct leap_region **members; /* in the report's order */
	size_t count;
};

/* All of a report's groups. */
struct leap_groups {
	LEAP_ARRAY(struct leap_group) list;
	const struct leap_region **members; /* the groups point into this */
};

/*
 * Makes a group for each tag, or with `by_command` for each tag and command.
 * They come in order of first appearance, except that those of a bench's
 * commands stay together, in the order in which the commands were given.
 * Returns 0 or -ENOMEM. The caller frees the groups with leap_groups_free().
 */
int leap_groups_make(const struct leap_report *report, bool by_command,
		     struct leap_groups *groups);

/* Frees the groups, and leaves them empty. */
void leap_groups_free(struct leap_groups *groups);

#endif
