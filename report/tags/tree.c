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

/* A caliper that later ones may lie within. */
struct holder {
	const struct leap_region *region;
	size_t node;
	bool left_out; /* then it holds only others that are */
	double covered_to_s; /* by its children so far */
	double reach_s; /* no holder up to this one ends later */
};

struct builder {
	const struct leap_report *report;
	size_t rail;
	struct leap_tree *tree;
	const struct leap_tree_watcher *watcher; /* or NULL */
	LEAP_ARRAY(struct holder) holders;
	const struct leap_region *latest; /* the threaded one that ends last */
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
static size_t descend(struct builder *b, size_t parent,
		      const struct leap_caliper_line *caliper)
{
	const char *tag = caliper->tag;
	const char *above = b->tree->nodes.at[parent].tag;
	size_t at = 1;

	b->command = b->several_commands ? caliper->command : NULL;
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

static bool holds(const struct leap_region *outer,
		  const struct leap_region *inner)
{
	const struct leap_caliper_line *a = outer->caliper;
	const struct leap_caliper_line *b = inner->caliper;

	return outer->end_axis_s >= inner->end_axis_s &&
	       (!a->thread || a->thread == b->thread ||
		is_dotted_parent(a->tag, b->tag));
}

/* Returns the innermost holder of `region`, and drops those that have ended. */
static struct holder *
find_holder(struct builder *b, const struct leap_region *region, bool left_out)
{
	struct holder *all = b->holders.at;
	size_t passed = 0;

	for (size_t i = b->holders.count; i--;) {
		if (all[i].region->end_axis_s <= region->begin_axis_s) {
			memmove(all + i, all + i + 1,
				(--b->holders.count - i) * sizeof(*all));
			continue;
		}
		if ((left_out || !all[i].left_out) &&
		    holds(all[i].region, region))
			return all + i;
		b->tree->threads_overlap |= !left_out && !all[i].left_out;
		if (++passed > CROWD && all[i].reach_s < region->end_axis_s)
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
		  const struct leap_region *child)
{
	struct leap_reading readings[LEAP_MAX_SERIES];
	const struct leap_reading *fresh =
		leap_region_readings(b->report, child);

	if (child->end_axis_s <= holder->covered_to_s)
		return;
	if (child->begin_axis_s < holder->covered_to_s) {
		leap_report_window(b->report, holder->covered_to_s,
				   child->end_axis_s, readings);
		fresh = readings;
	}
	b->tree->nodes.at[holder->node].self_j -= fresh[b->rail].energy_j;
	tell(b, holder->node, holder->region,
	     fmax(child->begin_axis_s, holder->covered_to_s), child->end_axis_s,
	     -1);
	holder->covered_to_s = child->end_axis_s;
}

static void note_thread(struct builder *b, const struct leap_region *region)
{
	const struct leap_region *latest = b->latest;

	if (!region->caliper->thread)
		return;
	if (latest && latest->caliper->thread != region->caliper->thread &&
	    latest->end_axis_s > region->begin_axis_s)
		b->tree->threads_overlap = true;
	if (!latest || region->end_axis_s > latest->end_axis_s)
		b->latest = region;
}

static void add_holder(struct builder *b, const struct leap_region *region,
		       size_t node, bool left_out)
{
	struct holder own = { region, node, left_out, region->begin_axis_s,
			      region->end_axis_s };

	if (b->holders.count)
		own.reach_s = fmax(own.reach_s,
				   b->holders.at[b->holders.count - 1].reach_s);
	if (LEAP_BIG_PUSH(b->holders, own))
		b->failed = true;
}

static void add_measured(struct builder *b, const struct leap_region *region)
{
	struct holder *holder = find_holder(b, region, false);
	size_t top = holder ? holder->node : 0;
	size_t at = descend(b, top, region->caliper);
	double energy_j =
		leap_region_readings(b->report, region)[b->rail].energy_j;
	struct leap_node *nodes = b->tree->nodes.at;

	note_thread(b, region);
	if (holder)
		cover(b, holder, region);
	tell(b, at, region, region->begin_axis_s, region->end_axis_s, 1);
	nodes[at].calipers++;
	nodes[at].self_j += energy_j;
	/* The holder's total includes this energy, but the prefixes' do not. */
	for (size_t up = at; up != top && !b->failed; up = nodes[up].parent) {
		nodes[up].total_j += energy_j;
		nodes[up].duration_s += region->duration_s;
		nodes[up].has_energy = true;
	}
	add_holder(b, region, at, false);
}

static unsigned int flags_of(const struct builder *b,
			     const struct leap_region *region)
{
	return leap_region_readings(b->report, region)[b->rail].flags;
}

/* A caliper without a known start and end can be nested only by its name. */
static bool is_placed(const struct builder *b, const struct leap_region *region)
{
	unsigned int flags = flags_of(b, region);

	return !(flags & LEAP_FLAGS_LEFT_OUT) ||
	       (!(flags & LEAP_FLAG_OUTSIDE) && region->caliper->end.base &&
		region->begin_axis_s <= region->end_axis_s);
}

static void add_unmeasured(struct builder *b, const struct leap_region *region)
{
	bool placed = is_placed(b, region);
	const struct holder *holder =
		placed ? find_holder(b, region, true) : NULL;
	size_t at = descend(b, holder ? holder->node : 0, region->caliper);
	struct leap_node *node = &b->tree->nodes.at[at];

	node->calipers++;
	node->unmeasured++;
	if (region->caliper->clock == LEAP_CLOCK_DEVICE && !node->has_energy)
		node->duration_s += region->duration_s;
	if (placed)
		add_holder(b, region, at, true);
}

/* What a region is sorted by, so that the sort need not look it up. */
struct key {
	double begin_s;
	double end_s;
	size_t tag_length;
	const struct leap_region *region;
};

/*
 * Puts outer calipers before inner ones. Of two with equal times, the shorter
 * tag is the outer, and then the later line.
 */
static int compare_keys(const void *left, const void *right, void *unused)
{
	const struct key *a = left;
	const struct key *b = right;

	(void)unused;
	if (a->begin_s != b->begin_s)
		return a->begin_s < b->begin_s ? -1 : 1;
	if (a->end_s != b->end_s)
		return a->end_s > b->end_s ? -1 : 1;
	if (a->tag_length != b->tag_length)
		return a->tag_length < b->tag_length ? -1 : 1;
	return a->region > b->region ? -1 : 1;
}

static void add_placed(struct builder *b)
{
	const struct leap_report *report = b->report;
	struct key *keys = leap_big_new(report->region_count, sizeof(*keys));
	size_t count = 0;

	for (size_t i = 0; keys && i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		const char *tag = region->caliper->tag;

		if (*tag != '@' && is_placed(b, region))
			keys[count++] = (struct key){ region->begin_axis_s,
						      region->end_axis_s,
						      strlen(tag), region };
	}
	b->failed = !keys || leap_big_sort(keys, count, sizeof(*keys),
					   compare_keys, NULL);
	for (size_t i = 0; i < count && !b->failed; i++) {
		const struct leap_region *region = leap_big_use(keys[i].region);

		if (flags_of(b, region) & LEAP_FLAGS_LEFT_OUT)
			add_unmeasured(b, region);
		else
			add_measured(b, region);
	}
	leap_big_free(keys);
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
		add_placed(&b);
	for (size_t i = 0; i < report->region_count && !b.failed; i++)
		if (leap_report_region(report, i)->caliper->tag[0] != '@' &&
		    !is_placed(&b, leap_report_region(report, i)))
			add_unmeasured(&b, leap_report_region(report, i));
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
