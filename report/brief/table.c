#include "report/brief/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/utf8.h"
#include "report/compare/compare_print.h"
#include "report/tables/paper_summary.h"
#include "report/tables/paper_write.h"
#include "report/tables/shared_ends.h"
#include "report/tags/doubts.h"

/* Before names get narrower than this, a comparison gives up its interval. */
#define ROOMY_NAME 16
#define NARROWEST_NAME 12
/* Longer remarks run over on their own lines, and cost no other line room. */
#define WIDEST_REMARK 10

enum place {
	OF_NAME,
	OF_COUNT,
	OF_FIGURES,
	OF_METRICS,
	OF_CHANGE,
	OF_REMARKS
};

static const struct quantity {
	const char *heading;
	const char *unit;
	enum leap_of of;
	enum leap_paper_kind kind;
} quantities[] = {
	{ "energy", "J", LEAP_OF_ENERGY, LEAP_PAPER_ESTIMATE },
	{ "charge", "C", LEAP_OF_ENERGY, LEAP_PAPER_ESTIMATE },
	{ "net", "J", LEAP_OF_NET, LEAP_PAPER_ESTIMATE },
	{ "per work", "J", LEAP_OF_PER_WORK, LEAP_PAPER_ESTIMATE },
	{ "per work", "C", LEAP_OF_PER_WORK, LEAP_PAPER_ESTIMATE },
	{ "time", "s", LEAP_OF_TIME, LEAP_PAPER_ROUNDED },
	{ "power", "W", LEAP_OF_POWER, LEAP_PAPER_ROUNDED },
	{ "current", "A", LEAP_OF_POWER, LEAP_PAPER_ROUNDED },
};

/* Coulombs stand in for joules only on a rail that has none. */
static bool applies(const struct quantity *quantity,
		    const struct leap_summary_row *row)
{
	const struct leap_report *report = row->walk.report;

	if (*quantity->unit == 'A')
		return leap_report_has_current(report, row->rail);
	if (quantity->of == LEAP_OF_NET && isnan(row->net_j))
		return false;
	if (quantity->of == LEAP_OF_NET && !strcmp(row->tag, LEAP_TAG_IDLE))
		return false;
	if (quantity->of == LEAP_OF_PER_WORK && isnan(row->mean_work))
		return false;
	return *quantity->unit == 's' ||
	       (*quantity->unit == 'C') ==
		       leap_rail_lacks_power(report->board, row->rail);
}

static void put_figure(struct leap_paper *paper,
		       struct leap_paper_column column,
		       const struct leap_estimate *found)
{
	double margin = leap_estimate_margin(found);

	column.own_prefixes = true;
	leap_paper_put(paper, column,
		       (struct leap_paper_cell){ NULL, found->value, margin,
						 margin, NAN });
}

static void put_quantities(struct leap_paper *paper,
			   const struct leap_summary_row *row)
{
	for (size_t i = 0; i < LEAP_COUNT(quantities); i++) {
		const struct quantity *one = &quantities[i];
		const struct leap_variable variable = leap_variable_of(one->of);
		struct leap_estimate found = { .value = NAN };

		if (applies(one, row))
			paper->failed |=
				(strchr("CA", *one->unit) ?
					 leap_estimate_of_current(row, one->of,
								  &found) :
					 leap_estimate(row, &variable,
						       &found)) != 0;
		/* An empty column is put too, since that fixes the order. */
		put_figure(paper,
			   (struct leap_paper_column){ one->kind, one->unit,
						       one->heading, one->unit,
						       .place = OF_FIGURES },
			   &found);
	}
}

/* Returns a remark on each metric that some iteration lacks, or NULL. */
static const char *put_metrics(struct leap_paper *paper,
			       const struct leap_summary_row *row)
{
	const struct leap_study *study = &row->walk.report->study;
	const char *remarks = NULL;

	for (size_t i = 0; i < study->metrics.count; i++) {
		const struct leap_variable metric =
			leap_variable_at(study, study->parameters.count + i);
		struct leap_estimate found = { 0 };

		paper->failed |= leap_estimate(row, &metric, &found) != 0;
		put_figure(paper,
			   (struct leap_paper_column){ LEAP_PAPER_ESTIMATE,
						       "metric", metric.name,
						       .place = OF_METRICS },
			   &found);
		if (found.n && found.n < row->n)
			remarks = leap_paper_remark(
				paper, remarks,
				leap_paper_format(paper, "n = %zu for %s",
						  found.n, metric.name));
	}
	return remarks;
}

/* Returns the row's flags and doubts, each word once, or NULL. */
static const char *marks_of(struct leap_paper *paper,
			    const struct leap_summary_row *row,
			    unsigned int doubts)
{
	const char *marks = NULL;

	if (row->flags)
		marks = leap_paper_format(
			paper, "%s", leap_flag_names(row->flags, ',').text);
	for (enum leap_doubt doubt = 0; doubt < LEAP_DOUBTS; doubt++) {
		const char *name = leap_doubt_names[doubt];

		if (leap_doubts_have(doubts, doubt) &&
		    !(marks && strstr(marks, name)))
			marks = leap_paper_format(paper, "%s%s%s",
						  marks ? marks : "",
						  marks ? "," : "", name);
	}
	return marks;
}

/* Says what one of the row's values is, where `n` would mislead. */
static const char *units_of(struct leap_paper *paper,
			    const struct leap_summary_row *row)
{
	size_t counted = row->calipers - row->left_out;
	const char *remarks = NULL;

	if (row->n && counted > row->n)
		remarks = leap_paper_format(
			paper, "sum of %s",
			leap_digits((double)counted / (double)row->n, 6).text);
	if (row->n && row->iterations > row->n && !leap_left_out_of(row).count)
		remarks = leap_paper_remark(
			paper, remarks,
			leap_paper_format(paper, "in %zu of %zu iterations",
					  row->n, row->iterations));
	return remarks;
}

static const char *change_of(struct leap_paper *paper,
			     const struct leap_brief_line *line, bool in_full)
{
	struct leap_phrase cell;

	if (!line->contrast)
		return line->is_reference ? "reference" : NULL;
	if (in_full && leap_contrast_doubt(line->contrast))
		return leap_contrast_doubt(line->contrast);
	cell = leap_contrast_cell(line->contrast);
	if (!in_full && strstr(cell.text, " ("))
		*strstr(cell.text, " (") = '\0';
	return leap_paper_format(paper, "%s", cell.text);
}

static const char *name_of(struct leap_paper *paper,
			   const struct leap_summary_row *row,
			   const struct leap_shared_ends *ends)
{
	const char *command = row->command;

	if (command && ends)
		command = leap_paper_format(
			paper, "%s", leap_shared_ends_cut(ends, command).text);
	if (command && !strcmp(row->tag, LEAP_TAG_COMMAND))
		return command;
	return leap_paper_format(paper, "%s%s%s", row->tag,
				 LEAP_OPTIONAL(" of ", command));
}

static void put_line(struct leap_paper *paper,
		     const struct leap_brief_line *line, const char *heading)
{
	const struct leap_summary_row *row = line->row;
	const char *remarks = marks_of(paper, row, line->doubts);
	const char *left_out = leap_paper_left_out(paper, row);

	/* The report's heading says whether it is simulated. */
	leap_paper_row(paper, false);
	leap_paper_text(paper,
			(struct leap_paper_column){ LEAP_PAPER_TEXT, NULL,
						    heading, .place = OF_NAME },
			name_of(paper, row, NULL));
	leap_paper_number(paper,
			  (struct leap_paper_column){ LEAP_PAPER_COUNT, NULL,
						      "n", .place = OF_COUNT },
			  (double)row->n);
	put_quantities(paper, row);
	if (!strcmp(row->tag, LEAP_TAG_COMMAND))
		remarks = leap_paper_remark(paper, remarks,
					    put_metrics(paper, row));
	leap_paper_text(paper,
			(struct leap_paper_column){ LEAP_PAPER_TEXT, NULL,
						    "change",
						    .place = OF_CHANGE },
			change_of(paper, line, true));
	if (!row->n && !left_out)
		left_out = "only warm-ups";
	remarks = leap_paper_remark(paper, remarks, left_out);
	leap_paper_text(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_REMARK, NULL, "flags",
					    .place = OF_REMARKS },
		leap_paper_remark(paper, remarks, units_of(paper, row)));
}

static struct leap_paper_cell *cells_at(const struct leap_paper *paper,
					enum place place)
{
	struct leap_paper_series *series = paper->columns.at;

	while (series->column.place != (int)place)
		series++;
	return series->cells.at;
}

static int widest(const struct leap_paper *paper, enum place place)
{
	const struct leap_paper_cell *cells = cells_at(paper, place);
	int width = 0;

	for (size_t i = 0; i < paper->row_count; i++)
		if (cells[i].text)
			width = MAX(width, leap_utf8_width(cells[i].text));
	return width;
}

static int room_for_names(struct leap_paper *paper, int columns)
{
	int remarks = MIN(widest(paper, OF_REMARKS), WIDEST_REMARK);

	return MIN(columns - leap_paper_plain_width(paper) -
			   (remarks ? remarks + 2 : 0),
		   LEAP_PAPER_WIDEST_TEXT);
}

static void cut_shared_ends(struct leap_paper *paper,
			    const struct leap_brief_line *lines)
{
	struct leap_paper_cell *names = cells_at(paper, OF_NAME);
	struct leap_shared_ends ends = { 0 };

	for (size_t i = 0; i < paper->row_count; i++)
		if (lines[i].row->command)
			leap_shared_ends_add(&ends, lines[i].row->command);
	if (!leap_shared_ends_settle(&ends))
		return;
	for (size_t i = 0; i < paper->row_count; i++)
		names[i].text = name_of(paper, lines[i].row, &ends);
}

static int compare_addresses(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(const char *));
}

/* Equal texts of a table have equal pointers. */
static bool are_distinct(const char **texts, size_t count)
{
	qsort((void *)texts, count, sizeof(*texts), compare_addresses);
	for (size_t i = 1; i < count; i++)
		if (texts[i] == texts[i - 1])
			return false;
	return true;
}

static const char *shortened(struct leap_paper *paper, const char *name,
			     int room)
{
	if (leap_utf8_width(name) <= room)
		return name;
	return leap_paper_format(paper, "%s", leap_utf8_fit(name, room).text);
}

/* Names take more room than they have, rather than become alike. */
static void cut_middles(struct leap_paper *paper, int room)
{
	struct leap_paper_cell *names = cells_at(paper, OF_NAME);
	const char **cut = calloc(paper->row_count, sizeof(*cut));

	paper->failed |= !cut;
	for (; cut && room <= LEAP_PAPER_WIDEST_TEXT; room += 4) {
		for (size_t i = 0; i < paper->row_count; i++)
			cut[i] = shortened(paper, names[i].text, room);
		if (!are_distinct(cut, paper->row_count))
			continue;
		for (size_t i = 0; i < paper->row_count; i++)
			names[i].text = shortened(paper, names[i].text, room);
		break;
	}
	free((void *)cut);
}

static void fit(struct leap_paper *paper, const struct leap_brief_line *lines,
		int columns)
{
	const char *heading = paper->columns.at->column.heading;
	int whole = widest(paper, OF_NAME);
	int room = room_for_names(paper, columns);

	if (whole > room)
		cut_shared_ends(paper, lines);
	if (room < MIN(MAX(widest(paper, OF_NAME), (int)strlen(heading)),
		       ROOMY_NAME)) {
		for (size_t i = 0; i < paper->row_count; i++)
			cells_at(paper, OF_CHANGE)[i].text =
				change_of(paper, &lines[i], false);
		room = room_for_names(paper, columns);
	}
	for (size_t i = 0; i < paper->row_count && whole <= room; i++)
		cells_at(paper, OF_NAME)[i].text =
			name_of(paper, lines[i].row, NULL);
	room = MAX(room, NARROWEST_NAME);
	if (widest(paper, OF_NAME) > room)
		cut_middles(paper, room);
}

void leap_brief_table(struct leap_paper *paper, struct leap_brief_line *lines,
		      size_t count, int columns)
{
	for (size_t i = 0; i < count; i++)
		put_line(paper, &lines[i],
			 lines->row->command ? "command" : "tag");
	/* The report has its own notes. */
	paper->notes.count = 0;
	if (count && !paper->failed)
		fit(paper, lines, columns);
	for (size_t i = 0; i < count && !paper->failed; i++)
		lines[i].name = cells_at(paper, OF_NAME)[i].text;
}
