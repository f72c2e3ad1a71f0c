#include "report/plot/study/figure.h"

#include <math.h>

#include "base/utf8.h"
#include "report/plot/study/parts.h"
#include "report/plot/svg_caveat.h"
#include "report/tables/paper_summary.h"

#define POINTS_PER_INCH 72

struct leap_phrase leap_figure_title(const struct leap_chart_plan *plan)
{
	struct leap_short_text y = leap_utf8_shorten(
		leap_variable_title(&plan->axes[LEAP_Y].variable), 80);

	if (plan->kind == LEAP_CHART_RANKING)
		return leap_phrase("%s of each command", y.text);
	return leap_phrase(
		"%s against %s%s", y.text,
		leap_utf8_shorten(plan->axes[LEAP_X].variable.name, 80).text,
		plan->kind == LEAP_CHART_PARETO ? ", with the Pareto front" :
						  "");
}

static void put_doubts(struct leap_canvas *canvas, const cJSON *warnings)
{
	const struct leap_chart_plan *plan = &canvas->chart->plan;
	const struct leap_board *board = canvas->chart->report->board;
	struct leap_svg_subject subject = { .report = canvas->chart->report };
	bool assumed = false;
	bool sensed = false;

	for (int i = plan->kind == LEAP_CHART_RANKING; i < LEAP_AXES; i++) {
		enum leap_of of = plan->axes[i].variable.of;

		sensed |= leap_is_sensed(&plan->axes[i].variable);
		subject.net |= of == LEAP_OF_NET || of == LEAP_OF_NET_PER_WORK;
	}
	subject.rails[plan->rail] = sensed;
	for (size_t i = 0; sensed && i < board->rail_count; i++)
		assumed |= leap_rail_counts_in(board, i, plan->rail) &&
			   leap_rail_assumes_supply(&board->rails[i]);
	leap_svg_caveats(&canvas->sheet, &subject, warnings);
	if (sensed && leap_paper_lacks_tolerance(board, plan->rail))
		leap_svg_note(&canvas->sheet,
			      "The error leaves out a sensor's tolerance, "
			      "which the board does not state.");
	if (assumed)
		leap_svg_note(&canvas->sheet, "A supply voltage is assumed.");
}

int leap_figure_write(const struct leap_chart *chart, double width_inches,
		      const cJSON *warnings, FILE *out)
{
	const struct leap_report *report = chart->report;
	struct leap_canvas canvas = { .chart = chart };
	int ret = leap_svg_begin(&canvas.sheet,
				 round(POINTS_PER_INCH * width_inches));

	if (ret)
		return ret;
	fputs("<g class=\"ink\" color=\"#000\" fill=\"#000\">\n",
	      canvas.sheet.out);
	canvas.sheet.y = 2;
	if (chart->plan.kind == LEAP_CHART_RANKING)
		leap_draw_ranking(&canvas);
	else
		ret = leap_draw_plane(&canvas);
	leap_draw_notes(&canvas);
	put_doubts(&canvas, warnings);
	if (report->session_count > 1)
		leap_svg_note(&canvas.sheet, "Pooled from %zu sessions.",
			      report->session_count);
	leap_svg_source(&canvas.sheet, report);
	fputs("</g>\n", canvas.sheet.out);
	return leap_svg_finish(&canvas.sheet,
			       leap_figure_title(&chart->plan).text,
			       report->simulated, out) ?
		       -ENOMEM :
		       ret;
}
