/*
 * The kernel's files that tell an iteration's conditions. Between its NULs, the
 * input has a temperature, a frequency, and /proc/stat before and after the
 * iteration.
 */
#include <math.h>

#include "acquire/machine/context.h"
#include "tests/fuzz/fuzz.h"

#define ZONE "sys/class/thermal/thermal_zone0"
#define CPUFREQ "sys/devices/system/cpu/cpu1/cpufreq"

/* Writes the input's next part to `path`, and drops it from `rest`. */
static void write_part(const char *path, struct fuzz_input *rest)
{
	size_t bytes = strnlen((const char *)rest->data, rest->bytes);

	fuzz_write(path, rest->data, bytes);
	bytes += bytes < rest->bytes;
	rest->data += bytes;
	rest->bytes -= bytes;
}

void fuzz_context(const struct fuzz_input *input)
{
	struct fuzz_input rest = *input;
	struct leap_diag diag = { 0 };
	struct leap_context_facts facts;
	struct leap_context *context;

	fuzz_require(!leap_make_folders(ZONE, &diag) &&
		     !leap_make_folders(CPUFREQ, &diag) &&
		     !leap_make_folders("proc", &diag));
	fuzz_write_text(ZONE "/type", "x86_pkg_temp\n");
	write_part(ZONE "/temp", &rest);
	write_part(CPUFREQ "/scaling_cur_freq", &rest);
	write_part("proc/stat", &rest);
	setenv("LEAP_SYSFS", "sys", 1);
	context = leap_context_open(0);
	fuzz_require(context);
	leap_context_begin(context);
	write_part("proc/stat", &rest);
	leap_context_end(context);
	facts = leap_context_facts(context, 0);
	leap_context_close(context);
	unsetenv("LEAP_SYSFS");
	fuzz_require(!isinf(facts.temperature_c) &&
		     !isinf(facts.frequency_mhz));
	fuzz_require(!(facts.frequency_mhz < 0) && !(facts.others_cpu_s < 0));
}
