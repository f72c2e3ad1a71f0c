/*
 * A stretch is scanned without knowing what the wire was doing before it. Any
 * sample at rest settles that, so the scan has nearly always the tracker's own
 * state. A block is used only if it has.
 */
#include "sync/wire/ahead.h"

#include <stdlib.h>
#include <sys/param.h>

/*
 * A stretch has this many groups, or two minutes, which is more than a step's
 * marks reach past its edges. So the tracker stays one stretch behind.
 */
#define GROUPS 4
#define MOST_EVENTS 8192 /* of each kind in a stretch; thrice the usual */

static const struct leap_ahead_stretch *nth(const struct leap_ahead *ahead,
					    size_t n)
{
	return &ahead->stretches[n % LEAP_STRETCHES];
}

struct leap_ahead_stretch *leap_ahead_begin(struct leap_ahead *ahead,
					    const struct leap_wire *wire,
					    size_t block)
{
	const struct leap_track *track =
		leap_capture_track(wire->capture, wire->stream);
	struct leap_ahead_stretch *stretch;
	size_t group;

	while (ahead->passed < ahead->finished &&
	       nth(ahead, ahead->passed)->end_block <= block)
		ahead->passed++;
	if (ahead->next_block == ahead->end_block ||
	    ahead->begun - ahead->passed == LEAP_STRETCHES)
		return NULL;
	group = GROUPS + leap_capture_group_of(wire->capture, wire->stream,
					       ahead->next_block);
	stretch = &ahead->stretches[ahead->begun++ % LEAP_STRETCHES];
	stretch->first_block = ahead->next_block;
	stretch->end_block = ahead->end_block;
	if (group < track->groups.count)
		stretch->end_block = MIN(stretch->end_block,
					 track->groups.at[group].first_block);
	ahead->next_block = stretch->end_block;
	return stretch;
}

static void read_marks(struct leap_ahead_stretch *stretch,
		       const struct leap_wire *wire,
		       const struct leap_marks *marks)
{
	size_t from = leap_capture_marks_before(wire->capture, wire->stream,
						stretch->first_block);
	size_t to = leap_capture_marks_before(wire->capture, wire->stream,
					      stretch->end_block);
	size_t count = MIN(to - from, MOST_EVENTS);

	stretch->first_mark = from;
	if (LEAP_RESERVE(stretch->marks, count))
		return;
	for (size_t i = 0; i < count; i++)
		stretch->marks.at[i] = leap_marks_at(marks, from + i);
	stretch->marks.count = count;
}

void leap_stretch_read(struct leap_ahead_stretch *stretch,
		       const struct leap_wire *wire,
		       const struct leap_levels *levels,
		       const struct leap_marks *marks)
{
	struct leap_scan *scan = &stretch->scan;

	scan->next_block = stretch->first_block;
	scan->state = (struct leap_wire_state){ 0 };
	scan->damaged_blocks = 0;
	scan->crossings.count = stretch->notes.count = stretch->marks.count = 0;
	while (scan->next_block < stretch->end_block &&
	       scan->crossings.count < MOST_EVENTS &&
	       !leap_scan_block(scan, wire, levels)) {
		const struct leap_scan_note note = { scan->state,
						     scan->crossings.count,
						     scan->damaged_blocks };

		if (LEAP_PUSH(stretch->notes, note))
			break;
	}
	if (marks)
		read_marks(stretch, wire, marks);
}

bool leap_ahead_is_behind(const struct leap_ahead *ahead, size_t block)
{
	if (ahead->finished == ahead->begun &&
	    ahead->next_block == ahead->end_block)
		return false;
	return ahead->finished == ahead->passed ||
	       block >= nth(ahead, ahead->finished - 1)->first_block;
}

/* Returns whether a scan in `state` would find the same in block `i`. */
static bool agrees(const struct leap_ahead_stretch *stretch, size_t i,
		   const struct leap_wire_state *state)
{
	const struct leap_wire_state *own = &stretch->notes.at[i - !!i].state;

	if (!own->started || !state->started)
		return false;
	if (!i)
		return stretch->scan.opened_at_rest &&
		       stretch->scan.opened_high == state->high;
	return own->high == state->high && !own->crossed && !state->crossed &&
	       own->rest_s == state->rest_s &&
	       own->previous_s == state->previous_s;
}

static int adopt(const struct leap_ahead_stretch *stretch, size_t i,
		 struct leap_scan *scan)
{
	const struct leap_scan_note *note = &stretch->notes.at[i];
	size_t first = i ? note[-1].crossings : 0;

	scan->next_block++;
	scan->state = note->state;
	scan->damaged_blocks +=
		note->damaged_blocks - (i ? note[-1].damaged_blocks : 0);
	if (first == note->crossings)
		return 0;
	return LEAP_APPEND(scan->crossings, stretch->scan.crossings.at + first,
			   note->crossings - first);
}

int leap_ahead_scan(const struct leap_ahead *ahead, struct leap_scan *scan)
{
	for (size_t n = ahead->passed; n < ahead->finished; n++) {
		const struct leap_ahead_stretch *stretch = nth(ahead, n);
		size_t i = scan->next_block - stretch->first_block;

		if (i < stretch->notes.count &&
		    agrees(stretch, i, &scan->state))
			return adopt(stretch, i, scan);
	}
	return -ENOENT;
}

size_t leap_ahead_marks(const struct leap_ahead *ahead, size_t index,
			const struct leap_mark **marks)
{
	for (size_t n = ahead->passed; n < ahead->finished; n++) {
		const struct leap_ahead_stretch *stretch = nth(ahead, n);
		size_t i = index - stretch->first_mark;

		if (i < stretch->marks.count) {
			*marks = stretch->marks.at + i;
			return stretch->marks.count - i;
		}
	}
	return 0;
}

void leap_ahead_free(struct leap_ahead *ahead)
{
	for (size_t i = 0; i < LEAP_STRETCHES; i++) {
		free(ahead->stretches[i].scan.crossings.at);
		free(ahead->stretches[i].notes.at);
		free(ahead->stretches[i].marks.at);
	}
}
