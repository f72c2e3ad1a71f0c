/*
 * A study's options, and what a metric prints. Each line of the input is an
 * option's value or a command, as its first letter says.
 */
#include <math.h>
#include <sys/param.h>

#include "acquire/workload/design.h"
#include "base/string_pool.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"

#define MOST_SCRIPTS 4
/* Each of up to 10,000 commands holds copies of the text. */
#define MOST_TEXT_BYTES 1024

static void require_distinct_labels(const struct leap_contenders *all)
{
	struct leap_string_pool *seen = leap_pool_new();

	fuzz_require(seen && all->count <= LEAP_MOST_COMMANDS);
	for (size_t i = 0; i < all->count; i++) {
		const char *label = all->at[i].jobs->label;

		fuzz_require(!leap_pool_find(seen, label));
		fuzz_require(leap_pool_intern(seen, label));
		for (; *label; label = leap_utf8_next(label))
			fuzz_require(leap_utf8_printable_length(label));
	}
	leap_pool_free(seen);
}

static void take_line(const char *line, struct leap_design *design)
{
	struct leap_words *words = NULL;

	if (*line == 'h')
		design->hooks[LEAP_PREPARE] = line + 1;
	else if (*line == 's')
		words = &design->scans;
	else if (*line == 'x')
		words = &design->exclusions;
	else if (*line == 'n')
		words = &design->names;
	else if (*line == 'm')
		words = &design->metrics;
	fuzz_require(!words || !LEAP_PUSH(*words, line + 1));
}

void fuzz_design(const struct fuzz_input *input)
{
	const char *data = (const char *)input->data;
	struct leap_metric_output output =
		leap_metric_parse(data, input->bytes);
	char *text = strndup(data, MIN(input->bytes, MOST_TEXT_BYTES));
	char *scripts[MOST_SCRIPTS + 1] = { NULL };
	struct leap_contenders all = { 0 };
	struct leap_design design = { 0 };
	struct leap_diag diag = { 0 };
	size_t count = 0;

	fuzz_require(text && !isinf(output.value));
	fuzz_require(isnan(output.value) || strpbrk(text, "0123456789"));
	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");

		if (*line == 'c' && count < MOST_SCRIPTS)
			scripts[count++] = line + 1;
		take_line(line, &design);
	}
	if (leap_design_add_scripts(&design, scripts, &all, &diag))
		fuzz_require(*diag.error);
	else
		require_distinct_labels(&all);
	leap_contenders_free(&all);
	leap_design_free(&design);
	free(text);
}
