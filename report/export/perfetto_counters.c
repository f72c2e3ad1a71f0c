/*
 * A series as steps, each the mean of the report's curve. A step ends at
 * every caliper's end and at every gap, so the area under any of them is exact.
 */
#include <math.h>
#include <string.h>

#include "base/print.h"
#include "report/energy/curve.h"
#include "report/export/perfetto_events.h"

#define DIGITS 7

/*
 * Perfetto names a track by the event's name, a space and the value's key, even
 * if the key is empty. So the key is the last word of the track's name.
 */
struct counter {
	char *quoted_name;
	const char *key;
	struct leap_numeral value; /* as last written; empty at first */
};

struct walk {
	struct leap_perfetto *trace;
	size_t track;
	const struct leap_curve *curve;
	struct counter measured;
	struct counter bridged;
	/*
	 * These indexes only advance, each to the first item that ends after
	 * the current step's start.
	 */
	size_t cut;
	size_t window;
	size_t next_piece;
	size_t next_bridge;
	size_t sample; /* in the piece's block */
	/* The piece, and the start of the bridge, before those two. */
	struct leap_piece piece;
	double bridge_s;
	/* Steps in a row that have the same flags make one slice. */
	size_t lane;
	unsigned int flags;
	double flagged_from_s;
};

static void put_value(const struct walk *walk, struct counter *counter,
		      int64_t ns, double value)
{
	struct leap_perfetto *trace = walk->trace;
	struct leap_numeral text = leap_digits(value, DIGITS);

	if (!strcmp(text.text, counter->value.text))
		return;
	counter->value = text;
	leap_perfetto_next(trace);
	fprintf(trace->out,
		"{\"ph\":\"C\",\"pid\":%d,\"name\":%s,\"ts\":%s,"
		"\"args\":{\"%s\":%s}}",
		LEAP_PERFETTO_PID, counter->quoted_name,
		leap_perfetto_us(ns).text, counter->key, text.text);
}

static void set_flags(struct walk *walk, double at_s, unsigned int flags)
{
	struct leap_perfetto *trace = walk->trace;
	const char *rail = trace->report->rail_names[walk->curve->series.rail];

	if (flags == walk->flags || walk->track >= trace->tracks.leading)
		return;
	if (walk->flags && !walk->lane)
		walk->lane = leap_perfetto_new_lane(
			trace, leap_perfetto_quote(trace, "%s flags", rail));
	if (walk->flags)
		leap_perfetto_put_slice(
			trace, walk->lane,
			leap_flag_names(walk->flags, '+').text,
			(struct leap_stretch){ walk->flagged_from_s, at_s },
			cJSON_CreateObject());
	walk->flags = flags;
	walk->flagged_from_s = at_s;
}

/* A counter cannot be blank, so a bridged value goes in a track of its own. */
static void put_step(struct walk *walk, double at_s, double value,
		     unsigned int flags)
{
	int64_t ns = leap_perfetto_ns(&walk->trace->clock, at_s);
	bool gap = flags & LEAP_FLAG_GAP;

	set_flags(walk, at_s, flags);
	put_value(walk, &walk->measured, ns, gap ? 0 : value);
	if (gap || *walk->bridged.value.text)
		put_value(walk, &walk->bridged, ns, gap ? value : 0);
}

static double next_sample_s(struct walk *walk, double after_s)
{
	const struct leap_curve *curve = walk->curve;
	const struct leap_piece *piece = &walk->piece;
	const struct leap_trace *samples = leap_curve_trace(curve, piece);
	const double *time_s;
	double scale;
	size_t last;

	if (!samples || samples->count < 2)
		return piece->end_s;
	time_s = samples->time_s + piece->from;
	last = (piece->to ? piece->to : samples->count) - !samples->held -
	       piece->from;
	scale = (piece->end_s - piece->begin_s) / (time_s[last] - time_s[0]);
	for (; walk->sample < last; walk->sample++) {
		double at_s = piece->begin_s +
			      (time_s[walk->sample] - time_s[0]) * scale;

		if (at_s > after_s)
			return at_s;
	}
	return piece->end_s;
}

static double next_even_s(const struct walk *walk, double after_s,
			  double step_s)
{
	double origin_s = walk->trace->whole.begin_s;
	double steps = floor((after_s - origin_s) / step_s) + 1;
	double at_s = origin_s + steps * step_s;

	return at_s > after_s ? at_s : origin_s + (steps + 1) * step_s;
}

/*
 * Returns where the chosen resolution ends the step that begins at `after_s`.
 * The curve must go on beyond that time.
 */
static double next_regular_s(struct walk *walk, double after_s)
{
	const struct leap_perfetto *trace = walk->trace;
	double step_s;

	while (walk->piece.end_s <= after_s) {
		walk->piece = leap_curve_piece(walk->curve, walk->next_piece++);
		walk->sample = 0;
	}
	if (walk->piece.bridge)
		return walk->piece.end_s;
	while (trace->windows.at[walk->window].end_s <= after_s)
		walk->window++;
	step_s = trace->windows.at[walk->window].begin_s <= after_s ?
			 trace->steps_s[walk->track] :
			 trace->between_steps_s[walk->track];
	return step_s > 0 ? next_even_s(walk, after_s, step_s) :
			    next_sample_s(walk, after_s);
}

static double next_cut_s(struct walk *walk, double after_s)
{
	const struct leap_perfetto *trace = walk->trace;

	for (; walk->cut < trace->cuts_s.count; walk->cut++)
		if (trace->cuts_s.at[walk->cut] > after_s)
			return trace->cuts_s.at[walk->cut];
	return INFINITY;
}

/* Returns the next start of a bridge, or the next start or end of a lapse. */
static double next_gap_s(struct walk *walk, double after_s)
{
	const struct leap_curve *curve = walk->curve;
	double at_s;

	while (walk->bridge_s <= after_s) {
		size_t at = leap_curve_next_bridge(curve, walk->next_bridge);

		walk->bridge_s = at < curve->piece_count ?
					 leap_curve_piece(curve, at).begin_s :
					 INFINITY;
		walk->next_bridge = at + 1;
	}
	at_s = walk->bridge_s;
	for (size_t i = 0; i < walk->curve->axis->lapses.count; i++) {
		struct leap_stretch lapse = walk->curve->axis->lapses.at[i];

		if (lapse.end_s > after_s)
			at_s = fmin(at_s, lapse.begin_s > after_s ?
						  lapse.begin_s :
						  lapse.end_s);
	}
	return at_s;
}

/* Rounding must not make a spike of a step that lasts a nanosecond. */
static double mean_of(const struct leap_extent *step, double span_s)
{
	return fmin(fmax(step->integral / span_s, step->min), step->max);
}

static void put_steps(struct walk *walk, double from_s, double end_s)
{
	const struct leap_perfetto *trace = walk->trace;

	while (from_s < end_s && !ferror(trace->out)) {
		double to_s = fmin(fmin(next_regular_s(walk, from_s), end_s),
				   fmin(next_cut_s(walk, from_s),
					next_gap_s(walk, from_s)));
		struct leap_extent step = { .flags = LEAP_FLAG_GAP };

		/* Far along the axis, a very short step may not move at all. */
		to_s = fmax(to_s, nextafter(from_s, INFINITY));
		if (!leap_axis_has_lapse(walk->curve->axis, from_s, to_s))
			step = leap_curve_extent(walk->curve, from_s, to_s);
		if (leap_perfetto_ns(&trace->clock, to_s) >
		    leap_perfetto_ns(&trace->clock, from_s))
			put_step(walk, from_s, mean_of(&step, to_s - from_s),
				 step.flags);
		from_s = to_s;
	}
}

/* Before a rail's first sample and after its last, nothing is bridged. */
static void put_curve(struct walk *walk)
{
	const struct leap_perfetto *trace = walk->trace;
	struct leap_stretch known = trace->whole;
	int64_t end_ns = leap_perfetto_ns(&trace->clock, known.end_s);

	known.begin_s = fmax(known.begin_s, walk->curve->span.begin_s);
	if (leap_perfetto_ns(&trace->clock, trace->whole.begin_s) <
	    leap_perfetto_ns(&trace->clock, fmin(known.begin_s, known.end_s)))
		put_step(walk, trace->whole.begin_s, 0, LEAP_FLAG_OUTSIDE);
	known.end_s = fmin(known.end_s, walk->curve->span.end_s);
	put_steps(walk, known.begin_s, known.end_s);
	if (known.begin_s < known.end_s &&
	    leap_perfetto_ns(&trace->clock, known.end_s) < end_ns)
		put_step(walk, known.end_s, 0, LEAP_FLAG_OUTSIDE);
	/* End at 0, since a viewer extends the last value to its right edge. */
	put_step(walk, trace->whole.end_s, 0, 0);
}

/* Returns the track that is called "RAIL WORDS LAST_WORD". */
static struct counter name_counter(struct leap_perfetto *trace, size_t rail,
				   const char *words, const char *last_word)
{
	const char *name = trace->report->rail_names[rail];

	if (trace->report->simulated)
		return (struct counter){
			.quoted_name = leap_perfetto_quote(
				trace, "%s%s %s", name, words, last_word),
			.key = "simulated",
		};
	return (struct counter){
		.quoted_name = leap_perfetto_quote(trace, "%s%s", name, words),
		.key = last_word,
	};
}

void leap_perfetto_put_counter(struct leap_perfetto *trace, size_t track)
{
	const struct leap_curve *curve = trace->tracks.curves[track];
	size_t rail = curve->series.rail;
	struct leap_phrase unit = leap_phrase(
		"(%s)", leap_quantities[curve->series.quantity].unit);
	struct walk walk = {
		.trace = trace,
		.track = track,
		.curve = curve,
		.piece.end_s = -INFINITY,
		.bridge_s = -INFINITY,
		.measured = name_counter(trace, rail, "", unit.text),
		.bridged = name_counter(
			trace, rail,
			leap_phrase(" %s, bridged over", unit.text).text,
			"gaps"),
	};

	if (!trace->failed)
		put_curve(&walk);
	cJSON_free(walk.measured.quoted_name);
	cJSON_free(walk.bridged.quoted_name);
}
