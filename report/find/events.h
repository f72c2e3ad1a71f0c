/*
 * Finds a device's wake-ups in its current, or in its power where the current
 * is unknown. docs/find.md describes the method.
 */
#ifndef LEAP_REPORT_FIND_EVENTS_H
#define LEAP_REPORT_FIND_EVENTS_H

#include "base/print.h"
#include "report/find/find.h"
#include "report/find/threshold.h"

#define LEAP_TAG_EVENT "event"
#define LEAP_TAG_SLEEP "sleep"

/* What the user has said of the events. Each is NAN if leap is to choose it. */
struct leap_event_search {
	double threshold_a;
	double threshold_w;
	double join_s; /* bursts that are no further apart are one event */
	double least_c; /* a smaller burst is a recharge pulse, or noise */
	double from_s; /* on the capture's clock */
	double to_s;
};

#define LEAP_ANY_EVENTS                      \
	{                                    \
		NAN, NAN, NAN, NAN, NAN, NAN \
	}

/* A burst, or several that were joined. */
struct leap_wakeup {
	/* It holds all that the burst's samples add to the curve. */
	struct leap_stretch span;
	double lead_s; /* by which the span is longer than the burst */
	double excess; /* its integral above the floor */
	unsigned int flags; /* outside or unclosed if it is cut; or gap */
};

struct leap_wakeups {
	const struct leap_curve *curve;
	struct leap_stretch span; /* that was searched */
	struct leap_threshold levels;
	double join_s;
	size_t pulses; /* bursts that were too small to count */
	double largest_pulse; /* the excess of one of them */
	/* In order of time. It is a big array, as it first holds pulses too. */
	LEAP_ARRAY(struct leap_wakeup) list;
};

/*
 * Finds the rail called `name`. For NULL that is the first rail with a current,
 * or else the report's usual rail. Returns 0, or -ENOENT with a hint.
 */
int leap_events_rail(const struct leap_report *report, const char *name,
		     size_t *rail, struct leap_diag *diag);

/*
 * Returns 0 if it finds any event. It returns -ESRCH if the rail has none, and
 * otherwise another negative errno, each with a message. The caller frees
 * `events->list.at` with leap_big_free() in every case.
 */
int leap_events_find(const struct leap_report *report, size_t rail,
		     const struct leap_event_search *search,
		     struct leap_wakeups *events, struct leap_diag *diag);

/*
 * Returns the sleep before event `at`, or for their count that after the last.
 */
struct leap_stretch leap_events_sleep(const struct leap_wakeups *events,
				      size_t at);

/*
 * Returns a sentence with the threshold and the other choices that were made.
 */
struct leap_phrase leap_events_describe(const struct leap_wakeups *events);

/* Gives the finder each event, and the sleeps around them. */
int leap_events_put(const struct leap_wakeups *events,
		    const struct leap_finder *finder);

#endif
