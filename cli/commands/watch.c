/* leap watch: samples into memory, and shows the watts until told to end. */
#include "cli/watch/watch.h"

#include <locale.h>
#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "acquire/recorder.h"
#include "base/host.h"
#include "capture/pattern.h"
#include "cli/cli.h"
#include "cli/rig_options.h"
#include "cli/terminal.h"

#define COLUMN_S 0.25
#define LINE_S 1
#define SHORTEST_INTERVAL_S 0.01
#define SHORTEST_WINDOW_S 2
#define WINDOW_MARKS 32
/* The recorder's own shortest wait would redraw 500 times a second. */
#define SHORTEST_WAIT_MS 50

/* clang-format off */
static const char help[] =
	"Usage: leap watch [OPTION]...\n"
	"\n"
	"Shows each rail's watts, recent peaks and joules so far, and its amps and volts\n"
	"where it has them, with clipping, lost samples and the state of the sync. It\n"
	"stores nothing. The key a switches to current and charge, and q or Ctrl-C ends\n"
	"it. Off a terminal it prints a TSV row for each rail and interval.\n"
	"\n"
	"Options:\n"
	CLI_RIG_HELP
	"  -n, --interval SECONDS    the time of a column (0.25), or of a row (1)\n"
	"      --duration SECONDS    end after so long\n"
	"      --plain               rows, even on a terminal\n"
	"\n"
	"Examples:\n"
	"  leap watch -b board.json\n"
	"  leap watch -n 10 --duration 3600 >hour.tsv\n";
/* clang-format on */

static int tap_record(void *context, const void *data, size_t bytes,
		      struct leap_diag *diag)
{
	const struct cli_watch *watch = context;

	(void)diag;
	leap_monitor_feed(watch->monitor, data, bytes);
	return 0;
}

static void tap_trace(void *context, size_t stream, struct leap_series series,
		      const struct leap_trace *trace)
{
	const struct cli_watch *watch = context;

	leap_live_add(watch->live, stream, series, trace);
}

static void tap_gap(void *context, size_t stream, uint64_t lost_scans)
{
	const struct cli_watch *watch = context;

	leap_live_gap(watch->live, stream, lost_scans);
}

/* Returns how long a stretch of samples the monitor needs to judge the sync. */
static double window_s(const struct leap_rig *rig)
{
	struct leap_pattern pattern;

	if (!rig->line.ops)
		return 0;
	if (rig->line.load) {
		leap_pattern_init_load(&pattern, rig->meter_rate_hz, 0);
		return SHORTEST_WINDOW_S + 1.5 * leap_pattern_burst_s(&pattern);
	}
	leap_pattern_init(&pattern, rig->meter_rate_hz, 0);
	return fmax(SHORTEST_WINDOW_S,
		    WINDOW_MARKS * pattern.steady_shortest_s *
			    (pattern.least_spread + LEAP_PATTERN_SPREAD) / 2);
}

bool cli_watch_is_told_to_end(struct cli_watch *watch)
{
	struct signalfd_siginfo info;

	while (read(watch->signals.fd, &info, sizeof(info)) > 0)
		watch->told_to_end |= info.ssi_signo != SIGCONT;
	return watch->told_to_end;
}

/*
 * Returns false when it is time to end. ncurses' handlers for a resize and
 * Ctrl-Z must run on this thread, so only this wait lets their signals in.
 */
static bool wait_a_while(struct cli_watch *watch, int wait_ms)
{
	struct pollfd fds[] = {
		{ watch->signals.fd, POLLIN, 0 },
		{ watch->on_screen && isatty(STDIN_FILENO) ? STDIN_FILENO : -1,
		  POLLIN, 0 },
	};
	const struct timespec limit =
		leap_timespec((int64_t)(fmax(wait_ms, SHORTEST_WAIT_MS) * 1e6));
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	sigdelset(&mask, SIGWINCH);
	sigdelset(&mask, SIGTSTP);
	ppoll(fds, LEAP_COUNT(fds), &limit, &mask);
	return !cli_watch_is_told_to_end(watch) &&
	       !(fds[1].revents & (POLLHUP | POLLERR));
}

static int follow(struct cli_watch *watch, struct leap_recorder *recorder)
{
	bool wanted = true;
	int wait_ms;
	int ret;

	while (recorder->step(recorder, &wait_ms) < LEAP_PHASE_DONE) {
		leap_monitor_check(watch->monitor);
		wanted = watch->on_screen ? cli_watch_screen_update(watch) :
					    cli_watch_print(watch, false);
		if (!wanted || !wait_a_while(watch, wait_ms))
			break;
	}
	if (watch->on_screen)
		cli_watch_screen_close();
	ret = recorder->finish(recorder, &(double){ 0 }, &cli_diag);
	leap_live_finish(watch->live);
	leap_monitor_check(watch->monitor);
	if (watch->on_screen)
		cli_watch_sum_up(watch);
	else if (wanted)
		cli_watch_print(watch, true);
	return ret;
}

static int sample(struct cli_watch *watch, struct leap_rig *rig)
{
	const struct leap_sink sink = { .write = tap_record,
					.trace = tap_trace,
					.gap = tap_gap,
					.context = watch };
	struct leap_recorder *recorder;
	sigset_t held;
	int ret;

	sigemptyset(&held);
	sigaddset(&held, SIGWINCH);
	sigaddset(&held, SIGTSTP);
	if (watch->on_screen)
		pthread_sigmask(SIG_BLOCK, &held, NULL);
	/* Start before the screen opens, so that any warnings stay visible. */
	ret = leap_recorder_start(rig, &sink, watch->duration_s, &recorder,
				  &cli_diag);
	if (ret)
		return ret;
	if (watch->on_screen && !cli_watch_screen_open()) {
		leap_warn(&cli_diag,
			  "this terminal is unknown or cannot move its "
			  "cursor, so plain rows follow; check TERM");
		watch->on_screen = false;
	}
	return follow(watch, recorder);
}

static int watch_rig(struct cli_watch *watch, struct leap_rig *rig)
{
	int ret;

	if (rig->devices[0]->play)
		return leap_fail(&cli_diag, -EINVAL,
				 "an unpaced device shows nothing live; leave "
				 "out unpaced");
	if (!rig->header.board.rail_count)
		return leap_fail(&cli_diag, -ENODATA,
				 "without a board file there are volts but no "
				 "rails to show; give one with -b");
	watch->header = &rig->header;
	if (!watch->interval_s)
		watch->interval_s = watch->on_screen ? COLUMN_S : LINE_S;
	watch->live = leap_live_make(watch->header, watch->interval_s);
	watch->monitor = leap_monitor_make(watch->header, window_s(rig));
	ret = watch->live && watch->monitor ? sample(watch, rig) :
					      leap_fail_memory(&cli_diag);
	leap_monitor_free(watch->monitor);
	leap_live_free(watch->live);
	return ret;
}

static int watch_as(struct cli_watch *watch,
		    const struct leap_rig_options *options)
{
	struct leap_rig *rig = NULL;
	int ret = leap_signals_catch(&watch->signals, &cli_diag);

	if (ret)
		return ret;
	/* This must precede any thread. LC_CTYPE leaves numbers as they are. */
	setlocale(LC_CTYPE, "");
	ret = leap_rig_open(options, &rig, &cli_diag);
	if (!ret)
		ret = watch_rig(watch, rig);
	leap_rig_close(rig, &cli_diag);
	leap_signals_release(&watch->signals);
	return ret;
}

int cli_watch(int argc, char **argv)
{
	struct leap_rig_options rig = { .note = cli_say };
	struct cli_watch watch = { 0 };
	bool plain = false;
	const struct cli_option options[] = {
		CLI_RIG_OPTIONS(&rig),
		{ "--interval", 'n', .number = &watch.interval_s,
		  .minimum = SHORTEST_INTERVAL_S,
		  .if_below = "--interval is in seconds, from 0.01; for finer "
			      "detail use `leap acquire` and `leap export`" },
		{ "--duration", .number = &watch.duration_s },
		{ "--plain", .flag = &plain },
		{ 0 },
	};
	int status = cli_parse(argc, argv, help, options, NULL);

	if (status != CLI_PARSED)
		return status;
	if (optind < argc)
		return cli_usage_error(argv[0],
				       "\"%s\" has no use here; to measure a "
				       "command, use `leap acquire`",
				       argv[optind]);
	watch.on_screen = !plain && cli_is_screen(stdout);
	return watch_as(&watch, &rig) ? cli_fail() : 0;
}
