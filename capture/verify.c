#include "capture/verify.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "capture/reader_private.h"
#include "capture/steps.h"

/* Tolerances, since another release may sum the samples in another order. */
#define DIGEST_SHARE 1e-9
#define DIGEST_FLOOR_W 1e-12
/* Another machine's rounding can move a step from one sum to the other. */
#define STEPS_SHARE 0.5

struct verifier {
	struct leap_verification *verdict;
	const struct leap_capture *capture;
	int failure;
	struct leap_block_reader *readers[LEAP_STORED_QUANTITIES];
	size_t next_block; /* of stream 0, after the bytes noted last */
};

static void note(struct verifier *v, struct leap_flaw finding)
{
	if (!v->failure)
		v->failure = LEAP_PUSH(v->verdict->findings, finding);
	v->verdict->fault_count += finding.kind != LEAP_FOUND_GAP;
}

/*
 * Returns a finding that lies between the block `next` and the one before it.
 * At either end of the stream, one of those blocks does not exist.
 */
static struct leap_flaw before_block(const struct verifier *v, size_t stream,
				     size_t next, enum leap_flaw_kind kind)
{
	struct leap_flaw finding = { .kind = kind,
				     .stream = stream,
				     .begin.time_s = NAN,
				     .end.time_s = NAN };
	struct leap_block block;

	if (next > 0) {
		block = leap_capture_block(v->capture, stream, next - 1);
		finding.begin =
			(struct leap_stream_time){ block.end_s, block.segment };
	}
	if (next < leap_capture_track(v->capture, stream)->block_count) {
		block = leap_capture_block(v->capture, stream, next);
		finding.end = (struct leap_stream_time){ block.begin_s,
							 block.segment };
	}
	return finding;
}

/* The calls come in the order of their offsets. */
static void note_bytes(struct verifier *v, enum leap_flaw_kind kind,
		       uint64_t offset, uint64_t bytes)
{
	size_t blocks = leap_capture_track(v->capture, 0)->block_count;
	struct leap_flaw finding;

	while (v->next_block < blocks &&
	       leap_capture_block(v->capture, 0, v->next_block).parts_offset <=
		       offset)
		v->next_block++;
	finding = before_block(v, 0, v->next_block, kind);
	finding.offset = offset;
	finding.bytes = bytes;
	note(v, finding);
}

/* A jump in the scans' indexes is a recorded gap, or else scans are missing. */
static void check_numbering(struct verifier *v, size_t stream)
{
	const struct leap_track *track = leap_capture_track(v->capture, stream);
	uint64_t expected = 0;
	size_t gap = 0;

	for (size_t i = 0; i <= track->block_count; i++) {
		struct leap_flaw finding =
			before_block(v, stream, i, LEAP_FOUND_GAP);
		bool is_past_end = i == track->block_count;
		struct leap_block block = {
			.first_index = UINT64_MAX,
			.parts_offset = v->capture->indexed_bytes + 1
		};
		uint64_t first;

		if (!is_past_end)
			block = leap_capture_block(v->capture, stream, i);
		first = block.first_index;
		finding.offset = block.parts_offset - 1;
		for (; gap < track->gaps.count &&
		       track->gaps.at[gap].first_index <= first;
		     gap++) {
			finding.scans = track->gaps.at[gap].lost_scans;
			finding.which = track->gaps.at[gap].cause;
			expected += finding.scans;
			note(v, finding);
		}
		if (is_past_end)
			break;
		finding.kind = LEAP_FOUND_MISSING;
		finding.scans = first - expected;
		if (first > expected)
			note(v, finding);
		expected = first + block.scan_count;
	}
}

static bool agree(const struct leap_digest *stored,
		  const struct leap_digest *fresh,
		  const struct leap_block *block)
{
	const unsigned int known = LEAP_DIGEST_CLIPPED | LEAP_DIGEST_INCOMPLETE;
	double peak_w = fmax(fabs(fresh->min), fabs(fresh->max));
	double slack_w = DIGEST_SHARE * peak_w + DIGEST_FLOOR_W;
	/* Late in a long capture, each scan's time is rounded as well. */
	double slack_j = slack_w * (block->end_s - block->begin_s) +
			 peak_w * block->scan_count * DBL_EPSILON *
				 fmax(fabs(block->begin_s), fabs(block->end_s));

	return (stored->flags & known) == fresh->flags &&
	       fabs(stored->integral - fresh->integral) <= slack_j &&
	       fabs(stored->min - fresh->min) <= slack_w &&
	       fabs(stored->max - fresh->max) <= slack_w &&
	       fabs(stored->first - fresh->first) <= slack_w &&
	       fabs(stored->last - fresh->last) <= slack_w;
}

static bool steps_agree(const struct leap_digest *digest,
			const struct leap_trace *trace)
{
	struct leap_steps stored = leap_steps_stored(digest);
	struct leap_steps fresh;
	double size;

	if (!(digest->flags & LEAP_DIGEST_STEPS))
		return true;
	fresh = leap_steps_of(trace->values, trace->count, NULL, 0);
	size = fresh.sharp + sqrtf(fresh.scatter);
	return fabs(stored.sharp + sqrtf(stored.scatter) - size) <=
	       STEPS_SHARE * size + DIGEST_FLOOR_W;
}

static bool digest_is_wrong(const struct verifier *v, size_t stream, size_t at,
			    struct leap_series series)
{
	const struct leap_block block =
		leap_capture_block(v->capture, stream, at);
	const struct leap_trace *trace;
	struct leap_digest stored;
	struct leap_digest fresh;

	if (!leap_capture_digest(v->capture, stream, at, series, &stored) ||
	    (stored.flags & LEAP_DIGEST_INCOMPLETE))
		return false;
	trace = leap_block_trace(v->readers[series.quantity], stream, at,
				 series.rail);
	if (!trace)
		return false;
	fresh = leap_trace_digest(trace, 0, trace->count);
	return !agree(&stored, &fresh, &block) || !steps_agree(&stored, trace);
}

/* `finding` gives the block's stream and times. */
static void check_digests(struct verifier *v, size_t at,
			  const struct leap_block *block,
			  struct leap_flaw finding)
{
	const struct leap_header *header = &v->capture->header;
	struct leap_series others[LEAP_MAX_OTHER_DIGESTS];
	size_t other_count =
		leap_series_list_others(&header->board, finding.stream, others);
	size_t rails[LEAP_MAX_SERIES];
	size_t count = leap_series_list(&header->board, finding.stream,
					LEAP_RAIL_POWER, rails);
	bool wrong[LEAP_MAX_SERIES] = { 0 };

	finding.kind = LEAP_FOUND_DIGEST;
	finding.offset = block->parts_offset;
	finding.bytes =
		leap_parts_bytes(&header->streams[finding.stream], block);
	for (size_t i = 0; i < other_count; i++)
		wrong[others[i].rail] |=
			digest_is_wrong(v, finding.stream, at, others[i]);
	for (size_t i = 0; i < count; i++) {
		const struct leap_series power = { rails[i], LEAP_RAIL_POWER };

		finding.which = rails[i];
		if (wrong[rails[i]] ||
		    digest_is_wrong(v, finding.stream, at, power))
			note(v, finding);
	}
}

static void check_block(struct verifier *v, size_t stream, size_t at)
{
	const struct leap_stream *about = &v->capture->header.streams[stream];
	const struct leap_block block =
		leap_capture_block(v->capture, stream, at);
	struct leap_flaw finding = {
		.kind = LEAP_FOUND_PART,
		.stream = stream,
		.begin = { block.begin_s, block.segment },
		.end = { block.end_s, block.segment },
	};

	for (size_t c = 0; c < about->channel_count + about->stamped; c++) {
		struct leap_file_range range =
			leap_part_range(about, &block, c);

		finding.which = c < about->channel_count ? c : LEAP_PART_STAMPS;
		finding.offset = range.offset;
		finding.bytes = range.bytes;
		if (!leap_block_part(*v->readers, stream, at, finding.which))
			note(v, finding);
	}
	check_digests(v, at, &block, finding);
}

static void check_layout(struct verifier *v)
{
	const struct leap_capture *capture = v->capture;
	uint64_t left_bytes = capture->file_bytes - capture->indexed_bytes;
	struct leap_disk_preamble preamble;

	if (pread(capture->fd, &preamble, sizeof(preamble), 0) !=
		    sizeof(preamble) ||
	    preamble.zero)
		note_bytes(v, LEAP_FOUND_RECORDS,
			   offsetof(struct leap_disk_preamble, zero),
			   sizeof(preamble.zero));
	for (size_t i = 0; i < capture->damage.count; i++)
		note_bytes(v, LEAP_FOUND_RECORDS, capture->damage.at[i].offset,
			   capture->damage.at[i].bytes);
	if (left_bytes || !capture->whole)
		note_bytes(v,
			   capture->whole ? LEAP_FOUND_RECORDS : LEAP_FOUND_CUT,
			   capture->indexed_bytes, left_bytes);
}

static int by_offset(const void *left, const void *right)
{
	const struct leap_flaw *a = left;
	const struct leap_flaw *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	return (a->which > b->which) - (a->which < b->which);
}

static void check_all(struct verifier *v)
{
	const struct leap_capture *capture = v->capture;

	for (enum leap_rail_quantity i = 0; i < LEAP_STORED_QUANTITIES; i++) {
		v->readers[i] =
			leap_block_reader_new((struct leap_block_source){
				.capture = capture,
				.board = &capture->header.board,
				.quantity = i });
		if (!v->readers[i])
			v->failure = -ENOMEM;
	}
	check_layout(v);
	for (size_t i = 0; i < capture->header.stream_count; i++) {
		size_t blocks = leap_capture_track(capture, i)->block_count;

		check_numbering(v, i);
		for (size_t at = 0; at < blocks && !v->failure; at++)
			check_block(v, i, at);
	}
	if (v->verdict->findings.count)
		qsort(v->verdict->findings.at, v->verdict->findings.count,
		      sizeof(struct leap_flaw), by_offset);
	for (size_t i = 0; i < LEAP_STORED_QUANTITIES; i++)
		leap_block_reader_free(v->readers[i]);
}

/* Returns whether a file that did not open began as a capture of version 1. */
static bool was_a_capture(const char *path)
{
	const struct leap_disk_preamble sound = {
		.magic = LEAP_FILE_MAGIC,
		.version = LEAP_FORMAT_VERSION,
	};
	const size_t marker_bytes = sizeof(LEAP_RECORD_MARKER) - 1;
	char start[sizeof(sound) + sizeof(LEAP_RECORD_MARKER)] = { 0 };
	int fd = leap_open(path, O_RDONLY | O_NONBLOCK);
	ssize_t got = fd < 0 ? -1 : pread(fd, start, sizeof(start), 0);

	if (fd >= 0)
		close(fd);
	if (got < 0)
		return false;
	if (!memcmp(start, &sound,
		    (size_t)got < sizeof(sound) ? (size_t)got : sizeof(sound)))
		return true;
	return memcmp(start, sound.magic, sizeof(sound.magic)) != 0 &&
	       !memcmp(start + sizeof(sound), LEAP_RECORD_MARKER, marker_bytes);
}

int leap_verify(const char *path, struct leap_verification *verdict,
		struct leap_diag *diag)
{
	struct verifier v = { .verdict = verdict };
	/* The findings say more than the reader's warnings. */
	struct leap_diag quiet = { 0 };
	int ret;

	*verdict = (struct leap_verification){ 0 };
	ret = leap_capture_open(path, &verdict->capture, &quiet);
	v.capture = verdict->capture;
	if (!ret)
		check_all(&v);
	else if (ret == -EBADMSG && was_a_capture(path))
		note(&v, (struct leap_flaw){ .kind = LEAP_FOUND_HEADER });
	else
		return leap_fail(diag, ret, "%s", quiet.error);
	if (!v.failure)
		return 0;
	leap_verification_free(verdict);
	return leap_fail_memory(diag);
}

void leap_verification_free(struct leap_verification *verdict)
{
	leap_capture_close(verdict->capture);
	free(verdict->findings.at);
	*verdict = (struct leap_verification){ 0 };
}
