/* The commands, and how they print messages. */
#ifndef LEAP_CLI_CLI_H
#define LEAP_CLI_CLI_H

#include "base/diag.h"

/* The exit status for arguments or input that leap cannot use. */
#define CLI_EXIT_UNUSABLE 2
/* Leap's own failure, in commands that pass on a workload's exit status. */
#define CLI_EXIT_LEAP_FAILED 125

/*
 * Each of these carries out the command of its name, and returns the exit
 * status. argv[0] is the command's name.
 */
int cli_acquire(int argc, char **argv);
int cli_calibrate(int argc, char **argv);
int cli_battery(int argc, char **argv);
int cli_bench(int argc, char **argv);
int cli_caliper(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_compare(int argc, char **argv);
int cli_devices(int argc, char **argv);
int cli_doctor(int argc, char **argv);
int cli_export(int argc, char **argv);
int cli_find(int argc, char **argv);
int cli_import(int argc, char **argv);
int cli_mark(int argc, char **argv);
int cli_plot(int argc, char **argv);
int cli_profile(int argc, char **argv);
int cli_report(int argc, char **argv);
int cli_sync(int argc, char **argv);
int cli_trim(int argc, char **argv);
int cli_verify(int argc, char **argv);
int cli_watch(int argc, char **argv);

/* Prepares the standard streams. main() calls it first. */
void cli_begin(void);

/*
 * Flushes standard output, and returns `status`. If any output failed, or
 * anything was left out (see leap_note_omission()), it prints an error and
 * returns CLI_EXIT_UNUSABLE instead. main() calls it last.
 */
int cli_end(int status);

/* The diag that commands pass to the stages. It prints each warning at once. */
extern struct leap_diag cli_diag;

/* Prints "leap: ..." on standard error, free of control characters. */
void cli_say(const char *format, ...) LEAP_PRINTF(1);

/* Prints cli_diag's error, and returns CLI_EXIT_UNUSABLE. */
int cli_fail(void);

/*
 * Prints an error in the arguments, with a pointer to the command's --help.
 * Returns CLI_EXIT_UNUSABLE.
 */
int cli_usage_error(const char *command, const char *format, ...)
	LEAP_PRINTF(2);

#endif
