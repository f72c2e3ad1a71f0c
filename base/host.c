#include "base/host.h"

#include "base/cpu.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* The fields of `stat`, as proc(5) numbers them. */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_USER = 14,
	STAT_SYSTEM,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_SYSTEM,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_STACK_START = 28,
	STAT_FIELDS
};

/* The kernel's PF_EXITING, which no header exports. */
#define FLAG_EXITING 4

LEAP_EACH_WAKEUP int64_t leap_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * LEAP_NS_PER_S + now.tv_nsec;
}

LEAP_EACH_WAKEUP struct timespec leap_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / LEAP_NS_PER_S),
				  .tv_nsec = (long)(ns % LEAP_NS_PER_S) };
}

uint64_t leap_fresh_seed(void)
{
	uint64_t seed;

	/* Early in a board's boot, the kernel has no randomness to give. */
	if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) != sizeof(seed))
		seed = (uint64_t)leap_clock_ns(CLOCK_MONOTONIC);
	return seed;
}

const char *leap_sysfs_root(void)
{
	const char *root = getenv("LEAP_SYSFS");

	return root && *root ? root : "/sys";
}

void leap_cpu_columns_parse(const char *line, uint64_t ticks[LEAP_CPU_COLUMNS])
{
	line += strcspn(line, " ");
	for (size_t i = 0; i < LEAP_CPU_COLUMNS; i++) {
		char *end;

		ticks[i] = strtoull(line, &end, 10);
		line = end;
	}
}

int64_t leap_kernel_ticks_ns(uint64_t ticks)
{
	return (int64_t)ticks * (LEAP_NS_PER_S / sysconf(_SC_CLK_TCK));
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

bool leap_proc_stat_parse(const char *text, struct leap_proc_stat *stat)
{
	/* "TID (NAME) S PARENT ...", where NAME may hold anything. */
	const char *name = strchr(text, '(');
	char *name_end = name ? strrchr(name, ')') : NULL;
	uint64_t field[STAT_FIELDS];
	char *at;

	if (!name_end || strlen(name_end) < strlen(") S "))
		return false;
	at = name_end + strlen(") S ");
	for (size_t i = STAT_PARENT; i < STAT_FIELDS; i++)
		field[i] = strtoull(at, &at, 10);
	*stat = (struct leap_proc_stat){
		.running = name_end[strlen(") ")] == 'R',
		.exiting = field[STAT_FLAGS] & FLAG_EXITING,
		.parent_pid = (uint32_t)field[STAT_PARENT],
		.thread_count = (uint32_t)field[STAT_THREADS],
		.used_ns = leap_kernel_ticks_ns(field[STAT_USER] +
						field[STAT_SYSTEM]),
		.reaped_ns = leap_kernel_ticks_ns(field[STAT_CHILDREN_USER] +
						  field[STAT_CHILDREN_SYSTEM]),
		.start_ns = leap_kernel_ticks_ns(field[STAT_START]),
		.stack_start = field[STAT_STACK_START],
	};
	snprintf(stat->name, sizeof(stat->name), "%.*s",
		 (int)(name_end - name - 1), name + 1);
	return true;
}

bool leap_proc_stat(uint32_t pid, uint32_t tid, struct leap_proc_stat *stat)
{
	char text[LEAP_PROC_STAT_BYTES];

	return leap_proc_read(pid, tid, "stat", text, sizeof(text)) &&
	       leap_proc_stat_parse(text, stat);
}
