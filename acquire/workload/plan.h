/*
 * The order of the steps in a run: setup, idle baseline, warm-ups, iterations,
 * idle baseline, cleanup. Each warm-up or iteration is a block, which executes
 * every command once, in a random order.
 */
#ifndef LEAP_ACQUIRE_WORKLOAD_PLAN_H
#define LEAP_ACQUIRE_WORKLOAD_PLAN_H

#include "acquire/workload/workload.h"

/* A length of the baseline that is chosen once the sensors are known. */
#define LEAP_IDLE_TO_SUIT (-1)

/* The next thing that the run must do. */
struct leap_step {
	enum leap_step_kind {
		LEAP_STEP_ITERATION, /* execute a measured command */
		LEAP_STEP_HOOK, /* execute a hook */
		LEAP_STEP_METRIC, /* take a metric of the last iteration */
		LEAP_STEP_PAUSE, /* wait, to cool down */
		LEAP_STEP_IDLE, /* wait, and measure the idle baseline */
		LEAP_STEP_DECIDE, /* wait; the caller may then add iterations */
		LEAP_STEP_END,
	} kind;
	struct leap_turn turn; /* its job is NULL for a step that waits */
	double wait_s;
	size_t metric; /* which of the run's metrics it takes */
};

/*
 * A plan, and the progress through it. Zero it, and set the fields from
 * `contenders` to `seed`.
 */
struct leap_plan {
	struct leap_contenders contenders;
	uint32_t iterations; /* from --runs; 0 for one without a number */
	bool until_precise; /* --runs auto: end with a LEAP_STEP_DECIDE */
	uint32_t warmups;
	double cooldown_s; /* before each command and each idle baseline */
	double timeout_s; /* of each iteration and metric; 0 for none */
	double idle_s; /* of each idle baseline; 0 for none; or the above */
	uint32_t done_before; /* the iterations of earlier sessions */
	const char
		*reference; /* the label that a bench compares with, or NULL */
	uint32_t seed; /* for the order within the blocks */

	uint32_t blocks; /* planned so far, warm-ups included */
	uint32_t decided_at; /* `blocks` at the last LEAP_STEP_DECIDE */
	bool opened; /* the steps before the blocks have been planned */
	bool closed; /* so have the steps after them */
	unsigned short random[3];
	LEAP_ARRAY(struct leap_step) steps; /* the latest that were planned */
	size_t taken; /* how many of those have been handed out */
};

/*
 * Sets `step` to the next step, which is LEAP_STEP_END from the end of the plan
 * on. Returns 0 or -ENOMEM.
 */
int leap_plan_next(struct leap_plan *plan, struct leap_step *step);

/*
 * Returns how often a measured command is executed in all: the commands times
 * the warm-ups and iterations that the plan has at present, less those of
 * earlier sessions.
 */
size_t leap_plan_turns(const struct leap_plan *plan);

/* Returns whether the plan, which must have a command, has any hook. */
bool leap_plan_has_hooks(const struct leap_plan *plan);

/* Frees the plan's steps and its contenders. */
void leap_plan_free(struct leap_plan *plan);

#endif
