/*
 * The way from a run folder to its results. An analysis opens the capture,
 * syncs it, measures the calipers and summarizes them, and owns all that those
 * steps make.
 *
 * Functions that return an int give 0 or a negative errno, with the message in
 * `diag`. Warnings go to `diag` as they arise.
 */
#ifndef LEAP_REPORT_ANALYSIS_H
#define LEAP_REPORT_ANALYSIS_H

#include "capture/response.h"
#include "report/profile/shares.h"
#include "report/tags/summary.h"
#include "run/folder.h"
#include "run/profile.h"

struct leap_follower;

/* How far an analysis goes. Each depth includes those before it. */
enum leap_depth {
	LEAP_DEPTH_CAPTURE, /* the run, its capture, its marks and its board */
	LEAP_DEPTH_SYNC, /* the clock map */
	LEAP_DEPTH_REPORT, /* each caliper's energy; it needs rails */
	LEAP_DEPTH_SUMMARY, /* each tag's statistics */
	/*
	 * The values behind each statistic, for comparisons and checks. It
	 * fails with -ENODATA if the run's control file is cut short or
	 * missing.
	 */
	LEAP_DEPTH_OBSERVATIONS,
};

/*
 * A field that is zero or NULL selects the run's own, or the usual value. The
 * strings must outlive the analysis.
 */
struct leap_analysis_options {
	enum leap_depth depth;
	const char *name; /* what results and messages call the run */
	const char *capture_name; /* what messages call the opened capture */
	const char *board_path;
	/* What it states holds for every rail, whatever the board says. */
	struct leap_response response;
	const char *control_path; /* the calipers */
	const char *marks_path; /* a marks file, or a folder with marks.tsv */
	const char *sync_rail; /* the rail in which to find a load's marks */
	/*
	 * Neither reads nor writes sync.json. Otherwise that file is used if it
	 * is current, and is renewed if possible, unless the board is changed.
	 */
	bool sync_afresh;
	/* sync.json is used if it is current, but is not renewed. */
	bool read_only;
	/* Keeps the fit's residuals in the map. sync.json is not renewed. */
	bool keep_residuals;
	/* The caller judges polarity, so a negative mean gets no warning. */
	bool any_polarity;
	/*
	 * Set this where only results by tag are wanted. The report of a
	 * resumed run then pools all its sessions, and so does its run.json.
	 * Otherwise the analysis is of the first session, with a warning.
	 */
	bool all_sessions;
	/*
	 * More runs of the same study, ending with NULL, to pool with this one.
	 * They imply `all_sessions`.
	 */
	char *const *pooled;
	/* The interval that advice aims for, as a share of the mean. */
	double precision;
	/* What it knows of a capture is used, if that is one of the run's. */
	struct leap_follower *follower;
};

/*
 * Returns whether the results will follow from the run alone, and not from
 * other calipers, another board or a stated response.
 */
bool leap_analysis_is_runs_own(const struct leap_analysis_options *options);

struct leap_analysis;

/*
 * Analyses the run in `folder` as far as `options->depth`. The caller closes
 * the result with leap_analysis_close(). On failure `*analysis` is NULL.
 */
int leap_analysis_open(const char *folder,
		       const struct leap_analysis_options *options,
		       struct leap_analysis **analysis, struct leap_diag *diag);

/* Frees the analysis and all that it gave out. NULL is harmless. */
void leap_analysis_close(struct leap_analysis *analysis);

/*
 * Takes the steps that remain before `depth`, if any. After a failure the
 * earlier results stay valid, but only leap_analysis_redo_unwired() can go on.
 */
int leap_analysis_deepen(struct leap_analysis *analysis, enum leap_depth depth,
			 struct leap_diag *diag);

/*
 * Discards the map and all later results, and makes a new report with a copy of
 * `board`, which must be bound to the capture's streams. It ignores the sync
 * wire, so that the rails can be read even if that wire is broken.
 */
int leap_analysis_redo_unwired(struct leap_analysis *analysis,
			       const struct leap_board *board,
			       struct leap_diag *diag);

/* Changes what results call the run. The run folder is not changed. */
void leap_analysis_rename(struct leap_analysis *analysis, const char *name);

/*
 * Writes sync.json. If the options named other marks or a sync rail, it first
 * makes those the run's own, and removes the run's stored tables. It needs
 * LEAP_DEPTH_SYNC.
 */
int leap_analysis_store_sync(const struct leap_analysis *analysis,
			     struct leap_diag *diag);

/*
 * Writes the run's regions.tsv, summary.tsv and reports/. It does nothing if
 * the results do not follow from the run alone, or if its control file is cut
 * short or missing. Otherwise it needs LEAP_DEPTH_SUMMARY. Both this function
 * and the one above warn if the run's own plot is out of date.
 */
int leap_analysis_store_tables(const struct leap_analysis *analysis,
			       struct leap_diag *diag);

/* The analysis owns what the following functions return. */

/* Returns the run folder. */
const struct leap_run *leap_analysis_run(const struct leap_analysis *analysis);

/*
 * Returns one session of a pooled analysis, which has reached
 * LEAP_DEPTH_REPORT. `index` is below the report's `session_count`. An analysis
 * that is not pooled is its own session 0. The capture, board and map of a
 * pooled analysis are those of its first session.
 */
struct leap_analysis *leap_analysis_session(struct leap_analysis *analysis,
					    size_t index);

/* Returns the opened capture. */
const struct leap_capture *
leap_analysis_capture(const struct leap_analysis *analysis);

/* Returns the board in use: the capture's own, or the one given instead. */
const struct leap_board *
leap_analysis_board(const struct leap_analysis *analysis);

/* Returns the clock map, which is empty before LEAP_DEPTH_SYNC. */
const struct leap_clock_map *
leap_analysis_map(const struct leap_analysis *analysis);

/* Returns the report, which is empty before LEAP_DEPTH_REPORT. */
const struct leap_report *
leap_analysis_report(const struct leap_analysis *analysis);

/* Returns the summary, which is empty before LEAP_DEPTH_SUMMARY. */
const struct leap_summary *
leap_analysis_summary(const struct leap_analysis *analysis);

/* Returns run.json, read at the first call, or NULL if it cannot be read. */
const cJSON *leap_analysis_info(struct leap_analysis *analysis);

/*
 * Sets `*profile` to the run's profile, which the first call opens, or to NULL
 * if the run has none.
 */
int leap_analysis_profile(struct leap_analysis *analysis,
			  const struct leap_profile **profile,
			  struct leap_diag *diag);

/*
 * Shares out one of the report's rails, as leap_shares_make() does. A `by` of
 * NULL selects the finest kind that the run holds. It needs LEAP_DEPTH_REPORT.
 * The caller frees `shares` with leap_shares_free(), even on failure.
 */
int leap_analysis_shares(struct leap_analysis *analysis, const enum leap_by *by,
			 size_t rail, const double *idle_w,
			 struct leap_shares *shares, struct leap_diag *diag);

/*
 * Returns the run with its results, which the analysis owns. It must have
 * reached LEAP_DEPTH_OBSERVATIONS.
 */
struct leap_results leap_analysis_results(struct leap_analysis *analysis);

#endif
