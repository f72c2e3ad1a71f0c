#include "report/tables/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/number.h"
#include "base/utf8.h"
#include "report/energy/rail_notes.h"
#include "report/tables/wrap.h"
#include "report/tags/tree.h"

#define SIMULATED(report) ((report)->simulated ? " (simulated)" : "")

/* A longer name gets a line of its own, so that the figures stay together. */
#define WIDEST_NAME 24
/*
 * Deeper tags state their depth instead. Indenting them all would make the text
 * grow with the square of the depth.
 */
#define DEEPEST_INDENT 64

#define SMALLEST_PREFIXED 1e-10

/* `with_supplies` adds those that are assumed, which are also warned of. */
static void put_assumptions(FILE *out, const struct leap_report *report,
			    const char *before, bool with_supplies)
{
	struct leap_phrase trimmed = leap_trimmed_note(report);
	bool tolerances = true;

	if (*trimmed.text)
		leap_print(out, "%s%s\n", before, trimmed.text);
	if (report->session_count > 1)
		leap_print(out, "%sIt pools %zu sessions\n", before,
			   report->session_count);
	for (size_t i = 0; i < report->board->rail_count; i++) {
		const struct leap_rail *rail = &report->board->rails[i];
		struct leap_rail_note note = leap_rail_note(report, i);

		tolerances &= leap_rail_has_tolerance(rail);
		if (*note.text)
			leap_print(out, "%s%s\n", before, note.text);
		if (with_supplies && leap_rail_assumes_supply(rail))
			leap_print(out,
				   "%sThe supply of %s is assumed to be %s V, "
				   "not measured\n",
				   before, rail->name,
				   leap_digits(rail->supply_v, 6).text);
		if (leap_rail_is_current_only(rail))
			leap_print(out,
				   "%sThe supply of %s is unknown, so it has "
				   "no joules or watts\n",
				   before, rail->name);
	}
	if (!tolerances)
		leap_print(out,
			   "%sThe error leaves out the sensors' own, where the "
			   "board states no tolerance_pct\n",
			   before);
}

void leap_text_heading(FILE *out, const struct leap_report *report, bool brief)
{
	if (brief) {
		leap_print(out, "Run %s (%s)\n", report->run_name,
			   report->simulated ? "simulated" : report->source);
		return;
	}
	leap_print(out, "# Run %s, source: %s%s\n", report->run_name,
		   report->source,
		   report->simulated ?
			   " (the virtual board; not a measurement)" :
			   "");
	put_assumptions(out, report, "# ", true);
	fputc('\n', out);
}

void leap_text_footing(FILE *out, const struct leap_report *report, bool named)
{
	struct leap_wrap wrap;

	put_assumptions(leap_wrap_begin(&wrap, out, true), report,
			named ? leap_phrase("%.200s: ", report->run_name).text :
				"",
			false);
	leap_wrap_end(&wrap, 2);
}

static void put_tag_line(FILE *out, const struct leap_report *report,
			 const struct leap_summary *summary,
			 const struct leap_summary_row *row)
{
	leap_print(out, "%s%s%s: %zu caliper%s", row->tag,
		   LEAP_OPTIONAL(" of ", row->command), row->calipers,
		   row->calipers == 1 ? "" : "s");
	if (summary->by_iteration && row->n > 1 &&
	    row->calipers > row->n + row->left_out)
		fprintf(out, ", summed in %zu iterations", row->n);
	if (row->n)
		fprintf(out, ", %s%s", row->n > 1 ? "mean " : "",
			leap_si(row->mean_s, "s").text);
	fprintf(out, "%s\n", SIMULATED(report));
}

static struct leap_phrase plus_minus(double value)
{
	return isfinite(value) ?
		       leap_phrase("+-%s", leap_digits(value, 2).text) :
		       (struct leap_phrase){ "" };
}

static void put_rail_line(FILE *out, const char *rail, int rail_width,
			  const struct leap_summary_row *row)
{
	fputs("  ", out);
	leap_utf8_put_printable(rail, out);
	fprintf(out, "%*s %14s %11s %12s %12s",
		rail_width - leap_utf8_width(rail), "",
		leap_six_digits(row->mean_j).text,
		plus_minus(row->mean_err_j).text,
		plus_minus(row->ci_half_j).text,
		leap_six_digits(row->mean_w).text);
	/* The baseline's own net energy would be only rounding error. */
	if (!isnan(row->net_j) && strcmp(row->tag, LEAP_TAG_IDLE) != 0)
		fprintf(out, "  net %s J %s", leap_six_digits(row->net_j).text,
			plus_minus(row->net_ci_half_j).text);
	fputs(leap_flags_note(row->flags).text, out);
	fputs(leap_left_out_note("  ", row).text, out);
	fputc('\n', out);
}

static void put_per_work(FILE *out, const struct leap_summary_row *row)
{
	const struct leap_estimate *gross = &row->per_work;
	const struct leap_estimate *net = &row->net_per_work;

	if (isnan(gross->value))
		return;
	fprintf(out, "  for each unit of work: %s J, error %s",
		leap_digits(gross->value, 6).text, plus_minus(gross->err).text);
	if (isfinite(gross->ci_half))
		fprintf(out, ", 95%% interval %s",
			plus_minus(gross->ci_half).text);
	if (!isnan(net->value))
		fprintf(out, "; net %s J%s%s", leap_digits(net->value, 6).text,
			isfinite(net->ci_half) ? " " : "",
			plus_minus(net->ci_half).text);
	fputc('\n', out);
}

static void put_details(FILE *out, const struct leap_report *report,
			const struct leap_summary *summary,
			const struct leap_summary_row *row)
{
	double needed = leap_summary_runs_needed(summary, row);

	if ((row->n < 2 && isnan(row->per_work.value)) ||
	    !strcmp(row->tag, LEAP_TAG_IDLE))
		return;
	leap_print(
		out,
		"  on %s: n %zu, sd %s J, median %s J, energy x delay %s J s",
		report->rail_names[row->rail], row->n,
		leap_digits(row->sd_j, 3).text,
		leap_six_digits(row->median_j).text,
		leap_digits(row->edp_js, 6).text);
	if (!isnan(row->per_work.value))
		fprintf(out, ", %s J a unit of work",
			leap_digits(row->per_work.value, 6).text);
	if (needed > (double)row->n)
		fprintf(out, "; +-%s %% needs n = %s",
			leap_digits(100 * summary->precision, 3).text,
			leap_digits(needed, 9).text);
	fputc('\n', out);
	put_per_work(out, row);
}

static bool has_any_power(const struct leap_report *report)
{
	for (size_t i = 0; i < report->rail_count; i++)
		if (!leap_rail_lacks_power(report->board, i))
			return true;
	return false;
}

void leap_text_summary(FILE *out, const struct leap_report *report,
		       const struct leap_summary *summary, size_t rail)
{
	int rail_width = leap_utf8_width("rail");

	if (!has_any_power(report))
		return;
	for (size_t i = 0; i < report->rail_count; i++)
		if (leap_utf8_width(report->rail_names[i]) > rail_width)
			rail_width = leap_utf8_width(report->rail_names[i]);
	fprintf(out, "  %-*s %14s %11s %12s %12s\n", rail_width, "rail",
		"mean joules", "error", "95% interval", "watts");
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		if (row->rail == 0)
			put_tag_line(out, report, summary, row);
		put_rail_line(out, report->rail_names[row->rail], rail_width,
			      row);
		if (row->rail + 1 == report->rail_count)
			put_details(out, report, summary,
				    row - row->rail + rail);
	}
}

static void put_node(FILE *out, const struct leap_node *node, int depth)
{
	double unknown = node->has_energy ? 0 : NAN;
	/* Subtracting the children can leave a rounding error in place of 0. */
	bool none = fabs(node->self_j) < 1e-12 * fabs(node->total_j);
	bool too_deep = depth > DEEPEST_INDENT;

	leap_print(out, "%14s %14s %10s %9zu  %*s%s%s",
		   leap_six_digits(node->total_j + unknown).text,
		   leap_six_digits((none ? 0 : node->self_j) + unknown).text,
		   node->duration_s > 0 ? leap_si(node->duration_s, "s").text :
					  "",
		   node->calipers, 2 * (too_deep ? DEEPEST_INDENT : depth), "",
		   too_deep ? leap_phrase("[depth %d] ", depth).text : "",
		   node->label);
	if (node->unmeasured && node->has_energy)
		fprintf(out, " (%zu left out)", node->unmeasured);
	fputc('\n', out);
}

static void put_tree(FILE *out, const struct leap_node *nodes)
{
	size_t at = nodes->first_child;
	int depth = 0;

	fprintf(out, "%14s %14s %10s %9s  %s\n", "total joules", "self joules",
		"time", "calipers", "tag");
	for (; at; at = leap_tree_next(nodes, at, true, &depth))
		put_node(out, &nodes[at], depth);
	fputc('\n', out);
}

int leap_text_tree(FILE *out, const struct leap_report *report, size_t rail,
		   bool only_note)
{
	struct leap_tree tree;
	int ret = leap_tree_make(report, rail, &tree);

	if (!ret && tree.nested && !only_note) {
		leap_print(out, "Nested tags, on %s%s\n",
			   report->rail_names[rail], SIMULATED(report));
		put_tree(out, tree.nodes.at);
	}
	if (!ret && tree.threads_overlap)
		fputs("# Calipers overlap in different threads or tasks. Each "
		      "gets the whole rail,\n# so their sum is more than was "
		      "used.\n# `leap profile RUN --by tag` shares the rail "
		      "out among them.\n\n",
		      out);
	leap_tree_free(&tree);
	return ret;
}

static void put_inked(FILE *out, const char *ink, const char *text)
{
	fprintf(out, "%s%s%s", ink ? ink : "", text, ink ? LEAP_RESET : "");
}

static int name_width(const struct leap_summary_row *row)
{
	return leap_utf8_width(row->tag) +
	       (row->command ?
			(int)strlen(" of ") + leap_utf8_width(row->command) :
			0);
}

/* The prefixes end at nano, which leaves a picocoulomb too few digits. */
static struct leap_phrase small_figure(double value, const char *unit)
{
	if (value != 0 && fabs(value) < SMALLEST_PREFIXED)
		return leap_phrase("%s %s", leap_digits(value, 2).text, unit);
	return leap_phrase("%s", leap_text_scaled(value, unit).text);
}

/* Gives a share of the mean where that reads well, and otherwise `unit`s. */
static struct leap_phrase uncertainty(double half, double mean,
				      const char *unit)
{
	double share_pct = 100 * half / fabs(mean);

	if (share_pct < 0.00995)
		return (struct leap_phrase){ "<0.01%" };
	if (share_pct < 99.5)
		return leap_phrase("+-%s%%", leap_digits(share_pct, 2).text);
	return isfinite(half) ? leap_phrase("+-%s", leap_si(half, unit).text) :
				(struct leap_phrase){ "" };
}

static struct leap_numeral mean_time(const struct leap_summary_row *row)
{
	return row->mean_s >= 1000 ? leap_si(row->mean_s, "s") :
				     leap_text_scaled(row->mean_s, "s");
}

/* Prints the row's name in `width` columns, and its count. */
static void begin_row(FILE *out, const struct leap_summary_row *row, int width,
		      int used)
{
	int blanks = width - used - name_width(row);

	leap_print(out, "%s%s%s", row->tag,
		   LEAP_OPTIONAL(" of ", row->command));
	fprintf(out, "%s%*s %4zu", blanks < 0 ? "\n" : "",
		blanks < 0 ? width : blanks, "", row->n);
}

static void end_row(FILE *out, const struct leap_summary_row *row, bool colour)
{
	if (row->flags) {
		fputs("  ", out);
		put_inked(out, colour ? LEAP_YELLOW : NULL,
			  leap_flag_names(row->flags, ',').text);
	}
	if (row->left_out && row->n)
		fprintf(out, "  (%zu left out)\n", row->left_out);
	else
		fprintf(out, "%s\n", leap_left_out_note("  ", row).text);
}

/* Returns the width of the widest name that shares a line with its figures. */
static int names_width(const struct leap_summary *summary)
{
	int width = leap_utf8_width("tag");

	for (size_t i = 0; i < summary->rows.count; i++) {
		int wanted = name_width(&summary->rows.at[i]);

		if (wanted > width && wanted <= WIDEST_NAME)
			width = wanted;
	}
	return width;
}

static void end_title(FILE *out, const struct leap_report *report, bool colour)
{
	if (report->simulated)
		put_inked(out, colour ? LEAP_YELLOW : NULL, " (simulated)");
	fprintf(out, "\n%s", colour ? LEAP_BOLD : "");
}

/* Returns the width of the rail's name and the slash, before a tag. */
static int prefix_width(const struct leap_report *report, size_t rail)
{
	return leap_utf8_width(report->rail_names[rail]) + 1;
}

static void put_current_row(FILE *out, const struct leap_report *report,
			    const struct leap_summary_row *row, int width)
{
	leap_print(out, "%s/", report->rail_names[row->rail]);
	begin_row(out, row, width, prefix_width(report, row->rail));
	fprintf(out, " %9s %9s %9s %9s %9s %9s",
		small_figure(row->mean_c, "C").text,
		uncertainty(row->ci_half_c, row->mean_c, "C").text,
		uncertainty(row->mean_err_c, row->mean_c, "C").text,
		small_figure(row->mean_a, "A").text,
		small_figure(row->min_a, "A").text,
		small_figure(row->peak_a, "A").text);
}

/*
 * Each row begins with its rail, so that a script which looks for the line of a
 * tag or of a rail in the other tables finds none here.
 */
static void put_currents(FILE *out, const struct leap_report *report,
			 const struct leap_summary *summary, bool colour)
{
	bool timed = !has_any_power(report);
	bool supplied = false;
	int width = 0;

	for (size_t i = 0; i < report->board->rail_count; i++) {
		if (leap_report_has_current(report, i))
			width = MAX(width, MAX(prefix_width(report, i),
					       (int)strlen("rail/")));
		supplied |= report->board->rails[i].supply.present;
	}
	if (!width)
		return;
	width += names_width(summary);
	fputs(timed ? "Current by rail and tag" : "\nCurrent by rail and tag",
	      out);
	end_title(out, report, colour);
	fprintf(out, "%-*s %4s %9s %9s %9s %9s %9s %9s%s%s\n", width,
		"rail/tag", "n", "charge", "95% CI", "error", "current",
		"least", "peak",
		timed	 ? "      time" :
		supplied ? "    supply" :
			   "",
		colour ? LEAP_RESET : "");
	for (size_t rail = 0; rail < report->board->rail_count; rail++) {
		if (!leap_report_has_current(report, rail))
			continue;
		for (size_t i = rail; i < summary->rows.count;
		     i += report->rail_count) {
			const struct leap_summary_row *row =
				&summary->rows.at[i];

			put_current_row(out, report, row, width);
			if (timed || supplied)
				fprintf(out, " %9s",
					timed ? mean_time(row).text :
						leap_text_scaled(row->mean_v,
								 "V")
							.text);
			end_row(out, row, colour);
		}
	}
}

void leap_text_tags(FILE *out, const struct leap_report *report,
		    const struct leap_summary *summary, size_t rail,
		    bool colour)
{
	int width = names_width(summary);

	put_currents(out, report, summary, colour);
	if (leap_rail_lacks_power(report->board, rail))
		return;
	leap_print(out, "\nMeans by tag, on %s", report->rail_names[rail]);
	end_title(out, report, colour);
	fprintf(out, "%-*s %4s %9s %9s %9s %9s %9s%s\n", width, "tag", "n",
		"energy", "95% CI", "error", "power", "time",
		colour ? LEAP_RESET : "");
	for (size_t i = rail; i < summary->rows.count;
	     i += report->rail_count) {
		const struct leap_summary_row *row = &summary->rows.at[i];

		begin_row(out, row, width, 0);
		fprintf(out, " %9s %9s %9s %9s %9s",
			leap_text_scaled(row->mean_j, "J").text,
			uncertainty(row->ci_half_j, row->mean_j, "J").text,
			uncertainty(row->mean_err_j, row->mean_j, "J").text,
			leap_text_scaled(row->mean_w, "W").text,
			mean_time(row).text);
		end_row(out, row, colour);
	}
}
