/* The course of acquire, bench and profile: measure, analyse and print. */
#ifndef LEAP_CLI_MEASURE_H
#define LEAP_CLI_MEASURE_H

#include "acquire/measurement.h"
#include "report/analysis.h"

/*
 * Stores the tables of a synced run that has rails, and prints its results. It
 * sets `printed` if a line for people may follow them. Returns 0, or a negative
 * errno with the message in cli_diag.
 */
typedef int cli_results_fn(const void *context, struct leap_analysis *analysis,
			   size_t iterations, FILE *out, bool *printed);

/*
 * Returns how many more iterations the least precise command of a run needs on
 * the usual rail, as leap_observer.iterations_lacking does.
 */
double cli_iterations_lacking(const char *folder, double precision);

/*
 * Makes the run and passes it to `print`. Unless `quiet` is set, it then says
 * where the run is and how to plot it. Returns the exit status.
 */
int cli_measure(struct leap_measurement_options *wanted, bool quiet,
		cli_results_fn *print, const void *context);

#endif
