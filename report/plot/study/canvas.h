/*
 * The sheet that a chart is drawn on, and what all kinds of chart draw on it.
 * Lengths are in points. Each colour has a class, by which the page changes it
 * for a dark background.
 */
#ifndef LEAP_REPORT_PLOT_STUDY_CANVAS_H
#define LEAP_REPORT_PLOT_STUDY_CANVAS_H

#include "report/plot/study/ruler.h"
#include "report/plot/svg_sheet.h"
#include "report/tables/shared_ends.h"

#define LEAP_MOST_CITED 64

#define LEAP_CHART_INK "stroke=\"currentColor\" stroke-width=\"0.5\""
#define LEAP_CHART_SMALL "font-size=\"7\""

struct leap_canvas {
	const struct leap_chart *chart;
	struct leap_svg_sheet sheet;
	struct leap_box area; /* within the axes */
	struct leap_ruler rulers[LEAP_AXES];
	struct leap_shared_ends ends; /* of all the labels; they are cut off */
	/* What the figure gives a number, and the notes spell out. */
	size_t cited_count;
	struct leap_citation {
		const char *text;
		const struct leap_chart_point *point; /* or NULL */
	} cited[LEAP_MOST_CITED];
	size_t unlabelled; /* points or categories that had no room for it */
};

/* A place on the sheet. */
struct leap_spot {
	double x;
	double y;
};

/* How a marker looks. */
struct leap_chart_marker {
	size_t shape;
	double radius;
	bool hollow;
	bool pale;
};

/*
 * Returns where a value lies on the sheet. One beyond the axis lies at its end.
 */
double leap_canvas_place(const struct leap_canvas *canvas, int axis,
			 double value);

/* Returns where a point of a sweep or a scatter lies. */
struct leap_spot leap_canvas_spot(const struct leap_canvas *canvas,
				  const struct leap_chart_point *point);

/* Returns the attributes that set the current colour to one of the series'. */
const char *leap_canvas_colour(size_t colour);

/* Draws a marker in the current colour. */
void leap_canvas_marker(FILE *out, struct leap_spot spot,
			struct leap_chart_marker marker);

/* Draws a point with its intervals and errors, and its values as a title. */
void leap_canvas_point(const struct leap_canvas *canvas,
		       const struct leap_chart_point *point,
		       struct leap_spot spot, struct leap_chart_marker marker);

/* Draws an axis with its grid, its labels and its title. */
void leap_canvas_axis(const struct leap_canvas *canvas, int axis);

/* Draws only the title, `below` the area or for y at the sheet's edge. */
void leap_canvas_title(const struct leap_canvas *canvas, int axis,
		       double below);

/* Draws a line of the grid. */
void leap_canvas_grid(FILE *out, struct leap_box line);

/*
 * Returns whether the point gets an asterisk: it is flagged or lost iterations,
 * and so has a note of its own.
 */
bool leap_point_is_starred(const struct leap_chart_point *point);

/* Returns a point's values, as in "ratio 3.1, energy 12.3 ± 0.4 mJ". */
struct leap_phrase leap_point_values(const struct leap_chart *chart,
				     const struct leap_chart_point *point);

#endif
