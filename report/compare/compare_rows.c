#include "report/compare/compare_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "report/compare/compare_error.h"
#include "report/stats/stats.h"
#include "report/stats/trend.h"

/*
 * Two trends this unlikely together, in one given direction: 2.5 % by chance.
 */
#define TWO_TRENDS_P 0.02
#define FEWEST_FOR_TREND 3

/* The values of one side of a test, and the sums of their units. */
struct taken {
	double *values_j;
	size_t n;
	struct leap_unit sum;
};

static void add_unit(struct taken *taken, const struct leap_unit *unit)
{
	taken->values_j[taken->n] += unit->energy_j;
	taken->sum.energy_err_j += unit->energy_err_j;
	taken->sum.gain_err_j += unit->gain_err_j;
	taken->sum.flags |= unit->flags;
}

static void take_all(const struct leap_summary_row *row, struct taken *taken)
{
	for (; taken->n < row->n; taken->n++)
		add_unit(taken, &row->units[taken->n]);
}

/* In a run of one iteration the units are calipers, which must be summed. */
static void take_iteration(const struct leap_summary_row *row, size_t *at,
			   struct taken *taken)
{
	uint32_t iteration = row->units[*at].iteration;

	for (; *at < row->n && row->units[*at].iteration == iteration; ++*at)
		add_unit(taken, &row->units[*at]);
	taken->n++;
}

static void take_pairs(const struct leap_summary_row *a,
		       const struct leap_summary_row *b, struct taken *of_a,
		       struct taken *of_b)
{
	for (size_t i = 0, k = 0; i < a->n && k < b->n;) {
		if (!a->units[i].iteration ||
		    a->units[i].iteration < b->units[k].iteration) {
			i++;
		} else if (a->units[i].iteration > b->units[k].iteration) {
			k++;
		} else {
			take_iteration(a, &i, of_a);
			take_iteration(b, &k, of_b);
		}
	}
}

static bool has_iterations(const struct leap_summary_row *row)
{
	for (size_t i = 0; i < row->n; i++)
		if (row->units[i].iteration)
			return true;
	return false;
}

/* Returns whether each value of one and its fellow precede the next two. */
static bool take_turns(const struct leap_summary_row *a,
		       const struct leap_summary_row *b)
{
	for (size_t i = 1; i < a->n && a->n == b->n; i++)
		if (!(fmax(a->units[i - 1].begin_s, b->units[i - 1].begin_s) <
		      fmin(a->units[i].begin_s, b->units[i].begin_s)))
			return false;
	return a->n == b->n;
}

/*
 * Tags that take turns feel the same slow changes, which then cancel in pairs,
 * except for the drift from one of a pair to the other. The plain test stays
 * Welch's.
 */
static void pair_turns(struct leap_difference *difference,
		       const struct taken *a, const struct taken *b)
{
	struct leap_means means =
		leap_paired(a->values_j, b->values_j, a->n).means;

	means.drift_b += fabs(leap_trend_of(b->values_j, b->n).rise) /
			 ((double)b->n - 1);
	difference->means = means;
}

/*
 * Returns whether the sides ran one after the other, and both slope the way
 * that would make their difference.
 */
static bool slope_alike(const struct leap_contrast *row, const struct taken *a,
			const struct taken *b)
{
	const struct leap_unit *units_a = row->a.row->units;
	const struct leap_unit *units_b = row->b.row->units;
	double step_j = row->b.mean_j - row->a.mean_j;
	struct leap_trend of_a;
	struct leap_trend of_b;

	if (a->n < FEWEST_FOR_TREND || b->n < FEWEST_FOR_TREND)
		return false;
	if (units_b[b->n - 1].begin_s < units_a->begin_s)
		step_j = -step_j;
	else if (!(units_a[a->n - 1].begin_s < units_b->begin_s))
		return false;
	of_a = leap_trend_of(a->values_j, a->n);
	of_b = leap_trend_of(b->values_j, b->n);
	/* A slope far too gentle to bridge the step does not explain it. */
	return of_a.rise * step_j > 0 && of_b.rise * step_j > 0 &&
	       fabs(of_a.rise + of_b.rise) > fabs(step_j) / 2 &&
	       of_a.p_value * of_b.p_value < TWO_TRENDS_P;
}

static struct leap_ratio_side side_of(const struct leap_results *run,
				      const struct leap_side *side,
				      const struct taken *taken)
{
	double n = (double)taken->n;

	return (struct leap_ratio_side){ run, side->row,
					 fdim(taken->sum.energy_err_j / n,
					      side->row->mean_noise_err_j),
					 taken->sum.gain_err_j / n };
}

static void test(const struct leap_comparison *comparison,
		 struct leap_contrast *row, const struct taken *a,
		 const struct taken *b)
{
	const struct leap_ratio_side side_a =
		side_of(&comparison->a, &row->a, a);
	const struct leap_ratio_side side_b =
		side_of(&comparison->b, &row->b, b);
	const struct leap_ratio_error error =
		leap_ratio_error(&side_a, &side_b, (struct leap_ratio_of){ 0 });
	struct leap_difference *difference = &row->difference;

	*difference = row->paired ?
			      leap_paired(a->values_j, b->values_j, a->n) :
			      leap_welch(a->values_j, a->n, b->values_j, b->n);
	row->a.n = a->n;
	row->b.n = b->n;
	row->a.value = row->a.mean_j = difference->means.a;
	row->b.value = row->b.mean_j = difference->means.b;
	row->own_gains = error.own_gains;
	if (comparison->by == LEAP_TWO_TAGS) {
		row->slope_alike = slope_alike(row, a, b);
		if (difference->correlated &&
		    take_turns(row->a.row, row->b.row))
			pair_turns(difference, a, b);
	}
	leap_difference_allow(difference, error.a, error.b);
}

/* Returns why the row can have no verdict, whatever its p-value is. */
static enum leap_reason find_bar(const struct leap_contrast *row,
				 const struct taken *lower)
{
	if (!row->a.n || !row->b.n)
		return row->paired ? LEAP_REASON_NO_PAIRS :
				     LEAP_REASON_NO_VALUES;
	if (leap_reason_of_flags(row->flags))
		return leap_reason_of_flags(row->flags);
	if (row->a.n < 2 || row->b.n < 2)
		return LEAP_REASON_ONE_VALUE;
	if (lower->sum.flags & LEAP_FLAG_CLIPPED)
		return LEAP_REASON_CLIPPED;
	return isnan(row->difference.p_value) ? LEAP_REASON_CONSTANT :
						LEAP_NO_REASON;
}

int leap_comparison_add(struct leap_comparison *comparison, struct leap_side a,
			struct leap_side b, const char *rail)
{
	struct leap_contrast row = { .a = a, .b = b, .rail = rail };
	double *values_j = calloc(a.row->n + b.row->n + 1, sizeof(*values_j));
	struct taken of_a = { .values_j = values_j };
	struct taken of_b = { 0 };

	if (!values_j)
		return -ENOMEM;
	of_b.values_j = values_j + a.row->n;
	row.paired = comparison->by == LEAP_TWO_COMMANDS &&
		     (has_iterations(a.row) || has_iterations(b.row));
	if (row.paired) {
		take_pairs(a.row, b.row, &of_a, &of_b);
	} else {
		take_all(a.row, &of_a);
		take_all(b.row, &of_b);
	}
	test(comparison, &row, &of_a, &of_b);
	row.flags = of_a.sum.flags | of_b.sum.flags |
		    (row.difference.correlated ? LEAP_FLAG_CORRELATED : 0);
	/* With nothing left, the flags say why, and never "ok". */
	if (!row.a.n || !row.b.n)
		row.flags |= a.row->left_out_flags | b.row->left_out_flags;
	row.reason =
		find_bar(&row, row.a.mean_j < row.b.mean_j ? &of_a : &of_b);
	if (row.reason)
		row.difference.p_widened = NAN;
	if (leap_reason_voids_interval(row.reason) ||
	    isnan(row.difference.p_value) ||
	    (row.reason == LEAP_REASON_SHORT &&
	     (leap_summary_too_slow(a.row) || leap_summary_too_slow(b.row))))
		row.difference.ratio_low = row.difference.ratio_high = NAN;
	free(values_j);
	return LEAP_PUSH(comparison->rows, row);
}

/* Names the largest of the things that keep a tested row from a verdict. */
static enum leap_reason find_reason(const struct leap_contrast *row)
{
	const struct leap_means *m = &row->difference.means;
	double noise_j = leap_t95(m->df) * sqrt(m->var_residual);
	double drift_j = m->drift_a + m->drift_b;

	if (row->difference.p_widened < LEAP_SIGNIFICANCE)
		return LEAP_REASON_MANY_TESTS;
	if (m->err_a + m->err_b > fmax(noise_j / 2, drift_j))
		return row->own_gains ? LEAP_REASON_SENSORS : LEAP_REASON_ERROR;
	if (drift_j > noise_j / 2)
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
			row->verdict =
				row->difference.t < 0 ? LEAP_LESS : LEAP_MORE;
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
