#include "report/check/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/check/between_runs.h"
#include "report/check/check_sample.h"
#include "report/stats/difference.h"
#include "report/stats/stats.h"

/* Rounding must not put a value that equals its limit over it. */
#define ROUNDING 1e-12

struct checker {
	const struct leap_check_inputs *in;
	struct leap_check *check;
	const char *old_command; /* the first of a bench run, or NULL */
};

/*
 * Returns the first item in a bench's list of commands, or NULL for another
 * run.
 */
static const cJSON *commands_of(const struct leap_results *run)
{
	const cJSON *list =
		cJSON_GetObjectItemCaseSensitive(run->info, "commands");

	if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) < 2)
		return NULL;
	for (const cJSON *item = list->child; item; item = item->next)
		if (!cJSON_IsString(item))
			return NULL;
	return list->child;
}

static int vet(const struct leap_check_inputs *in,
	       const struct leap_results *run, struct leap_diag *diag)
{
	if (run->report->simulated && !in->allow_simulated)
		return leap_fail(diag, -EINVAL,
				 "%s: is simulated, and says nothing of real "
				 "energy; measure with an instrument, or give "
				 "--allow-simulated to try the budget out",
				 run->run->folder.text);
	if (in->baseline_count && commands_of(run))
		return leap_fail(diag, -EINVAL,
				 "%s: is a bench run, whose first command is "
				 "its baseline; check it without --baseline",
				 run->run->folder.text);
	return leap_sample_vet_run(run, diag);
}

static int vet_baselines(const struct leap_check_inputs *in,
			 struct leap_diag *diag)
{
	bool used = false;

	for (size_t i = 0; i < in->baseline_count; i++) {
		const struct leap_results *baseline = &in->baselines[i];
		int ret;

		if (baseline->report->simulated != in->run->report->simulated)
			return leap_fail(
				diag, -EINVAL,
				"%s: a simulated run cannot be compared "
				"with a real one; measure both with the "
				"same instrument",
				baseline->run->folder.text);
		ret = vet(in, baseline, diag);
		if (ret)
			return ret;
	}
	for (size_t i = 0; i < in->budget->limits.count; i++)
		used |= in->budget->limits.at[i].relative;
	if (!used)
		leap_warn(diag,
			  "%s: no limit uses the baseline; add one such as "
			  "\"max_increase_pct\"",
			  in->budget->path);
	else if (in->baseline_count == 1)
		leap_warn(diag,
			  "%s: any shift between two captures counts as a "
			  "change; `leap bench OLD NEW` is safer",
			  in->baselines->run->folder.text);
	return 0;
}

/* Currents do not add up, so by default only one rail may have one. */
static int choose_current(const struct leap_report *report,
			  const struct leap_limit *limit, size_t *rail,
			  struct leap_diag *diag)
{
	size_t count = 0;
	size_t first = 0;
	int ret;

	for (size_t i = report->rail_count; i--;) {
		if (!leap_report_has_current(report, i))
			continue;
		first = i;
		count++;
	}
	if (!count)
		return leap_fail(diag, -ENODATA,
				 "%s has no rail with a current, which \"%s\" "
				 "needs; limit \"max_j\" or \"max_w\" instead",
				 report->run_name, limit->key);
	if (!limit->rail && count > 1)
		return leap_fail(diag, -EINVAL,
				 "%s has several currents, which do not add "
				 "up; add a \"rail\", such as \"%s\"",
				 report->run_name, report->rail_names[first]);
	*rail = first;
	if (!limit->rail)
		return 0;
	ret = leap_report_find_rail(report, limit->rail, rail, diag);
	if (ret || leap_report_has_current(report, *rail))
		return ret;
	return leap_fail(diag, -ENODATA,
			 "%s has no current on rail %s, which \"%s\" needs; "
			 "name a rail such as \"%s\"",
			 report->run_name, limit->rail, limit->key,
			 report->rail_names[first]);
}

static int choose_rail(const struct leap_report *report,
		       const struct leap_limit *limit, size_t *rail,
		       struct leap_diag *diag)
{
	if (leap_is_of_current(limit->quantity))
		return choose_current(report, limit, rail, diag);
	if (!limit->rail && leap_is_electrical(limit->quantity) &&
	    report->rail_count > 1 &&
	    report->rail_count == report->board->rail_count)
		return leap_fail(diag, -EINVAL,
				 "%s has no total, since its rails may "
				 "overlap; add a \"rail\", such as \"%s\"",
				 report->run_name, report->rail_names[0]);
	return leap_report_find_rail(report, limit->rail, rail, diag);
}

static int take_baseline(const struct leap_results *baseline,
			 const struct leap_finding *finding,
			 const struct leap_sample *b, struct leap_sample *a,
			 struct leap_diag *diag)
{
	size_t rail;
	int ret = leap_report_find_rail(baseline->report, finding->rail, &rail,
					diag);

	if (ret)
		return ret;
	if (finding->rail && rail == baseline->report->board->rail_count &&
	    leap_totals_differ(baseline->report, b->run->report))
		return leap_fail(diag, -EINVAL,
				 "the total of %s is of other rails; add a "
				 "\"rail\" that both runs have",
				 baseline->run->folder.text);
	ret = leap_sample_take(baseline, finding->limit, NULL, rail, a, diag);
	if (!ret && a->by_iteration != b->by_iteration &&
	    (a->summed || b->summed || (a->by_iteration ? b : a)->values.n > 1))
		return leap_fail(diag, -EINVAL,
				 "one run counts calipers and the other sums "
				 "them by iteration; measure both with --runs");
	return ret;
}

static int take_old_command(const struct checker *checker,
			    const struct leap_finding *finding, size_t rail,
			    struct leap_sample *b, struct leap_sample *a,
			    struct leap_diag *diag)
{
	const struct leap_results *run = checker->in->run;
	int ret = leap_sample_take(run, finding->limit, checker->old_command,
				   rail, a, diag);

	if (ret)
		return ret;
	if (leap_sample_pair(a, b))
		return leap_fail_memory(diag);
	if (!a->values.n)
		return leap_fail(diag, -ENODATA,
				 "no iteration of %s has this tag in both "
				 "commands; put the caliper in every run",
				 run->run->folder.text);
	return 0;
}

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

/* Fills in the finding's figures and verdict from the sample's mean. */
static void judge_absolute(struct leap_finding *finding,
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
	double half =
		hypot(leap_bounded_half(error, stats.order.df, bound), idle);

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

/*
 * Judges B's increase over A. If `paired`, the samples must have been through
 * leap_sample_pair().
 */
static void judge_relative(struct leap_finding *finding, struct leap_sourced a,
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

static void judge_between_runs(struct leap_finding *finding,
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

/* An overlap is named first, since it also takes away the interval. */
static enum leap_reason worse_bar(enum leap_reason bar, enum leap_reason other)
{
	return other == LEAP_REASON_OVERLAP || !bar ? other : bar;
}

/* Judges a limit on the increase, and adds the old samples' bars to B's. */
static int examine_increase(const struct checker *checker,
			    struct leap_finding *finding, struct leap_sample *b,
			    struct leap_diag *diag)
{
	const struct leap_check_inputs *in = checker->in;
	bool paired = checker->old_command;
	size_t count = paired ? 1 : in->baseline_count;
	struct leap_sample *old;
	int ret = 0;

	if (!count)
		return leap_fail(
			diag, -EINVAL,
			"\"%s\" has nothing to compare with; check a run of "
			"`leap bench OLD NEW`, or give --baseline RUN",
			finding->limit->key);
	old = calloc(count, sizeof(*old));
	if (!old)
		return leap_fail_memory(diag);
	for (size_t i = 0; i < count && !ret; i++)
		ret = paired ? take_old_command(checker, finding, b->row->rail,
						b, old, diag) :
			       take_baseline(&in->baselines[i], finding, b,
					     &old[i], diag);
	if (!ret && count == 1)
		judge_relative(finding, leap_sample_sourced(old),
			       leap_sample_sourced(b), paired);
	else if (!ret)
		judge_between_runs(finding, old, count, leap_sample_sourced(b));
	for (size_t i = 0; i < count; i++) {
		b->bar = worse_bar(b->bar, old[i].bar);
		leap_sample_free(&old[i]);
	}
	free(old);
	return ret;
}

static int examine(const struct checker *checker, struct leap_finding *finding,
		   struct leap_diag *diag)
{
	const struct leap_results *run = checker->in->run;
	const struct leap_limit *limit = finding->limit;
	struct leap_sample b = { 0 };
	size_t rail;
	int ret = choose_rail(run->report, limit, &rail, diag);

	if (ret)
		return ret;
	if (leap_is_electrical(limit->quantity))
		finding->rail = run->report->rail_names[rail];
	ret = leap_sample_take(run, limit, finding->command, rail, &b, diag);
	if (!ret && limit->relative)
		ret = examine_increase(checker, finding, &b, diag);
	else if (!ret)
		judge_absolute(finding, &b);
	if (!ret && b.bar) {
		finding->verdict = LEAP_UNDECIDED;
		finding->reason = b.bar;
		if (leap_reason_voids_interval(finding->reason))
			finding->low = finding->high = NAN;
	}
	leap_sample_free(&b);
	return ret;
}

static int add_finding(const struct checker *checker,
		       const struct leap_limit *limit, const char *command)
{
	struct leap_finding finding = {
		.limit = limit,
		.command = command,
		.verdict = LEAP_UNUSABLE,
		.value = NAN,
		.low = NAN,
		.high = NAN,
		.runs_needed = NAN,
	};
	struct leap_diag why = { 0 };

	if (examine(checker, &finding, &why) &&
	    asprintf(&finding.error, "%s:%" PRIu64 ": %s",
		     checker->in->budget->path, limit->line, why.error) < 0)
		return -ENOMEM;
	if (LEAP_PUSH(checker->check->findings, finding)) {
		free(finding.error);
		return -ENOMEM;
	}
	checker->check->counts[finding.verdict]++;
	return 0;
}

int leap_check_make(const struct leap_check_inputs *inputs,
		    struct leap_check *check, struct leap_diag *diag)
{
	const cJSON *first = commands_of(inputs->run);
	const struct checker checker = { inputs, check,
					 first ? first->valuestring : NULL };
	size_t baselines = inputs->baseline_count;
	int ret = vet(inputs, inputs->run, diag);

	*check = (struct leap_check){
		.run_name = inputs->run->run->name,
		.reference = baselines ? inputs->baselines->run->name :
					 checker.old_command,
		.more_baselines = baselines ? baselines - 1 : 0,
		.simulated = inputs->run->report->simulated,
	};
	if (!ret && baselines)
		ret = vet_baselines(inputs, diag);
	if (ret)
		return ret;
	for (size_t i = 0; i < inputs->budget->limits.count && !ret; i++) {
		const struct leap_limit *limit = &inputs->budget->limits.at[i];

		if (!first)
			ret = add_finding(&checker, limit, NULL);
		for (const cJSON *item = first ? first->next : NULL;
		     item && !ret; item = item->next)
			ret = add_finding(&checker, limit, item->valuestring);
	}
	return ret ? leap_fail_memory(diag) : 0;
}

void leap_check_free(struct leap_check *check)
{
	for (size_t i = 0; i < check->findings.count; i++)
		free(check->findings.at[i].error);
	free(check->findings.at);
	*check = (struct leap_check){ 0 };
}

enum leap_verdict leap_check_verdict(const struct leap_check *check)
{
	if (check->error || !check->findings.count ||
	    check->counts[LEAP_UNUSABLE])
		return LEAP_UNUSABLE;
	if (check->counts[LEAP_EXCEEDED])
		return LEAP_EXCEEDED;
	return check->counts[LEAP_UNDECIDED] ? LEAP_UNDECIDED : LEAP_PASSED;
}
