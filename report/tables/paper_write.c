#include "report/tables/paper_write.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "report/tables/latex_text.h"
#include "report/tables/paper_latex.h"
#include "report/tables/row_writer.h"

static bool has_ends(const struct leap_paper_column *column)
{
	return column->kind == LEAP_PAPER_ESTIMATE ||
	       column->kind == LEAP_PAPER_RANGE;
}

static void put_csv_text(FILE *out, const char *text)
{
	if (!text)
		fputs("NA", out);
	else if (leap_looks_missing(text))
		fprintf(out, "\"%s\"", text);
	else
		leap_csv_put(out, text, "");
}

static void put_csv_keys(FILE *out, const struct leap_paper_column *column)
{
	const char *const keys[] = { column->key, column->low_key,
				     column->high_key };

	for (size_t i = 0; i < (has_ends(column) ? LEAP_COUNT(keys) : 1); i++) {
		fputs(i ? "," : "", out);
		put_csv_text(out, keys[i]);
	}
}

static void put_csv_cell(FILE *out, const struct leap_paper_series *series,
			 size_t row)
{
	struct leap_paper_cell cell = leap_paper_cell_at(series, row);
	struct leap_paper_figures figures;

	if (series->column.kind < LEAP_PAPER_COUNT) {
		put_csv_text(out, cell.text);
		return;
	}
	figures = leap_paper_round(series->column.kind, cell, 1);
	fputs(figures.value.text, out);
	if (has_ends(&series->column))
		fprintf(out, ",%s,%s", figures.low.text, figures.high.text);
}

static void write_csv(FILE *out, struct leap_paper *paper)
{
	LEAP_ARRAY(struct leap_paper_series) kept = { 0 };

	for (size_t i = 0; i < paper->columns.count; i++) {
		const struct leap_paper_series *series = &paper->columns.at[i];

		if (series->column.key &&
		    !(series->column.optional && leap_paper_is_empty(series)))
			paper->failed |= LEAP_PUSH(kept, *series) != 0;
	}
	for (size_t line = 0; line <= paper->row_count && !paper->failed;
	     line++)
		for (size_t i = 0; i < kept.count; i++) {
			if (line)
				put_csv_cell(out, &kept.at[i], line - 1);
			else
				put_csv_keys(out, &kept.at[i].column);
			fputc(i + 1 < kept.count ? ',' : '\n', out);
		}
	free(kept.at);
}

void leap_paper_escape(FILE *out, enum leap_paper_format format,
		       const char *text)
{
	if (format == LEAP_PAPER_LATEX)
		leap_latex_put(out, text, 0);
	else if (format == LEAP_PAPER_MARKDOWN)
		leap_put_markup(out, LEAP_MARKUP_MARKDOWN, text, strlen(text));
	else
		leap_utf8_put_printable(text, out);
}

/* A table of Markdown or of plain text, whose columns blanks align. */
struct grid {
	FILE *out;
	enum leap_paper_format format;
	const struct leap_paper_view *view;
	struct widths {
		int whole;
		int interval; /* with the blank before it */
	} * widths;
};

static const char *text_at(const struct leap_paper_shown *shown, size_t row)
{
	const char *text = leap_paper_cell_at(shown->series, row).text;

	return text ? text : "";
}

static int heading_width(const struct leap_paper_shown *shown)
{
	return leap_utf8_width(shown->series->column.heading) +
	       (*shown->unit.text ? 1 + leap_utf8_width(shown->unit.text) : 0);
}

static struct widths measure(const struct leap_paper_shown *shown, size_t rows)
{
	int interval = 0;
	int value = 2; /* Markdown's rule needs that much */

	for (size_t row = 0; row < rows; row++) {
		struct leap_paper_reading reading;

		if (shown->is_text) {
			value = MAX(value,
				    MIN(leap_utf8_width(text_at(shown, row)),
					LEAP_PAPER_WIDEST_TEXT));
			continue;
		}
		reading = leap_paper_read(shown, row);
		value = MAX(value, (int)strlen(reading.value.text));
		if (*reading.interval.text)
			interval =
				MAX(interval,
				    1 + leap_utf8_width(reading.interval.text));
	}
	return (struct widths){ MAX(value + interval, heading_width(shown)),
				interval };
}

static void pad(const struct grid *grid, int blanks)
{
	fprintf(grid->out, "%*s", MAX(blanks, 0), "");
}

static void begin_cell(const struct grid *grid, size_t column)
{
	if (grid->format == LEAP_PAPER_MARKDOWN)
		fputs(column ? " | " : "| ", grid->out);
	else if (column)
		pad(grid, 2);
}

static void end_line(const struct grid *grid)
{
	fputs(grid->format == LEAP_PAPER_MARKDOWN ? " |\n" : "\n", grid->out);
}

/* Renderers make mentions, links, emoji, dashes and quotes out of these. */
static bool needs_code(const char *text)
{
	return strpbrk(text, "@#:^\"'") || strstr(text, "--") ||
	       strstr(text, "...") || strstr(text, "www.");
}

/* Returns whether the cell is padded, which the last of a plain line is not. */
static bool is_padded(const struct grid *grid, size_t column, size_t count)
{
	return grid->format == LEAP_PAPER_MARKDOWN || column + 1 < count;
}

/* `count` is how many cells the line has. */
static void put_text(const struct grid *grid, size_t column, size_t count,
		     const char *text)
{
	if (grid->format == LEAP_PAPER_MARKDOWN && needs_code(text))
		leap_put_markdown_code(text, grid->out);
	else
		leap_paper_escape(grid->out, grid->format, text);
	if (grid->view->columns.at[column].is_text &&
	    is_padded(grid, column, count))
		pad(grid, grid->widths[column].whole - leap_utf8_width(text));
}

static void put_headings(const struct grid *grid)
{
	const struct leap_paper_shown *all = grid->view->columns.at;
	size_t count = grid->view->columns.count;

	for (size_t i = 0; i < count; i++) {
		begin_cell(grid, i);
		if (!all[i].is_text)
			pad(grid,
			    grid->widths[i].whole - heading_width(&all[i]));
		put_text(grid, i, count, all[i].series->column.heading);
		if (*all[i].unit.text)
			fprintf(grid->out, " %s", all[i].unit.text);
	}
	end_line(grid);
	if (grid->format != LEAP_PAPER_MARKDOWN)
		return;
	for (size_t i = 0; i < count; i++) {
		fputc('|', grid->out);
		for (int n = 0; n <= grid->widths[i].whole; n++)
			fputc('-', grid->out);
		fputc(all[i].is_text ? '-' : ':', grid->out);
	}
	fputs("|\n", grid->out);
}

/* A plain line ends with its last cell that is not empty. */
static size_t count_cells(const struct grid *grid, size_t row)
{
	const struct leap_paper_shown *all = grid->view->columns.at;
	size_t count = grid->view->columns.count;

	while (grid->format == LEAP_PAPER_PLAIN && count &&
	       all[count - 1].is_text && !*text_at(&all[count - 1], row))
		count--;
	return count;
}

static void put_row(const struct grid *grid, size_t row)
{
	const char *ink = grid->view->paper->ink;
	size_t count = count_cells(grid, row);

	for (size_t i = 0; i < count; i++) {
		const struct leap_paper_shown *shown =
			&grid->view->columns.at[i];
		const struct widths *widths = &grid->widths[i];
		struct leap_paper_reading reading;

		begin_cell(grid, i);
		if (shown->is_text) {
			bool is_inked = ink && shown->series->column.kind ==
						       LEAP_PAPER_REMARK;

			fputs(is_inked ? ink : "", grid->out);
			put_text(grid, i, count, text_at(shown, row));
			fputs(is_inked ? LEAP_RESET : "", grid->out);
			continue;
		}
		reading = leap_paper_read(shown, row);
		fprintf(grid->out, "%*s", widths->whole - widths->interval,
			reading.value.text);
		if (*reading.interval.text)
			fprintf(grid->out, " %s", reading.interval.text);
		if (is_padded(grid, i, count))
			pad(grid,
			    widths->interval - !!*reading.interval.text -
				    leap_utf8_width(reading.interval.text));
	}
	end_line(grid);
}

static void put_line(const struct grid *grid, const char *text)
{
	if (!text || !*text)
		return;
	leap_paper_escape(grid->out, grid->format, text);
	fputc('\n', grid->out);
}

static void write_grid(FILE *out, const struct leap_paper_view *view,
		       enum leap_paper_format format)
{
	struct leap_paper *paper = view->paper;
	const struct grid grid = { out, format, view,
				   calloc(view->columns.count + 1,
					  sizeof(struct widths)) };
	const char *gap = format == LEAP_PAPER_MARKDOWN ? "\n" : "";

	paper->failed |= !grid.widths;
	if (!grid.widths)
		return;
	for (size_t i = 0; i < view->columns.count; i++)
		grid.widths[i] =
			measure(&view->columns.at[i], paper->row_count);
	put_line(&grid, paper->caption);
	put_line(&grid, view->simulated);
	fputs(gap, out);
	put_headings(&grid);
	for (size_t row = 0; row < paper->row_count; row++)
		put_row(&grid, row);
	fputs(gap, out);
	put_line(&grid, view->labels);
	for (size_t i = 0; i < paper->notes.count; i++)
		put_line(&grid, paper->notes.at[i]);
	free(grid.widths);
}

int leap_paper_plain_width(struct leap_paper *paper)
{
	struct leap_paper_view view = leap_paper_view(paper);
	int width = 0;

	for (size_t i = 1; i < view.columns.count; i++)
		if (view.columns.at[i].series->column.kind != LEAP_PAPER_REMARK)
			width += 2 +
				 measure(&view.columns.at[i], paper->row_count)
					 .whole;
	free(view.columns.at);
	return width;
}

int leap_paper_write(FILE *out, struct leap_paper *paper,
		     enum leap_paper_format format, struct leap_diag *diag)
{
	struct leap_paper_view view = { 0 };

	if (!paper->row_count)
		return 0;
	if (!paper->failed && format != LEAP_PAPER_CSV)
		view = leap_paper_view(paper);
	if (!paper->failed && format == LEAP_PAPER_CSV)
		write_csv(out, paper);
	else if (!paper->failed && format == LEAP_PAPER_LATEX)
		leap_paper_latex(out, &view, diag);
	else if (!paper->failed)
		write_grid(out, &view, format);
	free(view.columns.at);
	return paper->failed ? leap_fail_memory(diag) : 0;
}
