#include "acquire/profile/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/number.h"

/* The fields of `stat`, as proc(5) numbers them. */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_USER = 14,
	STAT_SYSTEM,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_SYSTEM,
	STAT_THREADS = 20,
	STAT_STACK_START = 28,
	STAT_FIELDS
};

/* The kernel's PF_EXITING, which no header exports. */
#define FLAG_EXITING 4

static int64_t ticks_to_ns(uint64_t ticks)
{
	return (int64_t)ticks * (LEAP_NS_PER_S / sysconf(_SC_CLK_TCK));
}

static void parse_numbers(char *text, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		numbers[i] = strtoull(text, &text, 10);
}

bool leap_proc_read(uint32_t pid, uint32_t tid, const char *file, char *text,
		    size_t size)
{
	char path[64];
	ssize_t bytes;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", pid, tid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bytes = read(fd, text, size - 1);
	close(fd);
	text[bytes > 0 ? bytes : 0] = '\0';
	return bytes > 0;
}

bool leap_proc_stat(uint32_t pid, uint32_t tid, struct leap_proc_stat *stat)
{
	uint64_t field[STAT_FIELDS];
	char *name, *name_end;
	char text[1024];

	if (!leap_proc_read(pid, tid, "stat", text, sizeof(text)))
		return false;
	/* "TID (NAME) S PARENT ...", where NAME may hold anything. */
	name = strchr(text, '(');
	name_end = strrchr(text, ')');
	if (!name || !name_end || strlen(name_end) < strlen(") S "))
		return false;
	parse_numbers(name_end + strlen(") S "), field + STAT_PARENT,
		      STAT_FIELDS - STAT_PARENT);
	*stat = (struct leap_proc_stat){
		.exiting = field[STAT_FLAGS] & FLAG_EXITING,
		.parent_pid = (uint32_t)field[STAT_PARENT],
		.thread_count = (uint32_t)field[STAT_THREADS],
		.used_ns = ticks_to_ns(field[STAT_USER] + field[STAT_SYSTEM]),
		.reaped_ns = ticks_to_ns(field[STAT_CHILDREN_USER] +
					 field[STAT_CHILDREN_SYSTEM]),
		.stack_start = field[STAT_STACK_START],
	};
	*name_end = '\0';
	snprintf(stat->name, sizeof(stat->name), "%s", name + 1);
	return true;
}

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
	       ticks_to_ns(ticks[LEAP_CPU_IDLE] + ticks[LEAP_CPU_IO_WAIT] +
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
