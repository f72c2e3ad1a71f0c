#include "report/check/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "report/check/judge.h"
#include "report/compare/question.h"
#include "report/pool/likeness.h"

struct checker {
	const struct leap_check_inputs *in;
	struct leap_check *check;
	const char *old_command; /* the first of a bench run, or NULL */
	struct leap_diag *diag; /* takes warnings */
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
		if (leap_is_same_measurement(baseline->report, in->run->report))
			leap_warn(diag,
				  "%s: is the same measurement as %s, which is "
				  "being checked, so it hides an increase; "
				  "give only older runs as --baseline",
				  baseline->run->folder.text,
				  in->run->run->folder.text);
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

/* Batches that grow to fill a time use alike, however slow each operation is.
 */
static void warn_of_work(const struct checker *checker,
			 const struct leap_limit *limit,
			 const struct leap_values *a,
			 const struct leap_values *b)
{
	double work_a = a->work / (double)a->n;
	double work_b = b->work / (double)b->n;

	if (leap_ignores_work(a->formula, work_a, work_b))
		leap_warn_line(checker->diag, checker->in->budget->path,
			       limit->line,
			       "\"%.200s\" now does %s times the work that it "
			       "did, which \"%s\" ignores; limit "
			       "\"max_j_per_work_increase_pct\" too",
			       limit->tag, leap_digits(work_b / work_a, 3).text,
			       limit->key);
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
	if (!ret)
		warn_of_work(checker, finding->limit, &old->values, &b->values);
	if (!ret && count == 1)
		leap_judge_relative(finding, leap_sample_sourced(old),
				    leap_sample_sourced(b), paired);
	else if (!ret)
		leap_judge_between_runs(finding, old, count,
					leap_sample_sourced(b));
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
		leap_judge_absolute(finding, &b);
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

size_t leap_check_drop_copies(struct leap_results *baselines, size_t count,
			      struct leap_diag *diag)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		size_t k = 0;

		while (k < kept &&
		       !leap_is_same_measurement(baselines[k].report,
						 baselines[i].report))
			k++;
		if (k == kept)
			baselines[kept++] = baselines[i];
		else
			leap_warn(
				diag,
				"%s: is the same measurement as %s, and counts "
				"once; give each baseline once",
				baselines[i].run->folder.text,
				baselines[k].run->folder.text);
	}
	return kept;
}

int leap_check_make(const struct leap_check_inputs *inputs,
		    struct leap_check *check, struct leap_diag *diag)
{
	const cJSON *first = commands_of(inputs->run);
	const struct checker checker = { inputs, check,
					 first ? first->valuestring : NULL,
					 diag };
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
