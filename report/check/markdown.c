#include "report/check/markdown.h"

#include "base/escape.h"
#include "report/check/check_text.h"

static void put_row(FILE *out, const struct leap_finding *finding, bool rounded)
{
	const char *stress = finding->verdict == LEAP_PASSED ? "" : "**";

	fprintf(out, "| %s%s%s | ", stress,
		leap_verdict_names[finding->verdict], stress);
	leap_finding_put_subject(out, finding, leap_put_markdown_code);
	fprintf(out, " | %s | %s | %s",
		leap_finding_figures(finding, rounded).text,
		leap_limit_amount(finding->limit, rounded).text,
		leap_finding_advice(finding).text);
	if (finding->error)
		leap_put_markdown_code(finding->error, out);
	fputs(" |\n", out);
}

void leap_markdown_write(FILE *out, const struct leap_check *check,
			 bool rounded)
{
	fprintf(out, "### Budget: %s\n\nRun ", leap_check_tally(check).text);
	leap_put_markdown_code(check->run_name, out);
	if (check->reference) {
		fputs(", against ", out);
		leap_put_markdown_code(check->reference, out);
		fputs(leap_check_more_baselines(check).text, out);
	}
	fputs(check->simulated ? " (**" LEAP_CHECK_SIMULATED "**)\n\n" : "\n\n",
	      out);
	if (check->error) {
		leap_put_markdown_code(check->error, out);
		fputc('\n', out);
		return;
	}
	fputs("| Result | Of | Measured | Limit | Note "
	      "|\n|---|---|---|--:|---|\n",
	      out);
	for (size_t i = 0; i < check->findings.count; i++)
		put_row(out, &check->findings.at[i], rounded);
}
