/* leap plot: runs as a page, or as a figure of their time or their study. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/plot_runs.h"
#include "cli/response_option.h"

/* clang-format off */
static const char help[] =
	"Usage: leap plot RUN... [-o FILE.html | -o FILE.svg] [OPTION]...\n"
	"       leap plot RUN [--x NAME] --y NAME [--pareto] -o FILE.svg [OPTION]...\n"
	"\n"
	"Draws power, current or voltage over time, with the calipers. An HTML page\n"
	"works offline, switches among those, and also has each tag's energy and charge,\n"
	"a flame graph, any profile, and later runs against the first. With --tag,\n"
	"--from or --to it holds every sample of that time. An SVG file is a figure.\n"
	"\n"
	"With --y it draws the commands of a bench: ranked, or against --x. A NAME is\n"
	"energy, net, time, power, per-work, net-per-work, a parameter, a metric, or a\n"
	"column such as max_rss_kib.\n"
	"\n"
	"Options:\n"
	"  -o, --output FILE      or - for standard output (RUN/plot.html, or for\n"
	"                         several runs leap-plot.html)\n"
	"      --format html|svg  where FILE's name does not tell\n"
	"      --open             show it, through xdg-open\n"
	"      --pool             join the runs as one study\n"
	"      --tag TAG          only the time of this tag's calipers\n"
	"      --rep N            only the Nth of those\n"
	"      --from SECONDS     only from this time, as start_s counts it\n"
	"      --to SECONDS       only until this time\n"
	"      --rail NAME        only this rail; may be repeated\n"
	"      --quantity power|current|voltage\n"
	"                         what to draw (power, or current where that is unknown)\n"
	"      --log              a logarithmic axis, to see both sleep and bursts\n"
	"  -e, --control FILE     use these calipers in place of the run's\n"
	"  -b, --board FILE       use this board in place of the capture's\n"
	"      --response RESPONSE\n"
	"                         how the sensor follows the power, such as\n"
	"                         update=0.1,window=1,lag=0.43,delay=0\n"
	"\n"
	"Figures of a study, which are of one --tag (@command) and --rail (the total):\n"
	"      --x NAME           a parameter or a quantity; or command, for a ranking\n"
	"      --y NAME           the quantity to draw (energy)\n"
	"      --pareto           mark and label the Pareto front\n"
	"      --minimize NAME    lower is better, as for all that leap measures\n"
	"      --maximize NAME    higher is better, as for a metric or a parameter\n"
	"      --log-x            only that axis is logarithmic; --log is for both\n"
	"      --log-y            likewise\n"
	"      --width INCHES     from 3 to 20; one column of a paper is about 3.4 (7)\n"
	"\n"
	"Examples:\n"
	"  leap plot run --open\n"
	"  leap plot run --quantity current --log -o current.svg\n"
	"  leap plot before after -o comparison.html\n"
	"  leap plot run --tag untar --rep 2 --rail CPU -o untar.svg\n"
	"  leap plot study --x level --y energy -o levels.svg\n"
	"  leap plot study --x ratio --y energy --pareto -o front.svg\n";
/* clang-format on */

static int parse_time(const char *command, const char *option, double *time_s)
{
	size_t length = strlen(optarg);
	char number[64];

	length -= length > 1 && optarg[length - 1] == 's';
	snprintf(number, sizeof(number), "%.*s", (int)length, optarg);
	if (!leap_parse_double(number, time_s))
		return 0;
	return cli_usage_error(command,
			       "%s takes seconds, such as 2.5, not \"%s\"",
			       option, optarg);
}

static int take_rail(const char *command, void *target)
{
	struct leap_selection *selection = target;

	(void)command;
	return LEAP_PUSH(selection->rails, optarg);
}

static int choose_format(struct cli_plot *plot, const char *format)
{
	const char *dot =
		plot->path ? strrchr(basename(plot->path), '.') : NULL;

	if (!format)
		format = dot				   ? dot + 1 :
			 cli_chart_is_wanted(&plot->chart) ? "svg" :
							     "html";
	plot->svg = !strcasecmp(format, "svg");
	if (plot->svg || !strcasecmp(format, "html") ||
	    !strcasecmp(format, "htm"))
		return 0;
	return cli_usage_error(
		"plot",
		"can write html or svg, not \"%s\"; rsvg-convert "
		"turns an SVG file into PDF or PNG",
		format);
}

static int check_chart(const struct cli_plot *plot)
{
	if (!plot->svg || !plot->path)
		return cli_usage_error("plot",
				       "--x and --y draw a figure, so give -o "
				       "FILE.svg; without them, the page of a "
				       "study has the usual figures");
	if (plot->run_count > 1)
		return cli_usage_error("plot",
				       "--x and --y draw one study; give one "
				       "run, or join them with --pool");
	return 0;
}

static int check_timeline(const struct cli_plot *plot)
{
	if (plot->pool && plot->svg)
		return cli_usage_error("plot",
				       "a figure over time is of one capture; "
				       "leave out --pool, or add --y NAME");
	if (plot->selection.rep && !plot->selection.tag)
		return cli_usage_error("plot", "--rep needs --tag");
	if (plot->selection.from_s >= plot->selection.to_s)
		return cli_usage_error("plot", "--from must be before --to");
	return 0;
}

static int check(const struct cli_plot *plot)
{
	if (!plot->run_count || plot->run_count > CLI_PLOT_MOST_RUNS)
		return cli_usage_error("plot", "give 1 to %d run folders",
				       CLI_PLOT_MOST_RUNS);
	if (plot->open && plot->path && !strcmp(plot->path, "-"))
		return cli_usage_error("plot", "--open needs a file, not -o -");
	return cli_chart_is_wanted(&plot->chart) ? check_chart(plot) :
						   check_timeline(plot);
}

static int parse_and_plot(struct cli_plot *plot, int argc, char **argv)
{
	struct leap_selection *selection = &plot->selection;
	struct leap_chart_request *request = &plot->chart.request;
	size_t directions[2] = { 0 };
	const char *response = NULL;
	const char *format = NULL;
	size_t quantity = LEAP_RAIL_QUANTITIES;
	const struct cli_option options[] = {
		{ "--output", 'o', .text = &plot->path },
		{ "--format", .text = &format },
		{ "--open", .flag = &plot->open },
		{ "--tag", .text = &selection->tag },
		{ "--rep", .count = &selection->rep, .least = 1 },
		{ "--from", .number = &selection->from_s, .parse = parse_time },
		{ "--to", .number = &selection->to_s, .parse = parse_time },
		{ "--rail", .take = take_rail, .target = selection,
		  .repeats = true },
		{ "--quantity", CLI_CHOICE(&quantity, leap_quantity_names),
		  .suggests = true },
		{ "--log", .flag = &selection->logarithmic },
		{ "--control", 'e', .text = &plot->options.control_path },
		{ "--board", 'b', .text = &plot->options.board_path },
		CLI_RESPONSE_OPTION(&response),
		{ "--pool", .flag = &plot->pool },
		{ "--x", .text = &request->names[LEAP_X] },
		{ "--y", .text = &request->names[LEAP_Y] },
		{ "--pareto", .flag = &request->pareto },
		{ "--minimize", .text = request->minimized,
		  .listed = &directions[0], .room = LEAP_MOST_DIRECTIONS,
		  .if_repeated = "too many are minimized" },
		{ "--maximize", .text = request->maximized,
		  .listed = &directions[1], .room = LEAP_MOST_DIRECTIONS,
		  .if_repeated = "too many are maximized" },
		{ "--log-x", .flag = &request->logarithmic[LEAP_X],
		  .shortest = "--log" },
		{ "--log-y", .flag = &request->logarithmic[LEAP_Y],
		  .shortest = "--log" },
		{ "--width", .number = &plot->chart.width_inches },
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	selection->quantity = (enum leap_rail_quantity)quantity;
	plot->folders = argv + optind;
	plot->run_count = (size_t)(argc - optind);
	if (plot->pool && plot->run_count) {
		plot->options.pooled = plot->folders + 1;
		plot->run_count = 1;
	}
	if (choose_format(plot, format) || check(plot) ||
	    cli_chart_check(&plot->chart, selection, !plot->svg) ||
	    cli_parse_response(argv[0], response, &plot->options.response))
		return CLI_EXIT_UNUSABLE;
	plot->options.all_sessions =
		!plot->svg || cli_chart_is_wanted(&plot->chart);
	plot->options.keep_residuals = !cli_chart_is_wanted(&plot->chart);
	return cli_plot_draw(plot) ? cli_fail() : 0;
}

int cli_plot(int argc, char **argv)
{
	struct cli_plot plot = {
		.selection = { .from_s = -INFINITY, .to_s = INFINITY },
		.options = { .depth = LEAP_DEPTH_SUMMARY },
	};
	int status = parse_and_plot(&plot, argc, argv);

	cli_plot_free(&plot);
	return status;
}
