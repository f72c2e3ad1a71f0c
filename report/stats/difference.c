#include "report/stats/difference.h"

#include <errno.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

#include "base/big_array.h"
#include "report/stats/stats.h"

/* A standard error below this share of the mean is rounding, not noise. */
#define ROUNDING 1e-10
#define FEWEST_JOINED_DF 3
#define HALVINGS 40
#define MOST_DOUBLINGS 60

/* Returns the ratio that residuals are taken about. */
static double pivot_of(const struct leap_means *m)
{
	return m->a != 0 ? m->b / m->a : 1;
}

/* Expanding about the measured ratio keeps a small error precise. */
double leap_means_error(const struct leap_means *m, double r)
{
	double step = r - pivot_of(m);

	return sqrt(fabs(m->var_residual - 2 * step * m->covariance +
			 step * step * m->var_a));
}

double leap_means_bound(const struct leap_means *m, double r)
{
	return m->drift_b + m->err_b + fabs(r) * (m->drift_a + m->err_a);
}

/* Returns the degrees of freedom of a sum of variances, by Satterthwaite. */
static double df_of_sum(double var_a, double df_a, double var_b, double df_b)
{
	double sum = var_a + var_b;

	if (sum == 0)
		return df_a + df_b;
	return 1 / (pow(var_a / sum, 2) / df_a + pow(var_b / sum, 2) / df_b);
}

static double lasting_variance(const struct leap_lasting *lasting, double r)
{
	return fabs(lasting->var_b - 2 * r * lasting->covariance +
		    r * r * lasting->var_a);
}

double leap_means_lasting_half(const struct leap_means *m, double r)
{
	double variance = lasting_variance(&m->lasting, r);

	return variance > 0 ? leap_t95(m->lasting.df) * sqrt(variance) : 0;
}

/*
 * With few degrees of freedom, a scatter is often far too small by chance.
 * Satterthwaite would then give the sum the other error's many, and only 88 %
 * of intervals would hold the truth. So their half-widths add in quadrature.
 */
struct leap_noise leap_noise_join(struct leap_noise scatter,
				  struct leap_noise lasting)
{
	if (lasting.error == 0)
		return scatter;
	if (scatter.df < FEWEST_JOINED_DF)
		return (struct leap_noise){ hypot(scatter.error,
						  lasting.error *
							  leap_t95(lasting.df) /
							  leap_t95(scatter.df)),
					    scatter.df };
	return (struct leap_noise){ hypot(scatter.error, lasting.error),
				    df_of_sum(pow(scatter.error, 2), scatter.df,
					      pow(lasting.error, 2),
					      lasting.df) };
}

/* Returns the scatter's standard error together with a lasting variance. */
static struct leap_noise join(const struct leap_means *m, double error,
			      double lasting)
{
	return leap_noise_join(
		(struct leap_noise){ error, m->df },
		(struct leap_noise){ sqrt(lasting), m->lasting.df });
}

/* Returns all the random error of b - r a. */
static struct leap_noise noise_at(const struct leap_means *m, double r)
{
	return join(m, leap_means_error(m, r),
		    lasting_variance(&m->lasting, r));
}

/* Returns whether the test accepts b - r a = 0. `t95` is that of m->df. */
static bool accepts(const struct leap_means *m, double t95, double r)
{
	double distance = fabs(m->b - r * m->a);
	struct leap_noise noise = noise_at(m, r);
	double bound = leap_means_bound(m, r);
	double half = t95 * noise.error;

	if (distance <= bound)
		return true;
	/* Most ratios are settled without a p-value, which takes longer. */
	if (noise.df == m->df && (distance <= half || distance > half + bound))
		return distance <= half;
	return leap_bounded_p(distance, noise.error, noise.df, bound) >=
	       LEAP_SIGNIFICANCE;
}

/*
 * As Fieller's does, the interval holds the ratios that the test accepts. This
 * returns its end above the measured ratio, or below for a `sign` of -1.
 */
static double find_end(const struct leap_means *m, double t95, double sign)
{
	double ratio = pivot_of(m);
	double inside = 0;
	double outside =
		sign *
		(t95 * noise_at(m, ratio).error + leap_means_bound(m, ratio)) /
		fabs(m->a);

	for (int i = 0; outside != 0 && accepts(m, t95, ratio + outside); i++) {
		if (i == MOST_DOUBLINGS)
			return NAN;
		inside = outside;
		outside *= 2;
	}
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (inside + outside) / 2;

		if (accepts(m, t95, ratio + middle))
			inside = middle;
		else
			outside = middle;
	}
	return ratio + inside;
}

void leap_difference_allow(struct leap_difference *difference, double err_a,
			   double err_b)
{
	struct leap_means *m = &difference->means;
	struct leap_noise of_a = join(m, sqrt(m->var_a), m->lasting.var_a);
	struct leap_noise apart = noise_at(m, 1);
	double t95 = leap_t95(m->df);

	m->err_a = err_a;
	m->err_b = err_b;
	difference->p_widened =
		isnan(difference->p_value) ?
			NAN :
			leap_bounded_p(m->b - m->a, apart.error, apart.df,
				       leap_means_bound(m, 1));
	difference->ratio_low = difference->ratio_high = NAN;
	if (isnan(m->var_residual + t95 + err_b) ||
	    !(fabs(m->a) >
	      leap_bounded_half(of_a.error, of_a.df, m->drift_a + err_a)))
		return;
	difference->ratio_low = find_end(m, t95, -1);
	difference->ratio_high = find_end(m, t95, 1);
}

/* `variance` and `df` are those of b - a, if the values were independent. */
static struct leap_difference test(const struct leap_means *m, double variance,
				   double df, bool correlated)
{
	struct leap_difference result = {
		.ratio = m->a != 0 ? m->b / m->a : NAN,
		.t = NAN,
		.df = NAN,
		.p_value = NAN,
		.correlated = correlated,
		.means = *m,
	};
	double error = sqrt(variance);

	if (error > ROUNDING * fmax(fabs(m->a), fabs(m->b))) {
		result.t = (m->b - m->a) / error;
		result.df = df;
		result.p_value = leap_bounded_p(m->b - m->a, error, df, 0);
	}
	leap_difference_allow(&result, 0, 0);
	return result;
}

static struct leap_difference welch(struct leap_sampled a,
				    struct leap_sampled b)
{
	struct leap_stats of_a = leap_stats_within(a.at, a.n, a.df);
	struct leap_stats of_b = leap_stats_within(b.at, b.n, b.df);
	double plain_a = of_a.sd * of_a.sd / (double)a.n;
	double plain_b = of_b.sd * of_b.sd / (double)b.n;
	double var_b = plain_b * of_b.order.inflation;
	struct leap_means m = {
		.a = of_a.mean,
		.b = of_b.mean,
		.var_a = plain_a * of_a.order.inflation,
		.drift_a = of_a.order.drift,
		.drift_b = of_b.order.drift,
	};

	m.covariance = -pivot_of(&m) * m.var_a;
	m.var_residual = var_b + pow(pivot_of(&m), 2) * m.var_a;
	m.df = df_of_sum(m.var_a, of_a.order.df, var_b, of_b.order.df);
	return test(&m, plain_a + plain_b,
		    df_of_sum(plain_a, a.df, plain_b, b.df),
		    of_a.order.correlated || of_b.order.correlated);
}

static struct leap_difference pair(const double *a, const double *b, size_t n,
				   double df)
{
	struct leap_means m = { .a = leap_stats_of(a, n).mean,
				.b = leap_stats_of(b, n).mean };
	struct leap_sequence order =
		leap_sequence_of_pairs(a, b, pivot_of(&m), n);
	double weight = df > 0 ? 1 / ((double)n * ((double)n - 1)) : NAN;
	double variance = 0;

	for (size_t i = 0; i < n; i++) {
		double off_a = *LEAP_BIG_AT(a, i) - m.a;
		double off_b = b[i] - m.b;
		double residual = off_b - pivot_of(&m) * off_a;

		variance += weight * pow(off_b - off_a, 2);
		m.var_a += weight * off_a * off_a;
		m.covariance += weight * off_a * residual;
		m.var_residual +=
			weight * order.inflation * residual * residual;
	}
	m.df = fmin(order.df, df);
	m.drift_b = order.drift;
	return test(&m, variance, df, order.correlated);
}

struct leap_difference leap_difference_of(struct leap_sampled a,
					  struct leap_sampled b, bool paired)
{
	return paired ? pair(a.at, b.at, a.n, fmin(a.df, b.df)) : welch(a, b);
}

struct leap_difference leap_welch(const double *a, size_t n_a, const double *b,
				  size_t n_b)
{
	return welch((struct leap_sampled){ a, n_a, (double)n_a - 1 },
		     (struct leap_sampled){ b, n_b, (double)n_b - 1 });
}

struct leap_difference leap_paired(const double *a, const double *b, size_t n)
{
	return pair(a, b, n, (double)n - 1);
}

int leap_holm(const double *p, double *adjusted, size_t n)
{
	size_t *order = calloc(n + 1, sizeof(*order));
	size_t tests = 0;
	double highest = 0;

	if (!order)
		return -ENOMEM;
	/* A NAN cannot be sorted, so infinity stands in for it meanwhile. */
	for (size_t i = 0; i < n; i++) {
		tests += isnan(p[i]) ? 0 : 1;
		adjusted[i] = isnan(p[i]) ? INFINITY : p[i];
	}
	gsl_sort_index(order, adjusted, 1, n);
	for (size_t i = 0; i < n; i++) {
		highest =
			fmax(highest, (double)(tests - i) * adjusted[order[i]]);
		adjusted[order[i]] = i < tests ? fmin(highest, 1) : NAN;
	}
	free(order);
	return 0;
}
