/* An analysis of a growing capture reads only what is new. */
#include <fcntl.h>
#include <unistd.h>

#include "report/analysis.h"
#include "report/follower.h"
#include "tests/support/harness.h"
#include "tests/support/made_up.h"

#define WATTS 2
#define DURATION_S 900

static struct leap_path folder;

static struct leap_analysis *analyse(struct leap_follower *follower)
{
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_REPORT,
		.sync_afresh = true,
		.follower = follower
	};
	struct leap_analysis *analysis;

	*warnings = '\0';
	assert_ok(leap_analysis_open(folder.text, &options, &analysis, &diag));
	return analysis;
}

static void test_what_was_followed_is_not_read_again(void **state)
{
	const struct made_up plan = { .duration_s = DURATION_S,
				      .rate_hz = 1000,
				      .rail_w = WATTS,
				      .wander_ppm = 1,
				      .wander_period_s = 60 };
	const struct leap_segment_map *expected, *found;
	struct leap_analysis *fresh, *followed;
	struct leap_follower *follower;
	struct made_up_run run;
	struct leap_path path;
	size_t size, part;
	char *bytes;
	int fd;

	(void)state;
	made_up_open(&run, &plan, 1);
	assert_ok(leap_file_read(leap_capture_path(run.capture), 1 << 26,
				 &bytes, &size, &diag));
	folder = path = scratch_file(LEAP_RUN_CAPTURE, bytes, size);
	*strrchr(folder.text, '/') = '\0';
	fresh = analyse(NULL);

	part = size / 10 * 9;
	assert_ok(truncate(path.text, (off_t)part));
	follower = leap_follower_start(path.text);
	leap_analysis_close(analyse(follower));
	assert_has(warnings, "cut short");

	/* Whoever reads this stretch again finds it damaged. */
	memset(bytes + size / 5, 0, size / 4);
	fd = open(path.text, O_WRONLY);
	assert_ok(leap_write_all(fd, bytes, size));
	close(fd);
	followed = analyse(follower);
	assert_string_equal(warnings, "");
	assert_near(leap_report_whole(leap_analysis_report(followed))->energy_j,
		    WATTS * made_up_host_s(&run, DURATION_S) -
			    WATTS * made_up_host_s(&run, 0),
		    0.01);
	expected = leap_analysis_map(fresh)->segments.at;
	found = leap_analysis_map(followed)->segments.at;
	assert_int_equal(found->knots.count, expected->knots.count);
	assert_memory_equal(found->knots.at, expected->knots.at,
			    found->knots.count * sizeof(*found->knots.at));

	leap_analysis_close(followed);
	leap_analysis_close(fresh);
	leap_follower_free(follower);
	made_up_close(&run);
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_what_was_followed_is_not_read_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
