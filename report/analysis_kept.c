/* Opens what a trimmed run has kept, and says what such a run cannot do. */
#include "report/analysis_parts.h"

static int vet_options(const struct leap_analysis *analysis,
		       struct leap_diag *diag)
{
	const struct leap_analysis_options *options = &analysis->options;
	const char *folder = analysis->run.folder.text;
	const char *other =
		options->board_path ? "another board" : "a stated response";

	if (options->marks_path || options->sync_rail)
		return leap_fail(diag, -EINVAL,
				 "%s: is trimmed, and keeps the clock map of "
				 "its original; sync the original, and trim "
				 "that again",
				 folder);
	if (leap_run_has(&analysis->run, LEAP_RUN_MARKS))
		return leap_fail(
			diag, -EINVAL,
			"%s: cannot be used, since a trimmed run keeps "
			"the clock map of its original; remove the "
			"file, or give it to the original",
			leap_run_path(&analysis->run, LEAP_RUN_MARKS).text);
	if (!options->board_path && !options->response.stated)
		return 0;
	if (leap_capture_header(analysis->capture)->trim.rate_hz > 0)
		return leap_fail(
			diag, -EINVAL,
			"%s: is trimmed to means of its rails, and has "
			"no sensor's readings left for %s to act on; "
			"use the original, or a stretch without --rate",
			folder, other);
	leap_warn(diag,
		  "%s: is trimmed, and the original's figures do not hold for "
		  "%s; all is measured from the stretch's samples, by the "
		  "original's clock map",
		  folder, other);
	return 0;
}

int leap_analysis_open_kept(struct leap_analysis *analysis,
			    struct leap_diag *diag)
{
	int ret;

	if (!leap_capture_header(analysis->capture)->trim.id)
		return 0;
	ret = vet_options(analysis, diag);
	if (!ret)
		ret = leap_kept_open(
			leap_run_path(&analysis->run, LEAP_RUN_KEPT).text,
			analysis->capture, &analysis->kept, diag);
	if (!ret && analysis->kept->has_marks)
		analysis->inputs.marks = &analysis->kept->marks;
	return ret;
}
