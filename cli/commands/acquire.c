/* leap acquire and leap bench: measure a workload, then sync and report. */
#include "cli/arguments.h"
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/measure.h"
#include "cli/report_text.h"
#include "cli/resume.h"
#include "report/analysis.h"
#include "report/compare/compare_print.h"
#include "report/stats/stats.h"

/* With more calipers than this, only the tables of tags are printed. */
#define MOST_STANZAS 50

static void print_comparison(struct leap_analysis *analysis,
			     const struct leap_question *asked, FILE *out)
{
	struct leap_comparison comparison = { 0 };
	int ret;

	fputc('\n', out);
	ret = leap_compare_commands(leap_analysis_results(analysis), asked,
				    &comparison, &cli_diag);
	if (!ret)
		leap_comparison_text(out, &comparison);
	fflush(out);
	if (ret)
		leap_warn(&cli_diag, "%s", cli_diag.error);
	leap_comparison_free(&comparison);
}

static int print_fully(struct leap_analysis *analysis, size_t rail,
		       bool stanzas, const struct leap_question *asked,
		       FILE *out)
{
	if (cli_print_report(analysis, stanzas, rail, out))
		return -ENOMEM;
	if (asked)
		print_comparison(analysis, asked, out);
	cli_print_tags(analysis, rail, out);
	return cli_print_metrics(analysis, rail, out);
}

static int print_and_store(const void *context, struct leap_analysis *analysis,
			   size_t iterations, FILE *out, bool *printed)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	const struct leap_measurement_options *wanted = context;
	const struct leap_plan *plan = &wanted->plan;
	bool bench = plan->contenders.count > 1;
	const struct leap_question question = { .reference = plan->reference };
	struct leap_brief brief = {
		.reference = plan->reference,
		.tells_runs_needed =
			!plan->until_precise &&
			wanted->precision_pct != 100 * LEAP_USUAL_PRECISION,
	};
	int ret = leap_analysis_deepen(
		analysis, bench ? LEAP_DEPTH_OBSERVATIONS : LEAP_DEPTH_SUMMARY,
		&cli_diag);

	if (ret)
		return ret;
	ret = leap_analysis_store_tables(analysis, &cli_diag);
	leap_report_find_rail(report, NULL, &brief.rail, &cli_diag);
	if (cli_is_brief(out) ?
		    cli_print_brief(analysis, brief, out) :
		    print_fully(analysis, brief.rail,
				report->region_count <= MOST_STANZAS &&
					iterations <= 1,
				bench && !ret ? &question : NULL, out))
		return -ENOMEM;
	*printed = true;
	return ret;
}

static int measure(struct leap_measurement_options *wanted, bool quiet)
{
	return cli_measure(wanted, quiet, print_and_store, wanted);
}

int cli_acquire(int argc, char **argv)
{
	return cli_with_arguments(argc, argv, CLI_ACQUIRE, measure);
}

int cli_bench(int argc, char **argv)
{
	return cli_with_session(argc, argv, measure);
}
