/*
 * What a study's run.json files say of how it was started, and the checks that
 * a new session must pass. Functions that return an int give 0, or a negative
 * errno with the message in cli_diag.
 */
#ifndef LEAP_CLI_RESUME_RECORD_H
#define LEAP_CLI_RESUME_RECORD_H

#include "cli/bench_line.h"
#include "run/folder.h"

/* A zeroed record is empty. */
struct cli_record {
	size_t sessions;
	/* These three are of the last session whose run.json can be read. */
	struct cli_line line;
	char *directory; /* where leap was started; NULL if that is unknown */
	bool is_foreign; /* that file belongs to another user */
	/* The first run.json that has an instrument, or else the very first. */
	cJSON *model;
};

/*
 * Returns the keys that a session's run.json needs for cli_record_read(), with
 * the present directory, or NULL without memory. The caller frees them.
 */
cJSON *cli_record_keys(const struct cli_line *line);

/* Reads a study's record. The caller frees it, even on failure. */
int cli_record_read(const char *folder, struct cli_record *record);

/*
 * Refuses a new session whose commands or instrument are not those of `record`.
 * It warns of another machine or label.
 */
int cli_record_vet(const struct cli_record *record,
		   const struct leap_run *session, struct leap_diag *diag);

/* Frees what the record holds. */
void cli_record_free(struct cli_record *record);

#endif
