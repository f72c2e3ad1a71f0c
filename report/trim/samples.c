/* Copies the samples of a stretch, code for code. */
#include <stdlib.h>

#include "capture/block_reader.h"
#include "report/trim/trim.h"

struct copier {
	struct leap_trim *job;
	size_t stream;
	const struct leap_stream *about;
	struct leap_block_reader *reader;
	char *scans; /* room for the longest block */
	uint64_t next_index; /* that the writer gives its next scan */
	bool begun; /* the segment has scans */
};

/* Returns a segment's last block that begins by `time_s`, or else its first. */
static size_t block_at(const struct copier *c,
		       const struct leap_segment *segment, double time_s)
{
	size_t low = segment->first_block, high = low + segment->block_count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (leap_capture_block(c->job->report->axis->capture, c->stream,
				       middle)
			    .begin_s <= time_s)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static double scan_s(const struct copier *c, const struct leap_block *block,
		     const int64_t *stamps_ns, size_t scan)
{
	return stamps_ns ?
		       (double)stamps_ns[scan] / 1e9 :
		       (double)(block->first_index + scan) / c->about->rate_hz;
}

/* Returns false if any channel of the block is damaged. */
static bool gather(const struct copier *c, size_t block, size_t from,
		   size_t count)
{
	size_t bytes = leap_code_bytes(c->about->code);
	size_t stride = leap_stream_scan_bytes(c->about);

	for (size_t i = 0; i < c->about->channel_count; i++) {
		const char *codes =
			leap_block_part(c->reader, c->stream, block, i);

		if (!codes)
			return false;
		for (size_t k = 0; k < count; k++)
			memcpy(c->scans + k * stride + i * bytes,
			       codes + (from + k) * bytes, bytes);
	}
	return true;
}

/* Scans that are missing keep the cause that the original gives, if any. */
static int skip_to(struct copier *c, uint64_t index)
{
	const struct leap_track *track =
		c->job->report->axis->tracks[c->stream];
	enum leap_gap_cause cause = LEAP_GAP_TRIM;

	if (index <= c->next_index)
		return 0;
	for (size_t i = 0; c->begun && i < track->gaps.count; i++)
		if (track->gaps.at[i].first_index == c->next_index)
			cause = track->gaps.at[i].cause;
	return leap_writer_gap(c->job->writer, c->stream, index - c->next_index,
			       cause);
}

/* It takes from the last scan at or before `span` to the first at or after. */
static int copy_block(struct copier *c, size_t at, struct leap_stretch span)
{
	const struct leap_block block = leap_capture_block(
		c->job->report->axis->capture, c->stream, at);
	const int64_t *stamps_ns =
		c->about->stamped ? leap_block_part(c->reader, c->stream, at,
						    LEAP_PART_STAMPS) :
				    NULL;
	size_t from = 0, to = block.scan_count;
	int ret;

	if (c->about->stamped && !stamps_ns)
		return 0;
	while (from + 1 < to &&
	       scan_s(c, &block, stamps_ns, from + 1) < span.begin_s)
		from++;
	while (to - 1 > from &&
	       scan_s(c, &block, stamps_ns, to - 2) > span.end_s)
		to--;
	from += !from && block.lead && c->begun &&
		block.first_index < c->next_index;
	if (from == to || !gather(c, at, from, to - from))
		return 0;
	ret = skip_to(c, block.first_index + from);
	c->next_index = block.first_index + to;
	c->begun = true;
	return ret ? ret :
		     leap_writer_append(
			     c->job->writer, c->stream,
			     &(struct leap_scans){
				     .codes = c->scans,
				     .stamps_ns = stamps_ns ? stamps_ns + from :
							      NULL,
				     .count = to - from });
}

static int copy_segment(void *copier, size_t index)
{
	struct copier *c = copier;
	const struct leap_trim *job = c->job;
	const struct leap_segment *segment =
		&job->report->axis->tracks[c->stream]->segments.at[index];
	struct leap_stretch span = leap_trim_span(job, c->stream, index);
	size_t last = block_at(c, segment, span.end_s);
	int ret = 0;

	/* An end in a gap needs the sample on its far side. */
	if (last + 1 < segment->first_block + segment->block_count &&
	    leap_capture_block(job->report->axis->capture, c->stream, last)
			    .end_s < span.end_s)
		last++;
	c->begun = false;
	for (size_t at = span.begin_s > segment->begin_s ?
				 block_at(c, segment, span.begin_s) :
				 segment->first_block;
	     at <= last && !ret; at++) {
		ret = leap_trim_go_on(job);
		if (!ret)
			ret = copy_block(c, at, span);
	}
	if (ret || c->begun)
		return ret;
	return leap_fail(job->diag, -EBADMSG,
			 "%s: the samples of %s in that stretch are damaged; "
			 "`leap verify` says where, so choose another",
			 job->original->folder.text, c->about->device);
}

int leap_trim_put_samples(struct leap_trim *job, size_t stream)
{
	const struct leap_axis *axis = job->report->axis;
	struct copier c = {
		.job = job,
		.stream = stream,
		.about = &axis->header->streams[stream],
		.reader = leap_block_reader_new(
			(struct leap_block_source){ .capture = axis->capture }),
	};
	int ret;

	c.scans = calloc(axis->tracks[stream]->longest_block_scans,
			 leap_stream_scan_bytes(c.about));
	ret = c.reader && c.scans ?
		      leap_trim_put_segments(job, stream, copy_segment, &c) :
		      leap_fail_memory(job->diag);
	free(c.scans);
	leap_block_reader_free(c.reader);
	return ret;
}
