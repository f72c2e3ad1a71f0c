#include "capture/reader.h"
#include "tests/support/idle_options.h"
#include "tests/support/recording.h"

/* Its one rail reads column 1, at 10 Hz. */
#define BOARD                                                          \
	"{\"rate_hz\": 10, \"rails\": [{\"name\": \"A\", \"supply\": " \
	"{\"volts\": 1}, \"shunt\": {\"ohms\": 1, \"channel\": %s}}]}"

static struct leap_run run;
static double values[4096];
static size_t value_count;

/* Decodes the first rail's input into `values`. */
static void read_back(void)
{
	struct leap_capture *capture;
	size_t channel;

	assert_ok(leap_capture_open(leap_run_path(&run, LEAP_RUN_CAPTURE).text,
				    &capture, &diag));
	channel = leap_capture_header(capture)->board.rails[0].input.channel;
	value_count = leap_capture_track(capture, 0)->scan_count;
	assert_true(value_count <= LEAP_COUNT(values));
	for (size_t i = 0; i < leap_capture_track(capture, 0)->block_count;
	     i++) {
		const struct leap_block block =
			leap_capture_block(capture, 0, i);

		leap_stream_decode(leap_capture_header(capture)->streams,
				   channel, recording_part(capture, i, channel),
				   block.scan_count,
				   values + block.first_index);
	}
	leap_capture_close(capture);
}

static int import(const struct leap_import_options *options)
{
	struct leap_import_result result;
	int ret;

	warnings[0] = '\0';
	assert_ok(leap_run_create(&run, scratch_path("run").text, "", &diag));
	ret = import_with_idle_options(options, &run, &result);
	if (!ret)
		read_back();
	return ret;
}

static int import_table(const char *text, const char *channel)
{
	struct leap_path table = scratch_text("t", text);
	struct leap_path board;
	char json[256];

	snprintf(json, sizeof(json), BOARD, channel);
	board = scratch_text("b", json);
	return import(&(struct leap_import_options){
		.path = table.text, .board_path = board.text });
}

/* Each table holds 0.5, -1.25 and 2 V. NULL stands for no warning. */
static void assert_read(const char *text, const char *channel,
			const char *warning)
{
	require(!import_table(text, channel), "%s\n%s", text, diag.error);
	require(value_count == 3, "%zu samples in\n%s", value_count, text);
	assert_near(values[0], 0.5, 1e-15);
	assert_near(values[1], -1.25, 1e-15);
	assert_near(values[2], 2, 1e-15);
	if (warning)
		assert_has(warnings, warning);
	else
		assert_string_equal(warnings, "");
}

static void saved_forms_are_alike(void **state)
{
	static const char *const forms[] = {
		"9,0.5\n9,-1.25\n9,2\n",
		"\xef\xbb\xbfx, y\r\n9, 0.5\r\n\r\n9, -1.25\r\n9, 2.0",
		"sep=;\n9,5;0,5;\n9;-1,25;\n9,5;2;\n;;\n",
		"9\t0,5\n9\t\xe2\x88\x92"
		"1,25\n9\t2\n",
		"Run 3 of 4\n\n# x y\n  9   5e-1\n  9  -1.25\n# half\n  9   "
		"+2\n",
		"\"9\",\"0,5\"\n\"9\",\"-1,25\"\n\"9\",\"2\"\n",
		"Bench,\nRate,10\nRange: 100 mV,\n,\nx,Channel "
		"A\n9,0.5\n9,-1.25\n9,2\n",
		"x,y,note\nup,0.5,\"a, b\"\nup,-1.25\nup,2,\n",
		"time (ms),y [V]\n0,0.5\n100,-1.25\n200,2\n",
		"0,0.5\n0.1,-1.25\n0.2,2\n",
		"1,0.5\n2,-1.25\n3,2\n",
		"2024-01-01 23:59:59.9,0.5\n2024-01-02 "
		"00:00:00.0,-1.25\n2024-01-02 00:00:00.1,2\n",
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(forms); i++)
		assert_read(forms[i], "1", NULL);
	assert_read("CPU\n0.5\n-1.25\n2\n\n", "\"cpu\"", NULL);
	assert_read("y,x\n0.5,9\n-1.25,9\n2,9\n", "\"y\"", NULL);
}

static void what_is_left_out_or_scaled_is_said(void **state)
{
	static const char *const cases[][2] = {
		{ "9,0.5\n9,-1.25\n9,2\nTotal,1.25\n", "t:4: the lines from" },
		{ "a,0.5\na,-1.25\na,2\nMean,0.4\n", "t:4: the lines from" },
		{ "9,0.5\n9,-1.25\n9,2\n9", "t:4: the last line is cut" },
		{ "9,0.5\n9,-1.25\n9,2\n9,1e-", "t:4: the last line is cut" },
		{ "9,0.5\n9,-1.25\n9,2", "t:3: the last number is shorter" },
		{ "9,0.5\n,\n9,-1.25\n9,2\n", "t:2: empty rows" },
		{ "x,y (mV)\n9,500\n9,-1250\n9,2000\n", "multiplied by 0.001" },
		{ "x,y_mv\n9,500\n9,-1250\n9,2000\n", "multiplied by 0.001" },
		{ "x,y\nV,\xb5V\n9,5e5\n9,-125e4\n9,2e6\n", "by 1e-06" },
		{ "time,y\n0,0.5\n100,-1.25\n200,2\n", "steps of 1 ms" },
		{ "time,y\n7,0.5\n7.1,-1.25\n7.2,2\n", "start at 7 s" },
		{ "time,y\n0,0.5\n0.11,-1.25\n0.22,2\n", "suggest 9.09" },
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(cases); i++)
		assert_read(cases[i][0], "1", cases[i][1]);
	assert_read("about 0.4\n0.5\n-1.25\n2\n", "0", "t:1: \"about 0.4\" is");
	assert_read("\n0.5\n-1.25\n2\n", "0", "t:1: empty rows");
}

static void a_missing_value_keeps_its_place(void **state)
{
	(void)state;
	assert_ok(import_table("NA,1\n,1\n0.5,1\n#N/A,1\nnan,1\n2,1\n", "0"));
	assert_int_equal(value_count, 6);
	assert_true(values[2] == 0.5 && values[5] == 2);
	assert_true(isnan(values[0]) && isnan(values[1]) && isnan(values[3]));
	assert_has(warnings, "t:1: column 0 has a missing value (4 in all)");
}

static void doubtful_tables_are_refused(void **state)
{
	static const char *const cases[][3] = {
		{ "", "0", "no rows of numbers" },
		{ "x,y\n", "0", "no rows of numbers" },
		{ "0.5,1\n", "0", "fewer than two" },
		{ "0.5,1\n0.5\n0.5,1\n", "0", "t:2: 1 cells" },
		{ "0.5\n0.5,1\n0.5,1\n", "0", "t:1: 1 cells" },
		{ "0.5,1\n0.5,1\n0.5,1,1\n", "0", "t:3: 3 cells" },
		{ "0.5,1\n0.5,1\n0.5\n", "0", "t:3: 1 cells" },
		{ "oops,1\n0.5,1\n0.5,1\n", "0", "t:1: \"oops\"" },
		{ "0.5,1\nx,y\n0.5,1\n", "0", "t:2: \"x\"" },
		{ "0.5,1\n#0.5,1\n0.5,1\n", "0", "t:2: a sample that is" },
		{ "0.5\n\n0.5\n", "0", "t:2: an empty line" },
		{ "0,5\n1,25\n", "0", "decimal commas" },
		{ "0,5,1,5\n1,25,2,5\n", "1", "decimal commas" },
		{ "x,y\n0,5,1,5\n1,25,2,5\n", "1", "t:1: the header has 2" },
		{ "\"1,234\",7\n\"1,235\",7\n", "0", "thousands" },
		{ "0,5;1\n1.234;1\n", "0", "t:2: \"1.234\"" },
		{ "x (mA),y\n0.5,1\n0.5,1\n", "0", "is in amps" },
		{ "Values in mV\n0.5,1\n0.5,1\n", "0",
		  "t:1: this line speaks" },
		{ "time,y\n0,1\n0.2,1\n0.4,1\n", "1", "t:3: the times" },
		{ "time,y\n0,1\n0.1,1\n0.3,1\n", "1", "t:4: the times" },
		{ "0,1\n0.5,1\n1,1\n", "1", "contradicts" },
		{ "sample,y\n1,1\n2,1\n3,1\n5,1\n", "1",
		  "t:5: the row number" },
		{ "time,y\n0,1\n0.1,1\n", "0", "holds times" },
		{ "x,y\n0.5,\n0.5,\n", "1", "has no values" },
		{ "0.5,1\n0.5,1\n", "2", "reads channel 2" },
	};

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		require(import_table(cases[i][0], cases[i][1]) == -EINVAL,
			"accepted:\n%s", cases[i][0]);
		assert_has(diag.error, cases[i][2]);
	}
}

static void rows_beyond_the_first_thousand_are_checked(void **state)
{
	static char text[65536] = "time,y\n";
	char *end = strchr(text, '\0');

	(void)state;
	for (int i = 0; i < 3000; i++)
		end += sprintf(end, "%d.%d,%d\n", i / 10, i % 10, i);
	assert_ok(import_table(text, "1"));
	assert_int_equal(value_count, 3000);
	for (size_t i = 0; i < value_count; i++)
		assert_true(values[i] == (double)i);
	sprintf(end, "300.1,0\n");
	assert_int_equal(import_table(text, "1"), -EINVAL);
	assert_has(diag.error, "t:3002: ");
}

static int import_trace(float rate_hz, size_t bytes, double stated_hz)
{
	const float numbers[] = { rate_hz, 500, NAN, 125 };
	unsigned char trace[1 + sizeof(numbers)] = { 0xf1 };
	struct leap_path path;

	memcpy(trace + 1, numbers, sizeof(numbers));
	path = scratch_file("e", trace, bytes);
	return import(&(struct leap_import_options){ .path = path.text,
						     .rate_hz = stated_hz });
}

static void microjoules_become_watts(void **state)
{
	(void)state;
	assert_ok(import_trace(4000, 17, 0));
	assert_true(value_count == 3 && values[0] == 2 && values[2] == 0.5);
	assert_true(isnan(values[1]));
	assert_ok(import_trace(4000, 11, 4000));
	assert_int_equal(value_count, 1);
	assert_has(warnings, "cut short (2 of 4 bytes)");
	assert_int_equal(import_trace(4000, 17, 1000), -EINVAL);
	assert_has(diag.error, "states 4000 Hz");
	assert_int_equal(import_trace(0, 17, 0), -EINVAL);
	assert_has(diag.error, "no usable rate");
	assert_int_equal(import_trace(4000, 3, 0), -EINVAL);
	assert_int_equal(import_trace(4000, 5, 0), -EINVAL);
	assert_has(diag.error, "no samples");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_forms_are_alike),
		cmocka_unit_test(what_is_left_out_or_scaled_is_said),
		cmocka_unit_test(a_missing_value_keeps_its_place),
		cmocka_unit_test(doubtful_tables_are_refused),
		cmocka_unit_test(rows_beyond_the_first_thousand_are_checked),
		cmocka_unit_test(microjoules_become_watts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
