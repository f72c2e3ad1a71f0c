/*
 * Reads a logic analyser's export as calipers. Each row has a time, and the
 * level that each channel has from then on.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/datetime.h"
#include "base/fields.h"
#include "base/number.h"
#include "run/control_read.h"
#include "run/pin_track.h"

/* Nanoseconds from -LONGEST_S to LONGEST_S can be subtracted in 64 bits. */
#define LONGEST_S 4e9

struct channel {
	struct transitions *file;
	char tag[LEAP_NAME_SIZE];
	struct leap_pin_track track;
};

struct transitions {
	struct leap_text *text;
	struct leap_control *control;
	struct leap_fields fields;
	enum leap_timebase base; /* of the rows so far */
	int64_t ns; /* of the latest row */
	size_t channel_count;
	struct channel channels[LEAP_MAX_CHANNELS];
};

bool leap_transitions_start(const char *line)
{
	static const char *const headings[] = { "Time [s],", "Time[s],",
						"\"Time [s]\"," };

	for (size_t i = 0; i < LEAP_COUNT(headings); i++)
		if (!strncasecmp(line, headings[i], strlen(headings[i])))
			return true;
	return false;
}

static struct leap_moment moment_at(const struct transitions *file, int64_t ns)
{
	if (file->base == LEAP_TIME_CAPTURE)
		return (struct leap_moment){ .base = file->base,
					     .capture_s = (double)ns / 1e9 };
	return (struct leap_moment){ .base = file->base, .wall_ns = ns };
}

static int put_high(void *context, int64_t start_ns, int64_t end_ns,
		    unsigned int flags)
{
	const struct channel *channel = context;
	const struct transitions *file = channel->file;
	struct leap_caliper_line caliper = {
		.description = "high",
		.tag = channel->tag,
		.start = moment_at(file, start_ns),
		.end = moment_at(file, end_ns),
		.work = NAN,
		.round = -1,
		.line = (uint32_t)file->text->number,
		.flags = flags,
	};

	return leap_control_add_read(file->control, &caliper, file->text);
}

static int split_row(struct transitions *file)
{
	int ret = leap_text_check_cells(file->text, ",");

	if (!ret && leap_split(file->text->line, ',', &file->fields))
		return leap_fail_memory(file->text->diag);
	return ret;
}

static int read_names(struct transitions *file)
{
	int ret = split_row(file);

	if (ret)
		return ret;
	if (file->fields.count > LEAP_MAX_CHANNELS + 1)
		return leap_text_fail(file->text,
				      "more than %d channels; export fewer",
				      LEAP_MAX_CHANNELS);
	for (size_t i = 1; i < file->fields.count; i++) {
		struct channel *channel =
			&file->channels[file->channel_count++];
		const char *name = leap_field_take(&file->fields.at[i]);

		if (!*name || *name == '@')
			return leap_text_fail(
				file->text,
				"the name of column %zu is empty or starts "
				"with @, so it cannot be a tag; rename it",
				i);
		channel->file = file;
		channel->track = leap_pin_track_start(put_high, channel);
		leap_copy_whole_characters(channel->tag, sizeof(channel->tag),
					   name);
	}
	return 0;
}

static int read_time(struct transitions *file, const char *cell)
{
	enum leap_timebase base = LEAP_TIME_CAPTURE;
	struct leap_wall wall;
	double seconds;
	int64_t ns;

	if (!leap_parse_double(cell, &seconds) && fabs(seconds) < LONGEST_S)
		ns = llround(seconds * 1e9);
	else if (leap_wall_parse(cell, &wall) && wall.year_first &&
		 leap_wall_ns(&wall, false, &ns))
		base = wall.zoned ? LEAP_TIME_UTC : LEAP_TIME_LOCAL;
	else
		return leap_text_fail(file->text,
				      "\"%.40s\" is no time; export seconds, "
				      "or dates in ISO 8601",
				      cell);
	if (file->base && (base != file->base || ns < file->ns))
		return leap_text_fail(file->text,
				      "the time \"%.40s\" does not follow the "
				      "one before; give one export at a time",
				      cell);
	file->base = base;
	file->ns = ns;
	return 0;
}

static int read_row(struct transitions *file)
{
	int ret = split_row(file);

	if (ret || !*leap_skip_blanks(file->text->line))
		return ret;
	if (file->fields.count != file->channel_count + 1)
		return leap_text_fail(file->text,
				      "the row has %zu cells, but the header "
				      "has %zu; export the file again",
				      file->fields.count,
				      file->channel_count + 1);
	ret = read_time(file, leap_field_take(&file->fields.at[0]));
	for (size_t i = 0; !ret && i < file->channel_count; i++) {
		struct channel *channel = &file->channels[i];
		const char *cell = leap_field_take(&file->fields.at[i + 1]);

		if (strcmp(cell, "0") != 0 && strcmp(cell, "1") != 0)
			return leap_text_fail(
				file->text,
				"\"%.40s\" under \"%s\" is not 0 or 1; export "
				"the digital channels, one to a column",
				cell, channel->tag);
		ret = leap_pin_track_put(&channel->track, file->ns,
					 *cell == '1' ? LEAP_LEVEL_HIGH :
							LEAP_LEVEL_LOW);
	}
	return ret;
}

static int finish(struct transitions *file)
{
	const struct leap_text *text = file->text;
	int ret = 0;

	for (size_t i = 0; !ret && i < file->channel_count; i++)
		ret = leap_pin_track_end(&file->channels[i].track, file->ns);
	if (ret)
		return ret;
	if (!file->control->calipers.count)
		return leap_fail_line(text->diag, text->path, 0,
				      "no channel changes, so the file marks "
				      "nothing; check the analyser's wires");
	if (file->base == LEAP_TIME_CAPTURE)
		leap_warn_line(text->diag, text->path, 0,
			       "the analyser's 0 s is taken for the capture's "
			       "first sample; any offset or drift between the "
			       "two is missing from the stated error");
	else
		leap_warn_line(text->diag, text->path, 0,
			       "the analyser's dates are taken to agree with "
			       "the capture's; any offset between the two is "
			       "missing from the stated error");
	return 0;
}

int leap_transitions_read(struct leap_text *text, struct leap_control *control)
{
	struct transitions file = { .text = text, .control = control };
	int ret = read_names(&file);

	while (!ret && (ret = leap_text_next(text)) > 0)
		ret = read_row(&file);
	if (!ret)
		ret = finish(&file);
	free(file.fields.at);
	return ret;
}
