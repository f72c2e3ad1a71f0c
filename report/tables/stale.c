#include "report/tables/stale.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file_name.h"
#include "base/safe_path.h"
#include "base/string_pool.h"
#include "run/sessions.h"

#define STAMP_START "<!-- leap: calipers and marks "
/* Copying a run gives its files new times, in any order. */
#define COPYING_S 60

/* What a plot follows from, among the files that may change. */
static const char *const inputs[] = { LEAP_RUN_CONTROL, LEAP_RUN_MARKS };

bool leap_is_tag_table(int folder_fd, const char *name)
{
	/* Patterns for a name, and for the start of that file. */
	static const char *const kinds[][2] = {
		{ "*.tsv", "# * (J)[\"\t]*" },
		{ "*.flags", "row\tflags\n*" },
		{ "*.commands", "row\tcommand\n*" },
	};
	char head[4 * LEAP_NAME_SIZE] = "";
	struct stat status;
	size_t kind = 0;
	ssize_t got;
	int fd;

	while (kind < LEAP_COUNT(kinds) && fnmatch(kinds[kind][0], name, 0))
		kind++;
	if (kind == LEAP_COUNT(kinds) ||
	    fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status.st_mode))
		return false;
	fd = openat(folder_fd, name,
		    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	got = read(fd, head, sizeof(head) - 1);
	close(fd);
	return got > 0 && !fnmatch(kinds[kind][1], head, 0);
}

/* Returns the names of the report's tables, each with a count of 1, or NULL. */
static struct leap_string_pool *name_tables(const struct leap_report *report,
					    bool own_tags)
{
	struct leap_string_pool *names = leap_pool_new();

	for (size_t i = 0; names && i < report->region_count; i++) {
		const struct leap_caliper_line *line =
			leap_report_region(report, i)->caliper;
		struct leap_pooled *name;

		if (line->rep != 1 || (!own_tags && line->tag[0] == '@'))
			continue;
		name = leap_pool_intern(
			names,
			leap_phrase("%s.tsv", leap_file_name(line->tag).text)
				.text);
		if (!name) {
			leap_pool_free(names);
			return NULL;
		}
		name->count = 1;
	}
	return names;
}

static int warn_of_others(const char *folder, DIR *listing,
			  struct leap_string_pool *names,
			  struct leap_diag *diag)
{
	struct leap_phrase first = { "" };
	const struct dirent *entry;
	size_t count = 0;

	while ((entry = readdir(listing))) {
		const struct leap_pooled *name =
			leap_pool_intern(names, entry->d_name);

		if (!name)
			return leap_fail_memory(diag);
		if (name->count || fnmatch("*.tsv", name->text, 0) ||
		    !leap_is_tag_table(dirfd(listing), name->text))
			continue;
		if (!count++ || strcmp(name->text, first.text) < 0)
			first = leap_phrase("%s", name->text);
	}
	if (count)
		leap_warn(diag,
			  "%s: also holds %s%s, from an earlier report and for "
			  "no tag of this one; remove what you no longer want, "
			  "or give -t a new folder",
			  folder, first.text,
			  count > 1 ?
				  leap_phrase(" and %zu more", count - 1).text :
				  "");
	return 0;
}

int leap_stale_warn_of_tables(const char *folder,
			      const struct leap_report *report, bool own_tags,
			      struct leap_diag *diag)
{
	DIR *listing = opendir(folder);
	struct leap_string_pool *names;
	int ret;

	if (!listing)
		return 0;
	names = name_tables(report, own_tags);
	ret = names ? warn_of_others(folder, listing, names, diag) :
		      leap_fail_memory(diag);
	leap_pool_free(names);
	closedir(listing);
	return ret;
}

struct leap_phrase leap_stale_stamp(const struct leap_run *run)
{
	/* A study that has gone on has more calipers. */
	uint64_t checksum = leap_session_count(run->folder.text) - 1;
	char piece[16384];

	for (size_t i = 0; i < LEAP_COUNT(inputs); i++) {
		FILE *file =
			leap_fopen(leap_run_path(run, inputs[i]).text, "r");
		size_t bytes = sizeof(piece);

		if (!file)
			continue;
		while (bytes == sizeof(piece)) {
			bytes = fread(piece, 1, sizeof(piece), file);
			checksum = XXH3_64bits_withSeed(piece, bytes, checksum);
		}
		fclose(file);
	}
	return leap_phrase(STAMP_START "%016" PRIx64 " -->\n", checksum);
}

static bool is_older_than_inputs(const struct leap_run *run,
				 const struct stat *plot)
{
	struct stat input;

	for (size_t i = 0; i < LEAP_COUNT(inputs); i++)
		if (!stat(leap_run_path(run, inputs[i]).text, &input) &&
		    difftime(input.st_mtime, plot->st_mtime) > COPYING_S)
			return true;
	return false;
}

static bool is_stale(const struct leap_run *run, const char *path)
{
	struct leap_phrase found = { "" };
	struct leap_phrase stamp;
	struct stat status;
	size_t bytes;
	bool stamped;
	int fd;

	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	fd = leap_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	stamp = leap_stale_stamp(run);
	bytes = strlen(stamp.text);
	stamped = pread(fd, found.text, bytes, status.st_size - (off_t)bytes) >
			  0 &&
		  !strncmp(found.text, STAMP_START, strlen(STAMP_START));
	close(fd);
	return stamped ? strcmp(found.text, stamp.text) != 0 :
			 is_older_than_inputs(run, &status);
}

void leap_stale_warn_of_plots(const struct leap_run *run,
			      struct leap_diag *diag)
{
	static const char *const plots[] = { LEAP_RUN_PAGE, LEAP_RUN_FIGURE };

	for (size_t i = 0; i < LEAP_COUNT(plots); i++) {
		struct leap_path path = leap_run_path(run, plots[i]);

		if (is_stale(run, path.text))
			leap_warn(diag,
				  "%s: was drawn before the run's calipers or "
				  "marks last changed; draw it again with "
				  "`leap plot`, or remove it",
				  path.text);
	}
}
