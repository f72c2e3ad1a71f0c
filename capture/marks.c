#include "capture/marks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/fields.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/safe_path.h"

#define RAIL_PREFIX "# rail\t"

enum column {
	SEQ,
	LEVEL,
	BEFORE,
	AFTER,
	COLUMNS
};

static const char *const column_names[] = { "seq", "level", "before", "after" };

struct reader {
	struct leap_text text;
	struct leap_fields fields;
	struct leap_marks *marks;
	size_t places[COLUMNS];
	size_t width;
	bool in_table;
};

static char *cell(const struct reader *reader, size_t place)
{
	return leap_trim(reader->fields.at[place].text);
}

static int read_whole(struct reader *reader, const char *what, const char *text,
		      uint64_t *value)
{
	double rounded;

	if (!leap_parse_u64(text, value))
		return 0;
	if (strpbrk(text, "eE") && !leap_parse_double(text, &rounded))
		return leap_text_fail(&reader->text,
				      "%s is %.40s, rounded as a spreadsheet "
				      "does it; use the file as leap wrote it",
				      what, text);
	return leap_text_fail(&reader->text,
			      "%s is \"%.40s\", not a whole number; use the "
			      "file as leap wrote it",
			      what, text);
}

static int read_rate(struct reader *reader, char *text)
{
	double *known = &reader->marks->ticks_per_second;
	char *comma = strchr(text, ',');
	const char *exponent = strstr(text, "E+");
	double rate;

	if (comma)
		*comma = '.';
	if (leap_parse_double(text, &rate) || rate <= 0)
		return leap_text_fail(&reader->text,
				      "ticks_per_second is \"%.40s\"; give a "
				      "number above 0, such as 2445400000",
				      text);
	/*
	 * With under seven digits, the rate is off by over a part per million.
	 */
	if (exponent && exponent - text < 8)
		return leap_text_fail(&reader->text,
				      "ticks_per_second is %s, rounded as a "
				      "spreadsheet does it; write every digit",
				      text);
	if (*known != 0 && *known != rate)
		return leap_text_fail(
			&reader->text,
			"a second, different ticks_per_second; "
			"keep each run's marks in their own file");
	*known = rate;
	return 0;
}

static int read_boot_id(struct reader *reader, const char *text)
{
	char *known = reader->marks->boot_id;

	if (strlen(text) >= LEAP_BOOT_ID_SIZE)
		return leap_text_fail(&reader->text,
				      "the boot_id is too long; copy it from "
				      "/proc/sys/kernel/random/boot_id");
	if (*known && strcmp(known, text) != 0)
		return leap_text_fail(&reader->text,
				      "a second, different boot_id; keep each "
				      "run's marks in their own file");
	snprintf(known, LEAP_BOOT_ID_SIZE, "%s", text);
	return 0;
}

static int read_rail(struct reader *reader, const char *name)
{
	if (strlen(name) >= LEAP_NAME_SIZE)
		return leap_text_fail(&reader->text,
				      "no rail has so long a name; `leap "
				      "report` lists them");
	snprintf(reader->marks->rail, LEAP_NAME_SIZE, "%s", name);
	return 0;
}

static int read_pair(struct reader *reader, const char *ticks, const char *ns)
{
	struct leap_marks *marks = reader->marks;
	struct leap_pair pair = { 0 };
	int ret = read_whole(reader, "the pair's ticks", ticks, &pair.ticks);

	if (ret)
		return ret;
	if (leap_parse_i64(ns, &pair.monotonic_ns))
		return leap_text_fail(
			&reader->text,
			"the pair's time is \"%.40s\"; give whole "
			"nanoseconds of CLOCK_MONOTONIC",
			ns);
	if (marks->pairs.count) {
		const struct leap_pair *last =
			&marks->pairs.at[marks->pairs.count - 1];

		if (pair.ticks < last->ticks ||
		    pair.monotonic_ns < last->monotonic_ns)
			return leap_text_fail(&reader->text,
					      "this pair is out of order; keep "
					      "one run's pairs, as written");
	}
	return LEAP_PUSH(marks->pairs, pair) ?
		       leap_fail_memory(reader->text.diag) :
		       0;
}

/* Reads a line that starts with '#', which is a setting or else a comment. */
static int read_setting(struct reader *reader)
{
	char *words[4] = { "", "", "", "" };
	size_t count = 0;

	for (size_t i = 0; i < reader->fields.count; i++) {
		char *rest = cell(reader, i);
		char *word;

		while (count < LEAP_COUNT(words) &&
		       (word = strtok_r(rest, "# \t:=", &rest)))
			words[count++] = word;
	}
	if (count == 2 && !strcasecmp(words[0], "ticks_per_second"))
		return read_rate(reader, words[1]);
	if (count == 2 && !strcasecmp(words[0], "boot_id"))
		return read_boot_id(reader, words[1]);
	if (count == 2 && !strcasecmp(words[0], "line"))
		reader->marks->by_load = !strcasecmp(words[1], LEAP_LINE_LOAD);
	if (!strcasecmp(words[0], "pair") && *words[1] >= '0' &&
	    *words[1] <= '9')
		return read_pair(reader, words[1], words[2]);
	return 0;
}

/* Returns whether the line names all four columns, in any order. */
static bool read_header(struct reader *reader)
{
	size_t places[COLUMNS];

	for (size_t column = 0; column < COLUMNS; column++) {
		size_t i = 0;

		while (i < reader->fields.count &&
		       strcasecmp(cell(reader, i), column_names[column]) != 0)
			i++;
		if (i == reader->fields.count)
			return false;
		places[column] = i;
	}
	memcpy(reader->places, places, sizeof(places));
	reader->width = reader->fields.count;
	reader->in_table = true;
	return true;
}

static int check_mark(struct reader *reader, const uint64_t *values)
{
	const struct leap_marks *marks = reader->marks;
	const struct leap_mark *last;

	if (values[LEVEL] > 1)
		return leap_text_fail(&reader->text,
				      "the level is %" PRIu64 "; give 0 or 1",
				      values[LEVEL]);
	if (values[AFTER] < values[BEFORE])
		return leap_text_fail(&reader->text,
				      "`after` is less than `before`; the "
				      "columns are seq, level, before, after");
	if (!marks->edges.count)
		return 0;
	last = &marks->edges.at[marks->edges.count - 1];
	if (values[SEQ] <= last->seq || values[BEFORE] < last->before_ticks)
		return leap_text_fail(&reader->text,
				      "mark %" PRIu64 " is out of order after "
				      "mark %" PRIu64 "; keep one run's marks, "
				      "in the order in which they were written",
				      values[SEQ], last->seq);
	return 0;
}

static int read_mark(struct reader *reader)
{
	uint64_t values[COLUMNS];
	struct leap_mark mark;
	int ret = 0;

	reader->in_table = true;
	for (size_t i = 0; !ret && i < COLUMNS; i++) {
		if (reader->places[i] >= reader->fields.count ||
		    reader->fields.count > reader->width)
			return leap_text_fail(&reader->text,
					      "%zu cells, not %zu; a mark is "
					      "seq, level, before, after",
					      reader->fields.count,
					      reader->width);
		ret = read_whole(reader, column_names[i],
				 cell(reader, reader->places[i]), &values[i]);
	}
	if (!ret)
		ret = check_mark(reader, values);
	if (ret)
		return ret;
	mark = (struct leap_mark){ values[SEQ], values[BEFORE], values[AFTER],
				   (uint32_t)values[LEVEL], 0 };
	return LEAP_BIG_PUSH(reader->marks->edges, mark) ?
		       leap_fail_memory(reader->text.diag) :
		       0;
}

static char choose_separator(char *line)
{
	for (const char *mark = "\t;,"; *mark; mark++)
		if (strchr(line, *mark))
			return *mark;
	return *leap_skip_blanks(line) == '"' ? '\t' : ' ';
}

static bool is_like_mark(const struct reader *reader)
{
	size_t numbers = 0;
	uint64_t value;

	for (size_t i = 0; i < reader->fields.count; i++)
		numbers += !leap_parse_u64(cell(reader, i), &value);
	return numbers >= COLUMNS - 1;
}

/* A spreadsheet's error, such as #DIV/0!, must not be taken for a comment. */
static bool is_spoilt_mark(const struct reader *reader)
{
	const char *text = cell(reader, 0);

	return is_like_mark(reader) &&
	       (!strcmp(text, "#N/A") || strchr("!?", text[strlen(text) - 1]));
}

static int read_line(struct reader *reader)
{
	struct leap_fields *fields = &reader->fields;
	char *line = reader->text.line;
	char first;

	if (leap_line_is_wrapping(line))
		return 0;
	/* A rail's name may hold separators and quotes. */
	if (!strncmp(line, RAIL_PREFIX, strlen(RAIL_PREFIX)))
		return read_rail(reader, leap_trim(line + strlen(RAIL_PREFIX)));
	if (leap_text_check_cells(&reader->text, ",;\t "))
		return -EINVAL;
	if (leap_split(line, choose_separator(line), fields))
		return leap_fail_memory(reader->text.diag);
	while (fields->count &&
	       leap_field_is_empty(&fields->at[fields->count - 1]))
		fields->count--;
	if (!fields->count)
		return 0;
	for (size_t i = 0; i < fields->count; i++)
		leap_field_take(&fields->at[i]);
	first = *cell(reader, 0);
	if (first == '#' && !is_spoilt_mark(reader))
		return read_setting(reader);
	if (first >= '0' && first <= '9')
		return read_mark(reader);
	/* Words above the table are its title. */
	if (read_header(reader) || (!reader->in_table && !is_like_mark(reader)))
		return 0;
	return read_mark(reader);
}

static int read_lines(struct reader *reader)
{
	struct leap_text *text = &reader->text;
	int ret = 0;

	while (!ret && (ret = leap_text_next(text)) > 0) {
		ret = read_line(reader);
		if (ret == -EINVAL && !text->ended &&
		    reader->marks->edges.count) {
			leap_warn(text->diag,
				  "%s (this last line looks cut short, and is "
				  "left out)",
				  text->diag->error);
			ret = 0;
		}
	}
	if (!ret && reader->marks->ticks_per_second == 0)
		return leap_fail_line(text->diag, text->path, 1,
				      "no tick rate; a marks file starts with "
				      "\"# ticks_per_second\", a tab and the "
				      "counter's rate");
	return ret;
}

int leap_marks_load(const char *path, struct leap_marks *marks,
		    struct leap_diag *diag)
{
	struct reader reader = { .marks = marks,
				 .places = { SEQ, LEVEL, BEFORE, AFTER },
				 .width = COLUMNS };
	int ret = leap_text_open(&reader.text, path, diag);

	*marks = (struct leap_marks){ 0 };
	if (ret)
		return ret;
	ret = read_lines(&reader);
	leap_text_close(&reader.text);
	free(reader.fields.at);
	if (ret)
		leap_marks_free(marks);
	return ret;
}

static void put_pairs(FILE *out, const struct leap_marks *marks, size_t from)
{
	for (size_t i = from; i < marks->pairs.count; i++)
		fprintf(out, "# pair\t%" PRIu64 "\t%" PRId64 "\n",
			marks->pairs.at[i].ticks,
			marks->pairs.at[i].monotonic_ns);
}

static void put_edges(FILE *out, const struct leap_marks *marks, size_t from)
{
	for (size_t i = from; i < leap_marks_count(marks); i++) {
		const struct leap_mark mark = leap_marks_at(marks, i);

		fprintf(out, "%" PRIu64 "\t%u\t%" PRIu64 "\t%" PRIu64 "\n",
			mark.seq, mark.level, mark.before_ticks,
			mark.after_ticks);
	}
}

int leap_marks_append(const char *path, const struct leap_marks *marks,
		      size_t from_pair, size_t from_edge,
		      struct leap_diag *diag)
{
	FILE *out = leap_fopen(path, "a");
	bool failed;

	if (!out)
		return leap_fail_file(diag, "write", path);
	/* Write whole lines, so that a kill never cuts a number short. */
	setvbuf(out, NULL, _IOLBF, BUFSIZ);
	put_pairs(out, marks, from_pair);
	put_edges(out, marks, from_edge);
	failed = ferror(out);
	return fclose(out) || failed ? leap_fail_file(diag, "write", path) : 0;
}

int leap_marks_save(const char *path, const struct leap_marks *marks,
		    struct leap_diag *diag)
{
	struct leap_output out;
	int ret = leap_output_open(&out, path, diag);

	if (ret)
		return ret;
	fprintf(out.file, "# ticks_per_second\t%s\n",
		leap_exact(marks->ticks_per_second).text);
	if (marks->boot_id[0])
		fprintf(out.file, "# boot_id\t%s\n", marks->boot_id);
	if (marks->by_load)
		fputs("# line\t" LEAP_LINE_LOAD "\n", out.file);
	if (marks->rail[0])
		fprintf(out.file, RAIL_PREFIX "%s\n", marks->rail);
	put_pairs(out.file, marks, 0);
	fputs("seq\tlevel\tbefore\tafter\n", out.file);
	put_edges(out.file, marks, 0);
	return leap_output_commit(&out, diag);
}

void leap_marks_free(struct leap_marks *marks)
{
	leap_big_free(marks->edges.at);
	free(marks->pairs.at);
	*marks = (struct leap_marks){ 0 };
}
