/*
 * libleap: calipers for C and C++.
 *
 *	struct leap_caliper c = leap_caliper_begin("sort");
 *	sort(numbers);
 *	leap_caliper_end(&c);
 *
 * Begin and end make no system call, take no lock and never wait. They are safe
 * in any thread and signal handler, and across fork and exec. Outside leap they
 * record nothing.
 */
#ifndef LEAP_CALIPER_H
#define LEAP_CALIPER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A reading of the host's counter: the TSC on x86-64, CNTVCT on arm64, and
 * otherwise CLOCK_MONOTONIC_RAW.
 */
typedef uint64_t leap_ticks;

/*
 * A caliper that has begun. It needs no freeing. Its fields are private to the
 * library, and its size will never change.
 */
struct leap_caliper {
	uint64_t id;
	uint64_t description;
	int64_t round;
	double work;
	uint64_t forks;
	uint64_t reserved[3];
};

/* Returns the host's counter, which the program getticks also prints. */
leap_ticks leap_getticks(void);

/*
 * Begins a caliper, and returns it for leap_caliper_end(). The tag is copied at
 * once. A tag of over 1,000 bytes is cut, and leap warns of that.
 */
struct leap_caliper leap_caliper_begin(const char *tag);

/*
 * Ends the caliper; any thread may do so. Ending it again, or in a child that
 * was forked after it began, does nothing.
 */
void leap_caliper_end(struct leap_caliper *caliper);

/*
 * Gives a description to a caliper that has not ended. The text is copied only
 * at the end, so it must last until then. It is cut like a tag.
 */
void leap_caliper_describe(struct leap_caliper *caliper,
			   const char *description);

/*
 * Gives a round, from 0, to a caliper that has not ended. The round is the
 * caliper's row in `leap report --rounds`.
 */
void leap_caliper_round(struct leap_caliper *caliper, int64_t round);

/*
 * States the units of work, such as bytes or requests, of a caliper that has
 * not ended.
 */
void leap_caliper_work(struct leap_caliper *caliper, double units);

/*
 * A loop that repeats an operation which is too short to measure. It needs no
 * freeing. Its fields are private, and its size will never change.
 */
struct leap_loop {
	struct leap_caliper caliper;
	uint64_t tag;
	uint64_t batches_left;
	uint64_t stride;
	uint64_t done;
	int64_t batch_ns;
	int64_t batch_start_ns;
	int64_t stride_start_ns;
	uint64_t reserved[9];
};

/*
 * Returns a loop that warms up unrecorded, and then makes `batches` calipers.
 * Each is long enough for the sensor, and has its number of operations as its
 * work. The tag must last as long as the loop.
 */
struct leap_loop leap_loop_begin(const char *tag, uint32_t batches);

/*
 * Returns how many operations to do before calling it again, or 0 at the end.
 * If the loop is abandoned, its last caliper stays unclosed and does not count.
 */
uint64_t leap_loop_next(struct leap_loop *loop);

/*
 * Repeats the statement that follows it in such a loop:
 *
 *	LEAP_LOOP("hash", 10) {
 *		sum = hash(key);
 *		LEAP_KEEP(sum);
 *	}
 */
#define LEAP_LOOP(tag, batches)                                           \
	for (struct leap_loop leap_loop_ = leap_loop_begin(tag, batches), \
			      *leap_once_ = &leap_loop_;                  \
	     leap_once_; leap_once_ = NULL)                               \
		for (uint64_t leap_left_ = 0;                             \
		     leap_left_ ||                                        \
		     (leap_left_ = leap_loop_next(leap_once_)) != 0;      \
		     leap_left_--)

/*
 * Keeps a computation inside a caliper. The compiler cannot move accesses to
 * memory that other code can see across a begin or an end, but it may move or
 * remove arithmetic on local variables. To prevent that, apply LEAP_KEEP() to
 * the input after the begin, and to the result before the end.
 */
#define LEAP_KEEP(variable) \
	__asm__ __volatile__("" : : "r"(&(variable)) : "memory")

#ifdef __cplusplus
}

namespace leap
{
/* A caliper that begins here and ends with the enclosing block. */
struct scope : leap_caliper {
	explicit scope(const char *tag) : leap_caliper(leap_caliper_begin(tag))
	{
	}
	~scope()
	{
		leap_caliper_end(this);
	}
	scope(const scope &) = delete;
	scope &operator=(const scope &) = delete;
};
} // namespace leap
#endif

#endif
