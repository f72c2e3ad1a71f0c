#include "run/join.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "base/minmax.h"
#include "base/safe_path.h"
#include "run/control_cut.h"
#include "run/label.h"
#include "run/study.h"

static mode_t file_type(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_mode & S_IFMT;
}

static struct leap_path marks_file(const char *marks_path)
{
	if (file_type(marks_path) == S_IFDIR)
		return leap_path(marks_path, LEAP_RUN_MARKS);
	return leap_path("", marks_path);
}

int leap_marks_load_from(const char *marks_path, struct leap_marks *marks,
			 struct leap_diag *diag)
{
	int ret = file_type(marks_path) == S_IFDIR ?
			  leap_run_vet(marks_path, diag) :
			  0;

	return ret ? ret :
		     leap_marks_load(marks_file(marks_path).text, marks, diag);
}

static struct leap_path beside(struct leap_path file, const char *name)
{
	char *slash = strrchr(file.text, '/');

	*(slash ? slash + 1 : file.text) = '\0';
	return leap_path(file.text, name);
}

/* Any consistent order will do, so the union is compared as ticks. */
static int compare_moments(const struct leap_moment *a,
			   const struct leap_moment *b)
{
	return a->base != b->base ? LEAP_ORDER(a->base, b->base) :
				    LEAP_ORDER(a->ticks, b->ticks);
}

/* Keys are ignored: the same interval with other keys is the same caliper. */
static int compare_calipers(const void *left, const void *right)
{
	const struct leap_caliper_line *a = left;
	const struct leap_caliper_line *b = right;
	int order = compare_moments(&a->start, &b->start);

	if (!order)
		order = compare_moments(&a->end, &b->end);
	if (!order)
		order = strcmp(a->tag, b->tag);
	return order ? order : strcmp(a->description, b->description);
}

/* Removes from `offered` the calipers that `own` has. It also sorts `own`. */
static void keep_new(struct leap_control *offered, struct leap_control *own)
{
	size_t kept = 0;

	if (!own->calipers.count)
		return;
	qsort(own->calipers.at, own->calipers.count, sizeof(*own->calipers.at),
	      compare_calipers);
	for (size_t i = 0; i < offered->calipers.count; i++) {
		const struct leap_caliper_line *caliper =
			LEAP_BIG_AT(offered->calipers.at, i);

		if (!bsearch(caliper, own->calipers.at, own->calipers.count,
			     sizeof(*caliper), compare_calipers))
			offered->calipers.at[kept++] = *caliper;
	}
	offered->calipers.count = kept;
}

static bool is_iteration(const struct leap_caliper_line *caliper)
{
	return caliper->start.base == LEAP_TIME_TICKS &&
	       !strcmp(caliper->tag, LEAP_TAG_COMMAND);
}

/*
 * Returns the first iteration that starts when `like` does, or the first of all
 * if `like` is NULL. Returns NULL if there is none.
 */
static const struct leap_caliper_line *
find_iteration(const struct leap_control *control,
	       const struct leap_caliper_line *like)
{
	for (size_t i = 0; i < control->calipers.count; i++) {
		const struct leap_caliper_line *caliper =
			LEAP_BIG_AT(control->calipers.at, i);

		if (is_iteration(caliper) &&
		    (!like || caliper->start.ticks == like->start.ticks))
			return caliper;
	}
	return NULL;
}

/*
 * Returns whether both files have iterations, from different recordings. An
 * earlier or later copy of the same file starts with the same iteration.
 */
static bool have_other_iterations(const struct leap_control *own,
				  const struct leap_control *offered)
{
	const struct leap_caliper_line *first = find_iteration(offered, NULL);

	return first && find_iteration(own, NULL) &&
	       !find_iteration(own, first);
}

/*
 * Copies line by line, because the file may be in UTF-16 or lack its last
 * newline. If `displaced` is not NULL, it holds the file's calipers in order,
 * and its iterations are commented out.
 */
static int copy_lines(const char *path, const struct leap_control *displaced,
		      FILE *out, struct leap_diag *diag)
{
	size_t count = displaced ? displaced->calipers.count : 0;
	struct leap_text text;
	int ret = leap_text_open(&text, path, diag);
	size_t at = 0;

	if (ret)
		return ret;
	while ((ret = leap_text_next(&text)) > 0) {
		while (at < count &&
		       displaced->calipers.at[at].line < text.number)
			at++;
		if (at < count &&
		    displaced->calipers.at[at].line == text.number &&
		    is_iteration(&displaced->calipers.at[at]))
			fputs("# ", out);
		fprintf(out, "%s\n", text.line);
	}
	leap_text_close(&text);
	return ret;
}

static int write_merged(const char *path, struct leap_control *own,
			bool displace, struct leap_control *offered,
			struct leap_diag *diag)
{
	struct leap_output out;
	int ret = leap_output_open(&out, path, diag);

	if (ret)
		return ret;
	ret = copy_lines(path, displace ? own : NULL, out.file, diag);
	keep_new(offered, own);
	if (ret || !offered->calipers.count) {
		leap_output_abandon(&out);
		return ret;
	}
	for (size_t i = 0; i < offered->calipers.count; i++)
		leap_control_put(out.file,
				 LEAP_BIG_AT(offered->calipers.at, i));
	return leap_output_commit(&out, diag);
}

/*
 * Only one set of iterations may remain, or the statistics would pool the two
 * sets, and add up iterations with the same number. If the run has no marks
 * yet, its own command merely kept the meter recording, and so gives way. If it
 * has marks, the join is refused.
 */
static int merge_calipers(const struct leap_run *run, const char *path,
			  struct leap_control *offered, struct leap_diag *diag)
{
	struct leap_control own;
	int ret = leap_control_load(path, &own, diag);
	bool displace;

	if (ret)
		return ret;
	displace = have_other_iterations(&own, offered);
	if (displace && leap_run_has(run, LEAP_RUN_MARKS))
		ret = leap_fail(diag, -EEXIST,
				"%s: already holds the runs of other marks, "
				"which would be added to these; "
				"import the recording again, or copy "
				"its " LEAP_RUN_CAPTURE
				" to a new folder, and sync that",
				run->folder.text);
	else
		ret = write_merged(path, &own, displace, offered, diag);
	if (!ret && displace)
		leap_warn(
			diag,
			"%s: the run's own " LEAP_TAG_COMMAND
			" lines are now comments, since the marks bring theirs",
			path);
	leap_control_free(&own);
	return ret;
}

/* Joining would hide that a control file had lost its end. */
static int refuse_cut(const char *path, const char *info_path,
		      bool with_iterations, struct leap_diag *diag)
{
	struct leap_control control = { 0 };
	struct leap_diag quiet = { 0 };
	struct leap_phrase cut;
	cJSON *info;

	/* The merging reports a file that cannot be read. */
	if (file_type(path) && leap_control_load(path, &control, &quiet))
		return 0;
	info = leap_json_load(info_path);
	cut = leap_control_find_cut(path, &control, info, with_iterations);
	cJSON_Delete(info);
	leap_control_free(&control);
	return *cut.text ? leap_fail(diag, -EINVAL, "%s: %s; " LEAP_CUT_REMEDY,
				     path, cut.text) :
			   0;
}

static int adopt_calipers(const struct leap_run *run, const char *from,
			  struct leap_diag *diag)
{
	struct leap_path to = leap_run_path(run, LEAP_RUN_CONTROL);
	struct leap_control offered;
	int ret;

	if (!file_type(from))
		return 0;
	ret = leap_control_load(from, &offered, diag);
	if (ret)
		return ret;
	ret = file_type(to.text) ?
		      merge_calipers(run, to.text, &offered, diag) :
		      leap_file_copy(from, to.text, diag);
	leap_control_free(&offered);
	return ret;
}

static bool have_same_bytes(const char *a_path, const char *b_path)
{
	FILE *a = leap_fopen(a_path, "r");
	FILE *b = leap_fopen(b_path, "r");
	bool same = a && b;

	for (int byte = 0; same && byte != EOF;) {
		byte = getc(a);
		same = byte == getc(b);
	}
	if (a)
		fclose(a);
	if (b)
		fclose(b);
	return same;
}

static int set_aside(const char *path, struct leap_diag *diag)
{
	struct leap_path spare = leap_spare_path(path);
	struct stat status;
	int ret;

	/*
	 * A link is renamed. A copy would bring its target's contents into the
	 * run.
	 */
	if (!lstat(path, &status) && S_ISLNK(status.st_mode))
		ret = leap_rename(path, spare.text) ?
			      leap_fail_file(diag, "rename", path) :
			      0;
	else
		ret = leap_file_copy(path, spare.text, diag);
	if (!ret)
		leap_warn(diag, "%s: the run's earlier marks are now in %s",
			  path, spare.text);
	return ret;
}

static int adopt_marks(const struct leap_run *run, const char *from,
		       const struct leap_marks *marks, struct leap_diag *diag)
{
	struct leap_path to = leap_run_path(run, LEAP_RUN_MARKS);
	/* A pipe has been read, and cannot be read again. */
	bool is_file = file_type(from) == S_IFREG;
	int ret;

	if (is_file && have_same_bytes(from, to.text))
		return 0;
	ret = file_type(to.text) ? set_aside(to.text, diag) : 0;
	if (ret)
		return ret;
	return is_file ? leap_file_copy(from, to.text, diag) :
			 leap_marks_save(to.text, marks, diag);
}

/* The keys of run.json that describe the workload and its machine. */
static const char *const workload_keys[] = {
	"command",     "commands",   "scripts",	      "templates",
	"seed",	       "parameters", "metrics",	      "runs",
	"failed_hook", "machine",    LEAP_PAUSES_KEY, LEAP_OWN_CPU_KEY
};

/*
 * Compares as text. cJSON_Compare()'s time doubles with each level of nesting.
 */
static bool print_alike(const cJSON *a, const cJSON *b)
{
	char *a_text = cJSON_PrintUnformatted(a);
	char *b_text = cJSON_PrintUnformatted(b);
	bool same = a_text && b_text && !strcmp(a_text, b_text);

	free(a_text);
	free(b_text);
	return same;
}

static bool has_same_workload(const cJSON *own, const cJSON *offered)
{
	for (size_t i = 0; i < LEAP_COUNT(workload_keys); i++) {
		const cJSON *a = cJSON_GetObjectItem(own, workload_keys[i]);
		const cJSON *b = cJSON_GetObjectItem(offered, workload_keys[i]);

		if ((a || b) && !print_alike(a, b))
			return false;
	}
	return true;
}

static bool move_key(cJSON *from, cJSON *to, const char *key)
{
	cJSON *item = cJSON_DetachItemFromObject(from, key);

	return !item || leap_json_add(to, key, item);
}

static bool merge_info(cJSON *own, cJSON *offered)
{
	uint64_t lost = leap_json_u64(own, "lost_calipers", 0) +
			leap_json_u64(offered, "lost_calipers", 0);
	cJSON *earlier = cJSON_GetObjectItem(own, "earlier");
	cJSON *displaced = cJSON_CreateObject();
	bool ok = displaced;

	for (size_t i = 0; i < LEAP_COUNT(workload_keys); i++) {
		ok &= move_key(own, displaced, workload_keys[i]);
		ok &= move_key(offered, own, workload_keys[i]);
	}
	ok &= leap_label_offer(own, offered);
	if (!cJSON_HasObjectItem(own, "started"))
		ok &= move_key(offered, own, "started");
	cJSON_DeleteItemFromObject(own, "lost_calipers");
	ok &= leap_json_add_u64(own, "lost_calipers", lost);
	if (!ok || !displaced->child) {
		cJSON_Delete(displaced);
		return ok;
	}
	if (!earlier)
		earlier = cJSON_AddArrayToObject(own, "earlier");
	return leap_json_add(earlier, NULL, displaced);
}

static int load_info(const char *path, cJSON **info, struct leap_diag *diag)
{
	*info = file_type(path) ? leap_json_load(path) : cJSON_CreateObject();
	if (cJSON_IsObject(*info))
		return 0;
	return leap_fail(diag, -EINVAL,
			 "%s: cannot be read as a JSON object; restore it, or "
			 "remove it to do without",
			 path);
}

/* Leaves `*joined` NULL where there is nothing new. */
static int join_info(const struct leap_run *run, const char *from,
		     cJSON **joined, struct leap_diag *diag)
{
	cJSON *offered;
	cJSON *own = NULL;
	int ret = load_info(from, &offered, diag);

	if (!ret && cJSON_IsArray(cJSON_GetObjectItem(offered, "runs")))
		ret = load_info(leap_run_path(run, LEAP_RUN_INFO).text, &own,
				diag);
	if (!ret && own && !has_same_workload(own, offered)) {
		ret = merge_info(own, offered) ? 0 : leap_fail_memory(diag);
		*joined = own;
	} else {
		cJSON_Delete(own);
	}
	cJSON_Delete(offered);
	return ret;
}

int leap_run_adopt_marks(const struct leap_run *run, const char *marks_path,
			 struct leap_diag *diag)
{
	struct leap_path from = marks_file(marks_path);
	struct leap_path from_info = beside(from, LEAP_RUN_INFO);
	struct leap_path from_control = beside(from, LEAP_RUN_CONTROL);
	struct leap_path own_info = leap_run_path(run, LEAP_RUN_INFO);
	struct leap_path control = leap_run_path(run, LEAP_RUN_CONTROL);
	struct leap_marks marks;
	cJSON *info = NULL;
	int ret = leap_marks_load_from(marks_path, &marks, diag);

	if (ret)
		return ret;
	ret = leap_file_vet(from_info.text, diag);
	if (!ret)
		ret = leap_file_vet(from_control.text, diag);
	if (!ret)
		ret = refuse_cut(from_control.text, from_info.text, true, diag);
	/* With --remote, the run's own iteration is ssh's, and has no line. */
	if (!ret)
		ret = refuse_cut(control.text, own_info.text, false, diag);
	if (!ret)
		ret = join_info(run, from_info.text, &info, diag);
	if (!ret)
		ret = adopt_calipers(run, from_control.text, diag);
	if (!ret)
		ret = adopt_marks(run, from.text, &marks, diag);
	if (!ret && !info && file_type(from_control.text))
		info = leap_json_load(own_info.text);
	if (!ret && cJSON_IsObject(info))
		ret = leap_control_describe(control.text, info) ?
			      leap_json_save(own_info.text, info, diag) :
			      leap_fail_memory(diag);
	cJSON_Delete(info);
	leap_marks_free(&marks);
	return ret;
}
