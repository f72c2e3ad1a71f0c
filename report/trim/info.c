/* Writes a trimmed run's run.json, which says what it was made from. */
#include <sys/stat.h>

#include "base/number.h"
#include "report/trim/trim.h"
#include "run/control_cut.h"
#include "run/journal.h"

#define TRIMMED_KEY "trimmed"

static uint64_t file_bytes(const struct leap_run *run, const char *file)
{
	struct stat status;

	return stat(leap_run_path(run, file).text, &status) ?
		       0 :
		       (uint64_t)status.st_size;
}

static bool add_step(const struct leap_trim *job, cJSON *info)
{
	const struct leap_capture *capture = job->report->axis->capture;
	const struct leap_trim_options *options = &job->options;
	const struct leap_trim_tally *tally = &job->tally;
	cJSON *chain = leap_json_item(info, TRIMMED_KEY);
	cJSON *step = cJSON_CreateObject();
	bool ok = leap_json_add_text(step, "name", job->original->name);

	if (!cJSON_IsArray(chain)) {
		cJSON_DeleteItemFromObjectCaseSensitive(info, TRIMMED_KEY);
		chain = cJSON_AddArrayToObject(info, TRIMMED_KEY);
	}
	ok &= leap_json_add_u64(step, "fingerprint",
				leap_capture_fingerprint(capture));
	ok &= leap_json_add_u64(step, "bytes", tally->original_bytes);
	ok &= leap_json_add(step, "cut_short",
			    cJSON_CreateBool(!leap_capture_is_whole(capture)));
	ok &= leap_json_add_u64(step, "damaged_bytes",
				leap_capture_damaged_bytes(capture));
	ok &= leap_json_add_number(
		step, "rate_hz", options->rate_hz > 0 ? options->rate_hz : NAN);
	ok &= leap_json_add_number(step, "from_s", options->from_s);
	ok &= leap_json_add_number(step, "to_s", options->to_s);
	ok &= leap_json_add_number(step, "calipers_left_out",
				   (double)(tally->outside + tally->across));
	ok &= leap_json_add_number(
		step, "iterations_left_out",
		(double)(tally->iterations - tally->kept_iterations));
	ok &= leap_json_add_text(step, "leap_version", LEAP_VERSION);
	return leap_json_add(chain, NULL, step) && ok;
}

static void drop_iterations(const struct leap_trim *job, cJSON *info)
{
	cJSON *runs = leap_json_item(info, "runs");
	cJSON *next;

	for (cJSON *entry = cJSON_GetArrayItem(runs, 0); entry && job->cuts;
	     entry = next) {
		next = entry->next;
		if (!leap_hash_get(&job->started,
				   leap_json_u64(entry, "start_ticks", 0)))
			cJSON_Delete(cJSON_DetachItemViaPointer(runs, entry));
	}
}

/* A run that was killed has its iterations in a journal, and so has this. */
static int put_journal(const struct leap_trim *job)
{
	cJSON *info = leap_run_info_load(job->original);
	const cJSON *entry;
	int ret = 0;

	if (leap_run_info_is_journalled(info)) {
		drop_iterations(job, info);
		cJSON_ArrayForEach (entry, leap_json_item(info, "runs"))
			if (!ret)
				ret = leap_journal_add(job->run, entry,
						       job->diag);
	}
	cJSON_Delete(info);
	return ret;
}

static int put_description(const struct leap_trim *job)
{
	cJSON *info = leap_json_load(
		leap_run_path(job->original, LEAP_RUN_INFO).text);
	/* What was left out on the way would be missing from the run for good.
	 */
	int ret = leap_check_omissions(job->diag);
	bool ok;

	if (ret) {
		cJSON_Delete(info);
		return ret;
	}
	if (!cJSON_IsObject(info)) {
		cJSON_Delete(info);
		info = leap_run_info_new(job->run, job->report->source);
	}
	cJSON_DeleteItemFromObjectCaseSensitive(info, "name");
	ok = leap_json_add_text(info, "name", job->run->name) &&
	     add_step(job, info);
	drop_iterations(job, info);
	if (ok && job->cuts && leap_json_item(info, LEAP_CONTROL_KEY))
		ok = leap_control_describe(
			leap_run_path(job->run, LEAP_RUN_CONTROL).text, info);
	ret = ok ? leap_json_save(leap_run_path(job->run, LEAP_RUN_INFO).text,
				  info, job->diag) :
		   leap_fail_memory(job->diag);
	cJSON_Delete(info);
	return ret;
}

int leap_trim_put_info(struct leap_trim *job)
{
	static const char *const files[] = {
		LEAP_RUN_CAPTURE, LEAP_RUN_KEPT,    LEAP_RUN_CONTROL,
		LEAP_RUN_INFO,	  LEAP_RUN_JOURNAL, LEAP_RUN_CONSOLE
	};
	int ret;

	job->tally.original_bytes = file_bytes(job->original, LEAP_RUN_CAPTURE);
	job->tally.lacks_profile =
		leap_run_has(job->original, LEAP_RUN_PROFILE);
	ret = put_description(job);
	if (!ret)
		ret = put_journal(job);
	if (!ret && leap_run_has(job->original, LEAP_RUN_CONSOLE))
		ret = leap_file_copy(
			leap_run_path(job->original, LEAP_RUN_CONSOLE).text,
			leap_run_path(job->run, LEAP_RUN_CONSOLE).text,
			job->diag);
	/* The original may be deleted once the command has ended. */
	for (size_t i = 0; i < LEAP_COUNT(files) && !ret; i++) {
		if (leap_run_has(job->run, files[i]) &&
		    !leap_run_persist(job->run, files[i]))
			ret = leap_fail_file(
				job->diag, "write",
				leap_run_path(job->run, files[i]).text);
		job->tally.bytes += file_bytes(job->run, files[i]);
	}
	return ret;
}
