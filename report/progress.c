#include "report/progress.h"

#include <math.h>
#include <string.h>

#include "report/analysis.h"
#include "run/sessions.h"

/* What has been seen of one command in one round. */
enum {
	ENTRY = 1,
	CALIPER = 2,
};

struct tally {
	const struct leap_study *study;
	struct leap_hash_map seen; /* by round and command */
	struct leap_hash_map done; /* each round's commands that have both */
	uint32_t whole_rounds;
	uint32_t last_whole;
	uint32_t last_begun;
};

/* `what` is 0 for a trace that does not count. */
static int note(struct tally *tally, uint32_t round, const char *command,
		uint32_t what)
{
	size_t commands = tally->study->commands.count;
	size_t place = leap_study_place(tally->study, command);
	uint64_t key = leap_hash_pair(round, (uint32_t)place);
	uint32_t seen = leap_hash_get(&tally->seen, key);
	uint32_t done = leap_hash_get(&tally->done, round) + 1;

	if (!round || place == commands)
		return 0;
	if (round > tally->last_begun)
		tally->last_begun = round;
	if ((seen | what) == seen)
		return 0;
	if (leap_hash_put(&tally->seen, key, seen | what))
		return -ENOMEM;
	if ((seen | what) != (ENTRY | CALIPER))
		return 0;
	tally->whole_rounds += done == commands;
	if (done == commands && round > tally->last_whole)
		tally->last_whole = round;
	return leap_hash_put(&tally->done, round, done);
}

static int note_entries(struct tally *tally, const cJSON *info)
{
	const cJSON *entry;

	cJSON_ArrayForEach (entry,
			    cJSON_GetObjectItemCaseSensitive(info, "runs")) {
		double round = leap_json_number(entry, "iteration", 0);
		bool cut = cJSON_IsTrue(
			cJSON_GetObjectItemCaseSensitive(entry, "interrupted"));

		if (note(tally, (uint32_t)fmin(fmax(round, 0), INT32_MAX),
			 leap_json_text(entry, "command", NULL),
			 cut ? 0 : ENTRY))
			return -ENOMEM;
	}
	return 0;
}

static int note_calipers(struct tally *tally, const struct leap_report *report)
{
	for (size_t i = 0; i < report->region_count; i++) {
		const struct leap_region *region =
			leap_report_region(report, i);
		const struct leap_caliper_line *line = region->caliper;
		bool lost = region->flags &
			    (LEAP_FLAG_OUTSIDE | LEAP_FLAG_UNCLOSED);

		if (!strcmp(line->tag, LEAP_TAG_COMMAND) &&
		    note(tally, line->iteration, line->command,
			 lost ? 0 : CALIPER))
			return -ENOMEM;
	}
	return 0;
}

static int count_rounds(struct leap_analysis *analysis,
			struct leap_progress *progress, struct leap_diag *diag)
{
	const struct leap_report *report = leap_analysis_report(analysis);
	struct tally tally = { .study = &report->study };
	bool failed = note_entries(&tally, leap_analysis_info(analysis)) ||
		      note_calipers(&tally, report);

	progress->rounds = tally.last_whole;
	progress->holes = tally.last_whole - tally.whole_rounds;
	progress->begun = tally.last_begun > tally.last_whole;
	leap_hash_free(&tally.seen);
	leap_hash_free(&tally.done);
	return failed ? leap_fail_memory(diag) : 0;
}

/* Any other failure may pass, and must not cost a session its rounds. */
static bool is_lasting(int error)
{
	return error != -ENOMEM && error != -EACCES && error != -EIO &&
	       error != -EMFILE && error != -ENFILE;
}

/*
 * Sets `*synced` to whether the session's samples can be placed in time. If so,
 * the rest of it must be readable too. `quiet` gets the error in either case.
 */
static int try_session(const char *folder, bool *synced, bool *ended,
		       struct leap_diag *quiet)
{
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_SYNC
	};
	struct leap_analysis *analysis;
	int ret = leap_analysis_open(folder, &options, &analysis, quiet);

	*synced = !ret;
	if (ret)
		return is_lasting(ret) ? 0 : ret;
	ret = leap_analysis_deepen(analysis, LEAP_DEPTH_REPORT, quiet);
	*ended = !ret &&
		 leap_capture_is_whole(leap_analysis_capture(analysis)) &&
		 !leap_json_text(leap_analysis_info(analysis), "failed_hook",
				 NULL);
	/* Only the report finds that a stream has no samples to place. */
	if (ret == -ENODATA && leap_analysis_board(analysis)->rail_count) {
		*synced = false;
		ret = 0;
	}
	leap_analysis_close(analysis);
	return ret;
}

/* Returns 0 if that is unknown. */
static uint32_t first_round_of(const char *folder, size_t number)
{
	cJSON *info = leap_session_info(folder, number);
	uint32_t first = info ? leap_session_first_round(info) : 0;

	cJSON_Delete(info);
	return first;
}

int leap_progress_find(const char *folder, struct leap_progress *progress,
		       struct leap_diag *diag)
{
	const struct leap_analysis_options options = {
		.depth = LEAP_DEPTH_REPORT, .all_sessions = true
	};
	size_t count = leap_session_count(folder);
	struct leap_run last = { .folder = leap_session_folder(folder, count) };
	struct leap_analysis *analysis = NULL;
	struct leap_diag quiet = { 0 };
	bool synced;
	int ret;

	*progress = (struct leap_progress){ 0 };
	ret = try_session(last.folder.text, &synced, &progress->ended, &quiet);
	/* A session that was killed as it began has nothing to be missed. */
	if (!ret && !synced && leap_run_has(&last, LEAP_RUN_CAPTURE))
		leap_warn(diag, "the last session has no whole round: %s",
			  quiet.error);
	if (!ret && !synced && first_round_of(folder, count) == 1)
		return 0;
	if (!ret)
		ret = leap_analysis_open(folder, &options, &analysis, &quiet);
	if (ret)
		return leap_fail(diag, ret,
				 "cannot tell where the study stopped: %s",
				 quiet.error);
	ret = count_rounds(analysis, progress, diag);
	leap_analysis_close(analysis);
	return ret;
}
