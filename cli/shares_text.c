#include "cli/shares_text.h"

#include "base/string_pool.h"
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "report/tables/shares_print.h"
#include "report/tables/terminal.h"

#define USUAL_TOP 15

struct printing {
	struct leap_analysis *analysis;
	const struct cli_shares_options *options;
	size_t rail; /* the one that was named, or the usual one */
	/* It passes on each warning once, however many rails give it. */
	struct leap_diag diag;
};

static void warn_once(void *context, const char *message)
{
	struct leap_pooled *entry = leap_pool_intern(context, message);

	if (!entry || !entry->count++)
		leap_warn(&cli_diag, "%s", message);
}

static int share_out(struct printing *printing, size_t rail,
		     struct leap_shares *shares)
{
	const struct cli_shares_options *options = printing->options;
	int ret = leap_analysis_shares(
		printing->analysis, options->has_by ? &options->by : NULL, rail,
		options->idle_w, shares, &printing->diag);

	return ret ? leap_fail(&cli_diag, ret, "%s", printing->diag.error) : 0;
}

static int print_text(struct printing *printing, FILE *out)
{
	uint32_t top = printing->options->top;
	struct leap_shares shares;
	int ret = share_out(printing, printing->rail, &shares);

	if (!ret) {
		leap_text_heading(out, shares.report, cli_is_brief(out));
		(cli_is_brief(out) ? leap_shares_brief : leap_shares_text)(
			out, &shares, top ? top : USUAL_TOP);
		if (cli_is_brief(out))
			leap_text_footing(out, shares.report, false);
	}
	leap_shares_free(&shares);
	return ret;
}

/* Only one rail's shares are held at a time, since they can be large. */
static int print_table(void *context, FILE *out)
{
	struct printing *printing = context;
	const struct cli_shares_options *options = printing->options;
	const struct leap_report *report =
		leap_analysis_report(printing->analysis);
	struct leap_table table = {
		.out = out, .json = options->format == CLI_SHARES_JSON
	};
	int ret = 0;

	for (size_t rail = 0; rail < report->rail_count && !ret; rail++) {
		struct leap_shares shares;

		if (options->rail_name && rail != printing->rail)
			continue;
		/*
		 * A rail that reads below zero must not cost the others their
		 * rows.
		 */
		if (rail != printing->rail &&
		    !(leap_report_whole(report)[rail].energy_j >= 0)) {
			leap_warn(&cli_diag,
				  "rail %s: has no energy to share out, and so "
				  "no rows",
				  report->rail_names[rail]);
			continue;
		}
		ret = share_out(printing, rail, &shares);
		if (!ret)
			leap_shares_tidy(&table, &shares);
		leap_shares_free(&shares);
	}
	leap_table_end(&table);
	return ret;
}

int cli_print_shares(struct leap_analysis *analysis,
		     const struct cli_shares_options *options, FILE *out)
{
	struct printing printing = { .analysis = analysis, .options = options };
	int ret = leap_analysis_deepen(analysis, LEAP_DEPTH_REPORT, &cli_diag);

	if (!ret)
		ret = leap_report_find_rail(leap_analysis_report(analysis),
					    options->rail_name, &printing.rail,
					    &cli_diag);
	if (ret)
		return ret;
	printing.diag.on_warning = warn_once;
	printing.diag.context = leap_pool_new();
	if (!printing.diag.context)
		return leap_fail_memory(&cli_diag);
	ret = options->format == CLI_SHARES_TEXT ?
		      print_text(&printing, out) :
		      cli_output_shielded(out, print_table, &printing);
	leap_pool_free(printing.diag.context);
	return ret;
}
