/* Chooses the calipers that a stretch keeps, and writes the control file. */
#include "base/big_array.h"
#include "base/number.h"
#include "report/trim/trim.h"

#define INHERITED_FLAGS (LEAP_FLAG_FAILED | LEAP_FLAG_WARMUP)

static bool is_tagged(const struct leap_region *region, const char *tag)
{
	return *region->caliper->tag == '@' &&
	       !strcmp(region->caliper->tag, tag);
}

/* A caliper with no end goes by its start, and one with no times stays. */
static bool is_within(const struct leap_trim *job,
		      const struct leap_region *region)
{
	const struct leap_axis *axis = job->report->axis;
	double begin_s = region->begin_axis_s, end_s = region->end_axis_s;

	if (isnan(end_s))
		begin_s = end_s = leap_axis_from_capture(axis, region->start_s);
	return !(begin_s < job->kept.begin_s - LEAP_ROUNDING_S ||
		 end_s > job->kept.end_s + LEAP_ROUNDING_S);
}

static bool reaches_in(const struct leap_trim *job,
		       const struct leap_region *region)
{
	return region->begin_axis_s < job->kept.end_s &&
	       region->end_axis_s > job->kept.begin_s;
}

/* Returns a key for a caliper's execution of a command, or 0 if it has none. */
static uint64_t iteration_of(const struct leap_caliper_line *line)
{
	if (!line->iteration && !line->warmup)
		return 0;
	return (leap_hash_pair(line->iteration, line->warmup) *
			0x9e3779b97f4a7c15U ^
		(uintptr_t)line->command << 1) |
	       UINT64_C(1) << 63;
}

bool leap_trim_keeps(const struct leap_trim *job,
		     const struct leap_region *region)
{
	/* A caliper that is added later gets these flags from its @command. */
	if (is_tagged(region, LEAP_TAG_COMMAND) &&
	    region->caliper->flags & INHERITED_FLAGS && reaches_in(job, region))
		return true;
	return is_tagged(region, LEAP_TAG_IDLE) ||
	       (is_within(job, region) &&
		!leap_hash_get(&job->broken, iteration_of(region->caliper)));
}

/*
 * A summary adds up each iteration's calipers, so one of several is kept whole
 * or not at all. Returns 0 or -ENOMEM.
 */
static int find_broken(struct leap_trim *job)
{
	const struct leap_report *report = job->report;
	uint64_t seen = 0;
	bool several = false;

	for (size_t i = 0; i + 1 < report->region_count; i++) {
		const struct leap_region *region =
			LEAP_BIG_AT(report->regions, i);
		uint64_t key = iteration_of(LEAP_BIG_AT(region->caliper, 0));

		if (!key || is_tagged(region, LEAP_TAG_IDLE))
			continue;
		several |= seen && key != seen;
		seen = key;
		if (!is_within(job, region) &&
		    leap_hash_put(&job->broken, key, 1))
			return -ENOMEM;
	}
	if (!several)
		leap_hash_free(&job->broken);
	return 0;
}

static int count(struct leap_trim *job, const struct leap_region *region,
		 bool kept)
{
	struct leap_trim_tally *tally = &job->tally;

	if (is_tagged(region, LEAP_TAG_IDLE)) {
		tally->idle_outside += !is_within(job, region);
	} else if (is_tagged(region, LEAP_TAG_COMMAND)) {
		tally->iterations++;
		tally->kept_iterations += kept;
		if (kept)
			return leap_hash_put(&job->started,
					     region->caliper->start.ticks, 1);
	} else if (kept) {
		tally->kept++;
	} else if (reaches_in(job, region)) {
		tally->across++;
	} else {
		tally->outside++;
	}
	return 0;
}

/* `out` is NULL if the calipers are only counted. */
static int put_kept(struct leap_trim *job, FILE *out)
{
	const struct leap_report *report = job->report;

	for (size_t i = 0; i + 1 < report->region_count; i++) {
		const struct leap_region *region =
			LEAP_BIG_AT(report->regions, i);
		struct leap_caliper_line line =
			*LEAP_BIG_AT(region->caliper, 0);
		bool kept = leap_trim_keeps(job, region);

		if (count(job, region, kept))
			return leap_fail_memory(job->diag);
		/* The @command that they come from may not be kept. */
		line.flags |= region->flags & INHERITED_FLAGS;
		if (kept && out)
			leap_control_put(out, &line);
	}
	return leap_trim_go_on(job);
}

int leap_trim_put_calipers(struct leap_trim *job)
{
	struct leap_path path = leap_run_path(job->run, LEAP_RUN_CONTROL);
	struct leap_output out;
	int ret;

	if (!job->cuts) {
		ret = put_kept(job, NULL);
		if (ret || !leap_run_has(job->original, LEAP_RUN_CONTROL))
			return ret;
		return leap_file_copy(
			leap_run_path(job->original, LEAP_RUN_CONTROL).text,
			path.text, job->diag);
	}
	if (find_broken(job))
		return leap_fail_memory(job->diag);
	ret = leap_output_open(&out, path.text, job->diag);
	if (ret)
		return ret;
	fputs("# The calipers within the stretch that `leap trim` kept.\n",
	      out.file);
	ret = put_kept(job, out.file);
	if (!ret)
		return leap_output_commit(&out, job->diag);
	leap_output_abandon(&out);
	return ret;
}
