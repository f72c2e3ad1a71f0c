#include "report/tables/methods_host.h"

#include <math.h>

#include "report/stats/rounding.h"

/* Adds an item to a list with commas. Either may be NULL. */
static const char *list(struct leap_paper *texts, const char *items,
			const char *item)
{
	return items && item ? leap_paper_format(texts, "%s, %s", items, item) :
	       items	     ? items :
			       item;
}

/* Returns the parts of a machine that are known, or NULL. */
static const char *hardware(struct leap_paper *texts, const cJSON *machine)
{
	const cJSON *cpu =
		cJSON_GetObjectItemCaseSensitive(machine, "cpu_info");
	const char *parts = leap_json_text(cpu, "Model name", NULL);
	double cpus = leap_json_number(cpu, "CPU(s)", NAN);
	double mib = leap_json_number(machine, "dram_size_MB", NAN);

	if (cpus > 0)
		parts = list(texts, parts,
			     leap_paper_format(texts, "%s logical CPU%s",
					       leap_digits(cpus, 9).text,
					       cpus == 1 ? "" : "s"));
	if (mib > 0)
		parts = list(
			texts, parts,
			leap_paper_format(
				texts, "%s GiB of memory",
				leap_round_to(mib / 1024, NAN).value.text));
	return list(texts, parts, leap_json_text(machine, "gpu_name", NULL));
}

static const char *software(struct leap_paper *texts, const cJSON *machine)
{
	const cJSON *info =
		cJSON_GetObjectItemCaseSensitive(machine, "software_info");
	const cJSON *turbo = cJSON_GetObjectItemCaseSensitive(machine, "turbo");
	const char *parts = leap_json_text(info, "OS", NULL);
	const char *kernel = leap_json_text(info, "Kernel", NULL);
	const char *governor = leap_json_text(info, "cpu_governor", NULL);

	if (kernel)
		parts = list(texts, parts,
			     leap_paper_format(texts, "kernel %s", kernel));
	if (governor)
		parts = list(texts, parts,
			     leap_paper_format(texts, "frequency governor %s",
					       governor));
	if (cJSON_IsBool(turbo))
		parts = list(texts, parts,
			     cJSON_IsTrue(turbo) ? "turbo on" : "turbo off");
	return parts;
}

const char *leap_methods_host(struct leap_paper *texts, const cJSON *machine)
{
	const char *parts = hardware(texts, machine);
	const char *system = software(texts, machine);

	if (!parts && !system)
		return NULL;
	return leap_paper_format(texts, "the host%s%s%s ran %s",
				 LEAP_OPTIONAL(" (", parts), parts ? ")" : "",
				 system ? system : "the workload");
}
