/*
 * Arrays that may be larger than memory. A small one is ordinary memory. A
 * large one is a mapping of an unnamed file in $TMPDIR, /var/tmp or /tmp, whose
 * disk space is reserved beforehand.
 *
 * Either kind is used through plain pointers, which stay valid until the array
 * grows or is freed. A loop over one takes its items with LEAP_BIG_AT(), which
 * now and then hands the pages of all big arrays back to the kernel. Together
 * they then keep about 12 MiB resident. A loop that omits this gets the same
 * results, and only keeps more resident.
 *
 * Any thread may call these functions, though none may use an array while it
 * grows. Where one fails for want of disk space, the same thread's next
 * leap_fail_memory() names the folder and the remedy.
 */
#ifndef LEAP_BASE_BIG_ARRAY_H
#define LEAP_BASE_BIG_ARRAY_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/array.h"

/*
 * An array of up to this size is ordinary memory. One that grows moves to a
 * file sooner, if the disk has room.
 */
#define LEAP_BIG_BYTES ((size_t)4 << 20)

/*
 * Returns `count` zeroed items, or NULL if there is no room. The caller frees
 * them with leap_big_free().
 */
void *leap_big_new(size_t count, size_t item_bytes);

/* Frees a big array. NULL and the results of malloc() are welcome too. */
void leap_big_free(void *at);

/* Works like leap_array_grow(). Call it through the macros below. */
void *leap_big_grow(void *at, size_t *capacity, size_t wanted,
		    size_t item_bytes);

/*
 * Works like LEAP_RESERVE(), on a LEAP_ARRAY() that its owner releases with
 * leap_big_free(array.at).
 */
#define LEAP_BIG_RESERVE(array, wanted)                                    \
	((array).at = leap_big_grow((array).at, &(array).capacity, wanted, \
				    sizeof(__typeof__(*(array).at))),      \
	 (array).at && (array).capacity >= (wanted) ? 0 : -ENOMEM)

/* Works like LEAP_PUSH(), on such an array. */
#define LEAP_BIG_PUSH(array, item)                                    \
	((array).count == (array).capacity &&                         \
			 LEAP_BIG_RESERVE(array, (array).count + 1) ? \
		 -ENOMEM :                                            \
		 (*LEAP_BIG_AT((array).at, (array).count++) = (item), 0))

/* Evaluates to `&at[index]`, and keeps the resident memory bounded. */
#define LEAP_BIG_AT(at, index) ((__typeof__(&*(at)))leap_big_use(&(at)[index]))

/*
 * Evaluates to a pointer to the value of `*item`, for reading items that may be
 * far apart. It may point to a copy, which lasts until the end of the block.
 */
#define LEAP_BIG_PEEK(item)                                                  \
	((__typeof__(*(item))                                                \
		  const *)leap_big_peek(item, sizeof(*(item)), &(union {     \
						char none;                   \
						max_align_t aligned;         \
						char bytes[sizeof(*(item))]; \
					}){ 0 }))

/*
 * Sorts like qsort_r(). A large array needs as much disk space again meanwhile.
 * `compare` should read only the items. Returns 0 or -ENOMEM.
 */
int leap_big_sort(void *at, size_t count, size_t item_bytes,
		  int (*compare)(const void *, const void *, void *),
		  void *context);

/*
 * Returns the folder of the file that holds `address`, or NULL. It is for a
 * handler of SIGBUS, which comes if that disk fails, or if it is full and its
 * file system copies on write, and so cannot keep a reservation.
 */
const char *leap_big_folder_of(const void *address);

/* The rest serves the macros. Addresses are tracked in stretches of 128 KiB. */
#define LEAP_BIG_STRETCH_BITS 17
#define LEAP_BIG_SLOT_BITS 9

/* The stretches that were used lately, whose use needs no check. */
extern _Atomic uintptr_t leap_big_in_use[1 << LEAP_BIG_SLOT_BITS];

/* Returns the slot for a stretch, by Fibonacci hashing. */
static inline _Atomic uintptr_t *leap_big_slot(uintptr_t stretch)
{
	return &leap_big_in_use[(uint32_t)stretch * 0x9e3779b1U >>
				(32 - LEAP_BIG_SLOT_BITS)];
}

/* Returns whether `item` is in one of those stretches. */
static inline int leap_big_is_in_use(const void *item)
{
	uintptr_t stretch = (uintptr_t)item >> LEAP_BIG_STRETCH_BITS;

	return atomic_load_explicit(leap_big_slot(stretch),
				    memory_order_relaxed) == stretch;
}

/* Adds the stretch of `item` to those, and hands pages back if that is due. */
void leap_big_enter(const void *item);

/* Does the work of leap_big_peek() for an item outside those stretches. */
const void *leap_big_fetch(const void *item, size_t bytes, void *copy);

/* Notes that `item` is about to be used, and returns it. It may be anywhere. */
static inline void *leap_big_use(const void *item)
{
	if (!leap_big_is_in_use(item))
		leap_big_enter(item);
	return (void *)item;
}

/* Returns `item`, or else `copy` after reading its `bytes` into that. */
static inline const void *leap_big_peek(const void *item, size_t bytes,
					void *copy)
{
	return leap_big_is_in_use(item) ? item :
					  leap_big_fetch(item, bytes, copy);
}

#endif
