#include "cli/held_warnings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/print.h"
#include "cli/cli.h"

/* A shorter format only passes on a text that was worded elsewhere. */
#define FEWEST_WORDING_BYTES 24

struct held {
	const char *format;
	char *message;
	bool is_told;
};

static LEAP_ARRAY(struct held) warnings;
/* Where warnings go when they are not held, or NULL while they are not. */
static void (*pass_on)(void *context, const char *message);

static void keep(void *context, const char *message)
{
	struct held new = { .format = cli_diag.warning_format };

	for (size_t i = 0; i < warnings.count; i++)
		if (!strcmp(warnings.at[i].message, message))
			return;
	new.message = strdup(message);
	if (new.message && !LEAP_PUSH(warnings, new))
		return;
	free(new.message);
	pass_on(context, message);
}

void cli_hold_warnings(void)
{
	if (pass_on)
		return;
	pass_on = cli_diag.on_warning;
	cli_diag.on_warning = keep;
	cli_diag.wants_brevity = true;
}

/* Tells of the kind that begins at `first`, by a message with `favoured`. */
static void tell_kind(struct held *first, const char *favoured)
{
	const char *message = first->message;
	size_t others = 0;

	for (struct held *other = first + 1;
	     other < warnings.at + warnings.count; other++) {
		if (strlen(first->format) < FEWEST_WORDING_BYTES ||
		    strcmp(first->format, other->format) != 0)
			continue;
		other->is_told = true;
		others++;
		if (!strstr(message, favoured) &&
		    strstr(other->message, favoured))
			message = other->message;
	}
	leap_warn(&cli_diag, "%s%s", message,
		  others ? leap_phrase(" (and %zu like it)", others).text : "");
}

void cli_release_warnings(const char *rail)
{
	if (!pass_on)
		return;
	cli_diag.on_warning = pass_on;
	pass_on = NULL;
	fflush(stdout);
	for (size_t i = 0; i < warnings.count; i++) {
		if (!warnings.at[i].is_told)
			tell_kind(&warnings.at[i],
				  rail ? leap_phrase("rail %s:", rail).text :
					 "");
		free(warnings.at[i].message);
	}
	free(warnings.at);
	memset(&warnings, 0, sizeof(warnings));
}
