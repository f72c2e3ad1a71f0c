#include "report/plot/study/ruler.h"

#include <math.h>

#include "base/utf8.h"
#include "report/plot/svg_pen.h"
#include "report/stats/rounding.h"

#define EM 8
#define MARGIN 0.05
#define LABEL_MARGIN 0.1 /* leaves room for the labels of a front */
#define LEAST_SPAN 1e-6 /* as a share of the values */
#define TICK_SPACING 36
#define LONGEST_TICK 12 /* characters */
#define ROUNDING 1e-9

/* What an axis must hold. */
struct extent {
	double least; /* of the values */
	double most;
	double least_size; /* of those that are not zero */
	double low; /* of the bars too */
	double positive_low; /* the same, but for bars that near zero */
	double high;
};

const char *leap_variable_title(const struct leap_variable *variable)
{
	static const char *const measured[LEAP_OF_FACT] = {
		"Energy",
		"Net energy",
		"Time",
		"Mean power",
		"Energy per unit of work",
		"Net energy per unit of work",
	};
	static const char *const facts[LEAP_FIXED_FACTS] = {
		"User CPU time", "System CPU time", "Peak memory",
		"Temperature",	 "Frequency",	    "Others' CPU time",
	};

	if (variable->of < LEAP_OF_FACT)
		return measured[variable->of];
	return variable->of == LEAP_OF_FACT &&
			       variable->index < LEAP_FIXED_FACTS ?
		       facts[variable->index] :
		       variable->name;
}

static void extend(struct extent *extent, const struct leap_estimate *at)
{
	double reach = fmax(fmax(at->ci_half, at->err), 0);

	extent->least = fmin(extent->least, at->value);
	extent->most = fmax(extent->most, at->value);
	if (at->value != 0)
		extent->least_size = fmin(extent->least_size, fabs(at->value));
	extent->low = fmin(extent->low, at->value - reach);
	extent->positive_low = fmin(extent->positive_low,
				    fmax(at->value - reach, at->value / 4));
	extent->high = fmax(extent->high, at->value + reach);
}

static struct extent extent_of(const struct leap_chart *chart, int axis)
{
	struct extent extent = { INFINITY, -INFINITY, INFINITY,
				 INFINITY, INFINITY,  -INFINITY };

	for (size_t i = 0; i < chart->points.count; i++)
		extend(&extent, &chart->points.at[i].at[axis]);
	for (size_t i = 0; axis == LEAP_Y && i < chart->references.count; i++)
		extend(&extent, &chart->references.at[i].at[axis]);
	return extent;
}

static void fit_linear(struct leap_scale *scale, struct extent extent,
		       bool from_zero, double margin)
{
	double size = fmax(fabs(extent.low), fabs(extent.high));
	double low = extent.low;
	double high = extent.high;

	if (high - low <= LEAST_SPAN * size) {
		low -= size / 10;
		high += size > 0 ? size / 10 : 1;
	}
	if (from_zero) {
		low = fmin(low, 0);
		high = fmax(high, 0);
	}
	scale->span = high - low;
	scale->low = from_zero && low == 0 ? 0 : low - margin * scale->span;
	scale->high = high + margin * scale->span;
}

static void fit_logarithmic(struct leap_scale *scale, struct extent extent,
			    double margin)
{
	double ratio = extent.high / extent.positive_low;
	double beyond = ratio > 1 + LEAST_SPAN ? pow(ratio, margin) : 2;

	scale->logarithmic = true;
	scale->low = extent.positive_low / beyond;
	scale->high = extent.high * beyond;
	scale->span = scale->high - scale->low;
}

static void choose_unit(struct leap_ruler *ruler,
			const struct leap_variable *variable, double size)
{
	struct leap_prefix prefix = leap_shared_prefix(size, variable->unit);
	struct leap_phrase unit =
		leap_phrase("%s%s", prefix.symbol, variable->unit);

	ruler->factor = prefix.factor;
	if (!strcmp(variable->unit, "KiB") && size >= 4096) {
		ruler->factor = 1024;
		unit = leap_phrase("MiB");
	} else if (!*variable->unit && variable->of != LEAP_OF_PARAMETER &&
		   !ruler->scale.logarithmic &&
		   (size >= 1e6 || (size > 0 && size < 1e-3))) {
		double power = 3 * floor(log10(size) / 3);

		ruler->factor = pow(10, power);
		unit = leap_phrase("in units of 1e%.0f", power);
	}
	ruler->unit = unit;
	if (ruler->scale.logarithmic)
		leap_append(unit.text, sizeof(unit.text), "%slogarithmic",
			    *unit.text ? ", " : "");
	ruler->title = leap_phrase(
		"%s%s%s%s",
		leap_utf8_shorten(leap_variable_title(variable), 40).text,
		*unit.text ? " (" : "", unit.text, *unit.text ? ")" : "");
}

static void add_tick(struct leap_ruler *ruler, double value,
		     struct leap_numeral label)
{
	if (ruler->tick_count < LEAP_MOST_TICKS &&
	    value >= fmax(ruler->scale.low, ruler->floor) &&
	    value <= ruler->scale.high)
		ruler->ticks[ruler->tick_count++] =
			(struct leap_tick){ value, label };
}

static void add_steps(struct leap_ruler *ruler, double parts)
{
	double step =
		leap_round_step(ruler->scale.span / ruler->factor / parts);
	double first = ceil(ruler->scale.low / ruler->factor / step);

	for (int i = 0; i < LEAP_MOST_TICKS; i++)
		add_tick(ruler, (first + i) * step * ruler->factor,
			 leap_tick_label((first + i) * step, step));
}

static void add_decades(struct leap_ruler *ruler, double parts)
{
	static const double within[] = { 1, 2, 5 };
	double decades = log10(ruler->scale.high / ruler->scale.low);
	size_t each = 3 * decades <= 1.5 * parts || decades < 2 ? 3 : 1;
	double every = ceil(decades / parts / 1.5);
	double first =
		every * floor(log10(ruler->scale.low / ruler->factor) / every);

	for (int i = 0; i < LEAP_MOST_TICKS; i++)
		for (size_t n = 0; n < each; n++) {
			double label = within[n] * pow(10, first + i * every);

			add_tick(ruler, label * ruler->factor,
				 leap_digits(label, 7));
		}
}

/* Returns the least of the points' values above `above`, or INFINITY. */
static double next_value(const struct leap_chart *chart, int axis, double above)
{
	double next = INFINITY;

	for (size_t i = 0; i < chart->points.count; i++)
		if (chart->points.at[i].at[axis].value > above)
			next = fmin(next, chart->points.at[i].at[axis].value);
	return next;
}

/* Returns a parameter's value as it was written, so that 3.10 is not 3.1. */
static struct leap_numeral as_written(const struct leap_chart *chart, int axis,
				      double value)
{
	const struct leap_chart_point *point = chart->points.at;
	struct leap_numeral label = { "" };
	const char *text;

	while (point->at[axis].value != value)
		point++;
	text = leap_study_parameter(&chart->report->study, point->row->command,
				    chart->plan.axes[axis].variable.name);
	if (strlen(text) > LONGEST_TICK)
		return leap_digits(value, 10);
	leap_append(label.text, sizeof(label.text), "%s", text);
	return label;
}

/* Puts a tick at each of a parameter's values, unless they are too many. */
static bool add_values(struct leap_ruler *ruler, const struct leap_chart *chart,
		       int axis)
{
	double value = -INFINITY;

	for (ruler->tick_count = 0;
	     isfinite(value = next_value(chart, axis, value));) {
		if (ruler->tick_count == LEAP_MOST_TICKS)
			return false;
		ruler->ticks[ruler->tick_count++] =
			(struct leap_tick){ value,
					    as_written(chart, axis, value) };
	}
	return true;
}

/* 1, 2, 4, 16 and 1, 10, 100 count, since each step is a power of one base. */
static bool values_double(const struct leap_ruler *ruler)
{
	const struct leap_tick *ticks = ruler->ticks;
	double base = INFINITY;

	for (size_t i = 1; i < ruler->tick_count; i++)
		base = fmin(base, ticks[i].value / ticks[i - 1].value);
	for (size_t i = 1; i < ruler->tick_count; i++) {
		double power = log(ticks[i].value / ticks->value) / log(base);

		if (!(fabs(power - round(power)) < ROUNDING))
			return false;
	}
	return ruler->tick_count > 2 && base > 2 - ROUNDING;
}

static bool ticks_fit(const struct leap_ruler *ruler, double length,
		      bool side_by_side)
{
	for (size_t i = 1; i < ruler->tick_count; i++) {
		const struct leap_tick *at = &ruler->ticks[i];
		double ems = (leap_svg_width_em(at->label.text) +
			      leap_svg_width_em(at[-1].label.text)) /
			     2;

		if (length * (leap_scale_share(&ruler->scale, at->value) -
			      leap_scale_share(&ruler->scale, at[-1].value)) <
		    EM * (side_by_side ? ems + 0.4 : 1.2))
			return false;
	}
	return true;
}

static void add_round_ticks(struct leap_ruler *ruler, double length,
			    bool side_by_side)
{
	int parts = (int)fmin(10, fmax(4, length / TICK_SPACING + 2));

	do {
		ruler->tick_count = 0;
		if (ruler->scale.logarithmic &&
		    ruler->scale.high > 6 * ruler->scale.low)
			add_decades(ruler, parts);
		else
			add_steps(ruler, parts);
	} while (!ticks_fit(ruler, length, side_by_side) && --parts);
}

void leap_ruler_make(const struct leap_chart *chart, int axis, double length,
		     struct leap_ruler *ruler)
{
	const struct leap_chart_axis *wanted = &chart->plan.axes[axis];
	enum leap_chart_kind kind = chart->plan.kind;
	bool side_by_side = axis == LEAP_X || kind == LEAP_CHART_RANKING;
	double margin = kind > LEAP_CHART_SWEEP ? LABEL_MARGIN : MARGIN;
	struct extent extent = extent_of(chart, axis);
	bool at_values;

	*ruler = (struct leap_ruler){ .least_size = extent.least_size,
				      .floor = extent.low < 0 ? -INFINITY : 0 };
	at_values = wanted->variable.of == LEAP_OF_PARAMETER &&
		    add_values(ruler, chart, axis);
	if (extent.least > 0 &&
	    (wanted->logarithmic || (at_values && values_double(ruler))))
		fit_logarithmic(&ruler->scale, extent, margin);
	else
		fit_linear(&ruler->scale, extent,
			   kind == LEAP_CHART_RANKING ||
				   (kind == LEAP_CHART_SWEEP && !side_by_side),
			   margin);
	choose_unit(ruler, &wanted->variable, fmax(extent.most, -extent.least));
	if (!at_values || !ticks_fit(ruler, length, side_by_side))
		add_round_ticks(ruler, length, side_by_side);
}
