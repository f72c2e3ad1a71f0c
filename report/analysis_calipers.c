/* Loads an analysis's calipers: the run's own, or those of another file. */
#include <inttypes.h>

#include "report/analysis_parts.h"
#include "run/control_cut.h"
#include "run/journal.h"
#include "run/sessions.h"

static bool has_map(const struct leap_analysis *analysis)
{
	return leap_map_find(&analysis->map, 0, 0);
}

/*
 * Loads the run's own control file, which may be absent. If that is cut short,
 * `cut` says how, and the lost iterations come from run.json, `closed` or not.
 */
static int load_own(struct leap_analysis *analysis, struct leap_control *own,
		    bool closed, struct leap_phrase *cut,
		    struct leap_diag *diag)
{
	const char *path = analysis->own_control.text;
	const cJSON *info = leap_analysis_info(analysis);
	size_t loaded;
	int ret = 0;

	if (leap_run_has(&analysis->run, LEAP_RUN_CONTROL))
		ret = leap_run_info_is_journalled(info) ?
			      leap_control_load_torn(path, own, diag) :
			      leap_control_load(path, own, diag);
	if (ret)
		return ret;
	loaded = own->calipers.count;
	/* Without a map, an iteration's ticks could not be placed. */
	*cut = leap_control_find_cut(path, own, info, has_map(analysis));
	if (*cut->text && has_map(analysis) &&
	    leap_control_restore_iterations(own, info, closed))
		return leap_fail_memory(diag);
	/* A later session has made up for the rounds that were cut off. */
	if (analysis->replaced != LEAP_NONE_REPLACED && has_map(analysis) &&
	    own->calipers.count == loaded)
		*cut = (struct leap_phrase){ "" };
	return 0;
}

/*
 * Keeps the run's own @command lines beside calipers from another file. They
 * tell which calipers are warm-ups, and which command each belongs to.
 */
static int borrow_iterations(struct leap_analysis *analysis,
			     struct leap_diag *diag)
{
	struct leap_diag quiet = { 0 };
	struct leap_control own = { 0 };
	struct leap_phrase cut = { "" };
	int ret;

	if (leap_control_count_own_tags(&analysis->control) ||
	    !has_map(analysis))
		return 0;
	ret = load_own(analysis, &own, true, &cut, &quiet);
	if (ret == -ENOMEM) {
		leap_control_free(&own);
		return leap_fail(diag, ret, "%s", quiet.error);
	}
	if (ret)
		leap_warn(diag,
			  "any warm-ups, failed runs and idle baseline are not "
			  "told apart, because of %s",
			  quiet.error);
	ret = ret ? 0 : leap_control_borrow_runs(&analysis->control, &own);
	if (*cut.text)
		leap_warn(diag,
			  "%s: %s; the iterations are taken from run.json, but "
			  "any idle baseline may be incomplete",
			  analysis->own_control.text, cut.text);
	leap_control_free(&own);
	return ret ? leap_fail_memory(diag) : 0;
}

static int load_own_calipers(struct leap_analysis *analysis,
			     struct leap_diag *diag)
{
	const struct leap_run *run = &analysis->run;
	int ret;

	if (run->lost_calipers)
		leap_warn(diag,
			  "%s: %" PRIu64 " calipers came too fast, or "
			  "while too many were open, and were lost, so "
			  "counts and sums by tag are short; make "
			  "fewer, or raise --caliper-buffer",
			  run->folder.text, run->lost_calipers);
	if (analysis->replaced == LEAP_NONE_REPLACED)
		leap_journal_warn(run, leap_analysis_info(analysis), diag);
	ret = load_own(analysis, &analysis->control, false, &analysis->cut,
		       diag);
	if (!ret && *analysis->cut.text)
		leap_warn(diag,
			  "%s: %s, so calipers are missing from these results, "
			  "and the run's stored tables stay as they "
			  "are; " LEAP_CUT_REMEDY,
			  analysis->own_control.text, analysis->cut.text);
	return ret;
}

int leap_analysis_load_calipers(struct leap_analysis *analysis,
				struct leap_diag *diag)
{
	const char *other_path = analysis->options.control_path;
	int ret;

	if (!other_path)
		return load_own_calipers(analysis, diag);
	ret = leap_control_load(other_path, &analysis->control, diag);
	if (!ret && !analysis->control.calipers.count)
		leap_warn(diag,
			  "%s: holds no calipers; check that it is the right "
			  "file, and was saved",
			  other_path);
	return ret ? ret : borrow_iterations(analysis, diag);
}
