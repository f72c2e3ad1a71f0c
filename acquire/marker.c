#include "acquire/marker.h"

#include <inttypes.h>
#include <math.h>

#include "base/cpu.h"
#include "base/host.h"
#include "base/minmax.h"
#include "caliper/counter.h"

#define RING_MARKS 2048
#define BURST_COLLECT_NS 10000000
#define STEADY_COLLECT_NS 100000000
#define SILENT_NS (3600 * (int64_t)LEAP_NS_PER_S)
#define WRITES_PER_WAIT 2 /* at the least */
#define SLOWEST_WRITE_S 10e-3

static bool in_burst(const struct leap_marker *marker)
{
	return marker->made < LEAP_BURST_MARKS ||
	       marker->last_seq != UINT64_MAX;
}

/*
 * A mark whose write takes as long as the wait cannot be matched to its edge,
 * so slow writes stretch the waits of a burst.
 */
LEAP_EACH_WAKEUP static double next_wait_s(struct leap_marker *marker,
					   bool burst, double write_s)
{
	double wait_s = leap_pattern_next_s(&marker->pattern, burst);
	double stretch =
		WRITES_PER_WAIT * write_s / marker->pattern.burst_shortest_s;

	return burst ? wait_s * leap_max(stretch, 1) : wait_s;
}

static void offer_wait(const struct leap_marker *marker, int64_t until_ns)
{
	if (marker->before_wait)
		marker->before_wait(marker->context, until_ns);
}

/* A request for the last burst shortens a wait that has already begun. */
static void wait_for_edge(struct leap_marker *marker, int64_t last_ns,
			  double write_s)
{
	bool burst = in_burst(marker);
	double wait_s = next_wait_s(marker, burst, write_s);

	offer_wait(marker, last_ns + (int64_t)(wait_s * 1e9));
	while (!marker->thread.stopping) {
		int64_t due_ns = last_ns + (int64_t)(wait_s * 1e9);

		if (leap_clock_ns(CLOCK_MONOTONIC) >= due_ns)
			return;
		leap_thread_sleep(&marker->thread, due_ns);
		if (!burst && in_burst(marker)) {
			burst = true;
			wait_s = next_wait_s(marker, true, write_s);
		}
	}
}

static void keep(struct leap_marker *marker, const struct leap_mark *mark)
{
	if (!leap_ring_push(&marker->marks, mark))
		marker->lost++;
	marker->made++;
}

LEAP_EACH_WAKEUP static int make_mark(struct leap_marker *marker, bool level)
{
	struct leap_mark mark = { .seq = marker->made, .level = level };
	struct leap_line *line = marker->line;
	int ret;

	mark.before_ticks = leap_counter_read();
	ret = line->ops->write(line, level, &marker->thread.diag);
	mark.after_ticks = leap_counter_read();
	if (!ret)
		keep(marker, &mark);
	return ret;
}

LEAP_EACH_WAKEUP static int toggle(void *context)
{
	struct leap_marker *marker = context;
	double write_s = 0; /* how long a write has taken lately */

	while (marker->made < marker->last_seq) {
		int64_t begin_ns;
		double took_s;
		int ret;

		wait_for_edge(marker, leap_clock_ns(CLOCK_MONOTONIC), write_s);
		if (marker->thread.stopping)
			break;
		begin_ns = leap_clock_ns(CLOCK_MONOTONIC);
		ret = make_mark(marker, marker->made % 2 == 0);
		if (ret)
			return ret;
		took_s = (double)(leap_clock_ns(CLOCK_MONOTONIC) - begin_ns) /
			 1e9;
		write_s += (leap_min(took_s, SLOWEST_WRITE_S) - write_s) / 4;
	}
	return 0;
}

static void rest(struct leap_marker *marker, double seconds)
{
	int64_t due_ns =
		leap_clock_ns(CLOCK_MONOTONIC) + (int64_t)(seconds * 1e9);

	while (!marker->thread.stopping &&
	       leap_clock_ns(CLOCK_MONOTONIC) < due_ns)
		leap_thread_sleep(&marker->thread, due_ns);
}

static int play_load(struct leap_marker *marker)
{
	struct leap_line *line = marker->line;
	int ret = 0;

	for (int i = 0; i < LEAP_LOAD_MARKS && !ret; i++) {
		rest(marker, leap_pattern_next_s(&marker->pattern, true));
		if (marker->thread.stopping)
			return line->ops->write(line, false,
						&marker->thread.diag);
		ret = make_mark(marker, i % 2 == 0);
	}
	return ret;
}

static int switch_load(void *context)
{
	struct leap_marker *marker = context;
	int ret = play_load(marker);

	if (ret)
		return ret;
	rest(marker, marker->pattern.settle_s);
	marker->settled = true;
	while (!marker->thread.stopping && marker->last_seq == UINT64_MAX)
		leap_thread_sleep(&marker->thread,
				  leap_clock_ns(CLOCK_MONOTONIC) + SILENT_NS);
	rest(marker, marker->pattern.settle_s);
	return play_load(marker);
}

/* Marks that the line made but could not queue show as skipped numbers. */
static int take_marks(struct leap_marker *marker, uint64_t *next_seq,
		      bool wanted)
{
	struct leap_line *line = marker->line;
	struct leap_mark mark;
	int ret;

	while (!(ret = line->ops->take(line, &mark, &marker->thread.diag))) {
		if (wanted) {
			marker->lost += mark.seq - *next_seq;
			keep(marker, &mark);
		}
		*next_seq = mark.seq + 1;
	}
	return ret == -EAGAIN ? 0 : ret;
}

static int collect(void *context)
{
	struct leap_marker *marker = context;
	struct leap_line *line = marker->line;
	uint64_t next_seq = 0;
	double paced_s = 0;
	/* Discard the marks that the line made before sampling began. */
	int ret = take_marks(marker, &next_seq, false);

	while (!ret && !marker->thread.stopping &&
	       marker->made < marker->last_seq) {
		bool burst = in_burst(marker);
		double shortest_s = burst ? marker->pattern.burst_shortest_s :
					    marker->pattern.steady_shortest_s;
		int64_t due_ns = leap_clock_ns(CLOCK_MONOTONIC) +
				 (burst ? BURST_COLLECT_NS : STEADY_COLLECT_NS);

		if (shortest_s != paced_s)
			ret = line->ops->pace(line, shortest_s,
					      &marker->thread.diag);
		paced_s = shortest_s;
		offer_wait(marker, due_ns);
		leap_thread_sleep(&marker->thread, due_ns);
		if (!ret)
			ret = take_marks(marker, &next_seq, true);
	}
	return ret;
}

int leap_marker_init(struct leap_marker *marker, struct leap_line *line,
		     double rate_hz)
{
	*marker = (struct leap_marker){
		.thread = { "leap-marker", line->ops->write ? toggle : collect,
			    marker, .real_time = true },
		.line = line,
		.last_seq = UINT64_MAX,
	};
	if (line->load) {
		marker->thread.body = switch_load;
		leap_pattern_init_load(&marker->pattern, rate_hz,
				       leap_fresh_seed());
	} else {
		leap_pattern_init(&marker->pattern, rate_hz, leap_fresh_seed());
	}
	return leap_ring_init(&marker->marks, RING_MARKS,
			      sizeof(struct leap_mark));
}

double leap_marker_longest_wait_s(const struct leap_marker *marker)
{
	if (marker->line->load)
		return INFINITY;
	if (!marker->line->ops->write)
		return STEADY_COLLECT_NS / 1e9;
	return LEAP_PATTERN_SPREAD * marker->pattern.steady_shortest_s;
}

bool leap_marker_has_led_in(const struct leap_marker *marker)
{
	if (marker->line->load)
		return marker->settled;
	return marker->made >= LEAP_BURST_MARKS;
}

void leap_marker_lead_out(struct leap_marker *marker)
{
	/* An even count leaves the line low. */
	marker->last_seq = (marker->made + LEAP_BURST_MARKS + 1) / 2 * 2;
	leap_thread_wake(&marker->thread);
}

void leap_marker_warn_of_losses(const struct leap_marker *marker,
				struct leap_diag *diag)
{
	if (marker->lost)
		leap_warn(diag,
			  "%" PRIu64 " sync marks were lost in a stall; the "
			  "error bounds allow for that",
			  (uint64_t)marker->lost);
}
