#include "report/compare/compare_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "report/compare/compare_error.h"
#include "report/stats/stats.h"
#include "report/stats/trend.h"
#include "report/stats/weighted.h"

/*
 * Two trends this unlikely together, in one given direction: 2.5 % by chance.
 */
#define TWO_TRENDS_P 0.02
#define FEWEST_FOR_TREND 3

static void take_all(const struct leap_summary_row *row,
		     struct leap_values *values)
{
	for (size_t i = 0; i < row->n; i++)
		leap_values_add(values, LEAP_BIG_AT(row->units, i), false);
}

static bool has_iterations(const struct leap_summary_row *row)
{
	for (size_t i = 0; i < row->n; i++)
		if (LEAP_BIG_AT(row->units, i)->iteration)
			return true;
	return false;
}

/* Returns whether each value of one and its fellow precede the next two. */
static bool take_turns(const struct leap_summary_row *a,
		       const struct leap_summary_row *b)
{
	for (size_t i = 1; i < a->n && a->n == b->n; i++)
		if (!(fmax(a->units[i - 1].begin_s, b->units[i - 1].begin_s) <
		      fmin(LEAP_BIG_AT(a->units, i)->begin_s,
			   LEAP_BIG_AT(b->units, i)->begin_s)))
			return false;
	return a->n == b->n;
}

/*
 * Tags that take turns feel the same slow changes, which then cancel in pairs,
 * except for the drift from one of a pair to the other. The plain test stays
 * Welch's.
 */
static void pair_turns(struct leap_difference *difference,
		       struct leap_sourced a, struct leap_sourced b)
{
	struct leap_means means = leap_sourced_test(a, b, true).means;
	size_t n = b.values->n;

	means.drift_b +=
		fabs(leap_trend_of(b.values->at, n).rise) / ((double)n - 1);
	difference->means = means;
}

/*
 * Returns whether the sides ran one after the other, and both slope the way
 * that would make their difference.
 */
static bool slope_alike(const struct leap_contrast *row,
			const struct leap_values *a,
			const struct leap_values *b)
{
	const struct leap_unit *units_a = row->a.row->units;
	const struct leap_unit *units_b = row->b.row->units;
	double step = row->b.value - row->a.value;
	struct leap_trend of_a;
	struct leap_trend of_b;

	if (a->n < FEWEST_FOR_TREND || b->n < FEWEST_FOR_TREND)
		return false;
	if (units_b[b->n - 1].begin_s < units_a->begin_s)
		step = -step;
	else if (!(units_a[a->n - 1].begin_s < units_b->begin_s))
		return false;
	of_a = leap_trend_of(a->at, a->n);
	of_b = leap_trend_of(b->at, b->n);
	/* A slope far too gentle to bridge the step does not explain it. */
	return of_a.rise * step > 0 && of_b.rise * step > 0 &&
	       fabs(of_a.rise + of_b.rise) > fabs(step) / 2 &&
	       of_a.p_value * of_b.p_value < TWO_TRENDS_P;
}

/* Returns whether the weights are alike, and then writes each quotient. */
static bool own_quotients(const struct leap_values *values, double *quotients)
{
	if (!values->weights || !leap_weights_alike(values->weights, values->n))
		return false;
	for (size_t i = 0; i < values->n; i++)
		*LEAP_BIG_AT(quotients, i) = values->at[i] / values->weights[i];
	return true;
}

/*
 * Where durations or batches are alike, a reader checks the result with a t
 * test of each iteration's own watts or joules for each unit. That is then the
 * plain test. Returns it, or one with no p-value. `scratch` has room for both
 * sides, whose values must not have been ended.
 */
static struct leap_difference test_quotients(const struct leap_values *a,
					     const struct leap_values *b,
					     bool paired, double *scratch)
{
	if (!own_quotients(a, scratch) || !own_quotients(b, scratch + a->n))
		return (struct leap_difference){ .p_value = NAN };
	return paired ? leap_paired(scratch, scratch + a->n, a->n) :
			leap_welch(scratch, a->n, scratch + a->n, b->n);
}

static void describe(struct leap_side *side, const struct leap_values *values,
		     double value)
{
	const struct leap_formula of = values->formula;
	bool gross = of.amount == LEAP_JOULES && !of.net && !values->weights;
	double n = values->n ? (double)values->n : NAN;
	const struct leap_estimate own = leap_values_estimate(values);

	side->n = values->n;
	side->value = value;
	side->margin = leap_estimate_margin(&own);
	side->mean_j = gross ? value : values->energy_j / n;
	side->work = values->work / n;
}

static void test(const struct leap_comparison *comparison,
		 struct leap_contrast *row, struct leap_values *a,
		 struct leap_values *b, double *scratch)
{
	const struct leap_sourced side_a = { &comparison->a, row->a.row, a };
	const struct leap_sourced side_b = { &comparison->b, row->b.row, b };
	const struct leap_difference plain =
		test_quotients(a, b, row->paired, scratch);
	struct leap_difference *difference = &row->difference;

	leap_values_end(a);
	leap_values_end(b);
	*difference = leap_sourced_test(side_a, side_b, row->paired);
	describe(&row->a, a, difference->means.a);
	describe(&row->b, b, difference->means.b);
	if (comparison->by == LEAP_TWO_TAGS) {
		row->slope_alike = slope_alike(row, a, b);
		if (difference->correlated &&
		    take_turns(row->a.row, row->b.row))
			pair_turns(difference, side_a, side_b);
	}
	row->own_gains = leap_sourced_allow(difference, side_a, side_b);
	if (isnan(plain.p_value + difference->p_value))
		return;
	difference->t = plain.t;
	difference->df = plain.df;
	difference->p_value = plain.p_value;
}

/* Returns why the row can have no verdict, whatever its p-value is. */
static enum leap_reason find_bar(const struct leap_contrast *row,
				 const struct leap_values *a,
				 const struct leap_values *b)
{
	enum leap_reason flagged = leap_reason_of_flags(
		leap_values_grave_flags(a) | leap_values_grave_flags(b));

	if (!a->n || !b->n)
		return row->paired ? LEAP_REASON_NO_PAIRS :
				     LEAP_REASON_NO_VALUES;
	if (flagged)
		return flagged;
	if (!(a->df > 0 && b->df > 0))
		return LEAP_REASON_ONE_VALUE;
	if ((row->a.value < row->b.value ? a : b)->flags & LEAP_FLAG_CLIPPED)
		return LEAP_REASON_CLIPPED;
	return isnan(row->difference.p_value) ? LEAP_REASON_CONSTANT :
						LEAP_NO_REASON;
}

/* A net figure can be nothing but noise, and so would be a ratio to it. */
static bool could_be_idle(const struct leap_contrast *row,
			  const struct leap_values *a)
{
	const struct leap_difference *difference = &row->difference;

	return a->formula.net &&
	       (!(row->a.value > leap_values_idle_half(a)) ||
		(isnan(difference->ratio_low) && !isnan(difference->p_value)));
}

static void vet(struct leap_contrast *row, const struct leap_values *a,
		const struct leap_values *b)
{
	if (could_be_idle(row, a))
		row->difference.ratio = NAN;
	row->flags = a->flags | b->flags |
		     (row->difference.correlated ? LEAP_FLAG_CORRELATED : 0);
	/* With nothing left, the flags say why, and never "ok". */
	if (!a->n || !b->n)
		row->flags |=
			row->a.row->left_out_flags | row->b.row->left_out_flags;
	row->reason = find_bar(row, a, b);
	if (row->reason)
		row->difference.p_widened = NAN;
	if (leap_reason_voids_interval(row->reason) ||
	    isnan(row->difference.p_value + row->difference.ratio) ||
	    (row->reason == LEAP_REASON_SHORT &&
	     (leap_summary_too_slow(row->a.row) ||
	      leap_summary_too_slow(row->b.row))))
		row->difference.ratio_low = row->difference.ratio_high = NAN;
}

int leap_comparison_add(struct leap_comparison *comparison, struct leap_side a,
			struct leap_side b, const char *rail)
{
	const struct leap_formula of = leap_formula_of(comparison->asked.of);
	struct leap_contrast row = {
		.a = a, .b = b, .rail = rail, .net = of.net
	};
	double *scratch =
		leap_big_new(a.row->n + b.row->n + 1, sizeof(*scratch));
	struct leap_values of_a = { 0 };
	struct leap_values of_b = { 0 };
	int ret = -ENOMEM;

	row.paired = comparison->by == LEAP_TWO_COMMANDS &&
		     (has_iterations(a.row) || has_iterations(b.row));
	if (scratch &&
	    !leap_values_begin(&of_a, of, comparison->a.report, a.row->n) &&
	    !leap_values_begin(&of_b, of, comparison->b.report, b.row->n)) {
		if (row.paired) {
			leap_values_add_pairs(&of_a, a.row->units, a.row->n,
					      &of_b, b.row->units, b.row->n);
		} else {
			take_all(a.row, &of_a);
			take_all(b.row, &of_b);
		}
		test(comparison, &row, &of_a, &of_b, scratch);
		vet(&row, &of_a, &of_b);
		ret = LEAP_PUSH(comparison->rows, row);
	}
	leap_values_free(&of_a);
	leap_values_free(&of_b);
	leap_big_free(scratch);
	return ret;
}

/* Names the largest of the things that keep a tested row from a verdict. */
static enum leap_reason find_reason(const struct leap_contrast *row)
{
	const struct leap_means *m = &row->difference.means;
	double noise = leap_t95(m->df) * sqrt(m->var_residual);
	double drift = m->drift_a + m->drift_b;

	if (row->difference.p_widened < LEAP_SIGNIFICANCE)
		return LEAP_REASON_MANY_TESTS;
	if (leap_means_lasting_half(m, 1) >
	    fmax(fmax(noise, drift), m->err_a + m->err_b))
		return LEAP_REASON_BASELINE;
	if (m->err_a + m->err_b > fmax(noise / 2, drift))
		return row->own_gains ? LEAP_REASON_SENSORS : LEAP_REASON_ERROR;
	if (drift > noise / 2)
		return LEAP_REASON_DRIFT;
	return row->difference.correlated ? LEAP_REASON_CORRELATED :
					    LEAP_REASON_NOISE;
}

/* `p` is scratch space for a value of each row. */
static int decide_rail(struct leap_comparison *comparison, const char *rail,
		       double *p)
{
	struct leap_contrast *rows = comparison->rows.at;
	struct leap_contrast *end = rows + comparison->rows.count;
	size_t count = 0;
	size_t tests = 0;

	for (const struct leap_contrast *row = rows; row < end; row++)
		if (!strcmp(row->rail, rail))
			p[count++] = row->difference.p_widened;
	if (leap_holm(p, p, count))
		return -ENOMEM;
	for (struct leap_contrast *row = rows; row < end; row++) {
		if (strcmp(row->rail, rail) != 0)
			continue;
		row->p_rail = *p++;
		tests += isnan(row->p_rail) ? 0 : 1;
		if (row->p_rail < LEAP_SIGNIFICANCE)
			row->verdict = row->b.value < row->a.value ? LEAP_LESS :
								     LEAP_MORE;
		else if (!row->reason)
			row->reason = find_reason(row);
	}
	if (tests > comparison->tests)
		comparison->tests = tests;
	return 0;
}

int leap_comparison_decide(struct leap_comparison *comparison)
{
	struct leap_contrast *rows = comparison->rows.at;
	size_t count = comparison->rows.count;
	double *p = calloc(count + 1, sizeof(*p));
	const char *done[LEAP_MAX_SERIES];
	size_t done_count = 0;
	int ret;

	if (!p)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		p[i] = rows[i].difference.p_value;
	ret = leap_holm(p, p, count);
	for (size_t i = 0; i < count; i++)
		rows[i].p_holm = p[i];
	for (size_t i = 0; i < count && !ret; i++) {
		if (leap_index_of(rows[i].rail, done, done_count) < done_count)
			continue;
		done[done_count++] = rows[i].rail;
		ret = decide_rail(comparison, rows[i].rail, p);
	}
	free(p);
	return ret;
}
