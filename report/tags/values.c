#include "report/tags/values.h"

#include <math.h>

#include "report/energy/idle.h"
#include "report/stats/weighted.h"

/* Noise's part of a bound is 3.1 standard deviations. This is twice that. */
#define NOISE_SDS 6
/*
 * Batches that grow tenfold spend a ninth of the last one's time in all the
 * others, and somewhat more if the last step is a smaller one.
 */
#define MOST_SHORT_SHARE 0.2
/* The flags that say something of a caliper's time, and not of its samples. */
#define FLAGS_OF_TIME                                                 \
	(LEAP_FLAGS_LEFT_OUT | LEAP_FLAG_OVERLAP | LEAP_FLAG_PAUSED | \
	 LEAP_FLAG_OFF_RATE | LEAP_FLAG_TIMED_OUT)

int leap_values_begin(struct leap_values *values, struct leap_formula formula,
		      const struct leap_report *report, size_t room)
{
	size_t weights = formula.per == LEAP_PER_UNIT ? 0 : room;

	*values = (struct leap_values){ .formula = formula };
	if (formula.net)
		values->sessions =
			report->session_count ? report->session_count : 1;
	values->at = leap_big_new(room + weights + values->sessions + 1,
				  sizeof(*values->at));
	if (!values->at)
		return -ENOMEM;
	values->weights = weights ? values->at + room : NULL;
	values->idle_halves_j = values->at + room + weights;
	return 0;
}

/* A mean power leaves out the time of a gap, so it is not joules over time. */
static double amount_of(const struct leap_unit *unit,
			struct leap_formula formula)
{
	bool per_second = formula.per == LEAP_PER_SECOND;

	if (formula.amount == LEAP_SECONDS)
		return unit->duration_s;
	if (formula.amount == LEAP_FACTS)
		return unit->fact;
	if (formula.amount == LEAP_COULOMBS)
		return per_second ? unit->amps.mean_a_by_s :
				    unit->amps.charge_c;
	return (per_second ? unit->mean_w_by_s : unit->energy_j) -
	       (formula.net ? unit->idle_j : 0);
}

static void add_errors(struct leap_values *values, const struct leap_unit *unit)
{
	double ranges_j = values->formula.net ? unit->idle_ranges_j : 0;

	if (values->formula.amount == LEAP_COULOMBS) {
		values->err += unit->amps.charge_err_c;
		values->scatter_err += unit->amps.scatter_err_c;
		values->scatter_squares += unit->amps.scatter_squares;
	} else if (values->formula.amount == LEAP_JOULES) {
		values->err += unit->energy_err_j + ranges_j;
		values->gain_err += unit->gain_err_j + ranges_j;
		values->scatter_err += unit->scatter_err_j;
		values->scatter_squares += unit->scatter_squares;
	}
	if (values->formula.net)
		values->idle_halves_j[unit->session] += unit->idle_half_j;
}

void leap_values_add(struct leap_values *values, const struct leap_unit *unit,
		     bool joins)
{
	const struct leap_formula formula = values->formula;
	bool sensed = formula.amount == LEAP_JOULES ||
		      formula.amount == LEAP_COULOMBS;
	double weight =
		formula.per == LEAP_PER_WORK ? unit->work : unit->duration_s;

	values->n += joins ? 0 : 1;
	*LEAP_BIG_AT(values->at, values->n - 1) += amount_of(unit, formula);
	if (values->weights)
		values->weights[values->n - 1] += weight;
	values->weight =
		values->weights ? values->weight + weight : (double)values->n;
	values->energy_j += unit->energy_j;
	values->duration_s += unit->duration_s;
	values->short_s += unit->short_s;
	values->work += unit->work;
	values->flags |= sensed ? unit->flags : unit->flags & FLAGS_OF_TIME;
	add_errors(values, unit);
}

/*
 * In a run of one iteration the units are calipers, which must be summed.
 * Returns how many units the iteration has.
 */
static size_t add_iteration(struct leap_values *values,
			    const struct leap_unit *units, size_t n)
{
	size_t count = 0;

	for (; count < n &&
	       LEAP_BIG_AT(units, count)->iteration == units->iteration;
	     count++)
		leap_values_add(values, &units[count], count > 0);
	return count;
}

void leap_values_add_pairs(struct leap_values *a, const struct leap_unit *of_a,
			   size_t n_a, struct leap_values *b,
			   const struct leap_unit *of_b, size_t n_b)
{
	for (size_t i = 0, k = 0; i < n_a && k < n_b;) {
		uint32_t in_a = LEAP_BIG_AT(of_a, i)->iteration;
		uint32_t in_b = LEAP_BIG_AT(of_b, k)->iteration;

		if (!in_a || in_a < in_b) {
			i++;
		} else if (in_a > in_b) {
			k++;
		} else {
			i += add_iteration(a, of_a + i, n_a - i);
			k += add_iteration(b, of_b + k, n_b - k);
		}
	}
}

void leap_values_end(struct leap_values *values)
{
	values->amounts_sd = leap_stats_of(values->at, values->n).sd;
	values->df = values->weights ? leap_weigh(values->at, values->weights,
						  values->n) :
				       (double)values->n - 1;
	if (!(values->weight > 0))
		values->weight = NAN;
}

void leap_values_free(struct leap_values *values)
{
	leap_big_free(values->at);
	*values = (struct leap_values){ 0 };
}

struct leap_stats leap_values_stats(const struct leap_values *values)
{
	return leap_stats_within(values->at, values->n, values->df);
}

/*
 * Noise errs anew in each repetition, so the interval already covers it. Small
 * steps that repeat exactly look the same within a caliper, but then the values
 * scatter less than noise would make them.
 */
double leap_values_lasting_err(const struct leap_values *values)
{
	double n = (double)values->n;
	double seen = NOISE_SDS * values->amounts_sd /
		      sqrt(values->scatter_squares / n);

	return fdim(values->err,
		    seen > 0 ? fmin(seen, 1) * values->scatter_err : 0);
}

/* Returns the standard error that one session's baseline adds to the mean. */
static double idle_error(const struct leap_values *values, size_t session)
{
	return values->idle_halves_j[session] / values->weight /
	       leap_t95(LEAP_IDLE_BATCHES - 1);
}

/*
 * Adds the variance of each session's baseline to `*variance`. Returns the sum
 * of their squares, each over its degrees of freedom.
 */
static double add_idle(const struct leap_values *values, double *variance)
{
	double squares = 0;

	for (size_t i = 0; i < values->sessions; i++) {
		double own = pow(idle_error(values, i), 2);

		*variance += own;
		squares += own * own / (LEAP_IDLE_BATCHES - 1);
	}
	return squares;
}

static struct leap_noise idle_noise(const struct leap_values *values)
{
	double variance = 0;
	double squares = add_idle(values, &variance);

	return (struct leap_noise){ sqrt(variance),
				    variance * variance / squares };
}

double leap_values_idle_half(const struct leap_values *values)
{
	struct leap_noise idle = idle_noise(values);

	return idle.error > 0 ? leap_t95(idle.df) * idle.error : idle.error;
}

/*
 * A session's units all have the same baseline subtracted, so more of them do
 * not shrink its uncertainty. Adding the half-widths in quadrature errs a
 * little wide, but the intervals of net energy were released that way.
 */
double leap_values_half(const struct leap_values *values,
			const struct leap_stats *stats, double bound)
{
	struct leap_noise noise = { leap_standard_error(stats),
				    stats->order.df };

	if (values->formula.per != LEAP_PER_WORK || !(noise.error > 0))
		return hypot(leap_bounded_half(noise.error, noise.df, bound),
			     leap_values_idle_half(values));
	noise = leap_noise_join(noise, idle_noise(values));
	return isnan(noise.error) ?
		       NAN :
		       leap_bounded_half(noise.error, noise.df, bound);
}

struct leap_estimate leap_values_estimate(const struct leap_values *values)
{
	struct leap_stats stats = leap_values_stats(values);

	return (struct leap_estimate){
		values->n,
		stats.mean,
		isnan(stats.ci_half) ?
			NAN :
			leap_values_half(values, &stats, stats.order.drift),
		isnan(stats.mean) ? NAN : values->err / values->weight,
		stats.order.correlated,
		leap_values_idle_half(values)
	};
}

struct leap_lasting leap_values_idle(const struct leap_values *a,
				     const struct leap_values *b,
				     bool one_report)
{
	struct leap_lasting idle = { 0 };
	double of_a = add_idle(a, &idle.var_a);
	double of_b = add_idle(b, &idle.var_b);

	if (!(of_a + of_b > 0))
		return (struct leap_lasting){ 0 };
	for (size_t i = 0; one_report && i < a->sessions; i++)
		idle.covariance += idle_error(a, i) * idle_error(b, i);
	idle.df = one_report ? fmin(idle.var_a * idle.var_a / of_a,
				    idle.var_b * idle.var_b / of_b) :
			       pow(idle.var_a + idle.var_b, 2) / (of_a + of_b);
	return idle;
}

unsigned int leap_values_grave_flags(const struct leap_values *values)
{
	if (values->formula.per == LEAP_PER_WORK &&
	    values->short_s < MOST_SHORT_SHARE * values->duration_s)
		return values->flags & ~(unsigned int)LEAP_FLAG_SHORT;
	return values->flags;
}
