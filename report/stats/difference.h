/*
 * Tests whether B's mean differs from A's. Each side's values must be in order
 * of time. A figure that cannot be computed is NAN.
 */
#ifndef LEAP_REPORT_STATS_DIFFERENCE_H
#define LEAP_REPORT_STATS_DIFFERENCE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * A random error of two means that repeating does not shrink, such as that of
 * an idle baseline. A zeroed one is none.
 */
struct leap_lasting {
	double var_a;
	double var_b;
	double covariance;
	double df;
};

/* A standard error, with its degrees of freedom. */
struct leap_noise {
	double error;
	double df;
};

/* Returns the sum of a mean's scatter and an independent, lasting error. */
struct leap_noise leap_noise_join(struct leap_noise scatter,
				  struct leap_noise lasting);

/* Two means, and how uncertain they are. Variances allow for correlation. */
struct leap_means {
	double a;
	double b;
	double var_a;
	double covariance; /* of a with b - ratio * a */
	double var_residual; /* of b - ratio * a, with the ratio held fixed */
	double df;
	/* Bounds on what repeating cannot shrink: a drift, and other errors. */
	double drift_a;
	double drift_b;
	double err_a;
	double err_b;
	struct leap_lasting lasting;
};

/* Returns the standard error of b - r a that comes from the values' scatter. */
double leap_means_error(const struct leap_means *m, double r);

/* Returns half the 95 % interval of b - r a from the lasting error alone. */
double leap_means_lasting_half(const struct leap_means *m, double r);

/* Returns the bound on what drift and errors add to b - r a. */
double leap_means_bound(const struct leap_means *m, double r);

/*
 * The result of a test. Only `ratio` is known if a side has fewer than two
 * values. There is no p-value if nothing varies: equal values hide the noise,
 * and do not show that there is none.
 */
struct leap_difference {
	double ratio; /* B's mean over A's */
	/*
	 * The 95 % interval of the ratio, which excludes 1 exactly when
	 * p_widened < 0.05. For independent values without errors it is
	 * Fieller's. It is NAN if A's mean could be zero, since the ratio is
	 * then unbounded.
	 */
	double ratio_low;
	double ratio_high;
	/* The plain t test, which takes the values to be independent. */
	double t; /* above 0 where B's mean is the greater */
	double df; /* the degrees of freedom */
	double p_value; /* two-sided */
	/* The p-value that allows for correlation, drift and the errors. */
	double p_widened;
	bool correlated; /* the values are correlated, or drift */
	struct leap_means means;
};

/* Returns the result of Welch's test on two separate samples. */
struct leap_difference leap_welch(const double *a, size_t n_a, const double *b,
				  size_t n_b);

/* Returns the result of a paired test, in which a[i] and b[i] are a pair. */
struct leap_difference leap_paired(const double *a, const double *b, size_t n);

/* Values with at most `df` degrees of freedom, such as leap_weigh() makes. */
struct leap_sampled {
	const double *at;
	size_t n;
	double df;
};

/* Works like leap_paired() or leap_welch(), for such values. */
struct leap_difference leap_difference_of(struct leap_sampled a,
					  struct leap_sampled b, bool paired);

/*
 * Widens the interval, and raises `p_widened`, to allow for each mean being off
 * by as much as its error, and for `means.lasting`.
 */
void leap_difference_allow(struct leap_difference *difference, double err_a,
			   double err_b);

/*
 * Writes the p-values to `adjusted`, which may be `p`, with Holm's correction
 * for multiple tests. A NAN stays NAN, and does not count as a test. Returns 0,
 * or -ENOMEM with nothing written.
 */
int leap_holm(const double *p, double *adjusted, size_t n);

#endif
