#include "acquire/stacks/foreign.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/host.h"

/* Times further from the present than this count as this far. */
#define FURTHEST_S INT64_C(4000000000)

struct leap_path leap_foreign_path(uint32_t pid, const char *path)
{
	return leap_path(leap_phrase("/proc/%u/root", pid).text,
			 path + (*path == '/'));
}

int leap_foreign_open(const char *path, int flags, struct stat *status)
{
	/* O_PATH holds the file without calling its driver. */
	int held = open(path, O_PATH | O_CLOEXEC | flags);
	int fd = -1;

	if (held < 0)
		return -1;
	if (!fstat(held, status) && S_ISREG(status->st_mode) && status->st_size)
		fd = open(leap_phrase("/proc/self/fd/%d", held).text,
			  O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(held);
	return fd;
}

int64_t leap_foreign_written_ns(const struct stat *status)
{
	int64_t now_ns = leap_clock_ns(CLOCK_REALTIME);
	int64_t now_s = now_ns / LEAP_NS_PER_S;
	int64_t written_s = status->st_mtim.tv_sec;

	if (written_s > now_s + FURTHEST_S)
		written_s = now_s + FURTHEST_S;
	if (written_s < now_s - FURTHEST_S)
		written_s = now_s - FURTHEST_S;
	return written_s * LEAP_NS_PER_S + status->st_mtim.tv_nsec - now_ns +
	       leap_clock_ns(CLOCK_MONOTONIC);
}

static struct iovec remote(uint64_t address, size_t bytes)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is not leap's. */
	return (struct iovec){ (void *)(uintptr_t)address, bytes };
}

int leap_foreign_read(uint32_t pid, uint64_t address, void *to, size_t bytes)
{
	struct iovec from = remote(address, bytes);
	ssize_t got = process_vm_readv((pid_t)pid, &(struct iovec){ to, bytes },
				       1, &from, 1, 0);

	if (got < 0)
		return -errno;
	return (size_t)got == bytes ? 0 : -EFAULT;
}

size_t leap_foreign_gather(uint32_t pid, const uint64_t *addresses,
			   size_t count, void *to, size_t item_bytes)
{
	struct iovec from[IOV_MAX];
	ssize_t got;

	for (size_t i = 0; i < count; i++)
		from[i] = remote(addresses[i], item_bytes);
	got = process_vm_readv((pid_t)pid,
			       &(struct iovec){ to, count * item_bytes }, 1,
			       from, count, 0);
	return got < 0 ? 0 : (size_t)got / item_bytes;
}
