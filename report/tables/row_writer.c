#include "report/tables/row_writer.h"

#include <math.h>
#include <string.h>

#include "base/digits.h"
#include "base/number.h"
#include "run/control.h"

#define DIGITS 9
#define HALF_NS 5e-10
#define CELL_BYTES 128 /* for a key and a number */

/*
 * '=1 also gets an apostrophe, so that removing one always restores the text.
 */
static bool is_like_formula(const char *text)
{
	char first = text[strspn(text, "'")];

	return first && strchr("=+-@\t\r", first) &&
	       strcmp(text, LEAP_TAG_CAPTURE) != 0 &&
	       strcmp(text, LEAP_TAG_COMMAND) != 0 &&
	       strcmp(text, LEAP_TAG_IDLE) != 0 &&
	       strcmp(text, LEAP_TAG_EFFECTIVE) != 0;
}

/* A text that holds a quotation mark must be `quoted`. */
static void put_cell(FILE *out, const char *text, const char *suffix,
		     bool quoted, bool like_formula)
{
	if (quoted)
		fputc('"', out);
	if (like_formula)
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc_unlocked('"', out);
		fputc_unlocked(*text, out);
	}
	fputs(suffix, out);
	if (quoted)
		fputc('"', out);
}

void leap_tsv_put(FILE *out, const char *text)
{
	put_cell(out, text, "", strpbrk(text, "\"\t\n\r"),
		 is_like_formula(text));
}

bool leap_looks_missing(const char *text)
{
	return !*text || !strcmp(text, "NA");
}

/* A spreadsheet may split at a semicolon or tab too, or trim the cell. */
void leap_csv_put(FILE *out, const char *text, const char *suffix)
{
	put_cell(out, text, suffix, strpbrk(text, ",;\"\t\n\r"),
		 is_like_formula(text + strspn(text, " ")));
}

static void put_json_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++) {
		unsigned char byte = (unsigned char)*text;

		if (byte == '"' || byte == '\\')
			fputc('\\', out);
		if (byte < 0x20 || byte == 0x7f)
			fprintf(out, "\\u%04x", byte);
		else
			fputc(byte, out);
	}
	fputc('"', out);
}

static inline char separator(const struct leap_table *table)
{
	return table->csv ? ',' : '\t';
}

static void put_escaped(const struct leap_table *table, const char *text)
{
	if (table->json)
		put_json_string(table->out, text);
	else if (table->csv)
		leap_csv_put(table->out, text, "");
	else
		leap_tsv_put(table->out, text);
}

void leap_table_begin(struct leap_table *table, const char *const *columns,
		      size_t column_count)
{
	if (table->columns)
		return;
	table->columns = columns;
	table->own_count = column_count;
	table->column_count = column_count + table->user_count;
	if (table->json) {
		fputc('[', table->out);
		return;
	}
	for (size_t i = 0; i < table->column_count; i++) {
		if (i)
			fputc(separator(table), table->out);
		put_escaped(table,
			    i < column_count ?
				    columns[i] :
				    table->user_columns[i - column_count]);
	}
}

void leap_table_end(struct leap_table *table)
{
	if (!table->columns)
		return;
	if (table->json)
		fputs(table->row_count ? "}\n]" : "]", table->out);
	fputc('\n', table->out);
}

static void spill(struct leap_table *table)
{
	fwrite_unlocked(table->row, 1, table->row_bytes, table->out);
	table->row_bytes = 0;
	table->row_is_whole = false;
}

static void begin_row(struct leap_table *table)
{
	if (table->json)
		fputs(table->row_count ? "},\n{" : "\n{", table->out);
	else
		fputc_unlocked('\n', table->out);
	table->row_count++;
	table->row_bytes = 0;
	table->row_is_whole = true;
}

/* Returns the length of a short text that needs no escaping, or else 0. */
static size_t plain_length(const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~' &&
	       text[length] != '"' && text[length] != '\\')
		length++;
	if (text[length] || length > LEAP_ROW_BYTES / 2)
		return 0;
	return *text < 'A' && is_like_formula(text) ? 0 : length;
}

/* Does what begin_cell() does, for a JSON key that may need escaping. */
static char *begin_user_cell(struct leap_table *table)
{
	const char *key = table->user_columns[table->column - table->own_count];
	size_t length = plain_length(key);
	char *at = table->row + table->row_bytes;

	if (length && length < CELL_BYTES / 2)
		return stpcpy(mempcpy(stpcpy(at, ", \""), key, length), "\": ");
	spill(table);
	fputs(", ", table->out);
	put_json_string(table->out, key);
	return stpcpy(table->row, ": ");
}

/*
 * Returns where the cell's value goes, with room for a number and `bytes` more.
 */
static inline char *begin_cell(struct leap_table *table, size_t bytes)
{
	char *at;

	if (!table->column)
		begin_row(table);
	if (table->row_bytes + CELL_BYTES + bytes > LEAP_ROW_BYTES)
		spill(table);
	at = table->row + table->row_bytes;
	if (!table->json) {
		*at = separator(table);
		return at + (table->column > 0);
	}
	if (table->column >= table->own_count)
		return begin_user_cell(table);
	at = stpcpy(at, table->column ? ", \"" : "\"");
	return stpcpy(stpcpy(at, table->columns[table->column]), "\": ");
}

static inline void end_cell(struct leap_table *table, const char *end)
{
	table->row_bytes = (size_t)(end - table->row);
	if (table->column < LEAP_REUSED_COLUMNS)
		table->cell_ends[table->column] = table->row_bytes;
	if (++table->column < table->column_count)
		return;
	table->column = 0;
	fwrite_unlocked(table->row, 1, table->row_bytes, table->out);
}

bool leap_table_repeat(struct leap_table *table, size_t cells)
{
	if (!table->row_is_whole)
		return false;
	begin_row(table);
	table->row_bytes = table->cell_ends[cells - 1];
	table->column = cells;
	return true;
}

static inline void put_missing(struct leap_table *table)
{
	char *at = begin_cell(table, 0);

	end_cell(table,
		 table->json ? mempcpy(at, "null", 4) : mempcpy(at, "NA", 2));
}

void leap_table_text(struct leap_table *table, const char *text)
{
	size_t length;
	char *at;

	if (!text || !*text) {
		put_missing(table);
		return;
	}
	length = table->csv && (*text == ' ' || strpbrk(text, ",;")) ?
			 0 :
			 plain_length(text);
	at = begin_cell(table, length);
	if (length) {
		*at = '"';
		at = mempcpy(at + table->json, text, length);
		*at = '"';
		end_cell(table, at + table->json);
		return;
	}
	table->row_bytes = (size_t)(at - table->row);
	spill(table);
	put_escaped(table, text);
	end_cell(table, table->row);
}

void leap_table_verbatim(struct leap_table *table, const char *text)
{
	if (text && leap_looks_missing(text))
		end_cell(
			table,
			stpcpy(stpcpy(stpcpy(begin_cell(table, 0), "\""), text),
			       "\""));
	else
		leap_table_text(table, text);
}

void leap_table_skip(struct leap_table *table, size_t cells)
{
	/* Most rows end so, and all but the last cell are only copied. */
	if (!table->json && table->column && cells > 1 &&
	    table->row_bytes + 3 * cells < LEAP_ROW_BYTES) {
		char *at = table->row + table->row_bytes;

		table->row_bytes += 3 * (cells - 1);
		table->column += cells - 1;
		for (; cells > 1; cells--, at += 3)
			memcpy(at, table->csv ? ",NA" : "\tNA", sizeof(",NA"));
	}
	while (cells--)
		put_missing(table);
}

void leap_table_number(struct leap_table *table, double value)
{
	size_t length;
	char *at;

	if (!isfinite(value)) {
		put_missing(table);
		return;
	}
	at = begin_cell(table, 0);
	length = leap_quick_digits(at, value, DIGITS);
	end_cell(table, length ? at + length :
				 stpcpy(at, leap_digits(value, DIGITS).text));
}

void leap_table_seconds(struct leap_table *table, double seconds)
{
	struct leap_written_time *last =
		&table->times[table->column % LEAP_REUSED_COLUMNS];
	char *at;

	if (!isfinite(seconds)) {
		put_missing(table);
		return;
	}
	if (!last->length || last->seconds != seconds) {
		last->seconds = seconds;
		/* Not "-0.000000000". */
		last->numeral =
			leap_decimals(fabs(seconds) < HALF_NS ? 0 : seconds, 9);
		last->length = strlen(last->numeral.text);
	}
	at = begin_cell(table, 0);
	memcpy(at, last->numeral.text, sizeof(last->numeral.text));
	end_cell(table, at + last->length);
}
