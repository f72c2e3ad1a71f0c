#include "report/tags/own_cpu.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/number.h"
#include "base/utf8.h"
#include "report/energy/axis.h"
#include "run/study.h"

#define NOTABLE_SHARE 0.01
/* Below this, an iteration's start and end cost leap more than its sampling. */
#define SHORT_ITERATION_S 0.1
/* A workload that keeps less of a CPU busy mostly waits. */
#define WAITING_CPUS 0.05
/* With this much of a command, the longest note still fits in a phrase. */
#define MOST_NAME_BYTES 36

/* Totals over a command's iterations that count, and have both CPU times. */
struct usage {
	const char *command; /* its label, or "" */
	size_t iterations;
	double leap_s;
	double workload_s;
	double wall_s; /* NAN if unknown, as in a run that was killed */
};

/* Returns an iteration's usage, which has no iterations if it does not count.
 */
static struct usage usage_of(const cJSON *entry, double counter_hz)
{
	struct usage one = {
		.command = leap_json_text(entry, "command", ""),
		.leap_s = leap_json_number(entry, LEAP_OWN_CPU_KEY, NAN),
		.workload_s = leap_json_number(entry, "user_s", NAN) +
			      leap_json_number(entry, "system_s", NAN),
		.wall_s = leap_ticks_since(
				  leap_json_u64(entry, "end_ticks", 0),
				  leap_json_u64(entry, "start_ticks", 0)) /
			  counter_hz,
	};

	one.iterations = one.leap_s >= 0 && one.workload_s >= 0 &&
			 !cJSON_IsTrue(leap_json_item(entry, "warmup"));
	return one;
}

static int by_command(const void *a, const void *b)
{
	return strcmp(((const struct usage *)a)->command,
		      ((const struct usage *)b)->command);
}

/*
 * Returns the totals of the command with the greatest notable share, or else no
 * iterations. In one sum, a heavy command would hide a light one.
 */
static struct usage most_disturbed(const cJSON *info, size_t *command_count)
{
	double counter_hz = leap_json_number(leap_json_item(info, "machine"),
					     "counter_hz", NAN);
	LEAP_ARRAY(struct usage) all = { 0 };
	struct usage worst = { 0 };
	double greatest = NOTABLE_SHARE;
	const cJSON *entry;

	cJSON_ArrayForEach (entry, leap_json_item(info, "runs")) {
		const struct usage one = usage_of(entry, counter_hz);

		if (one.iterations && LEAP_PUSH(all, one))
			leap_note_omission();
	}
	if (all.at)
		qsort(all.at, all.count, sizeof(*all.at), by_command);
	for (size_t i = 0; i < all.count; ++*command_count) {
		struct usage sum = all.at[i];
		double share;

		while (++i < all.count && !by_command(&sum, &all.at[i])) {
			sum.iterations++;
			sum.leap_s += all.at[i].leap_s;
			sum.workload_s += all.at[i].workload_s;
			sum.wall_s += all.at[i].wall_s;
		}
		share = sum.leap_s / sum.workload_s;
		if (isfinite(share) && share > greatest) {
			greatest = share;
			worst = sum;
		}
	}
	free(all.at);
	return worst;
}

static bool is_polled(const struct leap_header *header)
{
	for (size_t i = 0; i < header->stream_count; i++)
		if (header->streams[i].host_clock)
			return true;
	return false;
}

/* Returns what would help, with at most 25 characters if `brief`. */
static const char *remedy(const struct leap_results *results,
			  const struct usage *sum, bool brief)
{
	bool waits = sum->workload_s < WAITING_CPUS * sum->wall_s;

	if (sum->wall_s < SHORT_ITERATION_S * (double)sum->iterations)
		return brief ? "give it more work" :
			       "most of that is for starting and ending so "
			       "short a command, so give it more work";
	if (waits && !isnan(results->report->idle->mean_w))
		return brief ? "net energy leaves it out" :
			       "the workload mostly waits, so use its net "
			       "energy, which leaves out leap's steady cost";
	if (waits)
		return brief ? "it waits, so add --idle" :
			       "the workload mostly waits, and the net energy "
			       "of --idle leaves out leap's steady cost";
	if (leap_run_has(results->run, LEAP_RUN_PROFILE))
		return brief ? "lower --sample-rate" :
			       "lower the profile's --sample-rate, or take the "
			       "energy from a run without a profile";
	/* Another host sampled, so this one only made marks and calipers. */
	if (leap_run_has(results->run, LEAP_RUN_MARKS))
		return brief ? "make fewer calipers" :
			       "that machine only kept marks and calipers, so "
			       "make fewer calipers";
	if (is_polled(results->report->axis->header))
		return brief ? "lower the rate with -r" :
			       "each reading wakes leap, so lower the rate "
			       "with -r";
	return brief ? "sample from another host" :
		       "sample from another host, with --remote";
}

/* A percentage is rounded up, so that one just over the limit is not 1. */
static struct leap_phrase ratio(const struct usage *sum)
{
	double times = sum->leap_s / sum->workload_s;

	if (times >= 2)
		return leap_phrase("%s times",
				   leap_decimals(times, times < 10).text);
	if (times >= 0.1)
		return leap_phrase("%s %% of",
				   leap_decimals(100 * times, 0).text);
	return leap_phrase(
		"%s %% of",
		leap_decimals(ceil(1000 * times - 1e-9) / 10, 1).text);
}

struct leap_phrase leap_own_cpu_note(const struct leap_results *results,
				     bool brief)
{
	size_t command_count = 0;
	const struct usage sum = most_disturbed(results->info, &command_count);
	struct leap_phrase whose = { "the workload's" };

	if (!sum.iterations)
		return (struct leap_phrase){ "" };
	if (command_count > 1 && brief)
		whose = leap_phrase("one command's");
	else if (command_count > 1)
		whose = leap_phrase(
			"that of \"%s\"",
			leap_utf8_shorten(sum.command, MOST_NAME_BYTES).text);
	if (brief)
		return leap_phrase("leap's CPU time is %s %s; %s",
				   ratio(&sum).text, whose.text,
				   remedy(results, &sum, true));
	return leap_phrase("leap's CPU time is %s %s (%s against %s), and "
			   "counts in any rail that supplies their machine; %s",
			   ratio(&sum).text, whose.text,
			   leap_si(sum.leap_s, "s").text,
			   leap_si(sum.workload_s, "s").text,
			   remedy(results, &sum, false));
}
