#include "base/lines.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/fields.h"
#include "base/safe_path.h"
#include "base/utf8.h"

#define CHUNK_BYTES ((size_t)128 << 10)
/* Windows writes CRLF as CR CR LF in text mode. That is one line end too. */
#define LONGEST_LINE_END "\r\r\n"
#define LINE_END_BYTES (sizeof(LONGEST_LINE_END) - 1)
/* A run of NULs this long is no padding, and may be a lost disk sector. */
#define HOLE_BYTES 256

struct leap_text_buffers {
	int fd;
	bool drained;
	/* Its name is NULL until the first line is asked for. */
	struct leap_encoding encoding;
	LEAP_ARRAY(char) recoded;
	/* UTF-16 waits here to be converted. Other text goes to `ready`. */
	size_t raw_count;
	char raw[CHUNK_BYTES];
	/* ready[begin..end) has not been handed out yet. A NUL follows it. */
	size_t begin;
	size_t end;
	bool all_utf8;
	char ready[LEAP_MAX_LINE_BYTES + LINE_END_BYTES +
		   LEAP_ENCODING_GROWTH * CHUNK_BYTES + LEAP_LINE_SLACK_BYTES];
};

static bool is_utf8(const char *text, size_t bytes)
{
	const char *end = text + bytes;

	for (size_t step; text < end; text += step) {
		/* Most text is ASCII, which can be checked in whole words. */
		for (uint64_t words[4]; (size_t)(end - text) > sizeof(words);
		     text += sizeof(words)) {
			memcpy(words, text, sizeof(words));
			if ((words[0] | words[1] | words[2] | words[3]) &
			    UINT64_C(0x8080808080808080))
				break;
		}
		step = leap_utf8_length(text);
		if (!step)
			return false;
	}
	return true;
}

static int fail_to_decode(const struct leap_text *text)
{
	return leap_text_fail(
		text, "this system cannot decode %s; save the file as UTF-8",
		text->buffers->encoding.name);
}

/* Appends a chunk to `ready`, waiting for `least_bytes` or the file's end. */
static int refill(struct leap_text *text, size_t least_bytes)
{
	struct leap_text_buffers *in = text->buffers;
	char *end = in->ready + in->end - in->begin;
	char *to = in->encoding.utf16 ? in->raw : end;
	size_t count = in->raw_count;

	memmove(in->ready, in->ready + in->begin, in->end - in->begin);
	while (!in->drained && count < least_bytes) {
		ssize_t got = TEMP_FAILURE_RETRY(
			read(in->fd, to + count, CHUNK_BYTES - count));

		if (got < 0)
			return leap_fail_file(text->diag, "read", text->path);
		count += (size_t)got;
		in->drained = !got;
	}
	if (in->encoding.utf16) {
		in->raw_count = count;
		end = leap_encoding_convert(&in->encoding, to, &in->raw_count,
					    end);
		if (!end)
			return fail_to_decode(text);
		memmove(to, to + count - in->raw_count, in->raw_count);
	} else {
		end += count;
	}
	*end = '\0';
	in->begin = 0;
	in->end = (size_t)(end - in->ready);
	in->all_utf8 = is_utf8(in->ready, in->end);
	return 0;
}

int leap_text_open(struct leap_text *text, const char *path,
		   struct leap_diag *diag)
{
	int fd = leap_open(path, O_RDONLY);
	int ret;

	*text = (struct leap_text){ .path = path, .diag = diag };
	if (fd < 0)
		return leap_fail_file(diag, "open", path);
	leap_note_subject(LEAP_SUBJECT_READ, path);
	text->buffers = calloc(1, sizeof(*text->buffers));
	if (!text->buffers) {
		close(fd);
		return leap_fail_memory(diag);
	}
	text->buffers->fd = fd;
	ret = refill(text, CHUNK_BYTES);
	if (ret)
		leap_text_close(text);
	return ret;
}

void leap_text_close(struct leap_text *text)
{
	struct leap_text_buffers *in = text->buffers;

	leap_note_subject(LEAP_SUBJECT_READ, "");
	leap_encoding_close(&in->encoding);
	close(in->fd);
	free(in->recoded.at);
	free(in);
	text->buffers = NULL;
}

const unsigned char *leap_text_head(const struct leap_text *text, size_t *bytes)
{
	*bytes = text->buffers->end;
	return (const unsigned char *)text->buffers->ready;
}

int leap_text_read_some(struct leap_text *text, const void **data,
			size_t *bytes)
{
	struct leap_text_buffers *in = text->buffers;
	int ret = in->begin < in->end ? 0 : refill(text, 1);

	*data = in->ready + in->begin;
	*bytes = in->end - in->begin;
	in->begin = in->end;
	return ret;
}

int leap_text_read_bytes(struct leap_text *text, void *data, size_t size,
			 size_t *bytes)
{
	for (*bytes = 0; *bytes < size;) {
		const void *some;
		size_t count;
		int ret = leap_text_read_some(text, &some, &count);
		size_t used = count < size - *bytes ? count : size - *bytes;

		if (ret || !count)
			return ret;
		memcpy((char *)data + *bytes, some, used);
		*bytes += used;
		text->buffers->begin -= count - used;
	}
	return 0;
}

static int choose_encoding(struct leap_text *text)
{
	/* Zip, old Excel, gzip, xz and zstd. */
	static const char *const packed[] = {
		"PK\3\4",      "\xd0\xcf\x11\xe0", "\x1f\x8b",
		"\xfd\x37zXZ", "\x28\xb5\x2f\xfd",
	};
	struct leap_text_buffers *in = text->buffers;

	for (size_t i = 0; i < LEAP_COUNT(packed); i++)
		if (!strncmp(in->ready, packed[i], strlen(packed[i])))
			return leap_text_fail(
				text, "a workbook or a compressed file, not "
				      "text; save it as CSV, or unpack it");
	in->encoding = leap_encoding_of(in->ready, in->end);
	if (!in->encoding.utf16)
		return 0;
	memcpy(in->raw, in->ready, in->end);
	in->raw_count = in->end;
	in->end = 0;
	return refill(text, CHUNK_BYTES);
}

/* Reads until the next line and its end are ready, and sets its length. */
static int measure_line(struct leap_text *text, bool *has_nuls)
{
	struct leap_text_buffers *in = text->buffers;
	int ret = 0;

	for (text->length = 0; !ret;) {
		const char *line = in->ready + in->begin;
		size_t after;

		text->length += strcspn(line + text->length, "\r\n");
		after = in->end - in->begin - text->length;
		if (text->length > LEAP_MAX_LINE_BYTES)
			return leap_fail_line(
				text->diag, text->path, text->number + 1,
				"a line of more than %zu bytes; check that "
				"this is the right file, and that it is text",
				LEAP_MAX_LINE_BYTES);
		if (after < LINE_END_BYTES && !in->drained) {
			ret = refill(text, CHUNK_BYTES);
		} else if (after && !line[text->length]) {
			*has_nuls = true;
			text->length++;
		} else {
			break;
		}
	}
	return ret;
}

static size_t line_end_bytes(const char *end)
{
	if (*end != '\r')
		return *end == '\n';
	if (end[1] == '\n')
		return 2;
	return strncmp(end, LONGEST_LINE_END, LINE_END_BYTES) ? 1 :
								LINE_END_BYTES;
}

static bool is_in_number(char byte)
{
	return (byte >= '0' && byte <= '9') || byte == '.';
}

/* NULs inside a number, or very many of them, stand where text was lost. */
static int drop_nuls(struct leap_text *text)
{
	char *line = text->line;
	size_t kept = 0;
	size_t run = 0;

	for (size_t i = 0; i < text->length + text->ended; i++) {
		if (i < text->length && !line[i]) {
			run++;
			continue;
		}
		if (run >= HOLE_BYTES ||
		    (run && kept && is_in_number(line[kept - 1]) &&
		     is_in_number(line[i])))
			return leap_text_fail(
				text,
				"%zu zero bytes stand where text was lost, or "
				"this is no text file; check the file, and "
				"mend or delete the line",
				run);
		run = 0;
		if (i < text->length)
			line[kept++] = line[i];
	}
	line[kept] = '\0';
	text->length = kept;
	return 0;
}

/*
 * A run's control file can hold a UTF-8 tag beside a file name in any bytes.
 * Converting that whole line would garble the tag, and so split its calipers
 * between two tags. Only the cells that are not UTF-8 are converted.
 */
static int recode_line(struct leap_text *text)
{
	struct leap_text_buffers *in = text->buffers;
	char *end;

	if (!leap_utf8_length(LEAP_UTF8_REPLACEMENT))
		return leap_text_fail(
			text,
			"this line is not ASCII, and this system lacks the "
			"C.UTF-8 locale to read it with; install that locale");
	if (LEAP_RESERVE(in->recoded, LEAP_ENCODING_GROWTH * text->length + 1 +
					      LEAP_LINE_SLACK_BYTES))
		return leap_fail_memory(text->diag);
	end = in->recoded.at;
	for (char *cell = text->line; *cell;) {
		size_t bytes = 1 + strcspn(cell + 1, ",;\t");

		end = is_utf8(cell, bytes) ?
			      mempcpy(end, cell, bytes) :
			      leap_encoding_convert(&in->encoding, cell,
						    &(size_t){ bytes }, end);
		if (!end)
			return fail_to_decode(text);
		cell += bytes;
	}
	*end = '\0';
	text->line = in->recoded.at;
	text->length = (size_t)(end - text->line);
	return 0;
}

int leap_text_next(struct leap_text *text)
{
	struct leap_text_buffers *in = text->buffers;
	int ret = in->encoding.name ? 0 : choose_encoding(text);
	bool has_nuls = false;

	if (!ret)
		ret = measure_line(text, &has_nuls);
	if (ret || in->begin == in->end)
		return ret;
	text->number++;
	text->line = in->ready + in->begin;
	text->ended = text->line[text->length];
	in->begin += text->length + line_end_bytes(text->line + text->length);
	text->line[text->length] = '\0';
	/* Files get joined, so any line can start with a byte-order mark. */
	if (!strncmp(text->line, "\xef\xbb\xbf", 3)) {
		text->line += 3;
		text->length -= 3;
	}
	if (has_nuls)
		ret = drop_nuls(text);
	if (!ret && !in->all_utf8 && !is_utf8(text->line, text->length))
		ret = recode_line(text);
	return ret ? ret : 1;
}

int leap_text_check_cells(const struct leap_text *text, const char *separators)
{
	size_t cells = 1;

	if (text->length < LEAP_MAX_LINE_CELLS)
		return 0;
	for (size_t i = 0; i < text->length; i++)
		if (strchr(separators, text->line[i]) &&
		    ++cells > LEAP_MAX_LINE_CELLS)
			return leap_text_fail(
				text,
				"a line of more than %d cells; check that this "
				"is the right file, with a line for each row",
				LEAP_MAX_LINE_CELLS);
	return 0;
}
