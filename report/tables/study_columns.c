#include "report/tables/study_columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/string_pool.h"
#include "report/tags/estimate.h"

static int add_name(struct leap_study_columns *columns, bool is_parameter,
		    const char *name)
{
	struct leap_pooled *entry;
	const char **at;
	char *whole;

	if (asprintf(&whole, "%s%s",
		     is_parameter ? LEAP_PARAMETER_PREFIX : LEAP_METRIC_PREFIX,
		     name) < 0)
		return -ENOMEM;
	entry = leap_pool_intern(columns->strings, whole);
	free(whole);
	if (entry && entry->count)
		return 0;
	if (!entry || LEAP_PUSH(columns->names, entry->text))
		return -ENOMEM;
	entry->count = 1;
	if (!is_parameter)
		return 0;
	at = columns->names.at + columns->parameter_count++;
	memmove((void *)(at + 1), (const void *)at,
		(columns->names.count - columns->parameter_count) *
			sizeof(*at));
	*at = entry->text;
	return 0;
}

int leap_study_columns_add(struct leap_study_columns *columns,
			   const struct leap_study *study)
{
	int ret;

	if (!columns->strings)
		columns->strings = leap_pool_new();
	ret = columns->strings ? 0 : -ENOMEM;
	for (size_t i = 0; i < study->parameters.count && !ret; i++)
		ret = add_name(columns, true, study->parameters.at[i]);
	for (size_t i = 0; i < study->metrics.count && !ret; i++)
		ret = add_name(columns, false, study->metrics.at[i]);
	return ret;
}

void leap_study_columns_free(struct leap_study_columns *columns)
{
	free((void *)columns->names.at);
	leap_pool_free(columns->strings);
	*columns = (struct leap_study_columns){ 0 };
}

void leap_study_begin(struct leap_table *table,
		      const struct leap_study_columns *columns,
		      const char *const *own, size_t own_count)
{
	table->user_columns = columns->names.at;
	table->user_count = columns->names.count;
	leap_table_begin(table, own, own_count);
}

/* `facts` is as from leap_study_facts(), and may be NULL. */
static void put_cells(struct leap_table *table,
		      const struct leap_study_columns *columns,
		      const struct leap_study *study, const char *command,
		      const double *facts)
{
	const char *const *names = columns->names.at;
	size_t metrics = study->metrics.count;
	size_t i;

	for (i = 0; facts && i < LEAP_FIXED_FACTS; i++)
		leap_table_number(table, facts[i]);
	if (!facts)
		leap_table_skip(table, LEAP_FIXED_FACTS);
	leap_table_text(table, study->label);
	for (i = 0; i < columns->parameter_count; i++)
		leap_table_verbatim(
			table,
			leap_study_parameter(
				study, command,
				names[i] + strlen(LEAP_PARAMETER_PREFIX)));
	for (; i < columns->names.count; i++) {
		size_t at =
			facts ? leap_index_of(
					names[i] + strlen(LEAP_METRIC_PREFIX),
					study->metrics.at, metrics) :
				metrics;

		leap_table_number(table, at < metrics ?
						 facts[LEAP_FIXED_FACTS + at] :
						 NAN);
	}
}

static bool is_whole_iteration(const char *tag)
{
	return *tag == '@' && !strcmp(tag, LEAP_TAG_COMMAND);
}

void leap_study_put_caliper(struct leap_table *table,
			    const struct leap_study_columns *columns,
			    const struct leap_study *study,
			    const struct leap_caliper_line *caliper,
			    size_t session)
{
	const struct leap_execution execution = { caliper->command,
						  caliper->iteration,
						  caliper->warmup,
						  (uint32_t)session };

	put_cells(table, columns, study, caliper->command,
		  is_whole_iteration(caliper->tag) ?
			  leap_study_facts(study, execution) :
			  NULL);
}

/* Only `outside` can make a tag's rails count different iterations. */
static bool counts_as_before(const struct leap_summary_row *row)
{
	return row->rail && !((row[0].left_out_flags | row[-1].left_out_flags) &
			      LEAP_FLAG_OUTSIDE);
}

int leap_study_put_row(struct leap_table *table,
		       const struct leap_study_columns *columns,
		       const struct leap_summary_row *row, double *means)
{
	const struct leap_study *study = &row->walk.report->study;
	size_t count = LEAP_FIXED_FACTS + study->metrics.count;
	bool has_facts = is_whole_iteration(row->tag);
	int ret = 0;

	for (size_t i = 0;
	     has_facts && !counts_as_before(row) && i < count && !ret; i++) {
		const struct leap_variable fact = { .of = LEAP_OF_FACT,
						    .index = i };
		struct leap_estimate estimate = { 0 };

		ret = leap_estimate(row, &fact, &estimate);
		means[i] = estimate.value;
	}
	put_cells(table, columns, study, row->command,
		  has_facts && !ret ? means : NULL);
	return ret;
}
