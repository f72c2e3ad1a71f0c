/* Rounding to an uncertainty, against cases worked out from its rule. */
#include "base/array.h"
#include "report/stats/rounding.h"
#include "tests/support/harness.h"

static void test_a_value_ends_where_its_interval_does(void **state)
{
	static const struct {
		double value;
		double half;
		const char *value_text;
		const char *half_text;
	} cases[] = {
		{ 12.3456, 0.6789, "12.35", "0.68" },
		{ 12345.6, 678.9, "12350", "680" },
		{ -1.5, 0.0012, "-1.5000", "0.0012" },
		{ 123.456, 9.96, "123", "10" },
		{ 9.996, 0.0996, "10.00", "0.10" },
		{ 9.96, 1.2, "10.0", "1.2" },
		{ -0.03, 1.2, "0.0", "1.2" },
		{ 3, 470, "0", "470" },
		{ 9.996, NAN, "10.0", "NA" },
		{ 123456, NAN, "123456", "NA" },
		{ 0, NAN, "0", "NA" },
		{ 2.5, 0, "2.5", "0" },
		{ 3.14159265, 4e-16, "3.14159", "0" },
		{ 123456789, 0, "123456789", "0" },
		{ 1.23456e30, 1.2e27, "1.2346e+30", "1.2e+27" },
		{ 1.23456e-30, 1.2e-33, "1.2346e-30", "1.2e-33" },
		{ NAN, 1, "NA", "NA" },
	};

	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		struct leap_rounded got =
			leap_round_to(cases[i].value, cases[i].half);

		assert_string_equal(got.value.text, cases[i].value_text);
		assert_string_equal(got.half.text, cases[i].half_text);
	}
}

static void test_a_bound_is_rounded_up(void **state)
{
	assert_string_equal(leap_round_bound(0.1201).text, "0.13");
	assert_string_equal(leap_round_bound(0.07).text, "0.070");
	assert_string_equal(leap_round_bound(9.91).text, "10");
	assert_string_equal(leap_round_bound(1234).text, "1300");
	assert_string_equal(leap_round_bound(0).text, "0");
	assert_string_equal(leap_round_bound(NAN).text, "NA");
}

static void test_an_interval_is_rounded_outwards_but_not_to_a_mark(void **state)
{
	static const struct {
		double value;
		double low;
		double high;
		double mark;
		const char *text;
	} cases[] = {
		{ 48.3, 34.9, 63.1, 0, "48 34 64" },
		{ -48.3, -63.1, -34.9, 0, "-48 -64 -34" },
		{ 0.3, 0.1, 0.5, NAN, "0.30 0.10 0.50" },
		{ 12345, 11111, 13579, NAN, "12300 11100 13600" },
		/* These exclude the mark by a hair, and must read so. */
		{ 15.2, 0.0042, 30.4, 0, "15 0.004 31" },
		{ -15.2, -30.4, -0.37, 0, "-15 -31 -0.3" },
		{ 11.2, 10.003, 12.4, 10, "11.2 10.003 12.4" },
		{ 8.8, 7.6, 9.996, 10, "8.8 7.6 9.996" },
		{ 8.8, 7.6, 9.94, 9.95, "8.8 7.6 9.94" },
		{ 10.0004, NAN, NAN, 10, "10.0004 NA NA" },
		{ 10.0000004, 10.0000004, 10.0000004, 10,
		  "10.0000004 10.0000004 10.0000004" },
		/* These include it by a hair, or end on it. */
		{ 15.2, -0.0042, 30.4, 0, "15 -1 31" },
		{ 0.02, -15, 15, 0, "0 -15 15" },
		{ 8.8, 7.6, 10, 10, "8.8 7.6 10.0" },
		{ 2.5, 2.5, 2.5, NAN, "2.5 2.5 2.5" },
		{ 0, 0, 0, 0, "0 0 0" },
		{ 312.3, 160.7, NAN, 0, "310 160 NA" },
		{ 312.3, 160.7, 30000, 0, "300 100 30000" },
		{ NAN, NAN, NAN, 0, "NA NA NA" },
	};

	for (size_t i = 0; i < LEAP_COUNT(cases); i++) {
		struct leap_rounded_range got =
			leap_round_range(cases[i].value, cases[i].low,
					 cases[i].high, cases[i].mark);

		assert_string_equal(leap_phrase("%s %s %s", got.value.text,
						got.low.text, got.high.text)
					    .text,
				    cases[i].text);
	}
}

static void test_only_si_units_take_a_prefix(void **state)
{
	assert_string_equal(leap_rounded_text(0.0123456, 0.00068, "J").text,
			    "12.35 ± 0.68 mJ");
	assert_string_equal(leap_rounded_text(1e-6, 0.25, "W").text,
			    "0 ± 250 mW");
	assert_string_equal(leap_rounded_text(45678, NAN, "J").text, "45.7 kJ");
	assert_string_equal(leap_rounded_text(45678, 12, "s").text,
			    "45678 ± 12 s");
	assert_string_equal(leap_rounded_text(20480, 0, "KiB").text,
			    "20480 KiB");
	assert_string_equal(leap_rounded_text(0.25, 0, "").text, "0.25");
	assert_string_equal(leap_rounded_text(NAN, NAN, "J").text, "NA");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_value_ends_where_its_interval_does),
		cmocka_unit_test(test_a_bound_is_rounded_up),
		cmocka_unit_test(
			test_an_interval_is_rounded_outwards_but_not_to_a_mark),
		cmocka_unit_test(test_only_si_units_take_a_prefix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
