#include "report/tags/own_cpu.h"

#include <math.h>

#include "base/number.h"
#include "report/energy/axis.h"
#include "run/study.h"

#define NOTABLE_SHARE 0.01
/* Below this, an iteration's start and end cost leap more than its sampling. */
#define SHORT_ITERATION_S 0.1
/* A workload that keeps less of a CPU busy mostly waits. */
#define WAITING_CPUS 0.05

/* Totals over the iterations that count, and that have both CPU times. */
struct usage {
	size_t iterations;
	double leap_s;
	double workload_s;
	double wall_s; /* NAN if unknown, as in a run that was killed */
};

static struct usage add_up(const cJSON *info)
{
	double counter_hz = leap_json_number(leap_json_item(info, "machine"),
					     "counter_hz", NAN);
	struct usage sum = { 0 };
	const cJSON *entry;

	cJSON_ArrayForEach (entry, leap_json_item(info, "runs")) {
		double leap_s = leap_json_number(entry, LEAP_OWN_CPU_KEY, NAN);
		double workload_s = leap_json_number(entry, "user_s", NAN) +
				    leap_json_number(entry, "system_s", NAN);

		if (!(leap_s >= 0 && workload_s >= 0) ||
		    cJSON_IsTrue(leap_json_item(entry, "warmup")))
			continue;
		sum.iterations++;
		sum.leap_s += leap_s;
		sum.workload_s += workload_s;
		sum.wall_s += leap_ticks_since(
				      leap_json_u64(entry, "end_ticks", 0),
				      leap_json_u64(entry, "start_ticks", 0)) /
			      counter_hz;
	}
	return sum;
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

/* It rounds a percentage up, so that one just over the limit does not read 1.
 */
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
	const struct usage sum = add_up(results->info);

	if (!(isfinite(sum.leap_s / sum.workload_s) &&
	      sum.leap_s > NOTABLE_SHARE * sum.workload_s))
		return (struct leap_phrase){ "" };
	if (brief)
		return leap_phrase("leap's CPU time is %s the workload's; %s",
				   ratio(&sum).text,
				   remedy(results, &sum, true));
	return leap_phrase("leap's CPU time is %s the workload's (%s against "
			   "%s), and counts in any rail that supplies their "
			   "machine; %s",
			   ratio(&sum).text, leap_si(sum.leap_s, "s").text,
			   leap_si(sum.workload_s, "s").text,
			   remedy(results, &sum, false));
}
