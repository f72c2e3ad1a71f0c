#include "report/tables/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/batches.h"

/* How many columns put_caliper() fills. */
#define CALIPER_COLUMNS 7
#define BATCH_ROWS 4096

/*
 * A new column goes at the end of its list, and its cell before the study's in
 * put_region() or leap_tidy_summary().
 */
/* clang-format off */
static const char *const region_columns[] = {
	"run",	      "source",	      "tag",	      "rep",	 "description",
	"command",    "iteration",    "rail",	      "start_s", "duration_s",
	"time_err_s", "energy_j",     "energy_err_j", "mean_w",	 "peak_w",
	"coverage",   "flags",	      "work",	      "net_j",	 "net_err_j",
	"charge_c",   "charge_err_c", "mean_a",	      "min_a",	 "peak_a",
	"mean_v",     "session",
	LEAP_FACT_COLUMNS,
};

static const char *const summary_columns[] = {
	"run",	      "source",	      "command",
	"tag",	      "rail",	      "n",
	"unit",	      "mean_j",	      "sd_j",
	"ci_low_j",   "ci_high_j",    "median_j",
	"mean_w",     "mean_s",	      "flags",
	"net_j",      "net_ci_low_j", "net_ci_high_j",
	"j_per_work", "edp_js",	      "runs_needed",
	"err_j",      "mean_c",	      "mean_a",
	"per_work_ci_low_j", "per_work_ci_high_j", "per_work_err_j",
	"net_j_per_work", "net_per_work_ci_low_j", "net_per_work_ci_high_j",
	LEAP_FACT_COLUMNS,
};
/* clang-format on */

/* The cells that all of a caliper's rows share. */
static void put_caliper(struct leap_table *table,
			const struct leap_report *report,
			const struct leap_caliper_line *caliper)
{
	leap_table_text(table, report->run_name);
	leap_table_text(table, report->source);
	leap_table_text(table, caliper->tag);
	leap_table_number(table, caliper->rep);
	leap_table_text(table, caliper->description);
	leap_table_text(table, caliper->command);
	leap_table_number(
		table, caliper->iteration ? (double)caliper->iteration : NAN);
}

static void put_region(struct leap_table *table,
		       const struct leap_study_columns *study,
		       const struct leap_report *report,
		       const struct leap_region *region, size_t rail,
		       const struct leap_reading *reading)
{
	const struct leap_caliper_line *caliper = region->caliper;
	struct leap_origin origin = leap_region_origin(report, region);
	const struct leap_idle *idle = &origin.report->idle[rail];
	double measured_s =
		reading->flags & LEAP_FLAG_OUTSIDE ? NAN : region->duration_s;

	if (!rail || !leap_table_repeat(table, CALIPER_COLUMNS))
		put_caliper(table, report, caliper);
	leap_table_text(table, report->rail_names[rail]);
	leap_table_seconds(table, origin.region->start_s);
	leap_table_seconds(table, region->duration_s);
	/* A bound is rounded up. */
	leap_table_seconds(table, ceil(reading->time_err_s * 1e9) / 1e9);
	leap_table_number(table, reading->energy_j);
	leap_table_number(table, reading->energy_err_j);
	leap_table_number(table, reading->mean_w);
	leap_table_number(table, reading->peak_w);
	leap_table_number(table, reading->coverage);
	leap_table_text(table,
			reading->flags ?
				leap_flag_names(reading->flags, ',').text :
				"ok");
	leap_table_number(table, caliper->work);
	leap_table_number(table, reading->energy_j - idle->mean_w * measured_s);
	leap_table_number(table, reading->energy_err_j + (idle->ci_half_w +
							  idle->ranges_err_w) *
								 measured_s);
	leap_table_number(table, reading->charge_c);
	leap_table_number(table, reading->charge_err_c);
	leap_table_number(table, reading->mean_a);
	leap_table_number(table, reading->min_a);
	leap_table_number(table, reading->peak_a);
	leap_table_number(table, reading->mean_v);
	leap_table_number(table, (double)origin.session + 1);
	leap_study_put_caliper(table, study, &report->study, caliper,
			       origin.session);
}

/* Formats the rows of regions[from] up to regions[to], in memory. */
struct worker {
	const struct leap_report *report;
	const struct leap_study_columns *study;
	struct leap_table *table;
	size_t from;
	size_t to;
	/* A copy, since the report serves only one thread at a time. */
	struct leap_reading *readings;
	struct leap_table draft; /* writes into `text` */
	char *text;
	size_t bytes;
	bool failed; /* the draft ran out of memory */
};

static void put_batch(struct leap_table *table, const struct worker *w)
{
	const struct leap_reading *reading = w->readings;

	for (size_t i = w->from; i < w->to; i++)
		for (size_t rail = 0; rail < w->report->rail_count; rail++)
			put_region(table, w->study, w->report,
				   leap_report_region(w->report, i), rail,
				   reading++);
}

static void draft_batch(void *context)
{
	struct worker *w = context;

	rewind(w->draft.out);
	/* A memory stream that cannot grow tells so only through errno. */
	errno = 0;
	put_batch(&w->draft, w);
	w->failed = fflush(w->draft.out) || errno == ENOMEM;
}

static int write_batch(void *context, size_t from, size_t to)
{
	struct worker *w = context;
	const struct leap_report *report = w->report;
	size_t rails = report->rail_count;

	if (w->failed) {
		put_batch(w->table, w);
	} else if (w->bytes) {
		fwrite(w->text, 1, w->bytes, w->table->out);
		w->table->row_count += (w->to - w->from) * rails;
	}
	w->from = from;
	w->to = to;
	for (size_t i = from; i < to; i++)
		memcpy(w->readings + (i - from) * rails,
		       leap_region_readings(report,
					    leap_report_region(report, i)),
		       rails * sizeof(*w->readings));
	return ferror(w->table->out) ? -errno : 0;
}

void leap_tidy_regions(struct leap_table *table,
		       const struct leap_study_columns *study,
		       const struct leap_report *report)
{
	struct worker workers[2] = { 0 };
	bool ready = report->region_count * report->rail_count > BATCH_ROWS;

	leap_study_begin(table, study, region_columns,
			 LEAP_COUNT(region_columns));
	for (struct worker *w = workers; ready && w < workers + 2; w++) {
		*w = (struct worker){ .report = report,
				      .study = study,
				      .table = table,
				      .draft = *table };
		w->readings = calloc(BATCH_ROWS, sizeof(*w->readings));
		w->draft.out = open_memstream(&w->text, &w->bytes);
		ready = w->readings && w->draft.out;
	}
	/* In JSON only the table's first row has no comma before it. */
	workers[1].draft.row_count++;
	/* The caller looks in errno for a write error of either thread. */
	if (ready)
		errno = -leap_batches_run((struct leap_batches){
			.count = report->region_count,
			.batch = BATCH_ROWS / report->rail_count,
			.exchange = write_batch,
			.work = draft_batch,
			.workers = { &workers[0], &workers[1] } });
	/* A small table, or one that found no memory, is written directly. */
	for (size_t i = 0; !ready && i < report->region_count; i++)
		for (size_t rail = 0; rail < report->rail_count; rail++)
			put_region(
				table, study, report,
				leap_report_region(report, i), rail,
				leap_region_readings(
					report, leap_report_region(report, i)) +
					rail);
	for (struct worker *w = workers; w < workers + 2; w++) {
		if (w->draft.out)
			fclose(w->draft.out);
		free(w->text);
		free(w->readings);
	}
}

static void put_per_work(struct leap_table *table,
			 const struct leap_summary_row *row)
{
	const struct leap_estimate *gross = &row->per_work;
	const struct leap_estimate *net = &row->net_per_work;

	leap_table_number(table, gross->value - gross->ci_half);
	leap_table_number(table, gross->value + gross->ci_half);
	leap_table_number(table, gross->err);
	leap_table_number(table, net->value);
	leap_table_number(table, net->value - net->ci_half);
	leap_table_number(table, net->value + net->ci_half);
}

int leap_tidy_summary(struct leap_table *table,
		      const struct leap_study_columns *study,
		      const struct leap_report *report,
		      const struct leap_summary *summary)
{
	double *facts = calloc(LEAP_FIXED_FACTS + report->study.metrics.count,
			       sizeof(*facts));
	int ret = facts ? 0 : -ENOMEM;

	leap_study_begin(table, study, summary_columns,
			 LEAP_COUNT(summary_columns));
	for (size_t i = 0; i < summary->rows.count && !ret; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		/* If every caliper was left out, the flags say why. */
		unsigned int flags = row->n ? row->flags : row->left_out_flags;

		leap_table_text(table, report->run_name);
		leap_table_text(table, report->source);
		leap_table_text(table, row->command);
		leap_table_text(table, row->tag);
		leap_table_text(table, report->rail_names[row->rail]);
		leap_table_number(table, (double)row->n);
		leap_table_text(table, summary->by_iteration ? "iteration" :
							       "caliper");
		leap_table_number(table, row->mean_j);
		leap_table_number(table, row->sd_j);
		leap_table_number(table, row->mean_j - row->ci_half_j);
		leap_table_number(table, row->mean_j + row->ci_half_j);
		leap_table_number(table, row->median_j);
		leap_table_number(table, row->mean_w);
		leap_table_seconds(table, row->mean_s);
		leap_table_text(table, leap_flag_names(flags, ',').text);
		leap_table_number(table, row->net_j);
		leap_table_number(table, row->net_j - row->net_ci_half_j);
		leap_table_number(table, row->net_j + row->net_ci_half_j);
		leap_table_number(table, row->per_work.value);
		leap_table_number(table, row->edp_js);
		leap_table_number(table,
				  leap_summary_runs_needed(summary, row));
		leap_table_number(table, row->mean_err_j);
		leap_table_number(table, row->mean_c);
		leap_table_number(table, row->mean_a);
		put_per_work(table, row);
		ret = leap_study_put_row(table, study, row, facts);
	}
	free(facts);
	return ret;
}
