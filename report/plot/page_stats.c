/* The summary, the tree of tags and the comparisons, as the page's data. */
#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/print.h"
#include "report/compare/compare_print.h"
#include "report/plot/claims.h"
#include "report/plot/page_parts.h"
#include "report/stats/rounding.h"
#include "report/tags/advice.h"
#include "report/tags/tree.h"

/* These limits are for a whole page, and for all rails together. */
#define MOST_ROWS 1200
#define MOST_VALUES 16000
#define MOST_FRAMES 4000
#define MOST_CONTRASTS 600
#define NAME_BYTES 256
#define FEWEST_TAGS 4 /* of a run, however many runs and rails there are */
/* Fewer values give their median no 95 % interval. */
#define FEWEST_RANKED 6

/*
 * If there are over `most` values, it adds the extremes of each group of them.
 */
static bool add_points(cJSON *json, const struct leap_summary_row *row,
		       const double *energies_j, size_t most)
{
	size_t step = row->n <= most ? 1 : 2 * row->n / most + 1;
	cJSON *list = cJSON_AddArrayToObject(json, "values");
	bool ok = list;

	for (size_t from = 0; from < row->n && !isnan(*energies_j);
	     from += step) {
		size_t low = from;
		size_t high = from;

		for (size_t i = from; i < from + step && i < row->n; i++) {
			low = energies_j[i] < energies_j[low] ? i : low;
			if (energies_j[i] >= energies_j[high])
				high = i;
		}
		ok &= leap_page_add_point(list, (double)low + 1,
					  energies_j[low]);
		if (high != low)
			ok &= leap_page_add_point(list, (double)high + 1,
						  energies_j[high]);
	}
	return ok;
}

/*
 * An outlier widens the mean's interval, and would cost the median digits that
 * it has. So those go by the sign test's interval. This sorts `energies_j`.
 */
static bool add_median(cJSON *json, const struct leap_summary_row *row,
		       double *energies_j)
{
	double half_j = row->ci_half_j;

	if (row->n >= FEWEST_RANKED && !isnan(row->median_j)) {
		double n = (double)row->n;
		size_t rank = (size_t)round((n - 1.96 * sqrt(n)) / 2);

		gsl_sort(energies_j, 1, row->n);
		half_j = (energies_j[row->n - rank] - energies_j[rank - 1]) / 2;
	}
	return leap_page_add_number(json, "medianJ", row->median_j) &&
	       leap_page_add_number(json, "medianMarginJ",
				    half_j + row->mean_err_j);
}

static bool add_values(cJSON *json, const struct leap_summary_row *row,
		       size_t most)
{
	double *energies_j = calloc(row->n + 1, sizeof(*energies_j));
	bool ok;

	if (!energies_j)
		return false;
	leap_summary_energies(row, energies_j);
	ok = add_points(json, row, energies_j, most) &&
	     add_median(json, row, energies_j);
	free(energies_j);
	return ok;
}

static bool add_margin(cJSON *json, const char *key,
		       const struct leap_summary_row *row, enum leap_of of)
{
	struct leap_variable variable = leap_variable_of(of);
	struct leap_estimate estimate;

	return !leap_estimate(row, &variable, &estimate) &&
	       leap_page_add_number(json, key, leap_estimate_margin(&estimate));
}

static bool add_margin_of_current(cJSON *json, const char *key,
				  const struct leap_summary_row *row,
				  enum leap_of of)
{
	struct leap_estimate estimate;

	return !leap_estimate_of_current(row, of, &estimate) &&
	       leap_page_add_number(json, key, leap_estimate_margin(&estimate));
}

/* Adds the fewest and the most calipers that one value sums, if ever several.
 */
static bool add_summed(cJSON *json, const struct leap_summary_row *row)
{
	struct leap_units walk = row->walk;
	size_t fewest = SIZE_MAX;
	size_t most = 0;
	struct leap_unit unit;
	cJSON *ends;

	if (row->calipers - row->left_out <= row->n)
		return true;
	while (leap_units_next(&walk, row->rail, 1, &unit)) {
		if (unit.flags & LEAP_FLAGS_LEFT_OUT)
			continue;
		fewest = MIN(fewest, unit.calipers);
		most = MAX(most, unit.calipers);
	}
	ends = cJSON_AddArrayToObject(json, "summed");
	return leap_page_add_number(ends, NULL, (double)fewest) &&
	       leap_page_add_number(ends, NULL, (double)most);
}

static void keep_advice(void *list, const char *message)
{
	leap_json_add_text(list, NULL, message);
}

/* Adds a word for each of the row's doubts, and their warnings in full. */
static bool add_marks(cJSON *json, const struct leap_summary *summary,
		      const struct leap_summary_row *row)
{
	struct leap_findings found = leap_row_findings(summary, row);
	cJSON *list = cJSON_AddArrayToObject(json, "marks");
	struct leap_diag kept = { .on_warning = keep_advice };
	char name[NAME_BYTES];
	bool ok = list;

	if (!found.doubts)
		return ok;
	for (enum leap_doubt doubt = 0; doubt < LEAP_DOUBTS; doubt++)
		ok &= !leap_doubts_have(found.doubts, doubt) ||
		      leap_json_add_text(list, NULL, leap_doubt_names[doubt]);
	kept.context = cJSON_AddArrayToObject(json, "advice");
	snprintf(name, sizeof(name), "%.100s%s%.100s", row->tag,
		 LEAP_OPTIONAL(" of ", row->command));
	leap_advise_on_row(name, row, &found, &kept);
	return ok && kept.context;
}

static bool add_charge(cJSON *parent, const struct leap_summary_row *row)
{
	cJSON *json = cJSON_AddObjectToObject(parent, "charge");
	bool ok = leap_page_add_number(json, "meanC", row->mean_c);

	ok &= leap_page_add_number(json, "halfC", row->ci_half_c);
	ok &= leap_page_add_number(json, "errC", row->mean_err_c);
	ok &= add_margin_of_current(json, "marginC", row, LEAP_OF_ENERGY);
	ok &= leap_page_add_number(json, "meanA", row->mean_a);
	ok &= add_margin_of_current(json, "marginA", row, LEAP_OF_POWER);
	ok &= leap_page_add_number(json, "peakA", row->peak_a);
	return leap_page_add_number(json, "meanV", row->mean_v) && ok;
}

static bool add_row(cJSON *list, const struct leap_summary *summary,
		    const struct leap_summary_row *row, size_t most_values)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(json, "tag", row->tag);

	if (row->command)
		ok &= leap_json_add_text(json, "command", row->command);
	ok &= leap_page_add_number(json, "rail", (double)row->rail);
	ok &= leap_page_add_number(json, "n", (double)row->n);
	ok &= leap_page_add_number(json, "leftOut", (double)row->left_out);
	ok &= leap_page_add_flags(json, "why", row->left_out_flags);
	ok &= leap_page_add_flags(json, "flags", row->flags);
	ok &= leap_page_add_number(json, "meanJ", row->mean_j);
	ok &= leap_page_add_number(json, "sdJ", row->sd_j);
	ok &= leap_page_add_number(json, "halfJ", row->ci_half_j);
	ok &= leap_page_add_number(json, "errJ", row->mean_err_j);
	ok &= add_margin(json, "marginJ", row, LEAP_OF_ENERGY);
	ok &= leap_page_add_number(json, "netJ", row->net_j);
	ok &= add_margin(json, "netMarginJ", row, LEAP_OF_NET);
	ok &= leap_page_add_number(json, "meanW", row->mean_w);
	ok &= add_margin(json, "marginW", row, LEAP_OF_POWER);
	ok &= leap_page_add_number(json, "meanS", row->mean_s);
	ok &= add_margin(json, "marginS", row, LEAP_OF_TIME);
	ok &= add_summed(json, row);
	ok &= add_marks(json, summary, row);
	if (leap_rail_has(row->walk.report->board, row->rail,
			  LEAP_RAIL_CURRENT))
		ok &= add_charge(json, row);
	ok &= leap_page_add_factors(json, row);
	ok &= add_values(json, row, most_values);
	return leap_json_add(list, NULL, json) && ok;
}

/*
 * leap's own tags and the chosen tag come first, then those with most energy.
 */
static struct leap_claim claim_row(const struct leap_scene *scene,
				   const struct leap_summary *summary,
				   size_t tag)
{
	size_t first = tag * scene->report->rail_count;
	const struct leap_summary_row *row =
		&summary->rows.at[first + scene->usual_rail];
	double each = isnan(row->mean_j) ? row->mean_c : row->mean_j;

	return (struct leap_claim){
		.index = first,
		.favoured =
			*row->tag == '@' || leap_scene_is_of(scene, row->tag),
		.weight = fmax(fabs(each * (double)row->n), 0),
	};
}

bool leap_page_add_tags(cJSON *run, const struct leap_scene *scene,
			const struct leap_summary *summary, double share)
{
	size_t rails = scene->report->rail_count;
	size_t all = summary->rows.count / rails;
	struct leap_claim *claims = calloc(all + 1, sizeof(*claims));
	cJSON *list = cJSON_AddArrayToObject(run, "tags");
	struct leap_diag kept = { .on_warning = keep_advice,
				  .context = cJSON_AddArrayToObject(run,
								    "advice") };
	bool ok = list && kept.context;
	size_t values;
	size_t tags;

	if (!claims)
		return false;
	for (size_t i = 0; i < all; i++)
		claims[i] = claim_row(scene, summary, i);
	tags = leap_claims_settle(
		claims, all, (size_t)(MOST_ROWS * share) / rails + FEWEST_TAGS);
	values = (size_t)(MOST_VALUES * share) / (tags * rails + 1) + 2;
	for (size_t i = 0; i < tags * rails; i++)
		ok &= add_row(
			list, summary,
			&summary->rows.at[claims[i / rails].index + i % rails],
			values);
	free(claims);
	leap_advise_by_kind(summary, scene->usual_rail, &kept);
	ok &= leap_page_add_number(run, "tagsLeftOut", (double)(all - tags));
	return leap_json_add_text(run, "unit",
				  summary->by_iteration ? "iteration" :
							  "caliper") &&
	       ok;
}

bool leap_page_add_frame(cJSON *list, const struct leap_node *node, int depth)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = leap_json_add_text(json, "tag", node->label);

	ok &= leap_page_add_number(json, "depth", depth);
	ok &= leap_page_add_number(json, "totalJ", node->total_j);
	ok &= leap_page_add_number(json, "selfJ", node->self_j);
	ok &= leap_page_add_number(json, "leftOut", (double)node->unmeasured);
	return leap_json_add(list, NULL, json) && ok;
}

/*
 * Returns which nodes are among the `most` with the most energy, for the caller
 * to free(), or NULL if memory runs out.
 */
static bool *choose_nodes(const struct leap_tree *tree, size_t most)
{
	struct leap_claim *claims = calloc(tree->nodes.count, sizeof(*claims));
	bool *chosen =
		claims ? calloc(tree->nodes.count, sizeof(*chosen)) : NULL;
	size_t count = 0;

	for (size_t i = 1; chosen && i < tree->nodes.count; i++)
		if (tree->nodes.at[i].has_energy &&
		    tree->nodes.at[i].total_j > 0)
			claims[count++] = (struct leap_claim){
				.index = i, .weight = tree->nodes.at[i].total_j
			};
	for (size_t i = leap_claims_settle(claims, count, most); chosen && i--;)
		chosen[claims[i].index] = true;
	free(claims);
	return chosen;
}

/* Returns the energy of the outermost tags, whether they are drawn or not. */
static double sum_roots_j(const struct leap_node *nodes)
{
	double sum_j = 0;

	for (size_t at = nodes->first_child; at; at = nodes[at].next_sibling)
		sum_j += nodes[at].total_j;
	return sum_j;
}

/* Adds the frames of one tree, each parent before its children. */
static bool add_tree(cJSON *flames, const struct leap_tree *tree, size_t most)
{
	const struct leap_node *nodes = tree->nodes.at;
	bool *chosen = choose_nodes(tree, most);
	cJSON *json = cJSON_CreateObject();
	cJSON *list = cJSON_AddArrayToObject(json, "frames");
	size_t left_out = tree->nodes.count - 1;
	bool ok = list && chosen;
	int depth = 0;

	for (size_t at = nodes->first_child; at && ok;
	     at = leap_tree_next(nodes, at, chosen[at], &depth)) {
		if (!chosen[at])
			continue;
		ok &= leap_page_add_frame(list, &nodes[at], depth);
		left_out--;
	}
	free(chosen);
	ok &= leap_page_add_number(json, "totalJ", sum_roots_j(nodes));
	ok &= leap_page_add_number(json, "leftOut", (double)left_out);
	ok &= leap_json_add(json, "overlaps",
			    cJSON_CreateBool(tree->threads_overlap));
	return leap_json_add(flames, NULL, json) && ok;
}

bool leap_page_add_flames(cJSON *run, const struct leap_report *report,
			  double share)
{
	size_t most = (size_t)(MOST_FRAMES * share) / report->rail_count + 1;
	cJSON *flames = cJSON_AddArrayToObject(run, "flames");
	bool ok = flames;

	for (size_t rail = 0; rail < report->rail_count && ok; rail++) {
		struct leap_tree tree;

		ok = !leap_tree_make(report, rail, &tree) &&
		     add_tree(flames, &tree, most);
		leap_tree_free(&tree);
	}
	return ok;
}

static bool add_verdict(cJSON *json, const struct leap_comparison *comparison,
			const struct leap_contrast *row)
{
	char *text = NULL;
	size_t bytes;
	FILE *out = leap_text_stream(&text, &bytes);
	bool ok;

	if (!out)
		return false;
	leap_comparison_rounded(out, comparison, row);
	ok = !fclose(out) && leap_json_add_text(json, "sentence", text);
	free(text);
	return leap_json_add_text(json, "verdict",
				  leap_change_names[row->verdict]) &&
	       ok;
}

/* The interval keeps whatever digits it needs to stay on its side of 1. */
static bool add_ratio(cJSON *json, const struct leap_difference *found)
{
	struct leap_rounded_range text = leap_round_range(
		found->ratio, found->ratio_low, found->ratio_high, 1);
	bool ok = leap_page_add_number(json, "ratio", found->ratio);

	ok &= leap_page_add_number(json, "low", found->ratio_low);
	ok &= leap_page_add_number(json, "high", found->ratio_high);
	ok &= leap_json_add_text(json, "ratioText", text.value.text);
	ok &= leap_json_add_text(json, "lowText", text.low.text);
	return leap_json_add_text(json, "highText", text.high.text) && ok;
}

static bool add_contrast(cJSON *list, const struct leap_comparison *comparison,
			 const struct leap_contrast *row)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = add_verdict(json, comparison, row);

	ok &= leap_json_add_text(json, "tag", row->a.row->tag);
	if (comparison->by == LEAP_TWO_RUNS && row->a.row->command)
		ok &= leap_json_add_text(json, "command", row->a.row->command);
	ok &= leap_json_add_text(json, "rail", row->rail);
	ok &= leap_json_add_text(json, "a", row->a.name);
	ok &= leap_json_add_text(json, "b", row->b.name);
	ok &= leap_page_add_number(json, "aJ", row->a.mean_j);
	ok &= leap_page_add_number(json, "bJ", row->b.mean_j);
	ok &= leap_page_add_number(json, "aMarginJ", row->a.margin);
	ok &= leap_page_add_number(json, "bMarginJ", row->b.margin);
	ok &= add_ratio(json, &row->difference);
	ok &= leap_page_add_number(json, "p", row->p_rail);
	if (row->reason)
		ok &= leap_json_add_text(json, "reason",
					 leap_reasons[row->reason].name) &&
		      leap_json_add_text(json, "gist",
					 leap_reasons[row->reason].gist);
	ok &= leap_page_add_flags(json, "flags", row->flags);
	return leap_json_add(list, NULL, json) && ok;
}

bool leap_page_add_comparison(cJSON *list,
			      const struct leap_comparison *comparison)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *rows = cJSON_AddArrayToObject(json, "rows");
	size_t all = comparison->rows.count;
	size_t count = all < MOST_CONTRASTS ? all : MOST_CONTRASTS;
	bool ok = rows;

	for (size_t i = 0; i < count; i++)
		ok &= add_contrast(rows, comparison, &comparison->rows.at[i]);
	ok &= leap_page_add_number(json, "leftOut", (double)(all - count));
	return leap_json_add(list, NULL, json) && ok;
}
