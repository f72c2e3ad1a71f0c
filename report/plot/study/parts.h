/*
 * The parts of a chart's figure. Each draws at the canvas's current height, and
 * moves that down.
 */
#ifndef LEAP_REPORT_PLOT_STUDY_PARTS_H
#define LEAP_REPORT_PLOT_STUDY_PARTS_H

#include "report/plot/study/canvas.h"

/* Draws a ranking: a row for each command. */
void leap_draw_ranking(struct leap_canvas *canvas);

/* Draws any other chart, with its legend. Returns 0 or -ENOMEM. */
int leap_draw_plane(struct leap_canvas *canvas);

/* Draws the legend of such a chart, unless it needs none. */
void leap_draw_legend(struct leap_canvas *canvas);

/* Returns the attributes of the line for one of the chart's references. */
struct leap_phrase leap_reference_stroke(size_t index);

/* Returns how a point of a front's chart looks, given its shape. */
struct leap_chart_marker leap_standing_marker(enum leap_standing standing,
					      size_t shape);

/* Returns the corner of the front's step between two of its points. */
struct leap_spot leap_front_corner(const struct leap_canvas *canvas,
				   const struct leap_chart_point *left);

/*
 * Labels the front, and as many other points as a small scatter has room for.
 * No label covers another. Returns 0 or -ENOMEM.
 */
int leap_draw_labels(struct leap_canvas *canvas);

/* Writes the key, and whatever was left out or weakens the figure. */
void leap_draw_notes(struct leap_canvas *canvas);

#endif
