#include "report/tables/paper_latex.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/tables/latex_text.h"

/* The text of a plain article is this wide, and has room for these lines. */
#define PAGE_PT 345
#define PAGE_LINES 40
#define GAP_PT 3 /* on each side of a column */
#define MARK_EM 0.7
#define POINT_EM 0.28
#define DIGIT_EM 0.5
#define LETTERS 26

/* The sizes to try, with the em of Computer Modern at each. */
static const struct size {
	const char *command;
	double em_pt;
	double narrowest_em; /* to which a column of text may be wrapped */
} sizes[] = {
	{ "\\small", 9.25, INFINITY },
	{ "\\footnotesize", 8.5, 7 },
	{ "\\scriptsize", 7.98, 5.5 },
};

/* The size of a column. */
struct extent {
	double em; /* before any wrapping */
	size_t fraction; /* the most characters from a value's point on */
};

struct layout {
	FILE *out;
	struct leap_paper_view *view;
	const struct size *size;
	struct extent *extents;
	double wrap_em; /* wider columns of text are wrapped to this */
	bool omits_intervals;
	/* The remarks of the present page, in order of their marks. */
	const char *remarks[PAGE_LINES];
	size_t remark_count;
};

static bool is_remark(const struct leap_paper_shown *shown)
{
	return shown->series->column.kind == LEAP_PAPER_REMARK;
}

static double heading_em(const struct leap_paper_shown *shown)
{
	return fmax(leap_latex_em(shown->series->column.heading),
		    leap_latex_em(shown->unit.text));
}

/* NA, and a number with an exponent, are aligned on their ends instead. */
static bool is_decimal(const char *number)
{
	return !strpbrk(number, "eN");
}

static size_t fraction_of(const char *number)
{
	return is_decimal(number) ? strlen(number + strcspn(number, ".")) : 0;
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
static struct extent measure(const struct leap_paper_shown *shown, size_t rows)
{
	struct extent extent = { 0 };
	double whole_em = 0;
	double interval_em = 0;

	if (shown->is_text)
		return (struct extent){ is_remark(shown) ? MARK_EM :
							   text_em(shown, rows),
					0 };
	for (size_t row = 0; row < rows; row++) {
		struct leap_paper_reading reading = leap_paper_read(shown, row);
		char *value = reading.value.text;

		extent.fraction = MAX(extent.fraction, fraction_of(value));
		value[strlen(value) - fraction_of(value)] = '\0';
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

static bool wraps(const struct layout *layout, size_t column)
{
	const struct leap_paper_shown *shown =
		&layout->view->columns.at[column];

	return shown->is_text && !is_remark(shown) &&
	       layout->extents[column].em > layout->wrap_em;
}

static double table_pt(const struct layout *layout)
{
	size_t count = layout->view->columns.count;
	double em = 0;

	for (size_t i = 0; i < count; i++)
		em += wraps(layout, i) ? layout->wrap_em :
					 layout->extents[i].em;
	/* A mark has no gap before it. */
	count -= count > 1 && is_remark(&layout->view->columns.at[1]);
	return em * layout->size->em_pt + 2 * GAP_PT * ((double)count - 1);
}

/* Wraps the columns of text as little as will do. Returns whether it fits. */
static bool wrap(struct layout *layout)
{
	layout->wrap_em = INFINITY;
	if (table_pt(layout) > PAGE_PT && isfinite(layout->size->narrowest_em))
		layout->wrap_em = floor(PAGE_PT / layout->size->em_pt);
	while (table_pt(layout) > PAGE_PT &&
	       layout->wrap_em > layout->size->narrowest_em)
		layout->wrap_em -= 0.5;
	return table_pt(layout) <= PAGE_PT;
}

/* Omits the intervals of the column that can best spare them, if one can. */
static bool omit_intervals(struct layout *layout)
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
static void fold(struct layout *layout)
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

	if (!is_remark(&last) || view->columns.count < 2)
		return;
	memmove(all + 2, all + 1, (view->columns.count - 2) * sizeof(*all));
	all[1] = last;
}

static bool fit(struct layout *layout)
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
	bool wrapped =
		wraps(layout, column) && leap_latex_em(text) > layout->wrap_em;

	if (wrapped)
		fprintf(layout->out, "\\parbox[t]{%sem}{\\raggedright ",
			leap_decimals(layout->wrap_em, 1).text);
	leap_latex_put(layout->out, text, wrapped ? layout->wrap_em : 0);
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
	size_t own = fraction_of(reading.value.text);

	put_figures(out, reading.value.text);
	if (own < fraction && is_decimal(reading.value.text))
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
	for (size_t i = 0; i < layout->view->columns.count; i++) {
		const struct leap_paper_shown *shown =
			&layout->view->columns.at[i];
		const char *text = leap_paper_cell_at(shown->series, row).text;

		fputs(i ? " & " : "", layout->out);
		if (!shown->is_text)
			put_number(layout->out, shown,
				   layout->extents[i].fraction, row);
		else if (text && is_remark(shown))
			put_remark(layout, text);
		else if (text)
			put_text(layout, i, text);
	}
	fputs(" \\\\\n", layout->out);
}

static void put_headings(const struct layout *layout, bool units)
{
	size_t count = layout->view->columns.count;

	for (size_t i = 0; i < count; i++) {
		const struct leap_paper_shown *shown =
			&layout->view->columns.at[i];
		const char *text = units ? shown->unit.text :
					   shown->series->column.heading;

		fputs(i ? " & " : "", layout->out);
		if (shown->has_intervals)
			fprintf(layout->out, "\\multicolumn{2}{c%s}{",
				i + 1 < count && !is_remark(shown + 1) ? "" :
									 "@{}");
		if (*text && !is_remark(shown))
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
	for (size_t i = 0; i < layout->view->columns.count; i++) {
		const struct leap_paper_shown *shown =
			&layout->view->columns.at[i];

		if (is_remark(shown))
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
	leap_latex_put(out, text, PAGE_PT / sizes->em_pt);
	fputc('\n', out);
}

static void put_notes(const struct layout *layout)
{
	const struct leap_paper *paper = layout->view->paper;

	fputs("\\par\\smallskip\\raggedright\n", layout->out);
	fputs(layout->remark_count ? "Flags:\n" : "", layout->out);
	for (size_t i = 0; i < layout->remark_count; i++) {
		put_mark(layout->out, i);
		leap_latex_put(layout->out, layout->remarks[i], 0);
		fputs(".\n", layout->out);
	}
	put_note(layout->out, layout->view->labels);
	for (size_t i = 0; i < paper->notes.count; i++)
		put_note(layout->out, paper->notes.at[i]);
	if (layout->omits_intervals)
		put_note(layout->out, "A mean without an interval ends at its "
				      "first uncertain digit.");
}

static double lines_of(const struct layout *layout, size_t row)
{
	double lines = 1;

	for (size_t i = 0; i < layout->view->columns.count; i++) {
		const char *text =
			leap_paper_cell_at(layout->view->columns.at[i].series,
					   row)
				.text;
		double share = text && wraps(layout, i) ?
				       leap_latex_em(text) / layout->wrap_em :
				       0;

		/* Lines that are broken between words are not full. */
		lines = fmax(lines, share > 1 ? ceil(1.25 * share) : 1);
	}
	return lines;
}

/* Writes a table of the rows that fit on a page, and returns the next row. */
static size_t put_page(struct layout *layout, size_t row)
{
	const struct leap_paper_view *view = layout->view;
	FILE *out = layout->out;
	double lines = lines_of(layout, row);
	size_t columns;

	fputs(row ? "\\clearpage\n" : "", out);
	fputs("\\begin{table}[htbp]\n\\caption{", out);
	leap_latex_put(out, view->paper->caption, 0);
	fprintf(out,
		"%s}\n\\centering%s\\setlength{\\tabcolsep}{%dpt}\\medskip\n",
		row ? " (Continued.)" : "", layout->size->command, GAP_PT);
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
	/* Captions and notes get rewritten, so this is in the tabular itself.
	 */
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
				 .view = view,
				 .extents = calloc(view->columns.count + 1,
						   sizeof(struct extent)) };

	view->paper->failed |= !layout.extents;
	if (!layout.extents)
		return;
	if (!fit(&layout))
		leap_warn(
			diag,
			"the table is about %s pt wide, and a plain article's "
			"text %d pt; delete some columns, or turn it sideways",
			leap_decimals(table_pt(&layout), 0).text, PAGE_PT);
	for (size_t row = 0; row < view->paper->row_count;)
		row = put_page(&layout, row);
	free(layout.extents);
}
