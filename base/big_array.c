/*
 * The pages of a shared mapping belong to its file, so dropping them from the
 * process loses nothing, whatever other threads are doing with them. How much
 * one access maps is up to the kernel, from 4 KiB to 2 MiB, so the resident
 * size is read from the kernel and not reckoned.
 */
#include "base/big_array.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/path.h"

#define MOST_RESIDENT_BYTES ((size_t)12 << 20)
/* A report has dozens of growing arrays, so each moves to a file this early. */
#define GROWN_BYTES ((size_t)256 << 10)
#define STRETCH_BYTES ((size_t)1 << LEAP_BIG_STRETCH_BITS)
/*
 * A loop may note only one of the arrays that it uses, so no pass over that one
 * may find it all in use still.
 */
#define MOST_IN_USE 32
#define RECENT_FETCHES 8
#define NEAR_BYTES ((uintptr_t)12 << 10)

struct mapping {
	char *at;
	size_t bytes;
	int fd;
	const char *folder;
};

_Atomic uintptr_t leap_big_in_use[1 << LEAP_BIG_SLOT_BITS];

static struct {
	pthread_mutex_t lock;
	LEAP_ARRAY(struct mapping) mappings;
	size_t mapped_bytes;
	int statm_fd; /* open while there are mappings */
	size_t other_bytes; /* of files, resident when no array was */
	size_t in_use_count; /* of stretches in mappings */
	uintptr_t fetched[RECENT_FETCHES]; /* addresses */
	size_t fetch_count;
} all = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* Returns the resident bytes that files back, or 0 if unknown. */
static size_t resident_bytes(void)
{
	char text[128] = "";
	char *at = text;
	size_t pages = 0;

	if (pread(all.statm_fd, text, sizeof(text) - 1, 0) <= 0)
		return 0;
	for (int field = 0; field < 3; field++)
		pages = strtoul(at, &at, 10);
	return pages * (size_t)getpagesize();
}

static void forget_stretches(void)
{
	for (size_t i = 0; i < LEAP_COUNT(leap_big_in_use); i++)
		atomic_store_explicit(&leap_big_in_use[i], 0,
				      memory_order_relaxed);
	all.in_use_count = 0;
}

static void hand_back(void)
{
	forget_stretches();
	for (size_t i = 0; i < all.mappings.count; i++)
		madvise(all.mappings.at[i].at, all.mappings.at[i].bytes,
			MADV_DONTNEED);
	all.other_bytes = resident_bytes();
}

static struct mapping *mapping_of(const void *item)
{
	for (size_t i = 0; i < all.mappings.count; i++)
		if ((uintptr_t)item - (uintptr_t)all.mappings.at[i].at <
		    all.mappings.at[i].bytes)
			return &all.mappings.at[i];
	return NULL;
}

/* The thread that faulted may hold the lock. */
const char *leap_big_folder_of(const void *address)
{
	const struct mapping *mapping = mapping_of(address);

	return mapping ? mapping->folder : NULL;
}

static void enter(const void *item, bool is_mapped)
{
	uintptr_t stretch = (uintptr_t)item >> LEAP_BIG_STRETCH_BITS;
	size_t resident = is_mapped ? resident_bytes() : 0;

	if (is_mapped &&
	    (!resident || resident > all.other_bytes + MOST_RESIDENT_BYTES))
		hand_back();
	all.in_use_count += is_mapped;
	if (all.in_use_count > MOST_IN_USE)
		forget_stretches();
	atomic_store_explicit(leap_big_slot(stretch), stretch,
			      memory_order_relaxed);
}

void leap_big_enter(const void *item)
{
	pthread_mutex_lock(&all.lock);
	enter(item, mapping_of(item));
	pthread_mutex_unlock(&all.lock);
}

/*
 * Mapping a stretch takes as long as ten reads, so it pays only if more of it
 * will be wanted. An item near a recent one is the sign of that.
 */
static bool is_near_recent(const void *item)
{
	for (size_t i = 0; i < RECENT_FETCHES; i++)
		if ((uintptr_t)item + NEAR_BYTES - all.fetched[i] <
		    2 * NEAR_BYTES)
			return true;
	all.fetched[all.fetch_count++ % RECENT_FETCHES] = (uintptr_t)item;
	return false;
}

const void *leap_big_fetch(const void *item, size_t bytes, void *copy)
{
	struct mapping far = { 0 };
	const struct mapping *mapping;

	pthread_mutex_lock(&all.lock);
	mapping = mapping_of(item);
	if (mapping && !is_near_recent(item))
		far = *mapping;
	else
		enter(item, mapping);
	pthread_mutex_unlock(&all.lock);
	return far.at && pread(far.fd, copy, bytes,
			       (const char *)item - far.at) == (ssize_t)bytes ?
		       copy :
		       item;
}

/* Half of the process's descriptors are left for its other files. */
static bool open_file(struct mapping *mapping)
{
	const char *folders[] = { getenv("TMPDIR"), "/var/tmp", "/tmp" };

	for (size_t i = 0; i < LEAP_COUNT(folders); i++) {
		struct leap_path path;

		if (!folders[i] || !*folders[i])
			continue;
		path = leap_path(folders[i], "leap-XXXXXX");
		mapping->folder = folders[i];
		mapping->fd = mkostemp(path.text, O_CLOEXEC);
		if (mapping->fd < 0)
			continue;
		unlink(path.text);
		if (mapping->fd < sysconf(_SC_OPEN_MAX) / 2)
			return true;
		close(mapping->fd);
		break;
	}
	return false;
}

/* Extends the file, and maps it afresh. On failure the old mapping stands. */
static bool extend(struct mapping *mapping, size_t bytes)
{
	int number;
	char *at;

	do
		number = posix_fallocate(mapping->fd, (off_t)mapping->bytes,
					 (off_t)(bytes - mapping->bytes));
	while (number == EINTR);
	if (number) {
		leap_note_full_folder(mapping->folder, number,
				      all.mapped_bytes - mapping->bytes +
					      bytes);
		return false;
	}
	at = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, mapping->fd,
		  0);
	if (at == MAP_FAILED)
		return false;
	if (mapping->at)
		munmap(mapping->at, mapping->bytes);
	if (!all.mapped_bytes)
		all.statm_fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	all.mapped_bytes += bytes - mapping->bytes;
	mapping->at = at;
	mapping->bytes = bytes;
	return true;
}

/*
 * Returns a larger array that starts with the `held_bytes` of `at`, or NULL.
 * Where no file can be had at all, memory has to do.
 */
static void *enlarge(void *at, size_t held_bytes, size_t bytes)
{
	struct mapping *mapping = mapping_of(at);
	struct mapping made = { 0 };

	if (mapping)
		return extend(mapping, bytes) ? mapping->at : NULL;
	if (!open_file(&made))
		return at ? realloc(at, bytes) : calloc(1, bytes);
	if (LEAP_RESERVE(all.mappings, all.mappings.count + 1) ||
	    !extend(&made, bytes)) {
		close(made.fd);
		return NULL;
	}
	all.mappings.at[all.mappings.count++] = made;
	if (at)
		memcpy(made.at, at, held_bytes);
	free(at);
	return made.at;
}

static void *enlarge_items(void *at, size_t held, size_t count,
			   size_t item_bytes)
{
	if (count > PTRDIFF_MAX / item_bytes)
		return NULL;
	pthread_mutex_lock(&all.lock);
	at = enlarge(at, held * item_bytes, count * item_bytes);
	if (all.mapped_bytes)
		hand_back();
	pthread_mutex_unlock(&all.lock);
	return at;
}

void *leap_big_new(size_t count, size_t item_bytes)
{
	if (count <= LEAP_BIG_BYTES / item_bytes)
		return calloc(count ? count : 1, item_bytes);
	return enlarge_items(NULL, 0, count, item_bytes);
}

/* An array that is still small does without the file that has no room. */
static void *move_to_memory(void *at, size_t held_bytes, size_t bytes)
{
	void *moved = malloc(bytes);

	leap_note_full_folder(NULL, 0, 0);
	if (moved && at) {
		memcpy(moved, at, held_bytes);
		leap_big_free(at);
	}
	return moved;
}

void *leap_big_grow(void *at, size_t *capacity, size_t wanted,
		    size_t item_bytes)
{
	size_t grown = MAX(*capacity + *capacity / 2 + 16, wanted);
	void *moved;

	if (at && wanted <= *capacity)
		return at;
	if (grown <= GROWN_BYTES / item_bytes)
		return leap_array_grow(at, capacity, wanted, item_bytes);
	moved = enlarge_items(at, *capacity, grown, item_bytes);
	if (!moved && grown <= LEAP_BIG_BYTES / item_bytes)
		moved = move_to_memory(at, *capacity * item_bytes,
				       grown * item_bytes);
	if (!moved)
		return at;
	*capacity = grown;
	return moved;
}

void leap_big_free(void *at)
{
	struct mapping *mapping;

	pthread_mutex_lock(&all.lock);
	mapping = mapping_of(at);
	if (mapping) {
		munmap(mapping->at, mapping->bytes);
		close(mapping->fd);
		all.mapped_bytes -= mapping->bytes;
		*mapping = all.mappings.at[--all.mappings.count];
		if (!all.mapped_bytes && all.statm_fd >= 0)
			close(all.statm_fd);
	} else {
		free(at);
	}
	pthread_mutex_unlock(&all.lock);
}

struct sort {
	size_t item_bytes;
	int (*compare)(const void *, const void *, void *);
	void *context;
};

static void copy_in_stretches(char *to, const char *from, size_t bytes)
{
	for (size_t done = 0; done < bytes; done += STRETCH_BYTES)
		memcpy(leap_big_use(to + done), from + done,
		       MIN(STRETCH_BYTES, bytes - done));
}

/* Merges the sorted items before `middle` with those from there to `end`. */
static void merge(const struct sort *sort, char *to, const char *left,
		  const char *middle, const char *end)
{
	const char *right = middle;

	for (; left < middle && right < end; to += sort->item_bytes) {
		const char **next =
			sort->compare(left, right, sort->context) <= 0 ? &left :
									 &right;

		memcpy(leap_big_use(to), *next, sort->item_bytes);
		*next += sort->item_bytes;
	}
	if (left < middle)
		copy_in_stretches(to, left, (size_t)(middle - left));
	else
		copy_in_stretches(to, right, (size_t)(end - right));
}

int leap_big_sort(void *at, size_t count, size_t item_bytes,
		  int (*compare)(const void *, const void *, void *),
		  void *context)
{
	const struct sort sort = { item_bytes, compare, context };
	size_t bytes = count * item_bytes;
	size_t run = LEAP_BIG_BYTES / item_bytes * item_bytes;
	char *from = at;
	char *spare;
	char *to;

	for (size_t done = 0; done < bytes; done += run)
		qsort_r(leap_big_use(from + done),
			MIN(run, bytes - done) / item_bytes, item_bytes,
			compare, context);
	if (bytes <= run)
		return 0;
	to = spare = leap_big_new(count, item_bytes);
	if (!spare)
		return -ENOMEM;
	for (; run < bytes; run *= 2) {
		char *merged = to;

		for (size_t done = 0; done < bytes; done += 2 * run)
			merge(&sort, to + done, from + done,
			      from + MIN(done + run, bytes),
			      from + MIN(done + 2 * run, bytes));
		to = from;
		from = merged;
	}
	if (from == spare)
		copy_in_stretches(at, spare, bytes);
	leap_big_free(spare);
	return 0;
}
