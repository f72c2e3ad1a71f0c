#include "report/pool/pooling.h"

#include <stdlib.h>

#include "base/string_pool.h"
#include "report/energy/axis.h"
#include "report/pool/likeness.h"
#include "report/pool/pooled_info.h"

/* Keeps the sessions apart on the pooled axis. */
#define BETWEEN_SESSIONS_S 1

struct joiner {
	struct leap_pooling *pool;
	struct leap_report *report;
	uint32_t rounds_before; /* of the runs before the present one */
	uint32_t last_round; /* the highest so far */
	double reached_s; /* on the pooled axis */
	/* Each command's count is that of its warm-ups in earlier sessions. */
	struct leap_string_pool *warmups;
};

static struct leap_pooled *warmups_of(const struct joiner *j,
				      const char *command)
{
	return leap_pool_intern(j->warmups, command ? command : "");
}

static int add_region(struct joiner *j, const struct leap_pooling_part *part,
		      size_t index, double shift_s)
{
	struct leap_region region =
		*leap_report_region(part->results.report, index);
	struct leap_caliper_line line = *region.caliper;

	if (line.iteration)
		line.iteration += j->rounds_before;
	if (line.iteration > j->last_round)
		j->last_round = line.iteration;
	if (line.warmup) {
		const struct leap_pooled *before = warmups_of(j, line.command);

		if (!before)
			return -ENOMEM;
		line.warmup += before->count;
	}
	if (leap_control_add(&j->pool->control, &line))
		return -ENOMEM;
	region.caliper = &j->pool->control.calipers.at[j->report->region_count];
	region.record = (uint32_t)index;
	region.begin_axis_s += shift_s;
	region.end_axis_s += shift_s;
	/* The study is whole, although this session's @capture was cut short.
	 */
	if (part->is_resumed && index + 1 == part->results.report->region_count)
		region.flags &= ~(unsigned int)LEAP_FLAG_UNCLOSED;
	j->report->regions[j->report->region_count++] = region;
	return 0;
}

/* Counts as leap_study_read() does, so that a warm-up finds its own facts. */
static int count_warmups(const struct joiner *j, const cJSON *info)
{
	const cJSON *entry;

	cJSON_ArrayForEach (entry,
			    cJSON_GetObjectItemCaseSensitive(info, "runs")) {
		struct leap_pooled *count;

		if (!cJSON_IsTrue(
			    cJSON_GetObjectItemCaseSensitive(entry, "warmup")))
			continue;
		count = warmups_of(j, leap_json_text(entry, "command", NULL));
		if (!count)
			return -ENOMEM;
		count->count++;
	}
	return 0;
}

static int add_session(struct joiner *j, const struct leap_pooling_part *part)
{
	const struct leap_report *own = part->results.report;
	struct leap_report *report = j->report;
	double shift_s =
		report->session_count ? j->reached_s - own->axis->begin_s : 0;
	int ret = 0;

	if (!part->resumes)
		j->rounds_before = j->last_round;
	j->pool->sessions[report->session_count++] =
		(struct leap_session){ own, part->results.info,
				       report->region_count, shift_s };
	for (size_t i = 0; i < own->region_count && !ret; i++)
		ret = add_region(j, part, i, shift_s);
	j->reached_s = own->axis->end_s + shift_s + BETWEEN_SESSIONS_S;
	if (!ret)
		ret = count_warmups(j, part->results.info);
	return ret ? ret :
		     leap_pooled_info_add(&j->pool->info, part,
					  report->session_count - 1,
					  j->rounds_before, &j->last_round);
}

/* The calipers must not move, since the regions point to them. */
static int reserve(struct joiner *j)
{
	struct leap_pooling *pool = j->pool;
	size_t regions = 0;

	for (size_t i = 0; i < pool->parts.count; i++)
		regions += pool->parts.at[i].results.report->region_count;
	j->warmups = leap_pool_new();
	pool->sessions = calloc(pool->parts.count + 1, sizeof(*pool->sessions));
	j->report->regions =
		leap_big_new(regions + 1, sizeof(*j->report->regions));
	j->report->sessions = pool->sessions;
	if (!j->warmups || !pool->sessions || !j->report->regions)
		return -ENOMEM;
	return LEAP_BIG_RESERVE(pool->control.calipers, regions + 1);
}

int leap_pooling_make(struct leap_pooling *pool, const char *name,
		      struct leap_report *report, struct leap_diag *diag)
{
	struct joiner j = { .pool = pool, .report = report };
	int ret = leap_pooling_vet(pool, diag);

	if (ret)
		return ret;
	*report = *pool->parts.at->results.report;
	report->run_name = name;
	report->region_count = 0;
	report->regions = NULL;
	report->maker = NULL;
	report->study = (struct leap_study){ 0 };
	ret = reserve(&j);
	for (size_t i = 0; i < pool->parts.count && !ret; i++)
		ret = add_session(&j, &pool->parts.at[i]);
	leap_pool_free(j.warmups);
	if (ret || leap_study_read(pool->info, &report->study))
		return leap_fail_memory(diag);
	return 0;
}

void leap_pooling_free(struct leap_pooling *pool)
{
	free(pool->parts.at);
	free(pool->sessions);
	leap_control_free(&pool->control);
	cJSON_Delete(pool->info);
	*pool = (struct leap_pooling){ 0 };
}
