#include "cli/report_text.h"

#include <math.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/print.h"
#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/terminal.h"
#include "report/stats/rounding.h"
#include "report/tables/atom.h"
#include "report/tables/paper_summary.h"
#include "report/tables/paper_write.h"
#include "report/tables/terminal.h"
#include "report/tags/advice.h"
#include "report/tags/own_cpu.h"
#include "report/tags/ranking.h"

static void print_method(const struct leap_board *board,
			 const struct leap_segment_map *segment, FILE *out)
{
	if (segment->method == LEAP_SYNC_WIRE) {
		fprintf(out, ": %zu of %zu edges matched%s",
			segment->edges_matched, segment->marks_expected,
			segment->inverted ? " (inverted)" : "");
	} else if (segment->method == LEAP_SYNC_LOAD) {
		leap_print(out, ": by load in rail %s, strength %s, lag %s",
			   board->rails[segment->rail].name,
			   leap_decimals(segment->strength, 2).text,
			   leap_si(segment->lag_s, "s").text);
	} else {
		fputs(segment->method == LEAP_SYNC_HOST ?
			      ": stamped by the host" :
			      ": by arrival times alone (coarse-sync)",
		      out);
		return;
	}
	if (cli_is_brief(out))
		fprintf(out, ", drift %s",
			leap_rounded_text(segment->drift_ppm,
					  leap_map_drift_err_ppm(segment),
					  "ppm")
				.text);
	else
		fprintf(out, ", drift %s ppm (+-%s)",
			leap_decimals(segment->drift_ppm, 2).text,
			leap_decimals(leap_map_drift_err_ppm(segment), 2).text);
}

static struct leap_phrase bound(double bound_s, FILE *out)
{
	struct leap_prefix prefix = leap_shared_prefix(bound_s, "s");

	if (!cli_is_brief(out))
		return leap_phrase("%s", leap_si(bound_s, "s").text);
	return leap_phrase("%s %ss",
			   leap_round_bound(bound_s / prefix.factor).text,
			   prefix.symbol);
}

void cli_print_sync(const struct leap_analysis *analysis, FILE *out)
{
	const struct leap_capture *capture = leap_analysis_capture(analysis);
	const struct leap_header *header = leap_capture_header(capture);
	const struct leap_clock_map *map = leap_analysis_map(analysis);

	for (size_t i = 0; i < map->segments.count; i++) {
		const struct leap_segment_map *segment = &map->segments.at[i];

		leap_print(out, "sync: %s%s",
			   header->streams[segment->stream].device,
			   leap_header_is_simulated(header) ? " (simulated)" :
							      "");
		if (leap_capture_track(capture, segment->stream)
			    ->segments.count > 1)
			fprintf(out, ", segment %zu", segment->segment + 1);
		print_method(leap_analysis_board(analysis), segment, out);
		fprintf(out, ", bound %s (worst %s)\n",
			bound(segment->median_err_s, out).text,
			bound(segment->worst_err_s, out).text);
	}
}

/* It is no warning, since a workload that sleeps always has it. */
static void note_own_cpu(struct leap_analysis *analysis, bool brief)
{
	const struct leap_results results = leap_analysis_results(analysis);
	const struct leap_phrase note = leap_own_cpu_note(&results, brief);

	if (*note.text)
		cli_say("%s", note.text);
}

int cli_print_report(struct leap_analysis *analysis, bool stanzas, size_t rail,
		     FILE *out)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	const struct leap_summary *summary = leap_analysis_summary(analysis);

	leap_text_heading(out, report, false);
	if (stanzas)
		leap_atom_stanzas(out, report, true);
	if (leap_text_tree(out, report, rail, false))
		return leap_fail_memory(&cli_diag);
	leap_text_summary(out, report, summary, rail);
	fflush(out);
	leap_advise(report, summary, rail, &cli_diag);
	note_own_cpu(analysis, false);
	return 0;
}

void cli_print_tags(const struct leap_analysis *analysis, size_t rail,
		    FILE *out)
{
	leap_text_tags(out, leap_analysis_report(analysis),
		       leap_analysis_summary(analysis), rail,
		       cli_wants_colour(out));
}

static bool has_energy(const struct leap_analysis *analysis, size_t rail)
{
	const struct leap_summary *summary = leap_analysis_summary(analysis);

	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail == rail && leap_row_is_workload(row) &&
		    !(isnan(row->mean_j) && isnan(row->mean_c)))
			return true;
	}
	return false;
}

int cli_print_metrics(const struct leap_analysis *analysis, size_t rail,
		      FILE *out)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	struct leap_paper paper = { 0 };
	int ret;

	if (!report->study.metrics.count || !has_energy(analysis, rail))
		return 0;
	fputc('\n', out);
	ret = leap_paper_summary(&paper, report,
				 leap_analysis_summary(analysis), rail,
				 &cli_diag);
	if (!ret)
		ret = leap_paper_write(out, &paper, LEAP_PAPER_PLAIN,
				       &cli_diag);
	leap_paper_free(&paper);
	return ret;
}

/* The calipers of an -e file may belong to none of a bench's commands. */
static bool has_commands(const struct leap_summary *summary)
{
	for (size_t i = 0; i < summary->rows.count; i++)
		if (summary->rows.at[i].command)
			return true;
	return false;
}

int cli_print_brief(struct leap_analysis *analysis, struct leap_brief brief,
		    FILE *out)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	int ret;

	brief.compares = report->study.commands.count > 1 &&
			 has_commands(leap_analysis_summary(analysis)) &&
			 !leap_rail_lacks_power(report->board, brief.rail);
	if (brief.compares &&
	    leap_analysis_deepen(analysis, LEAP_DEPTH_OBSERVATIONS,
				 &cli_diag)) {
		leap_warn(&cli_diag, "no comparison: %s", cli_diag.error);
		brief.compares = false;
	}
	brief.run = (struct leap_results){ leap_analysis_run(analysis), report,
					   leap_analysis_summary(analysis),
					   leap_analysis_info(analysis) };
	brief.columns = cli_columns(out);
	brief.colour = cli_wants_colour(out);
	ret = leap_brief_print(out, &brief, &cli_diag);
	fflush(out);
	cli_release_warnings(report->rail_names[brief.rail]);
	leap_advise_by_kind(brief.run.summary, brief.rail, &cli_diag);
	note_own_cpu(analysis, true);
	return ret;
}

static void put_option(FILE *out, const char *option, const char *value)
{
	if (!value)
		return;
	fprintf(out, " %s ", option);
	leap_put_shell_word(out, LEAP_SHELL_SHOWN, value);
}

void cli_print_plot_command(const char *folder,
			    const struct leap_analysis_options *options,
			    const char *response, const char *full, FILE *out)
{
	bool colour = cli_wants_colour(out);
	bool is_brief = cli_is_brief(out);

	fprintf(out, "%s: %sleap plot %s", is_brief ? "More" : "\nTo see it",
		colour ? LEAP_BOLD : "", *folder == '-' ? "./" : "");
	leap_put_shell_word(out, LEAP_SHELL_SHOWN, folder);
	if (options) {
		put_option(out, "-e", options->control_path);
		put_option(out, "-b", options->board_path);
	}
	put_option(out, "--response", response);
	fprintf(out, " --open%s", colour ? LEAP_RESET : "");
	if (is_brief)
		fprintf(out, "  or  leap %s RUN --full", full);
	fputc('\n', out);
}
