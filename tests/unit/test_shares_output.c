/* Made-up shares as text, as folded stacks and as the page's data. */
#include "base/utf8.h"
#include "report/export/export.h"
#include "report/plot/page.h"
#include "report/tables/shares_print.h"
#include "tests/support/harness.h"

static const struct leap_report report = { .run_name = "run",
					   .source = "rapl",
					   .rail_count = 1,
					   .rail_names = { "CPU" } };
static struct leap_shares shares;
static char *text;
static size_t text_bytes;

static FILE *begin_text(void)
{
	free(text);
	text = NULL;
	return open_memstream(&text, &text_bytes);
}

static uint32_t add_node(uint32_t parent, size_t row, double self_j)
{
	struct leap_share_node node = { parent, (uint32_t)row, self_j, 0 };

	assert_ok(LEAP_PUSH(shares.nodes, node));
	return (uint32_t)shares.nodes.count - 1;
}

static void begin_shares(double energy_j)
{
	leap_shares_free(&shares);
	shares = (struct leap_shares){ .report = &report,
				       .energy_j = energy_j,
				       .energy_err_j = energy_j / 100,
				       .idle_w = 2 };
	add_node(0, 0, 0);
	warnings[0] = '\0';
}

/* Adds a name that ran for 2 s, with an interval from -1 % to +2 %. */
static void add_row(const char *name, double self_j, unsigned int flags)
{
	struct leap_share row = { .name = name,
				  .self_j = self_j,
				  .self_low_j = 0.99 * self_j,
				  .self_high_j = 1.02 * self_j,
				  .total_j = self_j,
				  .share = self_j / shares.energy_j,
				  .time_s = 2,
				  .mean_w = self_j / 2,
				  .flags = flags };

	assert_ok(LEAP_PUSH(shares.rows, row));
}

static void print_text(size_t top)
{
	FILE *out = begin_text();

	leap_shares_text(out, &shares, top);
	fclose(out);
}

static void the_short_table_ends_each_figure_at_its_uncertainty(void **state)
{
	FILE *out = begin_text();

	(void)state;
	begin_shares(20);
	add_row("leaf", 12.3456, 0);
	add_row("tiny", 0.00123456, 0);
	add_row("a_name_that_is_too_long_for_what_is_left_of_the_line", 12e-6,
		LEAP_FLAG_UNRESOLVED);
	shares.rows.at[1].self_low_j = 0;
	shares.rows.at[1].self_high_j = 0.3456;
	leap_shares_brief(out, &shares, 3);
	fclose(out);
	assert_non_null(strstr(
		text, "12.35 J   12.22-12.60 J  61.7%    6.17 W  leaf\n"));
	assert_non_null(
		strstr(text, "0 mJ        0-350 mJ  <0.1%      1 mW  tiny\n"));
	assert_non_null(strstr(text,
			       "\n12.00 µJ  11.88-12.24 µJ  <0.1%   6.00 µW  "
			       "a_name_that...f_the_line (unresolved)\n"));
	assert_non_null(strstr(text, "20.00 ± 0.20 J in all"));
}

static void figures_suit_microjoules_and_kilojoules(void **state)
{
	(void)state;
	begin_shares(20000);
	add_row("large", 12345, 0);
	add_row("edge", 0.99, 0);
	add_row("small", 12.345e-6, 0);
	add_row("none", 0, 0);
	add_row("vague", NAN, 0);
	print_text(15);
	/* 12221.55 is rounded down, and 12591.9 up. */
	assert_has(text, " kJ  12.22-12.60 kJ  61.7%");
	assert_has(text, "990.0 mJ   0.980-1.010 J  <0.1%");
	assert_has(text, " uJ  12.22-12.60 uJ  <0.1%");
	assert_has(text, " 0.000 J                   0.0%");
	assert_has(text, "      NA              NA     NA");
	assert_has(text, "Measured on CPU: 20.00 kJ +-200 J in all. Idle "
			 "power: 2.000 W.\n");
	assert_has(text, "a model's shares of a measured total");
	assert_null(strstr(text, "flags"));
}

static void the_rest_and_the_unresolved_are_summed(void **state)
{
	(void)state;
	begin_shares(10);
	add_row("a", 4, LEAP_FLAG_GAP);
	add_row("b", 3, LEAP_FLAG_GAP | LEAP_FLAG_UNRESOLVED);
	add_row("c", 2, LEAP_FLAG_GAP | LEAP_FLAG_UNRESOLVED);
	add_row(LEAP_SHARE_OTHERS, 1, LEAP_FLAG_GAP | LEAP_FLAG_UNRESOLVED);
	shares.rows.at[3].added = true;
	shares.unresolved = (struct leap_share){ .self_j = 5,
						 .self_low_j = 4.9,
						 .self_high_j = 5.1 };
	shares.idle_fitted = true;
	print_text(2);
	assert_has(text, " s              a\n");
	assert_has(text, " s  unresolved  b\n 3.000 J                  30.0%");
	assert_has(text, "(2 more;");
	assert_has(text, "Every row is flagged: gap.");
	assert_has(text, "The 2 unresolved names together: 5.000 J (95% "
			 "interval 4.900-5.100 J).");
	assert_has(text, "2.000 W (fitted");
}

static void a_name_is_cut_in_the_middle_and_sends_no_codes(void **state)
{
	(void)state;
	assert_string_equal(leap_utf8_shorten("abcdefg", 7).text, "abcdefg");
	assert_string_equal(leap_utf8_shorten("abcdefgh", 7).text, "ab...gh");
	assert_string_equal(leap_utf8_shorten("a\u00e9cdef\u00e9h", 7).text,
			    "a...h");
	begin_shares(1);
	add_row("\033[2Jab\ncdefghijklmnopqrstuvwxyz_"
		"abcdefghijklmnopqrstuvwxyz_0123456789",
		1, 0);
	print_text(1);
	assert_has(text,
		   "  ?[2Jab "
		   "cdefghijklmnopqrstuvwx...jklmnopqrstuvwxyz_0123456789\n");
}

static int fold(void)
{
	FILE *out = begin_text();
	int ret = leap_folded_shares_export(&shares, out, &diag);

	fclose(out);
	return ret;
}

static double sum_uj(const char *root)
{
	double sum = 0;

	for (const char *line = text; *line; line = strchr(line, '\n') + 1)
		if (!strncmp(line, root, strlen(root)))
			sum += strtod(strchr(line, ' '), NULL);
	return sum;
}

static void rounding_keeps_each_frames_total(void **state)
{
	uint32_t tips[2] = { 0, 0 };

	(void)state;
	begin_shares(350e-6);
	add_row("a", 200e-6, 0);
	add_row("b", 150e-6, LEAP_FLAG_UNRESOLVED);
	/*
	 * Each stack alone rounds to nothing, and two roots' stacks alternate.
	 */
	for (int i = 0; i < 500; i++) {
		tips[0] = add_node(tips[0], 0, 0.4e-6);
		tips[1] = add_node(tips[1], 1, 0.3e-6);
	}
	assert_ok(fold());
	assert_near(sum_uj("a"), 200, 0);
	assert_near(sum_uj("b"), 150, 0);
	assert_has(warnings, "flagged names in the stacks: 1 (unresolved)");
}

static void what_whole_microjoules_cannot_hold_is_refused(void **state)
{
	static const double energies_j[] = { 1e-7, 1e13, NAN };

	(void)state;
	for (size_t i = 0; i < LEAP_COUNT(energies_j); i++) {
		begin_shares(energies_j[i]);
		add_row("a", energies_j[i], 0);
		add_node(0, 0, energies_j[i]);
		assert_int_equal(fold(), -ENODATA);
		assert_int_equal(text_bytes, 0);
	}
}

static void a_stack_too_deep_keeps_its_energy(void **state)
{
	uint32_t tip = 0;

	(void)state;
	begin_shares(1);
	add_row("a", 1, 0);
	for (int i = 1; i <= 5000; i++)
		tip = add_node(tip, 0, i == 5000);
	assert_ok(fold());
	assert_int_equal(text_bytes, 1024 * strlen("a;") + strlen("1000000\n"));
	assert_has(warnings, "innermost 1024 frames");
}

static void the_page_keeps_the_largest_and_leaves_out_idle(void **state)
{
	cJSON *profiles = cJSON_CreateArray();
	const cJSON *flame;
	const cJSON *frames;
	uint32_t root;

	(void)state;
	begin_shares(1e9);
	add_row(LEAP_SHARE_IDLE, 1e6, 0);
	shares.rows.at[0].added = true;
	add_node(0, 0, 1e6);
	add_row("main", 0, 0);
	root = add_node(0, 1, 0);
	for (size_t i = 1; i <= 10000; i++) {
		add_row("f", 1, 0);
		add_node(root, i + 1, (double)i);
	}
	assert_true(leap_page_add_shares(profiles, &shares, 0.01));
	free(text);
	text = cJSON_PrintUnformatted(profiles->child);
	cJSON_Delete(profiles);
	profiles = cJSON_Parse(text);
	flame = cJSON_GetObjectItem(profiles, "flame");
	frames = cJSON_GetObjectItem(flame, "frames");
	assert_near(leap_json_number(profiles, "rowsLeftOut", 0), 9996, 0);
	assert_near(leap_json_number(profiles, "restJ", 0), 9996, 0);
	assert_near(leap_json_number(flame, "totalJ", 0), 10000.0 * 10001 / 2,
		    0);
	assert_int_equal(cJSON_GetArraySize(frames), 31);
	assert_near(leap_json_number(flame, "leftOut", 0), 10001 - 31, 0);
	assert_string_equal(leap_json_text(frames->child, "tag", ""), "main");
	assert_near(leap_json_number(frames->child->next, "totalJ", 0), 9971,
		    0);
	cJSON_Delete(profiles);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			the_short_table_ends_each_figure_at_its_uncertainty),
		cmocka_unit_test(figures_suit_microjoules_and_kilojoules),
		cmocka_unit_test(the_rest_and_the_unresolved_are_summed),
		cmocka_unit_test(
			a_name_is_cut_in_the_middle_and_sends_no_codes),
		cmocka_unit_test(rounding_keeps_each_frames_total),
		cmocka_unit_test(what_whole_microjoules_cannot_hold_is_refused),
		cmocka_unit_test(a_stack_too_deep_keeps_its_energy),
		cmocka_unit_test(
			the_page_keeps_the_largest_and_leaves_out_idle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
