/* What acquire, bench, mark and profile share: options, and a last message. */
#ifndef LEAP_CLI_ARGUMENTS_H
#define LEAP_CLI_ARGUMENTS_H

#include "acquire/measurement.h"
#include "cli/options.h"

/* Which of the commands is being run. */
enum cli_mode {
	CLI_ACQUIRE,
	CLI_BENCH,
	CLI_MARK,
	CLI_PROFILE,
};

/*
 * The traits of an option that `leap profile` adds. Those without the first are
 * only for recording, as are all of acquire's but --board.
 */
#define CLI_FOR_STORED_RUN 0x100
#define CLI_NOT_FOR_RECORDING 0x200

/* What `leap profile` adds to the arguments of `leap acquire`. */
struct cli_profile_arguments {
	const struct cli_option *options;
	void *context;
	/* Each of these does one form's work, and returns the exit status. */
	int (*record)(void *context, struct leap_measurement_options *wanted,
		      bool quiet);
	int (*read)(void *context, const char *folder, const char *board_path);
};

/*
 * Parses the arguments and, if they are usable, passes the measurement that
 * they ask for to `act`. Returns the exit status, as `act` must.
 */
int cli_with_arguments(int argc, char **argv, enum cli_mode mode,
		       int (*act)(struct leap_measurement_options *wanted,
				  bool quiet));

/* Does the same for `leap profile`, which also takes a stored run. */
int cli_with_profile_arguments(int argc, char **argv,
			       const struct cli_profile_arguments *profile);

/* What `leap bench` adds to the arguments that it shares with `leap mark`. */
struct cli_bench_arguments {
	void *context;
	/*
	 * Sees each option, with its value in optarg. One that is `of_plan`
	 * shapes what is executed. It returns as cli_positive() does.
	 */
	int (*note)(void *context, const char *option, bool of_plan);
	/* Does the work, given the commands, and returns the exit status. */
	int (*measure)(void *context, struct leap_measurement_options *wanted,
		       char **commands, bool quiet);
	/* Takes its place under --resume, where the arguments are only a part.
	 */
	int (*resume)(void *context, const char *folder, char **commands);
};

/* Does the same for `leap bench`. */
int cli_with_bench_arguments(int argc, char **argv,
			     const struct cli_bench_arguments *bench);

/*
 * Prints cli_diag's error if `ret` is nonzero, and says where the run is unless
 * `quiet` is set. Returns the exit status.
 */
int cli_conclude(const struct leap_measured *result, int ret, bool quiet);

#endif
