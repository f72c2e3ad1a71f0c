/*
 * Turns the kernel's samples into stacks of named functions, and stores those
 * in the profile's tables. It follows each process's address space, so the
 * caller passes on mappings, forks, execs, exits and samples in order of time.
 *
 * Only one thread may use it at a time. No call after the first can fail: what
 * cannot be unwound or named gets a frame in brackets.
 */
#ifndef LEAP_ACQUIRE_STACKS_STACKS_H
#define LEAP_ACQUIRE_STACKS_STACKS_H

#include <linux/perf_event.h>

#include "run/profile.h"

#define LEAP_USUAL_STACK_BYTES 24576
/* The made-up frame for Python functions that could not be read. */
#define LEAP_FRAME_PYTHON "[python]"

enum leap_unwinding {
	LEAP_UNWIND_DWARF, /* from a copy of the stack, by the files' tables */
	LEAP_UNWIND_FRAME_POINTERS, /* by the kernel */
};

struct leap_stacks_options {
	enum leap_unwinding unwinding;
	uint32_t stack_bytes; /* copied for each sample, with DWARF */
	bool debuginfod; /* fetch symbols from $DEBUGINFOD_URLS */
	bool unasked; /* kept only for later, so missing names go unmentioned */
};

/* An executable mapping, as a PERF_RECORD_MMAP2 gives it. */
struct leap_mapping {
	uint32_t pid;
	uint64_t start;
	uint64_t bytes;
	uint64_t file_offset;
	const char *path;
	const uint8_t *build_id;
	size_t build_id_bytes; /* 0 if the kernel gave none */
	/* Without a build-id, these tell whether the file has been replaced. */
	uint64_t inode; /* 0 if unknown */
	int64_t time_ns; /* of the mapping, on CLOCK_MONOTONIC; 0 if unknown */
};

/* A PERF_RECORD_SAMPLE. What was not asked for, or not given, is empty. */
struct leap_stack_sample {
	uint32_t pid;
	uint32_t tid;
	bool in_kernel;
	const uint64_t *callchain;
	size_t callchain_count;
	uint64_t register_abi; /* PERF_SAMPLE_REGS_ABI_NONE without registers */
	const uint64_t *registers;
	const void *stack;
	size_t stack_bytes; /* the part of the copy that the kernel filled */
	uint64_t glimpse; /* from leap_stacks_glimpse(), or 0 */
};

struct leap_stacks;

/*
 * Returns NULL if this build can name functions on this processor, and
 * otherwise static text with the cause and the remedy.
 */
const char *leap_stacks_missing(void);

/*
 * Adds to `attr` what a sample must hold: bits of `sample_type` among
 * PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER, and
 * the fields that go with them.
 */
void leap_stacks_ask(const struct leap_stacks_options *options,
		     struct perf_event_attr *attr);

/*
 * Returns a new unwinder, which `writer` must outlive, or NULL without memory.
 * The caller ends it with leap_stacks_finish().
 */
struct leap_stacks *leap_stacks_new(const struct leap_stacks_options *options,
				    struct leap_profile_writer *writer);

/* Reads the mappings of a process that is already running from /proc. */
void leap_stacks_attach(struct leap_stacks *stacks, uint32_t pid);

/* These follow a process. Its threads' starts and ends are not passed on. */
void leap_stacks_map(struct leap_stacks *stacks,
		     const struct leap_mapping *mapping);
void leap_stacks_fork(struct leap_stacks *stacks, uint32_t parent_pid,
		      uint32_t child_pid);
void leap_stacks_exec(struct leap_stacks *stacks, uint32_t pid);
void leap_stacks_exit(struct leap_stacks *stacks, uint32_t pid);

/*
 * Returns whether an interpreter is running whose stack is not in the samples.
 * While one is, the caller must pass each sample to leap_stacks_glimpse() the
 * moment that the kernel has written it.
 */
bool leap_stacks_in_haste(const struct leap_stacks *stacks);

/*
 * Reads the interpreter's stack of the sample's thread, which is `age_ns` old.
 * It may be called out of order. Returns the value for the sample's `glimpse`.
 */
uint64_t leap_stacks_glimpse(struct leap_stacks *stacks,
			     const struct leap_stack_sample *sample,
			     int64_t age_ns);

/* Returns the number of the sample's stack in the profile, which is never 0. */
uint32_t leap_stacks_take(struct leap_stacks *stacks,
			  const struct leap_stack_sample *sample);

/*
 * Stores the names that came late, warns of files and interpreters that it
 * could not read, and frees the unwinder. NULL is harmless.
 */
void leap_stacks_finish(struct leap_stacks *stacks, struct leap_diag *diag);

#endif
