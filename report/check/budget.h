/* Reads the budget file. docs/budgets.md describes its form. */
#ifndef LEAP_REPORT_CHECK_BUDGET_H
#define LEAP_REPORT_CHECK_BUDGET_H

#include "base/array.h"
#include "base/json.h"

/* What a limit applies to. */
enum leap_quantity {
	LEAP_ENERGY,
	LEAP_ENERGY_PER_WORK,
	LEAP_POWER,
	LEAP_CHARGE,
	LEAP_CURRENT,
	LEAP_TIME,
	LEAP_PEAK_MEMORY,
	LEAP_BYTES_WRITTEN,
};

/* One max_ key of one entry. Its strings belong to the struct leap_budget. */
struct leap_limit {
	const char *key;
	const char *tag;
	const char *rail; /* NULL where not stated */
	enum leap_quantity quantity;
	bool net; /* less the idle baseline; only for energy and power */
	bool relative; /* limits the increase over a baseline */
	double most; /* in J, W, C, A, s or MiB, or if relative in per cent */
	uint64_t line; /* in the budget file */
};

/* A budget file that has been read. */
struct leap_budget {
	const char *path;
	LEAP_ARRAY(struct leap_limit) limits; /* in the order of entries */
	cJSON *json;
};

/*
 * Reads the file, which must set at least one limit. `path` must outlive the
 * budget. Returns 0 or a negative errno. The caller frees the budget with
 * leap_budget_free(), even on failure.
 */
int leap_budget_load(const char *path, struct leap_budget *budget,
		     struct leap_diag *diag);

/* Frees the budget, and leaves it empty. */
void leap_budget_free(struct leap_budget *budget);

/* Returns whether the quantity needs the rail's joules. */
static inline bool leap_is_of_power(enum leap_quantity quantity)
{
	return quantity == LEAP_ENERGY || quantity == LEAP_ENERGY_PER_WORK ||
	       quantity == LEAP_POWER;
}

/* Returns whether the quantity needs the rail's current. */
static inline bool leap_is_of_current(enum leap_quantity quantity)
{
	return quantity == LEAP_CHARGE || quantity == LEAP_CURRENT;
}

/* Returns whether the quantity is measured on a rail. */
static inline bool leap_is_electrical(enum leap_quantity quantity)
{
	return leap_is_of_power(quantity) || leap_is_of_current(quantity);
}

/*
 * Returns whether the kernel counts the quantity. run.json then has it for each
 * whole iteration.
 */
static inline bool leap_is_resource(enum leap_quantity quantity)
{
	return quantity == LEAP_PEAK_MEMORY || quantity == LEAP_BYTES_WRITTEN;
}

#endif
