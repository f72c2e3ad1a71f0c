#include "report/find/bursts.h"

#include "base/minmax.h"

struct scanner {
	struct leap_wakeups *events;
	double dip_s;
	double least_excess;
	struct leap_wakeup burst;
	bool open; /* there is a burst, which may yet go on */
	bool high; /* it has reached the threshold */
	/*
	 * No sample was seen before this time, and this is the flag for that.
	 */
	double blind_s;
	unsigned int blind_flag;
	bool failed;
};

void leap_events_drop(struct leap_wakeups *events,
		      const struct leap_wakeup *burst)
{
	events->pulses++;
	events->largest_pulse = leap_max(events->largest_pulse, burst->excess);
}

static void close_burst(struct scanner *s)
{
	if (s->open && s->high && s->burst.excess < s->least_excess &&
	    !s->burst.flags)
		leap_events_drop(s->events, &s->burst);
	else if (s->open && s->high)
		s->failed |= LEAP_BIG_PUSH(s->events->list, s->burst) != 0;
	s->open = s->high = false;
}

/* A burst that reaches up to unseen time may go on in it. */
static void lose_sight(struct scanner *s, double at_s, unsigned int flag)
{
	if (s->open && s->burst.span.end_s >= at_s - LEAP_ROUNDING_S)
		s->burst.flags |= flag;
}

/* Takes a sample above the release, which shapes the curve over `span`. */
static void take(struct scanner *s, struct leap_stretch span, double own_s,
		 double value)
{
	const struct leap_wakeups *events = s->events;
	struct leap_wakeup *burst = &s->burst;

	if (span.end_s <= events->span.begin_s ||
	    span.begin_s >= events->span.end_s)
		return;
	if (s->open &&
	    span.begin_s > burst->span.end_s + s->dip_s + LEAP_ROUNDING_S)
		close_burst(s);
	if (!s->open) {
		*burst = (struct leap_wakeup){ .span = span };
		burst->span.begin_s =
			leap_max(span.begin_s, events->span.begin_s);
	}
	if (span.begin_s <= s->blind_s + LEAP_ROUNDING_S)
		burst->flags |= s->blind_flag;
	s->open = true;
	s->high |= value > events->levels.threshold;
	burst->span.end_s = leap_min(span.end_s, events->span.end_s);
	burst->lead_s = span.end_s - span.begin_s - own_s;
	burst->excess += (value - events->levels.floor) * own_s;
}

/* A point shapes the curve from the point before it to the one after it. */
static void scan(struct scanner *s, struct leap_piece_values values)
{
	const struct leap_trace *trace = values.trace;
	double release = s->events->levels.release;

	for (size_t i = values.from; i < values.to; i++) {
		struct leap_stretch span;

		if (!(trace->values[i] > release))
			continue;
		span.begin_s = leap_piece_time_s(
			&values, i - (!trace->held && i > values.from));
		span.end_s = leap_piece_time_s(
			&values, i + (trace->held || i + 1 < values.to));
		take(s, span,
		     (span.end_s - span.begin_s) / (trace->held ? 1 : 2),
		     trace->values[i]);
	}
}

int leap_bursts_find(struct leap_wakeups *events, double dip_s,
		     double least_excess)
{
	const struct leap_curve *curve = events->curve;
	struct scanner s = { events, dip_s, least_excess,
			     .blind_s = events->span.begin_s,
			     .blind_flag = LEAP_FLAG_OUTSIDE };

	for (size_t i = 0; i < curve->piece_count; i++) {
		const struct leap_piece piece = leap_curve_piece(curve, i);
		struct leap_piece_values values;

		if (piece.begin_s > events->span.end_s)
			break;
		if (piece.end_s < events->span.begin_s ||
		    (!piece.bridge &&
		     piece.whole.max <= events->levels.release))
			continue;
		values = leap_piece_values(curve, &piece);
		if (values.trace) {
			scan(&s, values);
			continue;
		}
		lose_sight(&s, piece.begin_s, LEAP_FLAG_GAP);
		s.blind_s = piece.end_s;
		s.blind_flag = LEAP_FLAG_GAP;
	}
	lose_sight(&s, events->span.end_s, LEAP_FLAG_UNCLOSED);
	close_burst(&s);
	return s.failed ? -ENOMEM : 0;
}
