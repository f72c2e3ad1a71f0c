#include "report/compare/question.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

/* Work that differs by less than this share is not worth a warning. */
#define NOTABLE_WORK 0.01
#define STATE_WORK \
	"give each caliper its work, as with leap_caliper_work() or work=N"

/* Warns of each rail that has no joules, and fails if none has any. */
static int vet_rails(const struct leap_report *report, struct leap_diag *diag)
{
	size_t lacking = 0;

	for (size_t i = 0; i < report->rail_count; i++)
		lacking += leap_rail_lacks_power(report->board, i);
	if (lacking == report->rail_count)
		return leap_report_need_power(report, 0, "to compare", diag);
	for (size_t i = 0; i < report->rail_count; i++) {
		struct leap_diag why = { 0 };

		if (leap_report_need_power(report, i, "to compare", &why))
			leap_warn(diag, "%s", why.error);
	}
	return 0;
}

/* Each session of a study has a baseline of its own. */
static int vet_baselines(const struct leap_question *asked,
			 const struct leap_report *report,
			 struct leap_diag *diag)
{
	for (size_t i = 0; i < report->session_count || !i; i++) {
		const struct leap_report *own =
			report->session_count ? report->sessions[i].report :
						report;

		if (leap_report_only_closes_study(own))
			continue;
		for (size_t rail = 0; rail < report->rail_count; rail++)
			if (leap_question_wants(asked, report, rail) &&
			    isnan(own->idle[rail].mean_w))
				return leap_fail(
					diag, -ENOENT,
					"%s: has no idle baseline, which --of "
					"%s needs; measure with --idle SECONDS",
					own->run_name,
					leap_of_names[asked->of]);
	}
	return 0;
}

int leap_question_vet(const struct leap_question *asked,
		      struct leap_results run, struct leap_diag *diag)
{
	size_t rail;
	int ret = leap_report_find_rail(run.report, asked->rail, &rail, diag);

	if (ret || asked->of == LEAP_OF_TIME)
		return ret;
	ret = asked->rail ? leap_report_need_power(run.report, rail,
						   "to compare", diag) :
			    vet_rails(run.report, diag);
	if (!ret && leap_formula_of(asked->of).net)
		ret = vet_baselines(asked, run.report, diag);
	return ret;
}

bool leap_question_wants(const struct leap_question *asked,
			 const struct leap_report *report, size_t rail)
{
	size_t usual;

	if (asked->rail)
		return !strcmp(asked->rail, report->rail_names[rail]);
	if (asked->of != LEAP_OF_TIME)
		return !leap_rail_lacks_power(report->board, rail);
	leap_report_find_rail(report, NULL, &usual, &(struct leap_diag){ 0 });
	return rail == usual;
}

bool leap_question_fits(const struct leap_question *asked, struct leap_side a,
			struct leap_side b, struct leap_diag *diag)
{
	const struct leap_side *lacking =
		a.row->n && !(a.row->mean_work > 0) ? &a : &b;

	if (leap_formula_of(asked->of).per != LEAP_PER_WORK)
		return true;
	if (!leap_summary_states_work(a.row) &&
	    !leap_summary_states_work(b.row))
		return false;
	/* A side with no values gets a row, whose flags say why it has none. */
	if (!lacking->row->n || lacking->row->mean_work > 0)
		return true;
	leap_warn(diag, "%s: \"%s\" is not compared, since %s; " STATE_WORK,
		  lacking->name, lacking->row->tag,
		  lacking->row->mean_work == 0 ?
			  "its work is 0" :
			  "not all its calipers state their work");
	return false;
}

bool leap_ignores_work(struct leap_formula of, double work_a, double work_b)
{
	return of.per == LEAP_PER_UNIT && work_a > 0 &&
	       fabs(work_b / work_a - 1) > NOTABLE_WORK;
}

bool leap_work_differs(const struct leap_comparison *comparison,
		       const struct leap_contrast *row)
{
	return leap_ignores_work(leap_formula_of(comparison->asked.of),
				 row->a.work, row->b.work);
}

int leap_question_conclude(const struct leap_comparison *comparison,
			   struct leap_diag *diag)
{
	enum leap_of of = comparison->asked.of;

	if (!comparison->rows.count && leap_formula_of(of).per == LEAP_PER_WORK)
		return leap_fail(diag, -ENOENT,
				 "%s: no tag states its work on both sides, "
				 "which --of %s needs; " STATE_WORK,
				 comparison->b.report->run_name,
				 leap_of_names[of]);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct leap_contrast *row = &comparison->rows.at[i];

		if (!leap_work_differs(comparison, row))
			continue;
		leap_warn(diag,
			  "\"%s\" does %s times the work of \"%s\", so their "
			  "totals do not tell which is more efficient; use "
			  "`leap compare --of per-work`",
			  row->b.name,
			  leap_digits(row->b.work / row->a.work, 3).text,
			  row->a.name);
		break;
	}
	return 0;
}
