/* Arrays that move to a temporary file: their contents, and what they cost. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/big_array.h"
#include "base/minmax.h"
#include "tests/support/harness.h"

#define MIB ((size_t)1 << 20)
#define PRIME 7919
#define ARRAYS 24

struct page {
	size_t number;
	char rest[4088];
};

/* 64 MiB, of which 12 may be resident. */
#define PAGES 16384

static size_t resident_file_bytes(void)
{
	struct leap_phrase line = leap_file_line("/proc/self", "statm");
	char *at = strchr(strchr(line.text, ' ') + 1, ' ');

	return strtoul(at, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static void test_items_survive_growth_and_little_is_resident(void **state)
{
	size_t before = resident_file_bytes();
	LEAP_ARRAY(struct page) pages = { 0 };

	for (size_t i = 0; i < PAGES; i++) {
		assert_ok(LEAP_BIG_PUSH(pages, (struct page){ .number = i }));
		assert_true(resident_file_bytes() < before + 24 * MIB);
	}
	for (size_t i = 0; i < PAGES; i++) {
		size_t far = i * PRIME % PAGES;

		assert_int_equal(LEAP_BIG_AT(pages.at, i)->number, i);
		assert_int_equal(*LEAP_BIG_PEEK(&pages.at[far].number), far);
		assert_true(resident_file_bytes() < before + 24 * MIB);
	}
	leap_big_free(pages.at);
}

static void *number_every_other(void *first)
{
	for (size_t i = 0; i < PAGES; i += 2)
		LEAP_BIG_AT((struct page *)first, i)->number += i + 1;
	return NULL;
}

static void test_two_threads_lose_no_write(void **state)
{
	struct page *pages = leap_big_new(PAGES, sizeof(*pages));
	pthread_t thread;

	require(pages, "no room");
	assert_ok(pthread_create(&thread, NULL, number_every_other, pages + 1));
	number_every_other(pages);
	pthread_join(thread, NULL);
	for (size_t i = 0; i < PAGES; i++)
		assert_int_equal(pages[i].number, i / 2 * 2 + 1);
	leap_big_free(pages);
}

static int by_number(const void *left, const void *right, void *context)
{
	return LEAP_ORDER(((const struct page *)left)->number,
			  ((const struct page *)right)->number);
}

static void test_a_sort_of_any_size_puts_each_item_in_its_place(void **state)
{
	static const size_t counts[] = { 0, 1, 1024, 1025, 3000, 5001 };

	for (size_t k = 0; k < LEAP_COUNT(counts); k++) {
		size_t count = counts[k];
		struct page *pages = leap_big_new(count, sizeof(*pages));

		require(pages, "no room");
		for (size_t i = 0; i < count; i++)
			pages[i].number = i * PRIME % count;
		assert_ok(leap_big_sort(pages, count, sizeof(*pages), by_number,
					NULL));
		for (size_t i = 0; i < count; i++)
			assert_int_equal(pages[i].number, i);
		leap_big_free(pages);
	}
}

static void test_a_refusal_keeps_the_items_and_names_the_folder(void **state)
{
	LEAP_ARRAY(struct page) pages = { 0 };
	struct rlimit usual;
	int ret = 0;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 10 * MIB, usual.rlim_max });
	for (size_t i = 0; i < PAGES && !ret; i++)
		ret = LEAP_BIG_PUSH(pages, (struct page){ .number = i });
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(ret, -ENOMEM);
	assert_true(pages.count * sizeof(struct page) > LEAP_BIG_BYTES);
	for (size_t i = 0; i < pages.count; i++)
		assert_int_equal(pages.at[i].number, i);
	leap_big_free(pages.at);

	leap_note_subject(LEAP_SUBJECT_JOB, "soak");
	leap_fail_memory(&diag);
	assert_has(diag.error, "soak: cannot keep ");
	assert_has(diag.error, "/temporary: ");
	assert_has(diag.error, "ulimit -f");
	leap_fail_memory(&diag);
	assert_has(diag.error, "soak: out of memory; ");
}

/* Gives many arrays `count` pages each, and opens a file, under a limit. */
static void push_within(int resource, rlim_t most, size_t count)
{
	LEAP_ARRAY(struct page) arrays[ARRAYS] = { 0 };
	struct rlimit usual;
	int ret = 0;
	int fd;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(resource, &usual);
	setrlimit(resource, &(struct rlimit){ most, usual.rlim_max });
	for (size_t i = 0; i < count * ARRAYS && !ret; i++)
		ret = LEAP_BIG_PUSH(arrays[i % ARRAYS],
				    (struct page){ .number = i });
	fd = dup(STDERR_FILENO);
	setrlimit(resource, &usual);
	assert_ok(ret);
	assert_ok(close(fd));
	for (size_t i = 0; i < count * ARRAYS; i++)
		assert_int_equal(arrays[i % ARRAYS].at[i / ARRAYS].number, i);
	for (size_t i = 0; i < ARRAYS; i++)
		leap_big_free(arrays[i].at);
}

static void test_small_arrays_do_without_a_disk_that_has_no_room(void **state)
{
	push_within(RLIMIT_FSIZE, 0, 100);
	push_within(RLIMIT_FSIZE, MIB / 2, 200);
	leap_fail_memory(&diag);
	assert_has(diag.error, "out of memory; ");
}

static void test_many_arrays_leave_descriptors_for_other_files(void **state)
{
	push_within(RLIMIT_NOFILE, ARRAYS, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			test_items_survive_growth_and_little_is_resident),
		cmocka_unit_test(test_two_threads_lose_no_write),
		cmocka_unit_test(
			test_a_sort_of_any_size_puts_each_item_in_its_place),
		cmocka_unit_test(
			test_a_refusal_keeps_the_items_and_names_the_folder),
		cmocka_unit_test(
			test_small_arrays_do_without_a_disk_that_has_no_room),
		cmocka_unit_test(
			test_many_arrays_leave_descriptors_for_other_files),
	};
	struct leap_path folder = scratch_path("temporary");

	if (leap_make_folders(folder.text, &diag))
		return 1;
	setenv("TMPDIR", folder.text, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
