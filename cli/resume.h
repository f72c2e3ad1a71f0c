/* The sessions of `leap bench`: its first, and those of --resume. */
#ifndef LEAP_CLI_RESUME_H
#define LEAP_CLI_RESUME_H

#include "acquire/measurement.h"

/*
 * Works like cli_with_arguments() for `leap bench`. It has run.json keep the
 * arguments. Under --resume it takes them from there, and passes to `act` the
 * session that the study still lacks.
 */
int cli_with_session(int argc, char **argv,
		     int (*act)(struct leap_measurement_options *wanted,
				bool quiet));

#endif
