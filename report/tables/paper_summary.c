#include "report/tables/paper_summary.h"

#include <math.h>
#include <string.h>

#include "report/energy/rail_notes.h"
#include "report/tables/study_columns.h"

/* A column of estimates. Its keys are the mean's and its interval's. */
struct quantity {
	enum leap_of of;
	int spare;
	const char *heading;
	const char *unit;
	const char *keys[3];
};

/* The error follows the first, and the metrics follow all of these. */
/* clang-format off */
static const struct quantity of_power[] = {
	{ LEAP_OF_ENERGY, 0, "Energy", "J",
	  { "mean_j", "ci_low_j", "ci_high_j" } },
	{ LEAP_OF_NET, 2, "Net", "J",
	  { "net_j", "net_ci_low_j", "net_ci_high_j" } },
	{ LEAP_OF_TIME, 3, "Time", "s",
	  { "mean_s", "ci_low_s", "ci_high_s" } },
	{ LEAP_OF_POWER, 5, "Power", "W",
	  { "mean_w", "ci_low_w", "ci_high_w" } },
	{ LEAP_OF_PER_WORK, 0, "Per work", "J",
	  { "j_per_work", "per_work_ci_low_j", "per_work_ci_high_j" } },
	{ LEAP_OF_NET_PER_WORK, 1, "Net/work", "J",
	  { "net_j_per_work", "net_per_work_ci_low_j",
	    "net_per_work_ci_high_j" } },
	{ 0 },
};

/* A rail whose supply is unknown has these instead. */
static const struct quantity of_current[] = {
	{ LEAP_OF_ENERGY, 0, "Charge", "C",
	  { "mean_c", "ci_low_c", "ci_high_c" } },
	{ LEAP_OF_TIME, 3, "Time", "s",
	  { "mean_s", "ci_low_s", "ci_high_s" } },
	{ LEAP_OF_POWER, 5, "Current", "A",
	  { "mean_a", "ci_low_a", "ci_high_a" } },
	{ LEAP_OF_PER_WORK, 0, "Charge/work", "C",
	  { "c_per_work", "per_work_ci_low_c", "per_work_ci_high_c" } },
	{ 0 },
};
/* clang-format on */

#define METRIC_SPARE 4

/* A row that is being filled. */
struct filling {
	struct leap_paper *paper;
	const struct leap_summary_row *row;
	unsigned int flags;
	const char *remarks;
};

static void put_label(struct leap_paper *paper, int place, const char *key,
		      const char *heading, const char *text)
{
	leap_paper_text(paper,
			(struct leap_paper_column){ LEAP_PAPER_LABEL, key,
						    heading, .place = place },
			text);
}

void leap_paper_note_supplies(struct leap_paper *paper,
			      const struct leap_board *board, size_t rail)
{
	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail) &&
		    leap_rail_assumes_supply(&board->rails[i]))
			leap_paper_note(
				paper,
				leap_paper_format(
					paper,
					"The supply of %s is assumed to be %s "
					"V.",
					board->rails[i].name,
					leap_digits(board->rails[i].supply_v, 6)
						.text));
}

bool leap_paper_lacks_tolerance(const struct leap_board *board, size_t rail)
{
	for (size_t i = 0; i < board->rail_count; i++)
		if (leap_rail_counts_in(board, i, rail) &&
		    !leap_rail_has_tolerance(&board->rails[i]))
			return true;
	return false;
}

void leap_paper_describe(struct leap_paper *paper,
			 const struct leap_summary_row *row)
{
	const struct leap_report *report = row->walk.report;
	const struct leap_study *study = &report->study;

	put_label(paper, LEAP_PLACE_RUN, "source", "Source", report->source);
	put_label(paper, LEAP_PLACE_TAG, "rail", NULL,
		  report->rail_names[row->rail]);
	put_label(paper, LEAP_PLACE_TAG, NULL, "Rail",
		  leap_rail_title(report, row->rail).text);
	for (size_t i = 0; i < study->parameters.count; i++) {
		const char *name = study->parameters.at[i];
		const struct leap_paper_column column = {
			LEAP_PAPER_TEXT,
			leap_paper_format(paper, LEAP_PARAMETER_PREFIX "%s",
					  name),
			name, .place = LEAP_PLACE_PARAMETER
		};

		leap_paper_text(
			paper, column,
			leap_study_parameter(study, row->command, name));
	}
	leap_paper_note_supplies(paper, report->board, row->rail);
}

struct leap_left_out leap_left_out_of(const struct leap_summary_row *row)
{
	struct leap_units walk = row->walk;
	struct leap_left_out all = { 0 };
	struct leap_unit unit;

	while (row->left_out && leap_units_next(&walk, row->rail, 1, &unit)) {
		if (!(unit.flags & LEAP_FLAGS_LEFT_OUT) ||
		    unit.flags & LEAP_FLAG_WARMUP)
			continue;
		all.count++;
		all.flags |= unit.flags & LEAP_FLAGS_LEFT_OUT;
	}
	return all;
}

const char *leap_paper_remark(struct leap_paper *paper, const char *remarks,
			      const char *more)
{
	if (!more)
		return remarks;
	return leap_paper_format(paper, "%s%s%s", remarks ? remarks : "",
				 remarks ? "; " : "", more);
}

const char *leap_paper_left_out(struct leap_paper *paper,
				const struct leap_summary_row *row)
{
	struct leap_left_out left = leap_left_out_of(row);

	if (row->left_out_flags & LEAP_FLAG_WARMUP)
		leap_paper_note(paper, "Warm-ups are not counted.");
	if (!left.count)
		return NULL;
	return leap_paper_format(paper, "%zu left out (%s)", left.count,
				 leap_flag_names(left.flags, ',').text);
}

void leap_paper_flags(struct leap_paper *paper, unsigned int flags,
		      const char *remarks)
{
	struct leap_flag_names names = leap_flag_names(flags, ',');

	put_label(paper, LEAP_PLACE_FLAGS, "flags", NULL, names.text);
	put_label(paper, LEAP_PLACE_FLAGS, "remarks", NULL, remarks);
	leap_paper_text(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_REMARK, NULL, "Flags",
					    .place = LEAP_PLACE_FLAGS },
		leap_paper_remark(paper, flags ? names.text : NULL, remarks));
}

static void put_estimate(struct filling *filling,
			 struct leap_paper_column column,
			 const struct leap_estimate *found)
{
	if (found->correlated && isfinite(found->value))
		filling->flags |= LEAP_FLAG_CORRELATED;
	column.kind = LEAP_PAPER_ESTIMATE;
	leap_paper_put(
		filling->paper, column,
		(struct leap_paper_cell){
			NULL, found->value, found->ci_half, found->ci_half,
			found->err + (isnan(found->ci_half) ? found->idle_half :
							      0) });
}

static void put_error(const struct filling *filling,
		      const struct leap_estimate *energy, bool is_charge)
{
	const struct leap_board *board = filling->row->walk.report->board;
	struct leap_paper *paper = filling->paper;

	leap_paper_number(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_BOUND,
					    is_charge ? "err_c" : "err_j",
					    .place = LEAP_PLACE_FIGURE },
		energy->err);
	leap_paper_number(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_BOUND, NULL, "Error",
					    "%", .place = LEAP_PLACE_FIGURE },
		100 * energy->err / fabs(energy->value));
	leap_paper_note(paper,
			leap_paper_format(
				paper,
				"The error bounds how far the measurement may "
				"put the %s off.",
				is_charge ? "charge" : "energy"));
	if (leap_paper_lacks_tolerance(board, filling->row->rail))
		leap_paper_note(paper, "It leaves out a sensor's own "
				       "tolerance, which was not stated.");
}

static void put_quantity(struct filling *filling,
			 const struct quantity *quantity)
{
	enum leap_of of = quantity->of;
	struct leap_variable variable = leap_variable_of(of);
	const struct leap_paper_column column = {
		.key = quantity->keys[0],
		.heading = quantity->heading,
		.unit = quantity->unit,
		.low_key = quantity->keys[1],
		.high_key = quantity->keys[2],
		.place = LEAP_PLACE_FIGURE + (int)of,
		.spare = quantity->spare,
		.optional = of == LEAP_OF_NET || of >= LEAP_OF_PER_WORK,
	};
	bool is_of_current = strchr("CA", *quantity->unit);
	struct leap_estimate found = { 0 };

	if (is_of_current ? leap_estimate_of_current(filling->row, of, &found) :
			    leap_estimate(filling->row, &variable, &found))
		filling->paper->failed = true;
	put_estimate(filling, column, &found);
	if (of == LEAP_OF_ENERGY)
		put_error(filling, &found, is_of_current);
	if (of == LEAP_OF_NET && isfinite(found.value))
		leap_paper_note(filling->paper,
				"Net is the energy above the idle baseline.");
}

static void put_metric(struct filling *filling, size_t index, const char *name)
{
	struct leap_paper *paper = filling->paper;
	const struct leap_paper_column column = {
		.key = leap_paper_format(paper, LEAP_METRIC_PREFIX "%s", name),
		.heading = name,
		.low_key = leap_paper_format(
			paper, "ci_low_" LEAP_METRIC_PREFIX "%s", name),
		.high_key = leap_paper_format(
			paper, "ci_high_" LEAP_METRIC_PREFIX "%s", name),
		.place = LEAP_PLACE_FIGURE + LEAP_OF_FACT,
		.spare = METRIC_SPARE,
	};
	const struct leap_variable metric = { LEAP_OF_FACT,
					      LEAP_FIXED_FACTS + index, name,
					      "" };
	struct leap_estimate found = { 0 };

	paper->failed |= leap_estimate(filling->row, &metric, &found) != 0;
	put_estimate(filling, column, &found);
	if (found.n && found.n < filling->row->n)
		filling->remarks = leap_paper_remark(
			paper, filling->remarks,
			leap_paper_format(paper, "n = %zu for %s", found.n,
					  name));
}

static void put_row(struct leap_paper *paper,
		    const struct leap_summary_row *row)
{
	const struct leap_report *report = row->walk.report;
	const struct leap_study *study = &report->study;
	struct filling filling = { paper, row, row->flags, NULL };
	struct leap_left_out left = leap_left_out_of(row);
	const struct quantity *quantity =
		leap_rail_lacks_power(report->board, row->rail) ? of_current :
								  of_power;
	bool is_whole = !strcmp(row->tag, LEAP_TAG_COMMAND);

	leap_paper_row(paper, report->simulated);
	put_label(paper, LEAP_PLACE_RUN, "run", "Run", report->run_name);
	leap_paper_text(paper,
			(struct leap_paper_column){
				LEAP_PAPER_TEXT, "command", "Command",
				.place = LEAP_PLACE_COMMAND },
			row->command);
	put_label(paper, LEAP_PLACE_TAG, "tag", "Tag", row->tag);
	leap_paper_describe(paper, row);
	leap_paper_number(paper,
			  (struct leap_paper_column){
				  LEAP_PAPER_COUNT, "n", "n",
				  .place = LEAP_PLACE_COUNT, .folds = true },
			  (double)row->n);
	put_label(paper, LEAP_PLACE_COUNT, "unit", "Unit of n",
		  row->walk.by_iteration ? "iteration" : "caliper");
	for (; quantity->heading; quantity++)
		put_quantity(&filling, quantity);
	filling.remarks = leap_paper_left_out(paper, row);
	leap_paper_number(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_COUNT, "left_out",
					    .place = LEAP_PLACE_COUNT },
		(double)left.count);
	/* If every unit was left out, the flags say why. */
	if (!row->n)
		filling.flags = left.count ? left.flags : row->left_out_flags;
	for (size_t i = 0; is_whole && i < study->metrics.count; i++)
		put_metric(&filling, i, study->metrics.at[i]);
	leap_paper_flags(paper, filling.flags, filling.remarks);
}

static bool has_charge(const struct leap_summary *summary, size_t rail)
{
	for (size_t i = 0; i < summary->rows.count; i++)
		if (summary->rows.at[i].rail == rail &&
		    !isnan(summary->rows.at[i].mean_c))
			return true;
	return false;
}

int leap_paper_summary(struct leap_paper *paper,
		       const struct leap_report *report,
		       const struct leap_summary *summary, size_t rail,
		       struct leap_diag *diag)
{
	size_t before = paper->row_count;
	int ret = has_charge(summary, rail) ?
			  0 :
			  leap_report_need_power(report, rail, "for the table",
						 diag);

	paper->caption = "Means, with their 95 % confidence intervals.";
	for (size_t i = rail; i < summary->rows.count && !ret;
	     i += report->rail_count)
		if (leap_row_is_workload(&summary->rows.at[i]))
			put_row(paper, &summary->rows.at[i]);
	if (ret || paper->row_count > before)
		return ret;
	return leap_fail(diag, -ENODATA,
			 "%s: has no calipers to make a table of; give some "
			 "with -e, or make them with `leap find`",
			 report->run_name);
}
