#include "capture/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/minmax.h"
#include "capture/simd.h"

static bool senses_current(const struct leap_rail *rail)
{
	return rail->sense == LEAP_SENSE_SHUNT ||
	       rail->sense == LEAP_SENSE_CURRENT;
}

/* Returns the stream that holds all of the total, or SIZE_MAX if none does. */
static size_t total_stream(const struct leap_board *board)
{
	size_t stream = SIZE_MAX;

	for (size_t i = 0; i < board->rail_count; i++) {
		if (board->rails[i].part_of >= 0)
			continue;
		if (stream != SIZE_MAX && stream != board->rails[i].stream)
			return SIZE_MAX;
		stream = board->rails[i].stream;
	}
	return leap_board_has_total(board) ? stream : SIZE_MAX;
}

const char *leap_series_missing(const struct leap_board *board,
				struct leap_series series)
{
	const struct leap_rail *rail = board->rails + series.rail;

	if (series.rail == LEAP_SERIES_TOTAL &&
	    series.quantity != LEAP_RAIL_POWER)
		return "only power adds up across rails";
	if (series.rail == LEAP_SERIES_TOTAL)
		return total_stream(board) == SIZE_MAX ?
			       "the board has no total in one stream" :
			       NULL;
	if (series.quantity == LEAP_RAIL_DOUBT)
		return rail->doubt.present ? NULL : "its samples have no doubt";
	if (series.quantity != LEAP_RAIL_POWER && !senses_current(rail))
		return "its sensor gives only power or energy";
	if (series.quantity == LEAP_RAIL_VOLTAGE && !rail->supply.present)
		return leap_rail_is_current_only(rail) ?
			       "its supply is unknown" :
			       "its supply is assumed, not measured";
	return NULL;
}

size_t leap_series_list(const struct leap_board *board, size_t stream,
			enum leap_rail_quantity quantity,
			size_t rails[LEAP_MAX_SERIES])
{
	size_t count = 0;

	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].stream == stream &&
		    !leap_series_missing(board,
					 (struct leap_series){ i, quantity }))
			rails[count++] = i;
	if (quantity == LEAP_RAIL_POWER && total_stream(board) == stream)
		rails[count++] = LEAP_SERIES_TOTAL;
	return count;
}

size_t leap_series_inputs(const struct leap_board *board,
			  struct leap_series series,
			  const struct leap_input *inputs[LEAP_SERIES_INPUTS])
{
	const struct leap_rail *rail = &board->rails[series.rail];

	inputs[0] = series.quantity == LEAP_RAIL_VOLTAGE ? &rail->supply :
							   &rail->input;
	if (series.quantity == LEAP_RAIL_DOUBT)
		inputs[0] = &rail->doubt;
	inputs[1] = &rail->supply;
	inputs[2] = &rail->covariance;
	if (series.quantity != LEAP_RAIL_POWER || !rail->supply.present)
		return 1;
	return rail->covariance.present ? 3 : 2;
}

static void take_slower(struct leap_response *response,
			const struct leap_response *other)
{
	for (size_t key = 0; key < LEAP_RESPONSE_KEYS; key++)
		response->of_s[key] =
			leap_max(response->of_s[key], other->of_s[key]);
}

struct leap_response leap_series_response(const struct leap_board *board,
					  struct leap_series series,
					  const struct leap_stream *stream)
{
	struct leap_response response = { 0 };
	const struct leap_input *inputs[LEAP_SERIES_INPUTS];

	for (size_t n = leap_series_inputs(board, series, inputs); n--;)
		take_slower(&response,
			    &stream->channels[inputs[n]->channel].response);
	leap_response_override(&response, &board->rails[series.rail].response);
	return response;
}

const char *leap_rail_name(const struct leap_board *board, size_t rail)
{
	return rail < board->rail_count ? board->rails[rail].name :
					  LEAP_TOTAL_RAIL;
}

bool leap_rail_assumes_supply(const struct leap_rail *rail)
{
	return !rail->supply.present && senses_current(rail) &&
	       !isnan(rail->supply_v);
}

bool leap_rail_is_current_only(const struct leap_rail *rail)
{
	return !rail->supply.present && senses_current(rail) &&
	       isnan(rail->supply_v);
}

bool leap_rail_lacks_power(const struct leap_board *board, size_t rail)
{
	if (rail < board->rail_count)
		return leap_rail_is_current_only(&board->rails[rail]);
	for (size_t i = 0; i < board->rail_count; i++)
		if (board->rails[i].part_of < 0 &&
		    leap_rail_is_current_only(&board->rails[i]))
			return true;
	return false;
}

size_t
leap_series_list_others(const struct leap_board *board, size_t stream,
			struct leap_series others[LEAP_MAX_OTHER_DIGESTS])
{
	size_t rails[LEAP_MAX_SERIES];
	size_t count = 0;

	for (enum leap_rail_quantity quantity = LEAP_RAIL_CURRENT;
	     quantity < LEAP_STORED_QUANTITIES; quantity++) {
		size_t listed =
			leap_series_list(board, stream, quantity, rails);

		for (size_t i = 0; i < listed; i++)
			if (quantity != LEAP_RAIL_CURRENT ||
			    !leap_rail_assumes_supply(&board->rails[rails[i]]))
				others[count++] =
					(struct leap_series){ rails[i],
							      quantity };
	}
	return count;
}

int leap_trace_init(struct leap_trace *trace)
{
	const size_t room = (size_t)LEAP_MAX_BLOCK_SCANS + 1;
	double *all = malloc(room * (4 * sizeof(double) + sizeof(bool)));

	*trace = (struct leap_trace){ 0 };
	if (!all)
		return -ENOMEM;
	trace->time_s = all;
	trace->values = all + room;
	trace->scratch[0] = all + 2 * room;
	trace->scratch[1] = all + 3 * room;
	trace->clipped = (bool *)(all + 4 * room);
	return 0;
}

void leap_trace_free(struct leap_trace *trace)
{
	free(trace->time_s);
	*trace = (struct leap_trace){ 0 };
}

void leap_trace_set_times(struct leap_trace *trace,
			  const struct leap_raw_block *block)
{
	const struct leap_stream *stream = block->stream;
	size_t times = block->scan_count;
	size_t i = 0;

	if (stream->stamped) {
		for (; i < times; i++)
			trace->time_s[i] = (double)block->stamps_ns[i] / 1e9;
	} else {
		times += stream->kind == LEAP_MEAN;
		i = LEAP_WIDE(leap_wide_times((double)block->first_index,
					      stream->rate_hz, times,
					      trace->time_s));
		for (; i < times; i++)
			trace->time_s[i] = (double)(block->first_index + i) /
					   stream->rate_hz;
	}
	trace->held = stream->kind != LEAP_POINT;
	trace->count = times - trace->held;
}

/* Moves a channel that was converted late back to the times of its scans. */
static void undo_skew(double *values, size_t count, double skew_scans)
{
	for (size_t i = count; i-- > 1;)
		if (isfinite(values[i - 1]))
			values[i] -= skew_scans * (values[i] - values[i - 1]);
}

/*
 * Turns a counter's readings into rates. A fall is taken for one wrap, and
 * gives an unknown rate if the modulus is not known.
 */
static void differentiate(const struct leap_trace *trace, double *values,
			  const struct leap_channel *channel)
{
	double modulus = channel->wrap * channel->terms[1];

	for (size_t i = 0; i < trace->count; i++) {
		double rise = values[i + 1] - values[i];

		if (rise < 0)
			rise += modulus;
		values[i] = rise < 0 ? NAN :
				       rise / (trace->time_s[i + 1] -
					       trace->time_s[i]);
	}
}

static void rescale(double *values, size_t count, double offset, double scale)
{
	size_t i;

	if (offset == 0 && scale == 1)
		return;
	i = LEAP_WIDE(leap_wide_scale(values, count, offset, scale));
	for (; i < count; i++)
		values[i] = (values[i] - offset) * scale;
}

/*
 * Decodes one input into `values`, times `factor`, and marks the trace where it
 * is clipped.
 */
static void read_input(struct leap_trace *trace,
		       const struct leap_raw_block *block,
		       const struct leap_input *input, double factor,
		       double *values)
{
	const struct leap_stream *stream = block->stream;
	const struct leap_channel *channel = &stream->channels[input->channel];
	const char *codes = block->codes[input->channel];
	struct leap_rescaling by = { input->offset, factor / input->gain };
	bool skewed = channel->skew_s != 0 && !trace->held && !stream->stamped;
	size_t code_bytes = leap_code_bytes(stream->code);
	size_t count = trace->count;
	size_t done = 0;

	if (stream->kind == LEAP_COUNTER) {
		leap_stream_decode(stream, input->channel, codes,
				   block->scan_count, values);
		differentiate(trace, values, channel);
		rescale(values, count, 0, by.scale);
		return;
	}
	/* A stamped mean's first scan only opens an interval. */
	codes += (block->scan_count - count) * code_bytes;
	leap_stream_find_clipped(stream, input->channel, codes, count,
				 trace->clipped);
	if (!skewed && channel->term_count == 2)
		done = LEAP_WIDE(leap_wide_decode(stream->code, codes, count,
						  channel, by, values));
	leap_stream_decode(stream, input->channel, codes + done * code_bytes,
			   count - done, values + done);
	if (skewed)
		undo_skew(values, count, channel->skew_s * stream->rate_hz);
	rescale(values + done, count - done, by.offset, by.scale);
}

/* Adds values[i] * scale to the trace, times by[i] unless `by` is NULL. */
static void add_values(struct leap_trace *trace, const double *values,
		       const double *by, double scale)
{
	size_t i = LEAP_WIDE(
		leap_wide_add(trace->values, values, by, trace->count, scale));

	for (; i < trace->count; i++)
		trace->values[i] += values[i] * scale * (by ? by[i] : 1);
}

void leap_trace_clear(struct leap_trace *trace)
{
	memset(trace->values, 0, trace->count * sizeof(*trace->values));
	memset(trace->clipped, 0, trace->count * sizeof(*trace->clipped));
}

void leap_trace_set_values(struct leap_trace *trace,
			   const struct leap_raw_block *block,
			   const struct leap_board *board,
			   struct leap_series series)
{
	const struct leap_rail *rail = &board->rails[series.rail];
	const struct leap_input *inputs[LEAP_SERIES_INPUTS];
	size_t count = leap_series_inputs(board, series, inputs);
	double scale = 1;

	if (series.quantity != LEAP_RAIL_VOLTAGE &&
	    rail->sense == LEAP_SENSE_SHUNT)
		scale = 1 / rail->ohms;
	if (series.quantity != LEAP_RAIL_POWER) {
		memset(trace->clipped, 0,
		       trace->count * sizeof(*trace->clipped));
		read_input(trace, block, inputs[0], scale, trace->values);
		return;
	}
	if (senses_current(rail) && !rail->supply.present)
		scale *= rail->supply_v;
	leap_trace_clear(trace);
	if (count > 2)
		read_input(trace, block, inputs[2], scale, trace->values);
	for (size_t i = 0; i < count && i < 2; i++)
		read_input(trace, block, inputs[i], 1, trace->scratch[i]);
	add_values(trace, trace->scratch[0],
		   count > 1 ? trace->scratch[1] : NULL, scale);
}

void leap_trace_add(struct leap_trace *total, const struct leap_trace *rail)
{
	add_values(total, rail->values, NULL, 1);
	if (!memchr(rail->clipped, true, rail->count))
		return;
	for (size_t i = 0; i < rail->count; i++)
		total->clipped[i] |= rail->clipped[i];
}

struct leap_digest leap_trace_digest(const struct leap_trace *trace,
				     size_t from, size_t to)
{
	const struct leap_digest unknown = { .flags = LEAP_DIGEST_INCOMPLETE };
	const double *time_s = trace->time_s + from;
	const double *values = trace->values + from;
	size_t cells = to - from - !trace->held;
	struct leap_lanes lanes = { 0 };
	struct leap_digest sum = { 0 };
	size_t i;

	if (from >= to)
		return unknown;
	sum.first = *values;
	sum.last = lanes.min = lanes.max = trace->values[to - 1];
	i = LEAP_WIDE(
		leap_wide_sum(time_s, values, cells, trace->held, &lanes));
	for (; i < cells; i++) {
		double mean = trace->held ? values[i] :
					    (values[i] + values[i + 1]) / 2;

		lanes.min = leap_min(values[i], lanes.min);
		lanes.max = leap_max(values[i], lanes.max);
		lanes.integral[i % LEAP_LANES] +=
			mean * (time_s[i + 1] - time_s[i]);
	}
	sum.integral = (lanes.integral[0] + lanes.integral[1]) +
		       (lanes.integral[2] + lanes.integral[3]);
	sum.min = lanes.min;
	sum.max = lanes.max;
	if (memchr(trace->clipped + from, true, to - from))
		sum.flags |= LEAP_DIGEST_CLIPPED;
	return isfinite(sum.integral) && isfinite(sum.first) ? sum : unknown;
}
