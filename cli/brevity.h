/*
 * Chooses between a command's short text, which is for people, and its full
 * text, which scripts rely on.
 */
#ifndef LEAP_CLI_BREVITY_H
#define LEAP_CLI_BREVITY_H

#include <stdbool.h>
#include <stdio.h>

/* What the command line asked for. If it asked for both, `full` wins. */
struct cli_brevity {
	bool brief;
	bool full;
};

extern struct cli_brevity cli_brevity;

/*
 * The rows of a command's table for --brief and --full, and their help. `gap`
 * has the blanks from --brief to the column of the command's descriptions.
 */
/* clang-format off */
#define CLI_BREVITY_OPTIONS \
	{ "--brief", .flag = &cli_brevity.brief, .shortest = "--bri" }, \
	{ "--full", .flag = &cli_brevity.full, .shortest = "--fu" }
#define CLI_BREVITY_HELP(gap) \
	"      --brief" gap "the short text, which a terminal gets\n" \
	"      --full " gap "the full text, which a pipe or a file gets\n"
/* clang-format on */

/* Returns whether `flag` is where one of those rows stores its value. */
bool cli_is_brevity_flag(const bool *flag);

/* Returns whether `out`, which is stdout or stderr, gets the short text. */
bool cli_is_brief(FILE *out);

#endif
