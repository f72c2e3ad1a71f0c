#include "acquire/stacks/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "acquire/stacks/foreign.h"
#include "acquire/stacks/names.h"
#include "acquire/stacks/ranges.h"
#include "base/fields.h"
#include "base/file.h"
#include "base/fnv.h"
#include "base/host.h"
#include "base/minmax.h"

#define MOST_OPEN 64
#define MOST_NAMELESS 50000
#define MOST_MAP_BYTES ((off_t)128 << 20)
#define LONGEST_LINE_BYTES 16384
/* Files and processes are timed by the kernel's tick, of up to 10 ms. */
#define TICKS_NS 20000000
#define TAIL_BYTES 256

/* An address that no line had when a sample fell on it. */
struct nameless {
	uint64_t address;
	uint32_t function;
	uint64_t samples;
};

struct leap_perf_map {
	struct leap_jits *jits;
	uint32_t pid;
	uid_t owner;
	int64_t began_ns;
	struct leap_phrase path; /* as the process sees it */
	bool shares_tmp; /* with leap, so that the map outlasts the process */
	int fd;
	ino_t inode;
	off_t read_bytes;
	uint64_t tail; /* a hash of the last of those bytes */
	uint64_t line_count;
	bool in_long_line;
	struct leap_ranges lines; /* whose contents are names */
	struct leap_string_pool *names;
	void *nameless; /* a tsearch() tree */
};

/* Returns the last number on the line of /proc/PID/status that has `key`. */
static uint32_t last_number(const char *status, const char *key,
			    uint32_t fallback)
{
	const char *line = strstr(status, key);
	const char *tab =
		line ? memrchr(line + 1, '\t', strcspn(line + 1, "\n")) : NULL;

	return tab ? (uint32_t)strtoul(tab, NULL, 10) : fallback;
}

/* Returns when the program began, on CLOCK_MONOTONIC; or now, if unknown. */
static int64_t start_of(uint32_t pid, int64_t earliest_ns)
{
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);
	int64_t booted_ns = now_ns - leap_clock_ns(CLOCK_BOOTTIME);
	struct leap_proc_stat stat;
	int64_t start_ns;

	if (!leap_proc_stat(pid, pid, &stat))
		return earliest_ns ?: now_ns;
	start_ns = booted_ns + stat.start_ns;
	return start_ns > earliest_ns ? start_ns : earliest_ns;
}

static bool has_other_tmp(uint32_t pid)
{
	struct stat its;
	struct stat own;

	return !stat(leap_foreign_path(pid, "/tmp").text, &its) &&
	       (stat("/tmp", &own) || its.st_dev != own.st_dev ||
		its.st_ino != own.st_ino);
}

struct leap_perf_map *leap_perf_map_new(struct leap_jits *jits, uint32_t pid,
					int64_t earliest_ns)
{
	struct leap_perf_map *map = calloc(1, sizeof(*map));
	struct leap_diag ignored = { 0 };
	char *status = NULL;
	size_t bytes;

	if (!map)
		return NULL;
	if (leap_file_read(leap_phrase("/proc/%u/status", pid).text, 1 << 20,
			   &status, &bytes, &ignored))
		status = NULL;
	map->jits = jits;
	map->pid = pid;
	map->fd = -1;
	map->began_ns = start_of(pid, earliest_ns);
	map->shares_tmp = !has_other_tmp(pid);
	map->owner = last_number(status ?: "", "\nUid:", geteuid());
	map->path = leap_phrase("/tmp/perf-%u.map",
				last_number(status ?: "", "\nNSpid:", pid));
	free(status);
	return map;
}

static void forget_lines(struct leap_perf_map *map)
{
	leap_ranges_clear(&map->lines);
	leap_pool_free(map->names);
	map->names = NULL;
	map->read_bytes = 0;
	map->line_count = 0;
	map->in_long_line = false;
}

static void close_map(struct leap_perf_map *map)
{
	if (map->fd < 0)
		return;
	close(map->fd);
	map->fd = -1;
	map->jits->open_count--;
}

static const char *reason_to_refuse(const struct leap_perf_map *map,
				    const struct stat *status)
{
	if (status->st_uid != map->owner && status->st_uid != 0)
		return "belongs to another user";
	if (leap_foreign_written_ns(status) < map->began_ns - TICKS_NS)
		return "is older than its process";
	if (status->st_size > MOST_MAP_BYTES)
		return "is larger than 128 MiB";
	return NULL;
}

/* The hash changes if a JIT empties its map and writes it anew. */
static uint64_t hash_tail(const struct leap_perf_map *map)
{
	char text[TAIL_BYTES + 1] = "";
	off_t bytes =
		map->read_bytes < TAIL_BYTES ? map->read_bytes : TAIL_BYTES;

	if (pread(map->fd, text, (size_t)bytes, map->read_bytes - bytes) !=
	    bytes)
		return 0;
	return leap_fnv(text);
}

/* Returns whether the map is open, and may be trusted. */
static bool open_map(struct leap_perf_map *map, struct stat *status)
{
	const char *path = map->path.text;
	const char *reason;

	/* A JIT that writes its whole map anew may do so in a new file. */
	if (map->fd >= 0 && (fstat(map->fd, status) || !status->st_nlink))
		close_map(map);
	if (map->fd < 0) {
		map->fd = leap_foreign_open(
			map->shares_tmp ?
				path :
				leap_foreign_path(map->pid, path).text,
			O_NOFOLLOW, status);
		if (map->fd < 0)
			return false;
		map->jits->open_count++;
	}
	reason = reason_to_refuse(map, status);
	if (reason || status->st_ino != map->inode ||
	    hash_tail(map) != map->tail)
		forget_lines(map);
	map->inode = status->st_ino;
	if (reason) {
		map->jits->refusal = leap_phrase("%s %s", path, reason);
		close_map(map);
	}
	return !reason;
}

/* Reads a number and the blank after it, and moves `*text` past them. */
static bool take_hexadecimal(char **text, uint64_t *value)
{
	char *start = leap_skip_blanks(*text);

	errno = 0;
	*value = strtoull(start, text, 16);
	return isxdigit((unsigned char)*start) && !errno &&
	       leap_skip_blanks(*text) != *text;
}

static void take_line(struct leap_perf_map *map, char *text)
{
	struct leap_address_range range = { 0 };
	uint64_t bytes;

	text[strcspn(text, "\r")] = '\0';
	if (!map->line_count++ && !strncmp(text, "\xef\xbb\xbf", 3))
		text += 3;
	text = leap_trim(text);
	if (!*text)
		return;
	if (!take_hexadecimal(&text, &range.start) ||
	    !take_hexadecimal(&text, &bytes) ||
	    __builtin_add_overflow(range.start, bytes, &range.end)) {
		if (!map->jits->bad_lines++)
			map->jits->first_bad_line = leap_phrase(
				"%s:%" PRIu64, map->path.text, map->line_count);
		return;
	}
	if (!map->names)
		map->names = leap_pool_new();
	if (map->names)
		range.content = (void *)leap_pool_copy(map->names,
						       leap_skip_blanks(text));
	leap_ranges_put(&map->lines, range);
}

/* Takes the whole lines of one read. Returns false if there was none. */
static bool read_lines(struct leap_perf_map *map, bool ended)
{
	char text[LONGEST_LINE_BYTES + 1];
	ssize_t got = pread(map->fd, text, LONGEST_LINE_BYTES, map->read_bytes);
	char *line = text;
	char *end;

	if (got <= 0)
		return false;
	for (; (end = memchr(line, '\n', (size_t)(text + got - line)));
	     line = end + 1) {
		*end = '\0';
		if (!map->in_long_line)
			take_line(map, line);
		map->in_long_line = false;
	}
	/* A long name is cut, and a last line needs no end. */
	if (line == text && (got == LONGEST_LINE_BYTES || ended)) {
		text[got] = '\0';
		if (!map->in_long_line)
			take_line(map, text);
		map->in_long_line = true;
		line += got;
	}
	map->read_bytes += line - text;
	return line != text;
}

static void read_map(struct leap_perf_map *map, bool ended)
{
	struct stat status;

	if (!open_map(map, &status))
		return;
	while (map->read_bytes < status.st_size && read_lines(map, ended))
		map->tail = hash_tail(map);
	if (map->jits->open_count > MOST_OPEN)
		close_map(map);
}

void leap_perf_map_read(struct leap_perf_map *map)
{
	read_map(map, false);
}

static const char *name_at(const struct leap_perf_map *map, uint64_t address)
{
	const struct leap_address_range *line =
		leap_ranges_find(&map->lines, address);

	return line ? line->content : NULL;
}

static uint32_t put_name(struct leap_jits *jits, uint32_t number,
			 const char *name)
{
	return leap_profile_put_function(
		jits->writer, number,
		&(struct leap_profile_function){
			.name = name ?: LEAP_FRAME_UNKNOWN,
			.kind = name ? LEAP_FUNCTION_JIT :
				       LEAP_FUNCTION_MADE_UP });
}

static uint32_t number_of(struct leap_jits *jits, const char *name)
{
	struct leap_pooled *entry;

	if (!jits->functions)
		jits->functions = leap_pool_new();
	entry = jits->functions ? leap_pool_intern(jits->functions, name) :
				  NULL;
	if (entry && !entry->count)
		entry->count = put_name(jits, 0, name);
	return entry ? entry->count : 0;
}

static int by_address(const void *a, const void *b)
{
	return LEAP_ORDER(((const struct nameless *)a)->address,
			  ((const struct nameless *)b)->address);
}

static struct nameless *find_nameless(struct leap_perf_map *map,
				      uint64_t address)
{
	struct nameless key = { .address = address };
	struct nameless **found = tfind(&key, &map->nameless, by_address);
	struct nameless *entry;

	if (found || map->jits->nameless_count == MOST_NAMELESS)
		return found ? *found : NULL;
	entry = malloc(sizeof(*entry));
	if (!entry)
		return NULL;
	*entry = key;
	if (!tsearch(entry, &map->nameless, by_address)) {
		free(entry);
		return NULL;
	}
	map->jits->nameless_count++;
	entry->function = put_name(map->jits, 0, NULL);
	return entry;
}

struct leap_jit_site leap_perf_map_site(struct leap_perf_map *map,
					uint64_t address, bool innermost)
{
	const char *name = name_at(map, address);
	struct nameless *entry;

	if (name)
		return (struct leap_jit_site){ number_of(map->jits, name),
					       !strncmp(name, "py::", 4) };
	entry = find_nameless(map, address);
	map->jits->nameless_samples += innermost;
	if (entry)
		entry->samples += innermost;
	return (struct leap_jit_site){ .function =
					       entry ? entry->function : 0 };
}

static void name_late(const void *node, VISIT visit, void *context)
{
	const struct nameless *entry = *(struct nameless *const *)node;
	struct leap_perf_map *map = context;
	const char *name = name_at(map, entry->address);

	if (name && (visit == postorder || visit == leaf)) {
		put_name(map->jits, entry->function, name);
		map->jits->nameless_samples -= entry->samples;
	}
}

void leap_perf_map_end(struct leap_perf_map *map)
{
	if (!map)
		return;
	if (map->nameless)
		read_map(map, true);
	twalk_r(map->nameless, name_late, map);
	tdestroy(map->nameless, free);
	close_map(map);
	forget_lines(map);
	free(map);
}

void leap_jits_finish(struct leap_jits *jits, uint64_t samples,
		      struct leap_diag *diag)
{
	leap_pool_free(jits->functions);
	if (jits->bad_lines)
		leap_warn(diag,
			  "%s: not \"START SIZE NAME\" in hexadecimal; lines "
			  "skipped: %" PRIu64,
			  jits->first_bad_line.text, jits->bad_lines);
	leap_warn_of_share(
		diag, jits->nameless_samples, samples,
		"are in generated code that no perf map names, and "
		"count as " LEAP_FRAME_UNKNOWN "%s%s; have the JIT "
		"write /tmp/perf-PID.map, as node --perf-basic-prof does",
		*jits->refusal.text ? ": " : "", jits->refusal.text);
}
