#include "sync/wire/wiring.h"

#include <stdlib.h>
#include <sys/param.h>

struct leap_event leap_wiring_mark(const struct leap_wiring *w, size_t index)
{
	struct leap_mark mark = leap_marks_at(w->job->marks, index);

	return (struct leap_event){
		leap_map_host_s(&w->clock, mark.before_ticks),
		leap_map_host_s(&w->clock, mark.after_ticks), mark.level
	};
}

size_t leap_wiring_marks_before(const struct leap_wiring *w, double host_s)
{
	size_t low = 0, high = w->mark_count;

	/* A mark that is in hand costs no reading, and is usually near. */
	if (w->marks.count && w->marks.at[0].early_s < host_s)
		low = w->first_mark;
	if (w->marks.count && w->marks.at[w->marks.count - 1].early_s >= host_s)
		high = w->first_mark + w->marks.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (leap_wiring_mark(w, middle).early_s < host_s)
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
	for (size_t i = kept; i < count; i++)
		w->marks.at[i] = leap_wiring_mark(w, from + i);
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
