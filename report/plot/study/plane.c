/* Draws one quantity against a parameter or against another quantity. */
#include <math.h>

#include "report/plot/study/names.h"
#include "report/plot/study/parts.h"

#define EM 8
#define AXIS 32
#define TITLE 17 /* the room for the title of y */
#define RIGHT_MARGIN 8
#define REFERENCE_ROOM 7 /* for each one's point, beside the area */
#define CATEGORY_EM 12 /* the most that an upright name may take */
#define CROWD 150 /* more points than this are drawn smaller */

static void lay_out(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_ruler *y = &canvas->rulers[LEAP_Y];
	struct leap_ruler *x = &canvas->rulers[LEAP_X];
	struct leap_box *area = &canvas->area;
	double label_em = 0;

	area->y = canvas->sheet.y + 4;
	area->height = 90 + 0.3 * canvas->sheet.width;
	leap_ruler_make(chart, LEAP_Y, area->height, &canvas->rulers[LEAP_Y]);
	for (size_t i = 0; i < y->tick_count; i++)
		label_em = fmax(label_em,
				leap_svg_width_em(y->ticks[i].label.text));
	area->x = TITLE + EM * label_em + 3;
	area->width = canvas->sheet.width - area->x - RIGHT_MARGIN -
		      REFERENCE_ROOM * (double)chart->references.count;
	if (!chart->categories.count) {
		leap_ruler_make(chart, LEAP_X, area->width, x);
		return;
	}
	x->scale.low = -0.5;
	x->scale.high = (double)chart->categories.count - 0.5;
	x->title = leap_phrase("%s", chart->plan.axes[LEAP_X].variable.name);
}

/* Names that are too wide stand upright. Returns the height that they add. */
static double put_categories(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_box *area = &canvas->area;
	double each = area->width / (double)chart->categories.count;
	double bottom = area->y + area->height;
	size_t every = (size_t)ceil((EM + 1) / each);
	FILE *out = canvas->sheet.out;
	double widest_em = 0;
	double added;

	for (size_t i = 0; i < chart->categories.count; i++)
		widest_em = fmax(widest_em,
				 leap_svg_width_em(chart->categories.at[i]));
	added = EM * widest_em + 2 > each ?
			fmax(EM * fmin(widest_em, CATEGORY_EM) - 6, 1) :
			0;
	for (size_t i = 0; i < chart->categories.count; i += every) {
		const char *name = chart->categories.at[i];
		double x = leap_canvas_place(canvas, LEAP_X, (double)i);

		if (i && every == 1)
			leap_canvas_grid(
				out, (struct leap_box){ x - each / 2, area->y,
							0, area->height });
		if (added > 0)
			leap_svg_text(
				out, -bottom - 4, x + 2.8,
				"class=\"category\" " LEAP_SVG_RIGHT_ALIGNED
				" transform=\"rotate(-90)\"",
				leap_name_fit(canvas, name, name, CATEGORY_EM)
					.text,
				CATEGORY_EM);
		else
			leap_svg_text(
				out, x, bottom + 10,
				"class=\"category\" text-anchor=\"middle\"",
				name, INFINITY);
	}
	canvas->unlabelled = chart->categories.count -
			     (chart->categories.count + every - 1) / every;
	leap_canvas_title(canvas, LEAP_X, 22 + added);
	return added;
}

/* Each line ends in a point, which shows its interval and its error. */
static void put_references(const struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_box *area = &canvas->area;

	for (size_t i = 0; i < chart->references.count; i++) {
		const struct leap_chart_point *point = &chart->references.at[i];
		const struct leap_spot spot = {
			area->x + area->width +
				REFERENCE_ROOM * (double)(i + 1),
			leap_canvas_place(canvas, LEAP_Y,
					  point->at[LEAP_Y].value)
		};

		leap_svg_line(canvas->sheet.out,
			      (struct leap_box){ area->x, spot.y,
						 spot.x - area->x, 0 },
			      leap_reference_stroke(i).text);
		leap_canvas_point(canvas, point, spot,
				  (struct leap_chart_marker){ .radius = 1.5 });
	}
}

static void open_colour(const struct leap_canvas *canvas,
			const struct leap_chart_point *point)
{
	fprintf(canvas->sheet.out, "<g %s>\n",
		leap_canvas_colour(canvas->chart->styles[point->style].colour));
}

static struct leap_chart_marker marker_of(const struct leap_chart *chart,
					  const struct leap_chart_point *point)
{
	struct leap_chart_marker marker = { .shape = point->style,
					    .radius = 2.5 };

	if (chart->plan.kind == LEAP_CHART_PARETO) {
		marker = leap_standing_marker(point->standing, point->style);
		if (point->standing == LEAP_ON_FRONT)
			return marker;
	}
	if (chart->points.count > CROWD)
		marker.radius *= 0.65;
	return marker;
}

/* Draws the series that starts at `first`, and returns where the next does. */
static size_t put_series(const struct leap_canvas *canvas, size_t first)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_chart_point *points = chart->points.at;
	FILE *out = canvas->sheet.out;
	size_t end = first;

	while (end < chart->points.count &&
	       points[end].series == points[first].series)
		end++;
	open_colour(canvas, &points[first]);
	/* Nothing lies between two categories, so no line joins them. */
	if (!chart->categories.count && end - first > 1) {
		fputs("<path d=\"", out);
		for (size_t i = first; i < end; i++) {
			struct leap_spot at =
				leap_canvas_spot(canvas, &points[i]);

			leap_svg_step(out, i > first ? 'L' : 'M', at.x, at.y);
		}
		fprintf(out,
			"\" class=\"series\" fill=\"none\" "
			"stroke=\"currentColor\" stroke-width=\"%s\"/>\n",
			chart->points.count > CROWD ? "0.3" : "0.7");
	}
	for (size_t i = first; i < end; i++)
		leap_canvas_point(canvas, &points[i],
				  leap_canvas_spot(canvas, &points[i]),
				  marker_of(chart, &points[i]));
	fputs("</g>\n", out);
	return end;
}

struct leap_spot leap_front_corner(const struct leap_canvas *canvas,
				   const struct leap_chart_point *left)
{
	struct leap_spot from = leap_canvas_spot(canvas, left);
	struct leap_spot to = leap_canvas_spot(canvas, left + 1);

	/* The corner is the worse of the two on each axis. */
	return canvas->chart->plan.axes[LEAP_X].higher_is_better ?
		       (struct leap_spot){ from.x, to.y } :
		       (struct leap_spot){ to.x, from.y };
}

/* A slope would suggest that something between two points was measured. */
static void put_steps(const struct leap_canvas *canvas)
{
	const struct leap_chart_point *points = canvas->chart->points.at;
	struct leap_spot at = leap_canvas_spot(canvas, points);
	FILE *out = canvas->sheet.out;

	fputs("<path d=\"", out);
	leap_svg_step(out, 'M', at.x, at.y);
	for (size_t i = 1; i < canvas->chart->points.count &&
			   points[i].standing == LEAP_ON_FRONT;
	     i++) {
		at = leap_front_corner(canvas, &points[i - 1]);
		leap_svg_step(out, 'L', at.x, at.y);
		at = leap_canvas_spot(canvas, &points[i]);
		leap_svg_step(out, 'L', at.x, at.y);
	}
	fputs("\" class=\"steps\" fill=\"none\" stroke=\"currentColor\" "
	      "stroke-width=\"0.7\" stroke-opacity=\"0.6\"/>\n",
	      out);
}

/* The front is drawn last, so that nothing hides it. */
static void put_scatter(const struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;

	if (chart->plan.kind == LEAP_CHART_PARETO)
		put_steps(canvas);
	for (size_t i = chart->points.count; i--;) {
		const struct leap_chart_point *point = &chart->points.at[i];

		open_colour(canvas, point);
		leap_canvas_point(canvas, point,
				  leap_canvas_spot(canvas, point),
				  marker_of(chart, point));
		fputs("</g>\n", canvas->sheet.out);
	}
}

int leap_draw_plane(struct leap_canvas *canvas)
{
	const struct leap_chart *chart = canvas->chart;
	const struct leap_box *area = &canvas->area;

	leap_draw_legend(canvas);
	lay_out(canvas);
	canvas->sheet.y = area->y + area->height + AXIS;
	if (chart->categories.count)
		canvas->sheet.y += put_categories(canvas);
	else
		leap_canvas_axis(canvas, LEAP_X);
	leap_canvas_axis(canvas, LEAP_Y);
	leap_svg_rect(canvas->sheet.out, *area,
		      "class=\"area\" fill=\"none\" " LEAP_CHART_INK);
	if (chart->plan.kind != LEAP_CHART_SWEEP) {
		put_scatter(canvas);
		return leap_draw_labels(canvas);
	}
	put_references(canvas);
	for (size_t i = 0; i < chart->points.count;)
		i = put_series(canvas, i);
	return 0;
}
