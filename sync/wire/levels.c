/*
 * Each window of samples that shows two levels casts a vote for them. Pooling
 * all samples instead would mislead if the wire idles or floats for most of the
 * capture.
 */
#include "sync/wire/levels.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/minmax.h"
#include "capture/pins.h"

/*
 * A window is the fewest whole blocks that hold more than this many scans, on
 * average. It is a design choice. A longer window is more likely to hold an
 * edge, but also to mix in a time when the wire floats.
 */
#define WINDOW_SCANS 1024
/*
 * How many of a window's samples are sorted. It is a design choice, which
 * trades time for precision. With half of them on each level, a level's median
 * has a standard error of 1.25 / sqrt(128), or 0.11, times the noise.
 */
#define PICKS 256
/*
 * The blocks that are surveyed together, from the start of the stream on. It is
 * a design choice of about two minutes. More would outvote a longer
 * disturbance, but the levels of a growing capture would settle later.
 */
#define STRETCH_BLOCKS 512
/*
 * The least distance between two levels, in standard deviations of their noise.
 * Split in two, pure noise gives 2.3 and mains hum 3.8. The margin above those
 * is a design choice: a lower limit would accept a noisier wire, which would
 * show more false edges (see CONFIRM in edges.c).
 */
#define MIN_SWING_SIGMAS 7.0
/* Half of a Gaussian lies within 0.6745 sigmas, and this is 1 / 0.6745. */
#define SIGMAS_PER_MAD 1.4826

struct survey {
	const struct leap_wire *wire;
	LEAP_ARRAY(double) window;
	struct leap_poll *poll;
};

int leap_wire_open(struct leap_wire *wire, bool is_pin)
{
	wire->reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = wire->capture });
	wire->levels =
		is_pin ? calloc(LEAP_MAX_BLOCK_SCANS, sizeof(*wire->levels)) :
			 NULL;
	return wire->reader && (wire->levels || !is_pin) ? 0 : -ENOMEM;
}

void leap_wire_close(struct leap_wire *wire)
{
	leap_block_reader_free(wire->reader);
	free(wire->levels);
}

double leap_wire_value(const struct leap_wire *wire, double code)
{
	return leap_channel_value(&wire->about->channels[wire->channel], code);
}

const void *leap_wire_codes(const struct leap_wire *wire, size_t block)
{
	const void *codes = leap_block_part(wire->reader, wire->stream, block,
					    wire->channel);
	size_t count = leap_capture_block(wire->capture, wire->stream, block)
			       .scan_count;
	enum leap_port port = wire->about->channels[wire->channel].port;
	float now = NAN;

	if (!codes || !wire->levels)
		return codes;
	for (size_t i = 0; i < count; i++) {
		enum leap_level level = leap_port_level(
			port, wire->bit,
			leap_code_at(wire->about->code, codes, i));

		/*
		 * A scan is timed by its end, where the pin has its new level.
		 */
		if (level == LEAP_LEVEL_BOTH)
			now = 1 - now;
		else if (level == LEAP_LEVEL_UNKNOWN)
			now = NAN;
		else
			now = level == LEAP_LEVEL_HIGH ? 1.0F : 0.0F;
		wire->levels[i] = now;
	}
	return wire->levels;
}

static int read_window(struct survey *survey, size_t first, size_t end)
{
	const struct leap_wire *wire = survey->wire;

	survey->window.count = 0;
	for (size_t b = first; b < end; b++) {
		size_t scans =
			leap_capture_block(wire->capture, wire->stream, b)
				.scan_count;
		const void *codes = leap_wire_codes(wire, b);

		if (!codes)
			continue;
		if (LEAP_RESERVE(survey->window, survey->window.count + scans))
			return -ENOMEM;
		for (size_t i = 0; i < scans; i++) {
			double x = leap_code_at(leap_wire_code(wire), codes, i);

			if (isfinite(x))
				survey->window.at[survey->window.count++] = x;
		}
	}
	return 0;
}

static double noise_of(const double *sorted, size_t count)
{
	double distances[PICKS];

	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(sorted[i] - sorted[count / 2]);
	return SIGMAS_PER_MAD *
	       gsl_stats_select(distances, 1, count, count / 2);
}

/*
 * Returns whether the window crosses `middle` clearly less often than its
 * samples would in random order. That would be 2 * above * below / count times,
 * as in the Wald-Wolfowitz runs test. The limit, 70 % of that, is a design
 * choice, which lies between noise and the 50 % or less of levels that last
 * four samples.
 */
static bool persists(const struct survey *survey, double middle)
{
	const double *x = survey->window.at;
	size_t count = survey->window.count;
	size_t crossings = 0;
	size_t above = 0;

	for (size_t i = 1; i < count; i++) {
		above += x[i] > middle;
		crossings += (x[i] > middle) != (x[i - 1] > middle);
	}
	return (double)crossings * (double)count <
	       1.4 * (double)above * (double)(count - above);
}

/*
 * Splits the samples halfway between the extremes that remain once `trim` are
 * dropped from each end. Returns whether the halves are two real levels.
 */
static bool split(const struct survey *survey, const double *sorted,
		  size_t count, size_t trim, struct leap_vote *vote)
{
	double middle = sorted[trim] / 2 + sorted[count - 1 - trim] / 2;
	struct leap_levels *levels = &vote->levels;
	size_t below = 0;
	double noise;

	while (below < count && sorted[below] <= middle)
		below++;
	if (!below || below == count)
		return false;
	levels->low = sorted[below / 2];
	levels->high = sorted[below + (count - below) / 2];
	levels->noise = leap_max(noise_of(sorted, below),
				 noise_of(sorted + below, count - below));
	vote->weight = leap_min((double)below, (double)(count - below));

	/*
	 * Flicker between adjacent codes is noise, with a deviation of up to
	 * half a code. But a channel with only the codes 0 and 1 is logic.
	 */
	noise = levels->noise;
	if (survey->wire->about->code != LEAP_F64 &&
	    survey->wire->about->code != LEAP_F32 &&
	    !(sorted[0] == 0 && sorted[count - 1] == 1))
		noise = leap_max(noise, 0.5);
	return isfinite(levels->high - levels->low) &&
	       levels->high - levels->low > MIN_SWING_SIGMAS * noise &&
	       persists(survey, middle);
}

static void judge_window(struct survey *survey)
{
	size_t total = survey->window.count;
	size_t count = total < PICKS ? total : PICKS;
	double sorted[PICKS];

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		sorted[i] = survey->window.at[i * total / count];
	gsl_sort(sorted, 1, count);

	/*
	 * A deep trim ignores spikes, and a shallow one finds a brief pulse.
	 * The steps are a design choice, and trim 42, 14, 4 and 1 of 256
	 * samples.
	 */
	for (size_t trim = count / 6; trim; trim /= 3) {
		if (split(survey, sorted, count, trim,
			  &survey->poll->votes[survey->poll->vote_count])) {
			survey->poll->vote_count++;
			return;
		}
	}
	if (!survey->poll->rests++)
		survey->poll->resting =
			(struct leap_levels){ sorted[count / 2],
					      sorted[count / 2],
					      noise_of(sorted, count) };
}

/* Returns the levels whose swing is the weighted median of all the votes. */
static struct leap_levels elect(const struct leap_vote *votes, size_t count)
{
	double best_cost = INFINITY;
	size_t best = 0;

	for (size_t i = 0; i < count; i++) {
		const struct leap_levels *a = &votes[i].levels;
		double cost = 0;

		for (size_t j = 0; j < count; j++) {
			const struct leap_levels *b = &votes[j].levels;

			cost += votes[j].weight *
				fabs((a->high - a->low) - (b->high - b->low));
		}
		if (cost < best_cost) {
			best_cost = cost;
			best = i;
		}
	}
	return votes[best].levels;
}

/* Visits the windows by ever finer strides, so that votes are spread out. */
static int take_votes(struct survey *survey, size_t first, size_t blocks,
		      uint64_t scans)
{
	size_t each =
		1 + (size_t)((uint64_t)blocks * WINDOW_SCANS / (scans + 1));
	size_t windows = (blocks + each - 1) / each;
	size_t top = 1;

	while (top < windows)
		top *= 2;
	for (size_t stride = top; stride; stride /= 2) {
		for (size_t w = stride % top; w < windows; w += 2 * stride) {
			if (read_window(survey, first + w * each,
					first + MIN((w + 1) * each, blocks)))
				return -ENOMEM;
			judge_window(survey);
			if (survey->poll->vote_count == LEAP_VOTES)
				return 0;
		}
	}
	return 0;
}

static int survey_stretch(struct survey *survey, size_t blocks)
{
	const struct leap_wire *wire = survey->wire;
	size_t first = survey->poll->next_block;
	uint64_t scans = 0;

	for (size_t b = first; b < first + blocks; b++)
		scans += leap_capture_block(wire->capture, wire->stream, b)
				 .scan_count;
	survey->poll->next_block += blocks;
	return take_votes(survey, first, blocks, scans);
}

static struct leap_levels result_of(const struct leap_poll *poll)
{
	if (poll->vote_count)
		return elect(poll->votes, poll->vote_count);
	return poll->rests ? poll->resting :
			     (struct leap_levels){ NAN, NAN, 0 };
}

int leap_levels_find(const struct leap_wire *wire, struct leap_poll *settled,
		     struct leap_levels *levels)
{
	size_t end =
		leap_capture_track(wire->capture, wire->stream)->block_count;
	struct leap_poll poll = *settled;
	struct survey survey = { .wire = wire, .poll = &poll };
	int err = 0;

	while (!err && poll.vote_count < LEAP_VOTES && poll.next_block < end) {
		size_t blocks = MIN(end - poll.next_block, STRETCH_BLOCKS);

		err = survey_stretch(&survey, blocks);
		if (!err && blocks == STRETCH_BLOCKS)
			*settled = poll;
	}
	*levels = result_of(&poll);
	free(survey.window.at);
	return err;
}

int leap_levels_find_overall(const struct leap_wire *wire,
			     struct leap_levels *levels)
{
	const struct leap_track *track =
		leap_capture_track(wire->capture, wire->stream);
	struct leap_poll poll = { 0 };
	struct survey survey = { .wire = wire, .poll = &poll };
	int err = take_votes(&survey, 0, track->block_count, track->scan_count);

	*levels = result_of(&poll);
	free(survey.window.at);
	return err;
}
