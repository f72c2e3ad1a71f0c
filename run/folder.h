/*
 * The run folder. docs/formats.md lists its files. Unless its comment says
 * otherwise, a function returns 0, or a negative errno with a message in
 * `diag`.
 */
#ifndef LEAP_RUN_FOLDER_H
#define LEAP_RUN_FOLDER_H

#include "base/file.h"
#include "base/json.h"

#define LEAP_RUN_CAPTURE "capture.leap"
#define LEAP_RUN_PROFILE "profile.leap"
#define LEAP_RUN_KEPT "kept.leap"
#define LEAP_RUN_CONSOLE "uart.log"
#define LEAP_RUN_MARKS "marks.tsv"
#define LEAP_RUN_CONTROL "Energy_Caliper_Control_File"
#define LEAP_RUN_INFO "run.json"
#define LEAP_RUN_JOURNAL "journal.jsonl"
#define LEAP_RUN_SYNC "sync.json"
#define LEAP_RUN_REGIONS "regions.tsv"
#define LEAP_RUN_SUMMARY "summary.tsv"
#define LEAP_RUN_REPORTS "reports"
#define LEAP_RUN_PAGE "plot.html"
#define LEAP_RUN_FIGURE "plot.svg"

/* A run. It holds nothing that needs freeing. */
struct leap_run {
	struct leap_path folder;
	/*
	 * Its name when it was created, so a renamed copy gives the same
	 * tables.
	 */
	char name[NAME_MAX + 1];
	char started[32]; /* from run.json, as ISO 8601 in UTC; or "" */
	uint64_t lost_calipers; /* from run.json */
	bool made_folder; /* false if the empty folder already existed */
};

/*
 * Creates `folder` for a new run, and names the run after it. The parent must
 * exist, and the folder itself may exist only if it is empty. If `folder` is
 * NULL, the folder is leap-runs/UNIXTIME-LABEL. No run is ever overwritten.
 */
int leap_run_create(struct leap_run *run, const char *folder, const char *label,
		    struct leap_diag *diag);

/* Writes a new run's first files. Its folder may have another name so far. */
typedef int leap_run_fill_fn(void *context, const struct leap_run *run);

/*
 * Works like leap_run_create(), but a new folder appears with the files of
 * `fill` in it, so that no kill can leave it without them. `fill` may be called
 * once for each name that is tried, and leaves its own message in `diag`.
 */
int leap_run_create_filled(struct leap_run *run, const char *folder,
			   const char *label, leap_run_fill_fn *fill,
			   void *context, struct leap_diag *diag);

/* Returns whether `folder` is free for a new run: absent, or empty. */
bool leap_run_is_vacant(const char *folder);

/*
 * Waits until one of the run's files, and its name, are on the disk. Returns
 * whether the file is.
 */
bool leap_run_persist(const struct leap_run *run, const char *file);

/*
 * Undoes leap_run_create() for a run that measured nothing. It deletes the
 * files that leap records, and the folder too if leap made it.
 */
void leap_run_discard(const struct leap_run *run);

/*
 * Checks each file that leap reads from a run with leap_file_vet(), so that
 * none of them is a pipe or a device.
 */
int leap_run_vet(const char *folder, struct leap_diag *diag);

/* Returns whether `path` exists, and is `folder` or lies within it. */
bool leap_is_within(const char *path, const char *folder);

/*
 * Checks that it is safe to write to `path`. It is not if the path leads
 * through a link, pipe or device within the run, since a run may come from
 * anyone.
 */
int leap_run_vet_output(const struct leap_run *run, const char *path,
			struct leap_diag *diag);

/*
 * Vets `folder`, checks that it holds a capture, and fills `run` from its
 * run.json. An unreadable run.json is only a warning.
 */
int leap_run_open(struct leap_run *run, const char *folder,
		  struct leap_diag *diag);

/*
 * Does only the last of those steps, for a `run` that has its folder and may
 * lack a capture.
 */
void leap_run_describe(struct leap_run *run, struct leap_diag *diag);

/* Changes the name that results show for the run. No file changes. */
void leap_run_rename(struct leap_run *run, const char *name);

/* Returns the path of `file` within the run. */
struct leap_path leap_run_path(const struct leap_run *run, const char *file);

/* Returns whether `file` exists within the run. */
bool leap_run_has(const struct leap_run *run, const char *file);

/*
 * Returns an object with the keys that every run.json starts with, or NULL
 * without memory. The caller adds its own keys, and then frees the object with
 * leap_run_info_save() or cJSON_Delete().
 */
cJSON *leap_run_info_new(const struct leap_run *run, const char *source);

/*
 * Writes `info` as the run's run.json, and frees it whatever the result. It
 * adds the keys that only an earlier run.json has, such as those that came with
 * marks. Unless `info` has LEAP_CONTROL_KEY already, it describes the present
 * control file, which must therefore be flushed.
 */
int leap_run_info_save(const struct leap_run *run, cJSON *info,
		       struct leap_diag *diag);

#endif
