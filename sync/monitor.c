/*
 * Each window is a small capture of its own, in a memory file. It holds the
 * header, and the records that were written during the window.
 */
#include "sync/monitor.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/number.h"
#include "sync/sync.h"

#define OPENING_PIECES 2 /* the preamble and the header */

struct leap_monitor {
	const struct leap_header *header;
	double window_s;
	bool by_load;
	atomic_int whole_fd; /* the window to check, or -1 */
	atomic_int error; /* the negative errno that ended the feeding */
	struct leap_monitor_verdict verdicts[LEAP_MAX_STREAMS];
	/* Only the feeding thread uses the rest. */
	bool over; /* no more windows are wanted */
	size_t pieces;
	LEAP_ARRAY(char) opening;
	int fd; /* the window that is being filled, or -1 */
	int64_t begin_ns;
};

LEAP_PRINTF(3)
static void judge(struct leap_monitor_verdict *verdict,
		  enum leap_monitor_state state, const char *format, ...)
{
	va_list args;

	verdict->state = state;
	va_start(args, format);
	vsnprintf(verdict->text, sizeof(verdict->text), format, args);
	va_end(args);
}

/* Returns whether the stream is synced by marks, and so needs checking. */
static bool is_checked(const struct leap_monitor *monitor, size_t stream)
{
	if (monitor->by_load)
		return !monitor->header->streams[stream].host_clock;
	return monitor->window_s > 0 &&
	       monitor->header->board.sync.stream == stream;
}

static void judge_unmarked(struct leap_monitor *monitor, size_t stream)
{
	if (monitor->header->streams[stream].host_clock)
		judge(&monitor->verdicts[stream], LEAP_MONITOR_HOST,
		      "stamped by the host");
	else
		judge(&monitor->verdicts[stream], LEAP_MONITOR_COARSE,
		      "by arrival times alone (coarse-sync)");
}

struct leap_monitor *leap_monitor_make(const struct leap_header *header,
				       double window_s)
{
	struct leap_monitor *monitor = calloc(1, sizeof(*monitor));

	if (!monitor)
		return NULL;
	monitor->header = header;
	monitor->window_s = window_s;
	monitor->by_load = !strcmp(header->board.sync.line, LEAP_LINE_LOAD);
	monitor->whole_fd = monitor->fd = -1;
	monitor->over = true;
	for (size_t i = 0; i < header->stream_count; i++) {
		judge_unmarked(monitor, i);
		if (!is_checked(monitor, i))
			continue;
		monitor->over = false;
		judge(&monitor->verdicts[i], LEAP_MONITOR_WAITING,
		      "waiting for %s s of marks",
		      leap_decimals(window_s, 0).text);
	}
	return monitor;
}

static void discard(int fd)
{
	if (fd >= 0)
		close(fd);
}

void leap_monitor_free(struct leap_monitor *monitor)
{
	if (!monitor)
		return;
	discard(monitor->fd);
	discard(monitor->whole_fd);
	free(monitor->opening.at);
	free(monitor);
}

/*
 * One window ends and the next begins at a clock pair. Both get that pair,
 * because each needs two of them to find the counter's rate.
 */
static int keep_record(struct leap_monitor *monitor, const void *data,
		       size_t bytes)
{
	const struct leap_disk_frame *frame = data;
	struct leap_pair pair;
	int err =
		monitor->fd < 0 ? 0 : leap_write_all(monitor->fd, data, bytes);

	if (err || frame->type != LEAP_RECORD_PAIR)
		return err;
	memcpy(&pair, frame + 1, sizeof(pair));
	if (monitor->fd >= 0) {
		if ((double)(pair.monotonic_ns - monitor->begin_ns) / 1e9 <
		    monitor->window_s)
			return 0;
		discard(atomic_exchange(&monitor->whole_fd, monitor->fd));
		monitor->fd = -1;
		monitor->over = monitor->by_load;
	}
	if (monitor->over)
		return 0;
	monitor->begin_ns = pair.monotonic_ns;
	monitor->fd = memfd_create("leap-window", MFD_CLOEXEC);
	if (monitor->fd < 0)
		return -errno;
	err = leap_write_all(monitor->fd, monitor->opening.at,
			     monitor->opening.count);
	return err ? err : leap_write_all(monitor->fd, data, bytes);
}

void leap_monitor_feed(struct leap_monitor *monitor, const void *data,
		       size_t bytes)
{
	if (monitor->over || monitor->error)
		return;
	if (monitor->pieces++ < OPENING_PIECES)
		monitor->error = LEAP_APPEND(monitor->opening, data, bytes);
	else
		monitor->error = keep_record(monitor, data, bytes);
}

static void judge_segment(struct leap_monitor *monitor,
			  const struct leap_segment_map *map)
{
	struct leap_monitor_verdict *verdict = &monitor->verdicts[map->stream];
	bool lossy = 10 * map->edges_matched < 9 * map->marks_expected;

	if (map->method == LEAP_SYNC_WIRE)
		judge(verdict, lossy ? LEAP_MONITOR_LOSSY : LEAP_MONITOR_WIRE,
		      "by wire, %zu of %zu edges matched%s, bound %s%s",
		      map->edges_matched, map->marks_expected,
		      map->inverted ? " (inverted)" : "",
		      leap_si(map->median_err_s, "s").text,
		      lossy ? "; check the wire and its ground" : "");
	else if (map->method == LEAP_SYNC_LOAD)
		judge(verdict, LEAP_MONITOR_LOAD,
		      "by load, found at the start in rail %s, strength %s",
		      monitor->header->board.rails[map->rail].name,
		      leap_decimals(map->strength, 2).text);
	else
		judge_unmarked(monitor, map->stream);
}

static void fail_all(struct leap_monitor *monitor, const char *lead,
		     const char *cause)
{
	for (size_t i = 0; i < monitor->header->stream_count; i++)
		if (is_checked(monitor, i))
			judge(&monitor->verdicts[i], LEAP_MONITOR_FAILED,
			      "%s%s", lead, cause);
}

static void check_window(struct leap_monitor *monitor, int fd)
{
	struct leap_capture *capture = NULL;
	struct leap_sync_inputs inputs;
	struct leap_clock_map map = { 0 };
	struct leap_diag diag = { 0 };
	char path[32];
	size_t named =
		(size_t)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	if (leap_capture_open(path, &capture, &diag)) {
		fail_all(monitor, "cannot be checked: ", diag.error);
		return;
	}
	inputs = (struct leap_sync_inputs){
		.capture = capture,
		.board = &leap_capture_header(capture)->board,
		.marks = leap_capture_marks(capture),
	};
	if (leap_sync(&inputs, &map, &diag)) {
		/* Skip the "PATH: ", which would tell the user nothing. */
		size_t skip = strncmp(diag.error, path, named) ? 0 : named + 2;

		fail_all(monitor, "", diag.error + skip);
	}
	for (size_t i = 0; i < map.segments.count; i++)
		judge_segment(monitor, &map.segments.at[i]);
	leap_map_free(&map);
	leap_capture_close(capture);
}

void leap_monitor_check(struct leap_monitor *monitor)
{
	int fd = atomic_exchange(&monitor->whole_fd, -1);

	if (fd >= 0)
		check_window(monitor, fd);
	discard(fd);
	if (monitor->error)
		fail_all(monitor,
			 "cannot be checked: ", strerror(-monitor->error));
}

const struct leap_monitor_verdict *
leap_monitor_verdict(const struct leap_monitor *monitor, size_t stream)
{
	return &monitor->verdicts[stream];
}
