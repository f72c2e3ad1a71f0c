#include "base/file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/array.h"
#include "base/safe_path.h"
#include "base/temporary.h"

#define STEP_BYTES 65536U

int leap_file_read(const char *path, size_t limit_bytes, char **text,
		   size_t *bytes, struct leap_diag *diag)
{
	FILE *file = leap_fopen(path, "r");
	LEAP_ARRAY(char) all = { 0 };
	int ret = 0;

	if (!file)
		return leap_fail_file(diag, "open", path);
	do {
		if (LEAP_RESERVE(all, all.count + STEP_BYTES + 1)) {
			leap_note_subject(LEAP_SUBJECT_READ, path);
			ret = leap_fail_memory(diag);
			leap_note_subject(LEAP_SUBJECT_READ, "");
			break;
		}
		all.count += fread(all.at + all.count, 1, STEP_BYTES, file);
		if (ferror(file))
			ret = leap_fail_file(diag, "read", path);
		else if (all.count > limit_bytes)
			ret = leap_fail(diag, -EFBIG,
					"%s: larger than %zu bytes; check "
					"that it is the right file",
					path, limit_bytes);
	} while (!ret && !feof(file));
	fclose(file);
	if (ret) {
		free(all.at);
		return ret;
	}
	all.at[all.count] = '\0';
	*text = all.at;
	*bytes = all.count;
	return 0;
}

int leap_file_vet(const char *path, struct leap_diag *diag)
{
	int fd = leap_open(path, O_PATH);
	struct statfs system;
	struct stat status;
	bool plain;

	if (fd < 0)
		return errno == LEAP_EPLANTED ?
			       leap_fail_file(diag, "open", path) :
			       0;
	plain = !fstat(fd, &status) && S_ISREG(status.st_mode);
	/* A file such as /proc/kmsg looks plain and empty, but never ends. */
	if (plain && !status.st_size && !fstatfs(fd, &system) &&
	    !system.f_blocks)
		plain = !lstat(path, &status) && !S_ISLNK(status.st_mode);
	close(fd);
	return plain ? 0 :
		       leap_fail(diag, -EINVAL,
				 "%s: is a pipe, a device or a folder, or a "
				 "link to one, where a run has a plain file; "
				 "remove it, or copy the run again",
				 path);
}

int leap_file_read_line(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got;
	int ret;

	*text = '\0';
	if (fd < 0)
		return -errno;
	got = read(fd, text, size - 1);
	ret = got < 0 ? -errno : 0;
	close(fd);
	text[got < 0 ? 0 : got] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return ret;
}

struct leap_phrase leap_file_line(const char *folder, const char *name)
{
	struct leap_phrase line;

	leap_file_read_line(leap_path(folder, name).text, line.text,
			    sizeof(line.text));
	return line;
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

int leap_file_glob(const char *folder, const char *pattern, glob_t *found)
{
	char escaped[2 * PATH_MAX + 1];
	size_t at = 0;
	int ret;

	for (; *folder && at + 2 < sizeof(escaped); folder++) {
		if (strchr("*?[\\", *folder))
			escaped[at++] = '\\';
		escaped[at++] = *folder;
	}
	escaped[at] = '\0';
	*found = (glob_t){ 0 };
	ret = glob(leap_path(escaped, pattern).text, GLOB_NOSORT, NULL, found);
	if (!ret)
		qsort(found->gl_pathv, found->gl_pathc, sizeof(char *),
		      by_version);
	return ret == GLOB_NOSPACE ? -ENOMEM : 0;
}

int leap_make_folders(const char *path, struct leap_diag *diag)
{
	struct leap_path above = leap_path("", path);

	for (char *slash = above.text; (slash = strchr(slash, '/')); slash++) {
		*slash = '\0';
		leap_mkdir(above.text);
		*slash = '/';
	}
	if (leap_mkdir(path) && errno != EEXIST)
		return leap_fail_file(diag, "create the folder", path);
	return 0;
}

int leap_make_scratch_folder(struct leap_path *folder, struct leap_diag *diag)
{
	const char *parents[] = { "/dev/shm", getenv("TMPDIR"), "/tmp" };

	for (size_t i = 0; i < LEAP_COUNT(parents); i++) {
		if (!parents[i] || parents[i][0] != '/')
			continue;
		/*
		 * The descriptor stays open, so the lock lasts until the exit.
		 */
		if (leap_temporary_make(parents[i], LEAP_SCRATCH, folder) >= 0)
			return 0;
	}
	return leap_fail_file(diag, "create", folder->text);
}

int leap_write_all(int fd, const void *data, size_t bytes)
{
	const char *next = data;

	while (bytes) {
		ssize_t done = write(fd, next, bytes);

		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -errno;
		next += done;
		bytes -= (size_t)done;
	}
	return 0;
}

static void remove_draft(const struct leap_output *out)
{
	leap_unlink(out->draft.text, 0);
	if (out->lock_fd >= 0)
		close(out->lock_fd);
}

int leap_output_open(struct leap_output *out, const char *path,
		     struct leap_diag *diag)
{
	struct leap_path folder = leap_path("", path);
	char *slash = strrchr(folder.text, '/');
	int ret;
	int fd;

	out->path = folder;
	out->file = NULL;
	*(slash ? slash + 1 : folder.text) = '\0';
	fd = leap_temporary_make(folder.text, LEAP_DRAFT, &out->draft);
	if (fd < 0)
		return leap_fail_file(diag, "write", path);
	out->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	out->file = out->lock_fd < 0 ? NULL : fdopen(fd, "w");
	if (out->file)
		return 0;
	ret = leap_fail_file(diag, "write", path);
	remove_draft(out);
	close(fd);
	return ret;
}

int leap_output_commit(struct leap_output *out, struct leap_diag *diag)
{
	int failed = fflush(out->file);
	int ret;

	failed |= ferror(out->file);
	failed |= fclose(out->file);
	out->file = NULL;
	if (!failed && !leap_rename(out->draft.text, out->path.text)) {
		close(out->lock_fd);
		return 0;
	}
	ret = leap_fail_file(diag, "write", out->path.text);
	remove_draft(out);
	return ret;
}

void leap_output_abandon(struct leap_output *out)
{
	fclose(out->file);
	out->file = NULL;
	remove_draft(out);
}

struct leap_path leap_spare_path(const char *path)
{
	struct leap_path spare;
	unsigned int n = 0;

	do
		snprintf(spare.text, sizeof(spare.text), "%s.%u", path, ++n);
	while (!access(spare.text, F_OK));
	return spare;
}

int leap_file_copy(const char *from, const char *to, struct leap_diag *diag)
{
	FILE *source = leap_fopen(from, "r");
	struct leap_output out;
	char buffer[8192];
	int ret;

	if (!source)
		return leap_fail_file(diag, "open", from);
	ret = leap_output_open(&out, to, diag);
	if (ret)
		goto close_source;
	while (!feof(source) && !ferror(source))
		fwrite(buffer, 1, fread(buffer, 1, sizeof(buffer), source),
		       out.file);
	if (ferror(source)) {
		ret = leap_fail_file(diag, "read", from);
		leap_output_abandon(&out);
	} else {
		ret = leap_output_commit(&out, diag);
	}
close_source:
	fclose(source);
	return ret;
}
