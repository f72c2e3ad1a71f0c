#include "report/tags/advice.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "capture/header.h"
#include "report/stats/stats.h"
#include "report/stats/trend.h"
#include "report/tags/causes.h"

#define FEWEST_VALUES 5
/* A fit can find the energy only of short code that is repeated. */
#define FEWEST_FITTED_CALIPERS 10
#define NAME_BYTES 400
#define MOST_WARNINGS 5
#define NOTABLE_P 0.005
/* A smaller effect is not worth a warning, however certain. */
#define NOTABLE_SHARE 0.01
/* MSER drops a few values of any sequence, so a warm-up must also stand out. */
#define WARMUP_SDS 4

static size_t find_warmup(const double *values, size_t n)
{
	size_t drop = leap_mser(values, n);
	struct leap_stats rest = leap_stats_of(values + drop, n - drop);
	double limit =
		fmax(WARMUP_SDS * rest.sd, NOTABLE_SHARE * fabs(rest.mean));

	while (drop && fabs(values[drop - 1] - rest.mean) <= limit)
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
				values[from++] -= step;
			session = unit.session;
		}
		if (!more)
			break;
		n += !(unit.flags & LEAP_FLAGS_LEFT_OUT) && n < row->n;
	}
}

/* What a row's energies show. All but the warm-up is of those after it. */
struct signs {
	size_t warmup;
	double trend_pct; /* 0 for none */
	bool wander;
	size_t outliers;
};

/* `values` has room for twice `row->n`; the second half is scratch space. */
static struct signs find_signs(const struct leap_summary_row *row,
			       double *values)
{
	size_t n = row->n;
	double least = NOTABLE_SHARE * fabs(row->mean_j);
	size_t drop = find_warmup(values, n);
	struct leap_trend trend = leap_trend_of(values + drop, n - drop);
	struct signs signs = {
		.warmup = drop,
		.outliers = leap_outliers(values + drop, n - drop, least,
					  values + n),
	};

	if (trend.p_value < NOTABLE_P && fabs(trend.rise) > least)
		signs.trend_pct = 100 * trend.rise / row->mean_j;
	else
		signs.wander =
			row->order.correlated && !drop &&
			leap_stats_of_series(values, n).order.correlated &&
			2 * row->ci_half_j > least;
	return signs;
}

static void advise(const char *name, const struct leap_summary_row *row,
		   struct signs signs, struct leap_diag *diag)
{
	/* --warmup counts iterations, but these may be the calipers of one. */
	if (signs.warmup && !row->walk.by_iteration)
		leap_warn(diag,
			  "%s: the first %zu of %zu differ from the rest, as a "
			  "warm-up does; give those calipers flags=warmup, or "
			  "fill the caches first with --warmup 1",
			  name, signs.warmup, row->n);
	else if (signs.warmup)
		leap_warn(diag,
			  "%s: the first %zu of %zu differ from the rest, as a "
			  "warm-up does; add %zu to --warmup, or make each run "
			  "alike with --prepare",
			  name, signs.warmup, row->n, signs.warmup);
	if (signs.trend_pct != 0)
		leap_warn(diag,
			  "%s: a trend of %s %% from first to last, as from "
			  "heat, so the interval is %s; add "
			  "--cooldown, or a longer --warmup",
			  name, leap_digits(signs.trend_pct, 2).text,
			  row->order.correlated ? "widened" : "too narrow");
	if (signs.wander)
		leap_warn(
			diag,
			"%s: the values are correlated, as from heat or other "
			"programs, so the interval is widened; add --cooldown, "
			"or make more runs",
			name);
	if (signs.outliers)
		leap_warn(
			diag,
			"%s: %zu of %zu are outliers, which stay in the mean; "
			"stop other programs and repeat, or quote the median",
			name, signs.outliers, row->n);
}

static void blame(const char *name, struct leap_evidence all,
		  struct signs signs, double *scratch, struct leap_diag *diag)
{
	struct leap_evidence rest = { all.energies + signs.warmup,
				      all.conditions + signs.warmup,
				      all.count - signs.warmup };
	char subject[NAME_BYTES + 32];

	snprintf(subject, sizeof(subject), "the warm-up of %s", name);
	if (signs.warmup)
		leap_blame_warn(leap_blame_warmup(all, signs.warmup), subject,
				"at first", "later", diag);
	snprintf(subject, sizeof(subject), "the %s of %s",
		 signs.wander ? "correlation" : "trend", name);
	if (signs.trend_pct != 0)
		leap_blame_warn(leap_blame_trend(rest), subject,
				"in the last third", "in the first", diag);
	if (signs.wander)
		leap_blame_warn(leap_blame_wander(rest), subject,
				"where the energy was high", "where it was low",
				diag);
	if (signs.outliers) {
		struct leap_blame found =
			leap_blame_outliers(rest, signs.outliers, scratch);

		snprintf(subject, sizeof(subject), "an outlier of %s", name);
		leap_blame_warn(
			found, subject,
			leap_phrase("in iteration %u", found.iteration).text,
			"in the others", diag);
	}
}

static void examine(const char *name, const struct leap_summary *summary,
		    const struct leap_summary_row *row, struct leap_diag *diag)
{
	double *values = calloc(row->n, 2 * sizeof(*values));
	size_t warnings = diag->warning_count;
	struct leap_conditions conditions = { 0 };
	struct signs signs;

	if (!values)
		return;
	leap_summary_energies(row, values);
	if (row->walk.report->session_count > 1)
		level_sessions(row, values);
	signs = find_signs(row, values);
	advise(name, row, signs, diag);
	if (diag->warning_count > warnings && row->walk.by_iteration)
		conditions = leap_conditions_of(summary, row);
	if (conditions.count == row->n)
		blame(name,
		      (struct leap_evidence){ values, conditions.at, row->n },
		      signs, values + row->n, diag);
	free(conditions.at);
	free(values);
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

static void advise_on_short(const struct leap_report *report,
			    const struct leap_summary *summary, size_t rail,
			    struct leap_diag *diag)
{
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail != rail || !(row->flags & LEAP_FLAG_SHORT) ||
		    *row->tag == '@' || row->calipers < FEWEST_FITTED_CALIPERS)
			continue;
		leap_warn(
			diag,
			"%.100s in %.100s: its calipers are too short for the "
			"sensor, so each gets its neighbours' power too; `leap "
			"profile RUN --by tag` can estimate their own energy",
			row->tag, report->run_name);
		return;
	}
}

static void warn_of_timeouts(const struct leap_report *report,
			     const struct leap_summary *summary, size_t rail,
			     struct leap_diag *diag)
{
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail != rail || !(row->flags & LEAP_FLAG_TIMED_OUT))
			continue;
		leap_warn(
			diag,
			"%.100s%s%.100s in %.100s: %u of its iterations timed "
			"out, so this mean lacks the slowest, as does any "
			"other that is flagged timed-out; raise --timeout, "
			"and measure again",
			row->tag, LEAP_OPTIONAL(" of ", row->command),
			report->run_name,
			leap_study_timeouts(&report->study, row->command));
		return;
	}
}

void leap_advise(const struct leap_report *report,
		 const struct leap_summary *summary, size_t rail,
		 struct leap_diag *diag)
{
	size_t enough = diag->warning_count + MOST_WARNINGS;

	for (size_t i = 0;
	     i < summary->rows.count && diag->warning_count < enough; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		char name[NAME_BYTES];

		if (row->rail != rail)
			continue;
		snprintf(name, sizeof(name), "%.100s%s%.100s in %.100s",
			 row->tag, LEAP_OPTIONAL(" of ", row->command),
			 report->run_name);
		if (row->flags & LEAP_FLAG_OVERLAP)
			leap_warn(
				diag,
				"%s: its calipers overlap, as in recursion or "
				"parallel jobs, so each iteration's sum is "
				"more than was used; put one caliper around "
				"them all, or share it out with `leap profile "
				"RUN --by tag`",
				name);
		if (row->n >= FEWEST_VALUES && !isnan(row->mean_j) &&
		    !is_devices_sleep(row))
			examine(name, summary, row, diag);
	}
	advise_on_short(report, summary, rail, diag);
	warn_of_timeouts(report, summary, rail, diag);
}
