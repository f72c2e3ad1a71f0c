#include "cli/measure.h"

#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "cli/arguments.h"
#include "cli/brevity.h"
#include "cli/bug_report.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/report_text.h"
#include "report/follower.h"
#include "report/stats/stats.h"

/* The follower of the capture that this process is making, or NULL. */
static struct leap_follower *follower;

static void follow(const char *capture_path)
{
	follower = leap_follower_start(capture_path);
}

double cli_iterations_lacking(const char *folder, double precision)
{
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_SUMMARY,
		.all_sessions = true,
		.follower = follower,
	};
	const struct leap_summary *summary;
	struct leap_analysis *analysis;
	struct leap_diag quiet = { 0 };
	double most = -1;
	size_t rail;

	if (leap_analysis_open(folder, &options, &analysis, &quiet))
		return -1;
	summary = leap_analysis_summary(analysis);
	leap_report_find_rail(leap_analysis_report(analysis), NULL, &rail,
			      &quiet);
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];
		const struct leap_stats stats = leap_summary_stats(row);

		if (row->rail != rail ||
		    strcmp(row->tag, LEAP_TAG_COMMAND) != 0)
			continue;
		if (row->n < 2 || isnan(row->mean_j)) {
			most = -1;
			break;
		}
		most = fmax(most, (double)(leap_auto_runs(&stats, precision) -
					   row->n));
	}
	leap_analysis_close(analysis);
	return most;
}

static const char *command_of(const struct leap_measurement_options *wanted)
{
	const struct leap_contenders *all = &wanted->plan.contenders;

	if (wanted->profile)
		return "profile";
	return all->count && all->at->jobs->label ? "bench" : "acquire";
}

/* Afterwards, the run in `result` is the whole study, if it was resumed. */
static int acquire(struct leap_measurement_options *wanted,
		   struct leap_measured *result)
{
	const struct leap_session_options *session = &wanted->session;
	int ret = 0;

	*result = (struct leap_measured){ .kept = true };
	if (!session->is_finished)
		ret = leap_acquire(wanted, result, &cli_diag);
	if (!session->study)
		return ret;
	result->run.folder = leap_path("", session->study);
	result->iterations =
		wanted->plan.contenders.count * wanted->plan.iterations;
	return ret;
}

static void print_syncs(struct leap_analysis *analysis)
{
	size_t count = leap_analysis_report(analysis)->session_count;

	for (size_t i = 0; i < count || !i; i++)
		cli_print_sync(leap_analysis_session(analysis, i), stderr);
}

static void print_resume_command(const char *folder)
{
	fputs("\nThe study is not finished. To go on: leap bench --resume ",
	      stderr);
	leap_put_shell_word(stderr, LEAP_SHELL_SHOWN, folder);
	fputc('\n', stderr);
}

int cli_measure(struct leap_measurement_options *wanted, bool quiet,
		cli_results_fn *print, const void *context)
{
	struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_SYNC,
		.all_sessions = true,
		.precision = wanted->precision_pct / 100
	};
	/* A workload keeps standard output to itself. */
	FILE *out = wanted->plan.contenders.count ? stderr : stdout;
	struct leap_analysis *analysis = NULL;
	struct leap_measured result;
	bool is_brief = cli_is_brief(out);
	bool printed = false;
	int status;
	int ret;

	if (cli_bug_report_begin(wanted->bug_report_path, command_of(wanted),
				 &wanted->rig))
		return CLI_EXIT_LEAP_FAILED;
	wanted->observer.iterations_lacking = cli_iterations_lacking;
	wanted->observer.capturing = follow;
	cli_diag.wants_brevity = is_brief && !wanted->bug_report_path;
	ret = acquire(wanted, &result);
	options.follower = follower;
	if (is_brief)
		cli_hold_warnings();
	if (!ret && result.kept)
		ret = leap_analysis_open(result.run.folder.text, &options,
					 &analysis, &cli_diag);
	if (analysis && !wanted->profile && !is_brief)
		print_syncs(analysis);
	if (analysis && leap_analysis_board(analysis)->rail_count)
		ret = print(context, analysis, result.iterations, out,
			    &printed);
	else if (analysis)
		leap_warn(&cli_diag,
			  "without a board file there are volts but no rails; "
			  "for joules, use `leap report RUN -b BOARD`");
	fflush(out);
	cli_release_warnings(NULL);
	leap_analysis_close(analysis);
	leap_follower_free(follower);
	follower = NULL;
	/* A short report's last line says where the run is. */
	status = cli_conclude(&result, ret,
			      quiet || (is_brief && printed && !ret));
	if (printed && !quiet)
		cli_print_plot_command(result.run.folder.text, NULL, NULL,
				       wanted->profile ? "profile" : "report",
				       out);
	if (result.kept && result.unfinished && wanted->session.keys &&
	    !wanted->host)
		print_resume_command(result.run.folder.text);
	if (cli_bug_report_end(wanted->bug_report_path,
			       result.kept ? &result.run : NULL, ret != 0))
		return CLI_EXIT_LEAP_FAILED;
	return status;
}
