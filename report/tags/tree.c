#include "report/tags/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "base/string_pool.h"

/* After skipping this many holders, a search checks whether it can succeed. */
#define CROWD 64
/*
 * Each prefix of a dotted tag is stored and shown whole, so without a limit a
 * tag would cost the square of its length.
 */
#define MOST_PREFIXES 64

/* What the tree needs of a region. Those next in time may lie far apart. */
struct span {
	const struct leap_region *region;
	const char *tag;
	const char *command;
	const char *thread;
	double begin_s;
	double end_s;
	double duration_s;
	double energy_j;
	bool left_out;
	bool on_device;
	bool placed; /* without a start and an end, only its name nests it */
};

/* A caliper that later ones may lie within. */
struct holder {
	struct span span; /* if it is left out, it holds only others that are */
	size_t node;
	double covered_to_s; /* by its children so far */
	double reach_s; /* no holder up to this one ends later */
};

struct builder {
	const struct leap_report *report;
	size_t rail;
	struct leap_tree *tree;
	const struct leap_tree_watcher *watcher; /* or NULL */
	LEAP_ARRAY(struct holder) holders;
	struct span latest; /* the threaded one that ends last */
	bool several_commands;
	const char *command; /* of the caliper being added, where several */
	LEAP_ARRAY(char) key;
	bool failed;
};

/* Returns NULL if memory runs out. */
static const char *label_of(struct builder *b, size_t parent, const char *tag)
{
	if (!b->command || b->command == b->tree->nodes.at[parent].command)
		return tag;
	if (LEAP_RESERVE(b->key, strlen(tag) + strlen(b->command) + 8))
		return NULL;
	sprintf(b->key.at, "%s of %s", tag, b->command);
	return leap_pool_copy(b->tree->strings, b->key.at);
}

/* Makes the node its parent's last child. */
static void link_last(struct leap_node *nodes, size_t at)
{
	struct leap_node *above = &nodes[nodes[at].parent];

	if (above->last_child)
		nodes[above->last_child].next_sibling = at;
	else
		above->first_child = at;
	above->last_child = at;
}

/* Finds or makes the child that the first `length` bytes of `tag` name. */
static size_t child_of(struct builder *b, size_t parent, const char *tag,
		       size_t length)
{
	struct leap_tree *tree = b->tree;
	struct leap_pooled *entry = NULL;
	struct leap_node node = { .parent = parent, .command = b->command };
	size_t at = tree->nodes.count;
	int skip = 0;

	if (!LEAP_RESERVE(b->key, length + 48)) {
		skip = b->command ? sprintf(b->key.at, "%zu:%p ", parent,
					    (const void *)b->command) :
				    sprintf(b->key.at, "%zu ", parent);
		*(char *)mempcpy(b->key.at + skip, tag, length) = '\0';
		entry = leap_pool_intern(tree->strings, b->key.at);
	}
	if (entry && entry->count)
		return entry->count;
	if (entry) {
		node.tag = entry->text + skip;
		node.label = label_of(b, parent, node.tag);
	}
	if (!node.label || LEAP_PUSH(tree->nodes, node)) {
		b->failed = true;
		return 0;
	}
	entry->count = (uint32_t)at;
	link_last(tree->nodes.at, at);
	tree->nested |= parent != 0;
	return at;
}

static bool is_dotted_parent(const char *parent, const char *tag)
{
	size_t length = strlen(parent);

	return !strncmp(parent, tag, length) && tag[length] == '.';
}

/*
 * Returns the node for the tag below `parent`. A tag such as a.b.c gets a node
 * for each prefix on the way.
 */
static size_t descend(struct builder *b, size_t parent, const struct span *span)
{
	const char *tag = span->tag;
	const char *above = b->tree->nodes.at[parent].tag;
	size_t at = 1;

	b->command = b->several_commands ? span->command : NULL;
	if (!strcmp(above, tag))
		return parent;
	/* The prefixes that it shares with its parent have nodes already. */
	for (size_t i = 0; tag[i] && (!i || above[i - 1] == tag[i - 1]); i++)
		if (tag[i] == '.' && (above[i] == '.' || !above[i]))
			at = i + 1;
	for (size_t prefixes = 0; tag[at]; at++)
		if (tag[at] == '.' && tag[at + 1] && prefixes++ < MOST_PREFIXES)
			parent = child_of(b, parent, tag, at);
	return child_of(b, parent, tag, at);
}

static bool holds(const struct span *outer, const struct span *inner)
{
	return outer->end_s >= inner->end_s &&
	       (!outer->thread || outer->thread == inner->thread ||
		is_dotted_parent(outer->tag, inner->tag));
}

/* Returns the innermost holder of `span`, and drops those that have ended. */
static struct holder *find_holder(struct builder *b, const struct span *span)
{
	struct holder *all = b->holders.at;
	size_t passed = 0;

	for (size_t i = b->holders.count; i--;) {
		const struct span *outer = &all[i].span;

		if (outer->end_s <= span->begin_s) {
			memmove(all + i, all + i + 1,
				(--b->holders.count - i) * sizeof(*all));
			continue;
		}
		if ((span->left_out || !outer->left_out) && holds(outer, span))
			return all + i;
		b->tree->threads_overlap |= !span->left_out && !outer->left_out;
		if (++passed > CROWD && all[i].reach_s < span->end_s)
			break;
	}
	return NULL;
}

static void tell(const struct builder *b, size_t node,
		 const struct leap_region *region, double begin_s, double end_s,
		 int rise)
{
	if (b->watcher)
		b->watcher->own(b->watcher->context, node, region,
				(struct leap_stretch){ begin_s, end_s }, rise);
}

/*
 * Subtracts a child's energy from its holder's self energy. Time in which
 * children overlap is subtracted only once.
 */
static void cover(struct builder *b, struct holder *holder,
		  const struct span *child)
{
	struct leap_reading readings[LEAP_MAX_SERIES];
	double fresh_j = child->energy_j;

	if (child->end_s <= holder->covered_to_s)
		return;
	if (child->begin_s < holder->covered_to_s) {
		leap_report_window(b->report, holder->covered_to_s,
				   child->end_s, readings);
		fresh_j = readings[b->rail].energy_j;
	}
	b->tree->nodes.at[holder->node].self_j -= fresh_j;
	tell(b, holder->node, holder->span.region,
	     fmax(child->begin_s, holder->covered_to_s), child->end_s, -1);
	holder->covered_to_s = child->end_s;
}

static void note_thread(struct builder *b, const struct span *span)
{
	const struct span *latest = &b->latest;

	if (!span->thread)
		return;
	if (latest->thread && latest->thread != span->thread &&
	    latest->end_s > span->begin_s)
		b->tree->threads_overlap = true;
	if (!latest->thread || span->end_s > latest->end_s)
		b->latest = *span;
}

static void add_holder(struct builder *b, const struct span *span, size_t node)
{
	struct holder own = { *span, node, span->begin_s, span->end_s };

	if (b->holders.count)
		own.reach_s = fmax(own.reach_s,
				   b->holders.at[b->holders.count - 1].reach_s);
	if (LEAP_BIG_PUSH(b->holders, own))
		b->failed = true;
}

static void add_measured(struct builder *b, const struct span *span)
{
	struct holder *holder = find_holder(b, span);
	size_t top = holder ? holder->node : 0;
	size_t at = descend(b, top, span);
	struct leap_node *nodes = b->tree->nodes.at;

	note_thread(b, span);
	if (holder)
		cover(b, holder, span);
	tell(b, at, span->region, span->begin_s, span->end_s, 1);
	nodes[at].calipers++;
	nodes[at].self_j += span->energy_j;
	/* The holder's total includes this energy, but the prefixes' do not. */
	for (size_t up = at; up != top && !b->failed; up = nodes[up].parent) {
		nodes[up].total_j += span->energy_j;
		nodes[up].duration_s += span->duration_s;
		nodes[up].has_energy = true;
	}
	add_holder(b, span, at);
}

static void add_unmeasured(struct builder *b, const struct span *span)
{
	const struct holder *holder =
		span->placed ? find_holder(b, span) : NULL;
	size_t at = descend(b, holder ? holder->node : 0, span);
	struct leap_node *node = &b->tree->nodes.at[at];

	node->calipers++;
	node->unmeasured++;
	if (span->on_device && !node->has_energy)
		node->duration_s += span->duration_s;
	if (span->placed)
		add_holder(b, span, at);
}

static struct span span_of(const struct builder *b,
			   const struct leap_region *region)
{
	const struct leap_caliper_line *line = region->caliper;
	const struct leap_reading *reading =
		&leap_region_readings(b->report, region)[b->rail];
	bool left_out = reading->flags & LEAP_FLAGS_LEFT_OUT;

	return (struct span){
		.region = region,
		.tag = line->tag,
		.command = line->command,
		.thread = line->thread,
		.begin_s = region->begin_axis_s,
		.end_s = region->end_axis_s,
		.duration_s = region->duration_s,
		.energy_j = reading->energy_j,
		.left_out = left_out,
		.on_device = line->clock == LEAP_CLOCK_DEVICE,
		.placed = !left_out ||
			  (!(reading->flags & LEAP_FLAG_OUTSIDE) &&
			   line->end.base &&
			   region->begin_axis_s <= region->end_axis_s),
	};
}

/*
 * Puts outer calipers before inner ones. Of two with equal times, the shorter
 * tag is the outer, and then the later line. Those without a place come last,
 * in the order of their lines.
 */
static int compare_spans(const void *left, const void *right, void *unused)
{
	const struct span *a = left;
	const struct span *b = right;

	(void)unused;
	if (a->placed != b->placed)
		return a->placed ? -1 : 1;
	if (!a->placed)
		return LEAP_ORDER(a->region, b->region);
	if (a->begin_s != b->begin_s)
		return a->begin_s < b->begin_s ? -1 : 1;
	if (a->end_s != b->end_s)
		return a->end_s > b->end_s ? -1 : 1;
	if (strlen(a->tag) != strlen(b->tag))
		return strlen(a->tag) < strlen(b->tag) ? -1 : 1;
	return a->region > b->region ? -1 : 1;
}

static void add_spans(struct builder *b)
{
	const struct leap_report *report = b->report;
	struct span *spans = leap_big_new(report->region_count, sizeof(*spans));
	size_t count = 0;

	for (size_t i = 0; spans && i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);

		if (region->caliper->tag[0] != '@')
			spans[count++] = span_of(b, region);
	}
	b->failed = !spans || leap_big_sort(spans, count, sizeof(*spans),
					    compare_spans, NULL);
	for (size_t i = 0; i < count && !b->failed; i++)
		if (LEAP_BIG_AT(spans, i)->left_out)
			add_unmeasured(b, &spans[i]);
		else
			add_measured(b, &spans[i]);
	leap_big_free(spans);
}

static int compare_nodes(const void *left, const void *right, void *builder)
{
	const struct builder *b = builder;
	const struct leap_node *nodes = b->tree->nodes.at;
	size_t x = *(const size_t *)left;
	size_t y = *(const size_t *)right;
	size_t place_x = leap_study_place(&b->report->study, nodes[x].command);
	size_t place_y = leap_study_place(&b->report->study, nodes[y].command);

	return place_x != place_y ? LEAP_ORDER(place_x, place_y) :
				    LEAP_ORDER(x, y);
}

/* Links the nodes again, with siblings in the order of a bench's commands. */
static void unshuffle(struct builder *b)
{
	struct leap_node *nodes = b->tree->nodes.at;
	size_t count = b->tree->nodes.count;
	size_t *order = calloc(count, sizeof(*order));

	b->failed = !order;
	if (!order)
		return;
	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		nodes[i].first_child = nodes[i].last_child = 0;
		nodes[i].next_sibling = 0;
	}
	qsort_r(order + 1, count - 1, sizeof(*order), compare_nodes, b);
	for (size_t i = 1; i < count; i++)
		link_last(nodes, order[i]);
	free(order);
}

int leap_tree_make(const struct leap_report *report, size_t rail,
		   struct leap_tree *tree)
{
	return leap_tree_watch(report, rail, NULL, tree);
}

int leap_tree_watch(const struct leap_report *report, size_t rail,
		    const struct leap_tree_watcher *watcher,
		    struct leap_tree *tree)
{
	struct builder b = { .report = report,
			     .rail = rail,
			     .tree = tree,
			     .watcher = watcher,
			     .several_commands =
				     leap_report_has_several_commands(report) };

	*tree = (struct leap_tree){ .strings = leap_pool_new() };
	b.failed = !tree->strings ||
		   LEAP_PUSH(tree->nodes, ((struct leap_node){ .tag = "@" }));
	if (!b.failed)
		add_spans(&b);
	if (!b.failed && b.several_commands)
		unshuffle(&b);
	leap_big_free(b.holders.at);
	free(b.key.at);
	return b.failed ? -ENOMEM : 0;
}

void leap_tree_free(struct leap_tree *tree)
{
	free(tree->nodes.at);
	leap_pool_free(tree->strings);
}

size_t leap_tree_next(const struct leap_node *nodes, size_t at, bool descend,
		      int *depth)
{
	size_t next = descend ? nodes[at].first_child : 0;
	int steps = 1;

	if (!next) {
		for (steps = 0; at && !nodes[at].next_sibling; steps--)
			at = nodes[at].parent;
		next = nodes[at].next_sibling;
	}
	if (depth)
		*depth += steps;
	return next;
}
