/*
 * Reads blocks' heads and marks again on demand, a page of the file at a time,
 * and finds digests in those pages and in the index.
 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "capture/reader_private.h"

/*
 * Each thread settles in a lane of the cache that no other is using, so that
 * threads neither wait for each other nor push out each other's pages.
 */
#define LANES 4
#define LANE_PAGES 8
#define NO_PAGE SIZE_MAX

/* What a page holds of one stream. */
struct page_blocks {
	LEAP_ARRAY(struct leap_block) blocks;
	LEAP_ARRAY(struct leap_digest) digests; /* all of each block's */
};

struct loaded_page {
	size_t page;
	uint64_t last_use;
	struct page_blocks streams[LEAP_MAX_STREAMS];
	LEAP_ARRAY(struct leap_mark) marks;
};

struct lane {
	_Alignas(64) pthread_mutex_t lock;
	uint64_t uses;
	struct loaded_page *latest;
	struct loaded_page pages[LANE_PAGES];
};

struct leap_page_cache {
	struct lane lanes[LANES];
	atomic_int failure; /* why something could not be read again, or 0 */
};

struct leap_page_cache *leap_page_cache_new(void)
{
	struct leap_page_cache *cache =
		aligned_alloc(_Alignof(struct leap_page_cache), sizeof(*cache));

	if (!cache)
		return NULL;
	memset(cache, 0, sizeof(*cache));
	for (struct lane *lane = cache->lanes; lane < cache->lanes + LANES;
	     lane++) {
		pthread_mutex_init(&lane->lock, NULL);
		lane->latest = lane->pages;
		for (size_t i = 0; i < LANE_PAGES; i++)
			lane->pages[i].page = NO_PAGE;
	}
	return cache;
}

void leap_page_cache_drop(struct leap_page_cache *cache, size_t page)
{
	for (size_t lane = 0; lane < LANES; lane++)
		for (size_t i = 0; i < LANE_PAGES; i++)
			if (cache->lanes[lane].pages[i].page == page)
				cache->lanes[lane].pages[i].page = NO_PAGE;
}

static void free_page(struct loaded_page *page)
{
	for (size_t i = 0; i < LEAP_MAX_STREAMS; i++) {
		free(page->streams[i].blocks.at);
		free(page->streams[i].digests.at);
	}
	free(page->marks.at);
}

void leap_page_cache_free(struct leap_page_cache *cache)
{
	for (size_t lane = 0; cache && lane < LANES; lane++) {
		for (size_t i = 0; i < LANE_PAGES; i++)
			free_page(&cache->lanes[lane].pages[i]);
		pthread_mutex_destroy(&cache->lanes[lane].lock);
	}
	free(cache);
}

/*
 * Returns how many of `count` rising items have a key that is at most `value`.
 * `first` is the first item's key.
 */
static size_t count_up_to(const size_t *first, size_t item_bytes, size_t count,
			  size_t value)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (first[middle * (item_bytes / sizeof(*first))] <= value)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

size_t leap_capture_group_of(const struct leap_capture *capture, size_t stream,
			     size_t block)
{
	const struct leap_track *track = &capture->streams[stream].track;
	const struct leap_block_group *groups = track->groups.at;
	/* No group is longer, so the block lies in this one or a later one. */
	size_t least = block / LEAP_GROUP_BLOCKS;

	if (block - groups[least].first_block < groups[least].block_count)
		return least;
	return count_up_to(&groups->first_block, sizeof(*groups),
			   track->groups.count, block) -
	       1;
}

size_t leap_capture_marks_before(const struct leap_capture *capture,
				 size_t stream, size_t block)
{
	const struct leap_track *track = &capture->streams[stream].track;
	size_t group;

	if (block == track->block_count)
		return leap_marks_count(&capture->marks);
	group = leap_capture_group_of(capture, stream, block);
	return capture->pages.at[track->groups.at[group].page].first_mark;
}

static uint32_t segment_of(const struct leap_track *track, size_t block)
{
	return (uint32_t)count_up_to(&track->segments.at->first_block,
				     sizeof(struct leap_segment),
				     track->segments.count, block) -
	       1;
}

static int load_block(const struct leap_capture *capture,
		      const struct leap_record *record,
		      struct loaded_page *into)
{
	size_t room = capture->streams[record->frame.stream].all_digests;
	struct page_blocks *own = &into->streams[record->frame.stream];
	struct leap_block block;
	int digests = leap_block_from_record(capture, record, &block);

	if (digests < 0)
		return -ESTALE;
	if (LEAP_RESERVE(own->digests, (own->blocks.count + 1) * room + 1))
		return -ENOMEM;
	memcpy(own->digests.at + own->blocks.count * room,
	       record->head + sizeof(struct leap_disk_block),
	       (size_t)digests * sizeof(struct leap_digest));
	return LEAP_PUSH(own->blocks, block);
}

static int load_marks(const struct leap_record *record,
		      struct loaded_page *into)
{
	size_t count = record->frame.head_bytes / sizeof(struct leap_mark);

	if (count && LEAP_APPEND(into->marks, record->head, count))
		return -ENOMEM;
	for (size_t i = into->marks.count - count; i < into->marks.count; i++)
		into->marks.at[i].level = into->marks.at[i].level != 0;
	return 0;
}

static int by_range(const void *key, const void *item)
{
	const struct leap_file_range *range = item;
	uint64_t offset = *(const uint64_t *)key;

	return offset < range->offset ? -1 :
					offset - range->offset >= range->bytes;
}

/* Returns whether the index took a block or marks from the record. */
static bool was_indexed(const struct leap_capture *capture,
			const struct leap_record *record)
{
	return (record->frame.type == LEAP_RECORD_BLOCK ||
		record->frame.type == LEAP_RECORD_MARKS) &&
	       record->frame.stream < capture->header.stream_count &&
	       !(capture->damage.count &&
		 bsearch(&record->offset, capture->damage.at,
			 capture->damage.count, sizeof(*capture->damage.at),
			 by_range));
}

static int load(const struct leap_capture *capture, size_t at,
		struct loaded_page *into)
{
	const struct leap_file_page *page = &capture->pages.at[at];
	struct leap_records records = { .fd = capture->fd };
	struct leap_record record;
	uint64_t hash = 0;
	int ret;

	into->marks.count = 0;
	for (size_t i = 0; i < capture->header.stream_count; i++)
		into->streams[i].blocks.count = 0;
	leap_records_seek(&records, page->offset,
			  at + 1 < capture->pages.count ?
				  page[1].offset :
				  capture->indexed_bytes);
	while ((ret = leap_records_next(&records, &record)) > 0) {
		if (!was_indexed(capture, &record))
			continue;
		hash = leap_record_hash(&record, hash);
		ret = record.frame.type == LEAP_RECORD_BLOCK ?
			      load_block(capture, &record, into) :
			      load_marks(&record, into);
		if (ret)
			break;
	}
	leap_records_end(&records);
	return ret || hash == page->hash ? ret : -ESTALE;
}

/* Locks a lane. The caller unlocks it once it has copied what it needs. */
static struct lane *enter(const struct leap_capture *capture)
{
	static _Thread_local size_t own;
	struct lane *lanes = capture->cache->lanes;

	for (size_t tried = 0; tried < LANES; tried++, own = (own + 1) % LANES)
		if (!pthread_mutex_trylock(&lanes[own].lock))
			return &lanes[own];
	pthread_mutex_lock(&lanes[own].lock);
	return &lanes[own];
}

/* Returns a page, or NULL if it cannot be read. */
static const struct loaded_page *fetch(const struct leap_capture *capture,
				       struct lane *lane, size_t page)
{
	struct loaded_page *slot = lane->pages;
	int ret = 0;

	if (lane->latest->page == page)
		return lane->latest;
	for (size_t i = 1; i < LANE_PAGES && slot->page != page; i++)
		if (lane->pages[i].page == page ||
		    lane->pages[i].last_use < slot->last_use)
			slot = &lane->pages[i];
	if (slot->page != page)
		ret = load(capture, page, slot);
	if (ret) {
		slot->page = NO_PAGE;
		leap_capture_lose(capture, ret);
		return NULL;
	}
	slot->page = page;
	slot->last_use = ++lane->uses;
	lane->latest = slot;
	return slot;
}

int leap_capture_check(const struct leap_capture *capture,
		       struct leap_diag *diag)
{
	int failure = capture->cache->failure;

	if (failure == -ENOMEM)
		return leap_fail_memory(diag);
	if (!failure)
		return 0;
	return leap_fail(diag, -EIO,
			 "%s: changed or became unreadable while leap was "
			 "using it; try again once nothing else writes to it",
			 capture->path.text);
}

void leap_capture_lose(const struct leap_capture *capture, int cause)
{
	struct leap_diag diag = { 0 };

	if (atomic_compare_exchange_strong(&capture->cache->failure,
					   &(int){ 0 }, cause))
		leap_note_omission_for(leap_capture_check(capture, &diag),
				       &diag);
}

/* A block that cannot be read keeps its order in time, and has no samples. */
static struct leap_block lost_block(const struct leap_track *track,
				    const struct leap_block_group *group,
				    size_t block)
{
	const struct leap_segment *segment =
		&track->segments.at[segment_of(track, block)];
	double at_s = segment->first_block > group->first_block ?
			      segment->begin_s :
			      group->begin_s;

	return (struct leap_block){ .parts_offset = INT64_MAX / 2,
				    .scan_count = 1,
				    .begin_s = at_s,
				    .end_s = at_s };
}

struct leap_block leap_capture_block(const struct leap_capture *capture,
				     size_t stream, size_t block)
{
	const struct leap_track *track = &capture->streams[stream].track;
	const struct leap_block_group *group =
		&track->groups
			 .at[leap_capture_group_of(capture, stream, block)];
	struct lane *lane = enter(capture);
	const struct loaded_page *page = fetch(capture, lane, group->page);
	struct leap_block found =
		page ? page->streams[stream]
				.blocks.at[block - group->first_block] :
		       lost_block(track, group, block);

	pthread_mutex_unlock(&lane->lock);
	found.segment =
		group->seamless ? group->segment : segment_of(track, block);
	return found;
}

size_t leap_capture_block_at(const struct leap_capture *capture, size_t stream,
			     size_t first, size_t last, double at_s)
{
	while (first < last) {
		size_t middle = first + (last - first) / 2;

		if (leap_capture_block(capture, stream, middle).end_s < at_s)
			first = middle + 1;
		else
			last = middle;
	}
	return first;
}

struct leap_mark leap_capture_mark(const struct leap_capture *capture,
				   size_t index)
{
	const struct leap_file_page *pages = capture->pages.at;
	struct lane *lane = enter(capture);
	size_t at = lane->latest->page;
	const struct loaded_page *page;
	struct leap_mark mark;

	if (at == NO_PAGE ||
	    index - pages[at].first_mark >= pages[at].mark_count)
		at = count_up_to(&pages->first_mark, sizeof(*pages),
				 capture->pages.count, index) -
		     1;
	page = fetch(capture, lane, at);
	mark = page ? page->marks.at[index - pages[at].first_mark] :
		      (struct leap_mark){ .seq = index,
					  .before_ticks = pages[at].mark_ticks,
					  .after_ticks = pages[at].mark_ticks };
	pthread_mutex_unlock(&lane->lock);
	return mark;
}

/* Where a series' digest is among a block's, and what it is divided by. */
struct place {
	size_t at;
	/* The supply, if the series is a current that is stored as power. */
	double supply_v;
	bool stored;
};

/* `last_block` is the last of the blocks that must have the digest. */
static struct place place_of(const struct leap_capture *capture, size_t stream,
			     size_t last_block, struct leap_series series)
{
	const struct leap_stream_index *index = &capture->streams[stream];
	const struct leap_rail *rails = capture->header.board.rails;

	if (series.quantity == LEAP_RAIL_CURRENT &&
	    leap_rail_assumes_supply(&rails[series.rail]))
		return (struct place){
			index->places[LEAP_RAIL_POWER][series.rail],
			rails[series.rail].supply_v, true
		};
	return (struct place){ index->places[series.quantity][series.rail], NAN,
			       series.quantity == LEAP_RAIL_POWER ||
				       last_block < index->full_blocks };
}

/* Turns a digest of power into that of the current at `supply_v`. */
static struct leap_group_digest divide(struct leap_group_digest power,
				       double supply_v)
{
	return (struct leap_group_digest){
		.integral = power.integral / supply_v,
		.min = (supply_v > 0 ? power.min : power.max) / supply_v,
		.max = (supply_v > 0 ? power.max : power.min) / supply_v,
		.first = power.first / supply_v,
		.last = power.last / supply_v,
		.steps = { power.steps.sharp / (float)fabs(supply_v),
			   power.steps.scatter / (float)(supply_v * supply_v) },
		.flags = power.flags,
	};
}

static void divide_stored(struct leap_digest *digest, double supply_v)
{
	const struct leap_group_digest current = divide(
		(struct leap_group_digest){ digest->integral, digest->min,
					    digest->max, digest->first,
					    digest->last,
					    leap_steps_stored(digest), 0 },
		supply_v);

	digest->integral = current.integral;
	digest->min = current.min;
	digest->max = current.max;
	digest->first = current.first;
	digest->last = current.last;
	if (digest->flags & LEAP_DIGEST_STEPS)
		leap_steps_store(digest, current.steps);
}

bool leap_capture_digests(const struct leap_capture *capture, size_t stream,
			  size_t first_block, size_t count,
			  struct leap_series series,
			  struct leap_digest *digests)
{
	const struct leap_stream_index *index = &capture->streams[stream];
	const struct leap_block_group *group =
		&index->track.groups.at[leap_capture_group_of(capture, stream,
							      first_block)];
	const struct place place =
		place_of(capture, stream, first_block + count - 1, series);
	size_t skipped = first_block - group->first_block;
	const struct loaded_page *page;
	struct lane *lane;

	if (!place.stored)
		return false;
	lane = enter(capture);
	page = fetch(capture, lane, group->page);
	for (size_t i = 0; page && i < count; i++) {
		digests[i] =
			page->streams[stream]
				.digests.at[(skipped + i) * index->all_digests +
					    place.at];
		if (!isnan(place.supply_v))
			divide_stored(&digests[i], place.supply_v);
	}
	pthread_mutex_unlock(&lane->lock);
	return page;
}

bool leap_capture_group_digest(const struct leap_capture *capture,
			       size_t stream, size_t group,
			       struct leap_series series,
			       struct leap_group_digest *digest)
{
	const struct leap_stream_index *index = &capture->streams[stream];
	const struct leap_block_group *blocks = &index->track.groups.at[group];
	const struct place place =
		place_of(capture, stream,
			 blocks->first_block + blocks->block_count - 1, series);

	if (!place.stored)
		return false;
	*digest = index->sums.at[group * index->all_digests + place.at];
	if (!isnan(place.supply_v))
		*digest = divide(*digest, place.supply_v);
	return true;
}
