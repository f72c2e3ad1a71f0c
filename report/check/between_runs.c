#include "report/check/between_runs.h"

#include <math.h>

/* What the baselines have on average. */
struct typical {
	double mean;
	double between; /* the variance of their means */
	/* The variance of a mean, as its own values and idle power tell it. */
	double within;
	double of_one; /* the variance of a single value */
	double df; /* of `within`, over them all */
};

/* Returns the variance of a run's mean that the run itself shows, or 0. */
static double own_variance(const struct leap_values *values)
{
	struct leap_stats stats = leap_values_stats(values);

	return fmax(pow(leap_standard_error(&stats), 2), 0) +
	       leap_values_idle(values, values, true).var_a;
}

static struct typical typical_of(const struct leap_sourced *runs, size_t count)
{
	struct typical typical = { 0 };
	double k = (double)count;

	for (size_t i = 0; i < count; i++) {
		struct leap_stats stats = leap_values_stats(runs[i].values);
		double step = stats.mean - typical.mean;

		typical.mean += step / (double)(i + 1);
		typical.between += step * (stats.mean - typical.mean) / (k - 1);
		typical.within += own_variance(runs[i].values) / k;
		typical.of_one += fmax(stats.sd * stats.sd, 0) / k;
		typical.df += runs[i].values->df;
	}
	return typical;
}

/*
 * Under no change the new mean is one more of the baselines' means, so this is
 * their prediction interval.
 */
static struct leap_means predict(const struct typical *old, double k,
				 const struct leap_values *new)
{
	struct leap_stats stats = leap_values_stats(new);
	double ratio = old->mean != 0 ? stats.mean / old->mean : 1;
	/* A few runs can agree by chance, but are no surer than their values.
	 */
	double least = old->within *
		       pow(leap_t95(fmax(old->df, k - 1)) / leap_t95(k - 1), 2);
	double var_a = fmax(old->between, least) * (1 + 1 / k);
	double own = own_variance(new) +
		     (new->df > 0 ? 0 : ratio *ratio * old->of_one);

	return (struct leap_means){
		.a = old->mean,
		.b = stats.mean,
		.var_a = var_a,
		.covariance = -ratio * var_a,
		/* The new run may be noisier, or have fewer iterations. */
		.var_residual = ratio * ratio * var_a +
				fdim(own, ratio * ratio * old->within),
		.df = k - 1,
		.drift_b = stats.order.drift,
	};
}

struct leap_difference leap_between_runs(const struct leap_sourced *baselines,
					 size_t count, struct leap_sourced b,
					 bool *own_gains)
{
	const struct typical old = typical_of(baselines, count);
	struct leap_difference difference = {
		.t = NAN,
		.df = NAN,
		.p_value = NAN,
		.correlated = leap_values_stats(b.values).order.correlated,
		.means = predict(&old, (double)count, b.values),
	};
	double err_a = 0;
	double err_b = 0;

	*own_gains = false;
	for (size_t i = 0; i < count; i++) {
		struct leap_ratio_error error =
			leap_sourced_error(baselines[i], b);

		err_a += error.a / (double)count;
		err_b += error.b / (double)count;
		*own_gains |= error.own_gains;
	}
	difference.ratio = difference.means.b / difference.means.a;
	leap_difference_allow(&difference, err_a, err_b);
	return difference;
}
