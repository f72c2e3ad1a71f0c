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
	size_t others;
};

static LEAP_ARRAY(struct held) kinds;
/* Where warnings go when they are not held, or NULL while they are not. */
static void (*pass_on)(void *context, const char *message);

static void keep(void *context, const char *message)
{
	struct held new = { .format = cli_diag.warning_format };

	for (size_t i = 0; i < kinds.count; i++) {
		struct held *old = &kinds.at[i];

		if (!strcmp(old->message, message))
			return;
		if (strlen(new.format) >= FEWEST_WORDING_BYTES &&
		    !strcmp(old->format, new.format)) {
			old->others++;
			return;
		}
	}
	new.message = strdup(message);
	if (new.message && !LEAP_PUSH(kinds, new))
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
}

void cli_release_warnings(void)
{
	if (!pass_on)
		return;
	cli_diag.on_warning = pass_on;
	pass_on = NULL;
	fflush(stdout);
	for (size_t i = 0; i < kinds.count; i++) {
		const struct held *kind = &kinds.at[i];

		cli_say("warning: %s%s", kind->message,
			kind->others ? leap_phrase(" (and %zu more like it, "
						   "which --full lists)",
						   kind->others)
					       .text :
				       "");
		free(kind->message);
	}
	free(kinds.at);
	memset(&kinds, 0, sizeof(kinds));
}
