/* leap doctor: checks the machine, and a board by a trial capture. */
#include <math.h>
#include <stdarg.h>

#include "acquire/bug_report/bug_report.h"
#include "acquire/health.h"
#include "base/number.h"
#include "base/print.h"
#include "cli/bug_report.h"
#include "cli/cli.h"
#include "cli/trial.h"

#define TRIAL_S 2
/* A replay may discard more samples at the start, and must not run out. */
#define REPORTED_TRIAL_S 3
#define EXIT_PROBLEM 1
/* Within these limits, a rail's reading may be only its sensor's offset. */
#define UNPOWERED_V 0.1
#define UNPOWERED_LEAST_A (-1e-6)
#define UNPOWERED_MOST_A 0.2e-6

/* clang-format off */
static const char help[] =
	"Usage: leap doctor [-b BOARD] [-d DEVICE]... [-r HZ] [--sync LINE]\n"
	"                   [--bug-report FILE]\n"
	"\n"
	"Checks permissions, priority, the counter, the governor, the disk and whether\n"
	"functions can be profiled. With -b or -d it also samples for two seconds, and\n"
	"checks the sync wire, each rail's polarity, and clipping. It never switches a\n"
	"target's power. It exits with 1 where it finds a problem.\n"
	"\n"
	"Options:\n"
	CLI_RIG_HELP
	CLI_BUG_REPORT_HELP
	"\n"
	"Examples:\n"
	"  leap doctor\n"
	"  leap doctor -b board.json\n"
	"  leap doctor -d ppk2 --bug-report leap-bug.txt\n";
/* clang-format on */

static size_t problems;

LEAP_PRINTF(3)
static void print_finding(enum leap_health verdict, const char *topic,
			  const char *format, ...)
{
	static const char *const words[] = { "ok", "advice", "PROBLEM" };
	struct leap_phrase start =
		leap_phrase("%-8s%-10s", words[verdict], topic);
	char text[1200];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	problems += verdict == LEAP_PROBLEM;
	leap_print(stdout, "%s%s\n", start.text, text);
	leap_bug_report_add_finding(start.text, text);
}

static void print_advice(void *topic, const char *message)
{
	print_finding(LEAP_ADVICE, topic, "%s", message);
}

static bool is_unpowered(const struct leap_reading *got)
{
	return fabs(got->mean_v) < UNPOWERED_V ||
	       (got->mean_a > UNPOWERED_LEAST_A &&
		got->mean_a < UNPOWERED_MOST_A);
}

/* Returns whether there are rails, and each may be without power. */
static bool may_be_off(struct leap_analysis *analysis)
{
	const struct leap_board *board = leap_analysis_board(analysis);
	struct leap_diag quiet = { 0 };

	if (!board->rail_count ||
	    leap_analysis_redo_unwired(analysis, board, &quiet))
		return false;
	for (size_t i = 0; i < board->rail_count; i++)
		if (!is_unpowered(&leap_report_whole(
			    leap_analysis_report(analysis))[i]))
			return false;
	return true;
}

static void check_wire(struct leap_analysis *analysis)
{
	const struct leap_header *header =
		leap_capture_header(leap_analysis_capture(analysis));
	const struct leap_board_sync *sync = &header->board.sync;
	const struct leap_clock_map *clocks = leap_analysis_map(analysis);
	size_t wired = 0;

	cli_diag.context = "sync";
	if (leap_analysis_deepen(analysis, LEAP_DEPTH_SYNC, &cli_diag)) {
		/* An unpowered target's pins cannot carry the wire's edges. */
		if (may_be_off(analysis))
			print_finding(
				LEAP_ADVICE, "sync",
				"the wire shows no edges, but the target "
				"seems to be off; check again with it on");
		else
			print_finding(LEAP_PROBLEM, "sync", "%s",
				      cli_diag.error);
		return;
	}
	for (size_t i = 0; i < clocks->segments.count; i++) {
		const struct leap_segment_map *map = &clocks->segments.at[i];
		bool lossy = 10 * map->edges_matched < 9 * map->marks_expected;

		if (map->method == LEAP_SYNC_ARRIVAL && sync->input.present &&
		    sync->stream == map->stream)
			print_finding(LEAP_ADVICE, "sync",
				      "the wire was not checked; give a line "
				      "with --sync, or a higher rate with -r");
		else if (map->method == LEAP_SYNC_ARRIVAL)
			print_finding(
				LEAP_ADVICE, "sync",
				"%s has no wire, so calipers are placed only "
				"to %s; wire a sync line to it",
				header->streams[map->stream].device,
				leap_si(map->median_err_s, "s").text);
		if (map->method != LEAP_SYNC_WIRE || wired++)
			continue;
		print_finding(lossy ? LEAP_PROBLEM : LEAP_FINE, "sync",
			      "%zu of %zu edges matched%s, to within %s%s",
			      map->edges_matched, map->marks_expected,
			      map->inverted ? " (inverted)" : "",
			      leap_si(map->median_err_s, "s").text,
			      lossy ? "; check the wire and its ground" : "");
	}
}

static void check_rails(struct leap_analysis *analysis)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	const struct leap_board *board = leap_analysis_board(analysis);
	double means_w[LEAP_MAX_RAILS];

	cli_diag.context = "rail";
	if (!board->rail_count) {
		print_finding(LEAP_ADVICE, "rail",
			      "none to check without a board file; start one "
			      "with `leap devices --board`, and give it to -b");
		return;
	}
	if (leap_analysis_redo_unwired(analysis, board, &cli_diag)) {
		print_finding(LEAP_PROBLEM, "rail", "%s", cli_diag.error);
		return;
	}
	for (size_t i = 0; i < board->rail_count; i++)
		means_w[i] = leap_report_whole(report)[i].mean_w;
	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_reading *got = &leap_report_whole(report)[i];
		bool amps = leap_rail_lacks_power(board, i);
		double mean = amps ? got->mean_a : got->mean_w;
		enum leap_health verdict;
		/* Some of a sound Raspberry Pi's outputs read 0 A. */
		bool idle = mean == 0 && board->rails[i].part_of >= 0;
		bool off = idle || is_unpowered(got);
		const char *fault = "";

		if (isnan(mean))
			fault = ", as it gave no reading; check its sensor";
		else if (got->flags & LEAP_FLAG_CLIPPED)
			fault = ", clipped; use a wider range_v or less gain";
		else if (mean < 0 && !off)
			fault = ", the wrong polarity; swap its sense wires, "
				"or make its gain negative";
		else if (leap_is_below_parts(board, i, got->mean_w, means_w,
					     false))
			fault = ", less than its parts; check its sensor and "
				"their part_of, or name the other rails in -d";
		else if (got->flags & LEAP_FLAG_SUSPECT && !off)
			fault = ", suspect; follow the advice above";
		else if (got->flags & LEAP_FLAG_GAP)
			fault = ", with samples lost; follow the advice above";
		verdict = *fault ? LEAP_PROBLEM : off ? LEAP_ADVICE : LEAP_FINE;
		if (verdict == LEAP_ADVICE)
			fault = ", so it seems to be off; power it to have its "
				"polarity checked, or check its wires";
		print_finding(verdict, "rail", "%s: %s%s%s",
			      board->rails[i].name,
			      leap_si(mean, amps ? "A" : "W").text,
			      report->simulated ? " (simulated)" : "", fault);
	}
}

static void check_board(const struct leap_rig_options *options, double trial_s)
{
	struct leap_analysis *analysis = NULL;
	int ret;

	cli_diag.on_warning = print_advice;
	cli_diag.context = "capture";
	ret = cli_trial(options, trial_s, &analysis);
	if (ret == -ECANCELED) {
		print_finding(LEAP_FINE, "device", "%s", cli_diag.error);
		print_finding(LEAP_ADVICE, "capture",
			      "nothing was sampled, because doctor leaves the "
			      "target's power alone; to see its readings, give "
			      "the same options to `leap watch`");
	} else if (ret) {
		print_finding(LEAP_PROBLEM, "capture", "%s", cli_diag.error);
	} else {
		check_wire(analysis);
		check_rails(analysis);
	}
	leap_analysis_close(analysis);
}

int cli_doctor(int argc, char **argv)
{
	struct leap_rig_options rig = { .hands_off = true };
	const char *report_path = NULL;
	const struct cli_option options[] = {
		CLI_RIG_OPTIONS(&rig),
		CLI_BUG_REPORT_OPTION(&report_path),
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (optind < argc)
		return cli_usage_error(argv[0], "\"%s\" has no use here",
				       argv[optind]);
	if (cli_bug_report_begin(report_path, argv[0], &rig))
		return CLI_EXIT_UNUSABLE;
	leap_health_check(".", rig.board_path || rig.device_count,
			  print_finding);
	if (rig.board_path || rig.device_count)
		check_board(&rig, report_path ? REPORTED_TRIAL_S : TRIAL_S);
	if (cli_bug_report_end(report_path, NULL, false))
		return CLI_EXIT_UNUSABLE;
	return problems ? EXIT_PROBLEM : 0;
}
