#include "report/profile/fit.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "report/energy/sensor.h"
#include "report/profile/activity.h"
#include "report/profile/choice.h"
#include "report/profile/windows.h"
#include "report/stats/stats.h"

#define NORMAL_95 1.96
/* Longer blocks show slower disturbances, such as a neighbour's load. */
#define JOINED_BLOCKS 6
/* A wider scale is tried only if it leaves this many windows. */
#define FEWEST_WINDOWS 30
#define WINDOWS_PER_TERM 3
/* A polled time is the difference of two that are each cut to a 10 ms tick. */
#define POLL_STEP_S 0.014
/* One edge's blur depends on where it falls between two readings. */
#define EDGE_DOUBTS 3
#define LEAST_EDGE_DOUBT 0.01
/* A term with less of its variance to itself is the whole program. */
#define ALONE_SHARE 1e-7
/* A term with less of the mean watts is asleep, and cannot crowd another. */
#define AWAKE_SHARE 0.15
#define PURE_WITHIN 0.05
#define BEND_T 3
#define BEND_SHARE 0.015

/* What tests whether power bends against the square q of its prediction. */
struct bend {
	double scores[LEAP_FIT_BLOCKS]; /* the sums of q times the residual */
	double xq[LEAP_MOST_TERMS];
	double qq;
};

/* The work at one scale. */
struct trial {
	struct leap_fit *fit;
	struct leap_stretch used; /* holds the centres of its windows */
	struct leap_sums sums;
	double poll_noise; /* the variance of a polled term in one window */
	/*
	 * By block: the equations' residuals, and half of time A less time B.
	 */
	double scores[LEAP_FIT_BLOCKS][LEAP_MOST_TERMS];
	double splits_s[LEAP_FIT_BLOCKS][LEAP_MOST_TERMS];
	struct bend bend;
	size_t crowded; /* windows in which several threads ran */
	/* The window before: its power, and that predicted by each timer. */
	double last_w[1 + LEAP_TIMERS];
	size_t scored;
	/*
	 * Sums of a rise in the prediction, times that in the power or itself.
	 */
	double followed_w2;
	double predicted_w2;
};

struct fitter {
	const struct leap_model *model;
	struct leap_scales scales;
	struct trial trials[LEAP_MOST_SCALES];
	bool aliased;
};

static bool is_used(const struct trial *trial, const struct leap_window *window)
{
	return window->centre_s >= trial->used.begin_s &&
	       window->centre_s < trial->used.end_s &&
	       fabs(window->power_w) < LEAP_LARGEST_W &&
	       fabs(window->occupancy[0][LEAP_TERM_SLOPE]) < LEAP_LARGEST_W;
}

static void add_to_sums(void *context, const struct leap_window *window)
{
	struct fitter *fitter = context;
	struct trial *trial = &fitter->trials[window->scale];
	struct leap_sums *sums = &trial->sums;
	double x[LEAP_MOST_TERMS], error[LEAP_MOST_TERMS];
	double y = window->power_w;
	double slope_w = window->occupancy[0][LEAP_TERM_SLOPE];

	if (!is_used(trial, window))
		return;
	sums->least_w = sums->windows++ ? leap_min(sums->least_w, y) : y;
	sums->busy_windows += window->centre_s >= fitter->model->busy.begin_s &&
			      window->centre_s <= fitter->model->busy.end_s;
	sums->yy += y * y;
	for (size_t i = 0; i < window->count; i++) {
		size_t k = window->terms[i];

		x[i] = (window->occupancy[0][i] + window->occupancy[1][i]) / 2;
		error[i] = window->occupancy[0][i] - x[i];
		sums->xy[k] += x[i] * y;
		for (size_t j = 0; j <= i; j++) {
			sums->xx.at[k][window->terms[j]] += x[i] * x[j];
			sums->edges.at[k][window->terms[j]] +=
				x[i] * x[j] * slope_w * slope_w;
			sums->noise.at[k][window->terms[j]] +=
				error[i] * error[j];
		}
		if (fitter->model->terms[k].polled)
			sums->noise.at[k][k] +=
				leap_min(trial->poll_noise, x[i] * x[i]);
	}
}

static void add_to_rises(struct trial *trial, double power_w,
			 const double work_w[LEAP_TIMERS])
{
	double a_w = work_w[0] - trial->last_w[1];
	double b_w = work_w[1] - trial->last_w[2];

	if (trial->scored++) {
		trial->followed_w2 +=
			(power_w - trial->last_w[0]) * (a_w + b_w) / 2;
		trial->predicted_w2 += a_w * b_w;
	}
	trial->last_w[0] = power_w;
	memcpy(trial->last_w + 1, work_w, LEAP_TIMERS * sizeof(*work_w));
}

/* Each timer's residual is weighed by what the other timer saw. */
static void add_to_scores(void *context, const struct leap_window *window)
{
	struct fitter *fitter = context;
	struct trial *trial = &fitter->trials[window->scale];
	const double *watts = trial->fit->solution.watts;
	double residual_w[LEAP_TIMERS], q[LEAP_TIMERS];
	double work_w[LEAP_TIMERS] = { 0 };
	double spacing_s = LEAP_WINDOW_SPACING * trial->fit->width_s;
	double running = 0;
	size_t block;

	if (!is_used(trial, window))
		return;
	block = (size_t)leap_min(
		LEAP_FIT_BLOCKS * (window->centre_s - trial->used.begin_s) /
			(trial->used.end_s - trial->used.begin_s),
		LEAP_FIT_BLOCKS - 1);
	for (size_t t = 0; t < LEAP_TIMERS; t++) {
		const double *x = window->occupancy[t];

		for (size_t i = LEAP_TERM_BLIND; i < window->count; i++)
			work_w[t] += x[i] * watts[window->terms[i]];
		q[t] = work_w[t] * work_w[t];
		residual_w[t] = window->power_w - watts[LEAP_TERM_IDLE] -
				x[LEAP_TERM_SLOPE] * watts[LEAP_TERM_SLOPE] -
				work_w[t];
	}
	add_to_rises(trial, window->power_w, work_w);
	trial->bend.scores[block] +=
		(q[0] * residual_w[1] + q[1] * residual_w[0]) / 2;
	trial->bend.qq += q[0] * q[1];
	for (size_t i = 0; i < window->count; i++) {
		size_t k = window->terms[i];
		double a = window->occupancy[0][i];
		double b = window->occupancy[1][i];

		trial->scores[block][k] +=
			(a * residual_w[1] + b * residual_w[0]) / 2;
		trial->splits_s[block][k] += (a - b) / 2 * spacing_s;
		trial->fit->pure_s[k] +=
			fabs(remainder((a + b) / 2, 1)) < PURE_WITHIN ?
				round((a + b) / 2) * spacing_s :
				0;
		trial->bend.xq[k] += (a * q[1] + b * q[0]) / 2;
		trial->fit->edges_j[k] +=
			fabs(remainder(a, 1) * residual_w[0]) * spacing_s;
		if (k >= LEAP_TERM_OTHERS &&
		    watts[k] > AWAKE_SHARE * trial->fit->solution.common_w)
			running += (a + b) / 2;
	}
	trial->crowded += running > 1.5;
}

/* Returns the 95 % half-width of a sum, from the scatter of its blocks. */
static double scatter_half(const double parts[LEAP_FIT_BLOCKS])
{
	static const size_t sizes[] = { 1, JOINED_BLOCKS };
	static _Thread_local double t95[LEAP_COUNT(sizes)];
	double half = 0;

	for (size_t i = 0; i < LEAP_COUNT(sizes); i++) {
		size_t count = LEAP_FIT_BLOCKS / sizes[i];
		double sum = 0, squares = 0;

		for (size_t from = 0; from < LEAP_FIT_BLOCKS;
		     from += sizes[i]) {
			double joined = 0;

			for (size_t b = from; b < from + sizes[i]; b++)
				joined += parts[b];
			sum += joined;
			squares += joined * joined;
		}
		if (t95[i] == 0)
			t95[i] = leap_t95((double)count - 1);
		squares = leap_max(squares - sum * sum / (double)count, 0);
		half = leap_max(half, t95[i] * sqrt(squares * (double)count /
						    (double)(count - 1)));
	}
	return half;
}

double leap_fit_half_j(const struct leap_fit *fit, const double *times_s)
{
	const struct leap_solution *solution = &fit->solution;
	double parts_j[LEAP_FIT_BLOCKS] = { 0 };
	double blur_j = 0;
	double alike_j2, scatter_j2;

	for (size_t k = 0; k < fit->terms; k++) {
		for (size_t b = 0; b < LEAP_FIT_BLOCKS && times_s[k] != 0; b++)
			parts_j[b] += times_s[k] * fit->influence_w[b][k];
		blur_j += times_s[k] * fit->blur_w[k];
	}
	/* A term that lies within one block shows no scatter. */
	alike_j2 = leap_square_form(&solution->covariance, fit->terms, times_s);
	scatter_j2 = pow(scatter_half(parts_j) / NORMAL_95, 2) +
		     leap_square_form(&solution->unknown, fit->terms, times_s);
	return hypot(NORMAL_95 * sqrt(leap_max(alike_j2, scatter_j2) +
				      leap_square_form(&solution->systematic,
						       fit->terms, times_s)),
		     blur_j);
}

/*
 * Under a power cap, or with shared cores, power rises less than the sum of its
 * parts. The residual then follows the part of q that no term explains.
 */
static bool bends(const struct trial *trial)
{
	const struct leap_fit *fit = trial->fit;
	const struct bend *bend = &trial->bend;
	double windows = (double)fit->windows;
	double scores[LEAP_FIT_BLOCKS];
	double size = bend->qq;
	double sum = 0;
	double error;

	memcpy(scores, bend->scores, sizeof(scores));
	for (size_t i = 0; i < fit->terms; i++) {
		double explained = 0;

		for (size_t j = 0; j < fit->terms; j++)
			explained += fit->solution.gain.at[i][j] * bend->xq[j];
		size -= explained * bend->xq[i];
		for (size_t b = 0; b < LEAP_FIT_BLOCKS; b++)
			scores[b] -= explained * trial->scores[b][i];
	}
	for (size_t b = 0; b < LEAP_FIT_BLOCKS; b++)
		sum += scores[b];
	/*
	 * Watts that are still unknown leave a residual that follows q as well.
	 */
	error = hypot(scatter_half(scores) / NORMAL_95,
		      sqrt(leap_square_form(&fit->solution.unknown, fit->terms,
					    bend->xq)));
	return trial->crowded >= FEWEST_WINDOWS && size > 0 &&
	       fabs(sum) > BEND_T * error &&
	       fabs(sum) / sqrt(size * windows) >
		       BEND_SHARE * pow(bend->qq / windows, 0.25);
}

/*
 * A blur of variance v that the fit does not know of shrinks the differences
 * between watts by up to v / (4 width^2). The fitted lag counts as one, because
 * it may really be a delay. A lag that is off changes them by its own error.
 */
static void allow_for_blur(struct leap_fit *fit, const struct fitter *fitter)
{
	const struct leap_model *model = fitter->model;
	const struct leap_solution *solution = &fit->solution;
	double width_s2 = fit->width_s * fit->width_s;
	double undone_s2 = fitter->scales.lag_s * fitter->scales.lag_s;
	double busy_s = 0;
	double share, mean_w;

	share = (fitter->scales.doubt_s2 + model->blur_s2 / 2 +
		 fit->lag_s * fit->lag_s) /
			(4 * width_s2) +
		LEAP_LAG_TOLERANCE * undone_s2 / (undone_s2 + width_s2);
	for (size_t k = LEAP_FIXED_TERMS; k < fit->terms; k++)
		busy_s += model->terms[k].time_s;
	/* A name that comes and goes differs from idle, and not from others. */
	mean_w =
		solution->common_w *
		leap_min(busy_s / (model->busy.end_s - model->busy.begin_s), 1);
	for (size_t k = LEAP_TERM_OTHERS; k < fit->terms; k++)
		fit->blur_w[k] = share * (solution->watts[k] - mean_w);
}

static int conclude(struct trial *trial, const struct fitter *fitter)
{
	struct leap_fit *fit = trial->fit;

	for (size_t i = 0; i < fit->terms; i++) {
		double split_s = 0;

		for (size_t b = 0; b < LEAP_FIT_BLOCKS; b++) {
			for (size_t j = 0; j < fit->terms; j++)
				fit->influence_w[b][i] +=
					fit->solution.gain.at[i][j] *
					trial->scores[b][j];
			split_s += trial->splits_s[b][i];
			fit->time_s2[i] += pow(trial->splits_s[b][i], 2);
		}
		/* A loop that keeps step with one timer errs in every block. */
		fit->time_s2[i] = leap_max(fit->time_s2[i], split_s * split_s);
	}
	fit->non_additive = bends(trial);
	fit->followed = trial->predicted_w2 > 0 ?
				trial->followed_w2 / trial->predicted_w2 :
				1;
	allow_for_blur(fit, fitter);
	return leap_solution_clip(&fit->solution, fit->terms, fit->watts);
}

static struct leap_fit *take_best(struct fitter *fitter)
{
	struct leap_fit *fits[LEAP_MOST_SCALES];
	size_t best;

	for (size_t i = 0; i < LEAP_MOST_SCALES; i++)
		fits[i] = fitter->trials[i].fit;
	best = leap_fit_choose(fits, fitter->scales.count, fitter->model);
	fitter->trials[best].fit = NULL;
	fits[best]->aliased = fitter->aliased;
	return fits[best];
}

/* Returns the covariance of two terms' occupancy, without the timers' noise. */
static double covariance(const struct leap_sums *sums, size_t a, size_t b)
{
	double windows = leap_max((double)sums->windows, 1);
	size_t i = a > b ? a : b;
	size_t j = a > b ? b : a;

	return (sums->xx.at[i][j] - sums->noise.at[i][j] -
		sums->xx.at[i][LEAP_TERM_IDLE] *
			sums->xx.at[j][LEAP_TERM_IDLE] / windows) /
	       windows;
}

/*
 * All terms start and stop with the program, which says nothing of their calls.
 */
static void find_variances(struct leap_fit *fit, const struct leap_sums *sums)
{
	double with_all[LEAP_MOST_TERMS] = { 0 };
	double of_all = 0;

	for (size_t i = LEAP_FIXED_TERMS; i < fit->terms; i++) {
		for (size_t j = LEAP_FIXED_TERMS; j < fit->terms; j++)
			with_all[i] += covariance(sums, i, j);
		of_all += with_all[i];
	}
	for (size_t k = LEAP_FIXED_TERMS; k < fit->terms; k++) {
		double whole = covariance(sums, k, k);
		double own = whole - with_all[k] * with_all[k] / of_all;

		fit->variance[k] = own > ALONE_SHARE * whole ? own : whole;
	}
}

static int solve_scales(struct fitter *fitter,
			const struct leap_premises *premises)
{
	for (size_t i = 0; i < fitter->scales.count; i++) {
		struct leap_sums *sums = &fitter->trials[i].sums;
		struct leap_fit *fit = fitter->trials[i].fit;

		fit->windows = sums->busy_windows;
		sums->edge_doubt = LEAST_EDGE_DOUBT +
				   EDGE_DOUBTS * fitter->scales.doubt_s2 /
					   (fit->width_s * fit->width_s);
		find_variances(fit, sums);
		if (leap_solve(fitter->model, sums, premises, &fit->solution))
			return -ENOMEM;
		fit->lag_s =
			-fit->solution.watts[LEAP_TERM_SLOPE] * fit->width_s;
	}
	return 0;
}

static int begin_trial(struct trial *trial, const struct leap_model *model,
		       double width_s, struct leap_stretch used)
{
	double poll_s = model->poll_s;

	trial->fit = calloc(1, sizeof(*trial->fit));
	if (!trial->fit)
		return -ENOMEM;
	trial->fit->terms = model->term_count;
	trial->fit->width_s = width_s;
	trial->used.begin_s = used.begin_s - LEAP_WINDOW_SPACING * width_s;
	trial->used.end_s = used.end_s + LEAP_WINDOW_SPACING * width_s;
	/* Each reading's error enters by the slope of the window there. */
	if (poll_s > 0)
		trial->poll_noise =
			POLL_STEP_S * POLL_STEP_S / 12 *
			leap_min(2 / (poll_s * poll_s),
				 poll_s / (4 * sqrt(M_PI) * pow(width_s, 3)));
	return 0;
}

static int fit_scales(struct fitter *fitter,
		      const struct leap_premises *premises,
		      struct leap_stretch used, struct leap_diag *diag)
{
	const struct leap_model *model = fitter->model;
	const struct leap_scales *scales = &fitter->scales;
	int ret;

	for (size_t i = 0; i < scales->count; i++)
		if (begin_trial(&fitter->trials[i], model,
				scales->of[i].width_s, used))
			return leap_fail_memory(diag);
	ret = leap_windows_play(model, scales, add_to_sums, fitter,
				&fitter->aliased, diag);
	if (!ret && solve_scales(fitter, premises))
		ret = leap_fail_memory(diag);
	if (!ret)
		ret = leap_windows_play(model, scales, add_to_scores, fitter,
					NULL, diag);
	for (size_t i = 0; i < scales->count && !ret; i++)
		if (conclude(&fitter->trials[i], fitter))
			ret = leap_fail_memory(diag);
	return ret;
}

/*
 * The baselines show what other programs draw. What lies beyond them, such as a
 * hook, could only mislead, unless idle power is to be found from it.
 */
static struct leap_stretch stretch_to_fit(const struct leap_model *model,
					  const struct leap_report *report,
					  const struct leap_premises *premises)
{
	struct leap_stretch used = model->busy;

	if (isnan(premises->idle_w))
		return (struct leap_stretch){ report->axis->begin_s,
					      report->axis->end_s };
	for (size_t i = 0;
	     i < report->region_count && premises->idle_others > 0; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);

		if (!leap_region_is(region, LEAP_TAG_IDLE))
			continue;
		used.begin_s = fmin(used.begin_s, region->begin_axis_s);
		used.end_s = fmax(used.end_s, region->end_axis_s);
	}
	return used;
}

struct leap_fit *leap_fit_make(const struct leap_model *model,
			       const struct leap_report *report, size_t rail,
			       const struct leap_premises *premises,
			       double time_err_s, struct leap_diag *diag)
{
	struct leap_stretch used = stretch_to_fit(model, report, premises);
	double fewest = FEWEST_WINDOWS +
			WINDOWS_PER_TERM *
				(double)(model->term_count - LEAP_FIXED_TERMS);
	struct fitter *fitter = calloc(1, sizeof(*fitter));
	struct leap_fit *fit = NULL;

	if (fitter)
		fitter->model = model;
	if (!fitter ||
	    leap_scales_make(&fitter->scales, report, rail,
			     leap_max(model->least_width_s, time_err_s),
			     (model->busy.end_s - model->busy.begin_s) /
				     fewest / LEAP_WINDOW_SPACING))
		leap_fail_memory(diag);
	else if (!fit_scales(fitter, premises, used, diag))
		fit = take_best(fitter);
	for (size_t i = 0; fitter && i < LEAP_MOST_SCALES; i++)
		free(fitter->trials[i].fit);
	if (fitter)
		leap_scales_free(&fitter->scales);
	free(fitter);
	return fit;
}
