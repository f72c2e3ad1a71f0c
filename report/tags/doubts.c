#include "report/tags/doubts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/header.h"
#include "report/stats/stats.h"
#include "report/stats/trend.h"

#define FEWEST_VALUES 5
/* A fit can find the energy only of short code that is repeated. */
#define FEWEST_FITTED_CALIPERS 10
#define NOTABLE_P 0.005
/* A smaller effect is not worth a warning, however certain. */
#define NOTABLE_SHARE 0.01
/* MSER drops a few values of any sequence, so a warm-up must also stand out. */
#define WARMUP_SDS 4

const char *const leap_doubt_names[LEAP_DOUBTS] = {
	"overlap",  "warm-up?", "trend",     "correlated",
	"outliers", "short",	"timed-out",
};

static size_t find_warmup(const double *values, size_t n)
{
	size_t drop = leap_mser(values, n);
	struct leap_stats rest = leap_stats_of(values + drop, n - drop);
	double limit =
		fmax(WARMUP_SDS * rest.sd, NOTABLE_SHARE * fabs(rest.mean));

	while (drop &&
	       fabs(*LEAP_BIG_AT(values, drop - 1) - rest.mean) <= limit)
		drop--;
	return fabs(values[0] - rest.mean) > limit ? drop : 0;
}

/*
 * Moves each session's values to the mean of all, since a step from one session
 * to the next is neither a warm-up nor a trend, and has its own warning.
 */
static void level_sessions(const struct leap_summary_row *row, double *values)
{
	struct leap_units walk = row->walk;
	struct leap_unit unit = { 0 };
	uint32_t session = 0;
	size_t from = 0;

	for (size_t n = 0; from < row->n;) {
		bool more = leap_units_next(&walk, row->rail, 1, &unit);

		if (!more || unit.session != session) {
			double step =
				leap_stats_of(values + from, n - from).mean -
				row->mean_j;

			while (from < n)
				*LEAP_BIG_AT(values, from++) -= step;
			session = unit.session;
		}
		if (!more)
			break;
		n += !(unit.flags & LEAP_FLAGS_LEFT_OUT) && n < row->n;
	}
}

static void note(struct leap_findings *found, enum leap_doubt doubt, bool holds)
{
	if (holds)
		found->doubts |= 1U << doubt;
}

/* `values` has room for twice `row->n`; the second half is scratch space. */
static void find_signs(const struct leap_summary_row *row, double *values,
		       struct leap_findings *found)
{
	size_t n = row->n;
	double least = NOTABLE_SHARE * fabs(row->mean_j);
	size_t drop = find_warmup(values, n);
	struct leap_trend trend = leap_trend_of(values + drop, n - drop);

	found->warmup = drop;
	found->outliers =
		leap_outliers(values + drop, n - drop, least, values + n);
	if (trend.p_value < NOTABLE_P && fabs(trend.rise) > least)
		found->trend_pct = 100 * trend.rise / row->mean_j;
	else
		note(found, LEAP_DOUBT_CORRELATED,
		     row->order.correlated && !drop &&
			     leap_stats_of_series(values, n).order.correlated &&
			     2 * row->ci_half_j > least);
	note(found, LEAP_DOUBT_WARMUP, drop);
	note(found, LEAP_DOUBT_TREND, found->trend_pct != 0);
	note(found, LEAP_DOUBT_OUTLIERS, found->outliers);
}

static void find_causes(struct leap_evidence all, double *scratch,
			struct leap_findings *found)
{
	struct leap_evidence rest = { all.energies + found->warmup,
				      all.conditions + found->warmup,
				      all.count - found->warmup };

	if (found->warmup)
		found->blames[LEAP_DOUBT_WARMUP] =
			leap_blame_warmup(all, found->warmup);
	if (found->trend_pct != 0)
		found->blames[LEAP_DOUBT_TREND] = leap_blame_trend(rest);
	if (leap_doubts_have(found->doubts, LEAP_DOUBT_CORRELATED))
		found->blames[LEAP_DOUBT_CORRELATED] = leap_blame_wander(rest);
	if (found->outliers)
		found->blames[LEAP_DOUBT_OUTLIERS] =
			leap_blame_outliers(rest, found->outliers, scratch);
}

static void examine(const struct leap_summary *summary,
		    const struct leap_summary_row *row,
		    struct leap_findings *found)
{
	double *values = leap_big_new(row->n, 2 * sizeof(*values));
	struct leap_conditions conditions = { 0 };

	if (!values) {
		leap_note_omission();
		return;
	}
	leap_summary_energies(row, values);
	if (row->walk.report->session_count > 1)
		level_sessions(row, values);
	find_signs(row, values, found);
	if (summary && found->doubts && row->walk.by_iteration)
		conditions = leap_conditions_of(summary, row);
	if (conditions.count == row->n)
		find_causes(
			(struct leap_evidence){ values, conditions.at, row->n },
			values + row->n, found);
	free(conditions.at);
	leap_big_free(values);
}

/*
 * A sleep that was found in the samples or the pins is no repetition of some
 * work. It lasts from one event to the next, or is cut by an end of the
 * capture, and its energy differs with that length. A workload's own tag of
 * that name is timed by the host, and gets advice like any other.
 */
static bool is_devices_sleep(const struct leap_summary_row *row)
{
	return !strcmp(row->tag, "sleep") &&
	       (row->walk.rest.members[0]->caliper->start.base ==
			LEAP_TIME_CAPTURE ||
		!strcmp(row->walk.report->source, LEAP_SOURCE_IMPORT));
}

struct leap_findings leap_row_findings(const struct leap_summary *summary,
				       const struct leap_summary_row *row)
{
	struct leap_findings found = { 0 };

	for (size_t i = 0; i < LEAP_DOUBTS; i++)
		found.blames[i].cause = LEAP_CAUSES;
	if (row->n >= FEWEST_VALUES && !isnan(row->mean_j) &&
	    !is_devices_sleep(row))
		examine(summary, row, &found);
	note(&found, LEAP_DOUBT_OVERLAP, row->flags & LEAP_FLAG_OVERLAP);
	note(&found, LEAP_DOUBT_SHORT,
	     row->flags & LEAP_FLAG_SHORT && *row->tag != '@' &&
		     row->calipers >= FEWEST_FITTED_CALIPERS);
	note(&found, LEAP_DOUBT_TIMED_OUT, row->flags & LEAP_FLAG_TIMED_OUT);
	return found;
}

unsigned int leap_row_doubts(const struct leap_summary_row *row)
{
	return leap_row_findings(NULL, row).doubts;
}
