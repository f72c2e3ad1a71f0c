/* Makes a smaller run from a run. docs/trim.md describes the result. */
#ifndef LEAP_REPORT_TRIMMING_H
#define LEAP_REPORT_TRIMMING_H

#include "report/trim/trim.h"

/*
 * Trims the run in `folder`, with all its sessions, into the new folder
 * `output`, and adds up what became of them in `tally`. It writes nothing into
 * the original. Returns 0, or a negative errno with a message, and has then
 * made nothing. A signal that would end the process does so only once what was
 * begun is removed.
 */
int leap_trim_run(const char *folder, const char *output,
		  const struct leap_trim_options *options,
		  struct leap_trim_tally *tally, struct leap_diag *diag);

#endif
