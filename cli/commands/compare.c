/* leap compare: whether B uses more or less energy than A. */
#include <string.h>

#include "cli/brevity.h"
#include "cli/cli.h"
#include "cli/held_warnings.h"
#include "cli/options.h"
#include "cli/output.h"
#include "report/analysis.h"
#include "report/compare/compare_brief.h"
#include "report/compare/compare_paper.h"
#include "report/compare/compare_print.h"
#include "report/tables/terminal.h"

/* clang-format off */
static const char help[] =
	"Usage: leap compare RUN_A RUN_B [OPTION]...\n"
	"       leap compare BENCH_RUN [OPTION]...\n"
	"       leap compare BENCH_RUN... --pool [OPTION]...\n"
	"       leap compare RUN --tags A,B [OPTION]...\n"
	"\n"
	"Says whether B uses more or less energy than A, on each rail: for each tag of\n"
	"two runs, for each later command of a `leap bench` run against the first, or\n"
	"for two tags of one run. Where the measurement cannot tell, it says why.\n"
	"\n"
	"Options:\n"
	"      --tags A,B              compare these two tags\n"
	"      --pool                  join the runs as one study\n"
	"      --of energy|net|time|power|per-work|net-per-work\n"
	"                              what to compare (energy); net is less idle power\n"
	"      --rail NAME             compare only this rail\n"
	"      --reference NAME        in a bench run, make this command A (the first)\n"
	"      --format text|tsv|json|csv|markdown|latex\n"
	"                              how to write the results (text); the last three\n"
	"                              give a table for a paper, of one rail\n"
	CLI_BREVITY_HELP("                 ")
	"\n"
	"Examples:\n"
	"  leap compare before after\n"
	"  leap compare bench-run --of power --reference ./old\n"
	"  leap compare run --tags quicksort,mergesort --format tsv\n";
/* clang-format on */

enum {
	TEXT,
	TSV,
	JSON,
	PAPER /* the first of enum leap_paper_format */
};

struct request {
	const char *tag_a;
	const char *tag_b;
	size_t format;
	bool pool;
	struct leap_question asked;
	struct leap_comparison comparison;
	struct leap_comparison every_rail; /* for the short text of a --rail */
};

static int print_text(const struct request *request)
{
	const struct leap_comparison *comparison = &request->comparison;
	bool two_runs = comparison->by == LEAP_TWO_RUNS;
	bool brief = cli_is_brief(stdout);
	int ret;

	leap_text_heading(stdout, comparison->a.report, brief);
	if (two_runs)
		leap_text_heading(stdout, comparison->b.report, brief);
	if (!brief) {
		leap_comparison_text(stdout, comparison);
		return 0;
	}
	ret = leap_comparison_brief(stdout, comparison,
				    request->asked.rail ? &request->every_rail :
							  comparison,
				    &cli_diag);
	leap_text_footing(stdout, comparison->a.report, two_runs);
	if (two_runs)
		leap_text_footing(stdout, comparison->b.report, true);
	return ret;
}

static int print(void *context, FILE *out)
{
	const struct request *request = context;
	const struct leap_comparison *comparison = &request->comparison;
	struct leap_table table = { .out = out,
				    .json = request->format == JSON };

	if (request->format == TEXT)
		return print_text(request);
	if (request->format >= PAPER)
		return leap_comparison_paper(
			out, comparison,
			(enum leap_paper_format)(request->format - PAPER),
			&cli_diag);
	if (leap_comparison_tidy(&table, comparison))
		return leap_fail_memory(&cli_diag);
	leap_table_end(&table);
	return 0;
}

/* `runs[1]` is NULL for a comparison within one run. */
static int answer(const struct request *request, struct leap_analysis **runs,
		  const struct leap_question *asked,
		  struct leap_comparison *made, struct leap_diag *diag)
{
	struct leap_results a = leap_analysis_results(runs[0]);

	if (runs[1])
		return leap_compare_runs(a, leap_analysis_results(runs[1]),
					 asked, made, diag);
	if (request->tag_a)
		return leap_compare_tags(a, request->tag_a, request->tag_b,
					 asked, made, diag);
	return leap_compare_commands(a, asked, made, diag);
}

/* What the other rails lack is no fault of a question about one of them. */
static int ask_every_rail(struct request *request, struct leap_analysis **runs)
{
	struct leap_question asked = request->asked;
	struct leap_diag quiet = { 0 };

	if (!asked.rail || asked.of == LEAP_OF_TIME ||
	    request->format != TEXT || !cli_is_brief(stdout))
		return 0;
	asked.rail = NULL;
	return answer(request, runs, &asked, &request->every_rail, &quiet) ==
			       -ENOMEM ?
		       leap_fail_memory(&cli_diag) :
		       0;
}

static int compare(struct request *request, char **folders, int count)
{
	struct leap_analysis *runs[2] = { NULL };
	struct leap_comparison *made = &request->comparison;
	int ret = 0;

	if (request->format == TEXT && cli_is_brief(stdout))
		cli_hold_warnings();
	for (int i = 0; i < count && !ret; i++) {
		/* Two runs may have one name, but their paths differ. */
		const struct leap_analysis_options options = {
			.depth = LEAP_DEPTH_OBSERVATIONS,
			.name = folders[i],
			.all_sessions = true,
			.pooled = request->pool ? folders + 1 : NULL,
		};

		ret = leap_analysis_open(folders[i], &options, &runs[i],
					 &cli_diag);
	}
	if (!ret)
		ret = answer(request, runs, &request->asked, made, &cli_diag);
	if (!ret)
		ret = ask_every_rail(request, runs);
	if (!ret)
		ret = cli_output_write(NULL, NULL, 0, print, request);
	cli_release_warnings(request->asked.rail);
	leap_comparison_free(made);
	leap_comparison_free(&request->every_rail);
	leap_analysis_close(runs[0]);
	leap_analysis_close(runs[1]);
	return ret ? cli_fail() : 0;
}

static int take_tags(const char *command, void *target)
{
	struct request *request = target;
	char *list = optarg;
	char *comma = strchr(list, ',');

	if (!comma || comma == list || !comma[1] || strchr(comma + 1, ','))
		return cli_usage_error(
			command, "--tags takes two tags as A,B, not \"%s\"",
			list);
	*comma = '\0';
	request->tag_a = list;
	request->tag_b = comma + 1 + strspn(comma + 1, " ");
	if (strcmp(request->tag_a, request->tag_b) != 0)
		return 0;
	return cli_usage_error(command, "--tags names \"%s\" twice", list);
}

int cli_compare(int argc, char **argv)
{
	static const char *const formats[] = { "text", "tsv", "json",
					       LEAP_PAPER_FORMATS };
	struct request request = { 0 };
	size_t of = LEAP_OF_ENERGY;
	const struct cli_option options[] = {
		{ "--of", CLI_CHOICE(&of, leap_of_names) },
		{ "--rail", .text = &request.asked.rail },
		{ "--reference", .text = &request.asked.reference },
		{ "--tags", .take = take_tags, .target = &request },
		{ "--pool", .flag = &request.pool },
		{ "--format", CLI_CHOICE(&request.format, formats) },
		CLI_BREVITY_OPTIONS,
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (request.asked.reference &&
	    (request.tag_a || (argc - optind > 1 && !request.pool)))
		return cli_usage_error(
			argv[0],
			"--reference chooses among a bench run's "
			"commands; of two runs or tags, give it first");
	request.asked.of = (enum leap_of)of;
	if (request.pool && optind < argc)
		return compare(&request, argv + optind, 1);
	if (optind == argc || argc - optind > 2)
		return cli_usage_error(
			argv[0],
			"give one run folder or two, or more with --pool");
	if (request.tag_a && argc - optind > 1)
		return cli_usage_error(
			argv[0], "--tags compares within one run, so give one");
	return compare(&request, argv + optind, argc - optind);
}
