#include "report/tags/causes.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "base/number.h"

/* Each of the three causes gets this chance to be blamed for nothing. */
#define NOTABLE_P 0.005
/* A smaller change is not blamed, however certain it is. */
#define NOTABLE_CPUS 0.25
#define NOTABLE_FREQUENCY_SHARE 0.05
#define NOTABLE_C 5
/* A change that has no scatter to be tested against must be this much more. */
#define UNTESTED_FACTOR 2
/* Work that waits for memory slows by less than its clock does. */
#define LEAST_SLOWING 0.25

static const struct leap_blame nothing = { .cause = LEAP_CAUSES };

/* One cause's known values, in some of the iterations. */
struct tally {
	double n;
	double mean;
	double squares; /* about the mean */
	double mean_s; /* of those iterations */
	double unseen_cpus;
};

struct group {
	struct tally of[LEAP_CAUSES];
};

static void add(struct group *group, const struct leap_condition *condition)
{
	for (size_t cause = 0; cause < LEAP_CAUSES; cause++) {
		struct tally *t = &group->of[cause];
		double value = condition->of[cause];
		double step = value - t->mean;

		if (!isfinite(value))
			continue;
		t->n++;
		t->mean += step / t->n;
		t->squares += step * (value - t->mean);
		t->mean_s += (condition->duration_s - t->mean_s) / t->n;
		t->unseen_cpus +=
			(condition->unseen_cpus - t->unseen_cpus) / t->n;
	}
}

static struct group group_of(const struct leap_condition *conditions,
			     size_t count)
{
	struct group group = { 0 };

	for (size_t i = 0; i < count; i++)
		add(&group, &conditions[i]);
	return group;
}

/*
 * Returns the change from `b` to `a` in units of the least that is notable. It
 * is not above 0 unless the change has the direction that would raise the
 * energy. A slower clock can move the energy either way, but must take longer.
 */
static double size_of(enum leap_cause cause, const struct tally *a,
		      const struct tally *b)
{
	double change = a->mean - b->mean;
	double slowing;

	if (cause == LEAP_CAUSE_OTHERS)
		return change /
		       fmax(NOTABLE_CPUS, fmax(a->unseen_cpus, b->unseen_cpus));
	if (cause == LEAP_CAUSE_TEMPERATURE)
		return change / NOTABLE_C;
	change = log(a->mean / b->mean);
	slowing = -log(a->mean_s / b->mean_s) / change;
	return slowing > LEAST_SLOWING ?
		       fabs(change) / NOTABLE_FREQUENCY_SHARE :
		       0;
}

/* It is Student's test, which also serves for one value against the rest. */
static bool stands_out(enum leap_cause cause, const struct tally *more,
		       const struct tally *less, double notable_p)
{
	double df = more->n + less->n - 2;
	double size = size_of(cause, more, less);
	double error;

	if (!more->n || !less->n || !(size >= 1))
		return false;
	if (df < 1)
		return size >= UNTESTED_FACTOR;
	error = sqrt((more->squares + less->squares) / df *
		     (1 / more->n + 1 / less->n));
	return error == 0 ||
	       (isfinite(error) &&
		gsl_cdf_tdist_Q(fabs(more->mean - less->mean) / error, df) <
			notable_p);
}

/* `excess` is the suspects' energy less the others'. Only its sign counts. */
static struct leap_blame blame(const struct group *suspects,
			       const struct group *others, double excess,
			       double notable_p)
{
	for (enum leap_cause cause = 0; cause < LEAP_CAUSES; cause++) {
		const struct tally *a = &suspects->of[cause];
		const struct tally *b = &others->of[cause];

		if (stands_out(cause, excess > 0 ? a : b, excess > 0 ? b : a,
			       notable_p))
			return (struct leap_blame){ cause, a->mean, b->mean,
						    0 };
	}
	return nothing;
}

/* Holds the `count` from `from` against the `other_count` from `other_from`. */
static struct leap_blame blame_stretch(struct leap_evidence seen, size_t from,
				       size_t count, size_t other_from,
				       size_t other_count, double notable_p)
{
	struct group suspects = group_of(seen.conditions + from, count);
	struct group others =
		group_of(seen.conditions + other_from, other_count);

	return blame(&suspects, &others,
		     gsl_stats_mean(seen.energies + from, 1, count) -
			     gsl_stats_mean(seen.energies + other_from, 1,
					    other_count),
		     notable_p);
}

struct leap_blame leap_blame_warmup(struct leap_evidence seen, size_t count)
{
	return blame_stretch(seen, 0, count, count, seen.count - count,
			     NOTABLE_P);
}

/* Each third holds a part of the trend itself, which this level allows for. */
struct leap_blame leap_blame_trend(struct leap_evidence seen)
{
	size_t third = (seen.count + 2) / 3;

	return blame_stretch(seen, seen.count - third, third, 0, third,
			     2 * NOTABLE_P);
}

struct leap_blame leap_blame_wander(struct leap_evidence seen)
{
	double mean = gsl_stats_mean(seen.energies, 1, seen.count);
	struct group sides[2] = { 0 };

	for (size_t i = 0; i < seen.count; i++)
		add(&sides[seen.energies[i] > mean], &seen.conditions[i]);
	return blame(&sides[1], &sides[0], 1, NOTABLE_P);
}

struct leap_blame leap_blame_outliers(struct leap_evidence seen, size_t count,
				      double *scratch)
{
	struct leap_blame found = nothing;
	struct group others = { 0 };
	double median, limit;

	memcpy(scratch, seen.energies, seen.count * sizeof(*scratch));
	median = gsl_stats_median(scratch, 1, seen.count);
	for (size_t i = 0; i < seen.count; i++)
		scratch[i] = fabs(seen.energies[i] - median);
	limit = gsl_stats_select(scratch, 1, seen.count, seen.count - count);
	for (size_t i = 0; i < seen.count; i++)
		if (fabs(seen.energies[i] - median) < limit)
			add(&others, &seen.conditions[i]);
	for (size_t i = 0; i < seen.count && found.cause == LEAP_CAUSES; i++) {
		struct group suspect = group_of(&seen.conditions[i], 1);

		if (fabs(seen.energies[i] - median) < limit)
			continue;
		found = blame(&suspect, &others, seen.energies[i] - median,
			      NOTABLE_P / (double)count);
		found.iteration = seen.conditions[i].iteration;
	}
	return found;
}

/*
 * What a command does to the chip is a part of its cost. Two commands may well
 * end at different frequencies, and a run's later iterations start as warm as
 * its earlier ones left the chip. Neither is blamed.
 */
struct leap_blame leap_blame_difference(const struct leap_conditions *more,
					const struct leap_conditions *less,
					bool two_runs, size_t tests)
{
	struct group suspects = group_of(more->at, more->count);
	struct group others = group_of(less->at, less->count);
	struct leap_blame found;

	if (!two_runs)
		suspects.of[LEAP_CAUSE_FREQUENCY].n = 0;
	else if (!(more->first_temperature_c - less->first_temperature_c >=
		   UNTESTED_FACTOR * NOTABLE_C))
		suspects.of[LEAP_CAUSE_TEMPERATURE].n = 0;
	found = blame(&suspects, &others, 1, NOTABLE_P / (double)tests);
	if (two_runs && found.cause == LEAP_CAUSE_TEMPERATURE) {
		found.suspect = more->first_temperature_c;
		found.usual = less->first_temperature_c;
	}
	return found;
}

void leap_blame_warn(struct leap_blame blame, const char *subject,
		     const char *suspects, const char *others,
		     struct leap_diag *diag)
{
	static const struct {
		const char *verb, *unit, *column, *remedy;
		int decimals;
	} words[LEAP_CAUSES] = {
		{ "other processes kept", "CPUs busy", "others_cpu_s",
		  "unless they work for the command, stop them and repeat", 2 },
		{ "the processor ended at", "MHz", "frequency_mhz",
		  "unless the command causes that, fix the frequency, or add "
		  "--cooldown",
		  0 },
		{ "the processor started at", "°C", "temperature_c",
		  "add --cooldown, or a longer --warmup", 0 },
	};
	enum leap_cause cause = blame.cause;

	if (cause != LEAP_CAUSES)
		leap_warn(
			diag,
			"%s: %s %s %s %s, against %s %s (%s), which may "
			"explain it; %s",
			subject, words[cause].verb,
			leap_decimals(blame.suspect, words[cause].decimals)
				.text,
			words[cause].unit, suspects,
			leap_decimals(blame.usual, words[cause].decimals).text,
			others, words[cause].column, words[cause].remedy);
}
