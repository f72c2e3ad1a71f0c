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
		cmocka_unit_test(test_only_si_units_take_a_prefix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
