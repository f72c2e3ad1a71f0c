/* Numbers, names and cells as they leave leap. */
#include <locale.h>

#include "base/file_name.h"
#include "base/number.h"
#include "report/tables/columns.h"
#include "tests/support/recording.h"

static void test_small_energies_keep_six_digits(void **state)
{
	assert_string_equal(leap_six_digits(8.6690923).text, "8.669092");
	assert_string_equal(leap_six_digits(0.3627031).text, "0.362703");
	assert_string_equal(leap_six_digits(0.01234567).text, "0.0123457");
	assert_string_equal(leap_six_digits(-1.234567e-9).text,
			    "-0.00000000123457");
	assert_string_equal(leap_six_digits(-0.0).text, "0.000000");
	assert_string_equal(leap_six_digits(NAN).text, "NA");
}

static void test_a_tag_becomes_a_name_and_never_a_path(void **state)
{
	char longer[400];
	struct leap_file_name first;

	assert_string_equal(leap_file_name("run.bind-2").text, "run.bind-2");
	assert_string_equal(leap_file_name("../a b").text, "%2E.%2Fa%20b");
	assert_string_equal(leap_file_name("-rf").text, "%2Drf");
	assert_string_equal(leap_file_name("a%2Fb").text, "a%252Fb");
	memset(longer, '/', sizeof(longer) - 1);
	longer[sizeof(longer) - 1] = '\0';
	first = leap_file_name(longer);
	longer[300] = 'x';
	assert_string_not_equal(first.text, leap_file_name(longer).text);
	assert_null(strchr(first.text, '/'));
}

/*
 * Fault 24, in a program that has chosen a locale with decimal commas.
 * tests/cli/report.bats builds one and runs this under it.
 */
static void test_the_table_is_the_same_in_the_users_locale(void **state)
{
	struct leap_table table = { 0 };
	struct recording *r;
	char *text;
	size_t bytes;

	setlocale(LC_ALL, "");
	if (getenv("LEAP_TEST_DECIMAL_COMMA"))
		assert_string_equal(localeconv()->decimal_point, ",");
	r = recording_new();
	recording_stream(r, LEAP_POINT, 1000.5, 1)->channels[0].terms[1] = 0.5;
	recording_rail(r, "rail", 0);
	recording_begin(r);
	recording_steady(r, 0, 5, 1001);
	recording_end(r);
	recording_report(r, "a 3.5\" disk, tag, 0.25s, 0.75s");
	table.out = open_memstream(&text, &bytes);
	leap_tidy_regions(&table, &(struct leap_study_columns){ 0 },
			  &r->report);
	leap_table_end(&table);
	fclose(table.out);
	setlocale(LC_ALL, "C");
	assert_has(text, "\nrun\timport\ttag\t1\t\"a 3.5\"\" disk\"\tNA\tNA\t"
			 "rail\t0.250000000\t0.500000000\t0.000000000\t1.25\t");
	assert_has(text, "\t2.5\t2.5\t1\tok\t");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_small_energies_keep_six_digits),
		cmocka_unit_test(test_a_tag_becomes_a_name_and_never_a_path),
		cmocka_unit_test(
			test_the_table_is_the_same_in_the_users_locale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
