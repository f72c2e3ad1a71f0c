/* An iteration's conditions, from a made-up sysfs and /proc/stat. */
#include <unistd.h>

#include "acquire/machine/context.h"
#include "tests/support/harness.h"

#define ZONE "sys/class/thermal/thermal_zone"
#define CHIP "sys/class/hwmon/hwmon"
/* The totals start high, and the idle time passes any test's own duration. */
#define BEFORE "cpu  1000 1000 1000 1000 0 0 0 0 0 0\n"
#define IDLE " 9000000 "

static struct leap_path root;

static void put(const char *folder, const char *name, const char *text)
{
	struct leap_path above = leap_path(root.text, folder);
	FILE *file;

	assert_ok(leap_make_folders(above.text, &diag));
	file = fopen(leap_path(above.text, name).text, "w");
	require(file, "cannot write %s", name);
	fputs(text, file);
	fclose(file);
}

static void new_machine(const char *name)
{
	root = scratch_path(name);
	put("sys", "nothing", "");
	setenv("LEAP_SYSFS", leap_path(root.text, "sys").text, 1);
}

static struct leap_context_facts iterate(const char *before, const char *after,
					 double command_cpu_s)
{
	struct leap_context_facts facts;
	struct leap_context *context;

	put("proc", "stat", before);
	context = leap_context_open(0);
	leap_context_begin(context);
	put("proc", "stat", after);
	usleep(55000);
	leap_context_end(context);
	facts = leap_context_facts(context, command_cpu_s);
	leap_context_close(context);
	return facts;
}

static void test_only_the_processors_sensors_count(void **state)
{
	new_machine("sensors");
	put(ZONE "0", "type", "acpitz\n");
	put(ZONE "0", "temp", "99000\n");
	put(CHIP "0", "name", "nvme\n");
	put(CHIP "0", "temp1_input", "98000\n");
	assert_true(isnan(iterate("", "", 0).temperature_c));
	put(ZONE "1", "type", "cpu-thermal\n");
	put(ZONE "1", "temp", "-5500\n");
	assert_near(iterate("", "", 0).temperature_c, -5.5, 0);
	put(CHIP "1", "name", "coretemp\n");
	put(CHIP "1", "temp1_input", "61000\n");
	put(CHIP "2", "name", "coretemp\n");
	put(CHIP "2", "temp1_input", "64000\n");
	assert_near(iterate("", "", 0).temperature_c, 64, 0);
	put(ZONE "2", "type", "x86_pkg_temp\n");
	put(ZONE "2", "temp", "62000\n");
	assert_near(iterate("", "", 0).temperature_c, 62, 0);
}

static void test_other_processes_time(void **state)
{
	static const struct {
		const char *after;
		double command_s, others_s;
	} cases[] = {
		{ "cpu  1200 1050 1050" IDLE "0 0 0 0 0 0\n", 1, 2 },
		/* Waiting, interrupts and steal time are no process's. */
		{ "cpu  1100 1000 1000" IDLE "500 500 500 500 0 0\n", 1, 0 },
		/* A guest's time is in the user time already. */
		{ "cpu  1300 1000 1000" IDLE "0 0 0 0 200 0\n", 1, 2 },
		{ "cpu  1110 1000 1000" IDLE "0 0 0 0 0 0\n", 1, 0 },
		{ "cpu  1090 1000 1000" IDLE "0 0 0 0 0 0\n", 1, 0 },
		{ "cpu  1000 1000 1000" IDLE "0 0 0 0 0 0\n", 1, NAN },
		{ BEFORE, 0, NAN },
		{ "cpu\ncpu99999999999 1\ncpu0 x\ncpu 1 2", 0, NAN },
	};

	new_machine("others");
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		double got_s =
			iterate(BEFORE, cases[i].after, cases[i].command_s)
				.others_cpu_s;

		/* This process's own few milliseconds come off too. */
		require(isnan(cases[i].others_s) ?
				isnan(got_s) :
				fabs(got_s - cases[i].others_s) <=
					0.05 * cases[i].others_s,
			"case %zu gives %g", i, got_s);
	}
}

static void test_the_frequency_is_the_busiest_cpus(void **state)
{
	static char after[257 * 64] = BEFORE;
	double mhz = NAN;

	new_machine("frequency");
	put("sys/devices/system/cpu/cpu0/cpufreq", "scaling_cur_freq",
	    "4000000\n");
	put("sys/devices/system/cpu/cpu255/cpufreq", "scaling_cur_freq",
	    "2399600\n");
	for (int cpu = 0; cpu < 256; cpu++)
		leap_append(after, sizeof(after),
			    "cpu%d %d 0 0 5 0 0 0 0 0 0\n", cpu, 100000 + cpu);
	/* A reading is dropped if this process was held up during it. */
	for (int tries = 0; tries < 20 && isnan(mhz); tries++)
		mhz = iterate(BEFORE, after, 0).frequency_mhz;
	assert_near(mhz, 2400, 0);
	assert_true(isnan(iterate(after, after, 0).frequency_mhz));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_only_the_processors_sensors_count),
		cmocka_unit_test(test_other_processes_time),
		cmocka_unit_test(test_the_frequency_is_the_busiest_cpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
