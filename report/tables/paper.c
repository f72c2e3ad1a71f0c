#include "report/tables/paper.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/string_pool.h"

static const struct leap_paper_cell empty = { NULL, NAN, NAN, NAN, NAN };

static const char *keep(struct leap_paper *paper, const char *text)
{
	const struct leap_pooled *entry;

	if (!text)
		return NULL;
	if (!paper->strings)
		paper->strings = leap_pool_new();
	entry = paper->strings ? leap_pool_intern(paper->strings, text) : NULL;
	paper->failed |= !entry;
	return entry ? entry->text : "";
}

void leap_paper_row(struct leap_paper *paper, bool simulated)
{
	paper->row_count++;
	paper->simulated_rows += simulated;
}

/* Returns NULL if memory runs out. */
static struct leap_paper_series *find_series(struct leap_paper *paper,
					     struct leap_paper_column column)
{
	struct leap_paper_series *all = paper->columns.at;
	size_t at;

	column.key = keep(paper, column.key);
	column.heading = keep(paper, column.heading);
	for (at = 0; at < paper->columns.count; at++)
		if (all[at].column.key == column.key &&
		    all[at].column.heading == column.heading)
			return &all[at];
	column.unit = keep(paper, column.unit ? column.unit : "");
	column.low_key = keep(paper, column.low_key);
	column.high_key = keep(paper, column.high_key);
	if (LEAP_PUSH(paper->columns, (struct leap_paper_series){ 0 }))
		return NULL;
	all = paper->columns.at;
	for (; at && all[at - 1].column.place > column.place; at--)
		all[at] = all[at - 1];
	all[at] = (struct leap_paper_series){ .column = column };
	return &all[at];
}

void leap_paper_put(struct leap_paper *paper, struct leap_paper_column column,
		    struct leap_paper_cell cell)
{
	struct leap_paper_series *series = find_series(paper, column);

	if (!series || LEAP_RESERVE(series->cells, paper->row_count)) {
		paper->failed = true;
		return;
	}
	while (series->cells.count < paper->row_count)
		series->cells.at[series->cells.count++] = empty;
	cell.text = keep(paper, cell.text);
	series->cells.at[paper->row_count - 1] = cell;
}

void leap_paper_text(struct leap_paper *paper, struct leap_paper_column column,
		     const char *text)
{
	struct leap_paper_cell cell = empty;

	cell.text = text;
	leap_paper_put(paper, column, cell);
}

void leap_paper_number(struct leap_paper *paper,
		       struct leap_paper_column column, double value)
{
	struct leap_paper_cell cell = empty;

	cell.value = value;
	leap_paper_put(paper, column, cell);
}

const char *leap_paper_format(struct leap_paper *paper, const char *format, ...)
{
	const char *kept;
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	paper->failed |= length < 0;
	if (length < 0)
		return "";
	kept = keep(paper, text);
	free(text);
	return kept;
}

void leap_paper_note(struct leap_paper *paper, const char *sentence)
{
	sentence = keep(paper, sentence);
	for (size_t i = 0; i < paper->notes.count; i++)
		if (paper->notes.at[i] == sentence)
			return;
	if (LEAP_PUSH(paper->notes, sentence))
		paper->failed = true;
}

struct leap_paper_cell
leap_paper_cell_at(const struct leap_paper_series *series, size_t row)
{
	return row < series->cells.count ? series->cells.at[row] : empty;
}

bool leap_paper_is_empty(const struct leap_paper_series *series)
{
	for (size_t row = 0; row < series->cells.count; row++)
		if (series->cells.at[row].text ||
		    isfinite(series->cells.at[row].value))
			return false;
	return true;
}

void leap_paper_free(struct leap_paper *paper)
{
	for (size_t i = 0; i < paper->columns.count; i++)
		free(paper->columns.at[i].cells.at);
	free(paper->columns.at);
	free((void *)paper->notes.at);
	leap_pool_free(paper->strings);
	*paper = (struct leap_paper){ 0 };
}
