#include "cli/resume_record.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report/compare/compare_setup.h"
#include "run/sessions.h"

#define ARGUMENTS_KEY "arguments"
#define DIRECTORY_KEY "directory"

static const char *const sides[] = { "the study", "this session" };

cJSON *cli_record_keys(const struct cli_line *line)
{
	char *directory = getcwd(NULL, 0);
	cJSON *keys = cJSON_CreateObject();
	bool ok = leap_json_add(keys, ARGUMENTS_KEY, cli_line_to_json(line));

	ok &= leap_json_add(keys, DIRECTORY_KEY,
			    directory ? cli_word_to_json(directory) :
					cJSON_CreateNull());
	free(directory);
	return leap_json_finish(keys, ok);
}

static int require_bench(const char *folder, const cJSON *info)
{
	struct leap_path path = leap_path(folder, LEAP_RUN_INFO);

	if (!info && access(path.text, R_OK))
		return leap_fail_file(&cli_diag, "read", path.text);
	if (!cJSON_IsObject(info))
		return leap_fail(&cli_diag, -EINVAL,
				 "%s: cannot be read as JSON, so the study's "
				 "commands are unknown; copy it again",
				 path.text);
	if (leap_json_item(info, LEAP_FIRST_ITERATION_KEY))
		return leap_fail(&cli_diag, -EINVAL,
				 "%s: is a later session of a study; give "
				 "--resume the folder that holds it",
				 folder);
	if (leap_json_item(info, ARGUMENTS_KEY))
		return 0;
	return leap_fail(
		&cli_diag, -EINVAL,
		"%s: %s, so it cannot be resumed; make another run, and join "
		"the two with `leap report RUN RUN2 --pool`",
		folder,
		leap_json_item(info, "commands") ?
			"does not record its options and hooks, as only a "
			"present `leap bench` does" :
			"was not made by `leap bench`");
}

static int take_start(struct cli_record *record, const cJSON *info,
		      const char *path)
{
	struct stat status;

	cli_line_free(&record->line);
	free(record->directory);
	record->directory =
		cli_word_from_json(leap_json_item(info, DIRECTORY_KEY));
	record->is_foreign = stat(path, &status) || status.st_uid != geteuid();
	return cli_line_from_json(leap_json_item(info, ARGUMENTS_KEY), path,
				  &record->line);
}

int cli_record_read(const char *folder, struct cli_record *record)
{
	int ret = 0;

	*record = (struct cli_record){ .sessions = leap_session_count(folder) };
	for (size_t number = 1; number <= record->sessions && !ret; number++) {
		struct leap_path path =
			leap_path(leap_session_folder(folder, number).text,
				  LEAP_RUN_INFO);
		cJSON *info = leap_json_load(path.text);

		if (number == 1)
			ret = require_bench(folder, info);
		if (!ret && leap_json_item(info, ARGUMENTS_KEY))
			ret = take_start(record, info, path.text);
		if (number == 1 ||
		    (leap_json_item(info, "instrument") &&
		     !leap_json_item(record->model, "instrument"))) {
			cJSON_Delete(record->model);
			record->model = info;
		} else {
			cJSON_Delete(info);
		}
	}
	return ret;
}

/*
 * Returns the board, with each stream's device and rate, or NULL without
 * memory. A stream's calibration and the origin of its clock may change.
 */
static cJSON *describe_instrument(const cJSON *instrument)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *streams = cJSON_AddArrayToObject(json, "streams");
	const cJSON *stream;
	bool ok = streams;

	cJSON_ArrayForEach (stream, leap_json_item(instrument, "streams")) {
		cJSON *kept = cJSON_CreateObject();

		ok &= leap_json_add_text(kept, "device",
					 leap_json_text(stream, "device", ""));
		ok &= cJSON_AddNumberToObject(
			      kept, "rate_hz",
			      leap_json_number(stream, "rate_hz", 0)) != NULL;
		ok &= leap_json_add(streams, NULL, kept);
	}
	if (leap_json_item(instrument, "board"))
		ok &= leap_json_add(
			json, "board",
			cJSON_Duplicate(leap_json_item(instrument, "board"),
					true));
	return leap_json_finish(json, ok);
}

static void keep_first(void *first, const char *message)
{
	if (!*((struct leap_diag *)first)->error)
		leap_set_error(first, "%s", message);
}

static int vet_instrument(const cJSON *then, const cJSON *now,
			  struct leap_diag *diag)
{
	cJSON *both[] = { describe_instrument(then), describe_instrument(now) };
	struct leap_diag first = { .error = "" };
	struct leap_diag notes = { .on_warning = keep_first,
				   .context = &first };
	int ret = both[0] && both[1] ? 0 : leap_fail_memory(diag);

	if (!ret && !cJSON_Compare(both[0], both[1], true)) {
		leap_warn_of_differences("instrument", both[0], both[1], sides,
					 &notes);
		ret = leap_fail(diag, -EINVAL,
				"the board or the device changed, so the study "
				"cannot go on (%s); restore it, or start a new "
				"study with -o",
				*first.error ?
					first.error :
					"its rails are in another order");
	}
	cJSON_Delete(both[0]);
	cJSON_Delete(both[1]);
	return ret;
}

static bool differ_in(const char *key, const cJSON *then, const cJSON *now)
{
	then = leap_json_item(then, key);
	now = leap_json_item(now, key);
	return (then || now) && !cJSON_Compare(then, now, true);
}

static int vet(const cJSON *then, const cJSON *now, struct leap_diag *diag)
{
	static const char *const fixed[] = { "commands", "scripts", "seed" };
	int ret = 0;

	for (size_t i = 0; i < LEAP_COUNT(fixed); i++)
		if (differ_in(fixed[i], then, now))
			return leap_fail(
				diag, -EINVAL,
				"the commands changed: the \"" ARGUMENTS_KEY
				"\" in the study's " LEAP_RUN_INFO " do not "
				"give its \"%s\"; restore that file, or start "
				"a new study with -o",
				fixed[i]);
	if (leap_json_item(then, "instrument"))
		ret = vet_instrument(leap_json_item(then, "instrument"),
				     leap_json_item(now, "instrument"), diag);
	if (ret || !leap_json_item(then, "instrument"))
		return ret;
	leap_warn_of_differences("machine", leap_json_item(then, "machine"),
				 leap_json_item(now, "machine"), sides, diag);
	/* The machine's differences include that of the commit. */
	if (differ_in("label", then, now))
		leap_warn(diag,
			  "the label was \"%s\" and is now \"%s\", so the "
			  "study may mix two versions of the workload",
			  leap_json_text(then, "label", ""),
			  leap_json_text(now, "label", ""));
	return 0;
}

int cli_record_vet(const struct cli_record *record,
		   const struct leap_run *session, struct leap_diag *diag)
{
	cJSON *now = leap_json_load(leap_run_path(session, LEAP_RUN_INFO).text);
	int ret = now ? vet(record->model, now, diag) : leap_fail_memory(diag);

	cJSON_Delete(now);
	return ret;
}

void cli_record_free(struct cli_record *record)
{
	cli_line_free(&record->line);
	free(record->directory);
	cJSON_Delete(record->model);
}
