/* Finds calipers and cells in an open kept.leap. */
#include <stdlib.h>
#include <unistd.h>

#include "base/minmax.h"
#include "base/number.h"
#include "report/kept/kept.h"

const struct leap_kept_series *leap_kept_series(const struct leap_kept *kept,
						struct leap_series series)
{
	for (size_t i = 0; kept && i < kept->series_count; i++)
		if (kept->series[i].series.rail == series.rail &&
		    kept->series[i].series.quantity == series.quantity)
			return &kept->series[i];
	return NULL;
}

void leap_kept_warn(const struct leap_kept *kept, const char *list,
		    struct leap_diag *diag)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, leap_json_item(kept->about, list))
		if (cJSON_IsString(item))
			leap_warn(diag, "%s", item->valuestring);
}

struct leap_kept_key leap_kept_key_of(const struct leap_caliper_line *caliper)
{
	struct leap_kept_key key = {
		.clocks = caliper->start.base | caliper->end.base << 8 |
			  caliper->clock << 16,
		.end = caliper->end.base ? caliper->end.ticks : 0,
		.start = caliper->start.ticks,
		.flags = caliper->flags &
			 ~(unsigned int)(LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP),
	};
	double within_s;

	/* A control file that leap writes has these digits of it. */
	if (caliper->start.within_s > 0 &&
	    !leap_parse_double(leap_digits(caliper->start.within_s, 6).text,
			       &within_s))
		memcpy(&key.within, &(float){ (float)within_s }, sizeof(float));
	return key;
}

int leap_kept_key_order(const struct leap_kept_key *a,
			const struct leap_kept_key *b)
{
	if (a->clocks != b->clocks)
		return LEAP_ORDER(a->clocks, b->clocks);
	if (a->end != b->end)
		return LEAP_ORDER(a->end, b->end);
	if (a->start != b->start)
		return LEAP_ORDER(a->start, b->start);
	return a->within != b->within ? LEAP_ORDER(a->within, b->within) :
					LEAP_ORDER(a->flags, b->flags);
}

static bool fetch(const struct leap_kept *kept, uint64_t offset, void *data,
		  size_t bytes)
{
	return pread(kept->fd, data, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* Returns the last batch that begins at or before the key, or NULL. */
static const struct leap_kept_batch *batch_of(const struct leap_kept *kept,
					      const struct leap_kept_key *key)
{
	size_t low = 0, high = kept->batches.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (leap_kept_key_order(&kept->batches.at[middle].first, key) >
		    0)
			high = middle;
		else
			low = middle + 1;
	}
	return low ? &kept->batches.at[low - 1] : NULL;
}

bool leap_kept_find(const struct leap_kept *kept, struct leap_kept_key key,
		    struct leap_kept_reading *readings)
{
	const struct leap_kept_batch *batch = batch_of(kept, &key);
	size_t bytes = kept->rail_count * sizeof(*readings);

	for (size_t low = 0, high = batch ? batch->count : 0; low < high;) {
		size_t middle = low + (high - low) / 2;
		uint64_t offset =
			batch->offset + middle * (sizeof(key) + bytes);
		struct leap_kept_key found;
		int order;

		if (!fetch(kept, offset, &found, sizeof(key)))
			return false;
		order = leap_kept_key_order(&found, &key);
		if (!order)
			return fetch(kept, offset + sizeof(key), readings,
				     bytes);
		if (order > 0)
			high = middle;
		else
			low = middle + 1;
	}
	return false;
}

bool leap_kept_page(const struct leap_kept_series *series, size_t stream,
		    size_t segment, uint64_t index, struct leap_kept_page *page)
{
	const struct leap_kept *kept = series->file;
	const size_t frame_bytes = sizeof(struct leap_disk_frame);
	uint64_t stride = frame_bytes + kept->slots[stream] * sizeof(*page);

	return fetch(kept,
		     kept->pages[stream].at[segment].offset + index * stride +
			     frame_bytes + series->slot * sizeof(*page),
		     page, sizeof(*page));
}

static int64_t beat_ns(const struct leap_kept_grid *grid, int64_t beat)
{
	return llround((double)beat * 1e9 / grid->rate_hz);
}

/* Returns the number of the last multiple of the period at or before a time. */
static int64_t beat_at(const struct leap_kept_grid *grid, int64_t time_ns)
{
	int64_t beat = llround((double)time_ns / 1e9 * grid->rate_hz);

	return beat - (beat_ns(grid, beat) > time_ns);
}

uint64_t leap_grid_cells(const struct leap_kept_grid *grid)
{
	if (grid->end_ns <= grid->begin_ns)
		return 0;
	return (uint64_t)(beat_at(grid, grid->end_ns - 1) -
			  beat_at(grid, grid->begin_ns)) +
	       1;
}

int64_t leap_grid_edge_ns(const struct leap_kept_grid *grid, uint64_t cell)
{
	int64_t edge_ns =
		beat_ns(grid, beat_at(grid, grid->begin_ns) + (int64_t)cell);

	if (!cell)
		return grid->begin_ns;
	return edge_ns < grid->end_ns ? edge_ns : grid->end_ns;
}

void leap_kept_sums_add(struct leap_kept_sums *sums,
			const struct leap_kept_cell *cell, double span_s)
{
	sums->inside_err += cell->inside_err;
	sums->scatter_squares += (double)cell->scatter_err * cell->scatter_err;
	sums->accuracy_err += cell->accuracy_err;
	sums->missing_s += span_s * cell->missing / UINT16_MAX;
	sums->gaps += (cell->flags & LEAP_FLAG_GAP) != 0;
	sums->clipped += (cell->flags & LEAP_FLAG_CLIPPED) != 0;
	sums->suspect += (cell->flags & LEAP_FLAG_SUSPECT) != 0;
}
