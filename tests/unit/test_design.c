/* From a study's options to its commands; and what counts as a metric. */
#include <math.h>

#include "acquire/workload/design.h"
#include "base/print.h"
#include "tests/support/harness.h"

#define MOST_WORDS 10

/* A word that starts with an option's letter and ':' is its value. */
struct example {
	const char *words[MOST_WORDS];
	/* The labels between '|', or a part of the error. */
	const char *expected;
	const char *warning; /* a part of the one warning; NULL for none */
};

static int expand(const char *const *words, struct leap_contenders *all)
{
	struct leap_design design = { 0 };
	struct leap_words *lists[] = { &design.scans, &design.exclusions,
				       &design.names, &design.metrics };
	char *scripts[MOST_WORDS] = { NULL };
	static const char letters[] = "sxnm";
	size_t count = 0;
	int ret;

	for (; *words; words++) {
		const char *letter = strchr(letters, **words);

		if ((*words)[1] != ':')
			scripts[count++] = (char *)*words;
		else if (!letter)
			design.hooks[LEAP_PREPARE] = *words + 2;
		else
			assert_false(LEAP_PUSH(*lists[letter - letters],
					       *words + 2));
	}
	*all = (struct leap_contenders){ 0 };
	diag.warning_count = 0;
	*warnings = '\0';
	ret = leap_design_add_scripts(&design, scripts, all, &diag);
	leap_design_free(&design);
	return ret;
}

static void assert_labels(const struct example *examples, size_t count)
{
	for (const struct example *at = examples; at < examples + count; at++) {
		struct leap_contenders all;
		char labels[1024] = "";

		assert_ok(expand(at->words, &all));
		for (size_t i = 0; i < all.count; i++)
			leap_append(labels, sizeof(labels), "%s%s",
				    i ? "|" : "", all.at[i].jobs->label);
		assert_string_equal(labels, at->expected);
		assert_int_equal(diag.warning_count, at->warning != NULL);
		if (at->warning)
			assert_has(warnings, at->warning);
		leap_contenders_free(&all);
	}
}

/* The ranges are as seq(1) and bash's {FIRST..LAST..STEP} write them. */
static void a_scan_is_a_list_or_a_range(void **state)
{
	static const struct example examples[] = {
		{ { "s:n=1..4", "{n}" }, "1|2|3|4" },
		{ { "s:n=7..7", "{n}" }, "7" },
		{ { "s:n=1..10..4", "{n}" }, "1|5|9" },
		{ { "s:n=1..-2", "{n}" }, "1|0|-1|-2" },
		{ { "s:n=9..1..4", "{n}" }, "9|5|1" },
		{ { "s:n=9..1..-4", "{n}" }, "9|5|1" },
		{ { "s:n=08..10", "{n}" }, "08|09|10" },
		{ { "s:n=0..10..5", "{n}" }, "0|5|10" },
		{ { "s:n=0.1..0.3..0.1", "{n}" }, "0.1|0.2|0.3" },
		{ { "s:n=-0.5..0.5..0.25", "{n}" },
		  "-0.50|-0.25|0.00|0.25|0.50" },
		{ { "s:n=999999999999999998..999999999999999999", "{n}" },
		  "999999999999999998|999999999999999999" },
		{ { "s:n=../a", "{n}" }, "../a" },
		{ { "s:n=v1..v2", "{n}" }, "v1..v2" },
		{ { "s:n=,a=b,..", "x{n}" }, "x|xa=b|x.." },
		{ { "s:n=1..3,4..6", "{n}" }, "1..3|4..6", "is one value" },
	};

	(void)state;
	assert_labels(examples, LEAP_COUNT(examples));
}

static void a_command_is_multiplied_by_what_it_uses(void **state)
{
	static const struct example examples[] = {
		{ { "s:a=1,2", "s:b=x,y", "cat", "f{b}", "g{b}{a}{a}" },
		  "cat|fx|fy|gx11|gy11|gx22|gy22" },
		{ { "s:a={b}", "s:b={a}", "{a} {b} {{a}}" }, "{b} {a} {{b}}" },
		{ { "s:a=1", "awk '{print}' ${A} {x,y} {a}" },
		  "awk '{print}' ${A} {x,y} 1" },
		{ { "s:level=1", "f{level}", "g{levle}" },
		  "f1|g{levle}",
		  "did you mean {level}?" },
		{ { "s:a=1,2", "h:make {a}", "ff", "gg" },
		  "ff|ff #2 2|gg|gg #4 2" },
		{ { "s:a=1,2", "s:b=x", "m:size=wc {a}", "f{b}" },
		  "fx|fx #2 a=2 b=x" },
		{ { "s:a=1,2", "n:one {a}", "ff", "gg" }, "one 1|one 2|gg" },
		{ { "n:gg", "ff", "gg" }, "gg|gg #2" },
		{ { "ff #3", "ff", "ff" }, "ff #3|ff|ff #3 #3" },
		{ { "s:a=1,1", "f{a}" }, "f1|f1 #2 1" },
	};

	(void)state;
	assert_labels(examples, LEAP_COUNT(examples));
}

static void an_exclusion_needs_all_its_values(void **state)
{
	static const struct example examples[] = {
		{ { "s:a=1..3", "s:b=x,y", "x:a=1,b=y", "x:a=2", "{a}{b}" },
		  "1x|3x|3y" },
		{ { "s:a=1..3", "s:b=x,y", "x:b=x,a=1,3", "{a}{b}" },
		  "1y|2x|2y|3y" },
		{ { "s:a=1..3", "x:a=1,a=3", "f{a}", "gg" }, "f2|gg" },
		{ { "s:a=1,2", "s:b=x,y", "x:a=1,b=x", "f{a}", "{a}{b}" },
		  "f1|f2|1y|2x|2y" },
		{ { "s:a=0..1..0.25", "x:a=0.5,1,0.250", "{a}" }, "0.00|0.75" },
		{ { "s:a=-Dx=1,-Dx=2", "x:a=-Dx=1", "{a}" }, "-Dx=2" },
		{ { "s:a=1", "s:b=x", "x:a=1,b=x", "{a}", "{b}" },
		  "1|x",
		  "has no effect" },
	};

	(void)state;
	assert_labels(examples, LEAP_COUNT(examples));
}

static void a_slip_is_refused_with_its_remedy(void **state)
{
	static const struct example examples[] = {
		{ { "s:n", "{n}" }, "write it as NAME=a,b,c" },
		{ { "s:n=", "{n}" }, "write it as NAME=a,b,c" },
		{ { "s:=1", "{n}" }, "write it as NAME=a,b,c" },
		{ { "s:n=1..", "{n}" }, "FIRST..LAST..STEP" },
		{ { "s:n=1...5", "{n}" }, "FIRST..LAST..STEP" },
		{ { "s:n=1..9:2", "{n}" }, "FIRST..LAST..STEP" },
		{ { "s:n=1..9..0", "{n}" }, "never leads" },
		{ { "s:n=1..9..-1", "{n}" }, "never leads" },
		{ { "s:n=0.1..0.5", "{n}" }, "needs a step" },
		{ { "s:n=1..9999999999999999999", "{n}" }, "18 digits" },
		{ { "s:n=1", "s:n=2", "{n}" }, "given twice" },
		{ { "s:n=1", "s:k=2", "{n}", "ff" }, "{k} is not in" },
		{ { "s:level=1", "x:levle=1", "{level}" }, "mean \"level\"?" },
		{ { "s:t=gzip,xz", "x:t=gzpi", "{t}" }, "mean \"gzip\"?" },
		{ { "s:n=1..9..2", "x:n=2", "{n}" }, "range from 1 to 9" },
		{ { "s:n=1..9", "x:n=2.5", "{n}" }, "range from 1 to 9" },
		{ { "s:n=1", "x:1,n=1", "{n}" }, "write it as NAME=A" },
		{ { "x:n=1", "ff" }, "names that --scan gives" },
		{ { "s:n=1,2", "n:same", "f{n}" }, "put {n} in the name" },
		{ { "n:a", "n:a", "ff", "gg" }, "a name of its own" },
		{ { "n:a", "n:b", "ff" }, "no command to name" },
		{ { "s:n=,1", "n:{n}", "ff" }, "without a name" },
		{ { "m:wc -c", "ff" }, "NAME=COMMAND" },
		{ { "m:stat --format=%s f", "ff" }, "NAME=COMMAND" },
		{ { "m:size= ", "ff" }, "NAME=COMMAND" },
		{ { "m:a=x", "m:a=y", "ff" }, "given twice" },
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(examples); i++) {
		struct leap_contenders all;

		if (!expand(examples[i].words, &all) ||
		    !strstr(diag.error, examples[i].expected))
			fail_msg("%s: %s", *examples[i].words, diag.error);
		leap_contenders_free(&all);
	}
}

static void too_many_commands_are_refused_before_any_is_made(void **state)
{
	/* In 64 bits, the second product would be 0. */
	static const char *const too_many[][MOST_WORDS] = {
		{ "s:a=1..100", "s:b=1..100", "{a} {b}", "ff" },
		{ "s:a=1..4294967296", "s:b=1..4294967296", "{a} {b}" },
		{ "s:a=-999999999999999999..999999999999999999", "x:a=0",
		  "{a}" },
	};
	static const char *const most[] = { "s:a=1..100", "s:b=1..100",
					    "{a} {b}", NULL };
	struct leap_contenders all;

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(too_many); i++) {
		assert_int_equal(expand(too_many[i], &all), -E2BIG);
		assert_has(diag.error, "10000 at most");
		assert_null(all.at);
	}
	assert_ok(expand(most, &all));
	assert_int_equal(all.count, 10000);
	assert_string_equal(all.at[9999].jobs->script, "100 100");
	leap_contenders_free(&all);
}

static void a_metric_is_one_number_among_spaces(void **state)
{
	static const struct {
		const char *text;
		double value;
	} numbers[] = { { "42", 42 },	    { "   1234\n", 1234 },
			{ "2.5\r\n", 2.5 }, { "\t-.5 \n\n", -0.5 },
			{ "+3.", 3 },	    { "1.2E+06\n", 1.2e6 },
			{ "007\n", 7 } };
	static const char *const others[] = {
		"",    "\n",  "1 2",  "1\n2\n", "12 out\n", "3,14", "1,234",
		"nan", "inf", "0x10", "1e999",	"12%",	    "-",    "1.2.3",
	};
	char spaced[LEAP_METRIC_OUTPUT_BYTES];

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(numbers); i++)
		assert_true(leap_metric_parse(numbers[i].text,
					      strlen(numbers[i].text))
				    .value == numbers[i].value);
	for (size_t i = 0; i < LEAP_COUNT(others); i++)
		if (!isnan(leap_metric_parse(others[i], strlen(others[i]))
				   .value))
			fail_msg("\"%s\" is taken as a number", others[i]);
	assert_true(isnan(leap_metric_parse((char[]){ '1', 0, '2' }, 3).value));
	/* What follows a full buffer is unread, and may be a second number. */
	memset(spaced, ' ', sizeof(spaced));
	*spaced = '1';
	assert_true(leap_metric_parse(spaced, sizeof(spaced) - 1).value == 1);
	assert_true(isnan(leap_metric_parse(spaced, sizeof(spaced)).value));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_scan_is_a_list_or_a_range),
		cmocka_unit_test(a_command_is_multiplied_by_what_it_uses),
		cmocka_unit_test(an_exclusion_needs_all_its_values),
		cmocka_unit_test(a_slip_is_refused_with_its_remedy),
		cmocka_unit_test(
			too_many_commands_are_refused_before_any_is_made),
		cmocka_unit_test(a_metric_is_one_number_among_spaces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
