#include "report/profile/shares.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "base/number.h"
#include "report/profile/activity.h"
#include "report/profile/rows.h"

/* These say something of the fitted time, and not of the whole capture. */
#define FLAGS_OF_BUSY (LEAP_FLAG_SHORT | LEAP_FLAG_OUTSIDE)
#define FLAGS_OF_COMMANDS \
	(LEAP_FLAG_FAILED | LEAP_FLAG_PAUSED | LEAP_FLAG_OUTSIDE)
#define NOTABLE_SHARE 0.05

const char *const leap_by_names[LEAP_BY_KINDS] = {
	"function", "thread", "process", "cgroup", "tag",
};

static struct leap_rail_doubts
doubts_of(const struct leap_shares_request *request,
	  const struct leap_model *model, const struct leap_reading *busy)
{
	const struct leap_report *report = request->report;
	struct leap_reading whole = leap_report_whole(report)[request->rail];
	struct leap_rail_doubts doubts = {
		.flags = model->flags | (busy->flags & FLAGS_OF_BUSY) |
			 (whole.flags & ~(unsigned int)FLAGS_OF_BUSY),
		.gain_share = leap_min(whole.energy_err_j / whole.energy_j, 1),
	};

	if (!request->idle_w)
		doubts.idle_half_w =
			leap_max(report->idle[request->rail].ci_half_w, 0);
	/* The tree has left out the calipers of a command that failed. */
	for (size_t i = 0; i < report->region_count; i++)
		if (request->by != LEAP_BY_TAG &&
		    leap_region_is(leap_report_region(report, i),
				   LEAP_TAG_COMMAND) &&
		    !(leap_report_region(report, i)->flags & LEAP_FLAG_WARMUP))
			doubts.flags |= leap_report_region(report, i)->flags &
					FLAGS_OF_COMMANDS;
	return doubts;
}

static const struct leap_share *find_row(const struct leap_shares *shares,
					 const char *name)
{
	static const struct leap_share none;

	for (size_t i = 0; i < shares->rows.count; i++)
		if (shares->rows.at[i].added &&
		    !strcmp(shares->rows.at[i].name, name))
			return &shares->rows.at[i];
	return &none;
}

static void warn_of_fit(const struct leap_shares *shares,
			const struct leap_fit *fit, struct leap_diag *diag)
{
	const char *rail = shares->report->rail_names[shares->rail];
	const struct leap_share *idle = find_row(shares, LEAP_SHARE_IDLE);
	double above_j = shares->energy_j - idle->self_j;
	double rest_j = find_row(shares, LEAP_SHARE_UNEXPLAINED)->self_low_j;

	if (fit->non_additive)
		leap_warn(
			diag,
			"rail %s: power is not the sum of the threads' watts, "
			"as under a power cap or on shared cores, so the "
			"intervals do not hold; fix the frequency, or use "
			"fewer threads",
			rail);
	if (fit->aliased)
		leap_warn(diag,
			  "rail %s: the workload keeps step with the sensor's "
			  "readings, which then miss some of it, so no row or "
			  "interval holds; sample faster or at another rate, "
			  "or use an energy counter",
			  rail);
	else if (shares->idle_fitted && idle->flags & LEAP_FLAG_UNRESOLVED)
		leap_warn(diag,
			  "rail %s: the run has too little idle time to tell "
			  "idle power from the rest; measure a baseline with "
			  "--idle, or give --idle-power",
			  rail);
	else if (idle->flags & LEAP_FLAG_UNRESOLVED)
		leap_warn(diag,
			  "rail %s: other programs ran during the baseline, so "
			  "idle power is in doubt; stop them, or give "
			  "--idle-power",
			  rail);
	if (idle->flags & LEAP_FLAG_BELOW_IDLE)
		leap_warn(
			diag,
			"rail %s: some name draws less than the idle power of "
			"%s, and gets 0 J; give the least power that the rail "
			"draws as --idle-power",
			rail, leap_si(shares->idle_w, "W").text);
	if (rest_j > NOTABLE_SHARE * above_j &&
	    rest_j > NOTABLE_SHARE * NOTABLE_SHARE * shares->energy_j)
		leap_warn(
			diag,
			"rail %s: %s %% of the energy above idle goes with no "
			"name, and is in " LEAP_SHARE_UNEXPLAINED
			"; a device or another program may have used it",
			rail, leap_digits(100 * rest_j / above_j, 2).text);
}

/* A stack in which a name recurs counts once in that name's total. */
static int add_totals(struct leap_shares *shares)
{
	struct leap_share_node *nodes = shares->nodes.at;
	struct leap_share *rows = shares->rows.at;
	double *totals_j = calloc(shares->nodes.count, sizeof(*totals_j));

	if (!totals_j)
		return -ENOMEM;
	for (size_t i = shares->nodes.count - 1; i; i--) {
		struct leap_share *row = &rows[nodes[i].row];
		uint32_t above = nodes[i].parent;

		nodes[i].self_j =
			row->time_s > 0 ?
				row->self_j * nodes[i].time_s / row->time_s :
				row->self_j;
		totals_j[i] += nodes[i].self_j;
		totals_j[above] += totals_j[i];
		while (above && nodes[above].row != nodes[i].row)
			above = nodes[above].parent;
		row->total_j += above ? 0 : totals_j[i];
	}
	free(totals_j);
	return 0;
}

static void add_ratios(struct leap_share *row, double energy_j)
{
	row->share = row->self_j / energy_j;
	row->mean_w = row->time_s > 0 ? row->self_j / row->time_s : NAN;
}

static int largest_first(const void *left, const void *right, void *all)
{
	const struct leap_share *rows = all;
	const struct leap_share *a = rows + *(const uint32_t *)left;
	const struct leap_share *b = rows + *(const uint32_t *)right;
	int order = LEAP_ORDER(b->self_j, a->self_j);

	order = order ? order : LEAP_ORDER(b->total_j, a->total_j);
	return order ? order : strcmp(a->name, b->name);
}

static int rank_rows(struct leap_shares *shares)
{
	size_t count = shares->rows.count;
	uint32_t *order = calloc(2 * count, sizeof(*order));
	struct leap_share *ranked = calloc(count, sizeof(*ranked));

	if (!order || !ranked) {
		free(order);
		free(ranked);
		return -ENOMEM;
	}
	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), largest_first, shares->rows.at);
	for (uint32_t i = 0; i < count; i++) {
		ranked[i] = shares->rows.at[order[i]];
		add_ratios(&ranked[i], shares->energy_j);
		order[count + order[i]] = i;
	}
	for (size_t i = 1; i < shares->nodes.count; i++)
		shares->nodes.at[i].row =
			order[count + shares->nodes.at[i].row];
	free(shares->rows.at);
	free(order);
	shares->rows.at = ranked;
	shares->rows.capacity = count;
	return 0;
}

/* The rows have no blank at index 0, as the model's names do. */
static int take_tree(struct leap_shares *shares, struct leap_model *model)
{
	shares->nodes.at = model->nodes.at;
	shares->nodes.count = shares->nodes.capacity = model->nodes.count;
	model->nodes.at = NULL;
	for (size_t i = 1; i < shares->nodes.count; i++)
		shares->nodes.at[i].row--;
	shares->unresolved.name = "";
	shares->unresolved.total_j = NAN;
	add_ratios(&shares->unresolved, shares->energy_j);
	return add_totals(shares) || rank_rows(shares) ? -ENOMEM : 0;
}

static int share_out(const struct leap_shares_request *request,
		     struct leap_model *model, struct leap_shares *shares,
		     struct leap_diag *diag)
{
	const struct leap_report *report = request->report;
	struct leap_reading busy[LEAP_MAX_SERIES];
	const struct leap_premises premises = {
		.energy_j = shares->energy_j,
		.span_s = report->axis->end_s - report->axis->begin_s,
		.idle_w = request->idle_w ? *request->idle_w :
					    report->idle[request->rail].mean_w,
		.idle_others = request->idle_w ? 0 : model->idle_others,
	};
	struct leap_rail_doubts doubts;
	struct leap_fit *fit;
	int ret;

	leap_model_add_row(model, LEAP_SHARE_IDLE, LEAP_TERM_IDLE,
			   premises.span_s);
	if (model->failed)
		return leap_fail_memory(diag);
	leap_report_window(report, model->busy.begin_s, model->busy.end_s,
			   busy);
	doubts = doubts_of(request, model, &busy[request->rail]);
	fit = leap_fit_make(
		model, report, request->rail, &premises,
		leap_min(leap_max(busy[request->rail].time_err_s, 0),
			 premises.span_s),
		diag);
	if (!fit)
		return -EIO;
	doubts.flags |= fit->non_additive ? LEAP_FLAG_NON_ADDITIVE : 0;
	doubts.flags |=
		fit->aliased ? LEAP_FLAG_PART_TIME | LEAP_FLAG_UNRESOLVED : 0;
	shares->idle_w = fit->watts[LEAP_TERM_IDLE];
	shares->idle_fitted = isnan(premises.idle_w);
	ret = leap_rows_make(shares, model, fit, &doubts);
	if (ret || take_tree(shares, model))
		ret = leap_fail_memory(diag);
	else
		warn_of_fit(shares, fit, diag);
	free(fit);
	return ret;
}

static int check_rail(const struct leap_shares *shares, const double *idle_w,
		      struct leap_diag *diag)
{
	const struct leap_report *report = shares->report;
	double span_s = report->axis->end_s - report->axis->begin_s;

	if (leap_report_need_power(report, shares->rail, "to share out", diag))
		return -ENODATA;
	if (!(shares->energy_j >= 0 &&
	      shares->energy_j < LEAP_LARGEST_W * span_s))
		return leap_fail(diag, -ENODATA,
				 "%s: rail %s has no energy to share out, but "
				 "%s J; see `leap report`, or choose another "
				 "--rail",
				 report->run_name,
				 report->rail_names[shares->rail],
				 leap_digits(shares->energy_j, 3).text);
	if (idle_w &&
	    *idle_w * span_s > shares->energy_j + shares->energy_err_j)
		return leap_fail(diag, -EINVAL,
				 "--idle-power: is more than the mean power of "
				 "rail %s, which is %s",
				 report->rail_names[shares->rail],
				 leap_si(shares->energy_j / span_s, "W").text);
	return 0;
}

int leap_shares_make(const struct leap_shares_request *request,
		     struct leap_shares *shares, struct leap_diag *diag)
{
	const struct leap_reading *whole =
		&leap_report_whole(request->report)[request->rail];
	bool by_tag = request->by == LEAP_BY_TAG;
	struct leap_model model;
	int ret;

	*shares = (struct leap_shares){
		.report = request->report,
		.profile = by_tag ? NULL : request->profile,
		.by = request->by,
		.rail = request->rail,
		.energy_j = whole->energy_j,
		.energy_err_j = whole->energy_err_j,
		.strings = leap_pool_new(),
	};
	leap_model_begin(&model, shares->strings);
	ret = model.failed ? leap_fail_memory(diag) :
			     check_rail(shares, request->idle_w, diag);
	if (!ret)
		ret = by_tag ? leap_model_of_tags(request, &model, diag) :
			       leap_model_of_profile(request, &model, diag);
	if (!ret)
		ret = share_out(request, &model, shares, diag);
	leap_model_free(&model);
	return ret;
}

void leap_shares_free(struct leap_shares *shares)
{
	free(shares->rows.at);
	free(shares->nodes.at);
	leap_pool_free(shares->strings);
	*shares = (struct leap_shares){ 0 };
}
