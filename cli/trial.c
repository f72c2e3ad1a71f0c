#include "cli/trial.h"

#include "acquire/trial.h"
#include "cli/cli.h"

int cli_trial(const struct leap_rig_options *options, double duration_s,
	      struct leap_analysis **analysis)
{
	const struct leap_analysis_options wanted = {
		.capture_name = "the trial capture",
		.sync_afresh = true,
		.any_polarity = true,
	};
	struct leap_run run = { .made_folder = true };
	int ret = leap_make_scratch_folder(&run.folder, &cli_diag);

	if (ret)
		return ret;
	ret = leap_trial_record(options, duration_s,
				leap_run_path(&run, LEAP_RUN_CAPTURE).text,
				&cli_diag);
	if (!ret)
		ret = leap_analysis_open(run.folder.text, &wanted, analysis,
					 &cli_diag);
	leap_run_discard(&run);
	return ret;
}
