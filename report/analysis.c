#include "report/analysis_parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "report/pool/likeness.h"
#include "report/pool/replaced.h"
#include "report/stats/stats.h"
#include "report/tables/stale.h"
#include "report/tables/stored.h"
#include "run/control_cut.h"
#include "run/join.h"
#include "run/journal.h"
#include "run/sessions.h"

static int use_board(struct leap_analysis *analysis, const char *path,
		     struct leap_diag *diag)
{
	const struct leap_header *header =
		leap_capture_header(analysis->capture);
	struct leap_board *board = &analysis->other_board;
	int ret = leap_board_load(path, board, diag);

	if (ret)
		return ret;
	analysis->inputs.board = board;
	if (board->rate_hz && board->rate_hz != header->streams[0].rate_hz)
		leap_warn(diag,
			  "%s: rate_hz has no effect here; the capture keeps "
			  "its own rate of %s Hz",
			  path,
			  leap_digits(header->streams[0].rate_hz, 9).text);
	/* A file that only corrects a rail need not repeat the sync wire. */
	if (!board->sync.input.present && !board->sync.line[0])
		board->sync = header->board.sync;
	for (size_t i = 0; i < header->board.pin_count; i++)
		leap_board_add_pin(board, &header->board.pins[i]);
	return leap_board_bind(board, header->streams, header->stream_count,
			       path, diag);
}

static void state_response(struct leap_analysis *analysis)
{
	struct leap_board *board = &analysis->other_board;

	if (analysis->inputs.board != board)
		*board = *analysis->inputs.board;
	analysis->inputs.board = board;
	leap_board_state_response(board, &analysis->options.response);
}

static bool changes_board(const struct leap_analysis_options *options)
{
	return options->board_path || options->response.stated;
}

bool leap_analysis_is_runs_own(const struct leap_analysis_options *options)
{
	return !options->control_path && !changes_board(options);
}

/* The choice is stored with the marks, which may be the capture's own. */
static int choose_sync_rail(struct leap_analysis *analysis, const char *name,
			    struct leap_diag *diag)
{
	struct leap_marks *marks = &analysis->marks_with_rail;

	if (!*name || strlen(name) >= sizeof(marks->rail) ||
	    strpbrk(name, "\r\n"))
		return leap_fail(diag, -EINVAL,
				 "--rail: no rail has that name; `leap report` "
				 "lists them");
	*marks = *analysis->inputs.marks;
	snprintf(marks->rail, sizeof(marks->rail), "%s", name);
	analysis->inputs.marks = marks;
	return 0;
}

static int open_capture(struct leap_analysis *analysis, struct leap_diag *diag)
{
	struct leap_path path = leap_run_path(&analysis->run, LEAP_RUN_CAPTURE);

	analysis->followed =
		leap_follower_lend(analysis->options.follower, path.text, diag);
	if (!analysis->followed)
		return leap_capture_open(path.text, &analysis->capture, diag);
	analysis->capture = analysis->followed->capture;
	return 0;
}

static int open_inputs(struct leap_analysis *analysis, const char *folder,
		       struct leap_diag *diag)
{
	const struct leap_analysis_options *options = &analysis->options;
	const char *marks_path = options->marks_path;
	struct leap_run *run = &analysis->run;
	int ret = leap_run_open(run, folder, diag);

	if (!ret)
		ret = open_capture(analysis, diag);
	if (ret)
		return ret;
	analysis->own_control = leap_run_path(run, LEAP_RUN_CONTROL);
	if (options->name)
		leap_run_rename(run, options->name);
	if (options->capture_name)
		leap_capture_rename(analysis->capture, options->capture_name);
	analysis->inputs = (struct leap_sync_inputs){
		.capture = analysis->capture,
		.board = &leap_capture_header(analysis->capture)->board,
		.marks = leap_capture_marks(analysis->capture),
		.keep_residuals = options->keep_residuals,
	};
	ret = leap_analysis_open_kept(analysis, diag);
	if (ret)
		return ret;
	if (!marks_path && leap_run_has(run, LEAP_RUN_MARKS))
		marks_path = folder;
	if (marks_path) {
		analysis->inputs.marks = &analysis->other_marks;
		ret = leap_marks_load_from(marks_path, &analysis->other_marks,
					   diag);
	}
	if (!ret && options->board_path)
		ret = use_board(analysis, options->board_path, diag);
	if (!ret && options->response.stated)
		state_response(analysis);
	if (!ret && options->sync_rail)
		ret = choose_sync_rail(analysis, options->sync_rail, diag);
	if (analysis->followed && !marks_path && !changes_board(options) &&
	    !options->sync_rail)
		analysis->inputs.progress = analysis->followed->progress;
	return ret;
}

/*
 * A stored map may be an earlier method's. The tables rest on it, so a plot
 * takes only its residuals from the map that was just made.
 */
static void prefer_stored_knots(struct leap_analysis *analysis,
				const char *path)
{
	struct leap_clock_map *made = &analysis->map;
	struct leap_clock_map stored;

	if (leap_sync_load(path, &analysis->inputs, &stored))
		return;
	for (size_t i = 0;
	     i < stored.segments.count && i < made->segments.count; i++) {
		stored.segments.at[i].residuals =
			made->segments.at[i].residuals;
		made->segments.at[i].residuals.at = NULL;
	}
	leap_map_free(made);
	*made = stored;
}

static int make_map(struct leap_analysis *analysis, struct leap_diag *diag)
{
	const struct leap_analysis_options *options = &analysis->options;
	struct leap_path path = leap_run_path(&analysis->run, LEAP_RUN_SYNC);
	bool grows =
		analysis->followed && !leap_capture_is_whole(analysis->capture);
	bool cached =
		!options->sync_afresh && !options->keep_residuals && !grows;
	struct leap_diag ignored = { 0 };
	int ret;

	if (analysis->kept) {
		leap_kept_warn(analysis->kept, "warnings", diag);
		return leap_kept_map(analysis->kept, &analysis->map) ?
			       leap_fail_memory(diag) :
			       0;
	}
	if (cached &&
	    !leap_sync_load(path.text, &analysis->inputs, &analysis->map))
		return 0;
	ret = leap_sync(&analysis->inputs, &analysis->map, diag);
	if (!ret)
		ret = leap_capture_check(analysis->capture, diag);
	if (!ret && options->keep_residuals && !analysis->map.warning_count)
		prefer_stored_knots(analysis, path.text);
	/* sync.json only saves time, and an archived run may be read-only. */
	if (!ret && cached && !changes_board(options) && !options->read_only)
		leap_sync_save(path.text, &analysis->inputs, &analysis->map,
			       &ignored);
	return ret;
}

static int make_report(struct leap_analysis *analysis, struct leap_diag *diag)
{
	const char *other_path = analysis->options.control_path;
	const struct leap_report_inputs inputs = {
		.run_name = analysis->run.name,
		.capture = analysis->capture,
		.board = analysis->inputs.board,
		.marks = analysis->inputs.marks,
		.map = &analysis->map,
		.control = &analysis->control,
		.control_path =
			other_path ? other_path : analysis->own_control.text,
		.kept = changes_board(&analysis->options) ? NULL :
							    analysis->kept,
		.any_polarity = analysis->options.any_polarity,
	};
	int ret;

	if (!inputs.board->rail_count)
		return leap_fail(diag, -ENODATA,
				 "%s: was captured without a board file, so it "
				 "has no rails; give one with -b",
				 analysis->run.folder.text);
	ret = leap_analysis_load_calipers(analysis, diag);
	if (!ret && analysis->replaced != LEAP_NONE_REPLACED)
		ret = leap_replaced_remove(
			&inputs, analysis->replaced,
			leap_session_has_ended(leap_analysis_info(analysis)),
			diag);
	if (!ret && leap_pauses_from_json(&analysis->control.pauses,
					  leap_analysis_info(analysis)))
		ret = leap_fail_memory(diag);
	if (!ret)
		ret = leap_report_make(&inputs, &analysis->report, diag);
	if (!ret)
		ret = leap_capture_check(analysis->capture, diag);
	if (!ret && leap_study_read(leap_analysis_info(analysis),
				    &analysis->report.study))
		ret = leap_fail_memory(diag);
	return ret;
}

static int make_summary(struct leap_analysis *analysis, struct leap_diag *diag)
{
	if (leap_summary_make(&analysis->report, &analysis->summary))
		return leap_fail_memory(diag);
	if (analysis->options.precision > 0)
		analysis->summary.precision = analysis->options.precision;
	if (analysis->sessions.count > 1)
		leap_pooling_warn_of_levels(&analysis->report,
					    &analysis->summary, diag);
	return 0;
}

static int keep_observations(struct leap_analysis *analysis,
			     struct leap_diag *diag)
{
	if (*analysis->cut.text)
		return leap_fail(diag, -ENODATA,
				 "%s: %s, so no verdict can rest on "
				 "it; " LEAP_CUT_REMEDY,
				 analysis->own_control.text,
				 analysis->cut.text);
	return leap_summary_keep_units(&analysis->summary) ?
		       leap_fail_memory(diag) :
		       0;
}

int leap_analysis_deepen(struct leap_analysis *analysis, enum leap_depth depth,
			 struct leap_diag *diag)
{
	static int (*const steps[])(struct leap_analysis *,
				    struct leap_diag *) = {
		[LEAP_DEPTH_SYNC] = make_map,
		[LEAP_DEPTH_REPORT] = make_report,
		[LEAP_DEPTH_SUMMARY] = make_summary,
		[LEAP_DEPTH_OBSERVATIONS] = keep_observations,
	};

	for (; analysis->reached < depth; analysis->reached++) {
		int ret = steps[analysis->reached + 1](analysis, diag);

		if (ret)
			return ret;
	}
	return 0;
}

static int open_with(int (*begin)(struct leap_analysis *, const char *,
				  struct leap_diag *),
		     const char *folder,
		     const struct leap_analysis_options *options,
		     uint32_t replaced, struct leap_analysis **analysis,
		     struct leap_diag *diag)
{
	struct leap_analysis *made = calloc(1, sizeof(*made));
	int ret;

	leap_note_subject(LEAP_SUBJECT_JOB, folder);
	*analysis = NULL;
	if (!made)
		return leap_fail_memory(diag);
	made->options = *options;
	made->replaced = replaced;
	ret = begin(made, folder, diag);
	if (!ret)
		ret = leap_analysis_deepen(made, options->depth, diag);
	if (ret)
		leap_analysis_close(made);
	else
		*analysis = made;
	return ret;
}

int leap_analysis_open_session(const char *folder,
			       const struct leap_analysis_options *options,
			       uint32_t replaced,
			       struct leap_analysis **analysis,
			       struct leap_diag *diag)
{
	return open_with(open_inputs, folder, options, replaced, analysis,
			 diag);
}

int leap_analysis_open(const char *folder,
		       const struct leap_analysis_options *options,
		       struct leap_analysis **analysis, struct leap_diag *diag)
{
	size_t sessions = leap_session_count(folder);
	/* The times in a control file belong to one capture. */
	bool pools =
		options->pooled || (sessions > 1 && options->all_sessions &&
				    !options->control_path);

	if (sessions > 1 && !pools)
		leap_warn(diag,
			  "%s: is a study of %zu sessions, and this is of the "
			  "first alone; for a later one, give its folder, such "
			  "as %s",
			  folder, sessions,
			  leap_session_folder(folder, sessions).text);
	return open_with(pools ? leap_analysis_pool : open_inputs, folder,
			 options, LEAP_NONE_REPLACED, analysis, diag);
}

static void discard_results(struct leap_analysis *analysis)
{
	leap_summary_free(&analysis->summary);
	leap_report_free(&analysis->report);
	leap_control_free(&analysis->control);
	leap_map_free(&analysis->map);
	analysis->reached = LEAP_DEPTH_CAPTURE;
}

static void close_alone(struct leap_analysis *analysis)
{
	discard_results(analysis);
	leap_pooling_free(&analysis->pooling);
	leap_marks_free(&analysis->other_marks);
	leap_kept_close(analysis->kept);
	if (analysis->followed)
		leap_follower_return(analysis->options.follower);
	else
		leap_capture_close(analysis->capture);
	leap_profile_close(&analysis->profile);
	cJSON_Delete(analysis->info);
	free((void *)analysis->sessions.at);
	free(analysis);
}

void leap_analysis_close(struct leap_analysis *analysis)
{
	if (!analysis)
		return;
	for (size_t i = 0; i < analysis->sessions.count; i++)
		close_alone(analysis->sessions.at[i]);
	close_alone(analysis);
}

struct leap_analysis *leap_analysis_session(struct leap_analysis *analysis,
					    size_t index)
{
	return analysis->sessions.count ? analysis->sessions.at[index] :
					  analysis;
}

static const struct leap_analysis *
first_session(const struct leap_analysis *analysis)
{
	return analysis->sessions.count ? *analysis->sessions.at : analysis;
}

int leap_analysis_redo_unwired(struct leap_analysis *analysis,
			       const struct leap_board *board,
			       struct leap_diag *diag)
{
	struct leap_board *copy = &analysis->other_board;

	discard_results(analysis);
	*copy = *board;
	snprintf(copy->sync.line, sizeof(copy->sync.line), "%s",
		 LEAP_LINE_NONE);
	analysis->inputs.board = copy;
	analysis->inputs.progress = NULL;
	analysis->options.sync_afresh = true;
	return leap_analysis_deepen(analysis, LEAP_DEPTH_REPORT, diag);
}

void leap_analysis_rename(struct leap_analysis *analysis, const char *name)
{
	leap_run_rename(&analysis->run, name);
}

int leap_analysis_store_sync(const struct leap_analysis *analysis,
			     struct leap_diag *diag)
{
	const struct leap_run *run = &analysis->run;
	int ret;

	if (analysis->options.marks_path) {
		ret = leap_run_adopt_marks(run, analysis->options.marks_path,
					   diag);
		if (ret)
			return ret;
		leap_stored_remove(run);
	}
	if (analysis->options.sync_rail) {
		ret = leap_marks_save(leap_run_path(run, LEAP_RUN_MARKS).text,
				      analysis->inputs.marks, diag);
		if (ret)
			return ret;
		leap_stored_remove(run);
	}
	leap_stale_warn_of_plots(run, diag);
	return leap_sync_save(leap_run_path(run, LEAP_RUN_SYNC).text,
			      &analysis->inputs, &analysis->map, diag);
}

static bool is_whole_run(const struct leap_analysis *analysis)
{
	return analysis->sessions.count ?
		       !analysis->options.pooled :
		       leap_session_count(analysis->run.folder.text) == 1;
}

int leap_analysis_store_tables(const struct leap_analysis *analysis,
			       struct leap_diag *diag)
{
	struct leap_summary usual = analysis->summary;

	if (!leap_analysis_is_runs_own(&analysis->options) ||
	    *analysis->cut.text || !is_whole_run(analysis) ||
	    analysis->inputs.board == &analysis->other_board)
		return 0;
	leap_stale_warn_of_plots(&analysis->run, diag);
	usual.precision = LEAP_USUAL_PRECISION;
	return leap_stored_save(&analysis->run, &analysis->report, &usual,
				diag);
}

const struct leap_run *leap_analysis_run(const struct leap_analysis *analysis)
{
	return &analysis->run;
}

const struct leap_capture *
leap_analysis_capture(const struct leap_analysis *analysis)
{
	return first_session(analysis)->capture;
}

const struct leap_board *
leap_analysis_board(const struct leap_analysis *analysis)
{
	return first_session(analysis)->inputs.board;
}

const struct leap_clock_map *
leap_analysis_map(const struct leap_analysis *analysis)
{
	return &first_session(analysis)->map;
}

const struct leap_report *
leap_analysis_report(const struct leap_analysis *analysis)
{
	return &analysis->report;
}

const struct leap_summary *
leap_analysis_summary(const struct leap_analysis *analysis)
{
	return &analysis->summary;
}

const cJSON *leap_analysis_info(struct leap_analysis *analysis)
{
	if (analysis->sessions.count)
		return analysis->pooling.info;
	if (!analysis->info) {
		analysis->info = leap_run_info_load(&analysis->run);
		leap_session_trim_info(analysis->info, analysis->replaced);
	}
	return analysis->info;
}

int leap_analysis_profile(struct leap_analysis *analysis,
			  const struct leap_profile **profile,
			  struct leap_diag *diag)
{
	const struct leap_run *run = &analysis->run;
	int ret = 0;

	if (!analysis->profile.source && leap_run_has(run, LEAP_RUN_PROFILE))
		ret = leap_profile_open(
			leap_run_path(run, LEAP_RUN_PROFILE).text,
			&analysis->profile, diag);
	*profile = analysis->profile.source ? &analysis->profile : NULL;
	return ret;
}

static enum leap_by finest_kind(const struct leap_profile *profile)
{
	if (!profile)
		return LEAP_BY_TAG;
	return profile->setup.period_ns[0] ? LEAP_BY_FUNCTION : LEAP_BY_THREAD;
}

int leap_analysis_shares(struct leap_analysis *analysis, const enum leap_by *by,
			 size_t rail, const double *idle_w,
			 struct leap_shares *shares, struct leap_diag *diag)
{
	struct leap_shares_request request = { .report = &analysis->report,
					       .rail = rail,
					       .idle_w = idle_w };
	/*
	 * Tags need no profile, so a damaged one must not stand in their way.
	 */
	int ret =
		by && *by == LEAP_BY_TAG ?
			0 :
			leap_analysis_profile(analysis, &request.profile, diag);

	*shares = (struct leap_shares){ 0 };
	if (!ret &&
	    leap_capture_header(leap_analysis_capture(analysis))->trim.rate_hz >
		    0)
		ret = leap_fail(diag, -ENODATA,
				"%s: is trimmed to means, which are too coarse "
				"to fit shares to; use the original",
				analysis->run.folder.text);
	request.by = by ? *by : finest_kind(request.profile);
	return ret ? ret : leap_shares_make(&request, shares, diag);
}

struct leap_results leap_analysis_results(struct leap_analysis *analysis)
{
	return (struct leap_results){ &analysis->run, &analysis->report,
				      &analysis->summary,
				      leap_analysis_info(analysis) };
}
