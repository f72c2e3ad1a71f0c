/* From a run folder to its summary, in a program that links nothing of cli/. */
#include "report/analysis.h"
#include "report/compare/compare.h"
#include "tests/support/recording.h"

#define RATE_HZ 1000
#define WATTS 2

/* At a steady 2 W, the steps use 2, 4 and 6 J, and the rests 0.5 J each. */
#define CALIPERS                                              \
	"a, step, 1s, 2s\nb, step, 3s, 5s\nc, step, 6s, 9s\n" \
	"d, rest, 2s, 2.25s\ne, rest, 5s, 5.25s\nf, rest, 9s, 9.25s\n"

static struct leap_path folder;

/* The scratch folder becomes a run of ten seconds, with nothing derived yet. */
static int make_run(void **state)
{
	struct recording *r = recording_new();

	recording_stream(r, LEAP_MEAN, RATE_HZ, 1);
	recording_rail(r, "CPU", 0);
	recording_begin(r);
	recording_steady(r, 0, WATTS, (size_t)10 * RATE_HZ);
	recording_end(r);
	scratch_text(LEAP_RUN_CONTROL, CALIPERS);
	scratch_path(LEAP_RUN_SYNC);
	scratch_path(LEAP_RUN_SUMMARY);
	folder = r->path;
	*strrchr(folder.text, '/') = '\0';
	return 0;
}

static struct leap_analysis *analyse(struct leap_analysis_options options)
{
	struct leap_analysis *analysis;

	assert_ok(leap_analysis_open(folder.text, &options, &analysis, &diag));
	return analysis;
}

static const struct leap_summary_row *
row_of(const struct leap_analysis *analysis, const char *tag)
{
	const struct leap_summary *summary = leap_analysis_summary(analysis);
	size_t at = 0;

	while (at < summary->rows.count &&
	       strcmp(summary->rows.at[at].tag, tag) != 0)
		at++;
	require(at < summary->rows.count, "no row for %s", tag);
	return &summary->rows.at[at];
}

static bool has(const struct leap_analysis *analysis, const char *file)
{
	return leap_run_has(leap_analysis_run(analysis), file);
}

static void test_one_call_gives_a_runs_summary(void **state)
{
	/* Student's t has a closed form for two degrees of freedom. */
	const double t_975 = 0.95 / sqrt(2 * 0.975 * 0.025);
	struct leap_analysis *analysis = analyse(
		(struct leap_analysis_options){ .depth = LEAP_DEPTH_SUMMARY });
	const struct leap_summary_row *row = row_of(analysis, "step");

	assert_int_equal(row->n, 3);
	assert_near(row->mean_j, 4, 1e-9);
	assert_near(row->sd_j, 2, 1e-9);
	assert_near(row->ci_half_j, t_975 * 2 / sqrt(3), 1e-6);
	assert_near(row->mean_w, WATTS, 1e-9);
	assert_int_equal(row->flags, 0);
	assert_near(row_of(analysis, "@capture")->mean_j, 10 * WATTS, 1e-9);
	assert_string_equal(warnings, "");
	leap_analysis_close(analysis);
}

static void test_a_stated_response_leaves_the_run_alone(void **state)
{
	struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_SUMMARY,
		.response = { .update_s = 0.1,
			      .stated = 1U << LEAP_UPDATE | 1U << LEAP_LAG },
	};
	struct leap_analysis *analysis = analyse(options);
	const struct leap_response *used =
		&leap_analysis_board(analysis)->rails->response;
	const struct leap_header *header =
		leap_capture_header(leap_analysis_capture(analysis));

	assert_near(used->update_s, 0.1, 1e-15);
	assert_int_equal(used->stated, 1U << LEAP_UPDATE | 1U << LEAP_LAG);
	assert_int_equal(header->board.rails->response.stated, 0);
	assert_ok(leap_analysis_store_tables(analysis, &diag));
	assert_false(has(analysis, LEAP_RUN_SUMMARY));
	assert_false(has(analysis, LEAP_RUN_SYNC));
	leap_analysis_close(analysis);
}

static void test_it_goes_only_as_deep_as_asked(void **state)
{
	struct leap_analysis *analysis =
		analyse((struct leap_analysis_options){ .name = "mine" });

	assert_false(has(analysis, LEAP_RUN_SYNC));
	assert_int_equal(leap_analysis_report(analysis)->region_count, 0);
	assert_ok(leap_analysis_deepen(analysis, LEAP_DEPTH_REPORT, &diag));
	assert_true(has(analysis, LEAP_RUN_SYNC));
	assert_int_equal(leap_analysis_report(analysis)->region_count, 7);
	assert_string_equal(leap_analysis_report(analysis)->run_name, "mine");
	assert_int_equal(leap_analysis_summary(analysis)->rows.count, 0);
	assert_ok(leap_analysis_deepen(analysis, LEAP_DEPTH_SUMMARY, &diag));
	assert_ok(leap_analysis_deepen(analysis, LEAP_DEPTH_SYNC, &diag));
	assert_near(row_of(analysis, "rest")->mean_j, 0.5, 1e-9);
	assert_ok(leap_analysis_store_tables(analysis, &diag));
	assert_true(has(analysis, LEAP_RUN_SUMMARY));
	leap_analysis_close(analysis);
}

static void test_other_calipers_leave_the_run_as_it_is(void **state)
{
	struct leap_path other = scratch_text("other", "x, half, 0s, 5s\n");
	struct leap_analysis *analysis = analyse(
		(struct leap_analysis_options){ .depth = LEAP_DEPTH_SUMMARY,
						.control_path = other.text,
						.sync_afresh = true });

	assert_near(row_of(analysis, "half")->mean_j, 5 * WATTS, 1e-9);
	assert_ok(leap_analysis_store_tables(analysis, &diag));
	assert_false(has(analysis, LEAP_RUN_SUMMARY));
	assert_false(has(analysis, LEAP_RUN_SYNC));
	leap_analysis_close(analysis);
}

static void test_a_new_board_replaces_every_result(void **state)
{
	struct leap_analysis *analysis = analyse(
		(struct leap_analysis_options){ .depth = LEAP_DEPTH_SUMMARY });
	struct leap_board board = *leap_analysis_board(analysis);

	/* A reading is divided by its gain, so the watts are halved. */
	board.rails->input.gain = 2;
	assert_ok(leap_analysis_redo_unwired(analysis, &board, &diag));
	assert_int_equal(leap_analysis_summary(analysis)->rows.count, 0);
	assert_ok(leap_analysis_deepen(analysis, LEAP_DEPTH_SUMMARY, &diag));
	assert_near(row_of(analysis, "step")->mean_j, 2, 1e-9);
	assert_ok(leap_analysis_store_tables(analysis, &diag));
	assert_false(has(analysis, LEAP_RUN_SUMMARY));
	leap_analysis_close(analysis);
}

static void test_two_tags_can_be_compared(void **state)
{
	struct leap_analysis *analysis = analyse((struct leap_analysis_options){
		.depth = LEAP_DEPTH_OBSERVATIONS });
	struct leap_comparison comparison = { 0 };

	assert_ok(leap_compare_tags(leap_analysis_results(analysis), "rest",
				    "step", NULL, &comparison, &diag));
	assert_near(comparison.rows.at->a.mean_j, 0.5, 1e-9);
	assert_near(comparison.rows.at->b.mean_j, 4, 1e-9);
	leap_comparison_free(&comparison);
	leap_analysis_close(analysis);
}

static void test_a_failure_explains_itself_and_leaves_nothing(void **state)
{
	struct leap_path bad =
		scratch_text("bad", "a, b, 1s, 2s\na, b, x, y\n");
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_SUMMARY, .control_path = bad.text
	};
	struct leap_analysis *analysis;

	assert_int_equal(
		leap_analysis_open(folder.text, &options, &analysis, &diag),
		-EINVAL);
	assert_null(analysis);
	assert_has(diag.error, "bad:2: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_one_call_gives_a_runs_summary,
				       make_run),
		cmocka_unit_test_setup(
			test_a_stated_response_leaves_the_run_alone, make_run),
		cmocka_unit_test_setup(test_it_goes_only_as_deep_as_asked,
				       make_run),
		cmocka_unit_test_setup(
			test_other_calipers_leave_the_run_as_it_is, make_run),
		cmocka_unit_test_setup(test_a_new_board_replaces_every_result,
				       make_run),
		cmocka_unit_test_setup(test_two_tags_can_be_compared, make_run),
		cmocka_unit_test_setup(
			test_a_failure_explains_itself_and_leaves_nothing,
			make_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
