#include "acquire/calipers/gather.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/safe_path.h"
#include "kmod/leap_sync_user.h"

#define PIPE_BYTES (1 << 20)
/* A drain that moves this much makes the inbox busy. */
#define BUSY_BYTES 32768
/*
 * The waits between drains. Each wake-up costs energy, so leap waits longer the
 * less it expects.
 */
#define BUSY_WAIT_MS 2
#define LIBRARY_WAIT_MS 50
#define WATCHFUL_WAIT_MS 100
/* One drain reads at most this much from the kernel module. */
#define REGIONS_PER_READ 128
#define MOST_READS 256
#define LONGEST_LINE_BYTES 65536

/*
 * Asks to be told when a program opens the ring. Until then leap need not drain
 * the ring often. It also asks about new files, which may replace the pipe.
 */
static void watch_folder(struct leap_inbox *inbox)
{
	inbox->notice_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (inbox->notice_fd < 0)
		return;
	inotify_add_watch(inbox->notice_fd, inbox->folder.text,
			  IN_CREATE | IN_MOVED_TO);
	if (inotify_add_watch(inbox->notice_fd, inbox->ring_path.text,
			      IN_OPEN | IN_ONESHOT) >= 0)
		return;
	close(inbox->notice_fd);
	inbox->notice_fd = -1;
}

static int open_for_workload(struct leap_inbox *inbox, size_t ring_bytes,
			     struct leap_diag *diag)
{
	int ret = leap_make_scratch_folder(&inbox->folder, diag);
	struct rlimit limit;

	if (ret)
		return ret;
	inbox->pipe_path = leap_path(inbox->folder.text, LEAP_PIPE_NAME);
	if (mkfifo(inbox->pipe_path.text, 0600))
		return leap_fail_file(diag, "create", inbox->pipe_path.text);
	/*
	 * While leap holds both ends open, a writer's open never blocks, and a
	 * read never sees the end of the file.
	 */
	inbox->pipe_fd =
		open(inbox->pipe_path.text, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (inbox->pipe_fd < 0)
		return leap_fail_file(diag, "open", inbox->pipe_path.text);
	fcntl(inbox->pipe_fd, F_SETPIPE_SZ, PIPE_BYTES);
	inbox->ring_path = leap_path(inbox->folder.text, "ring");
	/* Under a limit on file sizes, shrink the ring rather than fail. */
	while (!getrlimit(RLIMIT_FSIZE, &limit) &&
	       ring_bytes > limit.rlim_cur / 4)
		ring_bytes /= 2;
	leap_replacements_open(&inbox->replacements, inbox->folder.text);
	ret = leap_library_calipers_open(inbox->ring_path.text, ring_bytes,
					 &inbox->library, diag);
	if (!ret)
		watch_folder(inbox);
	return ret;
}

/* Returns the module's queue, or -1. An absent module gives no warning. */
static int open_kernel(struct leap_diag *diag)
{
	int fd = open(LEAP_CALIPER_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 && errno != ENOENT)
		leap_warn(
			diag, "%s: %s, so this run has no kernel calipers; %s",
			LEAP_CALIPER_DEVICE, strerror(errno),
			errno == EBUSY ? "another leap is taking them" :
					 "give your user the right to read it");
	return fd;
}

int leap_inbox_open(struct leap_inbox *inbox, const char *control_path,
		    bool for_workload, size_t ring_bytes,
		    struct leap_diag *diag)
{
	int ret;

	*inbox = (struct leap_inbox){
		.control_path = leap_path("", control_path),
		.control_fd =
			leap_open(control_path, O_RDWR | O_CREAT | O_EXCL),
		.pipe_fd = -1,
		.notice_fd = -1,
		.replacements.folder_fd = -1,
	};
	if (inbox->control_fd < 0)
		return leap_fail_file(diag, "create", control_path);
	inbox->kernel_fd = open_kernel(diag);
	leap_ramdisk_open(&inbox->ramdisk, diag);
	ret = for_workload ? open_for_workload(inbox, ring_bytes, diag) : 0;
	if (ret)
		leap_inbox_close(inbox);
	return ret;
}

/*
 * Moves bytes from the pipe to the control file. splice() holds none of them in
 * this process, so none is lost if leap is killed. If it fails, they are
 * copied.
 */
static ssize_t move_some(const struct leap_inbox *inbox)
{
	char buffer[16384];
	ssize_t moved = splice(inbox->pipe_fd, NULL, inbox->control_fd, NULL,
			       PIPE_BYTES, SPLICE_F_NONBLOCK);

	if (moved >= 0 || errno == EAGAIN)
		return moved;
	moved = read(inbox->pipe_fd, buffer, sizeof(buffer));
	if (moved > 0 &&
	    leap_write_all(inbox->control_fd, buffer, (size_t)moved))
		return -1;
	return moved;
}

/* The incomplete line, if any, that follows the control file's last newline. */
struct open_line {
	off_t offset;
	const char *text;
	size_t bytes;
};

static int find_open_line(int fd, struct open_line *line)
{
	static char tail[LONGEST_LINE_BYTES];
	off_t size = lseek(fd, 0, SEEK_END);
	bool is_whole =
		size > 0 && pread(fd, tail, 1, size - 1) == 1 && *tail == '\n';
	off_t from = is_whole ? size : MAX(size - LONGEST_LINE_BYTES, 0);
	ssize_t got = is_whole ? 0 : pread(fd, tail, sizeof(tail), from);
	const char *newline;

	if (got < 0)
		return -EIO;
	newline = memrchr(tail, '\n', (size_t)got);
	line->text = newline ? newline + 1 : tail;
	line->offset = from + (line->text - tail);
	line->bytes = (size_t)(tail + got - line->text);
	return 0;
}

/*
 * Replaces the incomplete line with `text`. If the write fails, as on a full
 * disk, the file is cut back to its last complete line.
 */
static int rewrite_end(int fd, const struct open_line *line, const char *text,
		       size_t bytes)
{
	int ret = lseek(fd, line->offset, SEEK_SET) < 0 ?
			  -errno :
			  leap_write_all(fd, text, bytes);

	if (ret && !ftruncate(fd, line->offset))
		lseek(fd, 0, SEEK_END);
	return ret;
}

static void put_region(FILE *lines, const struct leap_kernel_region *region)
{
	struct leap_phrase description =
		leap_phrase("in the kernel, on CPU %u", region->cpu);
	struct leap_phrase thread = leap_phrase("irq%u", region->cpu);
	struct leap_caliper_line line = leap_caliper_between(
		region->tag, region->start_ticks, region->end_ticks);

	line.description = description.text;
	line.thread = region->thread ? NULL : thread.text;
	leap_control_put_foreign(lines, &line, region->thread);
}

static void take_kernel(int fd, FILE *lines)
{
	struct leap_kernel_region regions[REGIONS_PER_READ];

	for (int reads = 0; reads < MOST_READS; reads++) {
		ssize_t got = read(fd, regions, sizeof(regions));

		if (got <= 0)
			return;
		for (size_t i = 0; i < (size_t)got / sizeof(*regions); i++)
			put_region(lines, &regions[i]);
	}
}

/*
 * Writes the calipers of the sources other than the pipe. They go before any
 * line that the workload has only half written. With a `command`, that line is
 * ended, and the command's line follows it.
 */
static int add_own_lines(struct leap_inbox *inbox,
			 const struct leap_caliper_line *command,
			 bool may_be_cut, struct leap_diag *diag)
{
	struct open_line line = { 0 };
	char *text = NULL;
	size_t bytes = 0;
	FILE *out = open_memstream(&text, &bytes);
	int ret = 0;

	if (!out)
		return leap_fail_memory(diag);
	if (inbox->kernel_fd >= 0)
		take_kernel(inbox->kernel_fd, out);
	if (inbox->library)
		leap_library_calipers_take(inbox->library, command, out, diag);
	leap_ramdisk_take(&inbox->ramdisk, command && !may_be_cut, out);
	inbox->busy |= ftell(out) >= BUSY_BYTES;
	if (command)
		ret = leap_replacements_take(&inbox->replacements,
					     inbox->control_path.text,
					     may_be_cut, out, diag);
	if (!ret && (command || ftell(out)))
		ret = find_open_line(inbox->control_fd, &line);
	if (line.bytes && may_be_cut) {
		leap_warn(diag,
			  "%s: its last line was cut short, and is left out",
			  inbox->control_path.text);
		fputs(LEAP_CUT_PREFIX, out);
	}
	if (line.bytes)
		fprintf(out, "%.*s%s", (int)line.bytes, line.text,
			command ? "\n" : "");
	if (command)
		leap_control_put(out, command);
	if (fclose(out))
		ret = -ENOMEM;
	if (!ret && bytes)
		ret = rewrite_end(inbox->control_fd, &line, text, bytes);
	free(text);
	if (ret)
		leap_set_file_error(diag, -ret, "write",
				    inbox->control_path.text);
	return ret;
}

static int drain_pipe(struct leap_inbox *inbox, struct leap_diag *diag)
{
	ssize_t total = 0;
	ssize_t moved = 0;

	/* Move one pipeful at most, or a flood would delay leap's signals. */
	while (inbox->pipe_fd >= 0 && total < PIPE_BYTES &&
	       (moved = move_some(inbox)) > 0)
		total += moved;
	inbox->busy = total >= BUSY_BYTES;
	if (moved < 0 && errno != EAGAIN)
		return leap_fail_file(diag, "write", inbox->control_path.text);
	return 0;
}

int leap_inbox_drain(struct leap_inbox *inbox, struct leap_diag *diag)
{
	struct pollfd pipes[] = {
		{ inbox->pipe_fd, POLLIN, 0 },
		{ inbox->ramdisk.folder_fd < 0 ? -1 : inbox->ramdisk.pipe_fd,
		  POLLIN, 0 }
	};
	int ret;

	inbox->busy = false;
	/* Asking costs far less than a drain that finds nothing. */
	if (!poll(pipes, LEAP_COUNT(pipes), 0) && inbox->kernel_fd < 0 &&
	    !(inbox->library && leap_library_calipers_waiting(inbox->library)))
		return 0;
	ret = pipes[0].revents ? drain_pipe(inbox, diag) : 0;
	return ret ? ret : add_own_lines(inbox, NULL, false, diag);
}

int leap_inbox_settle(struct leap_inbox *inbox, bool killed,
		      const struct leap_caliper_line *command,
		      struct leap_diag *diag)
{
	int drained = drain_pipe(inbox, diag);
	int ret = add_own_lines(inbox, command, killed || drained, diag);

	return ret ? ret : drained;
}

uint64_t leap_inbox_lost(const struct leap_inbox *inbox)
{
	__u64 lost = 0;

	if (inbox->kernel_fd >= 0 &&
	    ioctl(inbox->kernel_fd, LEAP_SYNC_GET_LOST, &lost))
		lost = 0;
	if (inbox->library)
		lost += leap_library_calipers_lost(inbox->library);
	return lost;
}

void leap_inbox_notice(struct leap_inbox *inbox)
{
	char events[4 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	ssize_t got = read(inbox->notice_fd, events, sizeof(events));
	struct inotify_event event;

	for (ssize_t at = 0; at < got;
	     at += (ssize_t)(sizeof(event) + event.len)) {
		memcpy(&event, events + at, sizeof(event));
		inbox->noticed |= event.mask & (IN_OPEN | IN_Q_OVERFLOW);
	}
	leap_replacements_keep(&inbox->replacements);
}

int leap_inbox_wait_ms(const struct leap_inbox *inbox, bool watched)
{
	const struct leap_library_calipers *library = inbox->library;
	bool polls_ring =
		library &&
		!(watched && leap_library_calipers_gauge(library).head);

	if (inbox->busy)
		return BUSY_WAIT_MS;
	if (polls_ring &&
	    (inbox->noticed || leap_library_calipers_in_use(library)))
		return LIBRARY_WAIT_MS;
	if (inbox->kernel_fd >= 0 || (polls_ring && inbox->notice_fd < 0))
		return WATCHFUL_WAIT_MS;
	return INT_MAX;
}

void leap_inbox_close(struct leap_inbox *inbox)
{
	leap_ramdisk_close(&inbox->ramdisk);
	leap_library_calipers_close(inbox->library);
	leap_replacements_close(&inbox->replacements);
	unlink(inbox->ring_path.text);
	unlink(inbox->pipe_path.text);
	rmdir(inbox->folder.text);
	if (inbox->pipe_fd >= 0)
		close(inbox->pipe_fd);
	if (inbox->notice_fd >= 0)
		close(inbox->notice_fd);
	if (inbox->kernel_fd >= 0)
		close(inbox->kernel_fd);
	close(inbox->control_fd);
}
