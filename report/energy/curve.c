#include "report/energy/curve.h"

#include <math.h>

#include "base/minmax.h"
#include "base/search.h"
#include "report/energy/curve_pieces.h"

static const struct leap_extent nothing = { .min = INFINITY, .max = -INFINITY };

static void add(struct leap_extent *sum, const struct leap_extent *more)
{
	sum->integral += more->integral;
	sum->min = leap_min(sum->min, more->min);
	sum->max = leap_max(sum->max, more->max);
	sum->missing_s += more->missing_s;
	sum->gap_err += more->gap_err;
	sum->flags |= more->flags;
	sum->steps.sharp += more->steps.sharp;
	sum->steps.scatter += more->steps.scatter;
	sum->unseen_s += more->unseen_s;
}

static struct leap_extent bridge_extent(const struct leap_curve *curve,
					const struct leap_piece *piece,
					double begin_s, double end_s)
{
	double first = leap_between(begin_s, piece->begin_s, piece->first,
				    piece->end_s, piece->last);
	double last = leap_between(end_s, piece->begin_s, piece->first,
				   piece->end_s, piece->last);
	struct leap_extent part = { .min = leap_min(first, last),
				    .max = leap_max(first, last),
				    .flags = LEAP_FLAG_GAP };

	part.integral = (first + last) / 2 * (end_s - begin_s);
	part.missing_s = leap_max(
		0, leap_min(end_s, piece->end_s - curve->reach_s) -
			   leap_max(begin_s, piece->begin_s + curve->reach_s));
	part.gap_err = (end_s - begin_s) * leap_max(curve->ceiling - part.min,
						    part.max - curve->floor);
	return part;
}

/*
 * Estimates part of a block whose samples are damaged. The block's digest still
 * gives the mean, and its extremes bound the error.
 */
static struct leap_extent share_extent(const struct leap_piece *piece,
				       double span_s)
{
	struct leap_extent part = piece->whole;

	part.integral *= span_s / (piece->end_s - piece->begin_s);
	part.missing_s = span_s;
	part.gap_err = span_s * (part.max - part.min);
	part.flags |= LEAP_FLAG_GAP;
	return part;
}

/* Returns the piece's trace, whose values are sure only near that time. */
static inline const struct leap_trace *
trace_between(const struct leap_curve *curve, const struct leap_piece *piece,
	      double begin_s, double end_s)
{
	if (piece->to)
		return leap_curve_trace(curve, piece);
	return leap_block_trace_part(
		curve->reader, curve->stream, piece->block, curve->series.rail,
		(const double[]){
			leap_share(begin_s, piece->begin_s, piece->end_s),
			leap_share(end_s, piece->begin_s, piece->end_s) });
}

static inline void add_piece(struct leap_extent *sum,
			     const struct leap_curve *curve,
			     const struct leap_piece *piece, double begin_s,
			     double end_s, bool with_steps)
{
	const struct leap_trace *trace = NULL;
	struct leap_extent part;

	if (begin_s <= piece->begin_s && end_s >= piece->end_s) {
		add(sum, &piece->whole);
		return;
	}
	begin_s = leap_max(begin_s, piece->begin_s);
	end_s = leap_min(end_s, piece->end_s);
	if (!piece->bridge)
		trace = trace_between(curve, piece, begin_s, end_s);
	if (trace && trace->count >= 1U + !trace->held) {
		leap_cut_add(sum, curve, trace, piece,
			     (struct leap_stretch){ begin_s, end_s },
			     with_steps);
		return;
	}
	part = piece->bridge ? bridge_extent(curve, piece, begin_s, end_s) :
			       share_extent(piece, end_s - begin_s);
	add(sum, &part);
}

static bool stands_still(const struct leap_curve *curve, double begin_s,
			 double end_s)
{
	const struct leap_column ends = { &curve->stills.at->end_s,
					  sizeof(struct leap_stretch),
					  curve->stills.count };
	size_t at = leap_count_below(ends, begin_s + LEAP_ROUNDING_S, true);

	return at < ends.count &&
	       curve->stills.at[at].begin_s < end_s - LEAP_ROUNDING_S;
}

/* Returns the first group from `at` on that is not all before `end_s`. */
static inline size_t add_groups(struct leap_extent *sum,
				const struct leap_curve *curve, size_t at,
				double end_s)
{
	const struct leap_piece_group *groups = curve->groups.at;

	for (; at < curve->groups.count && groups[at].begin_s < end_s &&
	       groups[at].end_s <= end_s;
	     at++)
		add(sum, &groups[at].whole);
	return at;
}

static inline void sum_pieces(const struct leap_curve *curve, double begin_s,
			      double end_s, bool with_steps,
			      struct leap_extent *sum)
{
	const struct leap_fetched *pieces = leap_curve_fetch_at(curve, begin_s);
	size_t at = pieces->found;

	*sum = nothing;
	do {
		add_piece(sum, curve, pieces->at + at, begin_s, end_s,
			  with_steps);
		if (++at < pieces->count)
			continue;
		at = add_groups(sum, curve, pieces->group + 1, end_s);
		if (at == curve->groups.count ||
		    !(curve->groups.at[at].begin_s < end_s))
			break;
		pieces = leap_curve_fetch(curve, at);
		at = 0;
	} while (pieces->at[at].begin_s < end_s);
	if (curve->stills.count && stands_still(curve, begin_s, end_s))
		sum->flags |= LEAP_FLAG_SUSPECT;
}

void leap_curve_sum(const struct leap_curve *curve, double begin_s,
		    double end_s, struct leap_extent *sum)
{
	sum_pieces(curve, begin_s, end_s, false, sum);
}

void leap_curve_measure(const struct leap_curve *curve, double begin_s,
			double end_s, struct leap_extent *sum)
{
	sum_pieces(curve, begin_s, end_s, leap_curve_has_inside(curve), sum);
}

/* An end needs decoding only if its piece rises above all that lies between. */
double leap_curve_peak(const struct leap_curve *curve, double begin_s,
		       double end_s)
{
	const struct leap_fetched *pieces = leap_curve_fetch_at(curve, begin_s);
	const struct leap_piece first = pieces->at[pieces->found];
	struct leap_extent sum;
	struct leap_piece last;

	if (end_s <= first.end_s)
		return leap_curve_extent(curve, begin_s, end_s).max;
	pieces = leap_curve_fetch_at(curve, end_s);
	last = pieces->at[pieces->found];
	if (!(first.end_s < last.begin_s && last.begin_s < end_s))
		return leap_curve_extent(curve, begin_s, end_s).max;
	leap_curve_sum(curve, first.end_s, last.begin_s, &sum);
	if (first.whole.max > sum.max)
		add_piece(&sum, curve, &first, begin_s, end_s, false);
	if (last.whole.max > sum.max)
		add_piece(&sum, curve, &last, begin_s, end_s, false);
	return sum.max;
}

bool leap_curve_read(const struct leap_curve *curve, double begin_s,
		     double end_s, struct leap_extent *sum)
{
	const struct leap_stretch span = curve->span;

	*sum = nothing;
	if (begin_s < span.begin_s - LEAP_ROUNDING_S ||
	    end_s > span.end_s + LEAP_ROUNDING_S)
		return false;
	leap_curve_sum(
		curve, leap_min(leap_max(begin_s, span.begin_s), span.end_s),
		leap_max(leap_min(end_s, span.end_s), span.begin_s), sum);
	return !(sum->missing_s > LEAP_ROUNDING_S);
}

struct leap_curve_cell leap_curve_cell_at(const struct leap_curve *curve,
					  double time_s)
{
	const struct leap_fetched *pieces = leap_curve_fetch_at(curve, time_s);
	const struct leap_piece *piece = pieces->at + pieces->found;
	const struct leap_trace *trace = NULL;

	if (!piece->bridge && piece->end_s > piece->begin_s)
		trace = leap_curve_trace(curve, piece);
	if (!trace || trace->count < 1U + !trace->held)
		return (struct leap_curve_cell){ time_s, time_s, 0 };
	return leap_cut_cell(curve, trace, piece, time_s);
}

static void sum_group(struct leap_curve *curve, size_t at)
{
	struct leap_piece_group *group = &curve->groups.at[at];
	struct leap_piece *pieces =
		group->digested ? leap_curve_fetch(curve, at)->at :
				  LEAP_BIG_AT(curve->kept.at, group->source);

	group->whole = nothing;
	for (struct leap_piece *piece = pieces; piece < pieces + group->count;
	     piece++) {
		if (piece->bridge)
			piece->whole = bridge_extent(
				curve, piece, piece->begin_s, piece->end_s);
		add(&group->whole, &piece->whole);
	}
}

/* The bridges are summed only here, once the floor and ceiling are known. */
int leap_curve_close(struct leap_curve *curve)
{
	curve->floor = leap_min(curve->least, 0);
	curve->ceiling = leap_max(curve->most, 0);
	if (leap_curve_add_cache(curve))
		return -ENOMEM;
	for (size_t i = 0; i < curve->groups.count; i++)
		if (isnan(curve->groups.at[i].whole.integral))
			sum_group(curve, i);
	return 0;
}
