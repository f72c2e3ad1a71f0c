#include "acquire/profile/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/number.h"

bool leap_proc_has_ended(uint32_t pid)
{
	struct leap_proc_stat stat;

	return !leap_proc_stat(pid, pid, &stat) ||
	       (stat.exiting && stat.thread_count <= 1);
}

int leap_proc_list(uint32_t pid, struct leap_ids *ids)
{
	const struct dirent *entry;
	char path[32] = "/proc";
	DIR *folder;
	int ret = 0;

	ids->count = 0;
	if (pid)
		snprintf(path, sizeof(path), "/proc/%u/task", pid);
	folder = opendir(path);
	if (!folder)
		return 0;
	while (!ret && (entry = readdir(folder))) {
		uint64_t id;

		if (!leap_parse_u64(entry->d_name, &id))
			ret = LEAP_PUSH(*ids, (uint32_t)id);
	}
	closedir(folder);
	return ret;
}

/*
 * The kernel times idleness exactly, but only samples the busy columns at its
 * ticks, which miss a program that runs between them.
 */
int64_t leap_proc_busy_ns(int64_t now_ns, bool with_stolen)
{
	struct leap_phrase line = leap_file_line("/proc", "stat");
	uint64_t ticks[LEAP_CPU_COLUMNS];

	leap_cpu_columns_parse(line.text, ticks);
	if (!ticks[LEAP_CPU_IDLE])
		return 0;
	return now_ns * sysconf(_SC_NPROCESSORS_ONLN) -
	       leap_kernel_ticks_ns(ticks[LEAP_CPU_IDLE] +
				    ticks[LEAP_CPU_IO_WAIT] +
				    (with_stolen ? 0 : ticks[LEAP_CPU_STOLEN]));
}

int64_t leap_proc_clock_offset_ns(void)
{
	/* The first line is "monotonic SECONDS NANOSECONDS". */
	struct leap_phrase line =
		leap_file_line("/proc/self", "timens_offsets");
	char *rest = line.text + strcspn(line.text, " ");
	int64_t seconds = strtoll(rest, &rest, 10);

	return seconds * LEAP_NS_PER_S + strtoll(rest, NULL, 10);
}
