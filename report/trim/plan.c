/* Chooses what is kept of each stream, and describes the new capture. */
#include <stdlib.h>
#include <xxhash.h>

#include "base/number.h"
#include "report/energy/curve.h"
#include "report/trim/trim.h"

/* A stretch keeps so many readings beyond each end, for the bounds there. */
#define SPARE_READINGS 3
/* A rebuilt curve settles only some way from where its readings end. */
#define SPARE_REBUILT_READINGS 20
#define SLOWEST_HZ 1e-6
#define FASTEST_HZ 1e6

int leap_trim_go_on(const struct leap_trim *job)
{
	return job->must_stop() ? leap_fail(job->diag, -EINTR,
					    "stopped, so nothing was made") :
				  0;
}

void leap_trim_end(struct leap_trim *job)
{
	free(job->header);
	leap_hash_free(&job->broken);
	leap_hash_free(&job->started);
}

static int choose_stretch(struct leap_trim *job)
{
	const struct leap_axis *axis = job->report->axis;
	struct leap_trimming *trim = &job->header->trim;
	double begin_s = leap_axis_to_capture(axis, axis->begin_s);
	double end_s = leap_axis_to_capture(axis, axis->end_s);
	double from_s = job->options.from_s, to_s = job->options.to_s;

	if (from_s >= end_s - LEAP_ROUNDING_S ||
	    to_s <= begin_s + LEAP_ROUNDING_S)
		return leap_fail(job->diag, -EINVAL,
				 "%s: its samples span %s to %s s, and none "
				 "lies between --from and --to; give times as "
				 "the column start_s has them",
				 job->original->folder.text,
				 leap_decimals(begin_s, 3).text,
				 leap_decimals(end_s, 3).text);
	if (from_s > begin_s + LEAP_ROUNDING_S)
		trim->from_s = from_s;
	else
		from_s = -INFINITY;
	if (to_s < end_s - LEAP_ROUNDING_S)
		trim->to_s = to_s;
	else
		to_s = INFINITY;
	job->cuts = isfinite(from_s) || isfinite(to_s);
	job->kept = (struct leap_stretch){ leap_axis_from_capture(axis, from_s),
					   leap_axis_from_capture(axis, to_s) };
	if (job->cuts || job->options.rate_hz > 0)
		return 0;
	return leap_fail(job->diag, -EINVAL,
			 "%s: its samples span %s to %s s, so nothing would be "
			 "left out; give a shorter stretch, or --rate",
			 job->original->folder.text,
			 leap_decimals(begin_s, 3).text,
			 leap_decimals(end_s, 3).text);
}

static int check_rate(const struct leap_trim *job)
{
	const struct leap_header *header = job->report->axis->header;
	double rate_hz = job->options.rate_hz;
	double fastest_hz = 0;

	for (size_t i = 0; i < header->stream_count; i++)
		fastest_hz = fmax(fastest_hz, header->streams[i].rate_hz);
	if (rate_hz >= fastest_hz)
		return leap_fail(job->diag, -EINVAL,
				 "%s: its own rate is %s Hz, so means at %s Hz "
				 "would save nothing; give a lower --rate, or "
				 "only --from and --to",
				 job->original->folder.text,
				 leap_digits(fastest_hz, 9).text,
				 leap_digits(rate_hz, 9).text);
	if (rate_hz > 0 && (rate_hz < SLOWEST_HZ || rate_hz > FASTEST_HZ))
		return leap_fail(job->diag, -EINVAL,
				 "--rate must be from 0.000001 to 1000000 Hz");
	return 0;
}

static double spare_s(const struct leap_report *report, size_t stream)
{
	double most_s = 0;

	for (size_t i = 0; i < report->board->rail_count; i++) {
		const struct leap_sensor *sensor =
			&leap_report_sensed_curve(report, i)->sensor;
		double readings = sensor->method == LEAP_AS_READ ?
					  SPARE_READINGS :
					  SPARE_REBUILT_READINGS;

		if (report->board->rails[i].stream == stream)
			most_s = fmax(most_s, readings * sensor->resolution_s +
						      sensor->shift_s +
						      sensor->early_s +
						      sensor->late_s);
	}
	return most_s;
}

/* Returns a time on the axis as one of a segment, or that segment's nearest. */
static double within_segment(const struct leap_axis *axis, size_t stream,
			     size_t segment, double axis_s)
{
	const struct leap_segment *whole =
		&axis->tracks[stream]->segments.at[segment];

	if (axis->mapped && isfinite(axis_s))
		axis_s = leap_map_at_host(
				 leap_map_find(axis->map, stream, segment),
				 axis_s)
				 .stream_s;
	return fmin(fmax(axis_s, whole->begin_s), whole->end_s);
}

static double timing_err_s(const struct leap_axis *axis, size_t stream,
			   double axis_s)
{
	const struct leap_place place = { .axis_s = axis_s };

	return isfinite(axis_s) ?
		       leap_axis_err_s(axis, stream, &place, &(bool){ false }) :
		       0;
}

static struct leap_trim_part part_of(const struct leap_trim *job, size_t stream)
{
	const struct leap_axis *axis = job->report->axis;
	const struct leap_track *track = axis->tracks[stream];
	const struct leap_segment *segments = track->segments.at;
	double spare = spare_s(job->report, stream);
	double from_s = job->kept.begin_s - spare -
			timing_err_s(axis, stream, job->kept.begin_s);
	double to_s = job->kept.end_s + spare +
		      timing_err_s(axis, stream, job->kept.end_s);
	size_t first = 0, last;

	while (first + 1 < track->segments.count &&
	       leap_axis_from_stream(axis, stream, first + 1,
				     segments[first + 1].begin_s) <= from_s)
		first++;
	for (last = first; last + 1 < track->segments.count; last++)
		if (leap_axis_from_stream(axis, stream, last,
					  segments[last].end_s) >= to_s)
			break;
	return (struct leap_trim_part){
		first, last, within_segment(axis, stream, first, from_s),
		within_segment(axis, stream, last, to_s)
	};
}

struct leap_stretch leap_trim_span(const struct leap_trim *job, size_t stream,
				   size_t segment)
{
	const struct leap_trim_part *part = &job->parts[stream];
	const struct leap_segment *whole =
		&job->report->axis->tracks[stream]->segments.at[segment];

	return (struct leap_stretch){
		segment == part->first_segment ? part->from_s : whole->begin_s,
		segment == part->last_segment ? part->to_s : whole->end_s
	};
}

/* A stretch may be too short, or too idle, to show a sensor's pace again. */
static void state_updates(const struct leap_report *report,
			  struct leap_board *board)
{
	for (size_t i = 0; i < board->rail_count; i++) {
		const struct leap_sensor *sensor =
			&leap_report_sensed_curve(report, i)->sensor;
		struct leap_response *response = &board->rails[i].response;

		if (!(sensor->measured_update_s > 0) ||
		    sensor->measured_update_s != sensor->response.update_s)
			continue;
		response->update_s = sensor->measured_update_s;
		response->stated |= 1U << LEAP_UPDATE;
	}
}

static struct leap_input add_channel(struct leap_stream *stream,
				     const char *unit, size_t rail,
				     const struct leap_tolerance *accuracy)
{
	struct leap_channel *channel = &stream->channels[stream->channel_count];
	struct leap_input input = leap_input_plain(0);

	*channel = leap_channel_plain((int)stream->channel_count++);
	channel->tolerance = *accuracy;
	snprintf(channel->name, sizeof(channel->name), "%s of rail %zu", unit,
		 rail);
	memcpy(input.column, channel->name, sizeof(input.column));
	return input;
}

/* A measured supply takes three channels, for a mean of products. */
static int average_rail(const struct leap_trim *job, struct leap_rail *rail)
{
	struct leap_stream *stream = &job->header->streams[rail->stream];
	bool amps = rail->sense <= LEAP_SENSE_CURRENT;
	size_t number = (size_t)(rail - job->header->board.rails);

	if (stream->channel_count + (rail->supply.present ? 3 : 1) >
	    LEAP_MAX_CHANNELS)
		return leap_fail(
			job->diag, -E2BIG,
			"%s: the means of %s would need more than %d "
			"channels, at three for each rail whose supply "
			"is measured; give only --from and --to",
			job->original->folder.text, stream->device,
			LEAP_MAX_CHANNELS);
	rail->chip = (struct leap_chip){ 0 };
	rail->ohms = 0;
	rail->sense = amps ? LEAP_SENSE_CURRENT : LEAP_SENSE_POWER;
	rail->response = (struct leap_response){ .stated = 1U << LEAP_UPDATE };
	rail->input =
		add_channel(stream, amps ? "A" : "W", number, &rail->accuracy);
	if (!rail->supply.present)
		return 0;
	rail->supply = add_channel(stream, "V", number, &rail->supply_accuracy);
	add_channel(stream, "AV", number, &(struct leap_tolerance){ 0 });
	stream->channels[stream->channel_count - 1].covariance = true;
	return 0;
}

static int describe_means(struct leap_trim *job)
{
	struct leap_header *header = job->header;
	struct leap_board *board = &header->board;
	int ret = 0;

	job->tally.lacks_pins = board->pin_count;
	header->trim.was_regular = !header->streams->stamped;
	board->pin_count = 0;
	board->rate_hz = 0;
	board->sync = (struct leap_board_sync){ 0 };
	for (size_t i = 0; i < header->stream_count; i++) {
		struct leap_stream *stream = &header->streams[i];

		header->trim.sampled_hz[i] = stream->rate_hz;
		stream->kind = LEAP_MEAN;
		stream->code = LEAP_F32;
		stream->stamped = true;
		stream->channel_count = 0;
	}
	for (size_t i = 0; i < board->rail_count && !ret; i++)
		ret = average_rail(job, &board->rails[i]);
	/* A device that has no rails may still keep the capture's clock. */
	for (size_t i = 0; i < header->stream_count; i++)
		if (!header->streams[i].channel_count)
			add_channel(&header->streams[i], "none", 0,
				    &(struct leap_tolerance){ 0 });
	return ret ? ret :
		     leap_board_bind(board, header->streams,
				     header->stream_count,
				     job->original->folder.text, job->diag);
}

int leap_trim_plan(struct leap_trim *job)
{
	const struct leap_axis *axis = job->report->axis;
	struct leap_header *header = job->header = malloc(sizeof(*header));
	struct leap_trimming *trim = &header->trim;
	double rate_hz = job->options.rate_hz;
	int ret;

	if (!header)
		return leap_fail_memory(job->diag);
	*header = *axis->header;
	if (!trim->id)
		*trim = (struct leap_trimming){
			.origin = leap_capture_fingerprint(axis->capture),
			.from_s = -INFINITY,
			.to_s = INFINITY,
		};
	ret = check_rate(job);
	if (!ret)
		ret = choose_stretch(job);
	if (!ret && rate_hz > 0 && !(trim->rate_hz > 0))
		ret = describe_means(job);
	if (ret)
		return ret;
	if (rate_hz > 0)
		trim->rate_hz = rate_hz;
	if (!(trim->rate_hz > 0))
		state_updates(job->report, &header->board);
	for (size_t i = 0; i < header->stream_count; i++) {
		double *own_hz = &header->streams[i].rate_hz;

		job->parts[i] = part_of(job, i);
		if (rate_hz > 0)
			*own_hz = fmin(*own_hz, rate_hz);
	}
	trim->offset_s = axis->offsets_s[job->parts->first_segment];
	trim->offset_err_s = axis->offset_errs_s[job->parts->first_segment];
	trim->id =
		XXH3_64bits_withSeed(&job->options, sizeof(job->options),
				     leap_capture_fingerprint(axis->capture)) |
		1;
	return 0;
}
