#include "report/tables/paper_view.h"

#include <math.h>
#include <string.h>

#include "report/stats/rounding.h"
#include "run/control.h"

/* People get a smaller p-value only as "less than". */
#define LEAST_P 0.001
/*
 * A mean gives up a digit only if three remain. With fewer, 128 and 150 would
 * read as 130 and 100.
 */
#define FEWEST_STEPS 100

bool leap_paper_is_constant(const struct leap_paper *paper,
			    const struct leap_paper_series *series)
{
	struct leap_paper_cell first = leap_paper_cell_at(series, 0);

	for (size_t row = 1; row < paper->row_count; row++) {
		struct leap_paper_cell cell = leap_paper_cell_at(series, row);

		if (cell.text != first.text ||
		    (!cell.text && cell.value != first.value))
			return false;
	}
	return true;
}

/* Returns the largest value of the columns that share this one's prefix. */
static double largest_with(const struct leap_paper *paper,
			   const struct leap_paper_column *column)
{
	double largest = 0;

	for (size_t i = 0; i < paper->columns.count; i++) {
		const struct leap_paper_series *other = &paper->columns.at[i];

		if (other->column.place != column->place ||
		    other->column.unit != column->unit)
			continue;
		for (size_t row = 0; row < other->cells.count; row++)
			largest =
				fmax(largest, fabs(other->cells.at[row].value));
	}
	return largest;
}

static struct leap_paper_shown show(const struct leap_paper *paper,
				    const struct leap_paper_series *series)
{
	const struct leap_paper_column *column = &series->column;
	struct leap_paper_shown shown = { .series = series,
					  .factor = 1,
					  .is_text = column->kind <
						     LEAP_PAPER_COUNT };

	if (*column->unit && !column->own_prefixes) {
		struct leap_prefix prefix = leap_shared_prefix(
			largest_with(paper, column), column->unit);

		shown.factor = prefix.factor;
		shown.unit = leap_phrase("(%s%s)", prefix.symbol, column->unit);
	}
	if (column->kind != LEAP_PAPER_ESTIMATE &&
	    column->kind != LEAP_PAPER_RANGE)
		return shown;
	shown.has_intervals = true;
	for (size_t row = 0; row < series->cells.count; row++)
		if (*leap_paper_read(&shown, row).interval.text)
			return shown;
	shown.has_intervals = false;
	return shown;
}

struct leap_paper_view leap_paper_view(struct leap_paper *paper)
{
	struct leap_paper_view view = { .paper = paper, .labels = "" };

	if (paper->simulated_rows)
		view.simulated =
			paper->simulated_rows == paper->row_count ?
				"All figures are simulated, and not measured." :
				"The rows whose source is simulated were not "
				"measured.";
	for (size_t i = 0; i < paper->columns.count; i++) {
		const struct leap_paper_series *series = &paper->columns.at[i];
		const char *first = leap_paper_cell_at(series, 0).text;

		if (!series->column.heading || leap_paper_is_empty(series))
			continue;
		if (series->column.kind != LEAP_PAPER_LABEL ||
		    !leap_paper_is_constant(paper, series))
			paper->failed |= LEAP_PUSH(view.columns,
						   show(paper, series)) != 0;
		else if (strcmp(first, LEAP_TAG_COMMAND) != 0)
			view.labels = leap_paper_format(
				paper, "%s%s%s: %s.", view.labels,
				*view.labels ? " " : "", series->column.heading,
				first);
	}
	return view;
}

/* An interval of a ratio that excludes 1 must not be rounded to reach it. */
static void keep_off_one(struct leap_paper_figures *figures,
			 struct leap_paper_cell cell)
{
	double low = cell.value - cell.below;
	double high = cell.value + cell.above;
	struct leap_rounded_range range =
		leap_round_range(cell.value, low, high, 1);
	double shown;

	if (low > 1 && !leap_parse_double(figures->low.text, &shown) &&
	    shown <= 1)
		figures->low = range.low;
	if (high < 1 && !leap_parse_double(figures->high.text, &shown) &&
	    shown >= 1)
		figures->high = range.high;
}

struct leap_paper_figures leap_paper_round(enum leap_paper_kind kind,
					   struct leap_paper_cell cell,
					   double factor)
{
	struct leap_paper_figures out = {
		{ "NA" }, { "NA" }, { "NA" }, { "NA" }
	};
	double value = cell.value / factor;
	double half = fmin(cell.below, cell.above) / factor;
	double doubt = half;

	if (kind == LEAP_PAPER_COUNT) {
		out.value = leap_decimals(value, 0);
	} else if (kind == LEAP_PAPER_BOUND) {
		out.value = leap_round_bound(value);
	} else if (kind == LEAP_PAPER_P_VALUE) {
		out.value = leap_digits(value, 2);
	} else {
		out.half = leap_round_to(value, half).half;
		/* Without any scatter, a sensor's error sets the digits. */
		if (cell.err > 0 &&
		    (!isfinite(half) || !strcmp(out.half.text, "0")))
			doubt = cell.err / factor;
		out.value = leap_round_to(value, doubt).value;
		out.low =
			leap_round_to(value - cell.below / factor, doubt).value;
		out.high =
			leap_round_to(value + cell.above / factor, doubt).value;
	}
	if (kind == LEAP_PAPER_RANGE)
		keep_off_one(&out, cell);
	return out;
}

/* Returns the worth of the last digit that `doubt` leaves, or NAN. */
static double last_step(double doubt)
{
	return pow(10, floor(log10(doubt)) - 1);
}

static struct leap_paper_reading read_cell(const struct leap_paper_shown *shown,
					   size_t row)
{
	enum leap_paper_kind kind = shown->series->column.kind;
	struct leap_paper_cell cell = leap_paper_cell_at(shown->series, row);
	struct leap_paper_figures figures =
		leap_paper_round(kind, cell, shown->factor);
	struct leap_paper_reading out = { .value = figures.value };
	bool is_exact = !strcmp(figures.half.text, "0");

	if (kind == LEAP_PAPER_P_VALUE && cell.value < LEAST_P)
		out.value = (struct leap_numeral){ "<0.001" };
	if (kind < LEAP_PAPER_ESTIMATE || kind > LEAP_PAPER_ROUNDED || is_exact)
		return out;
	if (!shown->has_intervals || !isfinite(cell.value + cell.below)) {
		/* A number on its own ends at its first uncertain digit. */
		cell.below = cell.above = 10 * cell.below;
		cell.err *= 10;
		figures = leap_paper_round(kind, cell, shown->factor);
		if (fabs(cell.value) >=
		    FEWEST_STEPS * last_step(isfinite(cell.below) ? cell.below :
								    cell.err))
			out.value = figures.value;
	} else if (kind == LEAP_PAPER_RANGE) {
		out.interval = leap_phrase("[%s, %s]", figures.low.text,
					   figures.high.text);
	} else {
		out.interval = leap_phrase("± %s", figures.half.text);
	}
	return out;
}

struct leap_paper_reading leap_paper_read(const struct leap_paper_shown *shown,
					  size_t row)
{
	const struct leap_paper_column *column = &shown->series->column;
	struct leap_paper_cell cell = leap_paper_cell_at(shown->series, row);
	struct leap_paper_shown own = *shown;
	struct leap_paper_reading out;
	struct leap_prefix prefix;

	if (!column->own_prefixes || !*column->unit || !isfinite(cell.value))
		return read_cell(shown, row);
	prefix = leap_shared_prefix(fmax(fabs(cell.value), cell.below),
				    column->unit);
	own.factor = prefix.factor;
	out = read_cell(&own, row);
	leap_append(out.interval.text, sizeof(out.interval.text), "%s%s%s",
		    *out.interval.text ? " " : "", prefix.symbol, column->unit);
	return out;
}
