#include "report/find/found.h"

#include <stdlib.h>

#include "base/safe_path.h"
#include "base/string_pool.h"
#include "report/energy/axis.h"

/* Times are written to the nanosecond, which is all that they are known to. */
static double to_ns(double time_s)
{
	return fabs(time_s) < 1e9 ? round(time_s * 1e9) / 1e9 : time_s;
}

struct leap_caliper_line leap_found_line(const char *tag,
					 const char *description,
					 double begin_s, double end_s,
					 unsigned int flags)
{
	struct leap_caliper_line line = leap_caliper_between(tag, 0, 0);

	line.description = description;
	line.start = (struct leap_moment){ LEAP_TIME_CAPTURE,
					   .capture_s = to_ns(begin_s) };
	line.end = (struct leap_moment){ LEAP_TIME_CAPTURE,
					 .capture_s = to_ns(end_s) };
	if (isnan(end_s))
		line.end = (struct leap_moment){ .base = LEAP_TIME_NONE };
	line.flags = flags;
	return line;
}

static const struct leap_caliper_line *
next_of(const struct leap_control *control, const char *tag, size_t *at)
{
	while (*at < control->calipers.count)
		if (!strcmp(control->calipers.at[(*at)++].tag, tag))
			return &control->calipers.at[*at - 1];
	return NULL;
}

static bool is_same_moment(struct leap_moment a, struct leap_moment b)
{
	return a.base == b.base &&
	       fabs(a.capture_s - b.capture_s) <= 4 * LEAP_ROUNDING_S;
}

static bool has_same(const struct leap_control *own,
		     const struct leap_control *found, const char *tag)
{
	for (size_t i = 0, j = 0;;) {
		const struct leap_caliper_line *a = next_of(own, tag, &i);
		const struct leap_caliper_line *b = next_of(found, tag, &j);

		if (!a || !b)
			return a == b;
		if (!is_same_moment(b->start, a->start) ||
		    !is_same_moment(b->end, a->end))
			return false;
	}
}

/* Marks each tag that the run lacks, by a count of 1 in `fresh`. */
static int find_fresh(const char *path, const struct leap_control *own,
		      const struct leap_control *found,
		      struct leap_string_pool *fresh, struct leap_diag *diag)
{
	for (size_t i = 0; i < found->calipers.count; i++) {
		const char *tag = LEAP_BIG_AT(found->calipers.at, i)->tag;
		const struct leap_caliper_line *old;
		struct leap_pooled *entry;

		if (LEAP_BIG_AT(found->calipers.at, i)->rep != 1)
			continue;
		entry = leap_pool_intern(fresh, tag);
		old = next_of(own, tag, &(size_t){ 0 });
		if (!entry)
			return leap_fail_memory(diag);
		entry->count = !old;
		if (old && !has_same(own, found, tag))
			return leap_fail_line(diag, path, old->line,
					      "the run has other calipers "
					      "tagged \"%s\" already; "
					      "remove their lines, or leave "
					      "out --save and use "
					      "the new ones with -e",
					      tag);
	}
	return 0;
}

/* The file is replaced whole, so that a full disk cannot leave half of them. */
static int append(const char *path, bool exists,
		  const struct leap_control *found,
		  struct leap_string_pool *fresh, size_t *added,
		  struct leap_diag *diag)
{
	struct leap_output out;
	char *old = NULL;
	size_t bytes = 0;
	int ret = exists ? leap_file_read(path, SIZE_MAX / 2, &old, &bytes,
					  diag) :
			   0;

	if (!ret && memchr(old ? old : "", 0, bytes))
		ret = leap_fail_line(diag, path, 0,
				     "is in UTF-16, which leap does not write; "
				     "save it as UTF-8");
	if (!ret)
		ret = leap_output_open(&out, path, diag);
	if (!ret && bytes) {
		fwrite(old, 1, bytes, out.file);
		fputs(old[bytes - 1] == '\n' ? "" : "\n", out.file);
	}
	free(old);
	if (ret)
		return ret;
	for (size_t i = 0; i < found->calipers.count; i++) {
		if (!leap_pool_intern(fresh,
				      LEAP_BIG_AT(found->calipers.at, i)->tag)
			     ->count)
			continue;
		leap_control_put(out.file, LEAP_BIG_AT(found->calipers.at, i));
		++*added;
	}
	if (*added)
		return leap_output_commit(&out, diag);
	leap_output_abandon(&out);
	return 0;
}

int leap_found_save(const struct leap_run *run,
		    const struct leap_control *found, size_t *added,
		    struct leap_diag *diag)
{
	const struct leap_path path = leap_run_path(run, LEAP_RUN_CONTROL);
	bool exists = leap_run_has(run, LEAP_RUN_CONTROL);
	struct leap_string_pool *fresh = leap_pool_new();
	struct leap_control own = { 0 };
	int ret = fresh ? leap_run_vet_output(run, path.text, diag) :
			  leap_fail_memory(diag);

	*added = 0;
	if (!ret && exists)
		ret = leap_control_load(path.text, &own, diag);
	if (!ret)
		ret = find_fresh(path.text, &own, found, fresh, diag);
	if (!ret)
		ret = append(path.text, exists, found, fresh, added, diag);
	leap_control_free(&own);
	leap_pool_free(fresh);
	return ret;
}
