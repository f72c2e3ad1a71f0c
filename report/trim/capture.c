/* Writes the two files that hold a trimmed run's figures, side by side. */
#include <stdlib.h>

#include "capture/record_walk.h"
#include "report/trim/trim.h"

/* The bound on a time between two pairs looks at the pairs around them. */
#define SPARE_PAIRS 3

int leap_trim_put_record(struct leap_trim *job, enum leap_kept_record type,
			 size_t stream, const void *head, size_t bytes)
{
	struct leap_disk_frame *frame = malloc(sizeof(*frame) + bytes);
	int ret = 0;

	if (!frame)
		return leap_fail_memory(job->diag);
	*frame = (struct leap_disk_frame){ .type = (uint16_t)type,
					   .stream = (uint16_t)stream,
					   .head_bytes = (uint32_t)bytes };
	memcpy(frame + 1, head, bytes);
	leap_record_seal(frame);
	if (fwrite(frame, sizeof(*frame) + bytes, 1, job->file.file) != 1)
		ret = leap_fail_file(job->diag, "write", job->file.path.text);
	free(frame);
	job->records++;
	return ret;
}

size_t leap_trim_pairs(const struct leap_trim *job,
		       const struct leap_marks *marks, size_t *first)
{
	const struct leap_axis *axis = job->report->axis;
	const struct leap_pair *pairs = marks->pairs.at;
	size_t end = marks->pairs.count;

	*first = 0;
	/* Another host's map cannot place the ticks of the one that sampled. */
	if (!axis->mapped || marks != axis->marks)
		return end;
	while (*first + SPARE_PAIRS < end &&
	       leap_map_host_s(axis->map, pairs[*first + SPARE_PAIRS].ticks) <
		       job->kept.begin_s)
		++*first;
	while (end > *first + SPARE_PAIRS &&
	       leap_map_host_s(axis->map, pairs[end - 1 - SPARE_PAIRS].ticks) >
		       job->kept.end_s)
		end--;
	return end - *first;
}

int leap_trim_put_segments(struct leap_trim *job, size_t stream,
			   int (*put)(void *context, size_t segment),
			   void *context)
{
	const struct leap_trim_part *part = &job->parts[stream];
	int ret = 0;

	for (size_t i = part->first_segment; i <= part->last_segment && !ret;
	     i++) {
		if (i > part->first_segment)
			ret = leap_writer_gap(job->writer, stream, 0,
					      LEAP_GAP_DEVICE);
		if (!ret)
			ret = put(context, i);
	}
	return ret;
}

static int put_streams(struct leap_trim *job)
{
	const struct leap_marks *own =
		leap_capture_marks(job->report->axis->capture);
	size_t first, count = leap_trim_pairs(job, own, &first);
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++)
		ret = leap_writer_pair(job->writer, &own->pairs.at[first + i]);
	for (size_t i = 0; i < job->header->stream_count && !ret; i++) {
		ret = job->header->trim.rate_hz > 0 ?
			      leap_trim_put_means(job, i) :
			      leap_trim_put_samples(job, i);
		if (!ret)
			ret = leap_writer_flush(job->writer);
	}
	return ret ? ret :
		     leap_capture_check(job->report->axis->capture, job->diag);
}

static int put_both(struct leap_trim *job)
{
	const struct leap_disk_preamble preamble = {
		.magic = LEAP_KEPT_MAGIC, .version = LEAP_KEPT_VERSION
	};
	struct leap_path path = leap_run_path(job->run, LEAP_RUN_CAPTURE);
	int ret;

	fwrite(&preamble, sizeof(preamble), 1, job->file.file);
	ret = leap_trim_put_kept(job);
	if (!ret)
		ret = leap_writer_open(&(struct leap_sink){ .path = path.text },
				       job->header, job->diag, &job->writer);
	if (ret)
		return ret;
	ret = put_streams(job);
	if (ret) {
		leap_writer_abandon(job->writer);
		return ret;
	}
	ret = leap_writer_close(job->writer);
	return ret ? ret :
		     leap_trim_put_record(job, LEAP_KEPT_END, 0, &job->records,
					  sizeof(job->records));
}

int leap_trim_put_capture(struct leap_trim *job)
{
	int ret = leap_output_open(&job->file,
				   leap_run_path(job->run, LEAP_RUN_KEPT).text,
				   job->diag);

	if (ret)
		return ret;
	ret = put_both(job);
	if (!ret)
		return leap_output_commit(&job->file, job->diag);
	leap_output_abandon(&job->file);
	return ret;
}
