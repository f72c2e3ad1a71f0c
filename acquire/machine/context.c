#include "acquire/machine/context.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acquire/machine/machine_parts.h"
#include "base/array.h"
#include "base/host.h"
#include "run/cpu_noise.h"

#define MOST_SENSORS 8
#define MOST_CPUS 1024
#define STAT_LINE_BYTES 128
/* Frequencies are read from no more files, so that descriptors stay free. */
#define MOST_OPEN_CPUS 256
/* In less time, the rounding of /proc/stat is as large as a busy CPU. */
#define FEWEST_TICKS 5
/*
 * Before Linux 5.19, an x86 kernel without a recent sample sleeps this long,
 * and then gives the frequency of that sleep.
 */
#define SLEPT_NS 10000000

/* Running totals. Each is NAN if it could not be read. */
struct times {
	double wall_s;
	double leap_s; /* of this process and of the guardian */
	double reaped_s; /* of all that the guardian has waited for */
	double all_s; /* of all CPUs, busy or not */
	double busy_s; /* of all processes, without interrupts and steal time */
	double cpu_busy_s[MOST_CPUS]; /* 0 for a CPU that is not listed */
};

struct leap_context {
	double tick_s;
	int stat_fd;
	int guardian_fd;
	clockid_t guardian_clock;
	int sensor_fds[MOST_SENSORS];
	size_t sensors;
	/* Each is opened at its first use, and is -1 until then. */
	int frequency_fds[MOST_CPUS];
	size_t open_cpus;
	struct times before;
	struct times after;
	double temperature_c;
	double frequency_mhz;
	char text[(MOST_CPUS + 1) * STAT_LINE_BYTES];
};

/* Returns the file's present text, or "". The next call replaces it. */
static char *read_afresh(struct leap_context *context, int fd, size_t bytes)
{
	ssize_t got = fd < 0 ? 0 : pread(fd, context->text, bytes - 1, 0);

	context->text[got > 0 ? got : 0] = '\0';
	return context->text;
}

static double read_thousandths(struct leap_context *context, int fd)
{
	return leap_fact_number(leap_fact_trimmed(
		       read_afresh(context, fd, STAT_LINE_BYTES))) /
	       1000;
}

static bool is_package_zone(const char *type)
{
	return !strcmp(type, "x86_pkg_temp");
}

static bool is_processor_zone(const char *type)
{
	return strcasestr(type, "cpu") || !strncasecmp(type, "soc", 3);
}

static void open_sensors(struct leap_context *context)
{
	/* The best come first. coretemp's reading may be a second old. */
	static const struct {
		const char *folders, *name, *input;
		bool (*suits)(const char *name);
	} kinds[] = {
		{ "class/thermal/thermal_zone*", "type", "temp",
		  is_package_zone },
		{ "class/hwmon/hwmon*", "name", "temp1_input",
		  leap_is_processor_chip },
		{ "class/thermal/thermal_zone*", "type", "temp",
		  is_processor_zone },
	};

	for (size_t k = 0; k < LEAP_COUNT(kinds) && !context->sensors; k++) {
		glob_t found;

		leap_file_glob(leap_sysfs_root(), kinds[k].folders, &found);
		for (size_t i = 0;
		     i < found.gl_pathc && context->sensors < MOST_SENSORS;
		     i++) {
			const char *folder = found.gl_pathv[i];
			int fd = -1;

			if (kinds[k].suits(
				    leap_fact_line(folder, kinds[k].name).text))
				fd = open(
					leap_path(folder, kinds[k].input).text,
					O_RDONLY | O_CLOEXEC);
			if (fd >= 0)
				context->sensor_fds[context->sensors++] = fd;
		}
		globfree(&found);
	}
}

static double hottest_c(struct leap_context *context)
{
	double hottest = NAN;

	for (size_t i = 0; i < context->sensors; i++)
		hottest =
			fmax(hottest,
			     read_thousandths(context, context->sensor_fds[i]));
	return hottest > LEAP_SENSOR_OFF_C ? hottest : NAN;
}

static void read_stat(struct leap_context *context, struct times *times)
{
	char *at =
		read_afresh(context, context->stat_fd, sizeof(context->text));

	times->all_s = times->busy_s = NAN;
	memset(times->cpu_busy_s, 0, sizeof(times->cpu_busy_s));
	while (!strncmp(at, "cpu", 3) && strchr(at, '\n')) {
		bool is_total = at[3] == ' ';
		unsigned long cpu = is_total ? 0 : strtoul(at + 3, NULL, 10);
		char *next = strchr(at, '\n');
		uint64_t ticks[LEAP_CPU_COLUMNS];
		double busy_s = 0;
		double all_s = 0;

		*next = '\0';
		leap_cpu_columns_parse(at, ticks);
		for (int i = 0; i < LEAP_CPU_COLUMNS; i++) {
			all_s += (double)ticks[i] * context->tick_s;
			busy_s = i < LEAP_CPU_IDLE ? all_s : busy_s;
		}
		if (is_total) {
			times->all_s = all_s;
			times->busy_s = busy_s;
		} else if (cpu < MOST_CPUS) {
			times->cpu_busy_s[cpu] = busy_s;
		}
		at = next + 1;
	}
}

static double read_reaped_s(struct leap_context *context)
{
	const char *text = read_afresh(context, context->guardian_fd,
				       LEAP_PROC_STAT_BYTES);
	struct leap_proc_stat stat;

	return leap_proc_stat_parse(text, &stat) ?
		       (double)stat.reaped_ns / 1e9 :
		       NAN;
}

static void read_times(struct leap_context *context, struct times *times)
{
	int64_t leap_ns = leap_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	if (context->guardian_fd >= 0)
		leap_ns += leap_clock_ns(context->guardian_clock);
	times->leap_s = (double)leap_ns / 1e9;
	times->reaped_s = read_reaped_s(context);
	read_stat(context, times);
	times->wall_s = (double)leap_clock_ns(CLOCK_MONOTONIC) / 1e9;
}

static double read_frequency_mhz(struct leap_context *context, size_t cpu)
{
	int *fd = &context->frequency_fds[cpu];
	int64_t start_ns;
	double mhz;

	if (*fd < 0 && context->open_cpus < MOST_OPEN_CPUS) {
		struct leap_phrase name = leap_phrase(
			"devices/system/cpu/cpu%zu/cpufreq/scaling_cur_freq",
			cpu);

		*fd = open(leap_path(leap_sysfs_root(), name.text).text,
			   O_RDONLY | O_CLOEXEC);
		context->open_cpus += *fd >= 0;
	}
	start_ns = leap_clock_ns(CLOCK_MONOTONIC);
	mhz = read_thousandths(context, *fd);
	return mhz > 0 && leap_clock_ns(CLOCK_MONOTONIC) - start_ns < SLEPT_NS ?
		       round(mhz) :
		       NAN;
}

/* An idle CPU's frequency says nothing of the work, so none may qualify. */
static double busiest_mhz(struct leap_context *context)
{
	const struct times *before = &context->before;
	const struct times *after = &context->after;
	double most_s = fmax((after->wall_s - before->wall_s) / 4,
			     1.5 * context->tick_s);
	size_t busiest = MOST_CPUS;

	for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
		double busy_s =
			after->cpu_busy_s[cpu] - before->cpu_busy_s[cpu];

		if (busy_s > most_s) {
			most_s = busy_s;
			busiest = cpu;
		}
	}
	return busiest < MOST_CPUS ? read_frequency_mhz(context, busiest) : NAN;
}

struct leap_context *leap_context_open(pid_t guardian)
{
	struct leap_context *context = calloc(1, sizeof(*context));

	if (!context)
		return NULL;
	context->tick_s = 1 / (double)sysconf(_SC_CLK_TCK);
	/* These CPUs must be those of sysfs, even where that is made up. */
	context->stat_fd =
		open(leap_path(leap_sysfs_root(), "../proc/stat").text,
		     O_RDONLY | O_CLOEXEC);
	context->guardian_fd = -1;
	if (guardian > 0 &&
	    !clock_getcpuclockid(guardian, &context->guardian_clock))
		context->guardian_fd =
			open(leap_phrase("/proc/%d/stat", guardian).text,
			     O_RDONLY | O_CLOEXEC);
	memset(context->frequency_fds, -1, sizeof(context->frequency_fds));
	open_sensors(context);
	return context;
}

void leap_context_begin(struct leap_context *context)
{
	if (!context)
		return;
	context->temperature_c = hottest_c(context);
	read_times(context, &context->before);
}

void leap_context_end(struct leap_context *context)
{
	if (!context)
		return;
	read_times(context, &context->after);
	context->frequency_mhz = busiest_mhz(context);
}

static double others_cpu_s(const struct leap_context *context,
			   double command_cpu_s)
{
	const struct times *before = &context->before;
	const struct times *after = &context->after;
	double tick_s = context->tick_s;
	double wall_s = after->wall_s - before->wall_s;
	/* The guardian's count is coarser, but has the command's orphans too.
	 */
	double own_s = fmax(command_cpu_s,
			    after->reaped_s - before->reaped_s - 2 * tick_s) +
		       after->leap_s - before->leap_s;
	double others_s = after->busy_s - before->busy_s - own_s;
	double noise_s = leap_cpu_noise_s(own_s);

	/* A sandbox's /proc/stat may stand still, or miss the workload. */
	if (wall_s < FEWEST_TICKS * tick_s ||
	    !(after->all_s - before->all_s > wall_s / 2) ||
	    others_s < -2 * noise_s)
		return NAN;
	return others_s > noise_s ? round(100 * others_s) / 100 : 0;
}

struct leap_context_facts leap_context_facts(const struct leap_context *context,
					     double command_cpu_s)
{
	if (!context)
		return (struct leap_context_facts){ NAN, NAN, NAN };
	return (struct leap_context_facts){
		context->temperature_c, context->frequency_mhz,
		others_cpu_s(context, command_cpu_s)
	};
}

static void close_all(const int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

void leap_context_close(struct leap_context *context)
{
	if (!context)
		return;
	close_all((int[]){ context->stat_fd, context->guardian_fd }, 2);
	close_all(context->sensor_fds, context->sensors);
	close_all(context->frequency_fds, MOST_CPUS);
	free(context);
}
