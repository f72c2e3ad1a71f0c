#include "acquire/machine/machine.h"

#include <math.h>
#include <mntent.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "acquire/machine/git.h"
#include "acquire/machine/machine_parts.h"
#include "acquire/machine/programs.h"
#include "base/array.h"
#include "base/host.h"

#define MIB (1024.0 * 1024.0)

struct gpu {
	struct leap_phrase name, driver_version;
	double memory_bytes;
};

/*
 * Leaves the memory's size unknown: the driver would wake the GPU to tell it.
 */
static bool find_nvidia(struct gpu *gpu)
{
	glob_t found;

	leap_file_glob(leap_fact_proc("driver/nvidia").text,
		       "gpus/*/information", &found);
	if (found.gl_pathc) {
		gpu->name = leap_fact_field(found.gl_pathv[0], "Model");
		gpu->driver_version =
			leap_fact_sys_line("module/nvidia/version");
	}
	globfree(&found);
	return *gpu->name.text;
}

static void find_render_device(struct gpu *gpu)
{
	glob_t found;

	leap_file_glob(leap_sysfs_root(), "class/drm/renderD*/device", &found);
	if (found.gl_pathc) {
		const char *folder = found.gl_pathv[0];
		struct leap_path uevent = leap_path(folder, "uevent");
		struct leap_phrase name =
			leap_fact_line(folder, "product_name");

		if (!*name.text)
			name = leap_phrase(
				"%s %s",
				leap_fact_field(uevent.text, "DRIVER").text,
				leap_fact_field(uevent.text, "PCI_ID").text);
		gpu->name = leap_fact_trimmed(name.text);
		gpu->driver_version =
			leap_fact_line(folder, "driver/module/version");
		gpu->memory_bytes = leap_fact_number(
			leap_fact_line(folder, "mem_info_vram_total"));
	}
	globfree(&found);
}

static bool add_system(cJSON *machine)
{
	double dram_kib = leap_fact_number(
		leap_fact_field(leap_fact_proc("meminfo").text, "MemTotal"));
	struct gpu gpu = { .memory_bytes = NAN };
	bool ok;

	if (!find_nvidia(&gpu))
		find_render_device(&gpu);
	ok = leap_fact_add(machine, "gpu_name", gpu.name.text);
	ok &= leap_fact_add(machine, "driver_version", gpu.driver_version.text);
	ok &= leap_json_add_number(machine, "gpu_memory_MB",
				   floor(gpu.memory_bytes / MIB));
	ok &= leap_json_add_number(machine, "dram_size_MB",
				   floor(dram_kib / 1024));
	return ok;
}

static bool lies_under(const char *path, const char *folder)
{
	size_t bytes = strcmp(folder, "/") != 0 ? strlen(folder) : 0;

	return !strncmp(path, folder, bytes) &&
	       (path[bytes] == '/' || !path[bytes]);
}

/*
 * Returns the type of the file system that holds the working folder. That is
 * the deepest mount above the folder, or the latest of several on the same
 * path.
 */
static struct leap_phrase file_system(void)
{
	FILE *mounts = setmntent(leap_fact_proc("self/mounts").text, "re");
	struct leap_phrase type = { "" };
	const struct mntent *mount;
	char here[PATH_MAX];
	size_t deepest = 0;

	if (!mounts)
		return type;
	if (!getcwd(here, sizeof(here)))
		here[0] = '\0';
	while (*here && (mount = getmntent(mounts))) {
		if (strlen(mount->mnt_dir) < deepest ||
		    !lies_under(here, mount->mnt_dir))
			continue;
		deepest = strlen(mount->mnt_dir);
		type = leap_fact_trimmed(mount->mnt_type);
	}
	endmntent(mounts);
	return type;
}

/* Returns the distinct values of a setting among the CPUs, joined by commas. */
static struct leap_phrase cpufreq_setting(const char *name)
{
	struct leap_phrase list = { "" };
	glob_t found;

	leap_file_glob(leap_sysfs_root(),
		       "devices/system/cpu/cpu[0-9]*/cpufreq", &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct leap_phrase value =
			leap_fact_line(found.gl_pathv[i], name);

		if (*value.text &&
		    !strstr(leap_phrase(",%s,", list.text).text,
			    leap_phrase(",%s,", value.text).text))
			leap_append(list.text, sizeof(list.text), "%s%s",
				    *list.text ? "," : "", value.text);
	}
	globfree(&found);
	return list;
}

/*
 * Returns the program's first line, up to any URL or address. A compiler may
 * name the repository that it was built from, which can be private.
 */
static struct leap_phrase answer(const struct leap_program *program)
{
	struct leap_phrase line =
		leap_fact_trimmed(program->succeeded ? program->output : "");
	char *word = line.text;

	while (*word) {
		size_t bytes = strcspn(word, " ");

		if (memmem(word, bytes, "://", 3) || memchr(word, '@', bytes))
			*word = '\0';
		else
			word += bytes + strspn(word + bytes, " ");
	}
	return leap_fact_trimmed(line.text);
}

static bool add_software(cJSON *machine, const char *kernel)
{
	struct leap_program compilers[] = {
		{ (char *[]){ "gcc", "--version", NULL }, .limit_s = 1 },
		{ (char *[]){ "clang", "--version", NULL }, .limit_s = 1 },
	};
	cJSON *json = cJSON_AddObjectToObject(machine, "software_info");
	struct leap_phrase os =
		leap_fact_field("/etc/os-release", "PRETTY_NAME");
	struct leap_phrase policy =
		cpufreq_setting("energy_performance_preference");
	bool ok;

	leap_programs_run(compilers, LEAP_COUNT(compilers));
	if (!*os.text)
		os = leap_fact_field("/usr/lib/os-release", "PRETTY_NAME");
	if (!*policy.text)
		policy = leap_fact_sys_line("firmware/acpi/platform_profile");
	ok = leap_fact_add(json, "OS", os.text);
	ok &= leap_fact_add(json, "Kernel", kernel);
	ok &= leap_fact_add(json, "gcc_version", answer(&compilers[0]).text);
	ok &= leap_fact_add(json, "clang_version", answer(&compilers[1]).text);
	ok &= leap_fact_add(json, "FileSystem", file_system().text);
	ok &= leap_fact_add(
		json, "BIOS_version",
		leap_fact_sys_line("class/dmi/id/bios_version").text);
	ok &= leap_fact_add(json, "power_policy", policy.text);
	ok &= leap_fact_add(json, "cpu_governor",
			    cpufreq_setting("scaling_governor").text);
	return ok;
}

/* Returns 1 if turbo is on, 0 if it is off, and -1 if that is unknown. */
static int turbo_state(void)
{
	double off = leap_fact_number(
		leap_fact_sys_line("devices/system/cpu/intel_pstate/no_turbo"));
	double on = leap_fact_number(
		leap_fact_sys_line("devices/system/cpu/cpufreq/boost"));

	if (!isnan(off))
		return off == 0;
	return isnan(on) ? -1 : on != 0;
}

static bool add_temperature(cJSON *list, const char *sensor,
			    struct leap_phrase millidegrees)
{
	double celsius = leap_fact_number(millidegrees) / 1000;
	cJSON *json;
	bool ok;

	if (!(celsius > LEAP_SENSOR_OFF_C))
		return true;
	json = cJSON_CreateObject();
	ok = leap_fact_add(json, "sensor", sensor);
	ok &= leap_json_add_number(json, "celsius", celsius);
	return leap_json_add(list, NULL, json) && ok;
}

static bool add_processor_sensors(cJSON *list, const char *folder)
{
	struct leap_phrase chip = leap_fact_line(folder, "name");
	bool ok = true;
	glob_t inputs;

	if (!leap_is_processor_chip(chip.text))
		return true;
	leap_file_glob(folder, "temp[0-9]*_input", &inputs);
	for (size_t i = 0; i < inputs.gl_pathc; i++) {
		const char *input = strrchr(inputs.gl_pathv[i], '/') + 1;
		int stem = (int)strcspn(input, "_");
		struct leap_phrase label = leap_fact_line(
			folder, leap_phrase("%.*s_label", stem, input).text);

		if (!*label.text)
			label = leap_phrase("%.*s", stem, input);
		ok &= add_temperature(
			list, leap_phrase("%s %s", chip.text, label.text).text,
			leap_fact_line(folder, input));
	}
	globfree(&inputs);
	return ok;
}

static bool add_temperatures(cJSON *machine)
{
	cJSON *list = cJSON_CreateArray();
	glob_t zones, chips;
	bool ok = list;

	leap_file_glob(leap_sysfs_root(), "class/thermal/thermal_zone*",
		       &zones);
	leap_file_glob(leap_sysfs_root(), "class/hwmon/hwmon*", &chips);
	for (size_t i = 0; i < zones.gl_pathc; i++)
		ok &= add_temperature(
			list, leap_fact_line(zones.gl_pathv[i], "type").text,
			leap_fact_line(zones.gl_pathv[i], "temp"));
	for (size_t i = 0; i < chips.gl_pathc; i++)
		ok &= add_processor_sensors(list, chips.gl_pathv[i]);
	globfree(&zones);
	globfree(&chips);
	if (!cJSON_GetArraySize(list)) {
		cJSON_Delete(list);
		list = cJSON_CreateNull();
	}
	return leap_json_add(machine, "temperatures", list) && ok;
}

cJSON *leap_machine_describe(void)
{
	cJSON *machine = cJSON_CreateObject();
	struct leap_git_head head;
	struct utsname names;
	bool ok;

	if (uname(&names))
		memset(&names, 0, sizeof(names));
	ok = leap_fact_add(machine, "hostname", names.nodename);
	/* Read these first, since running the programs heats the CPU. */
	ok &= add_temperatures(machine);
	ok &= leap_fact_add_state(machine, "turbo", turbo_state());
	ok &= add_system(machine);
	ok &= leap_machine_add_cpu(machine, names.machine);
	head = leap_git_head();
	ok &= add_software(machine, names.release);
	ok &= leap_fact_add(machine, "git_commit", head.id.text);
	ok &= leap_fact_add_state(machine, "git_dirty", head.dirty);
	return leap_json_finish(machine, ok);
}
