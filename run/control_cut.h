/*
 * Holds a run's control file against its run.json. A file that has lost its end
 * still reads as a good one, and would give sums that are too small. A file
 * that was edited in any other way passes. docs/calipers.md has the rules.
 */
#ifndef LEAP_RUN_CONTROL_CUT_H
#define LEAP_RUN_CONTROL_CUT_H

#include "base/json.h"
#include "base/print.h"
#include "run/control.h"

/* The key in run.json that describes the control file as leap left it. */
#define LEAP_CONTROL_KEY "control"

/* The line with which users say that they shortened the file themselves. */
#define LEAP_EDITED_LINE "# edited"
#define LEAP_CUT_REMEDY                                                       \
	"copy it again, or if you shortened it on purpose, give it the line " \
	"`" LEAP_EDITED_LINE "`"

/*
 * Sets LEAP_CONTROL_KEY in `info` from the file at `path`. A file that is empty
 * or unreadable gets no key. Returns false if memory runs out.
 */
bool leap_control_describe(const char *path, cJSON *info);

/*
 * Returns how the file at `path` falls short of `info`, as a clause that
 * follows the file's name, or "" if it does not. `control` is that file as
 * loaded, or is zeroed if the file is missing. `info` may be NULL. The
 * iterations in `info` count only `with_iterations`, and not if they come from
 * a journal.
 */
struct leap_phrase leap_control_find_cut(const char *path,
					 const struct leap_control *control,
					 const cJSON *info,
					 bool with_iterations);

/*
 * Appends an `@command` caliper for each iteration in `info` that follows the
 * last one in `control`. Unless they are to be `closed`, they have no end,
 * which keeps what is left of their calipers out of the statistics. Returns 0
 * or -ENOMEM.
 */
int leap_control_restore_iterations(struct leap_control *control,
				    const cJSON *info, bool closed);

#endif
