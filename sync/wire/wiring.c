#include "sync/wire/wiring.h"

#include <stdlib.h>
#include <sys/param.h>

static struct leap_event as_event(const struct leap_wiring *w,
				  const struct leap_mark *mark)
{
	uint64_t origin = w->clock.origin_ticks;
	double tick_s = 1 / w->clock.ticks_per_second;

	return (struct leap_event){
		leap_ticks_since(mark->before_ticks, origin) * tick_s,
		leap_ticks_since(mark->after_ticks, origin) * tick_s,
		mark->level
	};
}

/* Stores at most `most` marks from `index` on, and returns how many. */
static size_t fetch(const struct leap_wiring *w, size_t index, size_t most,
		    struct leap_event *events)
{
	struct leap_mark one;
	const struct leap_mark *marks = &one;
	size_t count = w->ahead ? leap_ahead_marks(w->ahead, index, &marks) : 0;

	if (!count) {
		one = leap_marks_at(w->job->marks, index);
		count = 1;
	}
	count = MIN(count, most);
	for (size_t i = 0; i < count; i++)
		events[i] = as_event(w, marks + i);
	return count;
}

struct leap_event leap_wiring_mark(const struct leap_wiring *w, size_t index)
{
	struct leap_event event = { 0 };

	if (index - w->first_mark < w->marks.count)
		return w->marks.at[index - w->first_mark];
	fetch(w, index, 1, &event);
	return event;
}

static bool is_before(const struct leap_wiring *w, size_t mark, double host_s)
{
	return leap_wiring_mark(w, mark).early_s < host_s;
}

/*
 * Each distant mark costs a read of the file. The answer is usually among the
 * marks in hand, just after them, or at the very start.
 */
size_t leap_wiring_marks_before(const struct leap_wiring *w, double host_s)
{
	size_t low = MIN(w->first_mark, w->mark_count - 1);
	size_t high = low, step = 1;

	if (!is_before(w, low, host_s))
		high = low = 0;
	for (; high < w->mark_count && is_before(w, high, host_s); step *= 2) {
		low = high + 1;
		high = MIN(high + step, w->mark_count);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (is_before(w, middle, host_s))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int leap_wiring_need(struct leap_wiring *w, size_t count)
{
	if (count <= w->mark_count)
		return 0;
	w->wanted_marks = true;
	return w->finishing ? 0 : -EAGAIN;
}

int leap_wiring_load(struct leap_wiring *w, size_t from, size_t to,
		     struct leap_events *marks)
{
	size_t skipped = from - w->first_mark;
	size_t count, kept = 0;

	if (leap_wiring_need(w, to))
		return -EAGAIN;
	to = MIN(to, w->mark_count);
	count = to > from ? to - from : 0;
	if (LEAP_RESERVE(w->marks, count + 1))
		return -ENOMEM;
	if (from >= w->first_mark && skipped < w->marks.count) {
		kept = MIN(w->marks.count - skipped, count);
		memmove(w->marks.at, w->marks.at + skipped,
			kept * sizeof(*w->marks.at));
	}
	while (kept < count)
		kept += fetch(w, from + kept, count - kept, w->marks.at + kept);
	w->first_mark = from;
	w->marks.count = count;
	*marks = (struct leap_events){ w->marks.at, count };
	return 0;
}

void leap_wiring_free(struct leap_wiring *w)
{
	free(w->edges.list.at);
	free(w->edges.scratch.at);
	free(w->marks.at);
	free(w->matches.list.at);
}
