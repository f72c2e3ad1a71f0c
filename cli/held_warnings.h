/* Keeps warnings back, so that a short report can give its answer first. */
#ifndef LEAP_CLI_HELD_WARNINGS_H
#define LEAP_CLI_HELD_WARNINGS_H

/* Keeps the warnings that cli_diag gets from here on. */
void cli_hold_warnings(void);

/*
 * Prints one kept warning of each kind, with the number of others like it, and
 * stops keeping them. That is the one about `rail`, which may be NULL, or else
 * the first. It does nothing unless warnings are being kept.
 */
void cli_release_warnings(const char *rail);

#endif
