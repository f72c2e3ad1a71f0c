#include "report/tables/paper_latex.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/tables/latex_fit.h"
#include "report/tables/latex_text.h"

#define PAGE_LINES 40 /* of a table, on a page of a plain article */
#define LETTERS 26

struct layout {
	FILE *out;
	struct leap_latex_fit fit;
	/* The remarks of the present page, in order of their marks. */
	const char *remarks[PAGE_LINES];
	size_t remark_count;
};

static void put_mark(FILE *out, size_t index)
{
	fputs("\\textsuperscript{", out);
	for (size_t i = 0; i <= index / LETTERS; i++)
		fputc('a' + (int)(index % LETTERS), out);
	fputc('}', out);
}

static void put_remark(struct layout *layout, const char *text)
{
	size_t at = 0;

	while (at < layout->remark_count && layout->remarks[at] != text)
		at++;
	if (at == layout->remark_count)
		layout->remarks[layout->remark_count++] = text;
	put_mark(layout->out, at);
}

static void put_text(const struct layout *layout, size_t column,
		     const char *text)
{
	bool wrapped = leap_latex_wraps(&layout->fit, column) &&
		       leap_latex_em(text) > layout->fit.wrap_em;

	if (wrapped)
		fprintf(layout->out, "\\parbox[t]{%sem}{\\raggedright ",
			leap_decimals(layout->fit.wrap_em, 1).text);
	leap_latex_put(layout->out, text, wrapped ? layout->fit.wrap_em : 0);
	fputs(wrapped ? "\\strut}" : "", layout->out);
}

static void put_figures(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at == '-' && (at == text || at[-1] != 'e'))
			fputs("$-$", out);
		else if (*at == '<')
			fputs("$<$", out);
		else
			fputc(*at, out);
}

static void put_number(FILE *out, const struct leap_paper_shown *shown,
		       size_t fraction, size_t row)
{
	static const char padding[] = ".000000000000000000000000";
	static const char plus_minus[] = "± ";
	struct leap_paper_reading reading = leap_paper_read(shown, row);
	const char *interval = reading.interval.text;
	size_t own = leap_latex_fraction_of(reading.value.text);

	put_figures(out, reading.value.text);
	if (own < fraction && leap_latex_is_decimal(reading.value.text))
		fprintf(out, "\\phantom{%.*s}", (int)(fraction - own),
			padding + (own > 0));
	if (!shown->has_intervals)
		return;
	fputs(" & ", out);
	if (!strncmp(interval, plus_minus, strlen(plus_minus))) {
		fputs("$\\pm$\\,", out);
		interval += strlen(plus_minus);
	}
	put_figures(out, interval);
}

static void put_row(struct layout *layout, size_t row)
{
	for (size_t i = 0; i < layout->fit.view->columns.count; i++) {
		const struct leap_paper_shown *shown =
			&layout->fit.view->columns.at[i];
		const char *text = leap_paper_cell_at(shown->series, row).text;

		fputs(i ? " & " : "", layout->out);
		if (!shown->is_text)
			put_number(layout->out, shown,
				   layout->fit.extents[i].fraction, row);
		else if (text && leap_latex_is_remark(shown))
			put_remark(layout, text);
		else if (text)
			put_text(layout, i, text);
	}
	fputs(" \\\\\n", layout->out);
}

static void put_headings(const struct layout *layout, bool units)
{
	size_t count = layout->fit.view->columns.count;

	for (size_t i = 0; i < count; i++) {
		const struct leap_paper_shown *shown =
			&layout->fit.view->columns.at[i];
		const char *text = units ? shown->unit.text :
					   shown->series->column.heading;

		fputs(i ? " & " : "", layout->out);
		if (shown->has_intervals)
			fprintf(layout->out, "\\multicolumn{2}{c%s}{",
				i + 1 < count && !leap_latex_is_remark(shown +
								       1) ?
					"" :
					"@{}");
		if (*text && !leap_latex_is_remark(shown))
			put_text(layout, i, text);
		fputs(shown->has_intervals ? "}" : "", layout->out);
	}
	fputs(" \\\\\n", layout->out);
}

/* Begins the tabular, and returns how many columns LaTeX sees in it. */
static size_t begin_tabular(const struct layout *layout)
{
	size_t columns = 0;

	fputs("\\begin{tabular}{@{}", layout->out);
	for (size_t i = 0; i < layout->fit.view->columns.count; i++) {
		const struct leap_paper_shown *shown =
			&layout->fit.view->columns.at[i];

		if (leap_latex_is_remark(shown))
			fputs("@{\\,}l", layout->out);
		else if (shown->has_intervals)
			fputs("r@{\\,}l", layout->out);
		else
			fputc(shown->is_text ? 'l' : 'r', layout->out);
		columns += shown->has_intervals ? 2 : 1;
	}
	fputs("@{}}\n\\hline\\noalign{\\smallskip}\n", layout->out);
	return columns;
}

static void put_note(FILE *out, const char *text)
{
	if (!*text)
		return;
	leap_latex_put(out, text, LEAP_LATEX_PAGE_PT / LEAP_LATEX_SMALL_EM_PT);
	fputc('\n', out);
}

static void put_notes(const struct layout *layout)
{
	const struct leap_paper *paper = layout->fit.view->paper;

	fputs("\\par\\smallskip\\raggedright\n", layout->out);
	fputs(layout->remark_count ? "Flags:\n" : "", layout->out);
	for (size_t i = 0; i < layout->remark_count; i++) {
		put_mark(layout->out, i);
		leap_latex_put(layout->out, layout->remarks[i], 0);
		fputs(".\n", layout->out);
	}
	put_note(layout->out, layout->fit.view->labels);
	for (size_t i = 0; i < paper->notes.count; i++)
		put_note(layout->out, paper->notes.at[i]);
	if (layout->fit.omits_intervals)
		put_note(layout->out, "A mean without an interval is uncertain "
				      "in its last one or two digits.");
}

static double lines_of(const struct layout *layout, size_t row)
{
	double lines = 1;

	for (size_t i = 0; i < layout->fit.view->columns.count; i++) {
		const char *text =
			leap_paper_cell_at(
				layout->fit.view->columns.at[i].series, row)
				.text;
		double share =
			text && leap_latex_wraps(&layout->fit, i) ?
				leap_latex_em(text) / layout->fit.wrap_em :
				0;

		/* Lines that are broken between words are not full. */
		lines = fmax(lines, share > 1 ? ceil(1.25 * share) : 1);
	}
	return lines;
}

/* Writes a table of the rows that fit on a page, and returns the next row. */
static size_t put_page(struct layout *layout, size_t row)
{
	const struct leap_paper_view *view = layout->fit.view;
	FILE *out = layout->out;
	double lines = lines_of(layout, row);
	size_t columns;

	fputs(row ? "\\clearpage\n" : "", out);
	fputs("\\begin{table}[htbp]\n\\caption{", out);
	leap_latex_put(out, view->paper->caption, 0);
	fprintf(out,
		"%s}\n\\centering%s\\setlength{\\tabcolsep}{%dpt}\\medskip\n",
		row ? " (Continued.)" : "", layout->fit.size->command,
		LEAP_LATEX_GAP_PT);
	columns = begin_tabular(layout);
	put_headings(layout, false);
	put_headings(layout, true);
	fputs("\\noalign{\\smallskip}\\hline\\noalign{\\smallskip}\n", out);
	layout->remark_count = 0;
	do {
		put_row(layout, row++);
		lines += lines_of(layout, row);
	} while (row < view->paper->row_count && lines <= PAGE_LINES);
	fputs("\\noalign{\\smallskip}\\hline\\noalign{\\smallskip}\n", out);
	/* Captions and notes get rewritten, so the tabular says this. */
	if (view->simulated)
		fprintf(out,
			"\\multicolumn{%zu}{@{}l@{}}{\\rlap{\\textbf{%s}}} "
			"\\\\\n",
			columns, view->simulated);
	fputs("\\end{tabular}\n", out);
	put_notes(layout);
	fputs("\\end{table}\n", out);
	return row;
}

void leap_paper_latex(FILE *out, struct leap_paper_view *view,
		      struct leap_diag *diag)
{
	struct layout layout = { .out = out,
				 .fit.view = view,
				 .fit.extents = calloc(
					 view->columns.count + 1,
					 sizeof(struct leap_latex_extent)) };

	view->paper->failed |= !layout.fit.extents;
	if (!layout.fit.extents)
		return;
	if (!leap_latex_fit(&layout.fit))
		leap_warn(
			diag,
			"the table is about %s pt wide, and a plain article's "
			"text %d pt; delete some columns, or turn it sideways",
			leap_decimals(leap_latex_table_pt(&layout.fit), 0).text,
			LEAP_LATEX_PAGE_PT);
	for (size_t row = 0; row < view->paper->row_count;)
		row = put_page(&layout, row);
	free(layout.fit.extents);
}
