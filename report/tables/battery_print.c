#include "report/tables/battery_print.h"

#include "report/stats/rounding.h"
#include "report/tables/wrap.h"

#define LABEL_WIDTH 16
#define YEAR_DAYS 365.25

void leap_battery_tidy(struct leap_table *table,
		       const struct leap_battery *battery)
{
	static const char *const columns[] = {
		"run",
		"source",
		"rail",
		"mean_a",
		"sleep_a",
		"events",
		"event_c",
		"event_j",
		"event_s",
		"period_s",
		"life_days",
		"life_low_days",
		"life_high_days",
		"flags",
	};
	const struct leap_report *report = battery->report;
	const double numbers[] = {
		battery->mean_a,	 battery->sleep_a,
		(double)battery->events, battery->event_c,
		battery->event_j,	 battery->event_s,
		battery->period_s,	 battery->life_days,
		battery->life_low_days,	 battery->life_high_days,
	};

	leap_table_begin(table, columns, LEAP_COUNT(columns));
	leap_table_text(table, report->run_name);
	leap_table_text(table, report->source);
	leap_table_text(table, report->rail_names[battery->rail]);
	for (size_t i = 0; i < LEAP_COUNT(numbers); i++)
		leap_table_number(table, numbers[i]);
	leap_table_text(table, leap_flag_names(battery->flags, ',').text);
}

/* `share` is the figure's uncertainty as a share of it, or NAN. */
static struct leap_phrase figure(double value, const char *unit, double share,
				 bool brief)
{
	return brief ? leap_rounded_text(value, share * fabs(value), unit) :
		       leap_phrase("%s", leap_text_scaled(value, unit).text);
}

/* Returns both figures, or the one that is known. */
static struct leap_phrase both(double first, const char *first_unit,
			       double second, const char *second_unit,
			       double share, bool brief)
{
	struct leap_phrase one = figure(first, first_unit, share, brief);
	struct leap_phrase other = figure(second, second_unit, share, brief);

	if (isnan(first) || isnan(second))
		return isnan(second) ? one : other;
	return leap_phrase("%s (%s)", one.text, other.text);
}

static struct leap_numeral four_digits(double value)
{
	return value >= 1000 ? leap_decimals(value, 0) : leap_digits(value, 4);
}

/* Returns the life and its interval, in units of which a day has `scale`. */
static struct leap_rounded_range life_in(const struct leap_battery *battery,
					 double scale, bool brief)
{
	double life = battery->life_days * scale;
	double low = battery->life_low_days * scale;
	double high = battery->life_high_days * scale;

	return brief ? leap_round_range(life, low, high, 0) :
		       (struct leap_rounded_range){ four_digits(life),
						    four_digits(low),
						    four_digits(high) };
}

static void put_life(FILE *out, const struct leap_battery *battery, bool brief)
{
	bool hours = battery->life_days < 2;
	struct leap_rounded_range life =
		life_in(battery, hours ? 24 : 1, brief);

	fprintf(out, "  life          %s %s", life.value.text,
		hours ? "hours" : "days");
	if (battery->life_days >= YEAR_DAYS)
		fprintf(out, " (%s years)",
			brief ? life_in(battery, 1 / YEAR_DAYS, true)
					.value.text :
				leap_digits(battery->life_days / YEAR_DAYS, 3)
					.text);
	if (isnan(battery->life_low_days))
		fputs(", with no interval\n", out);
	else if (isnan(battery->life_high_days))
		fprintf(out, ", at least %s with 95%% confidence\n",
			life.low.text);
	else
		fprintf(out, ", 95%% interval %s to %s\n", life.low.text,
			life.high.text);
}

static void put_mean(FILE *out, const struct leap_battery *battery, bool brief)
{
	fprintf(out, "  mean          %s",
		both(battery->mean_a, "A", battery->mean_w, "W",
		     battery->half_share, brief)
			.text);
	if (!brief && !isnan(battery->half_share))
		fprintf(out, " +-%s%%",
			leap_decimals(100 * battery->half_share,
				      battery->half_share < 0.01 ? 2 : 1)
				.text);
	if (battery->periods)
		fprintf(out, ", over %zu whole period%s\n", battery->periods,
			battery->periods == 1 ? "" : "s");
	else
		fprintf(out, ", over %s\n", leap_si(battery->span_s, "s").text);
}

static void put_events(FILE *out, const struct leap_battery *battery,
		       bool brief)
{
	fprintf(out, "  sleep         %s",
		both(battery->sleep_a, "A", battery->sleep_w, "W", NAN, brief)
			.text);
	if (battery->sleep_share > 0 && battery->sleep_share <= 1)
		fprintf(out, ", %s%% of the mean",
			leap_digits(100 * battery->sleep_share,
				    brief && battery->sleep_share < 0.99 ? 2 :
									   3)
				.text);
	if (battery->floor_a > 0)
		fprintf(out, "; its floor is %s",
			brief ? figure(battery->floor_a, "A", NAN, true).text :
				leap_si(battery->floor_a, "A").text);
	fprintf(out, "\n  events        %zu", battery->events);
	if (!isnan(battery->event_s))
		fprintf(out, ", each %s in %s",
			both(battery->event_c, "C", battery->event_j, "J", NAN,
			     brief)
				.text,
			figure(battery->event_s, "s", NAN, brief).text);
	if (battery->periods)
		fprintf(out, ", every %s",
			battery->period_s < 1000 ?
				figure(battery->period_s, "s", NAN, brief)
					.text :
				leap_si(battery->period_s, "s").text);
	fputc('\n', out);
}

static void put_figures(FILE *out, const struct leap_battery *battery,
			bool brief)
{
	const struct leap_report *report = battery->report;
	bool by_charge = !isnan(battery->capacity.charge_c);

	leap_print(out, "Rail %s, on a battery of %s %s%s\n",
		   report->rail_names[battery->rail],
		   leap_digits(fmax(battery->capacity.charge_c,
				    battery->capacity.energy_j) /
				       3.6,
			       6)
			   .text,
		   by_charge ? "mAh" : "mWh",
		   report->simulated ? " (simulated)" : "");
	put_life(out, battery, brief);
	put_mean(out, battery, brief);
	if (battery->events)
		put_events(out, battery, brief);
	if (battery->flags || !brief)
		fprintf(out, "  flags         %s\n",
			leap_flag_names(battery->flags, ',').text);
}

void leap_battery_text(FILE *out, const struct leap_battery *battery,
		       bool brief)
{
	struct leap_wrap wrap;

	put_figures(leap_wrap_begin(&wrap, out, brief), battery, brief);
	leap_wrap_end(&wrap, LABEL_WIDTH);
	if (brief) {
		fputs("The life leaves out the cell's own losses, and all that "
		      "was not recorded.\n",
		      out);
		return;
	}
	fputc('\n', out);
	if (battery->events)
		fprintf(out, "Found %s.\n", battery->found.text);
	fputs("The life is the capacity over the mean. It leaves out "
	      "self-discharge, the cell's\n"
	      "voltage curve and its losses under pulses or cold, and whatever "
	      "the device does\n"
	      "only outside this recording.\n",
	      out);
}
