#include "report/compare/reason.h"

#include "run/flags.h"

/* clang-format off */
const struct leap_reason_text leap_reasons[LEAP_REASON_COUNT] = {
	[LEAP_REASON_NO_VALUES] = { "no-values", "no value counts",
		"one of them has no value that counts; mend what the flags "
		"name, and measure again" },
	[LEAP_REASON_NO_PAIRS] = { "no-pairs", "no shared iteration",
		"no iteration counts for both; put the tag in every iteration, "
		"and mend any that fail" },
	[LEAP_REASON_ONE_VALUE] = { "one-value", "only one value",
		"one value says nothing of the noise; repeat with --runs" },
	[LEAP_REASON_TIMED_OUT] = { "timed-out", "some timed out",
		"some iterations timed out, so a mean lacks its slowest ones; "
		"raise --timeout, and measure again" },
	[LEAP_REASON_OVERLAP] = { "overlap", "calipers overlap",
		"calipers overlap, so the same energy counts in several; put "
		"one caliper around them all" },
	[LEAP_REASON_PAUSED] = { "paused", "measurement paused",
		"the measurement was paused within a caliper; measure again "
		"without a pause" },
	[LEAP_REASON_SHORT] = { "short", "too short to measure",
		"calipers are too short for the sensor; make them longer if you "
		"can, or use a faster rate or sensor" },
	[LEAP_REASON_PART_TIME] = { "part-time", "part-time sensor",
		"the sensor sees only part of the time; use an energy counter, "
		"or another sensor" },
	[LEAP_REASON_CLIPPED] = { "clipped", "clipped samples",
		"the lower one has clipped samples, so it reads too low; use a "
		"wider range or less gain" },
	[LEAP_REASON_CONSTANT] = { "constant", "nothing varies",
		"nothing varies, so the noise is unknown; measure for longer, "
		"or with a finer sensor" },
	[LEAP_REASON_SENSORS] = { "sensors", "the sensors differ",
		"the runs' sensors differ, so their tolerances do not cancel; "
		"measure both with one sensor and board file" },
	[LEAP_REASON_ERROR] = { "error", "within sensor error",
		"the measurement's own error could explain the difference, and "
		"more runs do not shrink it; use longer calipers or a better "
		"sensor" },
	[LEAP_REASON_BASELINE] = { "baseline", "idle is uncertain",
		"the idle power is too uncertain, and more runs do not change "
		"that; use a longer --idle, and stop other programs" },
	[LEAP_REASON_BETWEEN_RUNS] = { "between-runs", "runs differ as much",
		"the limit is within what runs differ by; give more baselines or "
		"more iterations, or measure old and new in one leap bench" },
	[LEAP_REASON_DRIFT] = { "drift", "the values drift",
		"the values drift, as from heat; add --warmup or --cooldown, and "
		"compare commands with leap bench" },
	[LEAP_REASON_CORRELATED] = { "correlated", "correlated values",
		"the values are correlated, so they count as fewer; make more "
		"runs, or interleave the two with leap bench" },
	[LEAP_REASON_MANY_TESTS] = { "many-tests", "may be chance",
		"among this many tests, the difference may be chance; make more "
		"runs" },
	[LEAP_REASON_NOISE] = { "noise", "within the noise",
		"any difference is within the noise; more runs would narrow the "
		"interval" },
};
/* clang-format on */

enum leap_reason leap_reason_of_flags(unsigned int flags)
{
	if (flags & LEAP_FLAG_TIMED_OUT)
		return LEAP_REASON_TIMED_OUT;
	if (flags & LEAP_FLAG_OVERLAP)
		return LEAP_REASON_OVERLAP;
	if (flags & LEAP_FLAG_PAUSED)
		return LEAP_REASON_PAUSED;
	if (flags & LEAP_FLAG_SHORT)
		return LEAP_REASON_SHORT;
	return flags & LEAP_FLAG_PART_TIME ? LEAP_REASON_PART_TIME :
					     LEAP_NO_REASON;
}

bool leap_reason_voids_interval(enum leap_reason reason)
{
	return reason == LEAP_REASON_TIMED_OUT ||
	       reason == LEAP_REASON_OVERLAP || reason == LEAP_REASON_PAUSED ||
	       reason == LEAP_REASON_PART_TIME || reason == LEAP_REASON_CLIPPED;
}
