/* The data that the stages of sync by wire pass to each other. */
#ifndef LEAP_SYNC_EVENT_H
#define LEAP_SYNC_EVENT_H

#include <stdbool.h>

#include "base/array.h"

/*
 * A switch of the sync line that happened between two times. It is either an
 * edge, on the stream's clock, or a mark, on the host's clock.
 */
struct leap_event {
	double early_s;
	double late_s;
	bool high; /* the level after the switch */
};

/* A list of events in order of time. It does not own them. */
struct leap_events {
	const struct leap_event *at;
	size_t count;
};

/* An edge and the mark that caused it, as indexes into their two lists. */
struct leap_match {
	size_t edge;
	size_t mark;
};

/* The times of a match, which outlast the two lists. */
struct leap_pairing {
	double stream_s; /* the middle of the edge */
	double width_s; /* of the edge */
	double lag_err_s; /* what the edge's slowness adds to the bound */
	double early_s; /* the mark's bracket */
	double late_s;
};

/*
 * A constraint on the clock map, made from one match: at stream time
 * `stream_s`, the host's time lay between `low_s` and `high_s`.
 */
struct leap_tie {
	double stream_s;
	double low_s;
	double high_s;
	/* Within this of either end, ever fewer maps would have made the match.
	 */
	double fringe_s;
};

/* Returns the time half-way through the event's interval. */
static inline double leap_event_middle_s(const struct leap_event *event)
{
	return (event->early_s + event->late_s) / 2;
}

/* Returns the length of the event's interval. */
static inline double leap_event_width_s(const struct leap_event *event)
{
	return event->late_s - event->early_s;
}

#endif
