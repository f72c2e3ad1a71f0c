#include "acquire/calipers/library.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/host.h"
#include "base/utf8.h"
#include "caliper/shared_ring.h"
#include "run/control.h"

#define WORD_BYTES sizeof(uint64_t)
#define SMALLEST_RING_BYTES 65536
/* The ring is filling once it holds one of this many parts. */
#define FILLING_PARTS 64
#define MOST_OPEN 16384
#define BUCKETS 1021 /* a prime, since ids differ by multiples of 8 */
/*
 * A record that is unfinished for this long may belong to a thread that died.
 */
#define STUCK_NS 100000000

/*
 * A caliper that has begun. Entries are linked by index, into a hash bucket or
 * the free list. Indexes start at 1, and 0 ends a list.
 */
struct open_caliper {
	uint64_t id; /* 0 while it is free */
	uint64_t start_ticks;
	uint32_t thread;
	uint32_t next;
	char tag[LEAP_RING_TEXT_BYTES + 1];
};

struct leap_library_calipers {
	struct leap_shared_ring *ring;
	/*
	 * Private copies, since a workload can overwrite any part of the ring.
	 */
	size_t data_bytes;
	bool locked;
	uint64_t tail;
	/* when the record at the tail was first seen unfinished, or 0 */
	int64_t stuck_since_ns;
	uint64_t lost;
	uint32_t used; /* the highest index in `open` that has been used */
	uint32_t first_free;
	uint32_t buckets[BUCKETS];
	struct open_caliper open[MOST_OPEN + 1];
};

static size_t file_bytes(size_t data_bytes)
{
	return sizeof(struct leap_shared_ring) + data_bytes +
	       LEAP_RING_MARGIN_BYTES;
}

static int map_ring(struct leap_library_calipers *library, const char *path,
		    struct leap_diag *diag)
{
	size_t bytes = file_bytes(library->data_bytes);
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct leap_shared_ring *ring = MAP_FAILED;
	int ret;

	/*
	 * Allocate the blocks now. Otherwise a full file system would kill the
	 * workload with SIGBUS when it writes to the ring.
	 */
	if (fd >= 0)
		errno = posix_fallocate(fd, 0, (off_t)bytes);
	if (fd >= 0 && !errno)
		ring = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_POPULATE, fd, 0);
	ret = ring == MAP_FAILED ? leap_fail_file(diag, "create", path) : 0;
	if (fd >= 0)
		close(fd);
	if (ret)
		return ret;
	ring->magic = LEAP_RING_MAGIC;
	ring->version = LEAP_RING_VERSION;
	ring->data_bytes = library->data_bytes;
	library->ring = ring;
	library->locked = !mlock(ring, sizeof(*ring));
	return 0;
}

int leap_library_calipers_open(const char *path, size_t bytes,
			       struct leap_library_calipers **library,
			       struct leap_diag *diag)
{
	struct leap_library_calipers *made =
		mmap(NULL, sizeof(*made), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int ret;

	if (made == MAP_FAILED)
		return leap_fail_memory(diag);
	made->data_bytes = SMALLEST_RING_BYTES;
	while (made->data_bytes < bytes)
		made->data_bytes *= 2;
	ret = map_ring(made, path, diag);
	if (ret)
		leap_library_calipers_close(made);
	else
		*library = made;
	return ret;
}

void leap_library_calipers_close(struct leap_library_calipers *library)
{
	if (!library)
		return;
	if (library->ring)
		munmap(library->ring, file_bytes(library->data_bytes));
	munmap(library, sizeof(*library));
}

static void copy_text(char to[LEAP_RING_TEXT_BYTES + 1], const char *from,
		      size_t bytes)
{
	bytes = bytes < LEAP_RING_TEXT_BYTES ? bytes : LEAP_RING_TEXT_BYTES;
	*(char *)mempcpy(to, from, bytes) = '\0';
	if (bytes < LEAP_RING_TEXT_BYTES)
		return;
	/*
	 * Drop a UTF-8 character that the cut has split. It would cause the
	 * whole text to be read as Windows-1252.
	 */
	for (size_t back = 1; back <= 3; back++)
		if ((unsigned char)to[bytes - back] >= 0xc0 &&
		    !leap_utf8_length(to + bytes - back))
			to[bytes - back] = '\0';
}

static void begin(struct leap_library_calipers *library,
		  const struct leap_begin_record *record, uint64_t word)
{
	uint64_t id = library->tail + 1;
	uint32_t *bucket = &library->buckets[id % BUCKETS];
	uint32_t at = library->first_free;
	struct open_caliper *entry;

	if (!at && library->used == MOST_OPEN) {
		library->lost++;
		return;
	}
	if (at)
		library->first_free = library->open[at].next;
	else
		at = ++library->used;
	entry = &library->open[at];
	entry->start_ticks = record->ticks;
	entry->thread = LEAP_RECORD_THREAD(word);
	copy_text(entry->tag, record->tag,
		  LEAP_RECORD_BYTES(word) - sizeof(*record));
	entry->id = id;
	entry->next = *bucket;
	*bucket = at;
}

/*
 * Writes the caliper that this record ends. A second end of the same caliper,
 * made through a copy of its struct, matches no entry and is dropped.
 */
static void end(struct leap_library_calipers *library,
		const struct leap_end_record *record, size_t bytes, FILE *lines)
{
	struct leap_caliper_line line;
	char description[LEAP_RING_TEXT_BYTES + 1];
	uint64_t id = record->id;
	uint32_t *link = &library->buckets[id % BUCKETS];
	struct open_caliper *entry;
	uint32_t at;

	while (*link && library->open[*link].id != id)
		link = &library->open[*link].next;
	at = *link;
	if (!at)
		return;
	entry = &library->open[at];
	line = leap_caliper_between(entry->tag, entry->start_ticks,
				    record->ticks);
	if (bytes >= sizeof(*record)) {
		copy_text(description, record->description,
			  bytes - sizeof(*record));
		line.description = description;
		line.round = record->round;
		if (record->work >= 0 && isfinite(record->work))
			line.work = record->work;
	}
	leap_control_put_foreign(lines, &line, entry->thread);
	*link = entry->next;
	entry->id = 0;
	entry->next = library->first_free;
	library->first_free = at;
}

/*
 * Returns whether the record at the tail will never be finished, because its
 * thread has died. A record whose first word is still 0 names no thread, and is
 * given 5 s.
 */
static bool is_abandoned(struct leap_library_calipers *library, uint64_t word)
{
	int64_t now_ns = leap_clock_ns(CLOCK_MONOTONIC);

	if (!library->stuck_since_ns)
		library->stuck_since_ns = now_ns;
	if (!word)
		return now_ns - library->stuck_since_ns >
		       50 * (int64_t)STUCK_NS;
	return now_ns - library->stuck_since_ns > STUCK_NS &&
	       kill((pid_t)LEAP_RECORD_THREAD(word), 0) && errno == ESRCH;
}

/*
 * Consumes the record at the tail, and returns its size, or 0 if it is not
 * finished yet. A damaged record is skipped one word at a time.
 */
static size_t take_record(struct leap_library_calipers *library, bool gone,
			  FILE *lines)
{
	void *at = &library->ring
			    ->data[(library->tail & (library->data_bytes - 1)) /
				   WORD_BYTES];
	uint64_t word = atomic_load_explicit((_Atomic uint64_t *)at,
					     memory_order_acquire);
	size_t bytes = LEAP_RECORD_BYTES(word);
	size_t least_bytes = word & LEAP_RECORD_IS_END ?
				     offsetof(struct leap_end_record, round) :
				     sizeof(struct leap_begin_record);

	if (!(word & LEAP_RECORD_DONE) && !gone && !is_abandoned(library, word))
		return 0;
	if (word)
		library->stuck_since_ns = 0;
	if (bytes < least_bytes || bytes > LEAP_RING_MARGIN_BYTES ||
	    bytes % WORD_BYTES)
		bytes = WORD_BYTES;
	else if ((word & LEAP_RECORD_DONE) && (word & LEAP_RECORD_IS_END))
		end(library, at, bytes, lines);
	else if (word & LEAP_RECORD_DONE)
		begin(library, at, word);
	memset(at, 0, bytes);
	return bytes;
}

static void put_unclosed(struct leap_library_calipers *library, FILE *lines)
{
	for (uint32_t at = 1; at <= library->used; at++) {
		const struct open_caliper *entry = &library->open[at];
		struct leap_caliper_line line =
			leap_caliper_between(entry->tag, entry->start_ticks, 0);

		line.end.base = LEAP_TIME_NONE;
		if (entry->id)
			leap_control_put_foreign(lines, &line, entry->thread);
	}
	library->used = library->first_free = 0;
	memset(library->buckets, 0, sizeof(library->buckets));
}

void leap_library_calipers_take(struct leap_library_calipers *library,
				bool gone, FILE *lines, struct leap_diag *diag)
{
	struct leap_shared_ring *ring = library->ring;
	uint64_t waiting = ring->head - library->tail;
	uint64_t until =
		library->tail +
		(waiting < library->data_bytes ? waiting : library->data_bytes);
	uint64_t cut;

	for (size_t n = 1, bytes = 1; bytes && library->tail < until; n++) {
		bytes = take_record(library, gone, lines);
		library->tail += bytes;
		/* Publish seldom, since every writer reads this cache line. */
		if (n % 256 == 0)
			ring->tail = library->tail;
	}
	ring->tail = library->tail;
	if (!gone)
		return;
	put_unclosed(library, lines);
	cut = atomic_exchange(&ring->cut, 0);
	if (cut)
		leap_warn(diag,
			  "%" PRIu64 " tags or descriptions were cut to %d "
			  "bytes; make them shorter",
			  cut, LEAP_RING_TEXT_BYTES);
}

bool leap_library_calipers_in_use(const struct leap_library_calipers *library)
{
	return library->ring->attached;
}

bool leap_library_calipers_waiting(const struct leap_library_calipers *library)
{
	return library->ring->head != library->tail;
}

struct leap_ring_gauge
leap_library_calipers_gauge(const struct leap_library_calipers *library)
{
	if (!library->locked)
		return (struct leap_ring_gauge){ 0 };
	return (struct leap_ring_gauge){ &library->ring->head,
					 &library->ring->tail,
					 library->data_bytes / FILLING_PARTS };
}

uint64_t leap_library_calipers_lost(const struct leap_library_calipers *library)
{
	return library->ring->lost + library->lost;
}
