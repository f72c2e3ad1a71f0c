#include <sys/mman.h>

#include "run/control_read.h"
#include "tests/support/harness.h"

static struct leap_control control;

static int load(const char *text)
{
	leap_control_free(&control);
	return leap_control_load(scratch_text("c", text).text, &control, &diag);
}

static const struct leap_caliper_line *only(const char *text)
{
	assert_ok(load(text));
	require(control.calipers.count == 1, "not one caliper in: %s", text);
	return control.calipers.at;
}

static int clean_up(void **state)
{
	(void)state;
	leap_control_free(&control);
	return 0;
}

static void typed_and_saved_forms_are_alike(void **state)
{
	static const char *const forms[] = {
		"a, b, t, 1.5s, 2s\n",
		"a, b,t,1.5s,2s",
		"\xef\xbb\xbf  a, b ,\tt , 1.5 s , 2s \r\n\r\n",
		"\"a, b\",\"t\",\"1.5s\",\"2s\",\"\",\n,,,,\n",
		"# note, \"x\n#old, t, 1s, 2s\n\na, b, t, 1.5s, 2s\n",
		"Description,Tag,Start,End\na, b, t, 1.5s, 2s\n",
		"My run,,,\n,,,\nmessage, tag, start, stop\na, b, t, 1.5s, 2s",
		"sep=;\ndescription;tag;start;end\na, b;t;1,5s;2s\n",
		"\"a, b\",\" t\",\" 1.5s\",\" 2s\"\n",
		"a, b\tt\t1.5s\t2s\t\n",
		"\"# note, x\"\n\"\"\"a, b\"\", t, 1.5s, 2s\"\n",
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(forms); i++) {
		const struct leap_caliper_line *caliper = only(forms[i]);

		assert_string_equal(caliper->description, "a, b");
		assert_string_equal(caliper->tag, "t");
		assert_int_equal(caliper->start.base, LEAP_TIME_CAPTURE);
		assert_true(caliper->start.capture_s == 1.5);
		assert_true(caliper->end.capture_s == 2);
	}
}

static void a_description_may_look_like_anything(void **state)
{
	static const char *const texts[] = {
		"",
		"3.5\" disk",
		"\"open",
		"a\tb; c",
		"x, 1, 2, work=3",
		"\"a\", \"b\"",
		"tag, start, end",
	};
	char line[128];

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(texts); i++) {
		snprintf(line, sizeof(line), "%s, \"t, u\", 1, 2\n", texts[i]);
		assert_string_equal(only(line)->description, texts[i]);
		assert_string_equal(control.calipers.at->tag, "t, u");
	}
}

static void keys_and_time_bases_are_read(void **state)
{
	const struct leap_caliper_line *caliper =
		only("d, t, 18446744073709551614, 18446744073709551615, "
		     "thread=7, Round = 0, work=2.5, iteration=3, "
		     "command=\"ls a, b\", flags=failed,warmup");

	(void)state;
	assert_true(caliper->start.ticks == UINT64_MAX - 1);
	assert_string_equal(caliper->thread, "7");
	assert_string_equal(caliper->command, "ls a, b");
	assert_true(caliper->round == 0 && caliper->work == 2.5);
	assert_int_equal(caliper->iteration, 3);
	assert_string_equal(leap_flag_names(caliper->flags, ',').text,
			    "failed,warmup");
	caliper = only("\nd, @idle, 9007199254740993ns, NA");
	assert_true(caliper->start.monotonic_ns == 9007199254740993);
	assert_int_equal(caliper->end.base, LEAP_TIME_NONE);
	assert_true(isnan(caliper->work) && caliper->round == -1);
	assert_true(!caliper->command && caliper->line == 2);
	assert_string_equal(leap_flag_names(caliper->flags, ',').text, "ok");
}

static void a_bad_line_is_named(void **state)
{
	static const char *const cases[][2] = {
		{ "d, t, 7.2E+13, 7.3E+13", "as a spreadsheet" },
		{ "d;t;7,2E+13;7,3E+13", "as a spreadsheet" },
		{ "d, t, 2.5, 3.5", "write 2.5s" },
		{ "d, t, 5, 4", "before its start" },
		{ "d, t, 5, 6s", "different clocks" },
		{ "d, t, 5ms, 6ms", "no time" },
		{ "d, t, 1, 18446744073709551616", "END is" },
		{ "d, t, 2,5s, 16s", "part of a time" },
		{ "d, t, 1,234,567, 1,234,999", "part of a time" },
		{ "d, t, 1, 2, wrok=1", "did you mean \"work\"" },
		{ "d, t, 1, 2, flags=faild", "did you mean \"failed\"" },
		{ "d, t, 1, 2, flags=overlap", "calipers together" },
		{ "d, t, 1, 2, flags=gap, correlated", "calipers together" },
		{ "d, t, 1, 2, flags=zzz", "paused, off-rate" },
		{ "d, t, 1, 2, paused", "follows END" },
		{ "d, t, 1, 2, iteration=0", "from 1" },
		{ "d, t, 1, 2, round=1, round=2", "twice" },
		{ "d, t, 1, 2, checked", "follows END" },
		{ "end, start, tag, description", "another order" },
		{ "d, t, 1,", "too few" },
		{ "t, 1, 2", "too few" },
		{ "stray words\nd, t, 1, 2", "too few" },
		{ "d, , 1, 2", "tag is empty" },
		{ "d, @capture, 1, 2", "leap's own" },
		{ "tag, description, start, end", "another order" },
	};
	char text[128];

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		snprintf(text, sizeof(text), "# top\n%s\n", cases[i][0]);
		assert_int_equal(load(text), -EINVAL);
		assert_has(diag.error, "c:2: ");
		assert_has(diag.error, cases[i][1]);
		assert_null(control.calipers.at);
	}
}

static void only_the_first_flags_stand_without_their_key(void **state)
{
	static const char *const words[] = { "part-time", "paused", "off-rate",
					     "overlap", "correlated" };
	char text[256];

	(void)state;
	assert_int_equal(only("d, t, 1, 2, failed")->flags, LEAP_FLAG_FAILED);
	assert_int_equal(only("d, t, 1, 2, flags=gap,paused,short")->flags,
			 LEAP_FLAG_GAP | LEAP_FLAG_PAUSED | LEAP_FLAG_SHORT);
	for (size_t i = 0; i < LEAP_COUNT(words); i++) {
		snprintf(text, sizeof(text), "%s, %s, 1, 2", words[i],
			 words[i]);
		assert_string_equal(only(text)->tag, words[i]);
		snprintf(text, sizeof(text),
			 "job, build, 3, 7, %s\njob, build, 3, 7, work=2, %s\n"
			 "[STRACE] v=1 name=span ts=1 dur=2\n",
			 words[i], words[i]);
		assert_string_equal(only(text)->tag, "span");
	}
}

static void a_numbered_comment_is_pointed_out(void **state)
{
	(void)state;
	only("#1 of 2, t, 1, 2\n\"#2 of 2\", t, 3, 4\n");
	assert_has(warnings, "c:1: lines that start with #");
}

static void assert_reads_back(const char *text)
{
	struct leap_caliper_line caliper = {
		.description = text,
		.tag = text,
		.command = text,
		.thread = text,
		.start = { .base = LEAP_TIME_CAPTURE, .capture_s = 1e-7 / 3 },
		.work = 0.1 + 0.2,
		.round = 4,
		.iteration = 2,
		.flags = LEAP_FLAG_FAILED | LEAP_FLAG_COARSE_SYNC,
	};
	const struct leap_caliper_line *back;
	char line[2048];
	FILE *out = fmemopen(line, sizeof(line), "w");

	leap_control_put(out, &caliper);
	fclose(out);
	back = only(line);
	assert_string_equal(back->description, text);
	assert_string_equal(back->tag, text);
	assert_string_equal(back->command, text);
	assert_string_equal(back->thread, text);
	assert_true(back->start.capture_s == caliper.start.capture_s);
	assert_true(back->work == caliper.work && back->round == 4);
	assert_true(back->flags == caliper.flags && back->iteration == 2);
}

static void what_is_put_reads_back(void **state)
{
	static const char alphabet[] = "\",; \t=#1";
	const size_t letters = sizeof(alphabet) - 1;
	char text[301] = "";

	(void)state;
	for (size_t i = 0; i < letters * letters * letters; i++) {
		text[0] = alphabet[i % letters];
		text[1] = alphabet[i / letters % letters];
		text[2] = alphabet[i / letters / letters];
		assert_reads_back(text);
	}
	memset(text + 3, '/', sizeof(text) - 4);
	assert_reads_back(text);
}

static void many_tags_are_shared_and_counted(void **state)
{
	const size_t tags = 5000;
	const size_t count = 20 * tags;
	struct leap_path path = scratch_path("many");
	FILE *out = fopen(path.text, "w");

	(void)state;
	require(out, "cannot create %s", path.text);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "call %zu, t%zu, %zu, %zu\n", i, i % tags, i,
			i + 1);
	fclose(out);
	leap_control_free(&control);
	assert_ok(leap_control_load(path.text, &control, &diag));
	assert_int_equal(control.calipers.count, count);
	for (size_t i = 0; i < count; i++) {
		assert_ptr_equal(control.calipers.at[i].tag,
				 control.calipers.at[i % tags].tag);
		assert_int_equal(control.calipers.at[i].rep, i / tags + 1);
	}
	assert_string_equal(control.calipers.at[7].description, "call 7");
}

/* The earlier calipers are pages that are never touched. */
static void the_caliper_after_a_hundred_million_is_refused(void **state)
{
	const size_t most = 100000000;
	const size_t bytes = (most + 1) * sizeof(struct leap_caliper_line);
	const struct leap_text text = { "soak", &diag, .number = most + 1 };
	struct leap_caliper_line caliper = { .description = "", .tag = "t" };
	struct leap_control full = { .calipers = { .count = most - 1,
						   .capacity = most + 1 } };
	char *at = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			0);
	size_t unused = (most - 1) * sizeof(caliper) >> 20 << 20;

	require(at != MAP_FAILED, "no addresses");
	assert_ok(
		mprotect(at + unused, bytes - unused, PROT_READ | PROT_WRITE));
	full.calipers.at = (void *)at;
	assert_ok(leap_control_add_read(&full, &caliper, &text));
	assert_int_equal(leap_control_add_read(&full, &caliper, &text), -EFBIG);
	assert_has(
		diag.error,
		"soak:100000001: more than 100000000 calipers; split the file");
	munmap(at, bytes);
	full.calipers.at = NULL;
	leap_control_free(&full);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typed_and_saved_forms_are_alike),
		cmocka_unit_test(a_description_may_look_like_anything),
		cmocka_unit_test(keys_and_time_bases_are_read),
		cmocka_unit_test(a_bad_line_is_named),
		cmocka_unit_test(only_the_first_flags_stand_without_their_key),
		cmocka_unit_test(a_numbered_comment_is_pointed_out),
		cmocka_unit_test(what_is_put_reads_back),
		cmocka_unit_test(many_tags_are_shared_and_counted),
		cmocka_unit_test(
			the_caliper_after_a_hundred_million_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, clean_up);
}
