#include "report/tables/rounds_print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/number.h"
#include "base/utf8.h"
#include "report/stats/rounding.h"
#include "report/stats/stats.h"
#include "report/tags/estimate.h"

#define LABEL_WIDTH 10
#define CELL_WIDTH 14
#define BRIEF_CELL_WIDTH 8
/* A caliper outside the samples is averaged, since its time is known. */
#define NOT_AVERAGED (LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP | LEAP_FLAG_UNCLOSED)

/* What one table needs of one column. A `width` of 0 hides the column. */
struct total {
	int width;
	size_t count;
	double mean;
	double margin; /* of the mean; only the short text has it */
};

/* The times or the energies in one command's columns. */
struct table {
	FILE *out;
	const struct leap_report *report;
	const struct leap_rounds *rounds;
	bool brief;
	bool energy;
	struct leap_prefix prefix;
	struct total *totals; /* one for each column */
	double *values; /* room for one for each round */
};

static double value_of(const struct table *table,
		       const struct leap_round_cell *cell)
{
	if (!cell->calipers)
		return NAN;
	if (table->energy)
		return cell->energy_j;
	return cell->duration_s * (table->brief ? 1 : 1e6);
}

static struct leap_rounded figure(const struct table *table,
				  const struct total *column, double value)
{
	if (table->brief)
		return leap_round_to(value / table->prefix.factor,
				     column->margin / table->prefix.factor);
	return (struct leap_rounded){ table->energy ? leap_six_digits(value) :
						      leap_decimals(value, 1),
				      { "NA" } };
}

/*
 * Returns the mean error bound of a column's calipers. The effective window has
 * none of its own, so it gets that of all its command's.
 */
static double bound_j(const struct table *table, size_t column)
{
	const struct leap_round_column *of = &table->rounds->columns.at[column];
	const struct leap_report *report = table->report;
	bool window = !strcmp(of->tag, LEAP_TAG_EFFECTIVE);
	double largest_j = 0, sum_j = 0, count = 0;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		const struct leap_reading *reading = &leap_region_readings(
			report, region)[table->rounds->rail];

		if (region->caliper->command != of->command ||
		    isnan(reading->energy_err_j) ||
		    reading->flags & NOT_AVERAGED ||
		    (window ? *region->caliper->tag == '@' :
			      strcmp(region->caliper->tag, of->tag) != 0))
			continue;
		largest_j = fmax(largest_j, reading->energy_err_j);
		sum_j += reading->energy_err_j;
		count++;
	}
	return window ? largest_j : sum_j / count;
}

static struct total total_of(const struct table *table, size_t column)
{
	const struct leap_rounds *rounds = table->rounds;
	int width = leap_utf8_width(rounds->columns.at[column].tag);
	struct total total = { 0 };
	struct leap_estimate estimate = { 0 };
	double sum = 0, calipers = 0;

	for (size_t row = 0; row < rounds->rows.count; row++) {
		const struct leap_round_cell *cell =
			&rounds->rows.at[row].cells[column];

		if (isnan(value_of(table, cell)))
			continue;
		total.width = MAX(width,
				  table->brief ? BRIEF_CELL_WIDTH : CELL_WIDTH);
		if (cell->flags & NOT_AVERAGED)
			continue;
		table->values[total.count++] = value_of(table, cell);
		sum += value_of(table, cell);
		calipers += (double)cell->calipers;
	}
	total.mean = sum / (double)total.count;
	if (!table->brief)
		return total;
	estimate.ci_half =
		leap_stats_of_series(table->values, total.count).ci_half;
	if (table->energy)
		estimate.err =
			bound_j(table, column) * calipers / (double)total.count;
	total.margin = leap_estimate_margin(&estimate);
	return total;
}

static void put_cell(const struct table *table, size_t column, const char *text)
{
	int width = table->totals[column].width;

	if (width)
		leap_print(table->out, "  %*s", leap_utf8_field(text, width),
			   text);
}

static void put_label(const struct table *table, const char *label)
{
	leap_print(table->out, "%-*s", leap_utf8_field(label, LABEL_WIDTH),
		   label);
}

static void put_round(const struct table *table, const struct leap_round *row)
{
	unsigned int flags = 0;

	put_label(table, row->label);
	for (size_t i = 0; i < table->rounds->columns.count; i++) {
		const struct leap_round_cell *cell = &row->cells[i];
		struct leap_rounded got =
			figure(table, &table->totals[i], value_of(table, cell));

		put_cell(table, i, cell->calipers ? got.value.text : "-");
		if (table->totals[i].width && cell->calipers)
			flags |= cell->flags;
	}
	fprintf(table->out, "%s\n",
		leap_flags_note(table->energy ? flags : flags & NOT_AVERAGED)
			.text);
}

static void put_averages(const struct table *table)
{
	const struct total *totals = table->totals;
	size_t columns = table->rounds->columns.count;

	put_label(table, "average");
	for (size_t i = 0; i < columns; i++)
		put_cell(table, i,
			 figure(table, &totals[i], totals[i].mean).value.text);
	fputc('\n', table->out);
	if (table->brief) {
		put_label(table, "±");
		for (size_t i = 0; i < columns; i++)
			put_cell(table, i,
				 figure(table, &totals[i], totals[i].mean)
					 .half.text);
		fputc('\n', table->out);
	}
	put_label(table, "count");
	for (size_t i = 0; i < columns; i++)
		put_cell(table, i,
			 leap_phrase("%zu/%zu", totals[i].count,
				     table->rounds->rows.count)
				 .text);
	fputc('\n', table->out);
}

static void put_table(struct table *table, const char *command, bool energy)
{
	const struct leap_rounds *rounds = table->rounds;
	const struct leap_report *report = table->report;
	double largest = 0;
	bool is_empty = true;

	table->energy = energy;
	for (size_t i = 0; i < rounds->columns.count; i++) {
		table->totals[i] = rounds->columns.at[i].command == command ?
					   total_of(table, i) :
					   (struct total){ 0 };
		largest = fmax(largest, fabs(table->totals[i].mean));
		is_empty &= !table->totals[i].width;
	}
	if (is_empty && table->brief)
		return;
	table->prefix =
		table->brief ? leap_shared_prefix(largest, energy ? "J" : "s") :
			       (struct leap_prefix){ energy ? "" : "u", 1 };
	if (energy)
		leap_print(table->out, "Energy (%sJ) on %s%s%s%s\n",
			   table->prefix.symbol,
			   report->rail_names[rounds->rail],
			   LEAP_OPTIONAL(", of ", command),
			   report->simulated ? " (simulated)" : "");
	else
		leap_print(table->out, "Time (%ss)%s%s\n", table->prefix.symbol,
			   LEAP_OPTIONAL(", of ", command));
	put_label(table, "round");
	for (size_t i = 0; i < rounds->columns.count; i++)
		put_cell(table, i, rounds->columns.at[i].tag);
	fputc('\n', table->out);
	if (table->brief)
		put_averages(table);
	for (size_t row = 0; row < rounds->rows.count; row++)
		put_round(table, &rounds->rows.at[row]);
	if (!table->brief)
		put_averages(table);
}

int leap_rounds_text(FILE *out, const struct leap_report *report,
		     const struct leap_rounds *rounds, bool brief)
{
	const struct leap_round_column *columns = rounds->columns.at;
	struct table table = {
		out,
		report,
		rounds,
		brief,
		.totals =
			calloc(rounds->columns.count + 1, sizeof(struct total)),
		.values = calloc(rounds->rows.count + 1, sizeof(double)),
	};
	int ret = table.totals && table.values ? 0 : -ENOMEM;

	for (size_t i = 0; i < rounds->columns.count && !ret; i++) {
		size_t first = 0;

		while (columns[first].command != columns[i].command)
			first++;
		if (first < i)
			continue;
		fputs(i ? "\n" : "", out);
		put_table(&table, columns[i].command, brief);
		fputc('\n', out);
		put_table(&table, columns[i].command, !brief);
	}
	free(table.totals);
	free(table.values);
	return ret;
}

void leap_rounds_tidy(struct leap_table *table,
		      const struct leap_report *report,
		      const struct leap_rounds *rounds)
{
	static const char *const columns[] = {
		"run", "source",     "round",	 "tag",	  "rail",
		"n",   "duration_s", "energy_j", "flags", "command"
	};

	leap_table_begin(table, columns, LEAP_COUNT(columns));
	for (size_t i = 0; i < rounds->rows.count * rounds->columns.count;
	     i++) {
		const struct leap_round *row =
			&rounds->rows.at[i / rounds->columns.count];
		const struct leap_round_cell *cell =
			&row->cells[i % rounds->columns.count];
		const struct leap_round_column *column =
			&rounds->columns.at[i % rounds->columns.count];

		if (!cell->calipers)
			continue;
		leap_table_text(table, report->run_name);
		leap_table_text(table, report->source);
		leap_table_text(table, row->label);
		leap_table_text(table, column->tag);
		leap_table_text(table, report->rail_names[rounds->rail]);
		leap_table_number(table, (double)cell->calipers);
		leap_table_seconds(table, cell->duration_s);
		leap_table_number(table, cell->energy_j);
		leap_table_text(table, leap_flag_names(cell->flags, ',').text);
		leap_table_text(table, column->command);
	}
}
