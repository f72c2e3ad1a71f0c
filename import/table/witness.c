#include "import/table/witness.h"

#include "base/fields.h"
#include "base/minmax.h"
#include "base/number.h"
#include "import/glitches.h"
#include "import/table/pairing.h"

/* Two sensors of one load, or one sensor read in two ways, differ by less. */
#define SLACK 0.1
#define SHOWN_NAME_SIZE 40

static bool has_one_unit(const struct table_rails *rails, size_t index)
{
	const struct table_column *column = &rails->columns->at[index];

	return !column->garbled && column->unit_column == NO_COLUMN;
}

static void add_pair(struct table_witnesses *all, size_t power, size_t energy)
{
	const struct table_rails *rails = all->rails;
	struct witness pair = { .power = power,
				.supply = NO_COLUMN,
				.energy = energy,
				.last_w = NAN };

	if (rails->columns->at[power].unit.symbol == 'A') {
		pair.supply = pairing_supply(rails, power);
		if (pair.supply == NO_COLUMN &&
		    rails->layout->options->volts == 0)
			return;
	}
	if (!has_one_unit(rails, power) || !has_one_unit(rails, energy) ||
	    (pair.supply != NO_COLUMN && !has_one_unit(rails, pair.supply)))
		return;
	for (; pair.device < rails->columns->device_count &&
	       all->count < LEAP_MAX_RAILS;
	     pair.device++)
		all->at[all->count++] = pair;
}

void witnesses_find(struct table_witnesses *all,
		    const struct table_rails *rails)
{
	all->rails = rails;
	if (rails->clock->regular || rails->clock->duration_column != NO_COLUMN)
		return;
	for (size_t i = 0; i < rails->layout->width; i++) {
		size_t power = pairing_power(rails, i);

		if (power != NO_COLUMN && (rails_read_column(rails, i) ||
					   rails_read_column(rails, power)))
			add_pair(all, power, i);
	}
}

/* A column that makes no rail may hold anything, and is never refused. */
static double read_value(const struct table_rails *rails, size_t index)
{
	const struct table_column *column = &rails->columns->at[index];
	struct quantity cell = cell_quantity(layout_cell(rails->layout, index));

	if (!(fabs(cell.value) < SCPI_OVERFLOW) ||
	    (cell.value < 0 && rails->layout->dialect->negative_is_missing))
		return NAN;
	if (cell.unit.symbol && !column->unit_given)
		return cell.value * cell.unit.scale;
	return cell.value * column->unit.scale;
}

static inline double value_of(const struct table_rails *rails, size_t index)
{
	const struct table_cell *cell = layout_cell(rails->layout, index);

	if (cell->value >= 0 && cell->value < SCPI_OVERFLOW)
		return cell->value * rails->columns->at[index].unit.scale;
	return read_value(rails, index);
}

static double watts_of(const struct table_rails *rails,
		       const struct witness *pair)
{
	double value = value_of(rails, pair->power);

	if (rails->columns->at[pair->power].unit.symbol == 'W')
		return value;
	return value * (pair->supply == NO_COLUMN ?
				rails->layout->options->volts :
				value_of(rails, pair->supply));
}

static void add_step(struct witness *pair, const struct import_sink *sink,
		     double watts, double joules, double span_s)
{
	double swing_j = (watts - pair->last_w) * span_s / 2;
	double rise_j = joules - pair->last_j;
	double power_j = (watts + pair->last_w) * span_s / 2;

	if (isnan(power_j + rise_j))
		return;
	if (sink->stream->kind == LEAP_MEAN)
		power_j += sink->holds ? -swing_j : swing_j;
	else
		pair->squared_swings += swing_j * swing_j;
	pair->power_j += power_j;
	pair->sum_j += joules;
	/* A jump from a failed read of 0 would excuse any difference. */
	if (pair->last_j == 0 && rise_j > GLITCH_LONE * fabs(power_j)) {
		pair->rises_j += power_j;
		return;
	}
	pair->rises += rise_j > 0;
	pair->falls += rise_j < 0;
	/* Across a reset the counter says nothing, so it cannot disagree. */
	pair->rises_j += rise_j < 0 && power_j > 0 ? power_j : rise_j;
	pair->largest_rise_j = leap_max(pair->largest_rise_j, rise_j);
}

void witnesses_add_row(struct table_witnesses *all, size_t device, int64_t ns,
		       bool joined)
{
	for (struct witness *pair = all->at; pair < all->at + all->count;
	     pair++) {
		double watts;
		double joules;

		if (pair->device != device)
			continue;
		watts = watts_of(all->rails, pair);
		joules = value_of(all->rails, pair->energy);
		if (joined)
			add_step(pair, all->rails->sink, watts, joules,
				 (double)(ns - pair->last_ns) / 1e9);
		pair->last_w = watts;
		pair->last_j = joules;
		pair->last_ns = ns;
	}
}

/* A counter with few digits, or a slow one, may lag by a rise at each end. */
static bool agrees(const struct witness *pair, double joules)
{
	return fabs(pair->power_j - joules) <=
	       SLACK * fmax(fabs(pair->power_j), fabs(joules)) +
		       2 * pair->largest_rise_j +
		       2 * sqrt(pair->squared_swings);
}

void witnesses_report(const struct table_witnesses *all)
{
	for (const struct witness *pair = all->at; pair < all->at + all->count;
	     pair++) {
		const struct table_column *columns = all->rails->columns->at;
		bool counts = pair->rises > 2 * pair->falls;
		char power[SHOWN_NAME_SIZE];
		char energy[SHOWN_NAME_SIZE];

		/*
		 * Tools fill the columns that a machine lacks with a constant.
		 */
		if (!pair->rises || agrees(pair, pair->rises_j) ||
		    agrees(pair, pair->sum_j) ||
		    (pair->power_j == 0 &&
		     !rails_read_column(all->rails, pair->power)))
			continue;
		leap_copy_whole_characters(power, sizeof(power),
					   columns[pair->power].name);
		leap_copy_whole_characters(energy, sizeof(energy),
					   columns[pair->energy].name);
		sink_doubt(all->rails->sink,
			   "\"%s\" gives %s J and \"%s\" gives %s J, so they "
			   "disagree; check their units, and leave out the "
			   "wrong one with --unit %zu=none or --unit %zu=none",
			   power, leap_digits(pair->power_j, 4).text, energy,
			   leap_digits(counts ? pair->rises_j : pair->sum_j, 4)
				   .text,
			   pair->power, pair->energy);
	}
}
