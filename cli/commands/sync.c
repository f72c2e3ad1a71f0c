/* leap sync: maps a run's samples to the host's counter, and stores the map. */
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/report_text.h"

/* clang-format off */
static const char help[] =
	"Usage: leap sync RUN [MARKS] [--rail NAME]\n"
	"\n"
	"Finds where RUN's samples lie in the host's time, writes sync.json, and prints\n"
	"the edges matched, the drift and the error bound.\n"
	"\n"
	"MARKS is a marks file, or a folder that holds marks.tsv. If they match, they\n"
	"and the calipers beside them are copied into RUN.\n"
	"\n"
	"Options:\n"
	"      --rail NAME  find the pattern of --sync load in this rail, until\n"
	"                   MARKS are given again (the rail that matches best)\n"
	CLI_BREVITY_HELP("      ")
	"\n"
	"Examples:\n"
	"  leap sync leap-runs/1798192800-untar.sh\n"
	"  leap sync run marks --rail CPU\n";
/* clang-format on */

/* Marks that do not match must leave the run unchanged, so it is saved last. */
static int sync_run(const char *folder,
		    const struct leap_analysis_options *options)
{
	struct leap_analysis *analysis;
	int ret = leap_analysis_open(folder, options, &analysis, &cli_diag);

	if (!ret && !leap_analysis_map(analysis)->segments.count)
		ret = leap_fail(&cli_diag, -ENODATA,
				"%s: nothing ties its samples to a host; it "
				"needs a sync channel in its board and marks "
				"(`leap sync RUN MARKS`), or marks made with "
				"--sync load, or else calipers "
				"in seconds, as in 2.5s",
				folder);
	if (!ret)
		ret = leap_analysis_store_sync(analysis, &cli_diag);
	if (!ret)
		cli_print_sync(analysis, stdout);
	leap_analysis_close(analysis);
	return ret;
}

int cli_sync(int argc, char **argv)
{
	struct leap_analysis_options wanted = { .depth = LEAP_DEPTH_SYNC,
						.sync_afresh = true };
	const struct cli_option options[] = {
		{ "--rail", .text = &wanted.sync_rail },
		CLI_BREVITY_OPTIONS,
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (argc - optind < 1 || argc - optind > 2)
		return cli_usage_error(argv[0], "give one run folder, and the "
						"marks if it lacks them");
	wanted.marks_path = argv[optind + 1];
	return sync_run(argv[optind], &wanted) ? cli_fail() : 0;
}
