/* --metric: a command of the user's whose output is a number to be kept. */
#ifndef LEAP_ACQUIRE_WORKLOAD_METRIC_H
#define LEAP_ACQUIRE_WORKLOAD_METRIC_H

#include "base/diag.h"

#define LEAP_MOST_METRICS 32
#define LEAP_LONGEST_METRIC_NAME 63
/* How long a metric may take, unless --timeout says otherwise. */
#define LEAP_METRIC_LIMIT_S 60
/* Output of this size is no number, and no more of it is read. */
#define LEAP_METRIC_OUTPUT_BYTES 1024

/* The metrics of a run. A zeroed one has none, and none needs freeing. */
struct leap_metrics {
	struct leap_metric {
		char name[LEAP_LONGEST_METRIC_NAME + 1];
		const char *script; /* with its {NAME}s; not owned */
	} at[LEAP_MOST_METRICS];
	size_t count;
};

/*
 * Adds the metric NAME=COMMAND. `text` must outlive the metrics. Returns 0, or
 * -EINVAL with a message.
 */
int leap_metrics_add(struct leap_metrics *metrics, const char *text,
		     struct leap_diag *diag);

/* What a metric printed. */
struct leap_metric_output {
	double value; /* NAN unless it was one finite number */
	bool endless; /* it reached LEAP_METRIC_OUTPUT_BYTES */
	char excerpt[40]; /* without the space around it, for a message */
};

/* Interprets the first `bytes` of a metric's output, which may hold NULs. */
struct leap_metric_output leap_metric_parse(const char *text, size_t bytes);

#endif
