#include "report/plot/study/canvas.h"

#include <math.h>

#include "base/utf8.h"

#define EM 8
#define CAP 2.2
#define SHORTEST_BAR 0.1
#define CENTRED "text-anchor=\"middle\""

/* A ranking lies on its side, so its y runs across the sheet. */
static bool runs_across(const struct leap_canvas *canvas, int axis)
{
	return axis == LEAP_X || canvas->chart->plan.kind == LEAP_CHART_RANKING;
}

double leap_canvas_place(const struct leap_canvas *canvas, int axis,
			 double value)
{
	double share = leap_scale_share(&canvas->rulers[axis].scale, value);
	const struct leap_box *area = &canvas->area;

	return runs_across(canvas, axis) ? area->x + share * area->width :
					   area->y + (1 - share) * area->height;
}

struct leap_spot leap_canvas_spot(const struct leap_canvas *canvas,
				  const struct leap_chart_point *point)
{
	const struct leap_chart *chart = canvas->chart;
	double x = point->at[LEAP_X].value;

	/* The series of one category stand side by side. */
	if (chart->categories.count)
		x += 0.6 * (((double)point->series + 0.5) /
				    (double)chart->series_count -
			    0.5);
	return (struct leap_spot){ leap_canvas_place(canvas, LEAP_X, x),
				   leap_canvas_place(canvas, LEAP_Y,
						     point->at[LEAP_Y].value) };
}

const char *leap_canvas_colour(size_t colour)
{
	/* Okabe and Ito's, but for their yellow, which is too pale. */
	static const char *const colours[] = {
		"class=\"hue0\" color=\"#0072b2\"",
		"class=\"hue1\" color=\"#d55e00\"",
		"class=\"hue2\" color=\"#009e73\"",
		"class=\"hue3\" color=\"#cc79a7\"",
		"class=\"hue4\" color=\"#e69f00\"",
		"class=\"hue5\" color=\"#56b4e9\"",
		"class=\"hue6\" color=\"#333\"",
	};

	return colours[colour % LEAP_COUNT(colours)];
}

void leap_canvas_marker(FILE *out, struct leap_spot spot,
			struct leap_chart_marker marker)
{
	/* Each is about as large as a circle of radius 10. */
	static const char *const shapes[LEAP_CHART_MARKERS] = {
		"M-10 0a10 10 0 0 0 20 0a10 10 0 0 0-20 0z",
		"M-9-9h18v18h-18z",
		"M0-13L12 8H-12z",
		"M0-13L11 0L0 13L-11 0z",
		"M0 13L12-8H-12z",
		"M-3-12h6v9h9v6h-9v9h-6v-9h-9v-6h9z",
		"M0-4l7-7 4 4-7 7 7 7-4 4-7-7-7 7-4-4 7-7-7-7 4-4z",
		"M0-14L3-4H13L5 2L8 12L0 6L-8 12L-5 2L-13-4H-3z",
		"M-13 0L8-12V12z",
		"M13 0L-8-12V12z",
		"M-9-10H9L-9 10H9z",
		"M-11-9V9L11-9V9z",
	};

	fprintf(out,
		"<path transform=\"translate(%s %s) scale(%s)\" d=\"%s\" "
		"%s/>\n",
		leap_svg_pt(spot.x).text, leap_svg_pt(spot.y).text,
		leap_svg_pt(marker.radius / 10).text, shapes[marker.shape],
		marker.hollow ? "class=\"paper\" fill=\"#fff\" "
				"stroke=\"currentColor\" stroke-width=\"3\"" :
		marker.pale   ? "fill=\"currentColor\" fill-opacity=\"0.55\"" :
				"fill=\"currentColor\"");
}

/* Adds a bar to a path. An end that the axis cuts off has no cap. */
static void put_bar(const struct leap_canvas *canvas, int axis,
		    struct leap_spot spot, const double ends[2], double cap)
{
	bool across = runs_across(canvas, axis);
	FILE *out = canvas->sheet.out;

	for (int i = 0; i < 2; i++) {
		double at = leap_canvas_place(canvas, axis, ends[i]);

		leap_svg_step(out, i ? 'L' : 'M', across ? at : spot.x,
			      across ? spot.y : at);
	}
	for (int i = 0; i < 2 && cap > 0; i++) {
		double at = leap_canvas_place(canvas, axis, ends[i]);

		if (ends[i] < canvas->rulers[axis].scale.low)
			continue;
		leap_svg_step(out, 'M', across ? at : spot.x - cap,
			      across ? spot.y - cap : at);
		fprintf(out, "%c%s", across ? 'v' : 'h',
			leap_svg_pt(2 * cap).text);
	}
}

static void put_bars(const struct leap_canvas *canvas,
		     const struct leap_chart_point *point,
		     struct leap_spot spot, struct leap_chart_marker marker,
		     bool of_error)
{
	FILE *out = canvas->sheet.out;
	bool begun = false;

	for (int axis = 0; axis < LEAP_AXES; axis++) {
		const struct leap_estimate *at = &point->at[axis];
		double half = of_error ? at->err : at->ci_half;
		const double ends[] = { at->value - half, at->value + half };

		if (!(half > 0) ||
		    fabs(leap_canvas_place(canvas, axis, ends[0]) -
			 leap_canvas_place(canvas, axis, ends[1])) <
			    SHORTEST_BAR)
			continue;
		fputs(begun ? "" : "<path d=\"", out);
		begun = true;
		put_bar(canvas, axis, spot, ends,
			of_error ? 0 : fmin(CAP, marker.radius));
	}
	if (begun && of_error)
		fprintf(out,
			"\" class=\"error\" stroke=\"currentColor\" "
			"stroke-width=\"%s\" stroke-opacity=\"0.3\" "
			"stroke-linecap=\"butt\"/>\n",
			leap_svg_pt(1.5 * marker.radius).text);
	else if (begun)
		fputs("\" class=\"interval\" " LEAP_CHART_INK "/>\n", out);
}

bool leap_point_is_starred(const struct leap_chart_point *point)
{
	return point->flags || point->unbounded || point->partial ||
	       point->row->left_out_flags & ~(unsigned int)LEAP_FLAG_WARMUP;
}

struct leap_phrase leap_point_values(const struct leap_chart *chart,
				     const struct leap_chart_point *point)
{
	struct leap_phrase values = { "" };

	for (int i = chart->plan.kind <= LEAP_CHART_SWEEP; i < LEAP_AXES; i++) {
		const struct leap_variable *of = &chart->plan.axes[i].variable;
		const struct leap_estimate *at = &point->at[i];

		leap_append(values.text, sizeof(values.text), "%s%s %s",
			    *values.text ? ", " : "",
			    leap_utf8_shorten(of->name, 40).text,
			    leap_svg_measured(at->value,
					      leap_estimate_margin(at),
					      of->unit)
				    .text);
	}
	return values;
}

void leap_canvas_point(const struct leap_canvas *canvas,
		       const struct leap_chart_point *point,
		       struct leap_spot spot, struct leap_chart_marker marker)
{
	static const char *const standings[] = { " front", " near", " behind" };
	const struct leap_chart *chart = canvas->chart;
	FILE *out = canvas->sheet.out;

	fprintf(out, "<g class=\"point%s\"><title>",
		chart->plan.kind == LEAP_CHART_PARETO ?
			standings[point->standing] :
			"");
	leap_svg_put_text(out, leap_utf8_shorten(point->label, 200).text,
			  INFINITY);
	fputs(": ", out);
	leap_svg_put_text(out, leap_point_values(chart, point).text, INFINITY);
	if (point->flags)
		fprintf(out, " (%s)", leap_flag_names(point->flags, ',').text);
	fputs("</title>\n", out);
	put_bars(canvas, point, spot, marker, true);
	put_bars(canvas, point, spot, marker, false);
	leap_canvas_marker(out, spot, marker);
	if (leap_point_is_starred(point))
		leap_svg_text(out, spot.x + marker.radius, spot.y - 0.5,
			      "fill=\"currentColor\" " LEAP_CHART_SMALL, "*",
			      INFINITY);
	fputs("</g>\n", out);
}

void leap_canvas_grid(FILE *out, struct leap_box line)
{
	leap_svg_line(out, line,
		      "class=\"grid\" stroke=\"#ddd\" stroke-width=\"0.4\"");
}

void leap_canvas_title(const struct leap_canvas *canvas, int axis, double below)
{
	const struct leap_box *area = &canvas->area;
	const char *title = canvas->rulers[axis].title.text;
	double width = canvas->sheet.width;
	double half = fmin(width, EM * leap_svg_width_em(title)) / 2;

	if (runs_across(canvas, axis))
		leap_svg_text(canvas->sheet.out,
			      fmin(area->x + area->width / 2, width - half),
			      area->y + area->height + below, CENTRED, title,
			      width / EM);
	else
		leap_svg_text(canvas->sheet.out, -area->y - area->height / 2,
			      10, CENTRED " transform=\"rotate(-90)\"", title,
			      (area->height + 30) / EM);
}

static void put_tick(const struct leap_canvas *canvas, int axis,
		     const struct leap_tick *tick)
{
	const struct leap_box *area = &canvas->area;
	double at = leap_canvas_place(canvas, axis, tick->value);
	double half = EM * leap_svg_width_em(tick->label.text) / 2;
	bool across = runs_across(canvas, axis);
	struct leap_box line =
		across ? (struct leap_box){ at, area->y, 0, area->height } :
			 (struct leap_box){ area->x, at, area->width, 0 };
	FILE *out = canvas->sheet.out;

	fprintf(out, "<g class=\"tick %c\">", across ? 'x' : 'y');
	if (tick->value == 0 &&
	    (canvas->rulers[axis].floor < 0 ||
	     canvas->rulers[axis].scale.low == 0) &&
	    canvas->chart->plan.axes[axis].variable.of != LEAP_OF_PARAMETER)
		leap_svg_line(out, line, LEAP_CHART_INK);
	else
		leap_canvas_grid(out, line);
	if (!across)
		leap_svg_text(out, area->x - 3, at + 2.8,
			      LEAP_SVG_RIGHT_ALIGNED, tick->label.text,
			      INFINITY);
	else
		leap_svg_text(out, fmin(at, canvas->sheet.width - half),
			      area->y + area->height + 10, CENTRED,
			      tick->label.text, INFINITY);
	fputs("</g>\n", out);
}

void leap_canvas_axis(const struct leap_canvas *canvas, int axis)
{
	const struct leap_ruler *ruler = &canvas->rulers[axis];

	for (size_t i = 0; i < ruler->tick_count; i++)
		put_tick(canvas, axis, &ruler->ticks[i]);
	leap_canvas_title(canvas, axis, 22);
}
