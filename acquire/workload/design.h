/*
 * A study's design: from the commands as the user wrote them, and the
 * parameters, to every command that is executed. docs/studies.md has the rules.
 */
#ifndef LEAP_ACQUIRE_WORKLOAD_DESIGN_H
#define LEAP_ACQUIRE_WORKLOAD_DESIGN_H

#include "acquire/workload/command.h"

/* The most commands of a bench, counted before the exclusions. */
#define LEAP_MOST_COMMANDS 10000

/* The values of an option that may be repeated. The texts are not owned. */
struct leap_words {
	const char **at;
	size_t count;
	size_t capacity;
};

/* The options as they were given. The texts must outlive the contenders. */
struct leap_design {
	const char *hooks[LEAP_ROLES]; /* NULL for each that is absent */
	struct leap_words scans;
	struct leap_words exclusions;
	struct leap_words names; /* the nth names the nth command */
	struct leap_words metrics; /* each is NAME=COMMAND */
};

/*
 * Adds the one command of `leap acquire`, with the design's hooks and metrics.
 * `argv` must outlive the array. Returns 0, or a negative errno with a message.
 */
int leap_design_add_program(const struct leap_design *design, char *const *argv,
			    struct leap_contenders *all,
			    struct leap_diag *diag);

/*
 * Fills the empty `all` with a bench's shell commands, which end with NULL.
 * Each makes a contender for every combination of the parameters that it, its
 * name, a hook or a metric uses, under a label that no other has. Returns as
 * the function above does.
 */
int leap_design_add_scripts(const struct leap_design *design,
			    char *const *scripts, struct leap_contenders *all,
			    struct leap_diag *diag);

/* Frees the design's arrays. */
void leap_design_free(struct leap_design *design);

#endif
