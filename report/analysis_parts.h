/* What the files of the analysis share. Nothing else includes this. */
#ifndef LEAP_REPORT_ANALYSIS_PARTS_H
#define LEAP_REPORT_ANALYSIS_PARTS_H

#include "report/analysis.h"
#include "report/follower.h"
#include "report/kept/kept.h"
#include "report/pool/pooling.h"
#include "sync/sync.h"

struct leap_analysis {
	struct leap_analysis_options options;
	enum leap_depth reached;
	struct leap_run run;
	struct leap_path own_control;
	cJSON *info;
	struct leap_capture *capture;
	const struct leap_followed *followed; /* if it lent that capture */
	struct leap_kept *kept; /* NULL unless the run is trimmed */
	/* `inputs` points to these where they replace the capture's own. */
	struct leap_board other_board;
	struct leap_marks other_marks;
	struct leap_marks marks_with_rail; /* borrows its arrays */
	struct leap_sync_inputs inputs;
	struct leap_clock_map map;
	struct leap_control control;
	/* How the run's control file falls short, or "". */
	struct leap_phrase cut;
	struct leap_report report;
	struct leap_summary summary;
	struct leap_profile profile;
	/* The first of its rounds that a later session replaced. */
	uint32_t replaced;
	/* A pooled analysis has these in place of a capture of its own. */
	LEAP_ARRAY(struct leap_analysis *) sessions;
	struct leap_pooling pooling;
};

/*
 * Opens `folder` as one session, as far as `options->depth`, without its rounds
 * from `replaced` on. It is otherwise like leap_analysis_open().
 */
int leap_analysis_open_session(const char *folder,
			       const struct leap_analysis_options *options,
			       uint32_t replaced,
			       struct leap_analysis **analysis,
			       struct leap_diag *diag);

/*
 * Takes `analysis`, which has only its options, to LEAP_DEPTH_REPORT, by
 * pooling the sessions of `folder` and of the runs that the options name.
 */
int leap_analysis_pool(struct leap_analysis *analysis, const char *folder,
		       struct leap_diag *diag);

/*
 * Opens the kept.leap of a trimmed run, once the analysis has its capture, and
 * refuses the options that such a run cannot follow. It does nothing for any
 * other run.
 */
int leap_analysis_open_kept(struct leap_analysis *analysis,
			    struct leap_diag *diag);

/* Fills in `control` and `cut`, once the analysis has its map. */
int leap_analysis_load_calipers(struct leap_analysis *analysis,
				struct leap_diag *diag);

#endif
