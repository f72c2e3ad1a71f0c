/* Goes through a curve's readings, to learn how its sensor behaves. */
#include <math.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "report/energy/curve_build.h"

#define SURVEYED_SAMPLES 65536
#define BRISK_CHANGES 20
/* A wait of this many usual ones has left out at least one sample. */
#define LATE_WAITS 1.75
/* This many have left out three, which is more than a scheduler's delay. */
#define GAP_WAITS 3.5
/* A log with no even pace has no row missing, but may still have paused. */
#define UNEVEN_WAITS 8

static int walk_blocks(const struct leap_curve *curve, struct leap_walk *walk,
		       size_t first, size_t count)
{
	int ret = 0;

	for (size_t at = first; at < first + count && !ret; at++) {
		const struct leap_piece span = leap_curve_block(curve, at);
		const struct leap_trace *trace = leap_block_trace(
			curve->reader, curve->stream, at, curve->series.rail);

		if (trace)
			ret = leap_walk_trace(
				walk, trace,
				(struct leap_stretch){ span.begin_s,
						       span.end_s });
	}
	return ret;
}

int leap_curve_walk(const struct leap_curve *curve,
		    int (*visit)(void *context,
				 const struct leap_readout *sample),
		    void *context)
{
	struct leap_walk walk = { visit, context, curve->gap_wait_s, NAN };

	return walk_blocks(curve, &walk, 0,
			   curve->axis->tracks[curve->stream]->block_count);
}

struct collection {
	double from_s; /* earlier readings are passed over */
	LEAP_ARRAY(struct leap_readout) samples;
	double opened_s; /* when the latest gap ended */
	double longest_s; /* of the stretches between gaps */
};

static int collect(void *context, const struct leap_readout *sample)
{
	struct collection *all = context;
	struct leap_readout next = *sample;

	if (sample->time_s < all->from_s)
		return 0;
	next.opens |= !all->samples.count;
	if (next.opens)
		all->opened_s = sample->time_s;
	all->longest_s =
		leap_max(all->longest_s, sample->time_s - all->opened_s);
	return all->samples.count == SURVEYED_SAMPLES ?
		       1 :
		       LEAP_PUSH(all->samples, next);
}

/*
 * Surveys the readings from `from_s` on. Returns 1 if there are more than it
 * takes, and otherwise sets `*length_s` to the longest stretch without a gap.
 */
static int survey_from(const struct leap_curve *curve,
		       const struct leap_curve_inputs *in, double from_s,
		       struct leap_survey *survey, double *length_s)
{
	const struct leap_sensor *sensor = &curve->sensor;
	struct collection all = { .from_s = from_s };
	int ret = leap_curve_walk(curve, collect, &all);
	const struct leap_survey_input input = {
		sensor->kind,
		all.samples.at,
		all.samples.count,
		in->calipers,
		in->caliper_count,
		sensor->doubtful ? sensor->response.window_s : 0
	};

	if (!ret)
		*length_s = all.longest_s;
	if (ret >= 0 && leap_survey_take(&input, survey))
		ret = -ENOMEM;
	free(all.samples.at);
	return ret;
}

/* Looks for a row of changes that each come within `brisk_s` of the last. */
struct seeker {
	double brisk_s;
	bool counts;
	double value;
	double changed_s;
	double first_s; /* of the row so far */
	size_t length;
};

static int seek(void *context, const struct leap_readout *sample)
{
	struct seeker *seeker = context;
	bool changed = sample->value != (seeker->counts ? 0 : seeker->value);

	seeker->value = sample->value;
	if (sample->opens || !changed)
		return 0;
	if (!seeker->length ||
	    sample->time_s - seeker->changed_s > seeker->brisk_s) {
		seeker->first_s = sample->time_s;
		seeker->length = 0;
	}
	seeker->changed_s = sample->time_s;
	return ++seeker->length > BRISK_CHANGES;
}

/*
 * A long recording may begin idle, where its readings change too rarely to show
 * the sensor's pace. The survey then moves to where they change much faster.
 */
static int survey_curve(const struct leap_curve *curve,
			const struct leap_curve_inputs *in,
			struct leap_survey *survey, double *length_s)
{
	int ret = survey_from(curve, in, -INFINITY, survey, length_s);
	struct seeker seeker = { .brisk_s = survey->change_s / 3,
				 .counts = curve->sensor.kind == LEAP_COUNTER ||
					   survey->counts };

	if (ret > 0 && seeker.brisk_s > survey->poll_s &&
	    leap_curve_walk(curve, seek, &seeker))
		ret = survey_from(curve, in, seeker.first_s, survey,
				  &(double){ 0 });
	return ret < 0 ? ret : 0;
}

/* The total has no sensor, and no error bound but the sum of its rails'. */
static void examine_total(const struct leap_curves *all,
			  struct leap_curve *total)
{
	const struct leap_board *board = all->source.board;

	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_curve *rail = &all->of[i];

		if (board->rails[i].part_of >= 0)
			continue;
		total->period_s = leap_max(total->period_s, rail->period_s);
		total->sensor.stepped |= rail->sensor.stepped;
		total->reach_s = rail->reach_s;
		if (rail->sensor.method != LEAP_AS_READ)
			total->sensor.method = LEAP_FROM_MEANS;
	}
}

int leap_curve_examine(const struct leap_curves *all, struct leap_curve *curve,
		       const struct leap_curve_inputs *inputs)
{
	const struct leap_axis *axis = curve->axis;
	const struct leap_stream *stream =
		&axis->header->streams[curve->stream];
	struct leap_sensor *sensor = &curve->sensor;
	struct leap_survey survey = { 0 };
	double length_s = axis->end_s - axis->begin_s;
	double usual_s;
	bool steady;

	if (curve->series.rail == LEAP_SERIES_TOTAL) {
		examine_total(all, curve);
		return 0;
	}
	*sensor = leap_sensor_of(axis->header, inputs->board, curve->series,
				 curve->stream);
	if (leap_sensor_needs_survey(axis->header, curve->stream) &&
	    survey_curve(curve, inputs, &survey, &length_s))
		return -ENOMEM;
	leap_sensor_settle(sensor, &survey, stream->rate_hz, length_s);
	/* A steady supply would pass for a slow sensor, and has no bound. */
	if (curve->series.quantity == LEAP_RAIL_VOLTAGE ||
	    curve->series.quantity == LEAP_RAIL_DOUBT) {
		sensor->method = LEAP_AS_READ;
		sensor->slack_s = 0;
	}
	curve->period_s =
		leap_max(1 / stream->rate_hz, sensor->response.update_s);
	if (stream->kind == LEAP_POINT)
		curve->reach_s = 0.5 / stream->rate_hz;
	/* A back end that polls has already said which waits are gaps. */
	steady = survey.steady && !stream->host_clock;
	/*
	 * A mean's own length is in doubt only where the others are all equal.
	 */
	if (!stream->stamped || sensor->counts ||
	    (stream->kind == LEAP_MEAN && (sensor->gapless || !steady)))
		return 0;
	usual_s = leap_max(sensor->poll_s, sensor->resolution_s);
	curve->longest_wait_s =
		(steady || stream->host_clock ? LATE_WAITS : UNEVEN_WAITS) *
		usual_s;
	if (steady)
		curve->gap_wait_s = GAP_WAITS * usual_s;
	return 0;
}

struct watcher {
	struct leap_curve *curve;
	double moved_s; /* when the counter last moved, or the gap ended */
	double seen_s; /* when it was last seen where it stood then */
};

/* What the counter gained after standing still is suspect as well. */
static int end_still(struct watcher *watcher, double end_s)
{
	const struct leap_stretch still = { watcher->moved_s, end_s };

	if (!(watcher->seen_s - watcher->moved_s >
	      leap_sensor_still_s(&watcher->curve->sensor)))
		return 0;
	return LEAP_PUSH(watcher->curve->stills, still);
}

static int watch(void *context, const struct leap_readout *sample)
{
	struct watcher *watcher = context;
	int ret = 0;

	if (sample->opens || sample->value != 0) {
		/*
		 * A counter that then gains one digit was only waiting for it.
		 */
		if (sample->opens)
			ret = end_still(watcher, watcher->seen_s);
		else if (sample->value * (sample->time_s - watcher->seen_s) >
			 1.5 * watcher->curve->sensor.digit_j)
			ret = end_still(watcher, sample->time_s);
		watcher->moved_s = sample->time_s;
	}
	watcher->seen_s = sample->time_s;
	return ret;
}

/* Returns whether the digests show a rise at every reading of a group. */
static bool keeps_rising(const struct leap_curve *curve, size_t group)
{
	struct leap_group_digest digest;

	return group >= curve->axis->tracks[curve->stream]->groups.count ||
	       (curve->has_digests &&
		leap_capture_group_digest(curve->axis->capture, curve->stream,
					  group, curve->series, &digest) &&
		!(digest.flags & LEAP_DIGEST_INCOMPLETE) && digest.min > 0);
}

/* The groups on either side of a still show when it begins and ends. */
int leap_curve_find_stills(struct leap_curve *curve)
{
	const struct leap_track *track = curve->axis->tracks[curve->stream];
	struct watcher watcher = { .curve = curve };
	struct leap_walk walk = { watch, &watcher, curve->gap_wait_s, NAN };
	int ret = 0;

	for (size_t i = 0; i < track->groups.count && !ret; i++)
		if ((i && !keeps_rising(curve, i - 1)) ||
		    !keeps_rising(curve, i) || !keeps_rising(curve, i + 1))
			ret = walk_blocks(curve, &walk,
					  track->groups.at[i].first_block,
					  track->groups.at[i].block_count);
	return ret ? ret : end_still(&watcher, watcher.seen_s);
}
