#include "acquire/workload/plan.h"

#include <stdlib.h>

#include "base/string_pool.h"

/* After this wait, the writer has stored the last iteration's samples. */
#define WRITTEN_AFTER_S 0.45

static int add_wait(struct leap_plan *plan, enum leap_step_kind kind,
		    double wait_s)
{
	const struct leap_step step = { .kind = kind, .wait_s = wait_s };

	return wait_s > 0 ? LEAP_PUSH(plan->steps, step) : 0;
}

static int add_idle(struct leap_plan *plan)
{
	if (plan->idle_s <= 0)
		return 0;
	if (add_wait(plan, LEAP_STEP_PAUSE, plan->cooldown_s))
		return -ENOMEM;
	return add_wait(plan, LEAP_STEP_IDLE, plan->idle_s);
}

static int add_hook(struct leap_plan *plan, struct leap_turn turn)
{
	const struct leap_step step = { .kind = LEAP_STEP_HOOK, .turn = turn };

	return turn.job->script ? LEAP_PUSH(plan->steps, step) : 0;
}

/* Adds each command's hook for `role`, but each distinct script only once. */
static int add_hooks(struct leap_plan *plan, enum leap_role role)
{
	struct leap_string_pool *seen = leap_pool_new();
	int ret = seen ? 0 : -ENOMEM;

	for (size_t i = 0; i < plan->contenders.count && !ret; i++) {
		const struct leap_job *job = &plan->contenders.at[i].jobs[role];

		if (!job->script || leap_pool_find(seen, job->script))
			continue;
		ret = leap_pool_intern(seen, job->script) ?
			      add_hook(plan, (struct leap_turn){ .job = job }) :
			      -ENOMEM;
	}
	leap_pool_free(seen);
	return ret;
}

/* Adds a command's iteration, which `turn` numbers, and what goes with it. */
static int add_iteration(struct leap_plan *plan,
			 const struct leap_contender *contender,
			 struct leap_turn turn)
{
	struct leap_step step = { .kind = LEAP_STEP_ITERATION, .turn = turn };

	turn.job = &contender->jobs[LEAP_PREPARE];
	step.turn.job = &contender->jobs[LEAP_MEASURED];
	step.turn.limit_s = plan->timeout_s;
	if (add_hook(plan, turn) ||
	    add_wait(plan, LEAP_STEP_PAUSE, plan->cooldown_s) ||
	    LEAP_PUSH(plan->steps, step))
		return -ENOMEM;
	step.kind = LEAP_STEP_METRIC;
	step.turn.is_metric = true;
	if (plan->timeout_s <= 0)
		step.turn.limit_s = LEAP_METRIC_LIMIT_S;
	for (; step.metric < plan->contenders.metrics.count; step.metric++) {
		step.turn.job = &contender->metrics[step.metric];
		if (LEAP_PUSH(plan->steps, step))
			return -ENOMEM;
	}
	return 0;
}

static int add_block(struct leap_plan *plan)
{
	size_t count = plan->contenders.count;
	size_t *order = calloc(count, sizeof(*order));
	struct leap_turn turn = { .warmup = plan->blocks < plan->warmups,
				  .in_iteration = true };
	int ret = order ? 0 : -ENOMEM;

	plan->blocks++;
	if (!turn.warmup && plan->iterations)
		turn.iteration = plan->blocks - plan->warmups;
	for (size_t i = 0; i < count && !ret; i++) {
		size_t other =
			(size_t)(erand48(plan->random) * (double)(i + 1));

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < count && !ret; i++)
		ret = add_iteration(plan, &plan->contenders.at[order[i]], turn);
	free(order);
	return ret;
}

/* Draws their orders too, so that each later block has the seed's order. */
static void skip_done_blocks(struct leap_plan *plan)
{
	size_t draws = plan->done_before * plan->contenders.count;

	plan->blocks += plan->done_before;
	while (draws--)
		erand48(plan->random);
}

static size_t all_blocks(const struct leap_plan *plan)
{
	return (size_t)plan->warmups +
	       (plan->iterations ? plan->iterations : 1);
}

static int add_more(struct leap_plan *plan)
{
	if (!plan->opened) {
		plan->opened = true;
		plan->random[1] = (unsigned short)plan->seed;
		plan->random[2] = (unsigned short)(plan->seed >> 16);
		return add_hooks(plan, LEAP_SETUP) ? -ENOMEM : add_idle(plan);
	}
	if (plan->blocks == plan->warmups)
		skip_done_blocks(plan);
	if (plan->blocks < all_blocks(plan))
		return add_block(plan);
	if (plan->until_precise && plan->decided_at < plan->blocks) {
		plan->decided_at = plan->blocks;
		return add_wait(plan, LEAP_STEP_DECIDE, WRITTEN_AFTER_S);
	}
	if (plan->closed)
		return LEAP_PUSH(plan->steps,
				 ((struct leap_step){ .kind = LEAP_STEP_END }));
	plan->closed = true;
	return add_idle(plan) ? -ENOMEM : add_hooks(plan, LEAP_CLEANUP);
}

int leap_plan_next(struct leap_plan *plan, struct leap_step *step)
{
	while (plan->taken == plan->steps.count) {
		plan->taken = plan->steps.count = 0;
		if (add_more(plan))
			return -ENOMEM;
	}
	*step = plan->steps.at[plan->taken++];
	return 0;
}

size_t leap_plan_turns(const struct leap_plan *plan)
{
	return (all_blocks(plan) - plan->done_before) * plan->contenders.count;
}

bool leap_plan_has_hooks(const struct leap_plan *plan)
{
	const struct leap_job *jobs = plan->contenders.at->jobs;

	return jobs[LEAP_SETUP].script || jobs[LEAP_PREPARE].script ||
	       jobs[LEAP_CLEANUP].script;
}

void leap_plan_free(struct leap_plan *plan)
{
	leap_contenders_free(&plan->contenders);
	free(plan->steps.at);
}
