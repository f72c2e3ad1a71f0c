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

static int find_axis(const struct leap_report *report, const char *name,
		     struct leap_chart_axis *axis, struct leap_diag *diag)
{
	struct leap_variable variable = leap_variable_of(LEAP_OF_ENERGY);
	int ret = name ? leap_variable_find(report, name, &variable, diag) : 0;

	*axis = leap_chart_axis_of(variable);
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
	int ret = find_axis(report, y, &axes[LEAP_Y], diag);

	if (!ret && !ranked)
		ret = find_axis(report, x, &axes[LEAP_X], diag);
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

/* `directed` has a bit for each axis whose direction has been given. */
static int direct(const struct leap_report *report, const char *name,
		  bool higher, struct leap_chart_plan *plan,
		  unsigned int *directed, struct leap_diag *diag)
{
	bool ranked = plan->kind == LEAP_CHART_RANKING;
	struct leap_variable variable;
	int ret = name ? leap_variable_find(report, name, &variable, diag) : 0;

	if (!name || ret)
		return ret;
	if (!ranked && plan->kind != LEAP_CHART_PARETO)
		return leap_fail(diag, -EINVAL,
				 "only a ranking or a front has a better "
				 "direction; add --pareto, or leave out --%s",
				 higher ? "maximize" : "minimize");
	for (unsigned int i = ranked; i < LEAP_AXES; i++) {
		if (!is_same(&plan->axes[i].variable, &variable))
			continue;
		if (*directed & 1U << i)
			return leap_fail(diag, -EINVAL,
					 "\"%s\" has two directions; give it "
					 "one --minimize or --maximize",
					 name);
		*directed |= 1U << i;
		plan->axes[i].higher_is_better = higher;
		return 0;
	}
	return leap_fail(diag, -EINVAL,
			 "\"%s\" is not in the figure; give --%s the name of "
			 "--x or --y",
			 name, higher ? "maximize" : "minimize");
}

int leap_chart_plan(const struct leap_report *report,
		    const struct leap_chart_request *request,
		    struct leap_chart_plan *plan, struct leap_diag *diag)
{
	unsigned int directed = 0;
	int ret;

	*plan = (struct leap_chart_plan){ .tag = request->tag ?
							 request->tag :
							 LEAP_TAG_COMMAND };
	ret = find_axes(report, request, plan, diag);
	if (!ret)
		ret = check_axes(plan, request->pareto, diag);
	for (int i = 0; i < 2 * LEAP_AXES && !ret; i++)
		ret = direct(report,
			     i % 2 ? request->maximized[i / 2] :
				     request->minimized[i / 2],
			     i % 2, plan, &directed, diag);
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
