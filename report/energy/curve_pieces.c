#include "report/energy/curve_pieces.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/search.h"
#include "report/energy/curve_build.h"

#define GROUP_PIECES 128 /* of those that are kept */
/* The ends of a caliper, and the starts of those that enclose it. */
#define FEWEST_FETCHED 4

void leap_piece_fill(struct leap_piece *piece, const struct leap_digest *digest,
		     double stream_span_s)
{
	double span_s = piece->end_s - piece->begin_s;

	piece->whole.integral =
		digest->integral *
		(stream_span_s > 0 ? span_s / stream_span_s : 0);
	piece->whole.min = digest->min;
	piece->whole.max = digest->max;
	if (digest->flags & LEAP_DIGEST_CLIPPED)
		piece->whole.flags |= LEAP_FLAG_CLIPPED;
	piece->first = digest->first;
	piece->last = digest->last;
}

struct leap_steps leap_digest_steps(const struct leap_digest *digest)
{
	if (digest->flags & LEAP_DIGEST_STEPS)
		return leap_steps_stored(digest);
	/* A block that stores no steps has had at least one. */
	return (struct leap_steps){ .sharp = (float)fmin(
					    digest->max - digest->min, 1e38) };
}

int leap_curve_add_group(struct leap_curve *curve,
			 struct leap_piece_group group, double last)
{
	group.first_piece = curve->piece_count;
	if (LEAP_PUSH(curve->groups, group))
		return -ENOMEM;
	curve->span =
		(struct leap_stretch){ curve->groups.at->begin_s, group.end_s };
	curve->piece_count += group.count;
	curve->last = last;
	return 0;
}

int leap_curve_keep(struct leap_curve *curve, const struct leap_piece *piece)
{
	const struct leap_piece_group fresh = { .begin_s = piece->begin_s,
						.end_s = piece->end_s,
						.whole.integral = NAN,
						.source = curve->kept.count,
						.count = 1 };
	struct leap_piece_group *group =
		curve->groups.count ?
			&curve->groups.at[curve->groups.count - 1] :
			NULL;

	if (LEAP_BIG_PUSH(curve->kept, *piece))
		return -ENOMEM;
	if (!group || group->digested || group->count == GROUP_PIECES)
		return leap_curve_add_group(curve, fresh, piece->last);
	group->count++;
	curve->span.end_s = group->end_s = piece->end_s;
	curve->piece_count++;
	curve->last = piece->last;
	return 0;
}

int leap_curve_add_cache(struct leap_curve *curve)
{
	size_t slots = MIN(curve->groups.count, LEAP_MOST_FETCHED);
	struct leap_piece_cache *cache;
	size_t room = 0;

	for (size_t i = 0; i < curve->groups.count; i++)
		room = MAX(room, curve->groups.at[i].count);
	curve->cache = cache =
		malloc(sizeof(*cache) + slots * room * sizeof(*cache->memory));
	if (!cache)
		return -ENOMEM;
	*cache = (struct leap_piece_cache){ .latest = cache->slots,
					    .slot_count = FEWEST_FETCHED };
	for (size_t i = 0; i < LEAP_MOST_FETCHED; i++)
		cache->slots[i] = (struct leap_fetched){
			.group = SIZE_MAX,
			.at = i < slots ? cache->memory + i * room : NULL
		};
	return 0;
}

static const struct leap_joins *find_joins(const struct leap_curve *curve,
					   const struct leap_piece_group *group)
{
	struct leap_joins *joins = &curve->cuts->joins;
	struct leap_block block = { 0 };

	if (joins->count && joins->first_block == group->source)
		return joins;
	joins->first_block = group->source;
	joins->count = group->count;
	for (size_t i = 0; i < group->count; i++) {
		block = leap_capture_block(curve->axis->capture, curve->stream,
					   group->source + i);
		joins->stream_s[i] = block.begin_s;
		joins->axis_s[i] =
			leap_axis_from_stream(curve->axis, curve->stream,
					      block.segment, block.begin_s);
	}
	joins->stream_s[group->count] = block.end_s;
	joins->axis_s[group->count] = group->end_s;
	return joins;
}

/* A digest that cannot be read again leaves a gap of unknown values. */
static void make_pieces(const struct leap_curve *curve,
			const struct leap_piece_group *group,
			struct leap_piece *pieces)
{
	const struct leap_joins *joins = find_joins(curve, group);
	struct leap_digest digests[LEAP_GROUP_BLOCKS];
	bool known = leap_capture_digests(curve->axis->capture, curve->stream,
					  group->source, group->count,
					  curve->series, digests);

	for (size_t i = 0; i < group->count; i++) {
		struct leap_piece *piece = pieces + i;
		struct leap_digest *digest = digests + i;

		*piece = (struct leap_piece){
			.begin_s = joins->axis_s[i],
			.end_s = joins->axis_s[i + 1],
			.block = (uint32_t)(group->source + i),
		};
		if (!known) {
			*digest = (struct leap_digest){ .integral = NAN };
			piece->whole.flags = LEAP_FLAG_GAP;
		}
		piece->whole.steps = leap_digest_steps(digest);
		leap_piece_fill(piece, digest,
				joins->stream_s[i + 1] - joins->stream_s[i]);
	}
}

struct leap_fetched *leap_curve_fetch(const struct leap_curve *curve,
				      size_t group)
{
	const struct leap_piece_group *wanted = &curve->groups.at[group];
	struct leap_piece_cache *cache = curve->cache;
	struct leap_fetched *slot = cache->slots;

	for (size_t i = 1; i < cache->slot_count && slot->group != group; i++)
		if (cache->slots[i].group == group ||
		    cache->slots[i].last_use < slot->last_use)
			slot = &cache->slots[i];
	/* The cache grows only when a group that it dropped is needed again. */
	if (slot->group != group &&
	    cache->dropped[group % LEAP_MOST_FETCHED] == group + 1 &&
	    cache->slot_count < LEAP_MOST_FETCHED)
		slot = &cache->slots[cache->slot_count++];
	slot->last_use = ++cache->uses;
	cache->latest = slot;
	if (slot->group == group)
		return slot;
	cache->dropped[slot->group % LEAP_MOST_FETCHED] = slot->group + 1;
	slot->group = group;
	slot->count = wanted->count;
	slot->found = 0;
	if (wanted->digested)
		make_pieces(curve, wanted, slot->at);
	else
		memcpy(slot->at, LEAP_BIG_AT(curve->kept.at, wanted->source),
		       slot->count * sizeof(*slot->at));
	return slot;
}

struct leap_fetched *leap_curve_search(const struct leap_curve *curve,
				       double time_s)
{
	struct leap_column ends = { &curve->groups.at->end_s,
				    sizeof(struct leap_piece_group),
				    curve->groups.count - 1 };
	struct leap_fetched *slot =
		leap_curve_fetch(curve, leap_count_below(ends, time_s, true));

	ends = (struct leap_column){ &slot->at->end_s, sizeof(*slot->at),
				     slot->count - 1 };
	slot->found = leap_count_below(ends, time_s, true);
	return slot;
}

size_t leap_curve_piece_at(const struct leap_curve *curve, double time_s)
{
	const struct leap_fetched *slot;

	if (!curve->piece_count)
		return 0;
	slot = leap_curve_fetch_at(curve, time_s);
	return curve->groups.at[slot->group].first_piece + slot->found;
}

/* Returns the group of the piece of index `at`. */
static size_t group_of(const struct leap_curve *curve, size_t at)
{
	const struct leap_piece_group *groups = curve->groups.at;
	size_t low = curve->cache->latest->group;
	size_t high = curve->groups.count;

	if (low < high && at - groups[low].first_piece < groups[low].count)
		return low;
	for (low = 0; high - low > 1;) {
		size_t middle = low + (high - low) / 2;

		*(groups[middle].first_piece <= at ? &low : &high) = middle;
	}
	return low;
}

struct leap_piece leap_curve_piece(const struct leap_curve *curve, size_t at)
{
	size_t group = group_of(curve, at);

	return leap_curve_fetch(curve, group)
		->at[at - curve->groups.at[group].first_piece];
}

size_t leap_curve_next_bridge(const struct leap_curve *curve, size_t at)
{
	while (at < curve->piece_count) {
		const struct leap_piece_group *group =
			&curve->groups.at[group_of(curve, at)];

		if (!(group->whole.flags & LEAP_FLAG_GAP))
			at = group->first_piece + group->count;
		else if (leap_curve_piece(curve, at).bridge)
			return at;
		else
			at++;
	}
	return curve->piece_count;
}
