/* Keeps warnings back, so that a short report can give its answer first. */
#ifndef LEAP_CLI_HELD_WARNINGS_H
#define LEAP_CLI_HELD_WARNINGS_H

/* Keeps the warnings that cli_diag gets from here on. */
void cli_hold_warnings(void);

/*
 * Prints the first kept warning of each kind, with the number of others like
 * it, and stops keeping them. It does nothing unless warnings are being kept.
 */
void cli_release_warnings(void);

#endif
