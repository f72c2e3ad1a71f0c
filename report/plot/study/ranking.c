/* Draws a ranking: each command's name, point and value in a row. */
#include <math.h>

#include "report/plot/study/names.h"
#include "report/plot/study/parts.h"
#include "report/stats/rounding.h"

#define EM 8
#define SMALL_EM 7
#define ROW 11
#define AXIS 32
#define LABEL_SHARE 0.4 /* the most of the width that the names may take */
/* A longer ranking names only its ends, and squeezes the rows between. */
#define MOST_ROWS 60
#define FIRST_ROWS 25
#define LAST_ROWS 5
#define SQUEEZED_HEIGHT 110

static size_t squeezed_count(const struct leap_chart *chart)
{
	size_t count = chart->points.count;

	return count > MOST_ROWS ? count - FIRST_ROWS - LAST_ROWS : 0;
}

static bool is_squeezed(const struct leap_chart *chart, size_t rank)
{
	return rank >= FIRST_ROWS && rank < FIRST_ROWS + squeezed_count(chart);
}

static double row_height(const struct leap_chart *chart, size_t rank)
{
	return is_squeezed(chart, rank) ?
		       SQUEEZED_HEIGHT / (double)squeezed_count(chart) :
		       ROW;
}

/* The values share the axis's unit, unless they lie too far apart for it. */
static struct leap_phrase value_text(const struct leap_canvas *canvas,
				     size_t rank)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_estimate *at = &chart->points.at[rank].at[LEAP_Y];
	const struct leap_ruler *ruler = &canvas->rulers[LEAP_Y];
	const char *unit = chart->plan.axes[LEAP_Y].variable.unit;
	double margin = leap_estimate_margin(at);
	struct leap_phrase text;

	if (!*unit || ruler->least_size < ruler->factor / 1000)
		return leap_svg_measured(at->value, margin, unit);
	text = leap_rounded_text(at->value / ruler->factor,
				 margin / ruler->factor, "");
	return leap_phrase("%s %s", text.text, ruler->unit.text);
}

/* Returns the room that the names get. */
static double lay_out(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	double room_em = LABEL_SHARE * canvas->sheet.width / EM;
	double name_em = squeezed_count(chart) ? 7 : 0;
	struct leap_box *area = &canvas->area;
	double value_em = 0;

	/* The values need the unit before the ruler's length is known. */
	leap_ruler_make(chart, LEAP_Y, canvas->sheet.width,
			&canvas->rulers[LEAP_Y]);
	leap_names_trim(canvas, room_em);
	*area = (struct leap_box){ .y = canvas->sheet.y + 2 };
	for (size_t i = 0; i < chart->points.count; i++) {
		struct leap_phrase name =
			leap_name_of(canvas, &chart->points.at[i]);

		area->height += row_height(chart, i);
		if (is_squeezed(chart, i))
			continue;
		name_em = fmax(name_em, leap_svg_width_em(name.text));
		value_em = fmax(value_em,
				leap_svg_width_em(value_text(canvas, i).text));
	}
	area->x = LEAP_SVG_MARGIN + EM * fmin(name_em, room_em) + 5;
	area->width = canvas->sheet.width - area->x - LEAP_SVG_MARGIN - 4 -
		      fmin(SMALL_EM * value_em, canvas->sheet.width / 3);
	leap_ruler_make(chart, LEAP_Y, area->width, &canvas->rulers[LEAP_Y]);
	return room_em;
}

static void put_texts(struct leap_canvas *canvas, size_t rank, double y,
		      double room_em)
{
	const struct leap_chart_point *point = &canvas->chart->points.at[rank];
	const struct leap_box *area = &canvas->area;
	FILE *out = canvas->sheet.out;

	leap_canvas_grid(out, (struct leap_box){ area->x, y, area->width, 0 });
	leap_svg_text(out, area->x - 5, y + 2.8,
		      "class=\"name\" " LEAP_SVG_RIGHT_ALIGNED,
		      leap_name_fit(canvas, leap_name_of(canvas, point).text,
				    point->label, room_em)
			      .text,
		      room_em);
	leap_svg_text(out, canvas->sheet.width - LEAP_SVG_MARGIN, y + 2.5,
		      "class=\"value\" " LEAP_SVG_RIGHT_ALIGNED
		      " " LEAP_CHART_SMALL,
		      value_text(canvas, rank).text, INFINITY);
}

void leap_draw_ranking(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	double room_em = lay_out(canvas);
	const struct leap_box *area = &canvas->area;
	FILE *out = canvas->sheet.out;
	double top = area->y;

	leap_canvas_axis(canvas, LEAP_Y);
	leap_svg_line(out,
		      (struct leap_box){ area->x, area->y + area->height,
					 area->width, 0 },
		      LEAP_CHART_INK);
	if (squeezed_count(chart))
		leap_svg_text(
			out, area->x - 5,
			top + FIRST_ROWS * ROW + SQUEEZED_HEIGHT / 2.0,
			LEAP_SVG_RIGHT_ALIGNED " font-style=\"italic\"",
			leap_phrase("%zu more", squeezed_count(chart)).text,
			INFINITY);
	fprintf(out, "<g %s>\n", leap_canvas_colour(0));
	for (size_t i = 0; i < chart->points.count; i++) {
		const struct leap_chart_point *point = &chart->points.at[i];
		const struct leap_spot spot = {
			leap_canvas_place(canvas, LEAP_Y,
					  point->at[LEAP_Y].value),
			top + row_height(chart, i) / 2
		};
		bool squeezed = is_squeezed(chart, i);

		if (!squeezed)
			put_texts(canvas, i, spot.y, room_em);
		leap_canvas_point(canvas, point, spot,
				  (struct leap_chart_marker){
					  .radius = squeezed ? 0.8 : 2.2 });
		top += row_height(chart, i);
	}
	fputs("</g>\n", out);
	canvas->sheet.y = top + AXIS;
}
