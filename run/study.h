/*
 * What run.json says of a study: its commands, their parameters, and the facts
 * of each iteration that no instrument measures. docs/formats.md has the keys.
 */
#ifndef LEAP_RUN_STUDY_H
#define LEAP_RUN_STUDY_H

#include "base/array.h"
#include "base/hash_map.h"
#include "base/json.h"

/* The facts that any iteration can have. Its metrics are numbered after them.
 */
enum leap_iteration_fact {
	LEAP_FACT_USER_S,
	LEAP_FACT_SYSTEM_S,
	LEAP_FACT_MAX_RSS_KIB,
	LEAP_FACT_TEMPERATURE_C,
	LEAP_FACT_FREQUENCY_MHZ,
	LEAP_FACT_OTHERS_CPU_S,
	LEAP_FIXED_FACTS,
};

/* Each fact's key in run.json, which is also its column in the tables. */
extern const char *const leap_fact_names[LEAP_FIXED_FACTS];

/* The key of leap's own CPU time, in run.json and in each of its `runs`. */
#define LEAP_OWN_CPU_KEY "leap_cpu_s"

struct leap_string_pool;

/* A study. A zeroed one is empty. Its strings belong to the JSON it came from.
 */
struct leap_study {
	const char *label; /* the whole run's, or NULL */
	/* The labels, in the order given. Only a bench has any. */
	LEAP_ARRAY(const char *) commands;
	LEAP_ARRAY(const char *) scripts; /* of each; "" if unknown */
	/* Each one's name or script, with its {NAME}s; "" if unknown. */
	LEAP_ARRAY(const char *) templates;
	/* The names, in order of first appearance. */
	LEAP_ARRAY(const char *) parameters;
	LEAP_ARRAY(const char *) metrics;

	struct leap_string_pool *labels; /* each one's count is its index + 1 */
	LEAP_ARRAY(const cJSON *) values; /* each command's parameters */
	LEAP_ARRAY(double) facts; /* a row for each iteration */
	struct leap_hash_map rows; /* from command and iteration to row + 1 */
	struct leap_hash_map timeouts; /* from a command's place to a count */
};

/*
 * Reads `info`, which may be NULL and must outlive the study. It passes over
 * whatever has the wrong type. Returns 0 or -ENOMEM. The caller frees the study
 * with leap_study_free(), even on failure.
 */
int leap_study_read(const cJSON *info, struct leap_study *study);

/* Does the same, but leaves out the metrics and the iterations. */
int leap_study_read_commands(const cJSON *info, struct leap_study *study);

/* Frees what the study holds, and leaves it empty. */
void leap_study_free(struct leap_study *study);

/*
 * Returns the command's place in the order given, from 0. For NULL, or a label
 * that the study lacks, it returns the number of commands.
 */
size_t leap_study_place(const struct leap_study *study, const char *command);

/* Returns the text of a command's parameter, or NULL if it has no such one. */
const char *leap_study_parameter(const struct leap_study *study,
				 const char *command, const char *name);

/* One execution of a command. */
struct leap_execution {
	/* These three are as in struct leap_caliper_line. */
	const char *command;
	uint32_t iteration;
	uint32_t warmup;
	/* From 0. It tells apart pooled executions that have no number. */
	uint32_t session;
};

/* The key that gives that session in each entry of a pooled run.json's `runs`.
 */
#define LEAP_SESSION_KEY "session"

/*
 * Returns an execution's facts, or NULL if there is no record of it. They are
 * the fixed facts and then the metrics, with NAN for any that is unknown.
 */
const double *leap_study_facts(const struct leap_study *study,
			       struct leap_execution execution);

/* Returns how many iterations of `command` timed out, warm-ups aside. */
uint32_t leap_study_timeouts(const struct leap_study *study,
			     const char *command);

#endif
