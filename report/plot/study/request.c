#include "report/plot/study/request.h"

static bool means_commands(const char *name)
{
	return name && !strcmp(name, "command");
}

static bool is_same(const struct leap_variable *a,
		    const struct leap_variable *b)
{
	return a->of == b->of && a->index == b->index;
}

static bool is_named(const struct leap_report *report, const char *const *names,
		     const struct leap_variable *variable)
{
	struct leap_diag unheard = { 0 };
	struct leap_variable named;

	for (size_t i = 0; i < LEAP_MOST_DIRECTIONS && names[i]; i++)
		if (!leap_variable_find(report, names[i], &named, &unheard) &&
		    is_same(&named, variable))
			return true;
	return false;
}

static bool is_metric(const struct leap_variable *variable)
{
	return variable->of == LEAP_OF_FACT &&
	       variable->index >= LEAP_FIXED_FACTS;
}

struct leap_chart_axis
leap_chart_directed(const struct leap_report *report,
		    const struct leap_chart_request *request,
		    struct leap_variable variable)
{
	bool users_own =
		variable.of == LEAP_OF_PARAMETER || is_metric(&variable);

	return (struct leap_chart_axis){
		.variable = variable,
		.higher_is_better =
			users_own ?
				!is_named(report, request->minimized,
					  &variable) :
				is_named(report, request->maximized, &variable),
	};
}

static int find_axis(const struct leap_report *report,
		     const struct leap_chart_request *request, const char *name,
		     struct leap_chart_axis *axis, struct leap_diag *diag)
{
	struct leap_variable variable = leap_variable_of(LEAP_OF_ENERGY);
	int ret = name ? leap_variable_find(report, name, &variable, diag) : 0;

	*axis = leap_chart_directed(report, request, variable);
	return ret;
}

static int find_axes(const struct leap_report *report,
		     const struct leap_chart_request *request,
		     struct leap_chart_plan *plan, struct leap_diag *diag)
{
	struct leap_chart_axis *axes = plan->axes;
	/* A ranking lies on its side, so its commands may be asked for as y. */
	bool turned = means_commands(request->names[LEAP_Y]);
	const char *x = request->names[turned ? LEAP_Y : LEAP_X];
	const char *y = request->names[turned ? LEAP_X : LEAP_Y];
	bool ranked = !x || means_commands(x);
	int ret = find_axis(report, request, y, &axes[LEAP_Y], diag);

	if (!ret && !ranked)
		ret = find_axis(report, request, x, &axes[LEAP_X], diag);
	axes[LEAP_X].logarithmic = !ranked && request->logarithmic[LEAP_X];
	axes[LEAP_Y].logarithmic = request->logarithmic[LEAP_Y] ||
				   (ranked && request->logarithmic[LEAP_X]);
	if (ranked)
		plan->kind = LEAP_CHART_RANKING;
	else if (request->pareto)
		plan->kind = LEAP_CHART_PARETO;
	else if (axes[LEAP_X].variable.of == LEAP_OF_PARAMETER)
		plan->kind = LEAP_CHART_SWEEP;
	else
		plan->kind = LEAP_CHART_SCATTER;
	return ret;
}

static int check_axes(const struct leap_chart_plan *plan, bool pareto,
		      struct leap_diag *diag)
{
	const struct leap_variable *y = &plan->axes[LEAP_Y].variable;

	if (pareto && plan->kind == LEAP_CHART_RANKING)
		return leap_fail(diag, -EINVAL,
				 "--pareto needs two quantities, as in --x "
				 "time --y energy");
	if (!pareto && y->of == LEAP_OF_PARAMETER)
		return leap_fail(diag, -EINVAL,
				 "\"%s\" is a parameter; give it as --x, and "
				 "what was measured as --y",
				 y->name);
	if (plan->kind != LEAP_CHART_RANKING &&
	    is_same(&plan->axes[LEAP_X].variable, y))
		return leap_fail(diag, -EINVAL,
				 "both axes would show \"%s\"; give --x and "
				 "--y different quantities",
				 y->name);
	return 0;
}

/* Returns why the plan has no use for a direction, or NULL. A page has no plan.
 */
static const char *why_needless(const struct leap_chart_plan *plan,
				const struct leap_variable *variable)
{
	if (!plan)
		return is_metric(variable) ? NULL :
					     "it is no metric, and a page's "
					     "fronts are of energy "
					     "against each metric";
	if (plan->kind == LEAP_CHART_SWEEP || plan->kind == LEAP_CHART_SCATTER)
		return "only a ranking or a front has a better direction, so "
		       "add --pareto";
	if (is_same(&plan->axes[LEAP_Y].variable, variable) ||
	    (plan->kind == LEAP_CHART_PARETO &&
	     is_same(&plan->axes[LEAP_X].variable, variable)))
		return NULL;
	return "it is not in the figure, so give the name of --x or --y";
}

static int check_directions(const struct leap_report *report,
			    const struct leap_chart_request *request,
			    const struct leap_chart_plan *plan,
			    struct leap_diag *diag)
{
	for (int i = 0; i < 2 * LEAP_MOST_DIRECTIONS; i++) {
		bool higher = i % 2;
		const char *name = higher ? request->maximized[i / 2] :
					    request->minimized[i / 2];
		struct leap_variable variable;
		const char *why;

		if (!name)
			continue;
		if (leap_variable_find(report, name, &variable, diag))
			return -ENOENT;
		why = higher && is_named(report, request->minimized,
					 &variable) ?
			      "it is minimized too, so give one of the two" :
			      why_needless(plan, &variable);
		if (why)
			return leap_fail(diag, -EINVAL, "--%s %s: %s",
					 higher ? "maximize" : "minimize", name,
					 why);
	}
	return 0;
}

int leap_chart_check_directions(const struct leap_report *report,
				const struct leap_chart_request *request,
				struct leap_diag *diag)
{
	return check_directions(report, request, NULL, diag);
}

int leap_chart_plan(const struct leap_report *report,
		    const struct leap_chart_request *request,
		    struct leap_chart_plan *plan, struct leap_diag *diag)
{
	int ret;

	*plan = (struct leap_chart_plan){ .tag = request->tag ?
							 request->tag :
							 LEAP_TAG_COMMAND };
	ret = find_axes(report, request, plan, diag);
	if (!ret)
		ret = check_axes(plan, request->pareto, diag);
	if (!ret)
		ret = check_directions(report, request, plan, diag);
	if (!ret)
		ret = leap_report_find_tag(report, plan->tag, diag);
	if (!ret)
		ret = leap_report_find_rail(report, request->rail, &plan->rail,
					    diag);
	if (!ret && (leap_is_sensed(&plan->axes[LEAP_Y].variable) ||
		     (plan->kind != LEAP_CHART_RANKING &&
		      leap_is_sensed(&plan->axes[LEAP_X].variable))))
		ret = leap_report_need_power(report, plan->rail, "to draw",
					     diag);
	return ret;
}
