/*
 * The model of a run's calipers. A tag's occupancy is the number of its
 * calipers that are open while none of their children is, by the rules of the
 * tree.
 *
 * A tag's energy seldom grows in proportion to its length. A caliper may have a
 * fixed cost, and one that lasts longer than usual has often waited, or been
 * preempted. A fit learns most from such differences in length, and they would
 * set the watts of the whole tag. So the stages of a caliper's time are parts
 * with terms of their own.
 */
#include <stdlib.h>

#include "base/minmax.h"
#include "report/profile/activity.h"
#include "report/profile/windows.h"
#include "report/tags/tree.h"

#define MOST_TAGS 48
#define LEAST_WIDTH_S 1e-6
/* A tag may switch on a radio, which draws far more than a processor. */
#define OUTLIER_SPREADS 40
#define STAGES 4
/* Nearly every caliper has all of its first stage. */
#define OPENING_QUANTILE 0.05
/* Overtime begins a little after this quantile of a tag's lengths. */
#define USUAL_QUANTILE 0.75
#define JITTER_FACTOR 1.1
#define FAR_FACTOR 6
#define FEWEST_CALIPERS 4

/* A caliper, or a part of one that its children cover. */
struct cover {
	struct leap_stretch span;
	double opened_s; /* the start of that caliper */
	uint32_t node;
	int32_t rise;
};

/* A name's opening, its usual time, its overtime, and the time far beyond. */
struct stages {
	double ends_s[STAGES]; /* from a caliper's start */
	uint32_t terms[STAGES];
	double longest_s;
};

/*
 * A step of LEAP_TERM_OTHERS is one of a command, or of a caliper that does not
 * count. One of LEAP_TERM_WARMUP is the same for a warm-up.
 */
struct step {
	double time_s;
	uint32_t term;
	int32_t rise;
};

struct tagger {
	const struct leap_axis *axis;
	LEAP_ARRAY(struct cover) covers; /* until the steps are made */
	LEAP_ARRAY(struct step) steps;
	bool failed;
};

static void take_cover(void *context, size_t node,
		       const struct leap_region *region,
		       struct leap_stretch span, int rise)
{
	struct tagger *tagger = context;
	const struct cover cover = { span, region->begin_axis_s, (uint32_t)node,
				     rise };

	tagger->failed |= LEAP_PUSH(tagger->covers, cover) != 0;
}

/* Returns the time that it has added. */
static double add_steps(struct tagger *tagger, uint32_t term, double begin_s,
			double end_s, int32_t rise)
{
	const struct step steps[] = {
		{ leap_max(begin_s, tagger->axis->begin_s), term, rise },
		{ leap_min(end_s, tagger->axis->end_s), term, -rise },
	};

	if (!term || steps[0].time_s >= steps[1].time_s)
		return 0;
	tagger->failed |= LEAP_APPEND(tagger->steps, steps, 2) != 0;
	return rise * (steps[1].time_s - steps[0].time_s);
}

static void add_workload(struct tagger *tagger,
			 const struct leap_shares_request *request)
{
	const struct leap_report *report = request->report;

	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		unsigned int flags = region->flags;

		if (flags & LEAP_FLAGS_LEFT_OUT)
			flags = leap_region_readings(report,
						     region)[request->rail]
					.flags;
		if (!isnan(region->end_axis_s) &&
		    (*region->caliper->tag == '@' ?
			     leap_region_is(region, LEAP_TAG_COMMAND) :
			     flags & LEAP_FLAGS_LEFT_OUT))
			add_steps(tagger,
				  flags & LEAP_FLAG_WARMUP ? LEAP_TERM_WARMUP :
							     LEAP_TERM_OTHERS,
				  region->begin_axis_s, region->end_axis_s, 1);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct step *a = left;
	const struct step *b = right;

	return LEAP_ORDER(a->time_s, b->time_s);
}

/*
 * Passes on the steps, and finds the fixed terms' steps and times. The workload
 * is among the others while it is in no caliper. `windows` may be NULL.
 */
static void sweep(const struct tagger *tagger, struct leap_windows *windows,
		  double terms_s[LEAP_FIXED_TERMS])
{
	int64_t open[LEAP_FIXED_TERMS + 1] = { 0 };
	uint32_t term = 0;

	for (size_t i = 0; i < tagger->steps.count; i++) {
		const struct step *step = &tagger->steps.at[i];
		bool tagged = step->term >= LEAP_FIXED_TERMS;
		uint32_t before = term;

		open[tagged ? LEAP_FIXED_TERMS : step->term] += step->rise;
		if (windows && tagged)
			leap_windows_step(windows, step->term, step->time_s,
					  step->rise);
		term = open[LEAP_TERM_OTHERS] > 0 &&
				       open[LEAP_FIXED_TERMS] <= 0 ?
			       LEAP_TERM_OTHERS :
			       0;
		term = open[LEAP_TERM_WARMUP] > 0 ? LEAP_TERM_WARMUP : term;
		if (term == before)
			continue;
		terms_s[before] += step->time_s;
		terms_s[term] -= step->time_s;
		if (windows && before)
			leap_windows_step(windows, before, step->time_s, -1);
		if (windows && term)
			leap_windows_step(windows, term, step->time_s, 1);
	}
}

static int play(void *source, struct leap_windows *windows,
		struct leap_diag *diag)
{
	(void)diag;
	sweep(source, windows, (double[LEAP_FIXED_TERMS]){ 0 });
	return 0;
}

static void free_tagger(void *source)
{
	struct tagger *tagger = source;

	free(tagger->covers.at);
	free(tagger->steps.at);
	free(tagger);
}

static double length_s(const struct cover *cover)
{
	return cover->span.end_s - cover->span.begin_s;
}

/* The model's nodes get the same indexes as the tree's. */
static void name_tags(struct leap_model *model, const struct tagger *tagger,
		      const struct leap_tree *tree)
{
	for (size_t i = 1; i < tree->nodes.count && !model->failed; i++) {
		const struct leap_node *node = &tree->nodes.at[i];
		char *text;

		if (asprintf(&text, "%s%s%s", node->tag,
			     LEAP_OPTIONAL(" of ", node->command)) < 0)
			text = NULL;
		model->failed |= !text;
		leap_model_node(model, (uint32_t)node->parent,
				leap_model_name(model, text ? text : ""), 0);
		free(text);
	}
	for (size_t i = 0; i < tagger->covers.count && !model->failed; i++) {
		const struct cover *cover = &tagger->covers.at[i];

		model->nodes.at[cover->node].time_s +=
			cover->rise * length_s(cover);
	}
	for (size_t i = 1; i < model->nodes.count; i++) {
		struct leap_share_node *node = &model->nodes.at[i];

		if (node->time_s < LEAP_ROUNDING_S)
			node->time_s = 0;
		model->names.at[node->row].time_s += node->time_s;
	}
}

/* Puts each name's calipers together, from the shortest to the longest. */
static int by_name_and_length(const void *left, const void *right, void *all)
{
	const struct leap_share_node *nodes = all;
	const struct cover *a = left;
	const struct cover *b = right;

	if (nodes[a->node].row != nodes[b->node].row)
		return LEAP_ORDER(nodes[a->node].row, nodes[b->node].row);
	return a->rise != b->rise ? LEAP_ORDER(b->rise, a->rise) :
				    LEAP_ORDER(length_s(a), length_s(b));
}

/* `covers` are the name's calipers, in order of length. */
static void plan_stages(struct stages *stages, const struct cover *covers,
			size_t count)
{
	double usual_s = length_s(
		&covers[(size_t)(USUAL_QUANTILE * (double)(count - 1))]);
	double opening_s = length_s(
		&covers[(size_t)(OPENING_QUANTILE * (double)(count - 1))]);

	/* Calipers of equal lengths need no first stage of their own. */
	stages->ends_s[0] = usual_s > JITTER_FACTOR * opening_s ?
				    opening_s :
				    JITTER_FACTOR * usual_s;
	stages->ends_s[1] = JITTER_FACTOR * usual_s;
	stages->ends_s[2] = FAR_FACTOR * usual_s;
	stages->ends_s[3] = INFINITY;
	if (count >= FEWEST_CALIPERS)
		stages->longest_s = length_s(&covers[count - 1]);
}

/* The longest names come first, while terms last. A pool has no parts. */
static void give_parts(struct leap_model *model, struct stages *all)
{
	size_t named = model->term_count;

	for (size_t term = LEAP_FIXED_TERMS; term < named; term++) {
		for (uint32_t i = 1; i < model->names.count; i++) {
			struct stages *stages = &all[i];

			if (model->names.at[i].term != term)
				continue;
			stages->terms[0] = (uint32_t)term;
			for (size_t s = 1; s < STAGES; s++) {
				stages->terms[s] = stages->terms[s - 1];
				if (term >= LEAP_FIXED_TERMS + MOST_TAGS ||
				    stages->ends_s[s] <=
					    stages->ends_s[s - 1] ||
				    stages->longest_s <=
					    stages->ends_s[s - 1] ||
				    model->term_count == LEAP_MOST_TERMS)
					continue;
				stages->terms[s] =
					(uint32_t)model->term_count++;
				model->terms[stages->terms[s]].part_of = i;
			}
		}
	}
}

static void add_cover(struct leap_model *model, struct tagger *tagger,
		      const struct cover *cover, const struct stages *stages)
{
	double from_s = cover->opened_s;

	for (size_t s = 0; s < STAGES; s++) {
		double to_s = cover->opened_s + stages->ends_s[s];
		double added_s = add_steps(
			tagger, stages->terms[s],
			leap_max(cover->span.begin_s, from_s),
			leap_min(cover->span.end_s, to_s), cover->rise);

		model->terms[stages->terms[s]].time_s += added_s;
		model->terms[stages->terms[0]].time_s -= added_s;
		from_s = to_s;
	}
}

static void add_tags(struct leap_model *model, struct tagger *tagger)
{
	const struct leap_share_node *nodes = model->nodes.at;
	struct stages *all = calloc(model->names.count, sizeof(*all));
	struct cover *covers = tagger->covers.at;
	size_t count = all ? tagger->covers.count : 0;

	tagger->failed |= !all;
	qsort_r(covers, count, sizeof(*covers), by_name_and_length,
		model->nodes.at);
	for (size_t from = 0, to = 1; from < count; from = to++) {
		uint32_t name = nodes[covers[from].node].row;

		while (to < count && covers[to].rise == covers[from].rise &&
		       nodes[covers[to].node].row == name)
			to++;
		if (covers[from].rise > 0)
			plan_stages(&all[name], covers + from, to - from);
	}
	if (all)
		give_parts(model, all);
	for (size_t i = 0; i < count; i++)
		add_cover(model, tagger, &covers[i],
			  &all[nodes[covers[i].node].row]);
	free(all);
	free(covers);
	tagger->covers.at = NULL;
}

static int build(const struct leap_shares_request *request,
		 struct leap_model *model, struct tagger *tagger,
		 const struct leap_tree *tree, struct leap_diag *diag)
{
	double terms_s[LEAP_FIXED_TERMS] = { 0 };

	name_tags(model, tagger, tree);
	leap_model_assign_terms(model, MOST_TAGS, 0, NULL);
	if (model->failed || tagger->failed)
		return leap_fail_memory(diag);
	if (model->term_count > LEAP_FIXED_TERMS)
		add_tags(model, tagger);
	if (!tagger->steps.count && !tagger->failed)
		return leap_fail(
			diag, -ENODATA, "%s: %s", request->report->run_name,
			tree->nodes.count > 1 ?
				"none of its calipers both counts and has a "
				"length; `leap report` gives their flags" :
				"has no calipers but leap's own; put some in "
				"the workload, or give them with -e");
	add_workload(tagger, request);
	if (tagger->failed)
		return leap_fail_memory(diag);
	qsort(tagger->steps.at, tagger->steps.count, sizeof(struct step),
	      by_time);
	sweep(tagger, NULL, terms_s);
	leap_model_add_fixed(model, terms_s);
	model->busy.begin_s = tagger->steps.at->time_s;
	model->busy.end_s = tagger->steps.at[tagger->steps.count - 1].time_s;
	model->outlier_spreads = OUTLIER_SPREADS;
	model->least_width_s = LEAST_WIDTH_S;
	return 0;
}

int leap_model_of_tags(const struct leap_shares_request *request,
		       struct leap_model *model, struct leap_diag *diag)
{
	struct tagger *tagger = calloc(1, sizeof(*tagger));
	const struct leap_tree_watcher watcher = { take_cover, tagger };
	struct leap_tree tree;
	int ret;

	if (!tagger)
		return leap_fail_memory(diag);
	tagger->axis = request->report->axis;
	model->source = tagger;
	model->play = play;
	model->free_source = free_tagger;
	ret = leap_tree_watch(request->report, request->rail, &watcher, &tree) ?
		      leap_fail_memory(diag) :
		      build(request, model, tagger, &tree, diag);
	leap_tree_free(&tree);
	return ret;
}
