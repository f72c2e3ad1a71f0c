/* leap plot: runs as a page, or as a figure of their time or their study. */
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/cli.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/plot_chart.h"
#include "cli/response_option.h"
#include "report/analysis.h"
#include "report/plot/page.h"
#include "report/plot/svg.h"
#include "report/tables/stale.h"
#include "report/tags/advice.h"

#define MOST_RUNS 16
#define MOST_WARNINGS 50
#define OPENER_WAIT_MS 2000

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

struct plot {
	char **folders;
	size_t run_count;
	struct leap_selection selection;
	const char *path; /* of the output; "-" is standard output; or NULL */
	bool svg;
	bool open;
	bool pool;
	struct cli_chart chart;
	/* With several runs, its name is the folder that is being analysed. */
	struct leap_analysis_options options;
	struct leap_analysis *analyses[MOST_RUNS];
	LEAP_ARRAY(const struct leap_run *) opened; /* each session too */
	struct leap_scene scenes[MOST_RUNS];
	struct leap_page_run runs[MOST_RUNS];
	struct leap_comparison comparisons[MOST_RUNS];
	size_t comparison_count;
	cJSON *warnings; /* for a page */
	cJSON *runs_warnings; /* for a figure: an array for each run so far */
};

static bool starts_with_folder(const char *message, const char *folder)
{
	size_t length = strlen(folder);

	return length && !strncmp(message, folder, length) &&
	       (folder[length - 1] == '/' || message[length] == '/' ||
		message[length] == ':');
}

static bool is_known(const cJSON *warnings, const char *text)
{
	for (const cJSON *at = warnings->child; at; at = at->next)
		if (!strcmp(at->valuestring, text))
			return true;
	return false;
}

/* Warnings go into the plot too, since its reader has not seen the terminal. */
static void keep_warning(void *context, const char *message)
{
	const struct plot *plot = context;
	const char *run = plot->options.name;
	int count = cJSON_GetArraySize(plot->warnings);
	bool unnamed = run && !starts_with_folder(message, run);
	int runs = cJSON_GetArraySize(plot->runs_warnings);
	char text[2048];

	snprintf(text, sizeof(text), "%s%s%s", unnamed ? run : "",
		 unnamed ? ": " : "", message);
	if (is_known(plot->warnings, text))
		return;
	cli_say("warning: %s", text);
	if (plot->svg)
		leap_json_add_text(
			cJSON_GetArrayItem(plot->runs_warnings, runs - 1), NULL,
			message);
	else if (count < MOST_WARNINGS)
		leap_json_add_text(plot->warnings, NULL, text);
	else if (count == MOST_WARNINGS)
		leap_json_add_text(plot->warnings, NULL,
				   "there are more, which leap plot printed");
}

static bool is_compared(const struct plot *plot)
{
	const cJSON *commands =
		cJSON_GetObjectItemCaseSensitive(plot->runs->info, "commands");

	return !plot->svg &&
	       (plot->run_count > 1 || cJSON_GetArraySize(commands) > 1);
}

static int add_shares(struct plot *plot, size_t at, enum leap_by by,
		      size_t rail, size_t rail_count)
{
	double part = 1 / (double)(plot->run_count * rail_count);
	struct leap_shares shares;
	int ret = 0;

	if (leap_analysis_shares(leap_analysis_session(plot->analyses[at], 0),
				 &by, rail, NULL, &shares, &cli_diag))
		leap_warn(&cli_diag, "no profile: %s", cli_diag.error);
	else if (!leap_page_add_shares(plot->runs[at].profiles, &shares, part))
		ret = leap_fail_memory(&cli_diag);
	leap_shares_free(&shares);
	return ret;
}

/*
 * Adds the shares of each rail that was asked for, or of all. A failure is only
 * a warning, since the rest of the run is still worth seeing.
 */
static int add_profiles(struct plot *plot, size_t at)
{
	const struct leap_scene *scene = &plot->scenes[at];
	bool all = !plot->selection.rails.count;
	size_t count = all ? scene->report->rail_count : scene->panel_count;
	const struct leap_profile *profile;
	enum leap_by by;
	int ret = 0;

	if (leap_analysis_profile(leap_analysis_session(plot->analyses[at], 0),
				  &profile, &cli_diag))
		leap_warn(&cli_diag, "no profile: %s", cli_diag.error);
	if (!profile)
		return 0;
	by = profile->setup.period_ns[0] ? LEAP_BY_FUNCTION : LEAP_BY_PROCESS;
	plot->runs[at].profiles = cJSON_CreateArray();
	for (size_t i = 0; i < count && !ret; i++)
		ret = add_shares(plot, at, by, all ? i : scene->panels[i].rail,
				 count);
	return ret;
}

/* The output may replace no file of these. */
static int note_folders(struct plot *plot, struct leap_analysis *analysis)
{
	size_t sessions = leap_analysis_report(analysis)->session_count;
	int ret = LEAP_PUSH(plot->opened, leap_analysis_run(analysis));

	for (size_t i = 1; i < sessions && !ret; i++)
		ret = LEAP_PUSH(
			plot->opened,
			leap_analysis_run(leap_analysis_session(analysis, i)));
	return ret;
}

static int analyse(struct plot *plot, size_t at)
{
	const struct leap_selection *selection = &plot->selection;
	struct leap_scene *scene = &plot->scenes[at];
	struct leap_room room = leap_svg_room;
	const struct leap_report *report;
	struct leap_analysis *analysis;
	int ret;

	/* Two runs may have one name, but their paths differ. */
	plot->options.name = plot->run_count > 1 ? plot->folders[at] : NULL;
	ret = leap_analysis_open(plot->folders[at], &plot->options, &analysis,
				 &cli_diag);
	if (ret)
		return ret;
	plot->analyses[at] = analysis;
	if (note_folders(plot, analysis))
		return leap_fail_memory(&cli_diag);
	if (cli_chart_is_wanted(&plot->chart))
		return cli_chart_make(&plot->chart, selection, analysis);
	/* A timeline is of one capture. */
	report = leap_analysis_report(leap_analysis_session(analysis, 0));
	if (!plot->svg)
		room = leap_page_room(report, plot->run_count,
				      selection->tag ||
					      isfinite(selection->from_s) ||
					      isfinite(selection->to_s));
	plot->runs[at] = (struct leap_page_run){
		.scene = scene,
		.request = &plot->chart.request,
		.report = leap_analysis_report(analysis),
		.summary = leap_analysis_summary(analysis),
		.info = leap_analysis_info(analysis),
	};
	ret = leap_scene_make(report, selection, &room, scene, &cli_diag);
	if (ret || plot->svg)
		return ret;
	ret = leap_chart_check_directions(plot->runs[at].report,
					  &plot->chart.request, &cli_diag);
	if (ret)
		return ret;
	leap_advise(plot->runs[at].report, plot->runs[at].summary,
		    scene->usual_rail, &cli_diag);
	return add_profiles(plot, at);
}

/*
 * Compares `other` with the first run or, for NULL, the first run's commands.
 * A failure is only a warning, since the runs are still worth seeing.
 */
static void compare(struct plot *plot, struct leap_analysis *other)
{
	struct leap_results first = leap_analysis_results(plot->analyses[0]);
	struct leap_comparison made = { 0 };
	int ret = leap_analysis_deepen(plot->analyses[0],
				       LEAP_DEPTH_OBSERVATIONS, &cli_diag);

	if (!ret && other)
		ret = leap_analysis_deepen(other, LEAP_DEPTH_OBSERVATIONS,
					   &cli_diag);
	if (!ret)
		ret = other ? leap_compare_runs(first,
						leap_analysis_results(other),
						NULL, &made, &cli_diag) :
			      leap_compare_commands(first, NULL, &made,
						    &cli_diag);
	if (ret) {
		leap_comparison_free(&made);
		leap_warn(&cli_diag, "no comparison: %s", cli_diag.error);
	} else {
		plot->comparisons[plot->comparison_count++] = made;
	}
}

static int write_plot(void *context, FILE *out)
{
	const struct plot *plot = context;
	const struct leap_page page = { plot->runs, plot->run_count,
					plot->comparisons,
					plot->comparison_count,
					plot->warnings };
	int ret;

	if (cli_chart_is_wanted(&plot->chart))
		ret = cli_chart_write(&plot->chart, plot->runs_warnings->child,
				      out);
	else if (plot->svg)
		ret = leap_svg_write(plot->scenes, page.run_count,
				     plot->runs_warnings, out);
	else
		ret = leap_page_write(&page, out);
	if (ret)
		return leap_fail_memory(&cli_diag);
	/* A figure for a paper gets no more than it needs. */
	if (plot->run_count == 1 && !plot->pool && !(plot->svg && plot->path))
		fputs(leap_stale_stamp(*plot->opened.at).text, out);
	return 0;
}

/* xdg-open may run until the browser ends, so only an early failure is seen. */
static bool open_viewer(const char *path)
{
	char *whole = realpath(path, NULL);
	char *argv[] = { "xdg-open", whole, NULL };
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t child;
	bool started;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null",
						 O_RDWR, 0);
	started = whole &&
		  !posix_spawnp(&child, *argv, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	free(whole);
	for (int ms = 0; started && ms < OPENER_WAIT_MS &&
			 !waitpid(child, &status, WNOHANG);
	     ms += 10)
		usleep(10000);
	return started && !status;
}

/* The user did not choose this path, so a link there is not followed. */
static int write_default(struct plot *plot, struct leap_path *path)
{
	bool svg = plot->svg;
	struct leap_output out;
	int ret;

	*path = plot->run_count > 1 || plot->pool ?
			leap_path(".",
				  svg ? "leap-plot.svg" : "leap-plot.html") :
			leap_run_path(*plot->opened.at,
				      svg ? LEAP_RUN_FIGURE : LEAP_RUN_PAGE);
	ret = leap_output_open(&out, path->text, &cli_diag);
	if (ret)
		return leap_fail(&cli_diag, ret, "%s (-o FILE)",
				 cli_diag.error);
	return cli_output_fill(&out, write_plot, plot);
}

static int deliver(struct plot *plot)
{
	const char *path = plot->path;
	struct leap_path usual;
	int ret;

	if (path && !strcmp(path, "-"))
		return cli_output_write(NULL, NULL, 0, write_plot, plot);
	if (path) {
		ret = cli_output_write(path, plot->opened.at,
				       plot->opened.count, write_plot, plot);
	} else {
		ret = write_default(plot, &usual);
		path = usual.text;
	}
	if (ret)
		return ret;
	cli_say("wrote %s%s", path,
		leap_analysis_report(*plot->analyses)->simulated ?
			" (simulated)" :
			"");
	if (plot->open && !open_viewer(path))
		cli_say("warning: xdg-open could not show it, as where there "
			"is no desktop; open the file in a browser, on any "
			"host");
	return 0;
}

static int draw(struct plot *plot)
{
	const struct leap_diag before = cli_diag;
	int ret = 0;

	cli_diag.on_warning = keep_warning;
	cli_diag.context = plot;
	for (size_t i = 0; i < plot->run_count && !ret; i++)
		ret = plot->warnings && leap_json_add(plot->runs_warnings, NULL,
						      cJSON_CreateArray()) ?
			      analyse(plot, i) :
			      leap_fail_memory(&cli_diag);
	/* The warnings of a comparison are about no single run. */
	plot->options.name = NULL;
	if (!ret && is_compared(plot) && plot->run_count == 1)
		compare(plot, NULL);
	for (size_t i = 1; !ret && is_compared(plot) && i < plot->run_count;
	     i++)
		compare(plot, plot->analyses[i]);
	cli_diag.on_warning = before.on_warning;
	cli_diag.context = before.context;
	return ret ? ret : deliver(plot);
}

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

static int choose_format(struct plot *plot, const char *format)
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

static int check_chart(const struct plot *plot)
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

static int check_timeline(const struct plot *plot)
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

static int check(const struct plot *plot)
{
	if (!plot->run_count || plot->run_count > MOST_RUNS)
		return cli_usage_error("plot", "give 1 to %d run folders",
				       MOST_RUNS);
	if (plot->open && plot->path && !strcmp(plot->path, "-"))
		return cli_usage_error("plot", "--open needs a file, not -o -");
	return cli_chart_is_wanted(&plot->chart) ? check_chart(plot) :
						   check_timeline(plot);
}

static int parse_and_plot(struct plot *plot, int argc, char **argv)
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
	return draw(plot) ? cli_fail() : 0;
}

int cli_plot(int argc, char **argv)
{
	struct plot plot = {
		.selection = { .from_s = -INFINITY, .to_s = INFINITY },
		.options = { .depth = LEAP_DEPTH_SUMMARY },
		.warnings = cJSON_CreateArray(),
		.runs_warnings = cJSON_CreateArray(),
	};
	int status = parse_and_plot(&plot, argc, argv);

	leap_chart_free(&plot.chart.made);
	for (size_t i = 0; i < MOST_RUNS; i++) {
		leap_comparison_free(&plot.comparisons[i]);
		leap_scene_free(&plot.scenes[i]);
		cJSON_Delete(plot.runs[i].profiles);
		leap_analysis_close(plot.analyses[i]);
	}
	cJSON_Delete(plot.warnings);
	cJSON_Delete(plot.runs_warnings);
	free((void *)plot.opened.at);
	free((void *)plot.selection.rails.at);
	return status;
}
