/* The commands of a run: those that are measured, and the hooks around them. */
#ifndef LEAP_ACQUIRE_WORKLOAD_COMMAND_H
#define LEAP_ACQUIRE_WORKLOAD_COMMAND_H

#include "acquire/workload/metric.h"
#include "base/array.h"

/* What a job is for. All but the first are hooks. */
enum leap_role {
	LEAP_MEASURED,
	LEAP_SETUP, /* before the first iteration */
	LEAP_PREPARE, /* before each iteration or warm-up */
	LEAP_CLEANUP, /* after the last iteration */
	LEAP_ROLES,
};

/* Something to execute. If it has neither `argv` nor `script`, it is absent. */
struct leap_job {
	char *const *argv; /* a program and its arguments, not owned; or NULL */
	char *script; /* for sh -c, if `argv` is NULL */
	char *description; /* one line, for people */
	char *label; /* the `command` column; NULL outside a bench */
};

/* A measured command and its hooks, by role. Only a bench has several. */
struct leap_contender {
	struct leap_job jobs[LEAP_ROLES];
	struct leap_job *metrics; /* one for each of the run's */
	char *parameters; /* the JSON {NAME: "value"}; NULL outside a bench */
	char *template; /* its name or script, as written; likewise */
};

/*
 * A growing array of contenders, which design.h fills. Zero it first, and free
 * it with leap_contenders_free(), even after a failure.
 */
struct leap_contenders {
	struct leap_contender *at;
	size_t count;
	size_t capacity;
	struct leap_metrics metrics;
	size_t packed_bytes; /* of the mapping at `at`, or 0 before packing */
};

/*
 * Moves the contenders out of the heap, after which none can be added. Each
 * command starts as a fork of leap. A study in the heap would make that fork
 * slower, and would count in the command's peak memory. The pages of a shared
 * mapping do neither. Returns 0 or -ENOMEM.
 */
int leap_contenders_pack(struct leap_contenders *all);

/* Frees the array and the strings that it owns. */
void leap_contenders_free(struct leap_contenders *all);

/*
 * Returns the words as one printable line, cut to about 200 bytes, or NULL
 * without memory. The caller must free() it. run.json keeps the exact words.
 */
char *leap_command_describe(char *const *argv);

#endif
