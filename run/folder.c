#include "run/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file_name.h"
#include "base/host.h"
#include "base/safe_path.h"
#include "base/utf8.h"
#include "run/control_cut.h"

#define DEFAULT_PARENT "leap-runs"
#define INFO_VERSION 1

static const char *const files[] = { LEAP_RUN_CAPTURE, LEAP_RUN_MARKS,
				     LEAP_RUN_CONTROL, LEAP_RUN_INFO,
				     LEAP_RUN_SYNC,    LEAP_RUN_PROFILE,
				     LEAP_RUN_CONSOLE, LEAP_RUN_JOURNAL,
				     LEAP_RUN_KEPT };

void leap_run_rename(struct leap_run *run, const char *name)
{
	char *valid = leap_utf8_mend(name);

	snprintf(run->name, sizeof(run->name), "%s", valid ? valid : "run");
	free(valid);
}

static void name_after_folder(struct leap_run *run)
{
	char *full = realpath(run->folder.text, NULL);

	leap_run_rename(run, basename(full ? full : run->folder.text));
	free(full);
}

static bool is_empty_folder(const char *path)
{
	DIR *folder = opendir(path);
	int entries = 0;

	if (!folder)
		return false;
	while (entries <= 2 && readdir(folder))
		entries++;
	closedir(folder);
	return entries <= 2;
}

bool leap_run_is_vacant(const char *folder)
{
	struct stat status;

	return lstat(folder, &status) ? errno == ENOENT :
					is_empty_folder(folder);
}

struct maker {
	struct leap_run *run;
	leap_run_fill_fn *fill; /* or NULL */
	void *context;
	struct leap_diag *diag;
};

/* Says why the folder cannot be made, unless that is because it exists. */
static int fail_to_make(const struct maker *maker)
{
	const char *folder = maker->run->folder.text;

	if (errno == EEXIST || errno == ENOTEMPTY)
		return -EEXIST;
	if (errno != ENOENT)
		return leap_fail_file(maker->diag, "create", folder);
	return leap_fail(maker->diag, -ENOENT,
			 "%s: cannot create the run, as the folder above it "
			 "does not exist; create that first",
			 folder);
}

/* Fills a draft beside the folder, and then gives it the folder's name. */
static int make_filled(const struct maker *maker)
{
	const char *folder = maker->run->folder.text;
	struct leap_run draft = { .made_folder = true };
	struct leap_path parent = maker->run->folder;
	size_t length = strlen(parent.text);
	struct stat status;
	char *name;
	int ret;

	if (!lstat(folder, &status))
		return -EEXIST;
	while (length > 1 && parent.text[length - 1] == '/')
		parent.text[--length] = '\0';
	name = basename(parent.text);
	leap_run_rename(&draft, name);
	*name = '\0';
	draft.folder = leap_path(
		parent.text,
		leap_phrase(".leap-run-%016" PRIx64, leap_fresh_seed()).text);
	if (leap_mkdir(draft.folder.text))
		return fail_to_make(maker);
	ret = maker->fill(maker->context, &draft);
	/* This replaces no folder that holds anything. */
	if (!ret && leap_rename(draft.folder.text, folder))
		ret = fail_to_make(maker);
	if (ret)
		leap_run_discard(&draft);
	return ret;
}

/* Returns -EEXIST, with no message, if the name is taken. */
static int make_folder(const struct maker *maker)
{
	struct leap_run *run = maker->run;
	int ret;

	if (maker->fill)
		ret = make_filled(maker);
	else
		ret = leap_mkdir(run->folder.text) ? fail_to_make(maker) : 0;
	run->made_folder = !ret;
	if (!ret)
		name_after_folder(run);
	return ret;
}

static int create_named(const struct maker *maker, const char *folder)
{
	struct leap_run *run = maker->run;
	int ret;

	run->folder = leap_path("", folder);
	ret = make_folder(maker);
	if (ret != -EEXIST)
		return ret;
	if (!is_empty_folder(folder))
		return leap_fail(maker->diag, -EEXIST,
				 "%s: already exists, and leap never "
				 "overwrites a run; give -o a new name",
				 folder);
	name_after_folder(run);
	return maker->fill ? maker->fill(maker->context, run) : 0;
}

static int create_default(const struct maker *maker, const char *label)
{
	struct leap_file_name safe = leap_file_name(basename(label));
	struct leap_path *folder = &maker->run->folder;
	long long now_s = time(NULL);
	int ret = -EEXIST;

	if (leap_mkdir(DEFAULT_PARENT) && errno != EEXIST)
		return leap_fail_file(maker->diag, "create", DEFAULT_PARENT);
	for (int tries = 1; ret == -EEXIST; tries++) {
		char suffix[16] = "";

		if (tries > 1)
			snprintf(suffix, sizeof(suffix), "-%d", tries);
		snprintf(folder->text, sizeof(folder->text),
			 DEFAULT_PARENT "/%lld-%s%s", now_s, safe.text, suffix);
		ret = make_folder(maker);
	}
	return ret;
}

int leap_run_create_filled(struct leap_run *run, const char *folder,
			   const char *label, leap_run_fill_fn *fill,
			   void *context, struct leap_diag *diag)
{
	const struct maker maker = { run, fill, context, diag };
	int ret = folder ? create_named(&maker, folder) :
			   create_default(&maker, label);

	if (!ret)
		leap_note_subject(LEAP_SUBJECT_JOB, run->folder.text);
	return ret;
}

int leap_run_create(struct leap_run *run, const char *folder, const char *label,
		    struct leap_diag *diag)
{
	return leap_run_create_filled(run, folder, label, NULL, NULL, diag);
}

static bool persist(const char *path)
{
	int fd = leap_open(path, O_RDONLY);
	bool ok = fd >= 0 && !fsync(fd);

	if (fd >= 0)
		close(fd);
	return ok;
}

bool leap_run_persist(const struct leap_run *run, const char *file)
{
	bool ok = persist(leap_run_path(run, file).text);

	/* Some file systems refuse this for a folder. */
	persist(run->folder.text);
	return ok;
}

void leap_run_discard(const struct leap_run *run)
{
	for (size_t i = 0; i < LEAP_COUNT(files); i++)
		leap_unlink(leap_run_path(run, files[i]).text, 0);
	if (run->made_folder)
		leap_unlink(run->folder.text, AT_REMOVEDIR);
}

int leap_run_vet(const char *folder, struct leap_diag *diag)
{
	int ret = 0;

	for (size_t i = 0; i < LEAP_COUNT(files) && !ret; i++)
		ret = leap_file_vet(leap_path(folder, files[i]).text, diag);
	return ret;
}

bool leap_is_within(const char *path, const char *folder)
{
	char *inner = realpath(path, NULL);
	char *outer = realpath(folder, NULL);
	size_t length = outer ? strlen(outer) : 0;
	bool within = inner && outer && !strncmp(inner, outer, length) &&
		      (!inner[length] || inner[length] == '/');

	free(inner);
	free(outer);
	return within;
}

int leap_run_vet_output(const struct leap_run *run, const char *path,
			struct leap_diag *diag)
{
	for (size_t end = 0; path[end];) {
		struct leap_path above, here;
		struct stat status;

		snprintf(above.text, sizeof(above.text), "%.*s.", (int)end,
			 path);
		end += strcspn(path + end, "/");
		snprintf(here.text, sizeof(here.text), "%.*s", (int)end, path);
		end += strspn(path + end, "/");
		if (!lstat(here.text, &status) && !S_ISREG(status.st_mode) &&
		    !S_ISDIR(status.st_mode) &&
		    leap_is_within(above.text, run->folder.text))
			return leap_fail(
				diag, -EPERM,
				"%s: is a link, a pipe or a device within the "
				"run, and leap writes through none; remove it, "
				"or give another name",
				here.text);
	}
	return 0;
}

void leap_run_describe(struct leap_run *run, struct leap_diag *diag)
{
	struct leap_path path = leap_run_path(run, LEAP_RUN_INFO);
	cJSON *info = leap_json_load(path.text);
	const char *name = leap_json_text(info, "name", "");

	if (!info && leap_run_has(run, LEAP_RUN_INFO))
		leap_warn(diag,
			  "%s: cannot be read as JSON, or is beyond leap's "
			  "limits, so what it says of the workload and of lost "
			  "calipers is missing; copy it again",
			  path.text);
	if (*name)
		leap_run_rename(run, name);
	else
		name_after_folder(run);
	snprintf(run->started, sizeof(run->started), "%s",
		 leap_json_text(info, "started", ""));
	run->lost_calipers = leap_json_u64(info, "lost_calipers", 0);
	cJSON_Delete(info);
}

int leap_run_open(struct leap_run *run, const char *folder,
		  struct leap_diag *diag)
{
	struct stat status;
	int ret = leap_run_vet(folder, diag);

	*run = (struct leap_run){ .folder = leap_path("", folder) };
	leap_note_subject(LEAP_SUBJECT_JOB, folder);
	if (ret)
		return ret;
	if (stat(folder, &status))
		return leap_fail_file(diag, "open the run", folder);
	if (stat(leap_run_path(run, LEAP_RUN_CAPTURE).text, &status))
		return errno == EACCES ?
			       leap_fail_file(diag, "open the run", folder) :
			       leap_fail(diag, -ENOENT,
					 "%s: not a run; give the folder that "
					 "holds " LEAP_RUN_CAPTURE ", or make "
					 "one with `leap import`",
					 folder);
	leap_run_describe(run, diag);
	return 0;
}

struct leap_path leap_run_path(const struct leap_run *run, const char *file)
{
	return leap_path(run->folder.text, file);
}

bool leap_run_has(const struct leap_run *run, const char *file)
{
	return !access(leap_run_path(run, file).text, F_OK);
}

cJSON *leap_run_info_new(const struct leap_run *run, const char *source)
{
	cJSON *info = cJSON_CreateObject();
	bool ok = leap_json_add_number(info, "format", INFO_VERSION);

	ok &= leap_json_add_text(info, "leap_version", LEAP_VERSION);
	ok &= leap_json_add_text(info, "name", run->name);
	ok &= leap_json_add_text(info, "source", source);
	return leap_json_finish(info, ok);
}

static bool keep_earlier_keys(const char *path, cJSON *info)
{
	cJSON *earlier = leap_json_load(path);
	const cJSON *item = cJSON_IsObject(earlier) ? earlier->child : NULL;
	/* A file that memory could not hold must not lose its keys. */
	bool ok = earlier ||
		  leap_check_omissions(&(struct leap_diag){ 0 }) != -ENOMEM;

	for (; item && ok; item = item->next)
		if (!cJSON_HasObjectItem(info, item->string))
			ok = leap_json_add(info, item->string,
					   cJSON_Duplicate(item, true));
	cJSON_Delete(earlier);
	return ok;
}

int leap_run_info_save(const struct leap_run *run, cJSON *info,
		       struct leap_diag *diag)
{
	struct leap_path path = leap_run_path(run, LEAP_RUN_INFO);
	bool described = cJSON_HasObjectItem(info, LEAP_CONTROL_KEY);
	bool ok = keep_earlier_keys(path.text, info) &&
		  (described ||
		   leap_control_describe(
			   leap_run_path(run, LEAP_RUN_CONTROL).text, info));
	int ret = ok ? leap_json_save(path.text, info, diag) :
		       leap_fail_memory(diag);

	cJSON_Delete(info);
	return ret;
}
