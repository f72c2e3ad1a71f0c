#include "report/tables/paper_summary.h"

#include <math.h>
#include <string.h>

#include "report/energy/rail_notes.h"
#include "report/tables/study_columns.h"

static const char *const headings[LEAP_OF_FACT] = {
	"Energy", "Net", "Time", "Power", "Per work", "Net/work",
};

/* The error follows the energy, and the metrics follow all of these. */
static const struct {
	const char *keys[3];
	int spare;
} quantities[LEAP_OF_FACT] = {
	[LEAP_OF_ENERGY] = { { "mean_j", "ci_low_j", "ci_high_j" }, 0 },
	[LEAP_OF_NET] = { { "net_j", "net_ci_low_j", "net_ci_high_j" }, 2 },
	[LEAP_OF_TIME] = { { "mean_s", "ci_low_s", "ci_high_s" }, 3 },
	[LEAP_OF_POWER] = { { "mean_w", "ci_low_w", "ci_high_w" }, 5 },
	[LEAP_OF_PER_WORK] = { { "j_per_work", "per_work_ci_low_j",
				 "per_work_ci_high_j" },
			       0 },
	[LEAP_OF_NET_PER_WORK] = { { "net_j_per_work", "net_per_work_ci_low_j",
				     "net_per_work_ci_high_j" },
				   1 },
};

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

static struct leap_estimate put_estimate(struct filling *filling,
					 struct leap_paper_column column,
					 struct leap_variable variable)
{
	struct leap_estimate found = { 0 };

	filling->paper->failed |=
		leap_estimate(filling->row, &variable, &found) != 0;
	if (found.correlated && isfinite(found.value))
		filling->flags |= LEAP_FLAG_CORRELATED;
	column.kind = LEAP_PAPER_ESTIMATE;
	column.unit = variable.unit;
	leap_paper_put(filling->paper, column,
		       (struct leap_paper_cell){ NULL, found.value,
						 found.ci_half, found.ci_half,
						 found.err });
	return found;
}

static void put_error(const struct filling *filling,
		      const struct leap_estimate *energy)
{
	const struct leap_board *board = filling->row->walk.report->board;
	struct leap_paper *paper = filling->paper;

	leap_paper_number(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_BOUND, "err_j",
					    .place = LEAP_PLACE_FIGURE },
		energy->err);
	leap_paper_number(
		paper,
		(struct leap_paper_column){ LEAP_PAPER_BOUND, NULL, "Error",
					    "%", .place = LEAP_PLACE_FIGURE },
		100 * energy->err / fabs(energy->value));
	leap_paper_note(paper, "The error bounds how far the measurement may "
			       "put the energy off.");
	if (leap_paper_lacks_tolerance(board, filling->row->rail))
		leap_paper_note(paper, "It leaves out a sensor's own "
				       "tolerance, which was not stated.");
}

static void put_quantity(struct filling *filling, enum leap_of of)
{
	const struct leap_paper_column column = {
		.key = quantities[of].keys[0],
		.heading = headings[of],
		.low_key = quantities[of].keys[1],
		.high_key = quantities[of].keys[2],
		.place = LEAP_PLACE_FIGURE + (int)of,
		.spare = quantities[of].spare,
		.optional = of == LEAP_OF_NET || of >= LEAP_OF_PER_WORK,
	};
	struct leap_estimate found =
		put_estimate(filling, column, leap_variable_of(of));

	if (of == LEAP_OF_ENERGY)
		put_error(filling, &found);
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
	struct leap_estimate found = put_estimate(
		filling, column,
		(struct leap_variable){ LEAP_OF_FACT, LEAP_FIXED_FACTS + index,
					name, "" });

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
	for (int of = 0; of < LEAP_OF_FACT; of++)
		put_quantity(&filling, (enum leap_of)of);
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

int leap_paper_summary(struct leap_paper *paper,
		       const struct leap_report *report,
		       const struct leap_summary *summary, size_t rail,
		       struct leap_diag *diag)
{
	size_t before = paper->row_count;
	int ret = leap_report_need_power(report, rail, "for the table", diag);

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
