#include "report/check/judge.h"

#include <math.h>

#include "report/check/between_runs.h"

/* Rounding must not put a value that equals its limit over it. */
#define ROUNDING 1e-12

static enum leap_verdict verdict_of(double low, double high, double most)
{
	most += fabs(most) * ROUNDING;
	if (high <= most)
		return LEAP_PASSED;
	return low > most ? LEAP_EXCEEDED : LEAP_UNDECIDED;
}

/*
 * More iterations shrink the uncertainty that comes from `sd`, but not `fixed`.
 */
static double runs_to_clear(double margin, double sd, double fixed, size_t n)
{
	double runs = margin > fixed ?
			      leap_runs_needed(sd, sqrt(margin * margin -
							fixed * fixed)) :
			      NAN;

	return runs <= (double)n ? (double)n + 1 : runs;
}

void leap_judge_absolute(struct leap_finding *finding,
			 const struct leap_sample *sample)
{
	const struct leap_values *values = &sample->values;
	struct leap_stats stats = leap_values_stats(values);
	double err = leap_values_lasting_err(values) / values->weight;
	double error = leap_standard_error(&stats);
	double idle = leap_values_idle_half(values);
	/* However well the iterations agree, the error bound remains. */
	double bound = err + stats.order.drift;
	double margin = fabs(stats.mean - finding->limit->most) - bound;
	double half = leap_values_half(values, &stats, bound);

	finding->n = values->n;
	finding->value = stats.mean;
	finding->low = stats.mean - half;
	finding->high = stats.mean + half;
	finding->correlated = stats.order.correlated;
	finding->verdict =
		verdict_of(finding->low, finding->high, finding->limit->most);
	finding->runs_needed = runs_to_clear(
		margin, error * sqrt((double)values->n), idle, values->n);
	if (margin <= 0 && stats.order.drift > err)
		finding->reason = LEAP_REASON_DRIFT;
	finding->cut = finding->verdict == LEAP_PASSED &&
		       verdict_of(sample->with_cut, sample->with_cut,
				  finding->limit->most) != LEAP_PASSED;
	if (finding->cut)
		finding->verdict = LEAP_UNDECIDED;
}

/* Returns the iterations a side needs to tell B - factor * A from zero. */
static double runs_to_tell(const struct leap_values *a, size_t n,
			   const struct leap_means *means, double factor)
{
	double sd_a = sqrt(means->var_a * (double)a->n);
	double sd = leap_means_error(means, factor) * sqrt((double)n);
	double margin = fabs(means->b - factor * means->a) -
			leap_means_bound(means, factor);
	double for_a = runs_to_clear(means->a - means->err_a - means->drift_a,
				     sd_a, leap_values_idle_half(a), n);
	double runs = runs_to_clear(margin, sd,
				    leap_means_lasting_half(means, factor), n);

	/* The ratio has no bound until A's own mean is clear of zero. */
	return sd > 0 && for_a > 0 && runs > 0 ? fmax(runs, for_a) : NAN;
}

/*
 * Fills in the finding's figures and verdict from a ratio. There are none
 * unless A's mean is above `least`.
 */
static void judge_ratio(struct leap_finding *finding, struct leap_difference d,
			double least)
{
	const struct leap_means *m = &d.means;

	/* A count of zero, such as no bytes written, is exact. */
	if (m->a == 0 && m->var_a == 0 && m->df > 0 && m->err_a == 0)
		d.ratio = d.ratio_low = d.ratio_high = m->b > 0 ? INFINITY : 1;
	else if (!(m->a > least))
		d.ratio = d.ratio_low = d.ratio_high = NAN;
	finding->value = (d.ratio - 1) * 100;
	finding->low = (d.ratio_low - 1) * 100;
	finding->high = (d.ratio_high - 1) * 100;
	finding->correlated = d.correlated;
	finding->verdict = verdict_of(d.ratio_low, d.ratio_high,
				      1 + finding->limit->most / 100);
}

void leap_judge_relative(struct leap_finding *finding, struct leap_sourced a,
			 struct leap_sourced b, bool paired)
{
	struct leap_difference d = leap_sourced_test(a, b, paired);
	bool own_gains = leap_sourced_allow(&d, a, b);
	const struct leap_means *m = &d.means;

	finding->n = a.values->n < b.values->n ? a.values->n : b.values->n;
	judge_ratio(finding, d, leap_values_idle_half(a.values));
	finding->runs_needed =
		finding->n < 2 ? LEAP_FEWEST_AUTO_RUNS :
				 runs_to_tell(a.values, finding->n, m,
					      1 + finding->limit->most / 100);
	if (!isnan(finding->runs_needed))
		return;
	if (m->drift_a + m->drift_b > m->err_a + m->err_b)
		finding->reason = LEAP_REASON_DRIFT;
	else if (own_gains)
		finding->reason = LEAP_REASON_SENSORS;
}

void leap_judge_between_runs(struct leap_finding *finding,
			     const struct leap_sample *old, size_t count,
			     struct leap_sourced b)
{
	struct leap_sourced baselines[LEAP_MOST_BASELINES];
	double factor = 1 + finding->limit->most / 100;
	struct leap_difference d;
	bool own_gains;

	for (size_t i = 0; i < count; i++)
		baselines[i] = leap_sample_sourced(&old[i]);
	d = leap_between_runs(baselines, count, b, &own_gains);
	finding->n = b.values->n;
	judge_ratio(finding, d, 0);
	if (leap_means_bound(&d.means, factor) <
	    fabs(d.means.b - factor * d.means.a))
		finding->reason = LEAP_REASON_BETWEEN_RUNS;
	else if (d.means.drift_b > d.means.err_a + d.means.err_b)
		finding->reason = LEAP_REASON_DRIFT;
	else
		finding->reason =
			own_gains ? LEAP_REASON_SENSORS : LEAP_REASON_ERROR;
}
