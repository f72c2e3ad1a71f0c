#include "report/tables/latex_fit.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "report/tables/latex_text.h"

#define MARK_EM 0.7
#define POINT_EM 0.28
#define DIGIT_EM 0.5

/* The sizes to try. */
static const struct leap_latex_size sizes[] = {
	{ "\\small", LEAP_LATEX_SMALL_EM_PT, INFINITY },
	{ "\\footnotesize", 8.5, 7 },
	{ "\\scriptsize", 7.98, 5.5 },
};

bool leap_latex_is_remark(const struct leap_paper_shown *shown)
{
	return shown->series->column.kind == LEAP_PAPER_REMARK;
}

static double heading_em(const struct leap_paper_shown *shown)
{
	return fmax(leap_latex_em(shown->series->column.heading),
		    leap_latex_em(shown->unit.text));
}

bool leap_latex_is_decimal(const char *number)
{
	return !strpbrk(number, "eN");
}

size_t leap_latex_fraction_of(const char *number)
{
	return leap_latex_is_decimal(number) ?
		       strlen(number + strcspn(number, ".")) :
		       0;
}

static double text_em(const struct leap_paper_shown *shown, size_t rows)
{
	double em = heading_em(shown);

	for (size_t row = 0; row < rows; row++) {
		const char *text = leap_paper_cell_at(shown->series, row).text;

		em = fmax(em, text ? leap_latex_em(text) : 0);
	}
	return em;
}

/* Numbers are aligned on their points. */
static struct leap_latex_extent measure(const struct leap_paper_shown *shown,
					size_t rows)
{
	struct leap_latex_extent extent = { 0 };
	double whole_em = 0;
	double interval_em = 0;

	if (shown->is_text)
		return (struct leap_latex_extent){ leap_latex_is_remark(shown) ?
							   MARK_EM :
							   text_em(shown, rows),
						   0 };
	for (size_t row = 0; row < rows; row++) {
		struct leap_paper_reading reading = leap_paper_read(shown, row);
		char *value = reading.value.text;

		extent.fraction =
			MAX(extent.fraction, leap_latex_fraction_of(value));
		value[strlen(value) - leap_latex_fraction_of(value)] = '\0';
		/* A minus is twice as wide as a hyphen. */
		whole_em = fmax(whole_em,
				leap_latex_em(value) + 0.4 * (*value == '-'));
		interval_em =
			fmax(interval_em, leap_latex_em(reading.interval.text));
	}
	if (extent.fraction)
		whole_em += POINT_EM + DIGIT_EM * ((double)extent.fraction - 1);
	extent.em = fmax(whole_em + interval_em, heading_em(shown));
	return extent;
}

bool leap_latex_wraps(const struct leap_latex_fit *layout, size_t column)
{
	const struct leap_paper_shown *shown =
		&layout->view->columns.at[column];

	return shown->is_text && !leap_latex_is_remark(shown) &&
	       layout->extents[column].em > layout->wrap_em;
}

double leap_latex_table_pt(const struct leap_latex_fit *layout)
{
	size_t count = layout->view->columns.count;
	double em = 0;

	for (size_t i = 0; i < count; i++)
		em += leap_latex_wraps(layout, i) ? layout->wrap_em :
						    layout->extents[i].em;
	/* A mark has no gap before it. */
	count -=
		count > 1 && leap_latex_is_remark(&layout->view->columns.at[1]);
	return em * layout->size->em_pt +
	       2 * LEAP_LATEX_GAP_PT * ((double)count - 1);
}

/* Wraps the columns of text as little as will do. Returns whether it fits. */
static bool wrap(struct leap_latex_fit *layout)
{
	layout->wrap_em = INFINITY;
	if (leap_latex_table_pt(layout) > LEAP_LATEX_PAGE_PT &&
	    isfinite(layout->size->narrowest_em))
		layout->wrap_em =
			floor(LEAP_LATEX_PAGE_PT / layout->size->em_pt);
	while (leap_latex_table_pt(layout) > LEAP_LATEX_PAGE_PT &&
	       layout->wrap_em > layout->size->narrowest_em)
		layout->wrap_em -= 0.5;
	return leap_latex_table_pt(layout) <= LEAP_LATEX_PAGE_PT;
}

/* Omits the intervals of the column that can best spare them, if one can. */
static bool omit_intervals(struct leap_latex_fit *layout)
{
	struct leap_paper_shown *all = layout->view->columns.at;
	size_t best = 0;
	int most = 0;

	for (size_t i = 0; i < layout->view->columns.count; i++)
		if (all[i].has_intervals &&
		    all[i].series->column.spare > most) {
			most = all[i].series->column.spare;
			best = i;
		}
	if (!most)
		return false;
	all[best].has_intervals = false;
	layout->extents[best] =
		measure(&all[best], layout->view->paper->row_count);
	layout->omits_intervals = true;
	return true;
}

/* Moves the columns that may go there to the notes, if all rows agree. */
static void fold(struct leap_latex_fit *layout)
{
	struct leap_paper_view *view = layout->view;
	size_t kept = 1;

	for (size_t i = 1; i < view->columns.count; i++) {
		const struct leap_paper_shown *shown = &view->columns.at[i];
		const struct leap_paper_series *series = shown->series;

		if (series->column.folds &&
		    leap_paper_is_constant(view->paper, series)) {
			view->labels = leap_paper_format(
				view->paper, "%s %s%s%s: %s.", view->labels,
				series->column.heading,
				LEAP_OPTIONAL(" ", *shown->unit.text ?
							   shown->unit.text :
							   NULL),
				shown->is_text ?
					series->cells.at->text :
					leap_paper_read(shown, 0).value.text);
			continue;
		}
		layout->extents[kept] = layout->extents[i];
		view->columns.at[kept++] = *shown;
	}
	view->columns.count = kept;
}

/* Marks are about a whole row, so they go beside its name. */
static void move_remarks(const struct leap_paper_view *view)
{
	struct leap_paper_shown *all = view->columns.at;
	struct leap_paper_shown last = all[view->columns.count - 1];

	if (!leap_latex_is_remark(&last) || view->columns.count < 2)
		return;
	memmove(all + 2, all + 1, (view->columns.count - 2) * sizeof(*all));
	all[1] = last;
}

bool leap_latex_fit(struct leap_latex_fit *layout)
{
	const struct leap_paper_view *view = layout->view;

	move_remarks(view);
	for (size_t i = 0; i < view->columns.count; i++)
		layout->extents[i] =
			measure(&view->columns.at[i], view->paper->row_count);
	layout->size = sizes;
	if (wrap(layout))
		return true;
	layout->size++;
	if (wrap(layout))
		return true;
	fold(layout);
	do {
		if (wrap(layout))
			return true;
	} while (omit_intervals(layout));
	layout->size++;
	return wrap(layout);
}
