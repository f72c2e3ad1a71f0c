/* Lets callers of leap_sync() own a progress without seeing into it. */
#include "sync/wire/progress.h"

#include <stdlib.h>

struct leap_wire_progress *leap_wire_progress_new(void)
{
	return calloc(1, sizeof(struct leap_wire_progress));
}

void leap_wire_progress_free(struct leap_wire_progress *progress)
{
	if (progress)
		leap_progress_clear(progress);
	free(progress);
}
