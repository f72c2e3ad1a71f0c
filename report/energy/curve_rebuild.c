/* Keeps a rebuilt series in big arrays, as the trace and pieces of a curve. */
#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "report/energy/curve_build.h"
#include "report/energy/rebuild.h"

#define PIECE_VALUES 256
#define SAME_SHARE 1e-9
/*
 * Noise cannot undo this share of the energy that a lag holds back at its peak.
 */
#define MISFIT_SHARE 0.1

struct store {
	struct leap_curve *curve;
	struct leap_rebuilder rebuilder;
	bool held;
	bool merges; /* a run of equal means is kept as one */
	/* The extremes of the readings. */
	double least_read;
	double most_read;
	struct leap_stretch read; /* from the first reading to the latest */
	LEAP_ARRAY(double) times_s;
	LEAP_ARRAY(double) values;
	LEAP_ARRAY(bool) clipped;
	LEAP_ARRAY(float) doubts;
};

static int push_value(struct store *store, double value, bool clipped)
{
	/* A piece counts its values in 32 bits. */
	return store->values.count == UINT32_MAX - 1 ||
			       LEAP_BIG_PUSH(store->values, value) ||
			       LEAP_BIG_PUSH(store->clipped, clipped) ?
		       -ENOMEM :
		       0;
}

static int push_time(struct store *store, double time_s, double doubt)
{
	return LEAP_BIG_PUSH(store->times_s, time_s) ||
			       LEAP_BIG_PUSH(store->doubts, (float)doubt) ?
		       -ENOMEM :
		       0;
}

static bool repeats(const struct store *store, const struct leap_rebuilt *next)
{
	size_t last = store->values.count - 1;
	double doubt;

	if (!store->merges || !store->values.count)
		return false;
	doubt = store->doubts.at[last + 1];
	return store->clipped.at[last] == next->sample.clipped &&
	       fabs(next->sample.value - store->values.at[last]) <=
		       SAME_SHARE * fabs(next->sample.value) &&
	       next->doubt <= doubt && 2 * next->doubt >= doubt;
}

static int keep(void *context, const struct leap_rebuilt *next)
{
	const struct leap_readout *sample = &next->sample;
	struct store *store = context;

	if (sample->opens && store->times_s.count &&
	    (push_value(store, NAN, false) ||
	     (!store->held && push_time(store, sample->time_s, 0))))
		return -ENOMEM;
	if (!sample->opens && repeats(store, next)) {
		store->times_s.at[store->values.count] = sample->time_s;
		return 0;
	}
	if (!(sample->opens && store->held) &&
	    push_value(store, sample->value, sample->clipped))
		return -ENOMEM;
	return push_time(store, sample->time_s, next->doubt);
}

static void note_reading(struct store *store, const struct leap_readout *sample)
{
	store->read.begin_s = fmin(store->read.begin_s, sample->time_s);
	store->read.end_s = sample->time_s;
}

/*
 * Gives the curve the arrays, also after a failure, and cuts them in pieces.
 * Time at either end that a long delay has left unread is a gap.
 */
static int hand_over(struct store *store, int ret)
{
	struct leap_curve *curve = store->curve;
	const struct leap_trace *trace = &curve->rebuilt;
	/* The cache of cuts tells traces apart by their block. */
	struct leap_piece piece = { .block = UINT32_MAX -
					     (uint32_t)curve->series.rail };

	curve->rebuilt = (struct leap_trace){ .count = store->values.count,
					      .held = store->held,
					      .time_s = store->times_s.at,
					      .values = store->values.at,
					      .clipped = store->clipped.at };
	curve->doubts = store->doubts.at;
	while (piece.to < trace->count && !ret) {
		/* Two pieces of points share the point at which they meet. */
		piece.from = piece.to;
		if (!isfinite(*LEAP_BIG_AT(trace->values, piece.to++)))
			continue;
		if (!trace->held && piece.from &&
		    isfinite(trace->values[piece.from - 1]))
			piece.from--;
		while (piece.to < trace->count &&
		       piece.to - piece.from < PIECE_VALUES &&
		       isfinite(trace->values[piece.to]))
			piece.to++;
		piece.begin_s = *LEAP_BIG_AT(trace->time_s, piece.from);
		piece.end_s = trace->time_s[piece.to - !trace->held];
		if (!curve->piece_count)
			ret = leap_curve_bridge(curve, store->read.begin_s,
						trace->values[piece.from],
						piece.begin_s,
						trace->values[piece.from]);
		if (!ret)
			ret = leap_curve_append(curve, trace, piece);
	}
	if (ret || !curve->piece_count)
		return ret;
	return leap_curve_bridge(curve, curve->span.end_s, curve->last,
				 store->read.end_s, curve->last);
}

static int feed(void *context, const struct leap_readout *sample)
{
	struct store *store = context;

	store->most_read = leap_max(store->most_read, sample->value);
	store->least_read = leap_min(store->least_read, sample->value);
	note_reading(store, sample);
	return leap_rebuilder_add(&store->rebuilder, sample);
}

/* Returns the most by which the integral of a trace of means ever falls. */
static double deepest_fall(const struct leap_trace *trace)
{
	double deepest = 0;
	double fall = 0;

	for (size_t i = 0; i < trace->count; i++) {
		fall = fmax(0, fall - *LEAP_BIG_AT(trace->values, i) *
					       (trace->time_s[i + 1] -
						trace->time_s[i]));
		deepest = leap_max(deepest, fall);
	}
	return deepest;
}

int leap_curve_rebuild(struct leap_curve *curve)
{
	bool lags = curve->sensor.method == LEAP_FROM_LAGGING;
	struct store store = {
		.curve = curve,
		.rebuilder = { .sensor = &curve->sensor,
			       .put = keep,
			       .context = &store },
		.held = leap_rebuilds_means(&curve->sensor),
		.merges = lags,
		.least_read = INFINITY,
		.read.begin_s = NAN,
	};
	int ret = leap_curve_walk(curve, feed, &store);

	if (!ret)
		ret = leap_rebuilder_finish(&store.rebuilder);
	leap_rebuilder_free(&store.rebuilder);
	/* Undoing a lag accounts for the time between any two readings. */
	if (lags)
		curve->longest_wait_s = INFINITY;
	ret = hand_over(&store, ret);
	curve->misfit = lags && store.least_read >= 0 &&
			deepest_fall(&curve->rebuilt) >
				MISFIT_SHARE * curve->sensor.response.lag_s *
					store.most_read;
	return ret;
}

struct adder {
	const struct leap_curves *all;
	struct store store;
	bool open; /* the cell before has a value */
};

/* Returns the sum of the rails' means over a cell, or NAN if one has a gap. */
static struct leap_readout sum_of_rails(const struct leap_curves *all,
					double begin_s, double end_s)
{
	const struct leap_board *board = all->source.board;
	struct leap_readout sum = { .time_s = end_s };

	for (size_t i = 0; i < board->rail_count; i++) {
		struct leap_extent part;

		if (board->rails[i].part_of >= 0)
			continue;
		if (!leap_curve_read(&all->of[i], begin_s, end_s, &part))
			part.integral = NAN;
		sum.value += part.integral / (end_s - begin_s);
		sum.clipped |= (part.flags & LEAP_FLAG_CLIPPED) != 0;
	}
	return sum;
}

static int add_cell(void *context, const struct leap_readout *sample)
{
	struct adder *adder = context;
	double begin_s = adder->store.read.end_s;
	struct leap_rebuilt next = { .sample = { begin_s, .opens = true } };
	struct leap_readout sum = { .value = NAN };
	int ret = 0;

	if (!sample->opens && sample->time_s <= begin_s)
		return 0;
	note_reading(&adder->store, sample);
	if (!sample->opens)
		sum = sum_of_rails(adder->all, begin_s, sample->time_s);
	if (isfinite(sum.value) && !adder->open)
		ret = keep(&adder->store, &next);
	adder->open = isfinite(sum.value);
	next.sample = sum;
	return adder->open && !ret ? keep(&adder->store, &next) : ret;
}

int leap_curve_add_up(struct leap_curves *all)
{
	struct leap_curve *total = &all->of[LEAP_SERIES_TOTAL];
	struct adder adder = { all,
			       { .curve = total,
				 .held = true,
				 .merges = true,
				 .read.begin_s = NAN },
			       false };
	int ret = leap_curve_walk(total, add_cell, &adder);

	return hand_over(&adder.store, ret);
}
