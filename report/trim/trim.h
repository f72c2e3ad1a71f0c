/*
 * The steps that make one trimmed session from the report of its original.
 * docs/trim.md describes the result. A function that returns an int gives 0 or
 * a negative errno, with a message in the job's `diag`.
 */
#ifndef LEAP_REPORT_TRIM_TRIM_H
#define LEAP_REPORT_TRIM_TRIM_H

#include "base/hash_map.h"
#include "capture/writer.h"
#include "report/energy/axis.h"
#include "report/energy/report.h"
#include "report/kept/kept.h"
#include "run/folder.h"

/* What to keep. */
struct leap_trim_options {
	double rate_hz; /* of the means; 0 keeps the samples as they are */
	/* On the capture's clock; infinite where nothing is to be cut. */
	double from_s;
	double to_s;
};

/* What a trim has kept and left out. The counts leave out leap's own tags. */
struct leap_trim_tally {
	size_t kept;
	size_t outside; /* calipers that lie wholly beyond the stretch */
	size_t across; /* those over an end, or in an iteration that is */
	size_t iterations; /* executions of a command, in the original */
	size_t kept_iterations;
	size_t idle_outside; /* @idle calipers that are kept without samples */
	bool lacks_pins;
	bool lacks_profile;
	uint64_t original_bytes; /* of the captures */
	uint64_t bytes; /* of all new files */
};

/* What is kept of one stream: whole segments, but for these two times. */
struct leap_trim_part {
	size_t first_segment;
	size_t last_segment;
	double from_s; /* on the clock of the first of them */
	double to_s; /* on the clock of the last */
};

/* One session's trim. */
struct leap_trim {
	/* The caller sets these. */
	struct leap_trim_options options;
	const struct leap_run *original;
	const struct leap_report *report; /* the original's own */
	const struct leap_run *run; /* the new one, whose folder is empty */
	const cJSON *warnings; /* that the original's sync gave, as texts */
	bool (*must_stop)(void);
	struct leap_diag *diag;

	/* leap_trim_plan() sets these. */
	struct leap_header *header;
	bool cuts; /* it is a stretch of the original */
	struct leap_stretch kept; /* on the axis; infinite where not cut */
	struct leap_trim_part parts[LEAP_MAX_STREAMS];

	struct leap_trim_tally tally;
	struct leap_hash_map broken; /* the iterations that are cut off */
	struct leap_hash_map started; /* the start of each @command kept */
	struct leap_writer *writer;
	struct leap_output file; /* kept.leap */
	uint64_t records; /* in that file */
};

/* Checks the options against the original, and makes the new header. */
int leap_trim_plan(struct leap_trim *job);

/* Frees what the steps have left in the job. */
void leap_trim_end(struct leap_trim *job);

/* Returns 0, or -EINTR if the job must stop. */
int leap_trim_go_on(const struct leap_trim *job);

/* Returns the times that are kept of one segment, on its own clock. */
struct leap_stretch leap_trim_span(const struct leap_trim *job, size_t stream,
				   size_t segment);

/* Writes the control file, and fills the tally's counts. */
int leap_trim_put_calipers(struct leap_trim *job);

/* Returns whether a region is kept, once the step above is done. */
bool leap_trim_keeps(const struct leap_trim *job,
		     const struct leap_region *region);

/* Writes capture.leap and kept.leap. */
int leap_trim_put_capture(struct leap_trim *job);

/* Writes run.json and the journal, and copies the console's log. */
int leap_trim_put_info(struct leap_trim *job);

/* The rest serves leap_trim_put_capture(). */

/* Appends a record to kept.leap. */
int leap_trim_put_record(struct leap_trim *job, enum leap_kept_record type,
			 size_t stream, const void *head, size_t bytes);

/* Writes all that kept.leap holds before its grids. */
int leap_trim_put_kept(struct leap_trim *job);

/* Finds the pairs that place times within the stretch. Returns their number. */
size_t leap_trim_pairs(const struct leap_trim *job,
		       const struct leap_marks *marks, size_t *first);

/*
 * Lists the curves whose series are kept, in the order of their rails, and
 * returns their number.
 */
size_t leap_trim_curves(const struct leap_trim *job,
			const struct leap_curve *curves[LEAP_MOST_KEPT_SERIES]);

/* Has `put` write each kept segment of a stream, with a gap between two. */
int leap_trim_put_segments(struct leap_trim *job, size_t stream,
			   int (*put)(void *context, size_t segment),
			   void *context);

/* Copies a stream's samples as they are. */
int leap_trim_put_samples(struct leap_trim *job, size_t stream);

/* Writes a stream's means, and its grids and pages. */
int leap_trim_put_means(struct leap_trim *job, size_t stream);

/* A warning's receiver, which adds it to the JSON array `list`. */
void leap_trim_collect(void *list, const char *message);

#endif
