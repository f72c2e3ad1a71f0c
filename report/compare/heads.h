/*
 * Lists a run's tags by command, for a comparison of commands. A tag's head is
 * its row for the first rail, which stands for the others that follow it.
 */
#ifndef LEAP_REPORT_COMPARE_HEADS_H
#define LEAP_REPORT_COMPARE_HEADS_H

#include "report/compare/compare.h"

struct leap_head {
	const struct leap_summary_row *row;
	size_t place; /* of its command */
};

/* The heads of all commands, as a growing array, or a view of one command's. */
struct leap_heads {
	struct leap_head *at;
	size_t count;
	size_t capacity;
};

/* Returns whether the row is the head of a tag that is compared. */
bool leap_is_compared(const struct leap_summary_row *row);

/*
 * Fills the empty `heads`: first with the commands that run.json lists, and
 * then with the rest as they appear. Returns 0 or -ENOMEM. The caller frees
 * `heads->at`, even on failure.
 */
int leap_heads_list(struct leap_results run, struct leap_heads *heads);

/* Returns a view of the command whose first head is all->at[from]. */
struct leap_heads leap_heads_of_command(const struct leap_heads *all,
					size_t from);

/* Warns of each command that run.json lists and that has no head. */
void leap_heads_warn_of_absent(const struct leap_report *report,
			       const struct leap_heads *all,
			       struct leap_diag *diag);

/*
 * Sets `reference` to a view of the command that is A, unless there are no
 * heads. Returns 0, -ENOMEM, or -ENOENT with a message.
 */
int leap_heads_find_reference(const struct leap_comparison *comparison,
			      const struct leap_heads *all,
			      struct leap_heads *reference,
			      struct leap_diag *diag);

#endif
