#include "sync/load/bins.h"

#include <math.h>

#include "base/minmax.h"

/* Divides a straight piece of the trace among the bins. Times count in bins. */
static void add_piece(struct leap_bins *bins, double from, double to,
		      double from_w, double to_w)
{
	double at = leap_max(from, 0);
	double end = leap_min(to, (double)bins->count);

	while (at < end) {
		size_t i = (size_t)at;
		double next = leap_min((double)(i + 1), end);
		double share = ((at + next) / 2 - from) / (to - from);
		double span_s = (next - at) * bins->step_s;

		bins->watts[i] += span_s * (from_w + share * (to_w - from_w));
		bins->covered_s[i] += span_s;
		at = next;
	}
}

/* A damaged block has no trace, and leaves its bins uncovered. */
static void add_trace(struct leap_bins *bins, const struct leap_trace *trace)
{
	size_t ahead = trace && !trace->held;
	double per_s = 1 / bins->step_s;

	for (size_t i = 0; trace && i + ahead < trace->count; i++)
		if (isfinite(trace->values[i] + trace->values[i + ahead]))
			add_piece(bins,
				  (trace->time_s[i] - bins->begin_s) * per_s,
				  (trace->time_s[i + 1] - bins->begin_s) *
					  per_s,
				  trace->values[i], trace->values[i + ahead]);
}

static struct leap_block block_of(const struct leap_binner *binner, size_t at)
{
	return leap_capture_block(
		binner->capture, binner->board->rails[binner->rail].stream, at);
}

static bool is_in_segment(const struct leap_binner *binner, size_t at)
{
	return at - binner->segment->first_block < binner->segment->block_count;
}

/* Returns the segment's first block that reaches `at_s`, or else its last. */
static size_t block_at(const struct leap_binner *binner, double at_s)
{
	size_t first = binner->segment->first_block;

	return leap_capture_block_at(
		binner->capture, binner->board->rails[binner->rail].stream,
		first, first + binner->segment->block_count - 1, at_s);
}

void leap_bins_fill(struct leap_bins *bins, struct leap_binner *binner,
		    double begin_s)
{
	size_t stream = binner->board->rails[binner->rail].stream;
	double end_s = begin_s + (double)bins->count * bins->step_s;

	bins->begin_s = begin_s;
	for (size_t i = 0; i < bins->count; i++)
		bins->watts[i] = bins->covered_s[i] = 0;
	for (size_t i = block_at(binner, begin_s);
	     is_in_segment(binner, i) && block_of(binner, i).begin_s < end_s;
	     i++)
		add_trace(bins, leap_block_trace(binner->reader, stream, i,
						 binner->rail));
	for (size_t i = 0; i < bins->count; i++)
		bins->watts[i] = bins->covered_s[i] > 0 ?
					 bins->watts[i] / bins->covered_s[i] :
					 NAN;
}

double leap_binner_sample_s(const struct leap_binner *binner, double at_s)
{
	const struct leap_header *header = leap_capture_header(binner->capture);
	const struct leap_rail *rail = &binner->board->rails[binner->rail];
	const struct leap_stream *stream = &header->streams[rail->stream];
	const struct leap_block block =
		block_of(binner, block_at(binner, at_s));
	double sample_s = 1 / stream->rate_hz;

	if (stream->stamped && block.scan_count > 1)
		sample_s =
			(block.end_s - block.begin_s) / (block.scan_count - 1);
	return leap_max(
		sample_s,
		stream->channels[rail->input.channel].response.update_s);
}

double leap_binner_next_s(const struct leap_binner *binner, double at_s,
			  double longest_sample_s)
{
	for (size_t i = block_at(binner, at_s); is_in_segment(binner, i); i++) {
		const struct leap_block block = block_of(binner, i);

		if (block.end_s - block.begin_s <=
		    longest_sample_s * block.scan_count)
			return leap_max(at_s, block.begin_s);
	}
	return INFINITY;
}
