/* Fits the names of commands into a figure, without losing what they say. */
#ifndef LEAP_REPORT_PLOT_STUDY_NAMES_H
#define LEAP_REPORT_PLOT_STUDY_NAMES_H

#include "report/plot/study/canvas.h"

/*
 * If a label is wider than `room_em`, finds the words that all the labels share
 * at each end. The function below then cuts them off.
 */
void leap_names_trim(struct leap_canvas *canvas, double room_em);

/* Returns a point's label, with an ellipsis for what was cut off. */
struct leap_phrase leap_name_of(const struct leap_canvas *canvas,
				const struct leap_chart_point *point);

/*
 * Has the notes spell out the name of `point` or, if that is NULL, `text`.
 * Both must outlive the canvas. Returns the note's number, or 0 if there
 * are too many.
 */
size_t leap_name_cite(struct leap_canvas *canvas, const char *text,
		      const struct leap_chart_point *point);

/*
 * Returns `name` if it fits into `room_em`. Otherwise it has the notes spell
 * out `whole`, and returns `name` after the note's number, to be cut.
 */
struct leap_phrase leap_name_fit(struct leap_canvas *canvas, const char *name,
				 const char *whole, double room_em);

/* Writes the notes that the functions above call for. */
void leap_names_explain(struct leap_canvas *canvas);

#endif
