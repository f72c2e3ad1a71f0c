/*
 * A description may contain anything, even commas, so a line is read from the
 * right: the keys, END, START and TAG. Whatever is left is the description.
 */
#include "run/control.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/fields.h"
#include "base/log_time.h"
#include "base/print.h"
#include "base/string_pool.h"
#include "run/control_read.h"

#define DIGITS "0123456789"
#define TICK_DIGITS 9 /* a 1 GHz counter has as many 0.1 s after boot */
#define FORM "DESCRIPTION, TAG, START, END"
/* The format's own separator, and those that spreadsheets save files with. */
#define SEPARATORS ",;\t"
/*
 * These flags, up to `suspect`, may follow END without flags=. The set must not
 * grow, or a log's line that ends in such a word would turn into a caliper.
 */
#define BARE_FLAGS (2U * LEAP_FLAG_SUSPECT - 1)

static const char *const tag_words[] = { "tag", "label", "group" };
static const char *const start_words[] = { "start", "begin", "tsc_start" };
static const char *const end_words[] = { "end", "stop", "tsc_end" };

struct reader {
	struct leap_text text;
	struct leap_control *control;
	struct leap_fields fields;
	char separator;
	size_t end; /* the index of END among the fields */
	bool is_like_caliper; /* there is a time before END */
	/* The first line of mere words. It is a title if a header follows. */
	uint64_t title_line;
	uint64_t timed_line; /* the first that starts with a time, or 0 */
	bool warned_of_comment;
	/* A bad line is an error only if the file turns out not to be a log. */
	bool is_log;
	size_t plain_count; /* good calipers in the control file's own form */
	struct leap_diag first_fault;
	/* The first error on a line that looks like a caliper. */
	struct leap_diag first_bad_caliper;
};

/* Returns the field's text after any quote and blanks. It is not terminated. */
static char *content(const struct leap_field *field)
{
	return field->quoted ? leap_skip_blanks(field->text + 1) : field->text;
}

static size_t content_length(const struct leap_field *field)
{
	return (size_t)(field->text + field->length - content(field)) -
	       field->quoted;
}

static bool starts_with(const struct leap_field *field, const char *word)
{
	return content_length(field) >= strlen(word) &&
	       !strncasecmp(content(field), word, strlen(word));
}

static bool has(const struct leap_field *field, const char *bytes)
{
	for (size_t i = 0; i < field->length; i++)
		if (strchr(bytes, field->text[i]))
			return true;
	return false;
}

/* Returns the index of the last field that is not a key, a flag or empty. */
static size_t find_end(const struct leap_fields *fields)
{
	size_t at = fields->count ? fields->count - 1 : 0;
	/* A flag's name that no flags= has yet accounted for. */
	size_t word = 0;

	for (; at; at--) {
		const struct leap_field *field = &fields->at[at];
		unsigned int flag;

		if (memchr(field->text, '=', field->length)) {
			word = word && !starts_with(field, "flags") ? word : 0;
			continue;
		}
		flag = leap_flag_find(content(field), content_length(field));
		if (!flag && !leap_field_is_empty(field))
			break;
		if (!word && (flag & ~BARE_FLAGS))
			word = at;
	}
	return word ? word : at;
}

static bool is_like_time(const struct leap_field *field)
{
	const char *text = content(field);
	size_t length = content_length(field);

	if (!length || !(isdigit((unsigned char)*text) || strchr("+-.", *text)))
		return false;
	/* The time of day that follows an ISO 8601 date. */
	if (length > 13 && strspn(text, DIGITS "-") == 10 && text[13] == ':')
		return true;
	for (size_t i = 0; i < length; i++)
		if (!isdigit((unsigned char)text[i]) && text[i] != '.' &&
		    text[i] != 's' && !strchr("+-,eEnS ", text[i]))
			return false;
	return true;
}

/* Splits the line, drops empty cells at its end, and finds END. */
static int split(struct reader *reader, char *line, char separator)
{
	struct leap_fields *fields = &reader->fields;

	if (leap_split(line, separator, fields))
		return leap_fail_memory(reader->text.diag);
	while (fields->count &&
	       leap_field_is_empty(&fields->at[fields->count - 1]))
		fields->count--;
	reader->separator = separator;
	reader->end = find_end(fields);
	reader->is_like_caliper =
		reader->end >= 3 && is_like_time(&fields->at[reader->end - 1]);
	return 0;
}

/* Returns the first field that has no digit and starts with one of `words`. */
static const struct leap_field *find_heading(const struct reader *reader,
					     const char *const words[3])
{
	for (size_t i = 0; i < reader->fields.count; i++) {
		const struct leap_field *field = &reader->fields.at[i];

		if (!has(field, DIGITS) && (starts_with(field, words[0]) ||
					    starts_with(field, words[1]) ||
					    starts_with(field, words[2])))
			return field;
	}
	return NULL;
}

/* A description may also contain "start, end", but its line then has times. */
static bool is_header(const struct reader *reader)
{
	for (size_t i = 0; i < reader->fields.count; i++)
		if (is_like_time(&reader->fields.at[i]))
			return false;
	return reader->fields.count >= 4 && find_heading(reader, start_words) &&
	       find_heading(reader, end_words);
}

/* Splits the line by the separator that suits it, or else by commas. */
static int split_best(struct reader *reader, char *line)
{
	char fallback = ',';

	for (const char *mark = SEPARATORS; *mark; mark++) {
		int ret = split(reader, line, *mark);

		if (ret || !reader->fields.count || reader->is_like_caliper ||
		    is_header(reader))
			return ret;
		if (reader->fields.count == 1 && reader->fields.at[0].quoted)
			return 0;
		if (reader->fields.count >= 4 && !strchr(line, fallback))
			fallback = *mark;
	}
	return split(reader, line, fallback);
}

static int fail_form(struct reader *reader, uint64_t line)
{
	return leap_fail_line(reader->text.diag, reader->text.path, line,
			      "too few fields for a caliper; write " FORM
			      " on one line, or start a comment with #");
}

static int read_header(struct reader *reader)
{
	const struct leap_field *tag = find_heading(reader, tag_words);
	const struct leap_field *start = find_heading(reader, start_words);

	reader->title_line = 0;
	if (find_heading(reader, end_words) == start + 1 &&
	    start - reader->fields.at >= 2 &&
	    (!tag || tag + 1 == start || starts_with(start - 1, "tag")))
		return 0;
	return leap_text_fail(&reader->text,
			      "the header shows the columns in another order; "
			      "arrange them as " FORM);
}

static int check_tag(struct reader *reader, const char *tag)
{
	if (!*tag)
		return leap_text_fail(&reader->text,
				      "the tag is empty; write " FORM);
	if (*tag == '@' && strcmp(tag, LEAP_TAG_COMMAND) != 0 &&
	    strcmp(tag, LEAP_TAG_IDLE) != 0)
		return leap_text_fail(&reader->text,
				      "tags that start with @ are leap's own; "
				      "rename \"%.60s\"",
				      tag);
	return 0;
}

/* A description that spans several fields is kept as it was typed. */
static const char *take_description(struct reader *reader)
{
	struct leap_field *first = reader->fields.at;
	const struct leap_field *last = first + reader->end - 3;

	if (last != first) {
		first->length =
			(size_t)(last->text - first->text) + last->length;
		first->quoted = false;
	}
	return leap_field_take(first);
}

static int parse_caliper(struct reader *reader,
			 struct leap_caliper_line *caliper)
{
	struct leap_field *end = &reader->fields.at[reader->end];
	struct leap_field *tag = end - 2;
	bool stray_number =
		reader->end > 3 && !tag->quoted && is_like_time(tag);
	int ret;

	caliper->description = take_description(reader);
	caliper->tag = leap_field_take(tag);
	/*
	 * A program that quotes the times also quotes the space after each
	 * comma.
	 */
	if (end->quoted)
		caliper->tag = leap_trim(tag->text);
	if (stray_number && !has(end, DIGITS) && !starts_with(end, "NA"))
		return leap_text_fail(&reader->text,
				      "\"%.40s\" follows END; only KEY=VALUE "
				      "may, so move it into the description",
				      leap_field_take(end));
	if (stray_number)
		return leap_text_fail(
			&reader->text,
			"the tag would be \"%.40s\", which looks "
			"like part of a time; write times without "
			"commas, or put the description in quotes",
			caliper->tag);
	ret = leap_caliper_read_times(&reader->text,
				      leap_trim(leap_field_take(end - 1)),
				      leap_trim(leap_field_take(end)),
				      reader->separator != ',', caliper);
	for (size_t i = reader->end + 1; !ret && i < reader->fields.count; i++)
		ret = leap_caliper_read_key(
			&reader->text, leap_field_take(&reader->fields.at[i]),
			caliper);
	return ret ? ret : check_tag(reader, caliper->tag);
}

static bool intern(struct leap_string_pool *pool, const char **text)
{
	const struct leap_pooled *entry;

	if (!*text)
		return true;
	entry = leap_pool_intern(pool, *text);
	if (entry)
		*text = entry->text;
	return entry;
}

int leap_control_add(struct leap_control *control,
		     struct leap_caliper_line *caliper)
{
	struct leap_string_pool *pool =
		control->names ? control->names : leap_pool_new();
	struct leap_pooled *tag =
		pool ? leap_pool_intern(pool, caliper->tag) : NULL;

	control->names = pool;
	if (!control->descriptions)
		control->descriptions = leap_pool_new();
	if (!tag || !control->descriptions)
		return -ENOMEM;
	caliper->tag = tag->text;
	caliper->rep = ++tag->count;
	caliper->description =
		leap_pool_copy(control->descriptions, caliper->description);
	if (!caliper->description || !intern(pool, &caliper->command) ||
	    !intern(pool, &caliper->thread) || !intern(pool, &caliper->process))
		return -ENOMEM;
	return LEAP_BIG_PUSH(control->calipers, *caliper);
}

int leap_control_add_read(struct leap_control *control,
			  struct leap_caliper_line *caliper,
			  const struct leap_text *text)
{
	if (leap_control_add(control, caliper))
		return leap_fail_memory(text->diag);
	if (control->calipers.count > LEAP_MOST_CALIPERS)
		leap_set_line_error(text->diag, text->path, text->number,
				    "more than %d calipers; split the file, "
				    "and report each part with -e",
				    LEAP_MOST_CALIPERS);
	else if (leap_pool_count(control->names) > LEAP_MOST_CALIPER_NAMES)
		leap_set_line_error(text->diag, text->path, text->number,
				    "more than %d different tags, commands and "
				    "threads; move what differs into the "
				    "descriptions, or split the file",
				    LEAP_MOST_CALIPER_NAMES);
	else
		return 0;
	return -EFBIG;
}

/* Two calipers with no newline between them would pass for one good line. */
static void warn_of_joined_lines(struct reader *reader)
{
	const struct leap_field *fields = reader->fields.at;

	for (size_t i = 2; i + 4 <= reader->end; i++) {
		if (fields[i].quoted ||
		    strspn(fields[i].text, DIGITS) < TICK_DIGITS ||
		    strspn(fields[i + 1].text, DIGITS) < TICK_DIGITS)
			continue;
		leap_warn_line(reader->text.diag, reader->text.path,
			       reader->text.number,
			       "the description seems to hold another caliper, "
			       "which is not counted; end each with a newline");
		return;
	}
}

static int read_caliper(struct reader *reader)
{
	struct leap_caliper_line caliper = {
		.work = NAN, .round = -1, .line = (uint32_t)reader->text.number
	};
	int ret;

	if (reader->title_line)
		return fail_form(reader, reader->title_line);
	warn_of_joined_lines(reader);
	ret = parse_caliper(reader, &caliper);
	reader->plain_count += !ret;
	return ret ? ret :
		     leap_control_add_read(reader->control, &caliper,
					   &reader->text);
}

/* "#3 of 10" is more likely a description than a commented-out caliper. */
static void read_comment(struct reader *reader, const char *line)
{
	if (reader->warned_of_comment || !isdigit((unsigned char)line[1]) ||
	    !reader->is_like_caliper)
		return;
	reader->warned_of_comment = true;
	leap_warn_line(reader->text.diag, reader->text.path,
		       reader->text.number,
		       "lines that start with # are comments; if this is a "
		       "caliper, put its description in quotes");
}

/* Reads a line that split_best() has already split. */
static int read_line(struct reader *reader)
{
	struct leap_fields *fields = &reader->fields;
	char *line = reader->text.line;
	int ret = 0;

	/* A spreadsheet that took the whole line for one cell quotes it. */
	if (fields->count == 1 && fields->at[0].quoted) {
		line = leap_field_take(&fields->at[0]);
		ret = split_best(reader, line);
	}
	if (ret || !fields->count || leap_line_is_wrapping(line))
		return ret;
	if (*leap_skip_blanks(line) == '#') {
		read_comment(reader, leap_skip_blanks(line));
		return 0;
	}
	if (!reader->is_like_caliper && is_header(reader))
		return read_header(reader);
	if (reader->end >= 3)
		return read_caliper(reader);
	if (reader->control->calipers.count || fields->count > 2)
		return fail_form(reader, reader->text.number);
	if (!reader->title_line)
		reader->title_line = reader->text.number;
	return 0;
}

/* Whether the line is like a console's, with a time and then words. */
static bool starts_with_time(const struct reader *reader)
{
	struct leap_phrase start = leap_phrase("%s", reader->text.line);
	struct leap_log_time time;

	leap_log_clean(start.text);
	time = leap_log_time_of_line(start.text);
	return time.clock && time.rest[strspn(time.rest, DIGITS " \t.,;:+-")];
}

/*
 * Reads a line of a control file or of a log. Which of the two the file is may
 * not be known until its end, so errors are only recorded here. A log's
 * ordinary lines are skipped, unless they are valid calipers.
 */
static int read_any_line(struct reader *reader)
{
	struct leap_log_caliper found = { 0 };
	bool like_caliper;
	int ret = leap_text_check_cells(&reader->text, SEPARATORS);

	if (ret)
		return reader->is_log ? 0 : ret;
	ret = split_best(reader, reader->text.line);
	/* A line that looks like a caliper is one, even if it quotes a log. */
	if (!ret && !reader->is_like_caliper)
		ret = leap_log_read_line(&reader->text, &found);
	if (ret > 0) {
		reader->is_log = true;
		reader->title_line = 0;
		return leap_control_add_read(reader->control, &found.caliper,
					     &reader->text);
	}
	if (ret)
		return ret;
	like_caliper = reader->is_like_caliper;
	if (!like_caliper && !reader->timed_line && starts_with_time(reader))
		reader->timed_line = reader->text.number;
	ret = read_line(reader);
	if (ret == -EINVAL && like_caliper &&
	    !reader->first_bad_caliper.error[0])
		reader->first_bad_caliper = *reader->text.diag;
	if (ret == -EINVAL && !reader->first_fault.error[0])
		reader->first_fault = *reader->text.diag;
	return ret == -EINVAL ? 0 : ret;
}

/* If the file `may_be_torn`, it ends before a line that is cut or lost. */
static int next_line(struct leap_text *text, bool may_be_torn)
{
	int ret = leap_text_next(text);

	if (!may_be_torn || (ret != -EINVAL && (ret <= 0 || text->ended)))
		return ret;
	leap_warn_line(text->diag, text->path, text->number,
		       "was cut short when the run was, so the calipers from "
		       "here on are left out");
	return 0;
}

static int load(const char *path, bool may_be_torn,
		struct leap_control *control, struct leap_diag *diag)
{
	struct reader reader = { .control = control };
	int ret = leap_text_open(&reader.text, path, diag);

	*control = (struct leap_control){ 0 };
	if (ret)
		return ret;
	while (!ret && (ret = next_line(&reader.text, may_be_torn)) > 0) {
		control->ended_lines += reader.text.ended;
		if (reader.text.number == 1 &&
		    leap_transitions_start(reader.text.line)) {
			ret = leap_transitions_read(&reader.text, control);
			break;
		}
		ret = read_any_line(&reader);
	}
	if (!reader.is_log && reader.timed_line && !reader.plain_count &&
	    (reader.first_fault.error[0] || reader.title_line))
		ret = leap_fail_line(
			diag, path, reader.timed_line,
			"this is a log with times, not a list of calipers; "
			"make those of its lines with `leap find RUN --log "
			"FILE --between 'TAG=START_REGEX,END_REGEX'`");
	else if (!reader.is_log && reader.first_fault.error[0])
		ret = leap_fail(diag, -EINVAL, "%s", reader.first_fault.error);
	else if (reader.first_bad_caliper.error[0] && reader.plain_count)
		ret = leap_fail(diag, -EINVAL, "%s",
				reader.first_bad_caliper.error);
	else if (reader.first_bad_caliper.error[0])
		leap_warn(
			diag,
			"%s; or, if it is only a line of the log, ignore this",
			reader.first_bad_caliper.error);
	if (!ret && !reader.is_log && reader.title_line)
		ret = fail_form(&reader, reader.title_line);
	leap_text_close(&reader.text);
	free(reader.fields.at);
	if (ret)
		leap_control_free(control);
	return ret;
}

int leap_control_load(const char *path, struct leap_control *control,
		      struct leap_diag *diag)
{
	return load(path, false, control, diag);
}

int leap_control_load_torn(const char *path, struct leap_control *control,
			   struct leap_diag *diag)
{
	return load(path, true, control, diag);
}

size_t leap_control_count_own_tags(const struct leap_control *control)
{
	size_t count = 0;

	for (size_t i = 0; i < control->calipers.count; i++)
		count += LEAP_BIG_AT(control->calipers.at, i)->tag[0] == '@';
	return count;
}

int leap_control_borrow_runs(struct leap_control *control,
			     const struct leap_control *from)
{
	if (leap_control_count_own_tags(from) < 2)
		return 0;
	for (size_t i = 0; i < from->calipers.count; i++) {
		struct leap_caliper_line caliper =
			*LEAP_BIG_AT(from->calipers.at, i);

		caliper.line = 0;
		if (caliper.tag[0] == '@' &&
		    leap_control_add(control, &caliper))
			return -ENOMEM;
	}
	return 0;
}

void leap_control_free(struct leap_control *control)
{
	leap_big_free(control->calipers.at);
	free(control->pauses.at);
	leap_pool_free(control->names);
	leap_pool_free(control->descriptions);
	*control = (struct leap_control){ 0 };
}
