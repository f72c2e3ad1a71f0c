#include "report/find/pins_walk.h"

#include <stdlib.h>
#include <string.h>

#include "capture/block_reader.h"
#include "capture/pins.h"
#include "report/energy/axis.h"

/* The state of leap_pin_walk_run(). */
struct walker {
	struct leap_pin_walk *walk;
	const struct leap_axis *axis;
	size_t stream;
	const struct leap_stream *about;
	struct leap_block_reader *reader;
	/* A level is that of the interval before its stamp. */
	bool reaches_back;
	double skew_s;

	struct leap_block block;
	const int64_t *stamps_ns;
	double values[LEAP_MAX_BLOCK_SCANS];
	/* Two bits for each pin, which are its enum leap_level. */
	uint16_t scans[LEAP_MAX_BLOCK_SCANS];

	uint16_t latest;
	bool repeats; /* the latest scan was like the one before */
};

static bool holds_only_levels(const struct leap_finder *finder, size_t stream,
			      size_t channel)
{
	const struct leap_axis *axis = finder->report->axis;
	struct leap_block_reader *reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = axis->capture });
	enum leap_code type = axis->header->streams[stream].code;
	bool fits = reader;

	for (size_t b = 0; fits && b < axis->tracks[stream]->block_count; b++) {
		const void *codes = leap_block_part(reader, stream, b, channel);
		size_t count =
			leap_capture_block(axis->capture, stream, b).scan_count;

		for (size_t i = 0; codes && fits && i < count; i++) {
			double code = leap_code_at(type, codes, i);

			fits = code == 0 || code == 1 || isnan(code);
		}
	}
	leap_block_reader_free(reader);
	return fits;
}

static int fail_unknown(const struct leap_finder *finder, const char *name)
{
	const struct leap_board *board = finder->report->board;
	const struct leap_stream *first = finder->report->axis->header->streams;
	const char *known[LEAP_MAX_PINS + LEAP_MAX_CHANNELS];
	size_t count = 0;

	for (size_t i = 0; i < board->pin_count; i++)
		known[count++] = board->pins[i].name;
	for (size_t i = 0; !board->pin_count && i < first->channel_count; i++)
		if (first->channels[i].name[0] &&
		    holds_only_levels(finder, 0, i))
			known[count++] = first->channels[i].name;
	if (!count)
		return leap_fail(
			finder->diag, -ENOENT,
			"%s has no pins, so none called \"%s\"; to use an "
			"analog channel as one, list it under \"inputs\" in "
			"a board file, and give that with -b",
			finder->report->run_name, name);
	return leap_fail(finder->diag, -ENOENT, "%s has no pin \"%s\"; %s",
			 finder->report->run_name, name,
			 leap_hint("", known, count).text);
}

static int find_channel(const struct leap_finder *finder, const char *name,
			struct leap_pin *pin)
{
	const struct leap_header *header = finder->report->axis->header;

	for (size_t s = 0; *name && s < header->stream_count; s++) {
		for (size_t c = 0; c < header->streams[s].channel_count; c++) {
			const struct leap_channel *channel =
				&header->streams[s].channels[c];

			if (strcmp(channel->name, name) != 0 || channel->port)
				continue;
			*pin = leap_port_pin(header->streams, s, c, 0, NULL);
			if (holds_only_levels(finder, s, c))
				return 0;
			return leap_fail(
				finder->diag, -EINVAL,
				"%s: channel \"%s\" is not digital; list it "
				"under \"inputs\" in a board file, with a "
				"\"threshold_v\", and give that with -b",
				finder->report->run_name, name);
		}
	}
	return fail_unknown(finder, name);
}

static bool are_in_step(const struct leap_finder *finder,
			const struct leap_pin *a, const struct leap_pin *b)
{
	const struct leap_channel *channels =
		finder->report->axis->header->streams[a->stream].channels;

	return a->stream == b->stream &&
	       channels[a->input.channel].holds ==
		       channels[b->input.channel].holds;
}

int leap_pin_walk_add(struct leap_pin_walk *walk, const char *name)
{
	const struct leap_finder *finder = walk->finder;
	const struct leap_pin *listed =
		leap_board_pin(finder->report->board, name);
	struct leap_pin pin = { 0 };
	int ret = listed ? 0 : find_channel(finder, name, &pin);

	if (ret)
		return ret;
	if (listed)
		pin = *listed;
	if (walk->count == LEAP_MAX_WALKED_PINS)
		return leap_fail(
			finder->diag, -EINVAL,
			"a state can be coded on at most %d pins; name fewer",
			LEAP_MAX_WALKED_PINS);
	for (size_t i = 0; i < walk->count; i++)
		if (!strcmp(walk->pins[i].name, name))
			return leap_fail(
				finder->diag, -EINVAL,
				"pin \"%s\" is named twice; name each once",
				name);
	if (walk->count && !are_in_step(finder, &pin, &walk->pins[0]))
		return leap_fail(
			finder->diag, -EINVAL,
			"pins \"%s\" and \"%s\" are not sampled together, so "
			"they cannot code a state; find each with --pin",
			walk->pins[0].name, name);
	walk->pins[walk->count++] = pin;
	return 0;
}

static int64_t capture_ns(const struct walker *walker, double stream_s)
{
	const struct leap_axis *axis = walker->axis;
	size_t segment = walker->block.segment;

	if (!walker->stream)
		return llround((stream_s + axis->offsets_s[segment]) * 1e9);
	return llround(leap_axis_to_capture(
			       axis, leap_axis_from_stream(axis, walker->stream,
							   segment, stream_s)) *
		       1e9);
}

/* Returns when scan `i` of the block starts to describe the pins. */
static int64_t scan_ns(const struct walker *walker, size_t i)
{
	double stream_s = (double)(walker->block.first_index + i) /
			  walker->about->rate_hz;

	if (walker->stamps_ns)
		stream_s =
			(double)walker
				->stamps_ns[i - (i && walker->reaches_back)] /
			1e9;
	return capture_ns(walker, stream_s + walker->skew_s);
}

static enum leap_level level_in(uint16_t scan, size_t index)
{
	return (enum leap_level)(scan >> (2 * index) & 3);
}

static int give(struct walker *walker, int64_t ns, uint16_t scan)
{
	struct leap_pin_walk *walk = walker->walk;
	enum leap_level levels[LEAP_MAX_WALKED_PINS];

	walker->repeats = scan == walker->latest;
	walker->latest = scan;
	for (size_t i = 0; i < walk->count; i++) {
		levels[i] = level_in(scan, i);
		walk->seen[i] |= 1U << levels[i];
		walker->repeats &= levels[i] != LEAP_LEVEL_BOTH;
	}
	return walk->take(walk->context, ns, levels);
}

/* Adds a pin's levels to the block's scans. Returns false if it is damaged. */
static bool read_levels(struct walker *walker, size_t block, size_t index)
{
	const struct leap_pin *pin = &walker->walk->pins[index];
	size_t channel = pin->input.channel;
	const void *codes =
		leap_block_part(walker->reader, walker->stream, block, channel);
	enum leap_port port = walker->about->channels[channel].port;
	enum leap_level level = level_in(walker->latest, index);
	size_t count = walker->block.scan_count;
	double value = NAN;

	if (!codes)
		return false;
	leap_stream_decode(walker->about, channel, codes, count,
			   walker->values);
	for (size_t i = 0; i < count; i++) {
		if (walker->values[i] != value) {
			value = walker->values[i];
			level = leap_pin_level(pin, port, value, level);
		}
		walker->scans[i] |= (uint16_t)(level << (2 * index));
	}
	return true;
}

static int walk_block(struct walker *walker, size_t block)
{
	size_t count = walker->block.scan_count;
	bool whole = true;
	int ret = 0;

	if (walker->about->stamped) {
		walker->stamps_ns =
			leap_block_part(walker->reader, walker->stream, block,
					LEAP_PART_STAMPS);
		whole = walker->stamps_ns;
	}
	memset(walker->scans, 0, count * sizeof(*walker->scans));
	for (size_t i = 0; whole && i < walker->walk->count; i++)
		whole = read_levels(walker, block, i);
	if (!whole)
		return give(walker, capture_ns(walker, walker->block.begin_s),
			    0);
	/* A leading scan was given already, unless its own block was lost. */
	for (size_t i = walker->block.lead && walker->latest; !ret && i < count;
	     i++)
		if (walker->scans[i] != walker->latest || !walker->repeats)
			ret = give(walker, scan_ns(walker, i),
				   walker->scans[i]);
	return ret;
}

static bool follows(const struct leap_block *block,
		    const struct leap_block *before)
{
	return block->segment == before->segment &&
	       block->first_index + block->lead ==
		       before->first_index + before->scan_count;
}

static int walk_blocks(struct walker *walker)
{
	struct leap_pin_walk *walk = walker->walk;
	size_t count = walker->axis->tracks[walker->stream]->block_count;
	int ret = 0;

	for (size_t b = 0; !ret && b < count; b++) {
		const struct leap_block block = leap_capture_block(
			walker->axis->capture, walker->stream, b);

		if (b && !follows(&block, &walker->block))
			ret = give(walker, walk->end_ns, 0);
		walker->block = block;
		if (!ret)
			ret = walk_block(walker, b);
		walk->end_ns = capture_ns(walker, block.end_s);
	}
	return ret;
}

int leap_pin_walk_run(struct leap_pin_walk *walk)
{
	const struct leap_axis *axis = walk->finder->report->axis;
	const struct leap_stream *about =
		&axis->header->streams[walk->pins[0].stream];
	struct walker *walker = calloc(1, sizeof(*walker));
	int ret;

	if (!walker)
		return leap_fail_memory(walk->finder->diag);
	walker->walk = walk;
	walker->axis = axis;
	walker->stream = walk->pins[0].stream;
	walker->about = about;
	walker->reaches_back =
		about->kind == LEAP_MEAN &&
		!about->channels[walk->pins[0].input.channel].holds;
	for (size_t i = 0; i < walk->count; i++)
		walker->skew_s = fmax(
			walker->skew_s,
			about->channels[walk->pins[i].input.channel].skew_s);
	walker->reader = leap_block_reader_new(
		(struct leap_block_source){ .capture = axis->capture });
	ret = walker->reader ? walk_blocks(walker) :
			       leap_fail_memory(walk->finder->diag);
	leap_block_reader_free(walker->reader);
	free(walker);
	return ret;
}

static bool is_coarse_at(const struct leap_pin_walk *walk, double capture_s)
{
	const struct leap_axis *axis = walk->finder->report->axis;
	const struct leap_place place = {
		.axis_s = leap_axis_from_capture(axis, capture_s),
		.on_first_stream = true,
	};
	bool coarse = false;

	leap_axis_err_s(axis, walk->pins[0].stream, &place, &coarse);
	return coarse;
}

int leap_pin_walk_put(const struct leap_pin_walk *walk, const char *tag,
		      const char *description, int64_t start_ns, int64_t end_ns,
		      unsigned int flags)
{
	const struct leap_finder *finder = walk->finder;
	double begin_s = (double)start_ns / 1e9;
	double end_s = (double)end_ns / 1e9;

	if (walk->pins[0].stream &&
	    (is_coarse_at(walk, begin_s) || is_coarse_at(walk, end_s)))
		flags |= LEAP_FLAG_COARSE_SYNC;
	return finder->put(
		finder->context,
		leap_found_line(tag, description, begin_s, end_s, flags));
}

const char *leap_pin_walk_stillness(const struct leap_pin_walk *walk,
				    size_t index)
{
	switch (walk->seen[index] & ~(1U << LEAP_LEVEL_UNKNOWN)) {
	case 0:
		return "has no known level";
	case 1U << LEAP_LEVEL_LOW:
		return "is low throughout";
	case 1U << LEAP_LEVEL_HIGH:
		return "is high throughout";
	default:
		return NULL;
	}
}
