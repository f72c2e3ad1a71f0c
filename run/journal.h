/*
 * The journal of a run that is under way. It has each entry of run.json's
 * `runs` on a line of its own, from the moment that the entry is complete. So
 * the entries survive a kill, though run.json gets them only at the end.
 */
#ifndef LEAP_RUN_JOURNAL_H
#define LEAP_RUN_JOURNAL_H

#include "run/folder.h"

/*
 * Appends an entry with one write, and creates the journal if need be. Returns
 * 0, or a negative errno with a message.
 */
int leap_journal_add(const struct leap_run *run, const cJSON *entry,
		     struct leap_diag *diag);

/*
 * Removes the journal, once the final run.json is on the disk.
 * If that is in doubt, the journal stays.
 */
void leap_journal_retire(const struct leap_run *run);

/*
 * Returns the run's run.json, or NULL if it cannot be read. If the run did not
 * end, `runs` holds the journal's entries, as far as they are intact. The
 * caller frees the result with cJSON_Delete().
 */
cJSON *leap_run_info_load(const struct leap_run *run);

/*
 * Returns whether `runs` came from a journal. After a power cut, a journal may
 * be ahead of the control file, and that is no damage.
 */
bool leap_run_info_is_journalled(const cJSON *info);

/* Warns if `info` lacks entries because the run's journal is damaged. */
void leap_journal_warn(const struct leap_run *run, const cJSON *info,
		       struct leap_diag *diag);

#endif
