/*
 * The state of one call of leap_sync(), and the four methods that it chooses
 * from.
 */
#ifndef LEAP_SYNC_CONTEXT_H
#define LEAP_SYNC_CONTEXT_H

#include "sync/arrival.h"
#include "sync/sync.h"

/* Whether the marks were made on the host that took the samples. */
enum leap_kinship {
	LEAP_HOST_OTHER,
	LEAP_HOST_LIKELY, /* no boot id, but the rates and ticks agree */
	LEAP_HOST_SAME,
};

/* What every method is given. The job owns none of it. */
struct leap_sync_job {
	const struct leap_capture *capture;
	const struct leap_header *header; /* the capture's */
	const struct leap_board *board;
	const struct leap_marks *marks; /* the ones to sync by */
	const struct leap_marks *own_marks; /* the capture's; may be `marks` */
	const struct leap_rail *rail; /* chosen to show a load, or NULL */
	enum leap_kinship kinship;
	bool keep_residuals;
	struct leap_wire_progress *progress; /* or NULL */
	bool only_advances; /* nothing is wanted but what `progress` keeps */
	const struct leap_clock_map *clock; /* for its origin and tick rate */
	struct leap_diag *diag;
};

/* These are leap_fail() and leap_warn(), with the capture's path in front. */
#define leap_job_fail(job, code, ...)                                        \
	(leap_set_line_error((job)->diag, leap_capture_path((job)->capture), \
			     0, __VA_ARGS__),                                \
	 (code))
#define leap_job_warn(job, ...)                                           \
	leap_warn_line((job)->diag, leap_capture_path((job)->capture), 0, \
		       __VA_ARGS__)

/*
 * Each method below is given `count` maps, one for each segment of a stream, in
 * which only `stream` and `segment` are set. It returns 0, or a negative errno
 * with a message in job->diag. Whatever the result, the caller frees the maps'
 * knots and residuals, as leap_map_free() does.
 */

/*
 * Maps segments by matching the sync wire's edges to the marks. A segment with
 * too few edges is left without knots, but at least one segment must match.
 */
int leap_map_by_wire(const struct leap_sync_job *job,
		     struct leap_segment_map *maps, size_t count);

/*
 * Maps segments by finding the load's patterns in a rail. A segment without a
 * pattern is left without knots. If no segment has one, the call fails and
 * leaves the maps unchanged.
 */
int leap_map_by_load(const struct leap_sync_job *job,
		     struct leap_segment_map *maps, size_t count);

/* Maps every segment by the timestamps that the host gave its samples. */
int leap_map_by_stamps(const struct leap_sync_job *job,
		       struct leap_segment_map *maps, size_t count);

/*
 * Maps the segments that have no knots yet, by the times at which their blocks
 * arrived. It moves each one earlier if it would overlap the next. `pace` is
 * the stream's, from leap_pace_find().
 */
int leap_map_by_arrival(const struct leap_sync_job *job,
			const struct leap_pace *pace,
			struct leap_segment_map *maps, size_t count);

/* Returns the segment of the capture that `map` describes. */
static inline const struct leap_segment *
leap_job_segment(const struct leap_sync_job *job,
		 const struct leap_segment_map *map)
{
	return &leap_capture_track(job->capture, map->stream)
			->segments.at[map->segment];
}

#endif
