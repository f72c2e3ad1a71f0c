/*
 * Collects the values that a limit is judged by, and checks that they are fit
 * for that.
 */
#ifndef LEAP_REPORT_CHECK_CHECK_SAMPLE_H
#define LEAP_REPORT_CHECK_CHECK_SAMPLE_H

#include "report/check/check.h"
#include "report/compare/compare_error.h"

/*
 * The values of one tag, command and rail: one for each caliper or iteration.
 */
struct leap_sample {
	const struct leap_results *run;
	const struct leap_summary_row *row;
	struct leap_values values; /* in the limit's unit */
	/* What they are from: the row's units, or `resources`. */
	const struct leap_unit *units;
	size_t unit_count;
	struct leap_unit *resources;
	/*
	 * The mean with those calipers that the recording cuts and that raise
	 * it. It is 0 unless the limit is on charge or current.
	 */
	double with_cut;
	/* Why the values bear no verdict, if they do not. */
	enum leap_reason bar;
	bool by_iteration; /* each value is an iteration */
	bool summed; /* a value holds several calipers */
};

/*
 * Returns 0, or -EINVAL if the workload or a hook failed, or if the run is
 * incomplete.
 */
int leap_sample_vet_run(const struct leap_results *run, struct leap_diag *diag);

/*
 * Collects at least one value for `limit`, from `command`, or if that is NULL
 * from the run's only command. Returns 0 or a negative errno. The caller frees
 * the sample with leap_sample_free(), even on failure.
 */
int leap_sample_take(const struct leap_results *run,
		     const struct leap_limit *limit, const char *command,
		     size_t rail, struct leap_sample *sample,
		     struct leap_diag *diag);

/* Frees the values, and leaves the sample empty. */
void leap_sample_free(struct leap_sample *sample);

/*
 * Keeps only the iterations that both samples have, at the same indexes. The
 * calipers of a single iteration make one pair, not several. Returns 0 or
 * -ENOMEM.
 */
int leap_sample_pair(struct leap_sample *a, struct leap_sample *b);

/* Returns the sample's values with their source. */
static inline struct leap_sourced
leap_sample_sourced(const struct leap_sample *sample)
{
	return (struct leap_sourced){ sample->run, sample->row,
				      &sample->values };
}

#endif
