#include "report/pool/likeness.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "report/energy/axis.h"
#include "report/pool/setups.h"

/* The chance of a false warning, among all tags together. */
#define LEVELS_P 0.01
/* A smaller difference is not worth a warning, however certain. */
#define NOTABLE_SHARE 0.01

static const char *folder_of(const struct leap_results *part)
{
	return part->run->folder.text;
}

static bool has_same_rails(const struct leap_report *a,
			   const struct leap_report *b)
{
	if (a->rail_count != b->rail_count || leap_totals_differ(a, b))
		return false;
	for (size_t i = 0; i < a->rail_count; i++)
		if (strcmp(a->rail_names[i], b->rail_names[i]) != 0 ||
		    leap_rail_lacks_power(a->board, i) !=
			    leap_rail_lacks_power(b->board, i))
			return false;
	return true;
}

static bool has_rounds(const struct leap_report *report)
{
	for (size_t i = 0; i < report->region_count; i++)
		if (leap_report_region(report, i)->caliper->iteration)
			return true;
	return false;
}

static bool is_same_figure(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

/* A corrected supply voltage changes the energy, but not the charge. */
static bool is_same_reading(struct leap_reading a, struct leap_reading b)
{
	return a.charge_c == b.charge_c || a.energy_j == b.energy_j ||
	       (is_same_figure(a.charge_c, b.charge_c) &&
		is_same_figure(a.energy_j, b.energy_j));
}

static uint64_t origin_of(const struct leap_axis *axis)
{
	return axis->header->trim.id ? axis->header->trim.origin :
				       leap_capture_fingerprint(axis->capture);
}

/* A stretch repeats its original, and any other stretch that overlaps it. */
static bool share_samples(const struct leap_axis *a, const struct leap_axis *b)
{
	return (a->header->trim.origin || b->header->trim.origin) &&
	       origin_of(a) == origin_of(b) &&
	       fmax(a->begin_s, b->begin_s) + LEAP_ROUNDING_S <
		       fmin(a->end_s, b->end_s);
}

/* No two captures agree to the last bit in their times and their energy. */
static bool is_same_capture(const struct leap_report *a,
			    const struct leap_report *b)
{
	struct leap_reading first_a = *leap_region_readings(a, a->regions);
	struct leap_reading whole_a = *leap_report_whole(a);

	if (share_samples(a->axis, b->axis))
		return true;
	return is_same_figure(a->regions->start_s, b->regions->start_s) &&
	       is_same_figure(a->regions->duration_s, b->regions->duration_s) &&
	       is_same_reading(first_a, *leap_region_readings(b, b->regions)) &&
	       is_same_reading(whole_a, *leap_report_whole(b));
}

bool leap_is_same_measurement(const struct leap_report *a,
			      const struct leap_report *b)
{
	for (size_t i = 0; i < a->session_count || !i; i++)
		for (size_t k = 0; k < b->session_count || !k; k++)
			if (is_same_capture(
				    a->session_count ? a->sessions[i].report :
						       a,
				    b->session_count ? b->sessions[k].report :
						       b))
				return true;
	return false;
}

static bool differ_in(const char *key, const cJSON *a, const cJSON *b)
{
	a = cJSON_GetObjectItemCaseSensitive(a, key);
	b = cJSON_GetObjectItemCaseSensitive(b, key);
	return a && b && !cJSON_Compare(a, b, true);
}

/* Sets `*partly` if only some of the commands are the same. */
static int vet_commands(const struct leap_results *a,
			const struct leap_results *b, bool *partly,
			struct leap_diag *diag)
{
	const struct leap_study *of_a = &a->report->study;
	const struct leap_study *of_b = &b->report->study;
	size_t shared = 0;

	for (size_t i = 0; i < of_b->commands.count; i++) {
		size_t k = leap_study_place(of_a, of_b->commands.at[i]);

		if (k == of_a->commands.count)
			continue;
		shared++;
		if (strcmp(of_a->scripts.at[k], of_b->scripts.at[i]) != 0)
			return leap_fail(
				diag, -EINVAL,
				"%s: \"%s\" is `%.200s` there and `%.200s` in "
				"%s, so they are not pooled; to see how they "
				"differ, use `leap compare` without --pool",
				folder_of(b), of_b->commands.at[i],
				of_b->scripts.at[i], of_a->scripts.at[k],
				folder_of(a));
	}
	if (differ_in("command", a->info, b->info) ||
	    (!shared && of_a->commands.count + of_b->commands.count))
		return leap_fail(diag, -EINVAL,
				 "%s: has no command in common with %s, so "
				 "they are not one study; leave out --pool",
				 folder_of(b), folder_of(a));
	*partly |=
		shared < of_a->commands.count || shared < of_b->commands.count;
	return 0;
}

/* One column would average two quantities. */
static int vet_metrics(const struct leap_results *a,
		       const struct leap_results *b, struct leap_diag *diag)
{
	const cJSON *of_a =
		cJSON_GetObjectItemCaseSensitive(a->info, "metrics");
	const cJSON *of_b =
		cJSON_GetObjectItemCaseSensitive(b->info, "metrics");
	const cJSON *metric;

	cJSON_ArrayForEach (metric, of_b)
		if (metric->string && differ_in(metric->string, of_a, of_b))
			return leap_fail(
				diag, -EINVAL,
				"%s: the metric %s is `%.200s` there and "
				"`%.200s` in %s, so they are not pooled; "
				"report each run alone",
				folder_of(b), metric->string,
				leap_json_text(of_b, metric->string, ""),
				leap_json_text(of_a, metric->string, ""),
				folder_of(a));
	return 0;
}

static int vet_pair(const struct leap_results *a, const struct leap_results *b,
		    bool *partly, struct leap_diag *diag)
{
	int ret;

	if (leap_is_same_measurement(a->report, b->report))
		return leap_fail(diag, -EINVAL,
				 "%s: is the same measurement as %s, and would "
				 "count twice; give each run once",
				 folder_of(b), folder_of(a));
	ret = vet_commands(a, b, partly, diag);
	return ret ? ret : vet_metrics(a, b, diag);
}

static int vet_kind(const struct leap_results *first,
		    const struct leap_results *other, struct leap_diag *diag)
{
	if (first->report->simulated != other->report->simulated)
		return leap_fail(
			diag, -EINVAL,
			"%s: is simulated and %s is not; pool only real runs",
			folder_of(first->report->simulated ? first : other),
			folder_of(first->report->simulated ? other : first));
	if (!has_same_rails(first->report, other->report))
		return leap_fail(diag, -EINVAL,
				 "%s: has other rails than %s, so they are not "
				 "pooled; measure both with one board file",
				 folder_of(other), folder_of(first));
	return 0;
}

/* A sum over an iteration cannot be averaged with a single caliper. */
static int vet_rounds(const struct leap_pooling *pool, struct leap_diag *diag)
{
	const struct leap_results *with = NULL;
	const struct leap_results *without = NULL;

	for (size_t i = 0; i < pool->parts.count; i++) {
		const struct leap_results *part = &pool->parts.at[i].results;

		/* A bench that was ended before its first round adds nothing.
		 */
		if (has_rounds(part->report))
			with = part;
		else if (!part->report->study.commands.count)
			without = part;
	}
	if (with && without)
		return leap_fail(
			diag, -EINVAL,
			"%s: has no iterations and %s has, so they are "
			"not pooled; make both with --runs",
			folder_of(without), folder_of(with));
	return 0;
}

int leap_pooling_vet(const struct leap_pooling *pool, struct leap_diag *diag)
{
	const struct leap_pooling_part *parts = pool->parts.at;
	bool partly = false;
	int ret = 0;

	for (size_t i = 1; i < pool->parts.count && !ret; i++) {
		ret = vet_kind(&parts->results, &parts[i].results, diag);
		for (size_t k = 0; k < i && !ret; k++)
			ret = vet_pair(&parts[k].results, &parts[i].results,
				       &partly, diag);
	}
	if (!ret)
		ret = vet_rounds(pool, diag);
	if (ret)
		return ret;
	if (partly)
		leap_warn(
			diag,
			"some of the pooled runs lack some commands, so their "
			"means come from different sessions; `leap compare "
			"--pool` uses only rounds that have both commands");
	return leap_pooling_warn_of_setups(pool, diag);
}

/* One session's values of a tag. */
struct level {
	size_t session;
	double n;
	double mean_j;
	double squares; /* about the mean */
};

/* An analysis of variance of one row, by session. */
struct levels {
	const struct leap_summary_row *row;
	struct level lowest;
	struct level highest;
	double count;
	double between; /* the sums of squares */
	double within;
};

static void end_level(struct levels *all, const struct level *one)
{
	if (!one->n)
		return;
	if (!all->count || one->mean_j < all->lowest.mean_j)
		all->lowest = *one;
	if (!all->count || one->mean_j > all->highest.mean_j)
		all->highest = *one;
	all->count++;
	all->between += one->n * pow(one->mean_j - all->row->mean_j, 2);
	all->within += one->squares;
}

/* A row's units are in order of session. */
static struct levels find_levels(const struct leap_summary_row *row)
{
	struct leap_units walk = row->walk;
	struct levels all = { .row = row };
	struct level one = { 0 };
	struct leap_unit unit;

	while (leap_units_next(&walk, row->rail, 1, &unit)) {
		double before_j;

		if (unit.flags & LEAP_FLAGS_LEFT_OUT)
			continue;
		if (unit.session != one.session) {
			end_level(&all, &one);
			one = (struct level){ .session = unit.session };
		}
		before_j = unit.energy_j - one.mean_j;
		one.mean_j += before_j / ++one.n;
		one.squares += before_j * (unit.energy_j - one.mean_j);
	}
	end_level(&all, &one);
	return all;
}

static double p_value_of(const struct levels *all)
{
	double df = (double)all->row->n - all->count;

	if (all->count < 2 || df < 1 ||
	    !(all->highest.mean_j - all->lowest.mean_j >
	      NOTABLE_SHARE * fabs(all->row->mean_j)))
		return 1;
	if (!(all->within > 0))
		return 0;
	return gsl_cdf_fdist_Q(all->between / (all->count - 1) /
				       (all->within / df),
			       all->count - 1, df);
}

void leap_pooling_warn_of_levels(const struct leap_report *report,
				 const struct leap_summary *summary,
				 struct leap_diag *diag)
{
	struct levels worst = { 0 };
	double least_p = 1;
	double tests = 0;
	size_t rail;

	leap_report_find_rail(report, NULL, &rail, diag);
	for (size_t i = rail; i < summary->rows.count;
	     i += report->rail_count) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		struct levels all;

		if (!strcmp(row->tag, LEAP_TAG_CAPTURE) ||
		    !strcmp(row->tag, LEAP_TAG_IDLE))
			continue;
		all = find_levels(row);
		tests++;
		if (p_value_of(&all) < least_p) {
			least_p = p_value_of(&all);
			worst = all;
		}
	}
	if (!worst.row || least_p * tests >= LEVELS_P)
		return;
	leap_warn(diag,
		  "the sessions differ: %s%s%s used %s in %s and %s in %s "
		  "(p = %s), so a pooled mean holds for this mix of sessions "
		  "only; quote the ratios of `leap compare`, which pairs "
		  "commands within rounds",
		  worst.row->tag, LEAP_OPTIONAL(" of ", worst.row->command),
		  leap_si(worst.lowest.mean_j, "J").text,
		  report->sessions[worst.lowest.session].report->run_name,
		  leap_si(worst.highest.mean_j, "J").text,
		  report->sessions[worst.highest.session].report->run_name,
		  leap_digits(least_p * tests, 2).text);
}
