#include "cli/plot_chart.h"

#include <math.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "report/plot/study/figure.h"
#include "report/tags/advice.h"

bool cli_chart_is_wanted(const struct cli_chart *chart)
{
	return chart->request.names[LEAP_X] || chart->request.names[LEAP_Y] ||
	       chart->request.pareto;
}

/* A page has fronts too, so it takes the directions. */
static const char *chart_option(const struct cli_chart *chart, bool for_page)
{
	const struct leap_chart_request *request = &chart->request;

	if (!for_page && (*request->minimized || *request->maximized))
		return *request->minimized ? "--minimize" : "--maximize";
	if (request->logarithmic[LEAP_X] || request->logarithmic[LEAP_Y])
		return request->logarithmic[LEAP_X] ? "--log-x" : "--log-y";
	return chart->width_inches > 0 ? "--width" : NULL;
}

static const char *timeline_option(const struct leap_selection *selection)
{
	if (isfinite(selection->from_s) || isfinite(selection->to_s))
		return isfinite(selection->from_s) ? "--from" : "--to";
	if (selection->quantity < LEAP_RAIL_QUANTITIES)
		return "--quantity";
	return selection->rep ? "--rep" : NULL;
}

int cli_chart_check(const struct cli_chart *chart,
		    const struct leap_selection *selection, bool for_page)
{
	bool wanted = cli_chart_is_wanted(chart);
	double inches = chart->width_inches;

	if (!wanted && chart_option(chart, for_page))
		return cli_usage_error(
			"plot", "%s is for a figure of a study; add --y NAME",
			chart_option(chart, for_page));
	if (wanted && timeline_option(selection))
		return cli_usage_error("plot",
				       "%s is for a plot over time, and not "
				       "for one of --x and --y",
				       timeline_option(selection));
	if (wanted && selection->rails.count > 1)
		return cli_usage_error("plot", "--x and --y draw one --rail");
	if (inches > 0 && (inches < LEAP_FIGURE_LEAST_INCHES ||
			   inches > LEAP_FIGURE_MOST_INCHES))
		return cli_usage_error("plot", "--width takes %d to %d inches",
				       LEAP_FIGURE_LEAST_INCHES,
				       LEAP_FIGURE_MOST_INCHES);
	return 0;
}

/* Warns of what weakens the rows that are drawn, and of no others. */
static int advise(const struct leap_chart *chart)
{
	struct leap_summary drawn = { .by_iteration = chart->by_iteration };
	int ret = 0;

	for (size_t i = 0; i < leap_chart_drawn_count(chart) && !ret; i++)
		ret = LEAP_PUSH(drawn.rows, *leap_chart_drawn(chart, i)->row);
	leap_advise(chart->report, &drawn, chart->plan.rail, &cli_diag);
	free(drawn.rows.at);
	return ret ? leap_fail_memory(&cli_diag) : 0;
}

int cli_chart_make(struct cli_chart *chart,
		   const struct leap_selection *selection,
		   const struct leap_analysis *analysis)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	struct leap_chart_request *request = &chart->request;
	struct leap_chart_plan plan;
	int ret;

	request->tag = selection->tag;
	request->rail = selection->rails.count ? *selection->rails.at : NULL;
	request->logarithmic[LEAP_X] |= selection->logarithmic;
	request->logarithmic[LEAP_Y] |= selection->logarithmic;
	ret = leap_chart_plan(report, request, &plan, &cli_diag);
	if (!ret)
		ret = leap_chart_make(report, leap_analysis_summary(analysis),
				      &plan, &chart->made, &cli_diag);
	return ret ? ret : advise(&chart->made);
}

int cli_chart_write(const struct cli_chart *chart, const cJSON *warnings,
		    FILE *out)
{
	return leap_figure_write(&chart->made,
				 chart->width_inches > 0 ?
					 chart->width_inches :
					 LEAP_FIGURE_USUAL_INCHES,
				 warnings, out);
}
