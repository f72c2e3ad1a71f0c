#include "cli/plot_runs.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/output.h"
#include "report/plot/svg.h"
#include "report/tables/stale.h"
#include "report/tags/advice.h"
#include "report/tags/own_cpu.h"

#define MOST_WARNINGS 50
#define WARNING_BYTES 2048
#define OPENER_WAIT_MS 2000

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

/* Prints a warning with its run's name, unless it was printed already. */
static bool say_once(const struct cli_plot *plot, const char *message,
		     char text[static WARNING_BYTES])
{
	const char *run = plot->options.name;
	bool unnamed = run && !starts_with_folder(message, run);

	snprintf(text, WARNING_BYTES, "%s%s%s", unnamed ? run : "",
		 unnamed ? ": " : "", message);
	if (is_known(plot->warnings, text))
		return false;
	cli_say("warning: %s", text);
	return true;
}

/* Warnings go into the plot too, since its reader has not seen the terminal. */
static void keep_warning(void *context, const char *message)
{
	struct cli_plot *plot = context;
	int runs = cJSON_GetArraySize(plot->runs_warnings);
	char text[WARNING_BYTES];

	if (!say_once(plot, message, text))
		return;
	if (plot->svg)
		leap_json_add_text(
			cJSON_GetArrayItem(plot->runs_warnings, runs - 1), NULL,
			message);
	else if (cJSON_GetArraySize(plot->warnings) < MOST_WARNINGS)
		leap_json_add_text(plot->warnings, NULL, text);
	else
		plot->warnings_left_out++;
}

static void print_advice(void *context, const char *message)
{
	char text[WARNING_BYTES];

	say_once(context, message, text);
}

/* These are only printed, as the page has its own for each row. */
static void advise(struct cli_plot *plot, const struct leap_page_run *run)
{
	struct leap_diag printed = { .on_warning = print_advice,
				     .context = plot };

	leap_advise(run->report, run->summary, run->scene->usual_rail,
		    &printed);
}

static void warn_of_own_cpu(struct leap_analysis *analysis)
{
	const struct leap_results results = leap_analysis_results(analysis);
	const struct leap_phrase note = leap_own_cpu_note(&results, false);

	if (*note.text)
		leap_warn(&cli_diag, "%s", note.text);
}

static bool is_compared(const struct cli_plot *plot)
{
	const cJSON *commands =
		cJSON_GetObjectItemCaseSensitive(plot->runs->info, "commands");

	return !plot->svg &&
	       (plot->run_count > 1 || cJSON_GetArraySize(commands) > 1);
}

static int add_shares(struct cli_plot *plot, size_t at, enum leap_by by,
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
static int add_profiles(struct cli_plot *plot, size_t at)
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
static int note_folders(struct cli_plot *plot, struct leap_analysis *analysis)
{
	size_t sessions = leap_analysis_report(analysis)->session_count;
	int ret = LEAP_PUSH(plot->opened, leap_analysis_run(analysis));

	for (size_t i = 1; i < sessions && !ret; i++)
		ret = LEAP_PUSH(
			plot->opened,
			leap_analysis_run(leap_analysis_session(analysis, i)));
	return ret;
}

/* Such as a PPK2's: its watts are only its amperes, times an assumed supply. */
static bool is_of_current_alone(const struct leap_board *board)
{
	return board->rail_count == 1 &&
	       board->rails[0].sense == LEAP_SENSE_CURRENT &&
	       !leap_rail_has(board, 0, LEAP_RAIL_VOLTAGE);
}

static int analyse(struct cli_plot *plot, size_t at)
{
	struct leap_selection selection = plot->selection;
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
		return cli_chart_make(&plot->chart, &selection, analysis);
	/* A timeline is of one capture. */
	report = leap_analysis_report(leap_analysis_session(analysis, 0));
	if (!plot->svg)
		room = leap_page_room(report, plot->run_count,
				      selection.tag ||
					      isfinite(selection.from_s) ||
					      isfinite(selection.to_s));
	if (!plot->svg && selection.quantity == LEAP_RAIL_QUANTITIES &&
	    is_of_current_alone(report->board))
		selection.quantity = LEAP_RAIL_CURRENT;
	plot->runs[at] = (struct leap_page_run){
		.scene = scene,
		.request = &plot->chart.request,
		.report = leap_analysis_report(analysis),
		.summary = leap_analysis_summary(analysis),
		.info = leap_analysis_info(analysis),
	};
	ret = leap_scene_make(report, &selection, &room, scene, &cli_diag);
	if (ret || plot->svg)
		return ret;
	ret = leap_chart_check_directions(plot->runs[at].report,
					  &plot->chart.request, &cli_diag);
	if (ret)
		return ret;
	advise(plot, &plot->runs[at]);
	warn_of_own_cpu(analysis);
	return add_profiles(plot, at);
}

/*
 * Compares `other` with the first run or, for NULL, the first run's commands.
 * A failure is only a warning, since the runs are still worth seeing.
 */
static void compare(struct cli_plot *plot, struct leap_analysis *other)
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
	const struct cli_plot *plot = context;
	const struct leap_page page = {
		plot->runs,	   plot->run_count,
		plot->comparisons, plot->comparison_count,
		plot->warnings,	   plot->warnings_left_out
	};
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
static int write_default(struct cli_plot *plot, struct leap_path *path)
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

static int deliver(struct cli_plot *plot)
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

int cli_plot_draw(struct cli_plot *plot)
{
	const struct leap_diag before = cli_diag;
	int ret = 0;

	plot->warnings = cJSON_CreateArray();
	plot->runs_warnings = cJSON_CreateArray();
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

void cli_plot_free(struct cli_plot *plot)
{
	leap_chart_free(&plot->chart.made);
	for (size_t i = 0; i < CLI_PLOT_MOST_RUNS; i++) {
		leap_comparison_free(&plot->comparisons[i]);
		leap_scene_free(&plot->scenes[i]);
		cJSON_Delete(plot->runs[i].profiles);
		leap_analysis_close(plot->analyses[i]);
	}
	cJSON_Delete(plot->warnings);
	cJSON_Delete(plot->runs_warnings);
	free((void *)plot->opened.at);
	free((void *)plot->selection.rails.at);
}
