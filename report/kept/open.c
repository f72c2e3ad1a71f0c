/* Opens kept.leap, checks every record, and indexes them. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "capture/record_walk.h"
#include "report/kept/kept.h"

/* Within these limits, no sum or product of a grid's numbers overflows. */
#define LATEST_NS (INT64_C(1) << 61)
#define SLOWEST_HZ 1e-9
#define FASTEST_HZ 1e8

/* The handlers return -EBADMSG for a record that contradicts the rest. */
struct opener {
	struct leap_kept *kept;
	const struct leap_capture *capture;
	const struct leap_header *header;
	uint64_t records; /* read so far */
	uint64_t pages_due; /* of the latest grid */
	size_t paged_stream;
	bool ended;
};

static int add_series(struct opener *opener, const cJSON *json)
{
	const struct leap_board *board = &opener->header->board;
	struct leap_kept *kept = opener->kept;
	double rail = leap_json_number(json, "rail", -1);
	bool amps = cJSON_IsTrue(leap_json_item(json, "current"));

	if (!(rail >= 0 && rail < (double)board->rail_count) ||
	    kept->series_count == LEAP_COUNT(kept->series))
		return -EBADMSG;
	kept->series[kept->series_count++] = (struct leap_kept_series){
		.file = kept,
		.series = { (size_t)rail,
			    amps ? LEAP_RAIL_CURRENT : LEAP_RAIL_POWER },
		.slot = kept->slots[board->rails[(size_t)rail].stream]++,
		.least = leap_json_number(json, "least", INFINITY),
		.most = leap_json_number(json, "most", -INFINITY),
		.resolution_s = leap_json_number(json, "resolution_s", 0),
		.shift_s = leap_json_number(json, "shift_s", 0),
		.suspect = cJSON_IsTrue(leap_json_item(json, "suspect")),
		.part_time = cJSON_IsTrue(leap_json_item(json, "part_time")),
		.sensor = leap_json_text(json, "sensor", ""),
	};
	return 0;
}

static int add_about(struct opener *opener, const struct leap_record *record)
{
	struct leap_kept *kept = opener->kept;
	const cJSON *board, *marks, *item;

	kept->about = leap_json_parse(record->head, record->frame.head_bytes);
	if (leap_json_u64(kept->about, "id", 0) != opener->header->trim.id)
		return -ESTALE;
	kept->map.origin_ticks = leap_json_u64(kept->about, "origin_ticks", 0);
	kept->map.ticks_per_second =
		leap_json_number(kept->about, "ticks_per_second", 0);
	board = leap_json_item(kept->about, "board");
	marks = leap_json_item(kept->about, "marks");
	kept->has_marks = marks;
	kept->marks.ticks_per_second = kept->map.ticks_per_second;
	snprintf(kept->marks.boot_id, sizeof(kept->marks.boot_id), "%s",
		 leap_json_text(marks, "boot_id", ""));
	if (board &&
	    (leap_board_from_json(board, &kept->board,
				  &(struct leap_diag){ 0 }) ||
	     kept->board.rail_count != opener->header->board.rail_count))
		return -EBADMSG;
	cJSON_ArrayForEach (item, leap_json_item(kept->about, "series"))
		if (add_series(opener, item))
			return -EBADMSG;
	return 0;
}

static int add_segment(struct opener *opener, const struct leap_record *record)
{
	struct leap_clock_map *map = &opener->kept->map;
	struct leap_segment_map segment = { .stream = record->frame.stream };
	struct leap_kept_segment disk;

	if (record->frame.head_bytes < sizeof(disk))
		return -EBADMSG;
	memcpy(&disk, record->head, sizeof(disk));
	if (disk.method > LEAP_SYNC_LOAD ||
	    disk.rail >= opener->header->board.rail_count)
		return -EBADMSG;
	if (map->segments.count) {
		const struct leap_segment_map *last =
			&map->segments.at[map->segments.count - 1];

		if (last->stream > segment.stream)
			return -EBADMSG;
		if (last->stream == segment.stream)
			segment.segment = last->segment + 1;
	}
	segment.method = (enum leap_sync_method)disk.method;
	segment.inverted = disk.inverted;
	segment.edges_found = disk.edges_found;
	segment.edges_matched = disk.edges_matched;
	segment.marks_expected = disk.marks_expected;
	segment.rail = disk.rail;
	segment.strength = disk.strength;
	segment.lag_s = disk.lag_s;
	segment.drift_ppm = disk.drift_ppm;
	segment.median_err_s = disk.median_err_s;
	segment.worst_err_s = disk.worst_err_s;
	return LEAP_PUSH(map->segments, segment);
}

static int add_knots(struct leap_clock_map *map,
		     const struct leap_record *record)
{
	struct leap_segment_map *segment;
	struct leap_knot knot;

	if (!map->segments.count)
		return -EBADMSG;
	segment = &map->segments.at[map->segments.count - 1];
	for (size_t at = 0; at + sizeof(knot) <= record->frame.head_bytes;
	     at += sizeof(knot)) {
		size_t count = segment->knots.count;

		memcpy(&knot, record->head + at, sizeof(knot));
		if (!isfinite(knot.stream_s + knot.host_s + knot.err_s) ||
		    (count &&
		     (knot.stream_s <= segment->knots.at[count - 1].stream_s ||
		      knot.host_s <= segment->knots.at[count - 1].host_s)))
			return -EBADMSG;
		if (LEAP_PUSH(segment->knots, knot))
			return -ENOMEM;
	}
	return 0;
}

static int add_calipers(struct leap_kept *kept,
			const struct leap_record *record)
{
	size_t stride = sizeof(struct leap_kept_key) +
			kept->rail_count * sizeof(struct leap_kept_reading);
	struct leap_kept_batch batch = {
		.offset = record->offset + sizeof(record->frame),
		.count = record->frame.head_bytes / stride,
	};

	if (!batch.count || record->frame.head_bytes % stride)
		return -EBADMSG;
	memcpy(&batch.first, record->head, sizeof(batch.first));
	return LEAP_PUSH(kept->batches, batch);
}

static int add_grid(struct opener *opener, const struct leap_record *record)
{
	struct leap_kept_pages pages = { .offset = record->tail_offset };
	const struct leap_kept_grid *grid = &pages.grid;

	if (record->frame.head_bytes < sizeof(*grid))
		return -EBADMSG;
	memcpy(&pages.grid, record->head, sizeof(*grid));
	if (!(grid->rate_hz >= SLOWEST_HZ && grid->rate_hz <= FASTEST_HZ) ||
	    grid->begin_ns < -LATEST_NS || grid->begin_ns > grid->end_ns ||
	    grid->end_ns > LATEST_NS)
		return -EBADMSG;
	opener->pages_due =
		(leap_grid_cells(grid) + LEAP_PAGE_CELLS - 1) / LEAP_PAGE_CELLS;
	opener->paged_stream = record->frame.stream;
	return LEAP_PUSH(opener->kept->pages[record->frame.stream], pages);
}

static int add_record(struct opener *opener, const struct leap_record *record)
{
	const struct leap_disk_frame *frame = &record->frame;
	struct leap_kept *kept = opener->kept;

	if (frame->stream >= opener->header->stream_count ||
	    frame->tail_bytes || opener->ended ||
	    (frame->type == LEAP_KEPT_ABOUT) != !opener->records ||
	    (frame->type == LEAP_KEPT_PAGE) != (opener->pages_due > 0))
		return -EBADMSG;
	switch (frame->type) {
	case LEAP_KEPT_ABOUT:
		return add_about(opener, record);
	case LEAP_KEPT_SEGMENT:
		return add_segment(opener, record);
	case LEAP_KEPT_KNOTS:
		return add_knots(&kept->map, record);
	case LEAP_KEPT_PAIRS:
		return LEAP_APPEND(kept->marks.pairs, record->head,
				   frame->head_bytes /
					   sizeof(struct leap_pair));
	case LEAP_KEPT_CALIPERS:
		return add_calipers(kept, record);
	case LEAP_KEPT_GRID:
		return add_grid(opener, record);
	case LEAP_KEPT_PAGE:
		opener->pages_due--;
		return frame->head_bytes ==
				       kept->slots[opener->paged_stream] *
					       sizeof(struct leap_kept_page) ?
			       0 :
			       -EBADMSG;
	case LEAP_KEPT_END:
		opener->ended = frame->head_bytes >= sizeof(uint64_t) &&
				!memcmp(record->head, &opener->records,
					sizeof(uint64_t));
		return opener->ended ? 0 : -EBADMSG;
	default:
		return 0;
	}
}

/*
 * Returns whether the maps and grids are those of the capture's segments. They
 * are not if damage has taken a whole segment from before another.
 */
static bool fits_capture(const struct opener *opener)
{
	const struct leap_kept *kept = opener->kept;

	for (size_t i = 0; i < kept->map.segments.count; i++)
		if (kept->map.segments.at[i].knots.count < 2)
			return false;
	for (size_t i = 0; i < opener->header->stream_count; i++) {
		const struct leap_track *track =
			leap_capture_track(opener->capture, i);
		size_t count = track->segments.count;

		if (!count)
			continue;
		if (track->segments.at[count - 1].number != count - 1 ||
		    (kept->map.segments.count &&
		     !leap_map_find(&kept->map, i, count - 1)) ||
		    (opener->header->trim.rate_hz > 0 &&
		     kept->pages[i].count < count))
			return false;
	}
	return true;
}

static int read_records(struct opener *opener)
{
	struct leap_records records;
	struct leap_record record;
	uint64_t offset = sizeof(struct leap_disk_preamble);
	int ret = leap_records_begin(&records, opener->kept->fd);

	while (!ret && (ret = leap_records_next(&records, &record)) > 0) {
		ret = record.offset == offset ? add_record(opener, &record) :
						-EBADMSG;
		offset = records.next_offset;
		opener->records++;
	}
	leap_records_end(&records);
	return ret || opener->ended ? ret : -EBADMSG;
}

static int read_file(struct opener *opener, struct leap_diag *diag)
{
	const char *path = opener->kept->path.text;
	struct leap_disk_preamble preamble = { 0 };
	const char *fault = "is damaged or cut short";
	int ret = -EBADMSG;

	if (opener->kept->fd < 0 && errno != ENOENT)
		return leap_fail_file(diag, "open", path);
	if (opener->kept->fd < 0) {
		fault = "is missing";
	} else if (pread(opener->kept->fd, &preamble, sizeof(preamble), 0) ==
			   sizeof(preamble) &&
		   !memcmp(preamble.magic, LEAP_KEPT_MAGIC,
			   sizeof(preamble.magic))) {
		if (preamble.version != LEAP_KEPT_VERSION)
			return leap_fail(diag, -ENOTSUP,
					 "%s: format version %" PRIu32 ", and "
					 "this leap reads version %d; use a "
					 "newer leap",
					 path, preamble.version,
					 LEAP_KEPT_VERSION);
		ret = read_records(opener);
	}
	if (!ret && fits_capture(opener))
		return 0;
	if (ret == -ENOMEM)
		return leap_fail_memory(diag);
	if (!ret || ret == -ESTALE)
		fault = "does not fit the capture beside it";
	return leap_fail(diag, -EBADMSG,
			 "%s: %s, and a trimmed run has no figures without "
			 "it; copy the run again, or trim the original again",
			 path, fault);
}

int leap_kept_open(const char *path, const struct leap_capture *capture,
		   struct leap_kept **kept, struct leap_diag *diag)
{
	const struct leap_header *header = leap_capture_header(capture);
	struct leap_kept *made = calloc(1, sizeof(*made));
	struct opener opener = { .kept = made,
				 .capture = capture,
				 .header = header };
	const cJSON *off_rates;
	int ret;

	if (!made)
		return leap_fail_memory(diag);
	made->path = leap_path("", path);
	made->rail_count =
		header->board.rail_count + leap_board_has_total(&header->board);
	made->fd = leap_open(path, O_RDONLY | O_NONBLOCK);
	ret = read_file(&opener, diag);
	if (ret) {
		leap_kept_close(made);
		return ret;
	}
	off_rates = leap_json_item(made->about, "off_rates");
	for (size_t i = 0; i < header->stream_count; i++)
		made->map.off_rate[i] =
			fmax(cJSON_GetNumberValue(
				     cJSON_GetArrayItem(off_rates, (int)i)),
			     0);
	*kept = made;
	return 0;
}

void leap_kept_close(struct leap_kept *kept)
{
	if (!kept)
		return;
	if (kept->fd >= 0)
		close(kept->fd);
	cJSON_Delete(kept->about);
	leap_map_free(&kept->map);
	leap_marks_free(&kept->marks);
	free(kept->batches.at);
	for (size_t i = 0; i < LEAP_MAX_STREAMS; i++)
		free(kept->pages[i].at);
	free(kept);
}

int leap_kept_map(const struct leap_kept *kept, struct leap_clock_map *map)
{
	*map = kept->map;
	memset(&map->segments, 0, sizeof(map->segments));
	for (size_t i = 0; i < kept->map.segments.count; i++) {
		const struct leap_segment_map *from = &kept->map.segments.at[i];
		struct leap_segment_map copy = *from;

		memset(&copy.knots, 0, sizeof(copy.knots));
		if (LEAP_APPEND(copy.knots, from->knots.at,
				from->knots.count) ||
		    LEAP_PUSH(map->segments, copy)) {
			free(copy.knots.at);
			leap_map_free(map);
			return -ENOMEM;
		}
	}
	return 0;
}
