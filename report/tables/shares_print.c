#include "report/tables/shares_print.h"

#include <math.h>
#include <sys/param.h>

#include "base/utf8.h"
#include "report/stats/rounding.h"
#include "report/tables/wrap.h"

#define LONGEST_NAME_BYTES 60
#define LONGEST_RAIL_BYTES 64
#define COLUMNS 80
#define NARROWEST_NAME 16

static const char *const columns[] = {
	"run",	  "source",	"by",	       "name",	  "rail",
	"self_j", "self_low_j", "self_high_j", "total_j", "share",
	"time_s", "mean_w",	"flags",
};

void leap_shares_tidy(struct leap_table *table,
		      const struct leap_shares *shares)
{
	const struct leap_report *report = shares->report;

	leap_table_begin(table, columns, LEAP_COUNT(columns));
	for (size_t i = 0; i < shares->rows.count && !ferror(table->out); i++) {
		const struct leap_share *row = &shares->rows.at[i];

		leap_table_text(table, report->run_name);
		leap_table_text(table, report->source);
		leap_table_text(table, leap_by_names[shares->by]);
		leap_table_text(table, row->name);
		leap_table_text(table, report->rail_names[shares->rail]);
		leap_table_number(table, row->self_j);
		leap_table_number(table, row->self_low_j);
		leap_table_number(table, row->self_high_j);
		leap_table_number(table, row->total_j);
		leap_table_number(table, row->share);
		leap_table_seconds(table, row->time_s);
		leap_table_number(table, row->mean_w);
		leap_table_text(table, leap_flag_names(row->flags, ',').text);
	}
}

/* Gives both ends four digits of the upper one, and rounds them outward. */
static struct leap_phrase interval(const struct leap_share *row)
{
	/* An end that is a round number but for its last bits stays there. */
	const double slack = 1e-6;
	double high = row->self_high_j;
	const char *prefix = leap_si_scale(&high, 1, 999.9).symbol;
	double low = row->self_low_j * high / row->self_high_j;
	int decimals = 1 + (high <= 99.99) + (high <= 9.999);
	double steps = pow(10, decimals);

	/* A name that only calls others has no estimate of its own. */
	if (row->self_high_j == 0)
		return (struct leap_phrase){ "" };
	if (!isfinite(row->self_low_j + row->self_high_j))
		return (struct leap_phrase){ "NA" };
	return leap_phrase(
		"%s-%s %sJ",
		leap_decimals(floor(low * steps + slack) / steps, decimals)
			.text,
		leap_decimals(ceil(high * steps - slack) / steps, decimals)
			.text,
		prefix);
}

static struct leap_phrase percentage(double share)
{
	if (!isfinite(share))
		return (struct leap_phrase){ "NA" };
	if (share > 0 && share < 0.0005)
		return (struct leap_phrase){ "<0.1%" };
	return leap_phrase("%s%%", leap_decimals(100 * share, 1).text);
}

/* An hour reads better in seconds than in kiloseconds. */
static struct leap_numeral seconds(double time_s)
{
	return time_s >= 999.95 ? leap_si(time_s, "s") :
				  leap_text_scaled(time_s, "s");
}

/* A row's figures, as its line shows them. */
struct cells {
	struct leap_phrase self;
	struct leap_phrase interval;
	struct leap_phrase share;
	struct leap_phrase total;
	struct leap_phrase power;
	struct leap_phrase time;
};

static struct leap_phrase scaled(double value, const char *unit)
{
	return leap_phrase("%s", leap_text_scaled(value, unit).text);
}

/* Returns a value with no more digits than three, or than `half` supports. */
static struct leap_phrase at_most(double value, double half, const char *unit)
{
	struct leap_prefix prefix =
		leap_shared_prefix(fmax(fabs(value), half), unit);

	if (!isfinite(value) || !(half >= fabs(value) / 10))
		return leap_rounded_text(value, NAN, unit);
	return leap_phrase(
		"%s %s%s",
		leap_round_to(value / prefix.factor, half / prefix.factor)
			.value.text,
		prefix.symbol, unit);
}

/* `half` is the share's uncertainty. From 10 % on, a decimal would be noise. */
static struct leap_phrase rounded_percentage(double share, double half)
{
	if (!(half >= 0.0995))
		return percentage(share);
	if (share > 0 && share < 0.005)
		return (struct leap_phrase){ "<1%" };
	return leap_phrase("%s%%", leap_decimals(100 * share, 0).text);
}

static struct cells cells_of(const struct leap_shares *shares,
			     const struct leap_share *row, bool brief)
{
	double half_j = (row->self_high_j - row->self_low_j) / 2;
	struct leap_prefix prefix =
		leap_shared_prefix(fmax(row->self_j, row->self_high_j), "J");
	struct leap_rounded_range self = leap_round_range(
		row->self_j / prefix.factor, row->self_low_j / prefix.factor,
		row->self_high_j / prefix.factor, NAN);
	struct cells cells = { scaled(row->self_j, "J"),
			       interval(row),
			       percentage(row->share),
			       scaled(row->total_j, "J"),
			       scaled(row->mean_w, "W"),
			       leap_phrase("%s", seconds(row->time_s).text) };

	if (!brief)
		return cells;
	cells.self = leap_phrase("%s %sJ", self.value.text, prefix.symbol);
	if (row->self_high_j > 0 && isfinite(half_j))
		cells.interval = leap_phrase("%s-%s %sJ", self.low.text,
					     self.high.text, prefix.symbol);
	cells.share = rounded_percentage(row->share, half_j / shares->energy_j);
	cells.total = at_most(row->total_j, half_j, "J");
	if (!strcmp(cells.total.text, at_most(row->self_j, half_j, "J").text))
		*cells.total.text = '\0';
	cells.power = at_most(row->mean_w, half_j / row->time_s, "W");
	return cells;
}

const char *leap_shares_caveat(const struct leap_shares *shares)
{
	return shares->report->simulated ?
		       "These are a model's shares of a simulated total; "
		       "nothing was measured." :
		       "These are a model's shares of a measured total; no row "
		       "was itself measured.";
}

static struct leap_phrase basis(const struct leap_shares *shares, bool brief)
{
	const struct leap_report *report = shares->report;
	struct leap_phrase all = scaled(shares->energy_j, "J");

	if (brief)
		all = leap_rounded_text(shares->energy_j,
					leap_bound_up(shares->energy_err_j),
					"J");
	else if (isfinite(shares->energy_err_j))
		leap_append(all.text, sizeof(all.text), " +-%s",
			    leap_si(shares->energy_err_j, "J").text);
	return leap_phrase(
		"%s on %s: %s in all. Idle power: %s%s.",
		report->simulated ? "Simulated" : "Measured",
		leap_utf8_shorten(report->rail_names[shares->rail],
				  LONGEST_RAIL_BYTES)
			.text,
		all.text,
		brief ? leap_rounded_text(shares->idle_w, NAN, "W").text :
			scaled(shares->idle_w, "W").text,
		shares->idle_fitted ? " (fitted, for lack of a baseline)" : "");
}

struct leap_phrase leap_shares_basis(const struct leap_shares *shares)
{
	return basis(shares, true);
}

static struct leap_phrase unresolved(const struct leap_shares *shares,
				     bool brief)
{
	struct cells sum = cells_of(shares, &shares->unresolved, brief);
	size_t count = 0;

	for (size_t i = 0; i < shares->rows.count; i++)
		count += shares->rows.at[i].flags & LEAP_FLAG_UNRESOLVED &&
			 !shares->rows.at[i].added;
	if (count < 2)
		return (struct leap_phrase){ "" };
	return leap_phrase(
		"The %zu unresolved names together: %s (95%% interval %s).",
		count, sum.self.text, sum.interval.text);
}

struct leap_phrase leap_shares_unresolved(const struct leap_shares *shares)
{
	return unresolved(shares, true);
}

unsigned int leap_shares_flags(const struct leap_shares *shares)
{
	unsigned int flags = 0;

	for (size_t i = 0; i < shares->rows.count; i++)
		flags |= shares->rows.at[i].flags;
	return flags;
}

/* The flags that every row has are stated once, to keep the lines short. */
struct flags_column {
	unsigned int common;
	int width; /* with the blanks after it; 0 if no row has others */
};

static struct leap_flag_names own_flags(unsigned int flags,
					struct flags_column column)
{
	flags &= ~column.common;
	return flags ? leap_flag_names(flags, ',') :
		       (struct leap_flag_names){ "" };
}

static struct flags_column lay_out_flags(const struct leap_shares *shares,
					 size_t shown)
{
	struct flags_column column = { .common = leap_shares_flags(shares) };

	for (size_t i = 0; i < shares->rows.count; i++)
		column.common &= shares->rows.at[i].flags;
	for (size_t i = 0; i < shown; i++) {
		size_t length = strlen(
			own_flags(shares->rows.at[i].flags, column).text);

		if (length)
			column.width =
				MAX(column.width,
				    2 + (int)MAX(length, strlen("flags")));
	}
	return column;
}

/* What the lines of one table share. */
struct layout {
	const struct leap_shares *shares;
	struct flags_column flags;
	/*
	 * It leaves out the time, and a total that is the self. Its flags
	 * follow the name, so that they cost the other names no room.
	 */
	bool brief;
	bool totals;
};

static void append_cell(struct leap_phrase *line,
			const struct leap_phrase *cell, int width,
			const char *gap)
{
	leap_append(line->text, sizeof(line->text), "%*s%s",
		    leap_utf8_field(cell->text, width), cell->text, gap);
}

static void put_line(FILE *out, const struct layout *layout,
		     const struct cells *cells, const char *flags,
		     const char *name)
{
	struct leap_phrase line = { "" };
	struct leap_phrase note = *flags ? leap_phrase(" (%s)", flags) :
					   (struct leap_phrase){ "" };
	int room;

	append_cell(&line, &cells->self, 8, "  ");
	append_cell(&line, &cells->interval, 14, " ");
	append_cell(&line, &cells->share, 6, "  ");
	if (layout->totals)
		append_cell(&line, &cells->total, 8, "  ");
	append_cell(&line, &cells->power, 8, "  ");
	if (!layout->brief) {
		append_cell(&line, &cells->time, 8, "  ");
		leap_print(out, "%s%-*s%s\n", line.text, layout->flags.width,
			   flags,
			   leap_utf8_shorten(name, LONGEST_NAME_BYTES).text);
		return;
	}
	room = COLUMNS - leap_utf8_width(line.text) - (int)strlen(note.text);
	leap_print(out, "%s%s%s\n", line.text,
		   leap_utf8_fit(name, MAX(room, NARROWEST_NAME)).text,
		   note.text);
}

static void put_row(FILE *out, const struct layout *layout,
		    const struct leap_share *row)
{
	struct cells cells = cells_of(layout->shares, row, layout->brief);

	put_line(out, layout, &cells, own_flags(row->flags, layout->flags).text,
		 row->name);
}

static void put_rest(FILE *out, const struct layout *layout, size_t shown)
{
	const struct leap_shares *shares = layout->shares;
	struct cells cells = { 0 };
	double self_j = 0;
	double share = 0;
	double half_j = 0;

	for (size_t i = shown; i < shares->rows.count; i++) {
		const struct leap_share *row = &shares->rows.at[i];

		self_j += row->self_j;
		share += row->share;
		half_j = fmax(half_j, (row->self_high_j - row->self_low_j) / 2);
	}
	/* The sum has no interval, so the widest of its parts sets the digits.
	 */
	half_j = layout->brief ? half_j : 0;
	cells.self = layout->brief ? at_most(self_j, half_j, "J") :
				     scaled(self_j, "J");
	cells.share = rounded_percentage(share, half_j / shares->energy_j);
	put_line(out, layout, &cells, "",
		 leap_phrase("(%zu more%s)", shares->rows.count - shown,
			     layout->brief ? "" : "; --format tsv has all")
			 .text);
}

/* Functions that only call others would fill the table with zeros. */
static size_t count_shown(const struct leap_shares *shares, size_t top)
{
	size_t shown = MIN(top, shares->rows.count);

	while (shares->by == LEAP_BY_FUNCTION && shown > 1 &&
	       shares->rows.at[shown - 1].self_j == 0)
		shown--;
	return shown;
}

static void put_notes(FILE *out, const struct layout *layout)
{
	const struct leap_shares *shares = layout->shares;
	struct leap_phrase together = unresolved(shares, layout->brief);
	struct leap_wrap wrap;

	out = leap_wrap_begin(&wrap, out, layout->brief);
	if (layout->flags.common)
		fprintf(out, "Every row is flagged: %s.\n",
			leap_flag_names(layout->flags.common, ',').text);
	if (*together.text)
		fprintf(out, "%s\n", together.text);
	leap_print(out, "%s\n", basis(shares, layout->brief).text);
	fprintf(out, "%s\n", leap_shares_caveat(shares));
	leap_wrap_end(&wrap, 2);
}

static void put_table(FILE *out, const struct leap_shares *shares, size_t top,
		      bool brief)
{
	static const struct cells headings = { { "self" },  { "95% interval" },
					       { "share" }, { "total" },
					       { "power" }, { "time" } };
	const struct leap_report *report = shares->report;
	size_t shown = count_shown(shares, top);
	struct layout layout = { shares, lay_out_flags(shares, shown), brief,
				 !brief };

	for (size_t i = 0; i < shown && !layout.totals; i++)
		layout.totals =
			*cells_of(shares, &shares->rows.at[i], true).total.text;
	leap_print(out, "Energy by %s, on %s%s\n", leap_by_names[shares->by],
		   report->rail_names[shares->rail],
		   report->simulated ? " (simulated)" : "");
	put_line(out, &layout, &headings,
		 layout.flags.width && !brief ? "flags" : "",
		 leap_by_names[shares->by]);
	for (size_t i = 0; i < shown; i++)
		put_row(out, &layout, &shares->rows.at[i]);
	if (shown < shares->rows.count)
		put_rest(out, &layout, shown);
	fputc('\n', out);
	put_notes(out, &layout);
}

void leap_shares_text(FILE *out, const struct leap_shares *shares, size_t top)
{
	put_table(out, shares, top, false);
}

void leap_shares_brief(FILE *out, const struct leap_shares *shares, size_t top)
{
	put_table(out, shares, top, true);
}
