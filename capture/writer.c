#include "capture/writer.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/safe_path.h"
#include "capture/clock.h"
#include "capture/record_walk.h"
#include "capture/series.h"
#include "capture/steps.h"

#define BLOCK_S 0.25
#define FEWEST_BLOCK_SCANS 64
#define MARKS_PER_RECORD 1024

/* One stream's block, while it is being filled. */
struct pending {
	const struct leap_stream *stream;
	size_t capacity_scans;
	char *codes; /* channel after channel, capacity_scans of each */
	int64_t *stamps_ns;
	int64_t latest_ns;
	struct leap_disk_block block;
	/* The series, other than of power, whose digests it stores. */
	struct leap_series others[LEAP_MAX_OTHER_DIGESTS];
	size_t other_count;
};

struct leap_writer {
	struct leap_path path;
	int fd; /* -1 unless the sink is a file */
	struct leap_sink sink;
	int failure;
	const struct leap_header *header;
	struct leap_diag *diag;
	struct pending pending[LEAP_MAX_STREAMS];
	struct leap_trace trace;
	struct leap_trace total; /* only its values and flags are used */
	/* The record being built, which goes out in one write. */
	LEAP_ARRAY(char) record;
	double recent[LEAP_RAIL_QUANTITIES][LEAP_MAX_SERIES];
	struct leap_pair last_pair;
	uint64_t last_mark_ticks;
	double awake_ticks;
	double awake_s;
};

static void put(struct leap_writer *writer, const void *data, size_t bytes)
{
	if (!writer->failure && bytes && data &&
	    LEAP_APPEND(writer->record, data, bytes))
		writer->failure = leap_fail_memory(writer->diag);
}

static void put_part(struct leap_writer *writer, const void *data, size_t bytes)
{
	uint64_t checksum = XXH3_64bits(data, bytes);

	put(writer, data, bytes);
	put(writer, &checksum, sizeof(checksum));
}

static void begin_record(struct leap_writer *writer)
{
	const struct leap_disk_frame room = { 0 };

	writer->record.count = 0;
	put(writer, &room, sizeof(room));
}

static int emit(struct leap_writer *writer, const void *data, size_t bytes)
{
	if (writer->failure)
		return writer->failure;
	if (writer->sink.write)
		writer->failure = writer->sink.write(writer->sink.context, data,
						     bytes, writer->diag);
	else if (leap_write_all(writer->fd, data, bytes))
		writer->failure = leap_fail_file(writer->diag, "write",
						 writer->path.text);
	return writer->failure;
}

static int end_record(struct leap_writer *writer, enum leap_record_type type,
		      size_t stream, size_t head_bytes)
{
	struct leap_disk_frame *frame = (void *)writer->record.at;

	if (writer->failure)
		return writer->failure;
	frame->type = (uint16_t)type;
	frame->stream = (uint16_t)stream;
	frame->head_bytes = (uint32_t)head_bytes;
	frame->tail_bytes =
		(uint32_t)(writer->record.count - sizeof(*frame) - head_bytes);
	leap_record_seal(frame);
	return emit(writer, writer->record.at, writer->record.count);
}

static int write_record(struct leap_writer *writer, enum leap_record_type type,
			size_t stream, const void *head, size_t head_bytes)
{
	begin_record(writer);
	put(writer, head, head_bytes);
	return end_record(writer, type, stream, head_bytes);
}

static char *code_at(const struct pending *pending, size_t channel, size_t scan)
{
	return pending->codes + (channel * pending->capacity_scans + scan) *
					leap_code_bytes(pending->stream->code);
}

static void show(struct leap_writer *writer, size_t stream,
		 struct leap_series series, const struct leap_trace *trace,
		 const struct leap_digest *digest)
{
	const double *time_s = trace->time_s;
	double mean = NAN;

	if (!(digest->flags & LEAP_DIGEST_INCOMPLETE))
		mean = digest->integral /
		       (time_s[trace->count - !trace->held] - time_s[0]);
	writer->recent[series.quantity][series.rail] = mean;
	if (writer->sink.trace)
		writer->sink.trace(writer->sink.context, stream, series, trace);
}

/* A current under an assumed supply has no digest, so few need it decoded. */
static void show_current(struct leap_writer *writer, size_t stream,
			 const struct leap_raw_block *raw, size_t rail)
{
	const struct leap_board *board = &writer->header->board;
	const struct leap_series series = { rail, LEAP_RAIL_CURRENT };

	writer->recent[LEAP_RAIL_CURRENT][rail] =
		writer->recent[LEAP_RAIL_POWER][rail] /
		board->rails[rail].supply_v;
	if (!writer->sink.trace)
		return;
	leap_trace_set_values(&writer->trace, raw, board, series);
	writer->sink.trace(writer->sink.context, stream, series,
			   &writer->trace);
}

/* The total's error is the sum of its rails', so it needs no steps. */
static struct leap_digest put_digest(struct leap_writer *writer,
				     const struct leap_trace *trace,
				     bool with_steps)
{
	struct leap_digest digest = leap_trace_digest(trace, 0, trace->count);

	if (with_steps && !(digest.flags & LEAP_DIGEST_INCOMPLETE))
		leap_steps_store(&digest, leap_steps_of(trace->values,
							trace->count, NULL, 0));
	put(writer, &digest, sizeof(digest));
	return digest;
}

/* The total comes last, and is added up from its rails as they are decoded. */
static void put_digests(struct leap_writer *writer, size_t stream,
			const struct leap_raw_block *raw, const size_t *rails,
			size_t count)
{
	const struct leap_board *board = &writer->header->board;
	bool has_total = count && rails[count - 1] == LEAP_SERIES_TOTAL;
	struct leap_trace total;

	leap_trace_set_times(&writer->trace, raw);
	total = writer->trace;
	total.values = writer->total.values;
	total.clipped = writer->total.clipped;
	if (has_total)
		leap_trace_clear(&total);
	for (size_t i = 0; i < count; i++) {
		const struct leap_series power = { rails[i], LEAP_RAIL_POWER };
		struct leap_trace *trace = &total;
		struct leap_digest digest = { .flags = LEAP_DIGEST_INCOMPLETE };

		if (!has_total && !writer->sink.trace &&
		    leap_rail_lacks_power(board, rails[i])) {
			put(writer, &digest, sizeof(digest));
			continue;
		}
		if (rails[i] != LEAP_SERIES_TOTAL) {
			trace = &writer->trace;
			leap_trace_set_values(trace, raw, board, power);
			if (has_total && board->rails[rails[i]].part_of < 0)
				leap_trace_add(&total, trace);
		}
		digest = put_digest(writer, trace,
				    leap_stream_is_clocked(raw->stream) &&
					    trace != &total);
		show(writer, stream, power, trace, &digest);
		if (trace != &total &&
		    leap_rail_assumes_supply(&board->rails[rails[i]]))
			show_current(writer, stream, raw, rails[i]);
	}
}

/* A voltage or a doubt has no error bound, so it needs no steps. */
static void put_other_digests(struct leap_writer *writer, size_t stream,
			      const struct leap_raw_block *raw,
			      const struct pending *pending)
{
	for (size_t i = 0; i < pending->other_count; i++) {
		const struct leap_series series = pending->others[i];
		struct leap_digest digest;

		leap_trace_set_values(&writer->trace, raw,
				      &writer->header->board, series);
		digest = put_digest(writer, &writer->trace,
				    leap_stream_is_clocked(raw->stream) &&
					    series.quantity ==
						    LEAP_RAIL_CURRENT);
		if (series.quantity != LEAP_RAIL_DOUBT)
			show(writer, stream, series, &writer->trace, &digest);
	}
}

static int write_block(struct leap_writer *writer, size_t stream)
{
	const struct leap_board *board = &writer->header->board;
	struct pending *pending = &writer->pending[stream];
	struct leap_disk_block *block = &pending->block;
	struct leap_raw_block raw = { .stream = pending->stream,
				      .stamps_ns = pending->stamps_ns,
				      .first_index = block->first_index,
				      .scan_count = block->scan_count };
	size_t rails[LEAP_MAX_SERIES];
	size_t head_bytes;

	for (size_t i = 0; i < raw.stream->channel_count; i++)
		raw.codes[i] = code_at(pending, i, 0);
	if (raw.stream->stamped) {
		block->first_ns = raw.stamps_ns[0];
		block->last_ns = raw.stamps_ns[raw.scan_count - 1];
	}
	block->digest_count = (uint32_t)leap_series_list(
		board, stream, LEAP_RAIL_POWER, rails);
	if (pending->other_count)
		block->flags |= LEAP_BLOCK_AMPS;
	begin_record(writer);
	put(writer, block, sizeof(*block));
	put_digests(writer, stream, &raw, rails, block->digest_count);
	put_other_digests(writer, stream, &raw, pending);
	head_bytes = writer->record.count - sizeof(struct leap_disk_frame);
	for (size_t i = 0; i < raw.stream->channel_count; i++)
		put_part(writer, raw.codes[i],
			 raw.scan_count * leap_code_bytes(raw.stream->code));
	if (raw.stream->stamped)
		put_part(writer, raw.stamps_ns,
			 raw.scan_count * sizeof(*raw.stamps_ns));
	return end_record(writer, LEAP_RECORD_BLOCK, stream, head_bytes);
}

static void restart_block(struct pending *pending, uint64_t first_index)
{
	pending->block = (struct leap_disk_block){
		.first_index = first_index,
		.segment = pending->block.segment,
	};
}

static uint64_t next_index(const struct pending *pending)
{
	return pending->block.first_index + pending->block.scan_count;
}

/*
 * The last scan is kept as the first of the next block. Every interval between
 * two scans then lies within one block, so a block can be read alone.
 */
static int flush_stream(struct leap_writer *writer, size_t stream)
{
	struct pending *pending = &writer->pending[stream];
	const struct leap_stream *about = pending->stream;
	size_t count = pending->block.scan_count;

	if (count <= (pending->block.flags & LEAP_BLOCK_LEAD) ||
	    write_block(writer, stream))
		return writer->failure;
	if (about->kind == LEAP_MEAN && !about->stamped) {
		restart_block(pending, next_index(pending));
		return 0;
	}
	for (size_t i = 0; i < about->channel_count; i++)
		memmove(code_at(pending, i, 0), code_at(pending, i, count - 1),
			leap_code_bytes(about->code));
	pending->stamps_ns[0] = pending->stamps_ns[count - 1];
	restart_block(pending, next_index(pending) - 1);
	pending->block.scan_count = 1;
	pending->block.flags = LEAP_BLOCK_LEAD;
	return 0;
}

/* `bytes` is a constant at each call, so that the copy is one move. */
static inline void gather(char *to, const char *from, size_t stride,
			  size_t count, size_t bytes)
{
	for (size_t i = 0; i < count; i++)
		memcpy(to + i * bytes, from + i * stride, bytes);
}

static void take_scans(struct pending *pending, const char *codes, size_t count)
{
	size_t stride = leap_stream_scan_bytes(pending->stream);
	size_t bytes = leap_code_bytes(pending->stream->code);

	for (size_t i = 0; i < pending->stream->channel_count; i++) {
		char *to = code_at(pending, i, pending->block.scan_count);

		if (bytes == 2)
			gather(to, codes + i * bytes, stride, count, 2);
		else if (bytes == 4)
			gather(to, codes + i * bytes, stride, count, 4);
		else
			gather(to, codes + i * bytes, stride, count, 8);
	}
	pending->block.scan_count += (uint32_t)count;
}

static int take_stamps(struct leap_writer *writer, struct pending *pending,
		       const int64_t *stamps_ns, size_t count)
{
	bool must_rise = pending->stream->kind == LEAP_COUNTER;

	for (size_t i = 0; i < count; i++) {
		if (stamps_ns[i] < pending->latest_ns ||
		    (must_rise && stamps_ns[i] == pending->latest_ns))
			return writer->failure = leap_fail(
				       writer->diag, -EINVAL,
				       "%s: the times of its samples do not "
				       "rise; check the device's clock",
				       pending->stream->device);
		pending->latest_ns = stamps_ns[i];
		pending->stamps_ns[pending->block.scan_count + i] =
			stamps_ns[i];
	}
	return 0;
}

/* Keeps the block's least delayed arrival, which bounds its time best. */
static void note_arrival(const struct leap_writer *writer,
			 struct pending *pending, uint64_t ticks)
{
	struct leap_disk_block *block = &pending->block;
	double counter_hz = leap_writer_counter_hz(writer);
	uint64_t index = next_index(pending) - 1;
	double sampled_s = (double)(index - block->arrival_index) /
			   pending->stream->rate_hz;

	if (!ticks || (block->arrival_ticks && counter_hz > 0 &&
		       leap_ticks_since(ticks, block->arrival_ticks) >
			       sampled_s * counter_hz))
		return;
	block->arrival_index = index;
	block->arrival_ticks = ticks;
}

int leap_writer_append(struct leap_writer *writer, size_t stream,
		       const struct leap_scans *scans)
{
	struct pending *pending = &writer->pending[stream];
	size_t scan_bytes = leap_stream_scan_bytes(pending->stream);

	for (size_t done = 0; done < scans->count && !writer->failure;) {
		size_t room =
			pending->capacity_scans - pending->block.scan_count;
		size_t step = MIN(scans->count - done, room);

		if (pending->stream->stamped &&
		    take_stamps(writer, pending, scans->stamps_ns + done, step))
			break;
		take_scans(pending,
			   (const char *)scans->codes + done * scan_bytes,
			   step);
		note_arrival(writer, pending, scans->arrival_ticks);
		done += step;
		if (step == room)
			flush_stream(writer, stream);
	}
	return writer->failure;
}

int leap_writer_gap(struct leap_writer *writer, size_t stream,
		    uint64_t lost_scans, enum leap_gap_cause cause)
{
	struct pending *pending = &writer->pending[stream];
	const struct leap_disk_gap gap = { .first_index = next_index(pending),
					   .lost_scans = lost_scans,
					   .segment = pending->block.segment,
					   .cause = cause };

	flush_stream(writer, stream);
	restart_block(pending, gap.first_index + lost_scans);
	if (writer->sink.gap)
		writer->sink.gap(writer->sink.context, stream, lost_scans);
	if (!lost_scans) {
		pending->block.segment++;
		pending->latest_ns = INT64_MIN;
	}
	return write_record(writer, LEAP_RECORD_GAP, stream, &gap, sizeof(gap));
}

int leap_writer_start(struct leap_writer *writer, size_t stream,
		      uint64_t not_before_ticks)
{
	const struct pending *pending = &writer->pending[stream];
	const struct leap_disk_start start = {
		.first_index = next_index(pending),
		.not_before_ticks = not_before_ticks,
		.segment = pending->block.segment,
	};

	return write_record(writer, LEAP_RECORD_START, stream, &start,
			    sizeof(start));
}

int leap_writer_marks(struct leap_writer *writer, const struct leap_mark *marks,
		      size_t count)
{
	for (size_t from = 0; from < count; from += MARKS_PER_RECORD) {
		size_t to = MIN(from + MARKS_PER_RECORD, count);

		begin_record(writer);
		for (size_t i = from; i < to; i++) {
			if (marks[i].before_ticks < writer->last_mark_ticks ||
			    marks[i].after_ticks < marks[i].before_ticks)
				continue;
			writer->last_mark_ticks = marks[i].before_ticks;
			put(writer, &marks[i], sizeof(*marks));
		}
		end_record(writer, LEAP_RECORD_MARKS, 0,
			   writer->record.count -
				   sizeof(struct leap_disk_frame));
	}
	return writer->failure;
}

int leap_writer_pair(struct leap_writer *writer, const struct leap_pair *pair)
{
	const struct leap_pair *last = &writer->last_pair;

	if (pair->ticks <= last->ticks)
		return writer->failure;
	if (last->ticks && !leap_pairs_suspended(last, pair)) {
		writer->awake_ticks +=
			leap_ticks_since(pair->ticks, last->ticks);
		writer->awake_s += (double)(pair->raw_ns - last->raw_ns) / 1e9;
	}
	writer->last_pair = *pair;
	return write_record(writer, LEAP_RECORD_PAIR, 0, pair, sizeof(*pair));
}

double leap_writer_counter_hz(const struct leap_writer *writer)
{
	return writer->awake_s > 0 ? writer->awake_ticks / writer->awake_s : 0;
}

int leap_writer_flush(struct leap_writer *writer)
{
	for (size_t i = 0; i < writer->header->stream_count; i++)
		flush_stream(writer, i);
	if (writer->sink.flush && !writer->failure)
		writer->failure =
			writer->sink.flush(writer->sink.context, writer->diag);
	return writer->failure;
}

double leap_writer_recent(const struct leap_writer *writer,
			  struct leap_series series)
{
	return writer->recent[series.quantity][series.rail];
}

int leap_writer_persist(const struct leap_writer *writer,
			struct leap_diag *diag)
{
	if (writer->fd >= 0 && fdatasync(writer->fd) && errno != EINVAL)
		return leap_fail_file(diag, "write", writer->path.text);
	return 0;
}

static int release(struct leap_writer *writer)
{
	int ret = writer->failure;

	if (writer->fd >= 0 && close(writer->fd) && !ret)
		ret = leap_fail_file(writer->diag, "write", writer->path.text);
	for (size_t i = 0; i < LEAP_MAX_STREAMS; i++) {
		free(writer->pending[i].codes);
		free(writer->pending[i].stamps_ns);
	}
	leap_trace_free(&writer->trace);
	leap_trace_free(&writer->total);
	free(writer->record.at);
	free(writer);
	return ret;
}

int leap_writer_close(struct leap_writer *writer)
{
	if (!writer)
		return 0;
	leap_writer_flush(writer);
	if (!writer->sink.end)
		write_record(writer, LEAP_RECORD_END, 0, "", 0);
	else if (!writer->failure)
		writer->sink.end(writer->sink.context);
	return release(writer);
}

void leap_writer_abandon(struct leap_writer *writer)
{
	if (!writer)
		return;
	leap_writer_flush(writer);
	release(writer);
}

static int allocate(struct leap_writer *writer)
{
	double block_s =
		writer->sink.block_s > 0 ? writer->sink.block_s : BLOCK_S;

	for (size_t i = 0; i < writer->header->stream_count; i++) {
		const struct leap_stream *stream = &writer->header->streams[i];
		struct pending *pending = &writer->pending[i];
		size_t scans = (size_t)fmin(
			fmax(stream->rate_hz * block_s, FEWEST_BLOCK_SCANS),
			LEAP_MAX_BLOCK_SCANS);

		pending->stream = stream;
		pending->other_count = leap_series_list_others(
			&writer->header->board, i, pending->others);
		pending->capacity_scans = scans;
		pending->latest_ns = INT64_MIN;
		pending->codes = calloc(scans, leap_stream_scan_bytes(stream));
		pending->stamps_ns = calloc(scans, sizeof(int64_t));
		if (!pending->codes || !pending->stamps_ns)
			return -ENOMEM;
	}
	for (size_t q = 0; q < LEAP_RAIL_QUANTITIES; q++)
		for (size_t i = 0; i < LEAP_MAX_SERIES; i++)
			writer->recent[q][i] = NAN;
	if (leap_trace_init(&writer->total))
		return -ENOMEM;
	return leap_trace_init(&writer->trace);
}

static int begin_capture(struct leap_writer *writer)
{
	const struct leap_disk_preamble preamble = {
		.magic = LEAP_FILE_MAGIC,
		.version = LEAP_FORMAT_VERSION,
	};
	bool on_disk = !writer->sink.write;
	char *text = leap_header_print(writer->header);

	if (!text)
		return leap_fail_memory(writer->diag);
	if (on_disk)
		writer->fd = leap_open(writer->path.text,
				       O_WRONLY | O_CREAT | O_EXCL);
	if (on_disk && writer->fd < 0)
		writer->failure = leap_fail_file(writer->diag, "create",
						 writer->path.text);
	emit(writer, &preamble, sizeof(preamble));
	write_record(writer, LEAP_RECORD_HEADER, 0, text, strlen(text));
	free(text);
	return leap_writer_flush(writer);
}

int leap_writer_open(const struct leap_sink *sink,
		     const struct leap_header *header, struct leap_diag *diag,
		     struct leap_writer **writer)
{
	struct leap_writer *made = calloc(1, sizeof(*made));

	if (!made)
		return leap_fail_memory(diag);
	made->path = leap_path("", sink->write ? "" : sink->path);
	made->fd = -1;
	made->sink = *sink;
	made->header = header;
	made->diag = diag;
	made->failure =
		allocate(made) ? leap_fail_memory(diag) : begin_capture(made);
	if (made->failure)
		return release(made);
	*writer = made;
	return 0;
}
