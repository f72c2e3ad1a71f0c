/*
 * Reads kept.leap, which holds what a trimmed run's samples cannot give: the
 * original's clock map, its calipers' readings, and what each mean hides.
 * Several threads may use an open file at once.
 */
#ifndef LEAP_REPORT_KEPT_KEPT_H
#define LEAP_REPORT_KEPT_KEPT_H

#include "base/path.h"
#include "capture/reader.h"
#include "report/kept/format.h"
#include "run/control.h"
#include "sync/map.h"

#define LEAP_MOST_KEPT_SERIES (2 * LEAP_MAX_RAILS)

/* What the whole original showed of one rail's power or current. */
struct leap_kept_series {
	const struct leap_kept *file;
	struct leap_series series;
	size_t slot; /* its place in the pages of its stream */
	double least;
	double most;
	double resolution_s; /* of its sensor */
	double shift_s; /* by which its curve may be early or late */
	bool suspect;
	bool part_time;
	const char *sensor; /* as leap_sensor_describe() gave it */
};

/* A grid, and where its pages are. */
struct leap_kept_pages {
	struct leap_kept_grid grid;
	uint64_t offset; /* of the first page's frame */
};

/* A record of calipers, which are in the order of their keys. */
struct leap_kept_batch {
	struct leap_kept_key first;
	uint64_t offset; /* of its head */
	size_t count;
};

/* An open file. Callers only read the fields. */
struct leap_kept {
	struct leap_path path;
	int fd;
	cJSON *about;
	/* As the original had it, and bound to no streams. It may be empty. */
	struct leap_board board;
	size_t rail_count; /* with any total */
	struct leap_clock_map map;
	/* The clocks of another host, if the original had its marks. */
	bool has_marks;
	struct leap_marks marks;
	size_t series_count;
	struct leap_kept_series series[LEAP_MOST_KEPT_SERIES];
	size_t slots[LEAP_MAX_STREAMS]; /* the series in each stream */
	LEAP_ARRAY(struct leap_kept_batch) batches;
	/* One for each segment of each stream, in a run of means. */
	LEAP_ARRAY(struct leap_kept_pages) pages[LEAP_MAX_STREAMS];
};

/*
 * Opens the file that belongs to a trimmed capture, and checks all of it.
 * Returns 0 or a negative errno, which is -EBADMSG if the file is missing,
 * damaged or another run's. The caller frees `*kept` with leap_kept_close().
 */
int leap_kept_open(const char *path, const struct leap_capture *capture,
		   struct leap_kept **kept, struct leap_diag *diag);

/* Closes the file and frees all that it holds. NULL is harmless. */
void leap_kept_close(struct leap_kept *kept);

/*
 * Copies the clock map, for the caller to free with leap_map_free(). Returns 0
 * or -ENOMEM.
 */
int leap_kept_map(const struct leap_kept *kept, struct leap_clock_map *map);

/* Returns what is kept of a series, or NULL. `kept` may be NULL. */
const struct leap_kept_series *leap_kept_series(const struct leap_kept *kept,
						struct leap_series series);

/* Passes on the warnings in one of the lists of the file's description. */
void leap_kept_warn(const struct leap_kept *kept, const char *list,
		    struct leap_diag *diag);

/* Returns the key under which a caliper's readings are kept. */
struct leap_kept_key leap_kept_key_of(const struct leap_caliper_line *caliper);

/* Returns a number below, at or above 0, as `a` is before, at or after `b`. */
int leap_kept_key_order(const struct leap_kept_key *a,
			const struct leap_kept_key *b);

/*
 * Reads the `rail_count` readings of the caliper that has this key. Returns
 * false if there is none.
 */
bool leap_kept_find(const struct leap_kept *kept, struct leap_kept_key key,
		    struct leap_kept_reading *readings);

/* Reads one series of a page. Returns false if the file fails. */
bool leap_kept_page(const struct leap_kept_series *series, size_t stream,
		    size_t segment, uint64_t index,
		    struct leap_kept_page *page);

/* Returns the number of cells in a grid. */
uint64_t leap_grid_cells(const struct leap_kept_grid *grid);

/* Returns the time at which a cell begins. After the last, that is the end. */
int64_t leap_grid_edge_ns(const struct leap_kept_grid *grid, uint64_t cell);

/* Adds a cell that lasts `span_s` to the sums. */
void leap_kept_sums_add(struct leap_kept_sums *sums,
			const struct leap_kept_cell *cell, double span_s);

#endif
